//! Indices that are checked once, ahead of their loop, must fail exactly when rustc's would.

use std::cell::Cell;
use std::panic::{self, UnwindSafe};
use std::sync::Once;

use hipkern::inspect::Emit;
use hipkern::prelude::*;
use hipkern::{ErrorKind, FaultKind};

use crate::support::{Outcome, Trial, device_tests, fails, rng, scaled, target, tests};

pub fn tests() -> impl Iterator<Item = Trial> {
    device_tests![loops_fail_as_on_the_host].chain(tests![Hiprtc: only_linear_indices_are_checked_ahead])
}

#[derive(Clone, Copy, Debug, DeviceType)]
#[repr(C)]
struct Walk {
    start: usize,
    end: usize,
    offset: usize,
    slope: usize,
}

const FORMS: u32 = 9;

/// Each form reads `x[offset + slope * k]`, or something near it, for some `k` in `start..end`.
#[hip_device]
fn walk(form: u32, walk: Walk, x: &[u32]) -> u32 {
    const TWO: usize = 2;
    let (Walk { start, end, offset, slope }, mut sum) = (walk, 0u32);
    if form == 0 {
        for k in start..end {
            sum = sum * 3 + x[offset + slope * k]; // ahead
        }
    } else if form == 1 {
        for k in (start..=end).rev() {
            let at = k * walk.slope;
            sum = sum * 3 + x[at + walk.offset - 1]; // ahead
        }
    } else if form == 2 {
        for k in (start..end).step_by(3) {
            sum = sum * 3 + x[offset - (k + TWO) * slope]; // ahead
        }
    } else if form == 3 {
        let narrow = offset as i32;
        for k in start as i8..end as i8 {
            sum = sum * 3 + x[narrow as usize + k as usize * slope]; // ahead
        }
    } else if form == 4 {
        for k in start..end {
            sum = sum * 3 + x[offset + k * k];
        }
    } else if form == 5 {
        for k in start..end {
            if k % 4 == 0 && x[offset + slope * k] > 3 {
                sum += 1;
            }
        }
    } else if form == 6 {
        for k in start..end {
            sum += x[offset + slope * k];
            if sum % 5 == 0 {
                break;
            }
        }
    } else if form == 7 {
        let mut moving = offset;
        for k in start..end {
            sum = sum * 3 + x[moving + k];
            moving += slope;
        }
    } else {
        for k in start..end {
            sum = sum * 3 + x[(offset + slope * k) as u8 as usize];
        }
    }
    sum
}

#[hip_kernel]
fn walker(form: u32, path: Walk, x: &[u32], out: &mut [u32]) {
    out[0] = walk(form, path, x);
}

#[hip_kernel]
fn strider(x: &[u32], out: &mut [u32], end: usize, slope: usize) {
    for i in gpu::grid_stride(end) {
        out[i] = x[i * slope];
    }
}

/// Short walks of every kind, and long ones that end inside the slice only by wrapping round.
fn walks(count: usize) -> Vec<Walk> {
    let mut rng = rng(8);
    let slopes = [0, 1, 1, 2, 7, usize::MAX, usize::MAX - 2, 1 << 31, 1 << 32, 1 << 62, 1 << 63];
    let mut all = vec![
        Walk { start: 0, end: usize::MAX, offset: 2, slope: 1 },
        Walk { start: 0, end: 5, offset: 3, slope: 1 << 62 },
        Walk { start: 0, end: (1 << 32) + 1, offset: 3, slope: 1 << 32 },
    ];
    all.extend((0..count).map(|_| {
        let (start, slope) = (rng.isize(-4..8) as usize, slopes[rng.usize(..slopes.len())]);
        Walk { start, end: rng.usize(..40), offset: rng.usize(..110), slope }
    }));
    all
}

/// Catches a panic of `work`, and keeps it off the screen.
pub fn quietly<T>(work: impl FnOnce() -> T + UnwindSafe) -> std::thread::Result<T> {
    thread_local!(static IS_QUIET: Cell<bool> = const { Cell::new(false) });
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !IS_QUIET.get() {
                usual(info);
            }
        }));
    });
    IS_QUIET.set(true);
    let result = panic::catch_unwind(work);
    IS_QUIET.set(false);
    result
}

fn loops_fail_as_on_the_host(stream: &Stream) -> Outcome {
    let host: Vec<u32> = (0..100).map(|i| i * 7 + 1).collect();
    let (x, mut out, mut outcomes) = (stream.upload(&host)?, stream.zeros(64)?, [0, 0]);
    for (number, path) in walks(scaled(60).max(4)).into_iter().enumerate() {
        // The long ones would not end in the other forms.
        for form in 0..if number < 3 { 1 } else { FORMS } {
            walker(stream.grid(1).block(1), form, path, &x, &mut out)?;
            let expected = quietly(|| walk(form, path, &host));
            outcomes[usize::from(expected.is_ok())] += 1;
            match expected {
                Ok(sum) => assert_eq!(out.to_vec()?[0], sum, "form {form} of {path:?}"),
                Err(panic) => {
                    let message = panic.downcast::<String>().unwrap();
                    let error = fails(stream.synchronize(), ErrorKind::Fault, &["ahead.rs"]).to_string();
                    assert!(error.ends_with(message.as_str()), "form {form} of {path:?}: {error}, not {message}");
                }
            }
        }
    }
    assert!(outcomes.iter().all(|count| *count > 5), "{outcomes:?}");

    strider(stream.grid(1).block(8), &x, &mut out, 50, 2)?;
    assert!(out.to_vec()?[..50].iter().eq(host.iter().step_by(2)));
    strider(stream.grid(1).block(8), &x, &mut out, 51, 2)?;
    let error = fails(stream.synchronize(), ErrorKind::Fault, &[]);
    assert_eq!(error.fault().unwrap().kind, FaultKind::IndexOutOfRange { index: 100, len: 100 });
    Ok(())
}

/// The device reads a vector register for this index, though all lanes share it. LLVM 21 aborted on that.
#[hip_kernel]
fn shared_index(a: f32, b: f32, x: &[f32], y: &mut [f32]) {
    y[gpu::index()] = x[(a > b) as usize];
}

fn only_linear_indices_are_checked_ahead() -> Outcome {
    let text = walker::kernel().emit(&target("gfx90a"), Emit::Source)?;
    // A proved form may have a copy of the helper.
    let (checked, _) = text.split_once("RS_KERNEL").unwrap();
    assert_eq!(
        checked.matches("(void)rs::check_ahead(").count(),
        include_str!("ahead.rs").matches("; // ahead\n").count()
    );
    Ok(shared_index::kernel().compile(&target("gfx90a")).map(drop)?)
}
