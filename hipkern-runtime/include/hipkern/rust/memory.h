// Shared memory, and loads and stores of one type in a slice of another.
#ifndef HIPKERN_RUST_MEMORY_H
#define HIPKERN_RUST_MEMORY_H

#include <hipkern/rust/slices.h>

extern RS_SHARED __attribute__((aligned(16))) unsigned char hipkern_dynamic_shared[];

namespace rs {

// A `T` that is aligned for the widest access that its size allows.
template <class T> struct packet {
    static constexpr usize natural = sizeof(T) % 16 ? sizeof(T) & (0 - sizeof(T)) : 16;
    static constexpr usize align = natural > alignof(T) ? natural : alignof(T);
    struct alignas(align) type { T value; };
};

// The low bits of an address. NVRTC knows those of shared memory only in that memory's own addresses.
RS_FN u32 low_bits(const void* at) {
#if defined(HIPKERN_NVIDIA)
    if (__isShared(at)) return u32(__cvta_generic_to_shared(at));
#endif
    return u32(usize(at));
}

// Each site has its own.
template <class T, u32 Site> RS_FN T* shared() {
    struct alignas(alignof(T) > 16 ? alignof(T) : 16) storage { T value; };
    static RS_SHARED storage memory;
    // A compiler that saw that nothing is written would make the contents undefined, and with them
    // the checks on an index that is read from here.
#if defined(HIPKERN_AMD)
    asm volatile("" : : "s"((__attribute__((address_space(3))) storage*)&memory));
    // This changes nothing, but lets clang drop the checks on alignment.
    return &__builtin_align_down(&memory, 16)->value;
#elif defined(HIPKERN_NVIDIA)
    asm volatile("" : : "l"(&memory));
#endif
    return &memory.value;
}

template <class T> RS_FN slice<T> dynamic_shared(site at) {
    check(alignof(T) <= 16, at, hipkern::fault_alignment, alignof(T));
    return {(T*)hipkern_dynamic_shared, at.sink.shared_bytes / sizeof(T)};
}

template <class V, class All> RS_FN bool is_aligned(All all) { return rs::low_bits(rs::view(all).data) % packet<V>::align == 0; }

template <class V, class T> RS_FN typename packet<V>::type* locate(slice<T> all, usize index, site at) {
    constexpr usize count = (sizeof(V) + sizeof(T) - 1) / sizeof(T), align = packet<V>::align;
    // The limit and the slice's own alignment do not depend on the index, so a loop works them out once.
    const usize limit = all.length < count ? 0 : all.length - (count - 1);
    const bool inside = index < limit, aligned = (rs::low_bits(all.data) + u32(index) * u32(sizeof(T))) % align == 0;
    if (__builtin_expect(!(inside & aligned), 0)) {
        check(inside, at, hipkern::fault_index, index, all.length);
        check(false, at, hipkern::fault_alignment, align);
    }
    return (typename packet<V>::type*)(all.data + index);
}

template <class V, class All> RS_FN V load(All all, usize index, site at) {
    const auto whole = *rs::locate<V>(rs::view(all), index, at);
    return whole.value;
}

template <class V, class All> RS_FN unit store(All all, usize index, V value, site at) {
    *rs::locate<V>(rs::view(all), index, at) = typename packet<V>::type{value};
    return {};
}

template <class U, class All> RS_FN slice<U> cast_mut(All whole, site at) {
    const auto all = rs::view(whole);
    check(rs::low_bits(all.data) % alignof(U) == 0, at, hipkern::fault_alignment, alignof(U));
    return {(U*)all.data, all.length * sizeof(*all.data) / sizeof(U)};
}
template <class U, class All> RS_FN slice<const U> cast(All all, site at) { return rs::cast_mut<U>(all, at); }

}  // namespace rs

#endif
