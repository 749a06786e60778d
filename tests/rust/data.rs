//! Structs, enums, references, constants, methods and operators.

#![allow(clippy::all, reason = "odd code is what is under test")]

use std::ops::{Add, AddAssign, Mul, Neg};

use hipkern::prelude::*;
use hipkern::vector::Float4;
use hipkern_test_helpers::{Generator, scramble as renamed};

use crate::differential::cases;
use crate::numbers::bits;
use crate::support::Trial;

pub fn tests() -> Vec<Trial> {
    cases! { structs: 8; operators: 7; enums: 5; references: 10; constants: 8; traits: 5; other_crate: 3; }
}

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Pair<T> {
    first: T,
    #[device_type(name = "other")]
    second: T,
}

#[derive(Clone, Copy, DeviceType)]
#[repr(transparent)]
struct Wrapped(Pair<u32>);

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Record {
    class: u8,
    pairs: [Pair<u64>; 2],
    flag: bool,
}

#[hip_device]
impl<T: Int> Pair<T> {
    const fn new(first: T, second: T) -> Self {
        Self { first, second }
    }

    fn sum(self) -> T {
        self.first + self.second
    }

    fn larger(&mut self) -> &mut T {
        if self.first > self.second { &mut self.first } else { &mut self.second }
    }

    /// The name of a method of numbers, with another meaning.
    fn abs(&self) -> T {
        self.first ^ self.second
    }

    fn convert<U: Int, const BY: u32>(&self) -> Pair<U> {
        Pair::new(U::wrap(self.first.as_u64()) << BY, U::wrap(self.abs().as_u64()))
    }
}

mod other {
    use hipkern::prelude::*;

    /// Its names are those of other things.
    #[derive(Clone, Copy, DeviceType)]
    #[repr(C)]
    pub struct Pair(pub u16, pub u64);

    #[hip_device]
    pub fn structs(a: u64) -> Pair {
        Pair(a as u16, !a)
    }
}

#[hip_device]
fn structs(a: u64, b: u64, c: u64) -> [u64; 8] {
    let mut record = Record { flag: a < b, pairs: [Pair::new(a, b), Pair { second: c, first: 1 }], class: c as u8 };
    let copy = Record { class: 9, ..record };
    *record.pairs[(c % 2) as usize].larger() /= 2;
    let Record { pairs: [Pair { first, .. }, second], class, .. } = record;
    let mut wrapped = Wrapped(record.pairs[0].convert::<u32, 3>());
    wrapped.0.second += 1;
    let other::Pair(low, _) = other::structs(a);
    let vector = Float4 { w: 2.0, ..Float4::new(a as f32, 0.0, 0.0, 0.0) };
    [
        first,
        second.sum() + class as u64,
        copy.pairs[1].abs() + copy.class as u64 + copy.flag as u64,
        wrapped.0.sum() as u64,
        Pair::<u8>::new(a as u8, b as u8).sum() as u64,
        Pair::sum(copy.pairs[0]),
        low as u64 + other::structs(b).1,
        bits(vector.x * vector.w),
    ]
}

#[hip_device]
impl<T: Int> Add for Pair<T> {
    type Output = Self;

    fn add(self, other: Self) -> Self::Output {
        Self::new(self.first + other.second, self.second - other.first)
    }
}

#[hip_device]
impl Mul<&Pair<u64>> for u64 {
    type Output = u64;

    fn mul(self, pair: &Pair<u64>) -> u64 {
        self * pair.first + pair.second
    }
}

#[hip_device]
impl Neg for Pair<u64> {
    type Output = Self;

    fn neg(self) -> Self {
        Self::new(self.second, self.first)
    }
}

#[hip_device]
impl AddAssign<u64> for Pair<u64> {
    fn add_assign(&mut self, by: u64) {
        self.first += by * 2;
    }
}

#[hip_device]
impl PartialEq for Pair<u64> {
    fn eq(&self, other: &Self) -> bool {
        self.first % 3 == other.second % 3
    }
}

#[hip_device]
fn count(counter: &mut u64) -> u64 {
    *counter += 1;
    *counter
}

#[hip_device]
fn operators(a: u64, b: u64, c: u64) -> [u64; 7] {
    let (mut p, q) = (Pair::new(a, b), Pair::new(c, a));
    p += c;
    // Unlike that of numbers, this `+=` evaluates its left side first.
    let (mut both, mut counter) = ([p, q], a);
    both[(count(&mut counter) % 2) as usize] += count(&mut counter);
    [(p + q).first, (-p + q).second, 3 * &p, (p == q) as u64, (q != -p) as u64, both[0].first, both[1].first]
}

#[derive(Clone, Copy, PartialEq, DeviceType)]
#[repr(i8)]
pub enum Mode {
    None = -3,
    Low,
    High = 100,
}

#[hip_device]
impl Mode {
    pub fn weight(self) -> u64 {
        match self {
            Self::None => 0,
            Mode::Low | Mode::High if self == Mode::High => 2,
            _ => 1,
        }
    }
}

#[hip_device]
fn enums(a: u64, b: u64, _: u64) -> [u64; 5] {
    use Mode::High;
    let modes = [Mode::None, Mode::Low, High];
    let (x, y) = (modes[(a % 3) as usize], &modes[(b % 3) as usize]);
    [x as u64, x.weight(), y.weight(), (x != *y) as u64, matches!(y, High) as u64]
}

#[hip_device]
fn total(words: &[u64]) -> u64 {
    let mut total = words.len() as u64;
    for word in words {
        total = total * 3 + word;
    }
    total
}

#[hip_device]
fn read(word: &u64) -> u64 {
    *word
}

#[hip_device]
fn promoted(which: bool) -> &'static [u64] {
    if which { &[1, 2, 1 + 2] } else { &[7; 2] }
}

#[hip_device]
fn references(a: u64, b: u64, c: u64) -> [u64; 10] {
    let mut words = [a, b, c, 4];
    let i = (a % 6) as usize;
    if let Some(word) = words.get_mut(i) {
        *word += 1;
    }
    words.swap(0, i % 4);
    let (mut x, mut y) = (a, b);
    let mut chosen = &mut x;
    if c % 2 == 0 {
        chosen = &mut y;
    }
    *chosen += 1;
    let before = gpu::atomic_add(chosen, 5);
    gpu::atomic_max(chosen, before ^ c);
    let slice: &[u64] = if b % 2 == 0 { &words } else { &words[1..3] };
    let extended = if a > b { &(a - b, 1) } else { &(b - a, 2) };
    let twice = &&x;
    let inner = match slice.get(i..=2) {
        Some(part) => total(part),
        None => 99,
    };
    let ends = slice.first().unwrap() ^ slice.last().copied().unwrap_or(0);
    // SAFETY: the index is below 4.
    let unchecked = unsafe { *words.get_unchecked(i % 4) };
    let mut filled = [[0; 3]; 2];
    filled[i % 2][1..].fill(c);
    [
        x ^ y << 1,
        total(&slice),
        extended.0 + extended.1,
        read(twice) + **twice,
        inner,
        ends,
        unchecked,
        total(&filled[0]),
        total(promoted(a < c)),
        slice[i.min(2)..].is_empty() as u64,
    ]
}

const fn squares() -> [u32; 100] {
    let (mut all, mut i) = ([0; 100], 0);
    while i < 100 {
        all[i] = (i * i) as u32;
        i += 1;
    }
    all
}

const SQUARES: [u32; 100] = squares();
const PRIMES: &[u64] = &[2, 3, 5, 7, 11];
const ORIGIN: Pair<i16> = Pair::new(-5, 6);
const MIXED: (Option<u8>, [f32; 3], f16) = (Some(4), [f32::NEG_INFINITY, f32::NAN, -0.25], f16::PI);
static STATIC: [Mode; 2] = [Mode::High, Mode::None];

#[hip_device]
fn constants(a: u64, b: u64, _: u64) -> [u64; 8] {
    let mut copy = ORIGIN;
    copy.first += a as i16;
    [
        SQUARES[a as usize % SQUARES.len()] as u64,
        PRIMES[(b % 5) as usize] + total(PRIMES),
        copy.sum() as u64 + ORIGIN.abs() as u64,
        MIXED.0.unwrap() as u64,
        bits(MIXED.1[(a % 3) as usize]),
        bits(MIXED.2),
        STATIC[(b % 2) as usize] as u64,
        bits(std::f64::consts::PI * a as f64),
    ]
}

#[hip_device]
trait Digest {
    fn seed() -> u64;
    fn digest(&self, salt: u64) -> u64;
}

#[hip_device]
impl Digest for u32 {
    fn seed() -> u64 {
        32
    }

    fn digest(&self, salt: u64) -> u64 {
        *self as u64 * salt
    }
}

#[hip_device]
impl<T: Int> Digest for Pair<T> {
    fn seed() -> u64 {
        T::BITS as u64
    }

    fn digest(&self, salt: u64) -> u64 {
        self.sum().as_u64() ^ salt
    }
}

#[hip_device]
fn digest_all<T: Digest, const N: usize>(all: [T; N]) -> u64 {
    let mut digest = T::seed() + N as u64;
    for one in &all {
        digest = one.digest(digest);
    }
    digest
}

#[hip_device]
fn traits(a: u64, b: u64, c: u64) -> [u64; 5] {
    let pair = Pair::new(a as i8, b as i8);
    [
        (a as u32).digest(c),
        digest_all([a as u32, b as u32]),
        digest_all([c as u32; 3]),
        digest_all([pair]),
        <Pair<u64> as Digest>::seed(),
    ]
}

#[hip_device]
fn other_crate(a: u64, b: u64, c: u64) -> [u64; 3] {
    let mut generator = Generator::new(c);
    [renamed(&[a, b]), hipkern_test_helpers::scramble(&[a as i16, 1]) as u64, *generator.step() - *generator.step()]
}
