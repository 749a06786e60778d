// Shared memory, and loads and stores of one type in a slice of another.
#ifndef HIPKERN_RUST_MEMORY_H
#define HIPKERN_RUST_MEMORY_H

#include <hipkern/rust/slices.h>
#include <hipkern/rust/threads.h>

extern RS_SHARED __attribute__((aligned(16))) unsigned char hipkern_dynamic_shared[];

namespace rs {

// A `T` that is aligned for the widest access that its size allows.
template <class T> struct packet {
    static constexpr usize natural = size_of<T> % 16 || size_of<T> == 0 ? size_of<T> & (0 - size_of<T>) : 16;
    static constexpr usize align = natural > alignof(T) ? natural : alignof(T);
    struct alignas(align) type { T value; };
};

// The same, as words if it is made of whole ones. Where two branches load small elements, a compiler takes
// those apart before they meet, which waits for the load. Words it leaves alone.
template <class T, bool HasSmallParts = (alignof(T) < 4 && size_of<T> % 4 == 0)> struct words_of : packet<T> {};
template <class T> struct words_of<T, true> : packet<array<u32, size_of<T> / 4>> {};
template <class T> using in_words = typename words_of<T>::type;

// A number that is `at` modulo `Align`, in a form that the compiler can work out for shared memory.
template <usize Align> RS_FN u32 low_bits(const void* at) {
#if defined(HIPKERN_NVIDIA)
    if (__isShared(at)) return u32(__cvta_generic_to_shared(at));
#elif defined(HIPKERN_AMD)
    if constexpr (Align > 1)
        if (__builtin_align_down((const char*)at, Align) == at) return 0;
#endif
    return u32(usize(at));
}

// Added to the number of a storage that lies so many bytes ahead of the end of the dynamic memory.
constexpr u32 placed = 1u << 30;

template <class T, u32 Site> RS_FN T* static_shared() {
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

// Each number has its own.
template <class T, u32 Site> RS_FN T* shared() {
#if defined(HIPKERN_NVIDIA)
    if constexpr (Site >= placed) {
        u32 bytes;
        asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(bytes));
        return (T*)((uint4*)hipkern_dynamic_shared + (bytes - (Site - placed)) / 16);
    } else
#endif
        return rs::static_shared<T, Site>();
}

template <class T, u32 Site> RS_FN T* shared_uninit() { return rs::shared<T, Site>(); }

template <class T, u32> RS_FN slice<T> dynamic_shared(site at) {
    check(alignof(T) <= 16, at, hipkern::fault_alignment, alignof(T));
    check(size_of<T> != 0, at, hipkern::fault_zero_divisor);
    return {(T*)hipkern_dynamic_shared, at.sink.shared_bytes / sizeof(T)};
}
template <class T, u32 Site> RS_FN slice<T> dynamic_shared_uninit(site at) { return rs::dynamic_shared<T, Site>(at); }

// The threads of a block each zero their share of `count` `T`s.
template <class T> RS_FN unit clear(T* all, u32 count) {
    for (u32 first = 0; first < count; first += rs::block_threads()) {
        const u32 index = first + u32(rs::thread_rank());
#if defined(HIPKERN_AMD)
        // To zero the last one twice takes fewer instructions than a branch.
        all[index < count ? index : count - 1] = {};
#else
        if (index < count) all[index] = {};
#endif
    }
    return {};
}

typedef packet<array<u32, 4>>::type sixteen_bytes;

template <class T, u32 Site> RS_FN unit clear_shared() {
    return rs::clear((sixteen_bytes*)rs::shared<T, Site>(), (sizeof(T) + 15) / 16);
}

RS_FN unit clear_dynamic_shared(site at) {
    const u32 bytes = at.sink.shared_bytes;
    rs::clear((sixteen_bytes*)hipkern_dynamic_shared, bytes / 16);
    // Without `volatile`, hipRTC 6.3 crashes on this loop.
    return rs::clear((volatile u8*)hipkern_dynamic_shared + (bytes & ~15u), bytes % 16);
}

template <usize Align> RS_FN bool is_aligned_to(const void* at) { return rs::low_bits<Align>(at) % Align == 0; }
template <class V, class All> RS_FN bool is_aligned(All all) { return rs::is_aligned_to<packet<V>::align>(rs::view(all).data); }

template <class V, class T> RS_FN typename packet<V>::type* locate(slice<T> all, usize index, site at) {
    if constexpr (size_of<T> == 0) check(false, at, hipkern::fault_zero_divisor);
    constexpr usize count = (size_of<V> + sizeof(T) - 1) / sizeof(T), align = packet<V>::align;
    // The limit and the slice's own alignment do not depend on the index, so a loop works them out once.
    const usize limit = all.length < count ? 0 : all.length - (count - 1);
    const bool inside = index < limit;
    const bool aligned = (rs::low_bits<align>(all.data) + u32(index) * u32(sizeof(T))) % align == 0;
    if (__builtin_expect(!(inside & aligned), 0)) {
        check(inside, at, hipkern::fault_index, index, all.length);
        check(false, at, hipkern::fault_alignment, align);
    }
    return (typename packet<V>::type*)(all.data + index);
}

template <class V, class All> RS_FN V load(All all, usize index, site at) {
    const auto* const place = rs::locate<V>(rs::view(all), index, at);
    if constexpr (size_of<V> == 0) return {};
    const auto whole = *place;
    return whole.value;
}

template <class V, class All> RS_FN unit store(All all, usize index, V value, site at) {
    auto* const place = rs::locate<V>(rs::view(all), index, at);
    if constexpr (size_of<V> != 0) *place = typename packet<V>::type{value};
    return {};
}

template <usize A, usize B> constexpr usize common_divisor = common_divisor<B, A % B>;
template <usize A> constexpr usize common_divisor<A, 0> = A;

template <class U, class T> RS_FN tuple<slice<U>, slice<T>> split_as(slice<T> all, site at) {
    check(rs::is_aligned_to<alignof(U)>(all.data), at, hipkern::fault_alignment, alignof(U));
    if constexpr (size_of<T> == 0) {
        return {{(U*)all.data, 0}, {all.data, 0}};
    } else {
        check(size_of<U> != 0, at, hipkern::fault_zero_divisor);
        // So many elements are a whole number of `U`s.
        constexpr usize run = sizeof(U) / common_divisor<sizeof(U), sizeof(T)>;
        const usize runs = all.length / run;
        return {{(U*)all.data, runs * (run * sizeof(T) / sizeof(U))}, {all.data + runs * run, all.length % run}};
    }
}
template <class U, class All> RS_FN auto cast_mut_with_tail(All all, site at) { return rs::split_as<U>(rs::view(all), at); }
template <class U, class All> RS_FN auto cast_with_tail(All all, site at) {
    return rs::split_as<const U>(rs::read_only(rs::view(all)), at);
}

template <class U, class All> RS_FN slice<U> cast_mut(All whole, site at) {
    const auto all = rs::view(whole);
    const auto parts = rs::split_as<U>(all, at);
    check(parts._1.length == 0, at, hipkern::fault_remainder, all.length * sizeof(*all.data), sizeof(U));
    return parts._0;
}
template <class U, class All> RS_FN slice<const U> cast(All all, site at) { return rs::cast_mut<U>(all, at); }

}  // namespace rs

#endif
