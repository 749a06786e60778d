//! What the examples share: the size argument, and the comparison with a reference.

// Each example uses a part of it.
#![allow(dead_code)]

use std::ops::RangeInclusive;

use hipkern::f16;

/// The first argument, or `default`. It ends the program if that is not a number in `range`.
pub fn size(default: usize, range: RangeInclusive<usize>) -> usize {
    let Some(text) = std::env::args().nth(1) else { return default };
    text.parse().ok().filter(|size| range.contains(size)).unwrap_or_else(|| {
        eprintln!("the size must be a number from {} to {}, not `{text}`", range.start(), range.end());
        std::process::exit(2)
    })
}

/// Tuning for the CPU would only compile a dozen kernels that are all slow there.
pub fn skip_tuning_on_the_cpu() -> hipkern::Result<()> {
    if hipkern::Device::best()?.vendor() == hipkern::Vendor::Cpu {
        let mut settings = hipkern::Settings::current()?;
        settings.tune = hipkern::tuning::Tune::Off;
        settings.apply();
    }
    Ok(())
}

/// A random number between -1 and 1.
pub fn random() -> f32 {
    2.0 * fastrand::f32() - 1.0
}

/// So many of those, as `f16`s.
pub fn random_halves(count: usize) -> Vec<f16> {
    (0..count).map(|_| f16::from_f32(random())).collect()
}

/// Compares whole rows of the `n` x `n` matrix `c` with what `finish` makes of their columns and their sums in f64: all
/// rows of a small product, and a sample of a large one. `a` lies by rows, and `b` by columns.
pub fn check_product<T: Copy + Into<f64>>(
    n: usize,
    [a, b]: [&[f16]; 2],
    c: &[T],
    tolerance: f64,
    finish: impl Fn(usize, f64) -> f64,
) -> f64 {
    let dot = |row: &[f16], column: &[f16]| row.iter().zip(column).map(|(x, y)| x.to_f64() * y.to_f64()).sum();
    let mut found = Vec::new();
    let mut expected = Vec::new();
    for (row, products) in a.chunks(n).zip(c.chunks(n)).rev().step_by((n / 128) | 1) {
        found.extend_from_slice(products);
        expected.extend(b.chunks(n).enumerate().map(|(index, column)| finish(index, dot(row, column))));
    }
    check(&found, &expected, tolerance)
}

/// The largest error in `found`, as a share of the largest value in `expected`.
///
/// It panics if that is over `tolerance`, or if a value is NaN.
pub fn check<T: Copy + Into<f64>>(found: &[T], expected: &[f64], tolerance: f64) -> f64 {
    assert_eq!(found.len(), expected.len());
    let scale = expected.iter().fold(f64::MIN_POSITIVE, |most, value| value.abs().max(most));
    let mut worst = 0.0;
    for (index, (&found, expected)) in found.iter().zip(expected).enumerate() {
        let found = found.into();
        let error = (found - expected).abs() / scale;
        assert!(error <= tolerance, "element {index} is {found}, and the reference has {expected}");
        worst = error.max(worst);
    }
    worst
}
