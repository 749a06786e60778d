use hipkern::prelude::*;

#[hip_device]
trait Activation {
    fn apply(x: f32) -> f32 {
        x
    }
}

struct Unmarked;

impl Activation for Unmarked {
    fn apply(x: f32) -> f32 {
        -x
    }
}

#[derive(Clone, Copy, PartialEq)]
#[hip_device]
struct Late(u32);

#[hip_kernel]
fn derived_first() {
    assert!(Late(1) == Late(1));
}

#[hip_device]
struct Guard(u32);

impl Drop for Guard {
    fn drop(&mut self) {}
}

fn main() {}
