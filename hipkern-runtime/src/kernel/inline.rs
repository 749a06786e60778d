//! Writes the C++ that surrounds a kernel's own text.

use std::fmt::Write;

use hipkern_source::{cpp_identifier, decode};

use super::definition::{Definition, Generic, Text, location};
use crate::error::Location;
use crate::program::{Entry, EntryKind, GENERATED, SourceMap, Twins, line_directive};
use crate::types::Passing;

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
        let (mut twins, mut params, mut locals) = (Twins::default(), Vec::new(), String::new());
        for (name, generic) in &definition.generics {
            let name = cpp_identifier(name);
            _ = match generic {
                Generic::Type(ty) => writeln!(locals, "    typedef {} {name};", twins.name(ty)),
                Generic::Const(ty, value) => {
                    let suffix = if ty.rust.starts_with('u') { "ull" } else { "" };
                    writeln!(locals, "    constexpr {} {name} = {value}{suffix};", twins.name(ty))
                }
            };
        }
        for param in &definition.params {
            let (name, ty) = (cpp_identifier(param.name), twins.name(&param.ty));
            let element = if param.mutable { ty.clone() } else { format!("{ty} const") };
            match param.passing {
                Passing::Value => params.push(format!("{ty} {name}")),
                Passing::Pointer => params.push(format!("{element}* {name}")),
                Passing::Slice | Passing::OptionalSlice => {
                    // With `__restrict__` on an output, NVRTC drops a reload across a barrier.
                    let restrict = if param.mutable { "" } else { " __restrict__" };
                    params
                        .push(format!("{element}*{restrict} hipkern_data_{name}, hipkern::usize hipkern_size_{name}"));
                    _ = writeln!(
                        locals,
                        "    hipkern::span<{element}> {name} = {{hipkern_data_{name}, hipkern_size_{name}}};"
                    );
                }
            }
        }

        self.text += &twins.early;
        self.preamble(preamble);
        self.text += &twins.late;
        // The suffix keeps a kernel called `exp` or `main` apart from the function of that name.
        let symbol = format!("{}_kernel", cpp_identifier(definition.name).trim_end_matches('_'));
        let bounds =
            block.map_or(String::new(), |block| format!("__launch_bounds__({}) ", block.iter().product::<u32>()));
        _ = write!(self.text, "extern \"C\" __global__ void {bounds}{symbol}({}) {{\n{locals}", params.join(", "));
        self.quote("hipkern-body", body, "}\n");
        Entry::new(EntryKind::Generated, &symbol, definition.params.clone(), Twins::default())
    }

    pub fn finish(self) -> String {
        self.text
    }
}
