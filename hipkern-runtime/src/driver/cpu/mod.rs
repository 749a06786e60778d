//! The CPU device. It runs the same HIP text as the GPUs, built by the host's C++ compiler.

mod abi;
mod block;
mod check;
pub(crate) mod faults;
mod grid;
mod library;
mod memory;
mod pages;
mod queue;
mod shared;
mod stacks;
mod traps;
mod wave;

use std::ffi::c_void;
use std::sync::Arc;
use std::time::Duration;

use grid::{Cores, Launch};
use library::{Entry, Library};
pub(crate) use memory::host_has_room;
use queue::{Event, Queue};

use super::{BoxCopy, Driver, Geometry, Handle, Limits, OwnedArgs, Pattern, Properties, RawFunction};
use crate::device::Priority;
use crate::error::Result;
use crate::object::CodeObject;
use crate::runtime::Part;
use crate::target::Target;
use crate::target::cpu::SHARED_BYTES;

const THREADS_PER_BLOCK: u32 = 1024;

/// Each of its handles points to a box: of a [`Queue`], an [`Event`] or a [`Library`].
/// A function's points into its library.
pub(crate) struct Cpu;

impl Cpu {
    pub fn open(wave_size: u32) -> (Self, Properties) {
        let text = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
        let model = text.lines().find_map(|line| line.strip_prefix("model name")?.split_once(':'));
        // The strictest of the GPUs' limits, so that a launch that passes here passes there.
        let limits = Limits {
            threads_per_block: THREADS_PER_BLOCK,
            block: [THREADS_PER_BLOCK, THREADS_PER_BLOCK, 64],
            grid: [i32::MAX as u32, 65535, 65535],
            threads_per_axis: u32::MAX.into(),
            shared_bytes_per_block: SHARED_BYTES,
            threads_per_multiprocessor: THREADS_PER_BLOCK,
            multiprocessors: (Cores::get().count as u32).min(stacks::MOST_STACKS / THREADS_PER_BLOCK / 2),
            cooperative_launch: true,
        };
        let name = model.map_or("CPU", |(_, name)| name.trim()).to_owned();
        (Self, Properties { name, target: Target::cpu(wave_size), limits, default_shared_bytes: SHARED_BYTES })
    }
}

fn boxed<T>(value: T) -> Handle {
    Handle(Box::into_raw(Box::new(value)).cast())
}

/// The `$ty` that a handle points to.
macro_rules! behind {
    ($handle:expr, $ty:ty) => {{
        let pointer = $handle.0.cast::<$ty>();
        // SAFETY: the caller of the `Driver` method vouches that the handle is live and of that kind.
        unsafe { &*pointer }
    }};
}

/// # Safety
///
/// `handle` must come from [`boxed`] with a `T`, and not be used again.
unsafe fn destroy<T>(handle: Handle) -> Result<()> {
    // SAFETY: the caller's duty.
    drop(unsafe { Box::from_raw(handle.0.cast::<T>()) });
    Ok(())
}

/// Puts work that cannot fail on a stream.
macro_rules! later {
    ($stream:expr, $work:expr) => {
        behind!($stream, Queue).push(move || {
            // SAFETY: the caller of the `Driver` method keeps the memory valid until this has run.
            unsafe { $work };
            Ok(())
        })
    };
}

impl Driver for Cpu {
    fn memory(&self) -> Result<(usize, usize)> {
        memory::available()
    }

    fn context(&self) -> Handle {
        Handle::NULL
    }

    fn create_stream(&self, _: Priority) -> Result<Handle> {
        Ok(boxed(Queue::new()?))
    }

    unsafe fn destroy_stream(&self, stream: Handle) -> Result<()> {
        // SAFETY: `create_stream` made it.
        unsafe { destroy::<Queue>(stream) }
    }

    unsafe fn wait_stream(&self, stream: Handle) -> Result<()> {
        behind!(stream, Queue).wait()
    }

    unsafe fn stream_is_idle(&self, stream: Handle) -> Result<bool> {
        behind!(stream, Queue).has_ended()
    }

    unsafe fn record_event(&self, stream: Handle, _: bool) -> Result<Handle> {
        Ok(boxed(behind!(stream, Queue).record()?))
    }

    unsafe fn destroy_event(&self, event: Handle) -> Result<()> {
        // SAFETY: `record_event` made it.
        unsafe { destroy::<Event>(event) }
    }

    unsafe fn wait_event(&self, event: Handle) -> Result<()> {
        behind!(event, Event).wait().clone().map(drop)
    }

    unsafe fn event_is_done(&self, event: Handle) -> Result<bool> {
        Ok(behind!(event, Event).get().cloned().transpose()?.is_some())
    }

    unsafe fn follow_event(&self, stream: Handle, event: Handle) -> Result<()> {
        let event = behind!(event, Event).clone();
        behind!(stream, Queue).push(move || event.wait().clone().map(drop))
    }

    unsafe fn elapsed(&self, start: Handle, end: Handle) -> Result<Option<Duration>> {
        Ok(behind!(end, Event).wait().clone()?.checked_duration_since(behind!(start, Event).wait().clone()?))
    }

    unsafe fn allocate(&self, bytes: usize, _: Handle) -> Result<u64> {
        memory::allocate(bytes)
    }

    unsafe fn free(&self, address: u64, bytes: usize, stream: Handle) -> Result<()> {
        later!(stream, memory::free(address, bytes))
    }

    fn allocate_host(&self, bytes: usize) -> Result<u64> {
        memory::allocate(bytes)
    }

    unsafe fn free_host(&self, address: u64, bytes: usize) -> Result<()> {
        // SAFETY: `allocate_host` made it, and the caller is done with it.
        unsafe { memory::free(address, bytes) };
        Ok(())
    }

    unsafe fn register(&self, start: u64, bytes: usize) -> Result<u64> {
        check::note_buffer(start, Some(bytes as u64));
        Ok(start)
    }

    unsafe fn unregister(&self, start: u64) -> Result<()> {
        check::note_buffer(start, None);
        Ok(())
    }

    fn allocate_managed(&self, bytes: usize) -> Result<u64> {
        self.allocate_host(bytes)
    }

    unsafe fn free_managed(&self, address: u64, bytes: usize) -> Result<()> {
        // SAFETY: `allocate_host` made it, and the caller is done with it.
        unsafe { self.free_host(address, bytes) }
    }

    unsafe fn copy_box(&self, &copy: &BoxCopy, stream: Handle) -> Result<()> {
        later!(stream, memory::copy_box(&copy))
    }

    unsafe fn copy(&self, to: u64, from: u64, bytes: usize, stream: Handle) -> Result<()> {
        later!(stream, (to as *mut u8).copy_from(from as *const u8, bytes))
    }

    unsafe fn copy_between(&self, to: u64, from: u64, bytes: usize, _: [Handle; 2], stream: Handle) -> Result<()> {
        // SAFETY: all CPU devices have the same memory.
        unsafe { self.copy(to, from, bytes, stream) }
    }

    unsafe fn fill(&self, to: u64, pattern: Pattern, bytes: usize, stream: Handle) -> Result<()> {
        later!(stream, memory::fill(to, pattern, bytes))
    }

    unsafe fn load(&self, code: &CodeObject, wave_size: u32) -> Result<Handle> {
        // SAFETY: code for a CPU target comes only from hipkern's own compile.
        Ok(boxed(unsafe { Library::load(code, wave_size)? }))
    }

    unsafe fn unload(&self, module: Handle) -> Result<()> {
        // SAFETY: `load` made it.
        unsafe { destroy::<Library>(module) }
    }

    unsafe fn function(&self, module: Handle, symbol: &str) -> Result<Option<RawFunction>> {
        let library = behind!(module, Library);
        Ok(library.functions.get(symbol).map(|function| RawFunction {
            handle: Handle(std::ptr::from_ref(function).cast_mut().cast()),
            max_threads: function.most_threads.unwrap_or(THREADS_PER_BLOCK),
            static_shared_bytes: function.static_shared_bytes,
        }))
    }

    unsafe fn variable(&self, module: Handle, symbol: &str) -> Result<Option<(u64, usize)>> {
        Ok(behind!(module, Library).variables.get(symbol).copied())
    }

    unsafe fn allow_shared(&self, _: Handle, _: u32) -> Result<()> {
        Ok(())
    }

    unsafe fn occupancy(&self, _: Handle, threads: u32, _: u32) -> Result<u32> {
        Ok((THREADS_PER_BLOCK / threads).min(4))
    }

    unsafe fn launch(
        &self,
        function: Handle,
        geometry: &Geometry,
        args: &[*const c_void],
        sizes: &[usize],
        stream: Handle,
    ) -> Result<()> {
        let kernel = behind!(function, Arc<Entry>).clone();
        // SAFETY: the caller gives the arguments' sizes.
        let checked = kernel.layout.as_ref().map(|layout| unsafe { check::Checked::new(layout, args, sizes) });
        // SAFETY: as above.
        let args = unsafe { OwnedArgs::new(args, sizes) };
        let launch = Launch { kernel, checked, geometry: *geometry, args, fault: Default::default() };
        behind!(stream, Queue).push(move || launch.run())
    }
}
