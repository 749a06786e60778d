// Arithmetic that GPUs have instructions for: quick roots and powers, dot products of bytes, and pairs of 16-bit floats.
#ifndef HIPKERN_RUST_ARITHMETIC_H
#define HIPKERN_RUST_ARITHMETIC_H

#include <hipkern/rust/floats.h>

namespace rs {

RS_LIBRARY_1(erf, erf)
#if defined(HIPKERN_CPU)
template <class T> RS_FN T rsqrt(T x) { return T(1 / rs::sqrt(f64(x))); }
#else
RS_LIBRARY_1(rsqrt, rsqrt)
#endif

RS_FN f32 fast_exp2(f32 x) {
#if defined(HIPKERN_NVIDIA)
    asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
#elif defined(HIPKERN_AMD) && __has_builtin(__builtin_amdgcn_exp2f)
    return __builtin_amdgcn_exp2f(x);
#else
    return rs::exp2(x);
#endif
}
RS_FN f32 fast_exp(f32 x) { return rs::fast_exp2(x * 1.442695041f); }

RS_FN f32 fast_recip(f32 x) {
#if defined(HIPKERN_NVIDIA)
    asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
#elif defined(HIPKERN_AMD)
    return __builtin_amdgcn_rcpf(x);
#else
    return 1 / x;
#endif
}

RS_FN f32 fast_tanh(f32 x) {
#if defined(HIPKERN_NVIDIA) && __CUDA_ARCH__ >= 750
    asm("tanh.approx.f32 %0, %0;" : "+f"(x));
    return x;
#else
    return rs::mul_add(-2.0f, rs::fast_recip(1 + rs::fast_exp2(x * 2.885390082f)), 1.0f);
#endif
}

RS_FN f64 fast_exp2(f64 x) { return rs::exp2(x); }
RS_FN f64 fast_exp(f64 x) { return rs::exp(x); }
template <int F> RS_FN half<F> fast_exp2(half<F> x) { return half<F>(rs::fast_exp2(f32(x))); }
template <int F> RS_FN half<F> fast_exp(half<F> x) { return half<F>(rs::fast_exp(f32(x))); }

template <class A, class B> RS_FN i32 dot4(array<A, 4> a, array<B, 4> b, i32 sum) {
    [[maybe_unused]] constexpr bool a_has_sign = A(-1) < 0, b_has_sign = B(-1) < 0;
    [[maybe_unused]] const i32 x = rs::transmute<i32>(a), y = rs::transmute<i32>(b);
#if defined(HIPKERN_NVIDIA) && __CUDA_ARCH__ >= 610
#define RS_DOT(types) asm("dp4a." types " %0, %1, %2, %0;" : "+r"(sum) : "r"(x), "r"(y))
    if constexpr (a_has_sign && b_has_sign) RS_DOT("s32.s32");
    else if constexpr (a_has_sign) RS_DOT("s32.u32");
    else if constexpr (b_has_sign) RS_DOT("u32.s32");
    else RS_DOT("u32.u32");
#undef RS_DOT
    return sum;
#elif defined(HIPKERN_HAS_SDOT4)
    if constexpr (a_has_sign && b_has_sign) return __builtin_amdgcn_sdot4(x, y, sum, false);
    if constexpr (!a_has_sign && !b_has_sign) return __builtin_amdgcn_udot4(x, y, sum, false);
#elif defined(__GFX11__) || defined(__GFX12__)
    return __builtin_amdgcn_sudot4(a_has_sign, x, b_has_sign, y, sum, false);
#endif
    RS_UNROLL
    for (usize i = 0; i < 4; i++) sum = i32(u32(sum) + u32(i32(a.items[i]) * i32(b.items[i])));
    return sum;
}

// `a * b + c`, rounded once. The product is exact as an `f64`. The sum goes to the odd one of its two
// neighbours among the `f32`s, which then rounds to 16 bits as the exact sum would.
template <int F> RS_FN half<F> fused(half<F> a, half<F> b, half<F> c) {
    const f64 product = f64(a) * f64(b), sum = product + f64(c), part = sum - product;
    const f64 lost = (product - (sum - part)) + (f64(c) - part);
    const f32 near = f32(sum);
    const f64 rest = (sum - near) + lost;
    const bool stays = rs::to_bits(near) % 2 || !rs::is_finite(near) || rest == 0;
    return half<F>(stays ? near : rest > 0 ? rs::next_up(near) : rs::next_down(near));
}

template <int F> using two = array<half<F>, 2>;

// Each returns the result if the device has the instruction for this type. The numbers are the first NVIDIA GPUs that do.
#if defined(HIPKERN_NVIDIA)
#define RS_PTX(text, ...)                                  \
    u32 both;                                              \
    asm(text : "=r"(both) : __VA_ARGS__);                  \
    return rs::transmute<two<F>>(both);
#define RS_WORD(pair) "r"(rs::transmute<u32>(pair))
#define RS_PACKED(name, operands, f16_from, bf16_from, amd, ...)                                 \
    if constexpr (F == 10 && __CUDA_ARCH__ >= f16_from) { RS_PTX(name ".f16x2 " operands, __VA_ARGS__) } \
    if constexpr (F == 7 && __CUDA_ARCH__ >= bf16_from) { RS_PTX(name ".bf16x2 " operands, __VA_ARGS__) }
#elif defined(HIPKERN_AMD)
typedef _Float16 vector_of_two __attribute__((ext_vector_type(2)));
RS_DECLARE(vector_of_two, __ocml_fma_2f16, vector_of_two, vector_of_two, vector_of_two)
#define RS_PAIR(pair) rs::transmute<vector_of_two>(pair)
#define RS_PACKED(name, operands, f16_from, bf16_from, amd, ...) \
    if constexpr (F == 10) return rs::transmute<two<F>>(amd);
#else
#define RS_PACKED(...)
#endif

#define RS_OF_TWO(name, ptx, f16_from, bf16_from, amd, one)                                 \
    template <int F> RS_FN two<F> packed_##name(two<F> a, two<F> b) {                       \
        RS_PACKED(ptx, "%0, %1, %2;", f16_from, bf16_from, amd, RS_WORD(a), RS_WORD(b))     \
        const auto each = [](half<F> x, half<F> y) RS_INLINED { return one; };              \
        return {{each(a.items[0], b.items[0]), each(a.items[1], b.items[1])}};              \
    }
RS_OF_TWO(add, "add.rn", 530, 900, RS_PAIR(a) + RS_PAIR(b), x + y)
RS_OF_TWO(sub, "sub.rn", 530, 900, RS_PAIR(a) - RS_PAIR(b), x - y)
RS_OF_TWO(mul, "mul.rn", 530, 900, RS_PAIR(a) * RS_PAIR(b), x * y)
RS_OF_TWO(min, "min", 800, 800, __builtin_elementwise_min(RS_PAIR(a), RS_PAIR(b)), rs::min(x, y))
RS_OF_TWO(max, "max", 800, 800, __builtin_elementwise_max(RS_PAIR(a), RS_PAIR(b)), rs::max(x, y))

template <int F> RS_FN two<F> packed_mul_add(two<F> a, two<F> b, two<F> c) {
    RS_PACKED("fma.rn", "%0, %1, %2, %3;", 530, 800, __ocml_fma_2f16(RS_PAIR(a), RS_PAIR(b), RS_PAIR(c)), RS_WORD(a), RS_WORD(b), RS_WORD(c))
    return {{rs::fused(a.items[0], b.items[0], c.items[0]), rs::fused(a.items[1], b.items[1], c.items[1])}};
}

}  // namespace rs

#endif
