//! Structs, and the variants of enums. `Option` is one of those.

use hipkern_source::tree::{self, Constructor, Syntax};

use super::{Resolver, Step, fold};
use crate::abi::{Shape, Ty};
use crate::error::Result;
use crate::rust::ir::{At, Expr, Operator, types};

/// A variant, or all of a type that has none.
pub(super) struct Variant {
    ty: Ty,
    tag: Option<usize>,
    /// The name of each field, and its index among the type's members.
    pub fields: Vec<(&'static str, usize)>,
}

impl Variant {
    /// All that `ty` has, in their order.
    pub fn all(ty: &Ty) -> Vec<Self> {
        let variant = |tag, fields| Self { ty: ty.clone(), tag, fields };
        match ty {
            Ty::Library("option", _) => vec![variant(Some(0), Vec::new()), variant(Some(1), vec![("0", 1)])],
            Ty::Record(of) if matches!(of.shape, Shape::Enum(_)) => {
                let names = Self::names(ty).iter().map(|(_, fields)| fields.iter().copied()).enumerate();
                names.map(|(tag, names)| variant(Some(tag), names.zip(of.fields_of(tag)).collect())).collect()
            }
            _ => vec![variant(None, types::members(ty).into_iter().map(|(name, _)| name).zip(0..).collect())],
        }
    }

    fn names(ty: &Ty) -> &'static [(&'static str, &'static [&'static str])] {
        match ty {
            Ty::Library("option", _) => &[("None", &[]), ("Some", &["0"])],
            Ty::Record(of) => {
                if let Shape::Enum(variants) = of.shape {
                    variants
                } else {
                    &[]
                }
            }
            _ => &[],
        }
    }

    /// The one of `ty` that `path` names.
    pub fn at(path: Option<&Constructor>, ty: &Ty, at: &At) -> Result<Self> {
        let names = Self::names(ty);
        let name = path.and_then(|path| path.variant.as_deref());
        match names.iter().position(|(own, _)| Some(*own) == name) {
            Some(tag) => Ok(Self::all(ty).swap_remove(tag)),
            None if names.is_empty() && ty.scalar().is_none() => Ok(Self::all(ty).swap_remove(0)),
            None if names.is_empty() => Err(at.refuse("write this variant without brackets")),
            None => {
                Err(at.refuse(&format!("write the enum's name ahead of the variant, as in `{ty}::{}`", names[0].0)))
            }
        }
    }

    /// `Some` or `Ok`.
    pub fn success(ty: &Ty) -> Self {
        Self::all(ty).swap_remove(usize::from(matches!(ty, Ty::Library(..))))
    }

    /// `None` or `Err`.
    pub fn failure(ty: &Ty) -> Self {
        Self::all(ty).swap_remove(usize::from(!matches!(ty, Ty::Library(..))))
    }

    /// What `Debug` calls it. A tuple has no name.
    pub fn name(&self) -> &'static str {
        match (self.tag, &self.ty) {
            (Some(tag), ty) => Self::names(ty)[tag].0,
            (_, Ty::Struct(of)) => of.name,
            (_, Ty::Record(of)) => of.name,
            _ => "",
        }
    }

    /// Whether `whole` is this variant.
    pub fn test(&self, whole: &Expr) -> Expr {
        let Some(tag) = self.tag else { return Expr::truth(true) };
        let own = fold::member(whole.clone(), 0);
        match (own.ty == types::BOOL, tag) {
            (true, 0) => fold::not(own),
            (true, _) => own,
            _ => fold::scalar(Expr::operation(Operator::Eq, vec![Expr::constant(own.ty.clone(), [tag as u128]), own])),
        }
    }

    /// The fields of `whole`, which is this variant.
    pub fn parts(&self, whole: &Expr) -> Vec<Expr> {
        self.fields.iter().map(|(_, index)| fold::member(whole.clone(), *index)).collect()
    }

    /// It, with these fields.
    pub fn make(&self, parts: Vec<Expr>) -> Expr {
        match (self.tag, &self.ty) {
            (Some(0), Ty::Library(..)) => Expr::constant(self.ty.clone(), [0]),
            (Some(tag), Ty::Record(of)) => {
                let mut all = Vec::from_iter(of.fields.iter().map(|(_, ty)| Expr::unused(ty.clone())));
                all[0] = Expr::constant(all[0].ty.clone(), [tag as u128]);
                all.splice(of.fields_of(tag), parts);
                fold::make(&self.ty, all)
            }
            _ => fold::make(&self.ty, parts),
        }
    }
}

pub(super) fn some(value: Expr) -> Expr {
    fold::make(&types::option(value.ty.clone()), vec![value])
}

pub(super) fn none(ty: &Ty) -> Expr {
    Variant::failure(ty).make(Vec::new())
}

impl Resolver<'_, '_> {
    /// A struct or a variant of the type `ty`. A part beyond the `given` fields is the base.
    pub(super) fn construct(
        &mut self,
        path: &Constructor,
        given: &[(String, Syntax)],
        parts: &[tree::Expr],
        ty: &Ty,
        at: &At,
    ) -> Step<Expr> {
        let variant = Variant::at(Some(path), ty, at)?;
        let members = types::members(ty);
        let index_of = |name: &str| variant.fields.iter().find(|(own, _)| *own == name).map(|(_, index)| *index);
        let expected =
            |at: usize| given.get(at).and_then(|(name, _)| index_of(name)).map_or(ty, |index| &members[index].1);
        let mut values =
            self.operands(Vec::new(), parts.iter().enumerate().map(|(at, part)| (part, Some(expected(at)))))?;
        let mut base = values.split_off(given.len()).pop();
        base.iter_mut().for_each(|base| self.keep(base));
        let mut values: Vec<(&str, Expr)> = given.iter().map(|(name, _)| name.as_str()).zip(values).collect();
        let in_order = variant.fields.iter().filter_map(|(name, index)| {
            let own = values.iter().position(|(given, _)| given == name).map(|at| values.swap_remove(at).1);
            own.or_else(|| Some(fold::member(base.clone()?, *index)))
        });
        Ok(variant.make(in_order.collect()))
    }

    /// `?`.
    pub(super) fn attempt(&mut self, operand: &tree::Expr, at: &At) -> Step<Expr> {
        let mut operand = self.value(operand)?;
        self.copy(&mut operand);
        let success = Variant::success(&operand.ty);
        let error = Variant::failure(&operand.ty).parts(&operand);
        let failure = Variant::failure(&self.frame.result);
        let members = types::members(&self.frame.result);
        if types::is_open(&self.frame.result) {
            return Err(at
                .refuse("`?` cannot return from what gives an iterator that runs in sequence; use `match`")
                .into());
        } else if failure.fields.iter().zip(&error).any(|((_, index), error)| members[*index].1 != error.ty) {
            return Err(at.refuse("on the device, `?` converts no error; use `map_err` first").into());
        }
        self.branch(success.test(&operand), &mut |_| Ok(()), &mut |this| {
            this.deliver(failure.make(error.clone()), this.result_dest())?;
            this.exit()
        })?;
        Ok(success.parts(&operand).swap_remove(0))
    }
}
