//! Device memory that is freed in the order of a stream, with no wait on the host.

use std::ffi::c_int;
use std::sync::{Mutex, MutexGuard};

use super::Gpu;
use super::kept::{Kept, block_size};
use super::table::{self, PoolProperties, call, get};
use crate::driver::Handle;
use crate::error::{ErrorKind, Result};
use crate::sync::lock;
use crate::target::Vendor;

/// The most freed memory that a device's pool keeps from other libraries, past a wait.
const POOL_KEEPS: usize = 256 << 20;

pub(super) enum Pool {
    /// Each free waits for the device.
    None,
    /// One of CUDA's that only we use, so that its settings concern no other library.
    Cuda(Handle),
    /// Blocks from `hipMalloc`. HIP's own pools will not do. ROCm 5 has none. That of ROCm 6 hands out
    /// blocks that are still in use, and a whole gigabyte for a request of four bytes. That of ROCm 7
    /// hides a failure to map memory, and corrupts the host's heap when the device's runs out.
    Own(Mutex<Kept>),
}

/// The duties of [`Driver`](crate::driver::Driver)'s methods hold for these.
impl Gpu {
    pub(super) fn create_pool(&self, index: c_int, driver_has_pools: bool) -> Pool {
        if self.table.vendor == Vendor::Amd {
            return Pool::Own(Mutex::default());
        }
        let (kind, location_kind) = (table::POOL_PINNED, table::POOL_ON_DEVICE);
        let properties = PoolProperties { kind, handle_types: 0, location_kind, location: index, rest: [0; 9] };
        let Some(Ok(pool)) = driver_has_pools.then(|| ask!(self, pool_create(&properties))) else { return Pool::None };
        // Without the threshold the pool still works, only slower.
        _ = on!(self, pool_set(pool, table::POOL_RELEASE_THRESHOLD, &(POOL_KEEPS as u64)));
        Pool::Cuda(pool)
    }

    pub(super) fn kept(&self) -> Option<MutexGuard<'_, Kept>> {
        if let Pool::Own(kept) = &self.pool { Some(lock(kept)) } else { None }
    }

    pub(super) fn take_memory(&self, bytes: usize, stream: Handle) -> Result<u64> {
        let attempt = || match &self.pool {
            Pool::None => ask!(self, allocate(bytes)),
            Pool::Cuda(pool) => ask!(self, pool_allocate(bytes, *pool, stream)),
            Pool::Own(kept) => {
                // A stream is not destroyed, and gets no more blocks, while the lock is held.
                let found = lock(kept).take(block_size(bytes), stream, |other| on!(self, stream_query(other)).is_ok());
                found.map_or_else(|| ask!(self, allocate(block_size(bytes))), Ok)
            }
        };
        match attempt() {
            // Memory that waits to be freed, or that the pool keeps, may make the difference.
            Err(error) if error.kind() == ErrorKind::OutOfMemory => match &self.pool {
                Pool::None => return Err(error),
                Pool::Cuda(pool) => on!(self, stream_wait(stream)).and_then(|()| on!(self, pool_trim(*pool, 0)))?,
                Pool::Own(_) => self.trim_to(0),
            },
            result => return result,
        }
        attempt()
    }

    pub(super) fn give_memory(&self, address: u64, bytes: usize, stream: Handle) -> Result<()> {
        match &self.pool {
            Pool::None => {
                // The free waits for the device too, but only HIP promises so.
                _ = on!(self, stream_wait(stream));
                on!(self, free(address))
            }
            Pool::Cuda(_) => on!(self, pool_free(address, stream)),
            Pool::Own(kept) => {
                lock(kept).put(address, block_size(bytes), stream);
                Ok(())
            }
        }
    }

    /// Frees what is kept beyond the limit. It is for where the host waits anyway.
    pub(super) fn trim(&self) {
        self.trim_to(POOL_KEEPS);
    }

    fn trim_to(&self, bytes: usize) {
        let excess = self.kept().map(|mut kept| kept.excess(bytes));
        for address in excess.into_iter().flatten() {
            // HIP waits for all of the device's streams first.
            if let Err(error) = on!(self, free(address)) {
                log::warn!("could not release memory: {error}");
            }
        }
    }
}
