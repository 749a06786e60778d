//! `tune(..)`. No test depends on which candidate is fastest.

use std::sync::atomic::{AtomicUsize, Ordering};

use hipkern::ErrorKind::{Fault, InvalidInput, InvalidLaunch};
use hipkern::prelude::*;
use hipkern::tuning::{self, Report};

use crate::support::{Child, Outcome, POISON, Scenario, Trial, device_tests, fails, integers, says, tests};

pub const SCENARIOS: [Scenario; 1] = [("tuned", tuned_once)];

pub fn tests() -> impl Iterator<Item = Trial> {
    device_tests![|id| id != "cpu:wave64" => one_launchs_effect, cpp_is_tuned_too, winners_are_kept, rows_always_fit]
        .chain(tests![Nothing: damaged_texts_are_refused])
}

fn report_of(kernel: &str, sizes: &str, stream: &Stream) -> Vec<Report> {
    let is_it =
        |own: &Report| own.kernel == kernel && own.sizes.contains(sizes) && own.device == stream.device().name();
    tuning::reports().into_iter().filter(is_it).collect()
}

/// Damages the entries of the cache that hold any.
fn forget_winners(folder: &std::path::Path) -> Outcome {
    for entry in std::fs::read_dir(folder.join("v1"))?.flatten() {
        if std::fs::read(entry.path()).is_ok_and(|bytes| bytes.windows(14).any(|word| word == b"hipkern-tuning")) {
            std::fs::write(entry.path(), "damaged")?;
        }
    }
    Ok(())
}

/// It updates in place. Some candidates fault, and some have too large a block.
#[hip_kernel(block = BLOCK, tune(BLOCK = [2048, 32, 64], EACH = [3, 1]), instances(<u32>))]
fn triple<T: Int, const BLOCK: u32, const EACH: usize>(step: &[T], x: &mut [T]) {
    for i in gpu::index() * EACH..(gpu::index() + 1) * EACH {
        if EACH > 1 || i < x.len() {
            x[i] = x[i].wrapping_add(x[i]).wrapping_add(x[i]).wrapping_add(step[0]);
        }
    }
}

fn launch_triple(
    stream: &Stream,
    step: &Buffer<u32>,
    x: &mut impl hipkern::DeviceSliceMut<u32>,
) -> hipkern::Result<()> {
    let n = x.len();
    triple::tuned(|t| stream.over(n.div_ceil(t.EACH)), step, x)
}

fn one_launchs_effect(stream: &Stream) -> Outcome {
    // The cache may have a winner from an earlier run, so a process with a new one does the tuning.
    let cache = tempfile::tempdir()?;
    let output = child(stream, cache.path()).env("HIPKERN_TUNE", "show").spawn().wait_with_output()?;
    let table = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{table}");
    says(&table, &["compiling 6 of 6", "BLOCK=2048,EACH=1  skipped", "1 to 1024 threads", "out of bounds", "EACH=1  "]);

    // Faults and refusals are those of a plain launch.
    let mut x = stream.zeros(5)?;
    launch_triple(stream, &stream.zeros(0)?, &mut x)?;
    fails(x.to_vec(), Fault, &["out of bounds"]);
    fails(triple::tuned(|_| stream.grid(1).block(3), &x, &mut stream.zeros::<u32>(77)?), InvalidInput, &["1 to 1024"]);
    launch_triple(stream, &stream.zeros(1)?, &mut stream.zeros(0)?)?;
    assert_eq!(triple::candidates::<u32>().len(), 6);
    assert!(triple::candidates::<u32>().iter().all(|kernel| hipkern::kernels().contains(kernel)));
    Ok(())
}

fn child(stream: &Stream, cache: &std::path::Path) -> Child {
    Child::new("tuned").env("HIPKERN_DEVICE", stream.device().id()).env("HIPKERN_CACHE_DIR", cache)
}

/// Prints how many tunings it took, and the winners.
fn tuned_once() -> Outcome {
    static STEPS: AtomicUsize = AtomicUsize::new(0);
    tuning::on_progress(|progress| {
        _ = STEPS.fetch_add(usize::from(progress.done <= progress.total), Ordering::Relaxed)
    });
    std::env::var("WINNERS").iter().try_for_each(|text| tuning::import(text))?;
    let stream = Device::best()?.stream()?;
    let step = stream.upload(&[5])?;
    let mut values = integers(1, 194);
    let mut x = stream.upload(&values)?;
    // 192 elements suit the first candidate that fits, which is all that a capture can take.
    let graph = stream.capture(|stream| launch_triple(stream, &step, &mut x.view_mut(1..193)?))?;
    assert!(tuning::reports().is_empty());
    stream.replay(&graph)?;
    values[1..193].iter_mut().for_each(|value| *value = value.wrapping_mul(3).wrapping_add(5));
    let end = if std::env::var("HIPKERN_TUNE").is_ok_and(|how| how == "0") && std::env::var("WINNERS").is_err() {
        193
    } else {
        191
    };
    for _ in 0..3 {
        launch_triple(&stream, &step, &mut x.view_mut(1..end)?)?;
        values[1..end].iter_mut().for_each(|value| *value = value.wrapping_mul(3).wrapping_add(5));
    }
    stream.synchronize()?;
    assert_eq!(x.to_vec()?, values);
    let reports = report_of("triple", "[190]", &stream);
    for report in &reports {
        assert!(report.candidates[report.winner.unwrap()].values.ends_with("EACH=1"), "{report}");
        assert_eq!(report.candidates.iter().filter(|own| own.timing.is_ok()).count(), 2, "{report}");
    }
    assert_eq!(STEPS.load(Ordering::Relaxed) > 0, !reports.is_empty());
    print!("{}\n{}", reports.len(), tuning::export()?);
    Ok(())
}

fn winners_are_kept(stream: &Stream) -> Outcome {
    let cache = tempfile::tempdir()?;
    let run = |child: Child| child.run().split_once('\n').map(|(count, text)| (count == "1", text.to_owned())).unwrap();
    let new = || child(stream, cache.path());
    assert_eq!(run(new().env("HIPKERN_TUNE", "0")), (false, "hipkern-tuning 1\n".to_owned()));
    let (has_tuned, winners) = run(new());
    assert!(has_tuned);
    says(&winners, &["EACH=1 triple on"]);
    assert_eq!(run(new()), (false, winners.clone()));
    forget_winners(cache.path())?;
    let as_saved = format!("\u{feff}# ours\r\n{}", winners.replace('\n', "\r\n"));
    assert_eq!(run(new().env("WINNERS", as_saved).env("HIPKERN_TUNE", "0")), (false, winners));
    assert!(run(new()).0);
    Ok(())
}

fn damaged_texts_are_refused() -> Outcome {
    fails(tuning::import(""), InvalidInput, &["starts with `hipkern-tuning 1`"]);
    fails(tuning::import("hipkern-tuning 2\n"), InvalidInput, &["`hipkern-tuning 2`", "export it again"]);
    fails(tuning::import("hipkern-tuning 1\n\n0123 A=1"), InvalidInput, &["line 3", "0123"]);
    Ok(())
}

#[hip_kernel(tune(STEP = [1, 2], BACKWARDS = [false, true]))]
unsafe fn number<const STEP: u32, const BACKWARDS: bool>(out: *mut u32, n: u32) {
    hip!(
        "for (unsigned i = 0; i < n; i += STEP) for (unsigned k = i; k < i + STEP; k++) out[BACKWARDS ? n - 1 - k : k] += 1;"
    )
}

#[hip_kernel(file = "tests/kernels/ops/ops.hip", name = "ops::fill<{T}, {N}>", tune(N = [1, 2]))]
unsafe fn fill<T: DeviceType, const N: usize>(out: *mut T, value: T, n: i32);

fn cpp_is_tuned_too(stream: &Stream) -> Outcome {
    let mut out = stream.upload(&[POISON; 9])?;
    unsafe {
        fill::tuned(|t| stream.grid(1).block(8 / t.N), &mut out, 4, 8)?;
        number::tuned(|_| stream.grid(1).block(1), &mut out, 8)?;
        // What a bare address leads to cannot be copied, so this is not tuned.
        let mut address = out.as_mut_ptr_on(stream)?;
        number::tuned(|_| stream.grid(1).block(1), &mut address, 2)?;
        fails(number::tuned(|_| stream.grid(3), &mut out, 8), InvalidLaunch, &["needs a `.block(..)`"]);
    }
    assert_eq!(out.to_vec()?, [6, 6, 5, 5, 5, 5, 5, 5, POISON]);
    Ok(())
}

#[hip_kernel(block = BLOCK, tune(BLOCK = [5, 8]))]
fn add_one<const BLOCK: usize>(x: &mut [u32]) {
    let own: [u32; 4] = gpu::block_load(x, 0);
    gpu::block_store(x, own.map(|value| value + 1));
}

fn rows_always_fit(stream: &Stream) -> Outcome {
    let mut x = stream.zeros(30)?;
    let graph = stream.capture(|stream| add_one::tuned(|_| stream.grid(1), &mut x))?;
    stream.replay(&graph)?;
    drop(graph);
    // Both lengths round up to 32, and the smaller block holds only the first. Give that block the win.
    add_one::tuned(|_| stream.grid(1), &mut x.view_mut(..18)?)?;
    let winners = tuning::export()?;
    let is_short = |line: &&str| line.contains(" add_one on") && line.ends_with("[18]");
    let lines = Vec::from_iter(winners.lines().filter(is_short).map(|line| line.replace("BLOCK=8", "BLOCK=5")));
    assert!(!lines.is_empty(), "{winners}");
    tuning::import(&format!("hipkern-tuning 1\n{}", lines.join("\n")))?;
    add_one::tuned(|_| stream.grid(1), &mut x)?;
    assert_eq!(x.to_vec()?, [[3; 18].as_slice(), &[2; 12]].concat());
    Ok(())
}
