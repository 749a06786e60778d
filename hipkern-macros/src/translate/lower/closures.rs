//! Closures.

use hipkern_source::tree::{Closure, Kind, Variable};
use syn::{Pat, ReturnType};

use super::Lowering;

impl Lowering<'_> {
    pub(super) fn closure(&mut self, closure: &syn::ExprClosure) -> Kind {
        if let Some(token) = closure.asyncness {
            return self.refuse(token, "a closure on the device cannot wait; remove `async`");
        }
        self.has_callables = true;
        let first_own = self.variables.len() as Variable;
        let named = std::mem::take(&mut self.named);
        let targets = std::mem::take(&mut self.targets);
        let (params, body) = self.scoped(|this| {
            let params = closure.inputs.iter().map(|input| match input {
                Pat::Type(typed) => (this.pattern(&typed.pat), (Some(this.keep(&typed.ty)), this.hole())),
                pattern => (this.pattern(pattern), (None, this.hole())),
            });
            (params.collect(), this.expr(&closure.body))
        });
        self.targets = targets;
        let captures = Vec::from_iter(std::mem::replace(&mut self.named, named).range(..first_own).copied());
        self.named.extend(&captures);
        let written = if let ReturnType::Type(_, ty) = &closure.output { Some(self.keep(ty)) } else { None };
        let result = (written, self.hole());
        self.closures.push(Closure { params, result, body, is_move: closure.capture.is_some(), captures });
        Kind::Closure { index: self.closures.len() as u32 - 1 }
    }
}
