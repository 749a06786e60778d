//! Copies to and from ordinary host memory. Whether those wait is up to the driver, so these always do.

use std::sync::Arc;

use super::access::{Access, Gates, Mode};
use super::profile::Work;
use super::queue::{Queue, report_read};
use super::tracker::Stamp;
use super::{PinnedRead, Region, capture};
use crate::driver::Handle;
use crate::error::{Result, error};
use crate::sync::lock;
use crate::types::Plain;

/// Orders `access` on `queue`, has `copy` put its work on the handle that it gets, and waits for that.
fn copy_and_drain(queue: &Arc<Queue>, access: Access, copy: impl FnOnce(Handle) -> Result<()>) -> Result<()> {
    let accesses = std::iter::once(access);
    capture::not_recorded(accesses.clone())?;
    let gates = Gates::of(accesses.clone());
    let stream = queue.handle();
    let ordered = queue.order(*stream, accesses)?;
    let marks = lock(&queue.watch).marks();
    let name = if access.writes() { "copy to device" } else { "copy to host" };
    let work = Work::Other(name, (access.end - access.start) as usize);
    let copied = queue.timed(*stream, work, || copy(*stream)).map_err(|error| queue.blame(error));
    drop(ordered);
    drop(gates);
    // A wait that fails is repeated, since the copy may still be running.
    copied.and(queue.drain_to(*stream, &marks).inspect_err(|_| drop(queue.drain_to(*stream, &marks))))
}

/// Writes `access` from the host, by `copy`.
pub(super) fn write(queue: &Arc<Queue>, access: Access, copy: impl FnOnce() -> Result<()>) -> Result<()> {
    copy_and_drain(queue, access, |_| copy().map(|()| queue.trace(std::iter::once(access), false)))
}

/// Reads `access` to the host, by `copy`, and reports a fault that it comes from.
pub(super) fn read(queue: &Arc<Queue>, access: Access, copy: impl FnOnce(Handle) -> Result<()>) -> Result<()> {
    let writers = access.allocation.tracker.conflicting(&access.range(), false);
    let waited = Vec::from_iter(writers.into_iter().map(|writer| writer.queue).chain([queue.clone()]));
    let mut taint = Default::default();
    copy_and_drain(queue, access, |stream| {
        taint = access.allocation.provenance.of(&access.range());
        copy(stream)
    })?;
    report_read(access, taint, &waited)
}

/// [`read`], for the elements of a buffer.
///
/// # Safety
///
/// `to` must be valid for the region's bytes.
pub(super) unsafe fn read_region(queue: &Arc<Queue>, from: Region, to: *mut u8) -> Result<()> {
    read(queue, from.access(Mode::Read), |stream| match from.bytes {
        0 => Ok(()),
        // SAFETY: the caller's duty, and the region is borrowed until the copy has ended.
        bytes => unsafe { queue.device.driver().copy(to as u64, from.address, bytes, stream) },
    })
}

pub(super) fn to_vec<T: Plain>(from: Region) -> Result<Vec<T>> {
    let device = from.allocation.device;
    device.ready()?;
    capture::not_capturing()?;
    let mut data = Vec::<T>::new();
    data.try_reserve_exact(from.len)
        .map_err(|_| error!(OutOfMemory, "the host has no room for {} bytes; copy a view", from.bytes))?;
    if from.allocation.is_in_host() {
        data.extend_from_slice(&PinnedRead::new(from, Mode::Read)?);
        return Ok(data);
    }
    // The last writer's stream needs no event.
    let writers = from.allocation.tracker.conflicting(&from.range(), false);
    let mut queues =
        from.allocation.tracker.users().into_iter().chain(writers.iter().map(|writer| writer.queue.clone()));
    let is_past = writers.iter().all(|writer| writer.queue.is_past(writer.epoch));
    let queue = match queues.rfind(|queue| queue.device == device) {
        Some(queue) if !is_past || (queue.is_owned() && queue.is_idle()?) => queue,
        None if from.len == 0 => return Ok(data),
        _ => {
            // All threads share that stream, so it is made to wait for nothing.
            writers.iter().try_for_each(Stamp::wait)?;
            device.0.side.get_or_try_init(|| device.stream())?.queue.clone()
        }
    };
    // SAFETY: the vector has room for the region, all of which is then written with valid `T`s.
    unsafe {
        read_region(&queue, from, data.as_mut_ptr().cast())?;
        data.set_len(from.len);
    }
    Ok(data)
}
