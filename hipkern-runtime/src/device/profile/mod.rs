//! Times each launch and copy, between two events. While that is on, all work takes its slower path.

mod report;
mod whole_run;

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

pub use report::{Profile, ProfileRow};
use report::{Span, Track};
pub(super) use whole_run::start_if_asked;

use super::queue::Queue;
use super::{Device, Stream};
use crate::driver::Handle;
use crate::error::{Result, cold};
use crate::runtime::{Attention, Part};
use crate::sync::lock;

/// A piece of work.
#[derive(Clone, Copy)]
pub(super) enum Work {
    /// By its label.
    Kernel(u32),
    /// Any other, with its name and its bytes.
    Other(&'static str, usize),
}

#[derive(Default)]
struct Recorders(Mutex<Vec<Arc<Recorder>>>);

impl Part for Recorders {}

struct Recorder {
    /// The id of the queue that it watches, unless it watches all.
    queue: Option<usize>,
    started: Instant,
    state: Mutex<State>,
    _attention: Attention,
}

#[derive(Default)]
struct State {
    /// The latest of each device.
    origins: Vec<Arc<Origin>>,
    pending: VecDeque<Pending>,
    profile: Profile,
}

/// A timed event.
struct Mark(Device, Handle);

/// An event whose time the host knows. A driver gives times as `f32`s, so one serves only for a second.
struct Origin {
    mark: Mark,
    at: Instant,
}

struct Pending {
    work: Work,
    origin: Arc<Origin>,
    marks: [Mark; 2],
    /// Last, since on AMD no event may outlive its stream.
    queue: Arc<Queue>,
}

/// With so many pieces pending, the events of those that have ended are read and freed.
const MANY_PENDING: usize = 256;

impl Mark {
    /// `stream` is a live one of `device`.
    fn new(device: Device, stream: Handle) -> Result<Self> {
        // SAFETY: the stream is live.
        Ok(Self(device, unsafe { device.driver().record_event(stream, true)? }))
    }

    fn is_reached(&self) -> bool {
        // SAFETY: the event is live.
        unsafe { self.0.driver().event_is_done(self.1) }.unwrap_or(true)
    }

    fn since(&self, earlier: &Self) -> Result<Duration> {
        // SAFETY: both are live, and of one device.
        unsafe {
            self.0.driver().wait_event(self.1)?;
            Ok(self.0.driver().elapsed(earlier.1, self.1)?.unwrap_or_default())
        }
    }
}

impl Drop for Mark {
    fn drop(&mut self) {
        // SAFETY: nothing else has the handle.
        _ = self.0.ready().and_then(|()| unsafe { self.0.driver().destroy_event(self.1) });
    }
}

impl Recorder {
    fn start(device: Device, queue: Option<usize>) -> Arc<Self> {
        let attention = device.0.runtime.ask_for_attention();
        let recorder =
            Arc::new(Self { queue, started: Instant::now(), state: Mutex::default(), _attention: attention });
        lock(&Recorders::get().0).push(recorder.clone());
        recorder
    }

    fn stop(self: &Arc<Self>) {
        lock(&Recorders::get().0).retain(|other| !Arc::ptr_eq(other, self));
    }

    fn origin(&self, device: Device) -> Result<Arc<Origin>> {
        let origins = &mut lock(&self.state).origins;
        origins.retain(|origin| origin.at.elapsed() < Duration::from_secs(1));
        if let Some(origin) = origins.iter().find(|origin| origin.mark.0 == device) {
            return Ok(origin.clone());
        }
        let mark = device.serve(|_, stream| Mark::new(device, stream))?;
        let origin = Arc::new(Origin { mark, at: Instant::now() });
        origins.push(origin.clone());
        Ok(origin)
    }

    /// Moves pending work into the profile, oldest first and as long as it is `wanted`. It waits for that.
    fn read(&self, state: &mut State, wanted: impl Fn(&Pending) -> bool) {
        let count = state.pending.iter().take_while(|pending| wanted(pending)).count();
        for pending in state.pending.drain(..count) {
            let Pending { work, origin, marks: [start, end], queue } = &pending;
            // A device that has failed says so at the caller's next wait.
            let (Ok(time), Ok(offset)) = (end.since(start), start.since(&origin.mark)) else { continue };
            let (name, bytes) = match *work {
                Work::Kernel(label) => (queue.device.0.labels.name(label), None),
                Work::Other(name, bytes) => (name.to_owned(), Some(bytes as u64).filter(|bytes| *bytes > 0)),
            };
            let track = Track { device: queue.device.id().to_owned(), stream: queue.id() };
            state.profile.add(name, track, bytes, Span { start: origin.at - self.started + offset, time });
        }
    }

    fn finish(&self) -> Profile {
        let mut state = lock(&self.state);
        self.read(&mut state, |_| true);
        std::mem::take(&mut state.profile)
    }
}

impl Queue {
    fn recorders(&self) -> Vec<Arc<Recorder>> {
        let all = lock(&Recorders::get().0);
        let is_shown = !self.is_for_trials.load(std::sync::atomic::Ordering::Relaxed);
        all.iter().filter(|recorder| recorder.queue.map_or(is_shown, |id| id == self.id())).cloned().collect()
    }

    #[inline]
    pub(super) fn is_profiled(&self) -> bool {
        self.runtime.needs_attention() && !self.recorders().is_empty()
    }

    /// Calls `put`, which puts `work` on `stream`. That is this queue's.
    #[inline]
    pub(super) fn timed(self: &Arc<Self>, stream: Handle, work: Work, put: impl FnOnce() -> Result<()>) -> Result<()> {
        if !self.runtime.needs_attention() {
            return put();
        }
        cold(|| {
            let begin = |recorder: Arc<Recorder>| {
                Ok((recorder.origin(self.device)?, Mark::new(self.device, stream)?, recorder))
            };
            let begun = Result::<Vec<_>>::from_iter(self.recorders().into_iter().map(begin))?;
            put()?;
            // The work is queued, so nothing may fail now.
            for (origin, start, recorder) in begun {
                let Ok(end) = Mark::new(self.device, stream) else { continue };
                let mut state = lock(&recorder.state);
                state.pending.push_back(Pending { work, origin, marks: [start, end], queue: self.clone() });
                if state.pending.len().is_multiple_of(MANY_PENDING) {
                    recorder.read(&mut state, |pending| pending.marks[1].is_reached());
                }
            }
            Ok(())
        })
    }

    /// Frees its events, ahead of the end of its stream.
    pub(super) fn settle_profiles(&self) {
        for recorder in self.runtime.needs_attention().then(|| self.recorders()).into_iter().flatten() {
            recorder.read(&mut lock(&recorder.state), |_| true);
        }
    }
}

impl Stream {
    /// Runs `work`, waits for it, and gives the time of each launch and copy that this stream got meanwhile.
    ///
    /// Each stands between two events, which adds a few microseconds to its time. A graph runs step by step. The
    /// variable `HIPKERN_PROFILE` does the same for all streams of a whole program.
    ///
    /// # Errors
    ///
    /// That of `work`, a fault of its kernels, or inside a capture.
    pub fn profile(&self, work: impl FnOnce(&Self) -> Result<()>) -> Result<Profile> {
        /// Also after an error or a panic.
        struct Stopping(Arc<Recorder>);
        impl Drop for Stopping {
            fn drop(&mut self) {
                self.0.stop();
            }
        }
        self.not_recording("profile work")?;
        let recorder = Stopping(Recorder::start(*self.device(), Some(self.queue.id())));
        work(self)?;
        self.synchronize()?;
        Ok(recorder.0.finish())
    }
}
