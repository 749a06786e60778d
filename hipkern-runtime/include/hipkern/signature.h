// Compares a kernel's real parameters with its Rust signature.
//
// The host describes each Rust type by a pattern from `hipkern::like`. `Pattern::of<Type>::value` is 0
// if `Type` fits, 2 + n if `Type` is a struct whose field n differs, and 1 for any other difference.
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

template <int Count> struct number { static constexpr int value = Count; };
template <bool Fits> using verdict = number<Fits ? 0 : 1>;

template <class Type> struct bare { typedef Type type; };
template <class Type> struct bare<const Type> : bare<Type> {};
template <class Type> struct bare<volatile Type> : bare<Type> {};
template <class Type> struct bare<const volatile Type> : bare<Type> {};
template <class Type> struct bare<Type* __restrict__> : bare<Type*> {};

template <class Pattern, class Type> using compare = typename Pattern::template of<typename bare<Type>::type>;

template <class Left, class Right> struct same : number<0> {};
template <class Left> struct same<Left, Left> : number<1> {};
template <class Type, class... Any> struct one_of : number<0> {};
template <class Type, class Left, class... Rest>
struct one_of<Type, Left, Rest...> : number<same<Type, Left>::value || one_of<Type, Rest...>::value> {};

template <class Type> struct size_of : number<sizeof(Type)> {};
template <> struct size_of<void> : number<0> {};
template <class Type> using is_signed = one_of<Type, signed char, short, int, long, long long, i128>;
template <class Type>
using is_unsigned = one_of<Type, unsigned char, unsigned short, unsigned, unsigned long, unsigned long long, u128>;

// Any integer of that size and sign. `char` and enums have no fixed sign, so they fit both.
template <int Size, bool Signed> struct integer {
    template <class Type>
    using of = verdict<size_of<Type>::value == Size && ((Signed ? is_signed<Type>::value : is_unsigned<Type>::value) ||
                                                     same<Type, char>::value || __is_enum(Type))>;
};

template <int Size, class... Types> struct sized {
    template <class Type> using of = verdict<size_of<Type>::value == Size && one_of<Type, Types...>::value>;
};

// PyTorch's narrow floats say which type they are like.
template <class Type, class = void> struct native { typedef Type type; };
template <class Type> struct native<Type, decltype(void(sizeof(typename Type::hipkern_like)))> {
    typedef typename Type::hipkern_like type;
};

template <class... Types> struct half_float {
    template <class Type> using of = compare<sized<2, Types...>, typename native<Type>::type>;
};

// Any other struct of two bytes: every SDK and many projects have a bfloat16 of their own.
template <class Half> struct bfloat {
#if defined(HIPKERN_AMD) && __clang_major__ >= 17
    template <class Type> using builtin = same<Type, __bf16>;
#else
    template <class Type> using builtin = number<0>;
#endif
    template <class Type>
    using of = verdict<builtin<Type>::value ||
                       (size_of<Type>::value == 2 && __is_class(Type) && !same<typename native<Type>::type, Half>::value)>;
};

// Device memory holds no Rust `bool`, so there a `u8` stands for one.
template <class Element, class Type> struct stored : compare<Element, Type> {};
template <> struct stored<integer<1, false>, bool> : number<0> {};

template <class Element, class Type> struct pointee : stored<Element, Type> {};
template <class Element> struct pointee<Element, void> : number<0> {};

// `Const` is 1 for a pointer to const, 0 for a pointer to mutable, and 2 for either.
template <class Element, int Const> struct pointer {
    template <class Type> struct of : number<1> {};
    template <class Type>
    struct of<Type*> : number<Const != 2 && Const != same<Type, const Type>::value
                               ? 1
                               : pointee<Element, typename bare<Type>::type>::value> {};
};

template <class Element, usize Count> struct array {
    template <class Type> struct of : number<1> {};
    template <class Type> struct of<Type[Count]> : verdict<!stored<Element, Type>::value> {};
    template <template <class, usize> class Array, class Type> struct of<Array<Type, Count>> : of<Type[Count]> {};
};

// Declares `pattern`, which fits a struct that has `field` at `offset`, of a type like the rest.
#define HIPKERN_LIKE_FIELD(pattern, field, offset, ...)                                                   \
    struct pattern {                                                                                      \
        template <class Type, class = void> struct of : hipkern::like::number<1> {};                      \
        template <class Type>                                                                             \
        struct of<Type, decltype(void(sizeof(Type::field)))>                                              \
            : hipkern::like::verdict<HIPKERN_OFFSET_OF(Type, field) == offset &&                          \
                                     !hipkern::like::stored<__VA_ARGS__, decltype(Type::field)>::value> {}; \
    };

template <int Size, int Next, class... Fields> struct record {
    template <class Type> using of = verdict<size_of<Type>::value == Size>;
};
template <int Size, int Next, class Field, class... Rest> struct record<Size, Next, Field, Rest...> {
    template <class Type>
    using of = number<compare<Field, Type>::value ? 2 + Next : compare<record<Size, Next + 1, Rest...>, Type>::value>;
};

template <class... Patterns> struct list {};

// `at` is the index of the first parameter that differs, or -1; `value` says how it differs.
template <int At, int How> struct difference : number<How> { static constexpr int at = At; };
template <int At, class Patterns, class Types> struct first : difference<At, 1> {};
template <int At> struct first<At, list<>, list<>> : difference<-1, 0> {};
template <int At, int How, class Later> struct earliest : difference<At, How> {};
template <int At, class Later> struct earliest<At, 0, Later> : Later {};
template <int At, class Head, class... Tail, class Type, class... Others>
struct first<At, list<Head, Tail...>, list<Type, Others...>>
    : earliest<At, compare<Head, Type>::value, first<At + 1, list<Tail...>, list<Others...>>> {};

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

}  // namespace hipkern

#endif
