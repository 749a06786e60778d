// CUB's classes, or hipCUB's, in a block of 50 by 2 threads that have 3 items each.
#ifdef WITH_HIPCUB
#include <hipcub/hipcub.hpp>
namespace cub = hipcub;
#define cudaSharedMemBankSizeFourByte hipSharedMemBankSizeFourByte
#else
#include <cub/block/block_load.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>
#include <cub/warp/warp_reduce.cuh>
#include <cub/warp/warp_scan.cuh>
#endif

// The map `x * scale + shift`. Two of them do not commute.
struct Affine { unsigned scale, shift; };
struct Then {
    __device__ Affine operator()(Affine a, Affine b) const { return {a.scale * b.scale, a.shift * b.scale + b.shift}; }
};

struct Running {
    unsigned sum;
    __device__ unsigned operator()(unsigned total) { return (sum += total) - total; }
};

extern "C" __global__ void collectives(const unsigned* in, unsigned* out) {
    using Load = cub::BlockLoad<unsigned, 50, 3, cub::BLOCK_LOAD_TRANSPOSE, 2>;
    using Store = cub::BlockStore<unsigned, 50, 3, cub::BLOCK_STORE_DIRECT, 2>;
    using Reduce = cub::BlockReduce<Affine, 50, cub::BLOCK_REDUCE_WARP_REDUCTIONS, 2>;
    using Sum = cub::BlockReduce<unsigned, 50, cub::BLOCK_REDUCE_RAKING, 2>;
    using Chain = cub::BlockScan<Affine, 50, cub::BLOCK_SCAN_RAKING, 2>;
    using Scan = cub::BlockScan<unsigned, 50, cub::BLOCK_SCAN_RAKING, 2>;
    using Sort = cub::BlockRadixSort<float, 50, 3, unsigned, 4, true, cub::BLOCK_SCAN_WARP_SCANS, cudaSharedMemBankSizeFourByte, 2>;
    __shared__ union {
        Load::TempStorage load;
        Reduce::TempStorage reduce;
        Sum::TempStorage sum;
        Chain::TempStorage chain;
        Scan::TempStorage scan;
        Sort::TempStorage sort;
    } room;
    __shared__ cub::WarpReduce<unsigned, 16>::TempStorage parts[6];
    __shared__ cub::WarpScan<unsigned, 32>::TempStorage warps[3];
    const int t = threadIdx.x + 50 * threadIdx.y;
    auto row = [&](unsigned (&items)[3]) {
        Store().Store(out, items, 299);
        out += 300;
        __syncthreads();
    };

    unsigned items[3], found[3] = {};
    Load(room.load).Load(in, items, 290, 7u);
    row(items);

    const Affine own = {items[0] | 1, items[1]};
    const unsigned chained = Reduce(room.reduce).Reduce(own, Then(), 71).shift;
    __syncthreads();
    const unsigned sum = Sum(room.sum).Sum(items);
    if (t == 0) found[0] = chained, found[1] = sum;
    row(found);

    Affine ahead, total;
    Chain(room.chain).ExclusiveScan(own, ahead, Affine{3, 5}, Then(), total);
    __syncthreads();
    Scan(room.scan).InclusiveSum(items[2], found[2]);
    found[0] = ahead.shift, found[1] = total.shift;
    row(found);

    Running running = {1000};
    Scan(room.scan).ExclusiveSum(items, found, running);
    row(found);

    found[0] = found[1] = found[2] = 0;
    if (t < 96) {
        const unsigned part = cub::WarpReduce<unsigned, 16>(parts[t / 16]).Sum(items[0], 11);
        const unsigned run = cub::WarpReduce<unsigned, 16>(parts[t / 16]).HeadSegmentedSum(items[0], t % 5 == 0);
        found[0] = (t % 16 ? 0 : part) + (t % 5 ? 0 : run);
        cub::WarpScan<unsigned, 32>(warps[t / 32]).ExclusiveSum(items[1], found[1], found[2]);
    }
    row(found);

    float keys[3];
    for (int at = 0; at < 3; at++) keys[at] = ((int)items[at] >> 27) * (items[at] & 1 ? 0.5f : -0.5f), found[at] = 3 * t + at;
    Sort(room.sort).SortDescending(keys, found);
    row(found);
}
