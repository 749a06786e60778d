//! Changes the IR by what the analysis has noted in it. Each file is one pass.

mod ahead;
mod arrays;
mod barriers;
mod fuse;
mod gathers;
mod lanes;
mod lookahead;
mod merge;
mod refusals;
mod shared;
mod updates;
mod waits;

use super::analyse::Analysis;
use super::builtin::{Builtin, Role};
use super::ir::{self, Action, At, Axes, Callee, Company, Expr, Function, Statement, Unit};
use super::proof::Proof;
use crate::error::{Location, Result};

/// What the host must know of a kernel.
#[derive(Clone, Default)]
pub(crate) struct Findings {
    /// The assignments that became atomic.
    pub atomics: Vec<Location>,
    /// Whether one of those, or a `gpu::atomic_add` or its like, is on an `f32` or an `f64`.
    pub has_float_atomics: bool,
    /// Axes along which a launch must not have several threads or blocks, each with why not.
    pub limits: Vec<(Axes, String)>,
    /// What a launch must show to run its proved form, if it has one.
    pub proof: Option<Proof>,
    /// The bytes of its `gpu::shared` that a launch must add to the dynamic shared memory.
    pub placed_bytes: u32,
    /// The others.
    pub static_bytes: u32,
    pub width: super::Width,
    /// Whether its blocks wait for each other.
    pub is_cooperative: bool,
    /// The fewest elements that a thread takes in a `gpu::block_load` or a `gpu::block_store`.
    pub least_share: Option<usize>,
    pub tiling: Option<super::tiles::Tiling>,
}

pub(super) fn unit(
    unit: &mut Unit,
    analysis: &Analysis,
    block: Option<[u32; 3]>,
    most_static_bytes: usize,
) -> Result<Findings> {
    let mut findings = Findings { limits: repeats(analysis), ..Findings::default() };
    findings.is_cooperative = !analysis.grid_barriers.is_empty();
    findings.least_share = analysis.least_share;
    refusals::check(unit, analysis)?;
    shared::refuse_overlaps(analysis)?;
    shared::place(unit, most_static_bytes, &mut findings)?;
    updates::make_atomic(unit, analysis, block, &mut findings);
    findings.has_float_atomics = updates::has_float_atomics(unit);
    unit.functions.iter_mut().for_each(fuse::products);
    lanes::name_teams(unit);
    let mut opening = barriers::check(unit);
    opening.extend(shared::clear(unit));
    open_with(unit, opening);
    waits::heed_faults(unit);
    Ok(findings)
}

/// Gives loops the forms that compilers unroll, with the checks that the prover has left outside them.
pub(super) fn loops(unit: &mut Unit) {
    unit.functions.iter_mut().for_each(ahead::check);
    unit.functions.iter_mut().for_each(arrays::set_apart);
    gathers::check(unit);
    merge::copies(unit);
}

/// The limits of a body that does not ask for y or z. Threads that differ only there would do the same work.
fn repeats(analysis: &Analysis) -> Vec<(Axes, String)> {
    let asked = analysis.axes | if analysis.uses_rank { Axes::RANK } else { Axes::NONE };
    let mut limits = Vec::new();
    for (axis, name, whole) in [(1, 'y', "index_2d"), (2, 'z', "index_3d")] {
        for (axes, what, own) in
            [(Axes::THREAD[axis], "threads", "thread_idx"), (Axes::BLOCK[axis], "blocks", "block_idx")]
        {
            let why = format!(
                "it has several {what} along {name}, and its body never asks which it is, so they would repeat \
                 each other's work; launch along x alone, or use `gpu::{whole}()` or `gpu::{own}().{name}`"
            );
            limits.extend((!asked.meets(axes)).then_some((axes, why)));
        }
    }
    limits
}

/// Has the kernel start with calls that write shared memory, and wait for those.
fn open_with(unit: &mut Unit, mut calls: Vec<Builtin>) {
    if calls.is_empty() {
        return;
    }
    calls.push(super::builtin::builtin("threads", "barrier"));
    let Some(kernel) = unit.functions.last_mut() else { return };
    let at = kernel.at.clone();
    let opening: Vec<Statement> = calls.into_iter().map(|builtin| call(kernel, builtin, Vec::new(), &at).1).collect();
    kernel.body.splice(..0, opening);
}

/// The result of a call of `builtin`, and the statement that makes it.
fn call(function: &mut Function, builtin: Builtin, arguments: Vec<Expr>, at: &At) -> (Expr, Statement) {
    let result = function.temporary(builtin.result.clone());
    (function.read(result), Action::call(result, Callee::Builtin(builtin), arguments).at(at))
}

/// Says of calls whether they are or lead to a builtin that passes some test.
struct Reach<Test> {
    test: Test,
    /// By function.
    reaches: Vec<bool>,
}

impl<Test: Fn(Role, Company) -> bool> Reach<Test> {
    fn new(unit: &Unit, test: Test) -> Self {
        let mut all = Self { test, reaches: Vec::new() };
        for function in &unit.functions {
            let reaches = all.is_in(&function.body);
            all.reaches.push(reaches);
        }
        all
    }

    fn is(&self, action: &Action) -> bool {
        match action {
            Action::Call { callee: Callee::Helper(index), .. } => self.reaches[*index],
            Action::Call { callee: Callee::Builtin(builtin), company, .. } => (self.test)(builtin.role, *company),
            _ => false,
        }
    }

    fn is_in(&self, list: &[Statement]) -> bool {
        ir::any(list, &mut |action| self.is(action))
    }
}
