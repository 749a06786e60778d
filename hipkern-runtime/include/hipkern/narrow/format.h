// Rounding to, and reading from, the float formats of 16 bits and fewer, in integer arithmetic.
#ifndef HIPKERN_NARROW_FORMAT_H
#define HIPKERN_NARROW_FORMAT_H

namespace hipkern {
namespace narrow {

enum rounding { to_nearest, to_zero, upward, downward };

// Works on magnitudes, and knows no infinity or NaN: each format has its own rules for those.
template <int Fraction, int Bias> struct format {
    // The code of `|value|`. The exponent has no upper bound, so the caller sees an overflow.
    static HIPKERN_FUNCTION unsigned encode(double value, rounding mode = to_nearest) {
        typedef unsigned long long Bits;
        const Bits bits = bit_cast<Bits>(value);
        if (bits << 1 == 0) return 0;
        const int exponent = (int)(bits >> 52 & 0x7ff) - 1023 + Bias;
        const Bits digits = (bits & ((1ull << 52) - 1)) | 1ull << 52;
        // A subnormal loses more digits. Past 60, all are lost anyway.
        const int shift = exponent > 0 ? 52 - Fraction : exponent > -7 - Fraction ? 53 - Fraction - exponent : 60;
        const Bits unit = 1ull << shift;
        const bool outward = mode == (bits >> 63 ? downward : upward);
        const Bits nudge = mode == to_nearest ? unit / 2 - 1 + (digits >> shift & 1) : outward ? unit - 1 : 0;
        // The leading digit, and a carry out of the fraction, each add one to the exponent.
        return (exponent < 1 ? 0 : (exponent - 1) << Fraction) + (unsigned)((digits + nudge) >> shift);
    }

    static HIPKERN_FUNCTION float decode(unsigned code) {
        const float least = bit_cast<float>((128 - Bias - Fraction) << 23);
        return code >> Fraction ? bit_cast<float>((code << (23 - Fraction)) + ((127 - Bias) << 23)) : code * least;
    }
};

// A 16-bit format with IEEE 754's infinities and NaNs.
template <int Fraction> HIPKERN_FUNCTION unsigned short encode_ieee(double value, rounding mode) {
    const unsigned infinity = 0x7fff >> Fraction << Fraction;
    const unsigned long long bits = bit_cast<unsigned long long>(value), endless = 0x7ffull << 53;
    const unsigned sign = (unsigned)(bits >> 63) << 15;
    if (bits << 1 >= endless) return bits << 1 == endless ? sign | infinity : 0x7fff;
    const unsigned code = format<Fraction, (1 << (14 - Fraction)) - 1>::encode(value, mode);
    const unsigned limit = mode == to_nearest || mode == (sign ? downward : upward) ? infinity : infinity - 1;
    return sign | (code < limit ? code : limit);
}

// A double that rounds to any narrow format as `value` itself does.
template <class Type> HIPKERN_FUNCTION double widen(Type value) { return (double)value; }
HIPKERN_FALLBACK double widen(unsigned long long value) {
    return (double)(value >> 53 ? (value & ~0xfffull) | (value & 0xfff ? 0x800 : 0) : value);
}
HIPKERN_FALLBACK double widen(long long value) {
    return value < 0 ? -widen(0 - (unsigned long long)value) : widen((unsigned long long)value);
}

// Rounds to an integer type. Out of range gives the nearest end, and NaN gives 0.
template <class Integer, class Real> HIPKERN_FUNCTION Integer to_integer(Real value, rounding mode) {
    const bool is_signed = (Integer)-1 < (Integer)1;
    const Integer most = (Integer)(~0ull >> (64 - 8 * sizeof(Integer) + is_signed)), least = (Integer)~most;
    const Real whole = mode == to_nearest ? rint(value) : mode == to_zero ? trunc(value)
                       : mode == upward   ? ceil(value) : floor(value);
    return whole != whole ? 0 : whole >= (Real)most ? most : whole <= (Real)least ? least : (Integer)whole;
}

}  // namespace narrow
}  // namespace hipkern

// Calls `define` with each rounding's suffix and name.
#define HIPKERN_ROUNDINGS(define, ...)                    \
    define(_rn, hipkern::narrow::to_nearest, __VA_ARGS__) \
    define(_rz, hipkern::narrow::to_zero, __VA_ARGS__)    \
    define(_ru, hipkern::narrow::upward, __VA_ARGS__)     \
    define(_rd, hipkern::narrow::downward, __VA_ARGS__)

#endif
