//! Conversions that name a direction, the sign of zero, and names that macros paste together.

use std::cmp::Ordering;

use crate::cases::Cases;
use crate::values::{Narrow, Rounding, Value};

/// Of `nearest` and its two neighbours, the one that `rounding` gives. `side` compares `nearest` with the exact value.
fn directed<T>(rounding: Rounding, is_negative: bool, side: Ordering, [below, nearest, above]: [T; 3]) -> T {
    match (rounding, is_negative, side) {
        (Rounding::Down, _, Ordering::Greater) | (Rounding::Zero, false, Ordering::Greater) => below,
        (Rounding::Up, _, Ordering::Less) | (Rounding::Zero, true, Ordering::Less) => above,
        _ => nearest,
    }
}

fn to_f32(whole: i128, rounding: Rounding) -> f32 {
    let nearest = whole as f32;
    directed(rounding, whole < 0, (nearest as i128).cmp(&whole), [nearest.next_down(), nearest, nearest.next_up()])
}

fn to_f64(whole: i128, rounding: Rounding) -> f64 {
    let nearest = whole as f64;
    directed(rounding, whole < 0, (nearest as i128).cmp(&whole), [nearest.next_down(), nearest, nearest.next_up()])
}

/// Rounding twice in one direction is rounding once. To nearest, the odd one of two doubles stands for all between them.
fn to_narrow<const F: u32>(whole: i128, rounding: Rounding) -> Narrow<F> {
    let [low, high] = [Rounding::Down, Rounding::Up].map(|rounding| to_f64(whole, rounding));
    let odd = if low.to_bits() % 2 == 1 { low } else { high };
    Narrow::rounded(if rounding == Rounding::Nearest { odd } else { to_f64(whole, rounding) }, rounding)
}

/// Adds the conversion on any values, and on smaller ones, which are more often in a narrow type's range.
fn from<T: Value + Into<i128>, R: Value>(cases: &mut Cases, name: &str, reference: fn(i128, Rounding) -> R) {
    for (suffix, rounding) in Rounding::ALL {
        cases.add(&format!("__{name}_{suffix}(a)"), |a: T| reference(a.into(), rounding));
        if size_of::<R>() == 2 && size_of::<T>() > 2 {
            cases.add(&format!("__{name}_{suffix}(a % 80000)"), |a: T| reference(a.into() % 80000, rounding));
        }
    }
}

pub fn to_wide(cases: &mut Cases) {
    from::<i32, _>(cases, "int2float", to_f32);
    from::<u32, _>(cases, "uint2float", to_f32);
    from::<i64, _>(cases, "ll2float", to_f32);
    from::<u64, _>(cases, "ull2float", to_f32);
    from::<i64, _>(cases, "ll2double", to_f64);
    from::<u64, _>(cases, "ull2double", to_f64);
    for (suffix, rounding) in Rounding::ALL {
        // The factors reach beyond the largest float, and below the least.
        for factor in [1.0, 1e30, 1e-40] {
            cases.add(&format!("__double2float_{suffix}(a * {factor:e})"), |a: f64| {
                let exact = a * factor;
                let nearest = exact as f32;
                let side = f64::from(nearest).partial_cmp(&exact).unwrap_or(Ordering::Equal);
                directed(rounding, exact < 0.0, side, [nearest.next_down(), nearest, nearest.next_up()])
            });
        }
    }
}

pub fn to_narrow_floats<const F: u32>(cases: &mut Cases) {
    let name = if F == 10 { "half" } else { "bfloat16" };
    from::<i16, _>(cases, &format!("short2{name}"), to_narrow::<F>);
    from::<u16, _>(cases, &format!("ushort2{name}"), to_narrow::<F>);
    from::<i32, _>(cases, &format!("int2{name}"), to_narrow::<F>);
    from::<u32, _>(cases, &format!("uint2{name}"), to_narrow::<F>);
    from::<i64, _>(cases, &format!("ll2{name}"), to_narrow::<F>);
    from::<u64, _>(cases, &format!("ull2{name}"), to_narrow::<F>);
}

pub fn zeros(cases: &mut Cases) {
    for name in ["expm1", "log1p", "std::expm1", "std::log1p"] {
        cases.add(&format!("{name}(copysign(0.0, a))"), |a: f64| 0f64.copysign(a));
        cases.add(&format!("{name}(copysignf(0.0f, a))"), |a: f32| 0f32.copysign(a));
        cases.add(&format!("{name}f(copysignf(0.0f, a))"), |a: f32| 0f32.copysign(a));
        cases.add(&format!("{name}(-0.0)"), |_: bool| -0f64);
        cases.add(&format!("{name}(0)"), |_: bool| 0f64);
    }
}

/// The program's text names nothing that brings in a part of the prelude.
pub fn pasted(cases: &mut Cases) {
    cases.preamble += "
        #define ROUNDED(op, mode) __f##op##_##mode
        #define JOINED(a, b) a##b
        #define JOIN(a, b) JOINED(a, b)
        #define LANES 4
    ";
    cases.add("JOIN(__, popc)(a)", u32::count_ones);
    cases.add("JOIN(exp, m1)(copysign(0.0, a))", |a: f64| 0f64.copysign(a));
    cases.add_for_wave("JOIN(JOIN(__, sh), fl_xor_sync)(0xffffffff, a, 1)", |lane, wave: &[u32]| wave[lane ^ 1]);
    cases.range = Some(-3.0..3.0);
    cases.add("(JOIN(make_float, LANES)(a, a, a, a) * b).w", |a: f32, b: f32| a * b);
    cases.add("ROUNDED(add, rn)(ROUNDED(mul, rn)(a, b), c)", |a: f32, b: f32, c: f32| a * b + c);
}
