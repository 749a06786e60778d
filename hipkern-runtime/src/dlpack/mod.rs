//! Tensors to and from PyTorch, NumPy, CuPy, JAX and others, with no copy.
//!
//! | Python's | Here |
//! |---|---|
//! | `__dlpack_device__()` | [`open`] takes its result, and [`device_code`] gives one |
//! | `stream=` of `__dlpack__` | [`stream_code`] gives one, and [`stream`] takes one |
//! | a capsule's pointer and name | [`Managed`], [`Abi`] |
//! | `from_dlpack`, `__dlpack__` | [`TensorBuffer::from_dlpack`](crate::TensorBuffer::from_dlpack), [`into_dlpack`](crate::TensorBuffer::into_dlpack) |
//!
//! ```
//! use hipkern::prelude::*;
//! use hipkern::TensorBuffer;
//! use hipkern::dlpack::{Abi, Managed};
//!
//! let device = Device::best()?;
//! let producer = device.stream()?;
//! let consumer = std::sync::Arc::new(device.stream()?);
//! let sent = TensorBuffer::new(producer.upload(&[1.0f32, 2.0, 3.0])?, [3, 1])?;
//! let pointer = sent.into_dlpack(consumer.clone(), Abi::Versioned)?.into_raw();
//!
//! // SAFETY: it was made for that stream, and is taken once.
//! let managed = unsafe { Managed::from_raw(pointer, Abi::Versioned) };
//! assert!(managed.holds::<f32>());
//! let taken = TensorBuffer::<f32, 2>::from_dlpack(&consumer, managed)?;
//! assert_eq!((taken.shape(), taken.view()?.to_vec()?), ([3, 1], vec![1.0, 2.0, 3.0]));
//! # Ok::<(), hipkern::Error>(())
//! ```

mod abi;
mod element;
mod export;
mod import;

use std::ffi::{CStr, c_void};
use std::fmt;
use std::ptr::NonNull;

pub use element::Element;

use crate::device::{Device, Stream};
use crate::error::{Result, bail};
use crate::target::Vendor;

/// Which struct a [`Managed`] points to. The [module](self) has an example.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Abi {
    /// `DLManagedTensor`, which cannot say that it is read-only.
    Legacy,
    /// `DLManagedTensorVersioned`, of version 1.
    Versioned,
}

impl Abi {
    /// The name of a Python capsule that holds one.
    pub const fn capsule_name(self) -> &'static CStr {
        match self {
            Self::Legacy => c"dltensor",
            Self::Versioned => c"dltensor_versioned",
        }
    }

    /// The name that the capsule gets when its tensor is taken.
    pub const fn used_name(self) -> &'static CStr {
        match self {
            Self::Legacy => c"used_dltensor",
            Self::Versioned => c"used_dltensor_versioned",
        }
    }
}

/// A tensor on its way between two libraries. Dropping it calls its deleter. The [module](self) has an example.
pub struct Managed {
    pointer: NonNull<c_void>,
    abi: Abi,
    is_stream_ordered: bool,
}

// SAFETY: DLPack has a deleter take the locks that it needs, and nothing else is written.
unsafe impl Send for Managed {}

impl Managed {
    /// Takes over a producer's tensor.
    ///
    /// # Safety
    ///
    /// - `pointer` leads to a valid struct of that `abi`, whose deleter nobody else calls. Any thread may call it.
    /// - The elements are initialised by the end of the work now on the stream that it will be imported on. In Python,
    ///   pass that stream's [`stream_code`] to `__dlpack__`.
    /// - While the imported tensor lives, others use its memory only in ways that are ordered against hipkern's work.
    pub unsafe fn from_raw(pointer: NonNull<c_void>, abi: Abi) -> Self {
        Self { pointer, abi, is_stream_ordered: false }
    }

    /// Has it given back as soon as its import is dropped, where that was used only on the stream of the import.
    ///
    /// That saves an event, and keeps the producer's memory from piling up while the host runs ahead.
    ///
    /// # Safety
    ///
    /// The producer reuses the memory only after the work that is on that stream by then. PyTorch does so for the stream
    /// on which it made the tensor, and for those of `record_stream`.
    #[must_use]
    pub unsafe fn stream_ordered(mut self) -> Self {
        self.is_stream_ordered = true;
        self
    }

    /// Its pointer, whose deleter the caller must see to.
    #[must_use]
    pub fn into_raw(self) -> NonNull<c_void> {
        std::mem::ManuallyDrop::new(self).pointer
    }

    /// Whether its elements are `T`s.
    pub fn holds<T: Element>(&self) -> bool {
        self.tensor().is_ok_and(|(tensor, _)| tensor.ty == T::TYPE)
    }

    /// Its description, and its flags.
    fn tensor(&self) -> Result<(&abi::Tensor, u64)> {
        // SAFETY: it is a struct of its ABI. Only the version is read, until that is known.
        unsafe {
            if self.abi == Abi::Legacy {
                return Ok((&self.pointer.cast::<abi::Legacy>().as_ref().tensor, 0));
            }
            let [major, minor] = self.pointer.cast::<[u32; 2]>().read();
            if major != abi::VERSION[0] {
                bail!(Unsupported, "the tensor is of DLPack {major}.{minor}; ask for `max_version=(1, 1)`");
            }
            let whole = self.pointer.cast::<abi::Versioned>().as_ref();
            Ok((&whole.tensor, whole.flags))
        }
    }
}

impl Drop for Managed {
    fn drop(&mut self) {
        let pointer = self.pointer.as_ptr();
        // SAFETY: every version has its deleter there, and this is the one call of it.
        unsafe {
            let deleter = match self.abi {
                Abi::Legacy => (*pointer.cast::<abi::Legacy>()).deleter,
                Abi::Versioned => (*pointer.cast::<abi::Versioned>()).deleter,
            };
            deleter.inspect(|deleter| deleter(pointer));
        }
    }
}

impl fmt::Debug for Managed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Managed").field("pointer", &self.pointer).field("abi", &self.abi).finish()
    }
}

/// The type and the number of `device`, as `__dlpack_device__` gives them.
pub fn device_code(device: &Device) -> (i32, i32) {
    let number = device.id().split([':', '@']).nth(1).and_then(|number| number.parse().ok()).unwrap_or(0);
    match device.vendor() {
        Vendor::Amd => (abi::ROCM, number),
        Vendor::Nvidia => (abi::CUDA, number),
        Vendor::Cpu => (abi::CPU, 0),
    }
}

/// The device that has such a code.
///
/// # Errors
///
/// If hipkern has no devices of that type, or as for [`Device::open`].
pub fn open((kind, number): (i32, i32)) -> Result<Device> {
    match kind {
        abi::CPU => Device::open("cpu"),
        abi::CUDA | abi::CUDA_MANAGED => Device::open(&format!("nvidia:{number}")),
        abi::ROCM => Device::open(&format!("amd:{number}")),
        _ => bail!(
            Unsupported,
            "the tensor is on a device of DLPack's type {kind}; move it to a GPU, or to plain host memory"
        ),
    }
}

/// What a consumer that will use `stream` passes to `__dlpack__`. On the CPU that is `None`.
///
/// # Errors
///
/// Inside a capture.
pub fn stream_code(stream: &Stream) -> Result<Option<isize>> {
    Ok(match stream.device().vendor() {
        Vendor::Cpu => None,
        Vendor::Nvidia => Some((stream.as_raw()?.expose_provenance() as isize).max(1)),
        Vendor::Amd => Some(stream.as_raw()?.expose_provenance() as isize),
    })
}

/// The stream of a consumer that has passed `code` to `__dlpack__`. `None` and -1 give the default one.
///
/// # Safety
///
/// A handle is that of a stream of `device`, and is live until the result and every tensor exported for it are dropped.
///
/// # Errors
///
/// For a code that DLPack forbids on that device, and for CUDA's stream of each thread, since any thread may drop a tensor.
pub unsafe fn stream(device: &Device, code: Option<isize>) -> Result<Stream> {
    let handle = match (device.vendor(), code) {
        (Vendor::Cpu, None | Some(-1)) => return device.stream(),
        (_, None | Some(-1)) | (Vendor::Nvidia, Some(1)) | (Vendor::Amd, Some(0)) => 0,
        (Vendor::Amd | Vendor::Nvidia, Some(handle @ 3..)) => handle as usize,
        (_, Some(code)) => bail!(InvalidInput, "{code} names no stream that {} can use; pass `None`", device.id()),
    };
    // SAFETY: the caller's duty.
    unsafe { Stream::from_raw(device, std::ptr::with_exposed_provenance_mut(handle)) }
}
