//! Compiles on a thread of this process.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Once, PoisonError, RwLock};
use std::thread;

use super::{STACK_SIZE, run_here};
use crate::compile::compiler::Compiler;
use crate::compile::job::{Job, Outcome};
use crate::compile::rtc;
use crate::error::{Result, error};
use crate::runtime::{Part, inherited};

struct Jobs {
    /// Held shared by each running job, and for good by a process that exits.
    running: RwLock<()>,
    has_waited: Once,
    exit_handlers: AtomicUsize,
    /// The jobs that are inside a compiler's library.
    in_library: AtomicUsize,
    /// Whether a parent process had one at the `fork`. The library's own locks are then held for good.
    is_library_held: bool,
}

impl Default for Jobs {
    fn default() -> Self {
        Self {
            running: RwLock::new(()),
            has_waited: Once::new(),
            exit_handlers: AtomicUsize::new(0),
            in_library: AtomicUsize::new(0),
            is_library_held: false,
        }
    }
}

impl Part for Jobs {
    fn inherit(parent: &Self) -> Self {
        Self {
            is_library_held: parent.is_library_held || parent.in_library.load(Ordering::SeqCst) > 0,
            ..Self::default()
        }
    }
}

pub(super) fn run(job: &Job, compiler: &dyn Compiler) -> Result<Outcome> {
    let jobs = Jobs::get();
    let _running = jobs.running.read().unwrap_or_else(PoisonError::into_inner);
    if !compiler.is_library() {
        wait_at_exit();
        return run_on_thread(job);
    } else if jobs.is_library_held {
        return Err(inherited("the compiler, which was at work,", "fork when no kernel is being compiled"));
    }
    jobs.in_library.fetch_add(1, Ordering::SeqCst);
    // A failure shows again, with its reason, when the job runs.
    _ = rtc::load(job);
    wait_at_exit();
    let outcome = run_on_thread(job);
    jobs.in_library.fetch_sub(1, Ordering::SeqCst);
    outcome
}

fn run_on_thread(job: &Job) -> Result<Outcome> {
    thread::scope(|scope| {
        let thread = thread::Builder::new().name("hipkern-compile".into()).stack_size(STACK_SIZE);
        let thread = thread.spawn_scoped(scope, || {
            COMPILING.set(true);
            run_here(job, None, |outcome| outcome)
        });
        let thread =
            thread.map_err(|why| error!(CompilerFailed, "cannot start a thread for the compiler").because(why))?;
        thread.join().map_err(|_| error!(CompilerFailed, "the compiler's thread panicked"))
    })
}

thread_local!(static COMPILING: std::cell::Cell<bool> = const { std::cell::Cell::new(false) });

/// Waits for running jobs, under whose feet `exit` would destroy LLVM's globals, and lets no more start.
extern "C" fn wait() {
    // A compiler that calls `exit` would wait for itself.
    if !COMPILING.get() {
        let jobs = Jobs::get();
        jobs.has_waited.call_once(|| std::mem::forget(jobs.running.write()));
    }
}

/// Makes an `exit` on the calling thread, which must be the main one, [`wait`] first of all.
///
/// Thread-locals are dropped ahead of every exit handler, also those that a compiler adds mid-job.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub(super) fn wait_when_main_ends() {
    struct Waiter;
    impl Drop for Waiter {
        fn drop(&mut self) {
            wait();
        }
    }
    thread_local!(static WAITER: Waiter = const { Waiter });
    WAITER.with(|_| ());
}

/// Does the same for an `exit` on another thread, as far as an exit handler can.
///
/// Handlers run in reverse order, and a compiler adds its own when it is loaded and during its
/// first jobs. So this one is added again after each of those.
///
/// Windows ends the other threads before it destroys any DLL's globals. A wait is needless there, and in a DLL endless.
fn wait_at_exit() {
    unsafe extern "C" {
        safe fn atexit(handler: extern "C" fn()) -> std::ffi::c_int;
    }
    if cfg!(unix) && Jobs::get().exit_handlers.fetch_add(1, Ordering::Relaxed) < 16 {
        atexit(wait);
    }
}
