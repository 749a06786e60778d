//! Puts a kernel and the helpers that it reaches together as one text.

use std::fmt::Write;

use hipkern_source::cpp_identifier;

use super::foreign;
use super::function::{Code, Routine};
use super::template::{Template, Use};
use crate::abi::{Param, Printer, Setting};
use crate::error::{Location, Result};
use crate::program::{SourceMap, line_directive};
use crate::reading::Readings;

/// The invented file of the translated functions.
const FILE: &str = "hipkern-rust";

/// A line of C++, and the Rust that it came from.
pub(super) type Line = (String, Option<Location>);

pub(crate) struct Translation {
    pub text: String,
    pub symbol: String,
    /// The places of its checks, by their numbers.
    pub sites: Vec<Location>,
    /// Whether it has a `hip!` helper, which needs the prelude.
    pub has_hip: bool,
}

pub(super) struct Unit<'a> {
    pub map: &'a mut SourceMap,
    pub readings: &'a mut Readings,
    pub printer: Printer,
    pub sites: Vec<Location>,
    /// The C++ of the `hip!` helpers.
    pub foreign: String,
    /// What tells each helper's instance from the others, with its name once it is written.
    helpers: Vec<(String, Option<String>)>,
    lines: Vec<Line>,
}

/// The C++ of `kernel`. `map` learns where each line came from, and `readings` what the host worked out.
pub(crate) fn translate(
    kernel: &Routine,
    params: &[Param],
    block: Option<[u32; 3]>,
    map: &mut SourceMap,
    readings: &mut Readings,
) -> Result<Translation> {
    let mut unit = Unit {
        map,
        readings,
        printer: Printer::new(Setting::Translation),
        sites: Vec::new(),
        foreign: String::new(),
        helpers: Vec::new(),
        lines: Vec::new(),
    };
    unit.printer.headers.extend(["integers", "slices"]);
    // The suffix keeps a kernel called `exp` or `main` apart from the function of that name.
    let symbol = unit.printer.fresh(&format!("{}_kernel", cpp_identifier(kernel.name).trim_end_matches('_')));
    unit.kernel(kernel, params, &symbol, block)?;

    let mut text = String::new();
    for (axis, size) in ["x", "y", "z"].into_iter().zip(block.into_iter().flatten()) {
        _ = writeln!(text, "#define RS_BLOCK_{axis} {size}");
    }
    unit.printer.headers.iter().for_each(|header| _ = writeln!(text, "#include <hipkern/rust/{header}.h>"));
    _ = write!(text, "\nnamespace rs::user {{\n\n{}", unit.printer.early);
    if !unit.foreign.is_empty() {
        _ = write!(text, "}}\n\n{}{}}}\n\nnamespace rs::user {{\n\n", foreign::OPENING, unit.foreign);
    }
    text += &line_directive(FILE);
    let mut depth = 0usize;
    for (line, _) in &unit.lines {
        depth = depth.saturating_sub(line.starts_with('}').into());
        _ = writeln!(text, "{:1$}{line}", "", if line.is_empty() { 0 } else { 4 * depth });
        depth += usize::from(line.ends_with('{'));
    }
    _ = writeln!(text, "}}\n\nusing rs::user::{symbol};");
    unit.map.add_lines(FILE, unit.lines.into_iter().map(|(_, from)| from).collect());
    Ok(Translation { text, symbol, sites: unit.sites, has_hip: !unit.foreign.is_empty() })
}

/// The `rs::site` of a new check at `at`.
pub(super) fn site(sites: &mut Vec<Location>, at: &Location) -> String {
    sites.push(at.clone());
    format!("{{sink, {}}}", sites.len() - 1)
}

impl Unit<'_> {
    pub(super) fn site(&mut self, at: &Location) -> String {
        site(&mut self.sites, at)
    }

    pub(super) fn site_number(&mut self, at: &Location) -> usize {
        self.sites.push(at.clone());
        self.sites.len() - 1
    }

    /// The name of `helper`, which is written now if it has not been.
    pub(super) fn helper(&mut self, helper: &Routine, used: &Use) -> Result<String> {
        let generics: Vec<_> = helper.generics.iter().map(|(_, hole)| (&hole.types, &hole.constant)).collect();
        // Only compared, so the module paths in it do not reach the text.
        let key = format!("{} {} {:?} {:?} {generics:?}", used.hole.name, helper.name, helper.site, helper.params);
        if let Some((_, name)) = self.helpers.iter().find(|(other, _)| *other == key) {
            let why = || used.refuse(&format!("`{}` ends up calling itself; write a loop", helper.name));
            return name.clone().ok_or_else(why);
        }
        let index = self.helpers.len();
        self.helpers.push((key, None));
        let name = self.printer.fresh(helper.name);
        let params = helper.params.iter().map(|(name, ty)| format!("{} {name}", self.printer.ty(ty))).collect();
        let head = format!("RS_FN {} {name}", self.printer.ty(&helper.result));
        self.function(helper, &name, &head, params, Vec::new())?;
        self.helpers[index].1 = Some(name.clone());
        Ok(name)
    }

    fn kernel(&mut self, kernel: &Routine, params: &[Param], symbol: &str, block: Option<[u32; 3]>) -> Result<()> {
        let names = kernel.params.iter().map(|(name, _)| (*name).to_owned());
        let parameters = self.printer.parameters(names.zip(params));
        let bounds = block.map_or(String::new(), |block| format!("RS_BOUNDS({}) ", block.iter().product::<u32>()));
        self.function(
            kernel,
            symbol,
            &format!("RS_KERNEL void {bounds}{symbol}"),
            parameters.declarations,
            parameters.locals,
        )
    }

    fn function(
        &mut self,
        function: &Routine,
        name: &str,
        head: &str,
        mut params: Vec<String>,
        locals: Vec<String>,
    ) -> Result<()> {
        let body = match &function.code {
            Code::Rust(text, files, holes) => Template { files, holes }.render(text, self)?,
            Code::Hip(text, site) => self.foreign(name, function, text, *site),
        };
        params.push("hipkern::fault_sink sink".into());
        let (file, line, column) = function.site;
        let opening = [format!("{head}({}) {{", params.join(", "))].into_iter().chain(locals);
        self.lines.extend(opening.map(|text| (text, Some(Location::new(file, line, column)))));
        self.lines.extend(body.into_iter().filter(|(text, _)| !text.is_empty()));
        self.lines.extend([("}".into(), None), (String::new(), None)]);
        Ok(())
    }
}
