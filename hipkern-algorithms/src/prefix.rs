//! What lies ahead of each tile, in one pass.
//!
//! A block takes its tile's number from a counter, so it only ever waits for blocks that are running. The tiles' totals form
//! a tree with a fixed shape, so floats are always combined in one order.

use hipkern::Result;
use hipkern::prelude::*;

use crate::operation::Operation;
use crate::{THREADS, clear};

/// The counter, and then the tree's nodes, level after level.
///
/// Each 4 bytes of a node's total lie in a word of their own, with a bit that says that they are known. So no fence is needed.
pub(crate) fn tree<T: Plain>(stream: &Stream, tiles: usize) -> Result<Buffer<u64>> {
    let levels = std::iter::successors(Some(tiles), |count| (*count > THREADS).then_some(count / THREADS + 1));
    // SAFETY: the next kernel writes all of it.
    let mut tree = unsafe { stream.uninit(1 + levels.sum::<usize>() * size_of::<T>().div_ceil(4))? };
    clear(stream, &mut tree)?;
    Ok(tree)
}

const KNOWN: u64 = 1 << 32;

#[hip_device]
fn tell<T: Plain>(tree: &mut [u64], node: usize, total: T) {
    let words = size_of::<T>().div_ceil(4);
    let own = [total];
    let bytes = gpu::cast::<u8>(&own);
    #[unroll]
    for word in 0..words {
        let bits = u32::from_le_bytes(std::array::from_fn(|at| bytes.get(4 * word + at).copied().unwrap_or(0)));
        gpu::atomic_swap(&mut tree[1 + node * words + word], KNOWN | bits as u64);
    }
}

/// Waits for the totals of `nodes`. Those that are `None` give `identity`.
#[hip_device]
fn hear<T: Plain>(tree: &mut [u64], nodes: [Option<usize>; 2], identity: T) -> [T; 2] {
    let words = size_of::<T>().div_ceil(4);
    let mut totals = [identity; 2];
    let mut known = 0;
    while known == 0 {
        known = KNOWN;
        #[unroll]
        for word in 0..words {
            let found =
                nodes.map(|node| node.map_or(KNOWN, |node| gpu::atomic_load(&mut tree[1 + node * words + word])));
            known &= found[0] & found[1];
            let bytes = gpu::cast_mut::<u8>(&mut totals);
            #[unroll]
            for at in 0..8 {
                if 4 * word + at % 4 < size_of::<T>() {
                    bytes[at / 4 * size_of::<T>() + 4 * word + at % 4] = (found[at / 4] >> (at % 4 * 8)) as u8;
                }
            }
        }
    }
    std::array::from_fn(|side| if nodes[side].is_some() { totals[side] } else { identity })
}

/// The next number of `counter`, for the whole block.
#[hip_device]
pub(crate) fn ticket(counter: &mut u64) -> usize {
    let shared = gpu::shared::<u32>();
    if gpu::thread_rank() == 0 {
        *shared = gpu::atomic_add(counter, 1) as u32;
    }
    gpu::barrier();
    *shared as usize
}

/// Tells later tiles the `total` of `tile`.
#[hip_device]
pub(crate) fn announce<T: Plain>(tile: usize, total: T, tree: &mut [u64]) {
    if gpu::thread_rank() == 0 {
        tell(tree, tile, total);
    }
}

/// The result over all tiles ahead of `tile`, whose own `total` is announced. The grid has a block for each tile.
#[hip_device]
pub(crate) fn ahead_of_tile<T: Plain, O: Operation<T>>(tile: usize, total: T, tree: &mut [u64]) -> T {
    let rank = gpu::thread_rank();
    let mut ahead = O::IDENTITY;
    let mut level = Level { first: 0, count: gpu::grid_dim().x, node: tile };
    // The last tile under a node works out that node's total.
    let mut is_last = true;
    loop {
        if is_last && level.first > 0 && rank == 0 {
            tell(tree, level.first + level.node, O::combine(ahead, total));
        }
        is_last = is_last && level.node % THREADS == THREADS - 1;
        // Others wait for two levels at once. If it did, each node would wait for the one before.
        let takes_two = !is_last && level.count > THREADS;
        let above = level.above();
        let nodes = [above.elder(rank).filter(|_| takes_two), level.elder(rank)];
        let [far, near] =
            gpu::block_reduce(hear(tree, nodes, O::IDENTITY), |a, b| [O::combine(a[0], b[0]), O::combine(a[1], b[1])]);
        ahead = O::combine(far, O::combine(near, ahead));
        if takes_two {
            level = above;
        }
        if level.count <= THREADS {
            return ahead;
        }
        level = level.above();
    }
}

/// A level of the tree, and the node in it that a tile lies under.
#[hip_device]
#[derive(Clone, Copy)]
struct Level {
    first: usize,
    count: usize,
    node: usize,
}

#[hip_device]
impl Level {
    fn above(self) -> Self {
        Self { first: self.first + self.count, count: self.count / THREADS + 1, node: self.node / THREADS }
    }

    /// The sibling with the number `rank`, if it lies ahead of the node.
    fn elder(self, rank: usize) -> Option<usize> {
        (rank < self.node % THREADS).then_some(self.first + self.node / THREADS * THREADS + rank)
    }
}
