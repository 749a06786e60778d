//! What a launch works out to show that some of a kernel's checks cannot fail.
//!
//! It is a list of steps over ranges of integers, which starts from the arguments and the launch's size.
//! [`prove`](super::prove) makes it.

mod judge;
mod range;

pub(crate) use judge::Judge;
pub(super) use range::Operation;
pub(crate) use range::{Range, Width};

use crate::error::Location;

/// That of the widest access, in bytes. `RS_ASSUME_ALIGNED` has the same number.
pub(crate) const ALIGNMENT: u64 = 16;

/// A number that is known at a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Input {
    /// The integer at `offset` in an argument.
    Value { param: usize, offset: usize, width: Width },
    /// That of the slice which is this argument.
    Length(usize),
    /// 1 if this argument is a `Some`.
    Presence(usize),
    /// How far past a multiple of [`ALIGNMENT`] that slice starts.
    Skew(usize),
    /// The blocks along an axis.
    Grid(usize),
    /// A block's threads along an axis.
    Block(usize),
    /// A wave's lanes.
    Wave,
}

impl Input {
    pub fn width(self) -> Width {
        if let Self::Value { width, .. } = self { width } else { Width::USIZE }
    }
}

/// The index of a [`Step`].
pub(super) type Node = usize;

/// Gives a range. Most have the name of a method of [`Range`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Step {
    Fixed(Range),
    Input(Input),
    Wrap(Node, Width),
    Apart(Node, u32),
    Apply(Operation, Node, Node),
    Given { of: Node, line: [i64; 2], allowed: Node, bits: u32 },
}

impl Step {
    /// `earlier` are the results of the steps ahead of it.
    #[inline]
    pub fn run(self, earlier: &[Range], read: impl FnOnce(Input) -> i128) -> Range {
        match self {
            Self::Fixed(range) => range,
            Self::Input(input) => Range::point(read(input)),
            Self::Wrap(of, width) => earlier[of].wrap(width),
            Self::Apart(of, bits) => earlier[of].apart(bits),
            Self::Apply(operation, left, right) => earlier[left].apply(operation, earlier[right]),
            Self::Given { of, line, allowed, bits } => earlier[of].given(line.map(i128::from), earlier[allowed], bits),
        }
    }

    pub fn operands(&mut self) -> Vec<&mut Node> {
        match self {
            Self::Fixed(_) | Self::Input(_) => Vec::new(),
            Self::Wrap(of, _) | Self::Apart(of, _) => vec![of],
            Self::Apply(_, left, right) | Self::Given { of: left, allowed: right, .. } => vec![left, right],
        }
    }
}

/// That a check cannot fail, because `margin` is never negative, or else because `reach` is empty.
#[derive(Clone, Debug)]
pub(super) struct Claim {
    pub margin: Node,
    pub reach: Node,
    pub at: Location,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Proof {
    /// Those that the margins need come first.
    steps: Vec<Step>,
    claims: Vec<Claim>,
    inputs: Vec<Input>,
    /// Whether the proved form has no check left.
    pub is_complete: bool,
}

impl Proof {
    /// It keeps only the `steps` that `claims` need.
    pub(super) fn new(steps: &[Step], mut claims: Vec<Claim>) -> Self {
        let mut proof = Self::default();
        let mut moved = vec![None; steps.len()];
        proof.take(steps, claims.iter_mut().map(|claim| &mut claim.margin).collect(), &mut moved);
        proof.take(steps, claims.iter_mut().map(|claim| &mut claim.reach).collect(), &mut moved);
        Self { claims, ..proof }
    }

    /// Adds what `roots` need of `steps`. `moved` says where each of those is by now.
    fn take(&mut self, steps: &[Step], roots: Vec<&mut Node>, moved: &mut [Option<Node>]) {
        let mut is_needed = vec![false; steps.len()];
        roots.iter().for_each(|root| is_needed[**root] = true);
        for (node, mut step) in steps.iter().copied().enumerate().rev() {
            if is_needed[node] {
                step.operands().into_iter().for_each(|operand| is_needed[*operand] = true);
            }
        }
        let renumber = |nodes: Vec<&mut Node>, moved: &[Option<Node>]| {
            nodes.into_iter().for_each(|node| *node = moved[*node].expect("a step comes after its operands"));
        };
        for (node, mut step) in steps.iter().copied().enumerate().filter(|(node, _)| is_needed[*node]) {
            if moved[node].is_none() {
                renumber(step.operands(), moved);
                moved[node] = Some(self.steps.len());
                self.steps.push(step);
                self.inputs.extend(if let Step::Input(input) = step { Some(input) } else { None });
            }
        }
        renumber(roots, moved);
    }

    /// The first claim that does not hold. `ranges` is room to work in.
    fn doubt(&self, ranges: &mut Vec<Range>, read: &impl Fn(Input) -> i128) -> Option<usize> {
        ranges.clear();
        let mut range = |node: Node| {
            while ranges.len() <= node {
                ranges.push(self.steps[ranges.len()].run(ranges, read));
            }
            ranges[node]
        };
        self.claims.iter().position(|claim| range(claim.margin).low < 0 && !range(claim.reach).is_empty())
    }
}
