// The names of <stdint.h>, <stddef.h> and <limits.h>.
//
// The 64-bit types are `long long`, as in hipRTC, so a file may repeat these typedefs.
#ifndef HIPKERN_INTEGERS_H
#define HIPKERN_INTEGERS_H

typedef signed char int8_t, int_least8_t, int_fast8_t;
typedef short int16_t, int_least16_t;
typedef int int32_t, int_least32_t, int_fast32_t;
typedef long long int64_t, int_least64_t, int_fast64_t, intmax_t;
typedef unsigned char uint8_t, uint_least8_t, uint_fast8_t, uchar;
typedef unsigned short uint16_t, uint_least16_t, ushort;
typedef unsigned int uint32_t, uint_least32_t, uint_fast32_t, uint;
typedef unsigned long long uint64_t, uint_least64_t, uint_fast64_t, uintmax_t;
typedef unsigned long ulong;
typedef hipkern::usize size_t;
typedef hipkern::isize ptrdiff_t, ssize_t;

// libcu++ declares these four again.
#if defined(HIPKERN_NVIDIA)
typedef int64_t intptr_t;
typedef uint64_t uintptr_t;
#else
typedef ptrdiff_t intptr_t;
typedef size_t uintptr_t;
#endif
#if defined(HIPKERN_NVIDIA) && defined(HIPKERN_SDK_HEADERS)
typedef short int_fast16_t;
typedef unsigned short uint_fast16_t;
#else
namespace hipkern {
namespace fast {
typedef int int_fast16_t;
typedef unsigned uint_fast16_t;
}  // namespace fast
}  // namespace hipkern
using namespace hipkern::fast;
#endif

#define INT8_MIN (-128)
#define INT8_MAX 127
#define UINT8_MAX 255
#define INT16_MIN (-32768)
#define INT16_MAX 32767
#define UINT16_MAX 65535
#define INT32_MIN (-2147483647 - 1)
#define INT32_MAX 2147483647
#define UINT32_MAX 4294967295U
#define INT64_MIN (-9223372036854775807LL - 1)
#define INT64_MAX 9223372036854775807LL
#define UINT64_MAX 18446744073709551615ULL

#define INT8_C(value) value
#define UINT8_C(value) value
#define INT16_C(value) value
#define UINT16_C(value) value
#define INT32_C(value) value
#define UINT32_C(value) value##U
#define INT64_C(value) value##LL
#define UINT64_C(value) value##ULL

#define CHAR_BIT 8
#define SCHAR_MIN INT8_MIN
#define SCHAR_MAX INT8_MAX
#define UCHAR_MAX UINT8_MAX
#define SHRT_MIN INT16_MIN
#define SHRT_MAX INT16_MAX
#define USHRT_MAX UINT16_MAX
#define INT_MIN INT32_MIN
#define INT_MAX INT32_MAX
#define UINT_MAX UINT32_MAX
#define LLONG_MIN INT64_MIN
#define LLONG_MAX INT64_MAX
#define ULLONG_MAX UINT64_MAX

#if defined(__CHAR_UNSIGNED__)
#define CHAR_MIN 0
#define CHAR_MAX UCHAR_MAX
#else
#define CHAR_MIN SCHAR_MIN
#define CHAR_MAX SCHAR_MAX
#endif

#if defined(__LP64__)
#define LONG_MAX 9223372036854775807L
#define PTRDIFF_MAX LONG_MAX
#define SIZE_MAX ULONG_MAX
#else
#define LONG_MAX 2147483647L
#define PTRDIFF_MAX INT64_MAX
#define SIZE_MAX UINT64_MAX
#endif
#define LONG_MIN (-LONG_MAX - 1)
#define ULONG_MAX (LONG_MAX * 2UL + 1)
#define PTRDIFF_MIN (-PTRDIFF_MAX - 1)
#define INTPTR_MIN PTRDIFF_MIN
#define INTPTR_MAX PTRDIFF_MAX
#define UINTPTR_MAX SIZE_MAX

#ifndef NULL
#define NULL __null
#endif

#ifndef offsetof
#if defined(HIPKERN_NVIDIA)
#define offsetof(Type, member) ((size_t)__INTADDR__(&((Type*)0)->member))
#else
#define offsetof(Type, member) __builtin_offsetof(Type, member)
#endif
#endif

#endif
