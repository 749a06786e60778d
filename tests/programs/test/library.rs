//! What every program can use. Above all it has the log, which is a program's output.

#![allow(dead_code, unused_imports, reason = "a few programs use only a part")]

pub use std::cmp::Ordering;
pub use std::{array, cmp, mem, ops};

pub use hipkern::prelude::*;

/// How many notes a log keeps. Later ones only go into its hash.
pub const KEPT: usize = 127;

/// The count of notes and their hash, then the number and the digest of each.
pub type Log = [[u64; 2]; KEPT + 1];

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
pub struct Pair<T> {
    pub first: T,
    pub second: T,
}

#[hip_device]
fn mix(hash: u64, word: u64) -> u64 {
    (hash.rotate_left(29) ^ word).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

#[hip_device]
pub fn start(input: [u64; 3], log: &mut Log) {
    log[0] = [0, digest(input)];
}

/// Logs `value` under `number`, which names this call in the program's text.
#[hip_device]
pub fn note<T: Digest>(number: u64, value: T, log: &mut Log) -> T {
    let [count, hash] = log[0];
    let word = digest(value);
    log[0] = [count + 1, mix(mix(hash, number), word)];
    if count < KEPT as u64 {
        log[count as usize + 1] = [number, word];
    }
    value
}

/// A random number that follows from the input, the notes so far and `salt`.
#[hip_device]
pub fn luck(salt: u64, log: &Log) -> u64 {
    mix(mix(log[0][1], salt), 0).rotate_left(32)
}

#[hip_device]
pub fn bump<T: Int>(x: &mut T) -> T {
    *x = x.wrapping_mul(T::wrap(5)).wrapping_add(T::ONE);
    *x
}

#[hip_device]
pub fn scramble<T: Int>(x: T) -> T {
    x.rotate_left(3) ^ T::ONE
}

#[hip_device]
pub fn once<A: Digest, R: Digest>(value: A, f: impl FnOnce(A) -> R) -> R {
    f(value)
}

#[hip_device]
pub fn twice<T: Digest>(value: T, f: impl Fn(T) -> T) -> T {
    f(f(value))
}

#[hip_device]
pub fn rounds<T: Digest, F: FnMut(usize, T) -> T>(count: usize, mut value: T, mut f: F) -> T {
    for round in 0..count % 4 {
        value = f(round, value);
    }
    value
}

/// It passes its closures on, within one of its own.
#[hip_device]
pub fn compose<A: Digest, R: Digest>(value: A, mut first: impl FnMut(&mut A), second: impl FnOnce(&A) -> R) -> R {
    once(value, |mut value| {
        first(&mut value);
        first(&mut value);
        second(&value)
    })
}

/// Its indices wrap around, and each use of `IndexMut` turns it by one.
#[hip_device]
pub struct Ring<'a, T> {
    pub all: &'a mut [T],
    pub turn: usize,
}

#[hip_device]
impl<T: Digest> ops::Index<usize> for Ring<'_, T> {
    type Output = T;

    fn index(&self, at: usize) -> &T {
        &self.all[(at + self.turn) % self.all.len()]
    }
}

#[hip_device]
impl<T: Digest> ops::IndexMut<usize> for Ring<'_, T> {
    fn index_mut(&mut self, at: usize) -> &mut T {
        self.turn += 1;
        &mut self.all[(at + self.turn) % self.all.len()]
    }
}

#[hip_device]
pub fn digest<T: Digest>(value: T) -> u64 {
    T::digest(value)
}

/// A word that depends on all of a value. That of a number of up to 64 bits is the number.
///
/// A generic `impl` must know that its parameters are types of the device, and no public bound covers them all.
#[hip_device]
pub trait Digest: Copy + hipkern::__private::rust::Value {
    fn digest(self) -> u64;
}

macro_rules! digests {
    ($([$($generics:tt)*] $ty:ty => |$value:pat_param| $word:expr;)*) => {$(
        #[hip_device]
        impl<$($generics)*> Digest for $ty {
            fn digest(self) -> u64 {
                let $value = self;
                $word
            }
        }
    )*};
    ($($ty:ty)*) => { digests! { $([] $ty => |x| x as u64;)* } };
}

digests!(bool u8 i8 u16 i16 u32 i32 i64 usize isize);

// Rust leaves open which NaN an operation gives.
digests! {
    [] u64 => |x| x;
    [] u128 => |x| mix((x >> 64) as u64, x as u64);
    [] i128 => |x| digest(x as u128);
    [] f32 => |x| if x.is_nan() { u64::MAX } else { x.to_bits() as u64 };
    [] f64 => |x| if x.is_nan() { u64::MAX } else { x.to_bits() };
    [A: Digest] (A,) => |(a,)| digest(a);
    [A: Digest, B: Digest] (A, B) => |(a, b)| mix(digest(a), digest(b));
    [A: Digest, B: Digest, C: Digest] (A, B, C) => |(a, b, c)| mix(digest((a, b)), digest(c));
    [T: Int + Digest] Pair<T> => |pair| digest((pair.first, pair.second));
    [T: Digest] Option<T> => |option| if let Some(value) = option { mix(1, digest(value)) } else { 0 };
    [] Ordering => |ordering| ordering as u64;
    [T: Digest, E: Digest] Result<T, E> => |result| match result {
        Ok(value) => mix(1, digest(value)),
        Err(error) => mix(2, digest(error)),
    };
    [T: Digest] &T => |reference| digest(*reference);
    [T: Digest, const N: usize] [T; N] => |array| digest(&array[..]);
    [T: Digest] &[T] => |slice| {
        let mut hash = slice.len() as u64;
        for element in slice {
            hash = mix(hash, digest(*element));
        }
        hash
    };
}
