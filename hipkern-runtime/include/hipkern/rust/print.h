// `print!` and `println!`. A thread gathers its text as `std::fmt` would write it, and hands that to `printf`.
#ifndef HIPKERN_RUST_PRINT_H
#define HIPKERN_RUST_PRINT_H

#include <hipkern/rust/digits.h>
#include <hipkern/rust/floats.h>

#if defined(HIPKERN_AMD)
extern "C" __attribute__((device)) int printf(const char* format, ...);
#elif defined(HIPKERN_CPU)
extern "C" __attribute__((visibility("default"))) int printf(const char* format, ...);
#endif

namespace rs {

// A longer text goes out in parts, between which another thread's may come.
struct line {
    int length;
    char text[508];
};

// What follows the colon. `align` and `kind` are 0, and `precision` is -1, where it has none.
struct style {
    const char* fill;
    char align, kind;
    bool has_sign, is_alternate, has_zeros;
    int width, precision;
};

RS_APART unit flush(line* out) {
    out->text[out->length] = 0;
    if (out->length) ::printf("%s", out->text);
    return out->length = 0, unit{};
}

// Without a line, the functions below only count.
RS_APART int put(line* out, char c) {
    if (out && out->length + 1 == sizeof out->text) rs::flush(out);
    if (out) out->text[out->length++] = c;
    return 1;
}

RS_APART int put(line* out, const char* text, int most = -1) {
    int count = 0;
    while (text[count] && count != most) rs::put(out, text[count++]);
    return count;
}

// `write` puts what follows the `sign` and the `prefix`. `usual` is the side that it keeps to.
template <class Write> RS_FN void pad(line* out, style how, char usual, const char* sign, const char* prefix, Write write) {
    const int spare = how.width - rs::put(nullptr, sign) - rs::put(nullptr, prefix) - (how.width ? write(nullptr) : 0);
    const char align = how.align ? how.align : usual;
    const int ahead = how.has_zeros || align == '<' ? 0 : align == '^' ? spare / 2 : spare;
    for (int i = 0; i < ahead; i++) rs::put(out, how.fill);
    rs::put(out, sign), rs::put(out, prefix);
    for (int i = 0; how.has_zeros && i < spare; i++) rs::put(out, '0');
    write(out);
    for (int i = ahead; !how.has_zeros && i < spare; i++) rs::put(out, how.fill);
}

RS_APART void show(line* out, const char* word, style how) {
    how.has_zeros = false;
    rs::pad(out, how, '<', "", "", [&](line* to) { return rs::put(to, word, how.precision); });
}

// The number `high * 2^64 + low`.
RS_APART int put_number(line* out, u64 high, u64 low, u32 base, char ten) {
    u32 words[] = {u32(high >> 32), u32(high), u32(low >> 32), u32(low)};
    char digits[128];
    int count = 0;
    do {
        u64 rest = 0;
        for (u32& word : words) rest = rest << 32 | word, word = u32(rest / base), rest %= base;
        digits[count++] = char(rest < 10 ? '0' + rest : ten + rest - 10);
    } while (words[0] | words[1] | words[2] | words[3]);
    for (int i = count; i--;) rs::put(out, digits[i]);
    return count;
}

RS_APART void show_integer(line* out, bool is_negative, u64 high, u64 low, style how) {
    const bool is_hex = how.kind == 'x' || how.kind == 'X';
    const u32 base = is_hex ? 16 : how.kind == 'o' ? 8 : how.kind == 'b' ? 2 : 10;
    const char* const prefix = !how.is_alternate || base == 10 ? "" : is_hex ? "0x" : base == 8 ? "0o" : "0b";
    rs::pad(out, how, '>', is_negative ? "-" : how.has_sign ? "+" : "", prefix,
            [&](line* to) { return rs::put_number(to, high, low, base, how.kind == 'X' ? 'A' : 'a'); });
}

// With at least so many `places` after the point. `exponent` is the letter of that, or 0.
RS_APART int put_decimal(line* out, const decimal& x, int places, char exponent) {
    const int point = exponent ? 1 : x.point;
    const int end = x.count > point + places ? x.count : point + places;
    int count = point > 0 ? 0 : rs::put(out, '0');
    for (int at = point > 0 ? 0 : point; at < end; at++) {
        if (at == point) count += rs::put(out, '.');
        count += rs::put(out, at >= 0 && at < x.count ? x.digits[at] : '0');
    }
    if (!exponent) return count;
    count += rs::put(out, exponent);
    if (x.point < 1) count += rs::put(out, '-');
    return count + rs::put_number(out, 0, x.point < 1 ? 1 - x.point : x.point - 1, 10, 0);
}

// `is_extreme` says that `{:?}` gives it an exponent.
RS_APART void show_float(line* out, u64 bits, int fraction, int exponent_bits, bool is_extreme, style how) {
    const int all_ones = (1 << exponent_bits) - 1, biased = int(bits >> fraction) & all_ones;
    const u64 low = bits & ((1ull << fraction) - 1);
    const bool is_nan = biased == all_ones && low;
    const char* const sign = is_nan ? "" : bits >> (fraction + exponent_bits) ? "-" : how.has_sign ? "+" : "";
    if (biased == all_ones) return rs::pad(out, how, '>', sign, "", [&](line* to) { return rs::put(to, is_nan ? "NaN" : "inf"); });

    const bool is_debug = how.kind == '?' && how.precision < 0;
    const char exponent = how.kind == 'e' || how.kind == 'E' ? how.kind : is_debug && is_extreme ? 'e' : 0;
    const binary x = {low | u64(biased != 0) << fraction, (biased ? biased : 1) - all_ones / 2 - fraction, low == 0 && biased};
    decimal digits;
    rs::to_decimal(digits, x, how.precision + (exponent && how.precision >= 0), exponent);
    const int places = how.precision >= 0 ? how.precision : is_debug && !exponent;
    rs::pad(out, how, '>', sign, "", [&](line* to) { return rs::put_decimal(to, digits, places, exponent); });
}

RS_FN void show(line* out, bool x, style how) { rs::show(out, x ? "true" : "false", how); }
RS_FN void show(line* out, f64 x, style how) {
    rs::show_float(out, rs::to_bits(x), 52, 11, x != 0 && (rs::abs(x) < 1e-4 || rs::abs(x) >= 1e16), how);
}
RS_FN void show(line* out, f32 x, style how) {
    rs::show_float(out, rs::to_bits(x), 23, 8, x != 0 && (rs::abs(x) < 1e-4f || rs::abs(x) >= 1e16f), how);
}
template <int F> RS_FN void show(line* out, half<F> x, style how) { rs::show(out, f32(x), how); }

// In any base but ten, a negative number shows its bits.
template <class T> RS_FN void show(line* out, T x, style how) {
    const bool is_negative = x < T(0) && (!how.kind || how.kind == '?');
    const unsigned_of<T> size = is_negative ? 0 - unsigned_of<T>(x) : unsigned_of<T>(x);
    if constexpr (sizeof(T) > 8) rs::show_integer(out, is_negative, u64(size >> 64), u64(size), how);
    else rs::show_integer(out, is_negative, 0, size, how);
}

}  // namespace rs

#endif
