// What CUB's classes are built on: reductions and scans over some lanes of a wave, and over a block.
#ifndef HIPKERN_CUB_LANES_H
#define HIPKERN_CUB_LANES_H

#include <hipkern/lanes.h>

namespace hipkern {
namespace collective {

// Room for values, in memory that no constructor may touch.
template <class Type, int Count> struct room {
    alignas(Type) unsigned char bytes[sizeof(Type) * Count];

    HIPKERN_FUNCTION Type& operator[](int index) { return ((Type*)bytes)[index]; }
};

// The first `count` lanes of a run of `Width`, which is a power of two. All of them make each call.
template <int Width> struct team {
    static_assert(Width <= HIPKERN_WAVE_SIZE, "this warp has more lanes than the device's wave");
    int rank, count;

    HIPKERN_FUNCTION explicit team(int count) : rank(wave::lane() % Width), count(count) {}

    template <class Type> HIPKERN_FUNCTION Type shuffle(wave::shuffle_kind kind, Type value, int operand) const {
        return wave::shuffle(kind, wave::exactly(mask()), value, operand, Width);
    }
    HIPKERN_FUNCTION wave::lane_bits mask() const { return ~0ull >> (64 - count) << (wave::lane() - rank); }

    // Combines the values from the caller's up to that of the rank `end`.
    template <class Type, class Combine> HIPKERN_FUNCTION Type reduce(Type value, Combine& combine, int end) const {
#pragma unroll
        for (int step = 1; step < Width; step *= 2) {
            const Type theirs = shuffle(wave::from_above, value, rank + step < count ? step : 0);
            if (rank + step < end && rank + step < count) value = combine(value, theirs);
        }
        return value;
    }

    template <class Type, class Combine> HIPKERN_FUNCTION Type scan(Type value, Combine& combine) const {
#pragma unroll
        for (int step = 1; step < Width; step *= 2) {
            const Type theirs = shuffle(wave::from_below, value, step);
            if (rank >= step) value = combine(theirs, value);
        }
        return value;
    }
};

// A logical warp whose size is no power of two has its wave to itself.
template <int Lanes> using warp = team<(Lanes & (Lanes - 1)) ? (Lanes < 32 ? 32 : 64) : Lanes>;

template <int X, int Y, int Z> struct block {
    static constexpr int threads = X * Y * Z, lanes = HIPKERN_WAVE_SIZE, waves = (threads + lanes - 1) / lanes;

    static HIPKERN_FUNCTION int rank() { return threadIdx.x + (Y * Z > 1 ? X * (threadIdx.y + Y * threadIdx.z) : 0); }
    static HIPKERN_FUNCTION team<lanes> own_wave() {
        return team<lanes>(threads % lanes && rank() / lanes == waves - 1 ? threads % lanes : lanes);
    }

    // Only the first thread gets the result, which is that of the first `valid` threads.
    template <class Type, class Combine>
    static HIPKERN_FUNCTION Type reduce(room<Type, waves>& parts, Type value, Combine& combine, int valid) {
        const auto own = own_wave();
        value = own.reduce(value, combine, valid - (rank() - own.rank));
        if (own.rank == 0) parts[rank() / lanes] = value;
        __syncthreads();
        if (rank() == 0)
            for (int next = 1; next < waves && next * lanes < valid; next++) value = combine(value, parts[next]);
        return value;
    }

    // Gives all the values ahead of the caller's combined, but anything to the first thread.
    template <class Type, class Combine>
    static HIPKERN_FUNCTION Type scan(room<Type, waves>& parts, Type value, Combine& combine, Type& total) {
        const auto own = own_wave();
        value = own.scan(value, combine);
        if (own.rank == own.count - 1) parts[rank() / lanes] = value;
        Type ahead = own.shuffle(wave::from_below, value, 1);
        __syncthreads();
        total = parts[0];
        for (int next = 1; next < waves; next++) {
            if (next == rank() / lanes) ahead = own.rank == 0 ? total : (Type)combine(total, ahead);
            total = combine(total, parts[next]);
        }
        return ahead;
    }
};

template <class Type, int Count, class Combine> HIPKERN_FUNCTION Type fold(const Type (&items)[Count], Combine& combine) {
    Type all = items[0];
#pragma unroll
    for (int at = 1; at < Count; at++) all = combine(all, items[at]);
    return all;
}

// The shared memory of a class that was given none.
template <class Storage> HIPKERN_INLINE Storage& own_storage() {
    __shared__ Storage storage;
    return storage;
}

// `value` is the unsigned integer that has the order of `Key`, for which -0.0 and 0.0 are the same.
template <class Key> struct radix {
    typedef typename unsigned_of<sizeof(Key)>::type Bits;
    static_assert(number<Key>::value || sizeof(Key) == 2, "the keys must be numbers");

    static HIPKERN_FUNCTION Bits value(Key key) {
        const Bits bits = bit_cast<Bits>(key), sign = (Bits)1 << (8 * sizeof(Key) - 1);
        if (number<Key>::integer) return (typename choose<number<Key>::integer, Key, int>::type)-1 < 0 ? bits ^ sign : bits;
        return bits == sign ? sign : bits & sign ? (Bits)~bits : bits | sign;
    }
};

}  // namespace collective
}  // namespace hipkern

#endif
