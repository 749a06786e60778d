//! Safe Rust against tuned Triton and eager PyTorch: `cargo bench --bench peers`, on a GPU, with a `python3` that has both.
//!
//! All three get the same numbers, take turns, and are checked against the host. Arguments pick jobs by a part of their names.

#[path = "../common/mod.rs"]
mod common;
mod kernels;
#[path = "../common/numbers.rs"]
mod numbers;
#[path = "../common/python.rs"]
mod python;
mod winners;

use std::time::Duration;

use common::quartiles;
use hipkern::prelude::*;
use hipkern::{Bench, Result, Vendor};
use numbers::{input, number};
use python::Python;

/// Far more than a cache holds.
const ELEMENTS: usize = 1 << 27;
/// Every so many elements of a result are checked, as in peers.py.
const STEP: usize = 1_000_003;

struct Contest<'a> {
    stream: &'a Stream,
    python: Python,
    wanted: Vec<String>,
}

/// What all contenders compute.
struct Job<'a> {
    name: &'a str,
    /// That of an input's elements.
    ty: &'a str,
    shape: [usize; 2],
    /// The elements of the result, with how far apart the checked ones are.
    results: (usize, usize),
    /// Those that a run reads and writes.
    bytes: usize,
    expected: &'a dyn Fn(usize) -> f64,
}

type Form<'a, T> = (&'a str, &'a dyn Fn(&mut Buffer<T>) -> Result<()>);

impl Job<'_> {
    fn check(&self, who: &str, found: &[f64]) {
        let (count, step) = self.results;
        let tolerance = if self.ty == "f32" || self.name == "arg_max" { 1e-4 } else { 0.02 };
        // The peers round between their steps, and a bias can cancel a product.
        let floor = if self.name == "layer_norm" { 1.0 } else { 1e-3 };
        assert_eq!(found.len(), count.div_ceil(step));
        for (at, found) in (0..).step_by(step).zip(found) {
            let right = (self.expected)(at);
            assert!((found - right).abs() <= tolerance * (floor + right.abs()), "{who}: {found} for {right} at {at}");
        }
    }
}

impl Contest<'_> {
    fn wants(&self, label: &str) -> bool {
        self.wanted.is_empty() || self.wanted.iter().any(|part| label.contains(part))
    }

    /// Prints the speed of each of our `forms`, and its ratios to the peers'. A result starts at `skip`.
    fn run<T: Number>(&mut self, job: &Job, skip: usize, forms: &[Form<T>]) -> Result<()> {
        let [rows, width] = job.shape;
        let label = format!("{} {} {rows} {width}", job.name, job.ty);
        if !self.wants(&label) {
            return Ok(());
        }
        let (count, step) = job.results;
        let mut out = self.stream.zeros(skip + count)?;
        let poison = std::iter::repeat_n(T::ONE, 77).sum();
        for (form, launch) in forms {
            self.stream.fill(&mut out, poison).and(launch(&mut out))?;
            let sample = |at: usize| Ok(out.view(skip + at..=skip + at)?.to_vec()?[0].to_string().parse().unwrap());
            job.check(form, &Result::<Vec<_>>::from_iter((0..count).step_by(step).map(sample))?);
        }
        let mut ours = vec![Vec::new(); forms.len()];
        let mut theirs = [Vec::new(), Vec::new()];
        for _ in 0..3 {
            for (times, peer) in theirs.iter_mut().zip(["triton", "torch"]) {
                let (seconds, found) = self.python.ask(&format!("{peer} {label}"));
                job.check(peer, &found);
                times.push(seconds);
            }
            for (times, (_, launch)) in ours.iter_mut().zip(forms) {
                let brief = Bench::default().time(Duration::from_millis(20));
                times.push(self.stream.bench_with(brief, |_| launch(&mut out))?.median().as_secs_f64());
            }
        }
        let speed = |times: Vec<f64>| job.bytes as f64 / quartiles(times)[1] / 1e9;
        let [triton, torch] = theirs.map(speed);
        for (own, (form, _)) in ours.into_iter().map(speed).zip(forms) {
            let ratios = format!("{:.3} of Triton, {:.3} of PyTorch", own / triton, own / torch);
            println!("{label:<29} {form:<12} {own:>5.0} GB/s: {ratios}");
        }
        Ok(())
    }

    fn elementwise<T: Float>(&mut self, ty: &str) -> Result<()> {
        const WIDTH: usize = 4096;
        let stream = self.stream;
        let shape = [ELEMENTS / WIDTH, WIDTH];
        let [x, other, bias] = [
            input::<T>(self.stream, 1, ELEMENTS + 1)?,
            input(self.stream, 2, ELEMENTS + 1)?,
            input(self.stream, 4, WIDTH)?,
        ];
        let value = |seed: usize, at: usize| number::<T>(seed, at).to_f64();
        let size = ELEMENTS * size_of::<T>();
        let job = |name, bytes, expected| Job { name, ty, shape, results: (ELEMENTS, STEP), bytes, expected };

        let swiglu = |at: usize| value(1, at) / (1.0 + (-value(1, at)).exp()) * value(2, at);
        let shifted = |at: usize| swiglu(at + 1);
        for (skip, job) in [job("swiglu", 3 * size, &swiglu), job("misaligned", 3 * size, &shifted)].iter().enumerate()
        {
            let [gate, up] = [x.view(skip..skip + ELEMENTS)?, other.view(skip..skip + ELEMENTS)?];
            self.run(job, skip, &[("", &|out| kernels::swiglu(stream, &gate, &up, &mut out.view_mut(skip..)?))])?;
        }
        let x = x.view(..ELEMENTS)?;
        let sum = |at: usize| value(1, at) + value(4, at % WIDTH);
        let rows = bias.tensor([WIDTH])?.broadcast(shape)?;
        self.run(&job("add_bias", 2 * size, &sum), 0, &[("", &|out| kernels::add_bias(stream, &x, &rows, out))])?;
        let same = |at: usize| value(1, at);
        self.run(&job("widen", size + 4 * ELEMENTS, &same), 0, &[("", &|out| kernels::widen(stream, &x, out))])
    }

    fn rows<T: Float>(&mut self, ty: &str, width: usize) -> Result<()> {
        let rows = ELEMENTS / width;
        let shape = [rows, width];
        let [x, gain, bias] =
            [input::<T>(self.stream, 1, rows * width)?, input(self.stream, 3, width)?, input(self.stream, 4, width)?];
        let x = x.tensor(shape)?;
        let value = |seed: usize, at: usize| number::<T>(seed, at).to_f64();
        let row = |row: usize| (row * width..(row + 1) * width).map(|at| value(1, at));
        let size = rows * width * size_of::<T>();
        let job = |name, expected| Job { name, ty, shape, results: (rows * width, STEP), bytes: 2 * size, expected };
        let grid = self.stream.grid(rows);

        let softmax = |at: usize| value(1, at).exp() / row(at / width).map(f64::exp).sum::<f64>();
        let forms: [Form<T>; 2] = [
            ("in loops", &|out| kernels::looped_softmax::tuned(|_| grid, x, out.tensor_mut(shape)?)),
            ("in registers", &|out| kernels::softmax::tuned(|_| grid, x, out.tensor_mut(shape)?)),
        ];
        self.run(&job("softmax", &softmax), 0, &forms)?;

        let normed = |at: usize| {
            let mean = row(at / width).sum::<f64>() / width as f64;
            let variance = row(at / width).map(|x| (x - mean).powi(2)).sum::<f64>() / width as f64;
            (value(1, at) - mean) / (variance + 1e-5).sqrt() * value(3, at % width) + value(4, at % width)
        };
        let forms: [Form<T>; 2] = [
            ("in loops", &|out| kernels::looped_layer_norm::tuned(|_| grid, x, &gain, &bias, out.tensor_mut(shape)?)),
            ("in registers", &|out| kernels::layer_norm::tuned(|_| grid, x, &gain, &bias, out.tensor_mut(shape)?)),
        ];
        self.run(&job("layer_norm", &normed), 0, &forms)?;

        let place = |at: usize| row(at).enumerate().min_by(|a, b| b.1.total_cmp(&a.1)).unwrap().0 as f64;
        let forms: [Form<u32>; 2] = [
            ("in loops", &|out| kernels::looped_arg_max::tuned(|_| grid, x, out)),
            ("in registers", &|out| kernels::arg_max::tuned(|_| grid, x, out)),
        ];
        self.run(&Job { results: (rows, STEP / width), bytes: size, ..job("arg_max", &place) }, 0, &forms)
    }
}

fn main() -> Result<()> {
    let stream = Device::best()?.stream()?;
    let Some(python) =
        (stream.device().vendor() != Vendor::Cpu).then(|| Python::start(include_str!("peers.py"))).flatten()
    else {
        println!("this benchmark needs a GPU, and a `python3` that has Triton and PyTorch");
        return Ok(());
    };
    println!("{}, against {}", stream.device(), python.versions);
    let wanted = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let mut contest = Contest { stream: &stream, python, wanted };
    if contest.wants("winners") {
        winners::compare(&stream, &input(&stream, 1, ELEMENTS)?)?;
    }
    contest.elementwise::<f32>("f32")?;
    contest.elementwise::<f16>("f16")?;
    contest.elementwise::<bf16>("bf16")?;
    for width in [1000, 4096] {
        contest.rows::<f32>("f32", width)?;
        contest.rows::<f16>("f16", width)?;
    }
    Ok(())
}
