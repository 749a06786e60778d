//! Threads that wait for another wave of their block, and lanes that meet again after a branch.

use hipkern::prelude::*;
use hipkern::{Module, Program};

use crate::support::{Outcome, POISON, Trial, device_tests, fails};

pub fn tests() -> impl Iterator<Item = Trial> {
    device_tests![waves_wait_in_cpp, waves_wait_in_rust, nobody_waits_for_a_thread_that_failed]
        // NVIDIA does not promise that lanes meet again.
        .chain(
            device_tests![|id| !id.starts_with("nvidia") => votes_count_the_lanes_in_step, a_vote_awaits_a_slow_lane],
        )
}

type Kernel = (*mut u32, *mut u32);

/// The order in which four waves get past `wait`, which lets the last one go first.
fn turns(stream: &Stream, preamble: &str, wait: &str) -> hipkern::Result<Vec<u32>> {
    let source = format!(
        "{preamble}
        __global__ void k(unsigned* turn, unsigned* out) {{
            if (threadIdx.x % 64) return;
            const unsigned mine = 3 - threadIdx.x / 64;
            {wait}
            out[threadIdx.x / 64] = atomicAdd(turn + 1, 1);
            __threadfence();
            atomicAdd(turn, 1);
        }}"
    );
    let program = Program::new("turns.hip", source).kernel::<Kernel>("k");
    let kernel = Module::new(stream.device(), &program)?.function::<Kernel>("k")?;
    let mut out = stream.upload(&[POISON; 4])?;
    unsafe { kernel.launch(stream.grid(1).block(256), (&mut stream.zeros::<u32>(2)?, &mut out))? };
    out.to_vec()
}

fn waves_wait_in_cpp(stream: &Stream) -> Outcome {
    let waits = [
        ("", "while (atomicAdd(turn, 0) != mine) {}"),
        ("", "while (atomicCAS(turn, mine, mine) != mine);"),
        ("", "while (atomicMax(turn, 0) != mine);"),
        ("", "while (__atomic_load_n(turn, __ATOMIC_RELAXED) != mine);"),
        ("", "while (*(volatile unsigned*)turn != mine);"),
        ("", "while (unsigned behind = mine - *(volatile unsigned*)turn) continue;"),
        ("", "unsigned now; do now = *(volatile unsigned*)turn; while (now != mine);"),
        ("", "again: if (*(volatile unsigned*)turn != mine) goto again;"),
        ("typedef volatile unsigned* flag;", "for (;;) if (*(flag)turn == mine) break;"),
    ];
    // NVRTC's own `__ldcv` is not volatile, so it drops this loop.
    let uncached =
        (stream.device().vendor() != hipkern::Vendor::Nvidia).then_some(("", "while (__ldcv(turn) != mine);"));
    for (preamble, wait) in waits.into_iter().chain(uncached) {
        assert_eq!(turns(stream, preamble, wait)?, [3, 2, 1, 0], "{wait}");
    }
    Ok(())
}

#[hip_kernel(block = 256)]
fn take_turns(how: u32, turn: &mut [u32], out: &mut [u32]) {
    let rank = gpu::thread_rank();
    let mine = 3 - (rank / 64) as u32;
    if rank.is_multiple_of(64) {
        match how {
            0 => while gpu::atomic_load(&mut turn[0]) != mine {},
            1 => while gpu::atomic_compare_swap(&mut turn[0], mine, mine) != mine {},
            _ => while gpu::atomic_or(&mut turn[0], 0) != mine {},
        }
        out[rank / 64] = gpu::atomic_add(&mut turn[1], 1);
        gpu::fence();
        gpu::atomic_add(&mut turn[0], 1);
    }
}

fn waves_wait_in_rust(stream: &Stream) -> Outcome {
    for how in 0..3 {
        let mut out = stream.upload(&[POISON; 4])?;
        take_turns(stream.grid(1), how, &mut stream.zeros(2)?, &mut out)?;
        assert_eq!(out.to_vec()?, [3, 2, 1, 0], "{how}");
    }
    Ok(())
}

#[hip_kernel(preamble = "__device__ unsigned voters() { return __popcll(__ballot(1)); }")]
unsafe fn count_voters(out: &mut [[u32; 5]]) {
    hip!(
        r#"
        unsigned all = 0, odd = 0, staggered = 0, few = 0;
        for (unsigned round = 0; round < 2; round++) {
            all += __popcll(__ballot(1));
            if (threadIdx.x & 1) odd += __popcll(__ballot(1));
        }
        for (unsigned round = 0; round < out.size() / 8; round++)
            if (threadIdx.x % 4 == round) staggered = voters();
        if (threadIdx.x < 8) few = voters();
        out[threadIdx.x] = {all, odd, staggered, few, voters()};
        "#
    )
}

#[hip_kernel(block = 128)]
fn signal(x: &[u32], flag: &mut [u32]) {
    if gpu::thread_rank() == 127 {
        gpu::atomic_swap(&mut flag[0], x[9]);
    } else if gpu::thread_rank() == 0 {
        while gpu::atomic_load(&mut flag[0]) == 0 {}
    }
}

fn nobody_waits_for_a_thread_that_failed(stream: &Stream) -> Outcome {
    let mut flag = stream.zeros(1)?;
    signal(stream.grid(1), &stream.upload(&[1; 9])?, &mut flag)?;
    fails(flag.to_vec(), hipkern::ErrorKind::Fault, &["the len is 9"]);
    stream.fill(&mut flag, 0)?;
    signal(stream.grid(1), &stream.upload(&[7; 10])?, &mut flag)?;
    assert_eq!(flag.to_vec()?, [7]);
    Ok(())
}

fn votes_count_the_lanes_in_step(stream: &Stream) -> Outcome {
    let mut out = stream.upload(&[[POISON; 5]; 32])?;
    unsafe { count_voters(stream.grid(1).block(32), &mut out)? };
    let expected = (0..32).map(|lane| [64, lane % 2 * 32, 8, if lane < 8 { 8 } else { 0 }, 32]);
    assert_eq!(out.to_vec()?, Vec::from_iter(expected));
    Ok(())
}

/// The first wave's lane 5 is the last to come, since it waits for another wave.
#[hip_kernel(block = 128)]
unsafe fn vote_late(flag: &mut [u32], out: &mut [u32]) {
    hip!(
        r#"
        if (threadIdx.x == 5) while (atomicAdd(&flag[0], 0) < 1000);
        if (threadIdx.x == 100) for (int round = 0; round < 1000; round++) atomicAdd(&flag[0], 1);
        out[threadIdx.x] = __popcll(__ballot(1)) + __popcll(__ballot_sync(~0ull, 1));
        "#
    )
}

fn a_vote_awaits_a_slow_lane(stream: &Stream) -> Outcome {
    let mut out = stream.upload(&[POISON; 128])?;
    unsafe { vote_late(stream.grid(1), &mut stream.zeros(1)?, &mut out)? };
    assert_eq!(out.to_vec()?, [2 * stream.device().wave_size(); 128]);
    Ok(())
}
