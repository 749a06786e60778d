//! Tells closures and functions from other values, in a shadow.
//!
//! No one `impl` can cover them all beside the [`Value`]s. So each trait here has a parameter `Kind`,
//! for which rustc infers the one that has an `impl`.

use super::function::{Called, Callee, Hole, conjure};
use crate::abi::Ty;
use crate::types::Value;

/// What a variable can hold: a [`Value`], a closure or a function.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be used on the device",
    label = "no such type on the device",
    note = "put `#[hip_device]` on a struct or an enum of yours"
)]
pub trait Held<Kind> {
    /// What it is.
    fn ty() -> Ty {
        Ty::Inferred
    }
}

#[diagnostic::do_not_recommend]
impl<T: Value + ?Sized> Held<()> for T {
    fn ty() -> Ty {
        T::__ty()
    }
}

/// Stands for the twin of what has none.
pub struct NoTwin;

impl NoTwin {
    /// It has the name of a function's twin.
    #[expect(non_upper_case_globals)]
    pub const needs_hip_device: Self = Self;
}

/// What a path stands for, whose value is a `Self` and whose twin is a `Twin`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be used on the device",
    label = "not on the device",
    note = "put `#[hip_device]` on a function of yours"
)]
pub trait Named<Twin, Kind>: Sized {
    /// `evaluate` gives its value.
    fn hole(evaluate: impl Fn() -> Self) -> Hole;
}

#[diagnostic::do_not_recommend]
impl<T: Value> Named<NoTwin, ()> for T {
    fn hole(evaluate: impl Fn() -> Self) -> Hole {
        Hole::constant(&evaluate())
    }
}

macro_rules! arities {
    ($(($($name:ident)*))*) => {$(
        #[diagnostic::do_not_recommend]
        impl<F: FnOnce($($name),*) -> R + ?Sized, R, $($name),*> Held<fn($($name),*) -> R> for F {}

        #[diagnostic::do_not_recommend]
        impl<F, Twin, R, Describe, How, $($name),*> Named<Twin, fn(R, Describe, How, $($name),*)> for F
        where
            F: FnOnce($($name),*) -> R,
            Twin: FnOnce($($name),*) -> Called<R, Describe, How>,
            Describe: Fn() -> Callee + Copy,
        {
            fn hole(_: impl Fn() -> Self) -> Hole {
                Hole::function::<F, Describe>()
            }
        }
    )*};
}
arities!(() (A) (A B) (A B C) (A B C D) (A B C D E) (A B C D E G) (A B C D E G H) (A B C D E G H I));

impl Hole {
    /// The function `F`, whose twin has the closure `Describe`.
    pub(super) fn function<F: ?Sized, Describe: Fn() -> Callee + Copy>() -> Self {
        let found = super::function::Found {
            identity: typeid::of::<F>(),
            name: std::any::type_name::<F>(),
            twin: std::any::type_name::<Describe>(),
        };
        Self { callee: Some(|| conjure::<Describe>()()), found: Some(found), ..Self::default() }
    }
}

macro_rules! constructors {
    ($($name:ident($($field:ident)*))*) => {
        /// The twin of `Name(..)` where that makes a tuple struct. A function's struct has one of its own, which comes first.
        pub trait Constructed: Sized {$(
            #[doc(hidden)]
            #[allow(clippy::too_many_arguments)]
            fn $name<$($field),*>(self, $(_: $field),*) -> Called<Self, impl Fn() -> Callee + Copy, ()> {
                Called::new(|| Callee::Primitive)
            }
        )*}
    };
}

constructors! {
    call0_needs_hip_device()
    call1_needs_hip_device(A)
    call2_needs_hip_device(A B)
    call3_needs_hip_device(A B C)
    call4_needs_hip_device(A B C D)
    call5_needs_hip_device(A B C D E)
    call6_needs_hip_device(A B C D E F)
    call7_needs_hip_device(A B C D E F G)
    call8_needs_hip_device(A B C D E F G H)
    call9_needs_hip_device(A B C D E F G H I)
    call10_needs_hip_device(A B C D E F G H I J)
    call11_needs_hip_device(A B C D E F G H I J K)
    call12_needs_hip_device(A B C D E F G H I J K L)
}

impl<T> Constructed for T {}
