//! Promotion, the order of evaluation, inference and identity are rustc's.

#![allow(clippy::toplevel_ref_arg, clippy::unnecessary_cast, reason = "these forms are under test")]

use hipkern::ErrorKind::InvalidInput;
use hipkern::prelude::*;

use crate::differential::cases;
use crate::support::{Outcome, Trial, fails, target, tests};

pub fn tests() -> Vec<Trial> {
    cases! {
        promotion: 7;
        receivers: 5;
        inference: 4;
        empty_arrays: 3;
        dead_constants: 2;
        namesakes: 5;
    }
}

pub fn refusals() -> impl Iterator<Item = Trial> {
    tests![Nothing: a_method_that_hides_a_traits_is_refused]
}

const TABLES: (&[u64], &[u64]) = (&[1, 2], &[3, 4, 5]);
const GRID: [[u64; 2]; 2] = [[6, 7], [8, 9]];

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Pair(u64, u64);

#[hip_device]
impl Pair {
    fn second(&self) -> &u64 {
        &self.1
    }
}

type Statics =
    (&'static [&'static [u64]], &'static Option<u64>, &'static u64, &'static [u64], &'static u64, &'static f32);

#[hip_device]
fn statics<const N: u64>() -> Statics {
    let ref third = Pair(N, -(N as i8) as u64).1;
    let _ = third;
    (
        &[TABLES.0, TABLES.1, &[N]],
        &Some(N << 4),
        &(GRID[1][0] * 3 + N / 2),
        &[N; 3][1..],
        Pair(1, N).second(),
        &(1.5 * N as f32),
    )
}

#[hip_device]
fn promotion(a: u64, b: u64, _: u64) -> [u64; 7] {
    let (rows, some, sum, part, field, real) = statics::<5>();
    let mut scratch = [b; 8];
    scratch[a as usize % 8] ^= 1;
    let row = rows[a as usize % 3];
    [
        row[b as usize % row.len()],
        some.unwrap(),
        *sum,
        part[a as usize % 2],
        *field,
        *real as u64,
        scratch[b as usize % 8],
    ]
}

#[hip_device]
fn bump(place: &mut u64) -> u64 {
    *place += 1;
    0
}

#[hip_device]
fn receivers(mut a: u64, mut b: u64, c: u64) -> [u64; 5] {
    let near = &mut a;
    let by_call = near.wrapping_add(bump(near));
    let by_block = near.wrapping_add({
        *near ^= c;
        0
    });
    let far = &mut &mut b;
    let twice = far.wrapping_sub(bump(far));
    let mut all = [c, 1];
    let element = all[0].wrapping_sub(bump(&mut all[0]));
    let late = all[{
        all[1] = 9;
        1
    }];
    [by_call, by_block, twice, element, late]
}

#[hip_device]
fn inference(_: u64, _: u64, _: u64) -> [u64; 4] {
    let mut asserted = 1;
    let mut told = 1;
    let mut named = 1;
    let mut plain = 1;
    for _ in 0..40 {
        asserted *= 2;
        told *= 2;
        named *= 2;
        plain *= 2;
    }
    debug_assert!(asserted > 0u64);
    assert!(asserted > 0, "{} {:named$}", u64::count_ones(told), 0);
    [asserted as u64, told as u64, named as u64, plain as u64]
}

#[hip_device]
fn empty_arrays(a: u64, _: u64, _: u64) -> [u64; 3] {
    let mut nothing = [[0u32; 0]; 4];
    let mut words = [a, 2];
    gpu::store(&mut words[..], 0, [0u64; 0]);
    [gpu::cast_mut::<u32>(&mut nothing).len() as u64, words[0], nothing.len() as u64 + nothing[1].len() as u64]
}

#[hip_device]
#[allow(arithmetic_overflow, unconditional_panic, clippy::absurd_extreme_comparisons)]
fn edge<const N: usize>(i: usize) -> usize {
    if N > 0 { [0, N - 1, 8 / N][i] } else { 7 }
}

#[hip_device]
fn dead_constants(a: u64, _: u64, _: u64) -> [u64; 2] {
    [edge::<0>(a as usize % 3) as u64, edge::<4>(a as usize % 3) as u64]
}

#[hip_device]
trait Step {
    fn step(self, x: u64) -> u64;
}

trait Has {
    type Step: Step + DeviceType + Default;
}

macro_rules! owners {
    ($($owner:ident $by:literal)*) => {$(
        struct $owner;
        const _: () = {
            #[derive(Clone, Copy, Default, DeviceType)]
            #[repr(C)]
            pub struct Local(u8);

            #[hip_device]
            impl Step for Local {
                fn step(self, x: u64) -> u64 {
                    x ^ $by
                }
            }

            impl Has for $owner {
                type Step = Local;
            }
        };
    )*};
}
owners!(One 1 Two 2);

/// The number has a method of this name too.
#[hip_device]
trait Root {
    fn to_le(self) -> u64;
}

#[hip_device]
impl Root for u64 {
    fn to_le(self) -> u64 {
        !self
    }
}

#[hip_device]
fn by_bound<T: Root>(x: T) -> u64 {
    x.to_le()
}

#[hip_device]
fn namesakes(a: u64, _: u64, _: u64) -> [u64; 5] {
    let one = <<One as Has>::Step>::default();
    let two = <<Two as Has>::Step>::default();
    [one.step(a), two.step(a), by_bound(a), Root::to_le(a), <u64 as Root>::to_le(a)]
}

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Wrapper<T>(T);

impl<T> Wrapper<T> {
    fn step(self, _: u64) -> u64 {
        1
    }
}

impl Pair {
    fn step(self, _: u64) -> u64 {
        1
    }
}

#[hip_device]
impl Step for Pair {
    fn step(self, x: u64) -> u64 {
        x
    }
}

#[hip_device]
impl<T: DeviceType> Step for Wrapper<T> {
    fn step(self, x: u64) -> u64 {
        x
    }
}

#[hip_device]
trait Everywhere {
    fn count(self) -> u64;
    fn exp_m1(self) -> u64;
    fn ilog10(self) -> u32;
}

#[hip_device]
impl<T: Int> Everywhere for T {
    fn count(self) -> u64 {
        1
    }

    fn exp_m1(self) -> u64 {
        2
    }

    fn ilog10(self) -> u32 {
        3
    }
}

#[hip_kernel]
fn hidden<const WHICH: u32>(y: &mut [u64]) {
    y[0] = match WHICH {
        0 => Pair(1, 2).step(3),
        1 => Wrapper(1u8).step(3),
        2 => y[1].to_le(),
        3 => y[1].ilog10().into(),
        _ => y[1].count() + y[1].exp_m1(),
    };
}

fn a_method_that_hides_a_traits_is_refused() -> Outcome {
    for kernel in [hidden::kernel::<0>(), hidden::kernel::<1>(), hidden::kernel::<2>(), hidden::kernel::<3>()] {
        fails(kernel.atomic_assignments(&target("cpu")), InvalidInput, &["meaning.rs:", "hides the trait's"]);
    }
    Ok(hidden::kernel::<4>().atomic_assignments(&target("cpu")).map(drop)?)
}
