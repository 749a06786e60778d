//! Where the drivers differ on managed memory.

use std::ffi::c_int;

use super::Gpu;
use super::table::{self, call, get};
use crate::device::Advice;
use crate::error::{Result, bail};
use crate::target::Vendor;

/// `CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS`.
const CUDA_SHARES_MANAGED: c_int = 89;

impl Gpu {
    pub(super) fn take_managed(&self, bytes: usize) -> Result<u64> {
        if self.table.vendor == Vendor::Nvidia && ask!(self, attribute(CUDA_SHARES_MANAGED, self.index))? == 0 {
            bail!(
                Unsupported,
                "this driver ends a process that touches managed memory while any kernel runs; use `Device::pinned`"
            );
        }
        ask!(self, managed_allocate(bytes, table::ATTACH_GLOBAL))
    }

    /// The driver's name for `advice` and the place that it is about, unless the driver has no use for it.
    pub(super) fn code_of(&self, advice: Advice) -> Option<(c_int, c_int)> {
        match advice {
            Advice::ReadMostly => Some((table::ADVISE_READ_MOSTLY, self.index)),
            Advice::PreferDevice => Some((table::ADVISE_PREFERRED, self.index)),
            Advice::PreferHost => Some((table::ADVISE_PREFERRED, table::HOST_INDEX)),
            Advice::AccessedByDevice => Some((table::ADVISE_ACCESSED_BY, self.index)),
            Advice::CoarseGrained => {
                (self.table.vendor == Vendor::Amd).then_some((table::HIP_ADVISE_COARSE, self.index))
            }
        }
    }
}
