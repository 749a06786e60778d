//! One suite for every device.

#![allow(
    clippy::undocumented_unsafe_blocks,
    clippy::missing_safety_doc,
    reason = "each launch gives what its kernel needs"
)]

mod core;
mod endurance;
mod failures;
mod files;
mod foreign;
mod graphs;
mod kernels;
mod launch;
mod load;
mod memory;
mod modules;
mod params;
mod slow;
mod streams;
#[path = "../support/mod.rs"]
mod support;

fn main() {
    support::main(&[&failures::SCENARIOS[..], &endurance::SCENARIOS, &streams::SCENARIOS].concat(), || {
        let kernels =
            core::tests().chain(params::tests()).chain(launch::tests()).chain(files::tests()).chain(modules::tests());
        let ordering = memory::tests().chain(streams::tests()).chain(graphs::tests()).chain(load::tests());
        kernels.chain(ordering).chain(foreign::tests()).chain(failures::tests()).chain(endurance::tests()).collect()
    });
}
