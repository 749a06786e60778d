// `hip_bfloat16`, HIP's older bf16 type. hipRTC has it from 5.7 on.
#if !defined(HIPKERN_PARTS_LEGACY_BF16_H) && !defined(_HIP_BFLOAT16_H_) && !defined(HIPKERN_NO_BF16)
#define HIPKERN_PARTS_LEGACY_BF16_H

#include <hipkern/narrow/codecs.h>

struct hip_bfloat16 {
    unsigned short data;
    enum truncate_t { truncate };

    hip_bfloat16() = default;
    HIPKERN_FUNCTION explicit hip_bfloat16(float value) : data(hipkern::narrow::bf16::encode(value)) {}
    HIPKERN_FUNCTION hip_bfloat16(float value, truncate_t)
        : data(value != value ? 0x7fff : hipkern::bit_cast<unsigned>(value) >> 16) {}
    HIPKERN_FUNCTION hip_bfloat16& operator=(float value) { return *this = hip_bfloat16(value); }
    HIPKERN_FUNCTION operator float() const { return hipkern::narrow::bf16::decode(data); }
    static HIPKERN_FUNCTION hip_bfloat16 round_to_bfloat16(float value) { return hip_bfloat16(value); }
};

#define HIPKERN_ARITHMETIC(op)                                                  \
    HIPKERN_FALLBACK hip_bfloat16 operator op(hip_bfloat16 a, hip_bfloat16 b) { \
        return hip_bfloat16((float)a op (float)b);                              \
    }                                                                           \
    HIPKERN_FALLBACK hip_bfloat16& operator op##=(hip_bfloat16& a, hip_bfloat16 b) { return a = a op b; }
HIPKERN_ARITHMETIC(+) HIPKERN_ARITHMETIC(-) HIPKERN_ARITHMETIC(*) HIPKERN_ARITHMETIC(/)
#undef HIPKERN_ARITHMETIC
HIPKERN_FALLBACK hip_bfloat16 operator-(hip_bfloat16 a) { return hip_bfloat16(-(float)a); }

#endif
