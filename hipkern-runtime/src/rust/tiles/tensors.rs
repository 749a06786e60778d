//! What the code of a pipeline takes for granted of its tensors. A launch picks the form of the kernel that suits its own.

/// How the last two axes of a tensor lie in memory.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Order {
    /// Each row is made of whole, aligned pieces of 16 bytes.
    Rows,
    Columns,
    /// Each row starts with one, but may end in a part of one or be far from the next.
    LooseRows,
    LooseColumns,
    Misaligned,
    Strided,
    /// It is empty, or too large for the numbers that the faster ways count with.
    Extreme,
    /// Nothing is known of it.
    Any,
}

impl Order {
    const ALL: [Self; 8] = [
        Self::Rows,
        Self::Columns,
        Self::LooseRows,
        Self::LooseColumns,
        Self::Misaligned,
        Self::Strided,
        Self::Extreme,
        Self::Any,
    ];
    pub(super) const NEEDS_ENGINE: &str = "its lines are no multiple of 16 bytes long, or 2 MiB or more apart";

    /// That of a tensor at `address` whose elements have `size` bytes. Strides count elements.
    #[inline]
    pub fn of(address: u64, size: usize, shape: &[usize], strides: &[usize]) -> Self {
        let last = shape.len() - 1;
        let span: usize = shape.iter().zip(strides).map(|(extent, stride)| extent.saturating_sub(1) * stride).sum();
        if shape.contains(&0) || shape[last].max(shape[last - 1]) >= 1 << 30 || span * size >= 1 << 35 {
            return Self::Extreme;
        }
        // The stride of an axis that has one element is never used.
        let step = |axis: usize| if shape[axis] == 1 { 16 } else { strides[axis] * size };
        let mut order = Self::Strided;
        for (along, other, tight, loose) in
            [(last, last - 1, Self::Rows, Self::LooseRows), (last - 1, last, Self::Columns, Self::LooseColumns)]
        {
            if (strides[along] != 1 && shape[along] != 1) || step(other) == 0 {
                continue;
            }
            if address.is_multiple_of(16) && (0..=last).all(|axis| axis == along || step(axis).is_multiple_of(16)) {
                return if (shape[along] * size).is_multiple_of(16) && step(other) < 1 << 21 { tight } else { loose };
            }
            order = Self::Misaligned;
        }
        order
    }

    /// Which way it can be read in wide pieces, or why it cannot.
    pub(super) fn is_by_columns(self) -> Result<bool, &'static str> {
        match self {
            Self::Rows | Self::LooseRows => Ok(false),
            Self::Columns | Self::LooseColumns => Ok(true),
            Self::Misaligned => Err("its lines do not all start at multiples of 16 bytes; pad its strides"),
            Self::Strided => Err("neither its rows nor its columns lie side by side, one after another"),
            Self::Extreme => Err("it is empty, has a side of 2^30 or more, or spans 32 GiB or more"),
            Self::Any => Err("no code for its strides is embedded, and none can be compiled"),
        }
    }

    pub(super) fn needs_engine(self) -> bool {
        matches!(self, Self::LooseRows | Self::LooseColumns)
    }
}

/// An [`Order`] for each tensor that a kernel's pipelines read. In the default, all lie by rows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Form(u64);

impl Form {
    const BITS: usize = 3;
    const MOST_TENSORS: usize = 64 / Self::BITS;
    /// The one that serves every launch.
    pub const ANY: Self = Self(u64::MAX);

    #[inline]
    pub fn new(orders: impl Iterator<Item = Order>) -> Self {
        Self(orders.zip(0..Self::MOST_TENSORS).map(|(order, index)| (order as u64) << (Self::BITS * index)).sum())
    }

    /// Those that build.rs embeds for so many `tensors`: with each of the first two by rows or by columns, and for any.
    pub fn usual(tensors: usize) -> impl Iterator<Item = Self> {
        let turned = |choice: usize| Self::new((0..2).map(|index| Order::ALL[choice >> index & 1]));
        (0..1 << tensors.min(2)).map(turned).chain((tensors > 0).then_some(Self::ANY))
    }
}

/// A tensor that a pipeline reads.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Source {
    /// The index of its memory among a launch's arguments. Its shape and its strides follow.
    pub argument: usize,
    pub element_bytes: usize,
}

/// Numbers the tensors as they are asked for.
pub(super) struct Orders {
    pub form: Form,
    pub sources: Vec<Source>,
}

impl Orders {
    /// `None` if there are too many to tell apart.
    pub fn of(&mut self, argument: usize, element_bytes: usize) -> Option<Order> {
        let own = Source { argument, element_bytes };
        if !self.sources.contains(&own) && self.sources.len() < Form::MOST_TENSORS {
            self.sources.push(own);
        }
        let index = self.sources.iter().position(|other| *other == own)?;
        Some(Order::ALL[(self.form.0 >> (Form::BITS * index)) as usize % Order::ALL.len()])
    }
}

/// What the copy engine must be told of a tensor. The kernel takes each as one more argument.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Map {
    pub argument: usize,
    pub element_bytes: usize,
    pub is_by_columns: bool,
    /// One copy moves so many bytes of so many lines.
    pub width: usize,
    pub lines: usize,
}
