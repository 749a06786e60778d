//! Arithmetic that GPUs have instructions for, and the standard library lacks.

use half::{bf16, f16};

use super::{Float, Int};

unsafe extern "C" {
    /// Every platform's C library has it, and it is defined for every argument.
    #[link_name = "erf"]
    safe fn erf_of_c(x: f64) -> f64;
}

/// [`f16`](struct@f16) or [`bf16`].
///
/// [`packed_add`](fn@packed_add) has an example.
pub trait Half: Float {}
impl Half for f16 {}
impl Half for bf16 {}

/// `i8` or `u8`.
///
/// [`dot4`](fn@dot4) has an example.
pub trait Byte: Int + Into<i32> {}
impl Byte for i8 {}
impl Byte for u8 {}

fn each<T: Copy>(a: [T; 2], b: [T; 2], operation: fn(T, T) -> T) -> [T; 2] {
    [operation(a[0], b[0]), operation(a[1], b[1])]
}

/// `a * b + c`, rounded once. Mirrors `fused` in `hipkern/rust/arithmetic.h`, which says how.
fn fused<T: Half>(a: T, b: T, c: T) -> T {
    let product = a.to_f64() * b.to_f64();
    let sum = product + c.to_f64();
    let part = sum - product;
    let lost = (product - (sum - part)) + (c.to_f64() - part);
    let near = sum as f32;
    let rest = (sum - f64::from(near)) + lost;
    T::from_f32(match near {
        _ if near.to_bits() % 2 == 1 || !near.is_finite() => near,
        _ if rest > 0.0 => near.next_up(),
        _ if rest < 0.0 => near.next_down(),
        _ => near,
    })
}

functions! { "arithmetic":
    /// `1 / x.sqrt()`, within 2 ulps.
    ///
    /// Like the other arithmetic here, it works on the host too:
    ///
    /// ```
    /// use hipkern::prelude::*;
    ///
    /// #[hip_device]
    /// fn gelu(x: f32) -> f32 {
    ///     0.5 * x * (1.0 + gpu::erf(x * gpu::rsqrt(2.0)))
    /// }
    ///
    /// assert!((gelu(1.0) - 0.841_345).abs() < 1e-6);
    /// ```
    fn rsqrt[T: Float](x: T) -> T { T::of(x.to_f64().sqrt().recip()) };
    /// The error function.
    fn erf[T: Float](x: T) -> T { T::of(erf_of_c(x.to_f64())) };
    /// `x.exp2()` in one instruction, within 2 ulps. A subnormal result may be 0. For `f64` it is the ordinary one.
    fn fast_exp2[T: Float](x: T) -> T { x.exp2() };
    /// `x.exp()` by way of [`fast_exp2`], within `2 + 1.2 * x.abs()` ulps.
    fn fast_exp[T: Float](x: T) -> T { x.exp() };
    /// `x.recip()` in one instruction, within 2 ulps. A subnormal argument or result may count as 0.
    fn fast_recip(x: f32) -> f32 { x.recip() };
    /// `x.tanh()` within 0.0005, and on NVIDIA in one instruction.
    fn fast_tanh(x: f32) -> f32 { x.tanh() };

    /// `sum` plus the products of four pairs of bytes. It wraps.
    ///
    /// ```
    /// use hipkern::prelude::*;
    ///
    /// #[hip_device]
    /// fn dot<W: gpu::Byte>(pixels: &[[u8; 4]], weights: &[[W; 4]]) -> i32 {
    ///     pixels.iter().zip(weights).fold(0, |sum, (a, b)| gpu::dot4(*a, *b, sum))
    /// }
    ///
    /// assert_eq!(dot(&[[200, 10, 3, 0], [1; 4]], &[[1i8, -2, 3, 4], [-1; 4]]), 200 - 20 + 9 - 4);
    /// ```
    fn dot4[A: Byte, B: Byte](a: [A; 4], b: [B; 4], sum: i32) -> i32 {
        a.into_iter().zip(b).fold(sum, |sum, (a, b)| sum.wrapping_add(a.into() * b.into()))
    };

    /// Two sums, in one instruction where the device has that.
    ///
    /// ```
    /// use hipkern::prelude::*;
    ///
    /// #[hip_device]
    /// fn bias_and_relu<T: gpu::Half>(x: [T; 2], bias: [T; 2]) -> [T; 2] {
    ///     gpu::packed_max(gpu::packed_add(x, bias), [T::ZERO; 2])
    /// }
    ///
    /// let x = [1.5, -3.0].map(f16::from_f32);
    /// assert_eq!(bias_and_relu(x, [f16::ONE; 2]).map(f16::to_f32), [2.5, 0.0]);
    /// ```
    fn packed_add[T: Half](a: [T; 2], b: [T; 2]) -> [T; 2] { each(a, b, T::add) };
    /// Two differences, likewise.
    fn packed_sub[T: Half](a: [T; 2], b: [T; 2]) -> [T; 2] { each(a, b, T::sub) };
    /// Two products, likewise.
    fn packed_mul[T: Half](a: [T; 2], b: [T; 2]) -> [T; 2] { each(a, b, T::mul) };
    /// Two minima, likewise. NaN is passed over.
    fn packed_min[T: Half](a: [T; 2], b: [T; 2]) -> [T; 2] { each(a, b, Float::min) };
    /// Two maxima, likewise. NaN is passed over.
    fn packed_max[T: Half](a: [T; 2], b: [T; 2]) -> [T; 2] { each(a, b, Float::max) };
    /// `a * b + c` twice, each rounded once. For `bf16` on AMD, that takes `f64` arithmetic.
    fn packed_mul_add[T: Half](a: [T; 2], b: [T; 2], c: [T; 2]) -> [T; 2] { [0, 1].map(|at| fused(a[at], b[at], c[at])) };
}
