//! Shapes and strides, and the checks that keep a tensor inside its memory.

use std::ops::{Range, RangeBounds};

use crate::device::buffer::bounds;
use crate::error::{Result, bail};

/// The most axes of a tensor.
pub(crate) const MOST_AXES: usize = 6;

/// The number of its elements fits an `isize`, as does its span.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Layout<const N: usize> {
    pub shape: [usize; N],
    pub strides: [usize; N],
}

/// The number of elements of `shape`. As in NumPy, the other axes of an empty one must not overflow either.
fn count(shape: &[usize]) -> Result<usize> {
    let product = shape.iter().try_fold(1usize, |product, size| product.checked_mul(*size.max(&1)));
    match product.filter(|product| isize::try_from(*product).is_ok()) {
        Some(product) => Ok(if shape.contains(&0) { 0 } else { product }),
        None => bail!(InvalidInput, "the sizes of the shape {shape:?} multiply to more than a `usize` can count"),
    }
}

impl<const N: usize> Layout<N> {
    /// Rows one after another, which must be all of `len` elements.
    pub fn dense(shape: [usize; N], len: usize) -> Result<Self> {
        let counted = count(&shape).map_err(|error| error.reword(|why| format!("{why}, and the buffer has {len}")))?;
        if counted != len {
            let fix = if counted < len { "take a view to use a part" } else { "check the shape, or allocate more" };
            bail!(InvalidInput, "the shape {shape:?} has {counted} elements, and the buffer has {len}; {fix}");
        }
        let strides = std::array::from_fn(|axis| shape[axis + 1..].iter().map(|size| size.max(&1)).product());
        Self::strided(shape, strides, len)
    }

    /// Any layout within `len` elements.
    pub fn strided(shape: [usize; N], strides: [usize; N], len: usize) -> Result<Self> {
        const { assert!(N >= 1 && N <= MOST_AXES, "a tensor has 1 to 6 axes") };
        count(&shape).map_err(|error| error.reword(|why| format!("{why}, and the buffer has {len}")))?;
        let layout = Self { shape, strides };
        match layout.wide_span() {
            span if span <= len as u128 => Ok(layout),
            span => bail!(
                InvalidInput,
                "the shape {shape:?} with the strides {strides:?} spans {span} elements, and the buffer has {len}; \
                 strides count elements, not bytes"
            ),
        }
    }

    /// It, if each axis steps over all that the axes with smaller strides span.
    pub fn apart(self) -> Result<Self> {
        let Self { shape, strides } = self;
        let mut axes: [usize; N] = std::array::from_fn(|axis| axis);
        axes.sort_unstable_by_key(|axis| strides[*axis]);
        let mut span = 1;
        for axis in axes.into_iter().filter(|axis| shape[*axis] > 1 && self.len() > 0) {
            if strides[axis] < span {
                bail!(
                    InvalidInput,
                    "the shape {shape:?} with the strides {strides:?} may overlap itself, so it cannot be written; \
                     give axis {axis} a stride of {span} or more"
                );
            }
            span += (shape[axis] - 1) * strides[axis];
        }
        Ok(self)
    }

    /// Refuses it unless its rows follow one another with no gap.
    pub fn contiguous(&self) -> Result<()> {
        let Self { shape, strides } = *self;
        let dense = Self::dense(shape, self.len())?;
        if self.len() > 0 && (0..N).any(|axis| shape[axis] > 1 && strides[axis] != dense.strides[axis]) {
            bail!(
                InvalidInput,
                "the shape {shape:?} with the strides {strides:?} is not contiguous; pass a copy that is"
            );
        }
        Ok(())
    }

    pub fn len(&self) -> usize {
        self.shape.iter().product()
    }

    /// The elements from its first to its last.
    pub fn span(&self) -> Range<usize> {
        0..self.wide_span() as usize
    }

    fn wide_span(&self) -> u128 {
        let reach = |(size, stride): (&usize, &usize)| (*size as u128 - 1) * *stride as u128;
        if self.shape.contains(&0) { 0 } else { 1 + self.shape.iter().zip(&self.strides).map(reach).sum::<u128>() }
    }

    #[track_caller]
    pub fn transposed(mut self, a: usize, b: usize) -> Self {
        assert!(a.max(b) < N, "a tensor of the shape {:?} has no axis {}", self.shape, a.max(b));
        self.shape.swap(a, b);
        self.strides.swap(a, b);
        self
    }

    /// The part at `range` along `axis`, and what that spans of this one's elements.
    pub fn sliced(mut self, axis: usize, range: impl RangeBounds<usize>) -> Result<(Self, Range<usize>)> {
        let shape = self.shape;
        let Some(size) = shape.get(axis) else {
            bail!(InvalidInput, "a tensor of the shape {shape:?} has no axis {axis}; axes count from 0");
        };
        let Range { start, end } = bounds(range, *size);
        if start > end || end > *size as u128 {
            bail!(InvalidInput, "the range {start}..{end} is not inside axis {axis} of the shape {shape:?}");
        }
        self.shape[axis] = (end - start) as usize;
        let first = if self.len() == 0 { 0 } else { start as usize * self.strides[axis] };
        Ok((self, first..first + self.span().end))
    }

    pub fn broadcast<const M: usize>(self, shape: [usize; M]) -> Result<Layout<M>> {
        let own = self.shape;
        if M < N || own.iter().rev().zip(shape.iter().rev()).any(|(own, size)| own != size && *own != 1) {
            bail!(
                InvalidInput,
                "the shape {own:?} cannot be broadcast to {shape:?}; counted from the last, each axis must be the same or 1"
            );
        }
        let stride = |axis: usize| match (axis + N).checked_sub(M) {
            Some(old) if own[old] != 1 => self.strides[old],
            _ => 0,
        };
        Layout::strided(shape, std::array::from_fn(stride), self.span().end)
    }
}
