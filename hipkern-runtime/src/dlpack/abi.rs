//! The structs of `dlpack.h`, version 1.

use std::ffi::c_void;

pub(super) const VERSION: [u32; 2] = [1, 1];
pub(super) const READ_ONLY: u64 = 1;

pub(super) const CPU: i32 = 1;
pub(super) const CUDA: i32 = 2;
pub(super) const ROCM: i32 = 10;
pub(super) const CUDA_MANAGED: i32 = 13;

/// `DLDataType`.
#[derive(Clone, Copy, PartialEq)]
#[repr(C)]
pub struct DataType {
    pub(super) code: u8,
    pub(super) bits: u8,
    pub(super) lanes: u16,
}

/// `DLTensor`.
#[repr(C)]
pub(super) struct Tensor {
    pub data: *mut c_void,
    pub device: [i32; 2],
    pub axes: i32,
    pub ty: DataType,
    pub shape: *const i64,
    /// Null for rows that follow one another.
    pub strides: *const i64,
    pub byte_offset: u64,
}

pub(super) type Deleter = Option<unsafe extern "C" fn(*mut c_void)>;

/// `DLManagedTensor`.
#[repr(C)]
pub(super) struct Legacy {
    pub tensor: Tensor,
    pub context: *mut c_void,
    pub deleter: Deleter,
}

/// `DLManagedTensorVersioned`. In another major version, only the fields up to the deleter are these.
#[repr(C)]
pub(super) struct Versioned {
    pub version: [u32; 2],
    pub context: *mut c_void,
    pub deleter: Deleter,
    pub flags: u64,
    pub tensor: Tensor,
}
