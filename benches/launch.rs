//! What hipkern adds to the driver's calls: `cargo bench --bench launch`, on a GPU.

#![allow(clippy::undocumented_unsafe_blocks, reason = "every buffer has the length that its kernel needs")]

mod common;

use common::raw::{Raw, args};
use common::{compare, quartiles, seconds};
use hipkern::prelude::*;

#[hip_kernel]
unsafe fn saxpy(a: f32, x: &[f32], y: &mut [f32]) {
    hip!("size_t i = blockIdx.x * (size_t)blockDim.x + threadIdx.x; if (i < y.size()) y[i] += a * x[i];")
}

#[hip_kernel]
fn checked_saxpy(a: f32, x: &[f32], y: &mut [f32]) {
    let i = gpu::index();
    if i < y.len() {
        y[i] += a * x[i];
    }
}

/// No launch can prove this, so each takes a record for its fault.
#[hip_kernel]
fn asserting_saxpy(a: f32, x: &[f32], y: &mut [f32]) {
    assert!(a.is_finite());
    let i = gpu::index();
    if i < y.len() {
        y[i] += a * x[i];
    }
}

#[hip_kernel(block = BLOCK, tune(BLOCK = [256]))]
fn tuned_saxpy<const BLOCK: usize>(a: f32, x: &[f32], y: &mut [f32]) {
    let i = gpu::index();
    if i < y.len() {
        y[i] += a * x[i];
    }
}

#[hip_kernel(elementwise)]
fn elementwise_saxpy(a: f32, x: &f32, y: &mut f32) {
    *y += a * x;
}

#[hip_kernel]
unsafe fn spin(rounds: u32) {
    hip!("__shared__ volatile unsigned count; for (count = 0; count < rounds;) count = count + 1;")
}

const N: usize = 256;
/// Few enough that no driver's queue fills, and an even number, so that the factors cancel.
const LAUNCHES: usize = 500;

/// It differs from one launch to the next, and each pair adds 1.
fn factor(launch: usize) -> f32 {
    if launch.is_multiple_of(2) { -(launch as f32) } else { launch as f32 }
}

fn main() -> hipkern::Result<()> {
    let device = Device::best()?;
    if device.vendor() == hipkern::Vendor::Cpu {
        println!("this benchmark needs a GPU");
        return Ok(());
    }
    println!("{device}: hipkern against raw driver calls, medians, with the final wait");
    let stream = device.stream()?;
    let raw = Raw::new(&stream);
    launches(&stream, &raw)?;
    other_forms(&stream)?;
    many_graphs(&device)?;
    copies(&stream, &raw)?;
    allocation(&stream)
}

fn launches(stream: &Stream, raw: &Raw) -> hipkern::Result<()> {
    let (x, mut y, mut theirs) = (stream.upload(&[1.0f32; N])?, stream.zeros::<f32>(N)?, stream.zeros::<f32>(N)?);
    let function = raw.function(saxpy::kernel().compile(stream.device().target())?.bytes(), "saxpy_kernel");
    let (from, to) = (x.as_ptr_on(stream)?, theirs.as_mut_ptr_on(stream)?);
    stream.synchronize()?;
    let ours = |stream: &Stream, y: &mut Buffer<f32>| {
        (0..LAUNCHES).try_for_each(|i| unsafe { saxpy(stream.over(N), factor(i), &x, y) })
    };
    let by_hand =
        || (0..LAUNCHES).for_each(|i| unsafe { raw.launch(function, 1, 256, args![factor(i), from, N, to, N]) });
    let wait = |result: hipkern::Result<()>| result.and_then(|()| stream.synchronize()).unwrap();
    let then_wait = |work: &dyn Fn()| {
        work();
        raw.wait();
    };

    compare("raw against raw, to show the noise", 1000, LAUNCHES, || then_wait(&by_hand), || then_wait(&by_hand));
    compare("a launch", 1000, LAUNCHES, || wait(ours(stream, &mut y)), || then_wait(&by_hand));
    // The second stream reads `x` too, between the batches.
    let (second, mut other) = (stream.device().stream()?, stream.zeros::<f32>(N)?);
    ours(&second, &mut other).and(second.synchronize())?;
    let label = "a launch, two streams sharing the input";
    compare(label, 1000, LAUNCHES, || wait(ours(stream, &mut y)), || then_wait(&by_hand));

    // A Rust body's last parameter says where a fault goes, and this one has none.
    let code = checked_saxpy::kernel().compile(stream.device().target())?;
    let function = raw.function(code.bytes(), "checked_saxpy_kernel_proved");
    let checked_to = |to: hipkern::DevicePtr<f32>| {
        (0..LAUNCHES).for_each(|i| unsafe { raw.launch(function, 1, 256, args![factor(i), from, N, to, N, [0u64; 3]]) })
    };
    let checked_by_hand = || checked_to(to);
    let mut checked = stream.zeros::<f32>(N)?;
    let mut in_rust =
        |stream: &Stream| (0..LAUNCHES).try_for_each(|i| checked_saxpy(stream.over(N), factor(i), &x, &mut checked));
    compare("a launch of a Rust body", 1000, LAUNCHES, || wait(in_rust(stream)), || then_wait(&checked_by_hand));
    compare("the same, against the C++ kernel", 1000, LAUNCHES, || wait(in_rust(stream)), || then_wait(&by_hand));
    let graph = stream.capture(in_rust)?;
    // That graph holds `x`.
    let own_x = stream.upload(&[1.0f32; N])?;
    let mut spare = stream.zeros::<f32>(N)?;
    let mut asserting =
        || (0..LAUNCHES).try_for_each(|i| asserting_saxpy(stream.over(N), factor(i), &own_x, &mut spare));
    compare("a Rust body that keeps a check", 1000, LAUNCHES, || wait(asserting()), || then_wait(&checked_by_hand));
    let long = stream.upload(&[1.0f32; N + LAUNCHES])?;
    let mut sums = stream.zeros::<f32>(N)?;
    for (label, sizes) in [("a Rust body on 4 sizes in turn", 4), ("a Rust body on a new size each time", LAUNCHES)] {
        let mut launch = |i: usize| checked_saxpy(stream.over(N), factor(i), &long.view(..N + i % sizes)?, &mut sums);
        compare(
            label,
            1000,
            LAUNCHES,
            || wait((0..LAUNCHES).try_for_each(&mut launch)),
            || then_wait(&checked_by_hand),
        );
    }
    // Where a buffer lies changes the time of so short a kernel by a tenth, so both graphs write one.
    let same = checked.as_mut_ptr_on(stream)?;
    let raw_graph = raw.capture(|| checked_to(same));
    compare("a replay of 500 Rust bodies", 1000, 1, || wait(stream.replay(&graph)), || then_wait(&raw_graph));
    let label = "a launch whose input a graph holds";
    compare(label, 1000, LAUNCHES, || wait(ours(stream, &mut y)), || then_wait(&by_hand));
    let graph = stream.capture(|stream| ours(stream, &mut y))?;
    let raw_graph = raw.capture(by_hand);
    compare("a replay of 500 launches", 1000, 1, || wait(stream.replay(&graph)), || then_wait(&raw_graph));

    let after = |series: usize| vec![(series * 1002 * LAUNCHES / 2) as f32; N];
    assert_eq!([y.to_vec()?, checked.to_vec()?, theirs.to_vec()?], [after(4), after(4), after(11)]);
    Ok(())
}

fn other_forms(stream: &Stream) -> hipkern::Result<()> {
    let x = stream.upload(&[1.0f32; N])?;
    let mut y = stream.zeros::<f32>(N)?;
    let mut other = stream.zeros::<f32>(N)?;
    let all = |launch: &mut dyn FnMut(f32) -> hipkern::Result<()>| {
        (0..LAUNCHES).map(factor).try_for_each(launch).and_then(|()| stream.synchronize()).unwrap();
    };
    let mut plain = || all(&mut |a| tuned_saxpy::<256>(stream.over(N), a, &x, &mut other));
    let tuned = || all(&mut |a| tuned_saxpy::tuned(|_| stream.over(N), a, &x, &mut y));
    compare("a tuned launch, against a plain one", 1000, LAUNCHES, tuned, &mut plain);
    let elementwise = || all(&mut |a| elementwise_saxpy(stream, a, &x, &mut y));
    compare("an elementwise launch, against the same", 1000, LAUNCHES, elementwise, plain);
    assert_eq!(y.to_vec()?, other.to_vec()?);
    Ok(())
}

/// All graphs of a stream read one buffer, and each writes its own.
fn many_graphs(device: &Device) -> hipkern::Result<()> {
    let replays = |count: usize| -> hipkern::Result<_> {
        let stream = device.stream()?;
        let x = stream.upload(&[1.0f32; N])?;
        let mut graphs = Vec::new();
        for _ in 0..count {
            let mut y = stream.zeros::<f32>(N)?;
            graphs.push(stream.capture(|stream| checked_saxpy(stream.over(N), 1.0, &x, &mut y))?);
            stream.replay(&graphs[graphs.len() - 1])?;
        }
        Ok(move || {
            graphs[..LAUNCHES].iter().try_for_each(|graph| stream.replay(graph)).unwrap();
            stream.synchronize().unwrap();
        })
    };
    compare("a replay beside 10,000 graphs, against 1,000", 200, LAUNCHES, replays(10_000)?, replays(1000)?);
    Ok(())
}

fn copies(stream: &Stream, raw: &Raw) -> hipkern::Result<()> {
    for (label, bytes, rounds) in [("64 KiB", 64 << 10, 2000), ("64 MiB", 64 << 20, 100)] {
        let (mut host, mut buffer) = (stream.device().pinned::<u8>(bytes)?, stream.zeros::<u8>(bytes)?);
        host.write()?.fill_with(|| fastrand::u8(..));
        let expected = host.to_vec()?;
        let (on_host, on_device) = (host.as_mut_ptr_on(stream)?.address(), buffer.as_mut_ptr_on(stream)?.address());
        let by_hand = |to, from, upload| {
            unsafe { raw.copy(to, from, bytes, upload) };
            raw.wait();
        };
        let wait = |result: hipkern::Result<()>| result.and_then(|()| stream.synchronize()).unwrap();
        compare(
            &format!("a pinned upload of {label}"),
            rounds,
            1,
            || wait(stream.copy(&host, &mut buffer)),
            || by_hand(on_device, on_host, true),
        );
        host.write()?.fill(0);
        compare(
            &format!("a pinned download of {label}"),
            rounds,
            1,
            || wait(stream.copy(&buffer, &mut host)),
            || by_hand(on_host, on_device, false),
        );
        assert!(*host.read()? == expected);
    }
    Ok(())
}

/// If allocating or dropping waited for the device, the kernel would be over by the end.
fn allocation(stream: &Stream) -> hipkern::Result<()> {
    let busy = stream.device().stream()?;
    drop(stream.zeros::<u8>(1 << 20)?);
    unsafe { spin(busy.grid(1).block(1), 5_000_000)? };
    let times = (0..200).map(|i| seconds(|| drop([stream, &busy][i % 2].zeros::<u8>(1 << 20).unwrap()))).collect();
    let (still_running, rest) = (!busy.is_idle()?, seconds(|| busy.synchronize().unwrap()));
    println!(
        "zeros and drop of 1 MiB beside a kernel: {:.1} us; the kernel ran {:.0} ms longer",
        quartiles(times)[1] * 1e6,
        rest * 1e3
    );
    assert!(still_running);
    Ok(())
}
