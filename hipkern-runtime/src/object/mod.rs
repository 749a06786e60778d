//! Compiled code, and what can be read from it.

mod amd;
mod bundle;
pub(crate) mod container;
mod cubin;
pub(crate) mod elf;
mod fatbin;
mod processors;
mod ptx;
pub(crate) mod resources;
mod unpack;
mod variables;

use std::fmt;
use std::sync::Arc;

use resources::{Argument, Resources};
pub(crate) use variables::Variable;

use crate::abi::Declared;
use crate::error::{Diagnostic, Result, bail, error};
use crate::program::Program;
use crate::target::{Target, Vendor};
use crate::wire::Wire;

/// Code for one target: an AMD code object, a cubin or PTX, or a shared library for the CPU.
///
/// [`Program::compile`] and [`Kernel::compile`](crate::Kernel::compile) make one. So does a file from another compiler:
///
/// ```
/// use hipkern::prelude::*;
/// use hipkern::{CodeObject, Origin};
///
/// let ptx = b".version 7.0\n.target sm_80\n.address_size 64\n.visible .entry idle() { ret; }";
/// let code = CodeObject::from_bytes(ptx, &"sm_90".parse()?)?;
/// assert_eq!((code.target().processor(), code.origin()), ("sm_80", Origin::Prebuilt));
/// assert!(code.is_ptx() && !code.runs_on(&"sm_75".parse::<Target>()?));
/// # Ok::<(), hipkern::Error>(())
/// ```
#[derive(Clone)]
pub struct CodeObject {
    pub(crate) bytes: Arc<[u8]>,
    pub(crate) target: Target,
    pub(crate) origin: Origin,
    /// The id and the symbol of each entry that was checked against a Rust signature.
    pub(crate) symbols: Vec<(String, String)>,
    pub(crate) warnings: Vec<Diagnostic>,
    pub(crate) dependencies: Vec<Dependency>,
    /// Whether it was compiled from other files on disk too.
    pub(crate) has_unknown_dependencies: bool,
    /// For embedded or exported code, what was learnt of its variables.
    pub(crate) declared: Option<Vec<Declared>>,
    /// What it was compiled from, if that is known.
    pub(crate) program: Option<Arc<Program>>,
}

/// The symbol of each kernel, and its parameters if they can be read.
pub(crate) type Signatures = Vec<(String, Result<Vec<Argument>>)>;

/// A place on disk that a compile looked at.
#[derive(Clone)]
pub(crate) struct Dependency {
    pub path: String,
    /// A hash of the file or the folder that was there, if one was.
    pub state: Option<String>,
}

/// An empty state is stored for `None`.
impl Wire for Dependency {
    fn put(&self, out: &mut Vec<u8>) {
        self.path.put(out);
        self.state.clone().unwrap_or_default().put(out);
    }

    fn take(input: &mut &[u8]) -> Option<Self> {
        let (path, state) = <(String, String)>::take(input)?;
        Some(Self { path, state: Some(state).filter(|state| !state.is_empty()) })
    }
}

/// Where a [`CodeObject`] came from.
///
/// [`CodeObject`] has an example.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Origin {
    /// From the executable, where build.rs put it.
    Embedded,
    /// From the file that [`Settings::bundle`](crate::Settings::bundle) names.
    Bundle,
    /// From the disk cache, where this process may have put it.
    Cache,
    /// Straight from the compiler.
    Compiled,
    /// From [`CodeObject::from_bytes`].
    Prebuilt,
}

impl Origin {
    /// Whether the code was compiled for deployment, maybe on another machine.
    pub(crate) fn is_deployed(self) -> bool {
        matches!(self, Self::Embedded | Self::Bundle)
    }
}

impl CodeObject {
    pub(crate) fn new(bytes: &[u8], target: Target, origin: Origin, symbols: Vec<(String, String)>) -> Self {
        Self {
            bytes: bytes.into(),
            target,
            origin,
            symbols,
            warnings: Vec::new(),
            dependencies: Vec::new(),
            has_unknown_dependencies: false,
            declared: None,
            program: None,
        }
    }

    /// Takes the code for `target` from an AMD code object, a hipcc offload bundle, a cubin, PTX or a CUDA fat binary.
    ///
    /// Bundles and fat binaries may be compressed. Of their code, that for the processor itself goes before that for its
    /// family or an earlier GPU, and a cubin before PTX.
    ///
    /// # Errors
    ///
    /// If the bytes are truncated or of another format, unpack to more than 4 GiB, or hold no code that runs on `target`.
    pub fn from_bytes(bytes: &[u8], target: &Target) -> Result<Self> {
        container::best(bytes, target)
    }

    /// The ELF file, or the text of PTX.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Whether it is PTX, which the driver compiles when it is loaded.
    pub fn is_ptx(&self) -> bool {
        self.target.vendor() == Vendor::Nvidia && ptx::text_of(&self.bytes).is_some()
    }

    /// Whether it runs on a device whose target is `device`: as [`Target::runs_on`] says, but PTX also runs on all later
    /// GPUs, unless its target ends in `a` or `f`.
    pub fn runs_on(&self, device: &Target) -> bool {
        serves(&self.target, self.is_ptx(), device)
    }

    /// What it was compiled for.
    pub fn target(&self) -> &Target {
        &self.target
    }

    /// Where it came from.
    pub fn origin(&self) -> Origin {
        self.origin
    }

    /// The compiler's warnings. Embedded code has none, since cargo showed them, nor has a bundle's.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// The symbol of the entry with this id.
    pub(crate) fn symbol(&self, entry_id: &str) -> Option<&str> {
        self.symbols.iter().find(|(id, _)| id == entry_id).map(|(_, symbol)| symbol.as_str())
    }

    /// What the code itself records of each kernel, by name. No compiler is needed.
    pub(crate) fn recorded_resources(&self) -> Result<Vec<Resources>> {
        if self.is_ptx() {
            bail!(Unsupported, "PTX has no registers until it is compiled; inspect a cubin");
        }
        let file = elf::parse(&self.bytes)?;
        let mut found = match self.target.vendor() {
            Vendor::Amd => amd::kernels(&file, &amd::target(&file, None).unwrap_or_else(|_| self.target.clone()))?,
            Vendor::Nvidia => {
                cubin::kernels(&file, &self.target).ok_or_else(|| damaged("its kernels' attributes cannot be read"))?
            }
            Vendor::Cpu => bail!(Unsupported, "code for the CPU records no resources; inspect it for a GPU's arch"),
        };
        found.sort_by(|a, b| (&a.name, &a.symbol).cmp(&(&b.name, &b.symbol)));
        Ok(found)
    }

    /// What the code itself records of its kernels' parameters.
    pub(crate) fn signatures(&self) -> Result<Signatures> {
        match self.target.vendor() {
            Vendor::Amd => amd::signatures(&elf::parse(&self.bytes)?),
            _ if self.is_ptx() => Ok(ptx::parse(&self.bytes)?.kernels),
            _ => {
                Ok(self.recorded_resources()?.into_iter().map(|kernel| (kernel.symbol, Ok(kernel.arguments))).collect())
            }
        }
    }

    /// The compiler that made it, in its own words.
    pub fn compiler(&self) -> Option<String> {
        let signs: [&[u8]; 3] = [b"clang version ", b"Cuda compilation tools", b"GCC: "];
        let find = |sign: &[u8]| {
            let after_sign = |text: &[u8]| Some(text.windows(sign.len()).position(|part| part == sign)? + sign.len());
            let texts = self.bytes.split(|byte| !(b' '..=b'~').contains(byte));
            // The device library may name an earlier version, which made that.
            let signed = texts.filter_map(|text| Some((&text[after_sign(text)?..], text)));
            signed.max().map(|(_, text)| text)
        };
        signs.into_iter().find_map(find).map(|text| String::from_utf8_lossy(text).trim().to_owned())
    }
}

/// Whether code for `target` runs on `device`.
fn serves(target: &Target, is_ptx: bool, device: &Target) -> bool {
    match (target.capability(), device.capability()) {
        (Some((ours, "")), Some((theirs, _))) if is_ptx => ours <= theirs,
        _ => target.runs_on(device),
    }
}

fn damaged(why: impl fmt::Display) -> crate::Error {
    error!(InvalidCodeObject, "the code object is truncated or damaged ({why}); build or copy it again")
}

impl fmt::Debug for CodeObject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("CodeObject");
        fields.field("target", &self.target).field("origin", &self.origin).field("bytes", &self.bytes.len()).finish()
    }
}
