//! Order between streams, events and futures.

use std::pin::pin;
use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker};
use std::thread;

use hipkern::ErrorKind::InvalidInput;
use hipkern::prelude::*;

use crate::slow::slow_copy;
use crate::support::{Child, Outcome, POISON, Scenario, Trial, device_tests, fails, integers};

pub fn tests() -> impl Iterator<Item = Trial> {
    device_tests![
        read_after_write,
        write_after_write,
        write_after_reads,
        halves_on_two_threads,
        many_views_and_streams,
        explicit_events,
        launches_do_not_wait,
        awaiting
    ]
}

fn read_after_write(stream: &Stream) -> Outcome {
    let (other, data) = (stream.device().stream()?, integers(0, 100));
    let (input, mut middle, mut output) = (stream.upload(&data)?, stream.zeros(100)?, other.zeros(100)?);
    unsafe { slow_copy(stream, &input, &mut middle)? };
    other.copy(&middle, &mut output)?;
    assert_eq!(output.to_vec()?, data);
    Ok(())
}

fn write_after_write(stream: &Stream) -> Outcome {
    let (other, input, mut x) = (stream.device().stream()?, stream.upload(&[POISON; 100])?, stream.zeros(100)?);
    unsafe { slow_copy(stream, &input, &mut x)? };
    other.fill(&mut x, 7)?;
    stream.synchronize()?;
    assert_eq!(x.to_vec()?, [7; 100]);
    Ok(())
}

fn write_after_reads(stream: &Stream) -> Outcome {
    let (data, readers) = (integers(0, 100), [stream.device().stream()?, stream.device().stream()?]);
    let (mut x, mut copies) = (stream.upload(&data)?, [readers[0].zeros(100)?, readers[1].zeros(100)?]);
    // The first reader ends last, so waiting for only the latest one would not do.
    for index in [0, 0, 1] {
        unsafe { slow_copy(&readers[index], &x, &mut copies[index])? };
    }
    drop(readers);
    stream.fill(&mut x, POISON)?;
    assert_eq!([copies[0].to_vec()?, copies[1].to_vec()?], [data.clone(), data]);
    Ok(())
}

fn halves_on_two_threads(stream: &Stream) -> Outcome {
    let (data, device) = (integers(0, 100), *stream.device());
    let (input, mut output) = (stream.upload(&data)?, stream.upload(&[POISON; 100])?);
    let (front, back) = output.split_at_mut(40)?;
    thread::scope(|scope| {
        for (mut half, start) in [(front, 0), (back, 40)] {
            let input = &input;
            scope.spawn(move || unsafe {
                slow_copy(&device.stream().unwrap(), &input.view(start..).unwrap(), &mut half).unwrap()
            });
        }
    });
    assert_eq!(output.to_vec()?, data);
    Ok(())
}

/// More of both than the tracker keeps apart.
fn many_views_and_streams(stream: &Stream) -> Outcome {
    let (input, mut output) = (stream.upload(&[0])?, stream.upload(&[POISON; 91])?);
    let slow = stream.device().stream()?;
    unsafe { slow_copy(&slow, &input, &mut output.view_mut(..1)?)? };
    for round in 0..9 {
        let brief = stream.device().stream()?;
        (1..=10).map(|i| round * 10 + i).try_for_each(|i| brief.fill(&mut output.view_mut(i..=i)?, i as u32))?;
    }
    assert_eq!(output.to_vec()?, (0..91).collect::<Vec<_>>());
    Ok(())
}

fn explicit_events(stream: &Stream) -> Outcome {
    let (other, input, mut x) = (stream.device().stream()?, stream.upload(&[1, 2, 3])?, stream.zeros(3)?);
    let mut output = other.zeros(3)?;
    // The second name for the memory is not ordered against the first, so only the event can do it.
    let alias = unsafe { Buffer::from_raw(&other, x.as_ptr_on(stream)?, 3)? };
    let start = stream.record()?;
    unsafe { slow_copy(stream, &input, &mut x)? };
    let end = stream.record()?;
    other.wait_for(&end)?;
    other.copy(&alias, &mut output)?;
    assert_eq!(output.to_vec()?, [1, 2, 3]);
    assert!(end.is_done()? && !end.elapsed_since(&start)?.is_zero());
    fails(start.elapsed_since(&end), InvalidInput, &["end.elapsed_since(&start)"]);
    Ok(())
}

/// Ends when the host opens the gate, or gives up after a long time, and says which.
#[hip_kernel(block = 1, defines(PATIENCE = 50_000_000), variant("cpu", defines(PATIENCE = 5_000_000_000u64)))]
unsafe fn wait_for_gate(gate: *mut u32, opened: &mut [u32]) {
    hip!(
        r#"
        volatile unsigned* flag = gate;
        for (unsigned long long i = 0; i < PATIENCE && !*flag; i++) __threadfence_system();
        opened[0] = *flag;
        "#
    )
}

/// Alone in a process, since another test that loads a module would wait for the gate too.
fn launches_do_not_wait(stream: &Stream) -> Outcome {
    Child::new("gate").env("HIPKERN_DEVICE", stream.device().id()).run();
    Ok(())
}

pub const SCENARIOS: [Scenario; 1] = [("gate", gate)];

fn gate() -> Outcome {
    let stream = &Device::best()?.stream()?;
    let (mut gate, mut opened) = (stream.device().pinned::<u32>(1)?, stream.zeros(1)?);
    let (mut host, mut flag) = (stream.device().pinned::<u32>(1)?, gate.as_mut_ptr_on(stream)?);
    unsafe { wait_for_gate(stream.grid(1), &mut flag, &mut opened)? };
    stream.copy(&opened, &mut host)?;
    drop(opened);
    assert!(!stream.is_idle()? && !stream.record()?.is_done()?);
    unsafe { std::sync::atomic::AtomicU32::from_ptr(flag.as_raw()).store(1, std::sync::atomic::Ordering::SeqCst) };
    assert_eq!(*host.read()?, [1], "the launch, the copy or the drop waited for the kernel");
    Ok(())
}

/// The least that an async runtime does.
fn block_on<T>(future: impl Future<Output = T>) -> T {
    struct Unpark(thread::Thread);
    impl Wake for Unpark {
        fn wake(self: Arc<Self>) {
            self.0.unpark();
        }
    }
    let (mut future, waker) = (pin!(future), Waker::from(Arc::new(Unpark(thread::current()))));
    loop {
        match future.as_mut().poll(&mut Context::from_waker(&waker)) {
            Poll::Ready(value) => return value,
            Poll::Pending => thread::park(),
        }
    }
}

fn awaiting(stream: &Stream) -> Outcome {
    let (input, mut x) = (stream.upload(&[1, 2, 3])?, stream.zeros(3)?);
    unsafe { slow_copy(stream, &input, &mut x)? };
    // One that is polled and dropped must do no harm.
    _ = pin!(stream.finished()).poll(&mut Context::from_waker(Waker::noop()));
    let (reached, finished) = (stream.record()?, stream.finished());
    thread::spawn(|| block_on(finished)).join().unwrap()?;
    assert!(reached.is_done()?);
    Ok(())
}

const _: () = {
    const fn shareable<T: Send + Sync>() {}
    shareable::<(
        Device,
        Stream,
        Buffer<f32>,
        hipkern::PinnedBuffer<f32>,
        hipkern::ViewMut<f32>,
        hipkern::Event,
        hipkern::Graph,
    )>();
    shareable::<(hipkern::Kernel, hipkern::Module, hipkern::Function<(*mut f32,)>, hipkern::Program, hipkern::Error)>();
};
