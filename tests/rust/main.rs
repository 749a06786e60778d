//! Kernels with Rust bodies, on every device.

mod ahead;
mod arguments;
mod arithmetic;
mod closures;
mod collectives;
mod control;
mod data;
mod differential;
mod elementwise;
mod fast_atomics;
mod faults;
mod formats;
#[path = "../../benches/kernels/gemm.rs"]
mod gemm;
mod indices;
mod iterators;
mod lines;
mod loops;
mod meaning;
#[path = "../../benches/kernels/natural.rs"]
#[allow(dead_code, reason = "the benchmark launches the rest")]
mod natural;
mod numbers;
mod output;
mod profile;
mod proofs;
mod records;
mod rounding;
mod shared;
mod standard;
#[path = "../support/mod.rs"]
mod support;
mod teams;
mod tensors;
mod threads;
mod updates;

fn main() {
    support::main(output::SCENARIOS, || {
        let differential = [
            numbers::tests(),
            control::tests(),
            data::tests(),
            standard::tests(),
            meaning::tests(),
            closures::tests(),
            iterators::tests(),
            records::tests(),
        ]
        .into_iter()
        .flatten();
        differential
            .chain(threads::tests())
            .chain(meaning::refusals())
            .chain(profile::tests())
            .chain(arguments::tests())
            .chain(formats::tests())
            .chain(shared::tests())
            .chain(teams::tests())
            .chain(updates::tests())
            .chain(tensors::tests())
            .chain(elementwise::tests())
            .chain(collectives::tests())
            .chain(arithmetic::tests())
            .chain(rounding::tests())
            .chain(fast_atomics::tests())
            .chain(faults::tests())
            .chain(ahead::tests())
            .chain(proofs::tests())
            .chain(indices::tests())
            .chain(loops::tests())
            .chain(lines::tests())
            .chain(output::tests())
            .collect()
    });
}
