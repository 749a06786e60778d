//! The stacks of fibers, which are kept between launches.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering};

use corosensei::stack::DefaultStack;

use crate::error::{Result, error};
use crate::runtime::Part;
use crate::sync::lock;
use crate::target::cpu::STACK_FRAME_BYTES;

#[derive(Default)]
struct AllStacks {
    spare: Mutex<Vec<DefaultStack>>,
    reserved: AtomicU32,
}

impl Part for AllStacks {}

/// The stacks that one host thread has in hand.
#[derive(Default)]
pub(super) struct Stacks(Vec<DefaultStack>);

impl Stacks {
    pub fn take(&mut self) -> Result<DefaultStack> {
        // Only the pages that a kernel touches cost memory.
        let new = || DefaultStack::new(4 * STACK_FRAME_BYTES);
        let stack = self.0.pop().or_else(|| lock(&AllStacks::get().spare).pop()).map_or_else(new, Ok);
        stack.map_err(|why| {
            error!(OutOfMemory, "no memory for the stack of a kernel's thread: {why}; use smaller blocks")
                .with_source(why)
        })
    }

    pub fn give(&mut self, stack: DefaultStack) {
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
