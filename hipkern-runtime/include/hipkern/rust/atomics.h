// Relaxed atomics on global and shared memory, for all threads of one device.
#ifndef HIPKERN_RUST_ATOMICS_H
#define HIPKERN_RUST_ATOMICS_H

#include <hipkern/rust/floats.h>

namespace rs {

template <class T> constexpr bool is_float = T(0.5) != T(0);

template <bool Signed, usize Bytes> struct atomic_integer { typedef typename sized<Bytes>::exact type; };
template <> struct atomic_integer<true, 4> { typedef i32 type; };
template <> struct atomic_integer<true, 8> { typedef i64 type; };

#if defined(HIPKERN_AMD)
// Some versions of clang take `__builtin_amdgcn_is_private` for a host function.
HIPKERN_DEVICE bool in_scratch(const void* at) __asm("llvm.amdgcn.is.private");
#endif

// A GPU has no atomics on a thread's own variables. No other thread can see those, so none are needed.
template <class T> RS_FN bool is_private(T* at) {
#if defined(HIPKERN_AMD)
    return rs::in_scratch(at);
#elif defined(HIPKERN_NVIDIA)
    return __isLocal(at);
#else
    return false;
#endif
}

// clang 24 deprecates HIP's own builtins, and old versions have no others.
#if defined(HIPKERN_AMD) && __clang_major__ >= 23
#define RS_BUILTIN(name, ...) __scoped_atomic_##name(__VA_ARGS__, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE)
#define RS_LOAD(at) RS_BUILTIN(load_n, at)
#define RS_COMPARE_SWAP(at, found, wanted) RS_BUILTIN(compare_exchange_n, at, found, wanted, false, __ATOMIC_RELAXED)
#elif defined(HIPKERN_AMD)
#define RS_BUILTIN(name, ...) __hip_atomic_##name(__VA_ARGS__, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT)
#define RS_LOAD(at) RS_BUILTIN(load, at)
#define RS_COMPARE_SWAP(at, found, wanted) RS_BUILTIN(compare_exchange_strong, at, found, wanted, __ATOMIC_RELAXED)
#endif

#if defined(HIPKERN_AMD)
#define RS_FETCH(name, cuda, at, value) RS_BUILTIN(name, at, value)
#elif defined(HIPKERN_NVIDIA)
#define RS_FETCH(name, cuda, at, value) cuda(at, value)
#else
#define RS_FETCH(name, cuda, at, value) (hipkern::cpu::poll(), __atomic_##name(at, value, __ATOMIC_RELAXED))
#endif

template <class T> RS_FN T atomic_load(T* at) {
    typedef unsigned_of<T> Bits;
#if defined(HIPKERN_AMD)
    return rs::transmute<T>(RS_LOAD((Bits*)at));
#elif defined(HIPKERN_NVIDIA)
    return rs::transmute<T>(Bits(*(volatile Bits*)at));
#else
    hipkern::cpu::poll();
    return rs::transmute<T>(__atomic_load_n((Bits*)at, __ATOMIC_RELAXED));
#endif
}

template <class T> RS_FN T atomic_compare_swap(T* at, T expected, T value) {
    typedef unsigned_of<T> Bits;
    Bits found = rs::transmute<Bits>(expected);
    const Bits wanted = rs::transmute<Bits>(value);
    if (rs::is_private(at)) {
        const T old = *at;
        if (rs::transmute<Bits>(old) == found) *at = value;
        return old;
    }
#if defined(HIPKERN_AMD)
    RS_COMPARE_SWAP((Bits*)at, &found, wanted);
#elif defined(HIPKERN_NVIDIA)
    found = atomicCAS((Bits*)at, found, wanted);
#else
    hipkern::cpu::poll();
    __atomic_compare_exchange_n((Bits*)at, &found, wanted, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
#endif
    return rs::transmute<T>(found);
}

// Replaces `old` with `next`, an expression of it, in a loop of compare-and-swap.
#define RS_RETRY(next)                                               \
    for (T old = rs::atomic_load(at);;) {                            \
        const T found = rs::atomic_compare_swap(at, old, T(next));   \
        if (rs::to_bits(found) == rs::to_bits(old)) return old;      \
        old = found;                                                 \
    }
#define RS_IF_PRIVATE(next)     \
    if (rs::is_private(at)) {   \
        const T old = *at;      \
        *at = T(next);          \
        return old;             \
    }
#define RS_BITWISE(name, builtin, cuda, next)                                                     \
    template <class T> RS_FN T name(T* at, T value) {                                             \
        RS_IF_PRIVATE(next)                                                                       \
        return rs::transmute<T>(RS_FETCH(builtin, cuda, (unsigned_of<T>*)at, rs::to_bits(value))); \
    }
RS_BITWISE(atomic_and, fetch_and, atomicAnd, old & value)
RS_BITWISE(atomic_or, fetch_or, atomicOr, old | value)
RS_BITWISE(atomic_xor, fetch_xor, atomicXor, old ^ value)
RS_BITWISE(atomic_integer_add, fetch_add, atomicAdd, rs::wrapping_add(old, value))
#if defined(HIPKERN_CPU) || (defined(HIPKERN_AMD) && __clang_major__ >= 23)
RS_BITWISE(atomic_swap, exchange_n, , value)
#else
RS_BITWISE(atomic_swap, exchange, atomicExch, value)
#endif

// From clang 21 on, an atomic is taken to be on the GPU's own coarse-grained memory unless this says otherwise.
// Elsewhere gfx90a and gfx11 drop their float instructions, so only `fast_atomics` may take that for granted.
#define RS_ON_ANY_MEMORY
#if defined(HIPKERN_AMD) && !defined(__AMDGCN_UNSAFE_FP_ATOMICS__)
#if __has_extension(clang_atomic_attributes)
#undef RS_ON_ANY_MEMORY
#define RS_ON_ANY_MEMORY [[clang::atomic(fine_grained_memory, remote_memory)]]
#endif
#endif

template <class T> RS_FN T atomic_add(T* at, T value) {
    if constexpr (is_float<T>) {
#if defined(HIPKERN_CPU)
        RS_RETRY(old + value)
#else
        RS_IF_PRIVATE(old + value)
        RS_ON_ANY_MEMORY { return RS_FETCH(fetch_add, atomicAdd, at, value); }
#endif
    } else {
        return rs::atomic_integer_add(at, value);
    }
}

template <class T> RS_FN T atomic_sub(T* at, T value) {
    if constexpr (is_float<T>) return rs::atomic_add(at, -value);
    else return rs::atomic_add(at, rs::wrapping_neg(value));
}

// Under `fast_atomics`, returns the result of the GPU's float minimum or maximum. Where it has none, clang 19 and later
// write a loop. A NaN changes nothing, and is kept from the instruction, which would store one that signals.
#if defined(__AMDGCN_UNSAFE_FP_ATOMICS__) && __clang_major__ >= 19
#define RS_FAST_ORDERED(name)                       \
    if (value != value) return rs::atomic_load(at); \
    if (!rs::is_private(at)) return RS_BUILTIN(fetch_##name, at, value);
#elif defined(__AMDGCN_UNSAFE_FP_ATOMICS__) && (defined(__gfx90a__) || defined(__gfx942__))
#define RS_FAST_ORDERED(name)                       \
    if (value != value) return rs::atomic_load(at); \
    if constexpr (sizeof(T) == 8)                   \
        if (!rs::is_private(at)) return __builtin_amdgcn_flat_atomic_f##name##_f64(at, value);
#else
#define RS_FAST_ORDERED(name)
#endif

#if defined(HIPKERN_CPU)
#define RS_ORDERED(name, cuda) \
    template <class T> RS_FN T atomic_##name(T* at, T value) { RS_RETRY(rs::name(old, value)) }
#else
#define RS_ORDERED(name, cuda)                                                          \
    template <class T> RS_FN T atomic_##name(T* at, T value) {                          \
        if constexpr (is_float<T>) {                                                    \
            RS_FAST_ORDERED(name)                                                       \
            RS_RETRY(rs::name(old, value))                                              \
        } else {                                                                        \
            typedef typename atomic_integer<limits<T>::is_signed, sizeof(T)>::type Own; \
            RS_IF_PRIVATE(rs::name(old, value))                                         \
            return T(RS_FETCH(fetch_##name, cuda, (Own*)at, Own(value)));               \
        }                                                                               \
    }
#endif
RS_ORDERED(min, atomicMin)
RS_ORDERED(max, atomicMax)

// Now and then, ends the thread if the launch has failed. Its record is taken then, and keeps the first fault.
RS_FN unit heed(u32* rounds, site at) {
    if (++*rounds % 64 == 0) check(*(volatile u32*)at.sink.record->claim == 0, at, hipkern::fault_assert);
    return {};
}

}  // namespace rs

#endif
