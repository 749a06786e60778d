//! Signatures written as tuple types, for kernels that are found at run time.

use crate::abi::{Param, Passing};
use crate::device::arg::Arg;
use crate::device::{AsDevicePtr, AsDevicePtrMut};
use crate::types::{DeviceType, Plain, memory_param, value_param};

/// A kernel's parameters as a tuple of up to 32 types, such as `(f32, *const f32, *mut f32)`.
///
/// Each is a [`DeviceType`], or a pointer to [`Plain`] elements.
///
/// [`Module`](crate::Module) has an example.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a kernel's signature",
    note = "write a tuple of values and pointers, such as `(f32, *const f32, *mut f32)`, or `(*mut f32,)` for one"
)]
pub trait Signature: sealed::Signature {}

/// A tuple of arguments for the signature `S`: a value for a value, a borrowed buffer, view or
/// [`DevicePtr`](crate::DevicePtr) for a `*const`, and a mutably borrowed one for a `*mut`.
///
/// [`Module`](crate::Module) has an example.
#[diagnostic::on_unimplemented(
    message = "`{Self}` are not arguments for the parameters `{S}`",
    note = "pass a tuple with a value for each value, `&buffer` for each `*const` and `&mut buffer` for each `*mut`"
)]
pub trait Arguments<S>: sealed::Arguments<S> {}

pub(super) mod sealed {
    use super::{Arg, Param};

    pub trait Signature {
        fn params() -> Vec<Param>;
    }

    pub trait Arguments<S> {
        fn with<R>(&mut self, then: impl FnOnce(&[Arg]) -> R) -> R;
    }

    pub trait Parameter {
        fn param() -> Param;
    }

    pub trait Argument<P> {
        fn arg(&mut self) -> Arg<'_>;
    }
}

use sealed::{Argument, Parameter};

impl<T: DeviceType> Parameter for T {
    fn param() -> Param {
        value_param::<T>("")
    }
}

impl<T: Plain> Parameter for *const T {
    fn param() -> Param {
        memory_param::<T>("", Passing::Pointer, false)
    }
}

impl<T: Plain> Parameter for *mut T {
    fn param() -> Param {
        memory_param::<T>("", Passing::Pointer, true)
    }
}

impl<T: DeviceType> Argument<T> for T {
    #[inline]
    fn arg(&mut self) -> Arg<'_> {
        Arg::value(self)
    }
}

impl<T, M: AsDevicePtr<T>> Argument<*const T> for &M {
    #[inline]
    fn arg(&mut self) -> Arg<'_> {
        Arg::pointer(*self)
    }
}

impl<T, M: AsDevicePtrMut<T>> Argument<*mut T> for &mut M {
    #[inline]
    fn arg(&mut self) -> Arg<'_> {
        Arg::pointer_mut(*self)
    }
}

/// Implements the traits for tuples of this length and every shorter one.
macro_rules! tuples {
    () => { tuples!(@one); };
    ($param:ident $arg:ident $($params:ident $args:ident)*) => {
        tuples!(@one $param $arg $($params $args)*);
        tuples!($($params $args)*);
    };
    (@one $($param:ident $arg:ident)*) => {
        impl<$($param: Parameter),*> Signature for ($($param,)*) {}
        impl<$($param: Parameter),*> sealed::Signature for ($($param,)*) {
            fn params() -> Vec<Param> {
                vec![$($param::param()),*]
            }
        }

        impl<$($param, $arg: Argument<$param>),*> Arguments<($($param,)*)> for ($($arg,)*) {}
        impl<$($param, $arg: Argument<$param>),*> sealed::Arguments<($($param,)*)> for ($($arg,)*) {
            #[inline]
            #[allow(non_snake_case, reason = "each value is named after its type")]
            fn with<R>(&mut self, then: impl FnOnce(&[Arg]) -> R) -> R {
                let ($($arg,)*) = self;
                then(&[$($arg.arg()),*])
            }
        }
    };
}

tuples! {
    P0 A0 P1 A1 P2 A2 P3 A3 P4 A4 P5 A5 P6 A6 P7 A7 P8 A8 P9 A9 P10 A10 P11 A11 P12 A12 P13 A13 P14 A14 P15 A15
    P16 A16 P17 A17 P18 A18 P19 A19 P20 A20 P21 A21 P22 A22 P23 A23 P24 A24 P25 A25 P26 A26 P27 A27 P28 A28
    P29 A29 P30 A30 P31 A31
}
