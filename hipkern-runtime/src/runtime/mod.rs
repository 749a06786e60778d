//! All state of the process, in one value that knows whose it is.
//!
//! After a `fork`, the child has its parent's memory and only one of its threads, so any lock may
//! be held for good. It therefore starts a runtime of its own, and never locks or drops anything
//! of its parent's. Each folder keeps its state here, as a [`Part`].

#[cfg(unix)]
mod descriptors;

use std::any::{Any, TypeId};
use std::sync::atomic::{AtomicPtr, AtomicU32, Ordering};

#[cfg(unix)]
pub(crate) use descriptors::Uninherited;

use crate::error::{Error, error};
use crate::sync::GrowingMap;

pub(crate) struct Runtime {
    /// 0, unless work on a stream needs more than the usual: [`INHERITED`], and a count of [`Attention`]s.
    attention: AtomicU32,
    process: u32,
    parent: Option<&'static Runtime>,
    parts: GrowingMap<TypeId, Box<dyn Any + Send + Sync>>,
    #[cfg(unix)]
    descriptors: descriptors::Descriptors,
}

/// Set in the child's copy of its parent's runtime.
const INHERITED: u32 = 1 << 31;

/// Null, or a runtime that was leaked.
static CURRENT: AtomicPtr<Runtime> = AtomicPtr::new(std::ptr::null_mut());

/// The state of one folder.
pub(crate) trait Part: Default + Send + Sync + 'static {
    /// What a child starts with, where its `parent` had this part. It must take no lock.
    fn inherit(_parent: &Self) -> Self {
        Self::default()
    }

    /// This process's own.
    fn get() -> &'static Self {
        Runtime::current().part()
    }
}

impl Runtime {
    pub fn current() -> &'static Self {
        // A handler marks the parent's at a `fork`. The id also covers a `clone`, which runs none.
        let process = std::process::id();
        loop {
            let last = Self::last();
            if let Some(last) = last {
                if last.process == process && !last.is_inherited() {
                    return last;
                }
                last.attention.fetch_or(INHERITED, Ordering::Relaxed);
            }
            let new = Box::into_raw(Box::new(Self {
                attention: AtomicU32::new(0),
                process,
                parent: last,
                parts: GrowingMap::new(),
                #[cfg(unix)]
                descriptors: descriptors::Descriptors::default(),
            }));
            let old = last.map_or(std::ptr::null(), std::ptr::from_ref).cast_mut();
            match CURRENT.compare_exchange(old, new, Ordering::AcqRel, Ordering::Acquire) {
                Ok(_) if last.is_none() => watch_for_forks(),
                Ok(_) => {}
                // SAFETY: another thread was first, so nothing else has seen the box.
                Err(_) => drop(unsafe { Box::from_raw(new) }),
            }
        }
    }

    fn last() -> Option<&'static Self> {
        // SAFETY: a runtime that has been stored is never freed.
        unsafe { CURRENT.load(Ordering::Acquire).as_ref() }
    }

    fn part<T: Part>(&self) -> &T {
        let make = || -> Box<dyn Any + Send + Sync> {
            let mut ancestors = std::iter::successors(self.parent, |runtime| runtime.parent);
            let theirs = ancestors.find_map(|runtime| runtime.parts.get(&TypeId::of::<T>())?.downcast_ref());
            Box::new(theirs.map_or_else(T::default, T::inherit))
        };
        let part = self.parts.get_or_insert(&TypeId::of::<T>(), make);
        part.downcast_ref().expect("a part is stored under its own type")
    }

    /// Whether it belongs to a process that this one was forked from.
    #[inline]
    pub fn is_inherited(&self) -> bool {
        self.attention.load(Ordering::Relaxed) & INHERITED != 0
    }

    /// Whether it is inherited, or some thread holds an [`Attention`].
    #[inline]
    pub fn needs_attention(&self) -> bool {
        self.attention.load(Ordering::Relaxed) != 0
    }

    pub fn ask_for_attention(&'static self) -> Attention {
        self.attention.fetch_add(1, Ordering::Relaxed);
        Attention(self)
    }
}

/// Takes work on streams off its quickest path, while it lives.
pub(crate) struct Attention(&'static Runtime);

impl Drop for Attention {
    fn drop(&mut self) {
        self.0.attention.fetch_sub(1, Ordering::Relaxed);
    }
}

/// The error for a child's use of `what`, which its parent made.
#[cold]
pub(crate) fn inherited(what: &str, fix: &str) -> Error {
    error!(Unsupported, "{what} belongs to the process that this one was forked from; {fix}")
}

fn watch_for_forks() {
    #[cfg(unix)]
    {
        extern "C" fn in_child() {
            if let Some(parents) = Runtime::last() {
                parents.attention.fetch_or(INHERITED, Ordering::Relaxed);
                parents.descriptors.close();
            }
        }
        // SAFETY: the handler only uses atomics and `close`, as a child of many threads must.
        unsafe { libc::pthread_atfork(None, None, Some(in_child)) };
    }
}
