//! The algorithms against CUB's: `cargo bench -p hipkern-algorithms`, on an NVIDIA GPU, with `nvcc`.
//!
//! Both get the same input and run as graphs, between the device's events. Their results must agree. Arguments pick jobs by their names.

use std::error::Error;
use std::ffi::{c_int, c_void};
use std::process::Command;

use hipkern::Graph;
use hipkern::prelude::*;
use hipkern_algorithms::*;

type Outcome<T> = Result<T, Box<dyn Error>>;

const JOBS: [&str; 7] = ["sum", "arg_max", "exclusive_sum", "select_if", "histogram", "sort", "sort_by_key"];

/// As in cub.cu.
#[derive(Clone, Copy)]
#[repr(C)]
struct Job {
    room: u64,
    bytes: usize,
    buffers: [u64; 5],
    length: c_int,
    stream: usize,
}

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Below(u32);

#[hip_device]
impl Test<u32> for Below {
    fn holds(&self, _: usize, element: u32) -> bool {
        element < self.0
    }
}

/// In a skewed input, a bit is set once in 32 times.
#[hip_kernel(elementwise)]
fn make_input(is_skewed: bool, is_float: bool, x: &mut u32) {
    let [a, b, c, d] = random::words(1, 0, gpu::index() as u64);
    let word = if is_skewed { a & b & c & d & a.rotate_left(7) } else { a };
    *x = if is_float { random::uniform(word).to_bits() } else { word };
}

/// What one side works on.
struct Side {
    input: Buffer<u32>,
    output: Buffer<u32>,
    values: [Buffer<u32>; 2],
    number: Buffer<usize>,
    counts: Buffer<u64>,
    ballast: Buffer<u32>,
}

impl Side {
    fn new(stream: &Stream, len: usize) -> hipkern::Result<Self> {
        let [input, output, first, second] = [(); 4].map(|()| stream.zeros(len));
        Ok(Self {
            input: input?,
            output: output?,
            values: [first?, second?],
            number: stream.zeros(1)?,
            counts: stream.zeros(256)?,
            ballast: stream.zeros(1 << 26)?,
        })
    }

    /// The microseconds of `graph`, on a fresh copy of `input`.
    fn time(&mut self, stream: &Stream, input: &Buffer<u32>, graph: &Graph) -> hipkern::Result<f64> {
        // This keeps the device busy until all is queued, so that the host's time does not count.
        random::fill_words(stream, 3, 0, &mut self.ballast)?;
        stream.copy(input, &mut self.input)?;
        random::fill_words(stream, 2, 0, &mut self.values[0])?;
        let start = stream.record()?;
        stream.replay(graph)?;
        Ok(stream.record()?.elapsed_since(&start)?.as_secs_f64() * 1e6)
    }

    fn ours(&mut self, stream: &Stream, job: &str) -> hipkern::Result<Graph> {
        let Self { input, output, values, number, counts, .. } = self;
        stream.capture(|stream| match job {
            "sum" => sum(stream, input, &mut output.view_mut(..1)?),
            "arg_max" => arg_max(stream, input, number),
            "exclusive_sum" => exclusive_sum(stream, input, output),
            "select_if" => select(stream, input, Below(1 << 31), output, number),
            "histogram" => histogram(stream, &input.cast::<f32>()?, Even::new(0.0, 1.0)?, counts),
            "sort" => sort(stream, input),
            _ => sort_by_key(stream, input, &mut values[0]),
        })
    }

    fn theirs(&mut self, stream: &Stream, run: unsafe extern "C" fn(*mut Job) -> c_int) -> hipkern::Result<Graph> {
        let length = self.input.len() as c_int;
        stream.capture(|stream| {
            let [first, second] = &mut self.values;
            let lend = |buffer: &mut Buffer<u32>| buffer.as_mut_ptr_on(stream).map(|pointer| pointer.address());
            let number = self.number.as_mut_ptr_on(stream)?.address();
            let buffers = [lend(&mut self.input)?, lend(&mut self.output)?, lend(first)?, lend(second)?, number];
            let mut job = Job { room: 0, bytes: 0, buffers, length, stream: 0 };
            // SAFETY: with no room it only writes `bytes`. Then all addresses were lent to this capture.
            unsafe {
                assert_eq!(run(&mut job), 0);
                // Zeros would be recorded, and count against CUB.
                job.room = lend(&mut stream.uninit(job.bytes / 4 + 1)?)?;
                stream.enqueue_raw(move |raw: *mut c_void| assert_eq!(run(&mut Job { stream: raw as usize, ..job }), 0))
            }
        })
    }
}

#[hip_kernel(elementwise)]
fn differ(theirs: &u32, ours: &mut u32) {
    *ours = (*ours != *theirs) as u32;
}

fn agree(stream: &Stream, ours: &mut Buffer<u32>, theirs: &Buffer<u32>) -> hipkern::Result<bool> {
    let mut count = stream.zeros(1)?;
    differ(stream, theirs, ours)?;
    sum(stream, ours, &mut count)?;
    Ok(count.to_vec()? == [0])
}

fn ratio(stream: &Stream, library: &libloading::Library, job: &str, len: usize, is_skewed: bool) -> Outcome<String> {
    let mut input = stream.zeros(len)?;
    make_input(stream, is_skewed, job == "histogram", &mut input)?;
    let mut ours = Side::new(stream, len)?;
    let mut theirs = Side::new(stream, len)?;
    // SAFETY: cub.cu declares it so.
    let graphs = [ours.ours(stream, job)?, theirs.theirs(stream, unsafe { *library.get(job)? })?];
    let mut times = [Vec::new(), Vec::new()];
    let rounds = if len < 1 << 28 { 201 } else { 11 };
    for _ in 0..rounds {
        times[0].push(ours.time(stream, &input, &graphs[0])?);
        times[1].push(theirs.time(stream, &input, &graphs[1])?);
    }
    let is_right = match job {
        "arg_max" => ours.number.to_vec()? == theirs.number.to_vec()?,
        "histogram" => {
            ours.counts.to_vec()?.into_iter().eq(theirs.output.view(..256)?.to_vec()?.into_iter().map(u64::from))
        }
        "sort" => agree(stream, &mut ours.input, &theirs.output)?,
        "sort_by_key" => agree(stream, &mut ours.values[0], &theirs.values[1])?,
        _ => agree(stream, &mut ours.output, &theirs.output)?,
    };
    assert!(is_right, "the results of {job} differ");
    let [ours, theirs] = times.map(|mut all| *all.select_nth_unstable_by(rounds / 2, f64::total_cmp).1);
    Ok(format!("{ours:9.1} µs {:5.2}", theirs / ours))
}

/// CUB has neither random numbers nor a product.
fn others(stream: &Stream) -> Outcome<()> {
    let mut numbers = stream.zeros::<f32>(1 << 28)?;
    let fill = stream.bench(|stream| stream.fill(&mut numbers, 1.5))?.median();
    let uniform = stream.bench(|stream| random::fill_uniform(stream, 1, 0, &mut numbers))?.median();
    let normal = stream.bench(|stream| random::fill_normal(stream, 1, 0, &mut numbers))?.median();
    let [uniform, normal] = [uniform, normal].map(|time| fill.div_duration_f64(time));
    println!("2^28 random floats, over the speed of a fill: uniform {uniform:.2}, normal {normal:.2}");

    const SIDE: usize = 4096;
    let mut factor = stream.zeros(SIDE * SIDE)?;
    let mut product = stream.zeros(SIDE * SIDE)?;
    narrow(stream, &numbers.view(..SIDE * SIDE)?, &mut factor)?;
    let a = factor.tensor([SIDE; 2])?;
    let time = stream.bench(|stream| matmul(stream, a, a.transpose(0, 1), product.tensor_mut([SIDE; 2])?))?.median();
    println!("matmul of f16 at {SIDE}: {:.0} TFLOP/s", 2e-12 * (SIDE as f64).powi(3) / time.as_secs_f64());
    Ok(())
}

#[hip_kernel(elementwise)]
fn narrow(from: &f32, to: &mut f16) {
    *to = f16::from_f32(*from);
}

fn main() -> Outcome<()> {
    let device = Device::best_gpu()?;
    let stream = device.stream()?;
    let folder = tempfile::tempdir()?;
    let source = folder.path().join("cub.cu");
    let built = folder.path().join("libcub.so");
    std::fs::write(&source, include_str!("cub.cu"))?;
    let options = ["-O3", "-arch=native", "-shared", "-Xcompiler=-fPIC", "-o"];
    assert!(Command::new("nvcc").args(options).args([&built, &source]).status()?.success());
    // SAFETY: it is the file above.
    let library = unsafe { libloading::Library::new(&built)? };

    println!("{device}: our time and our speed over CUB's, for 2^20, 2^24 and 2^28 elements of 32 bits");
    others(&stream)?;
    let picked = Vec::from_iter(std::env::args().filter(|word| JOBS.contains(&word.as_str())));
    for job in JOBS.into_iter().filter(|job| picked.is_empty() || picked.iter().any(|word| word == job)) {
        for is_skewed in [false, true] {
            let cells = [20, 24, 28].map(|power| ratio(&stream, &library, job, 1 << power, is_skewed));
            let cells = cells.into_iter().collect::<Outcome<Vec<_>>>()?;
            println!("{job:14} {:7} {}", if is_skewed { "skewed" } else { "even" }, cells.join(" |"));
        }
    }
    Ok(())
}
