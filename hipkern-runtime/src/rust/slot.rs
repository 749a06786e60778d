//! Markers by which rustc's own inference fills in the holes of a tree.
//!
//! The macro emits the body once more where it is never reached, with each piece of interest passed
//! through a slot. That fixes the slot's type parameters. Closures there ask the slots for their
//! [`Hole`]s. Their types are tied to one last slot, through which live code runs them.

use std::marker::PhantomData;

use super::callables::{Held, Named};
use super::function::{Called, Callee, Hole, conjure};
use super::parts::Comparison;
use super::rivals::Steps;
use super::traits::{Attempt, BuiltIn, Cast, Indexed, IndexedMut, Iterable, Operator, Printable};
use crate::abi::Ty;
use crate::types::Value;

/// Learns one or two types.
pub struct Slot<A: ?Sized, B: ?Sized>(PhantomData<fn(&mut A, &B)>);

/// A number, as a type. A closure that uses one stays an `Fn`.
#[derive(Clone, Copy)]
pub struct Tag<const N: u32>;

impl<A: ?Sized, B: ?Sized> Clone for Slot<A, B> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<A: ?Sized, B: ?Sized> Copy for Slot<A, B> {}

/// The holes of a function so far.
pub type Holes<'a> = &'a mut Vec<Hole>;

/// A type that stands for what some slots have found.
pub trait Findings {
    /// Adds their holes.
    fn add(all: Holes);
}

/// A closure that has only slots, and adds their holes.
pub struct Batch<F>(PhantomData<F>);

/// The `Batch` of a closure.
pub fn batch<F: Fn(Holes)>(_: F) -> Batch<F> {
    Batch(PhantomData)
}

impl<F: Fn(Holes) + Copy> Findings for Batch<F> {
    fn add(all: Holes) {
        conjure::<F>()(all);
    }
}

macro_rules! tuples {
    ($(($($name:ident)*))*) => {$(
        impl<$($name: Findings),*> Findings for ($($name,)*) {
            fn add(_all: Holes) {
                $($name::add(_all);)*
            }
        }
    )*};
}
tuples!(() (A) (A B) (A B C) (A B C D) (A B C D E) (A B C D E F) (A B C D E F G) (A B C D E F G H));

/// A value of any type, for code that is never reached.
pub fn any<T>() -> T {
    unreachable!("this code is only for the type checker")
}

/// What `?` gives.
pub fn attempt<T: Attempt>(_: T) -> T::Output {
    any()
}

/// Ties two types to each other.
pub fn same<T>(_: T, _: T) {}

/// It is a `T`, behind the references that `Path` has.
pub trait LeadsTo<T, Path> {}
impl<T> LeadsTo<T, ()> for T {}
impl<T, Path, Inner: LeadsTo<T, Path>> LeadsTo<T, (Path,)> for &Inner {}
impl<T, Path, Inner: LeadsTo<T, Path>> LeadsTo<T, (Path,)> for &mut Inner {}

/// Ties the type of a constant in a pattern to that of what the pattern matches.
pub fn leads_to<T, Path>(_: impl LeadsTo<T, Path>, _: T) {}

/// What the shadow does with a slot.
impl<A: ?Sized, B: ?Sized> Slot<A, B> {
    /// A slot that has learnt nothing.
    #[expect(clippy::new_without_default, reason = "only the macros make one")]
    pub fn new() -> Self {
        Self(PhantomData)
    }

    /// Ties the first type to that of a value.
    pub fn value(&self, value: A) -> A
    where
        A: Sized,
    {
        value
    }

    /// Ties the first type to what is expected.
    pub fn any(&self) -> A
    where
        A: Sized,
    {
        any()
    }

    /// Ties the first type to that of a place.
    pub fn place<'a>(&self, place: &'a A) -> &'a A {
        place
    }

    /// Ties the second type to that of a place.
    pub fn second_place<'a>(&self, place: &'a B) -> &'a B {
        place
    }

    /// Adds a comparison.
    pub fn comparison<const ORDERS: bool>(self, all: Holes)
    where
        A: Value + Comparison<ORDERS, B>,
        B: Value,
    {
        all.push(Hole { callee: Some(A::callee), ..pair::<A, B>() });
    }
}

impl<A: ?Sized, B> Slot<A, B> {
    /// Ties the second type to that of a value.
    pub fn second(&self, value: B) -> B {
        value
    }

    /// Ties the second type to a variable's tag, and gives the variable.
    pub fn choose<'a>(&self, _: B, variable: &'a A) -> &'a A {
        variable
    }

    /// Ties the types to those of a constant and of a closure that gives it.
    pub fn evaluate(&self, closure: B) -> A
    where
        A: Sized,
        B: Fn() -> A,
    {
        closure()
    }

    /// Ties the second type to the function that a twin stands for.
    pub fn call<R, Kind>(&self, _: Called<R, B, Kind>) -> R {
        any()
    }
}

impl<R, B, Kind> Called<R, B, Kind> {
    /// As [`Slot::call`], for a method. It also gives the steps by which rustc found that.
    pub fn method<A: ?Sized>(self, _: Slot<A, B>) -> (R, Steps<A, Kind>) {
        any()
    }
}

/// Each adds what a slot with one type has found. A bound that is not met is the error at `cargo check`.
impl<A: ?Sized> Slot<A, ()> {
    /// A type.
    pub fn ty(self, all: Holes)
    where
        A: Value,
    {
        all.push(Hole::ty::<A>());
    }

    /// The same, where it may be that of a closure.
    pub fn held<Kind>(self, all: Holes)
    where
        A: Held<Kind>,
    {
        all.push(Hole { types: vec![A::ty()], ..Hole::default() });
    }

    /// A slot with the type of a parameter.
    pub fn of(_: &mut A) -> Self {
        Self::new()
    }

    /// That type.
    pub fn held_type<Kind>(self) -> Ty
    where
        A: Held<Kind>,
    {
        A::ty()
    }

    /// What a `for` loop runs over.
    pub fn iterable(self, all: Holes)
    where
        A: Iterable,
    {
        self.ty(all);
    }

    /// An argument of `print!`.
    pub fn printable(self, all: Holes)
    where
        A: Printable,
    {
        let mut hole = Hole::ty::<A>();
        A::names(&mut hole.names);
        all.push(hole);
    }

    /// Ties it to what other slots have found.
    pub fn tie(self, _: A)
    where
        A: Sized,
    {
    }

    /// That.
    pub fn group(self, all: Holes)
    where
        A: Findings,
    {
        A::add(all);
    }
}

/// For a path that is not called.
impl<A, Evaluate: Fn() -> A + Copy, Twin> Slot<A, (Evaluate, Twin)> {
    /// Ties the types to those of its value, of a closure that gives that, and of its twin.
    pub fn name(&self, evaluate: Evaluate, _: Twin) -> A {
        evaluate()
    }

    /// Adds the function or the constant.
    pub fn named<Kind>(self, all: Holes)
    where
        A: Named<Twin, Kind>,
    {
        all.push(A::hole(conjure::<Evaluate>()));
    }
}

impl<A: ?Sized, const N: u32> Slot<A, Tag<N>> {
    /// Adds the tag of a variable.
    pub fn namesake(self, all: Holes) {
        all.push(Hole::constant(&N));
    }
}

impl<const N: u32> Slot<(), Tag<N>> {
    /// Adds a tag that says yes or no.
    pub fn flag(self, all: Holes) {
        self.namesake(all);
    }
}

fn pair<A: Value + ?Sized, B: Value + ?Sized>() -> Hole {
    Hole { types: vec![A::__ty(), B::__ty()], ..Hole::default() }
}

/// The same for a slot with two types.
impl<A: ?Sized, B> Slot<A, B> {
    /// A constant.
    pub fn constant(self, all: Holes)
    where
        A: Value + Sized,
        B: Fn() -> A + Copy,
    {
        all.push(Hole::constant(&conjure::<B>()()));
    }

    /// A cast.
    pub fn cast(self, all: Holes)
    where
        A: Cast,
        B: Cast,
    {
        all.push(pair::<A, B>());
    }

    /// An index expression.
    pub fn index(self, all: Holes)
    where
        A: Value + Indexed<B>,
        B: Value,
    {
        all.push(Hole { callee: Some(A::callee), mutating: Some(A::mutating), ..pair::<A, B>() });
    }

    /// An operator.
    pub fn operator<const CODE: u32>(self, all: Holes)
    where
        A: Value + Operator<CODE, B>,
        B: Value,
    {
        all.push(Hole { callee: Some(A::callee), ..pair::<A, B>() });
    }

    /// A method. The first type is that of its receiver.
    pub fn callee(self, all: Holes)
    where
        A: Value,
        B: Fn() -> Callee + Copy,
    {
        all.push(Hole { callee: Some(|| conjure::<B>()()), ..Hole::default() });
    }

    /// A call by path. The first type is that of the function there.
    pub fn function(self, all: Holes)
    where
        B: Fn() -> Callee + Copy,
    {
        all.push(Hole::function::<A, B>());
    }
}

/// rustc takes this method if it can prove the bound, and else [`OnlyRead`]'s.
impl<A: IndexedMut<B> + ?Sized, B> Slot<A, B> {
    /// The `index_mut` of an `A`.
    pub fn mutating(self) -> Option<Callee> {
        Some(A::callee())
    }
}

/// See `Slot::mutating`.
pub trait OnlyRead: Sized {
    /// Says that there is none.
    fn mutating(self) -> Option<Callee> {
        None
    }
}

impl<A: ?Sized, B> OnlyRead for Slot<A, B> {}

/// Whether `+=` and its like are the language's own, which evaluates the right side first.
///
/// On a generic number they are calls, whatever number that turns out to be. So this is decided where
/// the body is checked: rustc takes this method if it can prove the bounds there, and else [`Overloaded`]'s.
impl<A: BuiltIn, B: BuiltIn> Slot<A, B> {
    /// Says that they are.
    pub fn is_built_in(&self) -> Tag<1> {
        Tag
    }
}

/// See [`Slot::is_built_in`].
pub trait Overloaded {
    /// Says that they are not.
    fn is_built_in(&self) -> Tag<0> {
        Tag
    }
}

impl<A: ?Sized, B> Overloaded for Slot<A, B> {}
