//! Values that the host works out and compiles into a kernel.

use std::cell::Cell;
use std::fmt::Display;

use hipkern::ErrorKind::InvalidInput;
use hipkern::prelude::*;

use crate::support::{Outcome, POISON, Trial, device_tests, fails};

pub fn tests() -> impl Iterator<Item = Trial> {
    device_tests![each_launch_has_the_current_values, a_value_that_never_settles_is_refused, literals_keep_their_types]
        // It takes 32 compiles.
        .chain(device_tests![|id| id == "cpu" => endless_compiling_is_refused])
}

thread_local!(static ORDER: Cell<u32> = const { Cell::new(0) });

fn order() -> u32 {
    ORDER.get()
}

#[hip_kernel(defines(ORDER = order()), block = 1)]
unsafe fn by_define(out: &mut [u32]) {
    hip!("out[0] = ORDER;")
}

#[hip_kernel(block = order())]
unsafe fn by_block(out: &mut [u32]) {
    hip!("if (threadIdx.x == 0) out[1] = blockDim.x;")
}

#[hip_kernel(preamble = if order() == 3 { "#define ORDER 3" } else { "#define ORDER 7" }, block = 1)]
unsafe fn by_preamble(out: &mut [u32]) {
    hip!("out[2] = ORDER;")
}

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Deck {
    order: u32,
}

impl Default for Deck {
    fn default() -> Self {
        Self { order: order() }
    }
}

#[hip_device]
fn default_order() -> u32 {
    <[Deck; 2]>::default()[1].order
}

#[hip_kernel(block = 1)]
fn by_default(out: &mut [u32]) {
    out[3] = Deck::default().order;
    out[4] = default_order();
}

fn each_launch_has_the_current_values(stream: &Stream) -> Outcome {
    for order in [3, 7, 3] {
        ORDER.set(order);
        let mut out = stream.upload(&[POISON; 5])?;
        unsafe {
            by_define(stream.grid(1), &mut out)?;
            by_block(stream.grid(1), &mut out)?;
            by_preamble(stream.grid(1), &mut out)?;
        }
        by_default(stream.grid(1), &mut out)?;
        assert_eq!(out.to_vec()?, [order; 5]);
    }
    Ok(())
}

#[hip_kernel(defines(SEED = ORDER.replace(order() + 1)), block = 1)]
unsafe fn restless(out: &mut [u32]) {
    hip!("out[0] = SEED;")
}

fn a_value_that_never_settles_is_refused(stream: &Stream) -> Outcome {
    let launched = unsafe { restless(stream.grid(1), &mut stream.zeros(1)?) };
    fails(launched, InvalidInput, &["`restless`", "`SEED` differs from call to call", "pass the value"]);
    Ok(())
}

#[hip_kernel(defines(STEP = order()), block = 1)]
unsafe fn stepping(out: &mut [u32]) {
    hip!("out[0] = STEP;")
}

fn endless_compiling_is_refused(stream: &Stream) -> Outcome {
    let mut out = stream.zeros(1)?;
    let mut launch = |step: u32| {
        ORDER.set(step);
        unsafe { stepping(stream.grid(1), &mut out) }.and_then(|()| out.to_vec())
    };
    (0..32).for_each(|step| assert_eq!(launch(step).unwrap(), [step]));
    fails(launch(32), InvalidInput, &["compiled 32 times", "`STEP`", "pass the value"]);
    assert_eq!(launch(5)?, [5]);
    Ok(())
}

/// A program that stores each macro's bytes, which must be those of the value.
#[derive(Default)]
struct Literals {
    defines: Vec<Box<dyn FnOnce(Program) -> Program>>,
    lines: String,
    expected: Vec<u128>,
}

impl Literals {
    fn add(&mut self, value: impl Display + 'static, cpp: &str, bytes: &[u8]) {
        let index = self.expected.len();
        self.defines.push(Box::new(move |program| program.define(format!("V{index}"), value)));
        self.lines += &format!("static_assert(hipkern::same<decltype(V{index}), {cpp}>::value, \"V{index}\");\n");
        self.lines += &format!("{{ {cpp} v = V{index}; memcpy(out + {index}, &v, sizeof v); }}\n");
        self.expected.push(bytes.iter().rev().fold(0, |all, byte| all << 8 | u128::from(*byte)));
    }
}

#[hip_kernel(block = 1, defines(LEAST = i64::MIN, MOST = u64::MAX, SMALL = -3i8, ONE = 1u64, WIDTH = 4usize, TINY = -0.0f32))]
unsafe fn constants(out: &mut [u64]) {
    hip!(
        r#"
        #define GLUE(a, b) a##b
        #define VECTOR(n) GLUE(float, n)
        #if LEAST < 0 && MOST > 0 && SMALL == -3 && WIDTH == 4
        out[0] = LEAST / 2; out[1] = MOST; out[2] = 1-SMALL; out[3] = ONE << 40; out[4] = sizeof(VECTOR(WIDTH)); out[5] = 1 / TINY < 0;
        #endif
        "#
    )
}

fn literals_keep_their_types(stream: &Stream) -> Outcome {
    let mut all = Literals::default();
    macro_rules! add {
        ($($cpp:literal $stored:ty: $($value:expr),+;)*) => {
            $($(all.add($value, $cpp, &<$stored>::try_from($value).unwrap().to_le_bytes());)+)*
        };
    }
    add! {
        "int" i32: i8::MIN, u8::MAX, i16::MIN, u16::MAX, i32::MIN, i32::MAX, -1, 7usize, -7isize, true;
        "unsigned" u32: 0u32, u32::MAX;
        "long long" i64: i64::MIN, i64::MAX, -1i64, isize::MIN;
        "unsigned long long" u64: 1u64, u64::MAX, usize::MAX;
        "hipkern::i128" i128: i128::MIN, i128::MAX, -1i128;
        "hipkern::u128" u128: u128::MAX;
        "float" f32: 2.0f32, -0.0f32, 1e20f32, f32::MIN, f32::MIN_POSITIVE, f32::INFINITY, f32::NEG_INFINITY, f32::NAN;
        "double" f64: 2.0f64, -0.0f64, 0.1f64, 1e300f64, f64::INFINITY, f64::NEG_INFINITY;
        "__half" f16: f16::MAX, f16::NEG_ONE;
        "__hip_bfloat16" bf16: bf16::PI;
    }
    all.add(Box::new(2.0f32), "float", &2.0f32.to_le_bytes());
    all.add(std::num::NonZeroU64::MIN, "unsigned long long", &1u64.to_le_bytes());
    all.add(&2.0f64 as &dyn std::fmt::Display, "double", &2.0f64.to_le_bytes());
    let borrowed = &&2.0f32;
    all.add(borrowed, "float", &2.0f32.to_le_bytes());
    all.add("2 + 3", "int", &[5]);
    all.add('6', "int", &[6]);
    let source = format!("__global__ void k(hipkern::u128* out) {{\n{}}}", all.lines);
    let program = all.defines.into_iter().fold(Program::new("literals.hip", source), |program, define| define(program));
    let module = Module::new(stream.device(), &program.kernel::<(*mut u128,)>("k"))?;
    assert_eq!(module.code().warnings(), []);
    let mut out = stream.zeros(all.expected.len())?;
    unsafe { module.function::<(*mut u128,)>("k")?.launch(stream.grid(1).block(1), (&mut out,))? };
    assert_eq!(out.to_vec()?, all.expected);

    let mut out = stream.zeros(6)?;
    unsafe { constants(stream.grid(1), &mut out)? };
    assert_eq!(out.to_vec()?, [(i64::MIN / 2) as u64, u64::MAX, 4, 1 << 40, 16, 1]);
    Ok(())
}
