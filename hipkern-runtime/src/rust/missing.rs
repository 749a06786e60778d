//! Gives rustc our words for a function or a method that has no twin.
//!
//! Each name is also offered by a trait whose bound nothing meets. That is never chosen. But if there is no other
//! candidate, rustc prints the bound's message in place of its own.

/// Nothing has this. The macro declares the methods that it guards.
#[diagnostic::on_unimplemented(
    message = "this method of `{Self}` is not on the device",
    label = "not on the device",
    note = "if it is yours, put `#[hip_device]` on its `impl`; if not, write a loop or a `#[hip_device]` function instead"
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
