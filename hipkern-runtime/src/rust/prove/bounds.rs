//! The ranges of integers, given the tests that a thread has passed.

use std::collections::HashMap;

use super::steps::Steps;
use super::sums::{Atom, AtomId, Int, Sum};
use crate::rust::proof::{Input, Node, Operation, Range, Step, Width};

/// Nothing is known of a number whose atoms nest deeper, or that has more terms. That keeps the work linear.
const DEEPEST: usize = 8;
const MOST_TERMS: usize = 16;
/// Only so many of the latest facts are used.
const MOST_FACTS: usize = 96;

/// The facts that hold at some place, by the index of the last. It is 0 at the kernel's entry.
pub(super) type Path = usize;

/// That `line[0] * terms + line[1]` has the low `bits` of some value of `allowed`.
#[derive(Clone)]
struct Fact {
    terms: Sum,
    line: [i64; 2],
    allowed: Node,
    bits: u32,
}

struct Link {
    earlier: Path,
    fact: Option<Fact>,
    /// It is empty if no thread can come here.
    reach: Node,
}

pub(super) struct Bounds {
    pub steps: Steps,
    /// Each with its depth, and whether all threads have the same.
    atoms: Vec<(Atom, usize, bool)>,
    atom_ids: HashMap<Atom, AtomId>,
    links: Vec<Link>,
    ranges: HashMap<(AtomId, Path), Node>,
}

impl Bounds {
    pub fn new() -> Self {
        let mut steps = Steps::default();
        let links = vec![Link { earlier: 0, fact: None, reach: steps.point(0) }];
        Self { steps, atoms: Vec::new(), atom_ids: HashMap::new(), links, ranges: HashMap::new() }
    }

    /// The `width` that has the low bits of `atom`.
    pub fn atom(&mut self, atom: Atom, width: Width) -> Int {
        let parts = match &atom {
            Atom::Input(_) | Atom::Within(..) => Vec::new(),
            Atom::Product(left, right) => vec![left, right],
            Atom::Exact(int) => vec![&int.sum],
            Atom::Apply(_, left, right) => vec![&left.sum, &right.sum],
        };
        let depth =
            parts.iter().flat_map(|sum| &sum.terms).map(|(inner, _)| self.atoms[*inner].1 + 1).max().unwrap_or(0);
        if depth > DEEPEST {
            return self.unknown(width);
        }
        let is_uniform = !matches!(atom, Atom::Within(..)) && parts.iter().all(|sum| self.is_uniform(sum));
        let id = *self.atom_ids.entry(atom.clone()).or_insert_with(|| {
            self.atoms.push((atom, depth, is_uniform));
            self.atoms.len() - 1
        });
        Int::new(Sum::of(id), width)
    }

    pub fn input(&mut self, input: Input) -> Int {
        let node = self.steps.add(Step::Input(input));
        self.atom(Atom::Input(node), input.width())
    }

    /// A new number, of which only `range` is known.
    pub fn within(&mut self, range: Node, width: Width) -> Int {
        self.atom(Atom::Within(range, self.atoms.len()), width)
    }

    pub fn unknown(&mut self, width: Width) -> Int {
        let range = self.steps.add(Step::Fixed(width.range()));
        self.within(range, width)
    }

    /// `int`, unless it has grown too long to follow.
    pub fn limited(&mut self, int: Int) -> Int {
        if int.sum.terms.len() > MOST_TERMS { self.unknown(int.width) } else { int }
    }

    fn is_uniform(&self, sum: &Sum) -> bool {
        sum.terms.iter().all(|(atom, _)| self.atoms[*atom].2)
    }

    pub fn reach(&self, path: Path) -> Node {
        self.links[path].reach
    }

    /// The facts that both have.
    pub fn common(&self, mut one: Path, mut other: Path) -> Path {
        while one != other {
            let later = if one > other { &mut one } else { &mut other };
            *later = self.links[*later].earlier;
        }
        one
    }

    /// Those on `path` that pass `test`, oldest first.
    fn facts(&self, path: Path, test: impl Fn(&Fact) -> bool) -> Vec<Fact> {
        let paths = std::iter::successors(Some(path), |path| (*path != 0).then(|| self.links[*path].earlier));
        let facts = paths.take(MOST_FACTS).filter_map(|path| self.links[path].fact.as_ref());
        let mut found: Vec<Fact> = facts.filter(|fact| test(fact)).cloned().collect();
        found.reverse();
        found
    }

    /// `path`, and that `int` has the low bits of a value of `allowed`. Whatever is uniform is known exactly.
    fn learn(&mut self, path: Path, int: &Int, allowed: Node) -> Path {
        if self.is_uniform(&int.sum) {
            return path;
        }
        let (scale, terms) = int.sum.primitive();
        let fact = Fact { terms, line: [scale, int.sum.constant], allowed, bits: int.width.bits };
        self.links.push(Link { earlier: path, fact: Some(fact), reach: self.reach(path) });
        self.links.len() - 1
    }

    /// `path`, which no thread goes on from if `range` is empty.
    fn require(&mut self, path: Path, range: Node) -> Path {
        let reach = self.steps.apply(Operation::Provided, range, self.reach(path));
        self.links.push(Link { earlier: path, fact: None, reach });
        self.links.len() - 1
    }

    /// `path`, and that `low + gap <= high`.
    pub fn assume_order(&mut self, mut path: Path, low: &Int, gap: i128, high: &Int) -> Path {
        let whole = self.steps.add(Step::Fixed(low.width.range()));
        let lows = self.exact(low, path);
        let highs = self.exact(high, path);
        let most = self.steps.with(Operation::Sub, highs, gap);
        let below = self.steps.apply(Operation::Span, whole, most);
        let least = self.steps.with(Operation::Add, lows, gap);
        let above = self.steps.apply(Operation::Span, least, whole);
        let gap = self.steps.point(gap);
        let farthest = self.steps.apply(Operation::Sub, highs, lows);
        let distances = self.steps.apply(Operation::Span, gap, farthest);
        path = self.require(path, distances);
        path = self.learn(path, low, below);
        path = self.learn(path, high, above);
        match low.constant().or(high.constant()) {
            Some(_) => path,
            None => self.learn(path, &high.sub(low), distances),
        }
    }

    /// `path`, and that the two differ.
    pub fn assume_apart(&mut self, mut path: Path, one: &Int, other: &Int) -> Path {
        let bits = one.width.bits;
        for (own, other) in [(one, other), (other, one)] {
            let of = self.exact(own, path);
            let others = self.exact(other, path);
            let allowed = self.steps.add(Step::Apart(others, bits));
            let left = self.steps.add(Step::Given { of, line: [1, 0], allowed, bits });
            path = self.require(path, left);
            path = self.learn(path, own, allowed);
        }
        path
    }

    /// A range whose least value is no more than `high - low - gap`, with no wrapping.
    pub fn margin(&mut self, low: &Int, gap: i128, high: &Int, path: Path) -> Node {
        let lows = self.exact(low, path);
        let highs = self.exact(high, path);
        let mut of = self.steps.apply(Operation::Sub, highs, lows);
        // Both may move together, as the ends of `i * n..(i + 1) * n` do.
        if !self.is_uniform(&low.sum) && !self.is_uniform(&high.sum) {
            let allowed = self.exact(&high.sub(low), path);
            of = self.steps.add(Step::Given { of, line: [1, 0], allowed, bits: low.width.bits });
        }
        let plain = self.steps.with(Operation::Sub, of, gap);
        // The ends of a window move together too, also where they are kept inside a slice.
        let other = match (self.applied(low), self.applied(high)) {
            (_, Some((Operation::Min, left, right))) => {
                let [left, right] = [left, right].map(|high| self.margin(low, gap, &high, path));
                self.steps.apply(Operation::Min, left, right)
            }
            (Some((Operation::Excess, most, _)), _) => self.margin(&most, gap, high, path),
            _ => return plain,
        };
        self.steps.apply(Operation::Max, plain, other)
    }

    /// The operation and the operands of which `int` is the result, and no more.
    fn applied(&self, int: &Int) -> Option<(Operation, Int, Int)> {
        let (0, [(atom, 1)]) = (int.sum.constant, &int.sum.terms[..]) else { return None };
        match &self.atoms[*atom].0 {
            Atom::Apply(operation, left, right) if left.width == int.width => {
                Some((*operation, left.clone(), right.clone()))
            }
            _ => None,
        }
    }

    /// The range of the value that the device has.
    pub fn exact(&mut self, int: &Int, path: Path) -> Node {
        let unwrapped = self.range(&int.sum, path, usize::MAX);
        let is_input = matches!(self.steps.all[unwrapped], Step::Input(input) if input.width() == int.width);
        let mut of = if is_input { unwrapped } else { self.steps.add(Step::Wrap(unwrapped, int.width)) };
        // A sum that may wrap says little of its terms, but a test of that very sum still bounds it.
        let (scale, terms) = int.sum.primitive();
        let line = [scale, int.sum.constant];
        if line != [1, 0] || terms.terms.len() > 1 {
            for fact in self.facts(path, |fact| fact.line == line && fact.terms == terms && fact.bits >= int.width.bits)
            {
                of = self.steps.add(Step::Given { of, line: [1, 0], allowed: fact.allowed, bits: int.width.bits });
            }
        }
        of
    }

    /// That of `sum`, by the facts that have fewer terms than `limit`.
    fn range(&mut self, sum: &Sum, path: Path, limit: usize) -> Node {
        let facts = self.facts(path, |fact| fact.terms.terms.len() < limit && sum.multiple_of(&fact.terms).is_some());
        let mut rest = sum.clone();
        let mut total = self.steps.point(sum.constant.into());
        let mut add = |this: &mut Self, part: Node, scale: i64| {
            let part = this.steps.with(Operation::Mul, part, scale.into());
            total = this.steps.apply(Operation::Add, total, part);
        };
        let longest = |rest: &Sum| {
            let fitting = facts.iter().filter_map(|fact| Some((&fact.terms, rest.multiple_of(&fact.terms)?)));
            fitting.max_by_key(|(terms, _)| terms.terms.len())
        };
        while let Some((terms, scale)) = longest(&rest) {
            let mut of = self.range(terms, path, terms.terms.len());
            for Fact { line, allowed, bits, .. } in facts.iter().filter(|fact| fact.terms == *terms) {
                of = self.steps.add(Step::Given { of, line: *line, allowed: *allowed, bits: *bits });
            }
            add(self, of, scale);
            rest = rest.without(terms);
        }
        for (atom, factor) in rest.terms {
            let range = self.range_of_atom(atom, path);
            add(self, range, factor);
        }
        total
    }

    fn range_of_atom(&mut self, atom: AtomId, mut path: Path) -> Node {
        if self.atoms[atom].2 {
            path = 0;
        }
        if let Some(range) = self.ranges.get(&(atom, path)) {
            return *range;
        }
        let range = match self.atoms[atom].0.clone() {
            Atom::Input(range) | Atom::Within(range, _) => range,
            Atom::Exact(int) => self.exact(&int, path),
            Atom::Product(left, right) => {
                let [left, right] = [left, right].map(|sum| self.range(&sum, path, usize::MAX));
                self.steps.apply(Operation::Mul, left, right)
            }
            Atom::Apply(operation, left, right) => {
                let width = left.width;
                let [left, right] = [left, right].map(|int| self.exact(&int, path));
                let unwrapped = self.steps.apply(operation, left, right);
                self.steps.add(Step::Wrap(unwrapped, width))
            }
        };
        self.ranges.insert((atom, path), range);
        range
    }

    /// A new number from 0 up to `most`.
    pub fn up_to(&mut self, most: &Int, path: Path) -> Int {
        let zero = self.steps.add(Step::Fixed(Range::point(0)));
        let highs = self.exact(most, path);
        let range = self.steps.apply(Operation::Span, zero, highs);
        self.within(range, most.width)
    }
}
