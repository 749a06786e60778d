//! Compiles the kernels, which end up in the executable.

#[allow(dead_code, unused_imports)]
mod src {
    pub mod kernels;
}
// So that `crate::kernels::..` resolves here as it does in the crate.
#[allow(unused_imports)]
use src::*;

fn main() {
    hipkern::build::Precompile::new().archs(["gfx90a", "gfx942", "gfx1100", "sm_90", "cpu"]).run();
}
