//! One suite for every device.

#![allow(
    clippy::undocumented_unsafe_blocks,
    clippy::missing_safety_doc,
    reason = "each launch gives what its kernel needs"
)]

mod bound;
mod core;
mod endurance;
mod exits;
mod failures;
mod faults;
mod files;
mod foreign;
#[cfg(unix)]
mod forks;
mod graphs;
mod kernels;
mod launch;
mod measuring;
mod memory;
mod model;
mod modules;
mod order;
mod overlap;
mod params;
mod slow;
mod streams;
mod strictness;
mod strided;
#[path = "../support/mod.rs"]
mod support;
mod tuning;
mod unified;
mod values;
mod variables;
mod waiting;

fn main() {
    let scenarios = [
        &failures::SCENARIOS[..],
        &exits::SCENARIOS,
        &faults::SCENARIOS,
        #[cfg(unix)]
        &forks::SCENARIOS,
        &endurance::SCENARIOS,
        &streams::SCENARIOS,
        &overlap::SCENARIOS,
        &measuring::SCENARIOS,
        &tuning::SCENARIOS,
        #[cfg(unix)]
        &strictness::SCENARIOS,
    ];
    support::main(&scenarios.concat(), || {
        let kernels = core::tests().chain(params::tests()).chain(launch::tests()).chain(values::tests());
        let sources = files::tests().chain(bound::tests()).chain(variables::tests()).chain(modules::tests());
        let ordering = memory::tests().chain(streams::tests()).chain(graphs::tests()).chain(order::tests());
        let ordering = ordering.chain(overlap::tests()).chain(strided::tests()).chain(unified::tests());
        let failing = failures::tests().chain(faults::tests()).chain(model::tests());
        let processes = foreign::tests().chain(endurance::tests()).chain(exits::tests());
        #[cfg(unix)]
        let processes = processes.chain(forks::tests());
        let executing = strictness::tests().chain(waiting::tests()).chain(measuring::tests()).chain(tuning::tests());
        kernels.chain(executing).chain(sources).chain(ordering).chain(failing).chain(processes).collect()
    });
}
