// Reductions and scans over a part of a wave, a wave and a block. An operation sees only values that
// threads gave, and those of lower ranks on its left.
#ifndef HIPKERN_RUST_COLLECTIVES_H
#define HIPKERN_RUST_COLLECTIVES_H

#include <hipkern/rust/floats.h>
#include <hipkern/rust/integer_methods.h>
#include <hipkern/rust/steps.h>

namespace rs {

// The caller's run of `Width` lanes.
template <u32 Width> struct run {
    // Those of it that take part.
    u64 present;
    bool is_full;
    // Those that go through the same steps.
    u64 mask;

    RS_FN run(team with) {
        const u64 all = Width == lanes ? every_lane : ~0ull >> (64 - Width) << (u32(rs::lane()) & ~(Width - 1));
        const bool is_sure = with.is_whole && rs::block_threads() % lanes == 0;
        present = is_sure ? all : rs::ballot(true, with) & all;
        is_full = is_sure || present == all;
        mask = is_sure ? every_lane : present;
    }

    RS_FN u64 earlier() const { return present & ((1ull << rs::lane()) - 1); }
};

RS_FN u32 last_of(u64 lanes) { return 63 - rs::leading_zeros(lanes); }

// A run that has lost lanes, or is the short last one of its block, takes them one by one. Each lane stops at `last`.
template <class T, class Operation> RS_FN T one_by_one(T value, u64 present, u32 last, Operation operation) {
    u64 left = present;
    T total = rs::take(value, rs::trailing_zeros(left), present);
    RS_UNROLL_BY(1)
    while (left &= left - 1) {
        const T next = rs::take(value, rs::trailing_zeros(left), present);
        if (rs::trailing_zeros(left) <= last) total = operation(total, next);
    }
    return total;
}

template <u32 Width, bool Commutes = false, class T, class Operation> RS_FN T lanes_reduce(T value, Operation operation, team with) {
    const run<Width> own(with);
    if (__builtin_expect(own.is_full, 1)) return rs::reduce_run<Width, Commutes>(value, own.mask, operation);
    return rs::one_by_one(value, own.present, lanes, operation);
}

template <u32 Width, class T, class Operation> RS_FN T scanned(T value, Operation operation, const run<Width>& own) {
    if (__builtin_expect(own.is_full, 1)) return rs::scan_run<Width>(value, own.mask, operation);
    return rs::one_by_one(value, own.present, u32(rs::lane()), operation);
}

template <u32 Width, class T, class Operation> RS_FN T lanes_scan(T value, Operation operation, team with) {
    return rs::scanned(value, operation, run<Width>(with));
}

// `first`, and then what the lane before this one has for `inclusive`.
template <u32 Width, class T, class Operation> RS_FN T shifted(T inclusive, T first, Operation operation, const run<Width>& own) {
    const u64 earlier = own.earlier();
    const u32 source = earlier == 0 ? u32(rs::lane()) : own.is_full ? u32(rs::lane()) - 1 : rs::last_of(earlier);
    const T before = rs::take(inclusive, source, own.mask);
    return earlier == 0 ? first : operation(first, before);
}

template <u32 Width, class T, class Operation> RS_FN T lanes_scan_exclusive(T value, T first, Operation operation, team with) {
    const run<Width> own(with);
    return rs::shifted(rs::scanned(value, operation, own), first, operation, own);
}

template <bool Commutes = false, class T, class Operation> RS_FN T wave_reduce(T value, Operation operation, team with) {
    return rs::lanes_reduce<lanes, Commutes>(value, operation, with);
}
template <class T, class Operation> RS_FN T wave_scan(T value, Operation operation, team with) {
    return rs::lanes_scan<lanes>(value, operation, with);
}
template <class T, class Operation> RS_FN T wave_scan_exclusive(T value, T first, Operation operation, team with) {
    return rs::lanes_scan_exclusive<lanes>(value, first, operation, with);
}

#if defined(RS_BLOCK_x)
constexpr u32 most_waves = (RS_BLOCK_x * RS_BLOCK_y * RS_BLOCK_z + lanes - 1) / lanes;
#else
constexpr u32 most_waves = 1024 / lanes;
#endif

RS_FN u32 own_wave() { return u32(rs::thread_rank()) / lanes; }
RS_FN u32 block_waves() { return (rs::block_threads() + lanes - 1) / lanes; }

// A value from each wave of the block, in shared memory.
template <class T> struct totals {
    static RS_FN T* all() {
        static RS_SHARED T values[most_waves];
        return values;
    }

    // A wave whose threads have all returned leaves its place as it was, so the others mark theirs.
    static RS_FN u32* marks() {
        static RS_SHARED u32 words[most_waves];
        return words;
    }

    // Each wave's is the `value` of its last lane.
    static RS_FN void gather(T value, const run<lanes>& own, team with) {
        const bool is_last = rs::lane() == (own.is_full ? lanes - 1 : rs::last_of(own.present));
        // An earlier call may still be reading.
        rs::barrier();
        if (!with.is_whole) {
            if (is_last)
                for (u32 wave = 0; wave < rs::block_waves(); wave++) rs::post(marks() + wave, 0);
            rs::barrier();
            if (is_last) rs::post(marks() + rs::own_wave(), 1);
        }
        if (is_last) all()[rs::own_wave()] = value;
        rs::barrier();
    }

    // The result for a block whose threads are all there. With many waves, each reduces the totals as it did its values.
    template <bool Commutes, class Operation> static RS_FN T of_whole_waves(Operation operation) {
        const u32 count = rs::block_waves();
        const u32 own = u32(rs::lane());
        if (count <= 4) {
            T total = all()[0];
            RS_UNROLL
            for (u32 wave = 1; wave < 4 && wave < most_waves; wave++)
                if (wave < count) total = operation(total, all()[wave]);
            return total;
        }
        if (count == 8) return rs::reduce_run<8, Commutes>(all()[own % 8], every_lane, operation);
        if (count == 16) return rs::reduce_run<16, Commutes>(all()[own % 16], every_lane, operation);
        // The lanes past the last total repeat it, and the scan of the others does not see them.
        const T so_far = rs::scan_run<32>(all()[own < count ? own : count - 1], every_lane, operation);
        return rs::take(so_far, count - 1, every_lane);
    }

    // `start`, and then those of the waves ahead of `end`.
    template <class Operation> static RS_FN option<T> fold(option<T> start, u32 end, Operation operation, team with) {
        for (u32 wave = 0; wave < end; wave++)
            if (with.is_whole || rs::posted(marks() + wave))
                start = {true, start.some ? operation(start.value, all()[wave]) : all()[wave]};
        return start;
    }
};

template <bool Commutes = false, class T, class Operation> RS_FN T block_reduce(T value, Operation operation, team with) {
    if (__builtin_expect(with.is_whole && rs::block_threads() % lanes == 0, 1)) {
        totals<T>::gather(rs::reduce_run<lanes, Commutes>(value, every_lane, operation), run<lanes>(with), with);
        return totals<T>::template of_whole_waves<Commutes>(operation);
    }
    totals<T>::gather(rs::wave_reduce<Commutes>(value, operation, with), run<lanes>(with), with);
    return totals<T>::fold({false, value}, rs::block_waves(), operation, with).value;
}

template <class T, class Operation> RS_FN T block_scan(T value, Operation operation, team with) {
    const run<lanes> own(with);
    value = rs::scanned(value, operation, own);
    totals<T>::gather(value, own, with);
    const option<T> before = totals<T>::fold({false, value}, rs::own_wave(), operation, with);
    return before.some ? operation(before.value, value) : value;
}

template <class T, class Operation> RS_FN T block_scan_exclusive(T value, T first, Operation operation, team with) {
    const run<lanes> own(with);
    value = rs::scanned(value, operation, own);
    totals<T>::gather(value, own, with);
    return rs::shifted(value, totals<T>::fold({true, first}, rs::own_wave(), operation, with).value, operation, own);
}

template <class T> RS_FN T sum(T a, T b) { return rs::wrapping_add(a, b); }
RS_FN f32 sum(f32 a, f32 b) { return a + b; }
RS_FN f64 sum(f64 a, f64 b) { return a + b; }
template <int F> RS_FN half<F> sum(half<F> a, half<F> b) { return a + b; }

#define RS_REDUCTIONS(name)                                                                                                \
    struct by_##name {                                                                                                     \
        template <class T> RS_FN T operator()(T a, T b) const { return rs::name(a, b); }                                   \
    };                                                                                                                     \
    template <class T> RS_FN T wave_##name(T value, team with) { return rs::wave_reduce<true>(value, by_##name{}, with); } \
    template <class T> RS_FN T block_##name(T value, team with) { return rs::block_reduce<true>(value, by_##name{}, with); }
RS_REDUCTIONS(sum)
RS_REDUCTIONS(min)
RS_REDUCTIONS(max)
#undef RS_REDUCTIONS

}  // namespace rs

#endif
