//! What is known of a value: how it differs between threads, and where its references lead.

use std::collections::BTreeSet;

use crate::rust::ir::{Axes, Spread};

/// What a reference can lead to.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Target {
    /// A buffer.
    Global,
    /// The shared memory with this number.
    Shared(usize),
    /// A thread's own variable, by its cell, and the indices of the members that lead into it.
    Cell(usize, Vec<usize>),
}

/// What is known of a number or a reference. For a reference, that is of its address.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Leaf {
    /// The axes by name that it may be computed from.
    pub axes: Axes,
    /// Whether it may be computed from the thread's rank.
    pub has_rank: bool,
    /// Those along which it is built from the position for sure.
    pub own: Axes,
    /// For a `bool`, those along which it is true for only one thread.
    pub sole: Axes,
    /// Whether it runs through neighbouring numbers, so that the sum of two such comes about in several ways.
    pub is_dense: bool,
    /// For the items of an iterator, whether they leave room between them for those of other threads.
    pub is_strided: bool,
    pub spread: Spread,
    /// Whether it may depend on data that differs between threads.
    pub is_loaded: bool,
    pub targets: BTreeSet<Target>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) enum Fact {
    /// Nothing has been assigned yet.
    #[default]
    Nothing,
    /// It holds for all of the value. An array has the fact of its elements, and an iterator that of its items.
    All(Leaf),
    Members(Vec<Fact>),
}

impl Leaf {
    /// That of a result which is computed from both.
    pub fn mix(mut self, other: &Self) -> Self {
        let own = self.own | other.own;
        let is_strided = self.is_strided;
        self.join(other);
        Self { own, is_strided, sole: Axes::NONE, ..self }
    }

    /// That of a counter which all threads have alike.
    pub fn steps() -> Self {
        Self { is_dense: true, ..Self::default() }
    }

    /// That of `self && other`.
    pub fn and(self, other: &Self) -> Self {
        Self { sole: self.sole | other.sole, ..self.mix(other).variation() }
    }

    /// Makes it hold for `other` too.
    fn join(&mut self, other: &Self) {
        self.axes |= other.axes;
        self.has_rank |= other.has_rank;
        self.own = self.own & other.own;
        self.sole = self.sole & other.sole;
        self.is_dense |= other.is_dense;
        self.is_strided &= other.is_strided;
        self.spread = self.spread.max(other.spread);
        self.is_loaded |= other.is_loaded;
        self.targets.extend(other.targets.iter().cloned());
    }

    /// Whether it may differ between any two threads of a launch.
    pub fn varies(&self) -> bool {
        !self.axes.is_empty() || self.spread > Spread::Same || self.is_loaded
    }

    /// Only how it varies.
    pub fn variation(&self) -> Self {
        Self {
            own: Axes::NONE,
            sole: Axes::NONE,
            is_dense: false,
            is_strided: false,
            targets: BTreeSet::new(),
            ..*self
        }
    }
}

impl Fact {
    /// The fact of a constant.
    pub const SAME: Self = Self::All(Leaf {
        axes: Axes::NONE,
        has_rank: false,
        own: Axes::NONE,
        sole: Axes::NONE,
        is_dense: false,
        is_strided: false,
        spread: Spread::Same,
        is_loaded: false,
        targets: BTreeSet::new(),
    });

    pub fn member(&self, index: usize) -> Self {
        match self {
            // A cast can give memory other members than it was written with.
            Self::Members(all) => all.get(index).cloned().unwrap_or_else(|| Self::All(self.flat())),
            whole => whole.clone(),
        }
    }

    /// That of a result which is computed from all of it.
    pub fn flat(&self) -> Leaf {
        match self {
            Self::Nothing => Leaf::default(),
            Self::All(leaf) => leaf.clone(),
            Self::Members(all) => all.iter().fold(Leaf::default(), |leaf, member| leaf.mix(&member.flat())),
        }
    }

    pub fn map(self, change: &impl Fn(Leaf) -> Leaf) -> Self {
        match self {
            Self::Nothing => Self::Nothing,
            Self::All(leaf) => Self::All(change(leaf)),
            Self::Members(all) => Self::Members(all.into_iter().map(|member| member.map(change)).collect()),
        }
    }

    /// It, where which value it is depends on `cause`.
    pub fn chosen_by(self, cause: &Leaf) -> Self {
        let variation = cause.variation();
        self.map(&|leaf| Leaf { sole: leaf.sole, ..leaf.mix(&variation) })
    }

    /// Makes it hold for `other` too.
    pub fn join(&mut self, other: &Self) {
        match (&mut *self, other) {
            (_, Self::Nothing) => {}
            (Self::Nothing, _) => *self = other.clone(),
            (Self::All(own), Self::All(other)) => own.join(other),
            (Self::All(_), Self::Members(others)) => {
                *self = Self::Members(vec![self.clone(); others.len()]);
                self.join(other);
            }
            (Self::Members(all), Self::Members(others)) if all.len() == others.len() => {
                all.iter_mut().zip(others).for_each(|(own, other)| own.join(other));
            }
            (Self::Members(all), _) => all.iter_mut().for_each(|own| own.join(&Self::All(other.flat()))),
        }
    }

    /// The same for the part that `path` leads to.
    pub fn join_at(&mut self, path: &[usize], other: &Self) {
        match (self, path) {
            (Self::Members(all), [index, rest @ ..]) if *index < all.len() => all[*index].join_at(rest, other),
            (whole, []) => whole.join(other),
            (whole, _) => whole.join(&Self::All(other.flat())),
        }
    }
}
