//! Compiles the kernels into the executable. `HIPKERN_ARCHS` replaces the list of archs.

#[allow(dead_code, unused_imports)]
mod src {
    pub mod kernels;
}

fn main() {
    hipkern::build::Precompile::new().archs(["gfx942", "gfx1100", "gfx1201", "sm_90"]).run();
}
