//! The structs of other crates, such as vectors. Their operators go component by component, or to a stand-in.

use super::{Resolver, Step, fold};
use crate::abi::Ty;
use crate::rust::builtin::builtin;
use crate::rust::function::Helper;
use crate::rust::ir::{Action, At, Expr, Kind, Operator, Sharing, types};

/// The builtin that takes a reference to a vector for one to an array.
pub(super) const COMPONENTS: &str = "components";

/// The types of the elements or of the fields of `ty`.
fn parts_of(ty: &Ty) -> Vec<Ty> {
    match ty {
        Ty::Array(element, count) => vec![(**element).clone(); *count],
        _ => types::members(ty).into_iter().map(|(_, ty)| ty).collect(),
    }
}

/// That part of `value`. A number stands for each of its own.
fn part(value: &Expr, index: usize) -> Expr {
    match value.ty {
        Ty::Array(..) => fold::element(value.clone(), Expr::usize(index), None),
        Ty::Struct(_) | Ty::Library(..) => fold::member(value.clone(), index),
        _ => value.clone(),
    }
}

/// `value` as a `ty`, which has no more parts.
fn reshaped(value: Expr, ty: &Ty) -> Expr {
    if value.ty == *ty || ty.scalar().is_some() {
        return fold::cast(value, ty);
    }
    fold::make(ty, parts_of(ty).iter().enumerate().map(|(index, own)| reshaped(part(&value, index), own)).collect())
}

/// The column `name` of an affine map, which derefs to those of its matrix and then to its translation.
pub(super) fn column(map: Expr, name: &str) -> Option<Expr> {
    let [matrix, _] = &parts_of(&map.ty)[..] else { return None };
    let index =
        ["x_axis", "y_axis", "z_axis", "w_axis"].iter().position(|axis| *axis == name && map.ty.is_foreign())?;
    Some(if index < parts_of(matrix).len() { fold::member(fold::member(map, 0), index) } else { fold::member(map, 1) })
}

impl Resolver<'_, '_> {
    /// The place `vector`, as an array of its numbers.
    pub(super) fn components(&mut self, vector: Expr, is_written: bool, at: &At) -> Step<Expr> {
        let numbers = parts_of(&vector.ty);
        let array = Ty::Array(Box::new(numbers[0].clone()), numbers.len());
        let view = builtin("slices", COMPONENTS).with(array.clone()).giving(types::reference(array, is_written));
        Ok(fold::deref(Expr::builtin(view, at, vec![self.borrow(vector, is_written)?])))
    }

    /// Evaluates `values`, or what they refer to, so that each can be read many times.
    fn kept(&mut self, values: Vec<Expr>) -> Vec<Expr> {
        let mut values = Vec::from_iter(values.into_iter().map(fold::deref_all));
        values.iter_mut().for_each(|value| self.keep(value));
        values
    }

    pub(super) fn stand_in(&mut self, helper: &Helper, result: &Ty, arguments: Vec<Expr>, at: &At) -> Step<Expr> {
        let arguments = self.kept(arguments).into_iter().zip(&helper.routine.params);
        let mut value = self.call_helper(helper, arguments.map(|(value, ty)| reshaped(value, ty)).collect(), at)?;
        self.keep(&mut value);
        Ok(reshaped(value, result))
    }

    /// The language's own operator, on numbers or on each component of structs.
    pub(super) fn by_components(&mut self, operator: Operator, operands: Vec<Expr>, at: &At) -> Expr {
        let mut types = operands.iter().map(|operand| fold::deref_all(operand.clone()).ty);
        let Some(ty) = types.find(Ty::is_foreign) else { return self.primitive(operator, operands, at) };
        let operands = self.kept(operands);
        let component = |index| self.by_components(operator, operands.iter().map(|all| part(all, index)).collect(), at);
        fold::make(&ty, (0..parts_of(&ty).len()).map(component).collect())
    }

    /// The same for `+=` and its like. So each component's can be atomic.
    pub(super) fn update_components(&mut self, operator: Operator, mut place: Expr, value: Expr, at: &At) {
        if !place.ty.is_foreign() {
            let old = Expr::new(place.ty.clone(), Kind::Old, Vec::new());
            let new = self.primitive(operator, vec![old, value], at);
            self.out.push(Action::Update { place, new, sharing: Sharing::default() }.at(at));
            return;
        }
        self.pin(&mut place);
        let value = self.kept(vec![value]).remove(0);
        for index in 0..parts_of(&place.ty).len() {
            self.update_components(operator, part(&place, index), part(&value, index), at);
        }
    }
}
