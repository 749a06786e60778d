//! What the examples share: the size argument, and the comparison with a reference.

// Each example uses a part of it.
#![allow(dead_code)]

use std::ops::RangeInclusive;

/// The first argument, or `default`. It ends the program if that is not a number in `range`.
pub fn size(default: usize, range: RangeInclusive<usize>) -> usize {
    let Some(text) = std::env::args().nth(1) else { return default };
    text.parse().ok().filter(|size| range.contains(size)).unwrap_or_else(|| {
        eprintln!("the size must be a number from {} to {}, not `{text}`", range.start(), range.end());
        std::process::exit(2)
    })
}

/// A random number between -1 and 1.
pub fn random() -> f32 {
    2.0 * fastrand::f32() - 1.0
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
