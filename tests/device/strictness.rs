//! What the CPU refuses, because a GPU would, or would give any result.

use hipkern::ErrorKind::InvalidLaunch;
use hipkern::prelude::*;
use hipkern::{ErrorKind, Fault, FaultKind, Function, Module, Program, Settings};

use crate::support::{Need, Outcome, POISON, Trial, device_tests, fails, remains, trial_if};

pub fn tests() -> impl Iterator<Item = Trial> {
    let runs = |name: &&str| std::process::Command::new(name).arg("--version").output().is_ok();
    let clang = ["clang++", "clang++-15"].into_iter().find(runs).filter(|_| Need::Cxx.is_met());
    let on_cpu = device_tests![|id| id.starts_with("cpu") =>
        divisions,
        misaligned_accesses,
        signed_arithmetic_wraps,
        stack_overflows,
        dynamic_shared_memory,
        different_barriers,
        missing_at_a_grid_barrier,
        faults_follow_the_data,
    ];
    #[cfg(unix)]
    let on_cpu = on_cpu.chain(crate::support::tests![Cxx: other_signals_are_passed_on]);
    on_cpu
        .chain(device_tests![launch_bounds])
        .chain([trial_if(clang.is_some(), "with_clang", move || with_clang(clang.unwrap_or_default()))])
}

#[cfg(unix)]
pub const SCENARIOS: [crate::support::Scenario; 2] = [("own_handler", own_handler), ("stray_pointer", stray_pointer)];

fn with_clang(clang: &str) -> Outcome {
    for filter in ["strictness::", "waiting::"] {
        let mut command = std::process::Command::new(std::env::current_exe()?);
        let output = command.arg(filter).env("CXX", clang).env("HIPKERN_DEVICE", "cpu").output()?;
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
    }
    Ok(())
}

type Kernel = (*mut i32,);

fn load(stream: &Stream, source: &str, name: &str) -> hipkern::Result<Function<Kernel>> {
    Module::new(stream.device(), &Program::new("strict.hip", source).kernel::<Kernel>(name))?.function(name)
}

fn run(
    kernel: &Function<Kernel>,
    launch: hipkern::Launch,
    stream: &Stream,
    input: &[i32],
) -> hipkern::Result<Vec<i32>> {
    let mut buffer = stream.upload(input)?;
    unsafe { kernel.launch(launch, (&mut buffer,))? };
    buffer.to_vec()
}

#[track_caller]
fn fault<T>(result: hipkern::Result<T>, words: &[&str]) -> Fault {
    fails(result, ErrorKind::Fault, words).fault().unwrap().clone()
}

const BOUNDS: &str = r#"
    #define SMALL __launch_bounds__(2 * 32, 1)
    constexpr int threads = 96;
    __global__ void SMALL plain(int* n) { n[0] = blockDim.x; }
    extern "C" __global__ __launch_bounds__(threads) void in_c(int* n) { n[0] = blockDim.x; }
    __global__ void unbounded(int* n) { n[0] = blockDim.x; }
    __global__ void __launch_bounds__(160) declared(int* n);
    __global__ void declared(int* n) { n[0] = blockDim.x; }
    namespace inner {
    template <class T, int N> __global__ void __launch_bounds__(N > 1 ? N * 32 : 32) sized(T* n) { n[0] = blockDim.x; }
    extern "C" __global__ void __launch_bounds__(192) nested(int* n) { n[0] = blockDim.x; }
    }
"#;

fn launch_bounds(stream: &Stream) -> Outcome {
    let bounds = [
        ("plain", 64),
        ("in_c", 96),
        ("unbounded", 1024),
        ("declared", 160),
        ("inner::sized<int, 1>", 32),
        ("inner::sized<int, 4>", 128),
        ("inner::nested", 192),
    ];
    let program = bounds.iter().fold(Program::new("bounds.hip", BOUNDS), |all, (name, _)| all.kernel::<Kernel>(name));
    let module = Module::new(stream.device(), &program)?;
    for (name, most) in bounds {
        let kernel = module.function::<Kernel>(name)?;
        fails(run(&kernel, stream.grid(1).block((most / 2, 3)), stream, &[0]), InvalidLaunch, &[&format!(" {most}")]);
        // Every thread stores the same, which the checker takes for a race.
        if !Settings::current()?.check {
            assert_eq!(run(&kernel, stream.grid(1).block(most), stream, &[0])?, [most], "{name}");
            assert_eq!(run(&kernel, stream.over(1), stream, &[0])?, [most.min(256)], "{name}");
        }
    }
    Ok(())
}

const DIVISIONS: &str = "__device__ long long rest(long long a, long long b) { return a % b; }
    __global__ void k(int* all) {
        int* n = all + 3 * threadIdx.x;
        if (n[0] == 4) n[1] /= n[2];
        if (n[0] == 5) n[1] = (unsigned)n[1] % (unsigned)n[2];
        if (n[0] == 6) n[1] = ((__int128)n[1] << 96) / n[2] >> 96;
        if (n[0] == 1) n[1] = rest((long long)n[1] << 32, n[2]);
        n[0] = -1;
    }";

fn divisions(stream: &Stream) -> Outcome {
    let kernel = load(stream, DIVISIONS, "k")?;
    for line in [1, 4, 5, 6] {
        for (divisor, kind) in [(0, FaultKind::DivisionByZero), (-1, FaultKind::DivisionOverflow)] {
            if (line, divisor) == (5, -1) {
                continue;
            }
            let mut buffer = stream.upload(&[4, 7, 2, line, i32::MIN, divisor, 4, -9, 3])?;
            unsafe { kernel.launch(stream.grid(1).block(3), (&mut buffer,))? };
            let found = fault(buffer.to_vec(), &["`k`", &format!("strict.hip:{line} in thread (1, 0, 0)")]);
            assert_eq!(found.kind, kind);
            // That thread has ended, and the others have each run once.
            assert_eq!(remains(stream, &mut buffer)?, [-1, 3, 2, line, i32::MIN, divisor, -1, -3, 3]);
        }
    }
    Ok(())
}

fn misaligned_accesses(stream: &Stream) -> Outcome {
    let source = "__global__ void k(int* n) {
        if (n[0]) *(int4*)(n + n[0]) = make_int4(1, 2, 3, 4);
        if (n[1]) n[0] = reinterpret_cast<int2*>(n + n[1])->y;
    }";
    let kernel = load(stream, source, "k")?;
    let at = |store, load| run(&kernel, stream.grid(1).block(1), stream, &[store, load, 0, 0, 0, 0, 0, 0]);
    assert_eq!(fault(at(2, 0), &["strict.hip:2"]).kind, FaultKind::Misaligned { align: 16 });
    assert_eq!(fault(at(0, 3), &["strict.hip:3"]).kind, FaultKind::Misaligned { align: 8 });
    assert_eq!(at(4, 6)?, [4, 6, 0, 0, 1, 2, 3, 4]);
    Ok(())
}

/// The compilers' check of divisions must not bring others with it.
fn signed_arithmetic_wraps(stream: &Stream) -> Outcome {
    let kernel = load(stream, "__global__ void k(int* n) { n[0] += 1; n[1] *= 3; n[2] = -n[2]; n[3] -= 1; }", "k")?;
    let results = run(&kernel, stream.over(1).block(1), stream, &[i32::MAX, i32::MAX, i32::MIN, i32::MIN])?;
    assert_eq!(results, [i32::MIN, i32::MAX.wrapping_mul(3), i32::MIN, i32::MAX]);
    Ok(())
}

const RECURSION: &str = r#"
    __device__ __attribute__((noinline)) int down(int depth, int how) {
        volatile int pad[64];
        pad[depth % 64] = depth;
        if (how == 1) { void* volatile memory = malloc(5000); free(memory); }
        if (how == 2) printf("%.*s", pad[depth % 64] - depth, "");
        if (how == 3) __syncthreads();
        return depth ? down(depth - 1, how) + pad[depth % 64] : 0;
    }
    __global__ void k(int* n) {
        int* own = n + 2 * (blockIdx.x * blockDim.x + threadIdx.x);
        own[0] = down(own[0], own[1]);
    }
"#;

fn stack_overflows(stream: &Stream) -> Outcome {
    let kernel = load(stream, RECURSION, "k")?;
    for how in 0..4 {
        for launch in [stream.grid(4).block(2), stream.grid(2).block(4).cooperative()] {
            let found = fault(run(&kernel, launch, stream, &[1 << 20, how].repeat(8)), &["`k`", "recurse less"]);
            assert_eq!(found.kind, FaultKind::StackOverflow);
            // No lock was left held, and the stacks serve again.
            assert_eq!(run(&kernel, launch, stream, &[100, how].repeat(8))?, [5050, how].repeat(8));
        }
    }
    Ok(())
}

const DYNAMIC: &str = "
    __global__ void k(int* n) {
        extern __shared__ int words[];
        extern __shared__ unsigned char bytes[];
        __shared__ int fixed;
        if (n[0] >= 0) *(int*)__cvta_shared_to_generic((unsigned)__cvta_generic_to_shared(words + n[0])) = 0x01020304;
        *(int*)__cvta_shared_to_generic((unsigned)__cvta_generic_to_shared(&fixed)) = 50;
        __syncthreads();
        if (n[1] >= 0) n[1] = bytes[n[1]] + fixed;
    }";

fn dynamic_shared_memory(stream: &Stream) -> Outcome {
    let kernel = load(stream, DYNAMIC, "k")?;
    let with = |bytes, written, read| run(&kernel, stream.grid(1).block(1).shared(bytes), stream, &[written, read]);
    for (bytes, written, read, offset) in
        [(0, 0, -1, 0), (0, -1, 0, 0), (64, 16, -1, 64), (64, 0, 64, 64), (20, 5, -1, 20), (64, 250_000, -1, 1_000_000)]
    {
        if Settings::current()?.check {
            fault(with(bytes, written, read), &["out of bounds"]);
        } else {
            let words = [&format!("byte {offset} of dynamic"), &format!("asked for {bytes} bytes"), "`.shared(..)`"];
            fault(with(bytes, written, read), &words);
        }
    }
    assert_eq!(with(0, -1, -1)?, [-1, -1]);
    assert_eq!(with(20, 4, 19)?, [4, 51]);
    assert_eq!(with(65532, 16382, 65528)?, [16382, 54]);
    Ok(())
}

const BARRIERS: &str = r#"#include <cooperative_groups.h>
    __global__ void k(int* n) {
        const bool low = threadIdx.x < 3;
        if (n[0] == 4 && low) __syncthreads();
        if (n[0] == 5) { if (low) __syncthreads(); else __syncthreads(); }
        if (n[0] == 6) low ? __syncthreads_count(1) : __syncthreads_or(1);
        if (n[0] == 7 && low) cooperative_groups::this_thread_block().sync();
        if (n[0] == 0 && low) return;
        __syncthreads();
    }"#;

fn different_barriers(stream: &Stream) -> Outcome {
    let kernel = load(stream, BARRIERS, "k")?;
    for (line, other) in [(4, 9), (5, 5), (6, 6), (7, 9)] {
        let first = format!("strict.hip:{line} in thread (0, 0, 0)");
        let second = format!("thread (3, 0, 0) of block (0, 0, 0) waits at strict.hip:{other}");
        fault(run(&kernel, stream.grid(1).block(8), stream, &[line]), &["divergent barrier", &first, &second]);
    }
    assert_eq!(run(&kernel, stream.grid(1).block(8), stream, &[0])?, [0]);
    Ok(())
}

fn missing_at_a_grid_barrier(stream: &Stream) -> Outcome {
    let source = "#include <cooperative_groups.h>
        __global__ void k(int* n) {
            if (blockIdx.x == 1 && threadIdx.x >= n[0] && threadIdx.x < n[1]) return;
            cooperative_groups::this_grid().sync();
        }";
    let kernel = load(stream, source, "k")?;
    let without = |threads: [i32; 2]| run(&kernel, stream.grid(2).block(4).cooperative(), stream, &threads);
    for threads in [[0, 1], [0, 4]] {
        fault(without(threads), &["strict.hip:4", "thread (0, 0, 0) of block (1, 0, 0) goes around it"]);
    }
    assert_eq!(without([1, 4])?, [1, 4]);
    Ok(())
}

#[hip_kernel(block = 1)]
unsafe fn divide(by: &[u32], out: &mut [u32]) {
    hip!("out[0] = 60 / by[0];")
}
const LINE_OF_DIVISION: u32 = line!() - 2;

fn faults_follow_the_data(stream: &Stream) -> Outcome {
    let other = stream.device().stream()?;
    let [mut good, mut bad, mut derived] = [(); 3].map(|()| stream.upload(&[POISON]).unwrap());
    let zero = stream.zeros::<u32>(1)?;
    unsafe { divide(stream.grid(1), &zero, &mut bad)? };
    unsafe { divide(stream.grid(1), &stream.upload(&[5])?, &mut good)? };
    unsafe { divide(other.grid(1), &bad, &mut derived)? };
    assert_eq!(good.to_vec()?, [12]);
    let words = ["`divide`", &format!("strictness.rs:{LINE_OF_DIVISION} "), "divide by zero"];
    fault(derived.to_vec(), &words);
    fault(bad.to_vec(), &words);

    let graph = stream.capture(|stream| unsafe { divide(stream.grid(1), &zero, &mut good) })?;
    for _ in 0..3 {
        stream.replay(&graph)?;
        fault(good.to_vec(), &words);
    }
    Ok(())
}

#[cfg(unix)]
fn overflow_a_stack() -> Outcome {
    let stream = Device::open("cpu")?.stream()?;
    fault(run(&load(&stream, RECURSION, "k")?, stream.grid(1).block(1), &stream, &[1 << 20, 0]), &["stack overflow"]);
    Ok(())
}

/// The program's own handler makes a page readable when that is first read.
#[cfg(unix)]
fn own_handler() -> Outcome {
    use std::ffi::{c_int, c_void};
    extern "C" fn open_page(_: c_int, info: *mut libc::siginfo_t, _: *mut c_void) {
        assert_eq!(unsafe { libc::mprotect((*info).si_addr(), 1, libc::PROT_READ) }, 0);
    }
    let mut action: libc::sigaction = unsafe { std::mem::zeroed() };
    action.sa_sigaction = open_page as *const () as usize;
    action.sa_flags = libc::SA_SIGINFO;
    unsafe { libc::sigaction(libc::SIGSEGV, &action, std::ptr::null_mut()) };
    overflow_a_stack()?;
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
    let page = unsafe { libc::mmap(std::ptr::null_mut(), 1, libc::PROT_NONE, flags, -1, 0) };
    println!("read {}", unsafe { page.cast::<u8>().read_volatile() });
    overflow_a_stack()?;
    unsafe { libc::raise(libc::SIGFPE) };
    Ok(())
}

#[cfg(unix)]
fn stray_pointer() -> Outcome {
    overflow_a_stack()?;
    let stream = Device::open("cpu")?.stream()?;
    let kernel = load(&stream, "__global__ void k(int* n) { *(int*)(size_t)n[0] = 1; }", "k")?;
    Ok(run(&kernel, stream.grid(1).block(1), &stream, &[64]).map(drop)?)
}

#[cfg(unix)]
fn other_signals_are_passed_on() -> Outcome {
    use std::os::unix::process::ExitStatusExt;

    use crate::support::{Child, says};
    let [own, stray] = ["own_handler", "stray_pointer"].map(|name| Child::new(name).without("HIPKERN_CHECK").spawn());
    let own = own.wait_with_output()?;
    says(&String::from_utf8_lossy(&own.stdout), &["read 0"]);
    assert_eq!(own.status.signal(), Some(libc::SIGFPE));
    assert_eq!(stray.wait_with_output()?.status.signal(), Some(libc::SIGSEGV));
    Ok(())
}
