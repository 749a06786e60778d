//! Closures, and functions as values, against rustc.

#![allow(
    clippy::redundant_closure_call,
    clippy::needless_borrows_for_generic_args,
    clippy::unnecessary_fold,
    reason = "under test"
)]

use std::ops::{Add, Mul, Neg};

use hipkern::ErrorKind::InvalidInput;
use hipkern::prelude::*;

use crate::differential::cases;
use crate::support::{Outcome, Trial, fails, target, tests};

pub fn tests() -> Vec<Trial> {
    let mut all: Vec<Trial> = cases! {
        captures: 6;
        moves: 8;
        exits: 5;
        passed_to_helpers: 8;
        paths: 7;
        paths_of_traits: 8;
        nested: 4;
    };
    all.extend(tests![Nothing: what_would_differ_is_refused]);
    all
}

#[hip_device]
fn captures(a: u64, b: u64, c: u64) -> [u64; 6] {
    let mut total = a;
    let mut table = [a, b, c];
    let scaled = |x: u64| x * b;
    let mut add = |x| {
        total += scaled(x);
        total
    };
    let sum = add(1) ^ add(c) << 1;
    let mut put = |(at, value): (usize, u64), _| table[at % 3] ^= value;
    put((a as usize, 7), ());
    put((b as usize, c), ());
    let pick = |at: u64| &table[at as usize % 3];
    let first = |all: &[u64]| all[0];
    let a = a ^ b;
    let hides = |x: u64| x + a;
    [total, sum, *pick(c), first(&table), twice(1, hides), (|x: u8| x as u64)(200)]
}

#[hip_device]
fn moves(a: u64, b: u64, c: u64) -> [u64; 8] {
    let mut count = a;
    let mut next = move || {
        count += b;
        count
    };
    count ^= c;
    let first = next();
    let mut copy = next;
    let second = next() + next();
    let through = &mut copy;
    let third = through();
    let mut wrapped = move || next() * 2;
    let once = move || {
        count += 1;
        count + {
            count *= 3;
            count
        }
    };
    [count, first, second, third, copy(), wrapped() + wrapped(), next(), call_once(once)]
}

#[hip_device]
fn exits(a: u64, b: u64, c: u64) -> [u64; 5] {
    let clamp = |x: u64| {
        if x > b {
            return b;
        }
        for i in 0..4 {
            if x >> i & 3 == 1 {
                return i;
            }
        }
        x
    };
    let both = |x: u64, y: u64| Some(x.checked_add(y)? ^ y.checked_sub(x)?);
    let checked = |x: u64| -> Result<u64, u8> { Ok(u8::try_from(x).map_err(|_| 3u8)? as u64 + 1) };
    let mut seen = 0;
    let mut note = |x: u64| {
        if x & 1 == 0 {
            return;
        }
        seen += x;
    };
    for x in [a, b, c] {
        note(x);
    }
    [clamp(a), clamp(c), both(a, b).unwrap_or(5), checked(c).unwrap_or_else(|error| error.into()), seen]
}

#[hip_device]
fn twice<T>(x: T, f: impl Fn(T) -> T) -> T {
    f(f(x))
}

#[hip_device]
fn each<F: FnMut(usize, &u64)>(all: &[u64], mut f: F) {
    for (i, x) in all.iter().enumerate() {
        f(i, x);
    }
}

#[hip_device]
fn call_once<F>(f: F) -> u64
where
    F: FnOnce() -> u64,
{
    f()
}

#[hip_device]
fn from_the_start(mut f: impl FnMut() -> u64 + Copy) -> u64 {
    let copy = f;
    f() ^ f() << 1 ^ call_once(copy) << 2
}

#[hip_device]
fn lent(f: &mut impl FnMut(u64), g: &impl Fn(u64) -> u64) {
    f(twice(1, g));
}

#[hip_device]
fn total(all: impl Iterator<Item = u64>, scale: impl Int) -> u64 {
    all.sum::<u64>() * scale.as_u64()
}

#[hip_device]
fn passed_to_helpers(a: u64, b: u64, c: u64) -> [u64; 8] {
    let mut hash = 0;
    each(&[a, b, c], |i, x| hash = hash * 31 + (x << i));
    let mut count = a;
    let counter = move || {
        count += c;
        count
    };
    let mut last = 0;
    lent(&mut |x| last = x, &|x| x + b);
    let square = |x: u64| x * x;
    [
        twice(a, |x| x * b + 1),
        twice(a as u8, |x| x.rotate_left(3)).into(),
        hash,
        from_the_start(counter),
        from_the_start(counter),
        last,
        twice(c, &square) + square(2),
        total((0..a & 7).map(square), b as u8),
    ]
}

#[hip_device]
fn halve<T: Int>(x: T) -> T {
    x >> 1
}

#[allow(non_upper_case_globals)]
const lower_case: u64 = 9;

#[hip_device]
fn paths(a: u64, b: u64, c: u64) -> [u64; 7] {
    let f = halve::<u64>;
    [
        twice(a, halve),
        f(b),
        twice(c, u64::reverse_bits) ^ twice(a, self::halve),
        [a, b, c].into_iter().fold(3, u64::wrapping_mul),
        [a, b].map(Some)[1].map(u64::count_ones).map_or(0, u64::from),
        [a, b, c].into_iter().reduce(std::cmp::max).unwrap(),
        a + lower_case,
    ]
}

#[hip_device]
#[derive(Clone, Copy)]
struct Pair(u64, u64);

#[hip_device]
impl Add for Pair {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Pair(self.0 + other.1, self.1 ^ other.0)
    }
}

#[hip_device]
impl Mul<u64> for Pair {
    type Output = u64;

    fn mul(self, by: u64) -> u64 {
        self.0 * by + self.1
    }
}

#[hip_device]
impl Mul for Pair {
    type Output = u64;

    fn mul(self, other: Self) -> u64 {
        self.0 * other.1
    }
}

#[hip_device]
fn paths_of_traits(a: u64, b: u64, c: u64) -> [u64; 8] {
    let pairs = [Pair(a, b), Pair(b, c), Pair(c, 1)];
    let all = [a, b, c];
    [
        pairs.into_iter().fold(Pair(1, 2), Pair::add) * 3,
        Pair::mul(pairs.into_iter().reduce(Add::add).unwrap(), c) ^ Mul::mul(pairs[0], pairs[1]),
        all.iter().fold(1, Mul::mul),
        all.into_iter().reduce(std::ops::BitXor::bitxor).unwrap(),
        [a as i8].map(Neg::neg)[0] as u64 ^ <u64 as Add>::add(b, c),
        all.into_iter().fold(7, Ord::max),
        all.into_iter().min_by(Ord::cmp).unwrap(),
        [a as u8, b as u8].iter().map(Clone::clone).map(Into::into).fold(0, |sum, each: u64| sum + each),
    ]
}

#[hip_device]
fn nested(a: u64, b: u64, c: u64) -> [u64; 4] {
    let adder = |x: u64| move |y: u64| x * 3 + y;
    let add_a = adder(a);
    let add_b = adder(b);
    let early = |x: u64| {
        let doubled = x * 2;
        'made: {
            if x == u64::MAX {
                std::unreachable!();
            }
            break 'made move |y: u64| doubled ^ y;
        }
    };
    let mut sum = 0;
    for i in 0..3 {
        let local = a + i;
        sum += twice(c, |x| twice(x, |y| y * local + i));
    }
    [add_a(1), add_b(add_a(c)), early(a >> 1)(b), sum]
}

#[hip_kernel]
fn refused<const CASE: u32>(x: &[u32], out: &mut [u32]) {
    let mut rest = x;
    let first = || rest[0];
    let adder = |a: u32| move |b: u32| a + b;
    let mut add = adder(1);
    for _ in 0..2 {
        if CASE == 0 {
            out[0] += first();
            rest = &x[1..];
        }
    }
    if CASE == 1 {
        rest = &x[1..];
        out[0] = first();
    } else if CASE == 2 {
        add = adder(2);
    } else if CASE == 3 {
        out[0] = (if x[0] == 0 { adder(1) } else { adder(2) })(3);
    }
    out[1] = add(rest[0]);
}

fn what_would_differ_is_refused() -> Outcome {
    let cases = [
        (refused::kernel::<0>(), "changes while a closure uses that"),
        (refused::kernel::<1>(), "changes while a closure uses that"),
        (refused::kernel::<2>(), "cannot be assigned"),
        (refused::kernel::<3>(), "closures from different calls"),
    ];
    for (kernel, words) in cases {
        fails(kernel.atomic_assignments(&target("cpu")), InvalidInput, &["closures.rs:", words]);
    }
    Ok(refused::kernel::<4>().atomic_assignments(&target("cpu")).map(drop)?)
}
