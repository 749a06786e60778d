//! A fault follows the data.

use hipkern::ErrorKind::Fault;
use hipkern::prelude::*;
use hipkern::{Error, FaultKind};

use crate::slow::slow_copy;
use crate::support::{Child, Outcome, Scenario, Trial, device_tests, fails, says};

pub fn tests() -> impl Iterator<Item = Trial> {
    device_tests![
        outputs_read_as_the_fault_until_rewritten,
        other_outputs_are_good,
        across_streams,
        parts_of_a_buffer,
        each_failed_launch_is_known,
        long_runs,
        events,
        replays,
        a_graph_on_two_streams,
        an_assert_fails_only_its_stream,
        variables_carry_faults,
        a_kernel_without_outputs,
        lent_buffers,
        unheard_faults_are_printed,
    ]
}

pub const SCENARIOS: [Scenario; 2] = [("unheard", unheard), ("heard", heard)];

const GOOD: usize = 0;
const BAD: usize = 9;

#[hip_kernel(block = 1)]
fn pick(at: usize, x: &[u32], y: &mut [u32]) {
    y[0] = x[at];
}

/// The index is data, so one graph can fail or not.
#[hip_kernel(block = 1)]
fn gather(at: &[u32], x: &[u32], y: &mut [u32]) {
    y[0] = x[at[0] as usize];
}

#[hip_kernel(block = 1)]
unsafe fn plus_one(x: &[u32], y: &mut [u32]) {
    hip!("y[0] = x[0] + 1;")
}

/// The output of a launch of `pick`, which is 7 if it is good.
fn picked(stream: &Stream, at: usize, table: &Buffer<u32>) -> hipkern::Result<Buffer<u32>> {
    let mut y = stream.zeros(1)?;
    pick(stream.grid(1), at, table, &mut y).map(|()| y)
}

#[track_caller]
fn has_failed<T>(result: hipkern::Result<T>, index: usize) -> Error {
    let error = fails(result, Fault, &[]);
    assert_eq!(error.fault().unwrap().kind, FaultKind::IndexOutOfRange { index: index as u64, len: 1 }, "{error}");
    error
}

fn outputs_read_as_the_fault_until_rewritten(stream: &Stream) -> Outcome {
    let table = stream.upload(&[7])?;
    type Rewrite = fn(&Stream, &Buffer<u32>, &mut Buffer<u32>) -> hipkern::Result<()>;
    let rewrites: [Rewrite; 5] = [
        |stream, _, y| stream.fill(y, 7),
        |stream, _, y| stream.copy_from_host(&[7], y),
        |stream, table, y| stream.copy(table, y),
        |stream, table, y| pick(stream.grid(1), GOOD, table, y),
        |stream, _, y| unsafe { plus_one(stream.grid(1), &stream.upload(&[6])?, y) },
    ];
    for rewrite in rewrites {
        let mut y = picked(stream, BAD, &table)?;
        rewrite(stream, &table, &mut y)?;
        has_failed(y.to_vec(), BAD);
        has_failed(y.to_vec(), BAD);
        has_failed(stream.copy_to_host(&y, &mut [0]), BAD);
        stream.synchronize()?;
        has_failed(y.to_vec(), BAD);
        rewrite(stream, &table, &mut y)?;
        assert_eq!(y.to_vec()?, [7]);
    }
    Ok(())
}

fn other_outputs_are_good(stream: &Stream) -> Outcome {
    let table = stream.upload(&[7])?;
    let [before, failed, after] = [GOOD, BAD, GOOD].map(|at| picked(stream, at, &table).unwrap());
    assert_eq!([before.to_vec()?, after.to_vec()?, table.to_vec()?], [[7]; 3]);
    has_failed(stream.synchronize(), BAD);
    stream.synchronize()?;
    has_failed(failed.to_vec(), BAD);

    // What is computed from it afterwards has failed too.
    let mut derived = stream.zeros(1)?;
    unsafe { plus_one(stream.grid(1), &failed, &mut derived)? };
    has_failed(derived.to_vec(), BAD);
    Ok(stream.synchronize()?)
}

fn across_streams(stream: &Stream) -> Outcome {
    let device = stream.device();
    let other = device.stream()?;
    let mut table = stream.zeros(1)?;
    let mut derived = other.zeros(1)?;
    let mut pinned = device.pinned::<u32>(1)?;
    // All of this is queued before the kernel runs.
    unsafe { slow_copy(stream, &stream.upload(&[7])?, &mut table)? };
    let failed = picked(stream, BAD, &table)?;
    unsafe { plus_one(other.grid(1), &failed, &mut derived)? };
    other.copy(&derived, &mut pinned)?;
    drop(failed);

    other.synchronize()?;
    has_failed(pinned.write(), BAD);
    has_failed(pinned.read(), BAD);
    has_failed(pinned.to_vec(), BAD);
    has_failed(derived.to_vec(), BAD);
    let far = Device::open(if device.id() == "cpu" { "cpu:wave64" } else { "cpu" })?.stream()?;
    let mut copy = far.zeros(1)?;
    has_failed(far.copy(&derived, &mut copy).and_then(|()| copy.to_vec()), BAD);
    has_failed(stream.synchronize(), BAD);

    pinned.write()?[0] = 3;
    other.copy(&pinned, &mut derived)?;
    assert_eq!((pinned.to_vec()?, derived.to_vec()?), (vec![3], vec![3]));
    Ok(())
}

fn parts_of_a_buffer(stream: &Stream) -> Outcome {
    let table = stream.upload(&[7])?;
    let mut y = stream.zeros::<u32>(6)?;
    for (range, at) in [(0..1, GOOD), (1..5, BAD), (5..6, GOOD)] {
        pick(stream.grid(1), at, &table, &mut y.view_mut(range)?)?;
    }
    assert_eq!([y.view(..1)?.to_vec()?, y.view(5..)?.to_vec()?], [[7]; 2]);
    has_failed(y.to_vec(), BAD);
    stream.fill(&mut y.view_mut(2..4)?, 1)?;
    assert_eq!(y.view(2..4)?.to_vec()?, [1, 1]);
    for range in [1..3, 4..5] {
        has_failed(y.view(range.clone())?.to_vec(), BAD);
        stream.fill(&mut y.view_mut(range)?, 2)?;
    }
    assert_eq!(y.to_vec()?, [7, 2, 2, 1, 2, 7]);
    Ok(())
}

fn each_failed_launch_is_known(stream: &Stream) -> Outcome {
    let table = stream.upload(&[7])?;
    let outputs: Vec<_> = (0..64).map(|launch| picked(stream, launch % 3 * launch, &table).unwrap()).collect();
    says(&has_failed(stream.synchronize(), 1).to_string(), &["Other launches failed too"]);
    stream.synchronize()?;
    for (launch, output) in outputs.iter().enumerate() {
        match launch % 3 * launch {
            GOOD => assert_eq!(output.to_vec()?, [7]),
            at => drop(has_failed(output.to_vec(), at)),
        }
    }
    Ok(())
}

/// With more launches in flight than records, no failure is lost, and nothing ahead of the first is blamed.
fn long_runs(stream: &Stream) -> Outcome {
    let table = stream.upload(&[7])?;
    let mut y = stream.zeros::<u32>(1500)?;
    let bad = [1100, 1164, 1499];
    for launch in 0..y.len() {
        let at = if bad.contains(&launch) { BAD } else { GOOD };
        pick(stream.grid(1), at, &table, &mut y.view_mut(launch..=launch)?)?;
    }
    assert_eq!(y.view(..1100)?.to_vec()?, [7; 1100]);
    for launch in bad {
        has_failed(y.view(launch..=launch)?.to_vec(), BAD);
    }
    Ok(())
}

fn events(stream: &Stream) -> Outcome {
    let table = stream.upload(&[7])?;
    let [reader, waiter] = [(); 2].map(|()| stream.device().stream().unwrap());
    let _good = picked(stream, GOOD, &table)?;
    let before = stream.record()?;
    let failed = picked(stream, BAD, &table)?;
    let after = stream.record()?;
    reader.copy(&failed, &mut reader.zeros(1)?)?;
    let copied = reader.record()?;
    waiter.wait_for(&after)?;

    before.synchronize()?;
    has_failed(waiter.synchronize(), BAD);
    has_failed(failed.to_vec(), BAD);
    for event in [&after, &copied, &after] {
        has_failed(event.synchronize(), BAD);
        has_failed(event.is_done(), BAD);
    }
    has_failed(after.elapsed_since(&before), BAD);
    for stream in [stream, &reader, &waiter] {
        stream.record()?.synchronize()?;
    }
    Ok(())
}

fn replays(stream: &Stream) -> Outcome {
    let table = stream.upload(&[7])?;
    let mut at = stream.zeros::<u32>(1)?;
    let mut apart = stream.zeros::<u32>(1)?;
    let mut out = stream.device().pinned::<u32>(1)?;
    let inner = stream.capture(|stream| {
        let mut middle = stream.zeros(1)?;
        gather(stream.grid(1), &at, &table, &mut middle)?;
        unsafe { plus_one(stream.grid(1), &middle, &mut out) }
    })?;
    let graph = stream.capture(|stream| pick(stream.grid(1), GOOD, &table, &mut apart).and(stream.replay(&inner)))?;
    for index in [GOOD, BAD, BAD + 1, GOOD, BAD, GOOD] {
        stream.fill(&mut at, index as u32)?;
        stream.replay(&graph)?;
        assert_eq!(apart.to_vec()?, [7]);
        match index {
            GOOD => assert_eq!(*out.read()?, [8]),
            _ => [(); 2].into_iter().for_each(|()| says(&has_failed(out.read(), index).to_string(), &["`gather`"])),
        }
    }

    // A graph that cannot fail passes a fault on.
    let mut input = stream.zeros(1)?;
    let copying = stream.capture(|stream| stream.copy(&input, &mut out))?;
    pick(stream.grid(1), BAD, &table, &mut input)?;
    for _ in 0..2 {
        stream.replay(&copying)?;
        has_failed(out.read(), BAD);
    }
    Ok(())
}

fn a_graph_on_two_streams(stream: &Stream) -> Outcome {
    let other = stream.device().stream()?;
    let table = stream.upload(&[7])?;
    let mut at = stream.zeros::<u32>(1)?;
    let mut y = stream.zeros::<u32>(1)?;
    let graph = stream.capture(|stream| gather(stream.grid(1), &at, &table, &mut y))?;
    for (good, bad) in [(stream, &other), (&other, stream)] {
        good.fill(&mut at, GOOD as u32).and(good.replay(&graph))?;
        bad.fill(&mut at, BAD as u32).and(bad.replay(&graph))?;
        // Both have ended now, and nothing has looked at their records.
        while !bad.is_idle()? {}
        good.synchronize()?;
        has_failed(bad.synchronize(), BAD);
    }
    Ok(())
}

#[hip_kernel(file = "tests/kernels/asserts.hip", block = 1)]
unsafe fn scaled_if_small(x: u32, y: &mut [u32]);

#[hip_kernel(file = "tests/kernels/asserts.hip", block = 1, defines(COUNTED))]
unsafe fn counted_if_small(x: u32, y: &mut [u32]);

fn an_assert_fails_only_its_stream(stream: &Stream) -> Outcome {
    let device = stream.device();
    let streams = [(); 3].map(|()| device.stream().unwrap());
    let factor = scaled_if_small::kernel().global::<u32>(device, "factor")?;
    for bad in 0..streams.len() {
        factor.write(stream, &[bad as u32 + 2])?;
        let mut outputs = streams.each_ref().map(|stream| stream.zeros(1).unwrap());
        for (index, (stream, y)) in streams.iter().zip(&mut outputs).enumerate() {
            unsafe { scaled_if_small(stream.grid(1), if index == bad { 100 } else { 5 }, y)? };
        }
        streams.iter().for_each(|stream| while !stream.is_idle().unwrap() {});
        for index in (0..streams.len()).filter(|index| *index != bad) {
            streams[index].synchronize()?;
            assert_eq!(outputs[index].to_vec()?, [5 * (bad as u32 + 2)]);
        }
        fails(streams[bad].synchronize(), Fault, &["`scaled_if_small`", "asserts.hip:4"]);
        fails(outputs[bad].to_vec(), Fault, &["assertion failed"]);
    }
    Ok(())
}

/// The kernels share a variable that they write, so they share a module too.
fn variables_carry_faults(stream: &Stream) -> Outcome {
    let other = stream.device().stream()?;
    let calls = counted_if_small::kernel().global::<u32>(stream.device(), "calls")?;
    let mut good = stream.zeros(1)?;
    let mut bad = other.zeros(1)?;
    calls.write(stream, &[10])?;
    unsafe { counted_if_small(stream.grid(1), 5, &mut good).and(counted_if_small(other.grid(1), 100, &mut bad))? };
    while !other.is_idle()? {}
    stream.synchronize()?;
    assert_eq!(good.to_vec()?, [11]);
    fails(calls.read(stream), Fault, &["`counted_if_small`"]);
    fails(bad.to_vec(), Fault, &["`counted_if_small`"]);
    counted_if_small::kernel().global::<u32>(stream.device(), "factor")?.read(stream)?;
    unsafe { scaled_if_small(stream.grid(1), 0, &mut good)? };
    assert_eq!(good.to_vec()?, [0]);
    calls.write(stream, &[20])?;
    unsafe { counted_if_small(other.grid(1), 5, &mut bad)? };
    assert_eq!((calls.read(stream)?, bad.to_vec()?), (vec![21], vec![21]));
    Ok(())
}

#[hip_kernel(block = 1)]
fn validate(x: &[u32]) {
    assert!(x[0] < 5);
}

fn a_kernel_without_outputs(stream: &Stream) -> Outcome {
    let x = stream.upload(&[7])?;
    validate(stream.grid(1), &x)?;
    fails(x.to_vec(), Fault, &["`validate`"]);
    assert_eq!(x.to_vec()?, [7]);
    Ok(stream.synchronize()?)
}

#[hip_kernel(block = 1)]
unsafe fn by_address(x: *const u32, y: *mut u32) {
    hip!("assert(*x < 100); *y = *x;")
}

fn lent_buffers(stream: &Stream) -> Outcome {
    let other = stream.device().stream()?;
    let mut y = other.zeros::<u32>(1)?;
    let failed = picked(stream, BAD, &stream.upload(&[7])?)?;
    // As for a library's call, whatever the order.
    y.as_mut_ptr_on(&other).and(failed.as_ptr_on(&other))?;
    has_failed(other.synchronize(), BAD);
    has_failed(y.to_vec(), BAD);
    has_failed(failed.as_ptr_on(&other), BAD);
    has_failed(stream.synchronize(), BAD);

    let large = other.upload(&[100])?;
    let mut to = y.as_mut_ptr_on(&other)?;
    unsafe { by_address(other.grid(1), &large, &mut to)? };
    fails(other.synchronize(), Fault, &["`by_address`"]);
    fails(y.to_vec(), Fault, &["`by_address`"]);
    Ok(())
}

fn unheard() -> Outcome {
    let stream = Device::best()?.stream()?;
    let mut table = stream.zeros(1)?;
    unsafe { slow_copy(&stream, &stream.upload(&[7])?, &mut table)? };
    let failed = picked(&stream, BAD, &table)?;
    drop(stream);
    eprintln!("dropped");
    has_failed(failed.to_vec(), BAD);
    Ok(())
}

fn heard() -> Outcome {
    let stream = Device::best()?.stream()?;
    let failed = picked(&stream, BAD, &stream.upload(&[7])?)?;
    // Another stream's fault is not this one's to print.
    stream.device().stream()?.copy(&failed, &mut stream.zeros(1)?)?;
    has_failed(failed.to_vec(), BAD);
    Ok(())
}

fn unheard_faults_are_printed(stream: &Stream) -> Outcome {
    let child = |scenario| Child::new(scenario).env("HIPKERN_DEVICE", stream.device().id());
    let output = child("unheard").spawn().wait_with_output()?;
    let printed = String::from_utf8(output.stderr)?;
    assert!(output.status.success() && printed.lines().count() == 2, "{printed}");
    says(&printed, &["nobody waited for: kernel `pick` failed at tests/device/faults.rs", "the index is 9\ndropped"]);
    child("heard").run();
    Ok(())
}
