// Compares a kernel's real parameters with its Rust signature.
//
// The host describes each Rust type by a pattern from `hipkern::like`. `Pattern::of<T>::value` is 0
// if `T` fits, 2 + n if `T` is a struct whose field n differs, and 1 for any other difference.
#ifndef HIPKERN_SIGNATURE_H
#define HIPKERN_SIGNATURE_H

#include <hipkern/base.h>

#if defined(HIPKERN_NVIDIA)
#define HIPKERN_OFFSET_OF(type, field) ((hipkern::usize)__INTADDR__(&((type*)0)->field))
#else
#define HIPKERN_OFFSET_OF(type, field) __builtin_offsetof(type, field)
#pragma GCC diagnostic ignored "-Winvalid-offsetof"
#endif

#if defined(HIPKERN_AMD)
#define HIPKERN_OR_FLOAT16 , _Float16
#else
#define HIPKERN_OR_FLOAT16
#endif

namespace hipkern {
namespace like {

template <int N> struct number { static constexpr int value = N; };
template <bool Fits> using verdict = number<Fits ? 0 : 1>;

template <class T> struct bare { typedef T type; };
template <class T> struct bare<const T> : bare<T> {};
template <class T> struct bare<volatile T> : bare<T> {};
template <class T> struct bare<const volatile T> : bare<T> {};
template <class T> struct bare<T* __restrict__> : bare<T*> {};

template <class Pattern, class T> using compare = typename Pattern::template of<typename bare<T>::type>;

template <class A, class B> struct same : number<0> {};
template <class A> struct same<A, A> : number<1> {};
template <class T, class... Any> struct one_of : number<0> {};
template <class T, class A, class... Rest>
struct one_of<T, A, Rest...> : number<same<T, A>::value || one_of<T, Rest...>::value> {};

template <class T> struct size_of : number<sizeof(T)> {};
template <> struct size_of<void> : number<0> {};
template <class T> using is_signed = one_of<T, signed char, short, int, long, long long, i128>;
template <class T>
using is_unsigned = one_of<T, unsigned char, unsigned short, unsigned, unsigned long, unsigned long long, u128>;

// Any integer of that size and sign. `char` and enums have no fixed sign, so they fit both.
template <int Size, bool Signed> struct integer {
    template <class T>
    using of = verdict<size_of<T>::value == Size && ((Signed ? is_signed<T>::value : is_unsigned<T>::value) ||
                                                     same<T, char>::value || __is_enum(T))>;
};

template <int Size, class... Types> struct sized {
    template <class T> using of = verdict<size_of<T>::value == Size && one_of<T, Types...>::value>;
};

// Any struct of two bytes but `Half`: every SDK and many projects have a bfloat16 of their own.
template <class Half> struct bfloat {
#if defined(HIPKERN_AMD) && __clang_major__ >= 17
    template <class T> using builtin = same<T, __bf16>;
#else
    template <class T> using builtin = number<0>;
#endif
    template <class T>
    using of = verdict<builtin<T>::value || (size_of<T>::value == 2 && __is_class(T) && !same<T, Half>::value)>;
};

template <class Element, class T> struct pointee : compare<Element, T> {};
template <class Element> struct pointee<Element, void> : number<0> {};

// `Const` is 1 for a pointer to const, 0 for a pointer to mutable, and 2 for either.
template <class Element, int Const> struct pointer {
    template <class T> struct of : number<1> {};
    template <class T>
    struct of<T*> : number<Const != 2 && Const != same<T, const T>::value
                               ? 1
                               : pointee<Element, typename bare<T>::type>::value> {};
};

template <class Element, usize N> struct array {
    template <class T> struct of : number<1> {};
    template <class T> struct of<T[N]> : verdict<!compare<Element, T>::value> {};
    template <template <class, usize> class Array, class T> struct of<Array<T, N>> : of<T[N]> {};
};

// A variable of that type, or an array of them of any rank.
template <class Element> struct elements {
    template <class T> struct of : compare<Element, T> {};
    template <class T, usize N>
    struct of<T[N]> : number<compare<Element, T[N]>::value ? compare<elements, T>::value : 0> {};
};

// Declares `pattern`, which fits a struct that has `field` at `offset`, of a type like the rest.
#define HIPKERN_LIKE_FIELD(pattern, field, offset, ...)                                              \
    struct pattern {                                                                                 \
        template <class T, class = void> struct of : hipkern::like::number<1> {};                    \
        template <class T>                                                                           \
        struct of<T, decltype(void(sizeof(T::field)))>                                               \
            : hipkern::like::verdict<HIPKERN_OFFSET_OF(T, field) == offset &&                        \
                                     !hipkern::like::compare<__VA_ARGS__, decltype(T::field)>::value> {}; \
    };

template <int Size, int Next, class... Fields> struct record {
    template <class T> using of = verdict<size_of<T>::value == Size>;
};
template <int Size, int Next, class Field, class... Rest> struct record<Size, Next, Field, Rest...> {
    template <class T>
    using of = number<compare<Field, T>::value ? 2 + Next : compare<record<Size, Next + 1, Rest...>, T>::value>;
};

template <class... Patterns> struct list {};

// `at` is the index of the first parameter that differs, or -1; `value` says how it differs.
template <int At, int How> struct difference : number<How> { static constexpr int at = At; };
template <int At, class Patterns, class Types> struct first : difference<At, 1> {};
template <int At> struct first<At, list<>, list<>> : difference<-1, 0> {};
template <int At, int How, class Later> struct earliest : difference<At, How> {};
template <int At, class Later> struct earliest<At, 0, Later> : Later {};
template <int At, class P, class... Ps, class T, class... Ts>
struct first<At, list<P, Ps...>, list<T, Ts...>>
    : earliest<At, compare<P, T>::value, first<At + 1, list<Ps...>, list<Ts...>>> {};

}  // namespace like

// The host reads this type's arguments out of the compiler's message: see compile/mismatch.rs.
template <int Entry, int At, int How, class Real> struct found { static constexpr bool fits = At < 0; };

template <class Found> struct signature_check {
    static_assert(Found::fits, "the Rust signature differs from the C++ one");
};

template <int Entry, class Patterns, class... Types> struct check_types {
    typedef like::first<0, Patterns, like::list<Types...>> result;
    signature_check<found<Entry, result::at, result::value, void(Types...)>> check;
};

template <int Entry, class Patterns, class... Types>
HIPKERN_DEVICE check_types<Entry, Patterns, Types...> check_kernel(void (*)(Types...));

template <int Entry, class Pattern, class T> struct check_variable {
    typedef like::compare<like::elements<Pattern>, T> result;
    signature_check<found<Entry, result::value ? 0 : -1, result::value, T>> check;
};

}  // namespace hipkern

#endif
