// The function objects of <functional>.
#ifndef HIPKERN_STD_FUNCTIONAL_H
#define HIPKERN_STD_FUNCTIONAL_H

#include <hipkern/std/type_traits.h>

namespace hipkern {

// Declares `name<Type>`, which gives a `Result`, and `name<>`, which takes any two types.
#define HIPKERN_BINARY_OBJECT(name, Result, value)                                                         \
    template <class Type = void> struct name {                                                             \
        HIPKERN_FUNCTION constexpr Result operator()(const Type& a, const Type& b) const { return value; } \
    };                                                                                                     \
    template <> struct name<void> {                                                                        \
        template <class Left, class Right>                                                                 \
        HIPKERN_FUNCTION constexpr auto operator()(const Left& a, const Right& b) const { return value; }  \
    };

// libcu++ and Thrust have these.
namespace extremes {
HIPKERN_BINARY_OBJECT(minimum, Type, b < a ? b : a)
HIPKERN_BINARY_OBJECT(maximum, Type, a < b ? b : a)
}  // namespace extremes

namespace standard {

HIPKERN_BINARY_OBJECT(plus, Type, a + b)
HIPKERN_BINARY_OBJECT(minus, Type, a - b)
HIPKERN_BINARY_OBJECT(multiplies, Type, a * b)
HIPKERN_BINARY_OBJECT(divides, Type, a / b)
HIPKERN_BINARY_OBJECT(modulus, Type, a % b)
HIPKERN_BINARY_OBJECT(bit_and, Type, a & b)
HIPKERN_BINARY_OBJECT(bit_or, Type, a | b)
HIPKERN_BINARY_OBJECT(bit_xor, Type, a ^ b)
HIPKERN_BINARY_OBJECT(equal_to, bool, a == b)
HIPKERN_BINARY_OBJECT(not_equal_to, bool, a != b)
HIPKERN_BINARY_OBJECT(less, bool, a < b)
HIPKERN_BINARY_OBJECT(less_equal, bool, a <= b)
HIPKERN_BINARY_OBJECT(greater, bool, a > b)
HIPKERN_BINARY_OBJECT(greater_equal, bool, a >= b)
HIPKERN_BINARY_OBJECT(logical_and, bool, a && b)
HIPKERN_BINARY_OBJECT(logical_or, bool, a || b)
#undef HIPKERN_BINARY_OBJECT

#define HIPKERN_UNARY_OBJECT(name, Result, op)                                                               \
    template <class Type = void> struct name {                                                               \
        HIPKERN_FUNCTION constexpr Result operator()(const Type& a) const { return op a; }                   \
    };                                                                                                       \
    template <> struct name<void> {                                                                          \
        template <class Type> HIPKERN_FUNCTION constexpr auto operator()(const Type& a) const { return op a; } \
    };
HIPKERN_UNARY_OBJECT(negate, Type, -)
HIPKERN_UNARY_OBJECT(bit_not, Type, ~)
HIPKERN_UNARY_OBJECT(logical_not, bool, !)
#undef HIPKERN_UNARY_OBJECT

struct identity {
    template <class Type> HIPKERN_FUNCTION constexpr Type&& operator()(Type&& value) const { return static_cast<Type&&>(value); }
};

template <class Function, class... Arguments>
HIPKERN_FUNCTION constexpr decltype(auto) invoke(Function&& function, Arguments&&... arguments) {
    return static_cast<Function&&>(function)(static_cast<Arguments&&>(arguments)...);
}

template <class Type> struct reference_wrapper {
    typedef Type type;
    Type* place;

    HIPKERN_FUNCTION constexpr reference_wrapper(Type& value) : place(&value) {}
    HIPKERN_FUNCTION constexpr operator Type&() const { return *place; }
    HIPKERN_FUNCTION constexpr Type& get() const { return *place; }
    template <class... Arguments> HIPKERN_FUNCTION constexpr decltype(auto) operator()(Arguments&&... arguments) const {
        return (*place)(static_cast<Arguments&&>(arguments)...);
    }
};
template <class Type> HIPKERN_FUNCTION constexpr reference_wrapper<Type> ref(Type& value) { return value; }
template <class Type> HIPKERN_FUNCTION constexpr reference_wrapper<const Type> cref(const Type& value) { return value; }

}  // namespace standard
}  // namespace hipkern

#endif
