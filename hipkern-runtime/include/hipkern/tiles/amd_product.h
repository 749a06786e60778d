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

// What a lane brings of the row `own + row` for the step that starts at `k`. The last two are constants.
template <class Words, class T, u32 M, u32 K> RS_FN Words brought(staged<T, M, K, false> from, u32 own, u32 row, u32 k) {
    typedef sheet<T, M, K> layout;
    typedef pieces_of<T, sizeof(Words) / sizeof(T)> pieces;
    // The swizzle repeats after so many rows and columns. Whole periods go into the instruction, and need no register.
    constexpr u32 rows = 32;
    constexpr u32 columns = layout::width / sizeof(T);
    const u32 first = k % columns + (lanes_bring_all ? 0 : group() * u32(sizeof(Words) / sizeof(T)));
    typename pieces::all all;
    RS_EACH(index, pieces::count) {
        const u32 near = layout::offset(own + row % rows, first + index * pieces::each);
        all.items[index] = *(const typename pieces::piece*)(from.start + near + layout::offset(row / rows * rows, k / columns * columns));
    }
    return rs::transmute<Words>(all);
}

template <class Words, class T, u32 M, u32 K> RS_FN Words strip_of(staged<T, M, K, false> from, u32 strip, u32 k) {
    return tiles::brought<Words>(from, rows_of<M>::at(0), strip * rows_of<M>::sharers * 16, k);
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
    constexpr u32 strips = rows_of<M>::strips;
    constexpr u32 parts = run_length / sums_each;
    // A turn multiplies all strips by 16 columns. Its operands are read so many turns ahead, which outlast a read.
    constexpr u32 turns = columns_of<N>::count * parts;
    constexpr u32 lead = lanes_bring_all || strips > 4 ? 1 : strips > 2 ? 2 : 4;
    constexpr u32 all_turns = K / step * turns;
    words rows[K / step][strips];
    words columns[all_turns];
    RS_EACH(next, all_turns + lead) {
        if (next < all_turns) {
            const u32 k = next / turns;
            const u32 own = columns_of<N>::first() + tiles::brought_column<sums_each, lanes_bring_all>(next % parts);
            if (next % turns == 0) RS_EACH(strip, strips) rows[k][strip] = tiles::strip_of<words>(a, strip, k * step);
            columns[next] = tiles::brought<words>(b, own, next % turns / parts * groups * run_length, k * step);
        }
        if (next < lead) continue;
        tiles::keep_order();
        const u32 turn = next - lead;
        const auto first = tiles::as_taken<Kind, Widens>(columns[turn]);
        RS_EACH(strip, strips) {
            auto& own = sums.runs[strip][turn % turns / parts].items[turn % parts];
            own = kinds::multiply<kind>(first, tiles::as_taken<Kind, Widens>(rows[turn / turns][strip]), own);
        }
        tiles::keep_order();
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
