//! The launch of an elementwise kernel: what it takes, and the order in which its threads go through that.

use std::cmp::Reverse;

use super::Launch;
use crate::abi::{Param, Passing, Scalar, Ty};
use crate::device::arg::Arg;
use crate::device::slice::{Elements, ElementsMut, sealed};
use crate::device::{Buffer, ManagedBuffer, PinnedBuffer, Region, Stream, View, ViewMut};
use crate::error::{Result, bail};
use crate::rust::elementwise::chunk;
use crate::target::Vendor;
use crate::tensor::layout::MOST_AXES;
use crate::tensor::{Tensor, TensorMut};
use crate::types::Plain;

macro_rules! elements {
    ($([$($generics:tt)*] $ty:ty, |$own:ident| $parts:expr;)*) => {$(
        impl<T: Plain, $($generics)*> Elements<T> for $ty {}
        impl<T: Plain, $($generics)*> sealed::Elements for $ty {
            #[inline]
            fn parts(&self) -> (Region<'_>, Option<[&[usize]; 2]>) {
                let $own = self;
                $parts
            }
        }
    )*};
}
elements! {
    [] Buffer<T>, |own| (own.whole(), None);
    [] View<'_, T>, |own| (own.whole(), None);
    [] ViewMut<'_, T>, |own| (own.whole(), None);
    [] PinnedBuffer<T>, |own| (own.whole(), None);
    [] ManagedBuffer<T>, |own| (own.whole(), None);
    [const N: usize] Tensor<'_, T, N>, |own| (own.region, Some([&own.layout.shape, &own.layout.strides]));
    [const N: usize] TensorMut<'_, T, N>, |own| (own.region, Some([&own.layout.shape, &own.layout.strides]));
}
impl<T: Plain> ElementsMut<T> for Buffer<T> {}
impl<T: Plain> ElementsMut<T> for ViewMut<'_, T> {}
impl<T: Plain> ElementsMut<T> for PinnedBuffer<T> {}
impl<T: Plain> ElementsMut<T> for ManagedBuffer<T> {}
impl<T: Plain, const N: usize> ElementsMut<T> for TensorMut<'_, T, N> {}

/// One argument whose elements the body sees.
#[derive(Clone, Copy)]
pub struct Operand<'a> {
    name: &'static str,
    region: Region<'a>,
    /// The shape and the strides of a tensor.
    layout: Option<[&'a [usize]; 2]>,
    /// That of an element.
    size: usize,
    is_written: bool,
}

#[expect(missing_docs, reason = "each is named for the parameter that it serves")]
impl<'a> Operand<'a> {
    #[inline]
    pub fn elements<T>(name: &'static str, all: &'a impl Elements<T>) -> Self {
        let (region, layout) = all.parts();
        Self { name, region, layout, size: size_of::<T>(), is_written: false }
    }

    #[inline]
    pub fn elements_mut<T>(name: &'static str, all: &'a mut impl ElementsMut<T>) -> Self {
        Self { is_written: true, ..Self::elements(name, all) }
    }

    #[inline]
    pub fn arg(&self) -> Arg<'a> {
        Arg::region(self.region, self.is_written)
    }
}

impl Operand<'_> {
    #[inline]
    fn shape(&self) -> &[usize] {
        self.layout.map_or(std::slice::from_ref(&self.region.len), |[shape, _]| shape)
    }
}

/// How to go through `K` operands. The axis that counts fastest comes first. Mirrors `walk` in `hipkern/rust/elementwise.h`.
#[repr(C)]
pub struct Walk<const K: usize> {
    /// 0 if the dense form will do.
    is_strided: usize,
    chunks: usize,
    chunks_in_row: usize,
    /// For the dense form: 2⁶⁴ over `chunks_in_row`, rounded up, or 0 if there is one row.
    reciprocal: usize,
    /// For the dense form: how many elements of a row's first chunk lie ahead of the row.
    skew: usize,
    /// For the other: one less than a chunk's length if rows may start inside a chunk, and else 0.
    skew_mask: usize,
    axes: usize,
    shape: [usize; MOST_AXES],
    /// The strides of `gpu::index()`.
    positions: [usize; MOST_AXES],
    strides: [[usize; MOST_AXES]; K],
}

/// The threads of a block.
pub(super) fn block(vendor: Vendor) -> usize {
    if vendor == Vendor::Cpu { 1 } else { 256 }
}

/// How many chunks make it worth waking another core.
const CHUNKS_OF_A_CPU_THREAD: usize = 8192;

impl<const K: usize> Walk<K> {
    /// The kernel's last parameter.
    pub fn param() -> Param {
        let words = Ty::Array(Box::new(Ty::Scalar(Scalar::Usize)), size_of::<Self>() / size_of::<usize>());
        Param { name: "", ty: words, passing: Passing::Value, mutable: false, axes: 0 }
    }

    /// That of a launch of `kernel`. One of the operands must be written.
    ///
    /// # Errors
    ///
    /// If they differ in shape. A buffer or a view takes that of the tensors, if it has as many elements.
    #[inline]
    pub fn new(kernel: &str, operands: &[Operand; K]) -> Result<Self> {
        let model = operands.iter().find(|operand| operand.layout.is_some()).unwrap_or(&operands[0]);
        let shape = model.shape();
        let count: usize = shape.iter().product();
        let fits = |own: &&Operand| if own.layout.is_some() { own.shape() == shape } else { own.region.len == count };
        if let Some(other) = operands.iter().find(|operand| !fits(operand)) {
            bail!(
                InvalidLaunch,
                "cannot launch `{kernel}`: `{}` has the shape {shape:?}, and `{}` has {:?}; \
                 give them one shape, with a view or with `broadcast`",
                model.name,
                other.name,
                other.shape()
            );
        }
        let leader = operands.iter().position(|operand| operand.is_written).unwrap_or(0);
        let mut walk = Self::single(count);
        if model.layout.is_some() && count > 1 {
            walk.arrange(shape, operands, leader);
        }
        walk.divide(operands, leader);
        Ok(walk)
    }

    /// Along one axis, with every stride 1.
    #[inline]
    fn single(count: usize) -> Self {
        let first = |size: usize| std::array::from_fn(|axis| if axis == 0 { size } else { 0 });
        Self {
            is_strided: 0,
            chunks: 0,
            chunks_in_row: 0,
            reciprocal: 0,
            skew: 0,
            skew_mask: 0,
            axes: 1,
            shape: first(count),
            positions: first(1),
            strides: [first(1); K],
        }
    }

    /// Puts the axes in the order of the leader's memory, and joins those that every operand runs through as one.
    fn arrange(&mut self, shape: &[usize], operands: &[Operand; K], leader: usize) {
        let position = |axis: usize| shape[axis + 1..].iter().product::<usize>();
        let stride =
            |own: usize, axis: usize| operands[own].layout.map_or(position(axis), |[_, strides]| strides[axis]);
        let mut order: [usize; MOST_AXES] = std::array::from_fn(|axis| axis);
        let order = &mut order[..shape.len()];
        order.sort_unstable_by_key(|axis| (stride(leader, *axis), Reverse(*axis)));
        self.axes = 0;
        for &axis in order.iter().filter(|axis| shape[**axis] > 1) {
            let continues = |last: &usize| {
                let is_next = |old: usize, new: usize| old.checked_mul(self.shape[*last]) == Some(new);
                is_next(self.positions[*last], position(axis))
                    && (0..K).all(|own| is_next(self.strides[own][*last], stride(own, axis)))
            };
            if let Some(last) = self.axes.checked_sub(1).filter(continues) {
                self.shape[last] *= shape[axis];
                continue;
            }
            self.shape[self.axes] = shape[axis];
            self.positions[self.axes] = position(axis);
            (0..K).for_each(|own| self.strides[own][self.axes] = stride(own, axis));
            self.axes += 1;
        }
    }

    /// Cuts the rows into chunks.
    #[inline]
    fn divide(&mut self, operands: &[Operand; K], leader: usize) {
        let chunk = chunk(operands.iter().map(|operand| (operand.size, operand.is_written)));
        let rows: usize = self.shape[1..self.axes].iter().product();
        let [step, outer @ ..] = self.strides[leader];
        let leader = &operands[leader];
        if leader.size.is_power_of_two() && self.shape[0] > 0 {
            self.skew = (leader.region.address >> leader.size.trailing_zeros()) as usize & (chunk - 1);
        }
        self.chunks_in_row = (self.shape[0] + self.skew).div_ceil(chunk);
        self.chunks = self.chunks_in_row * rows;
        let is_dense = |(own, [step, row, ..]): (&Operand, &[usize; MOST_AXES])| {
            let start = own.region.address.wrapping_sub((self.skew * own.size) as u64);
            // As `packet` in `hipkern/rust/memory.h` has it.
            *step == 1
                && (start | (row * own.size) as u64).trailing_zeros() >= (own.size * chunk).trailing_zeros().min(4)
        };
        // The reciprocal gives exact quotients for these.
        let has_plain_rows = self.axes == 2 && self.chunks_in_row > 1 && self.chunks <= u32::MAX as usize;
        if (self.axes == 1 || has_plain_rows) && operands.iter().zip(&self.strides).all(is_dense) {
            self.reciprocal = if has_plain_rows { usize::MAX / self.chunks_in_row + 1 } else { 0 };
            return;
        }

        self.is_strided = 1;
        let may_be_skewed = self.skew != 0 || outer.iter().any(|stride| stride % chunk != 0);
        // In a short row, the two partial chunks would cost more than the others gain.
        if may_be_skewed && step == 1 && leader.size.is_power_of_two() && self.shape[0] >= 4 * chunk {
            self.skew_mask = chunk - 1;
        }
        self.chunks_in_row = (self.shape[0] + self.skew_mask).div_ceil(chunk);
        self.chunks = self.chunks_in_row * rows;
    }

    /// A thread for each chunk, as far as the device has so many.
    #[inline]
    pub fn launch<'a>(&self, stream: &'a Stream) -> Launch<'a> {
        let limits = stream.device().limits();
        let vendor = stream.device().vendor();
        let most = u64::from(limits.grid[0]).min(limits.threads_per_axis / block(vendor) as u64);
        let each = if vendor == Vendor::Cpu { CHUNKS_OF_A_CPU_THREAD } else { block(vendor) };
        stream.grid(most.min(self.chunks.div_ceil(each) as u64))
    }
}

#[cfg(test)]
type OfTwo = Walk<2>;
#[cfg(test)]
crate::abi::mirror::mirrors! {
    "hipkern/rust/elementwise.h" in "rs"
    struct OfTwo = "walk<2>" { is_strided, chunks, chunks_in_row, reciprocal, skew, skew_mask, axes, shape, positions, strides }
}
