//! Points in a stream's work: to wait for, to time, and to await.

use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};
use std::time::Duration;
use std::{fmt, thread};

use super::Stream;
use super::queue::Queue;
use crate::driver::Handle;
use crate::error::{Result, bail, error};
use crate::sync::lock;

/// A point in a stream's work. [`Stream::record`] makes one.
pub struct Event {
    queue: Arc<Queue>,
    handle: Handle,
}

impl Stream {
    /// An event that is reached when the work now on this stream has ended.
    ///
    /// # Errors
    ///
    /// Inside a capture, or if the driver fails.
    pub fn record(&self) -> Result<Event> {
        self.not_recording("record an event")?;
        // SAFETY: the stream is live.
        let handle = unsafe { self.device().driver().record_event(self.handle, true) };
        Ok(Event { queue: self.queue.clone(), handle: handle.map_err(|error| self.queue.blame(error))? })
    }

    /// Holds back this stream's later work until `event` is reached.
    ///
    /// Buffers need no such call. For an event of another vendor's device, the host waits.
    ///
    /// # Errors
    ///
    /// Inside a capture, or if the driver fails.
    pub fn wait_for(&self, event: &Event) -> Result<()> {
        self.not_recording("wait for an event")?;
        if event.queue.device.vendor() != self.device().vendor() {
            return event.synchronize();
        }
        // SAFETY: both are live, and of one vendor.
        unsafe { self.device().driver().follow_event(self.handle, event.handle) }
    }

    /// A future that ends when the work now on this stream has, as [`synchronize`](Self::synchronize)
    /// does. It works with any async runtime, and may be dropped at any time.
    pub fn finished(&self) -> Finished {
        Finished { event: Some(self.record()), state: Arc::default() }
    }
}

impl Event {
    /// Waits until it is reached.
    ///
    /// # Errors
    ///
    /// If a check in one of its stream's kernels has failed, or the device has.
    pub fn synchronize(&self) -> Result<()> {
        // SAFETY: the event is live.
        unsafe { self.queue.device.driver().wait_event(self.handle) }.map_err(|error| self.queue.blame(error))?;
        self.queue.faults.check()
    }

    /// Whether it has been reached.
    ///
    /// # Errors
    ///
    /// If the device has failed.
    pub fn is_done(&self) -> Result<bool> {
        // SAFETY: the event is live.
        unsafe { self.queue.device.driver().event_is_done(self.handle) }.map_err(|error| self.queue.blame(error))
    }

    /// Waits for both events, and gives the device's time from `start` to this one.
    ///
    /// # Errors
    ///
    /// If they are of different devices, if `start` came later, or as [`synchronize`](Self::synchronize).
    pub fn elapsed_since(&self, start: &Event) -> Result<Duration> {
        let (device, other) = (self.queue.device, start.queue.device);
        if device != other {
            bail!(
                WrongDevice,
                "events of {} and {} share no clock; record both on one device",
                other.id(),
                device.id()
            );
        }
        start.synchronize()?;
        self.synchronize()?;
        // SAFETY: both are live, and of this device.
        let elapsed = unsafe { device.driver().elapsed(start.handle, self.handle)? };
        elapsed.ok_or_else(|| error!(InvalidInput, "the start came after the end; write `end.elapsed_since(&start)`"))
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        // SAFETY: nothing else has the handle.
        _ = unsafe { self.queue.device.driver().destroy_event(self.handle) };
    }
}

impl fmt::Debug for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Event").field("device", &self.queue.device.id()).finish_non_exhaustive()
    }
}

/// The future of [`Stream::finished`].
#[derive(Debug)]
#[must_use = "a future does nothing unless it is awaited"]
pub struct Finished {
    /// Until the first poll.
    event: Option<Result<Event>>,
    state: Arc<Mutex<Waiting>>,
}

/// The result once there is one, and whom to tell.
type Waiting = (Option<Result<()>>, Option<Waker>);

impl Future for Finished {
    type Output = Result<()>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<()>> {
        if let Some(event) = self.event.take().transpose()? {
            if event.is_done()? {
                return Poll::Ready(event.synchronize());
            }
            // A driver's callback is not called after a fault, so a thread does the waiting.
            let state = self.state.clone();
            let wait = move || {
                let result = event.synchronize();
                let waker = std::mem::replace(&mut *lock(&state), (Some(result), None)).1;
                waker.into_iter().for_each(Waker::wake);
            };
            let thread = thread::Builder::new().name("hipkern-await".into()).spawn(wait);
            thread.map_err(|why| error!(OutOfMemory, "cannot start a thread to wait for a stream: {why}"))?;
        }
        let mut state = lock(&self.state);
        state.1 = Some(context.waker().clone());
        state.0.clone().map_or(Poll::Pending, Poll::Ready)
    }
}
