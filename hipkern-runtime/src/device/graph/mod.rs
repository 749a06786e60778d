//! Work that was recorded once, and is replayed cheaply.

mod change;

use std::cell::RefCell;
use std::fmt;
use std::sync::{Arc, Mutex};

use super::access::{Access, Gates, Mode, OwnedAccess};
use super::allocation::{Allocation, Kind};
use super::capture::{Action, Step};
use super::command::Command;
use super::fault::{Records, Visit};
use super::profile::Work;
use super::recorded::RecordedLaunch;
use super::{Device, Stream};
use crate::driver::Handle;
use crate::error::{Result, bail};
use crate::sync::lock;

/// Launches and copies that [`Stream::capture`] recorded, for [`Stream::replay`].
///
/// It keeps their arguments until [`Stream::recapture`] changes them, and keeps their buffers alive. Dropping it waits
/// for its replays. Both functions have an example.
pub struct Graph {
    /// First, so that their drop has waited for the replays before the rest goes.
    executables: Mutex<Vec<Executable>>,
    device: Device,
    steps: Vec<Step>,
    /// What the steps use, in the order of the gates, with ranges joined that touch.
    uses: Vec<OwnedAccess>,
    /// The launches that can fail, in order. Each has its index for a ticket.
    fallible: Vec<Arc<RecordedLaunch>>,
    /// One launch of each module that has variables.
    with_variables: Vec<Arc<RecordedLaunch>>,
    /// The labels of its last kernels.
    recent: Vec<u32>,
}

/// The steps, with the records that their kernels report to. Streams that replay a graph at the same
/// time each have their own, so that a fault is known to be one stream's.
struct Executable {
    /// The driver's graph. Without one, the steps are queued one by one.
    graph: Option<Arc<Allocation>>,
    /// Its node for each launch, where that can be changed.
    nodes: Vec<Option<Handle>>,
    records: Option<Arc<Records>>,
    /// The id of the queue that replayed it last.
    queue: usize,
}

impl Step {
    fn launch(&self) -> Option<&Arc<RecordedLaunch>> {
        if let Action::Launch(launch) = &self.action { Some(launch) } else { None }
    }

    fn is_foreign(&self) -> bool {
        matches!(self.action, Action::Foreign(_))
    }
}

impl Graph {
    pub(super) fn new(device: Device, steps: Vec<Step>) -> Result<Self> {
        Self::of(device, steps).made_executable()
    }

    /// It has no executable yet.
    fn of(device: Device, steps: Vec<Step>) -> Self {
        let mut uses: Vec<_> = steps.iter().flat_map(Step::uses).map(Access::to_owned).collect();
        uses.sort_by_key(|used| (Arc::as_ptr(&used.allocation), used.mode, used.range.start));
        uses.dedup_by(|next, kept| {
            let is_alike = Arc::ptr_eq(&next.allocation, &kept.allocation) && next.mode == kept.mode;
            let joins = is_alike && next.range.start <= kept.range.end;
            kept.range.end = if joins { kept.range.end.max(next.range.end) } else { kept.range.end };
            joins
        });
        let launches = steps.iter().filter_map(Step::launch);
        let mut with_variables: Vec<_> =
            launches.clone().filter(|launch| launch.variables().is_some()).cloned().collect();
        with_variables.sort_by_key(|launch| launch.image_id());
        with_variables.dedup_by_key(|launch| launch.image_id());
        let mut recent: Vec<_> = launches.clone().rev().take(8).map(|launch| launch.label).collect();
        recent.reverse();

        let fallible = launches.filter(|launch| launch.can_fail()).cloned().collect();
        Self { executables: Mutex::default(), device, steps, uses, fallible, with_variables, recent }
    }

    fn made_executable(self) -> Result<Self> {
        let first = self.make_executable()?;
        lock(&self.executables).push(first);
        Ok(self)
    }

    fn make_executable(&self) -> Result<Executable> {
        let has_sink = self.fallible.iter().any(|launch| launch.has_sink);
        let records = has_sink.then(|| Records::new(self.device, self.fallible.len())).transpose()?.map(Arc::new);
        let nodes = |step: &Step| match &step.action {
            Action::Commands(commands) => commands.len(),
            Action::Launch(_) => 1,
            Action::Foreign(_) => 0,
        };
        let nodes: usize = self.steps.iter().map(nodes).sum();
        let launches = RefCell::new(Vec::new());
        let note = |stream: Handle| {
            // SAFETY: the driver is capturing that stream.
            launches.borrow_mut().push(unsafe { self.device.driver().last_node(stream)? });
            Ok(())
        };
        let create = |with_foreign: bool| -> Result<_> {
            launches.borrow_mut().clear();
            let steps = self.steps.iter().filter(|step| with_foreign || !step.is_foreign());
            let record = |stream: Handle| self.queue_steps(steps.clone(), records.as_deref(), stream, None, &note);
            // SAFETY: the steps only put work on their stream, with memory that this graph owns.
            let graph = unsafe { self.device.driver().create_graph(&record, nodes)? };
            Ok(graph.map(|graph| Allocation::of_handle(self.device, Kind::Graph(graph))))
        };
        let has_foreign = self.steps.iter().any(Step::is_foreign);
        let graph = match (nodes, has_foreign) {
            (0, false) => None,
            _ if self.passes_variables() => None,
            // Another library's nodes could make up for those of ours that the driver left out.
            (1.., true) if create(false)?.is_none() => None,
            _ => create(true)?,
        };
        Ok(Executable { graph, nodes: launches.into_inner(), records, queue: 0 })
    }

    /// Whether one of its modules may write a variable that another one has a copy of. Which copies that
    /// takes between two launches is only known at a replay.
    fn passes_variables(&self) -> bool {
        let all: Vec<_> = self.with_variables.iter().filter_map(|launch| launch.variables()).collect();
        let is_alone =
            |one: &Access| all.iter().filter(|other| Arc::ptr_eq(other.allocation, one.allocation)).count() == 1;
        all.iter().any(|variables| variables.writes() && !is_alone(variables))
    }

    /// Puts `steps` on `stream`, which is that of `replaying` unless the driver is capturing it. `launched` follows each launch.
    fn queue_steps<'a>(
        &self,
        steps: impl Iterator<Item = &'a Step>,
        records: Option<&Records>,
        stream: Handle,
        replaying: Option<&Stream>,
        launched: &dyn Fn(Handle) -> Result<()>,
    ) -> Result<()> {
        let timed = |work: Work, put: &dyn Fn() -> Result<()>| match replaying {
            Some(own) => own.queue.timed(stream, work, put),
            None => put(),
        };
        let mut ticket = 0;
        for step in steps {
            // SAFETY: the steps own their memory and modules, and the stream is only theirs or has been ordered for them.
            unsafe {
                match &step.action {
                    Action::Commands(all) => {
                        timed(Command::work(all), &|| {
                            all.iter().try_for_each(|one| one.run(self.device.driver(), stream))
                        })?;
                    }
                    Action::Foreign(work) => work(stream)?,
                    Action::Launch(launch) => {
                        replaying.iter().try_for_each(|own| launch.bring_variables(own))?;
                        timed(Work::Kernel(launch.label), &|| launch.run(records, ticket, stream))?;
                        launched(stream)?;
                        ticket += u64::from(launch.can_fail());
                    }
                }
            }
        }
        Ok(())
    }

    /// The executable for a replay on `stream`, with records that can take a fault.
    fn choose<'a>(&self, executables: &'a mut Vec<Executable>, stream: &Stream) -> Result<&'a Executable> {
        // A stream holds the records until it knows that its replays have ended.
        let is_idle = |records: &Arc<Records>| Arc::strong_count(records) == 1;
        let serves = |executable: &Executable| {
            let is_continued = |records: &Arc<Records>| executable.queue == stream.queue.id() && !records.is_spent();
            executable.records.as_ref().is_none_or(|records| is_idle(records) || is_continued(records))
        };
        let index = match executables.iter().position(serves) {
            Some(index) => index,
            // Another library's closure is called only when it expects to be, so the driver's graph has to do.
            None if executables.first().is_some_and(|first| first.graph.is_some())
                && self.steps.iter().any(Step::is_foreign) =>
            {
                let is_spent = executables[0].records.as_ref().is_some_and(|records| records.is_spent());
                let users = executables[0].graph.iter().filter(|_| is_spent).flat_map(|graph| graph.tracker.users());
                users.into_iter().try_for_each(|queue| queue.drain())?;
                0
            }
            None => {
                executables.push(self.make_executable()?);
                executables.len() - 1
            }
        };
        let executable = &mut executables[index];
        executable.queue = stream.queue.id();
        executable
            .records
            .iter()
            .filter(|records| records.is_spent() && is_idle(records))
            .try_for_each(|records| records.clear())?;
        Ok(executable)
    }
}

impl Stream {
    /// Runs `graph`, in order with every other use of its buffers.
    ///
    /// # Errors
    ///
    /// If the graph is of another device, if the host is borrowing one of its pinned buffers, or if
    /// the device has failed. A check that fails in it is reported as after a launch.
    pub fn replay(&self, graph: &Graph) -> Result<()> {
        if graph.device != *self.device() {
            bail!(
                WrongDevice,
                "the graph is of {}, and the stream is on {}; capture it there",
                graph.device.id(),
                self.device().id()
            );
        }
        if self.is_captured_by_owner() {
            bail!(Unsupported, "cannot replay a graph while the stream's owner captures it; launch its steps instead");
        } else if let Some(outer) = self.recording()? {
            outer.add(graph.steps.iter().cloned());
            return Ok(());
        }
        let uses = graph.uses.iter().map(OwnedAccess::get);
        self.not_overtaking(uses.clone())?;
        // A driver's graph must not be launched from two threads at once.
        let mut executables = lock(&graph.executables);
        let executable = graph.choose(&mut executables, self)?;

        let each_once = graph.uses.chunk_by(|one, next| Arc::ptr_eq(&one.allocation, &next.allocation));
        let gates = Gates::in_order(each_once.map(|same| &same[0].allocation));
        if gates.has_host_borrows() {
            bail!(
                InvalidLaunch,
                "the graph uses a pinned or managed buffer that the host is reading or writing, or memory that is no longer \
                 registered; drop that guard first, or capture it anew"
            );
        }
        let own = executable.graph.iter().map(|own| own.whole().access(Mode::Write));
        self.queue.pay_point(self.handle)?;
        let _ordered = self.queue.order(self.handle, uses.clone().chain(own))?;
        graph.with_variables.iter().try_for_each(|launch| launch.bring_variables(self))?;
        graph.recent.iter().for_each(|label| self.queue.note_launch(*label));
        let shows_steps = self.queue.is_profiled() && !graph.steps.iter().any(Step::is_foreign);
        let run = || match executable.graph.as_ref().map(|own| own.kind) {
            Some(Kind::Graph(handle)) if !shows_steps => {
                // SAFETY: the graph and all of its memory were ordered, and outlive the work.
                let launch = || unsafe { self.device().driver().launch_graph(handle, self.handle) };
                self.queue.timed(self.handle, Work::Other("graph", 0), launch)
            }
            _ => graph
                .queue_steps(graph.steps.iter(), executable.records.as_deref(), self.handle, Some(self), &|_| Ok(())),
        };
        if graph.fallible.is_empty() && !uses.clone().any(|used| used.allocation.provenance.is_marked()) {
            return run().map_err(|error| self.queue.blame(error));
        }

        let mut watch = lock(&self.queue.watch);
        let mut tick = 0;
        if let count @ 1.. = graph.fallible.len() as u64 {
            let (first, timeline, _) = watch.advance(*self.device(), self.queue.id(), count)?;
            if let Some(records) = &executable.records {
                timeline.host(&Visit { records, first, last: first + count - 1, suspect: None });
            }
            (first..).zip(&graph.fallible).try_for_each(|(tick, launch)| launch.bind(self, timeline, tick))?;
            tick = first;
        }
        // Steps that were queued ahead of an error can fail all the same.
        let result = run();
        for step in &graph.steps {
            let can_fail = step.launch().is_some_and(|launch| launch.can_fail());
            watch.trace(step.accesses.iter().map(OwnedAccess::get), can_fail.then_some(tick), step.is_loose);
            tick += u64::from(can_fail);
        }
        result.map_err(|error| self.queue.blame(error))
    }
}

impl fmt::Debug for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Graph").field("device", &self.device.id()).field("steps", &self.steps.len()).finish()
    }
}
