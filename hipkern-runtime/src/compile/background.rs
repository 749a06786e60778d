//! Compiles on other threads. They only wait for workers, so plain threads serve.

use std::sync::{Arc, Mutex, mpsc};
use std::{fmt, thread};

use once_cell::sync::OnceCell;

use crate::error::{Result, error};
use crate::runtime::{Part, Runtime, inherited};
use crate::settings::cores;
use crate::sync::lock;

/// The result of work that goes on in the background, also if this is dropped.
///
/// ```
/// use hipkern::prelude::*;
///
/// let source = "__global__ void scale(float* x, float a) { x[threadIdx.x] *= a; }";
/// let program = Program::new("scale.hip", source).kernel::<(*mut f32, f32)>("scale");
/// let device = Device::best()?;
/// let pending = program.compile_in_background(device.target());
/// let x = device.stream()?.upload(&[1.0f32; 1000])?; // while it compiles
/// assert!(pending.wait()?.runs_on(x.device().target()));
/// # Ok::<(), hipkern::Error>(())
/// ```
pub struct Pending<T>(Arc<OnceCell<Result<T>>>, &'static Runtime);

#[derive(Default)]
struct Background(OnceCell<Option<rayon_core::ThreadPool>>);

impl Part for Background {}

impl<T: Clone> Pending<T> {
    /// Whether [`wait`](Self::wait) would return at once.
    pub fn is_done(&self) -> bool {
        self.0.get().is_some() || self.1.is_inherited()
    }

    /// Waits for the result.
    ///
    /// # Errors
    ///
    /// Those of the work.
    pub fn wait(self) -> Result<T> {
        if self.0.get().is_none() && self.1.is_inherited() {
            return Err(inherited("this compile", "start it again"));
        }
        self.0.wait().clone()
    }
}

impl<T> fmt::Debug for Pending<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pending").field("done", &self.0.get().is_some()).finish()
    }
}

pub(crate) fn in_background<T: Send + Sync + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Pending<T> {
    let threads = Background::get().0.get_or_init(|| {
        rayon_core::ThreadPoolBuilder::new()
            .num_threads(cores())
            .thread_name(|_| "hipkern-background".into())
            .build()
            .ok()
    });
    let result = Arc::new(OnceCell::new());
    let pending = Pending(result.clone(), Runtime::current());
    let work = move || {
        let done = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work));
        _ = result.set(done.unwrap_or_else(|_| Err(error!(CompilerFailed, "a background compile panicked"))));
    };
    match threads {
        Some(threads) => threads.spawn_fifo(work),
        None => work(),
    }
    pending
}

/// Runs `work` for each item on up to `threads` threads. `done` gets each result on the calling
/// thread, with the item's index, as it comes.
pub(crate) fn in_parallel<I: Sync, R: Send>(
    items: &[I],
    threads: usize,
    work: impl Fn(&I) -> R + Sync,
    mut done: impl FnMut(usize, R),
) {
    let (queue, (sender, results)) = (Mutex::new(items.iter().enumerate()), mpsc::channel());
    let next = || lock(&queue).next();
    thread::scope(|scope| {
        for _ in 0..threads.max(1).min(items.len()) {
            let (sender, next, work) = (sender.clone(), &next, &work);
            let drain =
                move || std::iter::from_fn(next).try_for_each(|(index, item)| sender.send((index, work(item))).ok());
            _ = thread::Builder::new().spawn_scoped(scope, drain);
        }
        drop(sender);
        results.into_iter().for_each(|(index, result)| done(index, result));
    });
    // There are items left only if no thread could be started.
    std::iter::from_fn(next).for_each(|(index, item)| done(index, work(item)));
}
