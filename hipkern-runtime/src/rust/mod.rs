//! Assembles the C++ of a Rust body.
//!
//! The macro translates each function to a template with holes, and has rustc fill them in: see
//! [`slot`]. Here the holes become types, constants and calls, and the functions one text.

mod calls;
mod foreign;
pub(crate) mod function;
mod operators;
mod places;
pub(crate) mod rivals;
pub(crate) mod slot;
mod template;
pub(crate) mod traits;
mod unit;

pub(crate) use unit::translate;
