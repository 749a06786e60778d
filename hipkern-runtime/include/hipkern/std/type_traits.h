// The commonly used part of <type_traits>.
#ifndef HIPKERN_STD_TYPE_TRAITS_H
#define HIPKERN_STD_TYPE_TRAITS_H

#include <hipkern/std/namespace.h>

namespace hipkern {
namespace standard {

#define HIPKERN_CHANGE(name, Result)                            \
    template <class Type> struct name { typedef Result type; }; \
    template <class Type> using name##_t = typename name<Type>::type;
#define HIPKERN_STRIP(name, Pattern) template <class Type> struct name<Pattern> { typedef Type type; };
HIPKERN_CHANGE(type_identity, Type)
HIPKERN_CHANGE(add_const, const Type)
HIPKERN_CHANGE(remove_const, Type) HIPKERN_STRIP(remove_const, const Type)
HIPKERN_CHANGE(remove_volatile, Type) HIPKERN_STRIP(remove_volatile, volatile Type)
HIPKERN_CHANGE(remove_reference, Type) HIPKERN_STRIP(remove_reference, Type&) HIPKERN_STRIP(remove_reference, Type&&)
HIPKERN_CHANGE(remove_pointer, Type) HIPKERN_STRIP(remove_pointer, Type*) HIPKERN_STRIP(remove_pointer, Type* const)
HIPKERN_STRIP(remove_pointer, Type* __restrict__)
HIPKERN_CHANGE(remove_cv, remove_const_t<remove_volatile_t<Type>>)
HIPKERN_CHANGE(remove_cvref, remove_cv_t<remove_reference_t<Type>>)
HIPKERN_CHANGE(add_pointer, remove_reference_t<Type>*)

template <class Type> HIPKERN_FUNCTION Type&& declval() noexcept;
template <class...> using void_t = void;

namespace detail {
template <class Type> HIPKERN_FUNCTION Type by_value(Type);
template <class To> HIPKERN_FUNCTION char accepts(To, int);
template <class To> HIPKERN_FUNCTION long long accepts(...);
template <class Type> struct pointer { static constexpr bool value = false; };
template <class Type> struct pointer<Type*> { static constexpr bool value = true; };
template <class Type> struct pointer<Type* __restrict__> { static constexpr bool value = true; };
template <class Type, bool = number<Type>::value> struct negative { static constexpr bool value = false; };
template <class Type> struct negative<Type, true> { static constexpr bool value = Type(-1) < Type(1); };

template <class Type> struct signs { typedef typename unsigned_of<sizeof(Type)>::type without; };
#define HIPKERN_SIGNS(Type)                                                                             \
    template <> struct signs<signed Type> { typedef signed Type with; typedef unsigned Type without; }; \
    template <> struct signs<unsigned Type> : signs<signed Type> {};
HIPKERN_SIGNS(char) HIPKERN_SIGNS(short) HIPKERN_SIGNS(int) HIPKERN_SIGNS(long) HIPKERN_SIGNS(long long)
#undef HIPKERN_SIGNS
template <> struct signs<char> : signs<signed char> {};
}  // namespace detail

HIPKERN_CHANGE(decay, decltype(detail::by_value(declval<Type>())))
HIPKERN_CHANGE(make_signed, typename detail::signs<remove_cv_t<Type>>::with)
HIPKERN_CHANGE(make_unsigned, typename detail::signs<remove_cv_t<Type>>::without)
HIPKERN_CHANGE(underlying_type, __underlying_type(Type))
#undef HIPKERN_CHANGE
#undef HIPKERN_STRIP

#define HIPKERN_VALUE(name) template <class Type> constexpr bool name##_v = name<Type>::value;
#define HIPKERN_TEST(name, ...) template <class Type> struct name : bool_constant<(__VA_ARGS__)> {};

#if defined(HIPKERN_AMD) && HIP_VERSION_MAJOR < 7
using std::integral_constant; using std::bool_constant; using std::true_type; using std::false_type;
using std::enable_if; using std::is_same; using std::is_convertible; using std::is_scalar;
using std::is_integral; using std::is_floating_point; using std::is_arithmetic; using std::is_signed;
#else
template <class Type, Type Value> struct integral_constant {
    static constexpr Type value = Value;
    typedef Type value_type;
    typedef integral_constant type;
    HIPKERN_FUNCTION constexpr operator Type() const { return Value; }
    HIPKERN_FUNCTION constexpr Type operator()() const { return Value; }
};
template <bool Value> using bool_constant = integral_constant<bool, Value>;
typedef bool_constant<true> true_type;
typedef bool_constant<false> false_type;
template <bool Condition, class Type = void> struct enable_if : enable<Condition, Type> {};
template <class Left, class Right> struct is_same : bool_constant<same<Left, Right>::value> {};
template <class From, class To>
struct is_convertible : bool_constant<sizeof(detail::accepts<To>(declval<From>(), 0)) == 1> {};
HIPKERN_TEST(is_integral, number<remove_cv_t<Type>>::integer)
HIPKERN_TEST(is_floating_point, number<remove_cv_t<Type>>::real)
HIPKERN_TEST(is_arithmetic, number<remove_cv_t<Type>>::value)
HIPKERN_TEST(is_signed, detail::negative<remove_cv_t<Type>>::value)
HIPKERN_TEST(is_scalar, is_arithmetic<Type>::value || __is_enum(Type) || detail::pointer<remove_cv_t<Type>>::value)
#endif

// hipRTC's own do not see through `const`.
#define HIPKERN_BARE_VALUE(name) template <class Type> constexpr bool name##_v = name<remove_cv_t<Type>>::value;
HIPKERN_BARE_VALUE(is_integral) HIPKERN_BARE_VALUE(is_floating_point) HIPKERN_BARE_VALUE(is_arithmetic)
HIPKERN_BARE_VALUE(is_signed) HIPKERN_BARE_VALUE(is_scalar)
#undef HIPKERN_BARE_VALUE

#define HIPKERN_TRAIT(name, ...) HIPKERN_TEST(name, __VA_ARGS__) HIPKERN_VALUE(name)
HIPKERN_TRAIT(is_unsigned, is_integral_v<Type> && !is_signed_v<Type>)
HIPKERN_TRAIT(is_void, same<remove_cv_t<Type>, void>::value)
HIPKERN_TRAIT(is_const, !same<Type, remove_const_t<Type>>::value)
HIPKERN_TRAIT(is_reference, !same<Type, remove_reference_t<Type>>::value)
HIPKERN_TRAIT(is_pointer, detail::pointer<remove_cv_t<Type>>::value)
HIPKERN_TRAIT(is_enum, __is_enum(Type))
HIPKERN_TRAIT(is_class, __is_class(Type))
HIPKERN_TRAIT(is_empty, __is_empty(Type))
HIPKERN_TRAIT(is_trivial, __is_trivial(Type))
HIPKERN_TRAIT(is_standard_layout, __is_standard_layout(Type))
HIPKERN_TRAIT(is_trivially_copyable, __is_trivially_copyable(Type))
#undef HIPKERN_TEST
#undef HIPKERN_TRAIT
#undef HIPKERN_VALUE

template <class Base, class Type> struct is_base_of : bool_constant<__is_base_of(Base, Type)> {};
template <class Base, class Type> constexpr bool is_base_of_v = is_base_of<Base, Type>::value;
template <class Left, class Right> constexpr bool is_same_v = same<Left, Right>::value;
template <class From, class To> constexpr bool is_convertible_v = is_convertible<From, To>::value;
template <class Type> struct alignment_of : integral_constant<size_t, alignof(Type)> {};

template <bool Condition, class Type = void> using enable_if_t = typename enable_if<Condition, Type>::type;
template <bool Condition, class Yes, class No> struct conditional : choose<Condition, Yes, No> {};
template <bool Condition, class Yes, class No> using conditional_t = typename choose<Condition, Yes, No>::type;

template <class First, class... Rest> struct common_type : decay<First> {};
template <class First, class Second, class... Rest>
struct common_type<First, Second, Rest...>
    : common_type<decltype(true ? declval<First>() : declval<Second>()), Rest...> {};
template <class... Types> using common_type_t = typename common_type<Types...>::type;

}  // namespace standard
}  // namespace hipkern

#endif
