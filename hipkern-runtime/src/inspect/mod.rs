//! Looks inside compiled code, and at what this machine has for making it. None of it needs a GPU.
//!
//! Start from [`Kernel::resources`](crate::Kernel::resources) and [`Kernel::emit`](crate::Kernel::emit),
//! or from the methods of those names of a [`CodeObject`](crate::CodeObject).
//! [`Thread`], [`Access`] and [`Memory`] are the details of a [`Fault`](crate::Fault) that the checker found.
//!
//! ```no_run
//! use hipkern::inspect::Emit;
//!
//! let source = "__global__ void twice(float* x) { x[threadIdx.x] *= 2; }";
//! let code = hipkern::Program::new("twice.hip", source).compile(&"gfx942".parse()?)?;
//! assert_eq!(code.resources()?[0].spills(), Some(0));
//! println!("{}", code.emit(Emit::Isa)?);
//! # Ok::<(), hipkern::Error>(())
//! ```

mod cache;
mod search;
mod system;

pub use cache::{CacheUsage, cache_usage, clear_cache, export_cache};
pub use search::{Found, code_in};
pub use system::{compiler_files, hip_runtime_file, installations};

pub use crate::bind::bindings;
pub use crate::compile::exported::Exported;
pub use crate::emit::Emit;
pub use crate::error::{Access, Memory, MemoryKind, Thread};
pub use crate::locate::{FoundBy, Installation};
pub use crate::object::resources::{Argument, Limiter, Resources, Waves};
