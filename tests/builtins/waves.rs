//! Shuffles, votes and cooperative groups.

use crate::cases::{Cases, THREADS};
use crate::values::{Narrow, Value};

fn ballot(votes: impl IntoIterator<Item = bool>) -> u64 {
    votes.into_iter().enumerate().map(|(lane, vote)| u64::from(vote) << lane).sum()
}

/// The run of `width` lanes that holds `lane`.
fn tile<T>(wave: &[T], lane: usize, width: usize) -> &[T] {
    &wave[lane - lane % width..][..width]
}

fn shuffles_of<T: Value>(cases: &mut Cases) {
    for (sync, mask) in [("", ""), ("_sync", "0xffffffff, ")] {
        for (argument, width) in [("", cases.wave), (", 8", 8)] {
            let mut add = |name: &str, operand: &str, source: &dyn Fn(usize) -> usize| {
                cases.add_for_wave(&format!("__shfl{name}{sync}({mask}a, {operand}{argument})"), |lane, wave: &[T]| {
                    *tile(wave, lane, width).get(source(lane % width)).unwrap_or(&wave[lane])
                });
            };
            add("", "threadIdx.x * 5 + 3", &|place| (place * 5 + 3) % width);
            add("_up", "3", &|place| place.wrapping_sub(3));
            add("_down", "3", &|place| place + 3);
            add("_xor", "5", &|place| place ^ 5);
        }
    }
}

pub fn shuffles(cases: &mut Cases) {
    shuffles_of::<f32>(cases);
    shuffles_of::<u64>(cases);
    shuffles_of::<Narrow<10>>(cases);
    shuffles_of::<[Narrow<7>; 2]>(cases);
    cases.add_for_wave("__shfl_xor_sync(0xffffffffu, a, warpSize / 2)", |lane, wave: &[i16]| {
        wave[lane ^ (wave.len() / 2)]
    });
    cases.add_for_wave("__shfl_xor(make_float3(1, 2, a), 1).z", |lane, wave: &[f32]| wave[lane ^ 1]);
    cases.add_for_wave("__shfl_sync(0xffffffff, threadIdx.x, 2) % warpSize", |_, _: &[bool]| 2u32);
    cases.add_for_wave("__shfl(threadIdx.x, 2) % warpSize", |_, _: &[bool]| 2u32);
    // Half of a wave of 64 calls it, while the other half goes on to the barrier.
    cases.preamble += r#"
        __device__ uint32_t first_32(uint32_t a) {
            if (threadIdx.x < 32) for (int step = 16; step; step /= 2) a += __shfl_xor_sync(0xffffffff, a, step);
            __syncthreads();
            return a;
        }
    "#;
    cases.add_for_block("first_32(a)", |thread, block: &[(u32,)]| match thread {
        0..32 => block[..32].iter().fold(0, |sum: u32, (a,)| sum.wrapping_add(*a)),
        _ => block[thread].0,
    });
}

pub fn votes(cases: &mut Cases) {
    cases.preamble += r#"
        __device__ uint32_t neighbour(uint32_t a) {
            __shared__ uint32_t values[128];
            values[threadIdx.x] = a;
            __syncwarp();
            return values[threadIdx.x ^ 9];
        }
    "#;
    cases.add_for_wave("neighbour(a)", |lane, wave: &[u32]| wave[lane ^ 9]);
    cases.add_for_wave("__lane_id()", |lane, _: &[bool]| lane as u32);
    cases.add_for_wave("__lanemask_lt()", |lane, _: &[bool]| (1u64 << lane) - 1);
    cases.add_for_wave("warpSize", |_, wave: &[bool]| wave.len() as u32);
    cases.add_for_wave("__activemask()", |_, wave: &[bool]| ballot(wave.iter().map(|_| true)));
    for (sync, mask) in [("", ""), ("_sync", "0xffffffff, ")] {
        cases.add_for_wave(&format!("__ballot{sync}({mask}a)"), |_, wave: &[bool]| ballot(wave.iter().copied()));
        // Thread 63 is in the upper half of a wave of 64.
        let size = cases.wave;
        let near_63 = |thread: usize, _: &[(bool,)]| thread / size == 63 / size;
        cases.add_for_block(&format!("__any{sync}({mask}threadIdx.x == 63)"), near_63);
        cases.add_for_block(&format!("!__all{sync}({mask}threadIdx.x != 63)"), near_63);
    }
    cases.add_for_wave("__ballot(a & 2) ^ (a & 1 ? __ballot(a & 2) : 7)", |lane, wave: &[u8]| {
        let in_branch = if wave[lane] & 1 == 1 { ballot(wave.iter().map(|a| a & 3 == 3)) } else { 7 };
        ballot(wave.iter().map(|a| a & 2 == 2)) ^ in_branch
    });
    cases.add_for_wave("a & 1 ? __ballot(a & 2) : 7", |lane, wave: &[u8]| {
        if wave[lane] & 1 == 1 { ballot(wave.iter().map(|a| a & 3 == 3)) } else { 7 }
    });
    cases.add_for_wave("__lane_id() < 12 ? __ballot_sync(0xfff, a) : 7", |lane, wave: &[bool]| {
        if lane < 12 { ballot(wave[..12].iter().copied()) } else { 7 }
    });
    cases.add_for_wave("__match_any_sync(0xffffffff, a % 5)", |lane, wave: &[u32]| {
        ballot(wave.iter().map(|a| a % 5 == wave[lane] % 5))
    });
    cases.add_for_wave("__reduce_add_sync(0xffffffff, a)", |_, wave: &[u32]| {
        wave.iter().fold(0, |sum: u32, a| sum.wrapping_add(*a))
    });
    cases.add_for_wave("__lane_id() < 5 ? __reduce_min_sync(0x1f, a) : 7", |lane, wave: &[i32]| {
        if lane < 5 { *wave[..5].iter().min().unwrap() } else { 7 }
    });
    cases.add_for_block("__syncthreads_count(a)", |_, block: &[(bool,)]| block.iter().filter(|(a,)| *a).count() as u32);
    cases.add("__syncthreads_or(threadIdx.x == 99) && !__syncthreads_or(0)", |_: bool| true);
    cases.add("!__syncthreads_and(threadIdx.x != 99) && __syncthreads_and(1)", |_: bool| true);
}

pub fn groups(cases: &mut Cases) {
    cases.preamble += r#"
        #include <cooperative_groups.h>
        #include <cooperative_groups/reduce.h>
        namespace cg = cooperative_groups;
        #define TILE cg::tiled_partition<16>(cg::this_thread_block())
        __device__ uint32_t mirrored(cg::thread_group group, uint32_t a) {
            __shared__ uint32_t values[128];
            __syncthreads();
            values[threadIdx.x] = a;
            group.sync();
            return values[threadIdx.x ^ (group.size() - 1)];
        }
        __device__ uint32_t coalesced(uint32_t a) {
            cg::coalesced_group group = cg::coalesced_threads();
            return group.shfl(a, 0) + group.thread_rank() * 100 + group.size();
        }
    "#;
    let sum = |values: &[u32]| values.iter().fold(0, |sum: u32, a| sum.wrapping_add(*a));
    cases.add_for_block("mirrored(cg::this_thread_block(), a)", |thread, block: &[(u32,)]| {
        block[THREADS - 1 - thread].0
    });
    cases.add_for_wave("mirrored(cg::tiled_partition(cg::this_thread_block(), 8), a)", |lane, wave: &[u32]| {
        wave[lane ^ 7]
    });
    cases.add_for_block("cg::this_grid().thread_rank() + cg::this_grid().size()", |thread, _: &[(bool,)]| {
        (thread + THREADS) as u32
    });
    cases.add_for_block("TILE.meta_group_rank() * 100 + TILE.thread_rank()", |thread, _: &[(bool,)]| {
        (thread / 16 * 100 + thread % 16) as u32
    });
    cases.add_for_wave("TILE.shfl(a, 3)", |lane, wave: &[f32]| tile(wave, lane, 16)[3]);
    cases.add_for_wave("TILE.shfl_xor(a, 6)", |lane, wave: &[f64]| wave[lane ^ 6]);
    cases.add_for_wave("cg::reduce(TILE, a, cg::plus<uint32_t>())", |lane, wave| sum(tile(wave, lane, 16)));
    cases.add_for_wave("cg::reduce(TILE, a, cg::greater<int>())", |lane, wave: &[i32]| {
        *tile(wave, lane, 16).iter().max().unwrap()
    });
    cases.add_for_wave("cg::inclusive_scan(TILE, a)", |lane, wave| sum(&tile(wave, lane, 16)[..=lane % 16]));
    cases.add_for_wave("cg::exclusive_scan(TILE, a)", |lane, wave| sum(&tile(wave, lane, 16)[..lane % 16]));
    cases.add_for_wave("a % 3 ? coalesced(a) : 7", |lane, wave: &[u8]| {
        let members = |lanes: &[u8]| lanes.iter().filter(|a| *a % 3 != 0).map(|a| u32::from(*a)).collect::<Vec<_>>();
        let (all, below) = (members(wave), members(&wave[..lane]));
        if !wave[lane].is_multiple_of(3) { all[0] + (below.len() * 100 + all.len()) as u32 } else { 7 }
    });
}
