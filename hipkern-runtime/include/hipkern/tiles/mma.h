// Products by `mma.sync`, from sm_80 on.
#ifndef HIPKERN_TILES_MMA_H
#define HIPKERN_TILES_MMA_H

#include <hipkern/tiles/feeds.h>
#include <hipkern/tiles/plain_product.h>

namespace rs::tiles {

// Of 16 rows and 32 bytes: a word of the upper rows and one of the lower, and then the same for the second 16 bytes.
typedef array<u32, 4> fragment;

template <class T, u32 M, u32 K, bool ByColumns> RS_FN fragment fragment_at(staged<T, M, K, ByColumns> from, u32 row, u32 k) {
    const u32 lane = own_lane();
    fragment all;
    if constexpr (ByColumns) {
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(all[0]), "=r"(all[1]), "=r"(all[2]), "=r"(all[3])
                     : "r"(tiles::shared_address(from.at(row + lane / 8 % 2 * 8, k + lane / 16 * 8 + lane % 8)))
                     : "memory");
    } else {
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(all[0]), "=r"(all[1]), "=r"(all[2]), "=r"(all[3])
                     : "r"(tiles::shared_address(from.at(row + lane % 16, k + lane / 16 * u32(16 / sizeof(T)))))
                     : "memory");
    }
    return all;
}

template <class T, u32 M, u32 K, bool ByColumns> RS_FN fragment strip_of(staged<T, M, K, ByColumns> from, u32 strip, u32 k) {
    return tiles::fragment_at(from, rows_of<M>::strip(strip), k);
}

template <class T, u32 M, u32 K> RS_FN fragment strip_of(const tile<T, M, K>& from, u32 strip, u32 k) {
    const u32* const upper = &from.runs[2 * strip][k / 8];
    const u32* const lower = &from.runs[2 * strip + 1][k / 8];
    return {{upper[0], lower[0], upper[1], lower[1]}};
}

#define RS_MMA(form, kind) \
    asm("mma.sync.aligned." form " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};" \
        : kind(upper[0]), kind(upper[1]), kind(lower[0]), kind(lower[1]) \
        : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(early), "r"(late))

// Adds to 16 x 8 sums.
template <u32 Kind, class Run> RS_FN void mma(Run& upper, Run& lower, fragment a, u32 early, u32 late) {
    if constexpr (Kind == kinds::of_f16) RS_MMA("m16n8k16.row.col.f32.f16.f16.f32", "+f");
    if constexpr (Kind == kinds::of_bf16) RS_MMA("m16n8k16.row.col.f32.bf16.bf16.f32", "+f");
    if constexpr (Kind == kinds::of_tf32) RS_MMA("m16n8k8.row.col.f32.tf32.tf32.f32", "+f");
    if constexpr (Kind == kinds::of_i8) RS_MMA("m16n8k32.row.col.s32.s8.s8.s32", "+r");
    // Where there is an instruction for these, its sums have fewer bits than an `f32`.
    if constexpr (Kind >= kinds::of_e4m3) {
        typedef array<u32, 2> pair;
        RS_EACH(half, 2) {
            const pair top = tiles::as_halves<Kind, pair>(a[2 * half]);
            const pair bottom = tiles::as_halves<Kind, pair>(a[2 * half + 1]);
            const pair column = tiles::as_halves<Kind, pair>(half ? late : early);
            tiles::mma<kinds::of_f16>(upper, lower, {{top[0], bottom[0], top[1], bottom[1]}}, column[0], column[1]);
        }
    }
}

#undef RS_MMA

}  // namespace rs::tiles

namespace rs {

template <u32 Kind, bool IsFresh, class Sum, u32 M, u32 N, class First, class T, u32 K, bool ByColumns>
RS_FN unit mma_product(tile<Sum, M, N>* sums, const First& a, staged<T, K, N, ByColumns> b, tile_room) {
    typedef tiles::rows_of<M> rows;
    typedef tiles::columns_of<N> columns;
    constexpr u32 step = 32 / sizeof(T);
    if (IsFresh) *sums = rs::zero_tile<Sum, M, N>();
    RS_EACH(k, K / step) {
        tiles::fragment strips[rows::strips];
        RS_EACH(strip, rows::strips) strips[strip] = tiles::strip_of(a, strip, k * step);
        RS_EACH(pair, columns::count / 2) {
            const auto both = tiles::fragment_at(b.turned(), columns::first() + 16 * pair, k * step);
            RS_EACH(strip, rows::strips) RS_EACH(half, 2) {
                const u32 index = 2 * pair + half;
                tiles::mma<Kind>(sums->runs[2 * strip][index], sums->runs[2 * strip + 1][index], strips[strip], both[half], both[half + 2]);
            }
        }
    }
    return {};
}

}  // namespace rs

#endif
