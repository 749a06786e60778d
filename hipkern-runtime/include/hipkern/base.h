// What every program starts with. It needs no other header, not even hipRTC's own.
//
// The host defines one of HIPKERN_AMD, HIPKERN_NVIDIA and HIPKERN_CPU, and HIPKERN_WAVE_SIZE.
#ifndef HIPKERN_BASE_H
#define HIPKERN_BASE_H

#if defined(HIPKERN_AMD)
#define HIPKERN_DEVICE __attribute__((device))
#define HIPKERN_INLINE __attribute__((device, always_inline)) inline
#elif defined(HIPKERN_NVIDIA)
#define HIPKERN_DEVICE __device__
#define HIPKERN_INLINE __device__ __forceinline__
#else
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

}  // namespace hipkern

#endif
