// `BlockReduce` and `BlockScan`. all.h includes this.

enum BlockReduceAlgorithm { BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY, BLOCK_REDUCE_RAKING, BLOCK_REDUCE_WARP_REDUCTIONS };
enum BlockScanAlgorithm { BLOCK_SCAN_RAKING, BLOCK_SCAN_RAKING_MEMOIZE, BLOCK_SCAN_WARP_SCANS };

template <class Type, int Width, BlockReduceAlgorithm = BLOCK_REDUCE_WARP_REDUCTIONS, int Height = 1, int Depth = 1, int = 0>
struct BlockReduce {
    typedef hipkern::collective::block<Width, Height, Depth> block;
    struct TempStorage { hipkern::collective::room<Type, block::waves> parts; };
    HIPKERN_STORED(BlockReduce)

    template <class Combine> HIPKERN_FUNCTION Type Reduce(Type value, Combine combine, int valid = block::threads) {
        return block::reduce(storage.parts, value, combine, valid);
    }
    template <int Items, class Combine> HIPKERN_FUNCTION Type Reduce(const Type (&items)[Items], Combine combine) {
        return Reduce(hipkern::collective::fold(items, combine), combine);
    }
    HIPKERN_FUNCTION Type Sum(Type value, int valid = block::threads) { return Reduce(value, HIPKERN_CUB::Sum(), valid); }
    template <int Items> HIPKERN_FUNCTION Type Sum(const Type (&items)[Items]) { return Reduce(items, HIPKERN_CUB::Sum()); }
};

// Each function takes one value or an array. Its last argument may be where the total goes, or a function of
// that total which gives the value to start from.
template <class Type, int Width, BlockScanAlgorithm = BLOCK_SCAN_RAKING, int Height = 1, int Depth = 1, int = 0>
struct BlockScan {
    typedef hipkern::collective::block<Width, Height, Depth> block;
    struct TempStorage {
        hipkern::collective::room<Type, block::waves> parts;
        hipkern::collective::room<Type, 1> first;
    };
    HIPKERN_STORED(BlockScan)

private:
    template <class Combine> using if_combines = decltype(void(hipkern::standard::declval<Combine&>()(*(Type*)0, *(Type*)0)));
    template <class Out> using items = Type[sizeof(Out) / sizeof(Type)];

    // Says whether there is a value to start from.
    HIPKERN_FUNCTION bool start(Type&, const Type&) { return false; }
    HIPKERN_FUNCTION bool start(Type&, const Type& total, Type& out) { return out = total, false; }
    template <class Callback> HIPKERN_FUNCTION bool start(Type& first, const Type& total, Callback& callback) {
        if (block::rank() < HIPKERN_CUB_WARP) first = callback(total);
        if (block::rank() == 0) storage.first[0] = first;
        __syncthreads();
        return first = storage.first[0], true;
    }

    template <bool Inclusive, class Out, class Combine, class... Last>
    HIPKERN_FUNCTION void scan(const Out& input, Out& output, const Type* given, Combine& combine, Last&... last) {
        const auto& in = (const items<Out>&)input;
        Type total = in[0];
        Type ahead = block::scan(storage.parts, hipkern::collective::fold(in, combine), combine, total);
        Type first = given ? *given : total;
        const bool has_first = start(first, total, last...) || given;
        if (has_first) ahead = block::rank() == 0 ? first : (Type)combine(first, ahead);
#pragma unroll
        for (int at = 0; at < (int)(sizeof(Out) / sizeof(Type)); at++) {
            const Type next = at > 0 || has_first || block::rank() > 0 ? (Type)combine(ahead, in[at]) : in[at];
            ((items<Out>&)output)[at] = Inclusive ? next : ahead;
            ahead = next;
        }
    }

public:
    template <class Out, class Combine, class = if_combines<Combine>, class... Last>
    HIPKERN_FUNCTION void InclusiveScan(const hipkern::when<true, Out>& in, Out& out, Combine combine, Last&... last) {
        scan<true, Out>(in, out, nullptr, combine, last...);
    }
    template <class Out, class Combine, class = if_combines<Combine>, class... Last>
    HIPKERN_FUNCTION void InclusiveScan(const hipkern::when<true, Out>& in, Out& out, Type first, Combine combine, Last&... last) {
        scan<true, Out>(in, out, &first, combine, last...);
    }
    template <class Out, class Combine, class = if_combines<Combine>, class... Last>
    HIPKERN_FUNCTION void ExclusiveScan(const hipkern::when<true, Out>& in, Out& out, Combine combine, Last&... last) {
        scan<false, Out>(in, out, nullptr, combine, last...);
    }
    template <class Out, class Combine, class = if_combines<Combine>, class... Last>
    HIPKERN_FUNCTION void ExclusiveScan(const hipkern::when<true, Out>& in, Out& out, Type first, Combine combine, Last&... last) {
        scan<false, Out>(in, out, &first, combine, last...);
    }

    template <class Out, class... Last>
    HIPKERN_FUNCTION void InclusiveSum(const hipkern::when<true, Out>& in, Out& out, Last&... last) {
        InclusiveScan<Out>(in, out, Sum(), last...);
    }
    template <class Out, class... Last>
    HIPKERN_FUNCTION void ExclusiveSum(const hipkern::when<true, Out>& in, Out& out, Last&... last) {
        ExclusiveScan<Out>(in, out, Type(), Sum(), last...);
    }
};
