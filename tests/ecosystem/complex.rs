//! `num_complex::Complex`.

use hipkern::prelude::*;
use num_complex::{Complex, Complex32};

use crate::support::{Outcome, Trial, compiler_tests, device_tests, floats};

pub fn tests() -> impl Iterator<Item = Trial> {
    device_tests![|id| id != "cpu:wave64" => arithmetic, in_generic_kernels, sums_are_atomic, in_cpp]
        .chain(compiler_tests![compiles])
}

/// The first so many results have no transcendental function.
const EXACT: usize = 24;
const ALL: usize = EXACT + 7;

#[hip_device]
#[allow(clippy::op_ref)]
fn results(z: Complex32, w: Complex32) -> [Complex32; ALL] {
    let x = w.re;
    let mut updated = [z; 3];
    updated[0] *= w;
    updated[0] += x;
    updated[1] /= &w;
    updated[1] -= w;
    updated[2] *= x;
    let Complex { re, im } = z;
    let truth = |holds: bool| holds as u8 as f32;
    let (length, angle) = z.to_polar();
    [
        z + w,
        &z - w,
        z * &w,
        &z / &w,
        -z,
        z + x,
        z - x,
        z * x,
        z / x,
        x + z,
        x - z,
        x * z,
        x / z,
        updated[0],
        updated[1],
        updated[2],
        z.conj() * Complex::i(),
        z.inv(),
        z.scale(x).unscale(im),
        Complex::new(z.norm_sqr(), z.l1_norm()),
        Complex { re: im, im: re } + Complex32::ONE,
        Complex::new(truth(z == w), truth(z.is_nan())),
        Complex::new(truth(z.is_finite()), 0.5),
        [z, w].into_iter().fold(Complex32::ZERO, std::ops::Add::add),
        z.exp(),
        z.ln(),
        z.sqrt(),
        Complex::cis(x),
        Complex::from_polar(re, x),
        Complex::new(length, angle),
        Complex::new(w.norm(), w.arg()),
    ]
}

#[hip_kernel]
fn apply(pairs: &[[Complex32; 2]], out: &mut [[Complex32; ALL]]) {
    if let Some([z, w]) = pairs.get(gpu::index()) {
        out[gpu::index()] = results(*z, *w);
    }
}

fn arithmetic(stream: &Stream) -> Outcome {
    let edges = [0.0, -0.0, 1.0, f32::INFINITY, f32::NEG_INFINITY, f32::NAN];
    let special = Vec::from_iter(edges.into_iter().flat_map(|re| edges.map(|im| Complex::new(re, im))));
    let mut pairs = Vec::from_iter(special.iter().zip(special.iter().cycle().skip(7)).map(|(z, w)| [*z, *w]));
    pairs.push([Complex::new(2.0, 3.0); 2]);
    pairs.extend(floats(1, 4 * 222).chunks(4).map(|x| [0, 2].map(|at| Complex::new(x[at], x[at + 1]) / 20.0)));
    let mut out = stream.upload(&vec![[Complex::new(-77.0, -77.0); ALL]; pairs.len()])?;
    apply(stream.over(pairs.len()), &stream.upload(&pairs)?, &mut out)?;
    for ([z, w], found) in pairs.into_iter().zip(out.to_vec()?) {
        for (index, (found, expected)) in found.into_iter().zip(results(z, w)).enumerate() {
            let agree = |a: f32, b: f32| {
                let is_close = index >= EXACT && (a - b).abs() <= 2e-6 * b.abs().max(1.0);
                a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan()) || is_close
            };
            let is_right = agree(found.re, expected.re) && agree(found.im, expected.im);
            assert!(is_right, "result {index} of {z} and {w} is {found:?}, and {expected:?} on the host");
        }
    }
    Ok(())
}

#[hip_kernel(elementwise)]
fn multiply_add<T: Number + num_traits::NumAssign>(a: Complex<T>, x: &Complex<T>, y: &mut Complex<T>) {
    *y += a * x;
}

fn in_generic_kernels(stream: &Stream) -> Outcome {
    let x = Vec::from_iter(floats(2, 2 * 257).chunks(2).map(|x| Complex::new(f64::from(x[0]), x[1].into())));
    let a = Complex::new(0.3, -1.7);
    let mut y = stream.upload(&x)?;
    multiply_add(stream, a, &stream.upload(&x)?, &mut y)?;
    assert_eq!(y.to_vec()?, Vec::from_iter(x.iter().map(|x| x + a * x)));
    let mut whole = stream.upload(&[Complex::new(1i32, 2)])?;
    multiply_add(stream, Complex::i(), &stream.upload(&[Complex::new(3, 4)])?, &mut whole)?;
    assert_eq!(whole.to_vec()?, [Complex::new(-3, 5)]);
    Ok(())
}

#[hip_kernel]
fn spread(bins: &[u32], sums: &mut [Complex32]) {
    if let Some(bin) = bins.get(gpu::index()) {
        sums[*bin as usize] += Complex::new(1.0, -2.0);
        sums[*bin as usize] += 3.0;
        sums[*bin as usize] -= &Complex32::from(3.0).re;
    }
}

#[hip_kernel]
fn turn(all: &mut [Complex32]) {
    all[0] *= Complex::new(0.0, gpu::index() as f32);
}

fn sums_are_atomic(stream: &Stream) -> Outcome {
    let mut sums = stream.zeros(2)?;
    spread(stream.over(1031), &stream.upload(&[1; 1031])?, &mut sums)?;
    assert_eq!(sums.to_vec()?, [Complex::ZERO, Complex::new(1031.0, -2062.0)]);
    assert!(!spread::kernel().atomic_assignments(stream.device().target())?.is_empty());
    assert!(turn(stream.over(64), &mut sums).is_err(), "a product cannot be atomic");
    Ok(())
}

#[hip_kernel(block = 1)]
unsafe fn exchange(z: &mut [Complex<f64>]) {
    hip!("z[0] = {z[0].im, z[0].re};")
}

fn in_cpp(stream: &Stream) -> Outcome {
    let mut z = stream.upload(&[Complex::new(1.0, 2.0)])?;
    // SAFETY: there is one element.
    unsafe { exchange(stream.over(1), &mut z)? };
    assert_eq!(z.to_vec()?, [Complex::new(2.0, 1.0)]);
    Ok(())
}

fn compiles(target: &Target) -> Outcome {
    Ok(apply::kernel().compile(target).map(drop)?)
}
