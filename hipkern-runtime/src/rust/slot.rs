//! Markers by which rustc's own inference fills in a template's holes.
//!
//! The macro emits the body once more where it is never reached, with each piece of interest passed
//! through a slot. That fixes the slot's type parameters, and live code then asks it for a [`Hole`].
//! Unreachable code is not borrow-checked, so a slot may move or alias what it likes.

use std::marker::PhantomData;

use super::function::{Called, Callee, Hole, describe};
use super::rivals::Steps;
use super::traits::{BuiltIn, Cast, Iterable, Operator, Position, Printable, Scalar, Sequence};
use crate::types::Value;

/// Learns one or two types.
pub struct Slot<A: ?Sized, B = ()>(PhantomData<fn(&A, B)>);

/// A value of any type, for code that is never reached.
pub fn any<T>() -> T {
    unreachable!("this code is only for the type checker")
}

/// Ties two types to each other.
pub fn same<T>(_: T, _: T) {}

impl<A: ?Sized> Slot<A> {
    /// A slot for one type.
    pub fn one() -> Self {
        Self(PhantomData)
    }
}

impl<A: ?Sized, B> Slot<A, B> {
    /// A slot for two types.
    pub fn two() -> Self {
        Self(PhantomData)
    }

    /// Ties the first type to that of a value.
    pub fn value(&self, value: A) -> A
    where
        A: Sized,
    {
        value
    }

    /// Ties the first type to that of a place.
    pub fn place<'a>(&self, place: &'a A) -> &'a A {
        place
    }

    /// Ties the second type to that of a value.
    pub fn second(&self, value: B) -> B {
        value
    }

    /// Ties the second type to the function that a twin stands for.
    pub fn call<R, Kind>(&self, _: Called<R, B, Kind>) -> R {
        any()
    }

    /// As [`call`](Self::call), for a method. It also gives the steps by which rustc found that.
    pub fn method<R, Kind>(&self, _: Called<R, B, Kind>) -> (R, Steps<A, Kind>) {
        any()
    }

    /// The hole of a type.
    pub fn ty(&self) -> Hole
    where
        A: Value,
    {
        Hole::ty::<A>()
    }

    fn pair(&self) -> Hole
    where
        A: Value,
        B: Value,
    {
        Hole { types: vec![A::__ty(), B::__ty()], ..Hole::default() }
    }

    /// The hole of a cast.
    pub fn cast(&self) -> Hole
    where
        A: Cast,
        B: Cast,
    {
        self.pair()
    }

    /// The hole of an index expression.
    pub fn index(&self) -> Hole
    where
        A: Sequence,
        B: Position,
    {
        self.pair()
    }

    /// The hole of an operator.
    pub fn operator<const SYMBOL: u32>(&self) -> Hole
    where
        A: Value + Operator<SYMBOL, B>,
        B: Value,
    {
        Hole { callee: Some(A::callee), name: std::any::type_name::<Self>(), ..self.pair() }
    }

    /// The hole of a call. For a method, the first type is that of the receiver.
    pub fn callee(&self) -> Hole
    where
        A: Value,
        B: Fn() -> Callee + Copy,
    {
        Hole { callee: Some(describe::<B>), name: std::any::type_name::<B>(), ..self.ty() }
    }

    /// The hole of what a `for` loop runs over.
    pub fn iterable(&self) -> Hole
    where
        A: Iterable,
    {
        self.ty()
    }

    /// The hole of an argument of `print!`.
    pub fn printable(&self) -> Hole
    where
        A: Printable,
    {
        self.ty()
    }
}

/// The hole that says whether `+=` and its like are the language's own, which evaluates the right side first.
///
/// On a generic number they are calls, whatever number that turns out to be. So this is decided where
/// the body is checked: rustc takes this method if it can prove the bounds there, and else [`Overloaded`]'s.
impl<A: BuiltIn, B: BuiltIn> Slot<A, B> {
    /// Says that they are.
    pub fn is_built_in(&self) -> Hole {
        Hole::constant(&true)
    }
}

/// See [`Slot::is_built_in`].
pub trait Overloaded {
    /// Says that they are not.
    fn is_built_in(&self) -> Hole {
        Hole::constant(&false)
    }
}

impl<A: ?Sized, B> Overloaded for Slot<A, B> {}

/// The hole of a constant in a pattern.
pub fn pattern<T: Scalar>(value: &T) -> Hole {
    Hole::constant(value)
}
