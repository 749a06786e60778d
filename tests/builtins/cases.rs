//! A table of C++ expressions, each with a Rust function that says what it must give.
//!
//! A table becomes one kernel of one block. Each thread evaluates every expression, on random
//! values of its own that are named `a`, `b` and `c`.

use std::fmt::Write;
use std::ops::Range;

use hipkern::{Module, Program, Stream};

use crate::support::Outcome;
use crate::values::{Random, Value};

/// The block's size: two waves of 64.
pub const THREADS: usize = 128;

type Kernel = (*const u64, *mut u64);

/// What the output holds before the kernel runs.
const POISON: u64 = 0x5a5a_5a5a_5a5a_5a5a;

/// The arguments of a reference function.
pub trait Arguments: Copy + std::fmt::Debug + 'static {
    const CPP: &[&str];
    fn draw(random: &mut Random, range: Option<&Range<f64>>) -> Self;
    fn bits(self) -> Vec<u64>;
}

/// A closure of one to three values.
pub trait Reference<A, R> {
    fn call(&self, arguments: A) -> R;
}

macro_rules! arguments {
    ($($name:ident: $Type:ident),*) => {
        impl<$($Type: Value),*> Arguments for ($($Type,)*) {
            const CPP: &[&str] = &[$($Type::CPP),*];
            fn draw(random: &mut Random, range: Option<&Range<f64>>) -> Self {
                ($($Type::draw(random, range),)*)
            }
            fn bits(self) -> Vec<u64> {
                let ($($name,)*) = self;
                vec![$($name.bits()),*]
            }
        }

        impl<$($Type,)* R, F: Fn($($Type),*) -> R> Reference<($($Type,)*), R> for F {
            fn call(&self, ($($name,)*): ($($Type,)*)) -> R {
                self($($name),*)
            }
        }
    };
}
arguments!(a: A);
arguments!(a: A, b: B);
arguments!(a: A, b: B, c: C);

/// Given the threads' results, describes the first that is wrong.
type Check = Box<dyn Fn(&[u64]) -> Option<String>>;

pub struct Cases {
    /// The wave size that the kernel is compiled for.
    pub wave: usize,
    /// Whether the program says so, or leaves it to be told from its text.
    pub asks_for_wave: bool,
    /// Whether it gets the SDK's headers in place of the stand-ins.
    pub has_sdk_headers: bool,
    /// C++ that comes before the kernel.
    pub preamble: String,
    /// Where the floats of the next cases lie. With none, they include infinities and NaNs.
    pub range: Option<Range<f64>>,
    /// How many units in the last place the next cases may be off.
    pub ulps: u64,
    random: Random,
    body: String,
    input: Vec<u64>,
    checks: Vec<Check>,
}

impl Cases {
    pub fn new(wave: usize) -> Self {
        let (preamble, body, input, checks) = Default::default();
        Self {
            wave,
            asks_for_wave: true,
            has_sdk_headers: false,
            preamble,
            range: None,
            ulps: 0,
            random: Random(1),
            body,
            input,
            checks,
        }
    }

    /// Adds an expression whose result depends only on the thread's own values.
    pub fn add<A: Arguments, R: Value>(&mut self, expression: &str, reference: impl Reference<A, R>) {
        self.add_for_block(expression, |thread, block: &[A]| reference.call(block[thread]));
    }

    /// Adds an expression of `a`, whose reference takes a lane and the values of its wave.
    pub fn add_for_wave<A: Value, R: Value>(&mut self, expression: &str, reference: impl Fn(usize, &[A]) -> R) {
        let size = self.wave;
        self.add_for_block(expression, |thread, block: &[(A,)]| {
            let wave: Vec<A> = block[thread - thread % size..][..size].iter().map(|(a,)| *a).collect();
            reference(thread % size, &wave)
        });
    }

    /// Adds an expression whose reference takes a thread and the values of the whole block.
    pub fn add_for_block<A: Arguments, R: Value>(&mut self, expression: &str, reference: impl Fn(usize, &[A]) -> R) {
        let block: Vec<A> = (0..THREADS).map(|_| A::draw(&mut self.random, self.range.as_ref())).collect();
        self.body += "    { ";
        for (index, (cpp, name)) in A::CPP.iter().zip(["a", "b", "c"]).enumerate() {
            _ = write!(self.body, "{cpp} {name} = get<{cpp}>(in + {}); (void){name}; ", self.input.len());
            self.input.extend(block.iter().map(|arguments| arguments.bits()[index]));
        }
        _ = writeln!(self.body, "put<{}>(out + {}, {expression}); }}", R::CPP, self.checks.len() * THREADS);

        let wanted: Vec<R> = (0..THREADS).map(|thread| reference(thread, &block)).collect();
        let (expression, ulps) = (expression.to_owned(), self.ulps);
        self.checks.push(Box::new(move |results| {
            let got = |thread: usize| R::from_bits(results[thread]);
            let thread = (0..THREADS).find(|&thread| got(thread).distance(wanted[thread]) > ulps)?;
            let (given, got, wanted) = (block[thread], got(thread), wanted[thread]);
            Some(format!("{expression} of {:?} {given:?} in thread {thread} is {got:?}, not {wanted:?}", A::CPP))
        }));
    }

    fn source(&self) -> String {
        let Self { preamble, body, .. } = self;
        format!(
            r#"{preamble}
template <class T> __device__ T get(const uint64_t* from) {{ return *(const T*)(from + threadIdx.x); }}
template <class T> __device__ void put(uint64_t* to, T value) {{ *(T*)(to + threadIdx.x) = value; }}
extern "C" __global__ void __launch_bounds__({THREADS}) cases(const uint64_t* in, uint64_t* out) {{
{body}}}
"#
        )
    }

    pub fn program(&self) -> Program {
        let program = Program::new("cases.hip", self.source()).kernel::<Kernel>("cases");
        let program = if self.has_sdk_headers { program.define("HIPKERN_SDK_HEADERS", 1) } else { program };
        if self.asks_for_wave { program.wave(self.wave as u32) } else { program }
    }

    /// Runs the table, and fails with a line for each expression that gave a wrong result.
    pub fn run(&self, stream: &Stream) -> Outcome {
        let kernel = Module::new(stream.device(), &self.program())?.function::<Kernel>("cases")?;
        let (input, mut output) =
            (stream.upload(&self.input)?, stream.upload(&vec![POISON; self.checks.len() * THREADS])?);
        unsafe { kernel.launch(stream.grid(1).block(THREADS), (&input, &mut output))? };
        let output = output.to_vec()?;
        let mistakes: Vec<_> =
            self.checks.iter().zip(output.chunks(THREADS)).filter_map(|(check, results)| check(results)).collect();
        if mistakes.is_empty() { Ok(()) } else { Err(mistakes.join("\n").into()) }
    }
}
