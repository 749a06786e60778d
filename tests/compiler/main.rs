//! The real compilers, with no device.

#![allow(clippy::missing_safety_doc, reason = "nothing here is launched")]

mod bad_input;
mod bundle;
mod cache;
mod containers;
mod diagnostics;
mod families;
#[path = "../device/fat_binary.rs"]
mod fat_binary;
mod headers;
mod host_code;
mod includes;
#[path = "../device/kernels.rs"]
mod kernels;
mod objects;
mod paths;
mod signatures;
#[path = "../support/mod.rs"]
mod support;
mod targets;
mod workers;

use hipkern::Program;

/// A kernel whose body is `body`, on its second line.
fn kernel(body: &str) -> Program {
    Program::new("k.hip", format!("extern \"C\" __global__ void k(float* x, int n) {{\n{body}\n}}"))
}

/// A kernel that no cache holds.
fn fresh() -> Program {
    kernel(&format!("x[0] = {}u;", fastrand::u32(..)))
}

fn main() {
    support::main(
        &[
            &bundle::SCENARIOS[..],
            &cache::SCENARIOS,
            &headers::SCENARIOS,
            &paths::SCENARIOS,
            &workers::SCENARIOS,
            &targets::SCENARIOS,
        ]
        .concat(),
        || {
            let errors = diagnostics::tests()
                .chain(signatures::tests())
                .chain(bad_input::tests())
                .chain(host_code::tests())
                .chain(includes::tests());
            let stored = cache::tests().chain(bundle::tests()).chain(headers::tests()).chain(paths::tests());
            let code = targets::tests().chain(families::tests()).chain(objects::tests()).chain(containers::tests());
            errors.chain(code).chain(stored).chain(workers::tests()).collect()
        },
    );
}
