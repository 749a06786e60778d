//! Finds out what differs between threads, and notes that in the IR.
//!
//! It walks the kernel through all its calls, until nothing changes. A variable has one fact for its
//! whole life. Memory that several threads read at one address is taken to give them one value: where it
//! does not, the kernel has a race.

mod builtins;
mod facts;
mod statements;
mod values;

use facts::{Fact, Leaf, Target};

use super::ir::{At, Axes, Function, Label, Spread, Unit, types};

/// What holds for the whole kernel.
pub(super) struct Analysis {
    /// The axes that it uses by name.
    pub axes: Axes,
    /// Whether it uses the thread's rank or lane.
    pub uses_rank: bool,
    /// Each call that gives shared memory, by the number of its storage.
    pub claims: Vec<Claim>,
    /// The variables that may refer to any of that.
    pub holders: Vec<Holder>,
    /// Each with whether all threads of the grid are sure to come to it together.
    pub grid_barriers: Vec<(At, bool)>,
    /// The fewest elements that a thread takes in a `gpu::block_load` or a `gpu::block_store`.
    pub least_share: Option<usize>,
    /// The tile operations that the threads of a block may not do alike, each with why not.
    pub uneven_tiles: Vec<(At, &'static str)>,
}

/// A statement's place in the order of the walk.
pub(super) type Tick = usize;

pub(super) struct Claim {
    pub at: At,
    pub is_dynamic: bool,
    pub tick: Tick,
    /// Where each loop around it starts, the outermost first.
    pub loops: Vec<Tick>,
}

pub(super) struct Holder {
    /// An index into [`Analysis::claims`].
    pub claim: usize,
    pub declared: Tick,
    pub last_use: Tick,
}

/// A variable.
#[derive(Clone, Default)]
struct Cell {
    fact: Fact,
    /// How many scopes are around its `let`.
    depth: usize,
    declared: Tick,
    last_use: Tick,
}

/// A function, a block, a loop or a branch that the walk is in.
struct Scope {
    kind: ScopeKind,
    /// What decides whether a thread that came to it is still in it here.
    cause: Leaf,
}

#[derive(Clone, Copy, PartialEq)]
enum ScopeKind {
    Function,
    Branch,
    Block(Label),
    Loop(Label, Tick),
}

#[derive(Default)]
struct Walk {
    functions: Vec<Option<Function>>,
    /// The cell of each function's first variable, and that of the one that the walk is in.
    bases: Vec<usize>,
    base: usize,
    cells: Vec<Cell>,
    scopes: Vec<Scope>,
    /// What the innermost function returns.
    result: Fact,
    /// The axes along which only one thread comes here.
    pinned: Axes,
    /// What the place of the update that is being looked at held.
    old: Fact,
    tick: Tick,
    /// From where on some threads may have returned, and some may be at another barrier.
    first_loss: Option<Tick>,
    first_split: Option<Tick>,
    /// From where on some threads may have returned, if only whole blocks.
    first_exit: Option<Tick>,
    grid_barriers: Vec<(At, bool)>,
    least_share: Option<usize>,
    uneven_tiles: Vec<(At, &'static str)>,
    /// What decides when each loop ends, by its start.
    exits: std::collections::HashMap<Tick, Leaf>,
    used: Leaf,
    claims: Vec<Claim>,
    has_changed: bool,
}

pub(super) fn unit(unit: &mut Unit) -> Analysis {
    let mut walk = Walk::default();
    for function in &unit.functions {
        walk.bases.push(walk.cells.len());
        walk.cells.resize(walk.cells.len() + function.variables.len(), Cell::default());
    }
    let kernel = &unit.functions[unit.functions.len() - 1];
    let buffer = Fact::All(Leaf { targets: [Target::Global].into(), ..Leaf::default() });
    let argument = |param: &usize| match &kernel.variables[*param].ty {
        ty if unit.is_elementwise && types::refers_to_one(ty) => Fact::SAME,
        ty if types::holds_reference(ty) => buffer.clone(),
        _ => Fact::SAME,
    };
    let arguments: Vec<Fact> = kernel.params.iter().map(argument).collect();
    walk.functions = unit.functions.drain(..).map(Some).collect();
    loop {
        walk.tick = 0;
        walk.claims.clear();
        walk.grid_barriers.clear();
        walk.uneven_tiles.clear();
        walk.function(walk.functions.len() - 1, &arguments);
        if !std::mem::take(&mut walk.has_changed) {
            break;
        }
    }
    unit.functions = walk.functions.into_iter().flatten().collect();

    let mut holders = Vec::new();
    for Cell { fact, declared, last_use, .. } in walk.cells {
        for target in fact.flat().targets {
            if let Target::Shared(claim) = target {
                holders.push(Holder { claim, declared, last_use });
            }
        }
    }
    holders.retain(|holder| holder.claim < walk.claims.len());
    Analysis {
        axes: walk.used.axes,
        uses_rank: walk.used.has_rank,
        claims: walk.claims,
        holders,
        grid_barriers: walk.grid_barriers,
        least_share: walk.least_share,
        uneven_tiles: walk.uneven_tiles,
    }
}

impl Walk {
    /// What decides whether a thread that was in `depth` scopes is here.
    fn cause(&self, depth: usize) -> Leaf {
        self.scopes.iter().skip(depth).fold(Leaf::default(), |all, scope| all.mix(&scope.cause))
    }

    fn spread(&self) -> Spread {
        self.scopes.iter().map(|scope| scope.cause.spread).max().unwrap_or_default()
    }

    fn loops(&self) -> impl Iterator<Item = Tick> {
        self.scopes
            .iter()
            .filter_map(|scope| if let ScopeKind::Loop(_, start) = scope.kind { Some(start) } else { None })
    }

    /// Moves `first` back to here or, in a loop, to where that starts.
    fn mark(&mut self, first: impl Fn(&mut Self) -> &mut Option<Tick>) {
        let tick = self.loops().next().unwrap_or(self.tick);
        if first(self).is_none_or(|earlier| earlier > tick) {
            *first(self) = Some(tick);
            self.has_changed = true;
        }
    }

    fn is_after(&self, first: Option<Tick>) -> bool {
        first.is_some_and(|first| first <= self.tick)
    }

    /// All of `fact`, for what computes with it and does not only pass it on.
    fn consume(&mut self, fact: &Fact) -> Leaf {
        let leaf = fact.flat();
        self.used.axes |= leaf.axes;
        self.used.has_rank |= leaf.has_rank;
        leaf
    }
}
