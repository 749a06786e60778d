// Integer arithmetic as Rust has it with overflow checks.
#ifndef HIPKERN_RUST_OVERFLOW_H
#define HIPKERN_RUST_OVERFLOW_H

#include <hipkern/rust/integer_methods.h>

namespace rs {

template <class T> RS_FN T strictly(tuple<T, bool> result, site at) {
    check(!result._1, at, hipkern::fault_overflow);
    return result._0;
}

template <class T> RS_FN T strict_add(T a, T b, site at) { return rs::strictly(rs::overflowing_add(a, b), at); }
template <class T> RS_FN T strict_sub(T a, T b, site at) { return rs::strictly(rs::overflowing_sub(a, b), at); }
template <class T> RS_FN T strict_mul(T a, T b, site at) { return rs::strictly(rs::overflowing_mul(a, b), at); }
template <class T> RS_FN T strict_neg(T a, site at) { return rs::strict_sub(T(0), a, at); }
template <class T> RS_FN T strict_abs(T a, site at) { return rs::is_negative(a) ? rs::strict_neg(a, at) : a; }

template <class T, class By> RS_FN T strict_shl(T a, By by, site at) {
    check(unsigned_of<By>(by) < limits<T>::bits && !rs::is_negative(by), at, hipkern::fault_overflow);
    return rs::wrapping_shl(a, by);
}
template <class T, class By> RS_FN T strict_shr(T a, By by, site at) {
    return rs::strict_shl(a, by, at), rs::wrapping_shr(a, by);
}

template <class T> RS_FN T strict_pow(T base, u32 exponent, site at) {
    T power = 1;
    for (; exponent; exponent >>= 1) {
        if (exponent & 1) power = rs::strict_mul(power, base, at);
        if (exponent > 1) base = rs::strict_mul(base, base, at);
    }
    return power;
}

template <class T> RS_FN T strict_next_multiple_of(T a, T b, site at) {
    const T multiple = rs::next_multiple_of(a, b, at);
    return rs::strictly<T>({multiple, multiple < a}, at);
}

template <class T> RS_FN T strict_next_power_of_two(T a, site at) {
    const T power = rs::next_power_of_two(a);
    return rs::strictly<T>({power, power == 0}, at);
}

}  // namespace rs

#endif
