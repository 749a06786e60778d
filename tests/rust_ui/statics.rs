use hipkern::prelude::*;

static mut GAMMA: f64 = 1.4;
static ONE: f64 = 1.0;

#[hip_kernel]
fn pressure(energy: &mut [f64]) {
    energy[0] *= unsafe { GAMMA - ONE };
}

fn main() {}
