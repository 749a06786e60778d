//! Handles that are lent to other libraries, or borrowed from them.

use std::ffi::c_void;
use std::marker::PhantomData;
use std::sync::Arc;

use super::access::{Gates, Mode, OwnedAccess};
use super::allocation::{Allocation, Kind};
use super::capture::{Action, Step};
use super::epochs::ENDLESS;
use super::open::{Devices, Opened};
use super::queue::report;
use super::{Buffer, Device, Region, Stream, transfer};
use crate::driver::Handle;
use crate::driver::gpu::Gpu;
use crate::error::{Result, bail};
use crate::runtime::Part;
use crate::target::Vendor;
use crate::types::{DevicePtr, Plain};

impl Device {
    /// Its `CUcontext`, on NVIDIA. HIP has no contexts: there the number in [`id`](Self::id) is
    /// what `hipSetDevice` takes.
    pub fn raw_context(&self) -> Option<*mut c_void> {
        (self.vendor() == Vendor::Nvidia).then(|| self.driver().context().0)
    }

    /// The NVIDIA device that works in someone else's `CUcontext`.
    ///
    /// Most libraries use the primary context, as [`open`](Self::open) does, and need no such call.
    ///
    /// # Safety
    ///
    /// - `context` is a live `CUcontext`.
    /// - It is never destroyed or reset, since hipkern keeps modules loaded in it.
    ///
    /// # Errors
    ///
    /// If there is no CUDA driver, or it refuses the context.
    pub unsafe fn from_raw_context(context: *mut c_void) -> Result<Self> {
        if context.is_null() {
            bail!(InvalidInput, "the context is null; `Device::open(\"nvidia:0\")` uses the primary one");
        }
        Devices::get().open.get_or_make(Opened::Context(context.addr()), || {
            // SAFETY: the caller's duties.
            let index = unsafe { Gpu::index_of_context(Handle(context))? };
            let primary = Self::gpu(Vendor::Nvidia, index)?;
            if primary.raw_context() == Some(context) {
                return Ok(primary);
            }
            // SAFETY: as above.
            Ok(Self::new(format!("nvidia:{index}@{context:p}"), unsafe { Gpu::open_context(Handle(context), index)? }))
        })
    }
}

impl Stream {
    /// Wraps someone else's `hipStream_t` or `CUstream`. Null is the default stream.
    ///
    /// # Safety
    ///
    /// - `stream` is a stream of `device`, and stays live until the result is dropped. Buffers that
    ///   were used on it may outlive it.
    /// - If its owner captures work that was put on the result, then the memory of that work, its module and the result
    ///   outlive the graph's last replay, and the owner orders the replays against other uses of that memory.
    ///
    /// Dropping the result never waits. A fault that nobody waited for is then printed once its kernel has
    /// ended, when some stream of the device is next dropped.
    ///
    /// # Errors
    ///
    /// On the CPU device, which has no foreign streams.
    pub unsafe fn from_raw(device: &Device, stream: *mut c_void) -> Result<Self> {
        if device.vendor() == Vendor::Cpu {
            bail!(Unsupported, "the CPU device has no foreign streams; use `Device::stream`");
        }
        device.ready()?;
        Ok(Self::new(*device, Handle(stream), false))
    }

    /// Its `hipStream_t` or `CUstream`, which is live as long as it is.
    ///
    /// # Errors
    ///
    /// On the CPU device, and inside a capture, where [`enqueue_raw`](Self::enqueue_raw) serves.
    pub fn as_raw(&self) -> Result<*mut c_void> {
        if self.device().vendor() == Vendor::Cpu {
            bail!(Unsupported, "a stream of the CPU device has no handle that other libraries know");
        } else if self.recording()?.is_some() {
            bail!(Unsupported, "work put on the raw stream would not be captured; use `Stream::enqueue_raw`");
        }
        Ok(self.handle.0)
    }

    /// Calls `work` with a raw stream on which another library is to put its work: this stream at
    /// once, or inside a capture, the stream that the driver captures once the closure has returned.
    /// Before ROCm 5.6, and where the kernels of a graph pass variables between modules, each replay calls it instead.
    ///
    /// # Safety
    ///
    /// - `work` only puts work on the stream that it gets, and never waits for it.
    /// - The addresses of hipkern's buffers come from `as_ptr_on` or `as_mut_ptr_on` with this stream.
    /// - Any other memory stays valid until the work, or the graph's last replay, has ended.
    ///
    /// # Errors
    ///
    /// On the CPU device.
    pub unsafe fn enqueue_raw(&self, work: impl Fn(*mut c_void) + Send + Sync + 'static) -> Result<()> {
        if self.device().vendor() == Vendor::Cpu {
            return self.as_raw().map(drop);
        }
        let work = move |stream: Handle| {
            // A panic must not leave the driver's capture open.
            let done = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| work(stream.0)));
            done.map_err(|_| crate::error::error!(InvalidInput, "the closure given to `enqueue_raw` panicked"))
        };
        match self.recording()? {
            Some(recording) => {
                recording.add([Step::new(Action::Foreign(Arc::new(work)), std::iter::empty(), &[], false)])
            }
            None => work(self.handle)?,
        }
        Ok(())
    }

    pub(super) fn lend<T>(&self, region: Region, mode: Mode) -> Result<DevicePtr<T>> {
        self.owns(&region, || "the buffer".into())?;
        let access = std::iter::once(region.access(mode));
        if let Some(recording) = self.recording()? {
            let others = recording.loans.add(region.access(mode));
            recording.add([Step::new(Action::Commands(Vec::new()), access, &others, true)]);
        } else {
            self.not_overtaking(access.clone())?;
            if mode == Mode::Read {
                let mut known = region.allocation.provenance.of(&region.range());
                known.keep_reported();
                report(known, &[], &[], false)?;
            }
            let others = self.queue.loans.add(region.access(mode));
            let _gates = Gates::of(access.clone());
            self.queue.pay_point(self.handle)?;
            self.queue.stamp(ENDLESS, Some(self.handle), access.clone())?;
            self.queue.trace(access.chain(others.iter().map(OwnedAccess::get)), true);
        }
        Ok(DevicePtr::new(region.address))
    }
}

impl<T: Plain> Buffer<T> {
    /// Treats `len` elements of someone else's memory as a buffer, which never frees them.
    ///
    /// # Safety
    ///
    /// - The memory is on `stream`'s device, and is initialised by the end of the work now on `stream`.
    /// - It stays valid until the buffer, and any graph that uses it, is dropped and their work has ended.
    /// - Until then, others use it only through `as_ptr_on` and `as_mut_ptr_on`, or in ways that
    ///   the caller orders against hipkern's.
    ///
    /// # Errors
    ///
    /// If the address is null or not aligned for `T`.
    pub unsafe fn from_raw(stream: &Stream, address: DevicePtr<T>, len: usize) -> Result<Self> {
        let (start, bytes) = Self::extent(address, len)?;
        let allocation = Allocation::new(*stream.device(), Kind::Borrowed, start, bytes, Some(&stream.queue));
        Ok(Self { allocation, element: PhantomData })
    }

    /// The start and the bytes of so many elements of someone else's memory.
    pub(super) fn extent(address: DevicePtr<T>, len: usize) -> Result<(u64, usize)> {
        let bytes = transfer::size_in_bytes::<T>(len)?;
        let start = if len == 0 { Allocation::NOWHERE } else { address.address() };
        if start == 0 || !start.is_multiple_of(align_of::<T>() as u64) || start.checked_add(bytes as u64).is_none() {
            bail!(
                InvalidInput,
                "{address:?} is not the address of {len} elements aligned to {} bytes; pass an aligned copy",
                align_of::<T>()
            );
        }
        Ok((start, bytes))
    }

    /// The same memory, as a buffer whose uses wait for no others and hold none back. It keeps the memory alive.
    ///
    /// hipkern tracks a strided tensor by the whole range that it spans. This is for work that interleaves
    /// without touching, such as the interior of a grid and its ghost columns.
    ///
    /// # Safety
    ///
    /// - Where a use of the result and any other use of the memory touch one element, and either writes it, the
    ///   caller orders them, by events or waits. That holds for reads on the host too.
    /// - A fault does not pass between the two, so the caller checks the result of a wait before trusting such data.
    pub unsafe fn untracked(&self) -> Self {
        Self { allocation: self.allocation.alias(), element: PhantomData }
    }
}
