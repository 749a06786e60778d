//! The drivers' graphs: making one, and changing its launches.

use std::ffi::{c_int, c_void};
use std::ptr::{null, null_mut};
use std::sync::atomic::{AtomicUsize, Ordering};

use super::Gpu;
use super::table::{self, call, get};
use crate::driver::{Geometry, Handle};
use crate::error::Result;
use crate::target::Vendor;

/// ROCm 5.6, the first release in whose source `hipModuleLaunchKernel` was seen to be captured. In 5.2 it is not.
const FIRST_HIP_TO_CAPTURE: c_int = 50_600_000;

/// ROCm 6.3, the first on which a changed launch was seen to run.
const FIRST_HIP_TO_CHANGE: c_int = 60_300_000;

/// HIP takes new memory for the arguments of each change, and frees none until the graph goes.
const MOST_HIP_CHANGES: usize = 4096;

/// What a graph's [`Handle`] points to.
pub(super) struct Made {
    pub executable: Handle,
    /// It owns the nodes by which the executable is changed.
    pub source: Handle,
    changes: AtomicUsize,
}

impl Made {
    /// # Safety
    ///
    /// `graph` must come from [`Gpu::make_graph`], and outlive the result.
    pub unsafe fn of<'a>(graph: Handle) -> &'a Self {
        // SAFETY: the caller's duty.
        unsafe { &*graph.0.cast() }
    }
}

/// `hipKernelNodeParams`.
#[repr(C)]
pub(super) struct HipNode {
    pub block: [u32; 3],
    extra: *const *const c_void,
    pub function: Handle,
    pub grid: [u32; 3],
    pub args: *const *const c_void,
    pub shared_bytes: u32,
}

/// `CUDA_KERNEL_NODE_PARAMS_v1`.
#[repr(C)]
pub(super) struct CudaNode {
    function: Handle,
    grid: [u32; 3],
    block: [u32; 3],
    shared_bytes: u32,
    args: *const *const c_void,
    extra: *const *const c_void,
}

/// The duties of [`Driver`](crate::driver::Driver)'s methods hold for these.
impl Gpu {
    fn is_hip_before(&self, release: c_int) -> Result<bool> {
        let version = self.table.hip_version.pointer.map(|_| ask!(self, hip_version())).transpose()?;
        Ok(version.is_some_and(|version| version < release))
    }

    pub(super) fn make_graph(&self, record: &dyn Fn(Handle) -> Result<()>, nodes: usize) -> Result<Option<Handle>> {
        // An old HIP would run the kernels there and then, and leave them out of the graph.
        if self.is_hip_before(FIRST_HIP_TO_CAPTURE)? || self.table.graph_nodes.pointer.is_none() {
            return Ok(None);
        }
        // The capture has a stream to itself and forbids nothing, so no other thread can spoil it.
        let stream = ask!(self, stream_create(table::STREAM_NON_BLOCKING))?;
        let instantiate = |source: Handle| {
            let mut held = 0;
            on!(self, graph_nodes(source, null_mut(), &mut held))?;
            if held >= nodes {
                let executable = ask!(self, graph_instantiate(source, 0))?;
                let made = Made { executable, source, changes: AtomicUsize::new(0) };
                return Ok(Some(Handle(Box::into_raw(Box::new(made)).cast())));
            }
            log::warn!("the driver captured {held} of a graph's {nodes} steps, so they are replayed one by one");
            on!(self, stream_wait(stream)).map(|()| None)
        };
        let capture = || {
            on!(self, capture_begin(stream, table::CAPTURE_RELAXED))?;
            let recorded = record(stream);
            let mut source = Handle::NULL;
            let ended = on!(self, capture_end(stream, &mut source));
            let made = recorded.and(ended).and_then(|()| instantiate(source));
            if source != Handle::NULL && !matches!(made, Ok(Some(_))) {
                _ = on!(self, graph_destroy(source));
            }
            made
        };
        let made = capture();
        _ = on!(self, stream_destroy(stream));
        made
    }

    pub(super) fn find_last_node(&self, stream: Handle) -> Result<Option<Handle>> {
        if self.table.capture_state.pointer.is_none() || self.is_hip_before(FIRST_HIP_TO_CHANGE)? {
            return Ok(None);
        }
        let mut last = null();
        let mut count = 0;
        on!(self, capture_state(stream, &mut 0, null_mut(), null_mut(), &mut last, &mut count))?;
        // SAFETY: the driver's list has `count` nodes, and lasts until the stream's next work.
        Ok((count == 1).then(|| unsafe { *last }))
    }

    pub(super) fn change_node(
        &self,
        graph: &Made,
        node: Handle,
        function: Handle,
        geometry: &Geometry,
        args: &[*const c_void],
    ) -> Result<bool> {
        let &Geometry { grid, block, all_shared_bytes: shared_bytes, .. } = geometry;
        let args = args.as_ptr();
        match self.table.vendor {
            Vendor::Amd if graph.changes.fetch_add(1, Ordering::Relaxed) >= MOST_HIP_CHANGES => return Ok(false),
            Vendor::Amd => {
                let launch = HipNode { block, extra: null(), function, grid, args, shared_bytes };
                on!(self, hip_change_node(graph.executable, node, &launch))?;
            }
            _ => {
                let launch = CudaNode { function, grid, block, shared_bytes, args, extra: null() };
                on!(self, cuda_change_node(graph.executable, node, &launch))?;
            }
        }
        Ok(true)
    }
}
