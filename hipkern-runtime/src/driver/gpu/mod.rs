//! AMD and NVIDIA GPUs, through one table of functions.

#[cfg(test)]
mod abi_tests;
mod boxes;
#[cfg(unix)]
mod exit;
mod kept;
mod open;
mod table;

use std::ffi::{CString, c_int, c_void};
use std::time::Duration;

use graphs::Made;
use memory::Pool;
pub(crate) use open::count;
use table::{Table, call, get};

use super::{BoxCopy, Driver, Geometry, Handle, Pattern, RawFunction, TensorBox, TensorMap};
use crate::device::{Advice, Priority};
use crate::error::{Result, cold};
use crate::object::CodeObject;
use crate::target::Vendor;

pub(crate) struct Gpu {
    table: &'static Table,
    /// The `CUcontext`, or the index of a HIP device.
    context: Handle,
    index: c_int,
    pool: Pool,
}

/// Handles up to this one stand for a default stream of whatever context is current.
const CUDA_LAST_DEFAULT_STREAM: usize = 2;

/// What a module's [`Handle`] points to.
struct Held {
    module: Handle,
    /// HIP keeps reading the image. It is on the heap, because HIP reopens the file behind a
    /// mapped image by a path that it cuts at the first space.
    _image: Vec<u64>,
}

impl Gpu {
    /// Runs `calls` with this device current, and then puts back the thread's own.
    ///
    /// The current device is per thread, other libraries change it, and HIP aborts the process
    /// if a module is used under the wrong one.
    #[inline(always)]
    fn with<T>(&self, calls: impl FnOnce() -> Result<T>) -> Result<T> {
        // SAFETY: the calls only write their result.
        let before = unsafe {
            match self.table.vendor {
                Vendor::Amd => Handle(std::ptr::without_provenance_mut(get!(self.table, hip_get_device())? as usize)),
                _ => get!(self.table, cuda_get_context())?,
            }
        };
        if before != self.context {
            self.make_current(self.context)?;
        }
        let result = calls();
        // A thread that had no CUDA context keeps ours, as it would with CUDA's own runtime.
        if before != self.context && (self.table.vendor == Vendor::Amd || before != Handle::NULL) {
            _ = self.make_current(before);
        }
        result
    }

    #[inline(never)]
    fn make_current(&self, context: Handle) -> Result<()> {
        // SAFETY: the context is ours, which is never released, or was current a moment ago.
        unsafe {
            match self.table.vendor {
                Vendor::Amd => call!(self.table, hip_set_device(context.0.addr() as c_int)),
                _ => call!(self.table, cuda_set_context(context)),
            }
        }
    }
}

/// [`call!`] with the device current.
macro_rules! on {
    ($gpu:expr, $($call:tt)+) => {
        // SAFETY: the duties of the `Driver` method that makes this call cover it.
        $gpu.with(|| unsafe { call!($gpu.table, $($call)+) })
    };
}

/// [`get!`] with the device current.
macro_rules! ask {
    ($gpu:expr, $($call:tt)+) => {
        // SAFETY: the duties of the `Driver` method that makes this call cover it.
        $gpu.with(|| unsafe { get!($gpu.table, $($call)+) })
    };
}

// After the macros, which they use.
mod graphs;
mod memory;
mod unified;

/// `None` in place of the error with `code`.
fn unless<T>(code: c_int, result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.driver_code() == Some(code) => Ok(None),
        result => result.map(Some),
    }
}

/// # Safety
///
/// `module` must come from [`Driver::load`], and not be unloaded.
unsafe fn module_of(module: Handle) -> Handle {
    // SAFETY: the caller's duty.
    unsafe { (*module.0.cast::<Held>()).module }
}

impl Driver for Gpu {
    fn memory(&self) -> Result<(usize, usize)> {
        let mut total = 0;
        let free = ask!(self, memory(&mut total))?;
        Ok((free, total))
    }

    fn context(&self) -> Handle {
        self.context
    }

    fn pci_address(&self) -> Option<String> {
        let mut address = [0u8; 64];
        on!(self, pci_address(address.as_mut_ptr().cast(), 63, self.index)).ok()?;
        Some(open::text(&address).to_ascii_lowercase())
    }

    fn uuid(&self) -> Option<String> {
        let bytes = ask!(self, uuid(self.index)).ok()?;
        if self.table.vendor == Vendor::Amd {
            // HIP's are digits already. A GPU without a UUID has other text.
            return bytes.iter().all(u8::is_ascii_hexdigit).then(|| format!("GPU-{}", String::from_utf8_lossy(&bytes)));
        }
        let digits = format!("{:032x}", u128::from_be_bytes(bytes));
        Some(format!("GPU-{}", [0..8, 8..12, 12..16, 16..20, 20..32].map(|part| &digits[part]).join("-")))
    }

    fn create_stream(&self, priority: Priority) -> Result<Handle> {
        // Both drivers take the nearest level that they have, and count the higher ones down from 0.
        let stream = match priority {
            Priority::Normal => ask!(self, stream_create(table::STREAM_NON_BLOCKING))?,
            Priority::Low => ask!(self, stream_create_ranked(table::STREAM_NON_BLOCKING, 8))?,
            Priority::High => ask!(self, stream_create_ranked(table::STREAM_NON_BLOCKING, -8))?,
        };
        self.kept().into_iter().for_each(|mut kept| kept.add_stream(stream));
        Ok(stream)
    }

    unsafe fn destroy_stream(&self, stream: Handle) -> Result<()> {
        if self.kept().is_some() {
            let has_ended = on!(self, stream_wait(stream)).is_ok();
            self.kept().into_iter().for_each(|mut kept| kept.remove_stream(stream, has_ended));
            self.trim();
        }
        on!(self, stream_destroy(stream))
    }

    unsafe fn hand_over(&self, from: Handle, to: Handle) {
        self.kept().into_iter().for_each(|mut kept| kept.hand_over(from, to));
    }

    unsafe fn wait_stream(&self, stream: Handle) -> Result<()> {
        on!(self, stream_wait(stream))?;
        self.trim();
        Ok(())
    }

    unsafe fn stream_is_idle(&self, stream: Handle) -> Result<bool> {
        Ok(unless(table::NOT_READY, on!(self, stream_query(stream)))?.is_some())
    }

    unsafe fn record_event(&self, stream: Handle, timed: bool) -> Result<Handle> {
        let event = ask!(self, event_create(if timed { 0 } else { table::EVENT_NO_TIMING }))?;
        on!(self, event_record(event, stream)).inspect_err(|_| drop(on!(self, event_destroy(event))))?;
        Ok(event)
    }

    unsafe fn destroy_event(&self, event: Handle) -> Result<()> {
        on!(self, event_destroy(event))
    }

    unsafe fn wait_event(&self, event: Handle) -> Result<()> {
        on!(self, event_wait(event))
    }

    unsafe fn event_is_done(&self, event: Handle) -> Result<bool> {
        Ok(unless(table::NOT_READY, on!(self, event_query(event)))?.is_some())
    }

    unsafe fn follow_event(&self, stream: Handle, event: Handle) -> Result<()> {
        on!(self, stream_follow(stream, event, 0))
    }

    unsafe fn elapsed(&self, start: Handle, end: Handle) -> Result<Option<Duration>> {
        Ok(Duration::try_from_secs_f64(f64::from(ask!(self, event_elapsed(start, end))?) / 1e3).ok())
    }

    unsafe fn allocate(&self, bytes: usize, stream: Handle) -> Result<u64> {
        self.take_memory(bytes, stream)
    }

    unsafe fn free(&self, address: u64, bytes: usize, stream: Handle) -> Result<()> {
        self.give_memory(address, bytes, stream)
    }

    fn allocate_host(&self, bytes: usize) -> Result<u64> {
        ask!(self, host_allocate(bytes, table::HOST_PORTABLE | table::HOST_MAPPED))
    }

    unsafe fn free_host(&self, address: u64, _: usize) -> Result<()> {
        on!(self, host_free(address))
    }

    unsafe fn register(&self, start: u64, bytes: usize) -> Result<u64> {
        on!(self, host_register(start, bytes, table::REGISTER_PORTABLE | table::REGISTER_MAPPED))?;
        ask!(self, host_address(start, 0)).inspect_err(|_| drop(on!(self, host_unregister(start))))
    }

    unsafe fn unregister(&self, start: u64) -> Result<()> {
        on!(self, host_unregister(start))
    }

    fn allocate_managed(&self, bytes: usize) -> Result<u64> {
        self.take_managed(bytes)
    }

    unsafe fn free_managed(&self, address: u64, _: usize) -> Result<()> {
        on!(self, free(address))
    }

    unsafe fn prefetch(&self, address: u64, bytes: usize, to_host: bool, stream: Handle) -> Result<()> {
        on!(self, prefetch(address, bytes, if to_host { table::HOST_INDEX } else { self.index }, stream))
    }

    unsafe fn advise(&self, address: u64, bytes: usize, advice: Advice) -> Result<()> {
        self.code_of(advice).map_or(Ok(()), |(code, place)| on!(self, advise(address, bytes, code, place)))
    }

    unsafe fn copy_box(&self, copy: &BoxCopy, stream: Handle) -> Result<()> {
        match self.table.vendor {
            Vendor::Amd => on!(self, hip_copy_box(&copy.into(), stream)),
            _ => on!(self, cuda_copy_box(&copy.into(), stream)),
        }
    }

    unsafe fn copy(&self, to: u64, from: u64, bytes: usize, stream: Handle) -> Result<()> {
        match self.table.vendor {
            Vendor::Amd => on!(self, hip_copy(to, from, bytes, table::COPY_ANY_DIRECTION, stream)),
            _ => on!(self, cuda_copy(to, from, bytes, stream)),
        }
    }

    unsafe fn copy_between(
        &self,
        to: u64,
        from: u64,
        bytes: usize,
        contexts: [Handle; 2],
        stream: Handle,
    ) -> Result<()> {
        let [to_index, from_index] = contexts.map(|context| context.0.addr() as c_int);
        match self.table.vendor {
            Vendor::Amd => on!(self, hip_copy_peer(to, to_index, from, from_index, bytes, stream)),
            _ => on!(self, cuda_copy_peer(to, contexts[0], from, contexts[1], bytes, stream)),
        }
    }

    unsafe fn fill(&self, to: u64, pattern: Pattern, bytes: usize, stream: Handle) -> Result<()> {
        match pattern {
            Pattern::U8(value) => on!(self, fill_8(to, value, bytes, stream)),
            Pattern::U16(value) => on!(self, fill_16(to, value, bytes / 2, stream)),
            Pattern::U32(value) => on!(self, fill_32(to, value, bytes / 4, stream)),
        }
    }

    unsafe fn load(&self, code: &CodeObject, _: u32) -> Result<Handle> {
        let mut image = vec![0u64; code.bytes().len() / 8 + 1];
        // SAFETY: the image has at least that many bytes.
        unsafe { image.as_mut_ptr().cast::<u8>().copy_from_nonoverlapping(code.bytes().as_ptr(), code.bytes().len()) };
        let module = ask!(self, module_load(image.as_ptr()))?;
        Ok(Handle(Box::into_raw(Box::new(Held { module, _image: image })).cast()))
    }

    unsafe fn unload(&self, module: Handle) -> Result<()> {
        on!(self, module_unload(module_of(module)))?;
        // SAFETY: `load` made the box, and the driver has let go of the image.
        drop(unsafe { Box::from_raw(module.0.cast::<Held>()) });
        Ok(())
    }

    unsafe fn function(&self, module: Handle, symbol: &str) -> Result<Option<RawFunction>> {
        let Ok(symbol) = CString::new(symbol) else { return Ok(None) };
        let found = ask!(self, module_function(module_of(module), symbol.as_ptr()));
        let Some(handle) = unless(table::NOT_FOUND, found)? else { return Ok(None) };
        let attribute = |number| ask!(self, function_attribute(number, handle)).map(|value: c_int| value as u32);
        let (max_threads, static_shared_bytes) =
            (attribute(table::FUNCTION_MAX_THREADS)?, attribute(table::FUNCTION_STATIC_SHARED)?);
        Ok(Some(RawFunction { handle, max_threads, static_shared_bytes }))
    }

    unsafe fn variable(&self, module: Handle, symbol: &str) -> Result<Option<(u64, usize)>> {
        let (Ok(symbol), mut size) = (CString::new(symbol), 0) else { return Ok(None) };
        let found = ask!(self, module_variable(&mut size, module_of(module), symbol.as_ptr()));
        Ok(unless(table::NOT_FOUND, found)?.map(|address| (address, size)))
    }

    unsafe fn allow_shared(&self, function: Handle, bytes: u32) -> Result<()> {
        on!(self, cuda_set_attribute(function, table::FUNCTION_MAX_DYNAMIC_SHARED, bytes as c_int))
    }

    unsafe fn occupancy(&self, function: Handle, threads: u32, shared_bytes: u32) -> Result<u32> {
        Ok(ask!(self, occupancy(function, threads as c_int, shared_bytes as usize))? as u32)
    }

    fn describe_tensor(&self, tensor: &TensorBox) -> Result<TensorMap> {
        /// `CU_TENSOR_MAP_L2_PROMOTION_L2_128B`.
        const PROMOTION: c_int = 2;
        let TensorBox { address, element_bytes, shape, strides, sides } = tensor;
        // The codes of the unsigned integers, and of the swizzles from none to 128 bytes.
        let ty = [0, 1, 2, 4][element_bytes.ilog2() as usize];
        let swizzle = (sides[0] as usize * element_bytes / 16).ilog2() as c_int;
        let steps = [1; 3];
        ask!(
            self,
            cuda_tensor_map(
                ty,
                3,
                *address,
                shape.as_ptr(),
                strides.as_ptr(),
                sides.as_ptr(),
                steps.as_ptr(),
                0,
                swizzle,
                PROMOTION,
                0
            )
        )
    }

    unsafe fn launch(
        &self,
        function: Handle,
        geometry: &Geometry,
        args: &[*const c_void],
        _: &[usize],
        stream: Handle,
    ) -> Result<()> {
        let &Geometry { grid: [gx, gy, gz], block: [bx, by, bz], all_shared_bytes: shared_bytes, cooperative, .. } =
            geometry;
        let (args, extra) = (args.as_ptr(), std::ptr::null());
        // Under another context CUDA either launches on the stream's or refuses, so looking the
        // context up, can wait until it has refused.
        if !cooperative && self.table.vendor == Vendor::Nvidia && stream.0.addr() > CUDA_LAST_DEFAULT_STREAM {
            // SAFETY: the duties of this method cover it.
            match unsafe {
                call!(self.table, launch(function, gx, gy, gz, bx, by, bz, shared_bytes, stream, args, extra))
            } {
                Err(error) if matches!(error.driver_code(), Some(table::INVALID_CONTEXT | table::INVALID_HANDLE)) => {}
                result => return result,
            }
        }
        match cooperative {
            false => on!(self, launch(function, gx, gy, gz, bx, by, bz, shared_bytes, stream, args, extra)),
            true => {
                cold(|| on!(self, launch_cooperative(function, gx, gy, gz, bx, by, bz, shared_bytes, stream, args)))
            }
        }
    }

    unsafe fn create_graph(&self, record: &dyn Fn(Handle) -> Result<()>, nodes: usize) -> Result<Option<Handle>> {
        self.make_graph(record, nodes)
    }

    unsafe fn is_captured(&self, stream: Handle) -> bool {
        let mut status = 0;
        stream != Handle::NULL && on!(self, capture_status(stream, &mut status)).is_ok() && status != 0
    }

    unsafe fn last_node(&self, stream: Handle) -> Result<Option<Handle>> {
        self.find_last_node(stream)
    }

    unsafe fn change_launch(
        &self,
        graph: Handle,
        node: Handle,
        function: Handle,
        geometry: &Geometry,
        args: &[*const c_void],
    ) -> Result<bool> {
        // SAFETY: the graph is live.
        self.change_node(unsafe { Made::of(graph) }, node, function, geometry, args)
    }

    unsafe fn launch_graph(&self, graph: Handle, stream: Handle) -> Result<()> {
        on!(self, graph_launch(Made::of(graph).executable, stream))
    }

    unsafe fn destroy_graph(&self, graph: Handle) -> Result<()> {
        // SAFETY: `make_graph` made the box, and nothing uses it any more.
        let made = unsafe { Box::from_raw(graph.0.cast::<Made>()) };
        on!(self, graph_destroy_executable(made.executable)).and(on!(self, graph_destroy(made.source)))
    }
}
