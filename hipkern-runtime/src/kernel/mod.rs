//! Kernels, from their definitions to their launches.

pub(crate) mod definition;
pub(crate) mod family;
mod inline;
mod inspect;
mod launch;
mod module;
mod occupancy;
pub(crate) mod registry;
mod signature;
pub(crate) mod size;
mod translated;

use std::any::TypeId;
use std::fmt;

use once_cell::sync::OnceCell;

use definition::{Definition, Plan};
pub use launch::Launch;
pub use module::{Function, Module};
pub use occupancy::Occupancy;
pub use registry::{Progress, kernels};
pub use signature::{Arguments, Signature};
pub use size::Size;

use crate::abi::Convention;
use crate::compile::{Pending, in_background};
use crate::device::fault::Label;
use crate::device::function::{self, Arg};
use crate::device::module::Loaded;
use crate::device::{Device, Global};
use crate::error::{ErrorKind, Result, error};
use crate::object::{CodeObject, Origin};
use crate::settings::Settings;
use crate::sync::GrowingMap;
use crate::target::{Target, Vendor};
use crate::types::Plain;

/// The handle of a `#[hip_kernel]` function, or of one instance of a generic one.
///
/// `name::kernel()` gives it. Launching needs no handle: call the function.
#[derive(Clone, Copy)]
pub struct Kernel(&'static Instance);

/// What is known of one kernel so far.
pub struct Instance {
    define: fn() -> Definition,
    definition: OnceCell<Definition>,
    code: GrowingMap<Target, OnceCell<CodeObject>>,
    functions: GrowingMap<Device, OnceCell<function::Function>>,
}

/// The instances of one `#[hip_kernel]` function. Rust has no generic statics.
pub type Instances = GrowingMap<TypeId, Instance>;

/// The instance with the generic arguments that the type `Key` stands for.
#[inline]
pub fn instance<Key: 'static>(instances: &'static Instances, _: Key, define: fn() -> Definition) -> Kernel {
    let new =
        || Instance { define, definition: OnceCell::new(), code: GrowingMap::new(), functions: GrowingMap::new() };
    Kernel(instances.get_or_insert(&TypeId::of::<Key>(), new))
}

/// What a launcher calls.
///
/// # Safety
///
/// `args` must be of the types of the kernel's parameters, and the kernel sound to run with them.
pub unsafe fn launch(kernel: Kernel, launch: &Launch, args: &[Arg]) -> Result<()> {
    // SAFETY: the caller's duties, and the function is of the stream's device.
    unsafe { launch.run(kernel.function(launch.stream.device())?, args) }
}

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

    /// Its code for `target`: from the executable, else from the disk cache, else from the compiler.
    ///
    /// That needs no GPU, and happens once however many threads ask.
    ///
    /// # Errors
    ///
    /// If the kernel is wrong or does not support the target, or the compiler is missing or fails.
    pub fn compile(&self, target: &Target) -> Result<CodeObject> {
        let find = || {
            let program = self.plan(target)?.program;
            family::embedded(*self, &program, target)?.map_or_else(|| family::compiled(*self, &program, target), Ok)
        };
        self.0.code.get_or_insert(target, OnceCell::new).get_or_try_init(find).cloned()
    }

    /// Starts [`compile`](Self::compile) on another thread. A launch meanwhile waits for that.
    pub fn compile_in_background(&self, target: &Target) -> Pending<CodeObject> {
        let (kernel, target) = (*self, target.clone());
        in_background(move || kernel.compile(&target))
    }

    /// Compiles it and loads it on `device` now, rather than at its first launch.
    ///
    /// # Errors
    ///
    /// As [`compile`](Self::compile), or if the driver refuses the code.
    pub fn load(&self, device: &Device) -> Result<()> {
        self.function(device).map(drop)
    }

    /// How many blocks of `threads` threads, with `shared_bytes` of dynamic shared memory, fit on
    /// `device` at a time.
    ///
    /// # Errors
    ///
    /// As [`load`](Self::load), or if such a block could not be launched.
    pub fn occupancy(&self, device: &Device, threads: u32, shared_bytes: usize) -> Result<Occupancy> {
        occupancy::of(self.function(device)?, threads, shared_bytes)
    }

    /// The block size with the best [`occupancy`](Self::occupancy), or the one that it states.
    ///
    /// # Errors
    ///
    /// As [`occupancy`](Self::occupancy).
    pub fn suggest_block(&self, device: &Device, shared_bytes: usize) -> Result<Occupancy> {
        occupancy::best(self.function(device)?, shared_bytes)
    }

    /// The `__device__` or `__constant__` variable `name` that this kernel sees on `device`.
    ///
    /// Kernels from one file with the same options share their variables. An inline kernel has its
    /// own, and so has an instance that `instances(..)` does not list.
    ///
    /// # Errors
    ///
    /// As [`load`](Self::load), or if there is no such variable, or it is not a `T` or an array of
    /// them. Embedded code is checked by size alone, since no compiler may be at hand.
    pub fn global<T: Plain>(&self, device: &Device, name: &str) -> Result<Global<T>> {
        let module = &self.function(device)?.module;
        let global = module.global(name)?;
        if module.code.origin() != Origin::Embedded {
            module::check_variable::<T>(&self.plan(device.target())?.program, name, device.target())?;
        }
        Ok(global)
    }

    fn definition(&self) -> &'static Definition {
        self.0.definition.get_or_init(self.0.define)
    }

    pub(crate) fn plan(&self, target: &Target) -> Result<Plan> {
        self.definition().plan(target)
    }

    #[inline]
    fn function(&self, device: &Device) -> Result<&'static function::Function> {
        self.0.functions.get_or_insert(device, OnceCell::new).get_or_try_init(|| self.make_function(*device))
    }

    #[cold]
    fn make_function(&self, device: Device) -> Result<function::Function> {
        let (name, target) = (self.name(), device.target());
        let Plan { program, convention, block, sites } = self.plan(target)?;
        // On a GPU the only check is that of spans.
        let checked = Settings::shared()?.check && (target.vendor() == Vendor::Cpu || convention == Convention::Spans);
        let program = if checked { program.checked() } else { program };
        let load = |code: CodeObject| {
            let key = blake3::Hasher::new().update(program.source_id().as_bytes()).update(code.bytes()).finalize();
            // SAFETY: a compiler made the code. The map keeps the module for good.
            let new =
                || unsafe { Loaded::new(device, code.clone(), program.options.wave_size(target), &program.map, true) };
            let module = <family::Families as crate::runtime::Part>::get().modules.get_or_make((device, key), new);
            module
                .map(|module| (module, code))
                .map_err(|error| error.reword(|why| format!("cannot load `{name}` on {device}: {why}")))
        };
        let code = match checked {
            true => family::compiled(*self, &program, target).map_err(|error| match error.kind() {
                ErrorKind::NoCompiler => error.reword(|why| format!("{why}. HIPKERN_CHECK=1 cannot use embedded code")),
                _ => error,
            })?,
            false => self.compile(target)?,
        };
        let embedded = code.origin() == Origin::Embedded;
        let (module, code) = match load(code) {
            // A driver may be too old for the compiler that build.rs used.
            Err(refusal) if embedded && Settings::shared()?.jit => {
                log::warn!("{refusal}; compiling it instead of using the embedded code");
                let code = family::compiled(*self, &program, target);
                load(code.map_err(|error| error.reword(|why| format!("{refusal}. Then {why}")))?)?
            }
            loaded => loaded?,
        };
        let symbol = code
            .symbol(&program.entries[0].id())
            .ok_or_else(|| error!(InvalidCodeObject, "the code lacks `{name}`"))?;
        let mut function =
            function::Function::new(&module, symbol, Label { name, sites }, &self.definition().params, convention)?;
        function.block = block;
        Ok(function)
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
