//! Tiles, on every device.

#[path = "../../examples/attention/kernel.rs"]
mod attention;
mod elements;
mod faults;
#[path = "../../examples/gemm/kernels.rs"]
mod gemm;
mod matrices;
mod pipelines;
mod products;
#[path = "../support/mod.rs"]
mod support;

fn main() {
    support::main(&[], || {
        let all = [elements::tests(), products::tests(), pipelines::tests(), faults::tests()];
        all.into_iter().flatten().collect()
    });
}
