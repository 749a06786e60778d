//! Code that is written for CUDA, and must mean the same on every device with no option.

use hipkern::{ErrorKind, Module, Program, Stream, gpu, hip_kernel};

use crate::support::{Outcome, Trial, device_tests, fails};

pub fn tests() -> impl Iterator<Item = Trial> {
    device_tests![
        warps_of_32,
        absent_lanes_give_zero,
        unnamed_namespace,
        means_of_integers,
        full_waves_stay,
        device_branch,
        asynchronous_copies,
        emptied_kernel,
        rust_in_waves_of_32,
        rust_that_counts_lanes,
        own_shared_memory
    ]
}

const THREADS: usize = 96;

/// What `expression` is in each thread `t` of one block.
fn values(stream: &Stream, preamble: &str, expression: &str) -> hipkern::Result<Vec<i32>> {
    let source = format!("{preamble}\n__global__ void k(int* out) {{ int t = threadIdx.x; out[t] = {expression}; }}");
    let program = Program::new("warps.cu", source).kernel::<(*mut i32,)>("k");
    let kernel = Module::new(stream.device(), &program)?.function::<(*mut i32,)>("k")?;
    let mut out = stream.upload(&[-77; THREADS])?;
    unsafe { kernel.launch(stream.grid(1).block(THREADS as u32), (&mut out,))? };
    out.to_vec()
}

fn each(reference: impl Fn(i32) -> i32) -> Vec<i32> {
    (0..THREADS as i32).map(reference).collect()
}

fn warps_of_32(stream: &Stream) -> Outcome {
    let preamble = "#define FULL 0xffffffffu
        __device__ int sum(int a) { for (int step = 16; step; step /= 2) a += __shfl_down_sync(FULL, a, step); return a; }";
    let expression = "__shfl_sync(FULL, sum(t), 0) + 10000 * __popc(__ballot_sync(FULL, t > 40)) \
        + 1000000 * warpSize + 100000000 * !~__ballot_sync(FULL, t >= 32)";
    let expected = each(|t| {
        let warp = t / 32 * 32..t / 32 * 32 + 32;
        let votes = warp.clone().filter(|t| *t > 40).count() as i32;
        warp.sum::<i32>() + 10_000 * votes + 32_000_000 + 100_000_000 * i32::from(t >= 32)
    });
    assert_eq!(values(stream, preamble, expression)?, expected);
    Ok(())
}

fn absent_lanes_give_zero(stream: &Stream) -> Outcome {
    let found = values(stream, "#include <cuda.h>", "t % 32 < 8 ? __shfl_down_sync(0xff, t + 1, 4) : -1")?;
    assert_eq!(found, each(|t| [t + 5, 0].get(t as usize % 32 / 4).copied().unwrap_or(-1)));
    Ok(())
}

fn unnamed_namespace(stream: &Stream) -> Outcome {
    let preamble = "extern \"C\" {\n#include <time.h>\n}\n__extension__ __device__ int two = 2;
        namespace { __device__ int mean(cudaExtent of) { return __hadd((int)of.width, __ldg(&two)); } }";
    assert_eq!(values(stream, preamble, "mean({100000u + t, 1, 1})")?, each(|t| 50001 + t / 2));
    Ok(())
}

fn means_of_integers(stream: &Stream) -> Outcome {
    let mean = |a: i64, b: i32, up: i64| ((a + i64::from(b) + up) >> 1) as i32;
    let cases = [
        ("__hadd(-2147483600, -t)", each(|t| mean(-2_147_483_600, -t, 0))),
        ("__rhadd(2147483600, t)", each(|t| mean(2_147_483_600, t, 1))),
        ("__uhadd(4294967290u, unsigned(t))", each(|t| mean(4_294_967_290, t, 0))),
        ("__urhadd(4294967290u, unsigned(t))", each(|t| mean(4_294_967_290, t, 1))),
    ];
    let all = Vec::from_iter(cases.iter().enumerate().map(|(at, (call, _))| format!("t / 24 == {at} ? (int){call} :")));
    assert_eq!(values(stream, "", &(all.concat() + "0"))?, each(|t| cases[t as usize / 24].1[t as usize]));
    Ok(())
}

fn full_waves_stay(stream: &Stream) -> Outcome {
    let lanes = stream.device().wave_size() as i32;
    assert_eq!(values(stream, "", "__shfl_sync(~0ull, t, 0) + warpSize")?, each(|t| t / lanes * lanes + lanes));
    Ok(())
}

fn device_branch(stream: &Stream) -> Outcome {
    let preamble = r#"
        #include <cuda_runtime.h>
        #if defined(__CUDACC__) && CUDART_VERSION >= 12000
        __host__ __device__
        #endif
        int side() {
        #if __CUDA_ARCH__ >= 800
            int lane;
            asm("mov.u32 %0, %%laneid;" : "=r"(lane));
            return lane;
        #elif __CUDA_ARCH__ >= 700
            return threadIdx.x % 32;
        #else
            return -1;
        #endif
        }"#;
    assert_eq!(values(stream, preamble, "side()")?, each(|t| t % 32));
    Ok(())
}

fn asynchronous_copies(stream: &Stream) -> Outcome {
    let preamble = "#include <cooperative_groups.h>
        #include <cooperative_groups/memcpy_async.h>
        #include <cuda/pipeline>
        __device__ int copied(int* all, int t) {
            __shared__ __align__(16) int own[96][4];
            __shared__ int shared[96];
            const auto block = cooperative_groups::this_thread_block();
            all[t] = t * t;
            shared[t] = -1;
            block.sync();
            auto pipe = cuda::make_pipeline();
            pipe.producer_acquire();
            cuda::memcpy_async(own[t], all + t % 5 * 4, cuda::aligned_size_t<8>(16), pipe);
            pipe.producer_commit();
            cooperative_groups::memcpy_async(block, shared, all + 3, 90 * sizeof(int));
            cuda::pipeline_consumer_wait_prior<0>(pipe);
            cooperative_groups::wait(block);
            return 10000 * own[t][t % 4] + shared[t];
        }";
    let expected = each(|t| 10000 * (t % 5 * 4 + t % 4).pow(2) + if t < 90 { (t + 3).pow(2) } else { -1 });
    assert_eq!(values(stream, preamble, "copied(out, t)")?, expected);
    Ok(())
}

#[hip_kernel(file = "tests/kernels/emptied.cu")]
unsafe fn from_the_future(out: &mut [i32]);

#[hip_kernel(file = "tests/kernels/emptied.cu")]
unsafe fn of_today(out: &mut [i32]);

#[hip_kernel(file = "tests/kernels/emptied.cu", name = "optional")]
unsafe fn without_define(out: &mut [i32]);

#[hip_kernel(file = "tests/kernels/emptied.cu", name = "optional", defines(WITH_EXTRAS = 1))]
unsafe fn with_define(out: &mut [i32]);

fn emptied_kernel(stream: &Stream) -> Outcome {
    let mut out = stream.zeros::<i32>(2)?;
    let launch = || stream.grid(1).block(1);
    let words = ["`#if __CUDA_ARCH__ >= 9000` leaves the kernel `from_the_future` empty"];
    fails(unsafe { from_the_future(launch(), &mut out) }, ErrorKind::InvalidInput, &words);
    fails(unsafe { without_define(launch(), &mut out) }, ErrorKind::InvalidInput, &["give `WITH_EXTRAS`"]);
    unsafe { of_today(launch(), &mut out)? };
    unsafe { with_define(launch(), &mut out)? };
    assert_eq!(out.to_vec()?, [1, 2]);
    Ok(())
}

#[hip_kernel(block = 96, wave = 32)]
fn in_warps(out: &mut [[usize; 5]]) {
    let t = gpu::index();
    let odd = if t % 2 == 1 { gpu::wave_max(t) } else { 0 };
    out[t] = [gpu::lane(), gpu::shuffle(t, 3), gpu::ballot(t > 40) as usize, odd, gpu::block_sum(t)];
}

fn rust_in_waves_of_32(stream: &Stream) -> Outcome {
    let mut out = stream.upload(&[[7; 5]; THREADS])?;
    in_warps(stream.over(THREADS), &mut out)?;
    let expected = (0..THREADS).map(|t| {
        let first = t / 32 * 32;
        let votes = (0..32).map(|lane| usize::from(first + lane > 40) << lane).sum();
        [t % 32, first + 3, votes, t % 2 * (first + 31), (0..THREADS).sum()]
    });
    assert_eq!(out.to_vec()?, expected.collect::<Vec<_>>());
    Ok(())
}

#[hip_kernel(block = 128)]
fn by_halving<const FIRST: usize>(out: &mut [usize]) {
    let mut sum = gpu::index();
    let mut step = FIRST;
    while step > 0 {
        sum += gpu::shuffle_xor(sum, step);
        step /= 2;
    }
    out[gpu::index()] = sum;
}

#[hip_kernel(block = 128)]
fn by_position(out: &mut [usize]) {
    let t = gpu::index();
    let sum = gpu::wave_sum(t);
    if t.is_multiple_of(32) {
        out[t] = sum;
    }
}

#[hip_kernel(block = 128)]
fn by_both(out: &mut [usize]) {
    let t = gpu::index();
    out[t / 64 + t % 32] = gpu::wave_sum(t);
}

fn rust_that_counts_lanes(stream: &Stream) -> Outcome {
    let sums = |lanes: usize| Vec::from_iter((0..128).map(|t| (t / lanes * lanes..).take(lanes).sum::<usize>()));
    let mut out = stream.upload(&[7; 128])?;
    by_position(stream.over(128), &mut out)?;
    assert!(out.to_vec()?.iter().step_by(32).eq(sums(32).iter().step_by(32)));
    by_halving::<16>(stream.over(128), &mut out)?;
    assert_eq!(out.to_vec()?, sums(32));
    let fixes = ["`wave = 32`", "`gpu::wave_size()`"];
    match by_halving::<32>(stream.over(128), &mut out) {
        refusal if stream.device().vendor() == hipkern::Vendor::Nvidia => {
            drop(fails(refusal, ErrorKind::Unsupported, &fixes))
        }
        launched => assert_eq!(launched.and_then(|()| out.to_vec())?, sums(64)),
    }
    fails(by_both(stream.over(128), &mut out), ErrorKind::InvalidInput, &fixes);
    Ok(())
}

/// The three kernels together have more than a block can.
fn own_shared_memory(stream: &Stream) -> Outcome {
    let source = r#"
        template <int N> __device__ __noinline__ int kept(int* p) { __shared__ int all[10000]; all[p[0]] = N; return all[p[1]]; }
        template <class T> struct Dynamic { __device__ operator T*() { extern __shared__ int rest[]; return (T*)rest; } };
        __global__ void small(int* p) { volatile int* own = (int*)Dynamic<int>(); own[0] = 7; p[0] = own[0]; }
        __global__ void one(int* p) { p[1] = kept<1>(p); }
        __global__ void other(int* p) { p[1] = kept<2>(p); }"#;
    type Kernel = (*mut i32,);
    let module =
        Module::new(stream.device(), &Program::new("k.hip", source).kernel::<Kernel>("small").kernel::<Kernel>("one"))?;
    let most = stream.device().limits().shared_bytes_per_block as usize;
    let mut out = stream.zeros::<i32>(2)?;
    let mut launch = |name: &str, bytes: usize| unsafe {
        module.function::<Kernel>(name)?.launch(stream.grid(1).block(1).shared(bytes), (&mut out,))
    };
    launch("one", most - 40_000)?;
    fails(launch("one", most - 39_000), ErrorKind::InvalidLaunch, &["40000"]);
    launch("small", most)?;
    assert_eq!(out.to_vec()?, [7, 1]);
    Ok(())
}
