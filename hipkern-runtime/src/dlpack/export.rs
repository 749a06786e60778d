//! Gives a tensor to another library.

use std::borrow::Borrow;
use std::ffi::c_void;
use std::ptr::{NonNull, null_mut};

use super::{Abi, Element, Managed, abi, device_code};
use crate::device::Stream;
use crate::error::{Result, bail};
use crate::target::Vendor;
use crate::tensor::TensorBuffer;

/// What a consumer gets the address of.
#[repr(C)]
struct Exported<Head, Kept> {
    head: Head,
    _kept: Kept,
}

/// # Safety
///
/// `pointer` must come from [`leak`] with these types, and be used no more.
unsafe extern "C" fn delete<Head, Kept>(pointer: *mut c_void) {
    // SAFETY: the caller's duty.
    drop(unsafe { Box::from_raw(pointer.cast::<Exported<Head, Kept>>()) });
}

fn leak<Head, Kept: Send + 'static>(kept: Kept, head: impl FnOnce(abi::Deleter) -> Head) -> NonNull<c_void> {
    NonNull::from(Box::leak(Box::new(Exported { head: head(Some(delete::<Head, Kept>)), _kept: kept }))).cast()
}

impl<T: Element, const N: usize> TensorBuffer<T, N> {
    /// Gives it away, with no copy. [`dlpack`](crate::dlpack) has an example.
    ///
    /// Later work on the `consumer`'s stream, which it keeps, follows all work on it so far. When its deleter is called, the memory is
    /// freed after what is on that stream then. A GPU's host never waits. On the CPU this waits for the work on it.
    ///
    /// # Errors
    ///
    /// If the stream is of another device or in a capture, if the elements come from a fault that is known by then, or if
    /// it is read-only and `abi` cannot say so.
    pub fn into_dlpack(self, consumer: impl Borrow<Stream> + Send + 'static, abi: Abi) -> Result<Managed> {
        let Self { mut buffer, layout, is_read_only } = self;
        if is_read_only && abi == Abi::Legacy {
            bail!(Unsupported, "the tensor is read-only, which the old DLPack cannot say; pass `max_version=(1, 1)`");
        }
        let stream = consumer.borrow();
        if stream.is_capturing() {
            bail!(Unsupported, "cannot export a tensor inside a capture, where nothing runs yet; do it after a replay");
        } else if stream.device().vendor() == Vendor::Cpu {
            buffer.as_ptr_on(stream).and(buffer.as_mut_ptr_on(stream))?;
            stream.synchronize()?;
        }
        // A write alone would count as mending a fault.
        let mut address = buffer.as_ptr_on(stream)?;
        if !is_read_only {
            address = buffer.as_mut_ptr_on(stream)?;
        }
        let axes = Vec::from_iter(layout.shape.into_iter().chain(layout.strides).map(|number| number as i64));
        let tensor = abi::Tensor {
            data: if buffer.is_empty() {
                null_mut()
            } else {
                std::ptr::with_exposed_provenance_mut(address.address() as usize)
            },
            device: device_code(buffer.device()).into(),
            axes: N as i32,
            ty: T::TYPE,
            shape: axes.as_ptr(),
            strides: axes[N..].as_ptr(),
            byte_offset: 0,
        };
        // The buffer goes first, while its stream still stands for the consumer's.
        let kept = (buffer, consumer, axes);
        let context = null_mut();
        let flags = if is_read_only { abi::READ_ONLY } else { 0 };
        let pointer = match abi {
            Abi::Legacy => leak(kept, |deleter| abi::Legacy { tensor, context, deleter }),
            Abi::Versioned => {
                leak(kept, |deleter| abi::Versioned { version: abi::VERSION, context, deleter, flags, tensor })
            }
        };
        Ok(Managed { pointer, abi, is_stream_ordered: false })
    }
}
