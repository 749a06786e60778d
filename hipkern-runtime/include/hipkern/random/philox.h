// Philox4x32-10, of Salmon, Moraes, Dror and Shaw, seeded and skipped as cuRAND does.
#ifndef HIPKERN_RANDOM_PHILOX_H
#define HIPKERN_RANDOM_PHILOX_H

namespace hipkern {
namespace random {

HIPKERN_FALLBACK uint4 philox_of(uint4 counter, uint2 key) {
    unsigned a = counter.x, b = counter.y, c = counter.z, d = counter.w, first = key.x, second = key.y;
#pragma unroll
    for (int round = 0; round < 10; round++) {
        const unsigned long long left = 0xd2511f53ull * a, right = 0xcd9e8d57ull * c;
        a = (unsigned)(right >> 32) ^ b ^ first;
        b = (unsigned)right;
        c = (unsigned)(left >> 32) ^ d ^ second;
        d = (unsigned)left;
        first += 0x9e3779b9;
        second += 0xbb67ae85;
    }
    return make_uint4(a, b, c, d);
}

// The fields are cuRAND's, since hosts keep arrays of these. `STATE` counts the words of `output` that are used up.
struct philox {
    uint4 ctr, output;
    uint2 key;
    unsigned STATE;
    int boxmuller_flag, boxmuller_flag_double;
    float boxmuller_extra;
    double boxmuller_extra_double;

    HIPKERN_FUNCTION void seed(unsigned long long value) {
        *this = {make_uint4(0, 0, 0, 0), make_uint4(0, 0, 0, 0), make_uint2((unsigned)value, (unsigned)(value >> 32))};
    }

    // Adds to the two halves of the counter.
    HIPKERN_FUNCTION void advance(unsigned long long low, unsigned long long high) {
        const unsigned long long lower = ((unsigned long long)ctr.y << 32 | ctr.x) + low;
        const unsigned long long upper = ((unsigned long long)ctr.w << 32 | ctr.z) + high + (lower < low);
        ctr = make_uint4((unsigned)lower, (unsigned)(lower >> 32), (unsigned)upper, (unsigned)(upper >> 32));
        output = philox_of(ctr, key);
    }

    HIPKERN_FUNCTION void skip(unsigned long long count) {
        const unsigned used = STATE + (count & 3);
        STATE = used & 3;
        advance(count / 4 + used / 4, 0);
    }
    HIPKERN_FUNCTION void skip_sequences(unsigned long long count) { advance(0, count); }

    HIPKERN_FUNCTION unsigned next() {
        const unsigned word = STATE == 0 ? output.x : STATE == 1 ? output.y : STATE == 2 ? output.z : output.w;
        STATE = (STATE + 1) & 3;
        if (STATE == 0) advance(1, 0);
        return word;
    }

    HIPKERN_FUNCTION uint4 next4() {
        const uint4 old = output;
        advance(1, 0);
        return STATE == 0   ? old
               : STATE == 1 ? make_uint4(old.y, old.z, old.w, output.x)
               : STATE == 2 ? make_uint4(old.z, old.w, output.x, output.y)
                            : make_uint4(old.w, output.x, output.y, output.z);
    }
};

}  // namespace random
}  // namespace hipkern

#endif
