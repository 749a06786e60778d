//! The stacks of fibers, which are kept between launches.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering};

use corosensei::stack::StackPointer;

use super::pages::Pages;
use crate::error::{Result, error};
use crate::runtime::Part;
use crate::sync::lock;
use crate::target::cpu::{PATH_BYTES, STACK_FRAME_BYTES, STACK_REGION_BYTES};

const STACK_BYTES: usize = 4 * STACK_FRAME_BYTES;

/// Stacks start up to this far below the ends of their regions, or they would all meet in the processor's caches.
const MOST_STAGGER: usize = 320 << 10;

/// From the bottom of its region: a guard, the stack itself, and the path of the thread that runs on it.
pub(super) struct Stack {
    pages: Pages,
    base: StackPointer,
}

impl Stack {
    fn new(serial: u32) -> std::io::Result<Self> {
        let pages = Pages::ending_in(STACK_BYTES + MOST_STAGGER + PATH_BYTES, STACK_REGION_BYTES)?;
        let stagger = serial as usize % 64 * (4096 + 64);
        let base = StackPointer::new(pages.range().end - PATH_BYTES - stagger).expect("no mapping is at address 0");
        Ok(Self { pages, base })
    }

    pub fn region(&self) -> usize {
        self.pages.range().start
    }
}

// SAFETY: the memory below the base is its own, is aligned, and ends at a guard.
unsafe impl corosensei::stack::Stack for Stack {
    fn base(&self) -> StackPointer {
        self.base
    }

    fn limit(&self) -> StackPointer {
        StackPointer::new(self.region()).expect("no mapping is at address 0")
    }

    #[cfg(windows)]
    fn teb_fields(&self) -> corosensei::stack::StackTebFields {
        unreachable!("no stack can be made on Windows")
    }

    #[cfg(windows)]
    fn update_teb_fields(&mut self, _: usize, _: usize) {}
}

#[derive(Default)]
struct AllStacks {
    spare: Mutex<Vec<Stack>>,
    made: AtomicU32,
    reserved: AtomicU32,
}

impl Part for AllStacks {}

/// The stacks that one host thread has in hand.
#[derive(Default)]
pub(super) struct Stacks(Vec<Stack>);

impl Stacks {
    pub fn take(&mut self) -> Result<Stack> {
        let new = || Stack::new(AllStacks::get().made.fetch_add(1, Ordering::Relaxed));
        let stack = self.0.pop().or_else(|| lock(&AllStacks::get().spare).pop()).map_or_else(new, Ok);
        stack.map_err(|why| {
            error!(OutOfMemory, "no memory for the stack of a kernel's thread: {why}; use smaller blocks")
                .with_source(why)
        })
    }

    pub fn give(&mut self, stack: Stack) {
        self.0.push(stack);
    }
}

impl Drop for Stacks {
    fn drop(&mut self) {
        lock(&AllStacks::get().spare).append(&mut self.0);
    }
}

/// Each stack is two mappings, and Linux allows a process about 65,000 of those.
pub(super) const MOST_STACKS: u32 = 16 << 10;

/// The right of a helping thread to take so many stacks.
pub(super) struct Reservation(u32);

impl Reservation {
    pub fn new(stacks: u32) -> Option<Self> {
        let reservation = Self(stacks);
        (AllStacks::get().reserved.fetch_add(stacks, Ordering::Relaxed) + stacks <= MOST_STACKS).then_some(reservation)
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        AllStacks::get().reserved.fetch_sub(self.0, Ordering::Relaxed);
    }
}
