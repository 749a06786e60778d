//! Programs and code objects that are loaded at run time, and their typed functions.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use super::{Arguments, Launch, Occupancy, Signature, Size, occupancy};
use crate::abi::{Convention, Param, Printer, Setting, Slot, Ty};
use crate::compile::compile;
use crate::device::fault::Label;
use crate::device::launchable::Launchable;
use crate::device::module::{Loaded, Sharing};
use crate::device::{Device, Global};
use crate::error::{Result, bail};
use crate::object::CodeObject;
use crate::object::resources::Argument;
use crate::program::{Entry, Language, Program, SourceMap};
use crate::settings::Settings;
use crate::target::Vendor;
use crate::types::Plain;

/// A [`Program`] or a [`CodeObject`], loaded on a device.
///
/// It is unloaded when it and its functions, variables and graphs are gone. The drop that does so
/// waits for its kernels first.
///
/// ```
/// use hipkern::prelude::*;
///
/// type Scale = (*mut f32, f32);
/// let source = "__global__ void scale(float* x, float a) { x[threadIdx.x] *= a; }";
/// let program = Program::new("scale.hip", source).kernel::<Scale>("scale");
///
/// let device = Device::best()?;
/// let scale = Module::new(&device, &program)?.function::<Scale>("scale")?;
/// let stream = device.stream()?;
/// let mut x = stream.upload(&[1.0f32, 2.0])?;
/// unsafe { scale.launch(stream.grid(1).block(2), (&mut x, 3.0))? };
/// assert_eq!(x.to_vec()?, [3.0, 6.0]);
/// # Ok::<(), hipkern::Error>(())
/// ```
#[derive(Clone)]
pub struct Module {
    loaded: Arc<Loaded>,
    /// Its C++ source, if it has one.
    program: Option<Arc<Program>>,
}

fn entry(name: &str, params: Vec<Param>) -> Entry {
    Entry::kernel(name, params, Printer::new(Setting::File))
}

impl Program {
    /// Declares a kernel that [`Module::function`] will ask for, and has the compiler compare it
    /// with the signature `S`. `name` is as C++ writes it, such as `fft::pass<float, 8>`.
    #[must_use]
    pub fn kernel<S: Signature>(mut self, name: &str) -> Self {
        self.entries.push(entry(name, S::params()));
        self.entries = super::family::sorted(self.entries);
        self
    }
}

impl Module {
    /// Loads the code that [`Program::compile`] gives for `device`.
    ///
    /// # Errors
    ///
    /// As [`Program::compile`], or if the driver refuses the code.
    pub fn new(device: &Device, program: &Program) -> Result<Self> {
        let program =
            &*program.with_current_text().map_err(|error| error.of_compile(&program.name, device.target()))?;
        let settings = Settings::shared()?;
        let checked = (settings.check && device.vendor() == Vendor::Cpu).then(|| program.clone().checked());
        let form = checked.as_ref().unwrap_or(program);
        let wave_size = program.options.wave_size(device.target());
        // SAFETY: a compiler or an assembler made the code.
        let load = |code| unsafe { Loaded::new(*device, code, wave_size, &program.map, Sharing::Alone) };
        let code = form.compile(device.target())?;
        let is_deployed = code.origin().is_deployed();
        let loaded = match load(code) {
            // A driver may be too old for the compiler of another machine.
            Err(refusal) if is_deployed && settings.jit => {
                log::warn!("{refusal}; compiling `{}` instead of using the precompiled code", program.name);
                let code = compile(form, device.target(), &settings);
                code.map_err(|failure| failure.error.reword(|why| format!("{refusal}. Then {why}"))).and_then(load)
            }
            loaded => loaded,
        };
        let loaded =
            loaded.map_err(|error| error.reword(|why| format!("cannot load `{}` on {device}: {why}", program.name)))?;
        Ok(Self { loaded, program: (program.language != Language::Assembly).then(|| Arc::new(program.clone())) })
    }

    /// Loads code that was compiled elsewhere for a GPU.
    ///
    /// # Safety
    ///
    /// The code is as a compiler wrote it. [`CodeObject::from_bytes`] checks its structure, but the
    /// driver trusts much more than that.
    ///
    /// # Errors
    ///
    /// If the code is for another target, or the driver refuses it.
    pub unsafe fn from_code(device: &Device, code: &CodeObject) -> Result<Self> {
        if code.target().vendor() == Vendor::Cpu {
            bail!(Unsupported, "code for the CPU does not record its kernels' parameters; use `Module::new`");
        }
        // SAFETY: the caller's duty.
        let loaded =
            unsafe { Loaded::new(*device, code.clone(), device.wave_size(), &SourceMap::default(), Sharing::Alone)? };
        Ok(Self { loaded, program: None })
    }

    /// The code that is loaded.
    pub fn code(&self) -> &CodeObject {
        &self.loaded.code
    }

    /// The kernel `name`, checked against the signature `S`.
    ///
    /// With C++ source, the compiler checks every type: declare the kernel with [`Program::kernel`].
    /// For assembly and prebuilt code, `name` is the symbol, and the code's metadata gives only the
    /// number and the sizes of the parameters and, on AMD, which are pointers.
    ///
    /// # Errors
    ///
    /// If there is no such kernel, or its parameters differ.
    pub fn function<S: Signature>(&self, name: &str) -> Result<Function<S>> {
        let wanted = entry(name, S::params());
        let symbol = match (&self.program, self.code().symbol(&wanted.id())) {
            (Some(_), Some(symbol)) => symbol.to_owned(),
            (Some(program), None) => return self.undeclared(program, wanted),
            (None, _) => check_layout(self.code(), name, &wanted.params).map(|()| name.to_owned())?,
        };
        let label = Label { name: name.to_owned(), sites: Vec::new() };
        let mut function = Launchable::new(&self.loaded, &symbol, label, &wanted.params, Convention::Bare)?;
        if self.program.as_ref().is_some_and(|program| program.options.fast_atomics) {
            function.note_fast_atomics();
        }
        Ok(Function { function, signature: PhantomData })
    }

    /// Says what is wrong with a kernel that the program did not declare so.
    fn undeclared<T>(&self, program: &Program, wanted: Entry) -> Result<T> {
        let (name, asked) = (&wanted.name, Param::list(&wanted.params));
        match program.entries.iter().find(|entry| entry.name == *name) {
            Some(declared) => {
                bail!(SignatureMismatch, "`{name}` has the signature {}, not {asked}", Param::list(&declared.params))
            }
            None => bail!(
                InvalidInput,
                "`{}` does not declare `{name}`; add `.kernel::<{asked}>(\"{name}\")` to the program",
                program.name
            ),
        }
    }

    /// The `__device__` or `__constant__` variable `name`.
    ///
    /// # Errors
    ///
    /// If there is none, or it is not a `T` or an array of them. Without C++ source, only its size
    /// is checked.
    pub fn global<T: Plain>(&self, name: &str) -> Result<Global<T>> {
        self.loaded.global(name)
    }
}

/// Compares `params` with what the code records of the kernel `name`.
fn check_layout(code: &CodeObject, name: &str, params: &[Param]) -> Result<()> {
    let kernels = code.signatures()?;
    let Some((_, real)) = kernels.iter().find(|(symbol, _)| symbol == name) else {
        let names: Vec<_> = kernels.iter().map(|(symbol, _)| symbol.as_str()).take(20).collect();
        bail!(InvalidInput, "the code has no kernel `{name}`; it has: {}", names.join(", "));
    };
    let real = real.as_ref().map_err(Clone::clone)?;
    let fits = |param: &Param, real: &Argument| {
        let slot = param.slots(Convention::Bare)[0];
        let pointer = slot == Slot::Address || matches!(param.ty.in_hip(), Ty::Address(_));
        real.size as usize == param.size_of(slot) && real.pointer.is_none_or(|real| real == pointer)
    };
    let show =
        |real: &Argument| if real.pointer == Some(true) { "a pointer".into() } else { format!("{} bytes", real.size) };
    let difference = match params.iter().zip(real).position(|(param, real)| !fits(param, real)) {
        Some(at) => format!("parameter {} is `{}` in Rust and {} in the code", at + 1, params[at], show(&real[at])),
        None if params.len() != real.len() => {
            format!("Rust has {} parameters and the code has {}", params.len(), real.len())
        }
        None => return Ok(()),
    };
    let (ours, theirs) = (Param::list(params), real.iter().map(show).collect::<Vec<_>>().join(", "));
    bail!(
        SignatureMismatch,
        "the Rust signature of `{name}` differs from the kernel: {difference}\n  Rust: {ours}\n  code: ({theirs})"
    )
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Module").field("device", &self.loaded.device.id()).field("code", self.code()).finish()
    }
}

/// A kernel of a [`Module`], with the parameters `S`. It keeps the module loaded.
///
/// [`Module`] has an example.
pub struct Function<S> {
    function: Launchable,
    signature: PhantomData<fn(S)>,
}

impl<S: Signature> Function<S> {
    /// States the only block size that it works with, as `block = ...` does for `#[hip_kernel]`.
    ///
    /// # Errors
    ///
    /// If it cannot be launched with such blocks.
    pub fn with_block(mut self, threads: impl Size) -> Result<Self> {
        self.function.block = None;
        let block = super::launch::check_block(&self.function, threads.axes().0);
        self.function.block = Some(block.map_err(|why| super::launch::refusal(&self.function, &why))?);
        Ok(self)
    }

    /// Launches it with a tuple of arguments.
    ///
    /// # Safety
    ///
    /// With this launch and these arguments, the kernel touches only memory that it was given, and
    /// writes only through `*mut` parameters.
    ///
    /// # Errors
    ///
    /// If the launch breaks a limit, something is of another device, or the device has failed.
    pub unsafe fn launch(&self, launch: Launch<'_>, mut args: impl Arguments<S>) -> Result<()> {
        let (function, stream) = (&self.function, launch.stream.device());
        if function.device() != stream {
            let (name, device) = (&function.name, function.device().id());
            bail!(
                WrongDevice,
                "`{name}` is loaded on {device}, and the stream is on {}; make a module for each device",
                stream.id()
            );
        }
        // SAFETY: the caller's duty; and the arguments are of the signature that was checked.
        args.with(|args| unsafe { launch.run(function, args) })
    }

    /// As [`Kernel::occupancy`](super::Kernel::occupancy).
    ///
    /// # Errors
    ///
    /// If such a block could not be launched.
    pub fn occupancy(&self, threads: u32, shared_bytes: usize) -> Result<Occupancy> {
        occupancy::of(&self.function, threads, shared_bytes)
    }

    /// As [`Kernel::suggest_block`](super::Kernel::suggest_block).
    ///
    /// # Errors
    ///
    /// If no block can have that much shared memory.
    pub fn suggest_block(&self, shared_bytes: usize) -> Result<Occupancy> {
        occupancy::best(&self.function, shared_bytes)
    }
}

impl<S> fmt::Debug for Function<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Function({} on {})", self.function.name, self.function.device().id())
    }
}
