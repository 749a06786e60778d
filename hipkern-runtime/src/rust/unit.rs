//! Puts a kernel and the helpers that it reaches together as one text.

use std::fmt::Write;

use hipkern_source::cpp_identifier;

use super::foreign;
use super::function::{Code, Function};
use super::names::Names;
use super::template::{Template, Use};
use crate::error::{Location, Result};
use crate::program::{SourceMap, line_directive};
use crate::types::Ty;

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
    pub names: Names,
    pub sites: Vec<Location>,
    /// The C++ of the `hip!` helpers.
    pub foreign: String,
    /// What tells each helper's instance from the others, with its name once it is written.
    helpers: Vec<(String, Option<String>)>,
    lines: Vec<Line>,
}

/// The C++ of `kernel`. `map` learns where each line came from.
pub(crate) fn translate(kernel: &Function, block: Option<[u32; 3]>, map: &mut SourceMap) -> Result<Translation> {
    let (names, sites, foreign, helpers, lines) = Default::default();
    let mut unit = Unit { map, names, sites, foreign, helpers, lines };
    unit.names.headers.extend(["integers", "slices"]);
    // The suffix keeps a kernel called `exp` or `main` apart from the function of that name.
    let symbol = unit.names.fresh(&format!("{}_kernel", cpp_identifier(kernel.name).trim_end_matches('_')));
    unit.kernel(kernel, &symbol, block)?;

    let mut text = String::new();
    for (axis, size) in ["x", "y", "z"].into_iter().zip(block.into_iter().flatten()) {
        _ = writeln!(text, "#define RS_BLOCK_{axis} {size}");
    }
    unit.names.headers.iter().for_each(|header| _ = writeln!(text, "#include <hipkern/rust/{header}.h>"));
    _ = write!(text, "\nnamespace rs::user {{\n\n{}", unit.names.declarations);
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
    pub(super) fn helper(&mut self, helper: &Function, used: &Use) -> Result<String> {
        let generics: Vec<_> = helper.generics.iter().map(|(_, hole)| (&hole.types, &hole.constant)).collect();
        // Only compared, so the module paths in it do not reach the text.
        let key = format!("{} {} {:?} {:?} {generics:?}", used.hole.name, helper.name, helper.site, helper.params);
        if let Some((_, name)) = self.helpers.iter().find(|(other, _)| *other == key) {
            let why = || used.refuse(&format!("`{}` ends up calling itself; write a loop", helper.name));
            return name.clone().ok_or_else(why);
        }
        let index = self.helpers.len();
        self.helpers.push((key, None));
        let name = self.names.fresh(helper.name);
        let params = helper.params.iter().map(|(name, ty)| format!("{} {name}", self.names.ty(ty))).collect();
        let head = format!("RS_FN {} {name}", self.names.ty(&helper.result));
        self.function(helper, &name, &head, params, Vec::new())?;
        self.helpers[index].1 = Some(name.clone());
        Ok(name)
    }

    fn kernel(&mut self, kernel: &Function, symbol: &str, block: Option<[u32; 3]>) -> Result<()> {
        let (mut params, mut locals) = (Vec::new(), Vec::new());
        for (name, ty) in &kernel.params {
            let (whole, data, length) =
                (self.names.ty(ty), format!("hipkern_data_{name}"), format!("hipkern_len_{name}"));
            let (slice, value) = match ty {
                Ty::Library("option", inner) => (&inner[0], format!("{data} != nullptr, {{{data}, {length}}}")),
                _ => (ty, format!("{data}, {length}")),
            };
            let Ty::Ref(target, mutable) = slice else {
                params.push(format!("{whole} {name}"));
                continue;
            };
            let Ty::Slice(element) = &**target else { unreachable!("a kernel borrows only slices") };
            // With `__restrict__` on an output, NVRTC drops a reload across a barrier.
            let pointer = self.names.ty(&Ty::Ref(element.clone(), *mutable));
            params.push(format!("{pointer}{} {data}, usize {length}", if *mutable { "" } else { " __restrict__" }));
            locals.push(format!("{whole} {name} = {{{value}}};"));
        }
        let bounds = block.map_or(String::new(), |block| format!("RS_BOUNDS({}) ", block.iter().product::<u32>()));
        self.function(kernel, symbol, &format!("RS_KERNEL void {bounds}{symbol}"), params, locals)
    }

    fn function(
        &mut self,
        function: &Function,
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
