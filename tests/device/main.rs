//! One suite for every device.

#![allow(
    clippy::undocumented_unsafe_blocks,
    clippy::missing_safety_doc,
    reason = "each launch gives what its kernel needs"
)]

mod core;
mod kernels;
#[path = "../support/mod.rs"]
mod support;

fn main() {
    support::main(&[], || core::tests().collect());
}
