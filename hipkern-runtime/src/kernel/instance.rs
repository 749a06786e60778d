//! One instance of a kernel, from its definition to what is launched on each device.
//!
//! It lives in a static of the user's crate, so nothing in it has a lock that a `fork` could leave held.

use std::any::TypeId;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use once_cell::race::OnceBox;

use super::definition::{Definition, Plan};
use super::{Kernel, Launch, family};
use crate::abi::Convention;
use crate::device::Device;
use crate::device::arg::Arg;
use crate::device::fault::Label;
use crate::device::feeds::{self, Feeds};
use crate::device::launchable::Launchable;
use crate::device::module::{Loaded, Sharing};
use crate::error::{ErrorKind, Result, bail, error};
use crate::object::CodeObject;
use crate::reading::Readings;
use crate::runtime::Part;
use crate::rust::tiles::Form;
use crate::settings::Settings;
use crate::sync::{GrowingMap, Memo};
use crate::target::{Target, Vendor};

/// How many times a kernel is compiled for one target, for values that change. Its code is never unloaded.
const MOST_BUILDS: usize = 32;

/// What is known of one kernel so far.
#[repr(C)]
pub struct Instance {
    /// A device has one for each build.
    ready: GrowingMap<Device, (Readings, Launchable)>,
    /// A form has several only if a value that the host works out has changed.
    builds: GrowingMap<(Target, Form), Build>,
    define: fn() -> Definition,
    definition: OnceBox<Definition>,
    /// The address of its function's [`Instances`].
    function: usize,
    /// Whether its use of scratch memory has been looked at.
    pub(super) is_looked_at: AtomicBool,
}

/// A kernel for one target, with the values that the host has worked out for it.
pub(crate) struct Build {
    pub plan: Plan,
    pub(super) code: OnceBox<CodeObject>,
}

/// The instances of one `#[hip_kernel]` function. Rust has no generic statics.
pub type Instances = GrowingMap<TypeId, Instance>;

/// The modules of kernels, by their devices, their scopes and a hash of their source and code.
#[derive(Default)]
struct Modules(Memo<(Device, String, blake3::Hash), Arc<Loaded>>);

impl Part for Modules {}

/// The instance with the generic arguments that the type `Key` stands for.
#[inline]
pub fn instance<Key: 'static>(instances: &'static Instances, _: Key, define: fn() -> Definition) -> Kernel {
    Kernel(instances.get_or_insert(&TypeId::of::<Key>(), || Instance::new(instances, define)))
}

/// What a launcher calls.
///
/// # Safety
///
/// `args` must be of the types of the kernel's parameters, and the kernel sound to run with them.
pub unsafe fn launch(kernel: Kernel, launch: &Launch, args: &[Arg]) -> Result<()> {
    // SAFETY: the caller's duties, and the kernel is loaded on the stream's device.
    unsafe { launch.run(kernel.launchable_for(launch.stream.device(), args)?, args) }
}

impl Instance {
    fn new(instances: &Instances, define: fn() -> Definition) -> Self {
        let function = std::ptr::from_ref(instances).addr();
        Self {
            ready: GrowingMap::new(),
            builds: GrowingMap::new(),
            define,
            definition: OnceBox::new(),
            function,
            is_looked_at: AtomicBool::new(false),
        }
    }
}

impl Kernel {
    pub(crate) fn definition(&self) -> &'static Definition {
        self.0.definition.get_or_init(|| Box::new((self.0.define)()))
    }

    /// Its build for `target` and the values that its options have now.
    pub(crate) fn build(&self, target: &Target) -> Result<&'static Build> {
        self.build_as(target, Form::default())
    }

    /// The same, in the form that `args` need.
    pub(super) fn build_for(&self, target: &Target, args: &[Arg]) -> Result<&'static Build> {
        self.build_as(target, feeds::form_of(self.build(target)?.plan.sources(), args))
    }

    pub(crate) fn build_as(&self, target: &Target, form: Form) -> Result<&'static Build> {
        let is_own = |(other, theirs): &(Target, Form)| other == target && *theirs == form;
        let builds = || self.0.builds.iter().filter(|(key, _)| is_own(key)).map(|(_, build)| build);
        let mut what = String::new();
        // Another thread may change a value just as it is read.
        for _ in 0..3 {
            if let Some(build) = builds().find(|build| build.plan.readings.hold()) {
                return Ok(build);
            }
            if let Some(changed) = builds().nth(MOST_BUILDS - 1).and_then(|build| build.plan.readings.changed()) {
                bail!(
                    InvalidInput,
                    "`{}` has been compiled {MOST_BUILDS} times, and {changed} has changed again; pass the value to the kernel",
                    self.name()
                );
            }
            let build = Build { plan: self.definition().plan(target, form)?, code: OnceBox::new() };
            match build.plan.readings.changed() {
                Some(changed) => changed.clone_into(&mut what),
                None => {
                    let serves = |key: &(Target, Form), build: &Build| is_own(key) && build.plan.readings.hold();
                    return Ok(self.0.builds.insert((target.clone(), form), build, serves));
                }
            }
        }
        bail!(InvalidInput, "in `{}`, {what} differs from call to call; pass the value to the kernel", self.name())
    }

    pub(super) fn code(&self, build: &Build, target: &Target) -> Result<CodeObject> {
        let find = || match family::deployed(*self, &build.plan, target)? {
            Some(code) => Ok(code),
            None => family::compiled(*self, &build.plan, target),
        };
        build.code.get_or_try_init(|| find().map(Box::new)).cloned()
    }

    /// Of a kernel with pipelines, it is the form for tensors that lie by rows.
    pub(super) fn launchable(&self, device: &Device) -> Result<&'static Launchable> {
        self.launchable_for(device, &[])
    }

    #[inline]
    pub(super) fn launchable_for(&self, device: &Device, args: &[Arg]) -> Result<&'static Launchable> {
        match self
            .0
            .ready
            .iter()
            .find(|(other, (readings, own))| *other == device && readings.hold() && own.serves(args))
        {
            Some((_, (_, launchable))) => Ok(launchable),
            None => self.make_ready(*device, args),
        }
    }

    #[cold]
    fn make_ready(&self, device: Device, args: &[Arg]) -> Result<&'static Launchable> {
        device.ready()?;
        let mut build = self.build_for(device.target(), args)?;
        let (module, code) = match self.load_module(build, device) {
            // build.rs embeds the usual forms, and one that takes any strides.
            Err(error) if error.kind() == ErrorKind::NoCompiler && !build.plan.sources().is_empty() => {
                build = self.build_as(device.target(), Form::ANY)?;
                self.load_module(build, device).map_err(|_| error)?
            }
            loaded => loaded?,
        };
        let plan = &build.plan;
        // Of a tuned kernel, only the winner matters.
        if !self.definition().is_tuned {
            self.warn_of_scratch(device.target(), args);
        }
        let name = self.name();
        let symbol =
            code.symbol(&plan.entry().id()).ok_or_else(|| error!(InvalidCodeObject, "the code lacks `{name}`"))?;
        let label = Label { name, sites: plan.sites.clone() };
        let mut launchable = Launchable::new(&module, symbol, label, &self.definition().params, plan.convention)?;
        launchable.block = plan.block;
        launchable.is_cooperative = plan.findings.is_cooperative;
        if plan.program.options.fast_atomics {
            launchable.note_fast_atomics();
        }
        launchable.placed_bytes = plan.findings.placed_bytes;
        if device.vendor() == Vendor::Cpu {
            // Its code does not say which of its kernels has which shared memory.
            launchable.raw.static_shared_bytes = launchable.raw.static_shared_bytes.max(plan.findings.static_bytes);
        }
        launchable.limit(plan.findings.limits.clone());
        if let (Some(proof), [_, proved]) = (&plan.findings.proof, &plan.program.entries[..])
            && let Some(symbol) = code.symbol(&proved.id())
            && !Settings::shared()?.check
        {
            launchable.add_proved_form(symbol, proof.clone(), plan.program.options.lanes(device.target()))?;
        }
        if let Some(tiling) = &plan.findings.tiling {
            let level = if tiling.is_slow { log::Level::Warn } else { log::Level::Info };
            tiling.report.iter().for_each(|line| log::log!(level, "`{}` on {}: {line}", self.name(), device.id()));
            let form = feeds::form_of(&tiling.sources, args);
            launchable.add_feeds(Feeds { form, sources: tiling.sources.clone(), maps: tiling.maps.clone() });
        }
        let serves = |other: &Device, (readings, own): &(Readings, Launchable)| {
            *other == device && readings.hold() && own.serves(args)
        };
        Ok(&self.0.ready.insert(device, (plan.readings.clone(), launchable), serves).1)
    }

    fn load_module(&self, build: &Build, device: Device) -> Result<(Arc<Loaded>, CodeObject)> {
        let target = device.target();
        let settings = Settings::shared()?;
        // On a GPU the only check is that of spans.
        if settings.check && (target.vendor() == Vendor::Cpu || build.plan.convention == Convention::Spans) {
            let plan = build.plan.checked();
            let code = family::compiled(*self, &plan, target).map_err(|error| match error.kind() {
                ErrorKind::NoCompiler => {
                    error.reword(|why| format!("HIPKERN_CHECK=1 cannot use embedded code, so unset it. {why}"))
                }
                _ => error,
            })?;
            return self.load_code(&plan, code, device);
        }
        let code = self.code(build, target)?;
        let is_deployed = code.origin().is_deployed();
        match self.load_code(&build.plan, code, device) {
            // A driver may be too old for the compiler that build.rs used.
            Err(refusal) if is_deployed && settings.jit => {
                log::warn!("{refusal}; compiling it instead of using the precompiled code");
                let code = family::compiled(*self, &build.plan, target);
                self.load_code(
                    &build.plan,
                    code.map_err(|error| error.reword(|why| format!("{refusal}. Then {why}")))?,
                    device,
                )
            }
            loaded => loaded,
        }
    }

    fn load_code(&self, plan: &Plan, code: CodeObject, device: Device) -> Result<(Arc<Loaded>, CodeObject)> {
        let recipe = self.definition().recipe(device.target())?;
        let scope = recipe.file_id().unwrap_or_else(|| format!("{:x}", self.0.function));
        let hash = blake3::Hasher::new().update(plan.source_id.as_bytes()).update(code.bytes()).finalize();
        let load = || {
            let sharing = Sharing::Within { scope: scope.clone(), class: recipe.class(&plan.values) };
            let wave_size = plan.program.options.wave_size(device.target());
            // SAFETY: a compiler made the code. The memo keeps the module for good.
            unsafe { Loaded::new(device, code.clone(), wave_size, &plan.program.map, sharing) }
        };
        match Modules::get().0.get_or_make((device, scope.clone(), hash), load) {
            Ok(module) => Ok((module, code)),
            Err(error) => Err(error.reword(|why| format!("cannot load `{}` on {device}: {why}", self.name()))),
        }
    }
}
