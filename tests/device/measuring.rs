//! `bench` and `profile`. What they count is tested here, and how well they time in the benchmarks.

use std::time::Duration;

use hipkern::ErrorKind::{Fault, InvalidInput, Unsupported};
use hipkern::prelude::*;
use hipkern::{Bench, Profile};
use serde_json::Value;

use crate::support::{Child, Outcome, Scenario, Trial, device_tests, fails, says};

pub const SCENARIOS: [Scenario; 2] = [("unedited", || Ok(step(&Device::best()?.stream()?)?)), ("scratch", use_scratch)];

pub fn tests() -> impl Iterator<Item = Trial> {
    device_tests![bench_runs_the_work, bench_reports_errors, profile_counts_each_step, a_whole_program]
        .chain(device_tests![|id| !id.starts_with("cpu") => scratch_gets_one_warning])
}

#[hip_kernel]
fn count<const BY: u32>(index: usize, total: &mut [u32]) {
    total[index] += BY;
}

fn bench_runs_the_work(stream: &Stream) -> Outcome {
    let quick = Bench::default().time(Duration::from_millis(2));
    // An emulator would take minutes to fill a buffer larger than a cache.
    let flushing = (crate::support::scaled(100) == 100).then_some(quick.flush_cache());
    for options in [quick].into_iter().chain(flushing) {
        let mut total = stream.zeros(1)?;
        let mut runs = 0;
        let timing = stream.bench_with(options, |stream| {
            runs += 1;
            count::<1>(stream.grid(1).block(1), 0, &mut total)
        })?;
        let [low, high] = timing.quartiles();
        assert!(low <= timing.median() && timing.median() <= high && timing.samples().is_sorted());
        assert!(runs > timing.samples().len() as u32 && timing.samples().len() >= 5);
        assert_eq!(total.to_vec()?, [runs]);
        says(&timing.to_string(), &["quartiles"]);
    }
    Ok(())
}

fn bench_reports_errors(stream: &Stream) -> Outcome {
    let mut total = stream.zeros(1)?;
    fails(stream.bench(|stream| count::<1>(stream.grid(1).block(1), 1, &mut total)), Fault, &["out of bounds"]);
    fails(stream.bench(|_| total.view(..2).map(drop)), InvalidInput, &["0..2"]);
    fails(stream.capture(|stream| stream.bench(|_| Ok(())).map(drop)), Unsupported, &["time work", "capture"]);
    fails(stream.capture(|stream| stream.profile(|_| Ok(())).map(drop)), Unsupported, &["profile work", "capture"]);
    Ok(())
}

fn step(stream: &Stream) -> hipkern::Result<()> {
    let mut x = stream.upload(&[0; 4])?;
    let mut y = stream.zeros(4)?;
    let graph = stream.capture(|stream| count::<2>(stream.grid(1).block(1), 1, &mut x).and(stream.copy(&x, &mut y)))?;
    // More than are kept pending.
    (0..300).try_for_each(|_| count::<1>(stream.grid(1).block(1), 0, &mut x))?;
    stream.replay(&graph).and(stream.replay(&graph))?;
    assert_eq!(y.to_vec()?, [300, 4, 0, 0]);
    Ok(())
}

const STEPS: [(&str, u64, Option<u64>); 6] = [
    ("copy", 2, Some(32)),
    ("copy to device", 1, Some(16)),
    ("copy to host", 1, Some(16)),
    ("count<1>", 300, None),
    ("count<2>", 2, None),
    ("fill", 1, Some(16)),
];

fn rows(profile: &Profile) -> Vec<(&str, u64, Option<u64>)> {
    let mut rows = Vec::from_iter(profile.rows().into_iter().map(|row| (&*row.name, row.count, row.bytes)));
    rows.sort();
    rows
}

fn check_trace(path: &std::path::Path) -> Outcome {
    let trace: Value = serde_json::from_slice(&std::fs::read(path)?)?;
    let spans = Vec::from_iter(trace["traceEvents"].as_array().unwrap().iter().filter(|event| event["ph"] == "X"));
    for (name, count, _) in STEPS {
        assert_eq!(spans.iter().filter(|span| span["name"] == name).count() as u64, count, "{name}");
    }
    let time = |span: &Value, key: &str| span[key].as_f64().unwrap();
    assert!(spans.windows(2).all(|two| time(two[0], "ts") + time(two[0], "dur") <= time(two[1], "ts") + 1e-6));
    Ok(())
}

fn profile_counts_each_step(stream: &Stream) -> Outcome {
    let other = stream.device().stream()?;
    let mut inner = None;
    let outer = stream.profile(|stream| {
        inner = Some(stream.profile(step)?);
        step(&other)
    })?;
    assert_eq!([rows(&outer), rows(&inner.unwrap())], [STEPS; 2]);
    says(&outer.to_string(), &["share", "count<1>", " 300 "]);
    let folder = tempfile::tempdir()?;
    outer.write_trace(folder.path().join("step.json"))?;
    fails(
        outer.write_trace(folder.path().join("absent/step.json")),
        InvalidInput,
        &["absent", "cannot write the trace"],
    );
    check_trace(&folder.path().join("step.json"))
}

fn a_whole_program(stream: &Stream) -> Outcome {
    let folder = tempfile::tempdir()?;
    let child = Child::new("unedited").env("HIPKERN_DEVICE", stream.device().id());
    let child = child.env("HIPKERN_PROFILE", folder.path().join("run-%p.json")).spawn();
    let path = folder.path().join(format!("run-{}.json", child.id()));
    let output = child.wait_with_output()?;
    assert!(output.status.success(), "{output:?}");
    says(&String::from_utf8_lossy(&output.stderr), &["count<2>", "the trace is in"]);
    check_trace(&path)
}

#[hip_device]
fn through_a_table(x: &mut [u32]) {
    let mut table = [0; 300];
    for value in x.iter() {
        table[*value as usize % 300] += 1;
    }
    x[0] = table[x[1] as usize % 300];
}

#[hip_kernel]
fn careless(x: &mut [u32]) {
    through_a_table(x);
}

#[hip_kernel(budget(scratch = 2000))]
fn aware(x: &mut [u32]) {
    through_a_table(x);
}

fn use_scratch() -> Outcome {
    let stream = Device::best()?.stream()?;
    let launch = stream.grid(1).block(1);
    let mut x = stream.upload(&[7, 7, 7])?;
    careless(launch, &mut x).and(careless(launch, &mut x)).and(aware(launch, &mut x))?;
    assert_eq!(x.to_vec()?, [2, 7, 7]);
    Ok(())
}

fn scratch_gets_one_warning(stream: &Stream) -> Outcome {
    let output = Child::new("scratch").env("HIPKERN_DEVICE", stream.device().id()).spawn().wait_with_output()?;
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && said.lines().count() == 1, "{said}");
    says(&said, &["`careless`", "measuring.rs", "bytes of scratch memory", "budget(scratch = 12"]);
    Ok(())
}
