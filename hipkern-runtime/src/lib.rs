//! The runtime of hipkern. Use it through the `hipkern` crate, which also has the macros.
//!
//! Data goes one way: kernel, program, code object, module, launch. ARCHITECTURE.md has the map.

#[cfg(not(all(target_pointer_width = "64", target_endian = "little")))]
compile_error!("hipkern needs a 64-bit little-endian host, since kernels share its data layout");

mod abi;
mod bind;
pub mod build;
mod compile;
mod device;
pub mod dlpack;
mod driver;
mod emit;
mod error;
mod files;
#[macro_use]
pub mod gpu;
pub mod inspect;
mod kernel;
mod locate;
mod object;
mod program;
mod ranges;
mod reading;
mod runtime;
mod rust;
mod settings;
mod sync;
mod target;
mod tensor;
pub mod tuning;
mod types;
mod wire;

pub use compile::Pending;
pub use device::{
    Advice, AsDevicePtr, AsDevicePtrMut, Bench, Buffer, Device, DeviceSlice, DeviceSliceMut, Elements, ElementsMut,
    Event, Finished, Global, Graph, ManagedBuffer, MemoryInfo, NotRegistered, PinnedBuffer, PinnedRead, PinnedWrite,
    Priority, Profile, ProfileRow, Stream, Timing, View, ViewMut,
};
pub use driver::Limits;
pub use error::{Diagnostic, Error, ErrorKind, Fault, FaultKind, Location, Result, Severity};
pub use gpu::{Float, Int, Number, fp8};
pub use half::{bf16, f16};
pub use kernel::{Arguments, Function, Kernel, Launch, Module, Occupancy, Progress, Signature, Size, kernels};
pub use object::{CodeObject, Origin};
pub use program::Program;
pub use ranges::NamedRange;
pub use settings::{Settings, TileInstructions};
pub use target::{Target, Vendor};
pub use tensor::TensorBuffer;
#[cfg(feature = "bytemuck")]
pub use types::Opaque;
pub use types::{DevicePtr, DeviceType, Plain, vector};

/// What the macros' output uses. It changes without notice.
#[doc(hidden)]
pub mod __private {
    pub use inventory;

    pub use crate::abi::{DefineValue, Field, Form, Param, Passing, Scalar, Struct};
    pub use crate::compile::embedded::ArchiveEntry;
    pub use crate::device::arg::Arg;
    pub use crate::kernel::bundle::{Args, Bundle, Passed};
    pub use crate::kernel::definition::{Definition, Generic};
    pub use crate::kernel::elementwise::{Operand, Walk};
    pub use crate::kernel::instance::{Instances, instance, launch};
    pub use crate::kernel::recipe::{Body, Recipe, Text};
    pub use crate::kernel::registry::{Anchor, Anchors, KernelEntry};
    pub use crate::kernel::size::axes;
    pub use crate::kernel::tune::{Tuners, tuner};
    pub use crate::object::resources::budget::Budget;
    pub use crate::reading::Given;
    pub use crate::types::{memory_param, value_param};

    /// What the translation of a Rust body uses.
    pub mod rust {
        pub use crate::abi::{Record, Shape, Ty};
        pub use crate::gpu::imported;
        pub use crate::gpu::standard::Standard;
        pub use crate::rust::callables::{Held, NoTwin};
        pub use crate::rust::function::{
            Called, Callee, Code, Helper, Hole, Profile, Rival, Routine, enum_equality, identity,
        };
        pub use crate::rust::missing::{HostFunction, MethodOnDevice};
        pub use crate::rust::parts::{Cloned, Comparison, by_parts};
        pub use crate::rust::rivals::{ByMut, ByRef, ByValue, Takes};
        pub use crate::rust::slot::{OnlyRead, Slot, Tag, any, attempt, batch, leads_to, same};
        pub use crate::rust::traits::{
            Indexed, IndexedMut, Iterable, Names, Operator, Printable, Scalar, add_names, is_standard,
        };
        pub use crate::types::{Concrete, Value};
        pub use typeid::of as type_id;

        /// The traits that hold the twins of the standard library's methods.
        pub mod twins {
            pub use crate::gpu::twins::*;
            pub use crate::rust::callables::Constructed as _;
            pub use crate::rust::missing::{MarkedFunction as _, PassedHeld as _, Reported as _};
            pub use crate::rust::rivals::{OtherSteps as _, Parameter as _};
            pub use crate::rust::slot::Overloaded as _;
        }

        /// The macros that a body may use. One of the user's with such a name is ambiguous with these.
        pub mod macros {
            pub use std::prelude::v1::{Clone, Debug, PartialEq, PartialOrd};
            pub use std::{assert, assert_eq, assert_ne, debug_assert, debug_assert_eq, debug_assert_ne};
            pub use std::{matches, panic, print, println, todo, unimplemented, unreachable};
        }
    }
}
