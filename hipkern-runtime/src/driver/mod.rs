//! Raw calls on a device. Nothing here owns or orders anything.

pub(crate) mod cpu;
pub(crate) mod gpu;
pub(crate) mod record;

use std::ffi::c_void;
use std::time::Duration;

use crate::device::{Advice, Priority};
use crate::error::{Result, error};
use crate::object::CodeObject;
use crate::target::Target;

/// A driver's stream, event, module, function or graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub(crate) struct Handle(pub *mut c_void);

// SAFETY: it is only a name. Every driver here takes its handles from any thread.
unsafe impl Send for Handle {}
// SAFETY: as above.
unsafe impl Sync for Handle {}

impl Handle {
    pub const NULL: Self = Self(std::ptr::null_mut());
}

/// What one launch on a device may use.
///
/// ```
/// use hipkern::prelude::*;
///
/// let device = Device::best()?;
/// let rows = (device.limits().shared_bytes_per_block as usize / size_of::<[f32; 256]>()).min(32);
/// assert_eq!(rows, 32); // every device has 32 KiB for a block
/// # Ok::<(), hipkern::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// The most threads in a block.
    pub threads_per_block: u32,
    /// The largest block along x, y and z.
    pub block: [u32; 3],
    /// The most blocks along x, y and z.
    pub grid: [u32; 3],
    /// The most threads of a whole launch along any one axis.
    pub threads_per_axis: u64,
    /// The most shared memory of a block, static and dynamic together, in bytes.
    pub shared_bytes_per_block: u32,
    /// The most threads that one multiprocessor holds at a time.
    pub threads_per_multiprocessor: u32,
    /// The number of multiprocessors. On RDNA each is a pair of compute units.
    pub multiprocessors: u32,
    /// Whether the device can do cooperative launches.
    pub cooperative_launch: bool,
}

/// What is asked of a device once, when it is opened.
pub(crate) struct Properties {
    pub name: String,
    pub target: Target,
    pub limits: Limits,
    /// The shared memory that a kernel has without [`Driver::allow_shared`].
    pub default_shared_bytes: u32,
}

/// A kernel of a loaded module.
#[derive(Clone, Copy)]
pub(crate) struct RawFunction {
    pub handle: Handle,
    pub max_threads: u32,
    pub static_shared_bytes: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Geometry {
    pub grid: [u32; 3],
    pub block: [u32; 3],
    /// The dynamic shared memory that the launch asked for.
    pub shared_bytes: u32,
    /// That and whatever the kernel keeps behind it.
    pub all_shared_bytes: u32,
    pub cooperative: bool,
}

/// A tensor with three axes, the fastest first, and the part of it that one copy moves.
pub(crate) struct TensorBox {
    pub address: u64,
    pub element_bytes: usize,
    pub shape: [u64; 3],
    /// Those of the later axes, in bytes.
    pub strides: [u64; 2],
    pub sides: [u32; 3],
}

/// `CUtensorMap`.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(crate) struct TensorMap([u64; 16]);

/// A value that is written over and over.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Pattern {
    U8(u8),
    U16(u16),
    U32(u32),
}

/// A copy of slices of rows of bytes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct BoxCopy {
    pub to: Pitched,
    pub from: Pitched,
    /// The bytes of a row, the rows of a slice, and the slices.
    pub sides: [usize; 3],
}

/// Where such rows lie.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Pitched {
    pub address: u64,
    /// The bytes from one row to the next, which are no fewer than a row has.
    pub pitch: usize,
    /// The rows from one slice to the next, likewise.
    pub rows: usize,
}

/// One device.
///
/// Every `unsafe` method has the same duties: its handles are live and of this device, and the
/// memory that it names stays valid until the work that it starts has ended.
pub(crate) trait Driver: Send + Sync {
    /// Free and total bytes.
    fn memory(&self) -> Result<(usize, usize)>;
    /// The `CUcontext`, or the index of a HIP device.
    fn context(&self) -> Handle;

    fn pci_address(&self) -> Option<String> {
        None
    }
    fn uuid(&self) -> Option<String> {
        None
    }

    fn create_stream(&self, priority: Priority) -> Result<Handle>;
    unsafe fn destroy_stream(&self, stream: Handle) -> Result<()>;
    /// Says that the borrowed stream `from` may now be destroyed, and that `to` waits for its work.
    unsafe fn hand_over(&self, _from: Handle, _to: Handle) {}
    unsafe fn wait_stream(&self, stream: Handle) -> Result<()>;
    unsafe fn stream_is_idle(&self, stream: Handle) -> Result<bool>;

    /// An event that is reached when the work now on `stream` has ended.
    unsafe fn record_event(&self, stream: Handle, timed: bool) -> Result<Handle>;
    unsafe fn destroy_event(&self, event: Handle) -> Result<()>;
    unsafe fn wait_event(&self, event: Handle) -> Result<()>;
    unsafe fn event_is_done(&self, event: Handle) -> Result<bool>;
    /// Holds back later work on `stream`. The event may be another device's, of the same vendor.
    unsafe fn follow_event(&self, stream: Handle, event: Handle) -> Result<()>;
    /// `None` if `end` was reached first.
    unsafe fn elapsed(&self, start: Handle, end: Handle) -> Result<Option<Duration>>;

    /// Memory that work put on `stream` from now on may use.
    unsafe fn allocate(&self, bytes: usize, stream: Handle) -> Result<u64>;
    /// Frees memory once the work now on `stream` has ended.
    unsafe fn free(&self, address: u64, bytes: usize, stream: Handle) -> Result<()>;
    /// Page-locked host memory, at the same address on the device.
    fn allocate_host(&self, bytes: usize) -> Result<u64>;
    unsafe fn free_host(&self, address: u64, bytes: usize) -> Result<()>;
    /// Locks the host's own memory, and gives its address on the device.
    unsafe fn register(&self, start: u64, bytes: usize) -> Result<u64>;
    unsafe fn unregister(&self, start: u64) -> Result<()>;
    /// Memory at one address for both, which the host may use while kernels use other memory.
    fn allocate_managed(&self, bytes: usize) -> Result<u64>;
    unsafe fn free_managed(&self, address: u64, bytes: usize) -> Result<()>;
    unsafe fn prefetch(&self, _address: u64, _bytes: usize, _to_host: bool, _stream: Handle) -> Result<()> {
        Ok(())
    }
    unsafe fn advise(&self, _address: u64, _bytes: usize, _advice: Advice) -> Result<()> {
        Ok(())
    }
    unsafe fn copy_box(&self, copy: &BoxCopy, stream: Handle) -> Result<()>;
    /// Either address may be in host memory.
    unsafe fn copy(&self, to: u64, from: u64, bytes: usize, stream: Handle) -> Result<()>;
    /// `contexts` are those of `to` and of `from`.
    unsafe fn copy_between(
        &self,
        to: u64,
        from: u64,
        bytes: usize,
        contexts: [Handle; 2],
        stream: Handle,
    ) -> Result<()>;
    /// `to` and `bytes` are multiples of the pattern's size.
    unsafe fn fill(&self, to: u64, pattern: Pattern, bytes: usize, stream: Handle) -> Result<()>;

    /// `code` is a whole ELF file for this device. `wave_size` is what it was compiled for.
    unsafe fn load(&self, code: &CodeObject, wave_size: u32) -> Result<Handle>;
    unsafe fn unload(&self, module: Handle) -> Result<()>;
    unsafe fn function(&self, module: Handle, symbol: &str) -> Result<Option<RawFunction>>;
    /// The address and the size of a variable.
    unsafe fn variable(&self, module: Handle, symbol: &str) -> Result<Option<(u64, usize)>>;
    unsafe fn allow_shared(&self, function: Handle, bytes: u32) -> Result<()>;
    /// How many blocks one multiprocessor holds at a time.
    unsafe fn occupancy(&self, function: Handle, threads: u32, shared_bytes: u32) -> Result<u32>;
    /// `args` point to the kernel's arguments, which have `sizes` and are copied before the return.
    unsafe fn launch(
        &self,
        function: Handle,
        geometry: &Geometry,
        args: &[*const c_void],
        sizes: &[usize],
        stream: Handle,
    ) -> Result<()>;

    /// What the copy engine needs to move boxes of `tensor`, swizzled by their width and with zeros beyond its edges.
    fn describe_tensor(&self, _tensor: &TensorBox) -> Result<TensorMap> {
        Err(error!(Unsupported, "this driver has no tensor maps"))
    }

    /// A graph of the work that `record` puts on the stream that it is given, which is all that it may do.
    /// `None` if the driver has no graphs, or made one with fewer than `nodes` nodes.
    unsafe fn create_graph(&self, _record: &dyn Fn(Handle) -> Result<()>, _nodes: usize) -> Result<Option<Handle>> {
        Ok(None)
    }
    /// Whether somebody is capturing `stream`. Asking does not spoil that capture.
    unsafe fn is_captured(&self, _stream: Handle) -> bool {
        false
    }

    /// The node of the work that was last put on `stream`, which `create_graph` is capturing. `None` if nodes cannot change.
    unsafe fn last_node(&self, _stream: Handle) -> Result<Option<Handle>> {
        Ok(None)
    }

    /// Has later launches of `graph` make this launch at `node`. False if the graph has to be made anew instead.
    unsafe fn change_launch(
        &self,
        _graph: Handle,
        _node: Handle,
        _function: Handle,
        _geometry: &Geometry,
        _args: &[*const c_void],
    ) -> Result<bool> {
        Ok(false)
    }

    unsafe fn launch_graph(&self, _graph: Handle, _stream: Handle) -> Result<()> {
        Err(error!(Unsupported, "this driver has no graphs"))
    }
    unsafe fn destroy_graph(&self, _graph: Handle) -> Result<()> {
        Err(error!(Unsupported, "this driver has no graphs"))
    }
}

/// A copy of a launch's arguments.
pub(crate) struct OwnedArgs {
    /// Uninitialised where an argument has padding.
    _storage: Vec<std::mem::MaybeUninit<u128>>,
    pointers: Vec<*const c_void>,
}

// SAFETY: the pointers lead into the storage, which never changes.
unsafe impl Send for OwnedArgs {}
// SAFETY: as above.
unsafe impl Sync for OwnedArgs {}

impl OwnedArgs {
    /// # Safety
    ///
    /// Each of `args` must point to as many bytes as `sizes` says.
    pub unsafe fn new(args: &[*const c_void], sizes: &[usize]) -> Self {
        let words = |size: &usize| size.div_ceil(size_of::<u128>());
        let mut storage = Vec::new();
        storage.resize(sizes.iter().map(words).sum(), std::mem::MaybeUninit::<u128>::uninit());
        let mut next = storage.as_mut_ptr();
        let copy = |(arg, size): (&*const c_void, &usize)| {
            let to = next;
            // SAFETY: the storage has `words(size)` words for each argument in turn.
            unsafe {
                to.cast::<u8>().copy_from_nonoverlapping(arg.cast(), *size);
                next = next.add(words(size));
            }
            to.cast_const().cast()
        };
        let pointers = args.iter().zip(sizes).map(copy).collect();
        Self { _storage: storage, pointers }
    }

    pub fn pointers(&self) -> &[*const c_void] {
        &self.pointers
    }
}
