//! Arguments that only a Rust body can take, and a user's own index.

use std::ops::{Index, IndexMut};

use hipkern::ErrorKind::{Fault, InvalidInput};
use hipkern::prelude::*;

use crate::support::{Outcome, POISON, Trial, device_tests, fails, integers};

pub fn tests() -> impl Iterator<Item = Trial> {
    device_tests![
        references_to_one_value,
        arrays_and_structs_of_slices,
        enums_with_fields,
        an_index_of_the_users,
        tuples_are_shuffled,
        views_are_cast_and_split,
        a_fault_says_who_what_and_where,
    ]
}

#[hip_kernel]
fn scaled_sum(alpha: &u32, x: &[u32], total: &mut u32) {
    if let Some(x) = x.get(gpu::index()) {
        *total += x * alpha;
    }
}

fn references_to_one_value(stream: &Stream) -> Outcome {
    let x = integers(1, 777);
    let alphas = stream.upload(&[POISON, 3])?;
    let on_device = stream.upload(&x)?;
    let mut total = stream.zeros(1)?;
    scaled_sum(stream.over(x.len()), &alphas.view(1..)?, &on_device, &mut total)?;
    assert_eq!(total.to_vec()?, [x.iter().fold(0u32, |all, x| all.wrapping_add(x.wrapping_mul(3)))]);
    for wrong in [alphas.view(..)?, alphas.view(..0)?] {
        fails(scaled_sum(stream.over(1), &wrong, &on_device, &mut total), InvalidInput, &["`alpha`", "one value"]);
    }
    Ok(())
}

#[hip_device(host = HostParticles)]
struct Particles<'a, T> {
    velocity: [&'a [T]; 2],
    step: T,
    position: &'a mut [T],
    drift: Option<&'a [T]>,
}

#[hip_kernel]
fn advance<T: Int>(first: u8, all: Particles<'_, T>, copies: [&mut [T]; 2], last: &T) {
    let i = gpu::index() + usize::from(first);
    if i < all.position.len() {
        all.position[i] +=
            all.step * (all.velocity[0][i] ^ all.velocity[1][i]) + all.drift.map_or(*last, |drift| drift[i]);
        copies[i % 2][i] = all.position[i];
    }
}

fn arrays_and_structs_of_slices(stream: &Stream) -> Outcome {
    let [u, v] = [integers(1, 301), integers(2, 301)];
    let [on_u, on_v, last] = [stream.upload(&u)?, stream.upload(&v)?, stream.upload(&[9])?];
    let [mut position, mut even, mut odd] = [stream.zeros(301)?, stream.zeros(301)?, stream.zeros(301)?];
    let all = HostParticles { velocity: [&on_u, &on_v.view(..)?], step: 5, position: &mut position, drift: None };
    advance::<u32>(stream.over(300), 1, all, [&mut even, &mut odd], &last)?;
    let moved = |i: usize| if i == 0 { 0 } else { (u[i] ^ v[i]).wrapping_mul(5).wrapping_add(9) };
    assert_eq!(position.to_vec()?, Vec::from_iter((0..301).map(moved)));
    assert_eq!(odd.to_vec()?, Vec::from_iter((0..301).map(|i| moved(i) * (i as u32 % 2))));
    Ok(())
}

macro_rules! samplings {
    ($($name:ident $repr:meta),*) => {$(
        #[derive(Clone, Copy, DeviceType)]
        #[$repr]
        enum $name {
            Greedy,
            Top { few: u8, weight: f64 },
            Pair(bool, u16),
        }

        #[hip_device]
        impl $name {
            fn code(self) -> u32 {
                match self {
                    Self::Greedy => 1,
                    Self::Top { few, weight } => u32::from(few) + weight as u32,
                    Self::Pair(is_set, number) => u32::from(is_set) << 20 | u32::from(number),
                }
            }
        }
    )*};
}
samplings!(InC repr(C), InByte repr(u8), InBoth repr(C, u16));

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Settings {
    first: u8,
    all: [InBoth; 2],
}

#[hip_kernel(block = 1)]
fn sample(a: InC, b: InByte, settings: Settings, out: &mut [u32]) {
    out.copy_from_slice(&[a.code(), b.code(), settings.first.into(), settings.all[0].code(), settings.all[1].code()]);
}

fn enums_with_fields(stream: &Stream) -> Outcome {
    let settings = Settings { first: 7, all: [InBoth::Pair(true, 300), InBoth::Top { few: 2, weight: 40.0 }] };
    let cases = [
        (InC::Greedy, InByte::Top { few: 200, weight: 1e3 }),
        (InC::Top { few: 3, weight: 50.0 }, InByte::Pair(true, 9)),
        (InC::Pair(false, 65535), InByte::Greedy),
    ];
    for (a, b) in cases {
        let mut out = stream.upload(&[POISON; 5])?;
        sample(stream.grid(1), a, b, settings, &mut out)?;
        assert_eq!(out.to_vec()?, [a.code(), b.code(), 7, 1 << 20 | 300, 42]);
    }
    Ok(())
}

#[hip_device]
struct Grid<'a> {
    cells: &'a mut [[u32; 2]],
    width: usize,
}

#[hip_device]
impl Index<(usize, usize)> for Grid<'_> {
    type Output = [u32; 2];

    fn index(&self, (row, column): (usize, usize)) -> &Self::Output {
        &self.cells[row * self.width + column]
    }
}

#[hip_device]
impl IndexMut<(usize, usize)> for Grid<'_> {
    fn index_mut(&mut self, (row, column): (usize, usize)) -> &mut Self::Output {
        &mut self.cells[row * self.width + column]
    }
}

#[hip_kernel(block = (3, 2))]
fn mark(cells: &mut [[u32; 2]]) {
    let (x, y) = gpu::index_2d();
    let grid = &mut Grid { cells, width: 3 };
    grid[(y, x)] = [x as u32, 1];
    grid[(y, x)].swap(0, 1);
    grid[(y, x)][1] += 10 * grid[(y, x)][0];
    grid[(2, 0)][0] += 1;
}

fn an_index_of_the_users(stream: &Stream) -> Outcome {
    let mut cells = stream.zeros(7)?;
    mark(stream.grid(1), &mut cells)?;
    assert_eq!(cells.to_vec()?, [[1, 10], [1, 11], [1, 12], [1, 10], [1, 11], [1, 12], [6, 0]]);
    Ok(())
}

#[hip_kernel(block = 32)]
fn arg_max(x: &[u32], out: &mut [u32]) {
    let mut best = (x[gpu::index()] as f32, Some(gpu::index() as u8));
    for step in [16, 8, 4, 2, 1] {
        let other = gpu::shuffle_xor(best, step);
        if other > best {
            best = other;
        }
    }
    out[gpu::index()] = best.1.unwrap().into();
}

fn tuples_are_shuffled(stream: &Stream) -> Outcome {
    let x = Vec::from_iter(integers(5, 32).iter().map(|x| x % 1000));
    let mut out = stream.upload(&[POISON; 32])?;
    arg_max(stream.grid(1), &stream.upload(&x)?, &mut out)?;
    assert_eq!(out.to_vec()?, [(0..32).max_by_key(|i| x[*i as usize]).unwrap(); 32]);
    Ok(())
}

fn views_are_cast_and_split(stream: &Stream) -> Outcome {
    let mut bytes = stream.upload(&[1u8, 0, 2, 0, 3, 0, 4])?;
    let (even, tail) = bytes.split_at(6)?;
    assert_eq!((even.cast::<u16>()?.to_vec()?, tail.to_vec()?), (vec![1, 2, 3], vec![4]));
    assert_eq!((&even as &dyn hipkern::DeviceSlice<u8>).len(), 6);
    fails(bytes.cast::<u16>(), InvalidInput, &["7 bytes", "`u16`"]);
    fails(bytes.view(1..)?.cast::<u16>(), InvalidInput, &["multiple of 2"]);
    fails(bytes.split_at(8), InvalidInput, &["not inside 7"]);
    stream.fill(&mut bytes.view_mut(2..6)?.cast_mut::<u16>()?, 0x0908)?;
    assert_eq!(bytes.to_vec()?, [1, 0, 8, 9, 8, 9, 4]);
    Ok(())
}

#[hip_device]
#[track_caller]
fn element(x: &[i32], at: usize) -> i32 {
    x[at]
}

#[hip_kernel]
fn picky(x: &[i32], at: usize, out: &mut [i32]) {
    if gpu::index_3d() == (47, 8, 1) {
        out[0] = element(x, at);
        assert_eq!(x[0] as i8, -3, "the first");
    }
}
const LINE_OF_CALL: u32 = line!() - 4;

fn a_fault_says_who_what_and_where(stream: &Stream) -> Outcome {
    let x = stream.upload(&[-7, 0])?;
    let who = "in thread (7, 3, 1) of block (2, 1, 0)";
    for (at, line, what) in [(2, LINE_OF_CALL, "the index is 2"), (1, LINE_OF_CALL + 1, "-7 on the left and -3 on")] {
        let mut out = stream.zeros(1)?;
        picky(stream.grid((3, 2)).block((20, 5, 2)), &x, at, &mut out)?;
        fails(out.to_vec(), Fault, &[&format!("arguments.rs:{line}:"), who, what]);
    }
    Ok(())
}
