//! One table of functions, filled from HIP or from the CUDA driver, whose calls mirror each other.

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};

use libloading::Library;

use super::boxes::{CudaBox, HipBox};
use super::graphs::{CudaNode, HipNode};
use crate::driver::{Handle, TensorMap};
use crate::error::{Error, ErrorKind, Result};
use crate::locate::symbol;
use crate::target::Vendor;

type Args = *const *const c_void;

/// One function of the table. Calling one that the library lacks is an error.
#[derive(Clone, Copy)]
pub(super) struct Call<F> {
    pub name: &'static str,
    pub pointer: Option<F>,
}

/// Each line gives a field, its parameters, and its names in HIP and in CUDA. An empty name means
/// that the vendor has no such function; `?` that an old version may lack it.
macro_rules! table {
    ($($field:ident($($param:ty),*) = $hip:literal, $cuda:literal;)*) => {
        #[cfg_attr(windows, allow(dead_code, reason = "nothing waits for a device at exit there"))]
        pub(super) struct Table {
            pub vendor: Vendor,
            /// It returns the text in HIP, and writes it to its second parameter in CUDA.
            error_name: ErrorName,
            $(pub $field: Call<unsafe extern "C" fn($($param),*) -> c_int>,)*
        }

        impl Table {
            /// # Safety
            ///
            /// `library` must be the vendor's.
            pub unsafe fn new(vendor: Vendor, library: &'static Library) -> Result<Self, String> {
                let hip = vendor == Vendor::Amd;
                // SAFETY: the types are those of the vendors' headers.
                unsafe {
                    let error_name = match hip {
                        true => ErrorName::Hip(symbol(library, "hipGetErrorName")?),
                        false => ErrorName::Cuda(symbol(library, "cuGetErrorName")?),
                    };
                    Ok(Self { vendor, error_name, $($field: find(library, if hip { $hip } else { $cuda })?,)* })
                }
            }
        }

        /// The name in HIP and the parameters' sizes of every function.
        #[cfg(test)]
        pub(super) const HIP_FUNCTIONS: &[(&str, &[usize])] = &[$(($hip, &[$(size_of::<$param>()),*]),)*];
    };
}

table! {
    init(c_uint) = "hipInit", "cuInit";
    device_count(*mut c_int) = "hipGetDeviceCount", "cuDeviceGetCount";
    attribute(*mut c_int, c_int, c_int) = "hipDeviceGetAttribute", "cuDeviceGetAttribute";
    device_name(*mut c_char, c_int, c_int) = "hipDeviceGetName", "cuDeviceGetName";
    pci_address(*mut c_char, c_int, c_int) = "?hipDeviceGetPCIBusId", "?cuDeviceGetPCIBusId";
    uuid(*mut [u8; 16], c_int) = "?hipDeviceGetUuid", "?cuDeviceGetUuid_v2";
    memory(*mut usize, *mut usize) = "hipMemGetInfo", "cuMemGetInfo_v2";

    hip_properties(*mut u8, c_int) = "hipGetDeviceProperties", "";
    hip_properties_6(*mut u8, c_int) = "?hipGetDevicePropertiesR0600", "";
    hip_version(*mut c_int) = "?hipRuntimeGetVersion", "";
    hip_get_device(*mut c_int) = "hipGetDevice", "";
    hip_set_device(c_int) = "hipSetDevice", "";
    hip_wait_device() = "?hipDeviceSynchronize", "";
    hip_peek_error() = "?hipPeekAtLastError", "";
    hip_take_error() = "?hipGetLastError", "";
    hip_copy(u64, u64, usize, c_int, Handle) = "hipMemcpyAsync", "";
    hip_copy_box(*const HipBox, Handle) = "?hipMemcpy3DAsync", "";
    hip_copy_peer(u64, c_int, u64, c_int, usize, Handle) = "hipMemcpyPeerAsync", "";

    cuda_primary_context(*mut Handle, c_int) = "", "cuDevicePrimaryCtxRetain";
    cuda_get_context(*mut Handle) = "", "cuCtxGetCurrent";
    cuda_set_context(Handle) = "", "cuCtxSetCurrent";
    cuda_context_device(*mut c_int) = "", "cuCtxGetDevice";
    cuda_copy(u64, u64, usize, Handle) = "", "cuMemcpyAsync";
    cuda_copy_box(*const CudaBox, Handle) = "", "?cuMemcpy3DAsync_v2";
    cuda_copy_peer(u64, Handle, u64, Handle, usize, Handle) = "", "cuMemcpyPeerAsync";
    cuda_set_attribute(Handle, c_int, c_int) = "", "cuFuncSetAttribute";
    cuda_tensor_map(*mut TensorMap, c_int, u32, u64, *const u64, *const u64, *const u32, *const u32, c_int, c_int, c_int, c_int) =
        "", "?cuTensorMapEncodeTiled";

    stream_create(*mut Handle, c_uint) = "hipStreamCreateWithFlags", "cuStreamCreate";
    stream_create_ranked(*mut Handle, c_uint, c_int) = "?hipStreamCreateWithPriority", "?cuStreamCreateWithPriority";
    stream_destroy(Handle) = "hipStreamDestroy", "cuStreamDestroy_v2";
    stream_wait(Handle) = "hipStreamSynchronize", "cuStreamSynchronize";
    stream_query(Handle) = "hipStreamQuery", "cuStreamQuery";
    stream_follow(Handle, Handle, c_uint) = "hipStreamWaitEvent", "cuStreamWaitEvent";

    event_create(*mut Handle, c_uint) = "hipEventCreateWithFlags", "cuEventCreate";
    event_destroy(Handle) = "hipEventDestroy", "cuEventDestroy_v2";
    event_record(Handle, Handle) = "hipEventRecord", "cuEventRecord";
    event_wait(Handle) = "hipEventSynchronize", "cuEventSynchronize";
    event_query(Handle) = "hipEventQuery", "cuEventQuery";
    event_elapsed(*mut f32, Handle, Handle) = "hipEventElapsedTime", "cuEventElapsedTime";

    allocate(*mut u64, usize) = "hipMalloc", "cuMemAlloc_v2";
    free(u64) = "hipFree", "cuMemFree_v2";
    pool_create(*mut Handle, *const PoolProperties) = "", "?cuMemPoolCreate";
    pool_set(Handle, c_int, *const u64) = "", "?cuMemPoolSetAttribute";
    pool_trim(Handle, usize) = "", "?cuMemPoolTrimTo";
    pool_allocate(*mut u64, usize, Handle, Handle) = "", "?cuMemAllocFromPoolAsync";
    pool_free(u64, Handle) = "", "?cuMemFreeAsync";
    host_allocate(*mut u64, usize, c_uint) = "hipHostMalloc", "cuMemHostAlloc";
    host_free(u64) = "hipHostFree", "cuMemFreeHost";
    host_register(u64, usize, c_uint) = "?hipHostRegister", "?cuMemHostRegister_v2";
    host_unregister(u64) = "?hipHostUnregister", "?cuMemHostUnregister";
    host_address(*mut u64, u64, c_uint) = "?hipHostGetDevicePointer", "?cuMemHostGetDevicePointer_v2";
    managed_allocate(*mut u64, usize, c_uint) = "?hipMallocManaged", "?cuMemAllocManaged";
    prefetch(u64, usize, c_int, Handle) = "?hipMemPrefetchAsync", "?cuMemPrefetchAsync";
    advise(u64, usize, c_int, c_int) = "?hipMemAdvise", "?cuMemAdvise";
    fill_8(u64, u8, usize, Handle) = "hipMemsetD8Async", "cuMemsetD8Async";
    fill_16(u64, u16, usize, Handle) = "hipMemsetD16Async", "cuMemsetD16Async";
    fill_32(u64, u32, usize, Handle) = "hipMemsetD32Async", "cuMemsetD32Async";

    module_load(*mut Handle, *const u64) = "hipModuleLoadData", "cuModuleLoadData";
    module_unload(Handle) = "hipModuleUnload", "cuModuleUnload";
    module_function(*mut Handle, Handle, *const c_char) = "hipModuleGetFunction", "cuModuleGetFunction";
    module_variable(*mut u64, *mut usize, Handle, *const c_char) = "hipModuleGetGlobal", "cuModuleGetGlobal_v2";
    function_attribute(*mut c_int, c_int, Handle) = "hipFuncGetAttribute", "cuFuncGetAttribute";
    occupancy(*mut c_int, Handle, c_int, usize) =
        "hipModuleOccupancyMaxActiveBlocksPerMultiprocessor", "cuOccupancyMaxActiveBlocksPerMultiprocessor";
    launch(Handle, u32, u32, u32, u32, u32, u32, u32, Handle, Args, Args) = "hipModuleLaunchKernel", "cuLaunchKernel";
    launch_cooperative(Handle, u32, u32, u32, u32, u32, u32, u32, Handle, Args) =
        "?hipModuleLaunchCooperativeKernel", "cuLaunchCooperativeKernel";

    capture_begin(Handle, c_int) = "hipStreamBeginCapture", "cuStreamBeginCapture_v2";
    capture_end(Handle, *mut Handle) = "hipStreamEndCapture", "cuStreamEndCapture";
    capture_status(Handle, *mut c_int) = "?hipStreamIsCapturing", "?cuStreamIsCapturing";
    capture_state(Handle, *mut c_int, *mut u64, *mut Handle, *mut *const Handle, *mut usize) =
        "?hipStreamGetCaptureInfo_v2", "?cuStreamGetCaptureInfo_v2";
    hip_change_node(Handle, Handle, *const HipNode) = "?hipGraphExecKernelNodeSetParams", "";
    cuda_change_node(Handle, Handle, *const CudaNode) = "", "?cuGraphExecKernelNodeSetParams";
    graph_instantiate(*mut Handle, Handle, u64) = "hipGraphInstantiateWithFlags", "cuGraphInstantiateWithFlags";
    graph_nodes(Handle, *mut Handle, *mut usize) = "?hipGraphGetNodes", "?cuGraphGetNodes";
    graph_destroy(Handle) = "hipGraphDestroy", "cuGraphDestroy";
    graph_launch(Handle, Handle) = "hipGraphLaunch", "cuGraphLaunch";
    graph_destroy_executable(Handle) = "hipGraphExecDestroy", "cuGraphExecDestroy";
}

/// Declares constants that have one value in HIP and in CUDA, with their names in HIP.
macro_rules! constants {
    ($($name:ident: $ty:ty = $value:literal, $hip:literal;)*) => {
        $(pub(super) const $name: $ty = $value;)*

        #[cfg(test)]
        pub(super) const HIP_CONSTANTS: &[(&str, i64)] = &[$(($hip, $value),)*];
    };
}

constants! {
    OUT_OF_MEMORY: c_int = 2, "hipErrorOutOfMemory";
    NO_DEVICE: c_int = 100, "hipErrorNoDevice";
    INVALID_DEVICE: c_int = 101, "hipErrorInvalidDevice";
    INVALID_CONTEXT: c_int = 201, "hipErrorInvalidContext";
    INVALID_HANDLE: c_int = 400, "hipErrorInvalidHandle";
    NOT_FOUND: c_int = 500, "hipErrorNotFound";
    NOT_READY: c_int = 600, "hipErrorNotReady";
    STREAM_NON_BLOCKING: c_uint = 1, "hipStreamNonBlocking";
    EVENT_NO_TIMING: c_uint = 2, "hipEventDisableTiming";
    HOST_PORTABLE: c_uint = 1, "hipHostMallocPortable";
    HOST_MAPPED: c_uint = 2, "hipHostMallocMapped";
    REGISTER_PORTABLE: c_uint = 1, "hipHostRegisterPortable";
    REGISTER_MAPPED: c_uint = 2, "hipHostRegisterMapped";
    ATTACH_GLOBAL: c_uint = 1, "hipMemAttachGlobal";
    HOST_INDEX: c_int = -1, "hipCpuDeviceId";
    ADVISE_READ_MOSTLY: c_int = 1, "hipMemAdviseSetReadMostly";
    ADVISE_PREFERRED: c_int = 3, "hipMemAdviseSetPreferredLocation";
    ADVISE_ACCESSED_BY: c_int = 5, "hipMemAdviseSetAccessedBy";
    HIP_ADVISE_COARSE: c_int = 100, "hipMemAdviseSetCoarseGrain";
    COPY_ANY_DIRECTION: c_int = 4, "hipMemcpyDefault";
    CAPTURE_RELAXED: c_int = 2, "hipStreamCaptureModeRelaxed";
    FUNCTION_MAX_THREADS: c_int = 0, "HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK";
    FUNCTION_STATIC_SHARED: c_int = 1, "HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES";
    FUNCTION_MAX_DYNAMIC_SHARED: c_int = 8, "HIP_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES";
}

pub(super) const POOL_PINNED: c_int = 1;
pub(super) const POOL_ON_DEVICE: c_int = 1;
pub(super) const POOL_RELEASE_THRESHOLD: c_int = 4;

/// `CUmemPoolProps`.
#[repr(C)]
pub(super) struct PoolProperties {
    pub kind: c_int,
    pub handle_types: c_int,
    pub location_kind: c_int,
    pub location: c_int,
    pub rest: [u64; 9],
}

enum ErrorName {
    Hip(unsafe extern "C" fn(c_int) -> *const c_char),
    Cuda(unsafe extern "C" fn(c_int, *mut *const c_char) -> c_int),
}

/// # Safety
///
/// `F` must be the function's type.
unsafe fn find<F: Copy>(library: &'static Library, name: &'static str) -> Result<Call<F>, String> {
    let (optional, name) = (name.is_empty() || name.starts_with('?'), name.trim_start_matches('?'));
    // SAFETY: the caller's duty.
    match unsafe { symbol(library, name) } {
        Err(why) if !optional => Err(format!("{why}, so it is too old")),
        found => Ok(Call { name, pointer: found.ok() }),
    }
}

impl Table {
    /// The error for a call of `function` that returned `code`, or that is missing.
    #[cold]
    pub fn error(&self, function: &str, code: Option<c_int>) -> Error {
        let Some(code) = code else {
            return Error::new(ErrorKind::Unsupported, format!("this driver has no `{function}`; install a newer one"));
        };
        self.forget(code);
        let mut name = std::ptr::null();
        // SAFETY: both give a static C string, or null for a code that they do not know.
        let name = unsafe {
            match self.error_name {
                ErrorName::Hip(get) => name = get(code),
                ErrorName::Cuda(get) => drop(get(code, &mut name)),
            }
            if name.is_null() { "an unknown error".into() } else { CStr::from_ptr(name).to_string_lossy() }
        };
        let kind = if code == OUT_OF_MEMORY { ErrorKind::OutOfMemory } else { ErrorKind::Driver };
        Error::new(kind, format!("{function} failed with {name} ({code})")).with_driver_code(code)
    }

    /// From version 7, HIP keeps a thread's last error until it is asked for, so another library would take ours for
    /// its own. An error with another `code` is that library's, and stays.
    fn forget(&self, code: c_int) {
        if let (Some(peek), Some(take)) = (self.hip_peek_error.pointer, self.hip_take_error.pointer) {
            // SAFETY: they take nothing, and touch only the thread's own state.
            unsafe { _ = (peek() == code).then(|| take()) };
        }
    }
}

/// Calls a function of a table, and makes a `Result` of its code. It needs an `unsafe` block.
macro_rules! call {
    ($table:expr, $function:ident($($argument:expr),*)) => {
        match $table.$function.pointer.map(|function| function($($argument),*)) {
            Some(0) => Ok(()),
            code => Err($table.error($table.$function.name, code)),
        }
    };
}

/// Like [`call!`], for a function that writes its result to its first parameter.
macro_rules! get {
    ($table:expr, $function:ident($($argument:expr),*)) => {{
        let mut result = std::mem::zeroed();
        call!($table, $function(&mut result $(, $argument)*)).map(|()| result)
    }};
}
pub(super) use {call, get};
