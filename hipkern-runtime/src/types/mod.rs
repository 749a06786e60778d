//! The Rust types that devices have too.

#[cfg(feature = "bytemuck")]
mod opaque;
mod pointer;
mod scalar;
mod value;
pub mod vector;

#[cfg(feature = "bytemuck")]
pub use opaque::Opaque;
pub use pointer::DevicePtr;
pub(crate) use value::constant_of;
pub use value::{Concrete, Value};

use crate::abi::{Param, Passing, Scalar, Ty};

/// A type that a kernel can take by value.
///
/// It is implemented for the integers, `bool`, the floats (also `f16` and `bf16`), the
/// [`vector`] types, [`DevicePtr`] and arrays. Derive it for a `#[repr(C)]` struct.
///
/// ```
/// use hipkern::prelude::*;
///
/// #[derive(Clone, Copy, DeviceType)]
/// #[repr(C)]
/// struct Line {
///     slope: f32,
///     offset: f32,
/// }
///
/// #[hip_kernel(elementwise)]
/// fn apply(line: Line, x: &mut f32) {
///     *x = line.slope * *x + line.offset;
/// }
///
/// let stream = Device::best()?.stream()?;
/// let mut x = stream.upload(&[1.0, 2.0])?;
/// apply(&stream, Line { slope: 3.0, offset: 0.5 }, &mut x)?;
/// assert_eq!(x.to_vec()?, [3.5, 6.5]);
/// # Ok::<(), hipkern::Error>(())
/// ```
///
/// # Safety
///
/// The type must have the layout of the C++ type that it describes. Implement it only with
/// `#[derive(DeviceType)]`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be passed to a kernel",
    label = "no such type on the device",
    note = "use a number, `bool`, a vector type, an array, or a `#[repr(C)]` struct with `#[derive(DeviceType)]`",
    note = "write a struct of slices with its lifetime, as `Name<'_>`"
)]
pub unsafe trait DeviceType: Value + Copy + Send + Sync + 'static {
    /// Whether every byte of a value is initialised.
    #[doc(hidden)]
    const NO_PADDING: bool = true;

    /// The type's description. Unlike `Value`'s, it refuses what only a Rust body can have.
    #[doc(hidden)]
    fn describe() -> Ty {
        const { assert!(size_of::<Self>() > 0, "C++ has no empty arrays") };
        Self::__ty()
    }
}

/// A [`DeviceType`] for which any bit pattern is valid, so that it can live in device memory.
///
/// That leaves out `bool` and enums. `#[derive(DeviceType)]` implements it for a struct whose
/// fields all have it.
///
/// ```
/// use hipkern::prelude::*;
///
/// #[derive(Clone, Copy, Debug, PartialEq, DeviceType)]
/// #[repr(C)]
/// struct Particle {
///     mass: f32,
///     is_alive: u32, // with a `bool`, no buffer could hold it
/// }
///
/// fn last<T: Plain>(x: &Buffer<T>) -> hipkern::Result<T> {
///     Ok(x.view(x.len() - 1..)?.to_vec()?[0])
/// }
///
/// let particles = Device::best()?.stream()?.zeros::<Particle>(100)?;
/// assert_eq!(last(&particles)?, Particle { mass: 0.0, is_alive: 0 });
/// # Ok::<(), hipkern::Error>(())
/// ```
///
/// # Safety
///
/// Any `size_of::<Self>()` initialised bytes must be a valid value.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be stored in device memory",
    label = "its layout is not fixed, or not every bit pattern is valid",
    note = "for a tuple, store an array or a struct",
    note = "`bool` and enums are passed by value only: store a `u8` or `u32` instead",
    note = "a struct needs `#[repr(C)]` and `#[derive(DeviceType)]`, or if it is a `bytemuck::Pod`, `hipkern::Opaque`"
)]
pub unsafe trait Plain: DeviceType {}

/// A parameter passed by value.
pub fn value_param<T: DeviceType>(name: &'static str) -> Param {
    Param { name, ty: T::describe(), passing: Passing::Value, mutable: false, axes: 0 }
}

/// A parameter that refers to elements of `T` in device memory.
pub fn memory_param<T: Plain>(name: &'static str, passing: Passing, mutable: bool) -> Param {
    Param { name, ty: T::describe(), passing, mutable, axes: 0 }
}

/// The numbers, `bool` and the vectors: every type that has a counterpart in HIP already.
pub(crate) fn leaves() -> Vec<Ty> {
    Scalar::ALL.iter().map(|scalar| Ty::Scalar(*scalar)).chain(vector::all()).collect()
}
