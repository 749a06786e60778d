//! `num_complex::Complex`. Its arithmetic rounds as on the host.

use num_complex::Complex;

use crate::rust::rivals::ByRef;
use crate::{Float, Number};

device_type!([T] Complex<T>, "Complex", re: T, im: T);

operators!([T: Number] Complex<T>: Neg);
operators!([T: Number] Complex<T>, Complex<T>: Add Sub);
operators!([T: Number] Complex<T>, Complex<T>: Mul => Complex<T> = by!(product<T>));
operators!([T: Number] Complex<T>, Complex<T>: Div => Complex<T> = by!(quotient<T>));
operators!([T: Number] Complex<T>, T: Mul Div);
operators!([T: Number] Complex<T>, T: Add => Complex<T> = by!(plus_real<T>), assigned by by!(add<T>), by!(add_from<T>));
operators!([T: Number] Complex<T>, T: Sub => Complex<T> = by!(minus_real<T>), assigned by by!(subtract<T>), by!(subtract_from<T>));
operators!([T: Number] T, Complex<T>: Mul);
operators!([T: Number] T, Complex<T>: Add => Complex<T> = by!(real_plus<T>));
operators!([T: Number] T, Complex<T>: Sub => Complex<T> = by!(real_minus<T>));
operators!([T: Number] T, Complex<T>: Div => Complex<T> = by!(real_over<T>));

/// The twins of its methods.
pub trait ComplexTwins<T: Number>: crate::types::Value + Sized {
    twins! {
        fn new_needs_hip_device(_: T, _: T) -> Self = by!(new<T>);
        fn from_needs_hip_device(_: T) -> Self = by!(real<T>);
        fn i_needs_hip_device() -> Self = by!(i<T>);
        fn cis_needs_hip_device(_: T) -> Self where [T: Float] = by!(cis<T>);
        fn from_polar_needs_hip_device(_: T, _: T) -> Self where [T: Float] = by!(from_polar<T>);
        fn to_polar_needs_hip_device(self) -> (T, T) where [T: Float] = by!(to_polar<T>);
        fn norm_needs_hip_device(self) -> T where [T: Float] = by!(norm<T>);
        fn arg_needs_hip_device(self) -> T where [T: Float] = by!(arg<T>);
        fn exp_needs_hip_device(self) -> Self where [T: Float] = by!(exp<T>);
        fn ln_needs_hip_device(self) -> Self where [T: Float] = by!(ln<T>);
        fn sqrt_needs_hip_device(self) -> Self where [T: Float] = by!(sqrt<T>);
        fn is_nan_needs_hip_device(self) -> bool where [T: Float] = by!(is_nan<T>);
        fn is_finite_needs_hip_device(self) -> bool where [T: Float] = by!(is_finite<T>);
    }
    twins! {
        as Self, ByRef:
        fn norm_sqr_needs_hip_device(&self) -> T = by!(norm_sqr<T>);
        fn scale_needs_hip_device(&self, _: T) -> Self = by!(scale<T>);
        fn unscale_needs_hip_device(&self, _: T) -> Self = by!(unscale<T>);
        fn l1_norm_needs_hip_device(&self) -> T where [T: Float] = by!(l1_norm<T>);
        fn conj_needs_hip_device(&self) -> Self where [T: Float] = by!(conj<T>);
        fn inv_needs_hip_device(&self) -> Self where [T: Float] = by!(inv<T>);
    }
}

impl<T: Number> ComplexTwins<T> for Complex<T> {}

stand_ins! {
    fn new[T: Number](re: T, im: T) -> [T; 2] { [re, im] }
    fn real[T: Number](re: T) -> [T; 2] { [re, T::ZERO] }
    fn i[T: Number]() -> [T; 2] { [T::ZERO, T::ONE] }
    fn norm_sqr[T: Number](z: [T; 2]) -> T { z[0] * z[0] + z[1] * z[1] }
    fn scale[T: Number](z: [T; 2], by: T) -> [T; 2] { [z[0] * by, z[1] * by] }
    fn unscale[T: Number](z: [T; 2], by: T) -> [T; 2] { [z[0] / by, z[1] / by] }
    fn product[T: Number](z: [T; 2], w: [T; 2]) -> [T; 2] { [z[0] * w[0] - z[1] * w[1], z[0] * w[1] + z[1] * w[0]] }
    fn quotient[T: Number](z: [T; 2], w: [T; 2]) -> [T; 2] {
        unscale([z[0] * w[0] + z[1] * w[1], z[1] * w[0] - z[0] * w[1]], norm_sqr(w))
    }
    fn plus_real[T: Number](z: [T; 2], x: T) -> [T; 2] { [z[0] + x, z[1]] }
    fn minus_real[T: Number](z: [T; 2], x: T) -> [T; 2] { [z[0] - x, z[1]] }
    // These work in place, so that they can be atomic.
    fn add[T: Number](z: &mut Complex<T>, x: T) -> () { z.re += x }
    fn add_from[T: Number](z: &mut Complex<T>, x: &T) -> () { z.re += *x }
    fn subtract[T: Number](z: &mut Complex<T>, x: T) -> () { z.re -= x }
    fn subtract_from[T: Number](z: &mut Complex<T>, x: &T) -> () { z.re -= *x }
    fn real_plus[T: Number](x: T, z: [T; 2]) -> [T; 2] { [x + z[0], z[1]] }
    fn real_minus[T: Number](x: T, z: [T; 2]) -> [T; 2] { [x - z[0], T::ZERO - z[1]] }
    fn real_over[T: Number](x: T, z: [T; 2]) -> [T; 2] {
        let part = unscale(scale(z, x), norm_sqr(z));
        [part[0], T::ZERO - part[1]]
    }

    fn conj[T: Float](z: [T; 2]) -> [T; 2] { [z[0], -z[1]] }
    fn inv[T: Float](z: [T; 2]) -> [T; 2] { unscale(conj(z), norm_sqr(z)) }
    fn l1_norm[T: Float](z: [T; 2]) -> T { z[0].abs() + z[1].abs() }
    fn norm[T: Float](z: [T; 2]) -> T { z[0].hypot(z[1]) }
    fn arg[T: Float](z: [T; 2]) -> T { z[1].atan2(z[0]) }
    fn to_polar[T: Float](z: [T; 2]) -> (T, T) { (norm(z), arg(z)) }
    fn cis[T: Float](angle: T) -> [T; 2] { [angle.cos(), angle.sin()] }
    fn from_polar[T: Float](length: T, angle: T) -> [T; 2] { scale(cis(angle), length) }
    fn ln[T: Float](z: [T; 2]) -> [T; 2] { [norm(z).ln(), arg(z)] }
    fn is_nan[T: Float](z: [T; 2]) -> bool { z[0].is_nan() || z[1].is_nan() }
    fn is_finite[T: Float](z: [T; 2]) -> bool { z[0].is_finite() && z[1].is_finite() }
    // On an axis, the root's parts are exact, and the sign of a zero chooses the side of the cut.
    fn sqrt[T: Float](z: [T; 2]) -> [T; 2] {
        let half = T::of(0.5);
        if z[1] == T::ZERO && z[0].is_sign_positive() {
            [z[0].sqrt(), z[1]]
        } else if z[1] == T::ZERO {
            [T::ZERO, (-z[0]).sqrt().copysign(z[1])]
        } else if z[0] == T::ZERO {
            let part = (z[1].abs() * half).sqrt();
            [part, part.copysign(z[1])]
        } else {
            from_polar(norm(z).sqrt(), arg(z) * half)
        }
    }
    // The cases are those of C's `cexp`.
    fn exp[T: Float](z: [T; 2]) -> [T; 2] {
        let has_angle = z[1].is_finite();
        if z[0] == T::NEG_INFINITY && !has_angle {
            [T::ZERO; 2]
        } else if z[0] == T::INFINITY && !has_angle {
            [z[0], T::NAN]
        } else if (z[0] == T::INFINITY || z[0].is_nan()) && z[1] == T::ZERO {
            z
        } else {
            from_polar(z[0].exp(), z[1])
        }
    }
}
