//! The runtime's half of the translation of a Rust body.
//!
//! The macro gives each function's tree, and has rustc fill in its holes: see [`slot`]. From there each
//! stage works on what the one before has made, and calls none of the others.
//!
//! | Stage | Makes |
//! |---|---|
//! | [`resolve`] | The [`ir`] of the kernel and its helpers: typed, in order, and with every check that rustc has |
//! | [`elementwise`] | For such a kernel, the same with the element's position as a parameter |
//! | [`width`] | The size of wave that its literals take for granted |
//! | [`analyse`] | What differs between threads, noted in that |
//! | [`tiles`] | For a kernel that has those, the calls that its target and its tensors need |
//! | [`rewrite`] | What follows for atomics, fused products, waves, barriers, shared memory and the places of checks |
//! | [`prove`] | A second form of the kernel, without the checks that a launch can prove, and the [`proof`] |
//! | [`print`](mod@print) | C++ |

mod analyse;
pub(crate) mod builtin;
pub(crate) mod callables;
pub(crate) mod elementwise;
pub(crate) mod function;
mod ir;
pub(crate) mod missing;
pub(crate) mod parts;
mod print;
pub(crate) mod proof;
mod prove;
pub(crate) mod resolve;
mod rewrite;
pub(crate) mod rivals;
pub(crate) mod slot;
pub(crate) mod tiles;
pub(crate) mod traits;
mod width;

use function::Routine;
pub(crate) use ir::Axes;
pub(crate) use print::Text;
pub(crate) use rewrite::Findings;
pub(crate) use width::Width;

use crate::abi::{Param, Passing};
use crate::error::Result;
use crate::program::SourceMap;
use crate::reading::Readings;

/// What a kernel is translated for.
pub(crate) struct Setting<'a> {
    pub params: &'a [Param],
    pub block: Option<[u32; 3]>,
    /// More shared memory than this becomes dynamic.
    pub most_static_bytes: usize,
    /// Whether a product that is written as a term of a sum is fused with that.
    pub contracts: bool,
    /// Its target, given the size of wave that the body takes for granted.
    pub machine: &'a dyn Fn(Width) -> Result<tiles::Machine>,
    pub form: tiles::Form,
}

/// The C++ of `kernel`. `map` learns where each line came from, and `readings` what the host worked out.
pub(crate) fn translate(
    kernel: &Routine,
    setting: &Setting,
    map: &mut SourceMap,
    readings: &mut Readings,
) -> Result<(Text, Findings)> {
    let &Setting { params, block, .. } = setting;
    let mut unit = resolve::kernel(kernel, setting.contracts, readings)?;
    if params.iter().any(|param| param.passing == Passing::Element) {
        elementwise::prepare(&mut unit)?;
    }
    let width = width::of(&unit);
    let machine = (setting.machine)(width)?;
    let analysis = analyse::unit(&mut unit);
    let tiling = tiles::unit(&mut unit, &analysis, params, block, &machine, setting.form)?;
    let mut findings = rewrite::unit(&mut unit, &analysis, block, setting.most_static_bytes)?;
    findings.width = width;
    findings.tiling = tiling;
    findings.proof = match unit.is_elementwise {
        true => Some(prove::dense(&unit, params)),
        // Tiles have no checks, and a second form would double the longest compiles.
        false if findings.tiling.is_some() => None,
        false => prove::unit(&mut unit, params, block),
    };
    rewrite::loops(&mut unit);
    findings.tiling.iter_mut().for_each(|tiling| tiles::finish(&mut unit, &machine, tiling));
    Ok((print::unit(&unit, params, block, map), findings))
}
