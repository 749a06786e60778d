//! The standard library's functions, and its methods that are not about arithmetic.

use std::array::from_fn;
use std::cmp::max;
use std::mem::{replace, swap};
use std::{cmp, mem};

use hipkern::prelude::*;

use crate::differential::cases;
use crate::support::Trial;

pub fn tests() -> Vec<Trial> {
    cases! { functions: 7; imported: 3; bytes: 4; bounds: 5; parts: 4; }
}

#[derive(Clone, Copy, Default, DeviceType)]
#[repr(C)]
struct Zeros {
    count: u16,
    values: [u64; 2],
}

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Seven(u64);

impl Default for Seven {
    fn default() -> Self {
        Self(7)
    }
}

#[hip_device]
fn zero<T: Default>() -> T {
    T::default()
}

/// It has the name of one of the standard library's.
#[hip_device]
fn min(a: u64, b: u64) -> u64 {
    a ^ b
}

#[hip_device]
fn imported(mut a: u64, mut b: u64, c: u64) -> [u64; 3] {
    swap(&mut a, &mut b);
    let old = replace(&mut a, c);
    from_fn(|at| [max(a, b), min(old, c), [a, b].into_iter().fold(old, max)][at])
}

#[hip_device]
fn functions(mut a: u64, b: u64, c: u64) -> [u64; 7] {
    let mut zeros = Zeros { count: b as u16, ..Default::default() };
    mem::swap(&mut a, &mut zeros.values[1]);
    let old = std::mem::replace(&mut zeros.values[0], c);
    let (first, second) = ([a, b], [c]);
    let (mut long, mut short) = (&first[..], &second[..]);
    core::mem::swap(&mut long, &mut short);
    [
        a + old + u64::from(zeros.count),
        zeros.values[0] ^ zeros.values[1],
        cmp::min(b as i64, c as i64) as u64,
        cmp::max(b as u8, c as u8).into(),
        Seven::default().0 + zero::<u64>(),
        (size_of::<Zeros>() * 100 + mem::align_of::<u16>()) as u64,
        long[0] + short.len() as u64,
    ]
}

#[hip_device]
fn bytes(a: u64, b: u64, c: u64) -> [u64; 4] {
    let (mut all, [low, high]) = (a.to_le_bytes(), (b as i16).to_ne_bytes());
    all[c as usize % 8..].reverse();
    let half = f16::from_ne_bytes([high & 0x3f, low]);
    let single = f32::from_le_bytes([low, high, 0x80, 0x3f]);
    [u64::from_le_bytes(all), half.to_bits().into(), single.to_bits().into(), single.to_le_bytes()[1].into()]
}

#[hip_device]
fn bounds(a: u64, b: u64, c: u64) -> [u64; 5] {
    [
        (a..b).contains(&c) as u64,
        (a as i8..=b as i8).contains(&(c as i8)) as u64,
        (-1.0..=1.5).contains(&f64::from_bits(a)) as u64,
        a.wrapping_add_signed(b as i64) ^ a.checked_add_signed(b as i64).unwrap_or(c),
        (a as u8).checked_add_signed(b as i8).unwrap_or(c as u8).into(),
    ]
}

#[hip_device]
fn parts(a: u64, b: u64, c: u64) -> [u64; 4] {
    let (few, some, all, mut sums) = (a as usize % 7, b as usize % 7, [a, b, c, 4, 5], [0; 4]);
    for x in all.iter().skip(few).take(some) {
        sums[0] = sums[0] * 3 + x;
    }
    for (i, x) in all.iter().enumerate().take(few).skip(some).rev() {
        sums[1] = sums[1] * 3 + x * i as u64;
    }
    for i in (a..=b).take(some).step_by(2) {
        sums[2] = sums[2] * 3 + i;
    }
    let slice = &all[..];
    for i in (0..5).skip(c as usize) {
        sums[3] = sums[3] * 3 + slice[i];
    }
    sums
}
