//! Kernels, from their definitions to their launches.

pub(crate) mod bundle;
pub(crate) mod definition;
pub(crate) mod elementwise;
pub(crate) mod family;
mod inline;
mod inspect;
pub(crate) mod instance;
mod launch;
mod module;
mod occupancy;
pub(crate) mod recipe;
pub(crate) mod registry;
mod scratch_warning;
mod signature;
pub(crate) mod size;
mod translated;
pub(crate) mod tune;

use std::fmt;

use instance::Instance;
pub use launch::Launch;
pub use module::{Function, Module};
pub use occupancy::Occupancy;
pub use registry::{Progress, kernels};
pub use signature::{Arguments, Signature};
pub use size::Size;

use crate::compile::{Pending, in_background};
use crate::device::{Device, Global};
use crate::error::Result;
use crate::object::CodeObject;
use crate::target::Target;
use crate::types::Plain;

/// The handle of a `#[hip_kernel]` function, or of one instance of a generic one.
///
/// `name::kernel()` gives it. Launching needs no handle: call the function.
///
/// ```
/// use hipkern::prelude::*;
///
/// #[hip_kernel(archs("gfx9*"), variant("gfx11*", block = 128))]
/// fn fill<T: Number>(value: T, x: &mut [T]) {
///     for i in gpu::grid_stride(x.len()) {
///         x[i] = value;
///     }
/// }
///
/// let kernel = fill::kernel::<f32>();
/// assert_eq!(kernel.name(), "fill<f32>");
/// assert_eq!(kernel.variant(&"gfx1100".parse()?), Some("gfx11*"));
/// assert!(kernel.supports(&"gfx942".parse()?) && !kernel.supports(&"sm_90".parse()?));
/// # Ok::<(), hipkern::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Kernel(&'static Instance);

impl Kernel {
    /// The function's name, with any generic arguments, such as `fill<f32, 4>`.
    pub fn name(&self) -> String {
        self.definition().full_name()
    }

    /// Whether it has a variant for `target`, and that target has the waves that it asks for.
    pub fn supports(&self, target: &Target) -> bool {
        self.definition().recipe(target).is_ok()
    }

    /// The pattern by which `target` gets its variant, such as `gfx11*`.
    ///
    /// For the kernel itself that is one of its `archs`, or `*`. It is `None` if no pattern matches.
    pub fn variant(&self, target: &Target) -> Option<&'static str> {
        Some(self.definition().variant(target)?.0)
    }

    /// Its code for `target`: from the executable, else from the bundle, the disk cache or the compiler.
    ///
    /// That needs no GPU, and happens once however many threads ask.
    ///
    /// # Errors
    ///
    /// If the kernel is wrong or does not support the target, or the compiler is missing or fails.
    pub fn compile(&self, target: &Target) -> Result<CodeObject> {
        self.code(self.build(target)?, target)
    }

    /// Starts [`compile`](Self::compile) on another thread. A launch meanwhile waits for that.
    pub fn compile_in_background(&self, target: &Target) -> Pending<CodeObject> {
        let kernel = *self;
        let target = target.clone();
        in_background(move || kernel.compile(&target))
    }

    /// Compiles it and loads it on `device` now, rather than at its first launch.
    ///
    /// # Errors
    ///
    /// As [`compile`](Self::compile), or if the driver refuses the code.
    pub fn load(&self, device: &Device) -> Result<()> {
        self.launchable(device).map(drop)
    }

    /// How many blocks of `threads` threads, with `shared_bytes` of dynamic shared memory, fit on
    /// `device` at a time.
    ///
    /// # Errors
    ///
    /// As [`load`](Self::load), or if such a block could not be launched.
    pub fn occupancy(&self, device: &Device, threads: u32, shared_bytes: usize) -> Result<Occupancy> {
        occupancy::of(self.launchable(device)?, threads, shared_bytes)
    }

    /// The block size with the best [`occupancy`](Self::occupancy), or the one that it states.
    ///
    /// # Errors
    ///
    /// As [`occupancy`](Self::occupancy).
    pub fn suggest_block(&self, device: &Device, shared_bytes: usize) -> Result<Occupancy> {
        occupancy::best(self.launchable(device)?, shared_bytes)
    }

    /// The `__device__` or `__constant__` variable `name` that this kernel sees on `device`.
    ///
    /// What you write is seen by every kernel of its file, or every instance of an inline one, whatever
    /// their options. The launch of one for which the variable has another type or size is refused.
    ///
    /// # Errors
    ///
    /// As [`load`](Self::load), or if there is no such variable, or it is not a `T` or an array of them.
    pub fn global<T: Plain>(&self, device: &Device, name: &str) -> Result<Global<T>> {
        self.launchable(device)?.module.global(name)
    }
}

impl PartialEq for Kernel {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Kernel {}

impl std::hash::Hash for Kernel {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.0, state);
    }
}

impl fmt::Debug for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Kernel({})", self.name())
    }
}
