//! Runs kernels that build.rs compiled. With `HIPKERN_JIT=0` it shows that it needs no compiler.

mod kernels;

use hipkern::prelude::*;

fn main() -> hipkern::Result<()> {
    let device = Device::best()?;
    let stream = device.stream()?;
    let mut x = stream.upload(&[f32::NAN; 100])?;
    kernels::iota(stream.over(100), &mut x)?;
    // SAFETY: `x` has 100 elements.
    unsafe { kernels::power::<3>(stream.over(100), &mut x, 100)? };
    assert_eq!(x.to_vec()?, (0..100u32).map(|i| i.pow(3) as f32).collect::<Vec<_>>());

    for kernel in hipkern::kernels() {
        println!("{} on {}: {:?}", kernel.name(), device.target(), kernel.compile(device.target())?.origin());
    }
    Ok(())
}
