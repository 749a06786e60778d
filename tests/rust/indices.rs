//! A launch that runs without checks must be one in which none could have failed.
//!
//! Each kernel makes an index from arithmetic, tests and a loop that its constant chooses. It is launched with
//! numbers near every overflow, on the shortest slice that the host can run it on, and on one that is just too short.

use hipkern::prelude::*;
use hipkern::{ErrorKind, Result};

use crate::ahead::quietly;
use crate::proofs::{listen, was_proved};
use crate::support::{Outcome, POISON, Trial, device_tests, integers, rng, scaled};

pub fn tests() -> impl Iterator<Item = Trial> {
    device_tests![random_indices_fail_as_on_the_host]
}

/// One of 32 operations, by five bits of `PLAN`.
#[hip_device]
fn mix<const PLAN: u64, const AT: u32>(p: usize, q: usize) -> usize {
    if PLAN >> AT & 31 < 4 {
        p + q
    } else if PLAN >> AT & 31 < 6 {
        p - q
    } else if PLAN >> AT & 31 < 9 {
        p * q
    } else if PLAN >> AT & 31 == 9 {
        p / q.max(1)
    } else if PLAN >> AT & 31 == 10 {
        p % (q | 1)
    } else if PLAN >> AT & 31 == 11 {
        p.min(q)
    } else if PLAN >> AT & 31 == 12 {
        p.max(q)
    } else if PLAN >> AT & 31 == 13 {
        p & q
    } else if PLAN >> AT & 31 == 14 {
        p ^ q
    } else if PLAN >> AT & 31 == 15 {
        p.saturating_sub(q)
    } else if PLAN >> AT & 31 == 16 {
        (p as u32 + q as u32) as usize
    } else if PLAN >> AT & 31 == 17 {
        (p as i32 - q as i32) as usize
    } else if PLAN >> AT & 31 == 18 {
        (p as u8 * q as u8) as usize
    } else if PLAN >> AT & 31 == 19 {
        (p as i8 + q as i8).rem_euclid(11) as usize
    } else if PLAN >> AT & 31 == 20 {
        p << (q as u32)
    } else if PLAN >> AT & 31 == 21 {
        (p as isize >> (q as u32)) as usize
    } else if PLAN >> AT & 31 == 22 {
        if p > q { p - q } else { q + 1 }
    } else if PLAN >> AT & 31 == 23 {
        (p as isize + q as isize).clamp(0, 40) as usize
    } else if PLAN >> AT & 31 == 24 {
        p * 4 + 3
    } else if PLAN >> AT & 31 == 25 {
        p.div_ceil(3) + !q
    } else if PLAN >> AT & 31 == 26 {
        ((p as i16 - 3) / (q as i16 | 2).max(-5) % 7) as usize
    } else if PLAN >> AT & 31 == 27 {
        if let Some(rest) = p.checked_sub(q) { rest * 2 } else { 0 }
    } else if PLAN >> AT & 31 == 28 {
        (p + 1) * (q - 1)
    } else if PLAN >> AT & 31 == 29 {
        p * (1 << 63) + q
    } else if PLAN >> AT & 31 == 30 {
        p - 1
    } else {
        p
    }
}

/// Whether a thread goes on, by one of 8 tests.
#[hip_device]
fn passes<const PLAN: u64, const AT: u32>(p: usize, q: usize) -> bool {
    if PLAN >> AT & 7 < 2 {
        p < q
    } else if PLAN >> AT & 7 == 2 {
        p != 0 && p + 1 < q
    } else if PLAN >> AT & 7 == 3 {
        (p as i32) >= 0 && (p as i32) <= q as i32
    } else if PLAN >> AT & 7 == 4 {
        !(p * 2 + 2 > q || p == q - 3)
    } else if PLAN >> AT & 7 == 5 {
        (2..=q).contains(&p)
    } else if PLAN >> AT & 7 == 6 {
        p >= q
    } else {
        p == q
    }
}

#[hip_device]
fn read<const PLAN: u64>(p: usize, k: usize, b: usize, x: &[u32]) -> u32 {
    let index = mix::<PLAN, 5>(p, mix::<PLAN, 10>(k, b));
    if PLAN >> 15 & 1 == 0 && !passes::<PLAN, 16>(index, x.len()) {
        return 1;
    }
    if PLAN >> 19 & 3 == 0 {
        x[index..][..=k & 1][k & 1]
    } else if PLAN >> 19 & 3 == 1 {
        x[index.saturating_sub(k)..(index + b).min(x.len())].len() as u32
    } else {
        x[index]
    }
}

#[hip_device]
fn walk<const PLAN: u64>(thread: usize, a: usize, b: usize, c: usize, x: &[u32]) -> u32 {
    let p = mix::<PLAN, 0>(thread, a);
    if PLAN >> 21 & 1 == 0 && !passes::<PLAN, 22>(p, c) {
        return 2;
    }
    let few = c & 7;
    let mut sum = 0;
    if PLAN >> 25 & 7 == 0 {
        for k in b..b + few {
            sum = sum * 3 + read::<PLAN>(p, k, b, x);
        }
    } else if PLAN >> 25 & 7 == 1 {
        for k in (a..=c).rev().take(5) {
            sum = sum * 3 + read::<PLAN>(p, k, b, x);
        }
    } else if PLAN >> 25 & 7 == 2 {
        for (n, k) in (thread..c).step_by(b.max(1)).take(4).enumerate().skip(1) {
            sum = sum * 3 + read::<PLAN>(p + n, k, b, x);
        }
    } else if PLAN >> 25 & 7 == 3 {
        for (k, n) in (a as i8..c as i8).zip(0..few) {
            sum = sum * 3 + read::<PLAN>(p - n, k as usize, b, x);
        }
    } else if PLAN >> 25 & 7 == 4 {
        let mut k = 0;
        while k < few {
            sum = sum * 3 + read::<PLAN>(p, k, b, x);
            k += 2;
        }
    } else if PLAN >> 25 & 7 == 5 {
        for (k, chunk) in x.chunks_exact(few + 1).enumerate().take(3) {
            sum = sum * 3 + chunk[p] + read::<PLAN>(p, k, b, x);
        }
    } else {
        sum = read::<PLAN>(p, thread, b, x);
    }
    sum
}

#[hip_kernel]
fn walker<const PLAN: u64>(a: usize, b: usize, c: usize, x: &[u32], out: &mut [u32]) {
    out[gpu::index()] = walk::<PLAN>(gpu::index(), a, b, c, x);
}

/// Mostly small, and otherwise near a place where some type wraps.
fn number(rng: &mut fastrand::Rng) -> usize {
    let edges = [0, 0, 1 << 7, 1 << 8, 1 << 15, 1 << 31, 1 << 32, 1 << 62, 1 << 63, usize::MAX / 3];
    if rng.u8(..3) == 0 {
        edges[rng.usize(..edges.len())].wrapping_add_signed(rng.isize(-3..4))
    } else {
        rng.usize(..12)
    }
}

/// How many launches were proved, and how many failed.
fn try_plan<const PLAN: u64>(stream: &Stream) -> Result<[usize; 2]> {
    const LONGEST: usize = 300;
    let mut rng = rng(PLAN as usize);
    let host = integers(1, 3 * LONGEST);
    let memory = stream.upload(&host)?;
    let mut counts = [0; 2];
    for _ in 0..scaled(100).max(2) {
        let [a, b, c] = [(); 3].map(|()| number(&mut rng));
        let [blocks, threads] = [rng.usize(1..3), rng.usize(1..5)];
        let expected = |len: usize| {
            let x = &host[LONGEST..][..len];
            quietly(|| Vec::from_iter((0..blocks * threads).map(|thread| walk::<PLAN>(thread, a, b, c, x)))).ok()
        };
        let enough = Vec::from_iter(0..LONGEST).partition_point(|len| expected(*len).is_none());
        for len in [enough.saturating_sub(1), enough, rng.usize(..LONGEST)] {
            let mut out = stream.upload(&vec![POISON; blocks * threads])?;
            let x = memory.view(LONGEST..LONGEST + len)?;
            walker::<PLAN>(stream.grid(blocks).block(threads), a, b, c, &x, &mut out)?;
            let found = out.to_vec().map_err(|error| assert_eq!(error.kind(), ErrorKind::Fault)).ok();
            assert_eq!(
                found,
                expected(len),
                "plan {PLAN}, {blocks} blocks of {threads}, {a}, {b}, {c} and {len} elements"
            );
            counts[0] += usize::from(was_proved(&format!("walker<{PLAN}>")));
            counts[1] += usize::from(found.is_none());
        }
    }
    Ok(counts)
}

/// The plan with this number. `HIPKERN_TEST_SEED` gives others, when the test is built.
const fn plan(number: u64) -> u64 {
    let seed = match option_env!("HIPKERN_TEST_SEED") {
        Some(text) => text.as_bytes(),
        None => &[],
    };
    let mut state = number + 1;
    let mut at = 0;
    while at < seed.len() + 2 {
        state = (state ^ state >> 29 ^ if at < seed.len() { (seed[at] as u64) << 32 } else { 0 })
            .wrapping_mul(0x9e37_79b9_7f4a_7c15);
        at += 1;
    }
    state >> 36
}

fn random_indices_fail_as_on_the_host(stream: &Stream) -> Outcome {
    macro_rules! plans {
        ($($number:literal)*) => { [$(try_plan::<{ plan($number) }>),*] };
    }
    let has_verdicts = listen()?;
    let plans = plans!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23);
    let counts = plans.iter().map(|plan| plan(stream)).collect::<Result<Vec<_>>>()?;
    let [proved, failed] = [0, 1].map(|which| counts.iter().map(|count| count[which]).sum::<usize>());
    assert!(failed > scaled(500) && (proved > scaled(500) || !has_verdicts), "{counts:?}");
    Ok(())
}
