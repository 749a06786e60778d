//! Points in a stream's work: to wait for, to time, and to await.

use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};
use std::time::Duration;
use std::{fmt, thread};

use super::epochs::Point;
use super::fault::{Marks, Taint};
use super::queue::{Queue, report};
use super::{Device, Stream};
use crate::error::{Result, bail, error};
use crate::sync::lock;

/// A point in a stream's work. [`Stream::record`] makes one.
///
/// ```
/// use hipkern::prelude::*;
///
/// let stream = Device::best()?.stream()?;
/// let mut x = stream.zeros::<f32>(1 << 16)?;
/// let start = stream.record()?;
/// stream.fill(&mut x, 1.0)?;
/// let end = stream.record()?;
/// println!("the fill took {:?}", end.elapsed_since(&start)?); // waits for both
/// assert!(start.is_done()? && end.is_done()?);
/// # Ok::<(), hipkern::Error>(())
/// ```
pub struct Event {
    /// First, since it must not outlive its stream.
    point: Arc<Point>,
    queue: Arc<Queue>,
    marks: Marks,
    /// What its stream's work had run or read since the last wait.
    taint: Taint,
}

impl Stream {
    /// An event that is reached when the work now on this stream has ended.
    ///
    /// Whoever needs the results of that work then waits for it alone, even if the event is dropped.
    ///
    /// # Errors
    ///
    /// Inside a capture, or if the driver fails.
    pub fn record(&self) -> Result<Event> {
        self.not_recording("record an event")?;
        let (marks, taint) = self.queue.snapshot();
        let point = self.queue.record(self.handle, true).map_err(|error| self.queue.blame(error))?;
        Ok(Event { point, queue: self.queue.clone(), marks, taint })
    }

    /// Holds back this stream's later work until `event` is reached.
    ///
    /// Buffers need no such call. A fault ahead of the event is reported by this stream's next wait too.
    /// For an event of another vendor's device, the host waits.
    ///
    /// # Errors
    ///
    /// Inside a capture, or if the driver fails.
    pub fn wait_for(&self, event: &Event) -> Result<()> {
        self.not_recording("wait for an event")?;
        event.queue.device.ready()?;
        if event.queue.device.vendor() != self.device().vendor() {
            return event.synchronize();
        }
        self.queue.pay_point(self.handle)?;
        lock(&self.queue.watch).depend_on(event.taint.clone());
        // SAFETY: both are live, and of one vendor.
        unsafe { self.device().driver().follow_event(self.handle, event.point.event) }
    }

    /// A future that ends when the work now on this stream has, as [`synchronize`](Self::synchronize)
    /// does. It works with any async runtime, and may be dropped at any time.
    pub fn finished(&self) -> Finished {
        Finished { device: *self.device(), event: Some(self.record()), state: Arc::default() }
    }
}

impl Event {
    /// Waits until it is reached.
    ///
    /// # Errors
    ///
    /// If the device has failed, or, every time, if the work ahead of it since its stream's last
    /// wait failed a check or used the outputs of a kernel that did.
    pub fn synchronize(&self) -> Result<()> {
        self.wait()?;
        let mut taint = self.taint.clone();
        taint.resolve();
        report(taint, &[], std::slice::from_ref(&self.queue), false)
    }

    /// Waits until it is reached, and gives what [`Stream::synchronize`] would have.
    fn finish(self) -> Result<()> {
        self.wait()?;
        self.queue.report_wait(self.taint.clone())
    }

    fn wait(&self) -> Result<()> {
        self.queue.device.ready()?;
        self.queue.await_point(&self.point)?;
        self.marks.settle();
        Ok(())
    }

    fn is_reached(&self) -> Result<bool> {
        self.queue.device.ready()?;
        // SAFETY: the event is live.
        unsafe { self.queue.device.driver().event_is_done(self.point.event) }.map_err(|error| self.queue.blame(error))
    }

    /// Whether it has been reached.
    ///
    /// # Errors
    ///
    /// If it has, as [`synchronize`](Self::synchronize).
    pub fn is_done(&self) -> Result<bool> {
        if self.is_reached()? { self.synchronize().map(|()| true) } else { Ok(false) }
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
        self.time_since(start)
    }

    /// The same for two of one stream that have been reached, whatever faults lie ahead of them.
    pub(crate) fn time_since(&self, start: &Event) -> Result<Duration> {
        // SAFETY: both are live, and of this device.
        let elapsed = unsafe { self.queue.device.driver().elapsed(start.point.event, self.point.event)? };
        elapsed.ok_or_else(|| error!(InvalidInput, "the start came after the end; write `end.elapsed_since(&start)`"))
    }
}

impl fmt::Debug for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Event").field("device", &self.queue.device.id()).finish_non_exhaustive()
    }
}

/// The future of [`Stream::finished`].
///
/// ```
/// use hipkern::prelude::*;
///
/// async fn sevens(stream: &Stream) -> hipkern::Result<Vec<u32>> {
///     let mut x = stream.device().pinned(3)?;
///     stream.fill(&mut x, 7)?;
///     stream.finished().await?; // other tasks run meanwhile
///     x.into_vec()
/// }
/// # fn block_on<T>(future: impl Future<Output = T>) -> T {
/// #     let mut future = std::pin::pin!(future);
/// #     loop {
/// #         match future.as_mut().poll(&mut std::task::Context::from_waker(std::task::Waker::noop())) {
/// #             std::task::Poll::Ready(result) => return result,
/// #             std::task::Poll::Pending => std::thread::yield_now(),
/// #         }
/// #     }
/// # }
///
/// let stream = Device::best()?.stream()?;
/// assert_eq!(block_on(sevens(&stream))?, [7, 7, 7]); // with the `block_on` of any runtime
/// # Ok::<(), hipkern::Error>(())
/// ```
#[derive(Debug)]
#[must_use = "a future does nothing unless it is awaited"]
pub struct Finished {
    device: Device,
    /// Until the first poll.
    event: Option<Result<Event>>,
    state: Arc<Mutex<Waiting>>,
}

/// The result once there is one, and whom to tell.
type Waiting = (Option<Result<()>>, Option<Waker>);

impl Future for Finished {
    type Output = Result<()>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<()>> {
        self.device.ready()?;
        if let Some(event) = self.event.take().transpose()? {
            if event.is_reached()? {
                return Poll::Ready(event.finish());
            }
            // A driver's callback is not called after a fault, so a thread does the waiting.
            let state = self.state.clone();
            let wait = move || {
                // This drops the event. That calls the driver, so it must be over before the caller can exit.
                let result = event.finish();
                let waker = std::mem::replace(&mut *lock(&state), (Some(result), None)).1;
                waker.into_iter().for_each(Waker::wake);
            };
            let thread = thread::Builder::new().name("hipkern-await".into()).spawn(wait);
            thread.map_err(|why| error!(OutOfMemory, "cannot start a thread to wait for a stream").because(why))?;
        }
        let mut state = lock(&self.state);
        state.1 = Some(context.waker().clone());
        state.0.clone().map_or(Poll::Pending, Poll::Ready)
    }
}
