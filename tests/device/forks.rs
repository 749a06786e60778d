//! A forked child gets a result or an error, and leaves its parent alone.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use hipkern::ErrorKind::Unsupported;
use hipkern::Vendor;
use hipkern::prelude::*;

use crate::slow::slow_copy;
use crate::support::{Child, Outcome, Scenario, Trial, device_tests, fails};

pub fn tests() -> impl Iterator<Item = Trial> {
    device_tests![inherited_handles_are_errors, a_fork_at_any_moment]
}

pub const SCENARIOS: [Scenario; 2] = [("inherited", inherited), ("busy parent", busy_parent)];

const FORKED: &[&str] = &["the process that this one was forked from"];

/// Runs `work` in a forked child, which must end well within a minute. It exits as a program does.
fn in_child(work: impl FnOnce() -> Outcome) {
    unsafe {
        let child = libc::fork();
        if child == 0 {
            libc::alarm(60);
            let is_well = catch_unwind(AssertUnwindSafe(|| work().unwrap())).is_ok();
            // A GPU's driver has exit handlers of its own, which are not made for this.
            let exit =
                if std::env::var("HIPKERN_DEVICE").unwrap().starts_with("cpu") { libc::exit } else { libc::_exit };
            exit(i32::from(!is_well));
        }
        let mut status = -1;
        libc::waitpid(child, &mut status, 0);
        assert_eq!(status, 0);
    }
}

#[hip_kernel]
fn put<const N: u32>(y: &mut [u32]) {
    if gpu::index() == 0 {
        y[0] = N;
    }
}

/// With many blocks, for the CPU's helping threads.
fn put_on<const N: u32>(device: &Device) -> hipkern::Result<()> {
    let stream = device.stream()?;
    let mut y = stream.zeros(1)?;
    put::<N>(stream.grid(16).block(1), &mut y)?;
    assert_eq!(y.to_vec()?, [N]);
    Ok(())
}

fn fresh() -> Program {
    Program::new(
        "fresh.hip",
        format!("__global__ void k(unsigned* x) {{ *x = {}u; }} // {}", fastrand::u32(..), std::process::id()),
    )
}

fn inherited() -> Outcome {
    let device = Device::best()?;
    let stream = device.stream()?;
    let x = stream.upload(&[1, 2, 3])?;
    let mut y = stream.zeros(3)?;
    let pinned = device.pinned::<u32>(1)?;
    put_on::<1>(&device).and(fresh().compile(device.target()))?;
    let graph = stream.capture(|stream| unsafe { slow_copy(stream, &x, &mut y) })?;
    stream.replay(&graph)?;
    let event = stream.record()?;
    let mut settings = hipkern::Settings::current()?;
    settings.cache_size += 1;
    settings.clone().apply();

    let mut handles = Some((stream, x, y, pinned, graph, event));
    in_child(|| {
        let (stream, x, mut y, pinned, graph, event) = handles.take().unwrap();
        let results = [
            device.stream().map(drop),
            stream.zeros::<u8>(1).map(drop),
            stream.synchronize(),
            stream.copy(&x, &mut y),
            stream.replay(&graph),
            put::<1>(stream.over(1), &mut y),
            put::<2>(stream.over(1), &mut y),
            x.to_vec().map(drop),
            pinned.read().map(drop),
            event.synchronize(),
            Module::new(&device, &fresh()).map(drop),
        ];
        results.into_iter().for_each(|result| drop(fails(result, Unsupported, FORKED)));
        assert_eq!(hipkern::Settings::current()?.cache_size, settings.cache_size);
        if device.vendor() != Vendor::Cpu {
            fails(Device::best(), Unsupported, &["the GPU's driver", "`spawn`"]);
            return Ok(());
        }
        put_on::<1>(&Device::best()?).and(put_on::<3>(&Device::best()?))?;
        in_child(|| Ok(put_on::<4>(&Device::best()?)?));
        Ok(())
    });
    let (_, _, y, ..) = handles.as_ref().unwrap();
    assert_eq!(y.to_vec()?, [1, 2, 3]);
    Ok(put_on::<5>(&device).and(fresh().compile(device.target()).map(drop))?)
}

fn inherited_handles_are_errors(stream: &Stream) -> Outcome {
    for workers in ["2", "0"] {
        Child::new("inherited").env("HIPKERN_DEVICE", stream.device().id()).env("HIPKERN_WORKERS", workers).run();
    }
    Ok(())
}

/// Each child asks for the program that its parent is compiling at that moment.
fn busy_parent() -> Outcome {
    let device = Device::best()?;
    let is_done = AtomicBool::new(false);
    thread::scope(|scope| {
        scope.spawn(|| {
            while !is_done.load(Ordering::Relaxed) {
                put_on::<6>(&device).unwrap();
                thread::sleep(std::time::Duration::from_millis(1));
            }
        });
        let forks = catch_unwind(AssertUnwindSafe(|| {
            for delay in [0, 3, 10, 30] {
                let program = fresh();
                let pending = program.compile_in_background(device.target());
                thread::sleep(std::time::Duration::from_millis(delay));
                let mut pending = Some(pending);
                in_child(|| {
                    for result in [pending.take().unwrap().wait(), program.compile(device.target())] {
                        result.map_or_else(|error| drop(fails(Err::<(), _>(error), Unsupported, FORKED)), drop);
                    }
                    if device.vendor() == Vendor::Cpu {
                        put_on::<6>(&Device::best()?)?;
                    }
                    Ok(())
                });
                pending.unwrap().wait().unwrap();
            }
        }));
        is_done.store(true, Ordering::Relaxed);
        assert!(forks.is_ok());
    });
    Ok(())
}

fn a_fork_at_any_moment(stream: &Stream) -> Outcome {
    for workers in ["1", "0"] {
        Child::new("busy parent").env("HIPKERN_DEVICE", stream.device().id()).env("HIPKERN_WORKERS", workers).run();
    }
    Ok(())
}
