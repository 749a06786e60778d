//! What a Rust body can ask of the device.
//!
//! These functions are for the bodies of `#[hip_kernel]` and `#[hip_device]` functions. Those that
//! are about threads panic on the host. Atomics, loads and stores work there too, so that a helper
//! that uses them can be tested as plain Rust.
//!
//! The first item of each row has an example.
//!
//! | For | See |
//! |---|---|
//! | a thread's place | [`index`], [`index_2d`], [`grid_stride`], [`thread_idx`], [`block_idx`], [`lane`] |
//! | a block's shared memory | [`shared`], [`dynamic_shared`], [`barrier`] |
//! | wide and typed access | [`load`], [`store`], [`is_aligned`], [`cast`], [`cast_with_tail`] |
//! | atomics | [`atomic_add`] and its like, [`fence`] |
//! | a wave | [`shuffle`], [`ballot`], [`wave_sum`] and their like |
//! | a block's total | [`block_sum`], [`block_min`], [`block_max`] |
//! | your own operation | [`block_reduce`], [`block_scan`], [`wave_reduce`], [`lanes_reduce`] and their like |
//! | a slice in a block's registers | [`block_load`], [`block_store`], [`block_places`] |
//! | the whole grid | [`grid_barrier`] |
//! | quick arithmetic | [`rsqrt`], [`erf`], [`fast_exp`], [`fast_recip`], [`fast_tanh`] |
//! | packed arithmetic | [`packed_add`] and its like, [`dot4`], [`fp8`] |
//! | shapes and strides | [`Tensor`], [`TensorMut`] |
//! | matrix cores | [`Tile`], [`block_idx_grouped`] |
//! | loading tiles ahead | [`pipeline`](fn@pipeline), [`Tensor::tiles_across`], [`Tensor::tiles_down`] |
//!
//! A function that works across a wave counts the lanes that come to it together: those that have not
//! returned, and in a branch only that branch's. One that works across a block counts the threads that
//! have not returned. If some of those wait at another such function instead, that is a fault.

/// Declares the twins of methods: see `Called`. `as` gives their `Takes`, if the receiver is not `self`.
macro_rules! twins {
    (as $own:ty, $mode:ty: $($(#[$attribute:meta])* $vis:vis fn $twin:ident $([$($generics:tt)*])? ($($params:tt)*) -> $out:ty $(where [$($bounds:tt)*])? = $builtin:expr;)*) => {$(
        $(#[$attribute])*
        #[doc(hidden)]
        #[inline]
        $vis fn $twin $(<$($generics)*>)? ($($params)*)
            -> $crate::rust::function::Called<$out, impl Fn() -> $crate::rust::function::Callee + Copy, $crate::rust::rivals::Takes<$own, $mode>>
        $(where $($bounds)*)?
        {
            $crate::rust::function::Called::new(|| {
                $builtin.into_callee(<$out as $crate::types::Value>::__ty(), <$mode as $crate::rust::rivals::Mode>::TAKING)
            })
        }
    )*};
    ($($twins:tt)*) => { twins!(as Self, $crate::rust::rivals::ByValue: $($twins)*); };
}

/// Gives the twins of a trait to every type that meets some bounds.
///
/// The second `impl` never applies. With only one, rustc would report its bound, under the name of the twin, in place of
/// the words of `rust/missing.rs`.
macro_rules! blanket {
    ($name:ident $(<$item:ident>)? for $($bounds:tt)*) => {
        impl<$($item: $crate::types::Value,)? Own: $($bounds)*> $name<$($item,)? true> for Own {}
        impl<$($item: $crate::types::Value,)? Own: $crate::rust::missing::MethodOnDevice + $($bounds)*> $name<$($item,)? false> for Own {}
    };
}

/// Declares functions, each with the struct of its name that holds its twin. One that has no body
/// panics on the host, and `@unsafe` makes one unsafe. What follows `=>` is applied to its `Builtin`.
macro_rules! functions {
    ($header:literal: $(
        $(#[$doc:meta])*
        $(@$unsafety:tt)? fn $name:ident $([$($generics:tt)*])? ($($param:ident: $ty:ty),*) -> $out:ty $($body:block)?
            $(=> [$($apply:tt)*])?;
    )*) => {$(
        $(#[$doc])*
        #[allow(unused_variables, clippy::unused_unit)]
        #[inline]
        pub $($unsafety)? fn $name $(<$($generics)*>)? ($($param: $ty),*) -> $out {
            functions!(@body $name $($body)?)
        }

        #[doc(hidden)]
        #[allow(non_camel_case_types)]
        pub struct $name {}

        impl $name {
            twins! {
                pub fn needs_hip_device $([$($generics)*])? ($(_: $ty),*) -> $out =
                    $crate::rust::builtin::builtin($header, stringify!($name)) $($($apply)*)?;
            }
        }
    )*};
    (@body $name:ident) => { panic!(concat!("`gpu::", stringify!($name), "` runs only on a device")) };
    (@body $name:ident $body:block) => { $body };
}

/// Declares the structs that hold the twins of another crate's free functions.
macro_rules! imported {
    ($($name:ident $([$($generics:tt)*])? ($($params:tt)*) -> $out:ty = $builtin:expr;)*) => {$(
        #[doc(hidden)]
        #[allow(non_camel_case_types)]
        pub struct $name {}

        impl $name {
            twins! { pub fn needs_hip_device $([$($generics)*])? ($($params)*) -> $out = $builtin; }
        }
    )*};
}

mod arithmetic;
mod ascii;
mod atomics;
mod collectives;
mod float;
#[cfg(any(feature = "glam", feature = "num-complex"))]
mod foreign;
pub mod fp8;
#[doc(hidden)]
pub mod imported;
mod int;
mod iterators;
mod lacking;
mod memory;
mod methods;
mod number;
mod operators;
mod options;
mod orders;
mod pipelines;
mod shares;
pub(crate) mod standard;
mod threads;
mod tiles;
mod waves;

pub use arithmetic::*;
pub use atomics::*;
pub use collectives::*;
pub use float::Float;
pub use int::Int;
pub use memory::*;
pub use number::Number;
pub use pipelines::*;
pub use shares::*;
pub use threads::*;
pub use tiles::{Factor, Matrix, Tile};
pub use waves::*;

pub use crate::tensor::{Tensor, TensorMut};

/// The traits that hold the twins of the standard library's methods.
pub(crate) mod twins {
    pub use super::ascii::AsciiTwins;
    pub use super::float::FloatTwins;
    #[cfg(feature = "num-complex")]
    pub use super::foreign::complex::ComplexTwins;
    #[cfg(feature = "glam")]
    pub use super::foreign::glam::twins::*;
    pub use super::int::{IntTwins, SignedTwins, UnsignedTwins};
    pub use super::iterators::{IntoIteratorTwins, IteratorTwins};
    pub use super::lacking::{LackingIteratorTwins, LackingOptionTwins, LackingSliceTwins};
    pub use super::methods::{ArrayTwins, SliceTwins};
    pub use super::number::NumberTwins;
    pub use super::operators::*;
    pub use super::options::{BoolTwins, OptionTwins, ResultTwins};
    pub use super::orders::{CloneTwins, FloatOrderTwins, OrderTwins, OrderingTwins};
    pub use super::standard::{ByteTwins, DefaultTwins, RangeTwins, TryTwins};
}
