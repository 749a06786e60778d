//! The kinds of text that can be had of compiled code.

use std::fmt;
use std::str::FromStr;

use crate::error::{Error, Result, error};

/// A kind of text about compiled code. See [`CodeObject::emit`](crate::CodeObject::emit).
///
/// ```
/// use hipkern::inspect::Emit;
/// use hipkern::prelude::*;
///
/// let source = "__global__ void scale(float* x, float a) { x[threadIdx.x] *= a; }";
/// let program = Program::new("scale.hip", source).kernel::<(*mut f32, f32)>("scale");
/// let code = program.compile(&"cpu".parse()?)?;
/// assert!(code.emit(Emit::Source)?.contains("x[threadIdx.x] *= a;"));
/// assert_eq!("isa".parse::<Emit>()?, Emit::Isa);
/// # Ok::<(), hipkern::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Emit {
    /// What the compiler was given, followed by the program's own files.
    Source,
    /// LLVM IR after optimisation. It needs ROCm 6 on AMD and clang on the CPU. NVIDIA has none.
    Ir,
    /// The disassembled code on AMD, PTX on NVIDIA, and assembly on the CPU.
    Isa,
    /// The [`Resources`](crate::inspect::Resources) of each kernel. The CPU has none.
    Resources,
}

impl Emit {
    pub(crate) const ALL: [Self; 4] = [Self::Source, Self::Ir, Self::Isa, Self::Resources];

    fn name(self) -> &'static str {
        match self {
            Self::Source => "source",
            Self::Ir => "ir",
            Self::Isa => "isa",
            Self::Resources => "resources",
        }
    }
}

impl fmt::Display for Emit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Emit {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let found = Self::ALL.into_iter().find(|kind| kind.name().eq_ignore_ascii_case(text.trim()));
        found.ok_or_else(|| error!(InvalidInput, "`{text}` is no kind of text; write source, ir, isa or resources"))
    }
}
