// <tuple>, and what makes `pair` and `array` work like one.
#ifndef HIPKERN_STD_TUPLE_H
#define HIPKERN_STD_TUPLE_H

#include <hipkern/std/queries.h>
#include <hipkern/std/utility.h>

namespace hipkern {
namespace standard {

template <class... Types> struct tuple;

namespace detail {
template <size_t Index, class Type> struct slot { Type value; };
template <size_t Index, class Type> HIPKERN_FUNCTION constexpr Type& in_slot(slot<Index, Type>& of) { return of.value; }
template <size_t Index, class Type> HIPKERN_FUNCTION constexpr const Type& in_slot(const slot<Index, Type>& of) {
    return of.value;
}
template <size_t Index, class Type> HIPKERN_FUNCTION type_identity<Type> type_in_slot(const slot<Index, Type>&);

template <class Indices, class... Types> struct slots;
template <size_t... Indices, class... Types> struct slots<index_sequence<Indices...>, Types...> : slot<Indices, Types>... {
    HIPKERN_FUNCTION constexpr slots() : slot<Indices, Types>{}... {}
    template <class... Values>
    HIPKERN_FUNCTION constexpr slots(int, Values&&... values) : slot<Indices, Types>{static_cast<Types>(values)}... {}
    template <class Other> HIPKERN_FUNCTION constexpr slots(const Other* other) : slots(0, in_slot<Indices>(*other)...) {}

    template <class Other> HIPKERN_FUNCTION constexpr void assign(const Other& other) {
        const int all[] = {0, (in_slot<Indices>(*this) = in_slot<Indices>(other), 0)...};
        (void)all;
    }
    template <class Other> HIPKERN_FUNCTION constexpr bool equals(const Other& other) const {
        const bool all[] = {true, bool(in_slot<Indices>(*this) == in_slot<Indices>(other))...};
        for (bool is_equal : all)
            if (!is_equal) return false;
        return true;
    }
    template <class Other> HIPKERN_FUNCTION constexpr bool precedes(const Other& other) const {
        const int all[] = {0, (in_slot<Indices>(*this) < in_slot<Indices>(other) ? -1
                               : in_slot<Indices>(other) < in_slot<Indices>(*this) ? 1 : 0)...};
        for (int side : all)
            if (side) return side < 0;
        return false;
    }
};

template <class... Types> using slots_of = slots<make_index_sequence<sizeof...(Types)>, Types...>;

struct ignored {
    template <class Type> HIPKERN_FUNCTION constexpr const ignored& operator=(const Type&) const { return *this; }
};
}  // namespace detail

template <class... Types> struct tuple : detail::slots_of<Types...> {
    typedef detail::slots_of<Types...> slots;

    HIPKERN_FUNCTION constexpr tuple() {}
    tuple(const tuple&) = default;
    template <int Count = sizeof...(Types), when<(Count > 0)> = 0>
    HIPKERN_FUNCTION constexpr tuple(const Types&... values) : slots(0, values...) {}
    template <class... Others, when<sizeof...(Others) == sizeof...(Types)> = 0>
    HIPKERN_FUNCTION constexpr tuple(const tuple<Others...>& other) : slots(&other) {}

    HIPKERN_FUNCTION constexpr tuple& operator=(const tuple& other) { return this->assign(other), *this; }
    template <class... Others> HIPKERN_FUNCTION constexpr tuple& operator=(const tuple<Others...>& other) {
        return this->assign(other), *this;
    }
    template <class First, class Second> HIPKERN_FUNCTION constexpr tuple& operator=(const pair<First, Second>& other) {
        return *this = tuple<First, Second>(other.first, other.second);
    }
};

#define HIPKERN_COMPARISON(op, result)                                                                           \
    template <class... Left, class... Right>                                                                     \
    HIPKERN_FUNCTION constexpr bool operator op(const tuple<Left...>& a, const tuple<Right...>& b) { return result; } \
    template <class First, class Second>                                                                         \
    HIPKERN_FUNCTION constexpr bool operator op(const pair<First, Second>& a, const pair<First, Second>& b) {    \
        return tuple<First, Second>(a.first, a.second) op tuple<First, Second>(b.first, b.second);               \
    }
HIPKERN_COMPARISON(==, a.equals(b))
HIPKERN_COMPARISON(!=, !a.equals(b))
HIPKERN_COMPARISON(<, a.precedes(b))
HIPKERN_COMPARISON(>, b.precedes(a))
HIPKERN_COMPARISON(<=, !b.precedes(a))
HIPKERN_COMPARISON(>=, !a.precedes(b))
#undef HIPKERN_COMPARISON

}  // namespace standard
}  // namespace hipkern

// A structured binding looks for these two in `std` itself, and files add their own types to them.
namespace std {
template <class Type> struct tuple_size;
template <class Type> struct tuple_size<const Type> : tuple_size<Type> {};
template <class... Types> struct tuple_size<hipkern::standard::tuple<Types...>> {
    static constexpr size_t value = sizeof...(Types);
};
template <class First, class Second> struct tuple_size<hipkern::standard::pair<First, Second>> {
    static constexpr size_t value = 2;
};
template <class Type, size_t Count> struct tuple_size<hipkern::standard::array<Type, Count>> {
    static constexpr size_t value = Count;
};

template <size_t Index, class Type> struct tuple_element;
template <size_t Index, class Type> struct tuple_element<Index, const Type> {
    typedef const typename tuple_element<Index, Type>::type type;
};
template <size_t Index, class... Types> struct tuple_element<Index, hipkern::standard::tuple<Types...>> {
    typedef typename decltype(hipkern::standard::detail::type_in_slot<Index>(
        hipkern::standard::declval<hipkern::standard::tuple<Types...>>()))::type type;
};
template <size_t Index, class First, class Second>
struct tuple_element<Index, hipkern::standard::pair<First, Second>> : hipkern::choose<Index == 0, First, Second> {};
template <size_t Index, class Type, size_t Count> struct tuple_element<Index, hipkern::standard::array<Type, Count>> {
    typedef Type type;
};
}  // namespace std

namespace hipkern {
namespace standard {

using std::tuple_element;
using std::tuple_size;
template <size_t Index, class Type> using tuple_element_t = typename tuple_element<Index, Type>::type;
template <class Type> constexpr size_t tuple_size_v = tuple_size<Type>::value;

#define HIPKERN_GET(Whole, part, ...)                                                                                \
    template <size_t Index, __VA_ARGS__> HIPKERN_FUNCTION constexpr auto& get(Whole& whole) { return part; }         \
    template <size_t Index, __VA_ARGS__> HIPKERN_FUNCTION constexpr auto& get(const Whole& whole) { return part; }   \
    template <size_t Index, __VA_ARGS__> HIPKERN_FUNCTION constexpr tuple_element_t<Index, Whole>&& get(Whole&& whole) { \
        return static_cast<tuple_element_t<Index, Whole>&&>(part);                                                   \
    }
#define HIPKERN_PAIR pair<First, Second>
#define HIPKERN_ARRAY array<Type, Count>
HIPKERN_GET(tuple<Types...>, detail::in_slot<Index>(whole), class... Types)
HIPKERN_GET(HIPKERN_PAIR, *detail::in_slot<Index>(tuple<decltype(&whole.first), decltype(&whole.second)>(&whole.first, &whole.second)),
            class First, class Second)
HIPKERN_GET(HIPKERN_ARRAY, whole.elements[Index], class Type, size_t Count)
#undef HIPKERN_ARRAY
#undef HIPKERN_PAIR
#undef HIPKERN_GET

HIPKERN_DEVICE constexpr detail::ignored ignore{};

template <class... Types> HIPKERN_FUNCTION constexpr tuple<Types...> make_tuple(Types... values) { return {values...}; }
template <class... Types> HIPKERN_FUNCTION constexpr tuple<Types&...> tie(Types&... places) { return {places...}; }
template <class... Types> HIPKERN_FUNCTION constexpr auto forward_as_tuple(Types&&... values) { return tie(values...); }

namespace detail {
template <class Function, class Whole, size_t... Indices>
HIPKERN_FUNCTION constexpr decltype(auto) spread(Function& function, Whole& whole, index_sequence<Indices...>) {
    return function(standard::get<Indices>(whole)...);
}
template <class... Left, class... Right, size_t... First, size_t... Second>
HIPKERN_FUNCTION constexpr tuple<Left..., Right...> join(const tuple<Left...>& a, const tuple<Right...>& b,
                                                         index_sequence<First...>, index_sequence<Second...>) {
    return {in_slot<First>(a)..., in_slot<Second>(b)...};
}
}  // namespace detail

template <class Function, class Whole> HIPKERN_FUNCTION constexpr decltype(auto) apply(Function&& function, Whole&& whole) {
    return detail::spread(function, whole, make_index_sequence<tuple_size<remove_reference_t<Whole>>::value>());
}

template <class... Types> HIPKERN_FUNCTION constexpr tuple<Types...> tuple_cat(const tuple<Types...>& only) { return only; }
template <class... Left, class... Right, class... Rest>
HIPKERN_FUNCTION constexpr auto tuple_cat(const tuple<Left...>& a, const tuple<Right...>& b, const Rest&... rest) {
    return tuple_cat(detail::join(a, b, index_sequence_for<Left...>(), index_sequence_for<Right...>()), rest...);
}

}  // namespace standard
}  // namespace hipkern

#endif
