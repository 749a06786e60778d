//! Gives an array that a loop takes by value a variable of its own.
//!
//! Inside the iterator it would hide the count of rounds from the compiler, which could then not keep it in registers.

use crate::abi::Ty;
use crate::rust::builtin::builtin;
use crate::rust::ir::{Action, At, Expr, Function, Kind, LONGEST_UNROLLED, Statement, Unroll, types};

pub(super) fn set_apart(function: &mut Function) {
    function.rewrite(&mut |function, mut statement, list| {
        if let Action::Loop { items: Some((_, source)), unroll, .. } = &mut statement.action {
            // AMD's compiler would leave a long body in a loop, and so the array in scratch memory.
            if matches!((&unroll, &source.without_adapters().ty), (Unroll::Unstated, Ty::Array(_, ..=LONGEST_UNROLLED)))
            {
                *unroll = Unroll::Wholly;
            }
            in_source(function, source, &statement.at, list);
        }
        list.push(statement);
    });
}

fn in_source(function: &mut Function, source: &mut Expr, at: &At, ahead: &mut Vec<Statement>) {
    match (&source.kind, &mut source.ty) {
        (_, Ty::Array(element, _)) => {
            let elements = Ty::Library("elements_const", vec![(**element).clone()]);
            let copies = Ty::Library("dereferenced", vec![elements.clone()]);
            let array = function.variable("values", source.ty.clone(), false);
            let all = Expr::new(types::reference(source.ty.clone(), false), Kind::Borrow, vec![function.read(array)]);
            let each = Expr::builtin(builtin("iterators", "iter").giving(elements), at, vec![all]);
            let copied = Expr::builtin(builtin("iterators", "copied").giving(copies), at, vec![each]);
            ahead.push(Action::Let(array, Some(std::mem::replace(source, copied))).at(at));
        }
        (Kind::Builtin(own, _), Ty::Library("values", _)) if own.name == "into_iter" => {
            *source = source.parts.swap_remove(0);
            in_source(function, source, at, ahead);
        }
        // An adapter's type has those of the iterators that are its first arguments.
        (
            Kind::Builtin(own, _),
            Ty::Library("reversed" | "stepped" | "enumerated" | "zipped" | "dereferenced", inner),
        ) if !matches!(own.name, "rest" | "item") && own.header == "iterators" => {
            for (part, ty) in source.parts.iter_mut().zip(inner) {
                in_source(function, part, at, ahead);
                *ty = types::iterator(&part.ty);
            }
        }
        _ => {}
    }
}
