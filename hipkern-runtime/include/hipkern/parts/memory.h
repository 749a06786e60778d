// Loads and stores with a cache hint, and copies to shared memory that may run ahead. A device
// with no such instruction does a plain load, store or copy.
#ifndef HIPKERN_PARTS_MEMORY_H
#define HIPKERN_PARTS_MEMORY_H

namespace hipkern {

// Pieces as wide as the type's alignment allows, for a volatile access to any type.
template <class Type> struct pieces {
    typedef typename unsigned_of<(alignof(Type) < 8 ? alignof(Type) : 8)>::type Piece;
    Piece piece[sizeof(Type) / sizeof(Piece)];
};

// Code uses `__ldcg` and `__stcg` to talk to other blocks, so they may not stop at the nearest cache.
template <class Type> HIPKERN_FUNCTION Type load_through(const Type* from) {
    hipkern::poll();
    pieces<Type> value;
    auto* next = (const volatile typename pieces<Type>::Piece*)from;
    for (auto& piece : value.piece) piece = *next++;
    return bit_cast<Type>(value);
}

template <class Type> HIPKERN_FUNCTION void store_through(Type* to, const Type& value) {
    const pieces<Type> whole = bit_cast<pieces<Type>>(value);
    auto* next = (volatile typename pieces<Type>::Piece*)to;
    for (auto piece : whole.piece) *next++ = piece;
}

}  // namespace hipkern

// The empty pack makes these lose to a file's own template.
#define HIPKERN_LOAD(name, loaded)                                                                                \
    template <class Type, class... None> HIPKERN_FUNCTION Type name(const Type* from, None...) { return loaded; } \
    template <class Type> HIPKERN_FUNCTION auto name(hipkern::span<Type> from) -> decltype(name(from.data())) {   \
        return name(from.data());                                                                                 \
    }
#define HIPKERN_STORE(name, stored)      \
    template <class Type, class... None> \
    HIPKERN_FUNCTION void name(Type* to, hipkern::when<true, Type> value, None...) { stored; }
HIPKERN_LOAD(__ldg, *from)
HIPKERN_LOAD(__ldca, *from)
HIPKERN_LOAD(__ldcs, *from)
HIPKERN_LOAD(__ldlu, *from)
HIPKERN_LOAD(__ldcg, hipkern::load_through(from))
HIPKERN_LOAD(__ldcv, hipkern::load_through(from))
HIPKERN_STORE(__stwb, *to = value)
HIPKERN_STORE(__stcs, *to = value)
HIPKERN_STORE(__stcg, hipkern::store_through(to, value))
HIPKERN_STORE(__stwt, hipkern::store_through(to, value))
#undef HIPKERN_LOAD
#undef HIPKERN_STORE

// hipRTC has overloads for f16 in the unnamed namespace. For code in there, they would hide these.
#if defined(HIPKERN_AMD)
namespace {
using ::__ldca; using ::__ldcg; using ::__ldcs; using ::__ldg;
}
#endif

#if !defined(HIPKERN_NVIDIA)
HIPKERN_FALLBACK size_t __cvta_generic_to_global(const void* at) { return (size_t)at; }
HIPKERN_FALLBACK void* __cvta_global_to_generic(size_t at) { return (void*)at; }
#endif

#if defined(HIPKERN_AMD)
HIPKERN_FALLBACK size_t __cvta_generic_to_shared(const void* at) {
    return (unsigned)(size_t)(const __attribute__((address_space(3))) void*)at;
}
HIPKERN_FALLBACK void* __cvta_shared_to_generic(size_t at) {
    return (void*)(__attribute__((address_space(3))) void*)at;
}
#elif defined(HIPKERN_CPU)
// Callers keep 32 bits of it, so it is a distance from a place in the same thread-local block. Dynamic shared
// memory is elsewhere, and has a range of its own.
namespace hipkern {
namespace cpu {
extern __shared__ char dynamic_start[];
constexpr size_t dynamic_range = 1 << 20, first_dynamic = 1 << 30;
}  // namespace cpu
}  // namespace hipkern
HIPKERN_FALLBACK size_t __cvta_generic_to_shared(const void* at) {
    using namespace hipkern::cpu;
    const size_t offset = (size_t)at - (size_t)dynamic_start;
    return offset < dynamic_range ? first_dynamic + offset : (unsigned)((size_t)at - (size_t)&parked);
}
HIPKERN_FALLBACK void* __cvta_shared_to_generic(size_t at) {
    using namespace hipkern::cpu;
    const size_t offset = (unsigned)at - first_dynamic;
    return offset < dynamic_range ? dynamic_start + offset : (void*)((size_t)&parked + (int)at);
}
#endif

#if defined(HIPKERN_NVIDIA) && defined(HIPKERN_SDK_HEADERS)
// <cuda_pipeline.h> has the rest.
#elif defined(HIPKERN_NVIDIA) && __CUDA_ARCH__ >= 800
HIPKERN_FALLBACK void __pipeline_memcpy_async(void* to, const void* from, size_t bytes, size_t zeros = 0) {
    const unsigned shared = (unsigned)__cvta_generic_to_shared(to), read = (unsigned)(bytes - zeros);
#define HIPKERN_COPY(count)                                                  \
    if (bytes == count)                                                      \
        asm volatile("cp.async.ca.shared.global [%0], [%1], " #count ", %2;" \
                     : : "r"(shared), "l"(__cvta_generic_to_global(from)), "r"(read) : "memory");
    HIPKERN_COPY(4) HIPKERN_COPY(8) HIPKERN_COPY(16)
#undef HIPKERN_COPY
}
HIPKERN_FALLBACK void __pipeline_commit() { asm volatile("cp.async.commit_group;" : : : "memory"); }
HIPKERN_FALLBACK void __pipeline_wait_prior(size_t pending) {
    if (pending == 0) asm volatile("cp.async.wait_group 0;" : : : "memory");
    else if (pending == 1) asm volatile("cp.async.wait_group 1;" : : : "memory");
    else if (pending == 2) asm volatile("cp.async.wait_group 2;" : : : "memory");
    else asm volatile("cp.async.wait_group 3;" : : : "memory");
}
#else
HIPKERN_FALLBACK void __pipeline_memcpy_async(void* to, const void* from, size_t bytes, size_t zeros = 0) {
    hipkern::copy_bytes(to, from, bytes - zeros);
    for (size_t at = bytes - zeros; at < bytes; at++) ((char*)to)[at] = 0;
}
HIPKERN_FALLBACK void __pipeline_commit() {}
HIPKERN_FALLBACK void __pipeline_wait_prior(size_t) {}
#endif

#endif
