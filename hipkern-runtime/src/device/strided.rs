//! Copies between tensors, by the drivers' copies of boxes.

use super::Stream;
use super::access::Mode;
use super::command::Command;
use crate::driver::{BoxCopy, Pitched};
use crate::error::{Result, bail};
use crate::gpu::{Tensor, TensorMut};
use crate::types::Plain;

/// A copy that needs more calls of the driver is refused.
const MOST_BOXES: usize = 1 << 14;

/// The drivers keep a pitch in an `int`.
const MOST_PITCH: usize = i32::MAX as usize;

#[derive(Clone, Copy)]
struct Axis {
    size: usize,
    /// In bytes: that of the destination, and that of the source.
    strides: [usize; 2],
}

/// The axes of one box, and those along which it is repeated.
struct Boxes {
    bytes: usize,
    rows: Axis,
    slices: Axis,
    others: Vec<Axis>,
}

impl Boxes {
    fn new(element_bytes: usize, axes: impl Iterator<Item = Axis>) -> Self {
        let mut axes = Vec::from_iter(axes.filter(|axis| axis.size > 1));
        axes.sort_by_key(|axis| axis.strides);
        axes.insert(0, Axis { size: element_bytes, strides: [1; 2] });
        axes.dedup_by(|next, kept| {
            let continues = next.strides == kept.strides.map(|stride| stride * kept.size);
            kept.size *= if continues { next.size } else { 1 };
            continues
        });
        let bytes = axes.remove(0).size;

        let one_row = Axis { size: 1, strides: [bytes; 2] };
        let one_slice = |rows: Axis| Axis { size: 1, strides: rows.strides.map(|pitch| pitch * rows.size) };
        let are_rows = |axis: Axis| axis.strides.iter().all(|stride| (bytes..=MOST_PITCH).contains(stride));
        let are_slices = |rows: Axis, axis: Axis| {
            let fits = |(stride, pitch): (&usize, usize)| stride.is_multiple_of(pitch) && stride / pitch >= rows.size;
            axis.strides.iter().zip(rows.strides).all(fits)
        };
        let with = |row: Option<usize>, slice: Option<usize>| {
            let rows = row.map_or(one_row, |at| axes[at]);
            let others = (0..axes.len()).filter(|at| ![row, slice].contains(&Some(*at))).map(|at| axes[at]).collect();
            Self { bytes, rows, slices: slice.map_or(one_slice(rows), |at| axes[at]), others }
        };
        let mut choices = vec![with(None, None)];
        for row in (0..axes.len()).filter(|row| are_rows(axes[*row])) {
            let slices = (0..axes.len()).filter(|slice| are_slices(axes[row], axes[*slice]));
            choices.extend(slices.map(Some).chain([None]).map(|slice| with(Some(row), slice)));
        }
        choices.into_iter().min_by_key(Self::count).expect("one choice has no rows")
    }

    fn count(&self) -> usize {
        self.others.iter().map(|axis| axis.size).product()
    }

    /// The copy of the box at `index`, between the tensors at `starts`.
    fn command(&self, mut index: usize, mut starts: [u64; 2]) -> Command {
        for axis in &self.others {
            starts = [0, 1].map(|side| starts[side] + (index % axis.size * axis.strides[side]) as u64);
            index /= axis.size;
        }
        if self.rows.size == 1 {
            return Command::Copy { to: starts[0], from: starts[1], bytes: self.bytes };
        }
        let [to, from] = [0, 1].map(|side| {
            let pitch = self.rows.strides[side];
            Pitched { address: starts[side], pitch, rows: self.slices.strides[side] / pitch }
        });
        Command::CopyBox(BoxCopy { to, from, sides: [self.bytes, self.rows.size, self.slices.size] })
    }
}

impl Stream {
    /// Copies between tensors of one shape, with no kernel. It returns at once.
    ///
    /// So it packs or unpacks a face of a grid, also straight into a pinned buffer:
    ///
    /// ```
    /// use hipkern::prelude::*;
    ///
    /// let stream = Device::open("cpu")?.stream()?;
    /// let grid = stream.upload(&[1, 2, 3, 4, 5, 6])?;
    /// let mut column = stream.device().pinned::<i32>(2)?;
    /// stream.copy_tensor(grid.tensor([2, 3])?.slice(1, 2..)?, column.tensor_mut([2, 1])?)?;
    /// assert_eq!(*column.read()?, [3, 6]);
    /// # Ok::<(), hipkern::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the shapes differ, if either is of another device, or if the device has failed. The driver copies two strided
    /// axes at once, so a large transposition or broadcast is refused: an elementwise kernel does those.
    pub fn copy_tensor<T: Plain, const N: usize>(&self, from: Tensor<T, N>, to: TensorMut<T, N>) -> Result<()> {
        let shape = to.shape();
        if from.shape() != shape {
            bail!(
                InvalidInput,
                "the source has the shape {:?} and the destination {shape:?}; make both with the same shape",
                from.shape()
            );
        }
        self.owns(&from.region, || "the source".into())?;
        self.owns(&to.region, || "the destination".into())?;
        if to.is_empty() {
            return Ok(());
        }
        let strides = |axis: usize| [to.strides(), from.strides()].map(|all| all[axis].saturating_mul(size_of::<T>()));
        let boxes = Boxes::new(size_of::<T>(), (0..N).map(|axis| Axis { size: shape[axis], strides: strides(axis) }));
        if boxes.count() > MOST_BOXES {
            bail!(
                InvalidInput,
                "copying the shape {shape:?} from the strides {:?} to {:?} takes {} calls of the driver; use an elementwise kernel",
                from.strides(),
                to.strides(),
                boxes.count()
            );
        }
        let starts = [to.region.address, from.region.address];
        let commands = Vec::from_iter((0..boxes.count()).map(|index| boxes.command(index, starts)));
        let mode = if to.len() == to.region.len { Mode::Write } else { Mode::MayWrite };
        // SAFETY: every row is made of elements of the tensors, which lie inside their regions.
        unsafe { self.submit(&[from.region.access(Mode::Read), to.region.access(mode)], &commands) }
    }
}
