//! How each driver is told of a strided copy.

use std::ffi::c_int;

use super::table::COPY_ANY_DIRECTION;
use crate::driver::{BoxCopy, Pitched};

/// `hipMemcpy3DParms`.
#[repr(C)]
pub(super) struct HipBox {
    from: HipSide,
    to: HipSide,
    sides: [usize; 3],
    direction: c_int,
}

#[repr(C)]
struct HipSide {
    array: usize,
    position: [usize; 3],
    address: u64,
    pitch: usize,
    width: usize,
    rows: usize,
}

#[cfg(test)]
impl HipBox {
    pub const OFFSETS: [(&str, usize); 6] = [
        ("srcPtr.ptr", std::mem::offset_of!(Self, from.address)),
        ("srcPtr.pitch", std::mem::offset_of!(Self, from.pitch)),
        ("srcPtr.ysize", std::mem::offset_of!(Self, from.rows)),
        ("dstPtr.ptr", std::mem::offset_of!(Self, to.address)),
        ("extent", std::mem::offset_of!(Self, sides)),
        ("kind", std::mem::offset_of!(Self, direction)),
    ];
}

impl From<&BoxCopy> for HipBox {
    fn from(copy: &BoxCopy) -> Self {
        let side = |Pitched { address, pitch, rows }| HipSide {
            array: 0,
            position: [0; 3],
            address,
            pitch,
            width: pitch,
            rows,
        };
        Self { from: side(copy.from), to: side(copy.to), sides: copy.sides, direction: COPY_ANY_DIRECTION }
    }
}

/// `CUDA_MEMCPY3D`.
#[repr(C)]
pub(super) struct CudaBox {
    from: CudaSide,
    to: CudaSide,
    sides: [usize; 3],
}

#[repr(C)]
struct CudaSide {
    position_and_level: [usize; 4],
    kind: c_int,
    host: usize,
    address: u64,
    array_and_reserved: [usize; 2],
    pitch: usize,
    rows: usize,
}

impl From<&BoxCopy> for CudaBox {
    fn from(copy: &BoxCopy) -> Self {
        /// `CU_MEMORYTYPE_UNIFIED`.
        const ANYWHERE: c_int = 4;
        let side = |Pitched { address, pitch, rows }| CudaSide {
            position_and_level: [0; 4],
            kind: ANYWHERE,
            host: 0,
            address,
            array_and_reserved: [0; 2],
            pitch,
            rows,
        };
        Self { from: side(copy.from), to: side(copy.to), sides: copy.sides }
    }
}
