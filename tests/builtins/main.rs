//! The prelude: its built-ins against references in Rust, and sources that must compile unedited.

#![allow(
    clippy::undocumented_unsafe_blocks,
    clippy::missing_safety_doc,
    reason = "each launch gives what its kernel needs"
)]

mod atomics;
mod cases;
mod integers;
mod launches;
mod math;
mod narrow;
mod sources;
#[path = "../support/mod.rs"]
mod support;
mod values;
mod waves;

use cases::Cases;
use hipkern::Device;
use support::Trial;

type Table = (&'static str, fn(&mut Cases));

const TABLES: &[Table] = &[
    ("atomics::floats", atomics::floats),
    ("atomics::integers", atomics::integers),
    ("integers::bits", integers::bits),
    ("integers::memory", integers::memory),
    ("integers::simd", integers::simd),
    ("integers::vectors", integers::vectors),
    ("math::constants", math::constants),
    ("math::exact", math::exact),
    ("math::rounded", math::rounded),
    ("narrow::bf16_arithmetic", narrow::arithmetic::<7>),
    ("narrow::bf16_conversions", narrow::conversions::<7>),
    ("narrow::f16_arithmetic", narrow::arithmetic::<10>),
    ("narrow::f16_conversions", narrow::conversions::<10>),
    ("narrow::fp8", narrow::fp8),
    ("waves::groups", waves::groups),
    ("waves::shuffles", waves::shuffles),
    ("waves::votes", waves::votes),
];

fn tables() -> Vec<Trial> {
    let mut trials = Vec::new();
    for (id, present) in support::devices() {
        for &(name, fill) in TABLES {
            let id = id.clone();
            trials.push(support::trial_if(present, format!("{name} [{id}]"), move || {
                let device = Device::open(&id)?;
                let mut cases = Cases::new(device.wave_size() as usize);
                fill(&mut cases);
                cases.run(&device.stream()?)
            }));
        }
    }
    trials
}

fn main() {
    support::main(&[], || tables().into_iter().chain(launches::tests()).chain(sources::tests()).collect());
}
