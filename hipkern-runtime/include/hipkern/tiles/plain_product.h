// The definition of a product, in plain arithmetic.
#ifndef HIPKERN_TILES_PLAIN_PRODUCT_H
#define HIPKERN_TILES_PLAIN_PRODUCT_H

#include <hipkern/rust/fp8.h>
#include <hipkern/rust/halves.h>
#include <hipkern/tiles/elements.h>
#include <hipkern/tiles/kinds.h>
#include <hipkern/tiles/sheets.h>

namespace rs::tiles {

namespace kinds = hipkern::matrix;

template <class Sum, u32 Kind, class T> RS_FN Sum as_sum(T value) {
    if constexpr (Kind >= kinds::of_e4m3) return rs::from_fp8<Kind - kinds::of_e4m3>(value);
    else return Sum(value);
}

// For a device that has no instruction for floats of 8 bits. An `f16` holds each of them exactly.
template <u32 Kind, class Wide, class Narrow> RS_FN Wide as_halves(Narrow all) {
    const auto bytes = rs::transmute<array<u8, sizeof(Narrow)>>(all);
    array<f16, sizeof(Narrow)> halves;
    RS_EACH(index, sizeof(Narrow)) halves.items[index] = f16(tiles::as_sum<f32, Kind>(bytes.items[index]));
    return rs::transmute<Wide>(halves);
}

RS_FN i32 with_product(i32 sum, i32 a, i32 b) { return rs::wrapping_add(sum, a * b); }
RS_FN f32 with_product(f32 sum, f32 a, f32 b) {
#if defined(HIPKERN_CPU)
    return sum + a * b;
#else
    return rs::mul_add(a, b, sum);
#endif
}

}  // namespace rs::tiles

namespace rs {

template <u32 Kind, bool IsFresh, class Sum, u32 M, u32 N, class T, u32 K, bool First, bool Second>
RS_FN unit plain_product(tile<Sum, M, N>* sums, staged<T, M, K, First> a, staged<T, K, N, Second> b, tile_room) {
    auto all = IsFresh ? rs::zero_tile<Sum, M, N>() : *sums;
    RS_UNROLL_BY(1)
    for (u32 k = 0; k < K; k++) {
        const auto column = tiles::made<Sum, M, 1>([&](u32 row, u32, u32) RS_INLINED {
            return tiles::as_sum<Sum, Kind>(*a.at(tiles::rows_of<M>::at(row), k));
        });
        const auto line = tiles::made<Sum, 1, N>([&](u32, u32 index, u32 place) RS_INLINED {
            return tiles::as_sum<Sum, Kind>(*b.at(k, tiles::columns_of<N>::at(index) + place));
        });
        all = tiles::made<Sum, M, N>([&](u32 row, u32 index, u32 place) RS_INLINED {
            return tiles::with_product(all.get(row, index).items[place], column.get(row, 0).items[0], line.get(0, index).items[place]);
        });
    }
    return *sums = all, unit{};
}

}  // namespace rs

#endif
