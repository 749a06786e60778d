//! Control flow, patterns, names, and the order of evaluation.

#![allow(clippy::all, unused_assignments, reason = "odd code is what is under test")]

use hipkern::prelude::*;

use crate::differential::cases;
use crate::support::Trial;

pub fn tests() -> Vec<Trial> {
    cases! { branches: 8; patterns: 8; loops: 8; ranges: 8; huge_steps: 2; iterators: 7; order: 12; assignment_order: 4; names: 6; receivers: 4; mutable_bindings: 3; }
}

#[hip_device]
fn mix(hash: &mut u64, value: u64) {
    *hash = (*hash ^ value).wrapping_mul(0x100_0000_01b3).rotate_left(5);
}

#[hip_device]
fn half_of(x: u64) -> Option<u64> {
    if x % 2 == 1 {
        return None;
    }
    Some(x / 2)
}

#[hip_device]
fn quarter_of(x: u64) -> Option<u64> {
    half_of(half_of(x)?)
}

#[hip_device]
fn early(a: u64, b: u64) -> u64 {
    let Some(half) = half_of(a) else { return 1 };
    let _ = b > 5 || return 2;
    half + if b % 3 == 0 { return 3 } else { b }
}

#[hip_device]
fn branches(a: u64, b: u64, c: u64) -> [u64; 8] {
    let late;
    if a < b {
        late = 1;
    } else if a == b {
        late = 2
    } else {
        late = c;
    }
    let block = {
        let a = a ^ b;
        a + 1
    };
    let labelled = 'found: {
        if a % 3 == 0 {
            break 'found 10;
        }
        let other = b % 3;
        if other == 0 {
            break 'found 20;
        }
        other
    };
    let chained = if let Some(x) = half_of(a)
        && x > 2
        && let Some(y) = half_of(b)
    {
        x ^ y
    } else {
        7
    };
    let single = if let Some(x) = quarter_of(a) { x } else { c };
    [late, block, labelled, chained, single, early(a, b), half_of(c).unwrap_or(9), quarter_of(b).is_none() as u64]
}

const LIMIT: i8 = -7;

#[hip_device]
fn patterns(a: u64, b: u64, c: u64) -> [u64; 8] {
    let ranged = match a as i8 {
        i8::MIN => 0,
        LIMIT => 1,
        -100..-1 => 2,
        -1 | 0 | 1 => 3,
        n @ 2..=31 if n % 2 == 0 => n as u64,
        64.. => 5,
        _ => 6,
    };
    let paired = match (half_of(a), b % 2 == 0, c) {
        (None, true, _) => 1,
        (Some(0), _, u64::MAX) => 2,
        (Some(x), false, y) if x > y => x - y,
        (Some(_), _, 0 | 1) | (None, false, _) => 4,
        _ => 5,
    };
    let mut nested = ((a, b), [c, a]);
    let ((first, _), [_, last]) = &mut nested;
    *first += 1;
    *last ^= *first;
    let (ref pair, [mut copy, _]) = nested;
    copy += pair.0;
    let words = [a, b, c];
    let sliced = match &words[..(a % 4) as usize] {
        [] => 0,
        [only] => *only,
        &[x, y] => x - y,
        _ => 9,
    };
    let (mut x, mut y) = (a, b);
    (x, y) = (y, x + y);
    [ranged, paired, copy, nested.1[1], sliced, x, y, matches!(c as u8, b'0'..=b'9' | 255 if a > 1) as u64]
}

#[hip_device]
fn loops(a: u64, b: u64, c: u64) -> [u64; 8] {
    let mut results = [0; 8];
    let mut left = a % 20;
    results[0] = loop {
        if left < 3 {
            break left * 2;
        }
        left -= 3;
    };
    'rows: for row in 0..a % 6 {
        for column in 0..b % 6 {
            match (row + column + c) % 7 {
                0 => continue 'rows,
                1 => break,
                2 => continue,
                3 if row > 2 => break 'rows,
                _ => {}
            }
            let both = row * 8 + column;
            mix(&mut results[1], both);
        }
        let after = row + 100;
        mix(&mut results[1], after);
    }
    results[2] = 'outer: loop {
        while left < 50 {
            left += 7;
            if left % 5 == b % 5 {
                break 'outer left;
            }
        }
        break 0;
    };
    let mut rest = a | 1 << 40;
    while let Some(half) = half_of(rest) {
        rest = half;
        results[3] += 1;
    }
    while {
        results[4] += 1;
        results[4] < c % 5
    } {}
    // The end is evaluated once, and the variable is the body's own.
    let mut end = b % 5;
    for mut i in 0..end {
        end += 1;
        i *= 3;
        results[5] += i + end;
    }
    #[unroll]
    for i in 0..4 {
        results[6] += a >> i;
    }
    #[unroll(2)]
    for _ in 0..c % 9 {
        results[7] += b;
    }
    results
}

#[hip_device]
fn ranges(a: u64, b: u64, c: u64) -> [u64; 8] {
    let (mut hashes, step) = ([0; 8], (c % 200) as usize + 1);
    let (p, q, x, y) = (a as u8, b as u8, a as i8, b as i8);
    for i in p..=q {
        mix(&mut hashes[0], i as u64);
    }
    for i in (x..y).rev() {
        mix(&mut hashes[1], i as u64);
    }
    for i in (p..q).step_by(step) {
        mix(&mut hashes[2], i as u64);
    }
    for i in (x..=y).step_by(step) {
        mix(&mut hashes[3], i as u64);
    }
    for i in (p..=q).rev().step_by(step) {
        mix(&mut hashes[4], i as u64);
    }
    for i in (x..y).step_by(step).rev() {
        mix(&mut hashes[5], i as u64);
    }
    let stored = x as i32..x as i32 + 3;
    for i in stored {
        mix(&mut hashes[6], i as u64);
    }
    for i in x..y {
        mix(&mut hashes[7], i as u64);
    }
    hashes
}

#[hip_device]
fn huge_steps(a: u64, b: u64, _: u64) -> [u64; 2] {
    let mut hashes = [0; 2];
    for i in (a..=u64::MAX).step_by(1 << 62) {
        mix(&mut hashes[0], i);
    }
    for i in (i64::MIN..=b as i64).rev().step_by(usize::MAX / 3) {
        mix(&mut hashes[1], i as u64);
    }
    hashes
}

#[hip_device]
fn iterators(a: u64, b: u64, c: u64) -> [u64; 7] {
    let (mut hashes, mut words) = ([0; 7], [a, b, c, a ^ b, b ^ c, 5, 6]);
    let part = &mut words[(a % 3) as usize..(b % 5) as usize + 3];
    for word in &mut *part {
        *word += 1;
    }
    for (i, word) in part.iter_mut().enumerate().rev() {
        *word *= i as u64;
        mix(&mut hashes[0], *word);
    }
    for &word in part.iter().step_by(2) {
        mix(&mut hashes[1], word);
    }
    for (x, y) in part.iter().copied().zip(&[c, b, a]).rev() {
        mix(&mut hashes[2], x * y + y.count_ones() as u64);
    }
    for pair in part.chunks_exact(2) {
        mix(&mut hashes[3], pair[0] - pair[1]);
    }
    for word in words {
        words[6] = 0;
        mix(&mut hashes[4], word);
    }
    for (x, y) in &[(a, 1), (b, 2)] {
        mix(&mut hashes[5], x << y);
    }
    for (i, word) in (10..13).zip(words.iter().rev()) {
        mix(&mut hashes[6], i * word);
    }
    hashes
}

#[hip_device]
fn next(state: &mut u64) -> u64 {
    *state = *state * 5 + 1;
    *state
}

#[hip_device]
fn three(a: u64, b: u64, c: u64) -> u64 {
    a ^ b << 1 ^ c << 2
}

#[hip_device]
#[rustfmt::skip]
fn order(a: u64, b: u64, _: u64) -> [u64; 12] {
    let (mut s, mut r) = (a, [0; 12]);
    r[0] = next(&mut s) - next(&mut s);
    r[1] = three(s, next(&mut s), s);
    r[2] = s + { s = b; s } * s;
    let pair = (next(&mut s), [s, next(&mut s)]);
    r[3] = three(pair.0, pair.1[0], pair.1[1]);
    r[4] = (a % 2 == 0 && next(&mut s) % 3 == 0 || { s ^= 1; b > s }) as u64 + s;
    let mut grid = [[0; 4]; 4];
    grid[next(&mut s) as usize % 4][next(&mut s) as usize % 4] = next(&mut s);
    grid[next(&mut s) as usize % 4][s as usize % 4] -= next(&mut s);
    grid[s as usize % 4][{ s += 1; 0 }] ^= s;
    for row in grid { for cell in row { mix(&mut r[5], cell); } }
    s += { s = 3; 4 };
    r[6] = s;
    r[7] = s.wrapping_sub(next(&mut s));
    r[8] = next(&mut s).wrapping_sub(s);
    r[9] = s * if b % 2 == 0 { s += 1; 2 } else { 3 };
    r[10] = match next(&mut s) % 3 { 0 if next(&mut s) % 2 == 0 => s, 0 | 1 => s + 1, _ => next(&mut s) };
    // The index is out of range exactly when it is not evaluated.
    r[11] = ((b as usize) < 4 && grid[b as usize][0] > 0) as u64;
    r
}

/// On a generic number and on `f16`, `+=` is a call, so its left side comes first.
#[hip_device]
fn add_somewhere<T: Int>(s: &mut u64) -> [T; 2] {
    let mut pair = [T::ZERO; 2];
    pair[next(s) as usize % 2] += T::wrap(next(s));
    pair
}

#[hip_device]
fn assignment_order(a: u64, _: u64, _: u64) -> [u64; 4] {
    let (mut s, mut halves, mut borrowed) = (a, [f16::ZERO; 2], [0; 2]);
    let [first, second] = add_somewhere(&mut s);
    halves[next(&mut s) as usize % 2] += f16::from_f32((next(&mut s) % 100) as f32);
    borrowed[next(&mut s) as usize % 2] += &next(&mut s);
    [first, second, halves[0].to_bits().into(), borrowed[0]]
}

macro_rules! hygienic {
    ($name:ident($outer:ident) $value:expr) => {
        #[hip_device]
        fn $name($outer: u64) -> u64 {
            let x = 1000;
            $value * 2 + x
        }
    };
}
hygienic!(hidden(x) x + 1);

#[hip_device]
#[allow(non_snake_case)]
fn names(a: u64, b: u64, c: u64) -> [u64; 6] {
    const LOCAL: u64 = 3;
    use self::three as renamed;
    let ((int, class, sink, u32, t0), [rs, user, größe, r#type]) = ((a, b, c, a + 1, b + 1), [c + 1, 4, 5, 6]);
    let NULL = int ^ class;
    let a = a + LOCAL;
    let a = {
        let a_2 = a * 2;
        let a = a_2 + a;
        a + a_2
    } + a;
    let three = renamed(sink, u32, t0);
    [a, NULL, three, rs + user + größe + r#type, hidden(b), const { size_of::<[u16; 5]>() } as u64]
}

#[hip_device]
trait Total {
    fn total(&self) -> u64;
    fn bump(&mut self);
}

#[hip_device]
impl Total for [u64] {
    fn total(&self) -> u64 {
        self[0] + self[self.len() - 1]
    }

    fn bump(&mut self) {
        self[0] += 1;
    }
}

#[hip_device]
trait Same {
    fn same(self) -> Self;
}

#[hip_device]
impl Same for u64 {
    fn same(self) -> Self {
        self
    }
}

#[hip_device]
trait Twice {
    fn twice(self) -> u64;
}

#[hip_device]
impl Twice for &u64 {
    fn twice(self) -> u64 {
        *self * 2
    }
}

/// Each way in which rustc adjusts a receiver.
#[hip_device]
fn receivers(a: u64, b: u64, c: u64) -> [u64; 4] {
    let mut all = [a, b, c];
    all.bump();
    all[1..].bump();
    let (copy, part) = (all, &mut all[..2]);
    part.bump();
    let (shared, deep) = (&copy[1..], &&c);
    let totals = part.total() ^ shared.total() ^ copy.total() ^ copy[..2].total();
    [totals.same(), a.twice() + copy.first().unwrap().twice(), deep.rotate_left(3), (part.len() + copy.len()) as u64]
}

/// `ref mut` borrows a copy of a loop's counter, and of a constant.
#[hip_device]
#[allow(const_item_mutation)]
fn mutable_bindings(a: u64, _: u64, _: u64) -> [u64; 3] {
    const TABLE: [u64; 2] = [5, 6];
    let mut steps = 0;
    for ref mut i in 0..8 {
        *i += 1;
        steps += *i;
    }
    let ref mut copy = TABLE;
    copy[1] = a;
    [steps, copy[0] + copy[1], TABLE[1]]
}
