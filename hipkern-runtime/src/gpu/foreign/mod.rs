//! Other crates' types, behind features. Their functions have no twins, so ours stand in for them.
//!
//! A stand-in is a helper that has an array where its function has a struct. `rust/resolve/foreign.rs` converts.

#![allow(clippy::wrong_self_convention, reason = "a twin takes `self` as its method does")]

use crate::abi::{Field, Form, Struct, Ty};
use crate::rust::callables::Named;
use crate::rust::function::Callee;
use crate::rust::rivals::Taking;

struct StandIn(Callee);

impl StandIn {
    fn new<F: Named<Twin, Kind> + Copy, Twin, Kind>(function: F, _: Twin) -> Self {
        Self(F::hole(|| function).callee())
    }

    fn into_callee(self, result: Ty, _: Taking) -> Callee {
        let Callee::Helper(helper) = self.0 else { unreachable!("a stand-in is marked") };
        Callee::StandIn(helper, result)
    }
}

/// The [`StandIn`] that is this instance of a marked function.
macro_rules! by {
    ($function:ident $(<$($argument:tt),*>)?) => {
        $crate::gpu::foreign::StandIn::new($function $(::<$($argument),*>)?, $function::needs_hip_device $(::<$($argument),*>)?)
    };
}

/// Marks functions.
macro_rules! stand_ins {
    ($(fn $name:ident [$($generics:tt)*] $params:tt -> $out:ty $body:block)*) => {$(
        #[hipkern_macros::hip_device(crate = crate)]
        pub(super) fn $name<$($generics)*> $params -> $out $body
    )*};
}

/// The type of a `Whole`, whose `fields` follow one another.
fn described<Whole>(name: &'static str, arguments: Vec<String>, fields: Vec<(&'static str, Ty)>) -> Ty {
    let mut end = 0;
    let place = |(name, ty): (&'static str, Ty)| {
        let offset = end;
        end += ty.size();
        Field { name, hip_name: name, offset, ty }
    };
    let fields = fields.into_iter().map(place).collect();
    let size = size_of::<Whole>();
    Ty::Struct(Box::new(Struct { name, arguments, size, align: align_of::<Whole>(), form: Form::Foreign, fields }))
}

/// Makes a type one of the device's. It must be its fields, with no gap between them.
macro_rules! device_type {
    ([$($generic:ident)?] $ty:ty, $name:expr, $($field:ident: $part:ty),+) => {
        impl<$($generic: $crate::Number)?> $crate::types::Value for $ty {
            fn __ty() -> $crate::abi::Ty {
                let arguments = vec![$($generic::__ty().to_string())?];
                let fields = vec![$((stringify!($field), <$part>::__ty())),+];
                $crate::gpu::foreign::described::<Self>($name, arguments, fields)
            }

            fn __words(value: &Self, out: &mut dyn FnMut(u128)) {
                $(<$part>::__words(&value.$field, out);)+
            }
        }

        // SAFETY: its crate promises that layout, and each program asserts the size.
        unsafe impl<$($generic: $crate::Number)?> $crate::DeviceType for $ty {
            const NO_PADDING: bool =
                size_of::<Self>() == 0 $(+ size_of::<$part>())+ $(&& <$part as $crate::DeviceType>::NO_PADDING)+;
        }

        // SAFETY: it is made of numbers, and perhaps padding.
        unsafe impl<$($generic: $crate::Number)?> $crate::Plain for $ty {}

        impl<$($generic: $crate::Number)?> $crate::types::Concrete for $ty {}
        impl<$($generic: $crate::Number)?> $crate::rust::parts::Cloned for $ty {}
        #[diagnostic::do_not_recommend]
        impl<$($generic: $crate::Number)?> $crate::rust::parts::Comparison<false> for $ty {}
    };
}

/// Gives the device operators, also on references. One with no stand-in goes component by component.
/// rustc refuses the forms that the crate lacks.
macro_rules! operators {
    (@pure $generics:tt $left:ty, $right:ty, $symbol:ident, $callee:expr) => {
        operators!(@one $generics $left, $right, $symbol false, $callee);
        operators!(@one $generics $left, &$right, $symbol false, $callee);
        operators!(@one $generics &$left, $right, $symbol false, $callee);
        operators!(@one $generics &$left, &$right, $symbol false, $callee);
    };
    (@forms $generics:tt $left:ty, $right:ty, $symbol:ident, $callee:expr) => {
        operators!(@pure $generics $left, $right, $symbol, $callee);
        operators!(@one $generics $left, $right, $symbol true, $callee);
        operators!(@one $generics $left, &$right, $symbol true, $callee);
    };
    (@one [$($generics:tt)*] $left:ty, $right:ty, $symbol:ident $assigns:literal, $callee:expr) => {
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> $crate::rust::traits::Operator<{ hipkern_source::tree::Operator::$symbol.code($assigns) }, $right> for $left {
            type Output = ();

            #[inline]
            fn callee() -> $crate::rust::function::Callee {
                $callee
            }
        }
    };
    ($generics:tt $left:ty, $right:ty: $($symbol:ident)+) => {
        $(operators!(@forms $generics $left, $right, $symbol, $crate::rust::function::Callee::Primitive);)+
    };
    ($generics:tt $left:ty, $right:ty: $symbol:ident => $out:ty = $stand_in:expr) => {
        operators!(@forms $generics $left, $right, $symbol,
            $stand_in.into_callee(<$out as $crate::types::Value>::__ty(), $crate::rust::rivals::Taking::Itself));
    };
    ($generics:tt $left:ty, $right:ty: $symbol:ident => $out:ty = $stand_in:expr, assigned by $value:expr, $reference:expr) => {
        operators!(@pure $generics $left, $right, $symbol,
            $stand_in.into_callee(<$out as $crate::types::Value>::__ty(), $crate::rust::rivals::Taking::Itself));
        operators!(@one $generics $left, $right, $symbol true, $value.0);
        operators!(@one $generics $left, &$right, $symbol true, $reference.0);
    };
    ($generics:tt $own:ty: $($symbol:ident)*) => {$(
        operators!(@one $generics $own, (), $symbol false, $crate::rust::function::Callee::Primitive);
        operators!(@one $generics &$own, (), $symbol false, $crate::rust::function::Callee::Primitive);
    )*};
}

#[cfg(feature = "num-complex")]
pub(super) mod complex;
#[cfg(feature = "glam")]
pub(super) mod glam;
