//! Iterators against rustc: their items, and which closures run in which order.

#![allow(clippy::suspicious_map, clippy::double_ended_iterator_last, clippy::unnecessary_fold, reason = "under test")]
#![allow(clippy::iter_nth, reason = "under test")]

use hipkern::prelude::*;

use crate::differential::cases;
use crate::support::Trial;

pub fn tests() -> Vec<Trial> {
    cases! {
        adapters: 10;
        counting_after_closures: 8;
        pairs: 10;
        flattening: 7;
        consumers: 12;
        extremes: 8;
        resumed: 8;
        parts_of_slices: 5;
        float_totals: 4;
        references_as_sources: 6;
    }
}

/// Notes `x` in `log`, whose value then depends on the order of all notes.
#[hip_device]
fn see(log: &mut u64, x: u64) -> u64 {
    *log = log.rotate_left(7).wrapping_mul(31) ^ (x + 1);
    x
}

#[hip_device]
fn digest(all: impl IntoIterator<Item = u64>) -> u64 {
    let mut log = 0;
    for x in all {
        if x % 11 == 3 {
            continue;
        }
        if see(&mut log, x) % 29 == 7 {
            break;
        }
    }
    log
}

#[hip_device]
fn adapters(a: u64, b: u64, c: u64) -> [u64; 10] {
    let all = [a, b, c, a ^ b, b + c, 4];
    let mut log = 0;
    [
        digest(all.iter().map(|x| see(&mut log, x * 3))),
        digest(all.into_iter().filter(|x| see(&mut log, *x) & 1 == 0)),
        digest(all.iter().filter_map(|x| see(&mut log, *x).checked_sub(b))),
        digest(all.iter().cloned().take_while(|x| see(&mut log, *x) != c)),
        digest(all.iter().skip_while(|x| see(&mut log, **x) != c).copied()),
        digest(all.iter().map_while(|x| see(&mut log, *x).checked_add(a))),
        digest((0..a & 3).chain(all).inspect(|x| _ = see(&mut log, *x))),
        digest((0..b & 7).map(|x| see(&mut log, x)).filter(|x| x % 3 != 0).rev()),
        digest((0..a & 3).chain(7..b & 15).rev()),
        log,
    ]
}

#[hip_device]
fn counting_after_closures(a: u64, b: u64, c: u64) -> [u64; 8] {
    let n = a & 15;
    let count = b as usize & 7;
    let step = (c as usize & 3) + 1;
    let mut log = 0;
    [
        digest((0..n).map(|x| see(&mut log, x)).skip(count)),
        digest((0..n).map(|x| see(&mut log, x)).take(count)),
        digest((0..n).map(|x| see(&mut log, x)).step_by(step)),
        digest((0..n).map(|x| see(&mut log, x)).step_by(step).skip(1).take(count)),
        digest((0..n).filter(|x| see(&mut log, *x) & 1 == 1).enumerate().map(|(i, x)| x << i)),
        digest((n..).map(|x| see(&mut log, x)).take(count)),
        (0..n).map(|x| see(&mut log, x)).take(step).skip(count).sum(),
        log,
    ]
}

#[hip_device]
fn pairs(a: u64, b: u64, c: u64) -> [u64; 10] {
    let [m, n] = [a & 7, b & 7];
    let mut left = 0;
    let mut right = 0;
    let mut squares = [0; 4];
    squares.iter_mut().zip((c & 15..).map(|x| x * x)).for_each(|(to, from)| *to = from);
    [
        digest((0..m).map(|x| see(&mut left, x)).zip(0..n).map(|(x, y)| x * 8 + y)),
        digest((0..m).zip((0..n).map(|y| see(&mut right, y))).map(|(x, y)| x * 8 + y)),
        digest((0..m).filter(|x| see(&mut left, *x) != 2).zip((0..n).skip_while(|y| *y < 2)).map(|(x, y)| x * 8 + y)),
        digest((3..).zip((0..n).filter(|y| see(&mut right, *y) != 1).step_by(2).take(2)).map(|(x, y)| x * 8 + y)),
        digest((0..m).zip((0..n).take_while(|y| *y != 5).chain(Some(c)).enumerate()).map(|(x, (i, y))| x + (y << i))),
        (0..m).map(|x| see(&mut left, x)).zip(0..n).map(|(x, y)| x * y).sum::<u64>()
            + digest((0..m).map(|x| see(&mut left, x)).zip(0..=n).map(|(x, y)| x * y)),
        (0..m).filter(|x| see(&mut left, *x) != 9).zip(0..n).fold(0, |all, (x, y)| all * 5 + x * y),
        digest(squares),
        left,
        right,
    ]
}

#[hip_device]
fn flattening(a: u64, b: u64, c: u64) -> [u64; 7] {
    let rows = [[a, b], [c, 1], [a ^ c, 2]];
    let mut log = 0;
    [
        digest(rows.into_iter().flatten()),
        digest(rows.iter().flatten().copied().skip(1)),
        digest([a, b, c].map(|x| x.checked_mul(b)).into_iter().flatten()),
        digest((0..a & 3).flat_map(|i| (0..see(&mut log, i) + (b & 3)).map(move |j| i * 8 + j)).take(c as usize & 7)),
        digest((0..5).zip((0..b & 7).flat_map(|i| see(&mut log, i) & 1..i)).map(|(x, y)| x * 8 + y)),
        (0..a & 3).flat_map(|i| (0..i).flat_map(move |j| [i, j])).fold(0, |all, x| all * 5 + x),
        log,
    ]
}

#[hip_device]
fn consumers(a: u64, b: u64, c: u64) -> [u64; 12] {
    let all = [a, b, c, 5];
    let some = &all[..a as usize % 5];
    let mut log = 0;
    [
        some.iter().sum(),
        some.iter().map(|x| *x as u8).product::<u8>().into(),
        some.iter().map(|x| see(&mut log, *x)).count() as u64,
        some.iter().map(|x| see(&mut log, *x)).last().unwrap_or(1),
        some.iter().copied().reduce(|x, y| see(&mut log, x) * 3 + y).unwrap_or(2),
        some.iter().any(|x| see(&mut log, *x) == b).into(),
        some.iter().all(|x| see(&mut log, *x) != c).into(),
        some.iter().find(|x| see(&mut log, **x) > a).map_or(3, |x| *x),
        some.iter().position(|x| see(&mut log, *x) == c).map_or(9, |at| at as u64),
        some.iter().find_map(|x| x.checked_sub(c)).unwrap_or(4) ^ some.iter().nth(b as usize & 3).unwrap_or(&6),
        some.iter().map(|x| see(&mut log, *x)).nth(c as usize & 3).unwrap_or(7),
        log,
    ]
}

/// Of equal items, `min` gives the first and `max` the last.
#[hip_device]
fn extremes(a: u64, b: u64, c: u64) -> [u64; 8] {
    let all = [a, b, c, a + 4, b + 8];
    let some = &all[..c as usize % 6];
    let mut log = 0;
    [
        some.iter().min().map_or(1, |x| *x),
        some.iter().map(|x| (x & 1, *x as i8)).max().map_or(2, |(_, x)| x as u64),
        *some.iter().min_by_key(|x| see(&mut log, **x) & 3).unwrap_or(&3),
        *some.iter().max_by_key(|x| (**x & 1, **x & 2)).unwrap_or(&4),
        *some.iter().min_by(|x, y| (see(&mut log, **x) & 3).cmp(&(**y & 3))).unwrap_or(&5),
        *some.iter().max_by(|x, y| (**x & 3).cmp(&(see(&mut log, **y) & 3))).unwrap_or(&6),
        some.iter().map(|x| f64::from_bits(*x)).max_by(f64::total_cmp).map_or(7, f64::to_bits),
        log,
    ]
}

#[hip_device]
fn resumed(a: u64, b: u64, c: u64) -> [u64; 8] {
    let mut log = 0;
    let mut it = (0..a & 31).map(|x| see(&mut log, x)).filter(|x| x % 4 != b & 3);
    let first = it.next().unwrap_or(99);
    let found = it.find(|x| *x > c & 7).unwrap_or(98);
    let some: u64 = it.by_ref().take(2).sum();
    let skipped = it.nth(1).unwrap_or(97);
    let mut rest = 0;
    while let Some(x) = it.next() {
        rest = rest * 3 + x + it.next().unwrap_or(1);
    }
    let mut range = a as u8..=b as u8;
    range.next();
    range.position(|x| x % 8 == 0);
    let mut parts = (0..b & 7).flat_map(|i| 0..i);
    parts.nth(1);
    [first, found, some, skipped, rest, log, digest(range.map(u64::from)), digest(parts)]
}

#[hip_device]
fn parts_of_slices(a: u64, b: u64, c: u64) -> [u64; 5] {
    let mut all = [a, b, c, 1, 2, 3, 4];
    let len = a as usize % 8;
    let size = (b as usize & 3) + 1;
    for (i, piece) in all[..len].chunks_mut(size).enumerate() {
        piece[piece.len() - 1] += i as u64;
    }
    [
        digest(all),
        digest(all[..len].chunks(size).map(|piece| piece.iter().sum::<u64>() + piece.len() as u64)),
        digest(all[..len].chunks(size).rev().skip(1).map(|piece| piece[0])),
        digest(all[..len].windows(size).map(|window| window[0] ^ window[size - 1] << 1)),
        all[..len].windows(2).all(|pair| pair[0] <= pair[1]).into(),
    ]
}

/// A sum starts at -0, and one of `f16`s is worked out in `f32`.
#[hip_device]
fn float_totals(a: u64, b: u64, c: u64) -> [u64; 4] {
    let bits = |x: f64| if x.is_nan() { 1 } else { x.to_bits() };
    let count = c as usize & 3;
    [
        bits([a, b, c].map(f64::from_bits)[..count].iter().sum()),
        bits([a, b, c].iter().take(count).map(|x| f32::from_bits(*x as u32)).product::<f32>().into()),
        bits([a, b, c].iter().take(count).map(|x| f16::from_bits(*x as u16)).sum::<f16>().to_f64()),
        bits([a, b, c].iter().map(|x| bf16::from_bits(*x as u16)).product::<bf16>().to_f64()),
    ]
}

#[hip_device]
#[allow(clippy::into_iter_on_ref, clippy::useless_conversion, reason = "under test")]
fn references_as_sources(a: u64, b: u64, c: u64) -> [u64; 6] {
    let mut all = [a, b, 3];
    (&mut all).into_iter().for_each(|each| *each ^= c);
    for each in (&mut all[1..]).into_iter() {
        *each += 1;
    }
    let most = (&all).into_iter().max().map_or(0, |most| *most);
    let zeros = [0.0 - (a & 1) as f64, 0.0 - ((b & 1) as f64).abs()];
    [all[0], all[1], all[2], most, zeros[0].to_bits(), zeros[1].to_bits()]
}
