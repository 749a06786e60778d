//! The checks of what kernels compute. The host works out each result on its own.

use hipkern::prelude::*;

use super::Finding;
use super::rounds::{POISON, Round, expect};

/// Rust defines each of these bit for bit.
#[hip_device]
fn mix(a: u32, b: u32) -> [u32; 6] {
    let wide = u64::from(a) << 32 | u64::from(b);
    let x = (a as i32) as f32 / 65536.0;
    let y = (b >> 8) as f32 + 1.0;
    let precise = (f64::from(x) / f64::from(y)).mul_add(3.0, f64::from(y).sqrt());
    [
        a.wrapping_mul(b).rotate_left(b % 32) ^ a.count_ones() ^ b.leading_zeros(),
        ((wide / u64::from(b | 1)) ^ (wide % 1_000_003)) as u32,
        (x * y + x / y).to_bits(),
        x.mul_add(y, y.sqrt()).to_bits(),
        (precise.to_bits() >> 16) as u32 ^ (x * y) as u32,
        u32::from(f16::from_f32(x).to_bits()) << 16 | u32::from(bf16::from_f32(y).to_bits()),
    ]
}

#[hip_kernel]
fn mix_all(a: &[u32], b: &[u32], out: &mut [[u32; 6]]) {
    let i = gpu::index();
    if i < out.len() {
        out[i] = mix(a[i], b[a[i] as usize % b.len()]);
    }
}

pub fn arithmetic(round: &mut Round) -> Finding<()> {
    let Round { stream, len, .. } = *round;
    let a = round.numbers(len);
    let b = round.numbers(len);
    let mut out = stream.upload(&vec![[POISON; 6]; len])?;
    mix_all(stream.over(len), &stream.upload(&a)?, &stream.upload(&b)?, &mut out)?;
    expect("integers and floats", &out, |i| mix(a[i], b[a[i] as usize % len]))
}

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Shape {
    mask: u8,
    height: u64,
    width: u16,
}

#[hip_kernel(block = (16, 16))]
unsafe fn transpose(shape: Shape, from: &[u32], to: &mut [u32]) {
    hip!(
        r#"
        __shared__ unsigned tile[16][17];
        const size_t left = blockIdx.y * 16, top = blockIdx.x * 16, x = threadIdx.x, y = threadIdx.y;
        if (left + x < shape.width && top + y < shape.height) tile[y][x] = from[(top + y) * shape.width + left + x];
        __syncthreads();
        if (left + y < shape.width && top + x < shape.height)
            to[(left + y) * shape.height + top + x] = tile[x][y] ^ shape.mask;
        "#
    )
}

pub fn cpp(round: &mut Round) -> Finding<()> {
    let stream = round.stream;
    let width = round.rng.usize(1..50);
    let height = round.len.div_ceil(width);
    let shape = Shape { mask: round.rng.u8(..), height: height as u64, width: width as u16 };
    let from = round.numbers(width * height);
    let mut to = round.poisoned(from.len())?;
    // SAFETY: both buffers have an element for each place of the shape.
    unsafe { transpose(stream.over((height, width)), shape, &stream.upload(&from)?, &mut to)? };
    expect("a transpose", &to, |i| from[i % height * width + i / height] ^ u32::from(shape.mask))
}

#[hip_kernel]
fn positions(size: [usize; 3], out: &mut [u32]) {
    let (x, y, z) = gpu::index_3d();
    if x < size[0] && y < size[1] && z < size[2] {
        out[(z * size[1] + y) * size[0] + x] = (x << 10 | y << 5 | z) as u32;
    }
}

pub fn grids(round: &mut Round) -> Finding<()> {
    let depth = round.rng.usize(1..12);
    let height = round.rng.usize(1..12);
    let width = round.len.div_ceil(height * depth);
    let block = (round.rng.u32(1..9), round.rng.u32(1..6), round.rng.u32(1..5));
    let mut out = round.poisoned(width * height * depth)?;
    positions(round.stream.over((width, height, depth)).block(block), [width, height, depth], &mut out)?;
    expect("positions", &out, |i| (((i % width) << 10) | ((i / width % height) << 5) | (i / width / height)) as u32)
}

/// Each block reverses as many elements as its shared memory holds, and sums them.
#[hip_kernel(block = 128)]
fn reverse_and_sum(x: &mut [u32], sums: &mut [u32]) {
    let shared = gpu::dynamic_shared::<u32>();
    let start = gpu::block_idx().x * shared.len();
    let count = shared.len().min(x.len() - start);
    let mut sum = 0u32;
    for i in (gpu::thread_rank()..count).step_by(128) {
        shared[i] = x[start + i];
        sum = sum.wrapping_add(shared[i]);
    }
    gpu::barrier();
    for i in (gpu::thread_rank()..count).step_by(128) {
        x[start + i] = shared[count - 1 - i];
    }
    if gpu::thread_rank() >= count {
        return;
    }
    let sum = gpu::block_sum(sum);
    if gpu::thread_rank() == 0 {
        sums[gpu::block_idx().x] = sum;
    }
}

pub fn shared(round: &mut Round) -> Finding<()> {
    let Round { stream, len, .. } = *round;
    // The sum needs a little of its own.
    let most = (stream.device().limits().shared_bytes_per_block as usize - 2048) / 4;
    let each = most.min(len / 2 + 1);
    let host = round.numbers(len);
    let mut x = stream.upload(&host)?;
    let mut sums = round.poisoned(len.div_ceil(each))?;
    reverse_and_sum(stream.grid(sums.len()).shared(4 * each), &mut x, &mut sums)?;
    let parts = Vec::from_iter(host.chunks(each));
    expect("a reversal", &x, |i| parts[i / each][parts[i / each].len() - 1 - i % each])?;
    expect("the sums of blocks", &sums, |block| parts[block].iter().copied().fold(0, u32::wrapping_add))
}

/// The lanes with an odd number vote and sum apart from the others. The last wave may lack some.
#[hip_kernel(block = 128)]
fn in_branches(x: &[u32], out: &mut [[u64; 3]]) {
    let i = gpu::index();
    if i >= x.len() {
        return;
    }
    let neighbour = gpu::shuffle_xor(x[i], 1);
    let (votes, total) = match x[i] % 2 {
        0 => (gpu::ballot(x[i] & 2 != 0), gpu::wave_sum(u64::from(x[i]))),
        _ => (gpu::ballot(true), gpu::wave_max(u64::from(x[i]))),
    };
    out[i] = [neighbour.into(), votes, total];
}

#[hip_kernel(block = 128)]
unsafe fn butterfly(x: &[u32], out: &mut [u32]) {
    hip!(
        r#"
        const size_t i = blockIdx.x * (size_t)128 + threadIdx.x;
        unsigned sum = i < x.size() ? x[i] : 0;
        for (int step = warpSize / 2; step > 0; step /= 2) sum += __shfl_xor(sum, step);
        if (i < x.size()) out[i] = sum;
        "#
    )
}

pub fn waves(round: &mut Round) -> Finding<()> {
    let Round { stream, len, .. } = *round;
    let lanes = stream.device().wave_size() as usize;
    let host = round.numbers(len);
    let x = stream.upload(&host)?;
    let waves = Vec::from_iter(host.chunks(lanes));

    let mut out = stream.upload(&vec![[POISON.into(); 3]; len])?;
    in_branches(stream.over(len), &x, &mut out)?;
    expect("shuffles, votes and sums in Rust", &out, |i| {
        let is_odd = host[i] % 2 == 1;
        let alike = || waves[i / lanes].iter().enumerate().filter(|(_, x)| *x % 2 == host[i] % 2);
        let votes = alike().filter(|(_, x)| is_odd || *x & 2 != 0).map(|(lane, _)| 1 << lane).sum();
        let values = alike().map(|(_, x)| u64::from(*x));
        let total = if is_odd { values.fold(0, u64::max) } else { values.sum() };
        [(*host.get(i ^ 1).unwrap_or(&host[i])).into(), votes, total]
    })?;

    let mut sums = round.poisoned(len)?;
    // SAFETY: the buffers are of one length, which the kernel heeds.
    unsafe { butterfly(stream.over(len), &x, &mut sums)? };
    expect("shuffles in C++", &sums, |i| waves[i / lanes].iter().copied().fold(0, u32::wrapping_add))
}

const BINS: usize = 61;

#[hip_kernel]
fn tally(x: &[u32], counts: &mut [u32], weights: &mut [f32], greatest: &mut [u64]) {
    let i = gpu::index();
    if let Some(x) = x.get(i) {
        let bin = *x as usize % BINS;
        counts[bin] += 1;
        gpu::atomic_add(&mut weights[bin], (x >> 30) as f32);
        gpu::atomic_max(&mut greatest[bin], u64::from(*x) << 24 | i as u64);
    }
}

pub fn atomics(round: &mut Round) -> Finding<()> {
    let Round { stream, len, .. } = *round;
    let host = round.numbers(len);
    let mut counts = stream.zeros(BINS)?;
    let mut weights = stream.zeros(BINS)?;
    let mut greatest = stream.zeros(BINS)?;
    tally(stream.over(len), &stream.upload(&host)?, &mut counts, &mut weights, &mut greatest)?;
    let mut bins = [(0, 0.0, 0); BINS];
    for (i, x) in host.into_iter().enumerate() {
        let (count, weight, most) = &mut bins[x as usize % BINS];
        *count += 1;
        *weight += (x >> 30) as f32;
        *most = (u64::from(x) << 24 | i as u64).max(*most);
    }
    expect("a histogram", &counts, |bin| bins[bin].0)?;
    expect("sums of floats", &weights, |bin| bins[bin].1)?;
    expect("maxima of 64 bits", &greatest, |bin| bins[bin].2)
}
