// Which elements of a tile each thread holds.
//
// The waves of a block form a grid, of which the translator gives the height. A wave takes strips of 16 rows, and one
// band of columns. In a strip, each lane has runs of neighbouring columns, just where a matrix instruction leaves its
// sums. That does not depend on the type, so a conversion moves nothing. Where a tile is too small for all waves,
// several hold the same part, and the first of them owns it.
#ifndef HIPKERN_TILES_LAYOUT_H
#define HIPKERN_TILES_LAYOUT_H

#include <hipkern/rust/memory.h>
#include <hipkern/rust/waves.h>
#if defined(HIPKERN_AMD)
#include <hipkern/tiles/amd_instructions.h>
#endif

// A loop whose counter must be a constant, since it picks registers.
#define RS_EACH(index, count) RS_UNROLL for (u32 index = 0; index < (count); index++)

namespace rs::tiles {

constexpr u32 threads = RS_BLOCK_x * RS_BLOCK_y * RS_BLOCK_z;
constexpr u32 waves = threads / lanes;
constexpr u32 waves_down = RS_TILE_WAVES_DOWN;
constexpr u32 waves_across = waves / waves_down;

RS_FN u32 rank() { return u32(rs::thread_rank()); }
RS_FN u32 own_lane() { return rank() % lanes; }
RS_FN u32 wave_down() { return rank() / lanes % waves_down; }
RS_FN u32 wave_across() { return rank() / lanes / waves_down; }

// A wave's lanes hold `lane_rows` rows at a time. The lanes that share a row are each in a group of their own.
#if defined(HIPKERN_NVIDIA)
constexpr u32 lane_rows = 8;
constexpr u32 run_length = 2;
constexpr u32 group_step = 1;
RS_FN u32 lane_row() { return own_lane() / 4; }
RS_FN u32 group() { return own_lane() % 4; }
#else
constexpr u32 lane_rows = 16;
constexpr u32 run_length = 8;
constexpr u32 group_step = 16;
RS_FN u32 lane_row() { return own_lane() % 16; }
RS_FN u32 group() { return own_lane() / 16; }
#endif
constexpr u32 groups = lanes / lane_rows;

// The `value` of the lane whose number differs from the caller's in this `bit`.
template <class T> RS_FN T of_partner(T value, u32 bit) {
#if defined(HIPKERN_NVIDIA)
    return rs::by_words(value, [=](u32 word) RS_INLINED { return __shfl_xor_sync(~0u, word, bit); });
#else
    return rs::take(value, own_lane() ^ bit, every_lane);
#endif
}

template <u32 M> struct rows_of {
    static constexpr u32 sharers = common_divisor<waves_down, M / 16>;
    static constexpr u32 strips = M / 16 / sharers;
    static constexpr u32 each = 16 / lane_rows;
    static constexpr u32 count = strips * each;

    static RS_FN u32 strip(u32 index) { return (index * sharers + wave_down() % sharers) * 16; }
    static RS_FN u32 at(u32 index) { return strip(index / each) + index % each * lane_rows + lane_row(); }
    static RS_FN bool are_own() { return wave_down() < sharers; }
};

template <> struct rows_of<1> {
    static constexpr u32 count = 1;

    static RS_FN u32 at(u32) { return 0; }
    static RS_FN bool are_own() { return wave_down() == 0 && lane_row() == 0; }
};

template <u32 N> struct columns_of {
    static constexpr u32 sharers = common_divisor<waves_across, N / 32>;
    static constexpr u32 band = N / sharers;
    static constexpr u32 length = run_length;
    static constexpr u32 count = band / (groups * length);

    static RS_FN u32 first() { return wave_across() % sharers * band; }
    // Where the run with this index starts.
    static RS_FN u32 at(u32 index) { return first() + index * groups * length + group() * length; }
    static RS_FN bool are_own() { return wave_across() < sharers; }
};

template <> struct columns_of<1> {
    static constexpr u32 length = 1;
    static constexpr u32 count = 1;

    static RS_FN u32 at(u32) { return 0; }
    static RS_FN bool are_own() { return wave_across() == 0 && group() == 0; }
};

// A run as a matrix instruction wants it. Held as elements, it would be taken apart and put together in every round.
template <class T, u32 Length, u32 Size = sizeof(T)> struct packed { typedef array<T, Length> type; };
#if defined(HIPKERN_NVIDIA)
template <class T> struct packed<T, 2, 1> { typedef u16 type; };
template <class T> struct packed<T, 2, 2> { typedef u32 type; };
#elif defined(HIPKERN_AMD)
using hipkern::matrix::sums_each;
using hipkern::matrix::vector;
template <class T> struct packed<T, 8, 1> { typedef vector<u32, 2> type; };
template <class T> struct packed<T, 8, 2> { typedef vector<u32, 4> type; };
template <> struct packed<f32, 8, 4> { typedef array<vector<f32, sums_each>, 8 / sums_each> type; };
template <> struct packed<i32, 8, 4> { typedef array<vector<i32, sums_each>, 8 / sums_each> type; };
#endif

}  // namespace rs::tiles

namespace rs {

template <class T, u32 M, u32 N> struct tile {
    typedef tiles::rows_of<M> rows;
    typedef tiles::columns_of<N> columns;
    typedef array<T, columns::length> values;
    typedef typename tiles::packed<T, columns::length>::type run;

    run runs[rows::count][columns::count];

    RS_FN values get(u32 row, u32 index) const { return rs::transmute<values>(runs[row][index]); }
    RS_FN void set(u32 row, u32 index, values all) { runs[row][index] = rs::transmute<run>(all); }
    static RS_FN bool is_own() { return rows::are_own() && columns::are_own(); }
};

namespace tiles {

// The tile with `make(row, run, place in the run)` for each of the thread's elements.
template <class T, u32 M, u32 N, class Make> RS_FN tile<T, M, N> made(Make make) {
    typedef tile<T, M, N> result;
    result all;
    RS_EACH(row, result::rows::count) RS_EACH(index, result::columns::count) {
        typename result::values run;
        RS_EACH(place, result::columns::length) run.items[place] = make(row, index, place);
        all.set(row, index, run);
    }
    return all;
}

// The shared memory that the translator has set aside for tiles.
struct room {
    u8* start;
    // The wave's number, in a form that the compiler knows to be the same in all its lanes.
    u32 wave;
};

// Nothing moves across this. To save registers, AMD's scheduler would put each read just ahead of its use.
RS_FN void keep_order() {
#if defined(HIPKERN_AMD) && __clang_major__ >= 17
    // No other mask is safe. With one, the compiler of ROCm 6.3 moves reads of shared memory past barriers and writes.
    __builtin_amdgcn_sched_barrier(0);
#endif
}

// It follows writes to shared memory that the block's products will read.
RS_FN void publish() {
#if defined(RS_TILE_WGMMA)
    asm volatile("fence.proxy.async.shared::cta;" : : : "memory");
#endif
#if defined(RS_TILE_WMMA)
    // The usual barrier would also empty RDNA's caches of device memory.
#if HIPKERN_WMMA == 12
    asm volatile("s_wait_dscnt 0" : : : "memory");
#else
    asm volatile("s_waitcnt lgkmcnt(0)" : : : "memory");
#endif
    __builtin_amdgcn_s_barrier();
    asm volatile("" : : : "memory");
#else
    rs::barrier();
#endif
}

}  // namespace tiles

typedef tiles::room tile_room;

template <class Bytes> RS_FN tile_room open_room(Bytes* bytes) {
#if defined(RS_TILE_WGMMA)
    // The hardware swizzles by the bits of the address.
    u8* const start = (u8*)bytes + (0 - u32(__cvta_generic_to_shared(bytes))) % 1024;
    return {start, __shfl_sync(~0u, tiles::rank() / lanes, 0)};
#else
    return {(u8*)bytes, 0};
#endif
}

}  // namespace rs

#endif
