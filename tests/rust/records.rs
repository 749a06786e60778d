//! Structs, enums and traits that live only in bodies, and what the standard library does with values.

#![allow(clippy::op_ref, clippy::unit_cmp, clippy::eq_op, reason = "under test")]
#![allow(clippy::map_flatten, clippy::manual_range_patterns, reason = "under test")]

use std::cmp::Ordering;
use std::marker::PhantomData;

use hipkern::prelude::*;

use crate::differential::cases;
use crate::support::{Outcome, POISON, Trial, device_tests};

pub fn tests() -> Vec<Trial> {
    let mut all: Vec<Trial> = cases! {
        generic_variants_without_fields: 4;
        borrowing: 5;
        variants: 7;
        derived: 10;
        comparisons: 10;
        defaults: 4;
        options: 12;
        outcomes: 8;
        arrays: 8;
        rests: 7;
        repeated_guards: 2;
        capitals: 4;
        characters: 4;
        turns: 5;
    };
    all.extend(device_tests![a_marker_is_a_generic_argument]);
    all
}

#[hip_device]
struct Rows<'a, T> {
    data: &'a mut [T],
    width: usize,
}

#[hip_device]
impl<T: Int> Rows<'_, T> {
    fn row(&mut self, at: usize) -> &mut [T] {
        &mut self.data[at * self.width..][..self.width]
    }

    fn each(&self, mut f: impl FnMut(T)) {
        self.data.iter().for_each(|x| f(*x));
    }
}

#[hip_device]
#[derive(Clone, Copy)]
struct Tagged<T, Unit>(T, PhantomData<Unit>);

#[hip_device]
#[derive(Clone, Copy)]
struct Nothing;

#[hip_device]
fn borrowing(a: u64, b: u64, c: u64) -> [u64; 5] {
    let mut all = [a, b, c, 1];
    let mut rows = Rows { data: &mut all, width: 2 };
    rows.row(a as usize & 1)[1] += b;
    let mut hash = 0;
    rows.each(|x| hash = hash * 3 + x);
    let Rows { data, .. } = rows;
    data[0] ^= 1;
    let tagged: [Tagged<u64, Nothing>; 2] = [Tagged(c, PhantomData); 2];
    [all[0], all[1], all[3], hash, tagged[1].0]
}

#[hip_device]
#[derive(Clone, Copy, PartialEq, PartialOrd, Default)]
enum Shape<T> {
    #[default]
    Empty,
    Line(T),
    Box {
        width: T,
        height: u8,
    },
}

#[hip_device]
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    High = 7,
    Low = -3,
    Next,
}

const SHAPES: [Shape<u64>; 3] = [Shape::Box { width: 4, height: 5 }, Shape::Empty, Shape::Line(6)];
const LINE: Shape<u64> = Shape::Line(1);

#[hip_device]
impl<T: Int> Shape<T> {
    fn of(x: T) -> Self {
        match x.as_u64() % 3 {
            0 => Self::Empty,
            1 => Self::Line(x),
            _ => Shape::Box { height: x.as_u64() as u8 & 4, width: x >> 3 },
        }
    }

    fn area(&self) -> u64 {
        match self {
            Self::Empty => 0,
            Shape::Line(length) => length.as_u64(),
            Self::Box { height: 0, .. } => 1,
            &Self::Box { width, height } => width.as_u64() * height as u64,
        }
    }
}

#[hip_device]
fn level(x: u64) -> Level {
    [Level::High, Level::Low, Level::Next][x as usize % 3]
}

#[hip_device]
fn variants(a: u64, b: u64, c: u64) -> [u64; 7] {
    let mut shape = Shape::of(a);
    if let Shape::Box { width, .. } = &mut shape {
        *width += b;
    }
    let promoted: &'static Shape<u64> = &Shape::Line(8);
    [
        shape.area(),
        SHAPES[b as usize % 3].area(),
        promoted.area() + Shape::<u8>::default().area(),
        matches!(Shape::of(c), LINE).into(),
        level(a) as u64,
        matches!(level(b), Level::Low | Level::Next).into(),
        Shape::of(c as u16).area(),
    ]
}

#[hip_device]
#[derive(Clone, PartialEq, PartialOrd, Default)]
struct Entry {
    rank: u8,
    weight: f32,
    shapes: [Shape<u8>; 2],
}

#[hip_device]
fn entry(x: u64) -> Entry {
    Entry { rank: x as u8 & 1, weight: f32::from_bits(x as u32), shapes: [Shape::of(x as u8); 2] }
}

#[hip_device]
fn code(order: Option<Ordering>) -> u64 {
    order.map_or(9, |order| order as i64 as u64)
}

#[hip_device]
fn derived(a: u64, b: u64, c: u64) -> [u64; 10] {
    let [left, right] = [entry(a), entry(b)];
    let copy = Entry { rank: c as u8 & 1, ..left.clone() };
    [
        (left == right).into(),
        (left != copy).into(),
        (left < right).into(),
        (&left >= &copy).into(),
        code(left.partial_cmp(&right)),
        (Shape::of(a & 15) <= Shape::of(b & 15)).into(),
        (Entry::default() == left).into(),
        code(Some(level(a).cmp(&level(b)))),
        (level(a) > level(c)).into(),
        ((a & 1, Shape::of(c)) == (b & 1, Shape::of(a))).into(),
    ]
}

#[hip_device]
fn comparisons(a: u64, b: u64, c: u64) -> [u64; 10] {
    let [x, y] = [a, b].map(f64::from_bits);
    let all = [a & 1, b & 1, c & 1];
    let order = (a & 3).cmp(&(b & 3)).then_with(|| (b as i8).cmp(&(c as i8))).reverse();
    [
        ((x, a) < (y, c)).into(),
        ((a & 1, x) >= (b & 1, y)).into(),
        ([x, y] == [y, x]).into(),
        (all[..a as usize % 4] < all[b as usize % 4..]).into(),
        (all[..2] == [c & 1, 0]).into(),
        (a.checked_sub(b) > c.checked_sub(a)).into(),
        code(x.partial_cmp(&y)),
        code(Some(x.total_cmp(&y).then((a as f32).total_cmp(&(b as f32))))),
        match order {
            Ordering::Less => 1,
            Ordering::Equal => 2,
            Ordering::Greater => 3,
        },
        u64::from(order.is_le()) + 2 * u64::from(order == Ordering::Equal) + 4 * u64::from(() == ()),
    ]
}

#[hip_device]
trait Activation {
    const SHIFT: u32 = 1;

    fn scale(x: u64) -> u64 {
        x << Self::SHIFT
    }

    fn apply(&self, x: u64) -> u64 {
        Self::scale(x) + 1
    }
}

#[hip_device]
struct Plain;

#[hip_device]
impl Activation for Plain {}

#[hip_device]
struct Steep;

#[hip_device]
impl Activation for Steep {
    const SHIFT: u32 = 4;

    fn apply(&self, x: u64) -> u64 {
        Self::scale(x) ^ 3
    }
}

#[hip_device]
fn through(activation: &impl Activation, x: u64) -> u64 {
    activation.apply(x)
}

#[hip_device]
fn defaults(a: u64, b: u64, c: u64) -> [u64; 4] {
    [through(&Plain, a), through(&Steep, b), Steep::scale(c) + Steep.apply(1), Activation::apply(&Plain, c)]
}

#[hip_kernel(block = 1)]
fn activate<A: Activation>(x: u32, out: &mut [u32]) {
    out[0] = A::scale(x.into()) as u32;
}

fn a_marker_is_a_generic_argument(stream: &Stream) -> Outcome {
    let mut out = stream.upload(&[POISON])?;
    activate::<Plain>(stream.grid(1), 3, &mut out)?;
    assert_eq!(out.to_vec()?, [6]);
    activate::<Steep>(stream.grid(1), 3, &mut out)?;
    assert_eq!(out.to_vec()?, [48]);
    Ok(())
}

#[hip_device]
fn options(a: u64, b: u64, c: u64) -> [u64; 12] {
    let mut calls = 0;
    let mut count = |x: u64| {
        calls = calls * 3 + (x & 1) + 1;
        x
    };
    let x = (a & 1 == 0).then(|| count(a));
    let y = (b & 2 == 0).then_some(b);
    let mut z = x.xor(y);
    if let Some(inner) = z.as_mut() {
        *inner += 1;
    }
    let taken = if c & 1 == 0 { z.take() } else { z.replace(c) };
    [
        x.map(|x| count(x) + 1).unwrap_or_else(|| count(2)),
        x.map_or_else(|| 3, |x| x ^ c),
        x.and(y).or(Some(c)).expect("there is one"),
        x.and_then(|x| x.checked_add(c)).or_else(|| y.filter(|y| count(*y) > c)).unwrap_or_default(),
        x.zip(y).map_or(4, |(x, y)| x - y),
        u64::from(x.is_some_and(|x| x > c)) + 2 * u64::from(y.is_none_or(|y| y > c)) + 4 * u64::from(z.is_none()),
        taken.as_ref().copied().unwrap_or(5),
        z.as_ref().cloned().unwrap_or(6),
        x.map(|x| x.checked_sub(b)).flatten().unwrap_or(7),
        x.ok_or(8).unwrap_or_else(|error| error),
        y.ok_or_else(|| count(9)).err().unwrap_or(10),
        calls,
    ]
}

#[hip_device]
#[derive(Clone, Copy, Debug, PartialEq)]
enum Problem {
    Odd,
    Large(u64),
}

#[hip_device]
fn half_of(x: u64) -> Result<u32, Problem> {
    if x & 1 == 1 {
        return Err(Problem::Odd);
    }
    (x / 2).try_into().map_err(|_| Problem::Large(x))
}

#[hip_device]
fn quarter_of(x: u64) -> Result<(u32, u32), Problem> {
    let half = half_of(x)?;
    Ok((half, half_of(half.into())?))
}

#[hip_device]
fn outcomes(a: u64, b: u64, c: u64) -> [u64; 8] {
    [
        match quarter_of(a) {
            Ok((half, quarter)) => u64::from(half ^ quarter),
            Err(Problem::Odd) => 1,
            Err(Problem::Large(x)) => x,
        },
        half_of(b).map(u64::from).unwrap_or(2),
        half_of(b).and_then(|x| half_of(x.into())).or_else(|_| half_of(c)).map_or(3, u64::from),
        half_of(a).and(half_of(b)).or(half_of(c)).ok().map_or(4, u64::from),
        u64::from(half_of(a).is_ok()) + 2 * u64::from(half_of(b).is_err_and(|problem| problem == Problem::Odd)),
        half_of(c & 0xfe).unwrap().into(),
        i8::try_from(a as i64).map_or(5, |x| x as u64) ^ u64::try_from(b as i16).unwrap_or(6),
        (half_of(a) == half_of(b)).into(),
    ]
}

#[hip_device]
fn arrays(a: u64, b: u64, c: u64) -> [u64; 8] {
    let mut next = a;
    let mut grid: [[u64; 2]; 3] = std::array::from_fn(|row| {
        std::array::from_fn(|column| {
            next = next * 3 + b;
            next + (row * 2 + column) as u64
        })
    });
    grid.as_flattened_mut()[c as usize % 6] = c;
    let flat = grid.as_flattened();
    let pair: Result<[u64; 2], _> = flat[..a as usize % 4].try_into();
    let three: &[u64; 3] = flat[2..5].try_into().unwrap();
    let found = [flat.contains(&c), flat[..1].contains(&c), grid.contains(&[c, a])];
    let [x, y, z] = found.map(u64::from);
    let seen = [pair.map_or(1, |[x, y]| x ^ y), three[2], flat.len() as u64];
    let last: &mut [u64; 1] = (&mut grid[2][1..]).try_into().unwrap();
    last[0] += 1;
    [seen[0], seen[1], seen[2], x, y, z, grid[2][1], grid.map(|[x, y]| x - y)[b as usize % 3]]
}

#[hip_device]
fn rests(a: u64, b: u64, c: u64) -> [u64; 7] {
    let mut all = [a, b, c, 4];
    let (first, .., last) = (a, 1u8, 2.0, b);
    let Tagged(inner, ..) = Tagged::<u64, u8>(c, PhantomData);
    let [_, middle @ .., _] = &mut all;
    middle[1] += 1;
    let [copied @ .., _] = all;
    let found = match &all[..a as usize % 5] {
        [] => 0,
        [only] => *only,
        [1, ..] | [.., 1] => 1,
        [first, between @ .., last] => first ^ last ^ between.iter().sum::<u64>(),
    };
    [first, last, inner, all[2], copied[2], copied.len() as u64, found]
}

#[hip_device]
fn count_to(calls: &mut u64, limit: u64) -> bool {
    *calls += 1;
    *calls == limit
}

#[hip_device]
fn repeated_guards(a: u64, b: u64, c: u64) -> [u64; 2] {
    let mut calls = 0;
    let arm = match (a & 7, b.checked_sub(a).map(|x| x & 3)) {
        (0..=4 | 2..=6 | 3, Some(0 | 0..=2) | None) if count_to(&mut calls, c & 7) => 1,
        _ => 2,
    };
    [arm, calls]
}

#[allow(non_snake_case, reason = "as in the standard for SHA-2")]
mod sha {
    use hipkern::prelude::*;

    #[hip_device]
    pub fn Ch<T: Int>(x: T, y: T, z: T) -> T {
        (x & y) ^ (!x & z)
    }

    #[hip_device]
    pub fn Sum(all: &[u64], each: impl Fn(u64) -> u64) -> u64 {
        all.iter().map(|x| each(*x)).fold(0, u64::wrapping_add)
    }

    #[hip_device]
    pub fn K() -> u64 {
        0x428a
    }
}

#[hip_device]
fn small_sum(all: &[u64], each: impl Fn(u64) -> u64) -> u64 {
    sha::Sum(all, each)
}

#[hip_device]
struct Window<'a>(&'a [u64], u8);

#[hip_device]
fn capitals(a: u64, b: u64, c: u64) -> [u64; 4] {
    use sha::{Ch, K};
    let all = [a, b, c];
    let window = Window(&all, 3);
    [
        Ch(a, b, c),
        sha::Ch(1u8, 2, window.1).into(),
        sha::Sum(&all, |x| x.rotate_left(3) ^ K()),
        small_sum(&all, |x| x.count_ones().into()) ^ window.0[1],
    ]
}

#[hip_device]
fn characters(a: u64, b: u64, c: u64) -> [u64; 4] {
    let byte = (a ^ c >> 3) as u8;
    let classes = [
        byte.is_ascii(),
        byte.is_ascii_alphabetic(),
        byte.is_ascii_alphanumeric(),
        byte.is_ascii_digit(),
        byte.is_ascii_hexdigit(),
        byte.is_ascii_lowercase(),
        byte.is_ascii_uppercase(),
        byte.is_ascii_whitespace(),
    ];
    let cases = u16::from_le_bytes([byte.to_ascii_lowercase(), byte.to_ascii_uppercase()]);
    let roots = u64::from((b as u8).isqrt()) << 32 | u64::from((b as u32).isqrt());
    [classes.iter().fold(0, |all, is| all * 2 + u64::from(*is)), cases.into(), a.isqrt(), roots]
}

#[hip_device]
fn turns(a: u64, b: u64, c: u64) -> [u64; 5] {
    let mut all = [a, b, c, 4, 5];
    all.rotate_left(a as usize % 6);
    all[1..].rotate_right(b as usize % 5);
    let some = &all[..c as usize % 4];
    let first = some.split_first().map_or(1, |(first, rest)| first ^ rest.iter().fold(0, |all, x| all * 3 + x));
    let last = some.split_last().map_or(2, |(last, rest)| last ^ rest.iter().fold(0, |all, x| all * 3 + x));
    [all[0], all[2], all[4], first, last]
}

#[hip_device]
#[derive(Clone, Copy)]
enum Hit<T> {
    Miss,
    Graze,
    At(T),
}

#[hip_device]
fn generic_variants_without_fields(a: u64, b: u64, c: u64) -> [u64; 4] {
    let hit = |x: u64| [Hit::Miss, Hit::Graze, Hit::At(x)][x as usize % 3];
    let by_value = match hit(a) {
        Hit::Miss => 1,
        Hit::Graze => 2,
        Hit::At(x) => x,
    };
    let both = match &(hit(b), Some(&hit(c))) {
        (Hit::Miss, _) | (_, Some(Hit::Graze | Hit::Miss)) => 3,
        (Hit::At(x), _) => *x,
        _ => 4,
    };
    let (Hit::Miss | Hit::At(_)) = hit(a ^ b) else { return [by_value, both, 0, 0] };
    [by_value, both, 1, matches!(&mut hit(b ^ c), Hit::Graze).into()]
}
