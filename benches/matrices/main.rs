//! Tiles against cuBLAS, tuned Triton and PyTorch's attention: `cargo bench --bench matrices`, on a GPU, with a `python3`
//! that has Triton and PyTorch.
//!
//! All get the same numbers, run as graphs, take turns, and are checked against the host. Arguments pick jobs by a part of
//! their names.

#[path = "../../examples/attention/kernel.rs"]
mod attention;
#[path = "../common/mod.rs"]
mod common;
#[path = "../../examples/gemm/kernels.rs"]
mod gemm;
#[path = "../common/numbers.rs"]
mod numbers;
#[path = "../common/python.rs"]
mod python;

use common::quartiles;
use hipkern::gpu::Factor;
use hipkern::prelude::*;
use hipkern::{Graph, Result, Vendor};
use numbers::{input, number};
use python::Python;

/// So many elements of each result are checked, the last among them, as in peers.py.
const SAMPLES: usize = 61;
/// Runs take turns at copies of their weights that fill this, so that none finds them in the cache.
const WEIGHT_BYTES: usize = 160 << 20;
const TURNS: usize = 5;

/// Puts one run, with the copy of the weights that has this number, on a stream.
type Launcher<'a, T> = dyn Fn(&Stream, usize, &mut Buffer<T>) -> Result<()> + 'a;

/// Rows, columns and depth, of layers of Llama 3 8B and of GPT-2's last.
const LAYERS: [[usize; 3]; 6] = [
    [2048, 6144, 4096],
    [2048, 4096, 14336],
    [333, 28672, 4096],
    [16, 28672, 4096],
    [16, 4096, 14336],
    [1000, 50257, 768],
];

struct Contest<'a> {
    stream: &'a Stream,
    python: Python,
    wanted: Vec<String>,
}

/// What all contenders compute.
struct Job<'a> {
    /// As peers.py takes it.
    label: String,
    peers: &'a [&'a str],
    copies: usize,
    operations: usize,
    results: usize,
    /// An element of the result, and the size of those around it.
    expected: &'a dyn Fn(usize) -> (f64, f64),
}

/// Those of one replay: the median of 9 batches of about 8 ms.
fn seconds(stream: &Stream, graph: &Graph) -> Result<f64> {
    let batches = |count: usize, replays: usize| -> Result<f64> {
        let batch = |_| (0..replays).try_for_each(|_| stream.replay(graph)).and_then(|()| stream.record());
        let events = Result::<Vec<_>>::from_iter((0..=count).map(batch))?;
        stream.synchronize()?;
        let times = events.windows(2).map(|pair| Ok(pair[1].elapsed_since(&pair[0])?.as_secs_f64()));
        Ok(quartiles(times.collect::<Result<_>>()?)[1] / replays as f64)
    };
    batches(9, (0.008 / batches(1, 2)?) as usize + 1)
}

impl Contest<'_> {
    fn wants(&self, label: &str) -> bool {
        self.wanted.is_empty() || self.wanted.iter().any(|part| label.contains(part))
    }

    /// Prints our speed and its ratios to the peers', and gives the first of those. `launch` takes the number of a copy.
    fn run<T: Float>(&mut self, job: &Job, launch: &Launcher<T>) -> Result<f64> {
        let places = Vec::from_iter((0..SAMPLES).map(|index| (index * 2_654_435_761 + job.results - 1) % job.results));
        let expected = Vec::from_iter(places.iter().map(|at| (job.expected)(*at)));
        let check = |who: &str, found: &[f64]| {
            assert_eq!(found.len(), SAMPLES);
            for (found, (right, size)) in found.iter().zip(&expected) {
                assert!(
                    (found - right).abs() <= 0.01 * (right.abs() + size),
                    "{who}, {}: {found} for {right}",
                    job.label
                );
            }
        };
        let mut out = self.stream.zeros(job.results)?;
        self.stream.fill(&mut out, T::NAN).and_then(|()| launch(self.stream, 0, &mut out))?;
        check(
            "hipkern",
            &Result::<Vec<_>>::from_iter(places.iter().map(|at| Ok(out.view(*at..=*at)?.to_vec()?[0].to_f64())))?,
        );
        let graph =
            self.stream.capture(|stream| (0..job.copies).try_for_each(|copy| launch(stream, copy, &mut out)))?;

        let mut ours = Vec::new();
        let mut ratios = vec![Vec::new(); job.peers.len()];
        for _ in 0..TURNS {
            for (ratios, peer) in ratios.iter_mut().zip(job.peers) {
                let (theirs, found) = self.python.ask(&format!("{peer} {}", job.label));
                check(peer, &found);
                let own = seconds(self.stream, &graph)? / job.copies as f64;
                ours.push(own);
                ratios.push(theirs / own);
            }
        }
        let own = quartiles(ours)[1];
        let ratios = Vec::from_iter(ratios.into_iter().map(|all| quartiles(all)[1]));
        let shown = Vec::from_iter(ratios.iter().zip(job.peers).map(|(ratio, peer)| format!("{ratio:.3} of {peer}")));
        let speed = job.operations as f64 / own / 1e12;
        println!("{:<34} {:>7.1} µs, {speed:>3.0} TFLOP/s: {}", job.label, own * 1e6, shown.join(", "));
        Ok(ratios[0])
    }

    /// In the job `rows`, the second matrix lies by rows. In the others it lies by columns, as a layer's weights do.
    fn product<T: Float + Factor<f32>>(
        &mut self,
        name: &str,
        ty: &str,
        [m, n, k]: [usize; 3],
        peers: &[&str],
    ) -> Result<Option<f64>> {
        let copies = if name == "layer" { WEIGHT_BYTES.div_ceil(n * k * size_of::<T>()) } else { 1 };
        let label = format!("{name} {ty} {copies} {m} {n} {k}");
        if !self.wants(&label) {
            return Ok(None);
        }
        let a = input::<T>(self.stream, 1, m * k)?;
        let weights = Result::<Vec<_>>::from_iter((0..copies).map(|_| input::<T>(self.stream, 2, n * k)))?;
        let bias = input::<T>(self.stream, 3, n)?;
        let strides = if name == "rows" { [n, 1] } else { [1, k] };
        let value = |seed: usize, at: usize| number::<T>(seed, at).to_f64();
        let expected = |at: usize| {
            let sum: f64 =
                (0..k).map(|i| value(1, at / n * k + i) * value(2, i * strides[0] + at % n * strides[1])).sum();
            let x = sum + value(3, at % n);
            let gelu = x / 2.0 * (1.0 + ((2.0 / std::f64::consts::PI).sqrt() * (x + 0.044715 * x.powi(3))).tanh());
            (if name == "gelu" { gelu } else { sum }, (k as f64).sqrt() / 10.0)
        };
        let job = Job { label, peers, copies, operations: 2 * m * n * k, results: m * n, expected: &expected };
        let launch = |stream: &Stream, copy: usize, c: &mut Buffer<T>| {
            let a = a.tensor([m, k])?;
            let b = weights[copy].tensor_strided([k, n], strides)?;
            let c = c.tensor_mut([m, n])?;
            match name {
                "gelu" => gemm::linear_gelu::tuned(
                    |t| stream.grid((n.div_ceil(t.N), m.div_ceil(t.M))),
                    a,
                    b,
                    bias.tensor([1, n])?,
                    c,
                ),
                _ => gemm::matmul::tuned(|t| stream.grid((n.div_ceil(t.N), m.div_ceil(t.M))), a, b, c),
            }
        };
        self.run(&job, &launch).map(Some)
    }

    /// Every length has 2^14 tokens, and heads that are 2048 wide together.
    fn attention<const D: usize>(&mut self, length: usize) -> Result<()> {
        let heads = (1 << 14) / length * 2048 / D;
        let label = format!("attention f16 1 {heads} {length} {D}");
        if !self.wants(&label) {
            return Ok(());
        }
        let shape = [heads, length, D];
        let results = heads * length * D;
        let [q, k, v] =
            [input::<f16>(self.stream, 1, results)?, input(self.stream, 2, results)?, input(self.stream, 3, results)?];
        let value = |seed: usize, row: usize, at: usize| number::<f16>(seed, row * D + at).to_f64();
        let expected = |at: usize| {
            let query = at / D;
            let weight = |key: usize| {
                ((0..D).map(|i| value(1, query, i) * value(2, key, i)).sum::<f64>() / (D as f64).sqrt()).exp()
            };
            let weights =
                Vec::from_iter((query / length * length..=query).map(|key| (weight(key), value(3, key, at % D))));
            let total: f64 = weights.iter().map(|(weight, _)| weight).sum();
            (weights.iter().map(|(weight, value)| weight * value).sum::<f64>() / total, 0.05)
        };
        let job =
            Job { label, peers: &["torch"], copies: 1, operations: 2 * results * length, results, expected: &expected };
        let launch = |stream: &Stream, _, out: &mut Buffer<f16>| {
            let [q, k, v] = [q.tensor(shape)?, k.tensor(shape)?, v.tensor(shape)?];
            attention::attention::tuned::<f16, D>(
                |t| stream.grid((length.div_ceil(t.M), heads)),
                q,
                k,
                v,
                out.tensor_mut(shape)?,
            )
        };
        self.run(&job, &launch).map(drop)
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
    for size in [4096, 8192] {
        for name in ["columns", "rows"] {
            contest.product::<f16>(name, "f16", [size; 3], &["torch", "triton"])?;
            contest.product::<bf16>(name, "bf16", [size; 3], &["torch", "triton"])?;
        }
    }
    let mut ratios = Vec::new();
    for sizes in LAYERS {
        ratios.extend(contest.product::<bf16>("layer", "bf16", sizes, &["torch"])?);
    }
    if ratios.len() == LAYERS.len() {
        println!("geometric mean of the layers: {:.3}", ratios.iter().product::<f64>().powf(1.0 / ratios.len() as f64));
    }
    // Its rows do not start at multiples of 16 bytes.
    contest.product::<f16>("misaligned", "f16", [4096, 4096, 4095], &["torch"])?;
    for sizes in [[4096, 4096, 4096], [8192, 3072, 768]] {
        contest.product::<f16>("gelu", "f16", sizes, &["torch"])?;
    }
    for length in [1024, 2048, 4096, 8192, 16384] {
        contest.attention::<64>(length)?;
        contest.attention::<128>(length)?;
    }
    Ok(())
}
