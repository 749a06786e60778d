// What every program starts with. It needs no other header, not even hipRTC's own.
//
// The host defines one of HIPKERN_AMD, HIPKERN_NVIDIA and HIPKERN_CPU, and HIPKERN_WAVE_SIZE.
// With HIPKERN_SPLIT_WAVE the device runs 64 lanes together, and the program sees each half as a wave of 32.
#ifndef HIPKERN_BASE_H
#define HIPKERN_BASE_H

#if defined(HIPKERN_SPLIT_WAVE)
#define HIPKERN_DEVICE_LANES 64
#else
#define HIPKERN_DEVICE_LANES HIPKERN_WAVE_SIZE
#endif

#if defined(HIPKERN_AMD)
#define HIPKERN_DEVICE __attribute__((device))
#define HIPKERN_INLINE __attribute__((device, always_inline)) inline
#elif defined(HIPKERN_NVIDIA)
#define HIPKERN_DEVICE __device__
#define HIPKERN_INLINE __device__ __forceinline__
// Assembly that rounds a float to 16 bits. Without the move, CUDA 13.0 stores the result's value for its low byte.
#define HIPKERN_TO_BITS(type) "{.reg .b16 rounded; cvt.rn." type ".f32 rounded, %1; mov.b16 %0, rounded;}"
#else
// Without this, g++ 12 makes `0.0 - x` a negation wherever `x` cannot be -0, which is wrong for +0.
#if !defined(__clang__) && __GNUC__ >= 12 && !defined(__ASSOCIATIVE_MATH__)
#pragma GCC optimize("rounding-math")
#endif
#define HIPKERN_DEVICE
#if defined(HIPKERN_CHECK) && defined(__clang__)
// The checker then names the caller's line.
#define HIPKERN_INLINE __attribute__((always_inline, nodebug)) inline
#else
#define HIPKERN_INLINE __attribute__((always_inline)) inline
#endif
#include <hipkern/cpu/executor.h>
#endif

// Reports an index that is out of bounds, and ends the thread. See check/kernel.h.
#if defined(HIPKERN_CHECK) && defined(HIPKERN_CPU)
extern "C" [[noreturn]] void hipkern_check_index(decltype(sizeof(0)) index, decltype(sizeof(0)) length);
#elif defined(HIPKERN_CHECK)
[[noreturn]] HIPKERN_INLINE void hipkern_check_index(decltype(sizeof(0)) index, decltype(sizeof(0)) length);
#endif

// On gfx10 and gfx11 a permute stays within its half of a wave of 64. Old compilers lack `__GFX9__`.
#if defined(HIPKERN_AMD) && HIPKERN_WAVE_SIZE == 64 && !defined(__GFX8__) && !defined(__GFX9__) && !defined(__GFX12__) && \
    !defined(__gfx900__) && !defined(__gfx906__) && !defined(__gfx908__) && !defined(__gfx90a__)
#define HIPKERN_HALVED_WAVE
#endif

// hipRTC 5.2 links the device library for waves of 32, whatever the target. Its `__any`, `__all`, `__lanemask_lt`
// and `printf` then see half of a wave of 64. The library asks this variable, and ours replaces its own.
#if defined(HIPKERN_AMD) && HIPKERN_DEVICE_LANES == 64 && __clang_major__ < 17
extern "C" __attribute__((constant)) const bool __oclc_wavefrontsize64 = true;
#endif

namespace hipkern {

typedef decltype(sizeof(0)) usize;
typedef decltype((char*)0 - (char*)0) isize;
typedef __int128 i128;
typedef unsigned __int128 u128;

// A Rust array. Unlike a C array it can be passed, returned and assigned.
template <class T, usize N> struct array {
    T items[N];

    HIPKERN_INLINE constexpr usize size() const { return N; }
    HIPKERN_INLINE operator T*() { return items; }
    HIPKERN_INLINE operator const T*() const { return items; }
    template <class I> HIPKERN_INLINE T& operator[](I index) { return items[index]; }
    template <class I> HIPKERN_INLINE const T& operator[](I index) const { return items[index]; }
};

// A slice parameter: a pointer and a length in elements.
template <class T> struct span {
    T* first;
    usize length;

    HIPKERN_INLINE T* data() const { return first; }
    HIPKERN_INLINE usize size() const { return length; }
    HIPKERN_INLINE bool empty() const { return length == 0; }
    HIPKERN_INLINE T* begin() const { return first; }
    HIPKERN_INLINE T* end() const { return first + length; }
    HIPKERN_INLINE operator T*() const { return first; }
    // Lets `(float4*)x` work as it does on a pointer.
    template <class U> HIPKERN_INLINE explicit operator U*() const { return (U*)first; }
    // A template, so that no index type makes it ambiguous with the pointer's own `[]`.
    template <class I> HIPKERN_INLINE T& operator[](I index) const {
#if defined(HIPKERN_CHECK)
        if ((usize)index >= length) hipkern_check_index((usize)index, length);
#endif
        return first[index];
    }
};

#if defined(__gfx906__) || defined(__gfx908__) || defined(__gfx90a__) || defined(__gfx942__) || \
    defined(__gfx950__) || defined(__gfx1030__) || defined(__gfx1031__) || defined(__gfx1032__) || \
    defined(__gfx9_4_generic__) || defined(__gfx10_3_generic__)
#define HIPKERN_HAS_SDOT4
#endif

#if defined(HIPKERN_AMD)
// Where the caller's wave starts among the lanes that the device runs together.
HIPKERN_INLINE unsigned first_lane() {
    return HIPKERN_WAVE_SIZE == HIPKERN_DEVICE_LANES ? 0 : __builtin_amdgcn_mbcnt_lo(~0u, 0) & 32;
}

// The bits of the caller's wave, out of a bit for each of the device's lanes.
HIPKERN_INLINE unsigned long long of_own_wave(unsigned long long bits) {
    return HIPKERN_WAVE_SIZE == 64 ? bits : (unsigned)(first_lane() ? bits >> 32 : bits);
}

// The active lanes for which `holds` is true.
HIPKERN_INLINE unsigned long long vote(bool holds) {
#if __clang_major__ < 18
    // These reuse an earlier vote on the same value, though lanes have left since.
    unsigned hidden = holds;
    __asm volatile("" : "+v"(hidden));
    const int not_equal = 33;
    return of_own_wave(__builtin_amdgcn_uicmp(hidden, 0, not_equal));
#elif HIPKERN_DEVICE_LANES == 64
    return of_own_wave(__builtin_amdgcn_ballot_w64(holds));
#else
    return __builtin_amdgcn_ballot_w32(holds);
#endif
}

// The `word` of the lane `source`.
HIPKERN_INLINE unsigned permute(unsigned word, unsigned source) {
    unsigned found = __builtin_amdgcn_ds_bpermute((first_lane() + source) * 4, word);
#if defined(HIPKERN_HALVED_WAVE)
    const unsigned crosses = (source ^ __builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0))) & 32;
    if (vote(crosses) == 0) return found;
#if defined(__GFX11__) && __has_builtin(__builtin_amdgcn_permlane64)
    // The halves can swap their words only if every lane is there to take one.
    if (vote(true) == ~0ull) {
        const unsigned across = __builtin_amdgcn_ds_bpermute(source * 4, __builtin_amdgcn_permlane64(word));
        return crosses ? across : found;
    }
#endif
#pragma nounroll
    for (unsigned lane = 0; lane < 64; lane++) {
        const unsigned theirs = __builtin_amdgcn_readlane(word, lane);
        if (lane == source) found = theirs;
    }
#endif
    return found;
}
#endif

}  // namespace hipkern

#endif
