//! Arithmetic, casts and the methods of numbers, at every width.

#![allow(
    clippy::unnecessary_cast,
    clippy::cast_abs_to_unsigned,
    clippy::cast_nan_to_int,
    clippy::excessive_precision,
    reason = "they are under test"
)]

use hipkern::inspect::Emit;
use hipkern::prelude::*;

use crate::differential::cases;
use crate::support::{Outcome, Trial, target, tests};

pub fn tests() -> Vec<Trial> {
    let mut all: Vec<Trial> = cases! {
        narrow_integers: 184;
        wide_integers: 184;
        huge_integers: 92;
        signed_and_unsigned: 42;
        shifts: 9;
        casts_between_integers: 10;
        casts_from_floats: 24;
        casts_to_floats: 12;
        literals: 16;
        exact_floats::<f32>: 32;
        exact_floats::<f64>: 32;
        exact_floats::<f16>: 32;
        exact_floats::<bf16>: 32;
        neighbours::<f32>: 9;
        neighbours::<f64>: 9;
        neighbours::<f16>: 9;
        neighbours::<bf16>: 9;
        inverses::<f32>: 4, within 6;
        inverses::<f64>: 4, within 6;
        nothing_is_fused: 4;
        zeros_keep_their_sign: 36;
        transcendentals::<f32>: 21, within 6;
        transcendentals::<f64>: 21, within 6;
        transcendentals::<f16>: 21, within 1;
    };
    all.extend(tests![Hiprtc: amd_corrects_its_square_root]);
    all
}

/// Both halves of a 128-bit number count.
#[hip_device]
fn word<T: Int>(x: T) -> u64 {
    if T::BITS == 128 { x.as_u64() ^ (x >> 64).as_u64().rotate_left(17) } else { x.as_u64() }
}

#[hip_device]
fn checked<T: Int>(x: Option<T>) -> u64 {
    match x {
        Some(x) => word(x),
        None => 0x5555,
    }
}

#[hip_device]
fn flagged<T: Int>((x, flag): (T, bool)) -> u64 {
    word(x) ^ ((flag as u64) << 40)
}

#[hip_device]
#[rustfmt::skip]
fn integer<T: Int>(a: T, b: T, n: u32) -> [u64; 46] {
    let divisor = if a.checked_div(b).is_some() { b } else { T::ONE };
    let mut x = a;
    x += b; x *= b; x -= a; x ^= b; x <<= n; x |= a & b; x >>= n / 3; x &= !b;
    [
        word(a + b), word(a - b), word(a * b), word(a / divisor), word(a % divisor), word(!a), word(a << n),
        word(a >> n), word((a + b) >> 1), word(x), (a < b) as u64, (a + b >= a) as u64, word(a.min(b)), word(a.max(b)),
        word(a.clamp(b.min(x), b.max(x))), word(a.wrapping_neg()), word(a.wrapping_mul(b)), word(a.wrapping_shl(n)),
        word(a.wrapping_shr(n)), word(a.wrapping_pow(n)), word(a.saturating_add(b)), word(a.saturating_sub(b)),
        word(a.saturating_mul(b)), checked(a.checked_add(b)), checked(a.checked_sub(b)), checked(a.checked_mul(b)),
        checked(a.checked_div(b)), checked(a.checked_rem(b)), flagged(a.overflowing_add(b)),
        flagged(a.overflowing_sub(b)), flagged(a.overflowing_mul(b)), word(a.div_euclid(divisor)),
        word(a.rem_euclid(divisor)), word(a.mul_high(b)), a.count_ones().into(), a.count_zeros().into(),
        a.leading_zeros().into(), a.trailing_zeros().into(), a.leading_ones().into(), a.trailing_ones().into(),
        word(a.rotate_left(n)), word(a.rotate_right(n)), word(a.swap_bytes()), word(a.reverse_bits()),
        a.max(T::ONE).ilog2().into(), word(T::MIN ^ T::MAX >> 1),
    ]
}

#[hip_device]
fn both<A: Int, B: Int>(a: u64, b: u64, c: u64, results: &mut [u64]) {
    let (first, second) = results.split_at_mut(46);
    first.copy_from_slice(&integer(A::wrap(a), A::wrap(b), c as u32));
    second.copy_from_slice(&integer(B::wrap(a), B::wrap(b), c as u32));
}

#[hip_device]
fn narrow_integers(a: u64, b: u64, c: u64) -> [u64; 184] {
    let mut results = [0; 184];
    both::<i8, u8>(a, b, c, &mut results[..92]);
    both::<i16, u16>(a, b, c, &mut results[92..]);
    results
}

#[hip_device]
fn wide_integers(a: u64, b: u64, c: u64) -> [u64; 184] {
    let mut results = [0; 184];
    both::<i32, u32>(a, b, c, &mut results[..=91]);
    both::<i64, usize>(a, b, c, &mut results[92..184]);
    results
}

#[hip_device]
fn huge_integers(a: u64, b: u64, c: u64) -> [u64; 92] {
    let (x, y) = ((a as u128) << 64 | c as u128, b as i64 as u128);
    let mut results = [0; 92];
    results[..46].copy_from_slice(&integer(x, y, c as u32));
    results[46..].copy_from_slice(&integer(y as i128, x as i128 >> (c % 128), c as u32));
    results
}

macro_rules! signs {
    ($($name:ident: $signed:ty, $unsigned:ty;)*) => {$(
        #[hip_device]
        #[rustfmt::skip]
        fn $name(a: u64, b: u64) -> [u64; 14] {
            let (x, y, p, q) = (a as $signed, b as $signed, a as $unsigned, b as $unsigned);
            [
                -x as u64, x.abs() as u64, x.wrapping_abs() as u64, (x.signum() + y.pow(3)) as u64, x.unsigned_abs() as u64,
                x.abs_diff(y) as u64, x.is_negative() as u64, x.is_positive() as u64, p.abs_diff(q) as u64,
                p.div_ceil(q.max(1)) as u64, p.next_multiple_of(q.max(1)) as u64, p.is_multiple_of(q) as u64,
                p.is_power_of_two() as u64, p.next_power_of_two() as u64,
            ]
        }
    )*};
}
signs! { signs_8: i8, u8; signs_32: i32, u32; signs_64: isize, u64; }

#[hip_device]
fn signed_and_unsigned(a: u64, b: u64, _: u64) -> [u64; 42] {
    let mut results = [0; 42];
    for (to, from) in results.chunks_exact_mut(14).zip([signs_8(a, b), signs_32(a, b), signs_64(a, b)]) {
        to.copy_from_slice(&from);
    }
    results
}

#[hip_device]
#[rustfmt::skip]
fn shifts(a: u64, b: u64, _: u64) -> [u64; 9] {
    let (mut small, by) = (a as u8, &(b as i8));
    small <<= b;
    [
        small as u64, (a as i16 >> by) as u64, ((a as u32) << b as i64) as u64, a >> b as u8, 1 << b, (1 << b) as u64,
        (a as u16 * b as u16 / 3) as u64, ((a as u8 + b as u8) / 2) as u64, (!(a as u8) >> 4) as u64,
    ]
}

#[hip_device]
#[rustfmt::skip]
fn casts_between_integers(a: u64, b: u64, _: u64) -> [u64; 10] {
    let (p, q) = (a < b, a & 1 == 1);
    [
        a as i8 as u64, a as u8 as i8 as u32 as u64, a as i32 as u16 as i64 as u64, a as i16 as i128 as u64,
        (p & q) as u64, (p ^ !q) as u64, (p | q) as i8 as u64, u64::from(a as u16), i64::from(a as i8) as u64,
        ((a as u128 * b as u128) >> 64) as u64,
    ]
}

#[hip_device]
#[rustfmt::skip]
fn casts_from_floats(a: u64, _: u64, _: u64) -> [u64; 24] {
    let (x, y) = (f32::from_bits(a as u32), f64::from_bits(a));
    [
        x as i8 as u64, x as u8 as u64, x as i16 as u64, x as u16 as u64, x as i32 as u64, x as u32 as u64,
        x as i64 as u64, x as u64, x as usize as u64, word(x as i128), word(x as u128), bits(x as f64),
        y as i8 as u64, y as u8 as u64, y as i16 as u64, y as u16 as u64, y as i32 as u64, y as u32 as u64,
        y as i64 as u64, y as u64, y as isize as u64, word(y as i128), word(y as u128), bits(y as f32),
    ]
}

#[hip_device]
#[rustfmt::skip]
fn casts_to_floats(a: u64, _: u64, _: u64) -> [u64; 12] {
    let x = f32::from_bits(a as u32);
    [
        bits(a as f32), bits(a as i64 as f32), bits(a as u32 as f32), bits(a as i8 as f32), bits(a as f64),
        bits(a as i64 as f64), bits(f64::from(a as i32)), bits(f16::from_f32(x)), bits(bf16::from_f32(x)),
        bits(f32::from(f16::from_bits(a as u16))), bits(f16::from(a as u8)), bits(bf16::of(f64::from_bits(a))),
    ]
}

#[hip_device]
#[rustfmt::skip]
fn literals(a: u64, _: u64, _: u64) -> [u64; 16] {
    let late = 0.1;
    let single: f32 = late;
    let lone = 0.1;
    [
        3000000000 as u64, -(1) as i64 as u64, !0 as u64, { 5000000000 } as u64, bits(0.1 as f32), bits(single),
        bits(lone), (-128i8 ^ a as i8) as u64, (-2147483648 ^ a as i32) as u64, (i64::MIN ^ a as i64) as u64,
        word(i128::MIN + 7), b'a' as u64, f32::NAN as u64, f32::from_bits(0x7fc0_1234).to_bits() as u64,
        bits(-0.0f32) ^ bits(f64::NEG_INFINITY), bits(1.00000017881393432617187499f32) ^ bits(1e-45f32),
    ]
}

/// Rust does not say which NaN an operation gives.
#[hip_device]
pub fn bits<T: Float>(x: T) -> u64 {
    if x.is_nan() { 0x7777 } else { x.to_bits().as_u64() }
}

#[hip_device]
#[rustfmt::skip]
fn exact_floats<T: Float>(a: u64, b: u64, c: u64) -> [u64; 32] {
    let [x, y, z] = [T::from_bits(T::Bits::wrap(a)), T::from_bits(T::Bits::wrap(b)), T::from_bits(T::Bits::wrap(c))];
    // Nor does it say which zero is the lesser, or what a signalling NaN does.
    let (p, q) = (x + T::ZERO, y + T::ZERO);
    let mut total = x;
    total += y; total *= z; total -= x; total /= y; total %= z;
    let order = (x < y) as u64 | ((x <= y) as u64) << 1 | ((x == y) as u64) << 2 | ((x != y) as u64) << 3;
    [
        bits(x + y), bits(x - y), bits(x * y), bits(x / y), bits(x % y), bits(-x), bits(total), order, bits(p.min(q)),
        bits(p.max(q)), bits(x.abs()), bits(x.signum()), bits(x.copysign(y)), bits(x.floor()), bits(x.ceil()),
        bits(x.round()), bits(x.round_ties_even()), bits(x.trunc()), bits(x.fract()), bits(x.recip()), bits(x.sqrt()),
        bits(x.mul_add(y, z)), bits(x.rem_euclid(y)), bits(x.clamp(-T::ONE, T::of(2.5))), bits(x.powi(c as i32 % 5)),
        x.is_finite() as u64, x.is_infinite() as u64, x.is_sign_negative() as u64, bits(x.to_f32()), bits(x.to_f64()),
        bits(x.to_degrees()), bits(x.to_radians()),
    ]
}

#[hip_device]
fn nothing_is_fused(a: u64, b: u64, _: u64) -> [u64; 4] {
    let (x, y, p, q) = (f32::from_bits(a as u32), f32::from_bits(b as u32), f64::from_bits(a), f64::from_bits(b));
    let (h, g) = (f16::from_f32(x), f16::from_f32(y));
    [bits(x * y + x), bits(p * q - p), bits(h * g + h), bits(x * x - y * y)]
}

#[hip_device]
#[rustfmt::skip]
fn through_zero<T: Float>(is_negative: bool) -> [u64; 12] {
    let x = if is_negative { -T::ZERO } else { T::ZERO };
    [
        bits(x.exp_m1()), bits(x.ln_1p()), bits(x.sin()), bits(x.tan()), bits(x.asin()), bits(x.atan()), bits(x.sinh()),
        bits(x.tanh()), bits(x.cbrt()), bits(x.sqrt()), bits(x.atan2(T::ONE)), bits(x.powf(T::of(3.0))),
    ]
}

#[hip_device]
fn zeros_keep_their_sign(a: u64, _: u64, _: u64) -> [u64; 36] {
    let mut results = [0; 36];
    results[..12].copy_from_slice(&through_zero::<f32>(a & 1 == 1));
    results[12..24].copy_from_slice(&through_zero::<f64>(a & 1 == 1));
    results[24..].copy_from_slice(&through_zero::<f16>(a & 1 == 1));
    results
}

#[hip_device]
#[rustfmt::skip]
fn transcendentals<T: Float>(a: u64, b: u64, _: u64) -> [u64; 21] {
    let (x, y) = (T::from_bits(T::Bits::wrap(a)), T::from_bits(T::Bits::wrap(b)));
    [
        bits(x.exp()), bits(x.exp2()), bits(x.exp_m1()), bits(x.ln()), bits(x.ln_1p()), bits(x.log2()), bits(x.log10()),
        bits(x.sin()), bits(x.cos()), bits(x.tan()), bits(x.asin()), bits(x.acos()), bits(x.atan()), bits(x.sinh()),
        bits(x.cosh()), bits(x.tanh()), bits(x.cbrt()), bits(x.hypot(y)), bits(x.powf(y)), bits(x.atan2(y)),
        bits(x.sin_cos().1),
    ]
}

#[hip_device]
fn neighbours<T: Float>(a: u64, b: u64, _: u64) -> [u64; 9] {
    let [x, y] = [a, b].map(|word| T::from_bits(T::Bits::wrap(word)));
    let numbers = [x.next_up(), x.next_down(), x.div_euclid(y), x.midpoint(y), T::PI * x, T::LN_2].map(bits);
    let [up, down, quotient, middle, turn, constant] = numbers;
    let turned = u32::from_be_bytes((a as u32).to_le_bytes()) + T::MANTISSA_DIGITS;
    [up, down, quotient, middle, turn, constant, x.is_normal().into(), x.is_subnormal().into(), turned.into()]
}

#[hip_device]
fn inverses<T: Float>(a: u64, b: u64, _: u64) -> [u64; 4] {
    let [x, y] = [a, b].map(|word| T::from_bits(T::Bits::wrap(word)));
    [x.asinh(), x.acosh(), x.atanh(), x.log(y)].map(bits)
}

#[hip_kernel]
fn root(x: &mut [f32]) {
    x[0] = x[0].sqrt();
}

/// The instruction alone may be 1 ulp off. An emulator's is not, so the code is read instead.
fn amd_corrects_its_square_root() -> Outcome {
    let isa = root::kernel().emit(&target("gfx90a"), Emit::Isa)?;
    assert!(isa.contains("v_fma"), "{isa}");
    Ok(())
}
