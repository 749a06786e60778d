//! GPU kernels from Rust, with typed launchers, on AMD, NVIDIA and the CPU.
//!
//! ```
//! use hipkern::prelude::*;
//!
//! #[hip_kernel]
//! fn scale(a: f32, y: &mut [f32]) {
//!     let i = gpu::index();
//!     if i < y.len() { y[i] *= a; }
//! }
//!
//! #[hip_kernel]
//! unsafe fn saxpy(a: f32, x: &[f32], y: &mut [f32]) {
//!     hip!(r#"
//!         size_t i = blockIdx.x * (size_t)blockDim.x + threadIdx.x;
//!         if (i < y.size()) y[i] = a * x[i] + y[i];
//!     "#)
//! }
//!
//! fn main() -> hipkern::Result<()> {
//!     let stream = Device::best()?.stream()?;
//!     let x = stream.upload(&[1.0f32; 1000])?;
//!     let mut y = stream.zeros::<f32>(1000)?;
//!     // SAFETY: `x` is as long as `y`.
//!     unsafe { saxpy(stream.over(1000), 2.0, &x, &mut y)? };
//!     scale(stream.over(1000), 0.5, &mut y)?;
//!     assert_eq!(y.to_vec()?, [1.0; 1000]);
//!     Ok(())
//! }
//! ```
//!
//! | To | See |
//! |---|---|
//! | write a kernel, or bind one in a file | [`hip_kernel`], [`DeviceType`](macro@DeviceType) |
//! | write its body in Rust | [`gpu`], [`hip_device`], [`Float`], [`Int`] |
//! | choose a device and move data | [`Device`], [`Stream`], [`Buffer`], [`PinnedBuffer`], [`ManagedBuffer`] |
//! | run as one of many ranks | [`Device::for_local_rank`], [`Stream::copy_tensor`], [`NamedRange`] |
//! | launch and replay | [`Launch`], [`Event`], [`Graph`] |
//! | time, profile and tune | [`Stream::bench`], [`Stream::profile`], [`tuning`] |
//! | compile ahead of time | [`build::Precompile`], [`Kernel`], [`Device::warm_up`] |
//! | compile text made at run time, or load a binary | [`Program`], [`CodeObject`], [`Module`] |
//! | see registers, spills and ISA | [`inspect`], [`Kernel::resources`], [`Kernel::emit`] |
//! | find races and stray accesses without a GPU | [`Settings::check`], [`Fault`] |
//! | exchange tensors with Python | [`dlpack`], [`TensorBuffer`] |
//! | configure the compiler and its cache | [`Settings`] |
//!
//! The features `num-complex`, `glam`, `ndarray` and `bytemuck` add those crates' types. `compressed` reads compressed binaries.

/// Makes a function a kernel, and replaces it with its launcher.
///
/// The launcher has the function's name, visibility, docs and generics, takes a [`Launch`] ahead of
/// the other arguments, and returns [`Result<()>`](Result). `name::kernel()` gives the [`Kernel`].
///
/// The body is Rust, which [`gpu`] and [`hip_device`] go with, or one [`hip!`] with C++ inside.
///
/// | Parameter | The launcher takes | A `hip!` body sees | A `file` kernel gets |
/// |---|---|---|---|
/// | `T` | `T` | `T` | `T` |
/// | `&[T]` | `&` a [`DeviceSlice`] | a span of `const T`, `__restrict__` | `const T*` |
/// | `&mut [T]` | `&mut` a [`DeviceSliceMut`] | a span of `T` | `T*` |
/// | `Option<&[T]>`, `Option<&mut [T]>` | an `Option` of those | a span, null for `None` | a pointer, null for `None` |
/// | `*const T`, `*mut T` | as for a slice, or a [`DevicePtr`] | a pointer | a pointer |
/// | [`gpu::Tensor`], [`gpu::TensorMut`] | that | a tensor, with `t(y, x)` | |
///
/// A span has `[]`, `size()` and `data()`, and converts to a pointer. A parameter whose name is a
/// C++ keyword gets a trailing `_`. A Rust body takes no raw pointers. It also takes `&T` and `&mut T` for one
/// element, and arrays and structs of slices.
///
/// | Option | Meaning |
/// |---|---|
/// | `file = "kernels/add.hip"` | The kernel is in this file, from the package's root. The function has no body. |
/// | `name = "ns::add<{T}, {N}>"` | Its C++ name there. `{T}` is a generic argument, and `{T:rust}` its Rust name. |
/// | `instances(<f32, 4>, <f16, 8>)` | The instances of a generic kernel to precompile and warm up. |
/// | `preamble = r#".."#` | C++ that goes ahead of the kernel, such as helper functions. |
/// | `includes("common.h", "<lib/x.h>")` | Headers that go ahead of that. |
/// | `include_dirs("kernels/include")` | Folders to search. Files in relative ones are embedded. |
/// | `defines(TILE = 16, FAST)` | Macros. A value is a Rust expression: a number, a `bool` or a string of C++. It is evaluated at each launch. |
/// | `std = "c++20"` | The language level, `c++17` if not given. |
/// | `contract` | In a Rust body, `a * b + c` in one expression is rounded once, as by `mul_add`. Nothing is reordered, and every device gives the same bits. |
/// | `fast_math`, `fast_atomics` | See [`Program::fast_math`] and [`Program::fast_atomics`]. |
/// | `flags("-x")` | Arguments for the compiler. They suit one vendor, so put them in a `variant`. |
/// | `block = 256`, `block = (16, 16)` | The only block that it may be launched with. |
/// | `elementwise` | The Rust body sees one element of each `&T` and `&mut T`. The launcher takes a [`Stream`], and [`Elements`] for those. |
/// | `tune(BLOCK = [64, 256])` | Values for const generics. `name::tuned(closure, ..)` launches the fastest of `name::candidates()`. See [`tuning`]. |
/// | `wave = 32` | The lanes that it needs in a wave. |
/// | `resident = 3` | For a Rust body with a `block`: the compiler keeps to so few registers that a multiprocessor holds that many blocks, and spills if it must. |
/// | `budget(spills = 0, vgprs = 64)` | The most `vgprs`, `sgprs`, `spills`, and bytes of `scratch` and `lds`, and the least `waves` per SIMD. See [`Kernel::check_budget`]. |
/// | `variant("gfx11*", "sm_90", ..)` | Other options for these targets, also a `file` or a `body = r#".."#`. Values replace, and lists add. The first match wins, so a last `variant("*", ..)` has the rest. |
/// | `archs("gfx9*")` | The targets that get the kernel itself when no variant matches. All, if not given. |
/// | `handle = Name` | Another name for the struct that has `kernel()`, where the function's would clash. |
/// | `crate = path` | The path of this crate, if it is re-exported. |
pub use hipkern_macros::hip_kernel;

/// Lets Rust bodies call a function or the methods of an `impl` or a trait, or use a struct or an enum.
///
/// It stays an ordinary function on the host. On the `impl` of an operator's trait, it gives the
/// device that operator. A trait of your own needs it on the trait and on each `impl`, and can have
/// default methods and constants. The standard library's other traits cannot have it.
///
/// A free function comes with a hidden struct of its name, so no module or type beside it can have that name.
///
/// ```
/// use hipkern::prelude::*;
///
/// #[hip_device]
/// fn sigmoid<T: Float>(x: T) -> T {
///     (T::ONE + (-x).exp()).recip()
/// }
///
/// /// A `hip!` body reaches any builtin. It panics on the host.
/// #[hip_device]
/// fn fast_exp(x: f32) -> f32 {
///     unsafe { hip!("return __expf(x);") }
/// }
///
/// #[hip_kernel]
/// fn activate(y: &mut [f32]) {
///     for i in gpu::grid_stride(y.len()) {
///         y[i] = sigmoid(fast_exp(y[i]));
///     }
/// }
///
/// assert_eq!(sigmoid(0.0), 0.5);
/// ```
///
/// On a struct or an enum, it goes above the `#[derive(..)]`. Its options are `crate = path`, as for [`hip_kernel`], and
/// on a struct of slices and values `host = Name`, which names the struct that a launcher takes in its place.
pub use hipkern_macros::hip_device;

/// Gives a `#[repr(C)]` struct a counterpart in C++, so that kernels can take it by value and in buffers.
///
/// An inline kernel knows it by the struct's Rust name. For a `file` kernel, the fields'
/// names, types and offsets are compared with those of the file's own struct.
///
/// `#[device_type(name = "..")]` on a field gives its name in C++. On the struct, it names a struct
/// that the C++ source defines itself, to use instead of a generated one.
///
/// A `#[repr(transparent)]` struct is its field on the device. An enum without fields that has an
/// integer `repr` is that integer, and is passed by value only. One with fields needs `#[repr(C)]` or an integer
/// `repr`, and only a Rust body can take it.
pub use hipkern_macros::DeviceType;

/// Embeds the code that build.rs precompiled, in a crate that has no `#[hip_kernel]` of its own.
///
/// In a `staticlib`, put it in the module of an exported function, or the C linker leaves it out.
pub use hipkern_macros::embed;

/// The HIP C++ body of a [`hip_kernel`] function: one string, or a constant that is one.
///
/// It needs an `unsafe fn`, or an `unsafe` block by which the author vouches for every launch.
#[macro_export]
macro_rules! hip {
    ($($text:tt)*) => {
        ::core::compile_error!("`hip!` must be the whole body of a function with `#[hip_kernel]` or `#[hip_device]`")
    };
}

#[doc(inline)]
pub use hipkern_runtime::*;

/// What most programs need: `use hipkern::prelude::*;`.
pub mod prelude {
    #[doc(no_inline)]
    pub use crate::{
        Buffer, Device, DevicePtr, DeviceType, Float, Int, Module, Number, Plain, Program, Stream, Target, bf16, f16,
        gpu, hip, hip_device, hip_kernel,
    };
}

/// Runs the examples in the README and the manual.
#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../README.md")]
    struct Readme;
    #[doc = include_str!("../docs/kernels.md")]
    struct Kernels;
    #[doc = include_str!("../docs/rust-kernels.md")]
    struct RustKernels;
    #[doc = include_str!("../docs/existing-kernels.md")]
    struct ExistingKernels;
    #[doc = include_str!("../docs/speed.md")]
    struct Speed;
    #[doc = include_str!("../docs/tiles.md")]
    struct Tiles;
    #[doc = include_str!("../docs/tutorial.md")]
    struct Tutorial;
    #[doc = include_str!("../docs/clusters.md")]
    struct Clusters;
    #[doc = include_str!("../docs/ecosystem.md")]
    struct Ecosystem;
    #[doc = include_str!("../docs/streams.md")]
    struct Streams;
}
