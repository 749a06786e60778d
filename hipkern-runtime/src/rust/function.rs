//! What the macros say about a function, and what a call resolves to.

use std::any::TypeId;
use std::marker::PhantomData;

use super::builtin::Builtin;
use super::resolve::Expansion;
use super::traits::Names;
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
    /// The types of its parameters.
    pub params: Vec<Ty>,
    /// What it returns.
    pub result: Ty,
    /// Whether its checks are reported where it is called.
    pub tracks_caller: bool,
    /// Its body.
    pub code: Code,
}

/// A function's body.
pub enum Code {
    /// It is Rust.
    Rust {
        /// The bytes of its tree, and of the number that each of `holes` has there.
        tree: &'static [u8],
        /// What rustc found out.
        holes: Vec<Hole>,
        /// That of its crate.
        profile: Profile,
    },
    /// It is a `hip!`.
    Hip {
        /// The C++.
        text: &'static str,
        /// Where that starts, if it is a literal.
        site: Option<Site>,
        /// What it calls its parameters.
        names: &'static [&'static str],
    },
}

/// The checks that depend on how a crate is built.
#[derive(Clone, Copy)]
pub struct Profile {
    /// Whether `debug_assert!` is on.
    pub has_assertions: bool,
    /// Whether an overflow panics.
    pub checks_overflow: bool,
}

/// What rustc found out about one piece of a body.
#[derive(Clone, Default)]
pub struct Hole {
    pub(super) types: Vec<Ty>,
    pub(super) constant: Constant,
    pub(super) callee: Option<fn() -> Callee>,
    /// For an argument of `print!`.
    pub(super) names: Names,
    /// For an index expression, the `index_mut` that goes with its `callee`.
    pub(super) mutating: Option<fn() -> Option<Callee>>,
    /// For a call by path, the function that rustc found there.
    pub(super) found: Option<Found>,
}

/// A function that a body calls by its path.
#[derive(Clone, Copy)]
pub(super) struct Found {
    pub identity: TypeId,
    /// The names of its type, and of that of its twin's closure.
    pub name: &'static str,
    pub twin: &'static str,
}

impl Hole {
    /// A type.
    pub fn ty<T: Value + ?Sized>() -> Self {
        Self { types: vec![T::__ty()], ..Self::default() }
    }

    /// What it runs.
    pub(crate) fn callee(&self) -> Callee {
        self.callee.map_or(Callee::Primitive, |callee| callee())
    }

    /// A constant, as rustc evaluated it.
    pub fn constant<T: Value>(value: &T) -> Self {
        Self { constant: constant_of(value), ..Self::ty::<T>() }
    }
}

/// What a call or an operator runs.
pub enum Callee {
    /// An operator of the language.
    Primitive,
    /// A function in `hipkern/rust/`.
    Builtin(Builtin),
    /// A function of the standard library that is written out where it is called.
    Expansion(Expansion),
    /// A `#[hip_device]` function.
    Helper(Box<Helper>),
    /// One that stands in for another crate's function, which gives this type. It has arrays where that has structs.
    StandIn(Box<Helper>, Ty),
    /// A function whose result the host has worked out, and what says whether it would give those words again.
    Constant(Hole, fn(&[u128]) -> bool),
    /// Something that cannot be translated, for this reason.
    Refused(&'static str),
}

/// An instance of a `#[hip_device]` function.
pub struct Helper {
    /// That of the host's function.
    pub identity: TypeId,
    /// For a trait's method, whether its type has another.
    pub rival: Rival,
    /// The function.
    pub routine: Routine,
}

/// Whether a type has a method of its own with the name of a trait's, which rustc would call first.
#[derive(Clone, Copy, PartialEq)]
pub enum Rival {
    /// It has none.
    Absent,
    /// It has one.
    Present,
    /// The trait's `impl` is for any type, so it could not look.
    Unknown,
}

impl Rival {
    /// Given the function that the method's path names, and the one that it names if there is no rival.
    pub fn unless_same<A, B>(found: A, expected: B) -> Self {
        if identity(found) == identity(expected) { Self::Absent } else { Self::Present }
    }
}

/// What tells a function from every other, whatever their names. Lifetimes make no difference.
pub fn identity<F>(_function: F) -> TypeId {
    typeid::of::<F>()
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

/// A closure of a twin or of a shadow. Neither ever runs, so only its type is at hand.
pub(super) fn conjure<F: Copy>() -> F {
    assert!(size_of::<F>() == 0, "such a closure captures nothing but slots");
    // SAFETY: a closure that captures nothing but slots has exactly one value, which has no bytes.
    unsafe { std::ptr::dangling::<F>().read() }
}

/// The `==` of an enum, given all its variants. It must be the one that `#[derive(PartialEq)]` writes.
pub fn enum_equality<E: PartialEq>(variants: &[E]) -> Callee {
    let numbered = || variants.iter().enumerate();
    match numbered().all(|(i, a)| numbered().all(|(j, b)| (a == b) == (i == j))) {
        true => Callee::Primitive,
        false => Callee::Refused("this enum's `==` does not just compare variants; use `matches!`"),
    }
}
