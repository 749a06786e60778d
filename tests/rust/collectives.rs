//! Reductions and scans with an operation that does not commute, and the barrier of a grid.

use hipkern::ErrorKind::{Fault, InvalidInput, InvalidLaunch};
use hipkern::inspect::Emit;
use hipkern::prelude::*;

use crate::support::{Outcome, POISON, Trial, device_tests, fails, integers, says, target, tests};

pub fn tests() -> impl Iterator<Item = Trial> {
    device_tests![in_order, arg_max_of_a_stated_block, grid_barrier]
        .chain(tests![Nothing: what_could_hang_is_refused])
        .chain(tests![Hiprtc: amd_uses_dpp])
}

/// `x * factor + term`.
#[hip_device]
#[derive(Clone, Copy)]
struct Line {
    factor: u32,
    term: u32,
}

#[hip_device]
impl Line {
    fn of(seed: u32) -> Self {
        Self { factor: seed | 1, term: seed >> 7 }
    }

    fn then(self, next: Self) -> Self {
        Self { factor: self.factor.wrapping_mul(next.factor), term: next.at(self.term) }
    }

    fn at(self, x: u32) -> u32 {
        x.wrapping_mul(self.factor).wrapping_add(self.term)
    }
}

const FIRST: u32 = 0x1234_5678;

/// With `LEAVES`, a thread whose seed is 0 returns.
#[hip_kernel]
fn combine<const LEAVES: bool>(seeds: &[u32], out: &mut [[u32; 9]]) {
    let t = gpu::thread_rank();
    if LEAVES && seeds[t] == 0 {
        return;
    }
    let own = Line::of(seeds[t]);
    let first = Line::of(FIRST);
    let all = [
        gpu::block_reduce(own, Line::then),
        gpu::block_scan(own, |a, b| a.then(b)),
        gpu::block_scan_exclusive(own, first, Line::then),
        gpu::wave_reduce(own, Line::then),
        gpu::wave_scan(own, Line::then),
        gpu::wave_scan_exclusive(own, first, Line::then),
        gpu::lanes_reduce::<8, _>(own, Line::then),
        gpu::lanes_scan::<32, _>(own, Line::then),
        gpu::lanes_scan_exclusive::<4, _>(own, first, Line::then),
    ];
    out[t] = all.map(|line| line.at(3));
}

fn in_order(stream: &Stream) -> Outcome {
    let lanes = stream.device().wave_size() as usize;
    let stays: [fn(usize) -> bool; 4] = [|_| true, |t| t % 5 != 0, |t| t >= 70, |t| !(64..128).contains(&t)];
    for (threads, pattern) in
        [1, 37, 64, 200, 256].into_iter().flat_map(|threads| (0..4).map(move |own| (threads, own)))
    {
        let seeds = Vec::from_iter(
            integers(threads, threads).iter().zip(0..).map(|(seed, t)| if stays[pattern](t) { seed | 2 } else { 0 }),
        );
        let mut out = stream.upload(&vec![[POISON; 9]; threads])?;
        let launch = if pattern == 0 { combine::<false> } else { combine::<true> };
        launch(stream.grid(1).block(threads), &stream.upload(&seeds)?, &mut out)?;
        let expected = |t: usize| {
            let widths = [1024, 1024, 1024, lanes, lanes, lanes, 8, 32, 4];
            std::array::from_fn(|at| {
                let start = t / widths[at] * widths[at];
                let end = [threads.min(start + widths[at]), t + 1, t][at % 3];
                let all =
                    (at % 3 == 2).then_some(&FIRST).into_iter().chain(&seeds[start..end]).filter(|seed| **seed != 0);
                if seeds[t] == 0 { POISON } else { all.fold(3, |x, seed| Line::of(*seed).at(x)) }
            })
        };
        assert_eq!(out.to_vec()?, Vec::<[u32; 9]>::from_iter((0..threads).map(expected)), "{threads} {pattern}");
    }
    Ok(())
}

/// The operation reads memory, which it may do only at indices that threads gave.
#[hip_kernel(block = 512)]
fn arg_max(x: &[u32], out: &mut [usize]) {
    let best = gpu::block_reduce(gpu::index().min(x.len() - 1), |a, b| if x[b] > x[a] { b } else { a });
    if gpu::thread_rank() == 511 {
        out[gpu::block_idx().x] = best;
    }
}

fn arg_max_of_a_stated_block(stream: &Stream) -> Outcome {
    let x = Vec::from_iter(integers(7, 900).iter().map(|value| value % 50));
    let mut out = stream.upload(&[usize::MAX; 2])?;
    arg_max(stream.over(x.len()), &stream.upload(&x)?, &mut out)?;
    assert_eq!(out.to_vec()?, [0, 512].map(|start| start + x[start..].iter().position(|value| *value == 49).unwrap()));
    Ok(())
}

fn amd_uses_dpp() -> Outcome {
    let listing = combine::kernel::<false>().emit(&target("gfx90a"), Emit::Isa)?;
    says(&listing, &["quad_perm", "row_mirror", "row_shr:8"]);
    Ok(())
}

/// Each round, every element becomes the sum of itself and its mirror image, which another block has.
#[hip_kernel(block = 64)]
fn mirror(rounds: u32, failing: usize, x: &mut [u32]) {
    let i = gpu::index();
    for round in 0..rounds {
        let other = x[x.len() - 1 - i];
        gpu::grid_barrier();
        assert!(i != failing || round == 0);
        x[i] = x[i].wrapping_mul(3).wrapping_add(other);
        gpu::grid_barrier();
    }
}

fn grid_barrier(stream: &Stream) -> Outcome {
    let most = mirror::kernel().occupancy(stream.device(), 64, 0)?.blocks as usize;
    let n = 64 * most.min(if stream.device().vendor() == hipkern::Vendor::Nvidia { most } else { 3 });
    // A first thread, another, and then a launch that shows that nothing is left of those faults.
    for failing in [n - 64, 5, usize::MAX] {
        let mut values = integers(8, n);
        let mut x = stream.upload(&values)?;
        mirror(stream.over(n), 5, failing, &mut x)?;
        if failing < n {
            fails(x.to_vec(), Fault, &["assertion failed"]);
            continue;
        }
        for _ in 0..5 {
            values = Vec::from_iter((0..n).map(|i| values[i].wrapping_mul(3).wrapping_add(values[n - 1 - i])));
        }
        assert_eq!(x.to_vec()?, values);
    }
    fails(mirror(stream.grid(most + 1), 0, 0, &mut stream.zeros(1)?), InvalidLaunch, &["fit at once"]);
    Ok(())
}

#[hip_kernel]
fn uneven<const HOW: u32>(x: &mut [u32]) {
    if HOW == 0 && gpu::block_idx().x > 2 {
        return;
    }
    for _ in 0..if HOW == 1 { gpu::block_idx().x } else { 1 } {
        gpu::grid_barrier();
    }
    x[0] = gpu::wave_reduce(1, |a, b| if HOW == 2 { gpu::wave_sum(a) } else { b });
}

fn what_could_hang_is_refused() -> Outcome {
    for kernel in [uneven::kernel::<0>(), uneven::kernel::<1>()] {
        fails(kernel.compile(&target("cpu")), InvalidInput, &["may not come to this `grid_barrier`"]);
    }
    fails(uneven::kernel::<2>().compile(&target("cpu")), InvalidInput, &["no wave or block function"]);
    Ok(())
}
