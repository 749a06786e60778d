//! Embeds one kernel, for this machine's GPU or for `HIPKERN_ARCHS`.

#[allow(dead_code)]
mod src {
    pub mod embedded;
}

fn main() {
    hipkern::build::Precompile::new().archs(["native"]).run();
}
