// The ways in which the tiles of a tensor come to shared memory. rust/tiles/pipelines.rs picks one for each.
//
// A pipeline asks each feed for all three steps, of which most need only some:
//   start(stage)   starts to copy the next tile there, some rounds ahead.
//   fetch()        starts to load the next tile into registers, one round ahead.
//   finish(stage)  writes the tile of this round there.
#ifndef HIPKERN_TILES_FEEDS_H
#define HIPKERN_TILES_FEEDS_H

#include <hipkern/tiles/access.h>
#include <hipkern/tiles/sheets.h>

namespace rs {

// `gpu::Tiles`. `side` is the first row of those that go across, and else the first column.
template <class T, u32 M, u32 N, bool Across> struct tile_source {
    static constexpr u32 step = Across ? N : M;
    tiles::window<const T> all;
    usize side;

    RS_FN usize count() const {
        const usize extent = Across ? all.columns : all.rows;
        return extent / step + (extent % step != 0);
    }
    RS_FN tiles::window<const T> from(usize index) const { return Across ? all.from(side, index * step) : all.from(index * step, side); }
    RS_FN tile_source<T, N, M, !Across> turned() const { return {all.turned(), side}; }
};

template <class T, u32 M, u32 N, bool Across, class Tensor> RS_FN tile_source<T, M, N, Across> tiles_of(const Tensor& tensor, usize side) {
    return {tiles::window_of(tensor), side};
}

}  // namespace rs

namespace rs::tiles {

// Each fills a sheet whose lines are the rows of its source, at `Offset` in a stage.
struct feed {
    RS_FN void start(u8*) {}
    RS_FN void fetch() {}
    RS_FN void finish(u8*) {}
};

template <class Source, u32 Offset> struct direct;
template <class Source, u32 Offset> struct gathered;
template <class Source, u32 Offset> struct wide;
template <class Source, u32 Offset> struct turning;
template <class Source, u32 Offset> struct copied;
template <class Source, u32 Offset> struct mapped;

#define RS_FEED(name) template <class T, u32 M, u32 N, bool Across, u32 Offset> struct name<tile_source<T, M, N, Across>, Offset>

// A single row or column goes straight to the registers, when it is due.
RS_FEED(direct) : feed {
    static constexpr u32 bytes = 0;
    tile_source<T, M, N, Across> source;
    usize first;

    RS_FN direct(tile_source<T, M, N, Across> source, usize first, usize) : source(source), first(first) {}
    RS_FN void copy(u8*, usize, u32) const {}
    RS_FN tile<T, M, N> held(u8*, usize round) const { return tiles::read<T, M, N>(source.from(first + round)); }
};

template <class T, u32 M, u32 N, u32 Offset> struct to_sheet : feed {
    // The elements of a piece of 16 bytes, and the pieces of a row.
    static constexpr u32 each = 16 / sizeof(T);
    static constexpr u32 pieces = N / each;

    static RS_FN staged<T, M, N, false> held(u8* stage, usize = 0) { return {stage + Offset}; }
};

// Any strides and any alignment, an element at a time.
RS_FEED(gathered) : to_sheet<T, M, N, Offset> {
    typedef to_sheet<T, M, N, Offset> base;
    tile_source<T, M, N, Across> source;
    usize next;

    RS_FN gathered(tile_source<T, M, N, Across> source, usize first, usize) : source(source), next(first) {}

    RS_FN void finish(u8* stage) {
        const auto part = source.from(next++);
        const u32 rows = tiles::at_most(part.rows, M);
        const u32 columns = tiles::at_most(part.columns, N);
        if (rows == M && columns == N && part.column_stride == 1) {
            // With no test between them, many loads are under way at once.
            gather<4>(stage, false, [&](u32 row, u32 column, u32 place) RS_INLINED { return (part.at(row, 0) + column)[place]; });
            return;
        }
        // Neighbouring threads take neighbouring memory.
        gather<1>(stage, part.row_stride < part.column_stride, [&](u32 row, u32 column, u32 place) RS_INLINED {
            return row < rows && column + place < columns ? part.at(row, column)[place * part.column_stride] : T{};
        });
    }

    // A thread loads so many `Pieces` before it writes them.
    template <u32 Pieces, class Load> RS_FN void gather(u8* stage, bool goes_down, Load load) {
        constexpr u32 all = M * base::pieces;
        constexpr u32 count = all % (Pieces * threads) == 0 ? Pieces : 1;
        const auto row = [=](u32 index) RS_INLINED { return goes_down ? index % M : index / base::pieces; };
        const auto column = [=](u32 index) RS_INLINED { return (goes_down ? index / M : index % base::pieces) * base::each; };
        RS_UNROLL_BY(1)
        for (u32 first = rank(); first < all; first += count * threads) {
            array<T, base::each> pieces[count];
            RS_EACH(piece, count) RS_EACH(place, base::each) {
                pieces[piece].items[place] = load(row(first + piece * threads), column(first + piece * threads), place);
            }
            RS_EACH(piece, count) {
                const u32 index = first + piece * threads;
                *base::held(stage).template at<sixteen_bytes>(row(index), column(index)) = rs::transmute<sixteen_bytes>(pieces[piece]);
            }
        }
    }
};

// A walk over rows of whole, aligned pieces. The launcher has made sure of that, and that the numbers here fit.
template <class T, u32 M, u32 N, bool Across> struct walk {
    const u8* data;
    u32 stride;
    // Those that are left, up to the end of the last tile. Later they may be negative.
    i32 rows;
    i32 columns;

    RS_FN walk(tile_source<T, M, N, Across> source, usize first, usize count) {
        const auto part = source.from(first);
        data = (const u8*)part.data;
        stride = u32(part.row_stride * sizeof(T));
        rows = tiles::at_most(part.rows, Across ? M : u32(count) * M);
        columns = tiles::at_most(part.columns, Across ? u32(count) * N : N);
    }

    RS_FN void advance() {
        data += Across ? N * sizeof(T) : M * stride;
        (Across ? columns : rows) -= Across ? N : M;
    }

    RS_FN bool has(u32 row, u32 column) const { return i32(row) < rows && i32(column) < columns; }
    RS_FN u32 offset(u32 row, u32 column) const { return row * stride + column * u32(sizeof(T)); }

    // The piece that starts there, or zeros.
    RS_FN sixteen_bytes load(u32 row, u32 column) const;
};

#if defined(HIPKERN_AMD) && !defined(RS_TILE_PLAIN)
// A buffer gives zeros beyond its size, so an edge needs no branch. Only new compilers have a builtin for this.
HIPKERN_DEVICE vector<u32, 4> buffer_load(vector<u32, 4>, u32, u32, u32) __asm("llvm.amdgcn.raw.buffer.load.v4i32");

template <class T, u32 M, u32 N, bool Across> RS_FN sixteen_bytes walk<T, M, N, Across>::load(u32 row, u32 column) const {
    constexpr u32 size = 1u << 31;
#if defined(HIPKERN_MFMA)
    constexpr u32 format = 0x20000;
#else
    constexpr u32 format = 0x31004000;
#endif
    const u32 low = __builtin_amdgcn_readfirstlane(u32(usize(data)));
    const u32 high = __builtin_amdgcn_readfirstlane(u32(usize(data) >> 32) & 0xffff);
    // The first choice is the same in every round.
    const u32 inside = (Across ? i32(row) < rows : i32(column) < columns) ? offset(row, column) : size;
    const u32 at = (Across ? i32(column) < columns : i32(row) < rows) ? inside : size;
    return rs::transmute<sixteen_bytes>(tiles::buffer_load({low, high, size, format}, at, 0, 0));
}
#else
template <class T, u32 M, u32 N, bool Across> RS_FN sixteen_bytes walk<T, M, N, Across>::load(u32 row, u32 column) const {
    sixteen_bytes piece = {};
    if (has(row, column)) piece = *(const sixteen_bytes*)(data + offset(row, column));
    return piece;
}
#endif

// Shares out `Lines` of `Length` things, so that neighbouring threads have neighbours in a line.
template <u32 Lines, u32 Length> struct shares {
    static constexpr u32 count = (Lines * Length + threads - 1) / threads;
    static constexpr bool is_even = threads % Length == 0;

    static RS_FN u32 line(u32 index) { return is_even ? rank() / Length + index * (threads / Length) : (rank() + index * threads) / Length; }
    static RS_FN u32 place(u32 index) { return (rank() + (is_even ? 0 : index * threads)) % Length; }
    static RS_FN bool has(u32 index) { return (index + 1) * threads <= Lines * Length || line(index) < Lines; }
};

// Through registers, 16 bytes at a time.
RS_FEED(wide) : to_sheet<T, M, N, Offset> {
    typedef to_sheet<T, M, N, Offset> base;
    typedef shares<M, base::pieces> own;
    walk<T, M, N, Across> source;
    sixteen_bytes pieces[own::count];

    RS_FN wide(tile_source<T, M, N, Across> all, usize first, usize count) : source(all, first, count) {}

    RS_FN void fetch() {
        RS_EACH(index, own::count) pieces[index] = source.load(own::has(index) ? own::line(index) : 0, own::place(index) * base::each);
        source.advance();
    }

    RS_FN void finish(u8* stage) {
        RS_EACH(index, own::count) {
            if (own::has(index)) *base::held(stage).template at<sixteen_bytes>(own::line(index), own::place(index) * base::each) = pieces[index];
        }
    }
};

// The word whose bytes are those of `low` and `high` with the numbers in the bytes of `choice`.
RS_FN u32 picked(u32 low, u32 high, u32 choice) {
#if defined(HIPKERN_AMD) && !defined(RS_TILE_PLAIN)
    return __builtin_amdgcn_perm(high, low, choice);
#else
    u32 word = 0;
    RS_EACH(index, 4) word |= u32(u8((u64(high) << 32 | low) >> 8 * u8(choice >> 8 * index))) << 8 * index;
    return word;
#endif
}

// The word that is made of the element at `place` in each of `pieces`, where an element has `Size` bytes.
template <u32 Size> RS_FN u32 across(const sixteen_bytes* pieces, u32 place) {
    const auto word = [=](u32 piece) RS_INLINED { return pieces[piece].value[place * Size / 4]; };
    if constexpr (Size == 4) return word(0);
    const u32 halves = place * Size / 2 % 2 ? 0x07060302 : 0x05040100;
    if constexpr (Size == 2) return tiles::picked(word(0), word(1), halves);
    return tiles::picked(tiles::picked(word(0), word(1), halves), tiles::picked(word(2), word(3), halves), place % 2 ? 0x07050301 : 0x06040200);
}

// The same as `wide`, for a source that lies by columns. A thread loads pieces of `depth` columns, and writes their rows.
RS_FEED(turning) : to_sheet<T, M, N, Offset> {
    typedef to_sheet<T, M, N, Offset> base;
    static constexpr u32 depth = (M * N * sizeof(T) / 16 >= threads * (8 / sizeof(T)) ? 8 : 4) / sizeof(T);
    // So many threads take neighbouring pieces of a column. Those after them go along the rows, and so over the banks.
    static constexpr u32 abreast = common_divisor<M / base::each, 4>;
    typedef shares<M / base::each / abreast, N / depth * abreast> own;
    walk<T, N, M, !Across> source;
    sixteen_bytes pieces[own::count][depth];

    RS_FN turning(tile_source<T, M, N, Across> all, usize first, usize count) : source(all.turned(), first, count) {}

    static RS_FN u32 row(u32 index) { return (own::line(index) * abreast + own::place(index) % abreast) * base::each; }
    static RS_FN u32 column(u32 index) { return own::place(index) / abreast * depth; }

    RS_FN void fetch() {
        RS_EACH(index, own::count) RS_EACH(next, depth) pieces[index][next] = source.load(column(index) + next, own::has(index) ? row(index) : 0);
        source.advance();
    }

    RS_FN void finish(u8* stage) {
        typedef in_words<array<T, depth>> part;
        RS_EACH(index, own::count) {
            if (!own::has(index)) continue;
            RS_EACH(place, base::each) {
                array<u32, sizeof(part) / 4> words;
                RS_EACH(word, words.length) words[word] = tiles::across<sizeof(T)>(&pieces[index][word * 4 / sizeof(T)], place);
                *base::held(stage).template at<part>(row(index) + place, column(index)) = rs::transmute<part>(words);
            }
        }
    }
};

#if defined(HIPKERN_NVIDIA)
RS_FN u32 shared_address(const void* at) { return u32(__cvta_generic_to_shared(at)); }

// By `cp.async`, which needs no registers.
RS_FEED(copied) : to_sheet<T, M, N, Offset> {
    typedef to_sheet<T, M, N, Offset> base;
    typedef shares<M, base::pieces> own;
    walk<T, M, N, Across> source;

    RS_FN copied(tile_source<T, M, N, Across> all, usize first, usize count) : source(all, first, count) {}

    RS_FN void start(u8* stage) {
        RS_EACH(index, own::count) {
            const u32 row = own::line(index);
            const u32 column = own::place(index) * base::each;
            if (!own::has(index)) continue;
            asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;"
                         :
                         : "r"(tiles::shared_address(base::held(stage).at(row, column))),
                           "l"(__cvta_generic_to_global(source.data + source.offset(row, column))), "r"(source.has(row, column) ? 16 : 0)
                         : "memory");
        }
        source.advance();
    }
};
#endif

// A feed whose tiles are those of `Feed`, transposed.
template <class Feed> struct by_columns : Feed {
    template <class Source, class... More> RS_FN by_columns(Source all, More... more) : Feed(all.turned(), more...) {}
    RS_FN auto held(u8* stage, usize round) const { return Feed::held(stage, round).turned(); }
};

// The feeds of one pipeline.
template <class... Feeds> struct feeds {
    RS_FN feeds(usize, usize) {}
    template <class Visit> RS_FN void each(Visit) {}
};

template <class First, class... Rest> struct feeds<First, Rest...> {
    First first;
    feeds<Rest...> rest;

    template <class Source, class... Others>
    RS_FN feeds(usize start, usize count, Source source, Others... others) : first(source, start, count), rest(start, count, others...) {}

    template <class Visit> RS_FN void each(Visit visit) { visit(first), rest.each(visit); }
    template <u32 Index> RS_FN const auto& nth() const {
        if constexpr (Index == 0) return first;
        else return rest.template nth<Index - 1>();
    }
};

// How many rounds there are from `first` to `end`, or to the end of the shortest source.
template <class... Sources> RS_FN usize rounds(usize first, usize end, Sources... sources) {
    ((end = sources.count() < end ? sources.count() : end), ...);
    return first < end ? end - first : 0;
}

}  // namespace rs::tiles

#endif
