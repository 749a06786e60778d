//! `nvcuda::wmma`, in a file that is written for CUDA.

use hipkern::inspect::Emit;
use hipkern::{ErrorKind, Module, Program, Stream, Target, Vendor};

use crate::support::{self, Need, Outcome, Trial, device_tests, fails, says, target, tests, trial, trial_if};
use crate::values::Narrow;

pub fn tests() -> impl Iterator<Item = Trial> {
    let mut trials = Vec::from_iter(device_tests![on_the_device].chain(tests!(Cxx: refusals)));
    trials.push(trial(Need::Nvrtc, "wmma::on_nvidia [sm_90]", on_nvidia));
    let archs = [("gfx90a", "v_mfma_f32_16x16x16"), ("gfx1100", "v_wmma_f32_16x16x16")];
    trials.extend(archs.map(|(id, instruction)| {
        trial_if(support::knows(id), format!("wmma::instructions [{id}]"), move || has(&target(id), instruction))
    }));
    trials.into_iter()
}

type Product = (*const u8, *mut u8, *mut u8, *const i32, i32, i32);
type Attention = (*const f32, *mut f32);

/// As in the file.
const STRIDE: usize = 48;
const AREA: usize = 32 * STRIDE;

/// The two warps of a wave of 64 stay together, then part after one round, and then one returns. The last is alone.
const ROUNDS: [i32; 7] = [1, 1, 1, 2, 0, 1, 1];

/// Each byte of memory that no element is in. As any float it is a NaN.
const POISON: u8 = 0xff;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Type {
    F16,
    Bf16,
    Tf32,
    F32,
    F64,
    I8,
    U8,
    I32,
}
use Type::*;

impl Type {
    fn name(self) -> &'static str {
        match self {
            F16 => "half",
            Bf16 => "__nv_bfloat16",
            Tf32 => "wmma::precision::tf32",
            F32 => "float",
            F64 => "double",
            I8 => "signed char",
            U8 => "unsigned char",
            I32 => "int",
        }
    }

    fn encode(self, value: f64) -> Vec<u8> {
        match self {
            F16 => Narrow::<10>::new(value).0.to_le_bytes().into(),
            Bf16 => Narrow::<7>::new(value).0.to_le_bytes().into(),
            Tf32 | F32 => (value as f32).to_le_bytes().into(),
            F64 => value.to_le_bytes().into(),
            I8 | U8 => vec![value as i64 as u8],
            I32 => (value as i64 as i32).to_le_bytes().into(),
        }
    }

    fn decode(self, bytes: &[u8]) -> f64 {
        let bits = bytes.iter().rev().fold(0, |bits, byte| bits << 8 | u64::from(*byte));
        match self {
            F16 => Narrow::<10>(bits as u16).get(),
            Bf16 => Narrow::<7>(bits as u16).get(),
            Tf32 | F32 => f32::from_bits(bits as u32).into(),
            F64 => f64::from_bits(bits),
            I8 => (bits as i8).into(),
            U8 => (bits as u8).into(),
            I32 => (bits as i32).into(),
        }
    }

    fn size(self) -> usize {
        self.encode(0.0).len()
    }

    fn rounded(self, value: f64) -> f64 {
        self.decode(&self.encode(value))
    }

    fn draw(self, rng: &mut fastrand::Rng) -> f64 {
        self.rounded(match self {
            I8 | U8 => rng.u8(..).into(),
            // Near both ends of the range, so that some sums overflow.
            I32 => f64::from(i32::MAX) + f64::from(rng.i32(-300_000..300_000)),
            _ => 2.0 * rng.f64() - 1.0,
        })
    }

    /// How far a sum may be off, as a share of its terms' sizes.
    fn tolerance(self) -> f64 {
        match self {
            F16 => 2e-3,
            F32 => 2e-6,
            F64 => 1e-14,
            _ => 0.0,
        }
    }
}

/// A matrix in an area of its own.
#[derive(Clone, Copy)]
struct Matrix {
    of: Type,
    rows: usize,
    columns: usize,
    by_rows: bool,
}

impl Matrix {
    fn bytes_of(self, index: usize) -> std::ops::Range<usize> {
        let (row, column) = (index / self.columns, index % self.columns);
        let at = if self.by_rows { row * STRIDE + column } else { column * STRIDE + row };
        at * self.of.size()..(at + 1) * self.of.size()
    }

    /// The area that holds `values`, which go row by row.
    fn area(self, values: &[f64]) -> Vec<u8> {
        let mut area = vec![POISON; AREA * self.of.size()];
        for (index, value) in values.iter().enumerate() {
            area[self.bytes_of(index)].copy_from_slice(&self.of.encode(*value));
        }
        area
    }

    fn draw(self, rng: &mut fastrand::Rng) -> Vec<f64> {
        (0..self.rows * self.columns).map(|_| self.of.draw(rng)).collect()
    }
}

#[derive(Clone, Copy, Debug)]
struct Case {
    shape: [usize; 3],
    operands: Type,
    before: Type,
    result: Type,
    by_rows: [bool; 2],
}

/// Each shape with each type. The orders take turns, so that each shape and each type has both for each operand.
fn cases() -> Vec<Case> {
    let types = [(F16, F32, F32), (Bf16, F32, F32), (I8, I32, I32), (U8, I32, I32), (F16, F16, F16)];
    let shapes = [[16, 16, 16], [32, 8, 16], [8, 32, 16]];
    let mut all = Vec::from_iter(shapes.into_iter().flat_map(|shape| types.map(|types| (shape, types))));
    all.extend([([16, 16, 16], (F16, F16, F32)), ([32, 8, 16], (F16, F32, F16))]);
    all.extend([([16, 16, 8], (Tf32, F32, F32)), ([8, 8, 4], (F64, F64, F64))].repeat(2));
    let numbered = all.into_iter().enumerate();
    let case = |(number, (shape, (operands, before, result))): (usize, _)| {
        let by_rows = [[true, false], [true, true], [false, true], [false, false]][number % 4];
        Case { shape, operands, before, result, by_rows }
    };
    numbered.map(case).collect()
}

impl Case {
    fn kernel(self) -> String {
        let [m, n, k] = self.shape;
        let types = [self.operands, self.before, self.result].map(Type::name).join(", ");
        let orders = self.by_rows.map(|by_rows| if by_rows { "wmma::row_major" } else { "wmma::col_major" });
        format!("product<{m}, {n}, {k}, {types}, {}>", orders.join(", "))
    }

    /// The kernel rounds A to tf32, and leaves it to the product to cut B short.
    fn term(self, a: f64, b: f64) -> f64 {
        let cut = |value: f64, up: u32| f64::from(f32::from_bits(((value as f32).to_bits() + up) >> 13 << 13));
        if self.operands == Tf32 { cut(a, 1 << 12) * cut(b, 0) } else { a * b }
    }

    /// The element at `index` of the result, and how far it may be off.
    fn expected(self, [a, b, c]: &[Vec<f64>; 3], index: usize, rounds: i32, satf: bool) -> (f64, f64) {
        let [_, n, k] = self.shape;
        let terms = Vec::from_iter((0..k).map(|at| self.term(a[index / n * k + at], b[at * n + index % n])));
        let sum = c[index] + f64::from(rounds) * terms.iter().sum::<f64>();
        let size = c[index].abs() + f64::from(rounds) * terms.iter().map(|term| term.abs()).sum::<f64>();
        match self.result {
            I32 if satf => (sum.clamp(i32::MIN.into(), i32::MAX.into()), 0.0),
            I32 => (I32.rounded(sum), 0.0),
            _ => (sum, size * self.result.tolerance().max(self.before.tolerance())),
        }
    }

    /// The line of each element that lane 0 holds of A, B or C, and its place there, as sm_80's code loads them.
    fn places(self, which: usize) -> Vec<(usize, usize)> {
        // The runs' lines and starts. The lines of A are its rows, and those of B its columns.
        let (run, runs): (usize, &[(usize, usize)]) = match (which, self.shape, self.operands) {
            (2, [8, 8, 4], _) => (2, &[(0, 0)]),
            (2, [16, ..], _) => (2, &[(0, 0), (8, 0), (0, 8), (8, 8)]),
            (2, ..) => (2, &[(0, 0), (8, 0), (16, 0), (24, 0)]),
            (_, _, F64) => (1, &[(0, 0)]),
            (0, _, Tf32) => (1, &[(0, 0), (8, 0), (0, 4), (8, 4)]),
            (_, _, Tf32) => (1, &[(0, 0), (0, 4), (8, 0), (8, 4)]),
            (_, _, I8 | U8) => (4, &[(0, 0), (8, 0), (16, 0), (24, 0)]),
            (1, [16, ..], _) => (2, &[(0, 0), (0, 8), (8, 0), (8, 8)]),
            _ => (2, &[(0, 0), (8, 0), (0, 8), (8, 8), (16, 0), (24, 0), (16, 8), (24, 8)]),
        };
        let lines = if which == 2 { self.shape[0].max(self.shape[1]) } else { self.shape[which] };
        let runs = runs.iter().filter(|(line, _)| *line < lines);
        let all = Vec::from_iter(runs.flat_map(|&(line, start)| (start..start + run).map(move |at| (line, at))));
        if which < 2 && self.operands == F16 { all.repeat(16 / all.len()) } else { all }
    }

    /// `held` has the fragments of a warp that has loaded `values`, in 32 bytes each.
    fn check_places(self, which: usize, matrix: Matrix, values: &[f64], held: &[u8]) {
        let places = self.places(which);
        let size = matrix.of.size();
        let run = if which == 2 { 2 } else { (4 / size).max(1) };
        let lines_are_rows = which == 0 || (which == 2 && matrix.rows >= matrix.columns);
        for (lane, fragment) in held.chunks(32).enumerate() {
            for (index, (&(line, at), found)) in places.iter().zip(fragment.chunks(size)).enumerate() {
                let (line, at) = (line + lane / 4, at + lane % 4 * run);
                let (row, column) = if lines_are_rows { (line, at) } else { (at, line) };
                let expected = matrix.of.encode(values[row * matrix.columns + column]);
                assert_eq!(found, expected, "{self:?}: x[{index}] of lane {lane} in matrix {which}");
            }
        }
    }

    fn check(self, stream: &Stream, module: &Module, sums_by_rows: bool, satf: bool) -> Outcome {
        let [m, n, k] = self.shape;
        let matrices = [
            Matrix { of: self.operands, rows: m, columns: k, by_rows: self.by_rows[0] },
            Matrix { of: self.operands, rows: k, columns: n, by_rows: self.by_rows[1] },
            Matrix { of: self.before, rows: m, columns: n, by_rows: sums_by_rows },
        ];
        let result = Matrix { of: self.result, by_rows: !sums_by_rows, ..matrices[2] };
        let mut rng = support::rng(m + usize::from(satf));
        let mut inputs = ROUNDS.map(|_| matrices.map(|matrix| matrix.draw(&mut rng)));
        // It may spoil its own column, and nothing of the other warp in its wave.
        inputs[0][1][3] = self.operands.rounded(f64::NAN);

        let areas = inputs.iter().flat_map(|input| matrices.iter().zip(input).map(|(matrix, all)| matrix.area(all)));
        let input = stream.upload(&Vec::from_iter(areas.flatten()))?;
        let mut out = stream.upload(&result.area(&[]).repeat(ROUNDS.len()))?;
        let mut held = stream.upload(&[POISON; 3 * 1024])?;
        let rounds = stream.upload(&ROUNDS)?;
        let arguments = (&input, &mut out, &mut held, &rounds, i32::from(sums_by_rows), i32::from(satf));
        let launch = stream.grid(1).block(32 * ROUNDS.len() as u32);
        unsafe { module.function::<Product>(&self.kernel())?.launch(launch, arguments)? };

        for (warp, area) in out.to_vec()?.chunks_mut(AREA * self.result.size()).enumerate() {
            for index in (0..m * n).filter(|_| ROUNDS[warp] > 0) {
                let bytes = &mut area[result.bytes_of(index)];
                let found = self.result.decode(bytes);
                let (expected, slack) = self.expected(&inputs[warp], index, ROUNDS[warp], satf);
                let is_right = (found - expected).abs() <= slack || expected.is_nan();
                assert!(is_right, "{self:?}, satf {satf}: element {index} of warp {warp} is {found}, not {expected}");
                bytes.fill(POISON);
            }
            assert!(area.iter().all(|byte| *byte == POISON), "{self:?}: warp {warp} wrote outside its matrix");
        }
        for (which, held) in held.to_vec()?.chunks(1024).enumerate() {
            self.check_places(which, matrices[which], &inputs[0][which], held);
        }
        Ok(())
    }
}

fn file() -> Program {
    Program::new("wmma.cu", include_str!("../kernels/wmma.cu")).kernel::<Attention>("attention")
}

fn with_all_cases() -> Program {
    cases().iter().fold(file(), |program, case| program.kernel::<Product>(&case.kernel()))
}

/// One test, since its parts share one compile.
fn on_the_device(stream: &Stream) -> Outcome {
    let has_float_satf = stream.device().vendor() != Vendor::Nvidia;
    let mut program = with_all_cases();
    if has_float_satf {
        program = program.define("WITH_FLOAT_SATF", 1).kernel::<(*mut f32,)>("saturated");
    }
    let module = Module::new(stream.device(), &program)?;
    for case in cases() {
        case.check(stream, &module, true, false)?;
        case.check(stream, &module, false, true)?;
    }
    attention(stream, &module)?;
    if has_float_satf { saturated(stream, &module) } else { Ok(()) }
}

fn attention(stream: &Stream, module: &Module) -> Outcome {
    let mut rng = support::rng(3);
    let input = Vec::from_iter((0..2 * 3 * 256).map(|_| f32::from(rng.i8(-5..=5))));
    let mut out = stream.upload(&[f32::NAN; 2 * 256])?;
    let kernel = module.function::<Attention>("attention")?;
    unsafe { kernel.launch(stream.grid(1).block(64), (&stream.upload(&input)?, &mut out))? };

    let expected = (0..2 * 256).map(|index| {
        let (row, column) = (index / 16 % 16, index % 16);
        let [q, k, v] = [0, 1, 2].map(|which| &input[(index / 256 * 3 + which) * 256..]);
        let score = |key: usize| (0..16).map(|at| q[row * 16 + at] * k[key * 16 + at]).sum::<f32>();
        (0..16).map(|key| (if key <= row { score(key) } else { 0.0 } + 1.0) * v[key * 16 + column]).sum::<f32>()
    });
    assert_eq!(out.to_vec()?, Vec::from_iter(expected));
    Ok(())
}

fn saturated(stream: &Stream, module: &Module) -> Outcome {
    let mut sums = stream.upload(&[5.0, 1e6, f32::NEG_INFINITY, f32::NAN].repeat(8))?;
    unsafe { module.function::<(*mut f32,)>("saturated")?.launch(stream.grid(1).block(32), (&mut sums,))? };
    assert_eq!(sums.to_vec()?, [37.0, 65504.0, -65504.0, 0.0].repeat(8));
    Ok(())
}

fn has(target: &Target, instruction: &str) -> Outcome {
    says(&file().compile(target)?.emit(Emit::Isa)?, &[instruction]);
    Ok(())
}

/// CUDA's own header is used if it is there. Else the program still compiles, and is told what it lacks.
fn on_nvidia() -> Outcome {
    let target = target("sm_90");
    if crate::libraries::sdk_has("crt/mma.h") {
        return has(&target, "wmma.mma.sync");
    }
    says(&format!("{:?}", file().compile(&target)?.warnings()), &["nvidia-cuda-crt"]);
    Ok(())
}

fn refusals() -> Outcome {
    let program = |body: &str| {
        Program::new(
            "k.cu",
            format!("#include <mma.h>\nusing namespace nvcuda::wmma;\n__global__ void k(int* p) {{ {body} }}"),
        )
    };
    let sub_byte = "fragment<matrix_a, 8, 8, 32, experimental::precision::s4, row_major> a;
        fragment<matrix_b, 8, 8, 32, experimental::precision::s4, col_major> b;
        fragment<accumulator, 8, 8, 32, int> c;
        fill_fragment(c, 0);
        load_matrix_sync(a, p, 32);
        load_matrix_sync(b, p, 32);
        mma_sync(c, a, b, c);
        store_matrix_sync(p, c, 8, mem_row_major);";
    let cpu = target("cpu");
    let error = fails(program(sub_byte).compile(&cpu), ErrorKind::Compile, &["u4, s4 and b1 need an NVIDIA GPU"]);
    assert_eq!(error.diagnostics().len(), 1, "{error}");
    let others = program("fragment<matrix_a, 16, 16, 16, float, row_major> a;").wave(64);
    fails(others.compile(&target("cpu:wave64")), ErrorKind::Compile, &["no such fragment", "`wave = 32`"]);
    Ok(())
}
