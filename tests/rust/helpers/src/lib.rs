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

/// One of the operations that can overflow. Unlike the tests, this crate is built with the profile's own checks.
#[hip_device]
pub fn overflowing(which: u32, a: i8, b: u8) -> i8 {
    let mut sum = a;
    match which {
        0 => a + b as i8,
        1 => a - b as i8,
        2 => a * b as i8,
        3 => -a,
        4 => a << b,
        5 => a >> (b as i8),
        6 => a.abs(),
        7 => a.pow(b.into()),
        8 => b.next_power_of_two() as i8,
        9 => b.next_multiple_of(a as u8 | 1) as i8,
        10 => {
            sum += b as i8;
            sum
        }
        11 => doubled(a),
        _ => {
            debug_assert!(a < 100, "{}", a.count_ones());
            debug_assert_ne!(b, 7);
            0
        }
    }
}

#[hip_device]
fn doubled<T: Int>(x: T) -> T {
    x + x
}

/// Adds to a number that threads share.
#[hip_device]
pub fn add_to(total: &mut u32, value: u32) {
    *total += value;
}
