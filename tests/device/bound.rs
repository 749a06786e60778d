//! The module that `hipkern bind` prints for `tests/kernels/bound/app.cu`.

#[rustfmt::skip]
#[path = "../kernels/bound/app.rs"]
mod app;

use app::{Particle, Range};
use hipkern::vector::Float3;
use hipkern::{Stream, f16};

use crate::support::{Outcome, Trial, device_tests};

pub fn tests() -> impl Iterator<Item = Trial> {
    device_tests![its_declarations_launch]
}

/// One kernel of that file does not compile, which must not harm these.
fn its_declarations_launch(stream: &Stream) -> Outcome {
    let mut x = stream.upload(&[-5.0f64, 9.0, 9.0, 9.0, 9.0])?;
    unsafe { app::clamp_kernel::<f64, 2>(stream.grid(1).block(3), &mut x, Range { least: -1.0, most: 2.0 }, 4)? };
    assert_eq!(x.to_vec()?, [-1.0, 9.0, 2.0, 9.0, 9.0]);

    let particle = |is_alive| Particle { position: Float3::new(1.0, 2.0, 3.0), inv_mass: 4.0, is_alive, id: 7 };
    let mut all = stream.upload(&[1, 0, 1].map(particle))?;
    unsafe { app::drift(stream.grid(1).block(3), &mut all, &stream.upload(&[1u8, 1, 0])?, f16::from_f32(1.5))? };
    assert_eq!(Vec::from_iter(all.to_vec()?.iter().map(|own| own.position.y)), [5.0, 2.0, 2.0]);

    let mut x = stream.upload(&[3.0f32])?;
    unsafe { app::sign::<1>(stream.grid(1).block(1), &mut x, 0)? };
    unsafe { app::apply_twice(stream.grid(1).block(1), &mut x)? };
    assert_eq!(x.to_vec()?, [-6.0]);
    Ok(())
}
