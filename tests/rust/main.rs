//! Kernels with Rust bodies, on every device.

mod ahead;
mod control;
mod data;
mod differential;
mod faults;
#[path = "../../benches/kernels/gemm.rs"]
mod gemm;
mod numbers;
mod output;
mod standard;
#[path = "../support/mod.rs"]
mod support;
mod threads;

fn main() {
    support::main(output::SCENARIOS, || {
        let differential = [numbers::tests(), control::tests(), data::tests(), standard::tests()].into_iter().flatten();
        differential
            .chain(threads::tests())
            .chain(faults::tests())
            .chain(ahead::tests())
            .chain(output::tests())
            .collect()
    });
}
