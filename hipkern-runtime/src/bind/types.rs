//! From the compiler's description of a C++ type to the Rust type that is like it.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use super::Parameter;
use super::template::{Argument, Template};
use crate::abi::{self, CppField, CppShape, CppType, Form, Scalar, Ty};
use crate::compile::cut::outline;
use crate::runtime::Part;
use crate::sync::Memo;
use crate::types::leaves;

#[derive(Clone, PartialEq)]
pub(super) enum Type {
    /// A number or a vector.
    Leaf(Ty),
    /// The kernel's generic with this index.
    Generic(usize),
    Address(Box<Type>),
    Array(Box<Type>, usize),
    Struct(Rc<Struct>),
}

#[derive(PartialEq)]
pub(super) struct Struct {
    /// In C++, without namespaces and arguments.
    pub name: String,
    pub comment: Vec<String>,
    /// The name, the type and the comment of each.
    pub fields: Vec<(String, Type, Vec<String>)>,
    /// If that is more than its fields need.
    pub align: Option<usize>,
}

/// The names of structs and fields, which a [`Ty`] keeps for good.
#[derive(Default)]
struct Names(Memo<String, &'static str>);

impl Part for Names {}

fn kept(name: &str) -> &'static str {
    Names::get().0.get_or_make(name.to_owned(), || Ok(&*name.to_owned().leak())).unwrap_or_default()
}

impl Type {
    /// What rustc makes of it with these generic arguments. One that is missing is an `f32`, as large as a hole.
    pub fn with(&self, arguments: &[Argument]) -> Ty {
        match self {
            Self::Leaf(ty) => ty.clone(),
            Self::Generic(index) => match arguments.get(*index) {
                Some(Argument::Type(scalar)) => Ty::Scalar(*scalar),
                _ => Ty::Scalar(Scalar::F32),
            },
            Self::Address(element) => Ty::Address(element.with(arguments).into()),
            Self::Array(element, count) => Ty::Array(element.with(arguments).into(), *count),
            Self::Struct(of) => Ty::Struct(of.with(arguments).into()),
        }
    }

    /// Visits all the types in it, each after those in that.
    pub fn visit<'a>(&'a self, visitor: &mut dyn FnMut(&'a Self)) {
        match self {
            Self::Address(inside) | Self::Array(inside, _) => inside.visit(visitor),
            Self::Struct(of) => of.fields.iter().for_each(|(_, ty, _)| ty.visit(visitor)),
            Self::Leaf(_) | Self::Generic(_) => {}
        }
        visitor(self);
    }

    /// The indices of the generics in it.
    pub fn generics(&self) -> BTreeSet<usize> {
        let mut all = BTreeSet::new();
        self.visit(&mut |ty| all.extend(if let Self::Generic(index) = ty { Some(*index) } else { None }));
        all
    }
}

impl Struct {
    fn with(&self, arguments: &[Argument]) -> abi::Struct {
        let mut end = 0usize;
        let mut align = self.align.unwrap_or(1);
        let mut fields = Vec::new();
        for (name, ty, _) in &self.fields {
            let ty = ty.with(arguments);
            let offset = end.next_multiple_of(ty.layout().1);
            end = offset + ty.size();
            align = align.max(ty.layout().1);
            fields.push(abi::Field { name: kept(name), hip_name: kept(name), offset, ty });
        }
        let size = end.next_multiple_of(align);
        abi::Struct { name: kept(&self.name), arguments: Vec::new(), size, align, form: Form::Declared, fields }
    }
}

pub(super) struct Types<'a> {
    structs: &'a HashMap<String, outline::Struct>,
    leaves: Vec<Ty>,
}

impl<'a> Types<'a> {
    pub fn new(structs: &'a HashMap<String, outline::Struct>) -> Self {
        Self { structs, leaves: leaves() }
    }

    /// An error says which parameter Rust has nothing like.
    pub fn parameters(&self, types: &[CppType], template: &Template) -> Result<Vec<Parameter>, String> {
        let parameter = |(index, cpp): (usize, &CppType)| {
            let words = template.params(types.len()).get(index).map_or(&[][..], |(words, _)| words);
            let is_size = words.iter().any(|word| word == "size_t");
            let (ty, is_mutable) = match (&cpp.inside, cpp.shape) {
                (Some(element), CppShape::Pointer) => (self.stored(element), Some(!cpp.details.points_to_const)),
                _ => (self.of(cpp), None),
            };
            match ty.map_err(|why| format!("parameter {} {why}", index + 1))? {
                Type::Leaf(Ty::Scalar(Scalar::U64)) if is_size => {
                    Ok(Parameter { ty: Type::Leaf(Ty::Scalar(Scalar::Usize)), is_mutable })
                }
                ty => Ok(Parameter { ty, is_mutable }),
            }
        };
        types.iter().enumerate().map(parameter).collect()
    }

    /// The same as [`of`](Self::of) for a type in memory, where any bytes must be a value.
    fn stored(&self, cpp: &CppType) -> Result<Type, String> {
        match cpp.shape {
            CppShape::Anything if cpp.details.is_void => Ok(Type::Leaf(Ty::Scalar(Scalar::U8))),
            _ => Ok(match self.of(cpp)? {
                Type::Leaf(Ty::Scalar(Scalar::Bool)) => Type::Leaf(Ty::Scalar(Scalar::U8)),
                ty => ty,
            }),
        }
    }

    fn of(&self, cpp: &CppType) -> Result<Type, String> {
        let name = &cpp.details.name;
        // Any struct of two bytes fits a `bf16`.
        let is_bf16 = name.is_empty() || ["bfloat16", "bf16"].iter().any(|part| name.to_lowercase().contains(part));
        let leaf = self.leaves.iter().find(|leaf| cpp.fits(leaf) && (is_bf16 || **leaf != Ty::Scalar(Scalar::Bf16)));
        let hole = name
            .trim_start_matches("hipkern::describe::")
            .strip_prefix("hipkern_hole<")
            .and_then(|rest| rest.trim_end_matches('>').parse().ok());
        match (cpp.shape, &cpp.inside, hole, leaf) {
            (CppShape::Anything, ..) => Err("leads through pointers to itself, or through more than three".into()),
            (CppShape::Pointer, Some(element), ..) => Ok(Type::Address(self.stored(element)?.into())),
            (CppShape::Array, Some(element), ..) if name.is_empty() => {
                Ok(Type::Array(self.stored(element)?.into(), cpp.count as usize))
            }
            (_, _, Some(index), _) => Ok(Type::Generic(index)),
            (.., Some(leaf)) => Ok(Type::Leaf(leaf.clone())),
            _ if name.is_empty() => Err("is or holds a reference, a function, or a type that is only declared".into()),
            _ => self.of_struct(cpp),
        }
    }

    fn of_struct(&self, cpp: &CppType) -> Result<Type, String> {
        let full = &cpp.details.name;
        let path = full.replace("(anonymous namespace)::", "");
        let name = path.split(['<', '(']).next().and_then(|path| path.rsplit("::").next()).unwrap_or_default();
        let text = self.structs.get(name);
        let unlike = |why: &str| {
            Err(format!(
                "is or holds `{}`, which {why}",
                full.replace("hipkern::describe::", "").replace("hipkern_hole", "generic")
            ))
        };
        if !cpp.details.is_plain {
            return unlike("has virtual functions or private fields, or needs code to be copied");
        } else if text.is_some_and(|text| text.has_bit_fields) {
            return unlike("has bit fields");
        } else if cpp.fields.is_empty() {
            return unlike("has no public field");
        }

        // Of the members of a union, the largest stands for all.
        let mut all = Vec::from_iter(&cpp.fields);
        all.sort_by_key(|field| (field.offset, std::cmp::Reverse((field.ty.size, field.ty.details.align))));
        let mut end = 0;
        all.retain(|field| {
            field.offset >= end && std::mem::replace(&mut end, field.offset + field.ty.size) <= field.offset
        });
        let field = |field: &&CppField| {
            let comment = text.and_then(|text| text.fields.get(&field.name)).cloned().unwrap_or_default();
            Ok((field.name.clone(), self.stored(&field.ty)?, comment))
        };
        let fields = all.iter().map(field).collect::<Result<_, String>>()?;
        let comment = text.map(|text| text.comment.clone()).unwrap_or_default();
        let mut of = Struct { name: name.to_owned(), comment, fields, align: None };
        of.align = Some(cpp.details.align as usize).filter(|align| *align > of.with(&[]).align);

        let ours = of.with(&[]);
        let is_alike = ours.size as u64 == cpp.size
            && ours.fields.iter().zip(&all).all(|(ours, theirs)| ours.offset as u64 == theirs.offset);
        match Type::Struct(of.into()) {
            _ if !is_alike => unlike("is packed, or has fields that are hidden or aligned on their own"),
            Type::Struct(of) if of.align.is_some() && !Type::Struct(of.clone()).generics().is_empty() => {
                unlike("has an alignment of its own")
            }
            ty => Ok(ty),
        }
    }
}
