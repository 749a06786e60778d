//! Memory that another library owns, and gets back when the work on it has ended.

use std::any::Any;
use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::sync::{Arc, mpsc};
use std::thread;

use once_cell::sync::OnceCell;

use super::allocation::{Allocation, Kind};
use super::epochs::Point;
use super::queue::Queue;
use super::tracker::Stamp;
use super::{Buffer, Device, Stream};
use crate::error::{Result, error};
use crate::runtime::Part;
use crate::sync::lock;
use crate::target::Vendor;
use crate::types::{DevicePtr, Plain};

/// Dropping it gives the memory back.
type Owner = Box<dyn Any + Send>;

/// Memory that is leaked, unless its `points` are reached.
struct Due {
    owner: ManuallyDrop<Owner>,
    points: Vec<(Arc<Point>, Arc<Queue>)>,
}

/// The thread that waits for those.
#[derive(Default)]
struct Courier(OnceCell<mpsc::Sender<Due>>);

impl Part for Courier {}

impl<T: Plain> Buffer<T> {
    /// # Safety
    ///
    /// As for [`from_raw`](Self::from_raw), where the memory is valid until `owner` is dropped. If it
    /// `is_stream_ordered`, it also stays so for the work that is on `stream` then.
    pub(crate) unsafe fn imported(
        stream: &Stream,
        address: DevicePtr<T>,
        len: usize,
        owner: Owner,
        is_stream_ordered: bool,
    ) -> Result<Self> {
        let (start, bytes) = Self::extent(address, len)?;
        let kind = Kind::Imported { is_stream_ordered };
        let allocation = Allocation::new(*stream.device(), kind, start, bytes, Some(&stream.queue));
        *lock(&allocation.owner) = Some(owner);
        Ok(Self { allocation, element: PhantomData })
    }
}

impl Due {
    fn settle(self) -> Result<()> {
        self.points.iter().try_for_each(|(point, queue)| queue.await_point(point))?;
        drop(ManuallyDrop::into_inner(self.owner));
        Ok(())
    }
}

/// Drops `owner` after `uses`. It waits only on the CPU, whose other libraries have no streams to wait on.
pub(super) fn give_back(device: Device, owner: Owner, uses: Vec<Stamp>) -> Result<()> {
    let mut due = Due { owner: ManuallyDrop::new(owner), points: Vec::new() };
    for Stamp { queue, .. } in uses.into_iter().filter(|used| !used.queue.epochs.has_ended(used.epoch)) {
        let point = queue.record(*queue.handle(), false)?;
        due.points.push((point, queue));
    }
    if due.points.is_empty() || device.vendor() == Vendor::Cpu {
        return due.settle();
    }
    let start = || {
        let (sender, all) = mpsc::channel::<Due>();
        let settle = |due: Due| due.settle().unwrap_or_else(|why| log::warn!("could not give a tensor back: {why}"));
        let started = thread::Builder::new().name("hipkern-courier".into()).spawn(move || all.iter().for_each(settle));
        started.map(|_| sender).map_err(|why| error!(OutOfMemory, "cannot start a thread").because(why))
    };
    Courier::get().0.get_or_try_init(start)?.send(due).or_else(|unsent| unsent.0.settle())
}
