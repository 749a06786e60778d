//! Checks a kernel's signature, and sorts its parameters by how they are passed.

use hipkern_source::cpp_identifier;
use proc_macro2::Span;
use quote::format_ident;
use syn::{FnArg, GenericArgument, GenericParam, Ident, Pat, PathArguments, ReturnType, Signature, Type};

use crate::errors::Errors;
use crate::translate::borrows;

/// The runtime has the same number.
const MOST_PARAMS: usize = 128;

pub struct Param {
    pub name: Ident,
    /// The value's type, or the element's.
    pub ty: Type,
    pub passing: Passing,
    pub mutable: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Passing {
    Value,
    Pointer,
    One,
    /// A reference to one value, in an elementwise kernel.
    Element,
    Slice,
    OptionalSlice,
    /// A tensor, or an array or a struct that borrows. Its `ty` is all of it.
    Bundle,
}

/// The parameters that are in order. There is an error for each of the others.
pub fn check(signature: &Signature, errors: &mut Errors) -> Vec<Param> {
    signature
        .constness
        .inspect(|token| errors.add(token, "a kernel runs on a device, so it cannot be `const`; remove this"));
    signature.asyncness.inspect(|token| {
        errors.add(token, "remove `async`: a launch returns at once, and `stream.finished()` can be awaited")
    });
    signature.abi.as_ref().inspect(|abi| errors.add(abi, "remove this: hipkern chooses the kernel's linkage"));
    signature.variadic.as_ref().inspect(|dots| errors.add(dots, "a kernel cannot be variadic; pass a slice"));
    if let ReturnType::Type(_, ty) = &signature.output
        && !matches!(&**ty, Type::Tuple(unit) if unit.elems.is_empty())
    {
        errors.add(ty, "a kernel returns nothing; write results to a `&mut [T]` parameter");
    }
    for parameter in &signature.generics.params {
        if let GenericParam::Lifetime(lifetime) = parameter {
            errors.add(lifetime, "a kernel needs no lifetimes; remove this");
        }
    }
    if let Some(extra) = signature.inputs.iter().nth(MOST_PARAMS) {
        errors.add(extra, format!("a kernel has at most {MOST_PARAMS} parameters; pass some in a struct"));
    }

    let mut params: Vec<Param> = Vec::new();
    for (index, input) in signature.inputs.iter().enumerate() {
        let Some(param) = errors.take(parameter(index, input)) else { continue };
        let in_cpp = cpp_identifier(&param.name.to_string());
        if let Some(other) =
            params.iter().find(|other| other.name != param.name && cpp_identifier(&other.name.to_string()) == in_cpp)
        {
            errors.add(&param.name, format!("this and `{}` are both `{in_cpp}` in C++; rename one", other.name));
        }
        params.push(param);
    }
    params
}

fn parameter(index: usize, input: &FnArg) -> syn::Result<Param> {
    let FnArg::Typed(input) = input else {
        return Err(syn::Error::new_spanned(
            input,
            "a kernel is a free function; move it out of the `impl` and pass the fields",
        ));
    };
    if let Some(attribute) = input.attrs.iter().find(|attribute| attribute.path().is_ident("cfg")) {
        return Err(syn::Error::new_spanned(attribute, "put `#[cfg]` on the whole kernel, not on a parameter"));
    }
    let name = match &*input.pat {
        Pat::Ident(pat) if pat.by_ref.is_none() && pat.subpat.is_none() => pat.ident.clone(),
        Pat::Wild(_) => format_ident!("unnamed{index}", span = Span::mixed_site()),
        pat => return Err(syn::Error::new_spanned(pat, "give the parameter a plain name, such as `x`")),
    };
    let (passing, mutable, ty) = classify(&input.ty)?;
    Ok(Param { name, ty: ty.clone(), passing, mutable })
}

/// `ty` without the invisible groups that `macro_rules!` puts around it.
fn bare(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => bare(&group.elem),
        Type::Paren(paren) => bare(&paren.elem),
        ty => ty,
    }
}

const NO_CONTAINER: &str = "write `&[T]` or `&mut [T]`; the launcher then takes a `Buffer<T>`";

fn is_container(name: &Ident) -> bool {
    ["Vec", "Box", "Buffer", "View", "ViewMut"].iter().any(|own| name == own)
}

/// Whether it has a tensor's name, behind which the lifetime may be left out. A `DeviceType` of such a name is a bundle too.
pub fn is_tensor(ty: &Type) -> bool {
    let Type::Path(path) = bare(ty) else { return false };
    path.path.segments.last().is_some_and(|last| {
        is_tensors_name(&last.ident)
            && matches!(&last.arguments, PathArguments::AngleBracketed(list) if list.args.len() >= 2)
    })
}

pub fn is_tensors_name(name: &Ident) -> bool {
    name == "Tensor" || name == "TensorMut"
}

fn classify(ty: &Type) -> syn::Result<(Passing, bool, &Type)> {
    let refuse = |message: &str| Err(syn::Error::new_spanned(ty, message));
    match bare(ty) {
        Type::Reference(reference) => match bare(&reference.elem) {
            Type::Slice(slice) => Ok((Passing::Slice, reference.mutability.is_some(), element(&slice.elem)?)),
            inner if is_tensor(inner) => refuse(
                "a tensor borrows already, so take it by value: `x: gpu::Tensor<..>` or `mut x: gpu::TensorMut<..>`",
            ),
            Type::Path(path) if path.path.segments.last().is_some_and(|last| is_container(&last.ident)) => {
                refuse(NO_CONTAINER)
            }
            one => Ok((Passing::One, reference.mutability.is_some(), element(one)?)),
        },
        Type::Ptr(pointer) => Ok((Passing::Pointer, pointer.mutability.is_some(), element(&pointer.elem)?)),
        Type::Path(path) => {
            let Some(last) = path.path.segments.last() else { return refuse("expected a type") };
            let argument = match &last.arguments {
                PathArguments::AngleBracketed(list) => list.args.first(),
                _ => None,
            };
            match (last.ident.to_string().as_str(), argument) {
                ("Option", Some(GenericArgument::Type(inner))) => match classify(inner)? {
                    (Passing::Slice, mutable, ty) => Ok((Passing::OptionalSlice, mutable, ty)),
                    _ => {
                        refuse("only a slice can be optional; write `Option<&[T]>`, or pass a `bool` beside the value")
                    }
                },
                (_, Some(_)) if is_container(&last.ident) => refuse(NO_CONTAINER),
                _ if borrows(ty) || is_tensor(ty) => Ok((Passing::Bundle, false, ty)),
                _ => Ok((Passing::Value, false, ty)),
            }
        }
        Type::Array(_) if borrows(ty) => Ok((Passing::Bundle, false, ty)),
        Type::Slice(_) => refuse("a slice must be borrowed; write `&[T]` or `&mut [T]`"),
        _ => Ok((Passing::Value, false, element(ty)?)),
    }
}

/// Refuses the types that could not be a `DeviceType` whatever they hold.
fn element(ty: &Type) -> syn::Result<&Type> {
    let message = match bare(ty) {
        Type::Path(_) | Type::Array(_) | Type::Macro(_) => return Ok(ty),
        Type::Tuple(_) => {
            "a tuple has no fixed layout; use an array, or a `#[repr(C)]` struct with `#[derive(DeviceType)]`"
        }
        Type::ImplTrait(_) => "name the type, as in `fn kernel<T: DeviceType>(x: T)`",
        Type::Reference(_) | Type::Ptr(_) | Type::Slice(_) => {
            "elements cannot refer to other memory; use offsets, or `DevicePtr<T>`"
        }
        _ => "a kernel cannot take this type; use numbers, `DeviceType` structs, slices and pointers",
    };
    Err(syn::Error::new_spanned(ty, message))
}
