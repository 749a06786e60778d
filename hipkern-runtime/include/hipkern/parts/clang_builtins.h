// The builtins of clang that HIP code uses, for the compilers that lack them.
#ifndef HIPKERN_PARTS_CLANG_BUILTINS_H
#define HIPKERN_PARTS_CLANG_BUILTINS_H

#if !defined(__clang__)
#define __builtin_nontemporal_load(from) (*(from))
#define __builtin_nontemporal_store(value, to) ((void)(*(to) = (value)))
#endif

#if defined(HIPKERN_CPU) && !defined(__clang__)
#define __builtin_assume(holds) ((holds) ? (void)0 : __builtin_unreachable())
#endif

#if defined(HIPKERN_NVIDIA)
#if __CUDACC_VER_MAJOR__ < 13
#define __builtin_bit_cast(Type, ...) hipkern::bit_cast<Type>(__VA_ARGS__)
#endif
#define __builtin_clz __clz
#define __builtin_clzll __clzll
#define __builtin_ctz(value) (__ffs(value) - 1)
#define __builtin_ctzll(value) (__ffsll(value) - 1)
#define __builtin_popcount __popc
#define __builtin_popcountll __popcll
#define __builtin_bswap32(value) __byte_perm(value, 0, 0x0123)
#define __builtin_memcpy memcpy
#define __builtin_memset memset

#ifndef __ATOMIC_RELAXED
#define __ATOMIC_RELAXED 0
#define __ATOMIC_CONSUME 1
#define __ATOMIC_ACQUIRE 2
#define __ATOMIC_RELEASE 3
#define __ATOMIC_ACQ_REL 4
#define __ATOMIC_SEQ_CST 5
#endif

HIPKERN_FALLBACK void __atomic_thread_fence(int order) {
    if (order != __ATOMIC_RELAXED) __threadfence_system();
}
template <class Type> HIPKERN_FUNCTION Type __atomic_load_n(const volatile Type* from, int order) {
    if (order == __ATOMIC_SEQ_CST) __threadfence_system();
    const Type value = *from;
    __atomic_thread_fence(order);
    return value;
}
template <class Type>
HIPKERN_FUNCTION void __atomic_store_n(volatile Type* to, hipkern::when<true, Type> value, int order) {
    __atomic_thread_fence(order);
    *to = value;
}
#endif

#endif
