//! Work that is recorded once and replayed cheaply.
//!
//! The user's closure only fills a list. The driver captures that list afterwards, on a stream of
//! its own, so compiling, allocating, dropping and panicking in the closure cannot spoil a capture.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, Mutex};

use super::allocation::{Allocation, Kind};
use super::fault::Watch;
use super::{Device, Region, Stream};
use crate::driver::Step;
use crate::error::{Result, bail};
use crate::sync::lock;

#[derive(Default)]
pub(super) struct Recording {
    pub steps: Vec<Step>,
    /// By the allocation's address in the host, so that all graphs lock them in one order.
    uses: BTreeMap<usize, Use>,
    pub faults: Watch,
    /// The labels of its kernels, in order.
    pub kernels: Vec<u32>,
}

thread_local!(static CAPTURING: Cell<bool> = const { Cell::new(false) });

/// Marks this thread as inside a capture's closure, and holds whether it was before.
struct Capturing(bool);

impl Drop for Capturing {
    fn drop(&mut self) {
        CAPTURING.set(self.0);
    }
}

/// Refuses a read that has no stream to tell that its data would be stale.
pub(super) fn not_capturing() -> Result<()> {
    if CAPTURING.get() {
        bail!(Unsupported, "cannot read a buffer inside a capture, where nothing runs yet; do it after a replay");
    }
    Ok(())
}

/// The span of one allocation that a graph uses.
struct Use {
    allocation: Arc<Allocation>,
    start: u64,
    end: u64,
    write: bool,
}

impl Recording {
    pub fn add_use(&mut self, region: Region, write: bool) {
        let (allocation, std::ops::Range { start, end }) = (region.allocation, region.range());
        let new = || Use { allocation: allocation.clone(), start, end, write };
        let all = self.uses.entry(Arc::as_ptr(allocation).addr()).or_insert_with(new);
        (all.start, all.end, all.write) = (all.start.min(start), all.end.max(end), all.write || write);
    }
}

/// Launches and copies that [`Stream::capture`] recorded, for [`Stream::replay`].
///
/// It keeps their arguments, and keeps their buffers alive. Dropping it waits for its replays.
pub struct Graph {
    /// First, so that its drop has waited for the replays before the rest goes.
    executable: Option<Arc<Allocation>>,
    device: Device,
    recording: Recording,
    /// A driver's graph must not be launched from two threads at once.
    launching: Mutex<()>,
}

impl Stream {
    /// Records the launches, fills and copies that `record` puts on the stream that it is given.
    /// None of them runs until a [`replay`](Self::replay).
    ///
    /// ```
    /// # use hipkern_runtime::Device;
    /// let stream = Device::open("cpu")?.stream()?;
    /// let mut x = stream.zeros::<u32>(3)?;
    /// let graph = stream.capture(|stream| stream.fill(&mut x, 7))?;
    /// assert_eq!(x.to_vec()?, [0; 3]);
    /// stream.replay(&graph)?;
    /// assert_eq!(x.to_vec()?, [7; 3]);
    /// # Ok::<(), hipkern_runtime::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// That of `record`, or the driver's. This stream is not harmed by either, nor by a panic.
    pub fn capture(&self, record: impl FnOnce(&Stream) -> Result<()>) -> Result<Graph> {
        self.not_recording("start another capture")?;
        let recorder = Stream { queue: self.queue.clone(), handle: self.handle, recording: Some(Mutex::default()) };
        let _capturing = Capturing(CAPTURING.replace(true));
        record(&recorder)?;
        let recording =
            recorder.recording.as_ref().map(|recording| std::mem::take(&mut *lock(recording))).unwrap_or_default();
        let device = *self.device();
        if recording.steps.is_empty() {
            log::warn!("a capture recorded nothing; only work on the stream that its closure is given counts");
        }
        // SAFETY: the steps only put work on their stream, with memory that the recording owns.
        let executable =
            (!recording.steps.is_empty()).then(|| unsafe { device.driver().create_graph(&recording.steps) });
        let executable = executable.transpose()?.map(|graph| Allocation::of_handle(device, Kind::Graph(graph)));
        Ok(Graph { executable, device, recording, launching: Mutex::new(()) })
    }

    /// Runs `graph`, in order with every other use of its buffers.
    ///
    /// # Errors
    ///
    /// If the graph is of another device, if the host is borrowing one of its pinned buffers, or if
    /// the device has failed.
    pub fn replay(&self, graph: &Graph) -> Result<()> {
        if graph.device != *self.device() {
            bail!(
                WrongDevice,
                "the graph is of {}, and the stream is on {}; capture it there",
                graph.device.id(),
                self.device().id()
            );
        }
        let Recording { steps, uses, faults, kernels } = &graph.recording;
        let _launching = lock(&graph.launching);
        let pinned = uses.values().filter(|used| used.allocation.kind == Kind::Pinned);
        let borrows: Vec<_> = pinned.map(|used| lock(&used.allocation.host_borrows)).collect();
        if borrows.iter().any(|count| **count > 0) {
            bail!(
                InvalidLaunch,
                "the graph uses a pinned buffer that the host is reading or writing; drop that guard first"
            );
        }
        for Use { allocation, start, end, write } in uses.values() {
            self.touch(Region { allocation, address: *start, len: 0, bytes: (end - start) as usize }, *write)?;
        }
        if let Some(outer) = &self.recording {
            let mut outer = lock(outer);
            outer.steps.extend(steps.iter().cloned());
            outer.kernels.extend(kernels);
            outer.faults.add_all(faults);
        } else if let Some(executable) = &graph.executable
            && let Kind::Graph(handle) = executable.kind
        {
            self.touch(executable.whole(), true)?;
            self.queue.faults.add_all(faults);
            kernels[kernels.len().saturating_sub(8)..].iter().for_each(|kernel| self.queue.note_launch(*kernel));
            // SAFETY: the graph and all of its memory were touched.
            unsafe { self.device().driver().launch_graph(handle, self.handle) }
                .map_err(|error| self.queue.blame(error))?;
        }
        Ok(())
    }
}

impl fmt::Debug for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Graph").field("device", &self.device.id()).field("steps", &self.recording.steps.len()).finish()
    }
}
