// The decimal digits of a float, exactly. It is Steele and White's method, on integers of any size that an `f64` needs.
#ifndef HIPKERN_RUST_DIGITS_H
#define HIPKERN_RUST_DIGITS_H

#include <hipkern/rust/types.h>

// Only kernels that print need these, and they are too large to copy into each call.
#define RS_APART HIPKERN_DEVICE __attribute__((noinline)) inline

namespace rs {

struct natural {
    static constexpr int count = 36;
    u32 words[count];
};

RS_APART void multiply(natural& x, u32 by) {
    u64 carry = 0;
    RS_UNROLL_BY(1)
    for (u32& word : x.words) carry += u64(word) * by, word = u32(carry), carry >>= 32;
}

// `sign` is 1 or -1.
RS_APART void accumulate(natural& x, const natural& y, int sign) {
    i64 carry = 0;
    RS_UNROLL_BY(1)
    for (int i = 0; i < natural::count; i++) carry += x.words[i] + sign * i64(y.words[i]), x.words[i] = u32(carry), carry >>= 32;
}

RS_APART int order(const natural& x, const natural& y) {
    RS_UNROLL_BY(1)
    for (int i = natural::count; i--;)
        if (x.words[i] != y.words[i]) return x.words[i] < y.words[i] ? -1 : 1;
    return 0;
}

// Makes `x` `value * 2^shift`.
RS_APART void assign(natural& x, u64 value, int shift) {
    x = {{u32(value), u32(value >> 32)}};
    for (; shift > 0; shift -= 16) rs::multiply(x, 1u << (shift < 16 ? shift : 16));
}

// `mantissa * 2^exponent`. The next float down is half as far as the next one up if it `starts_binade`.
struct binary {
    u64 mantissa;
    int exponent;
    bool starts_binade;
};

// The number `0.d * 10^point`, where `d` are its digits. Any further ones are zeros.
struct decimal {
    static constexpr int most = 770;
    int count, point;
    char digits[most];
};

RS_FN void round_up(decimal& out) {
    while (out.count && out.digits[out.count - 1] == '9') out.count--;
    if (out.count) out.digits[out.count - 1]++;
    else out.digits[out.count++] = '1', out.point++;
}

// With `places` below 0, the fewest digits that are read back as `x`. Otherwise so many after the point or,
// if they are `significant`, in all.
RS_APART void to_decimal(decimal& out, binary x, int places, bool significant) {
    out.count = 0, out.point = 1;
    if (x.mantissa == 0) return;
    // The number is `rest / scale`. Half the way to its neighbours is `down / scale` and `up / scale`.
    natural rest, scale, down, up, sum;
    const int above = x.exponent > 0 ? x.exponent : 0;
    const bool is_short = places < 0;
    rs::assign(rest, x.mantissa, above + 2), rs::assign(scale, 4, above - x.exponent);
    rs::assign(down, is_short * (2 - x.starts_binade), above), rs::assign(up, is_short * 2, above);
    // A tie is read back as the even mantissa.
    const int tie = !is_short || x.mantissa % 2 == 0;
    const auto shift = [&] { rs::multiply(rest, 10), rs::multiply(down, 10), rs::multiply(up, 10); };
    const auto reaches_one = [&] { return sum = rest, rs::accumulate(sum, up, 1), rs::order(sum, scale) + tie > 0; };
    while (reaches_one()) rs::multiply(scale, 10), out.point++;
    while (!reaches_one()) shift(), out.point--;

    // Now the whole part of the quotient is the first digit.
    const int wanted = is_short ? decimal::most : significant ? places : out.point + places;
    if (wanted < 0) return (void)(out.point = 1);
    bool may_stop = false, may_round = false;
    while (out.count < wanted && out.count < decimal::most && !may_stop && !may_round) {
        if (out.count) shift();
        char digit = '0';
        for (; rs::order(rest, scale) >= 0; digit++) rs::accumulate(rest, scale, -1);
        out.digits[out.count++] = digit;
        may_stop = is_short && rs::order(rest, down) < tie, may_round = is_short && reaches_one();
    }
    if (wanted == 0) rs::multiply(scale, 10);
    rs::multiply(rest, 2);
    const int half = rs::order(rest, scale);
    const bool is_odd = out.count && out.digits[out.count - 1] % 2;
    if (is_short ? may_round && (!may_stop || half >= 0) : half > 0 || (half == 0 && is_odd)) rs::round_up(out);
}

}  // namespace rs

#endif
