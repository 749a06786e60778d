//! Decides how a kernel's tiles are held, loaded and multiplied, so that `hipkern/tiles/` only does as it is told.
//!
//! The resolver has written out every helper that has tiles, so all their operations are in the kernel itself.
//!
//! | File | Job |
//! |---|---|
//! | [`origins`] | Finds the factors that a pipeline holds, and the tensors that a pipeline reads |
//! | [`plan`] | Decides, with [`products`] and [`pipelines`], for a [`family`] of instructions and the [`tensors`] of a launch |
//! | [`lower`] | Writes the calls that follow from that |
//! | [`head_start`] | Moves loads behind the opening of a pipeline |
//! | [`waits`], [`roll_calls`] | Once the checks have their places, add what NVIDIA's threads must wait for |
//! | [`report`] | Tells the user |

mod family;
mod head_start;
mod lower;
pub(super) mod names;
mod origins;
mod pipelines;
mod plan;
mod products;
mod report;
mod roll_calls;
pub(super) mod shape;
mod tensors;
mod waits;

use family::Family;
pub(crate) use family::Machine;
use origins::Origins;
use plan::{Plan, Survey};
use roll_calls::Failures;
use shape::{Shape, holds_tiles};
pub(crate) use tensors::{Form, Map, Order, Source};

use super::analyse::Analysis;
use super::builtin::Role;
use super::ir::{self, Action, Callee, Unit};
use crate::abi::Param;
use crate::error::Result;
use crate::target::Vendor;

/// What the host must know of a kernel's tiles.
#[derive(Clone, Default)]
pub(crate) struct Tiling {
    /// The tensors whose orders make its [`Form`].
    pub sources: Vec<Source>,
    pub maps: Vec<Map>,
    pub report: Vec<String>,
    /// Whether a pipeline loads single elements.
    pub is_slow: bool,
    /// Whether it needs the instructions of sm_90a.
    pub is_for_hopper: bool,
    /// Whether a thread that fails must first wait for the copy engine.
    pub lands_before_exit: bool,
}

/// `None` if the kernel has no tiles.
pub(super) fn unit(
    unit: &mut Unit,
    analysis: &Analysis,
    params: &[Param],
    block: Option<[u32; 3]>,
    machine: &Machine,
    form: Form,
) -> Result<Option<Tiling>> {
    let other_bytes = other_bytes(unit);
    let kernel = &mut unit.functions[unit.kernels[0]];
    if !kernel.variables.iter().any(|variable| holds_tiles(&variable.ty)) {
        return Ok(None);
    }
    if let Some((at, why)) = analysis.uneven_tiles.first() {
        return Err(at.refuse(why));
    }
    let threads = block.map_or(0, |block| block.iter().product::<u32>()) as usize;
    if threads == 0 || !threads.is_multiple_of(64) {
        return Err(kernel
            .at
            .refuse("a kernel with tiles must state a block of a multiple of 64 threads, as in `block = 256`"));
    }
    let origins = Origins::new(kernel);
    let survey = Survey::of(kernel, &origins)?;
    let plan = Plan::new(&survey, &origins, machine, form, threads, other_bytes)?;
    let needed = plan.bytes() + plan.overhead() + other_bytes;
    if needed > machine.shared_bytes {
        let most = machine.shared_bytes;
        let why = format!(
            "with its tiles it needs {needed} bytes of shared memory, and the target has {most}; make them smaller"
        );
        return Err(kernel.at.refuse(&why));
    }
    let maps = lower::kernel(kernel, &plan, &survey, &origins, analysis.claims.len());
    head_start::give(kernel);

    let family = format!("{:?}", machine.family).to_uppercase();
    unit.defines.push(format!("RS_TILE_{family}"));
    unit.defines.push(format!("RS_TILE_WAVES_DOWN {}", plan.grid.down));
    unit.defines.push(format!("RS_TILE_BLOCKS {}", plan.blocks));
    let (report, is_slow) = report::lines(&plan, &survey, params);
    let is_for_hopper = machine.family == Family::Wgmma;
    Ok(Some(Tiling { sources: plan.orders.sources, maps, report, is_slow, is_for_hopper, lands_before_exit: false }))
}

/// Adds the waits. No check may move afterwards.
pub(super) fn finish(unit: &mut Unit, machine: &Machine, tiling: &mut Tiling) {
    if machine.vendor != Vendor::Nvidia {
        return;
    }
    let (helpers, [kernel, ..]) = unit.functions.split_at_mut(unit.kernels[0]) else { return };
    let failures = Failures::new(helpers);
    tiling.lands_before_exit = waits::place(kernel, &failures);
    roll_calls::place(kernel, &failures);
    if tiling.lands_before_exit {
        let mut opening = Vec::new();
        lower::call(kernel, names::of_tiles("clear_flights"), Vec::new(), &kernel.at.clone(), &mut opening);
        kernel.body.splice(..0, opening);
    }
}

/// The shared memory that is not for tiles. What the host adds at a launch is not known here.
fn other_bytes(unit: &Unit) -> usize {
    /// A block function has room for a value of each of the most waves.
    const WAVES: usize = 32;
    let mut bytes = 0;
    for function in &unit.functions {
        ir::any(&function.body, &mut |action| {
            if let Action::Call { callee: Callee::Builtin(own), company, .. } = action {
                bytes += match own.role {
                    Role::Shared { is_dynamic: false, .. } => own.types[0].size().next_multiple_of(16),
                    Role::Block { .. } if own.name != "barrier" || company.may_be_split => {
                        WAVES * (own.result.size() + 16)
                    }
                    _ => 0,
                };
            }
            false
        });
    }
    bytes
}
