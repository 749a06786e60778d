//! Device functions that the tests call from another crate.

use hipkern::prelude::*;

const PRIVATE: u64 = 0x9e37_79b9_7f4a_7c15;

#[hip_device]
fn private<T: Int>(x: T) -> T {
    x.wrapping_mul(T::wrap(PRIVATE))
}

/// Mixes the bits of all the numbers.
#[hip_device]
pub fn scramble<T: Int>(all: &[T]) -> T {
    let (mut mixed, mut i) = (T::ZERO, 0);
    while let Some(&x) = all.get(i) {
        mixed = private(mixed ^ x).rotate_left(3);
        i += 1;
    }
    mixed
}

/// A generator of numbers.
#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
pub struct Generator {
    state: u64,
}

#[hip_device]
impl Generator {
    /// Starts one.
    pub fn new(state: u64) -> Self {
        Self { state }
    }

    /// Steps it.
    pub fn step(&mut self) -> &u64 {
        self.state = private(self.state).wrapping_add(1);
        &self.state
    }
}
