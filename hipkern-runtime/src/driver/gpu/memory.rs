//! Device memory that is freed in the order of a stream, with no wait on the host.

use std::sync::{Mutex, MutexGuard};

use once_cell::sync::OnceCell;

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
    Cuda(Late),
    /// Blocks from `hipMalloc`. HIP's own pools will not do. ROCm 5 has none. That of ROCm 6 hands out
    /// blocks that are still in use, and a whole gigabyte for a request of four bytes. That of ROCm 7
    /// hides a failure to map memory, and corrupts the host's heap when the device's runs out.
    Own(Mutex<Kept>),
}

/// CUDA takes about 10 ms to start its first pool. So the first allocations are plain ones, if they are this few and this small.
const MOST_PLAIN: usize = 8;
const MOST_PLAIN_BYTES: usize = 1 << 20;

/// One of CUDA's pools that only we use, so that its settings concern no other library. It is made once it is needed.
#[derive(Default)]
pub(super) struct Late {
    /// `None` if the driver could not make it.
    pool: OnceCell<Option<Handle>>,
    /// Those plain allocations. They are never freed, since that would wait for the device.
    plain: Mutex<Vec<u64>>,
}

/// The duties of [`Driver`](crate::driver::Driver)'s methods hold for these.
impl Gpu {
    pub(super) fn choose_pool(&self, driver_has_pools: bool) -> Pool {
        match self.table.vendor {
            Vendor::Amd => Pool::Own(Mutex::default()),
            _ if driver_has_pools => Pool::Cuda(Late::default()),
            _ => Pool::None,
        }
    }

    fn create_pool(&self) -> Option<Handle> {
        let kind = table::POOL_PINNED;
        let location_kind = table::POOL_ON_DEVICE;
        let properties = PoolProperties { kind, handle_types: 0, location_kind, location: self.index, rest: [0; 9] };
        let pool = ask!(self, pool_create(&properties)).ok()?;
        // Without the threshold the pool still works, only slower.
        _ = on!(self, pool_set(pool, table::POOL_RELEASE_THRESHOLD, &(POOL_KEEPS as u64)));
        Some(pool)
    }

    fn take_late(&self, late: &Late, bytes: usize, stream: Handle) -> Result<u64> {
        if late.pool.get().is_none() && bytes <= MOST_PLAIN_BYTES {
            let mut plain = lock(&late.plain);
            if plain.len() < MOST_PLAIN {
                return ask!(self, allocate(bytes)).inspect(|address| plain.push(*address));
            }
        }
        match late.pool.get_or_init(|| self.create_pool()) {
            Some(pool) => ask!(self, pool_allocate(bytes, *pool, stream)),
            None => ask!(self, allocate(bytes)),
        }
    }

    fn cuda_pool(&self) -> Option<Handle> {
        if let Pool::Cuda(late) = &self.pool { late.pool.get().copied().flatten() } else { None }
    }

    pub(super) fn kept(&self) -> Option<MutexGuard<'_, Kept>> {
        if let Pool::Own(kept) = &self.pool { Some(lock(kept)) } else { None }
    }

    pub(super) fn take_memory(&self, bytes: usize, stream: Handle) -> Result<u64> {
        let attempt = || match &self.pool {
            Pool::None => ask!(self, allocate(bytes)),
            Pool::Cuda(late) => self.take_late(late, bytes, stream),
            Pool::Own(kept) => {
                // A stream is not destroyed, and gets no more blocks, while the lock is held.
                let found = lock(kept).take(block_size(bytes), stream, |other| on!(self, stream_query(other)).is_ok());
                found.map_or_else(|| ask!(self, allocate(block_size(bytes))), Ok)
            }
        };
        match attempt() {
            // Memory that waits to be freed, or that the pool keeps, may make the difference.
            Err(error) if error.kind() == ErrorKind::OutOfMemory => match (&self.pool, self.cuda_pool()) {
                (Pool::Own(_), _) => self.trim_to(0),
                (_, Some(pool)) => on!(self, stream_wait(stream)).and_then(|()| on!(self, pool_trim(pool, 0)))?,
                _ => return Err(error),
            },
            result => return result,
        }
        attempt()
    }

    pub(super) fn give_memory(&self, address: u64, bytes: usize, stream: Handle) -> Result<()> {
        match &self.pool {
            Pool::Own(kept) => {
                lock(kept).put(address, block_size(bytes), stream);
                Ok(())
            }
            Pool::Cuda(late) if lock(&late.plain).contains(&address) => Ok(()),
            _ if self.cuda_pool().is_some() => on!(self, pool_free(address, stream)),
            _ => {
                // The free waits for the device too, but only HIP promises so.
                _ = on!(self, stream_wait(stream));
                on!(self, free(address))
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
