// Rust's types in C++. The headers of this folder need nothing from the compiler's own.
//
// A reference is a pointer, and a reference to a slice is a `slice`.
#ifndef HIPKERN_RUST_TYPES_H
#define HIPKERN_RUST_TYPES_H

#include <hipkern/fault.h>

#define RS_FN HIPKERN_INLINE
// Follows the parameters of a lambda.
#define RS_INLINED __attribute__((always_inline))
#define RS_PRAGMA(text) _Pragma(#text)

#if defined(HIPKERN_AMD)
#define RS_KERNEL extern "C" __attribute__((global))
#define RS_BOUNDS(threads) __attribute__((amdgpu_flat_work_group_size(1, threads)))
#define RS_SHARED __attribute__((shared))
#else
#define RS_KERNEL extern "C" __global__
#define RS_BOUNDS(threads) __launch_bounds__(threads)
#define RS_SHARED __shared__
#endif

// So many blocks must fit the registers of a multiprocessor. AMD's has four SIMDs.
#if defined(RS_RESIDENT) && defined(HIPKERN_AMD)
#undef RS_BOUNDS
#define RS_BOUNDS(threads) \
    __attribute__((amdgpu_flat_work_group_size(1, threads), amdgpu_waves_per_eu((RS_RESIDENT * threads - 1) / (4 * HIPKERN_DEVICE_LANES) + 1)))
#elif defined(RS_RESIDENT) && defined(HIPKERN_NVIDIA)
#undef RS_BOUNDS
#define RS_BOUNDS(threads) __launch_bounds__(threads, RS_RESIDENT)
#endif

#if defined(HIPKERN_CPU)
#define RS_UNROLL
#define RS_UNROLL_BY(count)
#else
#define RS_UNROLL RS_PRAGMA(unroll)
#define RS_UNROLL_BY(count) RS_PRAGMA(unroll count)
#endif

// An infinity or a NaN. Only the first form can stand in a constant table.
#if defined(HIPKERN_NVIDIA) ? __CUDACC_VER_MAJOR__ >= 13 : defined(__clang__) || __GNUC__ >= 11
#define RS_FROM_BITS(Real, bits) __builtin_bit_cast(Real, bits)
#else
#define RS_FROM_BITS(Real, bits) rs::transmute<Real>(bits)
#endif

// A helper need not use all its parameters, nor a statement its value.
#if defined(HIPKERN_AMD)
#pragma clang diagnostic ignored "-Wunused-value"
#pragma clang diagnostic ignored "-Wpass-failed"
#pragma clang diagnostic ignored "-Wconstant-logical-operand"
#elif defined(HIPKERN_NVIDIA)
#pragma nv_diag_suppress 68, 111, 128, 174, 186, 514, 549, 940
#endif

namespace rs {

typedef signed char i8;
typedef unsigned char u8;
typedef short i16;
typedef unsigned short u16;
typedef int i32;
typedef unsigned u32;
typedef long long i64;
typedef unsigned long long u64;
typedef hipkern::i128 i128;
typedef hipkern::u128 u128;
typedef hipkern::isize isize;
typedef hipkern::usize usize;
typedef float f32;
typedef double f64;

// halves.h has the rest of these two.
template <int Fraction> struct half;
typedef half<10> f16;
typedef half<7> bf16;

struct unit {};

// Where a check stands.
struct site {
    hipkern::fault_sink sink;
    u32 number;
};

// Every kernel starts with this.
RS_FN void open(hipkern::fault_sink& sink) {
#if defined(HIPKERN_AMD) && defined(RS_BLOCK_x) && RS_BLOCK_y * RS_BLOCK_z == 1
    sink.first_thread = __builtin_amdgcn_readfirstlane(__builtin_amdgcn_workitem_id_x());
#elif defined(HIPKERN_AMD)
    sink.first_thread = __builtin_amdgcn_readfirstlane(
        __builtin_amdgcn_workitem_id_x() | __builtin_amdgcn_workitem_id_y() << 10 | __builtin_amdgcn_workitem_id_z() << 20);
#endif
    (void)sink;
}

RS_FN void check(bool holds, site at, u32 kind, u64 first = 0, u64 second = 0) {
#if defined(HIPKERN_AMD)
    if (__builtin_expect(!holds, 0)) hipkern::end_wave(at.sink, kind, at.number, first, second);
#else
    if (__builtin_expect(!holds, 0)) hipkern::fail(at.sink, kind, at.number, first, second);
#endif
}

RS_FN unit require(bool holds, site at) { return check(holds, at, hipkern::fault_assert), unit{}; }
RS_FN unit accept(bool holds, site at) { return check(holds, at, hipkern::fault_argument), unit{}; }
RS_FN unit expect(bool holds, site at) { return check(holds, at, hipkern::fault_unwrap), unit{}; }
RS_FN unit panic(site at) { return check(false, at, hipkern::fault_panic), unit{}; }

// C++ may assume that a loop ends, and so drop a check that comes before one that does not.
RS_FN void progress() { asm volatile(""); }

template <class To, class From> RS_FN To transmute(const From& from) {
    static_assert(sizeof(To) == sizeof(From), "the two types must have one size");
    To to;
#if defined(HIPKERN_NVIDIA)
    memcpy(&to, &from, sizeof(To));
#else
    __builtin_memcpy((void*)&to, &from, sizeof(To));
#endif
    return to;
}

template <class T, usize N> struct array {
    static constexpr usize length = N;
    T items[N ? N : 1];

    // For a `hip!` helper that is given a struct.
    RS_FN T& operator[](usize index) { return items[index]; }
    RS_FN const T& operator[](usize index) const { return items[index]; }
};

template <class To, class From> RS_FN To turn_bytes(From from) {
    const auto bytes = rs::transmute<array<u8, sizeof(To)>>(from);
    array<u8, sizeof(To)> turned;
    RS_UNROLL
    for (usize i = 0; i < sizeof(To); i++) turned.items[i] = bytes.items[sizeof(To) - 1 - i];
    return rs::transmute<To>(turned);
}

// An argument with the host's layout, and a part of it.
template <usize Size, usize Align> struct alignas(Align) bytes { u8 all[Size]; };
template <class T> RS_FN T value_at(const T* at) { return *at; }
// Another variant's byte may be no `bool`.
RS_FN bool value_at(const bool* at) { return *(const u8*)at != 0; }
template <class T, usize Offset, class Bytes> RS_FN T unpack(const Bytes& from) {
    return rs::value_at((const T*)(from.all + Offset));
}

// A type's size in Rust, where an empty array has none.
template <class T> constexpr usize size_of = sizeof(T);
template <class T> constexpr usize size_of<const T> = size_of<T>;
template <class T, usize N> constexpr usize size_of<array<T, N>> = N * size_of<T>;

template <class Array, class T> RS_FN Array repeat(T value) {
    Array all;
    // A short array stays in registers only if every index into it is a constant.
    if constexpr (Array::length <= 64) {
        RS_UNROLL
        for (usize i = 0; i < Array::length; i++) all.items[i] = value;
    } else {
        for (usize i = 0; i < Array::length; i++) all.items[i] = value;
    }
    return all;
}

template <class... T> struct tuple;
template <class A> struct tuple<A> { A _0; };
template <class A, class B> struct tuple<A, B> { A _0; B _1; };
template <class A, class B, class C> struct tuple<A, B, C> { A _0; B _1; C _2; };
template <class A, class B, class C, class D> struct tuple<A, B, C, D> { A _0; B _1; C _2; D _3; };
template <class A, class B, class C, class D, class E> struct tuple<A, B, C, D, E> { A _0; B _1; C _2; D _3; E _4; };
template <class A, class B, class C, class D, class E, class F>
struct tuple<A, B, C, D, E, F> { A _0; B _1; C _2; D _3; E _4; F _5; };
template <class A, class B, class C, class D, class E, class F, class G>
struct tuple<A, B, C, D, E, F, G> { A _0; B _1; C _2; D _3; E _4; F _5; G _6; };
template <class A, class B, class C, class D, class E, class F, class G, class H>
struct tuple<A, B, C, D, E, F, G, H> { A _0; B _1; C _2; D _3; E _4; F _5; G _6; H _7; };

template <class T> RS_FN T unused() { return {}; }
template <class Struct, class... T> RS_FN Struct make(T... fields) { return {fields...}; }

template <class T> struct option {
    bool some;
    T value;
};

// What any number of references lead to.
template <class T> struct referent {
    template <class U> static RS_FN constexpr U& of(U& value) { return value; }
};
template <class T> struct referent<T*> {
    static RS_FN constexpr auto& of(T* pointer) { return referent<T>::of(*pointer); }
};
template <class T> struct referent<T* const> : referent<T*> {};
template <class T> RS_FN constexpr auto& place(T& value) { return referent<T>::of(value); }

template <class T> RS_FN constexpr const T* ref(const T& value) { return &value; }

template <class T, class U> RS_FN T replace(T* at, U value) {
    const T old = *at;
    *at = value;
    return old;
}
template <class T> RS_FN unit exchange(T* a, T* b) { return *b = rs::replace(a, *b), unit{}; }

template <class T> RS_FN T unwrap_or_zero(option<T> value) { return value.some ? value.value : T(0); }

}  // namespace rs

#endif
