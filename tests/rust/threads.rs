//! What `gpu` gives: positions, shared memory, atomics, waves, and typed access.

use hipkern::prelude::*;
use hipkern::vector::Float4;

use crate::data::Mode;
use crate::gemm::{TILE, gemm};
use crate::support::{Outcome, POISON, SIZES, Trial, compiler_tests, device_tests, floats, integers};

pub fn tests() -> impl Iterator<Item = Trial> {
    let on_devices = device_tests![
        positions,
        strides,
        tiled_transpose,
        dynamic_memory,
        atomics,
        shuffles_and_votes,
        equal_values_are_matched,
        reductions,
        wide_access,
        parameters,
        hip_helpers,
        matrix_product,
    ];
    let recent = ["gfx1250", "gfx11-generic"].map(|id| {
        let name = format!("threads::every_kernel_compiles_without_a_warning [{id}]");
        crate::support::trial_if(crate::support::is_required("rocm7"), name, move || {
            every_kernel_compiles_without_a_warning(&crate::support::target(id))
        })
    });
    on_devices
        .chain(compiler_tests![resident_blocks_limit_the_registers, every_kernel_compiles_without_a_warning])
        .chain(recent)
}

fn every_kernel_compiles_without_a_warning(target: &Target) -> Outcome {
    let left_out = ["apply", "asks_for_lane", "writes_a_tensor"];
    for kernel in
        hipkern::kernels().into_iter().filter(|kernel| !left_out.contains(&&*kernel.name()) && kernel.supports(target))
    {
        assert_eq!(kernel.compile(target)?.warnings(), [], "{kernel:?}");
    }
    Ok(())
}

#[hip_kernel]
fn locate(out: &mut [[usize; 5]]) {
    let ((x, y, z), thread, block) = (gpu::index_3d(), gpu::thread_idx(), gpu::block_idx());
    let (size, grid) = (gpu::block_dim(), gpu::grid_dim());
    assert!(gpu::index() == x && gpu::index_2d().1 == y && gpu::grid_threads() == size.x * grid.x);
    assert_eq!(gpu::lane(), gpu::thread_rank() % gpu::wave_size());
    out[(z * size.y * grid.y + y) * size.x * grid.x + x] = [
        thread.x * 100 + thread.y * 10 + thread.z,
        block.x * 100 + block.y * 10 + block.z,
        gpu::thread_rank(),
        size.z,
        grid.z,
    ];
}

fn positions(stream: &Stream) -> Outcome {
    let mut out = stream.upload(&[[usize::MAX; 5]; 15 * 6 * 8])?;
    locate(stream.grid((3, 2, 4)).block((5, 3, 2)), &mut out)?;
    for (i, found) in out.to_vec()?.into_iter().enumerate() {
        let (x, y, z) = (i % 15, i / 15 % 6, i / 90);
        let rank = x % 5 + y % 3 * 5 + z % 2 * 15;
        assert_eq!(found, [x % 5 * 100 + y % 3 * 10 + z % 2, x / 5 * 100 + y / 3 * 10 + z / 2, rank, 2, 4]);
    }
    Ok(())
}

#[hip_kernel(instances(<f32>, <f16>))]
fn axpy<T: Float>(a: T, x: &[T], y: &mut [T]) {
    for i in gpu::grid_stride(y.len()) {
        y[i] += a * x[i];
    }
}

fn strides(stream: &Stream) -> Outcome {
    fn check<T: Float>(stream: &Stream, n: usize) -> Outcome {
        let [x, y] = [n, n + 1].map(|seed| floats(seed, n).into_iter().map(T::from_f32).collect::<Vec<_>>());
        let mut out = stream.upload(&y)?;
        axpy(stream.grid(3).block(40), T::of(0.3), &stream.upload(&x)?, &mut out)?;
        assert_eq!(out.to_vec()?, x.iter().zip(&y).map(|(x, y)| *y + T::of(0.3) * *x).collect::<Vec<_>>());
        Ok(())
    }
    SIZES.into_iter().try_for_each(|n| check::<f32>(stream, n).and(check::<f16>(stream, n)))
}

#[hip_kernel(block = (TILE, TILE), instances(<8>))]
fn transpose<const TILE: usize>(from: &[f32], to: &mut [f32], width: usize, height: usize) {
    let tile = gpu::shared::<[[f32; TILE]; TILE]>();
    let ((x, y), thread) = (gpu::index_2d(), gpu::thread_idx());
    if x < width && y < height {
        tile[thread.y][thread.x] = from[y * width + x];
    }
    gpu::barrier();
    let (x, y) = (y - thread.y + thread.x, x - thread.x + thread.y);
    if x < height && y < width {
        to[y * height + x] = tile[thread.x][thread.y];
    }
}

fn tiled_transpose(stream: &Stream) -> Outcome {
    for (width, height) in [(1, 1), (16, 8), (37, 19)] {
        let from = floats(width, width * height);
        let mut to = stream.upload(&vec![f32::NAN; from.len()])?;
        transpose::<8>(stream.over((width, height)), &stream.upload(&from)?, &mut to, width, height)?;
        assert_eq!(to.to_vec()?, (0..from.len()).map(|i| from[i % height * width + i / height]).collect::<Vec<_>>());
    }
    Ok(())
}

#[hip_kernel]
fn reverse(data: &mut [u32], lengths: &mut [usize]) {
    let (i, n) = (gpu::thread_rank(), data.len());
    let (words, rest) = gpu::dynamic_shared::<u32>().split_at_mut(n);
    let bytes = gpu::cast_mut::<u8>(rest);
    let (one, other) = (gpu::shared::<u32>(), gpu::shared::<u32>());
    (words[i], bytes[i]) = (data[i], i as u8);
    if i == 0 {
        (*one, *other, lengths[0]) = (1000, 1, bytes.len());
    }
    gpu::barrier();
    data[i] = words[n - 1 - i] ^ (bytes[n - 1 - i] as u32 + *one + *other);
}

fn dynamic_memory(stream: &Stream) -> Outcome {
    let input = integers(1, 100);
    let (mut data, mut lengths) = (stream.upload(&input)?, stream.zeros(1)?);
    reverse(stream.grid(1).block(100).shared(523), &mut data, &mut lengths)?;
    assert_eq!(data.to_vec()?, (0..100).rev().map(|i| input[i] ^ (i as u32 + 1001)).collect::<Vec<_>>());
    assert_eq!(lengths.to_vec()?, [120]);
    Ok(())
}

#[hip_kernel(block = 64)]
fn gather(x: &[u32], bins: &mut [u32], signed: &mut [i64], bits: &mut [usize], reals: &mut [f32], sum: &mut [f64]) {
    let local = gpu::shared::<[u32; 64]>();
    local[gpu::thread_rank()] = 0;
    gpu::barrier();
    if let Some(&x) = x.get(gpu::index()) {
        gpu::atomic_add(&mut local[x as usize % 64], 2);
        gpu::atomic_min(&mut signed[0], x as i32 as i64);
        gpu::atomic_max(&mut signed[1], x as i32 as i64);
        gpu::atomic_sub(&mut signed[2], x as i64);
        let before = gpu::atomic_swap(&mut signed[3], x as i64);
        gpu::atomic_add(&mut signed[4], before);
        gpu::atomic_or(&mut bits[0], 1 << (x % 50));
        gpu::atomic_and(&mut bits[1], !(1 << (x % 50)));
        gpu::atomic_xor(&mut bits[2], x as usize);
        let mut seen = gpu::atomic_load(&mut bits[3]);
        loop {
            match gpu::atomic_compare_swap(&mut bits[3], seen, seen + 3) {
                found if found == seen => break,
                found => seen = found,
            }
        }
        gpu::atomic_add(&mut reals[0], (x % 8) as f32);
        gpu::atomic_max(&mut reals[1], -(x as f32));
        gpu::atomic_sub(&mut sum[0], x as f64);
        gpu::fence();
    }
    gpu::barrier();
    gpu::atomic_add(&mut bins[gpu::thread_rank()], local[gpu::thread_rank()]);
}

fn atomics(stream: &Stream) -> Outcome {
    let x = integers(2, 150);
    let (mut bins, mut signed, mut bits) = (stream.zeros(64)?, stream.zeros(5)?, stream.upload(&[0, !0, 0, 0])?);
    let (mut reals, mut sum) = (stream.upload(&[0.0, f32::MIN])?, stream.zeros(1)?);
    gather(stream.over(x.len()), &stream.upload(&x)?, &mut bins, &mut signed, &mut bits, &mut reals, &mut sum)?;

    let all = || x.iter().copied();
    assert_eq!(
        bins.to_vec()?,
        (0..64).map(|bin| 2 * all().filter(|x| x % 64 == bin).count() as u32).collect::<Vec<_>>()
    );
    let (signed, total, as_signed) = (signed.to_vec()?, all().map(i64::from).sum::<i64>(), |x| x as i32 as i64);
    assert_eq!(signed[..3], [all().map(as_signed).min().unwrap(), all().map(as_signed).max().unwrap(), -total]);
    assert_eq!(signed[3] + signed[4], total);
    let mask = all().fold(0, |mask, x| mask | 1 << (x % 50));
    assert_eq!(bits.to_vec()?, [mask, !mask, all().fold(0, |a, x| a ^ x as usize), 450]);
    assert_eq!(reals.to_vec()?, [all().map(|x| x % 8).sum::<u32>() as f32, -(all().min().unwrap() as f32)]);
    assert_eq!(sum.to_vec()?, [-total as f64]);
    Ok(())
}

#[hip_kernel]
fn exchange(x: &[u32], out: &mut [[u64; 8]]) {
    let (i, x) = (gpu::index(), x[gpu::index()]);
    out[i] = [
        gpu::shuffle(x as u64 * 0x1_0000_0001, 67),
        gpu::shuffle_up(x as u8, 3) as u64,
        gpu::shuffle_down([0, 0, x], 5)[2] as u64,
        gpu::shuffle_xor(x as f64, gpu::wave_size() / 2 + 1) as u64,
        gpu::ballot(x % 2 == 1),
        gpu::any(i == 70) as u64,
        gpu::all(i != 3) as u64,
        gpu::wave_size() as u64,
    ];
}

/// Every third thread leaves.
#[hip_kernel]
fn find_peers(x: &[u32], out: &mut [[u64; 3]]) {
    let i = gpu::index();
    out[i][0] = gpu::match_any(x[i] as u8 & 0x91);
    if !i.is_multiple_of(3) {
        out[i][1] = gpu::match_any(x[i] as i16 >> 14);
        out[i][2] = gpu::match_any((x[i] as u64 % 3) << 62);
    }
}

fn equal_values_are_matched(stream: &Stream) -> Outcome {
    [128, 150].into_iter().try_for_each(|threads| peers_are_found(stream, threads))
}

fn peers_are_found(stream: &Stream, threads: usize) -> Outcome {
    let x = integers(5, threads);
    let lanes = stream.device().wave_size() as usize;
    let mut out = stream.upload(&vec![[7; 3]; threads])?;
    find_peers(stream.grid(1).block(threads), &stream.upload(&x)?, &mut out)?;
    for (i, found) in out.to_vec()?.into_iter().enumerate() {
        let peers = |key: fn(u32) -> u32, have_left: bool| {
            let wave = (i / lanes * lanes..threads).take(lanes).filter(|other| !have_left || other % 3 != 0);
            wave.filter(|other| key(x[*other]) == key(x[i])).map(|other| 1u64 << (other % lanes)).sum()
        };
        let later = if i % 3 == 0 { [7; 2] } else { [peers(|x| x & 0xc000, true), peers(|x| x % 3, true)] };
        assert_eq!(found, [peers(|x| x & 0x91, false), later[0], later[1]], "thread {i}");
    }
    Ok(())
}

#[hip_kernel(block = 256, resident = BLOCKS)]
fn hold_much<const BLOCKS: usize>(x: &mut [f32]) {
    let own: [f32; 96] = gpu::block_load(x, 0.0);
    let total = gpu::block_sum(own.into_iter().sum::<f32>());
    gpu::block_store(x, own.map(|x| x / total));
}

fn resident_blocks_limit_the_registers(target: &Target) -> Outcome {
    if target.vendor() != hipkern::Vendor::Cpu {
        let registers = |kernel: hipkern::Kernel| kernel.resources(target).map(|found| found.vgprs);
        assert!(registers(hold_much::kernel::<1>())? > 96);
        assert!(registers(hold_much::kernel::<8>())? <= 64);
    }
    crate::support::fails(hold_much::kernel::<0>().compile(target), hipkern::ErrorKind::InvalidInput, &["1 to 32"]);
    Ok(())
}

fn shuffles_and_votes(stream: &Stream) -> Outcome {
    let (x, lanes) = (integers(3, 128), stream.device().target().wave_size() as usize);
    let mut out = stream.upload(&[[u64::MAX; 8]; 128])?;
    exchange(stream.grid(1).block(128), &stream.upload(&x)?, &mut out)?;
    for (i, found) in out.to_vec()?.into_iter().enumerate() {
        let (lane, wave) = (i % lanes, |lane: usize| u64::from(x[i / lanes * lanes + lane]));
        let expected = [
            wave(3) * 0x1_0000_0001,
            wave(lane.checked_sub(3).unwrap_or(lane)) & 0xff,
            wave(if lane + 5 < lanes { lane + 5 } else { lane }),
            wave(lane ^ (lanes / 2 + 1)),
            (0..lanes).map(|lane| (wave(lane) % 2) << lane).sum(),
            (i / lanes == 70 / lanes).into(),
            (i >= lanes).into(),
            lanes as u64,
        ];
        assert_eq!(found, expected, "thread {i}");
    }
    Ok(())
}

#[hip_kernel]
fn reduce(x: &[u32], out: &mut [[u32; 7]]) {
    let (i, x) = (gpu::index(), x[gpu::index()]);
    let (sum, again, least) = (gpu::block_sum(x), gpu::block_sum(x / 2), gpu::block_min(x as i32));
    let greatest = gpu::block_max(if i % 2 == 0 { (x % 1000) as f32 } else { f32::NAN });
    if x % 5 == 0 && i >= 64 {
        return;
    }
    let small = f16::from((x % 4) as u8);
    out[i] = [
        sum,
        again,
        least as u32,
        greatest as u32,
        gpu::wave_sum(small).to_f32() as u32,
        gpu::wave_min(x),
        gpu::wave_max(x),
    ];
}

fn reductions(stream: &Stream) -> Outcome {
    let lanes = stream.device().target().wave_size() as usize;
    for n in [1, 33, 64, 200] {
        let (x, mut out) = (integers(n, n), stream.upload(&vec![[POISON; 7]; n])?);
        reduce(stream.grid(1).block(n), &stream.upload(&x)?, &mut out)?;
        let (sum, is_live) = (
            |by: u32| x.iter().fold(0u32, |sum, x| sum.wrapping_add(x / by)),
            |i: &usize| !x[*i].is_multiple_of(5) || *i < 64,
        );
        let least = x.iter().map(|x| *x as i32).min().unwrap() as u32;
        let greatest = x.iter().step_by(2).map(|x| x % 1000).max().unwrap();
        for (i, found) in out.to_vec()?.into_iter().enumerate() {
            let wave = || (0..n).filter(|other| other / lanes == i / lanes).filter(is_live).map(|other| x[other]);
            let live = || {
                [
                    sum(1),
                    sum(2),
                    least,
                    greatest,
                    wave().map(|x| x % 4).sum(),
                    wave().min().unwrap(),
                    wave().max().unwrap(),
                ]
            };
            assert_eq!(found, if is_live(&i) { live() } else { [POISON; 7] }, "thread {i} of {n}");
        }
    }
    Ok(())
}

#[hip_kernel]
fn rotate(x: &[f32], y: &mut [f32]) {
    let i = gpu::index() * 4;
    if i + 4 <= x.len() && gpu::is_aligned::<Float4>(x) {
        let v = gpu::load::<Float4>(x, i);
        gpu::store(y, i, [v.y, v.z, v.w, gpu::cast_with_tail::<[f32; 2], _>(x).0[i / 2][0]]);
    }
}

fn wide_access(stream: &Stream) -> Outcome {
    let input = floats(4, 103);
    let (x, mut y) = (stream.upload(&input)?, stream.zeros(103)?);
    rotate(stream.over(26), &x.view(1..)?, &mut y)?;
    assert_eq!(y.to_vec()?, [0.0; 103]);
    rotate(stream.over(26), &x, &mut y)?;
    let expected: Vec<_> = (0..103).map(|i| if i < 100 { input[i / 4 * 4 + (i + 1) % 4] } else { 0.0 }).collect();
    assert_eq!(y.to_vec()?, expected);
    Ok(())
}

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Settings {
    negate: bool,
    scale: [f64; 2],
    mode: Mode,
}

#[hip_kernel]
fn configure(
    mut offset: i8,
    settings: Settings,
    vector: Float4,
    _: u16,
    bias: Option<&[f64]>,
    out: Option<&mut [f64]>,
) {
    let Some(out) = out else { return };
    offset += settings.mode as i8;
    let bias = if let Some(bias) = bias { bias.len() as f64 } else { -1.0 };
    out[0] = if settings.negate { -settings.scale[1] } else { 0.0 } + offset as f64 + vector.z as f64;
    out[1] = bias;
}

fn parameters(stream: &Stream) -> Outcome {
    let (settings, vector) =
        (Settings { negate: true, scale: [1.0, 0.25], mode: Mode::Low }, Float4::new(0.0, 0.0, 50.0, 0.0));
    let (mut out, empty) = (stream.zeros(2)?, stream.zeros::<f64>(0)?);
    configure(stream.grid(1).block(1), 7, settings, vector, 0, Some(&empty), None)?;
    configure(stream.grid(1).block(1), 7, settings, vector, 0, None, Some(&mut out))?;
    assert_eq!(out.to_vec()?, [54.75, -1.0]);
    configure(stream.grid(1).block(1), 7, settings, vector, 0, Some(&empty), Some(&mut out))?;
    assert_eq!(out.to_vec()?, [54.75, 0.0]);
    Ok(())
}

#[hip_device]
fn blend<const SHIFT: u32>(h: f16, v: Float4, settings: &Settings) -> f32 {
    // SAFETY: it reads only its arguments.
    unsafe { hip!("return __half2float(h) + v.y * (float)settings->scale[0] + (__popc(threadIdx.x) << SHIFT);") }
}

/// # Safety
///
/// `i` must be below the length.
#[hip_device]
unsafe fn put<T: DeviceType>(out: &mut [T], i: usize, value: T) {
    hip!("T copy = value; out[i] = copy;")
}

#[hip_kernel]
fn mixed(settings: Settings, out: &mut [f32]) {
    let i = gpu::index();
    if i < out.len() {
        // SAFETY: the index was just checked.
        unsafe { put(out, i, blend::<4>(f16::from_f32(0.5), Float4::new(0.0, 2.0, 0.0, 0.0), &settings).sqrt()) };
    }
}

fn hip_helpers(stream: &Stream) -> Outcome {
    let mut out = stream.upload(&[f32::NAN; 40])?;
    mixed(stream.over(40), Settings { negate: false, scale: [3.0, 0.0], mode: Mode::Low }, &mut out)?;
    assert_eq!(out.to_vec()?, (0..40u32).map(|i| (6.5 + 16.0 * i.count_ones() as f32).sqrt()).collect::<Vec<_>>());
    Ok(())
}

fn matrix_product(stream: &Stream) -> Outcome {
    for (m, n, k) in [(128, 132, 16), (5, 3, 9), (2, 2, 0)] {
        let (a, b, mut c) = (floats(m, m * k), floats(n + 1, k * n), stream.upload(&vec![f32::NAN; m * n])?);
        let grid = stream.grid((n.div_ceil(TILE), m.div_ceil(TILE)));
        gemm(grid, m, n, k, &stream.upload(&a)?, &stream.upload(&b)?, &mut c)?;
        let dot = |i: usize| (0..k).fold(0.0, |sum, step| a[i / n * k + step].mul_add(b[step * n + i % n], sum));
        assert_eq!(c.to_vec()?, (0..m * n).map(dot).collect::<Vec<f32>>());
    }
    Ok(())
}
