//! Which launches run without checks.

use std::cell::RefCell;
use std::sync::Once;

use hipkern::inspect::Emit;
use hipkern::prelude::*;
use hipkern::{ErrorKind, FaultKind, Result, Settings};

use crate::support::{Outcome, POISON, Trial, device_tests, fails, integers, target, tests};

pub fn tests() -> impl Iterator<Item = Trial> {
    device_tests![natural_kernels_are_proved, groups_are_read_at_any_alignment, what_can_change_is_not_trusted]
        .chain(tests![Hiprtc: a_proved_form_has_no_checks])
        .chain(tests![Nvrtc: a_proved_form_reads_groups_at_once])
}

thread_local!(static VERDICTS: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) });

/// Whether this thread's last launch of the kernel `name` ran its proved form. The log says when that changes.
pub fn was_proved(name: &str) -> bool {
    let is_own = |line: &&String| line.starts_with(&format!("`{name}` runs"));
    VERDICTS.with_borrow(|all| all.iter().rfind(is_own).is_some_and(|line| line.contains("proved form")))
}

/// Starts to collect verdicts. The checker has none, since it runs every check.
pub fn listen() -> Result<bool> {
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

#[hip_kernel]
fn window(x: &[u32], radius: usize, sums: &mut [u32]) {
    let i = gpu::index();
    let Some(own) = x.get(i) else { return };
    sums[i] = own ^ x[i.saturating_sub(radius)..(i + radius + 1).min(x.len())].iter().sum::<u32>();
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

    let mask = Some(stream.upload(&host)?);
    let graph =
        stream.capture(|stream| blur(stream.over((width, height)), &from, mask.as_deref(), &mut to, width, height))?;
    stream.replay(&graph)?;
    assert_eq!(to.to_vec()?, Vec::from_iter((0..host.len()).map(|i| sum(i) & host[i])));
    assert_eq!(was_proved("blur"), has_verdicts);

    let len = host.len() - 1;
    blur(stream.over((width, height)), &from, Some(&from.view(..len)?), &mut to, width, height)?;
    let error = fails(to.to_vec(), ErrorKind::Fault, &["proofs.rs"]);
    assert_eq!(error.fault().unwrap().kind, FaultKind::IndexOutOfRange { index: len as u64, len: len as u64 });
    assert!(!was_proved("blur"));

    let mut sums = stream.upload(&vec![POISON; host.len()])?;
    window(stream.over(host.len()), &from, 3, &mut sums)?;
    let around =
        |i: usize| (0..host.len()).filter(|j| j.abs_diff(i) <= 3).fold(0, |sum: u32, j| sum.wrapping_add(host[j]));
    assert_eq!(sums.to_vec()?, Vec::from_iter((0..host.len()).map(|i| around(i) ^ host[i])));
    assert_eq!(was_proved("window"), has_verdicts);
    Ok(())
}

#[hip_kernel]
fn swizzle(x: &[u32], y: &mut [u32], n: usize) {
    let i = gpu::index();
    if i < n {
        let [a, b, c, d] = [x[4 * i], x[4 * i + 1], x[4 * i + 2], x[4 * i + 3]];
        (y[4 * i], y[4 * i + 1], y[4 * i + 2], y[4 * i + 3]) = (d, c, b, a);
    }
}

/// Only the proved form may read and write 16 bytes at a time.
fn groups_are_read_at_any_alignment(stream: &Stream) -> Outcome {
    let has_verdicts = listen()?;
    let n = 37;
    let host = integers(3, 4 * n + 4);
    let x = stream.upload(&host)?;
    for (from, to) in [(0, 0), (1, 0), (0, 2), (3, 3), (4, 4)] {
        let mut y = stream.upload(&vec![POISON; 4 * n + to])?;
        swizzle(stream.over(n), &x.view(from..)?, &mut y.view_mut(to..)?, n)?;
        assert_eq!(y.to_vec()?[to..], Vec::from_iter((0..4 * n).map(|i| host[from + (i ^ 3)])));
        assert_eq!(was_proved("swizzle"), has_verdicts && from % 4 + to % 4 == 0);
    }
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

fn a_proved_form_has_no_checks() -> Outcome {
    for kernel in [blur::kernel(), crate::natural::stencil::kernel(), crate::natural::bodies::kernel()] {
        let text = kernel.emit(&target("gfx90a"), Emit::Isa)?;
        let (checked, proved) = text.split_once("_proved:").unwrap();
        assert!(checked.contains("atomic_swap") && !proved.contains("atomic_swap"), "{kernel:?}");
    }
    Ok(())
}

fn a_proved_form_reads_groups_at_once() -> Outcome {
    let text = swizzle::kernel().emit(&target("sm_90"), Emit::Isa)?;
    let (checked, proved) = text.split_once(".entry swizzle_kernel_proved").unwrap();
    assert!(!checked.contains("ld.global.v4") && proved.contains("ld.global.v4") && proved.contains("st.global.v4"));
    Ok(())
}
