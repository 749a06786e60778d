// Marsaglia's XORWOW, seeded and skipped as cuRAND does.
#ifndef HIPKERN_RANDOM_XORWOW_H
#define HIPKERN_RANDOM_XORWOW_H

namespace hipkern {
namespace random {

// A step is a linear map of 160 bits. So any number of steps is a polynomial in that map, of a degree below 160.
struct polynomial {
    unsigned words[5];

    // Modulo the map's characteristic polynomial.
    HIPKERN_FUNCTION void times_x() {
        const unsigned below_top[5] = {0x00060001, 0x08610030, 0x00062121, 0x0f3c0035, 0x00000f0e};
        const unsigned overflows = 0 - (words[4] >> 31);
#pragma unroll
        for (int at = 4; at >= 0; at--)
            words[at] = (words[at] << 1 | (at ? words[at - 1] >> 31 : 0)) ^ (below_top[at] & overflows);
    }

    // This polynomial of the map `step`, applied to `value`.
    template <class Step> HIPKERN_FUNCTION polynomial applied(polynomial value, Step step) const {
        polynomial sum = {}, left = *this;
        for (int word = 0; word < 5; word++) {
            for (int bit = 0; bit < 32; bit++) {
                const unsigned counts = 0 - (left.words[0] >> bit & 1);
#pragma unroll
                for (int at = 0; at < 5; at++) sum.words[at] ^= value.words[at] & counts;
                step(value);
            }
            left = {{left.words[1], left.words[2], left.words[3], left.words[4]}};
        }
        return sum;
    }

    HIPKERN_FUNCTION polynomial times(polynomial other) const {
        return applied(other, [](polynomial& value) { value.times_x(); });
    }
};

// The fields are cuRAND's, since hosts keep arrays of these.
struct xorwow {
    unsigned d, v[5];
    int boxmuller_flag, boxmuller_flag_double;
    float boxmuller_extra;
    double boxmuller_extra_double;

    static constexpr unsigned weyl = 362437;

    static HIPKERN_FUNCTION void step(unsigned (&x)[5]) {
        const unsigned oldest = x[0] ^ x[0] >> 2;
#pragma unroll
        for (int at = 0; at < 4; at++) x[at] = x[at + 1];
        x[4] ^= x[4] << 4 ^ oldest ^ oldest << 1;
    }

    HIPKERN_FUNCTION void seed(unsigned long long value) {
        const unsigned low = ((unsigned)value ^ 0xaad26b49) * 1099087573;
        const unsigned high = ((unsigned)(value >> 32) ^ 0xf7dcefdd) * 2591861531u;
        *this = {6615241 + low + high, {123456789 + low, 362436069 ^ low, 521288629 + high, 88675123 ^ high, 5783321 + low}};
    }

    HIPKERN_FUNCTION unsigned next() {
        step(v);
        return v[4] + (d += weyl);
    }

    // Makes the steps of `leap`, `count` times.
    HIPKERN_FUNCTION void jump(polynomial leap, unsigned long long count) {
        for (; count; count >>= 1) {
            if (count & 1) {
                const polynomial now = {{v[0], v[1], v[2], v[3], v[4]}};
                const polynomial later = leap.applied(now, [](polynomial& value) { step(value.words); });
                copy_bytes(v, later.words, sizeof(v));
            }
            if (count > 1) leap = leap.times(leap);
        }
    }

    HIPKERN_FUNCTION void skip(unsigned long long count) {
        d += (unsigned)count * weyl;
        for (unsigned left = count & 127; left; left--) step(v);
        jump({{0, 0, 0, 0, 1}}, count >> 7);
    }

    // A sequence has 2^67 steps, which leave `d` as it is.
    HIPKERN_FUNCTION void skip_sequences(unsigned long long count) {
        jump({{0x26294934, 0x77bbc248, 0x1a87dad0, 0x930052d4, 0x947e6dd2}}, count);
    }
};

}  // namespace random
}  // namespace hipkern

#endif
