//! Integer intrinsics, byte SIMD, vectors and memory access.

use crate::cases::Cases;

pub fn bits(cases: &mut Cases) {
    cases.add("__popc(a)", |a: u32| a.count_ones());
    cases.add("__popcll(a)", |a: u64| a.count_ones());
    cases.add("__clz(a)", |a: i32| a.leading_zeros());
    cases.add("__clzll(a)", |a: i64| a.leading_zeros());
    cases.add("__ffs(a)", |a: i32| if a == 0 { 0 } else { a.trailing_zeros() + 1 });
    cases.add("__ffsll(a)", |a: i64| if a == 0 { 0 } else { a.trailing_zeros() + 1 });
    cases.add("__brev(a)", u32::reverse_bits);
    cases.add("__brevll(a)", u64::reverse_bits);
    cases.add("__builtin_bswap32(a)", u32::swap_bytes);
    cases.add("__builtin_ctz(a | 256)", |a: u32| (a | 256).trailing_zeros());
    cases.add("__byte_perm(a, b, c & 0x7777)", |a: u32, b: u32, c: u32| {
        let bytes = [a.to_le_bytes(), b.to_le_bytes()].concat();
        u32::from_le_bytes([0, 4, 8, 12].map(|at| bytes[(c >> at & 7) as usize]))
    });
    let joined = |a: u32, b: u32| u128::from(b) << 32 | u128::from(a);
    cases.add("__funnelshift_l(a, b, c)", |a, b, c: u32| (joined(a, b) << (c % 32) >> 32) as u32);
    cases.add("__funnelshift_r(a, b, c)", |a, b, c: u32| (joined(a, b) >> (c % 32)) as u32);
    cases.add("__funnelshift_lc(a, b, c % 40)", |a, b, c: u32| (joined(a, b) << (c % 40).min(32) >> 32) as u32);
    cases.add("__funnelshift_rc(a, b, c % 40)", |a, b, c: u32| (joined(a, b) >> (c % 40).min(32)) as u32);

    cases.add("__mulhi(a, b)", |a: i32, b: i32| ((i64::from(a) * i64::from(b)) >> 32) as i32);
    cases.add("__umulhi(a, b)", |a: u32, b: u32| ((u64::from(a) * u64::from(b)) >> 32) as u32);
    cases.add("__mul64hi(a, b)", |a: i64, b: i64| ((i128::from(a) * i128::from(b)) >> 64) as i64);
    cases.add("__umul64hi(a, b)", |a: u64, b: u64| ((u128::from(a) * u128::from(b)) >> 64) as u64);
    cases.add("__mul24(a, b)", |a: i32, b: i32| (a << 8 >> 8).wrapping_mul(b << 8 >> 8));
    cases.add("__umul24(a, b)", |a: u32, b: u32| (a << 8 >> 8).wrapping_mul(b << 8 >> 8));
    cases.add("__usad(a, b, c)", |a: u32, b: u32, c: u32| a.abs_diff(b).wrapping_add(c));
    cases.add("__sad(a, b, c)", |a: i16, b: i16, c: u32| u32::from(a.abs_diff(b)).wrapping_add(c));
    cases.add("__uhadd(a, b)", |a: u16, b: u16| (u32::from(a) + u32::from(b)) / 2);

    cases.add("abs(a)", |a: i16| i32::from(a).abs());
    cases.add("abs(a / 2)", |a: i64| (a / 2).abs());
    cases.add("min(a, b)", |a: i32, b: i32| a.min(b));
    cases.add("max(a, b)", |a: u32, b: u32| a.max(b));
    cases.add("min(a, b)", |a: i64, b: i64| a.min(b));
    cases.add("max((size_t)a, b)", |a: u64, b: u16| a.max(b.into()));
    cases.add("min(a, b)", |a: i64, b: i32| a.min(b.into()));
    cases.add("min(a, b)", |a: u32, b: i32| a.min(b as u32));
    cases.add("std::clamp(a, -9, 70000)", |a: i32| a.clamp(-9, 70000));

    cases.add("__float_as_int(a)", |a: f32| a.to_bits() as i32);
    cases.add("__float_as_uint(a)", f32::to_bits);
    cases.add("__int_as_float(a)", |a: i32| f32::from_bits(a as u32));
    cases.add("__uint_as_float(a)", f32::from_bits);
    cases.add("__builtin_bit_cast(float, a)", f32::from_bits);
    cases.add("__double_as_longlong(a)", |a: f64| a.to_bits() as i64);
    cases.add("__longlong_as_double(a)", |a: i64| f64::from_bits(a as u64));
    cases.add("__double2hiint(a) ^ __double2loint(a) / 2", |a: f64| {
        (a.to_bits() >> 32) as i32 ^ (a.to_bits() as i32 / 2)
    });
    cases.add("__hiloint2double(a, b)", |a: u32, b: u32| f64::from_bits(u64::from(a) << 32 | u64::from(b)));
}

/// The fields of `word`, each `bits` wide.
fn fields(word: u32, bits: u32, signed: bool) -> impl Iterator<Item = i32> {
    (0..32 / bits).map(move |at| {
        let top = word >> (at * bits) << (32 - bits);
        if signed { top as i32 >> (32 - bits) } else { (top >> (32 - bits)) as i32 }
    })
}

pub fn simd(cases: &mut Cases) {
    for bits in [8, 16] {
        let mut add = |name: &str, signed: bool, combine: &dyn Fn(i32, i32) -> i32| {
            cases.add(&format!("__v{name}{}(a, b)", 32 / bits), |a: u32, b: u32| {
                let results = fields(a, bits, signed).zip(fields(b, bits, signed)).map(|(a, b)| combine(a, b));
                results.zip(0..).map(|(result, at)| (result as u32 % (1 << bits)) << (at * bits)).sum::<u32>()
            });
        };
        add("add", false, &|a, b| a + b);
        add("sub", false, &|a, b| a - b);
        add("avgu", false, &|a, b| (a + b + 1) / 2);
        add("haddu", false, &|a, b| (a + b) / 2);
        add("cmpeq", false, &|a, b| if a == b { -1 } else { 0 });
        add("cmpne", false, &|a, b| if a != b { -1 } else { 0 });
        add("setne", false, &|a, b| (a != b).into());
        for (sign, signed, least) in [("s", true, -(1 << (bits - 1))), ("u", false, 0)] {
            let most = least + (1 << bits) - 1;
            add(&format!("add{sign}s"), signed, &|a, b| (a + b).clamp(least, most));
            add(&format!("sub{sign}s"), signed, &|a, b| (a - b).clamp(least, most));
            add(&format!("max{sign}"), signed, &i32::max);
            add(&format!("min{sign}"), signed, &i32::min);
            add(&format!("absdiff{sign}"), signed, &|a, b| (a - b).abs());
            add(&format!("cmplt{sign}"), signed, &|a, b| if a < b { -1 } else { 0 });
            add(&format!("setge{sign}"), signed, &|a, b| (a >= b).into());
        }
    }
    let dot = |a, bits, b, signed| fields(a, bits, signed).zip(fields(b, 8, signed)).map(|(a, b)| a * b).sum::<i32>();
    cases.add("__dp4a(a, b, c)", |a: i32, b: i32, c: i32| dot(a as u32, 8, b as u32, true).wrapping_add(c));
    cases.add("__dp4a(a, b, c)", |a: u32, b: u32, c: u32| c.wrapping_add_signed(dot(a, 8, b, false)));
    cases.add("__dp2a_lo(a, b, c)", |a: i32, b: i32, c: i32| dot(a as u32, 16, b as u32, true).wrapping_add(c));
    cases.add("__dp2a_hi(a, b, c)", |a: u32, b: u32, c: u32| c.wrapping_add_signed(dot(a, 16, b >> 16, false)));
    cases.add("__vsadu4(a, b)", |a, b| {
        fields(a, 8, false).zip(fields(b, 8, false)).map(|(a, b)| a.abs_diff(b)).sum::<u32>()
    });
}

pub fn vectors(cases: &mut Cases) {
    cases.preamble += r#"
        static_assert(sizeof(float3) == 12 && alignof(float3) == 4 && alignof(float2) == 8 && alignof(float4) == 16, "");
        static_assert(alignof(char2) == 2 && alignof(uchar4) == 4 && alignof(short4) == 8 && sizeof(double3) == 24, "");
        static_assert(alignof(double2) == 16 && alignof(double4) == 32 && alignof(ulonglong4) == 32, "");
        #include <cuComplex.h>
        #include <hip/hip_complex.h>
        __device__ int compound(int a, int b) { int2 v = make_int2(a, b); v += make_int2(b, 1); v *= 3; return v.x ^ v.y; }
    "#;
    cases.add("compound(a, b)", |a: i16, b: i16| ((i32::from(a) + i32::from(b)) * 3) ^ ((i32::from(b) + 1) * 3));
    cases.add("(make_float4(1, 2, 3, a) * make_float4(4, 5, 6, b)).w", |a: f32, b: f32| a * b);
    cases.add("(b - make_float3(1, a, 3)).y", |a: f32, b: f32| b - a);
    cases.add("(make_float2(a, 2) + b).x", |a: f32, b: f32| a + b);
    cases.add("(make_double4(1, 2, a, 4) / b).z", |a: f64, b: f64| a / b);
    cases.add("(-make_double3(1, 2, a)).z", |a: f64| -a);
    cases.add("(make_uint2(1, a) ^ make_uint2(2, b)).y", |a: u32, b: u32| a ^ b);
    cases.add("make_uint2(a & 1, 5) == make_uint2(b & 1, 5)", |a: u32, b: u32| a % 2 == b % 2);
    cases.add("(make_uchar4(0, a, 0, 0) + make_uchar4(1, b, 1, 1)).y", u8::wrapping_add);
    cases.add("make_char4(1, 2, 3, a >> 1).w", |a: u8| i32::from(a >> 1));
    (cases.range, cases.ulps) = (Some(1.0..2.0), 8);
    cases
        .add("cuCimagf(cuCmulf(make_cuComplex(a, b), make_cuComplex(c, 2)))", |a: f32, b: f32, c: f32| a * 2.0 + b * c);
    cases.add(
        "hipCreal(hipCdiv(make_hipDoubleComplex(a, b), make_hipDoubleComplex(c, 2)))",
        |a: f64, b: f64, c: f64| (a * c + b * 2.0) / (c * c + 4.0),
    );
}

pub fn memory(cases: &mut Cases) {
    cases.preamble += r#"
        struct triple { short x, y, z; };
        __device__ float4 wide[128];
        __device__ triple odd[128];
        __device__ uint32_t words[128];
        __device__ float through(float a) { __stcg(wide + threadIdx.x, make_float4(1, 2, 3, a)); return __ldcg(wide + threadIdx.x).w; }
        __device__ short any_type(short a) { __stwt(odd + threadIdx.x, triple{1, 2, a}); return __ldcv(odd + threadIdx.x).z; }
        __device__ uint32_t atomic(uint32_t a) {
            __atomic_store_n(words + threadIdx.x, a, __ATOMIC_RELEASE);
            __threadfence();
            __threadfence_block();
            return __atomic_load_n(words + threadIdx.x, __ATOMIC_ACQUIRE);
        }
        __device__ uint64_t copied(const uint64_t* from) {
            __shared__ uint64_t tile[128];
            __pipeline_memcpy_async(tile + threadIdx.x, from + threadIdx.x, 8);
            __pipeline_commit();
            __pipeline_wait_prior(0);
            __syncthreads();
            return *(uint64_t*)__cvta_shared_to_generic((uint32_t)__cvta_generic_to_shared(tile + 127 - threadIdx.x));
        }
        __device__ uint32_t filled(uint8_t a) { uint32_t word, copy; memset(&word, a, 4); memcpy(&copy, &word, 4); return copy; }
    "#;
    // The first case's values are at the start of `in`.
    let loads = "copied(in) + 3 * __ldg(in + threadIdx.x) + __builtin_nontemporal_load(in + 5)";
    cases.add_for_block(loads, |thread, block: &[(u64,)]| {
        block[127 - thread].0.wrapping_add(block[thread].0.wrapping_mul(3)).wrapping_add(block[5].0)
    });
    cases.add("through(a)", |a: f32| a);
    cases.add("any_type(a)", |a: i16| a);
    cases.add("atomic(a)", |a: u32| a);
    cases.add("filled(a)", |a: u8| u32::from_le_bytes([a; 4]));
}
