//! Prints the IR as C++, over the headers in `hipkern/rust/`.

mod atomics;
mod elementwise;
mod expressions;
mod foreign;
mod format;
mod names;
mod parameters;
mod statements;

use std::fmt::Write;

use hipkern_source::cpp_identifier;
use names::Names;

use super::ir::{At, Function, Unit};
use crate::abi::{Param, Printer, Setting};
use crate::error::Location;
use crate::program::{SourceMap, line_directive};

/// The invented file of the translated functions.
const FILE: &str = "hipkern-rust";

pub(crate) struct Text {
    pub cpp: String,
    /// That of the kernel, and that of its proved form if it has one.
    pub symbols: Vec<String>,
    /// The places of its checks, by their numbers.
    pub sites: Vec<Location>,
    /// Whether it has a `hip!` helper, which needs the prelude.
    pub has_hip: bool,
}

struct Output<'a> {
    map: &'a mut SourceMap,
    printer: Printer,
    sites: Vec<Location>,
    /// The C++ of the `hip!` helpers.
    foreign: String,
    /// The name of each function so far.
    functions: Vec<String>,
    /// Each line of the functions, and the Rust that it came from.
    lines: Vec<(String, Option<Location>)>,
}

/// Prints one function.
struct Writer<'a, 'b> {
    out: &'a mut Output<'b>,
    function: &'a Function,
    is_kernel: bool,
    names: Names,
    /// The loops around this place.
    loops: Vec<u32>,
    indent: usize,
}

pub(super) fn unit(unit: &Unit, params: &[Param], block: Option<[u32; 3]>, map: &mut SourceMap) -> Text {
    let mut out = Output {
        map,
        printer: Printer::new(Setting::Translation),
        sites: Vec::new(),
        foreign: String::new(),
        functions: Vec::new(),
        lines: Vec::new(),
    };
    out.printer.headers.extend(["integers", "slices"]);
    // The suffix keeps a kernel called `exp` or `main` apart from the function of that name.
    let name = cpp_identifier(unit.functions[unit.kernels[0]].name);
    let forms = match unit.is_elementwise {
        true => &elementwise::FORMS.map(|(ending, _)| ending),
        false => &["kernel", "kernel_proved"][..unit.kernels.len()],
    };
    let symbols =
        Vec::from_iter(forms.iter().map(|form| out.printer.fresh(&format!("{}_{form}", name.trim_end_matches('_')))));
    for (index, function) in unit.functions.iter().enumerate() {
        match unit.kernels.iter().position(|kernel| *kernel == index) {
            Some(form) if !unit.is_elementwise => {
                Writer::new(&mut out, function, true).kernel(&symbols[form], params, block);
            }
            _ => Writer::new(&mut out, function, false).helper(),
        }
    }
    for (symbol, (_, each)) in symbols.iter().zip(elementwise::FORMS).filter(|_| unit.is_elementwise) {
        let body = out.functions[unit.kernels[0]].clone();
        let writer = Writer::new(&mut out, &unit.functions[unit.kernels[0]], true);
        writer.elementwise(symbol, each, &body, params, block.map_or(1, |block| block[0]));
    }

    let mut cpp = String::new();
    for (axis, size) in ["x", "y", "z"].into_iter().zip(block.into_iter().flatten()) {
        _ = writeln!(cpp, "#define RS_BLOCK_{axis} {size}");
    }
    unit.defines.iter().for_each(|define| _ = writeln!(cpp, "#define {define}"));
    if out.printer.headers.contains("meetings") {
        cpp += "#define RS_MAY_SPLIT\n";
    }
    out.printer.headers.iter().for_each(|header| _ = writeln!(cpp, "#include <hipkern/rust/{header}.h>"));
    _ = write!(cpp, "\nnamespace rs::user {{\n\n{}", out.printer.early);
    if !out.foreign.is_empty() {
        _ = write!(cpp, "}}\n\n{}{}}}\n\nnamespace rs::user {{\n\n", foreign::OPENING, out.foreign);
    }
    cpp += &line_directive(FILE);
    out.lines.iter().for_each(|(line, _)| _ = writeln!(cpp, "{line}"));
    cpp += "}\n\n";
    symbols.iter().for_each(|symbol| _ = writeln!(cpp, "using rs::user::{symbol};"));
    out.map.add_lines(FILE, out.lines.into_iter().map(|(_, from)| from).collect());
    Text { cpp, symbols, sites: out.sites, has_hip: !out.foreign.is_empty() }
}

impl<'a, 'b> Writer<'a, 'b> {
    fn new(out: &'a mut Output<'b>, function: &'a Function, is_kernel: bool) -> Self {
        Self { out, function, is_kernel, names: Names::new(function), loops: Vec::new(), indent: 0 }
    }

    fn helper(mut self) {
        let function = self.function;
        let name = self.out.printer.fresh(function.name);
        let mut params = Vec::new();
        for param in &function.params {
            params.push(self.declaration(*param));
        }
        let head = format!("RS_FN {} {name}", self.out.printer.ty(&function.result));
        let lines = function.foreign.as_ref().map(|foreign| self.foreign(&name, foreign));
        self.definition(&head, params, Vec::from_iter(lines));
        self.out.functions.push(name);
    }

    fn kernel(mut self, symbol: &str, params: &[Param], block: Option<[u32; 3]>) {
        let mut parameters = self.parameters(params);
        parameters.locals.push("rs::open(sink);".into());
        let bounds = block.map_or(String::new(), |block| format!("RS_BOUNDS({}) ", block.iter().product::<u32>()));
        self.definition(&format!("RS_KERNEL void {bounds}{symbol}"), parameters.declarations, parameters.locals);
        self.out.functions.push(symbol.to_owned());
    }

    /// `opening` are the lines that go ahead of its body.
    fn definition(&mut self, head: &str, mut params: Vec<String>, opening: Vec<String>) {
        let function = self.function;
        params.push("hipkern::fault_sink sink".into());
        self.open(&function.at, format!("{head}({})", params.join(", ")));
        opening.into_iter().for_each(|line| self.line(&function.at, line));
        if function.foreign.is_none() {
            self.body();
        }
        self.close(&function.at);
        self.out.lines.push((String::new(), None));
    }

    fn declaration(&mut self, variable: usize) -> String {
        format!("{} {}", self.out.printer.ty(&self.function.variables[variable].ty), self.names.variable(variable))
    }

    fn line(&mut self, at: &At, text: impl AsRef<str>) {
        self.out.lines.push((format!("{:1$}{2}", "", 4 * self.indent, text.as_ref()), Some((*at.0).clone())));
    }

    fn open(&mut self, at: &At, head: impl AsRef<str>) {
        self.line(at, format!("{} {{", head.as_ref()).trim_start());
        self.indent += 1;
    }

    fn close(&mut self, at: &At) {
        self.indent -= 1;
        self.line(at, "}");
    }

    /// The `rs::site` of a new check at `at`.
    fn site(&mut self, at: &At) -> String {
        self.out.sites.push((*at.0).clone());
        format!("{{sink, {}}}", self.out.sites.len() - 1)
    }
}
