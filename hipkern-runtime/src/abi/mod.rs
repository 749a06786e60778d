//! How Rust types and arguments look to C++: one model of types, a parameter's slots, and one printer.

mod constant;
mod declared;
mod literal;
#[cfg(test)]
pub(crate) mod mirror;
mod param;
mod pattern;
mod printer;
mod record;
mod scalar;
mod signature;
mod ty;

pub use constant::Constant;
pub(crate) use declared::{CppField, CppType, Declared, Shape as CppShape, Vocabulary};
pub use literal::{DefineValue, Literal};
pub(crate) use param::{Convention, Slot};
pub use param::{Param, Passing};
pub(crate) use pattern::LAYOUT_DIFFERS;
pub(crate) use printer::{Dialect, Printer, Setting, member};
pub use record::{Adapter, Record, Shape};
pub use scalar::Scalar;
pub(crate) use signature::Parameters;
pub use ty::{Field, Form, Struct, Ty};
