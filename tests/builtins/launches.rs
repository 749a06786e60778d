//! What takes a launch of its own: many blocks, failed asserts, a file's own versions, and wide waves.

use hipkern::{ErrorKind, Module, Program, Stream, gpu, hip_kernel};

use crate::sources::{self, Kernel};
use crate::support::{Outcome, Trial, device_tests, fails};

pub fn tests() -> impl Iterator<Item = Trial> {
    device_tests![own_versions_win, own_names_win, blocks_share_atomics, grid_sync, stops_are_errors, ndebug, heap]
        .chain(device_tests![|id| !id.starts_with("nvidia") => rust_shuffles_cross_64_lanes])
}

/// Runs the kernel `k` of `program` in one thread, and returns its integers.
fn run_once(stream: &Stream, program: Program, integers: &[i32]) -> hipkern::Result<Vec<i32>> {
    let kernel = Module::new(stream.device(), &program.kernel::<Kernel>("k"))?.function::<Kernel>("k")?;
    let (mut x, mut n) = (stream.zeros::<f32>(4)?, stream.upload(integers)?);
    unsafe { kernel.launch(stream.grid(1).block(1), (&mut x, &mut n))? };
    n.to_vec()
}

fn own_versions_win(stream: &Stream) -> Outcome {
    let results = run_once(stream, Program::new("own.cu", sources::OWN_VERSIONS), &[0; 14])?;
    let first = if stream.device().vendor() == hipkern::Vendor::Nvidia { 6 } else { 0 };
    assert_eq!(results[first..], Vec::from_iter(1..=14)[first..]);
    Ok(())
}

fn own_names_win(stream: &Stream) -> Outcome {
    let source = r#"
        #include <stdint.h>
        #include <type_traits>
        using int8_t = char;
        typedef unsigned long uint64_t;
        static __device__ int __vsub4(const int a, const int b) { return 3; }
        __device__ void operator*=(float2& a, float2 b) { a = make_float2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }
        __global__ void k(float* x, int* n) {
            float2 z = {0, 2};
            z *= make_float2(x[0], -2);
            n[3] = z.x;
            n[0] = std::is_same<int8_t, char>::value;
            n[1] = 2 * std::is_same<uint64_t, unsigned long>::value;
            n[2] = __vsub4(n[2], 0x80808080);
        }
    "#;
    assert_eq!(run_once(stream, Program::new("own.cu", source), &[0; 4])?, [1, 2, 3, 4]);
    Ok(())
}

fn blocks_share_atomics(stream: &Stream) -> Outcome {
    let source = r#"
        __global__ void k(float* x, int* n) {
            for (int round = 0; round < ROUNDS; round++) {
                atomicAdd(x, 1.0f);
                atomicAdd(n, 1);
                atomicInc((unsigned*)n + 1, 998);
            }
        }
    "#;
    // The CPU needs blocks that run long enough to overlap.
    let rounds = if stream.device().id().starts_with("cpu") { 2000 } else { 2 };
    let program = Program::new("atomics.cu", source).define("ROUNDS", rounds).kernel::<Kernel>("k");
    let kernel = Module::new(stream.device(), &program)?.function::<Kernel>("k")?;
    let (mut x, mut n) = (stream.zeros::<f32>(1)?, stream.zeros::<i32>(2)?);
    unsafe { kernel.launch(stream.grid(64).block(8), (&mut x, &mut n))? };
    let total = 64 * 8 * rounds;
    assert_eq!((x.to_vec()?, n.to_vec()?), (vec![total as f32], vec![total, total % 999]));
    Ok(())
}

fn grid_sync(stream: &Stream) -> Outcome {
    let source = r#"
        #include <hip/hip_cooperative_groups.h>
        __global__ void k(float* x, int* n) {
            auto grid = cooperative_groups::this_grid();
            int rank = grid.thread_rank(), size = grid.size(), value = rank;
            for (int round = 0; round < 3; round++) {
                n[rank] = value;
                grid.sync();
                value = n[(rank + 64) % size];
                grid.sync();
            }
            x[rank] = value;
        }
    "#;
    let program = Program::new("grid.cu", source).kernel::<Kernel>("k");
    let kernel = Module::new(stream.device(), &program)?.function::<Kernel>("k")?;
    let (mut x, mut n) = (stream.zeros::<f32>(128)?, stream.zeros::<i32>(128)?);
    unsafe { kernel.launch(stream.grid(2).block(64).cooperative(), (&mut x, &mut n))? };
    assert_eq!(x.to_vec()?, (0..128).map(|rank| ((rank + 64) % 128) as f32).collect::<Vec<_>>());
    Ok(())
}

const STOPS: &str = r#"__global__ void k(float* x, int* n) {
    assert(n[0] != 2 && "a note");
    if (n[0] == 3) abort();
    if (n[0] == 4) __trap();
    if (n[0] == 5) __builtin_trap();
    n[0] = -1;
}"#;

fn stops_are_errors(stream: &Stream) -> Outcome {
    for line in 2..=5 {
        fails(
            run_once(stream, Program::new("stops.cu", STOPS), &[line]),
            ErrorKind::Fault,
            &[&format!("stops.cu:{line}")],
        );
    }
    assert_eq!(run_once(stream, Program::new("stops.cu", STOPS), &[0])?, [-1]);
    Ok(())
}

fn ndebug(stream: &Stream) -> Outcome {
    assert_eq!(run_once(stream, Program::new("stops.cu", STOPS).define("NDEBUG", 1), &[2])?, [-1]);
    Ok(())
}

fn heap(stream: &Stream) -> Outcome {
    assert_eq!(run_once(stream, Program::new("heap.cu", sources::HEAP), &[3, 0, 3])?, [3, 5, 3]);
    Ok(())
}

/// The second shuffle is made by some lanes of each half, and the others have left.
#[hip_kernel(block = 64, wave = 64)]
fn mirror(out: &mut [[usize; 2]]) {
    let i = gpu::index();
    out[i][0] = gpu::shuffle(i * 3, 63 - i);
    if i.min(63 - i) < 8 {
        out[i][1] = gpu::shuffle(i * 5, 63 - i);
    }
}

fn rust_shuffles_cross_64_lanes(stream: &Stream) -> Outcome {
    let mut out = stream.upload(&[[1; 2]; 64])?;
    mirror(stream.over(64), &mut out)?;
    let expected = (0..64).rev().map(|i| [i * 3, if (8..56).contains(&i) { 1 } else { i * 5 }]);
    assert_eq!(out.to_vec()?, expected.collect::<Vec<_>>());
    Ok(())
}
