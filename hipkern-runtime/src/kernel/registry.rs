//! All kernels that are linked into the program.

use super::Kernel;
use crate::compile::in_parallel;
use crate::device::Device;
use crate::error::Result;
use crate::settings::Settings;

/// The macro adds one for each kernel, and for each listed instance of a generic one.
pub struct KernelEntry(pub &'static fn() -> Kernel);

inventory::collect!(KernelEntry);

/// Every kernel in the program, by name. A generic one counts once for each of its `instances`.
pub fn kernels() -> Vec<Kernel> {
    let mut kernels: Vec<_> = inventory::iter::<KernelEntry>.into_iter().map(|entry| entry.0()).collect();
    kernels.sort_by_cached_key(|kernel| (kernel.name(), kernel.definition().site));
    kernels.dedup();
    kernels
}

/// How far [`Device::warm_up`] has come.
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
/// let mut ready = Vec::new();
/// Device::best()?.warm_up(|progress| {
///     println!("{} of {}: {}", progress.done, progress.total, progress.kernel.name());
///     ready.push(progress.kernel);
/// })?;
/// assert!(ready.contains(&double::kernel()));
/// # Ok::<(), hipkern::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// The kernel that has just become ready, or has failed.
    pub kernel: Kernel,
    /// How many have, with this one.
    pub done: usize,
    /// How many there are.
    pub total: usize,
}

impl Device {
    /// Compiles and loads all [`kernels`] that support this device, in parallel, so that no launch
    /// has to. `progress` is called on this thread, after each.
    ///
    /// # Errors
    ///
    /// That of the first kernel that failed. The others are ready all the same.
    pub fn warm_up(&self, mut progress: impl FnMut(Progress)) -> Result<()> {
        let mut kernels = kernels();
        kernels.retain(|kernel| kernel.supports(self.target()));
        let (mut results, mut done) = (vec![Ok(()); kernels.len()], 0);
        let report = |index, result| {
            (results[index], done) = (result, done + 1);
            progress(Progress { kernel: kernels[index], done, total: kernels.len() });
        };
        in_parallel(&kernels, Settings::shared()?.workers, |kernel| kernel.load(self), report);
        results.into_iter().collect()
    }
}

/// Keeps a static library's kernels and archive together.
///
/// A C linker takes only those of a library's object files that something refers to, and nothing refers
/// to a registry's entries. rustc puts a method in the object file of its `Self` type. So each kernel has a
/// method of this one type that refers to its entries, and a use of any kernel brings in them all.
pub struct Anchor;

/// See [`Anchor`]. `Handle` is a kernel's.
pub trait Anchors<Handle> {
    /// Refers to that kernel's entries.
    fn hold();
}
