//! Several buffers and values as one argument of a Rust body: a tensor, an array of slices, or a struct that has some.

use smallvec::SmallVec;

use crate::abi::{Param, Passing};
use crate::device::arg::Arg;
use crate::device::{DeviceSlice, DeviceSliceMut};
use crate::error::Result;
use crate::tensor::{Tensor, TensorMut};
use crate::types::{DeviceType, Plain, memory_param, value_param};

/// The arguments of one launch.
pub type Args<'a> = SmallVec<[Arg<'a>; 16]>;

/// A type that a body has, and for which its launcher takes a [`Host`](Self::Host).
///
/// # Safety
///
/// The arguments must be of the parameters, and both in the order of the type's members and elements.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be passed to a kernel",
    label = "the host has nothing for this",
    note = "for a struct that holds slices, write `#[hip_device(host = NameOnTheHost)]`"
)]
pub unsafe trait Bundle {
    /// What the host gives.
    type Host<'a>;

    /// Adds the parameters that it becomes.
    fn params(name: &'static str, all: &mut Vec<Param>);

    /// Adds their arguments.
    fn args<'a>(host: &'a mut Self::Host<'_>, name: &str, all: &mut Args<'a>) -> Result<()>;
}

/// Stands for a field of the type `T` that borrows nothing.
pub struct Passed<T>(T);

macro_rules! leaves {
    ($($ty:ty, $bound:ident: $host:ty => $param:expr, |$own:ident, $name:pat_param| $arg:expr;)*) => {$(
        // SAFETY: it is one parameter, and one argument of that.
        unsafe impl<T: $bound> Bundle for $ty {
            type Host<'a> = $host;

            fn params(name: &'static str, all: &mut Vec<Param>) {
                all.push($param(name));
            }

            #[inline]
            fn args<'a>($own: &'a mut Self::Host<'_>, $name: &str, all: &mut Args<'a>) -> Result<()> {
                all.push($arg);
                Ok(())
            }
        }
    )*};
}

leaves! {
    Passed<T>, DeviceType: T => value_param::<T>, |value, _| Arg::value(value);
    &[T], Plain: &'a dyn DeviceSlice<T> => memory::<T>(Passing::Slice, false), |slice, _| Arg::slice(*slice);
    &mut [T], Plain: &'a mut dyn DeviceSliceMut<T> => memory::<T>(Passing::Slice, true), |slice, _| Arg::slice_mut(*slice);
    &T, Plain: &'a dyn DeviceSlice<T> => memory::<T>(Passing::One, false), |one, name| Arg::slice(*one).one(name)?;
    &mut T, Plain: &'a mut dyn DeviceSliceMut<T> => memory::<T>(Passing::One, true), |one, name| Arg::slice_mut(*one).one(name)?;
    Option<&[T]>, Plain: Option<&'a dyn DeviceSlice<T>> =>
        memory::<T>(Passing::OptionalSlice, false), |slice, _| Arg::optional(*slice);
    Option<&mut [T]>, Plain: Option<&'a mut dyn DeviceSliceMut<T>> =>
        memory::<T>(Passing::OptionalSlice, true), |slice, _| Arg::optional_mut(slice.as_mut().map(|slice| &mut **slice as _));
}

macro_rules! tensors {
    ($($name:ident: $mutable:literal),*) => {$(
        // SAFETY: they are its three members, in order.
        unsafe impl<T: Plain, const N: usize> Bundle for $name<'_, T, N> {
            type Host<'a> = $name<'a, T, N>;

            fn params(name: &'static str, all: &mut Vec<Param>) {
                all.push(Param { axes: N, ..memory_param::<T>(name, Passing::Slice, $mutable) });
                all.extend([value_param::<[usize; N]>(name), value_param::<[usize; N]>(name)]);
            }

            #[inline]
            fn args<'a>(tensor: &'a mut Self::Host<'_>, _: &str, all: &mut Args<'a>) -> Result<()> {
                all.push(Arg::region(tensor.region, $mutable));
                all.push(Arg::axes(&tensor.layout.shape));
                all.push(Arg::axes(&tensor.layout.strides));
                Ok(())
            }
        }
    )*};
}
tensors!(Tensor: false, TensorMut: true);

fn memory<T: Plain>(passing: Passing, mutable: bool) -> impl Fn(&'static str) -> Param {
    move |name| memory_param::<T>(name, passing, mutable)
}

// SAFETY: those of each element, in order.
unsafe impl<B: Bundle, const N: usize> Bundle for [B; N] {
    type Host<'a> = [B::Host<'a>; N];

    fn params(name: &'static str, all: &mut Vec<Param>) {
        (0..N).for_each(|_| B::params(name, all));
    }

    #[inline]
    fn args<'a>(host: &'a mut Self::Host<'_>, name: &str, all: &mut Args<'a>) -> Result<()> {
        host.iter_mut().try_for_each(|element| B::args(element, name, all))
    }
}
