//! Rust types that have a twin on the device.

mod info;
mod param;
mod pointer;
mod scalar;
mod value;
pub mod vector;

pub use info::{Field, Shape, TypeInfo};
pub use param::{Param, Passing};
pub use pointer::DevicePtr;
pub use value::{Constant, Ty, Value};

/// A type that a kernel can take by value.
///
/// It is implemented for the integers, `bool`, the floats (also `f16` and `bf16`), the
/// [`vector`] types, [`DevicePtr`] and arrays. Derive it for a `#[repr(C)]` struct.
///
/// # Safety
///
/// The type must have the layout of the C++ type that it describes. Implement it only with
/// `#[derive(DeviceType)]`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be passed to a kernel",
    label = "no such type on the device",
    note = "use a number, `bool`, a vector type, an array, or a `#[repr(C)]` struct with `#[derive(DeviceType)]`"
)]
pub unsafe trait DeviceType: Value + Copy + Send + Sync + 'static {
    /// Whether every byte of a value is initialised.
    #[doc(hidden)]
    const NO_PADDING: bool = true;

    #[doc(hidden)]
    fn describe() -> TypeInfo;
}

/// A [`DeviceType`] for which any bit pattern is valid, so that it can live in device memory.
///
/// That leaves out `bool` and enums. `#[derive(DeviceType)]` implements it for a struct whose
/// fields all have it.
///
/// # Safety
///
/// Any `size_of::<Self>()` initialised bytes must be a valid value.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be stored in device memory",
    label = "not every bit pattern is a valid `{Self}`",
    note = "`bool` and enums are passed by value only: store a `u8` or `u32` instead",
    note = "a struct needs `#[repr(C)]` and `#[derive(DeviceType)]`"
)]
pub unsafe trait Plain: DeviceType {}
