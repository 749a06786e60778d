//! A stream on the CPU: a thread that runs tasks in order.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{SyncSender, sync_channel};
use std::thread;
use std::time::Instant;

use once_cell::sync::OnceCell;

use crate::error::{Error, Result, error};

enum Task {
    Work(Box<dyn FnOnce() -> Result<()> + Send>),
    Reach(Event),
}

/// Set to the time at which its stream reached it, or to the stream's failure.
pub(super) type Event = Arc<OnceCell<Result<Instant>>>;

/// As on a GPU, a caller that runs this far ahead is made to wait.
const DEPTH: usize = 1024;

/// Dropping it lets the thread finish its tasks and end.
pub(super) struct Queue {
    tasks: SyncSender<Task>,
    state: Arc<State>,
}

#[derive(Default)]
struct State {
    unfinished: AtomicUsize,
    /// A launch that could not run, for want of memory or threads. As a GPU's failure does, it stays, and
    /// passes to the streams that wait for this one: nobody knows what its outputs went into.
    failure: OnceCell<Error>,
}

impl State {
    fn result(&self) -> Result<()> {
        self.failure.get().cloned().map_or(Ok(()), Err)
    }
}

impl Queue {
    pub fn new() -> Result<Self> {
        let ((tasks, received), state) = (sync_channel::<Task>(DEPTH), Arc::<State>::default());
        let shared = state.clone();
        let serve = move || {
            for task in received {
                match task {
                    Task::Reach(event) => drop(event.set(shared.result().map(|()| Instant::now()))),
                    Task::Work(work) => {
                        if let Err(error) = work() {
                            _ = shared.failure.set(error);
                        }
                        shared.unfinished.fetch_sub(1, Ordering::Release);
                    }
                }
            }
        };
        let thread = thread::Builder::new().name("hipkern-stream".into()).spawn(serve);
        thread.map_err(|why| {
            error!(OutOfMemory, "cannot start a thread for a stream: {why}; use fewer streams").with_source(why)
        })?;
        Ok(Self { tasks, state })
    }

    pub fn push(&self, task: impl FnOnce() -> Result<()> + Send + 'static) -> Result<()> {
        self.state.unfinished.fetch_add(1, Ordering::SeqCst);
        self.send(Task::Work(Box::new(task)))
    }

    fn send(&self, task: Task) -> Result<()> {
        self.tasks.send(task).map_err(|_| error!(Driver, "the stream's thread has ended"))
    }

    pub fn record(&self) -> Result<Event> {
        let event = Event::default();
        self.send(Task::Reach(event.clone()))?;
        Ok(event)
    }

    fn is_idle(&self) -> bool {
        self.state.unfinished.load(Ordering::SeqCst) == 0
    }

    pub fn has_ended(&self) -> Result<bool> {
        if self.is_idle() { self.state.result().map(|()| true) } else { Ok(false) }
    }

    pub fn wait(&self) -> Result<()> {
        if !self.is_idle() {
            self.record()?.wait();
        }
        self.state.result()
    }
}
