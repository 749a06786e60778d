// Tiles. The translator names the family of instructions, and decides where each tile lies: see rust/tiles/.
#ifndef HIPKERN_RUST_TILES_H
#define HIPKERN_RUST_TILES_H

#include <hipkern/tiles/elements.h>
#include <hipkern/tiles/pipeline.h>
#include <hipkern/tiles/plain_product.h>

#if defined(RS_TILE_WGMMA)
#include <hipkern/tiles/mapped_pipeline.h>
#elif defined(RS_TILE_MMA)
#include <hipkern/tiles/mma.h>
#elif defined(RS_TILE_MFMA) || defined(RS_TILE_WMMA)
#include <hipkern/tiles/amd_product.h>
#endif

// The translator has left shared memory for so many blocks, so their registers must fit too.
#if defined(HIPKERN_NVIDIA)
#undef RS_BOUNDS
#define RS_BOUNDS(threads) __launch_bounds__(threads, RS_TILE_BLOCKS)
#elif defined(RS_TILE_MFMA)
#undef RS_BOUNDS
#define RS_BOUNDS(threads) \
    __attribute__((amdgpu_flat_work_group_size(threads, threads), amdgpu_waves_per_eu((RS_TILE_BLOCKS * threads + 255) / 256)))
#endif

#if defined(HIPKERN_NVIDIA)
namespace rs {

// Ends the block if any of its threads has failed. The others would wait for that one in the next tile operation.
RS_FN unit roll_call() {
    if (__syncthreads_count(1) != tiles::threads) hipkern::exit_thread();
    return {};
}

}  // namespace rs
#endif

#endif
