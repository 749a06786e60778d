//! What the macros say about a function, and what a call resolves to.

use std::any::type_name;
use std::marker::PhantomData;

use super::slot::Slot;
use crate::abi::{Constant, Ty};
use crate::types::{Value, constant_of};

/// A place in a Rust file: path, line and column.
pub(super) type Site = (&'static str, u32, u32);

/// One instance of a kernel or of a helper.
pub struct Routine {
    /// Its name, after that of its type if it is a method.
    pub name: &'static str,
    /// Where that stands.
    pub site: Site,
    /// Its generic parameters, with this instance's arguments.
    pub generics: Vec<(&'static str, Hole)>,
    /// The C++ names of its parameters, with their types.
    pub params: Vec<(&'static str, Ty)>,
    /// What it returns.
    pub result: Ty,
    /// Its body.
    pub code: Code,
}

/// A function's body.
pub enum Code {
    /// Translated Rust: a template, the files that its places are in, and what fills its holes.
    Rust(&'static str, &'static [&'static str], Vec<Hole>),
    /// The text of a `hip!`, and where it starts if it is a literal.
    Hip(&'static str, Option<Site>),
}

/// What rustc found out about one piece of a body.
#[derive(Default)]
pub struct Hole {
    pub(super) types: Vec<Ty>,
    pub(super) constant: Option<Constant>,
    pub(super) name: &'static str,
    pub(super) callee: Option<fn() -> Callee>,
    /// For a call by path, the type names of the function that rustc found there and of its twin.
    pub(super) found: Option<[&'static str; 2]>,
}

impl Hole {
    /// A type.
    pub fn ty<T: Value + ?Sized>() -> Self {
        Self { types: vec![T::__ty()], ..Self::default() }
    }

    /// A constant, as rustc evaluated it.
    pub fn constant<T: Value>(value: &T) -> Self {
        Self { constant: Some(constant_of(value)), ..Self::ty::<T>() }
    }

    /// Tells the hole of a call which function its path names, and which twin.
    #[must_use]
    pub fn of_path<Function, Twin>(self, _: &Slot<Function, Twin>) -> Self {
        Self { found: Some([type_name::<Function>(), type_name::<Twin>()]), ..self }
    }

    /// The one of several variables of one name that macro hygiene picks.
    pub fn name(name: &&'static str) -> Self {
        Self { name, ..Self::default() }
    }
}

/// What a call or an operator runs.
pub enum Callee {
    /// An operator of the language.
    Primitive,
    /// A function in `hipkern/rust/`.
    Builtin(Builtin),
    /// A `#[hip_device]` function.
    Helper(Box<Routine>),
    /// A function whose result the host has worked out, and what says whether it would give those words again.
    Constant(Hole, fn(&[u128]) -> bool),
    /// Something that cannot be translated, for this reason.
    Refused(&'static str),
}

/// A function in `hipkern/rust/`.
pub struct Builtin {
    pub(super) header: &'static str,
    pub(super) name: &'static str,
    pub(super) types: Vec<Ty>,
    pub(super) is_checked: bool,
    pub(super) has_storage: bool,
}

/// The function `name` of the header `hipkern/rust/{header}.h`.
pub(crate) fn builtin(header: &'static str, name: &'static str) -> Builtin {
    Builtin { header, name, types: Vec::new(), is_checked: false, has_storage: false }
}

impl Builtin {
    /// Gives it a template argument.
    pub(crate) fn of<T: Value>(mut self) -> Self {
        self.types.push(T::__ty());
        self
    }

    /// It can fail, so its last argument is the site of the call.
    pub(crate) fn checked(self) -> Self {
        Self { is_checked: true, ..self }
    }

    /// Each call has memory of its own, so its last template argument is a number that no other has.
    pub(crate) fn with_storage(self) -> Self {
        Self { has_storage: true, ..self }
    }
}

/// What a function's twin returns: the function's result `R`, and the closure `F` that describes it.
///
/// A twin has the signature of its function, so rustc resolves a call of it in the same way.
/// `Kind` is how it takes its receiver: see `rivals.rs`.
pub struct Called<R: ?Sized, F, Kind>(PhantomData<fn(Kind, F, &R)>);

impl<R: ?Sized, F: Fn() -> Callee + Copy, Kind> Called<R, F, Kind> {
    /// `describe` must capture nothing.
    pub fn new(_describe: F) -> Self {
        Self(PhantomData)
    }
}

/// Runs the closure that a [`Called`] was made with. No twin is ever called, so only its type is at hand.
pub(super) fn describe<F: Fn() -> Callee + Copy>() -> Callee {
    assert!(size_of::<F>() == 0, "the closure of a twin captures nothing");
    // SAFETY: a closure that captures nothing has exactly one value, which has no bytes.
    unsafe { std::ptr::dangling::<F>().read()() }
}

/// The `==` of an enum, given all its variants. It must be the one that `#[derive(PartialEq)]` writes.
pub fn enum_equality<E: PartialEq>(variants: &[E]) -> Callee {
    let numbered = || variants.iter().enumerate();
    match numbered().all(|(i, a)| numbered().all(|(j, b)| (a == b) == (i == j))) {
        true => Callee::Primitive,
        false => Callee::Refused("this enum's `==` does not just compare variants; use `matches!`"),
    }
}
