//! Memory that the host and the device both use in place, and buffers that are not tracked.

use std::panic::{AssertUnwindSafe, catch_unwind};

use hipkern::ErrorKind::{Fault, InvalidInput, InvalidLaunch, OutOfMemory};
use hipkern::prelude::*;
use hipkern::{Advice, Vendor};

use crate::slow::slow_copy;
use crate::support::{Outcome, Trial, device_tests, fails, integers};

pub fn tests() -> impl Iterator<Item = Trial> {
    device_tests![|id| id != "cpu:wave64" =>
        managed_memory_is_ordered,
        a_vector_is_used_in_place,
        a_slice_is_used_in_place,
        untracked_work_keeps_its_memory,
        fast_atomics_lose_no_addition,
        a_gpu_says_where_it_is,
    ]
}

#[hip_kernel(block = 1)]
fn set(at: usize, to: &mut [u32]) {
    to[at] = 1;
}

fn managed_memory_is_ordered(stream: &Stream) -> Outcome {
    let device = stream.device();
    let other = device.stream()?;
    let values = integers(1, 1001);
    let mut from = device.managed::<u32>(1001)?;
    let mut to = device.managed::<u32>(1001)?;
    assert_eq!(*to.read()?, [0; 1001]);
    for advice in
        [Advice::PreferHost, Advice::PreferDevice, Advice::AccessedByDevice, Advice::ReadMostly, Advice::CoarseGrained]
    {
        from.advise(advice)?;
        from.write()?.copy_from_slice(&values);
        other.fill(&mut to, 7)?;
        stream.prefetch(&from.view(3..)?)?;
        unsafe { slow_copy(stream, &from, &mut to)? };
        other.prefetch_to_host(&to)?;
        from.write()?.fill(0);
        assert_eq!(*to.read()?, values, "{advice:?}");
    }

    let graph = stream.capture(|stream| stream.prefetch(&to).and_then(|()| stream.copy(&from, &mut to)))?;
    let guard = to.read()?;
    fails(stream.replay(&graph), InvalidLaunch, &["drop that guard"]);
    drop(guard);
    stream.replay(&graph)?;
    assert_eq!(to.to_vec()?, [0; 1001]);
    set(stream.grid(1), 1001, &mut to)?;
    fails(to.read(), Fault, &["1001"]);

    fails(stream.prefetch(&stream.zeros::<u8>(1)?), InvalidInput, &["`Device::managed`"]);
    fails(device.managed::<u8>(1 << 50), OutOfMemory, &["managed memory"]);
    let empty = device.managed::<u8>(0)?;
    empty.advise(Advice::ReadMostly).and(stream.prefetch(&empty))?;
    assert!(empty.read()?.is_empty());
    Ok(())
}

fn a_vector_is_used_in_place(stream: &Stream) -> Outcome {
    // Two that are likely to share a page.
    let values = integers(2, 37);
    let results = vec![0; 37];
    let start = results.as_ptr();
    let mut from = stream.device().register(values)?;
    let mut to = stream.device().register(results)?;
    assert_eq!(to.read()?.as_ptr(), start);
    let graph = stream.capture(|stream| stream.fill(&mut to, 3))?;
    unsafe { slow_copy(stream, &from, &mut to)? };
    from.write()?.fill(0);
    let results = to.into_vec()?;
    assert_eq!((results.as_ptr(), &results), (start, &integers(2, 37)));
    fails(stream.replay(&graph), InvalidLaunch, &["no longer registered"]);

    assert_eq!(stream.device().register(Vec::<u8>::new())?.into_vec()?, [0u8; 0]);
    assert_eq!(stream.device().pinned::<u8>(2)?.into_vec()?, [0; 2]);
    Ok(())
}

fn a_slice_is_used_in_place(stream: &Stream) -> Outcome {
    let device = stream.device();
    let from = stream.upload(&[5; 9])?;
    let mut data = [0; 11];
    let graph = device.with_registered(&mut data[1..10], |mut view| {
        unsafe { slow_copy(stream, &from, &mut view)? };
        stream.capture(|stream| stream.copy(&from, &mut view))
    })?;
    assert_eq!(data, [0, 5, 5, 5, 5, 5, 5, 5, 5, 5, 0]);
    fails(stream.replay(&graph), InvalidLaunch, &["no longer registered"]);

    let unwound = catch_unwind(AssertUnwindSafe(|| {
        device.with_registered(&mut data[..9], |mut view| -> hipkern::Result<()> {
            unsafe { slow_copy(stream, &from, &mut view)? };
            std::panic::resume_unwind(Box::new(()))
        })
    }));
    assert!(unwound.is_err() && data[0] == 5);
    fails(device.with_registered(&mut data, |mut view| set(stream.grid(1), 11, &mut view)), Fault, &["11"]);
    Ok(())
}

fn untracked_work_keeps_its_memory(stream: &Stream) -> Outcome {
    let other = stream.device().stream()?;
    let values = integers(3, 500);
    let original = stream.upload(&values)?;
    let mut copy = other.zeros(500)?;
    unsafe { slow_copy(&other, &original.untracked(), &mut copy)? };
    drop(original);
    // The pool would give this the same memory.
    stream.zeros::<u32>(500)?;
    assert_eq!(copy.to_vec()?, values);
    Ok(())
}

#[hip_kernel(block = 64, fast_atomics)]
fn count(sum: &mut [f64]) {
    gpu::atomic_add(&mut sum[0], 1.0);
}

#[hip_kernel(block = 64, fast_atomics)]
fn count_exactly(sum: &mut [u32]) {
    gpu::atomic_add(&mut sum[0], 1);
}

fn fast_atomics_lose_no_addition(stream: &Stream) -> Outcome {
    let device = stream.device();
    let drops = ["gfx90", "gfx10", "gfx11"].iter().any(|old| device.target().processor().starts_with(old));
    let mut managed = device.managed(1)?;
    let mut pinned = device.pinned(1)?;
    if drops {
        fails(count(stream.grid(1), &mut managed), InvalidLaunch, &["argument `sum`", "Advice::CoarseGrained"]);
        fails(count(stream.grid(1), &mut pinned), InvalidLaunch, &["drops the additions"]);
        managed.advise(Advice::CoarseGrained)?;
    } else {
        count(stream.grid(1), &mut pinned)?;
        assert_eq!(*pinned.read()?, [64.0]);
    }
    count(stream.grid(1), &mut managed)?;
    let mut whole = device.pinned(1)?;
    count_exactly(stream.grid(1), &mut whole)?;
    assert_eq!((managed.read()?[0], whole.read()?[0]), (64.0, 64));
    Ok(())
}

fn a_gpu_says_where_it_is(stream: &Stream) -> Outcome {
    let device = stream.device();
    let is_gpu = device.vendor() != Vendor::Cpu;
    assert_eq!(Device::gpus().is_ok_and(|gpus| gpus.contains(device)), is_gpu);
    assert_eq!(device.pci_address().map(|address| address.split([':', '.']).count()), is_gpu.then_some(4));
    assert!(device.vendor() != Vendor::Nvidia || device.uuid().is_some_and(|uuid| uuid.len() == 40));
    Ok(())
}
