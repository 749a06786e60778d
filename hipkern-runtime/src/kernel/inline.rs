//! Writes the C++ that surrounds a kernel's own text.

use std::fmt::Write;

use hipkern_source::{cpp_identifier, decode};

use super::definition::{Definition, Generic, location};
use super::recipe::Text;
use crate::abi::{Param, Parameters, Printer, Scalar, Setting};
use crate::error::Location;
use crate::program::{Entry, GENERATED, SourceMap, line_directive};

pub(super) struct Writer<'a> {
    map: &'a mut SourceMap,
    text: String,
}

impl<'a> Writer<'a> {
    /// Starts with `includes`: each a path from the crate's root, or a name in angle brackets.
    pub fn new(map: &'a mut SourceMap, includes: &[&str]) -> Self {
        let mut text = line_directive(GENERATED);
        for name in includes {
            _ = if name.starts_with('<') {
                writeln!(text, "#include {name}")
            } else {
                writeln!(text, "#include \"{name}\"")
            };
        }
        Self { map, text }
    }

    /// Adds the user's text, as the invented file `name`, and then `ending`.
    fn quote(&mut self, name: &str, Text(text, site): Text, ending: &str) {
        self.map.add(name, site.map_or_else(|| Location::new(name, 1, 1), location));
        // The blank line ends a last line that has a backslash.
        let (text, after) = (decode(text.as_bytes()), line_directive(GENERATED));
        _ = write!(self.text, "{}{text}\n\n{after}{ending}", line_directive(name));
    }

    pub fn preamble(&mut self, preamble: Option<Text>) {
        preamble.into_iter().for_each(|preamble| self.quote("preamble", preamble, ""));
    }

    pub fn file(&mut self, preamble: Option<Text>, name: &str) {
        self.preamble(preamble);
        _ = writeln!(self.text, "#include \"{name}\"");
    }

    pub fn kernel(
        &mut self,
        definition: &Definition,
        preamble: Option<Text>,
        body: Text,
        block: Option<[u32; 3]>,
    ) -> Entry {
        let mut printer = Printer::new(Setting::Inline);
        let mut locals = String::new();
        for (name, generic) in &definition.generics {
            let name = cpp_identifier(name);
            _ = match generic {
                Generic::Type(ty) => writeln!(locals, "    typedef {} {name};", printer.ty(ty)),
                Generic::Const(ty, value) => {
                    let suffix = if ty.scalar().is_some_and(Scalar::is_unsigned) { "ull" } else { "" };
                    writeln!(locals, "    constexpr {} {name} = {value}{suffix};", printer.ty(ty))
                }
            };
        }
        let parameters = parameters(&mut printer, &definition.params);
        if definition.params.iter().any(|param| param.axes > 0) {
            self.text += "#include <hipkern/tensor.h>\n";
        }
        parameters.locals.iter().for_each(|local| _ = writeln!(locals, "    {local}"));

        self.text += &printer.early;
        self.preamble(preamble);
        self.text += &printer.late;
        // The suffix keeps a kernel called `exp` or `main` apart from the function of that name.
        let symbol = format!("{}_kernel", cpp_identifier(definition.name).trim_end_matches('_'));
        let bounds =
            block.map_or(String::new(), |block| format!("__launch_bounds__({}) ", block.iter().product::<u32>()));
        _ = write!(
            self.text,
            "extern \"C\" __global__ void {bounds}{symbol}({}) {{\n{locals}",
            parameters.declarations.join(", ")
        );
        self.quote("hipkern-body", body, "}\n");
        Entry::generated(&symbol, definition.params.clone())
    }

    pub fn finish(self) -> String {
        self.text
    }
}

/// Those of a `hip!` body, in which the three of a tensor become one.
fn parameters(printer: &mut Printer, params: &[Param]) -> Parameters {
    let mut all = Parameters::default();
    let mut rest = params.iter();
    while let Some(param) = rest.next() {
        let name = cpp_identifier(param.name);
        if param.axes == 0 {
            all.add(printer.parameters([(name, param)]));
            continue;
        }
        let parts = ["span", "shape", "strides"].map(|part| format!("hipkern_{part}_{name}"));
        all.add(printer.parameters(parts.clone().into_iter().zip([param].into_iter().chain(rest.by_ref().take(2)))));
        all.locals.push(format!("const auto {name} = hipkern::make_tensor({});", parts.join(", ")));
    }
    all
}
