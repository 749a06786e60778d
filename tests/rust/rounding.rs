//! What `contract` fuses, and what `fast_math` reorders.

use hipkern::inspect::Emit;
use hipkern::prelude::*;
use hipkern::{ErrorKind, Kernel};

use crate::support::{Outcome, Trial, device_tests, fails, knows, rng, target, trial_if};

pub fn tests() -> impl Iterator<Item = Trial> {
    let listing = |arch| trial_if(knows(arch), format!("rounding::instructions [{arch}]"), move || instructions(arch));
    let listings = ["gfx90a", "gfx942", "gfx1100", "sm_90"].map(listing);
    device_tests![|id| id != "cpu:wave64" => contract_follows_its_rule, fast_math_reorders_and_checks].chain(listings)
}

#[hip_device]
fn two_sum(a: f64, b: f64) -> [f64; 2] {
    let sum = a + b;
    let part = sum - a;
    [sum, (a - (sum - part)) + (b - part)]
}

#[hip_device]
fn same<T: Float>(x: T) -> T {
    x
}

#[hip_device]
fn forms<T: Float>([a, b, c, d]: [T; 4]) -> [T; 13] {
    let rounded = a * b;
    let mut up = c;
    up += a * b;
    let mut down = [c, d];
    down[usize::from(same(a) != a)] -= a * b;
    let mut changed = a;
    let ahead_of_change = changed * b + {
        changed = d;
        c
    };
    let product = |x: T| x * b;
    [
        a * b + c,
        c + a * b,
        a * b - c,
        c - a * b,
        -(a * b) + c,
        a * b - c * changed,
        a * b * c + d,
        up,
        down[0],
        ahead_of_change,
        [a, c].into_iter().fold(d, |sum, x| sum + x * b),
        rounded + c,
        product(a) + c,
    ]
}

/// What the manual says that [`forms`] gives.
fn by_the_rule<T: Float>([a, b, c, d]: [T; 4]) -> [T; 13] {
    let sum = a.mul_add(b, c);
    let difference = (-a).mul_add(b, c);
    [
        sum,
        sum,
        a.mul_add(b, -c),
        difference,
        difference,
        a.mul_add(b, -(c * d)),
        (a * b).mul_add(c, d),
        sum,
        difference,
        sum,
        c.mul_add(b, a.mul_add(b, d)),
        a * b + c,
        a * b + c,
    ]
}

#[hip_kernel(contract)]
fn contracted(x: &[[f64; 4]], wide: &mut [[f64; 13]], narrow: &mut [[f32; 13]], rest: &mut [[f64; 4]], at: &[u32]) {
    let i = gpu::index();
    if i < x.len() {
        let [a, b, c, _] = x[i];
        wide[i] = forms(x[i]);
        narrow[i] = forms(x[i].map(|x| x as f32));
        rest[i][0] = two_sum(a * b, c)[1];
        rest[i][1] = c;
        rest[i][1] += a * b;
        rest[i][2] = c;
        rest[at[i] as usize][2] += a * b;
        rest[i][3] = rest[i][1] * a + b;
    }
}

fn contract_follows_its_rule(stream: &Stream) -> Outcome {
    const COUNT: usize = 100;
    let mut rng = rng(3);
    let x = Vec::from_iter((0..COUNT).map(|_| [(); 4].map(|()| rng.f64() * 4.0 - 2.0)));
    let mut wide = stream.upload(&[[f64::NAN; 13]; COUNT])?;
    let mut narrow = stream.upload(&[[f32::NAN; 13]; COUNT])?;
    let mut rest = stream.upload(&[[f64::NAN; 4]; COUNT])?;
    let at = stream.upload(&Vec::from_iter(0..COUNT as u32))?;
    contracted(stream.over(COUNT), &stream.upload(&x)?, &mut wide, &mut narrow, &mut rest, &at)?;

    assert_eq!(wide.to_vec()?, Vec::from_iter(x.iter().map(|x| by_the_rule(*x))));
    assert_eq!(narrow.to_vec()?, Vec::from_iter(x.iter().map(|x| by_the_rule(x.map(|x| x as f32)))));
    // The third is atomic.
    let others =
        |&[a, b, c, _]: &[f64; 4]| [two_sum(a * b, c)[1], a.mul_add(b, c), a * b + c, a.mul_add(b, c).mul_add(a, b)];
    assert_eq!(rest.to_vec()?, Vec::from_iter(x.iter().map(others)));
    for form in 0..11 {
        assert!(x.iter().any(|x| forms(*x)[form] != by_the_rule(*x)[form]), "no input shows whether {form} is fused");
    }
    Ok(())
}

#[hip_kernel(block = 1, fast_math)]
fn reordered(a: f64, b: f64, c: f64, table: &[f64], out: &mut [f64]) {
    out[0] = two_sum(a, b)[1];
    out[1] = c * c - 1.0;
    out[2] = table[(b * 1e20 + 0.5) as usize];
}

#[hip_kernel(block = 1, fast_math)]
unsafe fn reordered_in_cpp(a: f64, b: f64, c: f64, out: &mut [f64]) {
    hip!("out[0] = (a + b) - a, out[1] = fma(c, c, -1.0);")
}

fn fast_math_reorders_and_checks(stream: &Stream) -> Outcome {
    let table = stream.upload(&[5.0, 7.0])?;
    let near_one = 1.0 + 0.5f64.powi(30);
    let run = |b: f64| {
        let mut out = stream.upload(&[f64::NAN; 3])?;
        reordered(stream.grid(1), 1.0, b, near_one, &table, &mut out)?;
        out.to_vec()
    };
    let error_term = if stream.device().target().matches("nvidia") { 1e-20 } else { 0.0 };
    assert_eq!(run(1e-20)?, [error_term, near_one.mul_add(near_one, -1.0), 7.0]);
    for index_is_zero in [f64::NAN, f64::NEG_INFINITY, -1.0] {
        assert_eq!(run(index_is_zero)?[2], 5.0);
    }
    for too_far in [f64::INFINITY, 1.0, 2e-20] {
        fails(run(too_far), ErrorKind::Fault, &["index out of bounds"]);
    }

    let mut out = stream.upload(&[f64::NAN; 2])?;
    // SAFETY: it writes two elements.
    unsafe { reordered_in_cpp(stream.grid(1), 1.0, 1e-20, near_one, &mut out)? };
    assert_eq!(out.to_vec()?, [1e-20 - error_term, near_one.mul_add(near_one, -1.0)]);
    Ok(())
}

/// Horner's rule with 8 steps, and a two-sum.
#[hip_kernel(block = 1, contract)]
fn horner(x: f64, y: f64, terms: [f64; 9], out: &mut [f64; 3]) {
    let mut sum = terms[0];
    for term in &terms[1..] {
        sum = sum * x + term;
    }
    let [high, low] = two_sum(x, y);
    *out = [sum, high, low];
}

#[hip_kernel(block = 1)]
unsafe fn horner_in_cpp(x: f64, y: f64, terms: [f64; 9], out: &mut [f64]) {
    hip!(
        "double sum = terms[0];
        for (int k = 1; k < 9; k++) sum = sum * x + terms[k];
        const double high = x + y, part = high - x;
        out[0] = sum, out[1] = high, out[2] = (x - (high - part)) + (y - part);"
    )
}

/// How many fused, additive and multiplying instructions on `f64` it has.
fn counts(kernel: &Kernel, arch: &str) -> hipkern::Result<[usize; 3]> {
    let isa = kernel.emit(&target(arch), Emit::Isa)?;
    let mnemonics = Vec::from_iter(isa.split_whitespace().filter(|word| word.contains("f64")));
    let count = |names: &[&str]| mnemonics.iter().filter(|word| names.iter().any(|name| word.contains(name))).count();
    Ok([count(&["fma"]), count(&["add", "sub"]), count(&["mul"])])
}

fn instructions(arch: &str) -> Outcome {
    assert_eq!(counts(&horner::kernel(), arch)?, [8, 6, 0]);
    assert_eq!(counts(&horner_in_cpp::kernel(), arch)?, [8, 6, 0]);
    Ok(())
}
