//! A Fourier transform whose kernels are generated for one length and precision, checked against rustfft.
//!
//! `cargo run --example fft [LENGTH]`. A second run finds the code in the cache.

mod common;

use std::f64::consts::TAU;

use hipkern::Pending;
use hipkern::prelude::*;
use rustfft::FftPlanner;
use rustfft::num_complex::Complex64;

/// Part of the cache's key. Raise it when `source` changes.
const GENERATOR_VERSION: u64 = 1;
const RADICES: [usize; 7] = [4, 2, 3, 5, 7, 11, 13];

/// A pass reads one buffer of interleaved real and imaginary parts, and writes another.
type Pass<T> = (*const T, *mut T);

trait Real: Plain + From<f32> + Into<f64> {
    const CPP: &str;
    const EPSILON: f64;
}

impl Real for f32 {
    const CPP: &str = "float";
    const EPSILON: f64 = f32::EPSILON as f64;
}

impl Real for f64 {
    const CPP: &str = "double";
    const EPSILON: f64 = f64::EPSILON;
}

/// The radix of each pass, if `n` is a product of [`RADICES`].
fn factor(mut n: usize) -> Option<Vec<usize>> {
    let mut radices = Vec::new();
    while n > 1 {
        let radix = RADICES.into_iter().find(|&radix| n.is_multiple_of(radix))?;
        radices.push(radix);
        n /= radix;
    }
    Some(radices)
}

/// `exp(-2πi k / n)` in C++.
fn root(k: usize, n: usize) -> String {
    let (sin, cos) = (-TAU * k as f64 / n as f64).sin_cos();
    format!("{{Real({cos:e}), Real({sin:e})}}")
}

/// One kernel of Stockham's algorithm for each radix, with its butterfly written out.
fn source(n: usize, radices: &[usize], real: &str) -> String {
    // A twiddle factor is the product of entries of two tables, each about √n long.
    let step = n.isqrt();
    let table = |len, stride| (0..len).map(|k| root(k * stride, n)).collect::<Vec<_>>().join(",\n");
    let (coarse, fine) = (table(n.div_ceil(step), step), table(step, 1));
    let mut text = format!(
        "using Real = {real};
        struct alignas(2 * sizeof(Real)) C {{ Real re, im; }};
        __device__ C operator+(C a, C b) {{ return {{a.re + b.re, a.im + b.im}}; }}
        __device__ C operator-(C a, C b) {{ return {{a.re - b.re, a.im - b.im}}; }}
        __device__ C operator*(C a, C b) {{ return {{a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re}}; }}
        __device__ const C COARSE[] = {{{coarse}}};
        __device__ const C FINE[] = {{{fine}}};
        __device__ C twiddle(unsigned k) {{ return COARSE[k / {step}] * FINE[k % {step}]; }}\n"
    );

    // Each pass merges `radix` transforms of length `done` into one.
    let mut done = 1;
    for (pass, &radix) in radices.iter().enumerate() {
        let threads = n / radix;
        text += &format!(
            "__global__ void pass{pass}(const Real* from, Real* to) {{
            unsigned i = blockIdx.x * blockDim.x + threadIdx.x, k = i % {done};
            if (i >= {threads}) return;
            const C* in = (const C*)from + i;
            C* out = (C*)to + (i - k) * {radix} + k;
            C x0 = in[0];\n"
        );
        for r in 1..radix {
            text += &format!("C x{r} = in[{}] * twiddle(k * {});\n", r * threads, r * threads / done);
        }
        for q in 0..radix {
            let term = |r| match r * q % radix {
                0 => format!(" + x{r}"),
                k if 2 * k == radix => format!(" - x{r}"),
                k => format!(" + x{r} * C{}", root(k, radix)),
            };
            text += &format!("out[{}] = x0{};\n", q * done, (1..radix).map(term).collect::<String>());
        }
        text += "}\n";
        done *= radix;
    }
    text
}

fn program<T: Real>(n: usize, radices: &[usize]) -> Program {
    let key = format!("hipkern-example-fft-{n}-{}", T::CPP);
    let owned = radices.to_vec();
    let program = Program::generated(key, GENERATOR_VERSION, move || source(n, &owned, T::CPP));
    (0..radices.len()).fold(program, |program, pass| program.kernel::<Pass<T>>(&format!("pass{pass}")))
}

/// Transforms `signal` with a `program` that was made for its length, and for `T` and `radices`.
fn run<T: Real>(
    stream: &Stream,
    program: &Program,
    radices: &[usize],
    signal: &[f32],
    expected: &[f64],
) -> hipkern::Result<()> {
    let n = signal.len() / 2;
    let mut from = stream.upload(&signal.iter().map(|&x| T::from(x)).collect::<Vec<_>>())?;
    let mut to = stream.zeros::<T>(2 * n)?;
    let module = Module::new(stream.device(), program)?;
    for (index, radix) in radices.iter().enumerate() {
        let pass = module.function::<Pass<T>>(&format!("pass{index}"))?;
        // SAFETY: a pass touches `n` complex numbers in each buffer, and both hold that many.
        unsafe { pass.launch(stream.over(n / radix), (&from, &mut to))? };
        std::mem::swap(&mut from, &mut to);
    }
    let error = common::check(&from.to_vec()?, expected, 64.0 * T::EPSILON);
    println!("  {}: within {error:.1e} of rustfft", T::CPP);
    Ok(())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let n = common::size(840, 2..=1 << 28);
    let radices = factor(n).ok_or("the length must have no prime factor above 13")?;
    let device = Device::best()?;
    let (single, double) = (program::<f32>(n, &radices), program::<f64>(n, &radices));
    let compiles = [&single, &double].map(|program| program.compile_in_background(device.target()));

    // Meanwhile, the host works out the reference.
    let signal: Vec<f32> = (0..2 * n).map(|_| common::random()).collect();
    let mut spectrum: Vec<_> = signal.chunks(2).map(|x| Complex64::new(x[0].into(), x[1].into())).collect();
    FftPlanner::new().plan_fft_forward(n).process(&mut spectrum);
    let expected: Vec<f64> = spectrum.iter().flat_map(|x| [x.re, x.im]).collect();

    println!("fft of length {n}, with the radices {radices:?}, on {device}");
    let [first, second] = compiles.map(Pending::wait);
    println!("  code: {:?} and {:?}", first?.origin(), second?.origin());
    let stream = device.stream()?;
    run::<f32>(&stream, &single, &radices, &signal, &expected)?;
    run::<f64>(&stream, &double, &radices, &signal, &expected)?;
    Ok(())
}
