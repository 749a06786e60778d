//! Devices, streams and memory, owned safely.

mod access;
mod allocation;
pub(crate) mod arg;
pub(crate) mod bench;
pub(crate) mod buffer;
mod capture;
mod command;
mod epochs;
mod event;
pub(crate) mod fault;
pub(crate) mod feeds;
mod fill;
mod foreign;
mod global;
mod graph;
mod host;
mod imported;
pub(crate) mod launchable;
mod loans;
mod managed;
pub(crate) mod module;
mod open;
mod pinned;
mod profile;
mod proved;
mod queue;
mod recorded;
mod registered;
pub(crate) mod scratch;
pub(crate) mod slice;
mod stream;
mod strided;
mod tracker;
mod transfer;
mod variables;

use std::fmt;
use std::sync::{Arc, Mutex};

use once_cell::sync::OnceCell;

pub(crate) use allocation::Region;
pub use bench::{Bench, Timing};
pub use buffer::{Buffer, View, ViewMut};
pub use event::{Event, Finished};
pub use global::Global;
pub use graph::Graph;
pub use managed::{Advice, ManagedBuffer};
pub use pinned::{PinnedBuffer, PinnedRead, PinnedWrite};
pub use profile::{Profile, ProfileRow};
pub use registered::NotRegistered;
pub use slice::{AsDevicePtr, AsDevicePtrMut, DeviceSlice, DeviceSliceMut, Elements, ElementsMut};
pub use stream::{Priority, Stream};

use crate::driver::{Driver, Handle, Limits, Properties};
use crate::error::Result;
use crate::runtime::{Runtime, inherited};
use crate::sync::Memo;
use crate::target::{Target, Vendor};

/// A GPU, or the CPU. It is a cheap handle: a device is opened once, and stays open.
///
/// ```
/// use hipkern::prelude::*;
///
/// let device = Device::best()?;
/// println!("{} runs code for {}", device.name(), device.target());
/// assert_eq!(Device::open(device.id())?, device);
///
/// let cpu = Device::open("cpu:wave64")?; // for testing with waves as wide as an MI300's
/// assert_eq!(cpu.wave_size(), 64);
/// # Ok::<(), hipkern::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Device(&'static State);

struct State {
    /// Such as `amd:0`.
    id: String,
    driver: Box<dyn Driver>,
    properties: Properties,
    /// A stream for hipkern's own small transfers.
    service: OnceCell<Handle>,
    /// The stream that takes the place of borrowed ones when they are given back.
    heir: OnceCell<Handle>,
    /// One for reads on the host whose writers' streams have later work.
    side: OnceCell<Stream>,
    runtime: &'static Runtime,
    spare_records: fault::SpareRecords,
    labels: fault::Labels,
    orphans: Mutex<Vec<queue::Orphan>>,
    /// The variables of each file and function, by the name of its scope.
    scopes: Memo<String, Arc<variables::Scope>>,
}

/// A device's memory, in bytes.
///
/// ```
/// use hipkern::prelude::*;
///
/// let memory = Device::best()?.memory()?;
/// let batch = memory.free / 2 / size_of::<f32>(); // as many as take half of what is free
/// assert!(batch * size_of::<f32>() < memory.total);
/// # Ok::<(), hipkern::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MemoryInfo {
    /// What no process uses now.
    pub free: usize,
    /// What it has.
    pub total: usize,
}

impl Device {
    fn new(id: String, (driver, properties): (impl Driver + 'static, Properties)) -> Self {
        let device = Self(Box::leak(Box::new(State {
            id,
            driver: Box::new(driver),
            properties,
            service: OnceCell::new(),
            heir: OnceCell::new(),
            side: OnceCell::new(),
            runtime: Runtime::current(),
            spare_records: fault::SpareRecords::default(),
            labels: fault::Labels::default(),
            orphans: Mutex::default(),
            scopes: Memo::default(),
        })));
        profile::start_if_asked(device);
        device
    }

    /// The name by which [`open`](Self::open) finds it, such as `amd:0`.
    pub fn id(&self) -> &str {
        &self.0.id
    }

    /// The product's name.
    pub fn name(&self) -> &str {
        &self.0.properties.name
    }

    /// A GPU's address on the bus, as Linux writes it: `0000:c1:00.0`.
    pub fn pci_address(&self) -> Option<String> {
        self.ready().ok().and_then(|()| self.driver().pci_address())
    }

    /// A GPU's UUID, as `ROCR_VISIBLE_DEVICES` or `CUDA_VISIBLE_DEVICES` takes it, if it has one.
    pub fn uuid(&self) -> Option<String> {
        self.ready().ok().and_then(|()| self.driver().uuid())
    }

    /// The NUMA node that a GPU hangs on, if Linux knows one.
    pub fn numa_node(&self) -> Option<u32> {
        std::fs::read_to_string(format!("/sys/bus/pci/devices/{}/numa_node", self.pci_address()?))
            .ok()?
            .trim()
            .parse()
            .ok()
    }

    /// Who makes it.
    pub fn vendor(&self) -> Vendor {
        self.target().vendor()
    }

    /// What kernels are compiled for, to run on it.
    pub fn target(&self) -> &Target {
        &self.0.properties.target
    }

    /// The lanes in a wave, unless a kernel asks for another size.
    pub fn wave_size(&self) -> u32 {
        self.target().wave_size()
    }

    /// What one launch may use.
    pub fn limits(&self) -> &Limits {
        &self.0.properties.limits
    }

    /// How much memory it has, and how much is free now.
    ///
    /// # Errors
    ///
    /// If the driver fails.
    pub fn memory(&self) -> Result<MemoryInfo> {
        self.ready()?;
        self.driver().memory().map(|(free, total)| MemoryInfo { free: free.min(total), total })
    }

    /// Makes a stream, on which work runs in order.
    ///
    /// # Errors
    ///
    /// If the driver fails.
    pub fn stream(&self) -> Result<Stream> {
        self.stream_with(Priority::Normal)
    }

    /// Makes a stream whose work starts ahead of other streams', or behind it. Blocks that are running are not stopped.
    ///
    /// # Errors
    ///
    /// If the driver fails.
    pub fn stream_with(&self, priority: Priority) -> Result<Stream> {
        self.ready()?;
        Ok(Stream::new(*self, self.driver().create_stream(priority)?, true))
    }

    /// Refuses a device that a parent process opened. Nothing of such a one may be locked, used or released.
    pub(crate) fn ready(&self) -> Result<()> {
        if self.0.runtime.is_inherited() {
            return Err(inherited(self.id(), "open the device again, and make new streams, buffers and modules"));
        }
        Ok(())
    }

    #[inline]
    fn driver(&self) -> &'static dyn Driver {
        &*self.0.driver
    }

    /// Runs `work` on the service stream, and waits for it.
    fn serve<T>(&self, work: impl FnOnce(&dyn Driver, Handle) -> Result<T>) -> Result<T> {
        let stream = *self.0.service.get_or_try_init(|| self.driver().create_stream(Priority::Normal))?;
        let result = work(self.driver(), stream);
        // SAFETY: the stream is never destroyed.
        let waited = unsafe { self.driver().wait_stream(stream) };
        result.and_then(|result| waited.map(|()| result))
    }
}

impl PartialEq for Device {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Device {}

impl std::hash::Hash for Device {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.0, state);
    }
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({}, {})", self.id(), self.name(), self.target())
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Device({})", self.id())
    }
}
