//! A thread's place, and the barrier.

use crate::abi::Ty;
use crate::types::Value;

/// A size or a position along three axes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dim3 {
    /// Along the axis on which threads are neighbours.
    pub x: usize,
    /// Along the second axis.
    pub y: usize,
    /// Along the third axis.
    pub z: usize,
}

impl Value for Dim3 {
    fn __ty() -> Ty {
        Ty::Library("dim3", Vec::new())
    }

    fn __words(dim: &Self, out: &mut dyn FnMut(u128)) {
        Value::__words(&[dim.x, dim.y, dim.z], out);
    }
}

/// The iterator of [`grid_stride`].
#[derive(Clone, Debug)]
pub struct GridStride(std::convert::Infallible);

impl Iterator for GridStride {
    type Item = usize;

    fn next(&mut self) -> Option<usize> {
        match self.0 {}
    }
}

impl Value for GridStride {
    fn __ty() -> Ty {
        Ty::Library("strided", Vec::new())
    }
}

functions! { "threads":
    /// The thread's position in the whole grid, along x.
    fn index() -> usize;
    /// The thread's position in the whole grid, as `(x, y)`.
    fn index_2d() -> (usize, usize);
    /// The thread's position in the whole grid, as `(x, y, z)`.
    fn index_3d() -> (usize, usize, usize);
    /// The threads of the whole grid along x.
    fn grid_threads() -> usize;
    /// This thread's share of `0..end`: [`index`], and from there in steps of [`grid_threads`].
    fn grid_stride(end: usize) -> GridStride => [.of::<GridStride>()];
    /// The thread's position in its block.
    fn thread_idx() -> Dim3;
    /// The block's position in the grid.
    fn block_idx() -> Dim3;
    /// The threads of a block.
    fn block_dim() -> Dim3;
    /// The blocks of the grid.
    fn grid_dim() -> Dim3;
    /// The thread's number in its block, with x counting fastest.
    fn thread_rank() -> usize;
    /// The thread's number in its wave.
    fn lane() -> usize;
    /// The lanes of a wave: 32 or 64. It is a constant in the compiled code.
    fn wave_size() -> usize;
    /// Waits for all threads of the block, and makes what they wrote visible to each other.
    fn barrier() -> ();
    /// Orders this thread's earlier reads and writes ahead of its later ones, for the whole device.
    fn fence() -> ();
}
