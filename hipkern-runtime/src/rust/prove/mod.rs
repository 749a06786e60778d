//! Takes out of a copy of the kernel the checks that a launch can prove, and makes the [`Proof`].
//!
//! It follows each integer as a [sum](sums) of the thread's position, the arguments and what is unknown. Tests and
//! loops give [facts](bounds) about those. A check that has passed gives none, so no claim rests on another.

mod alignment;
mod arithmetic;
mod bounds;
mod builtins;
mod changes;
mod expressions;
mod iterators;
mod statements;
mod steps;
mod sums;
mod tensors;
mod value;

use std::collections::HashSet;

use bounds::Bounds;
use builtins::Position;
use changes::Changes;
use sums::{Int, width};
use value::{MOST_ELEMENTS, Test, Value};

use super::ir::{self, Action, Callee, Function, Operator, Unit, types};
use super::proof::{Claim, Input, Operation, Proof, Step, Width};
use crate::abi::{Param, Passing, Ty};

struct Prover<'a> {
    functions: &'a mut [Function],
    changes: Changes,
    bounds: Bounds,
    position: Position,
    claims: Vec<Claim>,
    /// The lengths of the slices that are read or written in aligned groups.
    grouped: HashSet<Int>,
    /// How many statements it has followed.
    seen: usize,
}

/// Adds the proved form to `unit`, unless no check that the compiler would keep can go.
pub(super) fn unit(unit: &mut Unit, params: &[Param], block: Option<[u32; 3]>) -> Option<Proof> {
    let mut functions = unit.functions.clone();
    let kernel = unit.kernels[0];
    let mut bounds = Bounds::new();
    let position = Position::new(&mut bounds, block);
    let mut rest = params.iter().enumerate();
    let types = functions[kernel].params.iter().map(|param| &functions[kernel].variables[*param].ty);
    let arguments = types.map(|ty| argument(&mut bounds, ty, &mut rest)).collect();
    let changes = Changes::of(&functions);
    let mut prover = Prover {
        functions: &mut functions,
        changes,
        bounds,
        position,
        claims: Vec::new(),
        grouped: HashSet::new(),
        seen: 0,
    };
    prover.call(kernel, arguments, 0);
    if prover.claims.is_empty() {
        return None;
    }
    prover.align(kernel, params);
    let mut proof = Proof::new(&prover.bounds.steps.all, prover.claims);
    proof.is_complete = !functions.iter().any(Function::can_fail);

    let first = unit.functions.len();
    for function in &mut functions {
        ir::visit(&mut function.body, &mut |statement| {
            if let Action::Call { callee: Callee::Helper(index), .. } = &mut statement.action {
                *index += first;
            }
        });
    }
    unit.functions.extend(functions);
    unit.kernels.push(first + kernel);
    Some(proof)
}

/// What a launch of an elementwise kernel must show to run its dense form: that its last argument starts with 0.
pub(super) fn dense(unit: &Unit, params: &[Param]) -> Proof {
    let mut bounds = Bounds::new();
    let is_strided = Input::Value { param: params.len() - 1, offset: 0, width: Width::USIZE };
    let is_strided = bounds.steps.add(Step::Input(is_strided));
    let margin = bounds.steps.with(Operation::Mul, is_strided, -1);
    let claim = Claim { margin, reach: bounds.reach(0), at: (*unit.functions[unit.kernels[0]].at.0).clone() };
    let mut proof = Proof::new(&bounds.steps.all, vec![claim]);
    proof.is_complete = !unit.functions.iter().any(Function::can_fail);
    proof
}

/// The kernel's parameter of the type `ty`, which is made of the next of `rest`.
fn argument(bounds: &mut Bounds, ty: &Ty, rest: &mut dyn Iterator<Item = (usize, &Param)>) -> Value {
    if let Some(parts) = types::bundled(ty) {
        let parts = Vec::from_iter(parts.iter().map(|(_, part)| argument(bounds, part, rest)));
        return if matches!(ty, Ty::Array(..)) { Value::elements(parts) } else { Value::members(parts) };
    }
    let Some((index, param)) = rest.next() else { return Value::Unknown };
    let slice = Value::Slice(bounds.input(Input::Length(index)));
    match param.passing {
        Passing::Value => by_value(bounds, ty, index, 0),
        Passing::Slice => slice,
        Passing::OptionalSlice => Value::members([is_set(bounds.input(Input::Presence(index))), slice]),
        Passing::Pointer | Passing::One | Passing::Element => Value::Unknown,
    }
}

/// The `ty` at `offset` in the argument `param`.
fn by_value(bounds: &mut Bounds, ty: &Ty, param: usize, offset: usize) -> Value {
    let mut read = |width: Width| bounds.input(Input::Value { param, offset, width });
    match (ty, width(ty)) {
        (_, Some(width)) => Value::Int(read(width)),
        (Ty::Struct(of), _) => {
            Value::members(of.fields.iter().map(|field| by_value(bounds, &field.ty, param, offset + field.offset)))
        }
        (Ty::Array(element, count @ ..=MOST_ELEMENTS), _) => Value::elements(
            (0..*count).map(|index| by_value(bounds, element, param, offset + index * element.size())).collect(),
        ),
        _ if *ty == types::BOOL => is_set(read(Width { bits: 8, is_signed: false })),
        _ => Value::Unknown,
    }
}

fn is_set(flag: Int) -> Value {
    let zero = Int::number(0, flag.width);
    Test::Compare(Operator::Ne, flag, zero).into()
}
