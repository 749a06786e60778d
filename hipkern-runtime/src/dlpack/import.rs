//! Takes another library's tensor.

use super::{Element, Managed, abi, device_code};
use crate::device::{Buffer, Stream};
use crate::error::{Result, bail};
use crate::tensor::TensorBuffer;
use crate::tensor::layout::Layout;
use crate::types::DevicePtr;

/// # Safety
///
/// `tensor` must be valid, and have `N` axes.
unsafe fn layout_of<const N: usize>(tensor: &abi::Tensor) -> Result<Layout<N>> {
    // SAFETY: the caller's duty.
    let (sizes, steps) =
        unsafe { (tensor.shape.cast::<[i64; N]>().read(), tensor.strides.cast::<[i64; N]>().as_ref()) };
    if sizes.iter().any(|size| *size < 0) {
        bail!(InvalidInput, "the tensor has the shape {sizes:?}, which no library should give");
    }
    let shape = sizes.map(|size| size as usize);
    let Some(steps) = steps.filter(|_| !shape.contains(&0)) else {
        return Layout::dense(shape, shape.iter().fold(1, |all: usize, size| all.saturating_mul(*size)));
    };
    if steps.iter().zip(shape).any(|(step, size)| *step < 0 && size > 1) {
        bail!(Unsupported, "the tensor has the strides {steps:?}, and none can be negative; pass a contiguous copy");
    }
    Layout::strided(shape, steps.map(|step| step.max(0) as usize), isize::MAX as usize)
}

impl<T: Element, const N: usize> TensorBuffer<T, N> {
    /// Another library's tensor, with no copy. [`dlpack`](crate::dlpack) has an example.
    ///
    /// It is given back once the result and any graph that uses it are dropped, and their work has ended. On a GPU, another
    /// thread waits for that. On the CPU the drop does, since the owner has no other way to know.
    ///
    /// # Errors
    ///
    /// If it is not on the device of `stream`, has another type or number of axes, is misaligned, or has a negative stride.
    pub fn from_dlpack(stream: &Stream, managed: Managed) -> Result<Self> {
        let (tensor, flags) = managed.tensor()?;
        let [kind, number] = tensor.device;
        let found =
            (if kind == abi::CUDA_MANAGED { abi::CUDA } else { kind }, if kind == abi::CPU { 0 } else { number });
        if found != device_code(stream.device()) {
            let own = stream.device().id();
            let theirs = super::open(found).map_or(format!("DLPack's device {found:?}"), |device| device.id().into());
            bail!(WrongDevice, "the tensor is on {theirs}, and the stream on {own}; move it there");
        } else if tensor.ty != T::TYPE {
            bail!(InvalidInput, "the tensor holds {}, and {} is needed; convert it", tensor.ty, T::TYPE);
        } else if usize::try_from(tensor.axes) != Ok(N) {
            bail!(InvalidInput, "the tensor has {} axes, and {N} are needed; reshape it", tensor.axes);
        }
        // SAFETY: it is valid, by the duties of `Managed::from_raw`.
        let layout = unsafe { layout_of::<N>(tensor)? };
        let address = DevicePtr::new((tensor.data.expose_provenance() as u64).wrapping_add(tensor.byte_offset));
        let is_stream_ordered = managed.is_stream_ordered;
        // SAFETY: those duties, and that of `stream_ordered`.
        let buffer =
            unsafe { Buffer::imported(stream, address, layout.span().end, Box::new(managed), is_stream_ordered)? };
        Ok(Self { buffer, layout, is_read_only: flags & abi::READ_ONLY != 0 })
    }
}
