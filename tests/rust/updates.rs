//! `+=` gives the right sums where threads share its place, and a launch does no work twice.

#![allow(clippy::assign_op_pattern, clippy::needless_range_loop, reason = "those forms are under test")]

use hipkern::ErrorKind::InvalidLaunch;
use hipkern::Kernel;
use hipkern::prelude::*;

use crate::support::{Outcome, Trial, device_tests, fails, integers, scaled, target, tests};

pub fn tests() -> impl Iterator<Item = Trial> {
    device_tests![
        shared_places_get_every_update,
        narrow_and_tiny_numbers_too,
        a_read_waits_for_calls_that_leave_it_alone,
        what_cannot_be_atomic_is_refused,
        a_launch_that_would_repeat_work_is_refused,
    ]
    .chain(tests![Nothing: only_shared_places_are_atomic])
}

#[derive(Clone, Copy, Debug, Default, DeviceType, PartialEq)]
#[repr(C)]
struct Pair {
    a: u32,
    b: u32,
}

#[hip_device]
impl std::ops::AddAssign for Pair {
    fn add_assign(&mut self, other: Self) {
        self.a += other.a; // atomic
        self.b += other.b; // atomic
    }
}

#[hip_device]
impl std::ops::MulAssign for Pair {
    fn mul_assign(&mut self, other: Self) {
        *self = Self { a: self.a * other.b, b: self.b * other.a };
    }
}

#[hip_device]
fn count(bin: &mut u32) {
    *bin += 1; // atomic
}

/// What one thread does. The host does the same for each in turn.
#[hip_device]
fn tally(i: usize, x: u32, out: &mut [u32], pairs: &mut [Pair]) {
    out[0] += x; // atomic
    out[1] -= x; // atomic
    out[2] ^= x; // atomic
    out[3] *= x | 1; // atomic
    out[4] = out[4].max(x); // atomic
    out[5] = 3 + out[5]; // atomic
    out[6 + i % 2] += 1; // atomic
    out[8 + x as usize % 8] += 1; // atomic
    count(&mut out[16 + if x > 1 << 31 { 1 } else { 0 }]);
    for each in &mut out[18..20] {
        *each |= 1 << (x % 32); // atomic
    }
    pairs[x as usize % 2] += Pair { a: 1, b: x };
}

#[hip_kernel]
fn tally_all(x: &[u32], out: &mut [u32], pairs: &mut [Pair]) {
    let in_block = gpu::shared::<[u32; 1]>();
    for i in gpu::grid_stride(x.len()) {
        tally(i, x[i], out, pairs);
        in_block[0] += 1; // atomic
    }
    gpu::barrier();
    if gpu::thread_rank() == 0 {
        in_block[0] *= 2;
        out[20] += in_block[0]; // atomic
    }
}

fn shared_places_get_every_update(stream: &Stream) -> Outcome {
    for len in [1, 257, scaled(30_011)] {
        let x = integers(len, len);
        let mut expected = ([1; 21], [Pair::default(); 2]);
        let mut out = stream.upload(&expected.0)?;
        let mut pairs = stream.upload(&expected.1)?;
        tally_all(stream.grid(7).block(96), &stream.upload(&x)?, &mut out, &mut pairs)?;
        x.iter().enumerate().for_each(|(i, x)| tally(i, *x, &mut expected.0, &mut expected.1));
        expected.0[20] += 2 * len as u32;
        assert_eq!((out.to_vec()?, pairs.to_vec()?), (expected.0.to_vec(), expected.1.to_vec()));
    }
    Ok(())
}

#[hip_device]
fn draw(state: &mut u32) -> u32 {
    *state = state.wrapping_mul(69069).wrapping_add(1);
    *state >> 20
}

#[hip_device]
fn around_calls(mut state: u32, out: &mut [u32]) {
    let k = state as usize % 2;
    out[k] = out[k].max(draw(&mut state)); // atomic
    out[2] = out[2] + draw(&mut state) + draw(&mut state); // atomic
    out[3] = (out[3] ^ 5) ^ if k == 0 { draw(&mut state) } else { 1 }; // atomic
}

#[hip_device]
fn twice(mut next: impl FnMut() -> u32) -> u32 {
    next() + next()
}

/// In each of these, the read must come first.
#[hip_device]
fn around_effects(own: &mut [u32]) {
    own[0] = own[0] + draw(&mut own[0]);
    let mut k = 1;
    own[k] = own[k] + {
        k += 1;
        k as u32
    };
    let mut state = 3;
    own[3] = own[3] * state + draw(&mut state);
    own[1] = own[1] + twice(|| draw(&mut own[1]));
}

#[hip_kernel]
fn with_calls(x: &[u32], out: &mut [u32], own: &mut [[u32; 4]]) {
    for i in gpu::grid_stride(x.len()) {
        around_calls(x[i], out);
        around_effects(&mut own[i]);
    }
}

#[hip_kernel(block = 64)]
fn around_a_barrier(y: &mut [u32]) {
    let i = gpu::thread_rank();
    y[i] = y[i] + y[(i + 1) % 64] + gpu::block_sum(1u32);
}

fn a_read_waits_for_calls_that_leave_it_alone(stream: &Stream) -> Outcome {
    let x = integers(7, 3001);
    let mut expected = [1; 4];
    let mut expected_own = Vec::from_iter(x.iter().map(|x| [x >> 8, x >> 9, x >> 10, x >> 11]));
    let mut out = stream.upload(&expected)?;
    let mut own = stream.upload(&expected_own)?;
    with_calls(stream.grid(7).block(96), &stream.upload(&x)?, &mut out, &mut own)?;
    x.iter().for_each(|x| around_calls(*x, &mut expected));
    expected_own.iter_mut().for_each(|own| around_effects(own));
    assert_eq!((out.to_vec()?, own.to_vec()?), (expected.to_vec(), expected_own));

    let mut y = stream.upload(&Vec::from_iter(0..64))?;
    around_a_barrier(stream.grid(1), &mut y)?;
    assert_eq!(y.to_vec()?, Vec::from_iter((0..64).map(|i| i + (i + 1) % 64 + 64)));
    Ok(())
}

#[hip_kernel]
fn narrow(bytes: &mut [u8], shorts: &mut [i16], halves: &mut [f16], floats: &mut [f32], doubles: &mut [f64]) {
    let i = gpu::index();
    bytes[i % 5] += 1; // atomic
    shorts[i % 3] -= 3; // atomic
    halves[1] += f16::ONE; // atomic
    floats[0] += 0.5; // atomic
    floats[1] += f32::from_bits(1); // atomic
    doubles[0] -= 0.25; // atomic
}

fn narrow_and_tiny_numbers_too(stream: &Stream) -> Outcome {
    let mut bytes = stream.zeros(7)?;
    let mut shorts = stream.zeros(3)?;
    let mut halves = stream.zeros(2)?;
    let mut floats = stream.zeros(2)?;
    let mut doubles = stream.zeros(1)?;
    narrow(stream.grid(5).block(60), &mut bytes.view_mut(1..6)?, &mut shorts, &mut halves, &mut floats, &mut doubles)?;
    assert_eq!((bytes.to_vec()?, shorts.to_vec()?), (vec![0, 60, 60, 60, 60, 60, 0], vec![-300; 3]));
    assert_eq!(halves.to_vec()?, [0.0, 300.0].map(f16::from_f32));
    assert_eq!((floats.to_vec()?, doubles.to_vec()?), (vec![150.0, f32::from_bits(300)], vec![-75.0]));
    Ok(())
}

#[hip_device]
fn place_of((column, row): (usize, usize), width: usize) -> usize {
    row * width + column
}

#[hip_kernel]
fn own_places(width: usize, offsets: &[usize], x: &[f32], y: &mut [f32], pairs: &mut [Pair]) {
    let i = gpu::index();
    y[i] += x[i];
    y[i / width * width + i % width] *= 2.0;
    y[offsets[0] + i] += 1.0;
    pairs[i] *= Pair { a: 1, b: 2 };
    for k in gpu::grid_stride(y.len()) {
        y[k] = y[k] + x[k];
    }
    let mut sums = [0.0; 4];
    for (sum, (x, y)) in sums.iter_mut().zip(x.iter().zip(&mut y[i * 4..][..4])) {
        *sum += *x;
        *y -= *x;
    }
    let mut next = i;
    while next < y.len() {
        y[next] += sums[next % 4];
        next += gpu::grid_threads();
    }
    let tile = gpu::shared::<[f32; 256]>();
    tile[gpu::thread_rank()] += 1.0;
    if gpu::thread_rank() != 0 {
        return;
    }
    y[gpu::block_idx().x] += tile[0];
    if i == 0 {
        y[0] /= 3.0;
    }
}

#[hip_kernel]
fn image(width: usize, y: &mut [f32], columns: &mut [f32]) {
    let at = gpu::index_2d();
    y[place_of(at, width)] += 1.0;
    columns[at.0] += y[place_of(at, width)]; // atomic
}

#[hip_kernel]
fn collisions(width: usize, y: &mut [u32]) {
    let i = gpu::index();
    let row = i / width;
    let column = i - row * width;
    y[row * (width + 1) + column] += 1;
    y[y.len() - 1 - i] += 1;
    y[column] += 1; // atomic
    y[i - i % 4] += 1; // atomic
    y[i.wrapping_sub(gpu::block_idx().x * gpu::block_dim().x)] += 1; // atomic
    y[row + column] += 1; // atomic
    for k in 0..3 {
        y[i * 3 + k] += 1;
        y[k * width + i] += 1;
        y[i + k] += 1; // atomic
    }
    for k in i..i + 3 {
        y[k] += 1; // atomic
    }
    (0..3).map(|k| i * 3 + k).for_each(|k| y[k] += 1);
    (0..3).map(|k| i / 2 + k).for_each(|k| y[k] += 1); // atomic
    for (k, weight) in [1, 2, 1].into_iter().enumerate() {
        y[i + k] += weight; // atomic
        y[i * 3 + k] += weight;
    }
    for offset in [0, 1, 2] {
        y[i + offset] += 1; // atomic
        y[i..][offset] += 1; // atomic
        y[i + [0, 2, 5][offset]] += 1; // atomic
    }
    for each in &mut y[i..i + 3] {
        *each += 1; // atomic
    }
    for (each, weight) in y[i..].iter_mut().zip([1, 2, 1]) {
        *each += weight; // atomic
    }
    y.iter_mut().skip(i).take(3).for_each(|each| *each += 1); // atomic
    y.iter_mut().skip(i).step_by(gpu::grid_threads()).for_each(|each| *each += 1);
    (i..i + 6).step_by(2).for_each(|k| y[k] += 1); // atomic
    (i..i + 3).rev().for_each(|k| y[k] += 1); // atomic
    (i..width).step_by(gpu::grid_threads()).for_each(|k| y[k] += 1);
    if let Some(row) = y.chunks_exact_mut(width).nth(i) {
        row.iter_mut().for_each(|each| *each += 1);
    }
    let mut count = 0;
    let mut near = i;
    let mut far = i * 3;
    while count < 3 {
        y[i + count] += 1; // atomic
        y[near] += 1; // atomic
        y[far] += 1;
        count += 1;
        near += 1;
        far += 1;
    }
    // Many threads pass each of these tests.
    if y.get(i).is_some() {
        y[0] += 1; // atomic
    }
    if let Some(before) = i.checked_sub(1) {
        y[1] += 1; // atomic
        y[before] += 1;
    }
    if (2..width).contains(&i) && i.is_multiple_of(2) {
        y[i / 4] += 1; // atomic
    }
    for (_, is_on) in [(i, width > 0)] {
        if is_on {
            y[2] += 1; // atomic
        }
    }
}

fn only_shared_places_are_atomic() -> Outcome {
    let mut found = Vec::new();
    let kernels = [
        tally_all::kernel(),
        with_calls::kernel(),
        narrow::kernel(),
        own_places::kernel(),
        image::kernel(),
        collisions::kernel(),
    ];
    for kernel in kernels {
        found.extend(Kernel::atomic_assignments(&kernel, &target("gfx90a"))?.into_iter().map(|at| at.line as usize));
    }
    found.sort();
    let marked = include_str!("updates.rs").lines().enumerate().filter(|(_, line)| line.ends_with("; // atomic"));
    assert_eq!(found, Vec::from_iter(marked.map(|(index, _)| index + 1)));
    Ok(())
}

#[hip_device]
fn one(_: &mut Pair) -> u32 {
    1
}

#[hip_kernel]
fn in_steps<const WHICH: u32>(wide: &mut [u128], pairs: &mut [Pair]) {
    match WHICH {
        0 => wide[0] += 1,
        1 => pairs[0] *= Pair { a: 2, b: 3 },
        2 => pairs[0].a = pairs[0].a + one(&mut pairs[1]),
        4 => (pairs[1].a, pairs[1].b) = (pairs[1].a + 2, pairs[1].b * 3),
        _ => pairs[gpu::thread_rank()] *= Pair { a: 2, b: 3 },
    }
}

fn what_cannot_be_atomic_is_refused(stream: &Stream) -> Outcome {
    let mut wide = stream.zeros(1)?;
    let mut pairs = stream.upload(&[Pair { a: 1, b: 1 }; 2])?;
    for (launch, threads) in [
        (in_steps::<0> as fn(_, &mut _, &mut _) -> _, 1),
        (in_steps::<1>, 1),
        (in_steps::<2>, 1),
        (in_steps::<3>, 2),
        (in_steps::<4>, 1),
    ] {
        let words = ["updates.rs:", "cannot be atomic", "gpu::atomic_add"];
        fails(launch(stream.grid(2).block(threads), &mut wide, &mut pairs), InvalidLaunch, &words);
        launch(stream.grid(1).block(threads), &mut wide, &mut pairs)?;
    }
    assert_eq!((wide.to_vec()?, pairs.to_vec()?), (vec![1], vec![Pair { a: 12, b: 4 }, Pair { a: 5, b: 6 }]));
    Ok(())
}

#[hip_kernel]
fn double<const ASKS: u32>(y: &mut [u32]) {
    let thread = gpu::thread_idx();
    let i = match ASKS {
        0 => gpu::index(),
        1 => gpu::index_2d().0,
        2 => thread.x + 4 * thread.y,
        3 => gpu::thread_rank(),
        _ => place_of(gpu::index_2d(), 4),
    };
    y[i] *= 2;
}

fn a_launch_that_would_repeat_work_is_refused(stream: &Stream) -> Outcome {
    type Launcher = fn(hipkern::Launch, &mut Buffer<u32>) -> hipkern::Result<()>;
    let shapes = [((1, 1), (8, 1, 1)), ((1, 1), (4, 2, 1)), ((1, 2), (4, 1, 1)), ((1, 1), (4, 1, 2))];
    let kernels: [(Launcher, [&str; 4]); 5] = [
        (|launch, y| double::<0>(launch, y), ["", "threads along y", "blocks along y", "threads along z"]),
        (|launch, y| double::<1>(launch, y), ["", "threads along y", "blocks along y", "threads along z"]),
        (|launch, y| double::<2>(launch, y), ["", "", "blocks along y", "threads along z"]),
        (|launch, y| double::<3>(launch, y), ["", "", "blocks along y", ""]),
        (|launch, y| double::<4>(launch, y), ["", "", "", "threads along z"]),
    ];
    for (launch, refusals) in kernels {
        for ((grid, block), refusal) in shapes.into_iter().zip(refusals) {
            let mut y = stream.upload(&[1; 8])?;
            match launch(stream.grid(grid).block(block), &mut y) {
                result if refusal.is_empty() => assert_eq!(result.and(y.to_vec())?, [2; 8]),
                result => drop(fails(result, InvalidLaunch, &[refusal, "launch along x alone"])),
            }
        }
    }
    Ok(())
}
