//! Gives rustc our words for a function or a method that has no twin, and keeps it from repeating itself.
//!
//! Each name is also offered by a trait whose bound nothing meets. That is never chosen. But if there is no other
//! candidate, rustc prints the bound's message in place of its own.

use super::callables::Held;
use super::function::Hole;
use super::slot::{Holes, Slot};
use crate::abi::Ty;
use crate::types::Value;

/// Nothing has this. The macro declares the methods that it guards.
#[diagnostic::on_unimplemented(
    message = "this method of `{Self}` is not on the device",
    label = "not on the device",
    note = "if it is yours, put `#[hip_device]` on its `impl`; if not, write a loop or a `#[hip_device]` function instead",
    note = "call an operator by its symbol, and a conversion of yours by a method of the type"
)]
pub trait MethodOnDevice {
    /// What a twin with this bound returns. rustc says no more about a value whose type is in error.
    type Twin;
}

/// Nor has anything this.
#[diagnostic::on_unimplemented(
    message = "this function is not on the device",
    label = "not on the device",
    note = "if it is yours, put `#[hip_device]` on it; if not, write a `#[hip_device]` function that does the same"
)]
pub trait FunctionOnDevice {}

/// Stands for the struct of a function that has none.
pub struct HostFunction;

/// Offers the twin of a free function.
pub trait MarkedFunction {
    /// It has that twin's name.
    #[expect(non_upper_case_globals)]
    const needs_hip_device: () = ();
}

impl<T: FunctionOnDevice> MarkedFunction for T {}

/// A type that the device lacks is an error where its value is made. These add the type of what only passes a
/// value on, and say nothing more: rustc takes [`Reported`]'s methods if it can rule out the bound.
impl<A: Value + ?Sized> Slot<A, ()> {
    /// As [`Slot::ty`].
    pub fn passed(self, all: Holes) {
        self.ty(all);
    }
}

impl<A: Value, B: Fn() -> A + Copy> Slot<A, B> {
    /// As [`Slot::constant`], for one in a pattern.
    pub fn pattern(self, all: Holes) {
        self.constant(all);
    }
}

/// As `passed`, where it may be a closure.
pub trait PassedHeld<Kind> {
    /// As [`Slot::held`].
    fn passed_held(self, all: Holes);
}

impl<A: Held<Kind> + ?Sized, Kind> PassedHeld<Kind> for Slot<A, ()> {
    fn passed_held(self, all: Holes) {
        self.held(all);
    }
}

/// For a type that the device lacks. If the program builds, nothing has that type.
pub trait Reported: Sized {
    /// Adds a hole that says nothing.
    fn passed(&self, all: Holes) {
        all.push(Hole { types: vec![Ty::Inferred], ..Hole::default() });
    }

    /// The same.
    fn pattern(&self, all: Holes) {
        self.passed(all);
    }

    /// The same.
    fn passed_held(&self, all: Holes) {
        self.passed(all);
    }
}

impl<A: ?Sized, B> Reported for Slot<A, B> {}
