//! A launch that runs without checks must be one in which none could have failed.
//!
//! Each kernel makes an index from arithmetic, tests and a loop that its constant chooses. It is launched with
//! numbers near every overflow, on the shortest slice that the host can run it on, and on one that is just too short.

use std::cell::RefCell;
use std::sync::Once;

use hipkern::inspect::Emit;
use hipkern::prelude::*;
use hipkern::{ErrorKind, FaultKind, Result, Settings};

use crate::ahead::quietly;
use crate::support::{Outcome, POISON, Trial, device_tests, fails, integers, rng, says, scaled, target, tests};

pub fn tests() -> impl Iterator<Item = Trial> {
    device_tests![
        random_indices_fail_as_on_the_host,
        natural_kernels_are_proved,
        what_can_change_is_not_trusted,
        gathers_fail_as_on_the_host
    ]
    .chain(tests![Hiprtc: a_proved_form_has_no_checks])
    .chain(tests![Nvrtc: tiles_stay_in_registers])
}

thread_local!(static VERDICTS: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) });

/// Whether this thread's last launch of the kernel `name` ran its proved form. The log says when that changes.
fn was_proved(name: &str) -> bool {
    let is_own = |line: &&String| line.starts_with(&format!("`{name}` runs"));
    VERDICTS.with_borrow(|all| all.iter().rfind(is_own).is_some_and(|line| line.contains("proved form")))
}

/// Starts to collect verdicts. The checker has none, since it runs every check.
fn listen() -> Result<bool> {
    struct Listener;
    impl log::Log for Listener {
        fn enabled(&self, _: &log::Metadata) -> bool {
            true
        }
        fn log(&self, record: &log::Record) {
            VERDICTS.with_borrow_mut(|all| all.push(record.args().to_string()));
        }
        fn flush(&self) {}
    }
    static START: Once = Once::new();
    START.call_once(|| {
        log::set_logger(&Listener).unwrap();
        log::set_max_level(log::LevelFilter::Debug);
    });
    Ok(!Settings::current()?.check)
}

/// One of 32 operations, by five bits of `PLAN`.
#[hip_device]
fn mix<const PLAN: u64, const AT: u32>(p: usize, q: usize) -> usize {
    if PLAN >> AT & 31 < 4 {
        p + q
    } else if PLAN >> AT & 31 < 6 {
        p - q
    } else if PLAN >> AT & 31 < 9 {
        p * q
    } else if PLAN >> AT & 31 == 9 {
        p / q.max(1)
    } else if PLAN >> AT & 31 == 10 {
        p % (q | 1)
    } else if PLAN >> AT & 31 == 11 {
        p.min(q)
    } else if PLAN >> AT & 31 == 12 {
        p.max(q)
    } else if PLAN >> AT & 31 == 13 {
        p & q
    } else if PLAN >> AT & 31 == 14 {
        p ^ q
    } else if PLAN >> AT & 31 == 15 {
        p.saturating_sub(q)
    } else if PLAN >> AT & 31 == 16 {
        (p as u32 + q as u32) as usize
    } else if PLAN >> AT & 31 == 17 {
        (p as i32 - q as i32) as usize
    } else if PLAN >> AT & 31 == 18 {
        (p as u8 * q as u8) as usize
    } else if PLAN >> AT & 31 == 19 {
        (p as i8 + q as i8).rem_euclid(11) as usize
    } else if PLAN >> AT & 31 == 20 {
        p << (q as u32)
    } else if PLAN >> AT & 31 == 21 {
        (p as isize >> (q as u32)) as usize
    } else if PLAN >> AT & 31 == 22 {
        if p > q { p - q } else { q + 1 }
    } else if PLAN >> AT & 31 == 23 {
        (p as isize + q as isize).clamp(0, 40) as usize
    } else if PLAN >> AT & 31 == 24 {
        p * 4 + 3
    } else if PLAN >> AT & 31 == 25 {
        p.div_ceil(3) + !q
    } else if PLAN >> AT & 31 == 26 {
        ((p as i16 - 3) / (q as i16 | 2).max(-5) % 7) as usize
    } else if PLAN >> AT & 31 == 27 {
        if let Some(rest) = p.checked_sub(q) { rest } else { 0 }
    } else if PLAN >> AT & 31 == 28 {
        (p + 1) * (q - 1)
    } else if PLAN >> AT & 31 == 29 {
        p * (1 << 63) + q
    } else if PLAN >> AT & 31 == 30 {
        p - 1
    } else {
        p
    }
}

/// Whether a thread goes on, by one of 8 tests.
#[hip_device]
fn passes<const PLAN: u64, const AT: u32>(p: usize, q: usize) -> bool {
    if PLAN >> AT & 7 < 2 {
        p < q
    } else if PLAN >> AT & 7 == 2 {
        p != 0 && p + 1 < q
    } else if PLAN >> AT & 7 == 3 {
        (p as i32) >= 0 && (p as i32) <= q as i32
    } else if PLAN >> AT & 7 == 4 {
        !(p * 2 + 2 > q || p == q - 3)
    } else if PLAN >> AT & 7 == 5 {
        (2..=q).contains(&p)
    } else if PLAN >> AT & 7 == 6 {
        p >= q
    } else {
        p == q
    }
}

#[hip_device]
fn read<const PLAN: u64>(p: usize, k: usize, b: usize, x: &[u32]) -> u32 {
    let index = mix::<PLAN, 5>(p, mix::<PLAN, 10>(k, b));
    if PLAN >> 15 & 1 == 0 && !passes::<PLAN, 16>(index, x.len()) {
        return 1;
    }
    if PLAN >> 19 & 3 != 0 { x[index] } else { x[index..][..=k & 1][k & 1] }
}

#[hip_device]
fn walk<const PLAN: u64>(thread: usize, a: usize, b: usize, c: usize, x: &[u32]) -> u32 {
    let p = mix::<PLAN, 0>(thread, a);
    if PLAN >> 21 & 1 == 0 && !passes::<PLAN, 22>(p, c) {
        return 2;
    }
    let few = c & 7;
    let mut sum = 0;
    if PLAN >> 25 & 7 == 0 {
        for k in b..b + few {
            sum = sum * 3 + read::<PLAN>(p, k, b, x);
        }
    } else if PLAN >> 25 & 7 == 1 {
        for k in (a..=c).rev().take(5) {
            sum = sum * 3 + read::<PLAN>(p, k, b, x);
        }
    } else if PLAN >> 25 & 7 == 2 {
        for (n, k) in (thread..c).step_by(b.max(1)).take(4).enumerate().skip(1) {
            sum = sum * 3 + read::<PLAN>(p + n, k, b, x);
        }
    } else if PLAN >> 25 & 7 == 3 {
        for (k, n) in (a as i8..c as i8).zip(0..few) {
            sum = sum * 3 + read::<PLAN>(p - n, k as usize, b, x);
        }
    } else if PLAN >> 25 & 7 == 4 {
        let mut k = 0;
        while k < few {
            sum = sum * 3 + read::<PLAN>(p, k, b, x);
            k += 2;
        }
    } else if PLAN >> 25 & 7 == 5 {
        for (k, chunk) in x.chunks_exact(few + 1).enumerate().take(3) {
            sum = sum * 3 + chunk[p] + read::<PLAN>(p, k, b, x);
        }
    } else {
        sum = read::<PLAN>(p, thread, b, x);
    }
    sum
}

#[hip_kernel]
fn walker<const PLAN: u64>(a: usize, b: usize, c: usize, x: &[u32], out: &mut [u32]) {
    out[gpu::index()] = walk::<PLAN>(gpu::index(), a, b, c, x);
}

/// Mostly small, and otherwise near a place where some type wraps.
fn number(rng: &mut fastrand::Rng) -> usize {
    let edges = [0, 0, 1 << 7, 1 << 8, 1 << 15, 1 << 31, 1 << 32, 1 << 62, 1 << 63, usize::MAX / 3];
    if rng.u8(..3) == 0 {
        edges[rng.usize(..edges.len())].wrapping_add_signed(rng.isize(-3..4))
    } else {
        rng.usize(..12)
    }
}

/// How many launches were proved, and how many failed.
fn try_plan<const PLAN: u64>(stream: &Stream) -> Result<[usize; 2]> {
    const LONGEST: usize = 300;
    let mut rng = rng(PLAN as usize);
    let host = integers(1, 3 * LONGEST);
    let memory = stream.upload(&host)?;
    let mut counts = [0; 2];
    for _ in 0..scaled(100).max(2) {
        let [a, b, c] = [(); 3].map(|()| number(&mut rng));
        let [blocks, threads] = [rng.usize(1..3), rng.usize(1..5)];
        let expected = |len: usize| {
            let x = &host[LONGEST..][..len];
            quietly(|| Vec::from_iter((0..blocks * threads).map(|thread| walk::<PLAN>(thread, a, b, c, x)))).ok()
        };
        let enough = Vec::from_iter(0..LONGEST).partition_point(|len| expected(*len).is_none());
        for len in [enough.saturating_sub(1), enough, rng.usize(..LONGEST)] {
            let mut out = stream.upload(&vec![POISON; blocks * threads])?;
            let x = memory.view(LONGEST..LONGEST + len)?;
            walker::<PLAN>(stream.grid(blocks).block(threads), a, b, c, &x, &mut out)?;
            let found = out.to_vec().map_err(|error| assert_eq!(error.kind(), ErrorKind::Fault)).ok();
            assert_eq!(
                found,
                expected(len),
                "plan {PLAN}, {blocks} blocks of {threads}, {a}, {b}, {c} and {len} elements"
            );
            counts[0] += usize::from(was_proved(&format!("walker<{PLAN}>")));
            counts[1] += usize::from(found.is_none());
        }
    }
    Ok(counts)
}

/// The plan with this number. `HIPKERN_TEST_SEED` gives others, when the test is built.
const fn plan(number: u64) -> u64 {
    let seed = match option_env!("HIPKERN_TEST_SEED") {
        Some(text) => text.as_bytes(),
        None => &[],
    };
    let mut state = number + 1;
    let mut at = 0;
    while at < seed.len() + 2 {
        state = (state ^ state >> 29 ^ if at < seed.len() { (seed[at] as u64) << 32 } else { 0 })
            .wrapping_mul(0x9e37_79b9_7f4a_7c15);
        at += 1;
    }
    state >> 36
}

fn random_indices_fail_as_on_the_host(stream: &Stream) -> Outcome {
    macro_rules! plans {
        ($($number:literal)*) => { [$(try_plan::<{ plan($number) }>),*] };
    }
    let has_verdicts = listen()?;
    let plans = plans!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23);
    let counts = plans.iter().map(|plan| plan(stream)).collect::<Result<Vec<_>>>()?;
    let [proved, failed] = [0, 1].map(|which| counts.iter().map(|count| count[which]).sum::<usize>());
    assert!(failed > scaled(500) && (proved > scaled(500) || !has_verdicts), "{counts:?}");
    Ok(())
}

#[hip_device]
struct Image<'a> {
    pixels: &'a mut [u32],
    width: usize,
}

#[hip_device]
impl Image<'_> {
    fn set(&mut self, x: usize, y: usize, value: u32) {
        self.pixels[y * self.width + x] = value;
    }
}

/// Sums each pixel's neighbours, with signed offsets, an optional mask and a struct of its own.
#[hip_kernel]
fn blur(from: &[u32], mask: Option<&[u32]>, to: &mut [u32], width: usize, height: usize) {
    let (x, y) = gpu::index_2d();
    if x >= width || y >= height {
        return;
    }
    let mut sum = 0;
    for dy in -1..=1 {
        for dx in -1..=1 {
            let (u, v) = (x as isize + dx, y as isize + dy);
            if u >= 0 && v >= 0 && u < width as isize && v < height as isize {
                sum += from[v as usize * width..][..width][u as usize];
            }
        }
    }
    if let Some(mask) = mask {
        sum &= mask[y * width + x];
    }
    Image { pixels: to, width }.set(x, y, sum);
}

fn natural_kernels_are_proved(stream: &Stream) -> Outcome {
    let has_verdicts = listen()?;
    let [width, height] = [37, 11];
    let host = integers(2, width * height);
    let from = stream.upload(&host)?;
    let mut to = stream.upload(&vec![POISON; host.len()])?;
    let near = |i: usize, j: &usize| (i % width).abs_diff(j % width) < 2 && (i / width).abs_diff(j / width) < 2;
    let sum = |i: usize| (0..host.len()).filter(|j| near(i, j)).map(|j| host[j]).fold(0, u32::wrapping_add);

    blur(stream.over((width, height)), &from, None, &mut to, width, height)?;
    assert_eq!(to.to_vec()?, Vec::from_iter((0..host.len()).map(sum)));
    assert_eq!(was_proved("blur"), has_verdicts);

    let graph =
        stream.capture(|stream| blur(stream.over((width, height)), &from, Some(&from), &mut to, width, height))?;
    stream.replay(&graph)?;
    assert_eq!(to.to_vec()?, Vec::from_iter((0..host.len()).map(|i| sum(i) & host[i])));
    assert_eq!(was_proved("blur"), has_verdicts);

    let len = host.len() - 1;
    blur(stream.over((width, height)), &from, Some(&from.view(..len)?), &mut to, width, height)?;
    let error = fails(to.to_vec(), ErrorKind::Fault, &["proofs.rs"]);
    assert_eq!(error.fault().unwrap().kind, FaultKind::IndexOutOfRange { index: len as u64, len: len as u64 });
    assert!(!was_proved("blur"));
    Ok(())
}

#[hip_device]
fn grow(count: &mut usize) {
    *count += 4;
}

#[hip_device]
fn shrink(image: &mut Image, narrower: &mut &[u32]) {
    image.width += 4;
    *narrower = &narrower[4..];
}

/// Each form would stay inside 4 elements, were it not for a change that is easy to overlook.
#[hip_kernel]
fn sly<const FORM: u32>(x: &[u32], y: &mut [u32], n: usize) {
    let mut i = gpu::index();
    if i >= n {
        return;
    }
    if FORM == 0 {
        grow(&mut i);
    } else if FORM == 1 {
        let mut step = || i += 4;
        step();
    } else if FORM == 2 {
        let mut other = i + 4;
        std::mem::swap(&mut i, &mut other);
    } else if FORM == 3 {
        for _ in 0..2 {
            y[0] = x[i];
            i += 4;
        }
        return;
    } else if FORM == 4 {
        let mut rest = i..8;
        rest.nth(3);
        i = rest.start;
    } else if FORM == 5 {
        let mut image = Image { pixels: y, width: 0 };
        shrink(&mut image, &mut { x });
        return image.set(i, 1, 0);
    } else if FORM == 6 {
        let mut view = x;
        shrink(&mut Image { pixels: y, width: 0 }, &mut view);
        y[0] = view[i];
        return;
    } else {
        let mut pair = [i, i];
        let mut other = [i, i];
        pair[1] += 2;
        other.iter_mut().for_each(|each| *each += 2);
        i = pair[1] + other[0] + [0, 1][n % 2] - 1;
    }
    y[0] = x[i];
}

fn what_can_change_is_not_trusted(stream: &Stream) -> Outcome {
    fn form<const FORM: u32>(stream: &Stream) -> Outcome {
        let mut y = stream.zeros(4)?;
        sly::<FORM>(stream.over(1), &stream.zeros(4)?, &mut y, 1)?;
        fails(y.to_vec(), ErrorKind::Fault, &["index out of bounds"]);
        Ok(())
    }
    [form::<0>, form::<1>, form::<2>, form::<3>, form::<4>, form::<5>, form::<6>, form::<7>]
        .iter()
        .try_for_each(|form| form(stream))
}

#[hip_device]
fn chase(form: u32, list: &[u32], x: &[u32]) -> u32 {
    let mut sum = 0;
    if form == 0 {
        for k in 0..list.len() {
            sum = sum * 3 + x[list[k] as usize];
        }
    } else if form == 1 {
        sum = list
            .iter()
            .copied()
            .filter(|at| at % 3 != 0)
            .map(|at| x[at as usize])
            .fold(0, |sum, value| sum * 3 + value);
    } else if form == 2 {
        for at in list {
            let first = &x[*at as i32 as usize];
            sum += x[*first as usize % 8];
        }
    } else if form == 3 {
        // Each round changes where the next one reads.
        let mut own = [3u32; 32];
        let own = &mut own[..];
        for k in 0..list.len() {
            let seen: &[u32] = own;
            if let Some(at) = seen.get(k) {
                sum = sum * 3 + x[*at as usize];
            }
            own[k + 1] = list[k];
        }
    } else {
        for at in list {
            sum += u32::from(*at < 9 && x[*at as usize] % 2 == 0) + x[0] / (x[*at as usize / 2] % 64);
        }
    }
    sum
}

#[hip_kernel]
fn chaser(form: u32, list: &[u32], x: &[u32], out: &mut [u32]) {
    out[0] = chase(form, list, x);
}

fn gathers_fail_as_on_the_host(stream: &Stream) -> Outcome {
    let mut rng = rng(3);
    let mut outcomes = [0; 2];
    for round in 0..scaled(200).max(20) {
        let x = integers(round, [0, 8, 9, 20][round / 5 % 4]);
        let list =
            Vec::from_iter((0..rng.usize(..30)).map(|_| if rng.u8(..60) == 0 { u32::MAX - 1 } else { rng.u32(..9) }));
        let form = round as u32 % 5;
        let mut out = stream.upload(&[POISON])?;
        chaser(stream.grid(1).block(1), form, &stream.upload(&list)?, &stream.upload(&x)?, &mut out)?;
        let expected = quietly(|| chase(form, &list, &x));
        outcomes[usize::from(expected.is_ok())] += 1;
        match expected {
            Ok(sum) => assert_eq!(out.to_vec()?, [sum], "form {form} of {list:?}"),
            Err(panic) => {
                let message = panic.downcast::<String>().map_or("zero".into(), |message| *message);
                fails(out.to_vec(), ErrorKind::Fault, &["proofs.rs", &message]);
            }
        }
    }
    assert!(outcomes.iter().all(|count| *count > 2), "{outcomes:?}");
    Ok(())
}

fn a_proved_form_has_no_checks() -> Outcome {
    for kernel in [blur::kernel(), crate::natural::stencil::kernel(), crate::natural::bodies::kernel()] {
        let text = kernel.emit(&target("gfx90a"), Emit::Isa)?;
        let (checked, proved) = text.split_once("_proved:").unwrap();
        assert!(checked.contains("atomic_swap") && !proved.contains("atomic_swap"), "{kernel:?}");
    }
    says(&chaser::kernel().emit(&target("gfx90a"), Emit::Source)?, &["x.data[indices.items[round]]"]);
    Ok(())
}

#[hip_kernel(block = 256)]
fn butterfly(y: &mut [f32]) {
    let mut value = y[gpu::index()];
    #[unroll]
    for step in [16, 8, 4, 2, 1] {
        value += gpu::shuffle_xor(value, step);
    }
    y[gpu::index()] = value;
}

fn tiles_stay_in_registers() -> Outcome {
    use crate::natural::{bodies, tile_by_reference, tile_by_value};
    for kernel in [butterfly::kernel(), bodies::kernel(), tile_by_reference::kernel(), tile_by_value::kernel()] {
        assert_eq!(kernel.resources(&target("sm_90"))?.scratch_bytes, 0, "{kernel:?}");
    }
    Ok(())
}
