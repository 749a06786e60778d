//! Where and how widely a kernel runs, checked before the driver sees it.

use super::Size;
use crate::device::Stream;
use crate::device::arg::Arg;
use crate::device::launchable::Launchable;
use crate::driver::Geometry;
use crate::error::{Error, Result, cold, error};
use crate::rust::Axes;

/// The stream, grid, block and shared memory of a launch: the first argument of every launcher.
///
/// [`Stream::over`] and [`Stream::grid`] make one.
///
/// ```
/// use hipkern::prelude::*;
///
/// #[hip_kernel]
/// fn double(x: &mut [u32]) {
///     for i in gpu::grid_stride(x.len()) {
///         x[i] *= 2;
///     }
/// }
///
/// let stream = Device::best()?.stream()?;
/// let mut x = stream.upload(&[1; 1000])?;
/// double(stream.over(x.len()), &mut x)?; // 4 blocks of 256 threads
/// double(stream.grid(2).block(64), &mut x)?;
/// assert_eq!(x.to_vec()?, [4; 1000]);
/// # Ok::<(), hipkern::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use = "pass it to a kernel's launcher"]
pub struct Launch<'a> {
    pub(super) stream: &'a Stream,
    size: [i64; 3],
    /// If `size` counts threads, the number of axes given. If it counts blocks, 0.
    thread_axes: usize,
    block: Option<[i64; 3]>,
    shared_bytes: usize,
    cooperative: bool,
}

impl Stream {
    /// A launch of at least `threads` threads: `n`, `(x, y)` or `(x, y, z)`. With none, nothing runs.
    ///
    /// The size is rounded up to whole blocks, so the kernel must check its index. The block is the
    /// kernel's own if it states one, and else 256, 32 × 8 or 8 × 8 × 4.
    #[inline]
    pub fn over(&self, threads: impl Size) -> Launch<'_> {
        let (size, thread_axes) = threads.axes();
        Launch { stream: self, size, thread_axes, block: None, shared_bytes: 0, cooperative: false }
    }

    /// A launch of exactly so many blocks. It needs a [`block`](Launch::block), unless the kernel
    /// states one.
    #[inline]
    pub fn grid(&self, blocks: impl Size) -> Launch<'_> {
        Launch { thread_axes: 0, ..self.over(blocks) }
    }
}

impl Launch<'_> {
    /// Sets the threads in each block.
    #[inline]
    pub fn block(self, threads: impl Size) -> Self {
        Self { block: Some(threads.axes().0), ..self }
    }

    /// Sets each block's dynamic shared memory, up to the device's limit.
    #[inline]
    pub fn shared(self, bytes: usize) -> Self {
        Self { shared_bytes: bytes, ..self }
    }

    /// Runs all blocks at once, so that they can wait for each other. [`Occupancy`](super::Occupancy)
    /// says how many fit.
    #[inline]
    pub fn cooperative(self) -> Self {
        Self { cooperative: true, ..self }
    }

    /// # Safety
    ///
    /// The function must be of the stream's device, and sound to run with `args`, which must be of
    /// its parameters' types.
    #[inline]
    pub(super) unsafe fn run(&self, function: &Launchable, args: &[Arg]) -> Result<()> {
        let geometry = self.geometry(function).map_err(|why| refusal(function, &why))?;
        if let Some(geometry) = geometry.as_ref().filter(|geometry| geometry.cooperative) {
            check_cooperative(function, geometry)?;
        }
        // SAFETY: the caller's duties, and the geometry was checked.
        unsafe { function.launch(self.stream, geometry.as_ref(), args) }
    }

    /// Whether `run` would accept these `args`. It launches nothing.
    pub(super) fn check(&self, function: &Launchable, args: &[Arg]) -> Result<()> {
        let geometry = self.geometry(function).map_err(|why| refusal(function, &why))?;
        geometry.iter().filter(|geometry| geometry.cooperative).try_for_each(|own| check_cooperative(function, own))?;
        // SAFETY: with no geometry, it reads only the arguments' regions.
        unsafe { function.launch(self.stream, None, args) }
    }

    /// The same on another stream.
    pub(super) fn on<'a>(&self, stream: &'a Stream) -> Launch<'a> {
        let Self { size, thread_axes, block, shared_bytes, cooperative, .. } = *self;
        Launch { stream, size, thread_axes, block, shared_bytes, cooperative }
    }

    #[inline]
    pub(super) fn size(&self) -> [i64; 3] {
        self.size
    }

    pub(super) fn is_empty(&self) -> bool {
        self.size.contains(&0)
    }

    /// `None` if there are no threads.
    #[inline]
    fn geometry(&self, function: &Launchable) -> Result<Option<Geometry>, String> {
        let block = match (self.block, function.block) {
            (Some(block), _) => check_block(function, block)?,
            (None, Some(stated)) => check_block(function, stated.map(i64::from))?,
            (None, None) => default_block(self.thread_axes, function.raw.max_threads)
                .ok_or_else(|| cold(|| String::from("`grid(..)` needs a `.block(..)`")))?,
        };
        let shared_bytes = check_shared(function, self.shared_bytes)?;
        if self.size.iter().any(|size| *size <= 0) {
            return if self.size.iter().all(|size| *size >= 0) {
                Ok(None)
            } else {
                Err(cold(move || format!("the size {} is negative", show(self.size))))
            };
        }

        let (limits, mut grid) = (function.device().limits(), [0; 3]);
        for axis in 0..3 {
            let (size, block) = (self.size[axis] as u64, u64::from(block[axis]));
            let blocks = if self.thread_axes == 0 || size == 1 { size } else { size.div_ceil(block) };
            if blocks > limits.grid[axis].into() || blocks * block > limits.threads_per_axis {
                let most = u64::from(limits.grid[axis]).min(limits.threads_per_axis / block);
                let advice = "launch fewer, and loop in the kernel";
                return Err(cold(move || {
                    format!(
                        "{blocks} blocks of {block} threads along {} are over the limit of {most} blocks; {advice}",
                        AXES[axis]
                    )
                }));
            }
            grid[axis] = blocks as u32;
        }
        let several = Axes::of_launch(block, grid);
        if several.meets(function.single) {
            let broken = function.limits.iter().find(|(axes, _)| axes.meets(several));
            return Err(cold(move || broken.map(|(_, why)| why.clone()).unwrap_or_default()));
        }
        let cooperative = self.cooperative || function.is_cooperative;
        let all_shared_bytes = function.with_placed(shared_bytes);
        Ok(Some(Geometry { grid, block, shared_bytes, all_shared_bytes, cooperative }))
    }
}

const AXES: [char; 3] = ['x', 'y', 'z'];

#[cold]
pub(super) fn refusal(function: &Launchable, why: &str) -> Error {
    error!(InvalidLaunch, "cannot launch `{}` on {}: {why}", function.name, function.device().id())
}

fn show([x, y, z]: [i64; 3]) -> String {
    match (y, z) {
        (1, 1) => x.to_string(),
        (_, 1) => format!("({x}, {y})"),
        _ => format!("({x}, {y}, {z})"),
    }
}

/// The usual block for that many axes, made smaller for a kernel with `__launch_bounds__`.
#[inline]
fn default_block(axes: usize, most_threads: u32) -> Option<[u32; 3]> {
    let mut block = *[[256, 1, 1], [32, 8, 1], [8, 8, 4]].get(axes.checked_sub(1)?)?;
    while block[0] * block[1] * block[2] > most_threads.max(1) {
        let axis = block.iter().rposition(|size| *size > 1)?;
        block[axis] = if axis == 0 { most_threads.max(1) } else { block[axis] / 2 };
    }
    Some(block)
}

#[inline]
pub(super) fn check_block(function: &Launchable, block: [i64; 3]) -> Result<[u32; 3], String> {
    let limits = function.device().limits();
    if let Some(stated) = function.block.map(|stated| stated.map(i64::from)).filter(|stated| *stated != block) {
        return Err(cold(move || {
            format!("it is written for blocks of {}, not {}; drop the `.block(..)`", show(stated), show(block))
        }));
    }
    if let Some(axis) = (0..3).find(|&axis| !(1..=limits.block[axis].into()).contains(&block[axis])) {
        return Err(cold(move || {
            format!("the block {} must have 1 to {} threads along {}", show(block), limits.block[axis], AXES[axis])
        }));
    }
    let (threads, most) = (block.iter().product::<i64>(), function.raw.max_threads.min(limits.threads_per_block));
    if threads > most.into() {
        let whose = if most < limits.threads_per_block {
            "this kernel's bounds or registers allow"
        } else {
            "the device allows"
        };
        return Err(cold(move || format!("the block {} has {threads} threads, and {whose} {most}", show(block))));
    }
    Ok(block.map(|size| size as u32))
}

/// HIP checks the dynamic amount alone, without the kernel's static one.
#[inline]
pub(super) fn check_shared(function: &Launchable, bytes: usize) -> Result<u32, String> {
    let most = function.device().limits().shared_bytes_per_block;
    if bytes > most as usize || function.with_placed(bytes as u32) + function.raw.static_shared_bytes > most {
        let fixed = function.raw.static_shared_bytes + function.placed_bytes;
        return Err(cold(move || {
            format!(
                "{bytes} bytes of dynamic and {fixed} of static shared memory are over the limit of {most} for a block"
            )
        }));
    }
    Ok(bytes as u32)
}

#[cold]
fn check_cooperative(function: &Launchable, geometry: &Geometry) -> Result<()> {
    let limits = function.device().limits();
    if !limits.cooperative_launch {
        return Err(error!(
            Unsupported,
            "{} cannot launch `{}` cooperatively; split it where the grid waits",
            function.device(),
            function.name
        ));
    }
    let each = function.blocks_per_multiprocessor(geometry.block.iter().product(), geometry.shared_bytes)?;
    let (blocks, most) =
        (geometry.grid.iter().map(|size| u64::from(*size)).product::<u64>(), each * limits.multiprocessors);
    if blocks > most.into() {
        return Err(refusal(
            function,
            &format!("a cooperative launch of {blocks} blocks is over the limit of {most} that fit at once"),
        ));
    }
    Ok(())
}
