//! Which calls reach the driver, and what happens when each of them fails.

#![allow(clippy::undocumented_unsafe_blocks, reason = "the fake runs no kernel")]

mod allocations;
mod fake;
mod installs;
mod ranks;
#[path = "../support/mod.rs"]
mod support;

use std::collections::BTreeSet;

use fake::{Fake, Kind};
use hipkern::prelude::*;
use hipkern::{CodeObject, ErrorKind, Function, Module, Program};
use support::{Child, Need, Outcome, Scenario, fails, says, target, trial_if};

const ROCM: &[Kind] = &[Kind::Rocm5, Kind::Rocm6];

/// Each scenario, and the fakes that it runs on.
const SCENARIOS: [(Scenario, &[Kind]); 13] = [
    (("opening", opening), &Kind::ALL),
    (("one_stream", one_stream), &Kind::ALL),
    (("ranks", ranks::each_finds_its_device), &Kind::ALL),
    (("limits", limits), ROCM),
    (("a_loaded_runtime_wins", a_loaded_runtime_wins), ROCM),
    (("no_error_stays", no_error_stays), ROCM),
    (("an_exit_waits", an_exit_waits), if cfg!(unix) { ROCM } else { &[] }),
    (("every_failure", every_failure), &Kind::ALL),
    (("a_replay_runs_every_step", a_replay_runs_every_step), &Kind::ALL),
    (("only_changed_launches_are_changed", only_changed_launches_are_changed), &Kind::ALL),
    (("the_pool_starts_late", the_pool_starts_late), &[Kind::Cuda]),
    (("a_function_allocates_nothing", allocations::functions), &Kind::ALL),
    (("a_launcher_allocates_nothing", allocations::launchers), &[Kind::Cuda]),
];

fn main() {
    let scenarios = SCENARIOS.map(|(scenario, _)| scenario);
    support::main(&[&scenarios[..], &installs::SCENARIOS, &ranks::SCENARIOS, &[("best", best)]].concat(), || {
        let test = |name, kind: Kind| {
            let runnable = (kind.prebuilt_code().is_some() || kind.compiler().0.is_met()) && fake::can_be_had();
            trial_if(runnable, format!("{name} [{kind:?}]"), move || run(name, kind))
        };
        let all = SCENARIOS.iter().flat_map(|((name, _), kinds)| kinds.iter().map(|kind| test(*name, *kind)));
        all.chain(installs::tests())
            .chain(ranks::tests())
            .chain([trial_if(Need::Cxx.is_met(), "falling_back_to_the_cpu", falling_back_to_the_cpu)])
            .collect()
    });
}

/// A child with a fake ROCm has no compiler, so the real one makes its code here.
fn run(scenario: &str, kind: Kind) -> Outcome {
    let file = tempfile::NamedTempFile::new()?;
    let code = match kind.prebuilt_code() {
        Some(code) => code,
        None => Program::new("k", include_str!("k.hip")).compile(&target(kind.compiler().1))?.bytes().to_vec(),
    };
    std::fs::write(&file, code)?;
    let child = || kind.child(scenario).env("CODE", file.path());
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
    let fake = Fake::open();
    fake.calls(std::env::var("FAILING").ok().map(|index| index.parse().unwrap()));
    let opened = fake.device(0);
    let calls = fake.calls(None);
    if let Some(index) = calls.iter().position(|call| call.starts_with('!')) {
        let failed = &calls[index][1..];
        match opened {
            Err(error) => says(&error.to_string(), &[&format!("cannot open {}", fake.id(0)), failed]),
            Ok(device) if failed == "cuCtxGetCurrent" => {
                assert_eq!(device.stream()?.upload(&[1])?.to_vec()?, [1]);
            }
            Ok(_) => panic!("the failure of {failed} was lost"),
        }
        return Ok(());
    }
    let found = [fake.device(0)?, fake.device(1)?].map(|device| (device.target().to_string(), device.wave_size()));
    let wanted = match fake.kind {
        Kind::Cuda => [("sm_90", 32), ("sm_90", 32)],
        _ => [("gfx90a:sramecc+:xnack-", 64), ("gfx1030", 32)],
    };
    assert_eq!(found, wanted.map(|(target, wave)| (target.to_owned(), wave)));
    fails(fake.device(2), ErrorKind::NoDevice, &[&format!("only {} to {}", fake.id(0), fake.id(1))]);
    print!("{}", calls.len());
    Ok(())
}

fn no_error_stays() -> Outcome {
    let fake = Fake::open();
    let stream = fake.device(0)?.stream()?;
    fake.calls(Some(1));
    assert!(stream.synchronize().is_err());
    fake.calls(Some(1));
    assert_eq!(stream.device().register(vec![1, 2]).unwrap_err().data, [1, 2]);
    fails(stream.zeros::<u8>(1 << 31), ErrorKind::OutOfMemory, &["out of memory"]);
    assert_eq!(fake.last_error(), 0);
    Ok(())
}

fn an_exit_waits() -> Outcome {
    if std::env::var_os("FAKE_SAYS_WAITS").is_some() {
        return Ok(Fake::open().device(1).map(drop)?);
    }
    assert_eq!(Child::new("an_exit_waits").env("FAKE_SAYS_WAITS", "1").run(), "waited for 1\n");
    Ok(())
}

fn count(calls: &[String], word: &str) -> usize {
    calls.iter().filter(|call| call.contains(word)).count()
}

fn load(device: &Device) -> hipkern::Result<(Module, Function<(*mut i32,)>)> {
    let code = CodeObject::from_bytes(&std::fs::read(std::env::var("CODE").unwrap()).unwrap(), device.target())?;
    let module = unsafe { Module::from_code(device, &code)? };
    Ok((module.clone(), module.function("k")?))
}

fn one_stream() -> Outcome {
    let fake = Fake::open();
    let device = fake.device(1)?;
    let (stream, other, (_, kernel)) = (device.stream()?, device.stream()?, load(&device)?);
    fake.calls(None);
    let (mut x, mut y) = (stream.zeros::<i32>(8)?, stream.zeros(4)?);
    unsafe { kernel.launch(stream.over(8), (&mut x,))? };
    stream.copy(&x.view(4..)?, &mut y)?;
    drop(y);
    stream.zeros::<u8>(9)?;
    let calls = fake.calls(None);
    assert_eq!(count(&calls, "Event"), 0, "{calls:?}");
    let waits = ["Synchronize", "hipFree", "cuMemFree_v2"];
    assert_eq!(waits.map(|word| count(&calls, word)), [0; 3], "a free does not wait");
    if fake.kind != Kind::Cuda {
        assert_eq!(count(&calls, "Malloc"), 2, "a freed block is used again");
    }

    for _ in 0..3 {
        unsafe { kernel.launch(other.over(8), (&mut x,))? };
    }
    assert_eq!(count(&fake.calls(None), "StreamWaitEvent"), 2, "for the buffer, and for the variable");
    assert_eq!(fake.current_device(), 0, "the thread has its own device again");
    Ok(())
}

fn the_pool_starts_late() -> Outcome {
    let fake = Fake::open();
    let stream = fake.device(0)?.stream()?;
    fake.calls(None);
    (0..20).try_for_each(|_| stream.zeros::<u8>(100).map(drop))?;
    let calls = fake.calls(None);
    let words = ["cuMemAlloc_v2", "cuMemFree_v2", "PoolCreate", "FromPool", "FreeAsync"];
    assert_eq!(words.map(|word| count(&calls, word)), [8, 0, 1, 12, 12]);

    let stream = fake.device(1)?.stream()?;
    fake.calls(None);
    fake.calls(Some(2));
    assert_eq!(stream.upload(&vec![1u8; 2 << 20])?.to_vec()?, vec![1; 2 << 20], "a device works without its pool");
    let calls = fake.calls(None);
    assert_eq!(
        ["!cuMemPoolCreate", "cuMemAlloc_v2", "cuMemFree_v2"].map(|word| count(&calls, word)),
        [1; 3],
        "{calls:?}"
    );
    Ok(())
}

/// HIP checks only x, and cuts the other two to 32 bits.
fn limits() -> Outcome {
    let fake = Fake::open();
    let device = fake.device(1)?;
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

/// ROCm 5.2 runs a kernel that it is asked to capture, so it is not asked.
fn a_replay_runs_every_step() -> Outcome {
    let fake = Fake::open();
    let device = fake.device(1)?;
    let stream = device.stream()?;
    let (_, kernel) = load(&device)?;
    let mut x = stream.zeros(1)?;
    let mut capture = || {
        stream.capture(|stream| {
            stream.fill(&mut x, 1)?;
            (0..2).try_for_each(|_| unsafe { kernel.launch(stream.over(1), (&mut x,)) })
        })
    };
    let replayed = |graph| -> hipkern::Result<_> {
        fake.calls(None);
        stream.replay(&graph)?;
        let calls = fake.calls(None);
        // The launch that CUDA refuses under another context does not count.
        let launches = count(&calls, "LaunchKernel") / if fake.kind == Kind::Cuda { 2 } else { 1 };
        Ok([count(&calls, "GraphLaunch"), count(&calls, "Memset"), launches])
    };
    let whole = capture()?;
    if fake.kind == Kind::Rocm5 {
        assert_eq!(count(&fake.calls(None), "Launch"), 0);
    }
    assert_eq!(replayed(whole)?, if fake.kind == Kind::Rocm5 { [0, 1, 2] } else { [1, 0, 0] });
    fake.stop_capturing_launches();
    assert_eq!(replayed(capture()?)?, [0, 1, 2]);
    Ok(())
}

fn only_changed_launches_are_changed() -> Outcome {
    let fake = Fake::open();
    let device = fake.device(1)?;
    let stream = device.stream()?;
    let (_, kernel) = load(&device)?;
    let mut x = stream.zeros(1)?;
    let mut record = |stream: &Stream, blocks: usize| {
        [1, blocks, 1]
            .into_iter()
            .try_for_each(|blocks| unsafe { kernel.launch(stream.grid(blocks).block(1), (&mut x,)) })
    };
    let mut graph = stream.capture(|stream| record(stream, 1))?;
    fake.calls(None);
    for blocks in 2..5002 {
        stream.recapture(&mut graph, |stream| record(stream, blocks))?;
    }
    let calls = fake.calls(None);
    let expected = match fake.kind {
        Kind::Rocm5 => [0, 0],
        // HIP's memory grows with each change, so its graph is replaced now and then.
        Kind::Rocm6 => [4999, 1],
        Kind::Cuda => [5000, 0],
    };
    assert_eq!(["SetParams", "Instantiate"].map(|word| count(&calls, word)), expected);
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
    unsafe { kernel.launch(stream.over(2).shared(60_000), (&mut x,))? };
    kernel.occupancy(64, 0)?;
    device.memory()?;
    module.global::<i32>("v")?.write(&stream, &[3])?;
    other.replay(&stream.capture(|stream| stream.copy(&x, &mut host))?)?;
    let mut graph = stream.capture(|stream| unsafe { kernel.launch(stream.grid(1).block(1), (&mut x,)) })?;
    stream.recapture(&mut graph, |stream| unsafe { kernel.launch(stream.grid(2).block(1), (&mut x,)) })?;
    let mut far = first.stream()?.zeros(2)?;
    stream.copy(&x, &mut far)?;
    assert_eq!((far.to_vec()?, host.to_vec()?), (vec![7, 7], vec![7, 7]));
    let mut managed = device.managed::<i32>(4)?;
    managed.advise(hipkern::Advice::ReadMostly)?;
    stream.prefetch(&managed)?;
    stream.copy_tensor(x.tensor([2])?, managed.tensor_strided_mut([2], [2])?)?;
    // At a new address each time, since a registration that could not be undone stays.
    device
        .with_registered(vec![1, 2].leak(), |view| device.stream_with(hipkern::Priority::High)?.copy(&view, &mut x))?;
    _ = (device.pci_address(), device.uuid());
    stream.record()?.elapsed_since(&start)?;
    start.is_done().and(stream.is_idle()).map(drop)
}

fn every_failure() -> Outcome {
    let fake = Fake::open();
    let first = fake.device(0)?;
    let device = fake.device(1)?;
    for device in [first, device].iter().filter(|_| fake.kind == Kind::Cuda) {
        // With this, CUDA's pool serves all later ones.
        device.stream()?.zeros::<u8>(2 << 20)?;
    }
    let mut made: BTreeSet<_> = fake.calls(None).into_iter().collect();
    workload(&first, &device)?;
    let calls = fake.calls(None);
    assert_eq!(fake.live(), 0);
    let is_release = |call: &str| ["Destroy", "Free", "Unload"].iter().any(|word| call.contains(word));
    // The calls that choose the device come before each of the others, and fail that one.
    let chooses = |call: &str| call.ends_with("etDevice") || call.ends_with("etCurrent");
    let served = |index: usize| calls[index..].iter().find(|call| !chooses(call)).map_or("", String::as_str);
    for (index, call) in calls.iter().enumerate() {
        let before = fake.live();
        fake.calls(Some(index));
        let result = workload(&first, &device);
        assert!(fake.calls(None).contains(&format!("!{call}")));
        if let Err(error) = &result {
            says(&error.to_string(), &[&format!("{call} failed with Injected (999)")]);
        }
        // What the driver refuses to release, or may still be using, has to stay. A graph is two objects.
        let in_drop = result.is_ok() && (is_release(served(index)) || served(index).ends_with("Synchronize"));
        let in_drop = in_drop || served(index).ends_with("Unregister");
        assert!(
            fake.live() - before <= 2 * usize::from(in_drop),
            "call {index}, {call} for {}, leaked: {result:?}",
            served(index)
        );
        fake.choose_device(0);
    }
    workload(&first, &device)?;

    made.extend(calls);
    let mut unused: Vec<_> = fake.functions().filter(|name| !made.contains(*name)).collect();
    unused.retain(|name| fake.kind != Kind::Rocm5 || !(name.contains("Graph") || name.contains("Capture")));
    let for_other_cases: &[&str] = match fake.kind {
        Kind::Rocm5 => &["hipGetDevicePropertiesR0600", "hipModuleLaunchCooperativeKernel"],
        Kind::Rocm6 => &["hipGetDeviceProperties"],
        Kind::Cuda => &["cuCtxGetDevice", "cuMemAlloc_v2"],
    };
    assert_eq!(unused, for_other_cases);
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

fn a_loaded_runtime_wins() -> Outcome {
    let fake = Fake::open();
    unsafe { std::env::set_var("ROCM_PATH", "/nowhere") };
    assert_eq!(fake.device(1)?.target().processor(), "gfx1030");
    Ok(())
}

fn best() -> Outcome {
    print!("{} {}", Device::best()?.id(), Device::best()?.id());
    Ok(())
}
