//! Where rustc would run something that the device does not have.

use hipkern::prelude::*;

trait Mine {
    fn abs(&self) -> f32 {
        7.0
    }

    fn len(&self) -> usize {
        7
    }
}

impl Mine for f32 {}
impl Mine for [u32; 2] {}

#[hip_kernel]
fn on_a_reference(x: &[f32], y: &mut [f32]) {
    y[0] = x[0].abs(); // Here rustc takes the standard one too.
    y[1] = (&x[0]).abs();
}

#[hip_kernel]
fn on_an_array(x: [u32; 2], y: &mut [usize]) {
    y[0] = x.len();
}

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Point(f32);

#[hip_device]
impl Point {
    fn norm(&self) -> f32 {
        self.0
    }
}

trait Norm {
    fn norm(self) -> f32;
}

impl Norm for Point {
    fn norm(self) -> f32 {
        7.0
    }
}

#[hip_kernel]
fn on_a_struct(point: Point, y: &mut [f32]) {
    y[0] = point.norm();
}

mod without_float {
    use hipkern::{f16, hip_kernel};

    trait Root {
        fn sqrt(self) -> Self;
    }

    impl Root for f16 {
        fn sqrt(self) -> Self {
            self
        }
    }

    #[hip_kernel]
    fn on_a_half(y: &mut [f16]) {
        y[0] = y[0].sqrt();
    }
}

macro_rules! assert {
    ($condition:expr) => {};
}

#[hip_kernel]
fn own_macro(n: u32) {
    std::assert!(n > 0);
    assert!(n > 1);
}

#[hip_device]
trait OnSlices {
    fn width(&self) -> u32;
}

#[hip_device]
impl OnSlices for [u32] {
    fn width(&self) -> u32 {
        1
    }
}

trait OnArrays {
    fn width(&self) -> u32 {
        2
    }
}

impl OnArrays for [u32; 2] {}

#[hip_kernel]
fn behind_an_array(x: [u32; 2], y: &mut [u32]) {
    y[0] = x.width();
}

#[hip_device]
impl From<f32> for Point {
    fn from(x: f32) -> Self {
        Self(x)
    }
}

fn main() {}
