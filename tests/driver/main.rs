//! Which calls reach the driver, and what happens when each of them fails.

#![allow(clippy::undocumented_unsafe_blocks, reason = "the fake runs no kernel")]

mod fake;
#[path = "../support/mod.rs"]
mod support;

use std::collections::BTreeSet;

use fake::Fake;
use hipkern::prelude::*;
use hipkern::{CodeObject, ErrorKind, Function, Module, Program};
use support::{Child, Need, Outcome, Scenario, fails, says, target, trial_if};

const SCENARIOS: [Scenario; 4] =
    [("opening", opening), ("one_stream", one_stream), ("limits", limits), ("every_failure", every_failure)];

fn main() {
    support::main(&[&SCENARIOS[..], &[("best", best)]].concat(), || {
        let runnable = Need::Hiprtc.is_met() && Need::Cxx.is_met();
        let test = |name, version| trial_if(runnable, format!("{name} [ROCm {version}]"), move || run(name, version));
        let all = SCENARIOS.iter().flat_map(|(name, _)| [test(name, 5), test(name, 6)]);
        all.chain([trial_if(Need::Cxx.is_met(), "falling_back_to_the_cpu", falling_back_to_the_cpu)]).collect()
    });
}

/// The child has only the fake, so the real compiler makes its code here.
fn run(scenario: &str, version: usize) -> Outcome {
    let (file, source) =
        (tempfile::NamedTempFile::new()?, r#"__device__ int v; extern "C" __global__ void k(int* x) { *x = v; }"#);
    std::fs::write(&file, Program::new("k", source).compile(&target("gfx1030"))?.bytes())?;
    let child = || Child::new(scenario).env("ROCM_PATH", fake::install(version)).env("CODE", file.path());
    if scenario != "opening" {
        child().run();
        return Ok(());
    }
    // Opening happens once in a process, so each failure needs a process.
    let calls = child().run().parse()?;
    (0..calls).for_each(|index: usize| drop(child().env("FAILING", index.to_string()).run()));
    Ok(())
}

fn opening() -> Outcome {
    let (fake, failing) = (Fake::open(), std::env::var("FAILING").ok().map(|index| index.parse().unwrap()));
    fake.calls(failing);
    let opened = Device::open("amd:0");
    let calls = fake.calls(None);
    if let Some(failed) = calls.iter().find_map(|call| call.strip_prefix('!')) {
        match opened {
            Err(error) => says(&error.to_string(), &["cannot open amd:0", failed]),
            Ok(_) => panic!("the failure of {failed} was lost"),
        }
        return Ok(());
    }
    let targets: Vec<_> =
        Device::all().iter().take(2).map(|device| (device.target().to_string(), device.wave_size())).collect();
    assert_eq!(targets, [("gfx90a:sramecc+:xnack-".into(), 64), ("gfx1030".into(), 32)]);
    fails(Device::open("amd:2"), ErrorKind::NoDevice, &["only amd:0 to amd:1"]);
    print!("{}", calls.len());
    Ok(())
}

fn load(device: &Device) -> hipkern::Result<(Module, Function<(*mut i32,)>)> {
    let code = CodeObject::from_bytes(&std::fs::read(std::env::var("CODE").unwrap()).unwrap(), device.target())?;
    let module = unsafe { Module::from_code(device, &code)? };
    Ok((module.clone(), module.function("k")?))
}

fn one_stream() -> Outcome {
    let (fake, device) = (Fake::open(), Device::open("amd:1")?);
    let (stream, other, (_, kernel)) = (device.stream()?, device.stream()?, load(&device)?);
    let count = |calls: &[String], word| calls.iter().filter(|call| call.contains(word)).count();
    fake.calls(None);
    let (mut x, mut y) = (stream.zeros::<i32>(8)?, stream.zeros(4)?);
    unsafe { kernel.launch(stream.over(8), (&mut x,))? };
    stream.copy(&x.view(4..)?, &mut y)?;
    drop(y);
    stream.zeros::<u8>(9)?;
    let calls = fake.calls(None);
    assert_eq!(count(&calls, "Event"), 0, "{calls:?}");
    assert_eq!([count(&calls, "Synchronize"), count(&calls, "Free")], [0, 0], "a free does not wait");
    assert_eq!(count(&calls, "Malloc"), 2, "a freed block is used again");

    for _ in 0..3 {
        unsafe { kernel.launch(other.over(8), (&mut x,))? };
    }
    assert_eq!(count(&fake.calls(None), "hipStreamWaitEvent"), 1);
    assert_eq!(fake.current_device(), 0, "the thread has its own device again");
    Ok(())
}

/// HIP checks only x, and cuts the other two to 32 bits.
fn limits() -> Outcome {
    let (fake, device) = (Fake::open(), Device::open("amd:1")?);
    let (stream, (_, kernel)) = (device.stream()?, load(&device)?);
    let mut x = stream.zeros(1)?;
    fake.calls(None);
    for (grid, block, axis) in
        [([1 << 24, 1, 1], [256, 1, 1], 'x'), ([1, 1 << 24, 1], [1, 256, 1], 'y'), ([1, 1, 1 << 24], [1, 1, 256], 'z')]
    {
        let launched = unsafe { kernel.launch(stream.grid(grid).block(block), (&mut x,)) };
        fails(launched, ErrorKind::InvalidLaunch, &[&format!("along {axis} are over the limit of 16777215")]);
    }
    unsafe { kernel.launch(stream.over(0), (&mut x,))? };
    assert_eq!(fake.calls(None), [""; 0]);
    Ok(())
}

/// Runs `work`, and then runs out of memory, which empties the devices' pools.
fn workload(first: &Device, device: &Device) -> hipkern::Result<()> {
    let exhaust = |device: &Device| match device.stream()?.zeros::<u8>(1 << 30) {
        Err(error) if error.kind() == ErrorKind::OutOfMemory => Ok(()),
        result => result.map(drop),
    };
    let worked = work(first, device);
    // Twice, in case the first is what fails.
    let exhausted = [first, device, first, device].map(exhaust);
    exhausted.into_iter().fold(worked, Result::and)
}

/// Uses every call that an open device makes.
fn work(first: &Device, device: &Device) -> hipkern::Result<()> {
    let (stream, other, (module, kernel)) = (device.stream()?, device.stream()?, load(device)?);
    let (start, mut x, mut host) = (stream.record()?, stream.upload(&[1, 2])?, device.pinned::<i32>(2)?);
    other.fill(&mut x, 0x0102_0102)?;
    other.fill(&mut other.zeros::<u16>(1)?, 0x0102)?;
    other.fill(&mut x, 7)?;
    unsafe { kernel.launch(stream.over(2), (&mut x,))? };
    if device.limits().cooperative_launch {
        unsafe { kernel.launch(stream.over(2).cooperative(), (&mut x,))? };
    }
    kernel.occupancy(64, 0)?;
    device.memory()?;
    module.global::<i32>("v")?.write(&stream, &[3])?;
    other.replay(&stream.capture(|stream| stream.copy(&x, &mut host))?)?;
    let mut far = first.stream()?.zeros(2)?;
    stream.copy(&x, &mut far)?;
    assert_eq!((far.to_vec()?, host.to_vec()?), (vec![7, 7], vec![7, 7]));
    stream.record()?.elapsed_since(&start)?;
    start.is_done().and(stream.is_idle()).map(drop)
}

fn every_failure() -> Outcome {
    let (fake, first, device) = (Fake::open(), Device::open("amd:0")?, Device::open("amd:1")?);
    let mut made: BTreeSet<_> = fake.calls(None).into_iter().collect();
    workload(&first, &device)?;
    let calls = fake.calls(None);
    assert_eq!(fake.live(), 0);
    let is_release = |call: &str| ["Destroy", "Free", "Unload"].iter().any(|word| call.contains(word));
    // The calls that choose the device come before each of the others, and fail that one.
    let served =
        |index: usize| calls[index..].iter().find(|call| !call.ends_with("etDevice")).map_or("", String::as_str);
    for (index, call) in calls.iter().enumerate() {
        let before = fake.live();
        fake.calls(Some(index));
        let result = workload(&first, &device);
        assert!(fake.calls(None).contains(&format!("!{call}")));
        if let Err(error) = &result {
            says(&error.to_string(), &[&format!("{call} failed with hipErrorInjected (999)")]);
        }
        // What the driver refuses to release, or may still be using, has to stay.
        let in_drop = result.is_ok() && (is_release(served(index)) || served(index) == "hipStreamSynchronize");
        assert!(fake.live() - before <= usize::from(in_drop), "call {index}, {call}, leaked: {result:?}");
        fake.reset_device();
    }
    workload(&first, &device)?;

    made.extend(calls);
    let source = include_str!("fake_hip.cpp");
    let all: BTreeSet<_> =
        source.lines().filter_map(|line| Some(line.strip_prefix("CALL(")?.split_once(',')?.0.to_owned())).collect();
    let unused: Vec<_> = all.difference(&made).map(String::as_str).collect();
    if device.limits().cooperative_launch {
        assert_eq!(unused, ["hipGetDeviceProperties"], "that is for ROCm 5");
    } else {
        assert_eq!(unused, ["hipGetDevicePropertiesR0600", "hipModuleLaunchCooperativeKernel"], "those are for ROCm 6");
    }
    Ok(())
}

fn falling_back_to_the_cpu() -> Outcome {
    let child =
        Child::new("best").env("ROCM_PATH", "/no/rocm").env("CUDA_VISIBLE_DEVICES", "").without("HIPKERN_DEVICE");
    let output = child.spawn().wait_with_output()?;
    let notice = String::from_utf8(output.stderr)?;
    says(&notice, &["amd: libamdhip64.so is in none of /no/rocm/lib", "nvidia: "]);
    assert_eq!((notice.matches("run on the CPU").count(), &output.stdout[..]), (1, &b"cpu cpu"[..]));
    Ok(())
}

fn best() -> Outcome {
    print!("{} {}", Device::best()?.id(), Device::best()?.id());
    Ok(())
}
