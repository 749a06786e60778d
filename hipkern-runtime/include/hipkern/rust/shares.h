// A slice that the threads of a block hold in their registers, `N` elements each.
#ifndef HIPKERN_RUST_SHARES_H
#define HIPKERN_RUST_SHARES_H

#include <hipkern/rust/memory.h>

namespace rs {

// How many neighbours a thread takes at its turn.
template <usize N> constexpr u32 neighbours = common_divisor<N, 4>;

// No block has registers for 2^32 elements.
template <usize N> RS_FN u32 place_of(u32 own) {
    return (own / neighbours<N> * rs::block_threads() + u32(rs::thread_rank())) * neighbours<N> + own % neighbours<N>;
}

template <usize N> RS_FN array<usize, N> block_places() {
    array<usize, N> all{};
    // Were these known for those of the accesses, each would keep a register from the first of them on.
    const u32 first = rs::widened(rs::place_of<N>(0));
    RS_UNROLL
    for (u32 own = 0; own < N; own++) all.items[own] = first + (rs::place_of<N>(own) - rs::place_of<N>(0));
    return all;
}

// Whether each turn is one access. It fails if the block cannot hold `all`.
template <usize N, class T> RS_FN bool has_whole_turns(slice<T> all, site at) {
    const usize room = N * rs::block_threads();
    check(all.length <= room, at, hipkern::fault_share, all.length, room);
    return all.length % neighbours<N> == 0 && rs::is_aligned_to<packet<array<T, neighbours<N>>>::align>(all.data);
}

template <usize N, class All, class T> RS_FN array<T, N> block_load(All whole, T padding, site at) {
    const auto all = rs::view(whole);
    const bool is_wide = rs::has_whole_turns<N>(all, at);
    if constexpr (size_of<array<T, N>> == 0) {
        return {};
    } else {
        typedef in_words<array<T, neighbours<N>>> Turn;
        array<Turn, N / neighbours<N>> turns;
        array<T, neighbours<N>> padded;
        RS_UNROLL
        for (u32 own = 0; own < neighbours<N>; own++) padded.items[own] = padding;
        if (__builtin_expect(is_wide, 1)) {
            RS_UNROLL
            for (u32 turn = 0; turn < N / neighbours<N>; turn++) {
                const u32 first = rs::place_of<N>(turn * neighbours<N>);
                turns.items[turn] = rs::transmute<Turn>(padded);
                if (first < u32(all.length)) turns.items[turn] = *(const Turn*)(all.data + first);
            }
        } else {
            RS_UNROLL
            for (u32 turn = 0; turn < N / neighbours<N>; turn++) {
                const u32 first = rs::place_of<N>(turn * neighbours<N>);
                auto values = padded;
                RS_UNROLL
                for (u32 own = 0; own < neighbours<N>; own++)
                    if (first + own < u32(all.length)) values.items[own] = (all.data + first)[own];
                turns.items[turn] = rs::transmute<Turn>(values);
            }
        }
        return rs::transmute<array<T, N>>(turns);
    }
}

template <usize N, class All, class T> RS_FN unit block_store(All whole, array<T, N> values, site at) {
    const auto all = rs::view(whole);
    const bool is_wide = rs::has_whole_turns<N>(all, at);
    if constexpr (size_of<array<T, N>> != 0) {
        typedef in_words<array<T, neighbours<N>>> Turn;
        auto turns = rs::transmute<array<Turn, N / neighbours<N>>>(values);
#if defined(HIPKERN_NVIDIA)
        // Two 16-bit floats are rounded by one instruction only if nothing else takes them apart.
        if constexpr (sizeof(T) == 2 && sizeof(Turn) % 4 == 0) {
            auto words = rs::transmute<array<u32, N / 2>>(turns);
            RS_UNROLL
            for (u32 word = 0; word < N / 2; word++) asm("" : "+r"(words.items[word]));
            turns = rs::transmute<decltype(turns)>(words);
            values = rs::transmute<array<T, N>>(words);
        }
#endif
        if (__builtin_expect(is_wide, 1)) {
            RS_UNROLL
            for (u32 own = 0; own < N; own += neighbours<N>)
                if (rs::place_of<N>(own) < u32(all.length))
                    *(Turn*)(all.data + rs::place_of<N>(own)) = turns.items[own / neighbours<N>];
        } else {
            RS_UNROLL
            for (u32 own = 0; own < N; own++)
                if (rs::place_of<N>(own) < u32(all.length)) all.data[rs::place_of<N>(own)] = values.items[own];
        }
    }
    return {};
}

}  // namespace rs

#endif
