//! Records work instead of running it.
//!
//! The user's closure only fills a list. The driver captures that list afterwards, on a stream of
//! its own, so compiling, allocating, dropping and panicking in the closure cannot spoil a capture.

use std::cell::RefCell;
use std::sync::{Arc, Mutex};

use super::access::{Access, OwnedAccess};
use super::allocation::{Kind, Share};
use super::command::Command;
use super::loans::Loans;
use super::recorded::RecordedLaunch;
use super::{Device, Graph, Stream};
use crate::driver::Handle;
use crate::error::{Error, Result, bail, cold};
use crate::sync::lock;

#[derive(Default)]
pub(super) struct Recording {
    steps: Mutex<Vec<Step>>,
    pub loans: Loans,
}

/// One call that was recorded.
#[derive(Clone)]
pub(super) struct Step {
    pub action: Action,
    /// What it uses, and after those the loans that it may use.
    pub accesses: Vec<OwnedAccess>,
    /// How many of them it does use.
    pub used: usize,
    /// Whether it may have outputs beside those, or has none.
    pub is_loose: bool,
    /// These are taken while the buffers are still borrowed, so that no other use is under way without its gate.
    _shares: Vec<Share>,
}

#[derive(Clone)]
pub(super) enum Action {
    /// Each is one node of a graph.
    Commands(Vec<Command>),
    Launch(Arc<RecordedLaunch>),
    /// Another library's work.
    Foreign(Arc<dyn Fn(Handle) -> Result<()> + Send + Sync>),
}

impl Step {
    pub fn new<'a>(
        action: Action,
        accesses: impl Iterator<Item = Access<'a>>,
        lent: &[OwnedAccess],
        is_loose: bool,
    ) -> Self {
        let mut accesses: Vec<_> = accesses.map(Access::to_owned).collect();
        let shares = accesses.iter().map(|access| Share::new(&access.allocation)).collect();
        let used = accesses.len();
        accesses.extend_from_slice(lent);
        Self { action, accesses, used, is_loose, _shares: shares }
    }

    pub fn uses(&self) -> impl Iterator<Item = Access<'_>> {
        self.accesses[..self.used].iter().map(OwnedAccess::get)
    }
}

impl Recording {
    pub fn add(&self, steps: impl IntoIterator<Item = Step>) {
        lock(&self.steps).extend(steps);
    }
}

/// A capture whose closure is running on this thread.
struct Open {
    device: Device,
    stream: Handle,
    recording: Arc<Recording>,
}

thread_local!(static OPEN: RefCell<Vec<Open>> = const { RefCell::new(Vec::new()) });

/// Closes this thread's innermost capture.
struct Closer;

impl Drop for Closer {
    fn drop(&mut self) {
        drop(OPEN.try_with(|open| open.borrow_mut().pop()));
    }
}

fn find_open<T>(found: impl FnMut(&Open) -> Option<T>) -> Option<T> {
    OPEN.try_with(|open| open.borrow().iter().rev().find_map(found)).ok().flatten()
}

/// Refuses a read that has no stream to tell that its data would be stale.
pub(super) fn not_capturing() -> Result<()> {
    if find_open(|_| Some(())).is_some() {
        bail!(Unsupported, "cannot read a buffer inside a capture, where nothing runs yet; do it after a replay");
    }
    Ok(())
}

/// Refuses a use that would happen at once, and so ahead of work on the same memory that this thread has recorded.
pub(super) fn not_recorded<'a>(accesses: impl Iterator<Item = Access<'a>> + Clone) -> Result<()> {
    let data = accesses.filter(|access| !matches!(access.allocation.kind, Kind::Module(_) | Kind::Graph(_)));
    let conflicts = |step: &Step| step.uses().any(|used| data.clone().any(|access| access.conflicts_with(&used)));
    if find_open(|open| lock(&open.recording.steps).iter().any(conflicts).then_some(())).is_some() {
        bail!(
            Unsupported,
            "inside a capture, this would use a buffer at once, ahead of the work on it that was recorded; \
             put it on the captured stream, or outside the capture"
        );
    }
    Ok(())
}

impl Stream {
    /// Records the launches, fills and copies that `record` puts on this stream, by any handle. None
    /// of them runs until a [`replay`](Self::replay). Other threads' work on it runs as usual, unless
    /// they use the handle that `record` is given.
    ///
    /// ```
    /// # use hipkern::prelude::*;
    /// let stream = Device::best()?.stream()?;
    /// let mut x = stream.zeros::<u32>(3)?;
    /// let graph = stream.capture(|stream| stream.fill(&mut x, 7))?;
    /// assert_eq!(x.to_vec()?, [0; 3]);
    /// stream.replay(&graph)?;
    /// assert_eq!(x.to_vec()?, [7; 3]);
    /// # Ok::<(), hipkern::Error>(())
    /// ```
    ///
    /// `record` may have an error type of its own. If nothing else names that, end it with
    /// `Ok::<_, hipkern::Error>(())`.
    ///
    /// # Errors
    ///
    /// That of `record`, or the driver's. This stream is not harmed by either, nor by a panic.
    pub fn capture<E: From<Error>>(&self, record: impl FnOnce(&Stream) -> Result<(), E>) -> Result<Graph, E> {
        Ok(Graph::new(*self.device(), self.record_steps(record)?)?)
    }

    pub(super) fn record_steps<E: From<Error>>(
        &self,
        record: impl FnOnce(&Stream) -> Result<(), E>,
    ) -> Result<Vec<Step>, E> {
        self.not_recording("start another capture")?;
        let recording = Arc::<Recording>::default();
        let recorder = Stream { queue: self.queue.clone(), handle: self.handle, recorder: Some(recording.clone()) };
        {
            let _attention = self.queue.runtime.ask_for_attention();
            let open = Open { device: *self.device(), stream: self.handle, recording: recording.clone() };
            let _closer = OPEN.try_with(|all| all.borrow_mut().push(open)).map(|()| Closer);
            record(&recorder)?;
        }
        self.device().ready()?;
        let steps = std::mem::take(&mut *lock(&recording.steps));
        if steps.is_empty() {
            log::warn!("a capture recorded nothing; only work on the captured stream counts");
        }
        Ok(steps)
    }

    /// The recording that takes the work which this thread puts on this stream, if there is one.
    #[inline]
    pub(super) fn recording(&self) -> Result<Option<Arc<Recording>>> {
        if !self.queue.runtime.needs_attention() {
            return Ok(None);
        }
        cold(|| {
            self.device().ready()?;
            let of_this = |open: &Open| {
                (open.device == *self.device() && open.stream == self.handle).then(|| open.recording.clone())
            };
            Ok(self.recorder.clone().or_else(|| find_open(of_this)))
        })
    }

    pub(super) fn not_recording(&self, action: &str) -> Result<()> {
        if self.recording()?.is_some() || self.is_captured_by_owner() {
            bail!(Unsupported, "cannot {action} inside a capture, where nothing runs yet; do it after a replay");
        }
        Ok(())
    }

    /// Whether it is borrowed, and its owner is making a graph of it.
    #[inline]
    pub(super) fn is_captured_by_owner(&self) -> bool {
        // SAFETY: the stream is live.
        !self.queue.is_owned()
            && self.device().ready().is_ok()
            && unsafe { self.device().driver().is_captured(self.handle) }
    }

    /// [`not_recorded`], for work that runs at once on this stream.
    #[inline]
    pub(super) fn not_overtaking<'a>(&self, accesses: impl Iterator<Item = Access<'a>> + Clone) -> Result<()> {
        if self.queue.runtime.needs_attention() { cold(|| not_recorded(accesses)) } else { Ok(()) }
    }
}
