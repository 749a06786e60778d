// The tools that the prelude itself is written with.
//
// Parts and stand-ins are read after the user's defines, where `T` or `N` may well be a macro. So
// their template parameters are whole words.
#ifndef HIPKERN_SUPPORT_H
#define HIPKERN_SUPPORT_H

// On AMD a function with no annotation is a host function, and is checked even though it is never
// compiled. It may call ours, as it may call the SDK's.
#if defined(HIPKERN_AMD)
#define HIPKERN_FUNCTION __attribute__((host, device, always_inline)) inline
#else
#define HIPKERN_FUNCTION HIPKERN_INLINE
#endif

// A function that steps aside. It is a template, so a plain function with the same parameters
// neither clashes with it nor loses to it, be that the compiler's own or the user's.
#define HIPKERN_FALLBACK template <int = 0> HIPKERN_FUNCTION

namespace hipkern {

template <bool Condition, class Type = int> struct enable {};
template <class Type> struct enable<true, Type> { typedef Type type; };
template <bool Condition, class Type = int> using when = typename enable<Condition, Type>::type;

template <bool Condition, class Yes, class No> struct choose { typedef Yes type; };
template <class Yes, class No> struct choose<false, Yes, No> { typedef No type; };

template <class Left, class Right> struct same { static constexpr bool value = false; };
template <class Type> struct same<Type, Type> { static constexpr bool value = true; };

// Sorts the built-in number types.
// NVRTC is slow to define a constant, so the numbers share theirs.
template <bool Integer, bool Real> struct number_kind {
    static constexpr bool integer = Integer, real = Real, value = Integer || Real;
};
template <class Type> struct number : number_kind<false, false> {};
#define HIPKERN_NUMBER(Type, is_real) template <> struct number<Type> : number_kind<!is_real, is_real> {};
HIPKERN_NUMBER(bool, false)
HIPKERN_NUMBER(char, false)
HIPKERN_NUMBER(signed char, false)
HIPKERN_NUMBER(unsigned char, false)
HIPKERN_NUMBER(short, false)
HIPKERN_NUMBER(unsigned short, false)
HIPKERN_NUMBER(int, false)
HIPKERN_NUMBER(unsigned, false)
HIPKERN_NUMBER(long, false)
HIPKERN_NUMBER(unsigned long, false)
HIPKERN_NUMBER(long long, false)
HIPKERN_NUMBER(unsigned long long, false)
HIPKERN_NUMBER(float, true)
HIPKERN_NUMBER(double, true)
#undef HIPKERN_NUMBER

// A compiler's built-in traits may not appear in a function's signature.
template <class Type> struct kind_of {
    static constexpr bool empty = __is_empty(Type), compound = __is_class(Type) || __is_union(Type);
};
template <class Base, class Type> struct is_a { static constexpr bool value = __is_base_of(Base, Type); };

template <usize Bytes> struct unsigned_of;
template <> struct unsigned_of<1> { typedef unsigned char type; };
template <> struct unsigned_of<2> { typedef unsigned short type; };
template <> struct unsigned_of<4> { typedef unsigned type; };
template <> struct unsigned_of<8> { typedef unsigned long long type; };

// Only for `decltype`.
template <class Type> HIPKERN_FUNCTION Type copy_of(const Type&);

// Stands ahead of an access by which a thread may be waiting for another. The CPU lets the others run then.
HIPKERN_FALLBACK void poll() {
#if defined(HIPKERN_CPU)
    cpu::poll();
#endif
}

HIPKERN_FALLBACK void copy_bytes(void* to, const void* from, usize count) {
#if defined(HIPKERN_NVIDIA)
    memcpy(to, from, count);
#else
    __builtin_memcpy(to, from, count);
#endif
}

template <class To, class From> HIPKERN_FUNCTION To bit_cast(const From& from) {
    static_assert(sizeof(To) == sizeof(From), "a bit cast needs two types of one size");
    To to;
    copy_bytes(&to, &from, sizeof(To));
    return to;
}

}  // namespace hipkern

#endif
