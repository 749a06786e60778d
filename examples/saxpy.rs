//! Computes `y = a * x + y` on whatever device there is, and checks the result.

use hipkern::prelude::*;

/// # Safety
///
/// `x` is at least as long as `y`.
#[hip_kernel]
unsafe fn saxpy(a: f32, x: &[f32], y: &mut [f32]) {
    hip!(
        r#"
        size_t i = blockIdx.x * (size_t)blockDim.x + threadIdx.x;
        if (i < y.size()) y[i] = a * x[i] + y[i];
        "#
    )
}

fn main() -> hipkern::Result<()> {
    let device = Device::best()?;
    let stream = device.stream()?;
    let numbers: Vec<f32> = (0..10_000u16).map(f32::from).collect();
    let x = stream.upload(&numbers)?;
    let mut y = stream.upload(&vec![1.0; numbers.len()])?;

    // SAFETY: both buffers have the same length.
    unsafe { saxpy(stream.over(y.len()), 2.0, &x, &mut y)? };

    let expected: Vec<f32> = numbers.iter().map(|x| 2.0 * x + 1.0).collect();
    assert_eq!(y.to_vec()?, expected);
    println!("saxpy of {} elements is correct on {device}", y.len());
    Ok(())
}
