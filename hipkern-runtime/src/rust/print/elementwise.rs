//! The kernels around the body of an elementwise one.

use super::Writer;
use crate::abi::{Param, Passing};
use crate::rust::elementwise::chunk;
use crate::rust::ir::types;

/// The ending of each one's name, and its function in `hipkern/rust/elementwise.h`.
pub(super) const FORMS: [(&str, &str); 2] = [("kernel", "each_strided"), ("kernel_dense", "each_dense")];

impl Writer<'_, '_> {
    /// The kernel `symbol`, which has `each` call the function `body`. The walk takes the place of that one's position.
    pub(super) fn elementwise(mut self, symbol: &str, each: &str, body: &str, params: &[Param], threads: u32) {
        let function = self.function;
        self.out.printer.headers.insert("elementwise");
        let mut parameters = self.parameters(params);
        let names = Vec::from_iter(function.params.iter().map(|param| self.names.variable(*param)));
        let mut own = Vec::new();
        let mut operands = Vec::new();
        for (param, name) in function.params.iter().zip(&names) {
            if types::refers_to_one(&function.variables[*param].ty) {
                own.push(self.declaration(*param));
                operands.push(format!("rs::operand<{}>({name})", operands.len()));
            }
        }
        let elements = params.iter().filter(|param| param.passing == Passing::Element);
        let chunk = chunk(elements.clone().map(|param| (param.ty.size(), param.mutable)));
        let leader = elements.take_while(|param| !param.mutable).count();
        let walk = &names[names.len() - 1];
        let call = format!("user::{body}({}, sink);", names.join(", "));
        let one = format!("[&](usize {walk}, {}) RS_INLINED {{ {call} }}", own.join(", "));
        parameters.locals.push("rs::open(sink);".into());
        parameters.locals.push(format!("rs::{each}<{chunk}, {leader}>({walk}, {one}, {});", operands.join(", ")));
        parameters.declarations.push("hipkern::fault_sink sink".into());
        let head = format!("RS_KERNEL void RS_BOUNDS({threads}) {symbol}({})", parameters.declarations.join(", "));
        self.open(&function.at, head);
        parameters.locals.into_iter().for_each(|line| self.line(&function.at, line));
        self.close(&function.at);
    }
}
