//! The functions of the standard library that call a closure or look into a value. They are written out as IR.
//!
//! So the analysis sees their loops and branches as it does the user's own. The tables in `gpu/` name them.

pub(crate) mod adapters;
pub(crate) mod arrays;
pub(crate) mod consumers;
pub(crate) mod options;
pub(crate) mod orders;
mod sequence;
pub(crate) mod tensors;
pub(crate) mod tiles;

pub(super) use sequence::Pace;

use super::places::THROUGH_DEREF;
use super::{Resolver, Step, fold};
use crate::abi::Ty;
use crate::error::Result;
use crate::rust::function::Callee;
use crate::rust::ir::{At, Expr, Operator, types};
use crate::rust::rivals::Taking;

/// A function that is written out where it is called.
#[derive(Clone)]
pub struct Expansion {
    write: fn(&mut Resolver, Call) -> Step<Expr>,
    result: Ty,
    taking: Taking,
}

/// One call of it.
struct Call {
    /// A receiver comes first. None has been evaluated yet.
    arguments: Vec<Expr>,
    result: Ty,
}

const fn expansion(write: fn(&mut Resolver, Call) -> Step<Expr>) -> Expansion {
    Expansion { write, result: Ty::Inferred, taking: Taking::Itself }
}

/// The language's own operator that has this number.
pub(crate) fn operation<const NUMBER: usize>() -> Expansion {
    expansion(|this, call| Ok(this.by_components(Operator::ALL[NUMBER].0, call.arguments, &this.here.clone())))
}

/// The template `name` of `hipkern/rust/iterators.h` with these arguments, unless one of them runs in sequence.
pub(crate) fn with_random_access(name: &'static str, arguments: Vec<Ty>) -> Ty {
    let has_access = |part: &Ty| types::item(part).is_some();
    let is_adapter = matches!(name, "reversed" | "stepped" | "enumerated" | "dereferenced" | "zipped");
    if is_adapter && !arguments.iter().all(has_access) { Ty::Inferred } else { Ty::Library(name, arguments) }
}

impl Expansion {
    pub(super) fn takes_mutably(&self) -> bool {
        self.taking == Taking::Mutably
    }

    /// It compares values, so it is refused unless `equality` goes part by part.
    pub(crate) fn unless(self, equality: Callee) -> Self {
        let refuse =
            expansion(|this, _| Err(this.here.refuse("these values have an `==` of their own; use `any`").into()));
        if matches!(equality, Callee::Primitive) { self } else { refuse }
    }

    /// It, for a twin that gives a `result` and takes its receiver in this way.
    pub(crate) fn into_callee(self, result: Ty, taking: Taking) -> Callee {
        Callee::Expansion(Self { result, taking, ..self })
    }
}

impl Call {
    /// Evaluates its `N` arguments, each into a place of its own.
    fn places<const N: usize>(&mut self, resolver: &mut Resolver) -> [Expr; N] {
        self.values().map(|value| resolver.state(value))
    }

    /// Its `N` arguments as they are.
    fn values<const N: usize>(&mut self) -> [Expr; N] {
        std::mem::take(&mut self.arguments).try_into().expect("a twin has as many parameters as its expansion")
    }
}

impl Resolver<'_, '_> {
    pub(super) fn expansion_receiver(&mut self, mut place: Expr, expansion: &Expansion, at: &At) -> Result<Expr> {
        let is_mutable = !matches!(place.ty, Ty::Ref(_, false));
        // A mutable reference to an iterator is one itself.
        while matches!(place.ty, Ty::Ref(..))
            && !(expansion.taking == Taking::Itself && sequence::is_borrowed(&place.ty))
        {
            place = fold::deref(place);
        }
        let is_over_elements =
            matches!((&place.ty, &expansion.result), (Ty::Array(..), Ty::Library("elements" | "elements_const", _)));
        match expansion.taking {
            // Only `into_iter` and `try_into` take a reference by value. Their results say which it was.
            Taking::Itself if is_over_elements || matches!(place.ty, Ty::Slice(_)) => {
                self.borrow(place, types::holds_mutable(&expansion.result) && is_mutable)
            }
            Taking::Itself if matches!(place.ty, Ty::Struct(_)) => Err(at.refuse(THROUGH_DEREF)),
            Taking::Itself => Ok(place),
            taking => self.borrow(place, taking == Taking::Mutably),
        }
    }

    pub(super) fn expand(&mut self, expansion: Expansion, arguments: Vec<Expr>, at: &At) -> Step<Expr> {
        let here = std::mem::replace(&mut self.here, at.clone());
        let result = (expansion.write)(self, Call { arguments, result: expansion.result });
        self.here = here;
        result
    }

    /// A reference to `value`, for a closure that only looks at it.
    fn show(&mut self, value: &Expr) -> Step<Expr> {
        Ok(self.borrow(value.clone(), false)?)
    }
}
