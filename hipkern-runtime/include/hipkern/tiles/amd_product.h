// Products by MFMA and WMMA.
//
// The instruction is given the second operand first. It then leaves a lane's sums in one row. The columns go to the lanes in such an
// order that those sums are 8 neighbours, which is also how an instruction takes an operand.
#ifndef HIPKERN_TILES_AMD_PRODUCT_H
#define HIPKERN_TILES_AMD_PRODUCT_H

#include <hipkern/tiles/plain_product.h>

namespace rs::tiles {

#if HIPKERN_WMMA == 11
constexpr bool lanes_bring_all = true;
#else
constexpr bool lanes_bring_all = false;
#endif

// The column that a lane brings for the `part`th instruction of a run.
RS_FN u32 brought_column(u32 part) {
    const u32 line = lane_row();
    return lanes_bring_all ? line % 2 * 8 + line / 2 : line / sums_each * 8 + part * sums_each + line % sums_each;
}

// What a lane brings of the row `line` for the step that starts at `k`.
template <class Words, class T, u32 M, u32 K> RS_FN Words brought(staged<T, M, K, false> from, u32 line, u32 k) {
    return tiles::read_run<Words>(from, line, k + (lanes_bring_all ? 0 : group() * u32(sizeof(Words) / sizeof(T))));
}

template <class Words, class T, u32 M, u32 K> RS_FN Words strip_of(staged<T, M, K, false> from, u32 strip, u32 k) {
    return tiles::brought<Words>(from, rows_of<M>::at(strip), k);
}

template <class Words, class T, u32 M, u32 K> RS_FN Words strip_of(const tile<T, M, K>& from, u32 strip, u32 k) {
    const auto own = from.runs[strip][k / (groups * run_length)];
    if constexpr (lanes_bring_all) {
        const auto theirs = tiles::of_partner(own, group_step);
        return rs::transmute<Words>(array<decltype(+own), 2>{{group() ? theirs : own, group() ? own : theirs}});
    } else {
        return rs::transmute<Words>(own);
    }
}

template <class T> constexpr bool is_staged = false;
template <class T, u32 M, u32 N, bool ByColumns> constexpr bool is_staged<staged<T, M, N, ByColumns>> = true;

template <u32 Kind, bool Widens, class Words> RS_FN auto as_taken(Words all) {
    if constexpr (Widens) return tiles::as_halves<Kind, vector<u32, sizeof(Words) / 2>>(all);
    else return all;
}

template <u32 Kind, bool Widens, class Sum, u32 M, u32 N, class First, class T, u32 K>
RS_FN void multiply(tile<Sum, M, N>& sums, const First& a, staged<T, N, K, false> b) {
    // A lane reads 16 bytes at a time, if the other operand can match that.
    constexpr u32 widest = 16 / sizeof(T);
    constexpr u32 each = lanes_bring_all ? 16 : is_staged<First> && K % (groups * widest) == 0 ? widest : run_length;
    constexpr u32 step = lanes_bring_all ? 16 : each * groups;
    constexpr auto kind = Widens ? kinds::of_f16 : kinds::kind(Kind);
    typedef vector<u32, each * sizeof(T) / 4> words;
    RS_EACH(k, K / step) {
        decltype(tiles::as_taken<Kind, Widens>(words{})) strips[rows_of<M>::strips];
        RS_EACH(strip, rows_of<M>::strips) strips[strip] = tiles::as_taken<Kind, Widens>(tiles::strip_of<words>(a, strip, k * step));
        RS_EACH(index, columns_of<N>::count) RS_EACH(part, run_length / sums_each) {
            const u32 column = columns_of<N>::first() + index * groups * run_length + tiles::brought_column(part);
            const auto columns = tiles::as_taken<Kind, Widens>(tiles::brought<words>(b, column, k * step));
            RS_EACH(strip, rows_of<M>::strips) {
                auto& own = sums.runs[strip][index].items[part];
                own = kinds::multiply<kind>(columns, strips[strip], own);
            }
        }
    }
}

}  // namespace rs::tiles

namespace rs {

template <u32 Kind, bool IsFresh, bool Widens, class Sum, u32 M, u32 N, class First, class Second>
RS_FN unit amd_product(tile<Sum, M, N>* sums, const First& a, Second b, tile_room) {
    if (IsFresh) *sums = rs::zero_tile<Sum, M, N>();
    return tiles::multiply<Kind, Widens>(*sums, a, b.turned()), unit{};
}

}  // namespace rs

#endif
