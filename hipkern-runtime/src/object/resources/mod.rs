//! What a compiled kernel uses of a GPU.

pub(crate) mod budget;
mod demangle;
mod waves;

use std::fmt;

pub(super) use demangle::demangle;
pub(super) use waves::Hardware;
pub use waves::{Limiter, Waves};

use crate::target::Target;

/// What one compiled kernel uses. `Display` gives a report.
///
/// A field is `None` where the vendor has no such thing, or its code does not record it.
///
/// This needs hipRTC, and no GPU:
///
/// ```no_run
/// use hipkern::prelude::*;
///
/// let source = "__global__ void scale(float* x, float a) { x[threadIdx.x] *= a; }";
/// let used = &Program::new("scale.hip", source).compile(&"gfx942".parse()?)?.resources()?[0];
/// println!("{used}");
/// assert_eq!((used.wave_size, used.shared_bytes, used.spills()), (64, 0, Some(0)));
/// let a = used.arguments[1];
/// assert_eq!((a.offset, a.size, a.pointer), (8, 4, Some(false)));
/// # Ok::<(), hipkern::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Resources {
    /// The kernel's name for people.
    pub name: String,
    /// Its name in the code.
    pub symbol: String,
    /// What it was compiled for, with any features.
    pub target: Target,
    /// Its explicit C++ parameters. A slice of an inline kernel is two: a pointer and a length.
    pub arguments: Vec<Argument>,
    /// The vector registers of a thread. From gfx90a on, CDNA counts its AGPRs among them.
    pub vgprs: u32,
    /// The accumulation registers of a thread.
    pub agprs: Option<u32>,
    /// The scalar registers of a wave.
    pub sgprs: Option<u32>,
    /// The vector registers that did not fit. On NVIDIA they show only in `scratch_bytes`.
    pub vgpr_spills: Option<u32>,
    /// The scalar registers that did not fit.
    pub sgpr_spills: Option<u32>,
    /// The static shared memory (LDS) of a block.
    pub shared_bytes: u32,
    /// The private memory of a thread: spills, and local arrays that could not be registers.
    pub scratch_bytes: u32,
    /// Whether it needs more than `scratch_bytes`, by an amount that the compiler cannot know.
    pub dynamic_stack: bool,
    /// The lanes in a wave.
    pub wave_size: u32,
    /// The most threads in a block.
    pub max_block: u32,
    /// The waves that a SIMD holds with blocks of `max_block` and no dynamic shared memory.
    /// `None` for a processor that is newer than this library.
    pub waves: Option<Waves>,
    /// Whether it calls the host, as `printf` does, and so cannot be launched without PCIe atomics.
    pub needs_pcie_atomics: bool,
    /// Whether a float atomic is a compare-and-swap loop. Known on AMD, where comgr is installed.
    pub float_cas_loop: Option<bool>,
}

/// One parameter of a compiled kernel.
///
/// [`Resources`] has an example.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Argument {
    /// Where it starts among the arguments, in bytes.
    pub offset: u32,
    /// Its size in bytes.
    pub size: u32,
    /// Whether it is a pointer. NVIDIA's code does not say.
    pub pointer: Option<bool>,
}

impl Resources {
    /// With so many `bytes` of dynamic shared memory. Only NVIDIA's kernels have a part of theirs moved there.
    pub(crate) fn with_more_shared(mut self, bytes: u32, target: &crate::target::Target) -> Self {
        self.shared_bytes += bytes;
        let hardware = target.capability().and_then(|(capability, _)| Hardware::nvidia(capability));
        self.waves = hardware.map(|hardware| hardware.waves(&self)).or(self.waves);
        self
    }

    /// The registers of both kinds that did not fit, where the code records them.
    pub fn spills(&self) -> Option<u32> {
        Some(self.vgpr_spills?.saturating_add(self.sgpr_spills?))
    }

    /// What its author should know, each as a sentence that says what to do.
    pub fn notes(&self) -> Vec<&'static str> {
        let notes = [
            (
                self.spills().is_some_and(|spills| spills > 0),
                "it spills registers; a smaller `block` or `__launch_bounds__` gives each thread more",
            ),
            (self.dynamic_stack, "its stack has no known bound; avoid recursion and function pointers"),
            (
                self.needs_pcie_atomics,
                "it calls the host (printf, malloc or -O0), which needs PCIe atomics; \
                 for printf, the flag -mprintf-kind=buffered avoids that",
            ),
            (
                self.float_cas_loop == Some(true),
                "a float atomic is a compare-and-swap loop; `fast_atomics` uses the GPU's instruction where it has one",
            ),
        ];
        notes.into_iter().filter(|(holds, _)| *holds).map(|(_, note)| note).collect()
    }
}

impl fmt::Display for Argument {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.pointer {
            Some(true) => write!(f, "pointer at {}", self.offset),
            _ => write!(f, "{} B at {}", self.size, self.offset),
        }
    }
}

impl fmt::Display for Resources {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = |value: Option<u32>| value.map(|value| value.to_string());
        let arguments = self.arguments.iter().map(Argument::to_string).collect::<Vec<_>>().join(", ");
        let rows = [
            ("symbol", Some(self.symbol.clone())),
            ("arguments", Some(if arguments.is_empty() { "none".into() } else { arguments })),
            ("VGPRs", text(Some(self.vgprs))),
            ("AGPRs", text(self.agprs)),
            ("SGPRs", text(self.sgprs)),
            ("VGPR spills", text(self.vgpr_spills)),
            ("SGPR spills", text(self.sgpr_spills)),
            ("LDS", Some(format!("{} B", self.shared_bytes))),
            ("scratch", Some(format!("{} B", self.scratch_bytes))),
            ("wave size", text(Some(self.wave_size))),
            ("largest block", text(Some(self.max_block))),
            ("waves per SIMD", self.waves.map(|waves| waves.to_string())),
        ];
        write!(f, "{} for {}", self.name, self.target)?;
        for (label, value) in rows {
            value.iter().try_for_each(|value| write!(f, "\n  {label:<16}{value}"))?;
        }
        self.notes().iter().try_for_each(|note| write!(f, "\n  note: {note}"))
    }
}
