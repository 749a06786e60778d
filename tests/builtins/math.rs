//! Math on floats and doubles, and the limits of the number types.

use std::f64::consts::{FRAC_2_SQRT_PI, PI, SQRT_2};

use crate::cases::Cases;
use crate::values::Rounding;

/// By the series whose terms are all positive.
fn erf(x: f64) -> f64 {
    let terms = (0..200).scan(x, |term, n| Some(std::mem::replace(term, *term * 2.0 * x * x / f64::from(2 * n + 3))));
    terms.sum::<f64>() * (-x * x).exp() * FRAC_2_SQRT_PI
}

fn normcdf(x: f64) -> f64 {
    (1.0 + erf(x / SQRT_2)) / 2.0
}

/// Inverts a rising function by bisection.
fn solve(function: fn(f64) -> f64, wanted: f64) -> f64 {
    let halve = |(low, high): (f64, f64), _| {
        let middle = (low + high) / 2.0;
        if function(middle) < wanted { (middle, high) } else { (low, middle) }
    };
    (0..70).fold((-4.0, 4.0), halve).0
}

/// Adds `name` on doubles, and both `name` and its `f` form on floats.
fn unary(cases: &mut Cases, name: &str, reference: fn(f64) -> f64) {
    cases.add(&format!("{name}(a)"), reference);
    cases.add(&format!("{name}(a)"), |a: f32| reference(a.into()) as f32);
    cases.add(&format!("{name}f(a)"), |a: f32| reference(a.into()) as f32);
}

fn binary(cases: &mut Cases, name: &str, reference: fn(f64, f64) -> f64) {
    cases.add(&format!("{name}(a, b)"), reference);
    cases.add(&format!("{name}f(a, b)"), |a: f32, b: f32| reference(a.into(), b.into()) as f32);
}

pub fn exact(cases: &mut Cases) {
    unary(cases, "fabs", f64::abs);
    unary(cases, "floor", f64::floor);
    unary(cases, "ceil", f64::ceil);
    unary(cases, "trunc", f64::trunc);
    unary(cases, "round", f64::round);
    unary(cases, "rint", f64::round_ties_even);
    unary(cases, "nearbyint", f64::round_ties_even);
    binary(cases, "copysign", f64::copysign);
    cases.add("abs(a)", f32::abs);
    cases.add("std::abs(a)", f64::abs);
    cases.add("fmaf(a, b, c)", f32::mul_add);
    cases.add("fma(a, b, c)", f64::mul_add);
    cases.add("__fmaf_rn(a, b, c)", f32::mul_add);
    cases.add("__fadd_rn(a, b)", |a: f32, b: f32| a + b);
    cases.add("__fmul_rn(a, b)", |a: f32, b: f32| a * b);
    cases.add("__fdiv_rn(a, b)", |a: f32, b: f32| a / b);
    cases.add("__frcp_rn(a)", f32::recip);
    cases.add("__fsqrt_rn(a)", f32::sqrt);
    cases.add("__frsqrt_rn(a)", |a: f32| f64::from(a).sqrt().recip() as f32);
    cases.add("__dsqrt_rn(a)", f64::sqrt);
    cases.add("ldexpf(a, b % 16)", |a: f32, b: i32| a * 2f32.powi(b % 16));
    cases.add("isnan(a)", f32::is_nan);
    cases.add("isinf(a)", f32::is_infinite);
    cases.add("std::isfinite(a)", f64::is_finite);
    cases.add("signbit(a)", f32::is_sign_negative);

    // Either zero may be the larger.
    cases.ulps = 1;
    binary(cases, "fmax", f64::max);
    binary(cases, "fmin", f64::min);
    cases.add("max(a, b)", f32::max);
    cases.add("min(a, b)", |a: f32, b: f64| b.min(a.into()));
    cases.add("fmax(a, b)", |a: f32, b: f64| b.max(a.into()));

    (cases.range, cases.ulps) = (Some(-3.0..3.0), 0);
    cases.add("__saturatef(a)", |a: f32| a.clamp(0.0, 1.0));
    // These are never fused, with each other or with a plain operator.
    cases.add("__fmul_rn(a, b) + c", |a: f32, b: f32, c: f32| a * b + c);
    cases.add("__fadd_rn(a * b, c)", |a: f32, b: f32, c: f32| a * b + c);
    cases.add("__fsub_rn(__fmul_rn(a, b), c)", |a: f32, b: f32, c: f32| a * b - c);
    cases.add("__dmul_rn(a, b) + c", |a: f64, b: f64, c: f64| a * b + c);
    cases.add("__dadd_rn(a * b, c)", |a: f64, b: f64, c: f64| a * b + c);
    cases.add("__dsub_rn(a * b, c)", |a: f64, b: f64, c: f64| a * b - c);
    cases.add("lrintf(a * 64)", |a: f32| (a * 64.0).round_ties_even() as i64);
    cases.range = Some(-1e4..1e4);
    for (suffix, rounding) in Rounding::ALL {
        cases.add(&format!("__float2int_{suffix}(a)"), |a: f32| rounding.to_whole(a.into()) as i32);
        cases.add(&format!("__float2uint_{suffix}(fabsf(a))"), |a: f32| rounding.to_whole(a.abs().into()) as u32);
        cases.add(&format!("__double2ll_{suffix}(a)"), |a: f64| rounding.to_whole(a) as i64);
    }
    cases.add("__int2float_rn(a)", |a: i32| a as f32);
    cases.add("__ull2double_rn(a)", |a: u64| a as f64);
    cases.add("__double2float_rn(a)", |a: f64| a as f32);
}

pub fn rounded(cases: &mut Cases) {
    (cases.range, cases.ulps) = (Some(-4.0..4.0), 6);
    cases.preamble += "__device__ float tangent(float a) { float s, c; sincosf(a, &s, &c); return s / c; }\n";
    cases.preamble += "__device__ float fast_tangent(float a) { float s, c; __sincosf(a, &s, &c); return s / c; }\n";
    cases.add("tangent(a)", f32::tan);
    unary(cases, "exp", f64::exp);
    unary(cases, "exp2", f64::exp2);
    unary(cases, "exp10", |a| 10f64.powf(a));
    unary(cases, "expm1", f64::exp_m1);
    unary(cases, "sin", f64::sin);
    unary(cases, "cos", f64::cos);
    unary(cases, "tan", f64::tan);
    unary(cases, "sinh", f64::sinh);
    unary(cases, "cosh", f64::cosh);
    unary(cases, "tanh", f64::tanh);
    unary(cases, "atan", f64::atan);
    unary(cases, "cbrt", f64::cbrt);
    binary(cases, "atan2", f64::atan2);
    binary(cases, "hypot", f64::hypot);
    cases.add("norm3df(a, b, c)", |a: f32, b: f32, c: f32| a.hypot(b).hypot(c));
    cases.add("sinpif(a)", |a: f32| (f64::from(a) * PI).sin() as f32);
    cases.add("cospif(a)", |a: f32| (f64::from(a) * PI).cos() as f32);
    cases.add("erff(a)", |a: f32| erf(a.into()) as f32);
    cases.add("(float)erf(a)", |a: f64| erf(a) as f32);
    cases.add("(float)normcdf(a)", |a: f64| normcdf(a) as f32);
    cases.add("sqrt(a)", |a: u16| f64::from(a).sqrt());
    cases.add("pow(a, 3)", |a: f32| a.powi(3));

    cases.range = Some(0.0..20.0);
    unary(cases, "log", f64::ln);
    unary(cases, "log2", f64::log2);
    unary(cases, "log10", f64::log10);
    unary(cases, "log1p", f64::ln_1p);
    unary(cases, "sqrt", f64::sqrt);
    unary(cases, "rsqrt", |a| 1.0 / a.sqrt());
    binary(cases, "pow", f64::powf);
    binary(cases, "fmod", |a, b| a % b);

    cases.range = Some(-0.99..0.99);
    unary(cases, "asin", f64::asin);
    unary(cases, "acos", f64::acos);
    cases.add("normcdff(a)", |a: f32| normcdf(a.into()) as f32);
    cases.add("erfinvf(a)", |a: f32| solve(erf, a.into()) as f32);
    cases.add("normcdfinvf(fabsf(a))", |a: f32| solve(normcdf, a.abs().into()) as f32);

    // The fast forms, away from the zeros near which only their absolute error is small.
    (cases.range, cases.ulps) = (Some(1.9..2.8), 64);
    cases.add("fast_tangent(a)", f32::tan);
    cases.add("__expf(a)", f32::exp);
    cases.add("__logf(a)", f32::ln);
    cases.add("__sinf(a)", f32::sin);
    cases.add("__cosf(a)", f32::cos);
    cases.add("__powf(a, b)", f32::powf);
    cases.add("__fdividef(a, b)", |a: f32, b: f32| a / b);
}

pub fn constants(cases: &mut Cases) {
    use std::f64::consts as real;

    cases.preamble += "#include <math_constants.h>\n#include <hip/hip_math_constants.h>\n#include <limits>\n";
    macro_rules! constants {
        ($($cpp:literal: $value:expr),* $(,)?) => { $(cases.add($cpp, |_: bool| $value);)* };
    }
    constants! {
        "FLT_MAX": f32::MAX, "FLT_MIN": f32::MIN_POSITIVE, "FLT_EPSILON": f32::EPSILON, "FLT_TRUE_MIN": f32::from_bits(1),
        "DBL_MAX": f64::MAX, "DBL_MIN": f64::MIN_POSITIVE, "DBL_EPSILON": f64::EPSILON, "DBL_TRUE_MIN": f64::from_bits(1),
        "INFINITY": f32::INFINITY, "NAN": f32::NAN, "HUGE_VAL": f64::INFINITY,
        "M_E": real::E, "M_LOG2E": real::LOG2_E, "M_LOG10E": real::LOG10_E, "M_LN2": real::LN_2, "M_LN10": real::LN_10,
        "M_PI": PI, "M_PI_2": real::FRAC_PI_2, "M_PI_4": real::FRAC_PI_4, "M_1_PI": real::FRAC_1_PI,
        "M_2_PI": real::FRAC_2_PI, "M_2_SQRTPI": FRAC_2_SQRT_PI, "M_SQRT2": SQRT_2, "M_SQRT1_2": real::FRAC_1_SQRT_2,
        "CUDART_PI_F": PI as f32, "CUDART_L2E": real::LOG2_E, "CUDART_INF_F": f32::INFINITY, "HIP_LN2": real::LN_2,
        "INT_MIN": i64::from(i32::MIN), "INT_MAX": i64::from(i32::MAX), "UINT_MAX": u64::from(u32::MAX),
        "INT64_MIN": i64::MIN, "LLONG_MAX": i64::MAX, "SIZE_MAX": u64::MAX, "SHRT_MIN": -32768i64, "UINT8_MAX": 255u64,
        "std::numeric_limits<float>::lowest()": f32::MIN, "std::numeric_limits<double>::min()": f64::MIN_POSITIVE,
        "std::numeric_limits<float>::infinity()": f32::INFINITY, "std::numeric_limits<int8_t>::min()": -128i64,
        "std::numeric_limits<int64_t>::max()": i64::MAX, "std::numeric_limits<uint64_t>::max()": u64::MAX,
        "std::numeric_limits<__half>::max()": 65504f32, "std::numeric_limits<__half>::epsilon()": 2f32.powi(-10),
        "std::numeric_limits<__nv_bfloat16>::lowest()": f32::from_bits(0xff7f_0000),
    }
}
