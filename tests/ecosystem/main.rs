//! Other crates' types, and DLPack. Each crate's own code on the host is the reference.

mod arrays;
mod complex;
mod dlpack;
#[path = "../support/mod.rs"]
mod support;
mod vectors;

fn main() {
    support::main(&[], || {
        arrays::tests().chain(complex::tests()).chain(dlpack::tests()).chain(vectors::tests()).collect()
    });
}
