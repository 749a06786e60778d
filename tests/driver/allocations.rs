//! A launch allocates nothing on the host, after the first.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use hipkern::prelude::*;

use crate::fake::Fake;
use crate::load;
use crate::support::Outcome;

struct Counting;

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

// SAFETY: it only counts, and passes each call on.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// More launches than a stream has records for faults, with a wait among them.
#[track_caller]
fn allocates_nothing(stream: &Stream, mut launch: impl FnMut() -> hipkern::Result<()>) -> Outcome {
    launch().and_then(|()| launch())?;
    let mut allocations = 0;
    for _ in 0..2 {
        let before = ALLOCATIONS.get();
        (0..200).try_for_each(|_| launch())?;
        allocations += ALLOCATIONS.get() - before;
        stream.synchronize()?;
    }
    assert_eq!(allocations, 0);
    let before = ALLOCATIONS.get();
    drop(stream.zeros::<u8>(1)?);
    assert!(ALLOCATIONS.get() > before, "the count works");
    Ok(())
}

pub fn functions() -> Outcome {
    let fake = Fake::open();
    let device = fake.device(1)?;
    fake.choose_device(1);
    let stream = device.stream()?;
    let (_, kernel) = load(&device)?;
    let mut x = stream.zeros(1)?;
    allocates_nothing(&stream, || unsafe { kernel.launch(stream.over(1), (&mut x,)) })?;
    let graph = stream.capture(|stream| unsafe { kernel.launch(stream.over(1), (&mut x,)) })?;
    allocates_nothing(&stream, || stream.replay(&graph))
}

#[hip_kernel(block = 1)]
unsafe fn in_cpp(scale: u32, by: &[u32], total: &mut [u32]) {
    hip!("total[0] += by[0] * scale;")
}

#[hip_kernel(block = 1)]
unsafe fn asserting(total: &mut [u32]) {
    hip!("assert(total[0] < 9);")
}

#[hip_kernel(block = 1)]
fn in_rust(scale: u32, by: &[u32], total: &mut [u32]) {
    total[0] += by[0] * scale;
}

pub fn launchers() -> Outcome {
    let stream = Fake::open().device(0)?.stream()?;
    let mut by = stream.upload(&[1])?;
    let mut total = stream.zeros(1)?;
    allocates_nothing(&stream, || unsafe { in_cpp(stream.over(1), 2, &by.view(..)?, &mut total) })?;
    allocates_nothing(&stream, || {
        in_rust(stream.over(1), 2, &by, &mut total)?;
        in_rust(stream.over(1), 2, &total, &mut by)
    })?;
    allocates_nothing(&stream, || unsafe { asserting(stream.over(1), &mut total) })
}
