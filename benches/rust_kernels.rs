//! Rust bodies, with their checks on, against the same algorithms in C++: `cargo bench --bench rust_kernels`.
//!
//! The speeds need a GPU. The registers need only hipRTC.

#![allow(clippy::undocumented_unsafe_blocks, clippy::missing_safety_doc, reason = "each launch fits its buffers")]

mod common;
mod kernels {
    pub mod gemm;
    pub mod hip;
    pub mod natural;
    pub mod rust;
}

use std::time::Duration;

use common::{quartiles, random};
use hipkern::inspect::{Emit, Resources};
use hipkern::prelude::*;
use hipkern::{Bench, ErrorKind, Kernel, Result, Target, Vendor};
use kernels::gemm::{TILE, gemm};
use kernels::{hip, natural, rust};

/// Runs `work` for `true` and for `false` in turn, and prints the speed of the former over that of the latter.
fn compare(
    stream: &Stream,
    name: &str,
    amounts: [f64; 2],
    unit: &str,
    mut work: impl FnMut(bool) -> Result<()>,
) -> Result<()> {
    let brief = Bench::default().time(Duration::from_millis(10));
    let mut speeds = [Vec::new(), Vec::new()];
    for round in 0..9 {
        for side in [round % 2, 1 - round % 2] {
            let timing = stream.bench_with(brief, |_| work(side == 0))?;
            speeds[side].push(amounts[side] / timing.median().as_secs_f64());
        }
    }
    let [low, ratio, high] = quartiles(speeds[0].iter().zip(&speeds[1]).map(|(ours, theirs)| ours / theirs).collect());
    let [ours, theirs] = speeds.map(|speeds| quartiles(speeds)[1]);
    println!("{name:<34} {ours:>8.1} against {theirs:>8.1} {unit}: {ratio:.3} (quartiles {low:.3} to {high:.3})");
    Ok(())
}

fn memory(stream: &Stream) -> Result<()> {
    const SIDE: usize = 1 << 14;
    let (n, host) = (SIDE * SIDE, random(SIDE * SIDE));
    let (x, mut y, mut total) = (stream.upload(&host)?, stream.zeros(n)?, stream.zeros(1)?);
    let (bytes, blocks) = (|passes: usize| (4 * passes * n) as f64 / 1e9, stream.device().limits().multiprocessors * 8);

    let saxpy = |y: &mut Buffer<f32>, ours| match ours {
        true => rust::saxpy(stream.over(n), 2.0, &x, y),
        false => unsafe { hip::saxpy(stream.over(n), 2.0, &x, y) },
    };
    let wide = |y: &mut Buffer<f32>, ours| match ours {
        true => rust::wide_saxpy(stream.over(n / 4), 3.0, &x, y),
        false => unsafe { hip::wide_saxpy(stream.over(n / 4), 3.0, &x, y) },
    };
    let sum = |total: &mut Buffer<f32>, ours| match ours {
        true => rust::sum(stream.grid(blocks), &x, total),
        false => unsafe { hip::sum(stream.grid(blocks), &x, total) },
    };
    let transpose = |y: &mut Buffer<f32>, ours| match ours {
        true => rust::transpose(stream.grid((SIDE / 32, SIDE / 32)), &x, y, SIDE, SIDE),
        false => unsafe { hip::transpose(stream.grid((SIDE / 32, SIDE / 32)), &x, y, SIDE, SIDE) },
    };
    let plain_transpose = |y: &mut Buffer<f32>, ours| match ours {
        true => rust::plain_transpose(stream.grid((SIDE / 32, SIDE / 32)), &x, y, SIDE, SIDE),
        false => unsafe { hip::plain_transpose(stream.grid((SIDE / 32, SIDE / 32)), &x, y, SIDE, SIDE) },
    };
    for ours in [true, false] {
        stream.fill(&mut y, 1.0).and(stream.fill(&mut total, 0.0))?;
        saxpy(&mut y, ours).and(wide(&mut y, ours)).and(sum(&mut total, ours))?;
        assert!(y.to_vec()?.iter().zip(&host).all(|(y, x)| *y == 1.0 + 5.0 * x));
        assert_eq!(total.to_vec()?, [host.iter().sum::<f32>()]);
        for transpose in [&transpose as &dyn Fn(&mut Buffer<f32>, bool) -> _, &plain_transpose] {
            stream.fill(&mut y, f32::NAN).and(transpose(&mut y, ours))?;
            assert!(y.to_vec()?.iter().enumerate().step_by(101).all(|(i, y)| *y == host[i % SIDE * SIDE + i / SIDE]));
        }
    }

    compare(stream, "saxpy", [bytes(3); 2], "GB/s", |ours| saxpy(&mut y, ours))?;
    compare(stream, "16-byte saxpy", [bytes(3); 2], "GB/s", |ours| wide(&mut y, ours))?;
    compare(stream, "16-byte saxpy against a copy", [bytes(3), bytes(2)], "GB/s", |ours| match ours {
        true => wide(&mut y, true),
        false => stream.copy(&x, &mut y),
    })?;
    compare(stream, "sum", [bytes(1); 2], "GB/s", |ours| sum(&mut total, ours))?;
    compare(stream, "transpose", [bytes(2); 2], "GB/s", |ours| transpose(&mut y, ours))?;
    compare(stream, "transpose, loads not gathered", [bytes(2); 2], "GB/s", |ours| plain_transpose(&mut y, ours))
}

fn product<const PASSES: usize>(stream: &Stream, n: usize) -> Result<()> {
    let (left, right, grid) = (random(n * n), random(n * n), stream.grid((n.div_ceil(TILE), n.div_ceil(TILE))));
    let (a, b, mut c) = (stream.upload(&left)?, stream.upload(&right)?, stream.zeros(n * n)?);
    let multiply = |c: &mut Buffer<f32>, ours| match ours {
        true => gemm::<f32>(grid, n, n, n, &a, &b, c),
        false => unsafe { hip::gemm::<PASSES>(grid, n, n, n, &a, &b, c) },
    };
    for ours in [true, false] {
        stream.fill(&mut c, f32::NAN).and(multiply(&mut c, ours))?;
        check_product(&left, &right, &c.to_vec()?, n);
    }
    compare(
        stream,
        &format!("f32 GEMM at {n}, C++ slabs of {}", 8 * PASSES),
        [2e-12 * (n as f64).powi(3); 2],
        "TFLOP/s",
        |ours| multiply(&mut c, ours),
    )
}

fn plain_product(stream: &Stream, n: usize) -> Result<()> {
    let (left, right, grid) = (random(n * n), random(n * n), stream.over((n, n)));
    let (a, b, mut c) = (stream.upload(&left)?, stream.upload(&right)?, stream.zeros(n * n)?);
    let multiply = |c: &mut Buffer<f32>, ours| match ours {
        true => rust::plain_product(grid, &a, &b, c, n),
        false => unsafe { hip::plain_product(grid, &a, &b, c, n) },
    };
    for ours in [true, false] {
        stream.fill(&mut c, f32::NAN).and(multiply(&mut c, ours))?;
        check_product(&left, &right, &c.to_vec()?, n);
    }
    compare(stream, "textbook product", [2e-12 * (n as f64).powi(3); 2], "TFLOP/s", |ours| multiply(&mut c, ours))
}

fn check_product(a: &[f32], b: &[f32], c: &[f32], n: usize) {
    let expected = |i: usize| (0..n).map(|k| a[i / n * n + k] * b[k * n + i % n]).sum::<f32>();
    assert!(c.iter().enumerate().step_by(4999).all(|(i, c)| *c == expected(i)));
}

/// Times two kernels that write `len` numbers, once they have agreed with `expected` on some.
fn contest(
    stream: &Stream,
    (name, amount, unit): (&str, f64, &str),
    len: usize,
    expected: impl Fn(usize) -> Option<f32>,
    work: impl Fn(&mut Buffer<f32>, bool) -> Result<()>,
) -> Result<()> {
    let mut out = stream.zeros(len)?;
    for ours in [true, false] {
        stream.fill(&mut out, f32::NAN).and(work(&mut out, ours))?;
        for (i, found) in out.to_vec()?.into_iter().enumerate().step_by(997) {
            assert!(
                expected(i).map_or(found.is_nan(), |right| (found - right).abs() <= 1e-3 * (1.0 + right.abs())),
                "{name}"
            );
        }
    }
    compare(stream, name, [amount; 2], unit, |ours| work(&mut out, ours))
}

fn stencil(stream: &Stream) -> Result<()> {
    const SIDE: usize = 1 << 13;
    let host = random(SIDE * SIDE);
    let u = stream.upload(&host)?;
    let expected = |i: usize| {
        let is_inside = [i / SIDE, i % SIDE].iter().all(|along| (1..SIDE - 1).contains(along));
        is_inside.then(|| host[i - 1] + host[i + 1] + host[i - SIDE] + host[i + SIDE] - 4.0 * host[i])
    };
    let launch = stream.over((SIDE, SIDE));
    for (name, has_tensors) in [("stencil", false), ("stencil over tensors", true)] {
        contest(stream, (name, 8e-9 * host.len() as f64, "GB/s"), host.len(), expected, |out, ours| {
            match (ours, has_tensors) {
                (true, false) => natural::stencil(launch, &u, out, SIDE, SIDE),
                (true, true) => natural::tensor_stencil(launch, u.tensor([SIDE; 2])?, out.tensor_mut([SIDE; 2])?),
                _ => unsafe { natural::stencil_cpp(launch, &u, out, SIDE, SIDE) },
            }
        })?;
    }
    Ok(())
}

fn gathers(stream: &Stream) -> Result<()> {
    for (rows, each) in [(1 << 20, 32), (1 << 18, 128), (1 << 16, 256), (1 << 14, 512)] {
        let mut rng = fastrand::Rng::new();
        let near = |k: usize, rng: &mut fastrand::Rng| ((k / each + rng.usize(..4096)) % rows) as u32;
        let columns = Vec::from_iter((0..rows * each).map(|k| near(k, &mut rng)));
        let starts = Vec::from_iter((0..=rows).map(|row| (row * each) as u32));
        let values = random(rows * each);
        let x = random(rows);
        let [own_starts, own_columns] = [stream.upload(&starts)?, stream.upload(&columns)?];
        let [own_values, own_x] = [stream.upload(&values)?, stream.upload(&x)?];
        let launch = stream.over(rows);
        let amount = 1e-9 * values.len() as f64;

        let expected =
            |row: usize| Some((row * each..(row + 1) * each).map(|k| values[k] * x[columns[k] as usize]).sum());
        for (form, is_chain) in [("loop", false), ("chain", true)] {
            let name = format!("sparse {form}, {each} a row");
            contest(stream, (&name, amount, "G/s"), rows, expected, |y, ours| match (ours, is_chain) {
                (true, false) => natural::sparse(launch, &own_starts, &own_columns, &own_values, &own_x, y),
                (true, true) => natural::sparse_chain(launch, &own_starts, &own_columns, &own_values, &own_x, y),
                _ => unsafe { natural::sparse_cpp(launch, &own_starts, &own_columns, &own_values, &own_x, y) },
            })?;
        }
        let expected = |i: usize| Some((0..each).map(|k| x[columns[k * rows + i] as usize]).sum());
        contest(stream, (&format!("{each} neighbours"), amount, "G/s"), rows, expected, |y, ours| match ours {
            true => natural::neighbours(launch, &own_columns, each, &own_x, y),
            false => unsafe { natural::neighbours_cpp(launch, &own_columns, each, &own_x, y) },
        })?;
    }
    Ok(())
}

fn bodies(stream: &Stream) -> Result<()> {
    const COUNT: usize = 1 << 15;
    let host = Vec::from_iter((0..4 * COUNT).map(|_| 10.0 * fastrand::f32()));
    let all = stream.upload(&host)?;
    let expected = |at: usize| {
        let pull = |other: &[f32]| {
            let d = [0, 1, 2].map(|axis| other[axis] - host[at / 3 * 4 + axis]);
            other[3] * d[at % 3] / (d.iter().map(|d| d * d).sum::<f32>() + 0.01).powf(1.5)
        };
        Some(host.chunks(4).map(pull).sum())
    };
    contest(
        stream,
        ("n-body", 1e-9 * (COUNT * COUNT) as f64, "G pairs/s"),
        3 * COUNT,
        expected,
        |pull, ours| match ours {
            true => natural::bodies(stream.over(COUNT), &all, COUNT, pull),
            false => unsafe { natural::bodies_cpp(stream.over(COUNT), &all, COUNT, pull) },
        },
    )
}

/// These are timed against the indexed loop in Rust.
fn tiles(stream: &Stream) -> Result<()> {
    const THREADS: usize = 1 << 19;
    const PAIRS: usize = 512;
    let host = random(8 * PAIRS);
    let x = stream.upload(&host)?;
    let expected = |i: usize| Some(host.chunks(8).map(|pair| pair[i / 4 % 4] * pair[4 + i % 4]).sum());
    for (name, is_by_value) in [("zip by reference, against indices", false), ("zip by value, against indices", true)] {
        let amount = 32e-12 * (THREADS * PAIRS) as f64;
        contest(stream, (name, amount, "TFLOP/s"), 16 * THREADS, expected, |y, ours| match (ours, is_by_value) {
            (true, true) => natural::tile_by_value(stream.over(THREADS), &x, PAIRS, y),
            (true, false) => natural::tile_by_reference(stream.over(THREADS), &x, PAIRS, y),
            (false, _) => natural::tile_by_index(stream.over(THREADS), &x, PAIRS, y),
        })?;
    }
    Ok(())
}

/// The VGPRs, the instructions and the scratch of each kernel in the code of `kernel`. A proved form comes second.
fn sizes(kernel: Kernel, target: &Target) -> Result<Vec<String>> {
    let code = kernel.compile(target)?;
    let listing = code.emit(Emit::Isa)?;
    let mut all = code.resources()?;
    all.sort_by_key(|form| form.symbol.len());
    let describe = |form: &Resources| {
        let own = listing.lines().skip_while(|line| !line.contains(&format!("{}:", form.symbol))).skip(1);
        let lines = own.take_while(|line| !line.starts_with(char::is_alphabetic));
        let is_instruction = |line: &&str| line.trim_start().starts_with(char::is_alphabetic);
        format!("{:>3} / {:>4} / {}", form.vgprs, lines.filter(is_instruction).count(), form.scratch_bytes)
    };
    Ok(all.iter().map(describe).collect())
}

fn registers() -> Result<()> {
    let pairs = [
        (rust::saxpy::kernel(), hip::saxpy::kernel()),
        (rust::wide_saxpy::kernel(), hip::wide_saxpy::kernel()),
        (rust::sum::kernel(), hip::sum::kernel()),
        (rust::transpose::kernel(), hip::transpose::kernel()),
        (rust::plain_transpose::kernel(), hip::plain_transpose::kernel()),
        (natural::stencil::kernel(), natural::stencil_cpp::kernel()),
        (natural::tensor_stencil::kernel(), natural::stencil_cpp::kernel()),
        (natural::sparse::kernel(), natural::sparse_cpp::kernel()),
        (natural::sparse_chain::kernel(), natural::sparse_cpp::kernel()),
        (natural::neighbours::kernel(), natural::neighbours_cpp::kernel()),
        (natural::bodies::kernel(), natural::bodies_cpp::kernel()),
        (natural::tile_by_reference::kernel(), natural::tile_by_index::kernel()),
        (natural::tile_by_value::kernel(), natural::tile_by_index::kernel()),
        (rust::plain_product::kernel(), hip::plain_product::kernel()),
        (gemm::kernel::<f32>(), hip::gemm::kernel::<1>()),
    ];
    println!("VGPRs / instructions / bytes of scratch: of C++, then of Rust with its checks, then of its proved form");
    for target in ["gfx942".parse()?, "gfx1100".parse()?] {
        for (kernel, other) in pairs {
            let forms = [&sizes(other, &target)?[..1], &sizes(kernel, &target)?].concat();
            println!("{:<18} {target:<7}  {}", kernel.name(), forms.join("    "));
        }
    }
    Ok(())
}

/// An argument, as in `cargo bench --bench rust_kernels -- gathers`, leaves out all other groups.
fn main() -> Result<()> {
    let names = Vec::from_iter(std::env::args().skip(1).filter(|argument| !argument.starts_with('-')));
    let is_wanted = |name: &str| names.is_empty() || names.iter().any(|wanted| wanted == name);
    match is_wanted("registers").then(registers) {
        Some(Err(error)) if error.kind() == ErrorKind::NoCompiler => println!("no registers: there is no hipRTC"),
        result => result.unwrap_or(Ok(()))?,
    }
    let stream = Device::best()?.stream()?;
    if stream.device().vendor() == Vendor::Cpu {
        println!("no speeds: there is no GPU");
        return Ok(());
    }
    println!("Rust against C++ on {}", stream.device());
    type Group = fn(&Stream) -> Result<()>;
    let groups: [(&str, Group); 9] = [
        ("memory", memory),
        ("stencil", stencil),
        ("gathers", gathers),
        ("bodies", bodies),
        ("tiles", tiles),
        ("products", |stream| plain_product(stream, 2048)),
        ("products", |stream| product::<1>(stream, 4096)),
        ("products", |stream| product::<2>(stream, 4096)),
        ("products", |stream| product::<1>(stream, 4001)),
    ];
    groups.iter().filter(|(name, _)| is_wanted(name)).try_for_each(|(_, group)| group(&stream))
}
