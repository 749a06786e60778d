//! Calls of builtins and helpers, and the operators that may be either.

use super::function::{Builtin, Callee, Hole, Routine};
use super::operators;
use super::places::{bare, borrow, dereference};
use super::template::{THROUGH_DEREF, Use};
use super::unit::Unit;
use crate::abi::Ty;
use crate::error::Result;

impl Use<'_> {
    fn callee(&self) -> Result<Callee> {
        match self.hole.callee.map_or(Callee::Primitive, |callee| callee()) {
            Callee::Refused(why) => Err(self.refuse(why)),
            callee => Ok(callee),
        }
    }
}

/// Whether `twin` stands for `function`. Both are names of types of function items.
///
/// A function without a twin can hide one that has, and the search for a twin then passes it by. No
/// bound can name a function, so this cannot be checked when the body is.
fn is_twin_of(function: &str, twin: &str) -> bool {
    let (function, twin) = (item_path(function), item_path(twin));
    let is_ours =
        |path: &str| ["core::", "std::", "half::", "hipkern_runtime::"].iter().any(|home| path.starts_with(home));
    match (twin.strip_suffix("::needs_hip_device"), twin.strip_suffix("_needs_hip_device")) {
        (Some(free), _) => function == free,
        (_, Some(twin)) if is_ours(twin) => {
            is_ours(&function) && function.rsplit("::").next() == twin.rsplit("::").next()
        }
        (_, twin) => twin == Some(&function),
    }
}

/// The path of a function without generic arguments. That of a trait's method starts with the trait.
fn item_path(name: &str) -> String {
    let (mut path, mut depth) = (String::new(), 0);
    let outermost = usize::from(name.starts_with('<'));
    for (index, c) in name.char_indices() {
        depth += usize::from(c == '<');
        if depth == 1 && outermost == 1 && name[..index].ends_with(" as ") {
            (path, depth) = (String::new(), 0);
        }
        if depth == 0 && c != '>' {
            path.push(c);
        }
        depth = depth.saturating_sub(usize::from(c == '>'));
    }
    path
}

impl Unit<'_> {
    /// The first argument of a method that is called on `value`, as Rust adjusts it.
    pub(super) fn receiver(&mut self, used: &Use, ty: &Ty, value: &str) -> Result<String> {
        let (place, ty) = dereference(value, ty);
        let Callee::Helper(helper) = used.callee()? else {
            return match ty {
                Ty::Struct(_) => Err(used.refuse(THROUGH_DEREF)),
                Ty::Array(..) => Ok(format!("(&{place})")),
                _ => Ok(place),
            };
        };
        match &helper.params[0].1 {
            wanted if wanted == ty => Ok(place),
            Ty::Ref(target, mutable) if **target == *ty || matches!((ty, &**target), (Ty::Array(..), Ty::Slice(_))) => {
                Ok(borrow(&place, ty, *mutable))
            }
            _ => Err(used.refuse(THROUGH_DEREF)),
        }
    }

    pub(super) fn call(&mut self, used: &Use, arguments: &[&str]) -> Result<String> {
        if let Some([function, twin]) = used.hole.found
            && !is_twin_of(function, twin)
        {
            return Err(used.refuse(&format!("it calls `{function}`, which needs `#[hip_device]`")));
        }
        match used.callee()? {
            Callee::Builtin(builtin) => Ok(self.call_builtin(used, &builtin, arguments)),
            Callee::Constant(Hole { types, constant: Some(value), .. }, holds) => {
                let text = self.printer.constant(&types[0], &value);
                // Only a type of the user's can have a `default` that is not the standard library's.
                if types[0].holds_users_type() {
                    self.readings.add(format!("the `default` at {}", used.at), move || holds(&value));
                }
                text.ok_or_else(|| used.refuse("this value cannot be a constant"))
            }
            Callee::Helper(helper) => {
                let coerced = helper.params.iter().zip(arguments).map(|((_, ty), argument)| self.coerce(ty, argument));
                let coerced: Vec<_> = coerced.collect();
                self.call_helper(used, &helper, &coerced)
            }
            _ => Err(used.refuse("this is not a function")),
        }
    }

    /// `value` where a `ty` is expected. C++ does the other coercions itself.
    pub(super) fn coerce(&mut self, ty: &Ty, value: &str) -> String {
        match ty {
            Ty::Ref(target, _) if !matches!(**target, Ty::Slice(_)) => {
                format!("rs::coerce<{}>({})", self.printer.ty(ty), bare(value))
            }
            _ => bare(value).to_owned(),
        }
    }

    fn call_builtin(&mut self, used: &Use, builtin: &Builtin, arguments: &[&str]) -> String {
        self.printer.headers.insert(builtin.header);
        let storage = builtin.has_storage.then(|| self.site_number(&used.at).to_string());
        let types = self.printer.arguments(&builtin.types, storage);
        let site = builtin.is_checked.then(|| self.site(&used.at));
        let arguments: Vec<_> = arguments.iter().map(|argument| bare(argument)).chain(site.as_deref()).collect();
        format!("rs::{}{types}({})", builtin.name, arguments.join(", "))
    }

    fn call_helper(&mut self, used: &Use, helper: &Routine, arguments: &[String]) -> Result<String> {
        let name = self.helper(helper, used)?;
        let arguments: Vec<_> = arguments.iter().map(|argument| bare(argument)).chain(["sink"]).collect();
        Ok(format!("user::{name}({})", arguments.join(", ")))
    }

    pub(super) fn operator(&mut self, used: &Use, symbol: &str, types: [&Ty; 2], operands: &[&str]) -> Result<String> {
        if let Callee::Helper(helper) = used.callee()? {
            // `==` borrows its operands, and `!=` is its opposite.
            let is_borrowed = operators::is_comparison(symbol);
            let pass = |(operand, ty): (&&str, &Ty)| match is_borrowed {
                true => borrow(operand, ty, false),
                false => (*operand).to_owned(),
            };
            let call = self.call_helper(used, &helper, &operands.iter().zip(types).map(pass).collect::<Vec<_>>())?;
            return Ok(if symbol == "!=" { format!("(!{call})") } else { call });
        }
        let (left, ty) = dereference(operands[0], types[0]);
        let Some(right) = operands.get(1) else { return Ok(operators::unary(symbol, ty, &left)) };
        let right = dereference(right, types[1]).0;
        let sites = &mut self.sites;
        let site = || super::unit::site(sites, &used.at);
        Ok(operators::binary(symbol, ty, [&left, &right], site, &mut self.printer))
    }

    /// The statement `place symbol= value`.
    pub(super) fn assign(&mut self, used: &Use, symbol: &str, types: [&Ty; 2], operands: [&str; 2]) -> Result<String> {
        let [place, value] = operands;
        if let Callee::Helper(helper) = used.callee()? {
            return Ok(self.call_helper(used, &helper, &[borrow(place, types[0], true), value.to_owned()])? + ";");
        }
        if operators::is_same(symbol, types[0]) {
            return Ok(format!("{} {symbol}= {};", bare(place), bare(&dereference(value, types[1]).0)));
        }
        if !place.contains('(') {
            return Ok(format!("{place} = {};", bare(&self.operator(used, symbol, types, &operands)?)));
        }
        let result = self.operator(used, symbol, types, &["hipkern_place", value])?;
        Ok(format!("{{ auto& hipkern_place = {}; hipkern_place = {}; }}", bare(place), bare(&result)))
    }
}
