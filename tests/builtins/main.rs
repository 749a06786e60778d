//! The prelude: its built-ins against references in Rust, and sources that must compile unedited.

#![allow(
    clippy::undocumented_unsafe_blocks,
    clippy::missing_safety_doc,
    reason = "each launch gives what its kernel needs"
)]

mod atomics;
mod cases;
mod cuda;
mod directed;
mod in_step;
mod integers;
mod launches;
mod libraries;
mod math;
mod narrow;
mod ptx;
mod random;
mod returned;
mod runtime;
mod sources;
#[path = "../support/mod.rs"]
mod support;
mod values;
mod waves;
mod wmma;

use cases::Cases;
use hipkern::Device;
use support::{Need, Trial};

type Table = (&'static str, fn(&mut Cases));

const TABLES: &[Table] = &[
    ("atomics::floats", atomics::floats),
    ("atomics::integers", atomics::integers),
    ("directed::pasted", directed::pasted),
    ("directed::to_bf16", directed::to_narrow_floats::<7>),
    ("directed::to_f16", directed::to_narrow_floats::<10>),
    ("directed::to_wide", directed::to_wide),
    ("directed::zeros", directed::zeros),
    ("integers::bits", integers::bits),
    ("integers::memory", integers::memory),
    ("integers::simd", integers::simd),
    ("integers::vectors", integers::vectors),
    ("libraries::standard", libraries::standard),
    ("math::constants", math::constants),
    ("math::exact", math::exact),
    ("math::rounded", math::rounded),
    ("narrow::bf16_arithmetic", narrow::arithmetic::<7>),
    ("narrow::bf16_conversions", narrow::conversions::<7>),
    ("narrow::f16_arithmetic", narrow::arithmetic::<10>),
    ("narrow::f16_conversions", narrow::conversions::<10>),
    ("narrow::fp8", narrow::fp8),
    ("ptx::floats", ptx::floats),
    ("ptx::integers", ptx::integers),
    ("random::generators", random::generators),
    ("waves::groups", waves::groups),
    ("waves::shuffles", waves::shuffles),
    ("waves::votes", waves::votes),
];

/// The CPU compiles the other tables to the same code for both sizes of wave.
const WITH_LANES: [&str; 3] = ["waves", "directed::pasted", "ptx::integers"];

fn filled(fill: fn(&mut Cases), wave: u32) -> Cases {
    let mut cases = Cases::new(wave as usize);
    fill(&mut cases);
    cases
}

/// Runs each table on each device. It is also compiled for both kinds of GPU, which needs neither.
fn tables() -> Vec<Trial> {
    let mut trials = Vec::new();
    for (id, present) in support::devices() {
        let suits = |name: &str| id != "cpu:wave64" || WITH_LANES.iter().any(|start| name.starts_with(start));
        for &(name, fill) in TABLES.iter().filter(|(name, _)| suits(name)) {
            let id = id.clone();
            trials.push(support::trial_if(present, format!("{name} [{id}]"), move || {
                let device = Device::open(&id)?;
                filled(fill, device.wave_size()).run(&device.stream()?)
            }));
        }
        // RDNA has a second wave size, with shuffles of its own. Code with 32-bit masks gets halves of a wave of 64.
        for &(name, fill) in TABLES.iter().filter(|(name, _)| name.starts_with("waves")) {
            if id.starts_with("amd") {
                let id = id.clone();
                trials.push(support::trial_if(present, format!("{name}_of_64 [{id}]"), move || {
                    filled(fill, 64).run(&Device::open(&id)?.stream()?)
                }));
            }
            let id = id.clone();
            trials.push(support::trial_if(present, format!("{name}_of_cuda [{id}]"), move || {
                let mut cases = filled(fill, 32);
                cases.asks_for_wave = false;
                cases.preamble += "__device__ int of_cuda() { return __any_sync(0xffffffff, 1); }\n";
                cases.run(&Device::open(&id)?.stream()?)
            }));
        }
    }
    // These take too long for every run.
    let recent = ["gfx950", "gfx1151", "gfx1250", "gfx9-4-generic", "gfx11-generic"].map(|id| (Need::Hiprtc, id));
    let recent = recent.into_iter().filter(|_| support::is_required("rocm7"));
    for (need, id) in [(Need::Hiprtc, "gfx1030"), (Need::Nvrtc, "sm_80")].into_iter().chain(recent) {
        for &(name, fill) in TABLES {
            trials.push(support::trial(need, format!("{name} compiles [{id}]"), move || {
                let target = support::target(id);
                Ok(filled(fill, target.wave_size()).program().compile(&target).map(drop)?)
            }));
        }
    }
    for &(name, fill) in TABLES.iter().filter(|(name, _)| name.starts_with("waves")) {
        trials.push(support::trial(Need::Hiprtc, format!("{name}_of_32 compiles [gfx90a]"), move || {
            Ok(filled(fill, 32).program().compile(&support::target("gfx90a")).map(drop)?)
        }));
    }
    trials
}

fn main() {
    support::main(&[], || {
        tables()
            .into_iter()
            .chain(launches::tests())
            .chain(cuda::tests())
            .chain(libraries::tests())
            .chain(in_step::tests())
            .chain(returned::tests())
            .chain([runtime::test()])
            .chain(sources::tests())
            .chain(wmma::tests())
            .collect()
    });
}
