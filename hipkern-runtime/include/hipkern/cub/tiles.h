// Loading, storing and exchanging a tile of items. all.h includes this.

#define HIPKERN_ALGORITHMS(Name, NAME)                                                                      \
    enum Block##Name##Algorithm {                                                                           \
        BLOCK_##NAME##_DIRECT, BLOCK_##NAME##_STRIPED, BLOCK_##NAME##_VECTORIZE, BLOCK_##NAME##_TRANSPOSE,  \
        BLOCK_##NAME##_WARP_TRANSPOSE, BLOCK_##NAME##_WARP_TRANSPOSE_TIMESLICED                             \
    };                                                                                                      \
    enum Warp##Name##Algorithm { WARP_##NAME##_DIRECT, WARP_##NAME##_STRIPED, WARP_##NAME##_VECTORIZE, WARP_##NAME##_TRANSPOSE };
HIPKERN_ALGORITHMS(Load, LOAD)
HIPKERN_ALGORITHMS(Store, STORE)
#undef HIPKERN_ALGORITHMS

// `Stride` is the number of threads for a striped arrangement, and 0 for a blocked one.
template <int Stride, class From, class Type, int Items, class... Otherwise>
HIPKERN_FUNCTION void load_tile(int rank, From from, Type (&items)[Items], int valid = INT_MAX, Otherwise... otherwise) {
#pragma unroll
    for (int at = 0; at < Items; at++) {
        const int place = Stride ? at * Stride + rank : rank * Items + at;
        if (place < valid) items[at] = from[place];
        else if (sizeof...(Otherwise)) items[at] = Type(otherwise...);
    }
}

template <int Stride, class To, class Type, int Items>
HIPKERN_FUNCTION void store_tile(int rank, To to, const Type (&items)[Items], int valid = INT_MAX) {
#pragma unroll
    for (int at = 0; at < Items; at++) {
        const int place = Stride ? at * Stride + rank : rank * Items + at;
        if (place < valid) to[place] = items[at];
    }
}

template <class... All> HIPKERN_FUNCTION void LoadDirectBlocked(int rank, All&&... all) { load_tile<0>(rank, all...); }
template <class... All> HIPKERN_FUNCTION void StoreDirectBlocked(int rank, All&&... all) { store_tile<0>(rank, all...); }
template <int Threads, class... All> HIPKERN_FUNCTION void LoadDirectStriped(int rank, All&&... all) {
    load_tile<Threads>(rank, all...);
}
template <int Threads, class... All> HIPKERN_FUNCTION void StoreDirectStriped(int rank, All&&... all) {
    store_tile<Threads>(rank, all...);
}

// CUB's transposing forms wait for the block or the warp, which code may rely on.
#define HIPKERN_MOVERS(Name, NAME, move)                                                                             \
    template <class Type, int Width, int Items, Block##Name##Algorithm How = BLOCK_##NAME##_DIRECT, int Height = 1,  \
              int Depth = 1, int = 0>                                                                                \
    struct Block##Name {                                                                                             \
        typedef hipkern::collective::block<Width, Height, Depth> block;                                              \
        struct TempStorage { char unused; };                                                                         \
        HIPKERN_FUNCTION Block##Name() {}                                                                            \
        HIPKERN_FUNCTION Block##Name(TempStorage&) {}                                                                \
        template <class Place, class... Rest> HIPKERN_FUNCTION void Name(Place place, Type (&items)[Items], Rest... rest) { \
            if (How == BLOCK_##NAME##_TRANSPOSE && HIPKERN_WAITS_FIRST) __syncthreads();                             \
            move<How == BLOCK_##NAME##_STRIPED ? block::threads : 0>(block::rank(), place, items, rest...);          \
            if (How == BLOCK_##NAME##_TRANSPOSE && !HIPKERN_WAITS_FIRST) __syncthreads();                            \
        }                                                                                                            \
    };                                                                                                               \
    template <class Type, int Items, Warp##Name##Algorithm How = WARP_##NAME##_DIRECT, int Lanes = HIPKERN_CUB_WARP, int = 0> \
    struct Warp##Name {                                                                                              \
        struct TempStorage { char unused; };                                                                         \
        HIPKERN_FUNCTION Warp##Name() {}                                                                             \
        HIPKERN_FUNCTION Warp##Name(TempStorage&) {}                                                                 \
        template <class Place, class... Rest> HIPKERN_FUNCTION void Name(Place place, Type (&items)[Items], Rest... rest) { \
            move<How == WARP_##NAME##_STRIPED ? Lanes : 0>(hipkern::wave::lane() % Lanes, place, items, rest...);    \
        }                                                                                                            \
    };
#define HIPKERN_WAITS_FIRST false
HIPKERN_MOVERS(Load, LOAD, load_tile)
#undef HIPKERN_WAITS_FIRST
#define HIPKERN_WAITS_FIRST true
HIPKERN_MOVERS(Store, STORE, store_tile)
#undef HIPKERN_WAITS_FIRST
#undef HIPKERN_MOVERS

template <class Type, int Width, int Items, bool = false, int Height = 1, int Depth = 1, int = 0> struct BlockExchange {
    typedef hipkern::collective::block<Width, Height, Depth> block;
    struct TempStorage { hipkern::collective::room<Type, block::threads * Items> tile; };
    HIPKERN_STORED(BlockExchange)

#define HIPKERN_EXCHANGE(name, from, to)                                                             \
    template <class Out> HIPKERN_FUNCTION void name(const Type (&in)[Items], Out (&out)[Items]) {    \
        store_tile<from>(block::rank(), &storage.tile[0], in);                                       \
        __syncthreads();                                                                             \
        load_tile<to>(block::rank(), &storage.tile[0], out);                                         \
    }                                                                                                \
    HIPKERN_FUNCTION void name(Type (&items)[Items]) { name(items, items); }
#define HIPKERN_SCATTER(name, to)                                                                              \
    template <class Out, class Rank>                                                                           \
    HIPKERN_FUNCTION void name(const Type (&in)[Items], Out (&out)[Items], const Rank (&ranks)[Items]) {       \
        for (int at = 0; at < Items; at++) storage.tile[ranks[at]] = in[at];                                   \
        __syncthreads();                                                                                       \
        load_tile<to>(block::rank(), &storage.tile[0], out);                                                   \
    }                                                                                                          \
    template <class Rank> HIPKERN_FUNCTION void name(Type (&items)[Items], const Rank (&ranks)[Items]) {       \
        name(items, items, ranks);                                                                             \
    }
    HIPKERN_EXCHANGE(BlockedToStriped, 0, block::threads)
    HIPKERN_EXCHANGE(StripedToBlocked, block::threads, 0)
    HIPKERN_SCATTER(ScatterToBlocked, 0)
    HIPKERN_SCATTER(ScatterToStriped, block::threads)
#undef HIPKERN_SCATTER
#undef HIPKERN_EXCHANGE
};
