// The methods of Rust's integers, but for those that the operators need too.
#ifndef HIPKERN_RUST_INTEGER_METHODS_H
#define HIPKERN_RUST_INTEGER_METHODS_H

#include <hipkern/rust/integers.h>

namespace rs {

// `zeros_above` is not for 0.
#if defined(HIPKERN_NVIDIA)
RS_FN u32 ones(u32 a) { return __popc(a); }
RS_FN u32 ones(u64 a) { return __popcll(a); }
RS_FN u32 zeros_above(u32 a) { return __clz(a); }
RS_FN u32 zeros_above(u64 a) { return __clzll(a); }
RS_FN u32 mirror(u32 a) { return __brev(a); }
RS_FN u64 upper_product(u64 a, u64 b) { return __umul64hi(a, b); }
#else
RS_FN u32 ones(u32 a) { return __builtin_popcount(a); }
RS_FN u32 ones(u64 a) { return __builtin_popcountll(a); }
RS_FN u32 zeros_above(u32 a) { return __builtin_clz(a); }
RS_FN u32 zeros_above(u64 a) { return __builtin_clzll(a); }
RS_FN u32 mirror(u32 a) {
#if defined(HIPKERN_AMD)
    return __builtin_bitreverse32(a);
#else
    a = (a & 0x55555555) << 1 | (a >> 1 & 0x55555555);
    a = (a & 0x33333333) << 2 | (a >> 2 & 0x33333333);
    return __builtin_bswap32((a & 0x0f0f0f0f) << 4 | (a >> 4 & 0x0f0f0f0f));
#endif
}
RS_FN u64 upper_product(u64 a, u64 b) { return u64(u128(a) * b >> 64); }
#endif
RS_FN u32 ones(u128 a) { return ones(u64(a)) + ones(u64(a >> 64)); }
RS_FN u32 zeros_above(u128 a) { return a >> 64 ? zeros_above(u64(a >> 64)) : 64 + zeros_above(u64(a)); }
RS_FN u64 mirror(u64 a) { return u64(mirror(u32(a))) << 32 | mirror(u32(a >> 32)); }
RS_FN u128 mirror(u128 a) { return u128(mirror(u64(a))) << 64 | mirror(u64(a >> 64)); }
RS_FN u128 upper_product(u128 a, u128 b) {
    const u128 a0 = u64(a), a1 = a >> 64, b0 = u64(b), b1 = b >> 64;
    const u128 middle = a1 * b0 + (a0 * b0 >> 64), other = a0 * b1 + u64(middle);
    return a1 * b1 + (middle >> 64) + (other >> 64);
}

template <class T> constexpr u32 spare_bits = 8 * (sizeof(wide<T>) - sizeof(T));

template <class T> RS_FN u32 count_ones(T a) { return rs::ones(rs::bits_of(a)); }
template <class T> RS_FN u32 count_zeros(T a) { return rs::count_ones(T(~a)); }
template <class T> RS_FN u32 leading_zeros(T a) {
    return a == 0 ? u32(limits<T>::bits) : rs::zeros_above(rs::bits_of(a)) - spare_bits<T>;
}
template <class T> RS_FN u32 trailing_zeros(T a) { return rs::count_ones(T(~a & rs::wrapping_sub(a, T(1)))); }
template <class T> RS_FN u32 leading_ones(T a) { return rs::leading_zeros(T(~a)); }
template <class T> RS_FN u32 trailing_ones(T a) { return rs::trailing_zeros(T(~a)); }
template <class T> RS_FN T reverse_bits(T a) { return T(rs::mirror(rs::bits_of(a)) >> spare_bits<T>); }
template <class T> RS_FN T rotate_left(T a, u32 by) {
    const u32 mask = limits<T>::bits - 1;
    return T(rs::bits_of(a) << (by & mask) | rs::bits_of(a) >> ((0 - by) & mask));
}
template <class T> RS_FN T rotate_right(T a, u32 by) { return rs::rotate_left(a, 0 - by); }
template <class T> RS_FN T swap_bytes(T a) {
    wide<T> swapped = 0;
    RS_UNROLL
    for (u32 shift = 0; shift < limits<T>::bits; shift += 8) swapped = swapped << 8 | (rs::bits_of(a) >> shift & 0xff);
    return T(swapped);
}

template <class T> RS_FN T mul_high(T a, T b) {
    if constexpr (sizeof(T) <= 4) {
        return T(u64(a) * u64(b) >> limits<T>::bits);
    } else {
        const wide<T> x = a, y = b;
        return T(rs::upper_product(x, y) - (rs::is_negative(a) ? y : 0) - (rs::is_negative(b) ? x : 0));
    }
}

template <class T> RS_FN tuple<T, bool> overflowing_add(T a, T b) {
    const T sum = rs::wrapping_add(a, b);
    return {sum, (sum < a) != rs::is_negative(b)};
}
template <class T> RS_FN tuple<T, bool> overflowing_sub(T a, T b) {
    const T difference = rs::wrapping_sub(a, b);
    return {difference, (difference > a) != rs::is_negative(b)};
}
template <class T> RS_FN tuple<T, bool> overflowing_mul(T a, T b) {
    const T low = rs::wrapping_mul(a, b);
    return {low, rs::mul_high(a, b) != (rs::is_negative(low) ? T(-1) : T(0))};
}

#define RS_CHECKED(name, downward)                                              \
    template <class T> RS_FN option<T> checked_##name(T a, T b) {               \
        const auto result = rs::overflowing_##name(a, b);                       \
        return {!result._1, result._0};                                         \
    }                                                                           \
    template <class T> RS_FN T saturating_##name(T a, T b) {                    \
        const auto result = rs::overflowing_##name(a, b);                       \
        return !result._1 ? result._0 : (downward) ? T(limits<T>::least) : T(limits<T>::most); \
    }
RS_CHECKED(add, rs::is_negative(b))
RS_CHECKED(sub, !rs::is_negative(b))
RS_CHECKED(mul, rs::is_negative(a) != rs::is_negative(b))
#undef RS_CHECKED

template <class T> RS_FN option<T> checked_div(T a, T b) {
    return b == 0 || rs::overflows_division(a, b) ? option<T>{} : option<T>{true, T(a / b)};
}
template <class T> RS_FN option<T> checked_rem(T a, T b) {
    return b == 0 || rs::overflows_division(a, b) ? option<T>{} : option<T>{true, T(a % b)};
}

template <class T> RS_FN T abs(T a) { return rs::is_negative(a) ? rs::wrapping_neg(a) : a; }
template <class T> RS_FN T wrapping_abs(T a) { return rs::abs(a); }
template <class T> RS_FN T signum(T a) { return T((a > 0) - (a < 0)); }
template <class T> RS_FN bool is_positive(T a) { return a > 0; }
template <class Unsigned, class T> RS_FN Unsigned unsigned_abs(T a) { return Unsigned(rs::abs(a)); }
template <class Unsigned, class T> RS_FN Unsigned abs_diff(T a, T b) {
    return Unsigned(a < b ? rs::wrapping_sub(b, a) : rs::wrapping_sub(a, b));
}

template <class T> RS_FN T rem_euclid(T a, T b, site at) {
    const T rest = rs::rem(a, b, at);
    return rs::is_negative(rest) ? rs::wrapping_add(rest, rs::abs(b)) : rest;
}
template <class T> RS_FN T div_euclid(T a, T b, site at) {
    const T quotient = rs::div(a, b, at);
    return rs::is_negative(T(a % b)) ? T(b > 0 ? quotient - 1 : quotient + 1) : quotient;
}
template <class T> RS_FN T div_ceil(T a, T b, site at) {
    const T quotient = rs::div(a, b, at);
    return T(quotient + (a % b != 0));
}
template <class T> RS_FN T next_multiple_of(T a, T b, site at) {
    const T rest = rs::rem(a, b, at);
    return rest == 0 ? a : T(a + (b - rest));
}
template <class T> RS_FN bool is_multiple_of(T a, T b) { return b == 0 ? a == 0 : a % b == 0; }

template <class T> RS_FN T wrapping_pow(T base, u32 exponent) {
    T power = 1;
    for (; exponent; exponent >>= 1, base = rs::wrapping_mul(base, base))
        if (exponent & 1) power = rs::wrapping_mul(power, base);
    return power;
}
template <class T> RS_FN T pow(T base, u32 exponent) { return rs::wrapping_pow(base, exponent); }

template <class T> RS_FN u32 ilog2(T a, site at) {
    check(a > 0, at, hipkern::fault_argument);
    return limits<T>::bits - 1 - rs::leading_zeros(a);
}
// It finds the root a bit at a time.
template <class T> RS_FN T isqrt(T a) {
    T root = 0;
    for (T bit = T(T(1) << (limits<T>::bits / 2 - 1)); bit; bit >>= 1)
        if (rs::wrapping_mul(T(root | bit), T(root | bit)) <= a) root |= bit;
    return root;
}
template <class T> RS_FN bool is_power_of_two(T a) { return rs::count_ones(a) == 1; }
template <class T> RS_FN T next_power_of_two(T a) {
    return a <= 1 ? T(1) : T((limits<T>::most >> rs::leading_zeros(T(a - 1))) + 1);
}

}  // namespace rs

#endif
