//! Tiles, on every device.

#[path = "../../examples/attention/kernel.rs"]
mod attention;
mod banks;
mod elements;
mod faults;
#[path = "../../examples/gemm/kernels.rs"]
mod gemm;
mod listings;
mod matrices;
mod pipelines;
mod products;
#[path = "../support/mod.rs"]
mod support;

fn main() {
    support::main(listings::SCENARIOS, || {
        let all = [
            elements::tests(),
            products::tests(),
            pipelines::tests(),
            faults::tests(),
            listings::tests(),
            banks::tests(),
        ];
        all.into_iter().flatten().collect()
    });
}
