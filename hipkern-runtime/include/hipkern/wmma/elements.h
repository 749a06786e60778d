// The types that a fragment can hold, and the shapes that go with each.
#ifndef HIPKERN_WMMA_ELEMENTS_H
#define HIPKERN_WMMA_ELEMENTS_H

#include <hipkern/parts/bf16.h>
#include <hipkern/parts/f16.h>

namespace nvcuda {
namespace wmma {

namespace precision {
struct tf32;
}

// Rounds to 10 bits of fraction, with ties away from zero.
HIPKERN_FALLBACK float __float_to_tf32(float value) {
    const unsigned bits = hipkern::bit_cast<unsigned>(value);
    const bool is_nan = bits << 1 > 0xff000000;
    return hipkern::bit_cast<float>((is_nan ? 0x7fffffff : bits + 0x1000) & 0xffffe000);
}

}  // namespace wmma
}  // namespace nvcuda

namespace hipkern {
namespace fragments {

using nvcuda::wmma::precision::tf32;

// An operand's element is kept as `stored`, and its products are `sum`s. A `depth` of 0 says that it is no operand.
template <class Stored, class Sum, int Depth> struct operand_of {
    typedef Stored stored;
    typedef Sum sum;
    static constexpr int depth = Depth;

    static HIPKERN_FUNCTION Sum value(Stored element) { return (Sum)element; }
};

template <class Type> struct operand : operand_of<Type, Type, 0> {};
template <> struct operand<__half> : operand_of<__half, float, 16> {};
template <> struct operand<__nv_bfloat16> : operand_of<__nv_bfloat16, float, 16> {};
template <> struct operand<signed char> : operand_of<signed char, int, 16> {};
template <> struct operand<unsigned char> : operand_of<unsigned char, int, 16> {};
template <> struct operand<double> : operand_of<double, double, 4> {};
template <> struct operand<tf32> : operand_of<float, float, 8> {
    // A tensor core ignores the other bits.
    static constexpr unsigned bits = 0xffffe000;

    static HIPKERN_FUNCTION float value(float element) { return bit_cast<float>(bit_cast<unsigned>(element) & bits); }
};

HIPKERN_FUNCTION constexpr bool is_shape(int rows, int columns, int depth) {
    return (depth == 16 && rows * columns == 256 && (rows == 8 || rows == 16 || rows == 32)) ||
           (depth == 8 && rows == 16 && columns == 16) || (depth == 4 && rows == 8 && columns == 8);
}

// Whether `Sum` can hold the products of two `Type`s.
template <class Sum, class Type> HIPKERN_FUNCTION constexpr bool is_sum_of() {
    return same<Sum, typename operand<Type>::sum>::value || (same<Sum, __half>::value && same<Type, __half>::value);
}

template <class Sum> HIPKERN_FUNCTION constexpr bool is_sum(int depth) {
    return depth == 16  ? is_sum_of<Sum, __half>() || is_sum_of<Sum, signed char>()
           : depth == 8 ? is_sum_of<Sum, tf32>()
                        : is_sum_of<Sum, double>();
}

}  // namespace fragments
}  // namespace hipkern

#endif
