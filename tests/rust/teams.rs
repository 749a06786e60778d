//! Wave and block operations count exactly the threads that come to them.

use hipkern::ErrorKind;
use hipkern::inspect::Emit;
use hipkern::prelude::*;

use crate::support::{Outcome, POISON, Trial, device_tests, fails, integers, rng, scaled, target, tests};

pub fn tests() -> impl Iterator<Item = Trial> {
    device_tests![
        a_vote_counts_the_lanes_on_its_path,
        a_block_counts_those_that_have_not_returned,
        a_shuffle_from_nobody_gives_its_own,
        different_barriers_are_a_fault,
        barriers_that_agree_pass,
    ]
    .chain(tests![Cxx: uniform_code_has_no_masks_or_checks])
}

const BLOCKS: [(usize, usize, usize); 6] = [(1, 1, 1), (33, 1, 1), (64, 1, 1), (10, 7, 1), (8, 4, 5), (256, 1, 1)];
const POINTS: usize = 48;
type Trace = [u64; POINTS];

/// A maze in which each bit of `path` makes one choice. `$note` is called with a number for each place and round.
macro_rules! maze {
    ($(#[$attribute:meta])? $walk:ident $inner:ident $note:ident) => {
        $(#[$attribute])?
        fn $inner(path: u32, first: usize, trace: &mut Trace) -> Option<u32> {
            $note(trace, first);
            let rest = (path & 3).checked_sub(1)?;
            for round in 0..2 {
                if rest == round {
                    return Some(rest);
                }
                $note(trace, first + 1 + round as usize);
            }
            Some(9)
        }

        $(#[$attribute])?
        fn $walk(path: u32, trace: &mut Trace) {
            if path & 1 == 0 {
                $note(trace, 0);
            } else if path & 2 == 0 {
                $note(trace, 1);
                if let Some(0) = $inner(path >> 2, 2, trace) {
                    $note(trace, 5);
                }
            }
            $note(trace, 6);
            'outer: for round in 0..(path as usize >> 4 & 3) {
                let base = 7 + 10 * round;
                $note(trace, base);
                let mut turn = 0;
                while turn < 3 {
                    turn += 1;
                    match path >> (6 + 3 * turn + 2 * round) & 7 {
                        0 => continue,
                        1 => break,
                        2 => continue 'outer,
                        3 => {
                            $note(trace, base + turn);
                            break 'outer;
                        }
                        _ => $note(trace, base + 3 + turn),
                    }
                }
                $note(trace, base + 7);
            }
            let found = 'search: {
                if path >> 24 & 1 == 1 && $inner(path >> 25, 37, trace).is_some() {
                    break 'search true;
                }
                $note(trace, 40);
                false
            };
            $note(trace, 41);
            if found && path >> 27 & 1 == 1 {
                return;
            }
            $note(trace, 42);
        }
    };
}
maze!(#[hip_device] walk inner vote);
maze!(walk_on_host inner_on_host mark);

#[hip_device]
fn vote(trace: &mut Trace, point: usize) {
    let lanes = gpu::ballot(true);
    let agrees = gpu::wave_sum(1u64 << gpu::lane()) == lanes && gpu::all(true) && !gpu::any(false);
    trace[point] = if agrees { lanes } else { 0 };
}

fn mark(trace: &mut Trace, point: usize) {
    trace[point] = 1;
}

#[hip_kernel]
fn wander(paths: &[u32], traces: &mut [Trace]) {
    let t = gpu::thread_rank();
    if paths[t] >> 29 == 0 {
        return;
    }
    walk(paths[t], &mut traces[t]);
    gpu::barrier();
    vote(&mut traces[t], 43);
}

fn a_vote_counts_the_lanes_on_its_path(stream: &Stream) -> Outcome {
    for (seed, block) in BLOCKS.into_iter().cycle().take(BLOCKS.len().max(scaled(18))).enumerate() {
        let threads = block.0 * block.1 * block.2;
        let paths = integers(seed, threads);
        let mut traces = stream.zeros(threads)?;
        wander(stream.grid(1).block(block), &stream.upload(&paths)?, &mut traces)?;
        let mut expected = vec![[0; POINTS]; threads];
        for (path, trace) in paths.iter().zip(&mut expected).filter(|(path, _)| *path >> 29 != 0) {
            walk_on_host(*path, trace);
            mark(trace, 43);
        }
        for wave in expected.chunks_mut(stream.device().wave_size() as usize) {
            for point in 0..POINTS {
                let lanes: u64 = wave.iter().enumerate().map(|(lane, trace)| trace[point] << lane).sum();
                wave.iter_mut().for_each(|trace| trace[point] *= lanes);
            }
        }
        for (thread, (found, expected)) in traces.to_vec()?.into_iter().zip(expected).enumerate() {
            assert_eq!(found, expected, "thread {thread} of {block:?}");
        }
    }
    Ok(())
}

/// A thread takes part in as many rounds as its `lives` say.
#[hip_kernel]
fn dwindle(lives: &[u32], x: &[i32], out: &mut [[[i32; 3]; 3]]) {
    let t = gpu::thread_rank();
    for (round, results) in out[t].iter_mut().enumerate() {
        if lives[t] as usize <= round {
            return;
        }
        *results = [gpu::block_sum(x[t]), gpu::block_min(x[t]), gpu::block_max(-x[t])];
    }
}

fn a_block_counts_those_that_have_not_returned(stream: &Stream) -> Outcome {
    let mut rng = rng(5);
    for (block, run) in BLOCKS.into_iter().flat_map(|block| [1, 32, 50].map(|run| (block, run))) {
        let threads = block.0 * block.1 * block.2;
        let runs: Vec<u32> = (0..threads).map(|_| rng.u32(..5)).collect();
        let lives: Vec<u32> = (0..threads).map(|t| runs[t / run]).collect();
        let x: Vec<i32> = (0..threads).map(|_| rng.i32(1..1000)).collect();
        let mut out = stream.upload(&vec![[[0; 3]; 3]; threads])?;
        dwindle(stream.grid(1).block(block), &stream.upload(&lives)?, &stream.upload(&x)?, &mut out)?;
        for (t, found) in out.to_vec()?.into_iter().enumerate() {
            let expected = [0, 1, 2].map(|round| {
                let all = || (0..threads).filter(|other| lives[*other] > round).map(|other| x[other]);
                let least = all().min().unwrap_or(0);
                if lives[t] > round { [all().sum(), least, -least] } else { [0; 3] }
            });
            assert_eq!(found, expected, "thread {t} of {block:?}");
        }
    }
    Ok(())
}

#[hip_kernel]
fn from_above<const RETURNS: bool>(out: &mut [u32]) {
    let t = gpu::thread_rank();
    if RETURNS && t % 3 == 1 {
        return;
    }
    out[t] = gpu::shuffle_down(t as u32, 1);
}

fn a_shuffle_from_nobody_gives_its_own(stream: &Stream) -> Outcome {
    // The body never asks for the size of the wave, and would show its edges.
    let lanes = 32;
    for returns in [false, true] {
        let mut out = stream.upload(&[POISON; 70])?;
        let launch = if returns { from_above::<true> } else { from_above::<false> };
        launch(stream.grid(1).block(70), &mut out)?;
        let is_there = |t: u32| t < 70 && !(returns && t % 3 == 1);
        let expected =
            (0..70).map(|t| if is_there(t) { t + u32::from(is_there(t + 1) && (t + 1) % lanes != 0) } else { POISON });
        assert_eq!(out.to_vec()?, Vec::from_iter(expected));
    }
    Ok(())
}

#[hip_device]
fn count_threads() -> u32 {
    gpu::block_sum(1)
}

/// Threads below `split` go one way.
#[hip_kernel(block = 128)]
fn part(form: u32, split: usize, out: &mut [u32]) {
    let t = gpu::thread_rank();
    out[t] = match form {
        0 if t < split => count_threads(),
        0 => count_threads() + 1000,
        1 => {
            let mut total = 0;
            for _ in (t..128 + split).step_by(128) {
                total += count_threads();
            }
            total + count_threads()
        }
        3 => {
            let mut total = 0;
            for round in 0..2 {
                if round == 0 && t < split {
                    continue;
                }
                total += count_threads();
            }
            total
        }
        _ if t < split => count_threads(),
        _ => 0,
    };
}

fn different_barriers_are_a_fault(stream: &Stream) -> Outcome {
    for (form, split) in [(0, 1), (0, 64), (0, 100), (1, 36), (1, 64), (3, 1), (3, 64)] {
        let mut out = stream.zeros(128)?;
        part(stream.grid(1), form, split, &mut out)?;
        fails(out.to_vec(), ErrorKind::Fault, &["teams.rs:", "another barrier"]);
    }
    Ok(())
}

fn barriers_that_agree_pass(stream: &Stream) -> Outcome {
    for (form, split, value) in
        [(0, 128, 128), (1, 128, 384), (3, 128, 128), (2, 128, 128), (2, 5, 5), (2, 64, 64), (2, 77, 77)]
    {
        // The checker takes it for a mistake that a thread goes around a barrier, and on.
        if split < 128 && hipkern::Settings::current()?.check {
            continue;
        }
        let mut out = stream.upload(&[POISON; 128])?;
        part(stream.grid(1), form, split, &mut out)?;
        assert_eq!(out.to_vec()?, Vec::from_iter((0..128).map(|t| if t < split { value } else { 0 })));
    }
    Ok(())
}

#[hip_kernel(block = 256)]
fn in_step(x: &[f32], rounds: &[u32], y: &mut [f32]) {
    let mut own = if gpu::index() < x.len() { x[gpu::index()] } else { 0.0 };
    for _ in 0..rounds[gpu::block_idx().x] {
        let total = gpu::block_sum(own);
        own += total;
        if total > 9.0 {
            break;
        }
    }
    for (at, step) in [own, 2.0 * own].into_iter().enumerate().rev() {
        own += gpu::wave_max(step) * at as f32;
    }
    while gpu::any(own > 1.0) {
        own = gpu::wave_min(own) / 2.0;
    }
    if gpu::index() >= y.len() {
        return;
    }
    y[gpu::index()] = own;
}

fn uniform_code_has_no_masks_or_checks() -> Outcome {
    let extras = |kernel: hipkern::Kernel| -> hipkern::Result<_> {
        let text = kernel.emit(&target("cpu"), Emit::Source)?;
        Ok(["rs::meet(", "rs::ballot(", ", false})"].map(|extra| text.contains(extra)))
    };
    assert_eq!(extras(in_step::kernel())?, [false; 3]);
    assert_eq!([extras(part::kernel())?, extras(wander::kernel())?], [[true, false, true], [false, true, true]]);
    Ok(())
}
