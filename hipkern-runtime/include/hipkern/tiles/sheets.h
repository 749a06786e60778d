// Tiles in shared memory.
#ifndef HIPKERN_TILES_SHEETS_H
#define HIPKERN_TILES_SHEETS_H

#include <hipkern/tiles/layout.h>

namespace rs::tiles {

// `Lines` of `Length` neighbours. It is cut into panels that are `width` bytes wide, and lie one after another. In a
// panel, each line has its own order of the pieces of 16 bytes, so that those of a column are in different banks.
template <class T, u32 Lines, u32 Length> struct sheet {
    static constexpr u32 lines = Lines;
    static constexpr u32 length = Length;
    static constexpr u32 width = common_divisor<Length * sizeof(T), 128>;
    static constexpr u32 panel_bytes = Lines * width;

    static RS_FN constexpr u32 swizzle(u32 line) {
#if !defined(HIPKERN_NVIDIA)
        // These suit the lanes that LDS serves together, for both operands. tests/tiles/banks.rs has the model.
        if (width == 128) return (line % 8 ^ line / 8 % 2 * 5 ^ line / 16 % 2 * 2) * 16;
        if (width == 64) return (line / 2 % 4 ^ line / 8 % 2 * 3) * 16;
#endif
        // That of the copy engine and of `wgmma`.
        return line * width / 128 % (width / 16) * 16;
    }

    static RS_FN constexpr u32 offset(u32 line, u32 place) {
        const u32 byte = place * sizeof(T);
        return byte / width * panel_bytes + line * width + (byte % width ^ swizzle(line));
    }
};

template <bool First, class A, class B> struct either { typedef A type; };
template <class A, class B> struct either<false, A, B> { typedef B type; };

// An `M` x `N` tile in a sheet, whose lines are its rows or its columns.
template <class T, u32 M, u32 N, bool ByColumns> struct staged {
    typedef typename either<ByColumns, sheet<T, N, M>, sheet<T, M, N>>::type layout;
    static constexpr bool is_by_columns = ByColumns;
    u8* start;

    // The `Piece` that starts at this element. It must not cross a multiple of 16 bytes.
    template <class Piece = T> RS_FN Piece* at(u32 row, u32 column) const {
        return (Piece*)(start + (ByColumns ? layout::offset(column, row) : layout::offset(row, column)));
    }
    RS_FN staged<T, N, M, !ByColumns> turned() const { return {start}; }
};

// On AMD, the column that a lane brings for the `part`th instruction of a run, so that its `Sums` are neighbours.
// Where `LanesBringAll`, the two groups of lanes get every other sum.
template <u32 Sums, bool LanesBringAll> RS_FN u32 brought_column(u32 part) {
    const u32 line = lane_row();
    return LanesBringAll ? line % 2 * 8 + line / 2 : line / Sums * 8 + part * Sums + line % Sums;
}

// How a run of `Length` neighbours is moved: as so many pieces of at most 16 bytes.
template <class T, u32 Length> struct pieces_of {
    static constexpr u32 each = Length * sizeof(T) < 16 ? Length : 16 / sizeof(T);
    static constexpr u32 count = Length / each;
    typedef in_words<array<T, each>> piece;
    typedef array<piece, count> all;
};

template <class Run, class T, u32 M, u32 N> RS_FN Run read_run(staged<T, M, N, false> from, u32 row, u32 column) {
    typedef pieces_of<T, sizeof(Run) / sizeof(T)> pieces;
    typename pieces::all all;
    RS_EACH(index, pieces::count) all.items[index] = *from.template at<typename pieces::piece>(row, column + index * pieces::each);
    return rs::transmute<Run>(all);
}

template <class T, u32 M, u32 N, bool ByColumns> RS_FN tile<T, M, N> read(staged<T, M, N, ByColumns> from) {
    if constexpr (ByColumns) {
        return tiles::made<T, M, N>([&](u32 row, u32 index, u32 place) RS_INLINED {
            return *from.at(rows_of<M>::at(row), columns_of<N>::at(index) + place);
        });
    } else {
        tile<T, M, N> all;
        RS_EACH(row, rows_of<M>::count) RS_EACH(index, columns_of<N>::count) {
            all.runs[row][index] = tiles::read_run<typename tile<T, M, N>::run>(from, rows_of<M>::at(row), columns_of<N>::at(index));
        }
        return all;
    }
}

template <class T, u32 M, u32 N, bool ByColumns> RS_FN void write(const tile<T, M, N>& all, staged<T, M, N, ByColumns> to) {
    typedef pieces_of<T, ByColumns ? 1 : run_length> pieces;
    typedef array<typename pieces::piece, run_length / pieces::each> run;
    if (!all.is_own()) return;
    RS_EACH(row, rows_of<M>::count) RS_EACH(index, columns_of<N>::count) RS_EACH(piece, run::length) {
        const u32 column = columns_of<N>::at(index) + piece * pieces::each;
        *to.template at<typename pieces::piece>(rows_of<M>::at(row), column) = rs::transmute<run>(all.runs[row][index]).items[piece];
    }
}

}  // namespace rs::tiles

namespace rs {

using tiles::staged;

// The translator puts barriers around this, and `publish_tiles` for the second.
template <bool ByColumns, u32 Offset, class T, u32 M, u32 N> RS_FN staged<T, M, N, ByColumns> stage_tile(const tile<T, M, N>& all, tile_room room) {
    const staged<T, M, N, ByColumns> to = {room.start + Offset};
    return tiles::write(all, to), to;
}

RS_FN unit publish_tiles() { return tiles::publish(), unit{}; }

template <class Staged> RS_FN auto fetch_tile(Staged from) { return tiles::read(from); }
template <class Staged> RS_FN auto turned(Staged from) { return from.turned(); }

template <class T, u32 M, u32 N> RS_FN tile<T, N, M> transpose_tile(const tile<T, M, N>& all, tile_room room) {
    rs::barrier();
    if constexpr (M == 1 || N == 1) {
        T* const line = (T*)room.start;
        RS_EACH(row, tiles::rows_of<M>::count) RS_EACH(index, tiles::columns_of<N>::count) RS_EACH(place, tiles::columns_of<N>::length) {
            const u32 at = tiles::rows_of<M>::at(row) + tiles::columns_of<N>::at(index) + place;
            if (all.is_own()) line[at] = all.get(row, index).items[place];
        }
        rs::barrier();
        return tiles::made<T, N, M>([&](u32 row, u32 index, u32 place) RS_INLINED {
            return line[tiles::rows_of<N>::at(row) + tiles::columns_of<M>::at(index) + place];
        });
    } else {
        const auto held = rs::stage_tile<false, 0>(all, room);
        rs::barrier();
        return tiles::read(held.turned());
    }
}

}  // namespace rs

#endif
