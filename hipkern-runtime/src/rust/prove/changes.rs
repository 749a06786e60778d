//! What can change behind the prover's back.

use std::collections::HashSet;

use super::value::Value;
use crate::abi::{Shape, Ty};
use crate::rust::ir::{self, Action, Callee, Function, Kind, types};

/// Facts about all functions of a kernel.
pub(super) struct Changes {
    /// The types of what may be written through a reference, outside arrays. A variable that has been lent keeps
    /// only its parts of other types, and no array.
    written: Vec<Ty>,
    /// The functions that are called from several places.
    pub shared: HashSet<usize>,
}

impl Changes {
    pub fn of(functions: &[Function]) -> Self {
        let mut all = Self { written: Vec::new(), shared: HashSet::new() };
        let mut called = HashSet::new();
        for function in functions {
            ir::any(&function.body, &mut |action| {
                match action {
                    Action::Assign(place, _) | Action::Update { place, .. } | Action::AtomicUpdate { place, .. } => {
                        let mut whole = place;
                        while let Kind::Field(_) = whole.kind {
                            whole = &whole.parts[0];
                        }
                        if whole.kind == Kind::Deref {
                            all.note(&place.ty);
                        }
                    }
                    Action::Call { callee: Callee::Helper(index), .. } if functions[*index].foreign.is_none() => {
                        all.shared.extend((!called.insert(*index)).then_some(*index));
                    }
                    Action::Call { arguments, .. } | Action::Print(_, arguments) => {
                        arguments.iter().for_each(|argument| all.note_targets(&argument.ty));
                    }
                    _ => {}
                }
                false
            });
        }
        all
    }

    fn note(&mut self, ty: &Ty) {
        if !self.written.contains(ty) {
            self.written.push(ty.clone());
        }
    }

    /// Notes what can be written by whoever has a `ty`.
    fn note_targets(&mut self, ty: &Ty) {
        types::visit(ty, &mut |part| match part {
            Ty::Ref(target, true) => self.note(target),
            Ty::Library("elements", element) => self.note(&element[0]),
            _ => {}
        });
    }

    /// What is sure to last of `value`, which is in a variable of the type `ty` that has been lent.
    pub fn lasting(&self, value: &Value, ty: &Ty) -> Value {
        let is_plain = !matches!(ty, Ty::Record(of) if of.shape != Shape::Struct)
            && !types::is_iterator(ty)
            && !matches!(ty, Ty::Array(..));
        let members = types::members(ty);
        match is_plain && !self.written.contains(ty) {
            false => Value::Unknown,
            true if members.is_empty() => value.clone(),
            true => Value::members(
                members.iter().enumerate().map(|(index, (_, ty))| self.lasting(&value.member(index), ty)),
            ),
        }
    }
}
