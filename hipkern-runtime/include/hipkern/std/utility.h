// The commonly used parts of <utility>, <algorithm>, <array> and <bit>.
#ifndef HIPKERN_STD_UTILITY_H
#define HIPKERN_STD_UTILITY_H

#include <hipkern/std/type_traits.h>

namespace hipkern {
namespace standard {

// NVRTC has these two.
#if !defined(HIPKERN_NVIDIA)
template <class Type> HIPKERN_FUNCTION constexpr remove_reference_t<Type>&& move(Type&& value) noexcept {
    return static_cast<remove_reference_t<Type>&&>(value);
}
template <class Type> HIPKERN_FUNCTION constexpr Type&& forward(remove_reference_t<Type>& value) noexcept {
    return static_cast<Type&&>(value);
}
#endif

// A file may have its own, which a call with an `array` must not find beside this one.
namespace unassociated {
using hipkern::bit_cast;
}
using namespace unassociated;

template <class Type> HIPKERN_FUNCTION constexpr void swap(Type& a, Type& b) {
    Type old = static_cast<Type&&>(a);
    a = static_cast<Type&&>(b);
    b = static_cast<Type&&>(old);
}

template <class Type, size_t Count> HIPKERN_FUNCTION constexpr void swap(Type (&a)[Count], Type (&b)[Count]) {
    for (size_t at = 0; at < Count; at++) swap(a[at], b[at]);
}

template <class Type, class Next = Type> HIPKERN_FUNCTION constexpr Type exchange(Type& place, Next&& next) {
    Type old = static_cast<Type&&>(place);
    place = static_cast<Next&&>(next);
    return old;
}

template <class Type> HIPKERN_FUNCTION constexpr const Type& as_const(Type& value) { return value; }
template <class Type> HIPKERN_FUNCTION constexpr Type* addressof(Type& value) { return __builtin_addressof(value); }

template <class Type, size_t Count> HIPKERN_FUNCTION constexpr size_t size(const Type (&)[Count]) { return Count; }
template <class Type, size_t Count> HIPKERN_FUNCTION constexpr Type* begin(Type (&items)[Count]) { return items; }
template <class Type, size_t Count> HIPKERN_FUNCTION constexpr Type* end(Type (&items)[Count]) { return items + Count; }

template <class Type> HIPKERN_FUNCTION constexpr const Type& min(const Type& a, const Type& b) { return b < a ? b : a; }
template <class Type> HIPKERN_FUNCTION constexpr const Type& max(const Type& a, const Type& b) { return a < b ? b : a; }
template <class Type>
HIPKERN_FUNCTION constexpr const Type& clamp(const Type& value, const Type& least, const Type& most) {
    return value < least ? least : most < value ? most : value;
}

template <class First, class Second> struct pair {
    typedef First first_type;
    typedef Second second_type;
    First first;
    Second second;
    HIPKERN_FUNCTION constexpr pair() : first(), second() {}
    HIPKERN_FUNCTION constexpr pair(const First& first, const Second& second) : first(first), second(second) {}
    template <class Left, class Right>
    HIPKERN_FUNCTION constexpr pair(const pair<Left, Right>& other) : first(other.first), second(other.second) {}
};
template <class First, class Second>
HIPKERN_FUNCTION constexpr pair<First, Second> make_pair(First first, Second second) {
    return {first, second};
}

template <class Type, size_t Count> struct array {
    typedef Type value_type;
    Type elements[Count ? Count : 1];

    HIPKERN_FUNCTION constexpr size_t size() const { return Count; }
    HIPKERN_FUNCTION constexpr Type& operator[](size_t at) { return elements[at]; }
    HIPKERN_FUNCTION constexpr const Type& operator[](size_t at) const { return elements[at]; }
    HIPKERN_FUNCTION constexpr Type* data() { return elements; }
    HIPKERN_FUNCTION constexpr const Type* data() const { return elements; }
    HIPKERN_FUNCTION constexpr Type* begin() { return elements; }
    HIPKERN_FUNCTION constexpr const Type* begin() const { return elements; }
    HIPKERN_FUNCTION constexpr Type* end() { return elements + Count; }
    HIPKERN_FUNCTION constexpr const Type* end() const { return elements + Count; }
    HIPKERN_FUNCTION constexpr void fill(const Type& value) {
        for (Type& element : *this) element = value;
    }
};

template <class Type, Type... Values> struct integer_sequence {
    static HIPKERN_FUNCTION constexpr size_t size() { return sizeof...(Values); }
};
template <size_t... Values> using index_sequence = integer_sequence<size_t, Values...>;

namespace detail {
template <class Type, size_t Left, Type... Values> struct count_to : count_to<Type, Left - 1, Left - 1, Values...> {};
template <class Type, Type... Values>
struct count_to<Type, 0, Values...> { typedef integer_sequence<Type, Values...> type; };
}  // namespace detail
template <class Type, Type Count> using make_integer_sequence = typename detail::count_to<Type, Count>::type;
template <size_t Count> using make_index_sequence = make_integer_sequence<size_t, Count>;
template <class... Types> using index_sequence_for = make_index_sequence<sizeof...(Types)>;

}  // namespace standard
}  // namespace hipkern

#endif
