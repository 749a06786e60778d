//! Named spans of a thread's time, for the vendors' profilers.

mod nvtx;

use std::ffi::{CString, c_char, c_int};
use std::marker::PhantomData;

use once_cell::sync::OnceCell;

use crate::locate::{self, Search};
use crate::runtime::Part;

/// What a profiler is told through. Both vendors' functions have these types.
#[derive(Clone, Copy)]
struct Listener {
    push: unsafe extern "C" fn(*const c_char) -> c_int,
    pop: unsafe extern "C" fn() -> c_int,
}

#[derive(Default)]
struct Listeners(OnceCell<Vec<Listener>>);

impl Part for Listeners {}

/// `rocprofv3` hears the first, and the older profilers the second.
const ROCTX: [&str; 2] = ["rocprofiler-sdk-roctx", "roctx64"];

fn roctx() -> Option<Listener> {
    let path = ROCTX.iter().find_map(|name| Search::rocm().find(&[name]))?;
    // SAFETY: it is AMD's library, and the types are those of its header.
    unsafe {
        let library = locate::load(&path).ok()?;
        Some(Listener {
            push: locate::symbol(library, "roctxRangePushA").ok()?,
            pop: locate::symbol(library, "roctxRangePop").ok()?,
        })
    }
}

/// A name for what this thread does until it is dropped, which rocprof and Nsight show with the kernels launched meanwhile.
///
/// ```
/// use hipkern::prelude::*;
///
/// let stream = Device::best()?.stream()?;
/// let mut x = stream.zeros(2)?;
/// for step in 1..=3 {
///     let _step = hipkern::NamedRange::new(&format!("step {step}")); // `let _ =` would end it at once
///     stream.fill(&mut x, step)?;
/// }
/// assert_eq!(x.to_vec()?, [3, 3]);
/// # Ok::<(), hipkern::Error>(())
/// ```
///
/// Ranges nest, so drop them in the reverse order of their making. Without a profiler they do nothing.
#[must_use = "the range ends when this is dropped"]
pub struct NamedRange {
    listeners: &'static [Listener],
    /// Profilers keep a stack for each thread.
    thread: PhantomData<*const ()>,
}

impl NamedRange {
    /// Starts one. A NUL in `name` shows as a space.
    pub fn new(name: &str) -> Self {
        let listeners = Listeners::get().0.get_or_init(|| roctx().into_iter().chain(nvtx::attach()).collect());
        for listener in listeners {
            let name = CString::new(name.replace('\0', " ")).unwrap_or_default();
            // SAFETY: it copies the string.
            unsafe { (listener.push)(name.as_ptr()) };
        }
        Self { listeners, thread: PhantomData }
    }
}

impl Drop for NamedRange {
    fn drop(&mut self) {
        for listener in self.listeners {
            // SAFETY: it takes nothing, and its library is never unloaded.
            unsafe { (listener.pop)() };
        }
    }
}

impl std::fmt::Debug for NamedRange {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("NamedRange").finish_non_exhaustive()
    }
}
