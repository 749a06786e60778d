//! What a Rust body may do with a type. A missing implementation is the error at `cargo check`.

use std::cmp::Ordering;
use std::ops::{Range, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive};

use half::{bf16, f16};

use super::function::Callee;
use crate::abi::Ty;
use crate::types::{Value, constant_of};

macro_rules! implement {
    ($name:ident for $($ty:ty),+) => { $(impl $name for $ty {})+ };
}

/// The operator with this `CODE`. That of one operand has `()` on its right.
#[diagnostic::on_unimplemented(
    message = "the device has no version of this operator for `{Self}`",
    label = "not translated for this type",
    note = "for a struct of yours, put `#[hip_device]` on the operator's `impl`",
    note = "for a generic number, use the bound `Float`, `Int` or `Number`"
)]
pub trait Operator<const CODE: u32, Right> {
    /// Lets the body of an operator say `Self::Output`.
    type Output;

    /// What it runs.
    fn callee() -> Callee;
}

/// Implemented where a function is the standard library's `Standard`.
#[diagnostic::on_unimplemented(
    message = "this trait has the name of an operator's, and is not the standard library's",
    note = "give it another name, and put `#[hip_device]` on it too"
)]
pub trait IsStandard<Standard> {}
#[diagnostic::do_not_recommend]
impl<F> IsStandard<F> for F {}

/// Compiles only if the two are one function.
pub fn is_standard<Own: IsStandard<Standard>, Standard>(_: Own, _: Standard) {}

/// A type whose operators are the language's own.
pub trait Operand: Value {}
implement!(Operand for (), bool, i8, u8, i16, u16, i32, u32, i64, u64, i128, u128, isize, usize, f16, bf16, f32, f64);
impl<T: Operand> Operand for &T {}
impl<T: Operand> Operand for &mut T {}

#[diagnostic::do_not_recommend]
impl<const CODE: u32, Left: Operand, Right: Operand> Operator<CODE, Right> for Left {
    type Output = ();

    fn callee() -> Callee {
        Callee::Primitive
    }
}

/// A type whose operators rustc does not turn into calls.
pub trait BuiltIn {}
implement!(BuiltIn for bool, i8, u8, i16, u16, i32, u32, i64, u64, i128, u128, isize, usize, f32, f64);

/// An integer, `bool` or an enum.
pub trait Scalar: Value {}
implement!(Scalar for bool, i8, u8, i16, u16, i32, u32, i64, u64, i128, u128, isize, usize, Ordering);

/// What `as` converts between.
#[diagnostic::on_unimplemented(
    message = "`as` cannot convert `{Self}` on the device",
    note = "cast numbers, `bool` and enums; take a slice of an array with `&array[..]`"
)]
pub trait Cast: Value {}
implement!(Cast for f32, f64);
#[diagnostic::do_not_recommend]
impl<T: Scalar> Cast for T {}

/// What can be indexed with an `I`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be indexed with `{I}` on the device",
    note = "index a slice or an array with a `usize` or a range, or put `#[hip_device]` on the `impl Index`"
)]
pub trait Indexed<I> {
    /// Lets the body of `index` say `Self::Output`.
    type Output: ?Sized;

    /// What it runs.
    fn callee() -> Callee {
        Callee::Primitive
    }

    /// What it runs where the element is written, if that is another function.
    fn mutating() -> Option<Callee> {
        None
    }
}

#[diagnostic::do_not_recommend]
impl<T, I: Position> Indexed<I> for [T] {
    type Output = ();
}

#[diagnostic::do_not_recommend]
impl<T, I: Position, const N: usize> Indexed<I> for [T; N] {
    type Output = ();
}

/// A type of the user's whose `IndexMut` is marked.
pub trait IndexedMut<I> {
    /// What it runs.
    fn callee() -> Callee;
}

macro_rules! through_references {
    ($($ty:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: Indexed<I> + ?Sized, I> Indexed<I> for $ty {
            type Output = ();

            fn callee() -> Callee {
                T::callee()
            }

            fn mutating() -> Option<Callee> {
                T::mutating()
            }
        }
    )*};
}
through_references!(&T, &mut T);

/// What can be an index.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be an index on the device",
    note = "use a `usize` or a range"
)]
pub trait Position: Value {}
implement!(Position for usize, Range<usize>, RangeInclusive<usize>, RangeFrom<usize>, RangeTo<usize>);
implement!(Position for RangeToInclusive<usize>, RangeFull);

/// What a `for` loop can run over.
#[diagnostic::on_unimplemented(
    message = "a `for` loop on the device cannot run over `{Self}`",
    note = "use a range of at most 64 bits, a slice, an array, `gpu::grid_stride` or an adapter of those; or write a `while` loop"
)]
pub trait Iterable: Value + IntoIterator<Item: Value> {}

/// What `?` takes.
#[diagnostic::on_unimplemented(message = "on the device, `?` takes only an `Option` or a `Result`")]
pub trait Attempt {
    /// What it gives.
    type Output;
}

impl<T> Attempt for Option<T> {
    type Output = T;
}

impl<T, E> Attempt for Result<T, E> {
    type Output = T;
}

/// The variants of the enums without fields in some type: the type, the number and the name of each.
pub type Names = Vec<(Ty, u128, &'static str)>;

/// What `print!` can show.
#[diagnostic::on_unimplemented(
    message = "the device cannot print a `{Self}`",
    note = "for a type of yours, put `#[hip_device]` above its `#[derive(Debug)]`"
)]
pub trait Printable: Value {
    /// Adds those of its enums.
    fn names(_all: &mut Names) {}
}
implement!(Printable for (), bool, i8, u8, i16, u16, i32, u32, i64, u64, i128, u128, isize, usize, f16, bf16, f32, f64);

impl Printable for Ordering {
    fn names(all: &mut Names) {
        add_names(all, [(Self::Less, "Less"), (Self::Equal, "Equal"), (Self::Greater, "Greater")]);
    }
}

/// Adds the variants of an enum without fields, unless they are there.
pub fn add_names<E: Value, const N: usize>(all: &mut Names, variants: [(E, &'static str); N]) {
    for (variant, name) in variants {
        let entry = (E::__ty(), constant_of(&variant)[0], name);
        all.extend((!all.contains(&entry)).then_some(entry));
    }
}

macro_rules! printable {
    ($([$($part:ident)* $(; $($more:tt)*)?] $ty:ty;)*) => {$(
        impl<$($part: Printable),* $($($more)*)?> Printable for $ty {
            fn names(all: &mut Names) {
                $($part::names(all);)*
            }
        }
    )*};
}
printable! {
    [T; + ?Sized] &T;
    [T; + ?Sized] &mut T;
    [T] [T];
    [T; , const N: usize] [T; N];
    [T] Option<T>;
    [T E] Result<T, E>;
    [T] Range<T>;
    [A] (A,);
    [A B] (A, B);
    [A B C] (A, B, C);
    [A B C D] (A, B, C, D);
    [A B C D E] (A, B, C, D, E);
    [A B C D E F] (A, B, C, D, E, F);
    [A B C D E F G] (A, B, C, D, E, F, G);
    [A B C D E F G H] (A, B, C, D, E, F, G, H);
}
