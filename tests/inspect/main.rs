//! Resources, text, dumps and budgets. None of it needs a GPU.

#![allow(clippy::missing_safety_doc, reason = "the kernels are never launched")]

mod building;
mod kernels;
mod lines;
mod remarks;
mod resources;
#[path = "../support/mod.rs"]
mod support;

/// Whether there is a hipRTC of ROCm 6 or later, which writes IR and resource remarks.
fn has_rocm_6() -> bool {
    let name = |file: &std::path::PathBuf| Some(std::fs::canonicalize(file).ok()?.display().to_string());
    let files = hipkern::inspect::compiler_files(hipkern::Vendor::Amd).unwrap_or_default();
    files.first().and_then(name).is_some_and(|name| !name.contains(".so.5"))
}

fn main() {
    let scenarios = [building::SCENARIOS, lines::SCENARIOS, remarks::SCENARIOS].concat();
    support::main(&scenarios, || {
        resources::tests().chain(building::tests()).chain(lines::tests()).chain(remarks::tests()).collect()
    });
}
