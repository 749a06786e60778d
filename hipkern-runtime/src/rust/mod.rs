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
//! | [`rewrite`] | What follows for atomics, waves, barriers, shared memory and the places of checks |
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

/// The C++ of `kernel`. `map` learns where each line came from, and `readings` what the host worked out.
///
/// More shared memory than `most_static_bytes` becomes dynamic.
pub(crate) fn translate(
    kernel: &Routine,
    params: &[Param],
    block: Option<[u32; 3]>,
    most_static_bytes: usize,
    map: &mut SourceMap,
    readings: &mut Readings,
) -> Result<(Text, Findings)> {
    let mut unit = resolve::kernel(kernel, readings)?;
    if params.iter().any(|param| param.passing == Passing::Element) {
        elementwise::prepare(&mut unit)?;
    }
    let width = width::of(&unit);
    let analysis = analyse::unit(&mut unit);
    let mut findings = rewrite::unit(&mut unit, &analysis, block, most_static_bytes)?;
    findings.width = width;
    findings.proof = match unit.is_elementwise {
        true => Some(prove::dense(&unit, params)),
        false => prove::unit(&mut unit, params, block),
    };
    rewrite::loops(&mut unit);
    Ok((print::unit(&unit, params, block, map), findings))
}
