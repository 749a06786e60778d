//! f16, bf16 and fp8.

use crate::cases::Cases;
use crate::values::{Format, Narrow, Rounding, Value};

/// The name that the type's functions carry.
fn name<const F: u32>() -> &'static str {
    if F == 10 { "half" } else { "bfloat16" }
}

pub fn conversions<const F: u32>(cases: &mut Cases) {
    let (name, new) = (name::<F>(), Narrow::<F>::new);
    cases.add(&format!("__{name}2float(a)"), |a: Narrow<F>| a.get() as f32);
    cases.add(&format!("__{name}2float(__ushort_as_{name}(a))"), |a: u16| Narrow::<F>(a).get() as f32);
    cases.add(&format!("__{name}_as_ushort(a)"), |a: Narrow<F>| a.0);
    cases.add(&format!("__float2{name}(a)"), |a: f32| new(a.into()));
    cases.add(&format!("__double2{name}(a)"), new);
    // Just above a tie, which a detour through float would lose.
    cases.add(&format!("__double2{name}(a * (1 + 1e-12))"), |a: f32| new(f64::from(a) * (1.0 + 1e-12)));
    cases.add(&format!("__int2{name}_rn(a)"), |a: i32| new(a.into()));
    cases.add("a", |a: f32| new(a.into()));
    cases.add("a", |a: i16| new(a.into()));
    cases.add("a", |a: Narrow<F>| a.get() as f32);
    cases.add(&format!("({})a", Narrow::<F>::CPP), |a: Narrow<10>| new(a.get()));
    cases.add(&format!("({})a", Narrow::<F>::CPP), |a: Narrow<7>| new(a.get()));
    for (suffix, rounding) in Rounding::ALL {
        cases.add(&format!("__float2{name}_{suffix}(a)"), |a: f32| Narrow::<F>::rounded(a.into(), rounding));
        cases.add(&format!("__{name}2int_{suffix}(a)"), |a: Narrow<F>| rounding.to_whole(a.get()) as i32);
        // hipRTC has this for f16, and its own ignores the range.
        if F == 7 {
            cases.add(&format!("__{name}2ull_{suffix}(a)"), |a: Narrow<F>| rounding.to_whole(a.get()) as u64);
        }
    }

    cases.add(&format!("__halves2{name}2(a, b)"), |a: Narrow<F>, b: Narrow<F>| [a, b]);
    cases.add(&format!("make_{name}2(a, b)"), |a: Narrow<F>, b: Narrow<F>| [a, b]);
    cases.add(&format!("__{name}2{name}2(a)"), |a: Narrow<F>| [a, a]);
    cases.add(&format!("__low2{name}(a)"), |a: [Narrow<F>; 2]| a[0]);
    cases.add(&format!("__high2{name}(a)"), |a: [Narrow<F>; 2]| a[1]);
    cases.add(&format!("__highs2{name}2(a, b)"), |a: [Narrow<F>; 2], b: [Narrow<F>; 2]| [a[1], b[1]]);
    cases.add("__lowhigh2highlow(a)", |a: [Narrow<F>; 2]| [a[1], a[0]]);
    cases.add("__low2float(a)", |a: [Narrow<F>; 2]| a[0].get() as f32);
    cases.add("__high2float(a)", |a: [Narrow<F>; 2]| a[1].get() as f32);
    cases.add(&format!("__{name}22float2(a).y"), |a: [Narrow<F>; 2]| a[1].get() as f32);
    cases.add(&format!("__float2{name}2_rn(a)"), |a: f32| [new(a.into()); 2]);
    cases.add(&format!("__floats2{name}2_rn(a, b)"), |a: f32, b: f32| [new(a.into()), new(b.into())]);
    cases.add(&format!("__float22{name}2_rn(make_float2(a, b))"), |a: f32, b: f32| [new(a.into()), new(b.into())]);
    if F == 10 {
        cases.add("(float)(_Float16)a", |a: f32| new(a.into()).get() as f32);
        cases.add("((__half_raw)a).x", |a: Narrow<F>| a.0);
    } else {
        cases.add("(float)hip_bfloat16(a)", |a: f32| new(a.into()).get() as f32);
    }
}

pub fn arithmetic<const F: u32>(cases: &mut Cases) {
    let new = Narrow::<F>::new;
    let binary = |cases: &mut Cases, one: &str, two: &str, reference: fn(f64, f64) -> f64| {
        let each = |a: Narrow<F>, b: Narrow<F>| new(reference(a.get(), b.get()));
        cases.add(one, each);
        cases.add(two, |a: [Narrow<F>; 2], b: [Narrow<F>; 2]| [each(a[0], b[0]), each(a[1], b[1])]);
    };
    let unary = |cases: &mut Cases, one: &str, two: &str, reference: fn(f64) -> f64| {
        cases.add(&format!("{one}(a)"), |a: Narrow<F>| new(reference(a.get())));
        cases.add(&format!("{two}(a)"), |a: [Narrow<F>; 2]| a.map(|a| new(reference(a.get()))));
    };
    binary(cases, "__hadd(a, b)", "__hadd2(a, b)", |a, b| a + b);
    binary(cases, "__hsub(a, b)", "__hsub2(a, b)", |a, b| a - b);
    binary(cases, "__hmul(a, b)", "__hmul2(a, b)", |a, b| a * b);
    binary(cases, "a + b", "a += b", |a, b| a + b);
    binary(cases, "a *= b", "a * b", |a, b| a * b);
    unary(cases, "__habs", "__habs2", f64::abs);
    unary(cases, "__hneg", "__hneg2", |a| -a);
    unary(cases, "hfloor", "h2floor", f64::floor);
    unary(cases, "hrint", "h2rint", f64::round_ties_even);
    cases.add("__hisnan(a)", |a: Narrow<F>| a.get().is_nan());
    cases.add("__hisinf(a) != 0", |a: Narrow<F>| a.get().is_infinite());
    cases.add("a < b", |a: Narrow<F>, b: Narrow<F>| a.get() < b.get());
    cases.add("__hge(a, b)", |a: Narrow<F>, b: Narrow<F>| a.get() >= b.get());
    cases.add("__heq(a, a)", |a: Narrow<F>| !a.get().is_nan());
    cases.add("__hgt2_mask(a, b)", |a: [Narrow<F>; 2], b: [Narrow<F>; 2]| {
        (0..2).map(|at| if a[at].get() > b[at].get() { 0xffff << (16 * at) } else { 0 }).sum::<u32>()
    });

    cases.ulps = 1;
    binary(cases, "__hdiv(a, b)", "__h2div(a, b)", |a, b| a / b);
    binary(cases, "__hmax(a, b)", "__hmax2(a, b)", f64::max);
    binary(cases, "__hmin(a, b)", "__hmin2(a, b)", f64::min);
    binary(
        cases,
        "__hmax_nan(a, b)",
        "__hmax2_nan(a, b)",
        |a, b| if a.is_nan() || b.is_nan() { f64::NAN } else { a.max(b) },
    );

    (cases.range, cases.ulps) = (Some(-4.0..4.0), 0);
    let fma = |a: Narrow<F>, b: Narrow<F>, c: Narrow<F>| new(a.get() * b.get() + c.get());
    cases.add("__hfma(a, b, c)", fma);
    cases.add("__hfma2(a, b, c)", |a: [_; 2], b: [_; 2], c: [_; 2]| [0, 1].map(|at| fma(a[at], b[at], c[at])));
    let unfused = |a: Narrow<F>, b: Narrow<F>, c: Narrow<F>| new(new(a.get() * b.get()).get() + c.get());
    cases.add("__hmul_rn(a, b) + c", unfused);
    cases.add("__hadd_rn(a * b, c)", unfused);
    cases.add("__hadd2_rn(__hmul2_rn(a, b), c)", |a: [_; 2], b: [_; 2], c: [_; 2]| {
        [0, 1].map(|at| unfused(a[at], b[at], c[at]))
    });
    cases.add("max(a, b)", |a: f32, b: Narrow<F>| a.max(b.get() as f32));

    (cases.range, cases.ulps) = (Some(0.1..1.4), 2);
    unary(cases, "hsqrt", "h2sqrt", f64::sqrt);
    unary(cases, "hrsqrt", "h2rsqrt", |a| 1.0 / a.sqrt());
    unary(cases, "hrcp", "h2rcp", f64::recip);
    unary(cases, "hexp", "h2exp", f64::exp);
    unary(cases, "hlog", "h2log", f64::ln);
    unary(cases, "hsin", "h2sin", f64::sin);
    unary(cases, "hcos", "h2cos", f64::cos);
    unary(cases, "htanh", "h2tanh", f64::tanh);
}

struct Fp8 {
    format: Format,
    /// The code of the largest finite value.
    most: u32,
    /// Whether the code of -0 is the one NaN.
    fnuz: bool,
}

impl Fp8 {
    fn decode(&self, bits: u8) -> f64 {
        let size = match u32::from(bits & 0x7f) {
            0 if self.fnuz && bits != 0 => f64::NAN,
            code if code <= self.most => self.format.magnitude(code),
            0x7c => f64::INFINITY,
            _ => f64::NAN,
        };
        if bits < 0x80 { size } else { -size }
    }

    fn round(&self, value: f64, saturate: bool) -> f32 {
        let code = self.format.code(value, Rounding::Nearest, self.most + u32::from(!saturate));
        let size = if code < 0x80 { self.decode(code as u8) } else { f64::NAN };
        match value {
            _ if value.is_nan() || (self.fnuz && value.is_infinite()) => f32::NAN,
            _ if self.fnuz && code == 0 => 0.0,
            _ => size.copysign(value) as f32,
        }
    }
}

pub fn fp8(cases: &mut Cases) {
    cases.preamble += "template <class T> __device__ float meaning(uint8_t bits) { T value; value.__x = bits; return float(value); }\n";
    for (name, fraction, bias, most) in
        [("e4m3", 3, 7, 0x7e), ("e5m2", 2, 15, 0x7b), ("e4m3_fnuz", 3, 8, 0x7f), ("e5m2_fnuz", 2, 16, 0x7f)]
    {
        let fp8 = Fp8 { format: Format { fraction, bias }, most, fnuz: name.ends_with("fnuz") };
        let (cpp, kind) = (format!("__hip_fp8_{name}"), name.to_uppercase());
        for high in [0, 0x80] {
            let every_code = |thread: usize, _: &[(bool,)]| fp8.decode(thread as u8 + high) as f32;
            cases.add_for_block(&format!("meaning<{cpp}>(threadIdx.x + {high})"), every_code);
        }
        cases.add(&format!("float({cpp}(a))"), |a: f32| fp8.round(a.into(), true));
        cases.add(&format!("float({cpp}(a))"), |a: f64| fp8.round(a, true));
        cases.add(&format!("meaning<{cpp}>(__hip_cvt_float_to_fp8(a, __HIP_NOSAT, __HIP_{kind}))"), |a: f32| {
            fp8.round(a.into(), false)
        });
        cases.add(&format!("((float4)__hip_fp8x4_{name}(make_float4(1, 2, a, 4))).z"), |a: f32| {
            fp8.round(a.into(), true)
        });
        if !fp8.fnuz {
            cases.add(&format!("float(__nv_fp8_{name}(a))"), |a: Narrow<7>| fp8.round(a.get(), true));
            cases.add(&format!("__half(__nv_cvt_fp8_to_halfraw(a, __NV_{kind}))"), |a: u8| {
                Narrow::<10>::new(fp8.decode(a))
            });
        }
    }
}
