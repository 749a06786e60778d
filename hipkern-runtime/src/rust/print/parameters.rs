//! Makes a kernel's Rust parameters of its C++ ones.

use super::Writer;
use crate::abi::{Param, Parameters, Passing, Ty};
use crate::rust::ir::types;

type Rest<'a> = std::slice::Iter<'a, Param>;

impl Writer<'_, '_> {
    pub(super) fn parameters(&mut self, params: &[Param]) -> Parameters {
        let function = self.function;
        let mut all = Parameters::default();
        let mut rest = params.iter();
        for param in &function.params {
            let ty = &function.variables[*param].ty;
            let name = self.names.variable(*param);
            if matches!(ty, Ty::Library("tensor_map", _)) {
                all.declarations.push(format!("const __grid_constant__ {}", self.declaration(*param)));
            } else if types::bundled(ty).is_some() || ty.holds_record() {
                let value = self.gather(ty, &name, &mut rest, &mut all);
                all.locals.push(format!("{} = {value};", self.declaration(*param)));
            } else {
                all.add(self.out.printer.parameters(rest.next().map(|param| (name, param))));
            }
        }
        all
    }

    /// A `ty` that is made of the next parameters, which are added to `all`.
    fn gather(&mut self, ty: &Ty, wanted: &str, rest: &mut Rest, all: &mut Parameters) -> String {
        if let Some(parts) = types::bundled(ty) {
            let parts = parts.into_iter().map(|(name, ty)| self.gather(&ty, &format!("{wanted}_{name}"), rest, all));
            let parts = Vec::from_iter(parts);
            return self.braces(ty, &parts);
        }
        let name = self.names.fresh(wanted);
        let param = rest.next().expect("a bundle has a parameter for each part");
        if param.passing != Passing::Value || !ty.holds_record() {
            all.add(self.out.printer.parameters([(name.clone(), param)]));
            return name;
        }
        let (size, align) = ty.layout();
        all.declarations.push(format!("rs::bytes<{size}, {align}> {name}"));
        self.unpack(ty, &name, 0)
    }

    /// The `ty` at `offset` in the variable `bytes`. On the device, an enum's variants do not overlap as the host's do.
    fn unpack(&mut self, ty: &Ty, bytes: &str, offset: usize) -> String {
        let parts: Vec<(usize, Ty)> = match ty {
            Ty::Record(of) => of
                .layout
                .iter()
                .flat_map(|layout| layout.offsets.iter().copied())
                .zip(of.fields.iter().map(|(_, ty)| ty.clone()))
                .collect(),
            Ty::Struct(of) if ty.holds_record() => {
                of.fields.iter().map(|field| (field.offset, field.ty.clone())).collect()
            }
            Ty::Array(element, count) if ty.holds_record() => {
                (0..*count).map(|at| (at * element.size(), (**element).clone())).collect()
            }
            _ => return format!("rs::unpack<{}, {offset}>({bytes})", self.out.printer.ty(ty)),
        };
        let parts = Vec::from_iter(parts.iter().map(|(own, ty)| self.unpack(ty, bytes, offset + own)));
        self.braces(ty, &parts)
    }

    fn braces(&mut self, ty: &Ty, parts: &[String]) -> String {
        let name = self.out.printer.ty(ty);
        let parts = parts.join(", ");
        if matches!(ty, Ty::Array(..)) { format!("{name}{{{{{parts}}}}}") } else { format!("{name}{{{parts}}}") }
    }
}
