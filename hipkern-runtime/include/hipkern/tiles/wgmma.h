// Products by `wgmma`, for which four waves work together. A product runs on while its threads do other things.
//
// Its sums must not be touched until `settle`. rust/tiles/waits.rs places those calls.
#ifndef HIPKERN_TILES_WGMMA_H
#define HIPKERN_TILES_WGMMA_H

#include <hipkern/tiles/wgmma_instructions.h>

namespace rs::tiles {

template <u32 Left> RS_FN void await_products() { asm volatile("wgmma.wait_group.sync.aligned %0;" : : "n"(Left) : "memory"); }

// Keeps the compiler from moving a use of the value across this place.
RS_FN void pin(f32& value) { asm volatile("" : "+f"(value) : : "memory"); }
RS_FN void pin(i32& value) { asm volatile("" : "+r"(value) : : "memory"); }
template <class Sum, u32 M, u32 N> RS_FN void pin(tile<Sum, M, N>& all) {
    RS_EACH(row, rows_of<M>::count) RS_EACH(index, columns_of<N>::count) RS_EACH(place, 2) tiles::pin(all.runs[row][index].items[place]);
}

template <class T, u32 M, u32 K> RS_FN void have_ready(const tile<T, M, K>& all) {
    RS_EACH(row, rows_of<M>::count) RS_EACH(index, columns_of<K>::count) asm volatile("" : : "r"(all.runs[row][index]) : "memory");
}
template <class Staged> RS_FN void have_ready(const Staged&) {}

// Describes the operand that starts `own` rows and then `row` more down, and at `k`. The last two are constants.
template <class T, u32 M, u32 K, bool ByColumns> RS_FN u64 described(staged<T, M, K, ByColumns> from, u32 own, u32 row, u32 k) {
    typedef typename staged<T, M, K, ByColumns>::layout layout;
    constexpr u32 swizzle = layout::width == 128 ? 1 : layout::width == 64 ? 2 : 3;
    constexpr u32 high = swizzle << 30 | 8 * layout::width / 16;
    constexpr u32 panels = (ByColumns ? layout::panel_bytes / 16 : 1) << 16;
    const u32 first = (tiles::shared_address(from.start) + (ByColumns ? layout::offset(0, own) : own * layout::width)) % (1 << 18) / 16;
    const u32 further = ByColumns ? layout::offset(k, row) : layout::offset(row, k);
    return u64(high) << 32 | first + (panels + further / 16);
}

// The first operand, for the 64 rows of the wave's group in which it has this `strip`.
template <class T, u32 M, u32 K, bool ByColumns> RS_FN u64 slab_of(staged<T, M, K, ByColumns> from, u32 strip, u32 k, room room) {
    constexpr u32 sharers = rows_of<M>::sharers;
    return tiles::described(from, room.wave % sharers / 4 * 64, strip * sharers * 16, k);
}
template <class T, u32 M, u32 K> RS_FN fragment slab_of(const tile<T, M, K>& from, u32 strip, u32 k, room) { return tiles::strip_of(from, strip, k); }

template <class First> constexpr bool turns = false;
template <class T, u32 M, u32 K> constexpr bool turns<staged<T, M, K, true>> = true;

// The widest instruction, up to `Most`, into which a band of columns divides.
template <u32 Band, u32 Most> constexpr u32 piece_of = Band % Most == 0 ? Most : piece_of<Band, Most - 32>;
template <u32 Band> constexpr u32 piece_of<Band, 32> = 32;

// Starts the instructions for `Width` columns of a strip, from `column` on in the wave's band. `b` has those as its rows.
template <u32 Kind, u32 Width, u32 M, class Run, class First, class T, u32 N, u32 K, bool ByColumns>
RS_FN void start_piece(Run* upper, Run* lower, const First& a, staged<T, N, K, ByColumns> b, u32 strip, u32 column, bool is_fresh, room room) {
    constexpr u32 step = 32 / sizeof(T);
    const u32 band = room.wave / waves_down % columns_of<N>::sharers * columns_of<N>::band;
    // Half a panel is no constant distance from a band that may itself start half way.
    constexpr bool is_uneven = ByColumns && columns_of<N>::band % 64 != 0;
    RS_EACH(k, K / step) {
        const u64 second = is_uneven ? tiles::described(b, band + column, 0, k * step) : tiles::described(b, band, column, k * step);
        wgmma<Width>::template run<Kind, turns<First>, ByColumns>(upper, lower, tiles::slab_of(a, strip, k * step, room), second, !is_fresh || k > 0);
    }
}

RS_FN void open_products() { asm volatile("wgmma.fence.sync.aligned;" : : : "memory"); }
RS_FN void commit_products() { asm volatile("wgmma.commit_group.sync.aligned;" : : : "memory"); }

}  // namespace rs::tiles

namespace rs {

// Waits for all of the wave's products.
template <class Tile> RS_FN unit settle(Tile* sums) {
    tiles::await_products<0>();
    return tiles::pin(*sums), unit{};
}

template <u32 Kind, bool IsFresh, class Sum, u32 M, u32 N, class First, class T, u32 K, bool ByColumns>
RS_FN unit wgmma_product(tile<Sum, M, N>* sums, const First& a, staged<T, K, N, ByColumns> b, tile_room room) {
    constexpr u32 band = tiles::columns_of<N>::band;
    constexpr u32 panel = tiles::sheet<T, K, N>::width / sizeof(T);
    // An operand that turns can go on into the next panel only from the start of one.
    constexpr u32 widest = tiles::piece_of<band, 256>;
    constexpr u32 width = ByColumns || widest % panel == 0 ? widest : 32;
    tiles::have_ready(a);
    tiles::pin(*sums);
    tiles::open_products();
    RS_EACH(strip, tiles::rows_of<M>::strips) RS_EACH(piece, band / width) {
        auto* const upper = &sums->runs[2 * strip][piece * width / 8];
        auto* const lower = &sums->runs[2 * strip + 1][piece * width / 8];
        tiles::start_piece<Kind, width, M>(upper, lower, a, b.turned(), strip, piece * width, IsFresh, room);
    }
    return tiles::commit_products(), unit{};
}

// For floats of 8 bits the instruction keeps only about 14 bits of a sum. So each product is made apart, and then added.
template <u32 Kind, bool IsFresh, class Sum, u32 M, u32 N, class First, class Second>
RS_FN unit wgmma_fp8_product(tile<Sum, M, N>* sums, First a, Second b, tile_room room) {
    constexpr u32 band = tiles::columns_of<N>::band;
    constexpr u32 width = tiles::piece_of<band, 128>;
    RS_EACH(strip, tiles::rows_of<M>::strips) RS_EACH(piece, band / width) {
        array<f32, 2> part[2][width / 8];
        tiles::open_products();
        tiles::start_piece<Kind, width, M>(part[0], part[1], a, b.turned(), strip, piece * width, true, room);
        tiles::commit_products();
        tiles::await_products<0>();
        RS_EACH(half, 2) RS_EACH(index, width / 8) RS_EACH(place, 2) {
            f32& sum = sums->runs[2 * strip + half][piece * width / 8 + index].items[place];
            tiles::pin(part[half][index].items[place]);
            sum = IsFresh ? part[half][index].items[place] : sum + part[half][index].items[place];
        }
    }
    return {};
}

}  // namespace rs

#endif
