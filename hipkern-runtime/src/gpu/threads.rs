//! A thread's place, and the barrier.

use crate::abi::Ty;
use crate::rust::Axes;
use crate::rust::builtin::Role::{self, Extent, Position};
use crate::types::{Concrete, Value};

/// A size or a position along three axes.
///
/// [`index`](fn@index) has an example.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dim3 {
    /// Along the axis on which threads are neighbours.
    pub x: usize,
    /// Along the second axis.
    pub y: usize,
    /// Along the third axis.
    pub z: usize,
}

impl Concrete for Dim3 {}

impl Value for Dim3 {
    fn __ty() -> Ty {
        Ty::Library("dim3", Vec::new())
    }

    fn __words(dim: &Self, out: &mut dyn FnMut(u128)) {
        Value::__words(&[dim.x, dim.y, dim.z], out);
    }
}

/// The iterator of [`grid_stride`].
///
/// [`Launch`](crate::Launch) has an example.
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
    ///
    /// ```
    /// use hipkern::prelude::*;
    ///
    /// #[hip_kernel]
    /// fn places(out: &mut [[usize; 2]]) {
    ///     let i = gpu::index();
    ///     if i < out.len() {
    ///         out[i] = [gpu::block_idx().x, gpu::thread_idx().x];
    ///     }
    /// }
    ///
    /// let stream = Device::best()?.stream()?;
    /// let mut out = stream.zeros(5)?;
    /// places(stream.over(5).block(3), &mut out)?; // two blocks, so one thread is spare
    /// assert_eq!(out.to_vec()?, [[0, 0], [0, 1], [0, 2], [1, 0], [1, 1]]);
    /// # Ok::<(), hipkern::Error>(())
    /// ```
    fn index() -> usize => [.role(Position(&[Axes::GRID[0]]))];
    /// The thread's position in the whole grid, as `(x, y)`.
    fn index_2d() -> (usize, usize) => [.role(Position(&[Axes::GRID[0], Axes::GRID[1]]))];
    /// The thread's position in the whole grid, as `(x, y, z)`.
    fn index_3d() -> (usize, usize, usize) => [.role(Position(&Axes::GRID))];
    /// The threads of the whole grid along x.
    fn grid_threads() -> usize => [.role(Extent(&[Axes::NONE]))];
    /// This thread's share of `0..end`: [`index`], and from there in steps of [`grid_threads`].
    ///
    /// [`Launch`](crate::Launch) has an example.
    fn grid_stride(end: usize) -> GridStride => [.of::<GridStride>().role(Position(&[Axes::GRID[0]]))];
    /// The thread's position in its block.
    fn thread_idx() -> Dim3 => [.role(Position(&Axes::THREAD))];
    /// The block's position in the grid.
    fn block_idx() -> Dim3 => [.role(Position(&Axes::BLOCK))];
    /// The block's position in another order of the same grid, in which blocks that run at one time are close along both
    /// x and y. In a large matrix product they then find more of their tiles in the cache.
    fn block_idx_grouped() -> Dim3 => [.role(Position(&Axes::BLOCK))];
    /// The threads of a block.
    fn block_dim() -> Dim3 => [.role(Extent(&[Axes::NONE, Axes::THREAD[1], Axes::THREAD[2]]))];
    /// The blocks of the grid.
    fn grid_dim() -> Dim3 => [.role(Extent(&[Axes::NONE, Axes::BLOCK[1], Axes::BLOCK[2]]))];
    /// The thread's number in its block, with x counting fastest.
    fn thread_rank() -> usize => [.role(Position(&[Axes::RANK]))];
    /// The thread's number in its wave.
    fn lane() -> usize => [.role(Position(&[Axes::LANE]))];
    /// The lanes of a wave: 32 or 64. It is a constant in the compiled code.
    fn wave_size() -> usize;
    /// Waits for the threads of the block that have not returned, and makes what they wrote visible to each other.
    ///
    /// [`shared`](fn@super::shared) has an example.
    fn barrier() -> () => [.role(Role::Block { is_uniform: true })];
    /// Orders this thread's earlier reads and writes ahead of its later ones, for the whole device.
    fn fence() -> () => [.role(Role::Atomic)];
}

functions! { "grid":
    /// Waits for all threads of the grid, and makes what they wrote visible to each other.
    ///
    /// Every launch of such a kernel is [cooperative](crate::Launch::cooperative), so its blocks must all fit the device
    /// at once. A kernel is refused unless all threads are sure to come here: no `return` ahead of it, and no branch or
    /// loop around it, may depend on the thread or the block. If a thread fails, those that wait end too.
    ///
    /// ```
    /// use hipkern::prelude::*;
    ///
    /// #[hip_kernel(block = 2)]
    /// fn reverse(x: &mut [u32]) {
    ///     let own = x[gpu::index()];
    ///     gpu::grid_barrier(); // both blocks have read before either writes
    ///     x[gpu::grid_threads() - 1 - gpu::index()] = own;
    /// }
    ///
    /// let stream = Device::best()?.stream()?;
    /// let mut x = stream.upload(&[1, 2, 3, 4])?;
    /// reverse(stream.grid(2), &mut x)?;
    /// assert_eq!(x.to_vec()?, [4, 3, 2, 1]);
    /// # Ok::<(), hipkern::Error>(())
    /// ```
    fn grid_barrier() -> () => [.checked().role(Role::Block { is_uniform: true })];
}
