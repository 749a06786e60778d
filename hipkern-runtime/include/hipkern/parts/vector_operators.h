// HIP's element-wise operators on `float4` and its kin, for the devices that lack them. They are
// templates, so the plain operators that CUDA files bring along win.
#ifndef HIPKERN_PARTS_VECTOR_OPERATORS_H
#define HIPKERN_PARTS_VECTOR_OPERATORS_H
#if !defined(HIPKERN_AMD)

namespace hipkern {

template <class Type> struct vector_of { static constexpr bool value = false; };

#define HIPKERN_VECTOR(Vector, elements) \
    template <>                          \
    struct vector_of<Vector> { static constexpr bool value = true; static constexpr int count = elements; };
#define HIPKERN_VECTORS(name) \
    HIPKERN_VECTOR(name##1, 1) HIPKERN_VECTOR(name##2, 2) HIPKERN_VECTOR(name##3, 3) HIPKERN_VECTOR(name##4, 4)
HIPKERN_VECTORS(char) HIPKERN_VECTORS(uchar) HIPKERN_VECTORS(short) HIPKERN_VECTORS(ushort)
HIPKERN_VECTORS(int) HIPKERN_VECTORS(uint) HIPKERN_VECTORS(long) HIPKERN_VECTORS(ulong)
HIPKERN_VECTORS(longlong) HIPKERN_VECTORS(ulonglong) HIPKERN_VECTORS(float) HIPKERN_VECTORS(double)
#undef HIPKERN_VECTORS
#undef HIPKERN_VECTOR

// The vector type of an operation on two equal vectors, or on a vector and a number.
template <class Left, class Right>
using vector_result = when<vector_of<Left>::value ? same<Left, Right>::value || number<Right>::value
                                                  : vector_of<Right>::value && number<Left>::value,
                           typename choose<vector_of<Left>::value, Left, Right>::type>;

// An element of an operand. A number stands for a vector that is full of it.
template <class Vector> HIPKERN_FUNCTION auto element(const Vector& vector, int at) -> decltype(vector.x) {
    return ((const decltype(vector.x)*)&vector)[at];
}
template <class Type> HIPKERN_FUNCTION when<number<Type>::value, Type> element(Type value, int) { return value; }

}  // namespace hipkern

#define HIPKERN_VECTOR_OPERATOR(op)                                                                         \
    template <class Left, class Right, class Vector = hipkern::vector_result<Left, Right>>                  \
    HIPKERN_FUNCTION Vector operator op(const Left& a, const Right& b) {                                    \
        typedef decltype(Vector::x) Element;                                                                \
        Vector result;                                                                                      \
        for (int at = 0; at < hipkern::vector_of<Vector>::count; at++)                                      \
            ((Element*)&result)[at] = (Element)hipkern::element(a, at) op (Element)hipkern::element(b, at); \
        return result;                                                                                      \
    }                                                                                                       \
    template <class Left, class Right,                                                                      \
              hipkern::when<hipkern::same<Left, hipkern::vector_result<Left, Right>>::value> = 0>           \
    HIPKERN_FUNCTION Left& operator op##=(Left& a, const Right& b) { return a = a op b; }
HIPKERN_VECTOR_OPERATOR(+) HIPKERN_VECTOR_OPERATOR(-) HIPKERN_VECTOR_OPERATOR(*) HIPKERN_VECTOR_OPERATOR(/)
HIPKERN_VECTOR_OPERATOR(%) HIPKERN_VECTOR_OPERATOR(&) HIPKERN_VECTOR_OPERATOR(|) HIPKERN_VECTOR_OPERATOR(^)
HIPKERN_VECTOR_OPERATOR(<<) HIPKERN_VECTOR_OPERATOR(>>)
#undef HIPKERN_VECTOR_OPERATOR

template <class Vector, hipkern::when<hipkern::vector_of<Vector>::value> = 0>
HIPKERN_FUNCTION Vector operator-(const Vector& a) { return a * -1; }

template <class Vector, hipkern::when<hipkern::vector_of<Vector>::value> = 0>
HIPKERN_FUNCTION Vector operator~(const Vector& a) { return a ^ -1; }

template <class Left, class Right, class Vector = hipkern::vector_result<Left, Right>>
HIPKERN_FUNCTION bool operator==(const Left& a, const Right& b) {
    typedef decltype(Vector::x) Element;
    bool equal = true;
    for (int at = 0; at < hipkern::vector_of<Vector>::count; at++)
        equal &= (Element)hipkern::element(a, at) == (Element)hipkern::element(b, at);
    return equal;
}

template <class Left, class Right, class Vector = hipkern::vector_result<Left, Right>>
HIPKERN_FUNCTION bool operator!=(const Left& a, const Right& b) { return !(a == b); }

#endif
#endif
