//! Kernels with Rust bodies, on every device.

mod control;
mod data;
mod differential;
mod faults;
mod numbers;
#[path = "../support/mod.rs"]
mod support;
mod threads;

fn main() {
    support::main(&[], || {
        let differential = [numbers::tests(), control::tests(), data::tests()].into_iter().flatten();
        differential.chain(threads::tests()).chain(faults::tests()).collect()
    });
}
