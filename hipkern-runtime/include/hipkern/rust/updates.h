// Assignments such as `+=`, as atomic steps, on any number of up to 64 bits.
#ifndef HIPKERN_RUST_UPDATES_H
#define HIPKERN_RUST_UPDATES_H

#include <hipkern/rust/atomics.h>

namespace rs {

// A first guess at what is there.
template <class T> RS_FN T peek(T* at) {
#if defined(HIPKERN_CPU)
    return rs::transmute<T>(__atomic_load_n((unsigned_of<T>*)at, __ATOMIC_RELAXED));
#else
    if constexpr (sizeof(T) < 4) return rs::transmute<T>(unsigned_of<T>(*(volatile unsigned_of<T>*)at));
    else return rs::atomic_load(at);
#endif
}

// Writes `next` if `old` is still there. Otherwise `old` becomes what is.
template <class T> RS_FN bool try_update(T* at, T& old, T next) {
    typedef unsigned_of<T> Bits;
    const Bits expected = rs::to_bits(old), wanted = rs::to_bits(next);
    Bits found = expected;
    if (wanted == expected) return true;
#if defined(HIPKERN_CPU)
    __atomic_compare_exchange_n((Bits*)at, &found, wanted, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
#else
    if (rs::is_private(at)) return *at = next, true;
    if constexpr (sizeof(T) >= 4) {
        found = rs::atomic_compare_swap((Bits*)at, expected, wanted);
    } else {
        // A GPU swaps the whole word, whose other bytes it leaves as they are.
        const u32 offset = u32(usize(at)) % 4, shift = 8 * offset, own = u32(Bits(-1)) << shift;
        u32* const word = (u32*)((u8*)at - offset);
        const u32 before = rs::atomic_load(word);
        found = Bits(before >> shift);
        if (found == expected && rs::atomic_compare_swap(word, before, (before & ~own) | u32(wanted) << shift) != before)
            return false;
    }
#endif
    old = rs::transmute<T>(found);
    return found == expected;
}

// A GPU's instruction flushes a subnormal `f32` to zero. Beside a term of 2^-100 or more, that changes nothing.
template <class T> RS_FN T add_exactly(T* at, T value) {
    if constexpr (is_float<T> && sizeof(T) == 4) {
        if (__builtin_expect(!(rs::abs(value) >= 0x1p-100f), 0)) {
            T old = rs::peek(at);
            while (!rs::try_update(at, old, old + value)) {}
            return old;
        }
    }
    return rs::atomic_add(at, value);
}

template <class T> RS_FN T sub_exactly(T* at, T value) {
    if constexpr (is_float<T>) return rs::add_exactly(at, -value);
    else return rs::atomic_sub(at, value);
}

}  // namespace rs

#endif
