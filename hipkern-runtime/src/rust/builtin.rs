//! The functions of `hipkern/rust/`, as the tables in `gpu/` describe them.

use super::function::Callee;
use super::ir::types::{holds_mutable, holds_reference};
use super::ir::{Axes, Operator};
use super::rivals::Taking;
use crate::abi::Ty;
use crate::types::Value;

/// A function in `hipkern/rust/`.
#[derive(Clone, Debug, PartialEq)]
pub struct Builtin {
    pub(super) header: &'static str,
    pub(super) name: &'static str,
    /// Its template arguments.
    pub(super) types: Vec<Ty>,
    /// One more of those: the number of some shared memory, the code of a type, an axis, or a number of lanes.
    pub(super) storage: Option<usize>,
    pub(super) result: Ty,
    /// Whether it can fail. Its last argument is then the site of the call.
    pub(super) is_checked: bool,
    /// Whether Rust's panics on overflow. With overflow checks it is then `strict_NAME`, which is checked.
    pub(super) can_overflow: bool,
    /// Whether its receiver is `&mut self`.
    pub(super) takes_mutably: bool,
    /// Whether its last argument is a closure that makes one of its results of two.
    pub(super) combines: bool,
    pub(super) role: Role,
}

/// What the analysis must know of a builtin, beyond its types.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Role {
    /// If its result holds a reference, that leads into its arguments. Otherwise it reads through
    /// theirs, and writes through those that are mutable.
    Ordinary,
    /// The same, with a part of them that depends on the thread's rank.
    Shares,
    /// As an ordinary one, and different arguments give different results.
    Exact,
    /// It is this operator, but for what it does on overflow.
    Computes(Operator),
    /// It looks at references, and not through them.
    Measures,
    /// It gives what its references lead to.
    Loads,
    /// It writes through its references, whatever it gives.
    Writes,
    /// Its items are pairs of those of its arguments.
    Zips,
    /// Its items are pairs of a count and those of its argument.
    Enumerates,
    /// Its items are those of its first argument, as far apart as the second says.
    Strides,
    /// It gives an `Option` of one item of its first argument.
    Picks,
    /// It gives the thread's position along these axes, in as many parts.
    Position(&'static [Axes]),
    /// It gives the size of the launch along them.
    Extent(&'static [Axes]),
    /// It gives shared memory.
    Shared { is_dynamic: bool, is_zeroed: bool },
    /// It is there only to fail.
    Asserts,
    /// An atomic, or a fence.
    Atomic,
    /// The lanes of a wave call it together. It may give each the same.
    Wave { is_uniform: bool },
    /// The threads of a block call it together. It may give each the same.
    Block { is_uniform: bool },
    /// All threads of a block call it, with the same arguments. A tile counts as the same in all of them.
    Tiles,
}

/// The function `name` of the header `hipkern/rust/{header}.h`.
pub(crate) fn builtin(header: &'static str, name: &'static str) -> Builtin {
    Builtin {
        header,
        name,
        types: Vec::new(),
        storage: None,
        result: <()>::__ty(),
        is_checked: false,
        can_overflow: false,
        takes_mutably: false,
        combines: false,
        role: Role::Ordinary,
    }
}

impl Builtin {
    /// Gives it a template argument.
    pub(crate) fn of<T: Value>(self) -> Self {
        self.with(T::__ty())
    }

    pub(super) fn with(mut self, ty: Ty) -> Self {
        self.types.push(ty);
        self
    }

    /// Gives it a number as its last template argument.
    pub(crate) fn numbered(self, number: usize) -> Self {
        Self { storage: Some(number), ..self }
    }

    pub(crate) fn checked(self) -> Self {
        Self { is_checked: true, ..self }
    }

    pub(crate) fn combining(self) -> Self {
        Self { combines: true, ..self }
    }

    pub(crate) fn overflows(self) -> Self {
        Self { can_overflow: true, ..self }
    }

    pub(crate) fn exact(self) -> Self {
        self.role(Role::Exact)
    }

    pub(crate) fn adds(self) -> Self {
        self.role(Role::Computes(Operator::Add))
    }

    pub(crate) fn subtracts(self) -> Self {
        self.role(Role::Computes(Operator::Sub))
    }

    pub(crate) fn multiplies(self) -> Self {
        self.role(Role::Computes(Operator::Mul))
    }

    pub(crate) fn role(self, role: Role) -> Self {
        Self { role, ..self }
    }

    pub(crate) fn giving(self, result: Ty) -> Self {
        Self { result, ..self }
    }

    /// It, for a twin that gives a `result` and takes its receiver in this way.
    pub(crate) fn into_callee(self, result: Ty, taking: Taking) -> Callee {
        Callee::Builtin(Self { result, takes_mutably: taking == Taking::Mutably, ..self })
    }

    /// Whether it writes through any of `arguments`.
    pub(super) fn writes<'a>(&self, mut arguments: impl Iterator<Item = &'a Ty>) -> bool {
        match self.role {
            Role::Writes => true,
            Role::Ordinary | Role::Shares => !holds_reference(&self.result) && arguments.any(holds_mutable),
            _ => false,
        }
    }
}
