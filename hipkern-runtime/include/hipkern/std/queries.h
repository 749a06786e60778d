// The rest of <type_traits>: the kinds of types, what can be done with them, and logic on traits.
#ifndef HIPKERN_STD_QUERIES_H
#define HIPKERN_STD_QUERIES_H

#include <hipkern/std/type_traits.h>

namespace hipkern {
namespace standard {

namespace detail {
template <class Type> struct array_of { static constexpr size_t rank = 0; typedef Type element, innermost; };
template <class Type> struct array_of<Type[]> {
    static constexpr size_t rank = 1 + array_of<Type>::rank;
    typedef Type element;
    typedef typename array_of<Type>::innermost innermost;
};
template <class Type, size_t Count> struct array_of<Type[Count]> : array_of<Type[]> {};

template <class Type, class = void> struct references { typedef Type left, right; };
template <class Type> struct references<Type, void_t<Type&>> { typedef Type& left; typedef Type&& right; };

template <class Type> struct member : false_type {};
template <class Type, class Owner> struct member<Type Owner::*> : true_type {};

// `type` is what a call gives, if there can be one.
template <class Void, class Function, class... Arguments> struct call { static constexpr bool works = false; };
template <class Function, class... Arguments>
struct call<void_t<decltype(declval<Function>()(declval<Arguments>()...))>, Function, Arguments...> {
    static constexpr bool works = true;
    typedef decltype(declval<Function>()(declval<Arguments>()...)) type;
};

template <class Type, class = void> struct destructs : false_type {};
template <class Type> struct destructs<Type, decltype(declval<Type&>().~Type())> : true_type {};
}  // namespace detail

#define HIPKERN_CHANGE(name, ...)                                    \
    template <class Type> struct name { typedef __VA_ARGS__ type; }; \
    template <class Type> using name##_t = typename name<Type>::type;
HIPKERN_CHANGE(add_volatile, volatile Type)
HIPKERN_CHANGE(add_cv, const volatile Type)
HIPKERN_CHANGE(add_lvalue_reference, typename detail::references<Type>::left)
HIPKERN_CHANGE(add_rvalue_reference, typename detail::references<Type>::right)
HIPKERN_CHANGE(remove_extent, typename detail::array_of<Type>::element)
HIPKERN_CHANGE(remove_all_extents, typename detail::array_of<Type>::innermost)
#undef HIPKERN_CHANGE

#define HIPKERN_TRAIT(name, ...)                                         \
    template <class Type> struct name : bool_constant<(__VA_ARGS__)> {}; \
    template <class Type> constexpr bool name##_v = name<Type>::value;
HIPKERN_TRAIT(is_array, detail::array_of<Type>::rank > 0)
HIPKERN_TRAIT(is_volatile, !same<Type, remove_volatile_t<Type>>::value)
HIPKERN_TRAIT(is_null_pointer, same<remove_cv_t<Type>, decltype(nullptr)>::value)
HIPKERN_TRAIT(is_lvalue_reference, is_reference_v<Type> && same<Type, add_lvalue_reference_t<Type>>::value)
HIPKERN_TRAIT(is_rvalue_reference, is_reference_v<Type> && !is_lvalue_reference_v<Type>)
HIPKERN_TRAIT(is_function, !is_const_v<add_const_t<Type>> && !is_reference_v<Type>)
HIPKERN_TRAIT(is_member_pointer, detail::member<remove_cv_t<Type>>::value)
HIPKERN_TRAIT(is_object, is_const_v<add_const_t<Type>> && !is_void_v<Type>)
HIPKERN_TRAIT(is_fundamental, is_arithmetic_v<Type> || is_void_v<Type> || is_null_pointer_v<Type>)
HIPKERN_TRAIT(is_compound, !is_fundamental_v<Type>)
HIPKERN_TRAIT(is_union, __is_union(Type))
HIPKERN_TRAIT(is_pod, __is_pod(Type))
HIPKERN_TRAIT(is_final, __is_final(Type))
HIPKERN_TRAIT(is_abstract, __is_abstract(Type))
HIPKERN_TRAIT(is_polymorphic, __is_polymorphic(Type))
HIPKERN_TRAIT(is_aggregate, __is_aggregate(Type))
HIPKERN_TRAIT(is_destructible, is_reference_v<Type> || detail::destructs<remove_all_extents_t<Type>>::value)
#if defined(__clang__)
HIPKERN_TRAIT(is_trivially_destructible, __is_trivially_destructible(Type))
#else
HIPKERN_TRAIT(is_trivially_destructible, is_destructible_v<Type> && __has_trivial_destructor(Type))
#endif

#define HIPKERN_MAKING(how)                                                                                     \
    template <class Type, class... Arguments>                                                                   \
    struct is_##how##constructible : bool_constant<__is_##how##constructible(Type, Arguments...)> {};           \
    template <class Type, class... Arguments>                                                                   \
    constexpr bool is_##how##constructible_v = is_##how##constructible<Type, Arguments...>::value;              \
    template <class To, class From> struct is_##how##assignable : bool_constant<__is_##how##assignable(To, From)> {}; \
    template <class To, class From> constexpr bool is_##how##assignable_v = is_##how##assignable<To, From>::value;    \
    HIPKERN_TRAIT(is_##how##default_constructible, is_##how##constructible_v<Type>)                             \
    HIPKERN_TRAIT(is_##how##copy_constructible, is_##how##constructible_v<Type, add_lvalue_reference_t<const Type>>)  \
    HIPKERN_TRAIT(is_##how##move_constructible, is_##how##constructible_v<Type, add_rvalue_reference_t<Type>>)  \
    HIPKERN_TRAIT(is_##how##copy_assignable,                                                                    \
                  is_##how##assignable_v<add_lvalue_reference_t<Type>, add_lvalue_reference_t<const Type>>)     \
    HIPKERN_TRAIT(is_##how##move_assignable,                                                                    \
                  is_##how##assignable_v<add_lvalue_reference_t<Type>, add_rvalue_reference_t<Type>>)
HIPKERN_MAKING()
HIPKERN_MAKING(trivially_)
HIPKERN_MAKING(nothrow_)
#undef HIPKERN_MAKING
#undef HIPKERN_TRAIT

template <class Type> struct rank : integral_constant<size_t, detail::array_of<Type>::rank> {};
template <class Type, unsigned Axis = 0> struct extent : integral_constant<size_t, 0> {};
template <class Type, unsigned Axis>
struct extent<Type[], Axis> : integral_constant<size_t, Axis ? extent<Type, Axis - 1>::value : 0> {};
template <class Type, size_t Count, unsigned Axis>
struct extent<Type[Count], Axis> : integral_constant<size_t, Axis ? extent<Type, Axis - 1>::value : Count> {};
template <class Type> constexpr size_t rank_v = rank<Type>::value;
template <class Type, unsigned Axis = 0> constexpr size_t extent_v = extent<Type, Axis>::value;
template <class Type> constexpr size_t alignment_of_v = alignof(Type);

template <size_t Bytes, size_t Align = 16> struct aligned_storage {
    struct alignas(Align) type { unsigned char bytes[Bytes]; };
};
template <size_t Bytes, size_t Align = 16> using aligned_storage_t = typename aligned_storage<Bytes, Align>::type;

template <class Trait> struct negation : bool_constant<!bool(Trait::value)> {};
template <class...> struct conjunction : true_type {};
template <class Last> struct conjunction<Last> : Last {};
template <class First, class... Rest>
struct conjunction<First, Rest...> : conditional_t<bool(First::value), conjunction<Rest...>, First> {};
template <class...> struct disjunction : false_type {};
template <class Last> struct disjunction<Last> : Last {};
template <class First, class... Rest>
struct disjunction<First, Rest...> : conditional_t<bool(First::value), First, disjunction<Rest...>> {};
template <class Trait> constexpr bool negation_v = negation<Trait>::value;
template <class... Traits> constexpr bool conjunction_v = conjunction<Traits...>::value;
template <class... Traits> constexpr bool disjunction_v = disjunction<Traits...>::value;

template <class Function, class... Arguments> struct invoke_result : detail::call<void, Function, Arguments...> {};
template <class Function, class... Arguments> using invoke_result_t = typename invoke_result<Function, Arguments...>::type;
template <class Function, class... Arguments>
struct is_invocable : bool_constant<invoke_result<Function, Arguments...>::works> {};
template <class Function, class... Arguments> constexpr bool is_invocable_v = is_invocable<Function, Arguments...>::value;
template <class> struct result_of;
template <class Function, class... Arguments>
struct result_of<Function(Arguments...)> : invoke_result<Function, Arguments...> {};
template <class Call> using result_of_t = typename result_of<Call>::type;

}  // namespace standard
}  // namespace hipkern

#endif
