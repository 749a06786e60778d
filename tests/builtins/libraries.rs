//! The parts of other libraries that kernels use: CUB, PyTorch, libcu++ and the standard library.

use std::path::PathBuf;

use hipkern::{Device, Module, Program, Stream};

use crate::cases::{Cases, THREADS};
use crate::support::{self, Need, Outcome, Trial, device_tests, target, trial, trial_if};
use crate::values::Narrow;

type Kernel = (*const u32, *mut u32);

/// Whether CUDA's own `header` is installed.
pub fn sdk_has(header: &str) -> bool {
    let root = std::env::var_os("CUDA_HOME").map_or("/usr/local/cuda".into(), PathBuf::from);
    ["include", "include/cccl"].iter().any(|folder| root.join(folder).join(header).is_file())
}

pub fn tests() -> impl Iterator<Item = Trial> {
    let mut trials = Vec::from_iter(device_tests![cub]);
    let has_gpu = support::devices().iter().any(|(id, is_there)| *is_there && id == "nvidia:0");
    trials.extend([
        trial(Need::Hiprtc, "libraries::hipcub compiles [gfx90a]", || {
            Ok(collectives().define("WITH_HIPCUB", 1).compile(&target("gfx90a")).map(drop)?)
        }),
        trial_if(
            Need::Nvrtc.is_met() && sdk_has("cub/cub.cuh"),
            "libraries::what_the_stand_ins_lack [sm_80]",
            from_the_sdk,
        ),
        trial_if(has_gpu && sdk_has("cub/cub.cuh"), "libraries::the_real_cub [nvidia:0]", || {
            check(&Device::open("nvidia:0")?.stream()?, collectives().define("HIPKERN_SDK_HEADERS", 1))
        }),
        trial_if(has_gpu && sdk_has("curand_kernel.h"), "libraries::the_real_curand [nvidia:0]", || {
            let mut cases = Cases::new(32);
            cases.has_sdk_headers = true;
            crate::random::generators(&mut cases);
            cases.run(&Device::open("nvidia:0")?.stream()?)
        }),
    ]);
    trials.into_iter()
}

fn from_the_sdk() -> Outcome {
    let source = "#include <cub/cub.cuh>\n#include <cuda/std/cstdint>\n\
        __global__ void k(uintptr_t* x, int_fast16_t* y) { *x = cuda::std::is_trivial_v<cub::BlockRakingLayout<int, 64>>; }";
    Ok(Program::new("k.cu", source).compile(&target("sm_80")).map(drop)?)
}

fn collectives() -> Program {
    Program::new("collectives.cu", include_str!("../kernels/collectives.cu")).kernel::<Kernel>("collectives")
}

fn cub(stream: &Stream) -> Outcome {
    check(stream, collectives())?;
    if stream.device().wave_size() == 64 { check(stream, collectives().define("WITH_HIPCUB", 1)) } else { Ok(()) }
}

fn check(stream: &Stream, program: Program) -> Outcome {
    const POISON: u32 = 0xdead;
    let mut rng = fastrand::Rng::with_seed(16);
    let mut all = Vec::from_iter((0..290).map(|_| rng.u32(..)));
    let kernel = Module::new(stream.device(), &program)?.function::<Kernel>("collectives")?;
    let mut out = stream.upload(&[POISON; 6 * 300])?;
    unsafe { kernel.launch(stream.grid(1).block((50, 2)), (&stream.upload(&all)?, &mut out))? };

    all.resize(300, 7);
    let sum = |items: std::ops::Range<usize>, step: usize| {
        items.step_by(step).fold(0u32, |sum, at| sum.wrapping_add(all[at]))
    };
    let chain = |first: u32, threads: usize| {
        all.chunks(3).take(threads).fold(first, |x, own| x.wrapping_mul(own[0] | 1).wrapping_add(own[1]))
    };
    let by_thread = |each: &dyn Fn(usize) -> [u32; 3]| Vec::from_iter((0..100).flat_map(each));
    let of_warps = |t: usize| {
        let part = if t.is_multiple_of(16) { sum(3 * t..3 * (t + 11), 3) } else { 0 };
        let run = if t.is_multiple_of(5) { sum(3 * t..3 * (t + 5).min(t / 16 * 16 + 16), 3) } else { 0 };
        let first = t / 32 * 96 + 1;
        [part.wrapping_add(run), sum(first..3 * t + 1, 3), sum(first..first + 96, 3)]
    };
    let mut order = Vec::from_iter(0..300);
    order.sort_by_key(|at: &u32| (all[*at as usize] as i32 >> 27) * if all[*at as usize] & 1 == 1 { -1 } else { 1 });
    let rows = [
        all.clone(),
        by_thread(&|t| if t == 0 { [chain(0, 71), sum(0..300, 1), 0] } else { [0; 3] }),
        by_thread(&|t| [chain(5, t), chain(0, 100), sum(2..3 * t + 3, 3)]),
        (0..300).map(|at| sum(0..at, 1).wrapping_add(1000)).collect(),
        by_thread(&|t| if t < 96 { of_warps(t) } else { [0; 3] }),
        order,
    ];
    for (index, (found, mut wanted)) in out.to_vec()?.chunks(300).zip(rows).enumerate() {
        wanted[299] = POISON;
        assert_eq!(found, wanted, "row {index}");
    }
    Ok(())
}

const PREAMBLE: &str = r#"
    #include <cuda/atomic>
    #include <functional>
    #include <tuple>
    struct Plain { int x; };
    struct Guard { __device__ ~Guard() {} };
    static_assert(std::conjunction_v<std::is_array<int[2]>, std::negation<std::is_function<int>>, std::is_function<int()>>, "");
    static_assert(!std::disjunction_v<std::is_lvalue_reference<int&&>, std::is_object<void>, std::is_trivially_destructible<Guard>>, "");
    static_assert(std::extent_v<int[2][3], 1> == 3 && std::rank_v<int[2][3]> == 2 && std::is_rvalue_reference_v<int&&>, "");
    static_assert(std::is_trivially_copy_assignable_v<Plain> && !std::is_constructible_v<Plain, int*>, "");
    static_assert(std::is_same_v<std::invoke_result_t<std::plus<>, int, float>, float> && !std::is_invocable_v<Plain>, "");
    static_assert(std::is_same_v<std::tuple_element_t<1, std::tuple<int, char&>>, char&>, "");
    static_assert(std::is_same_v<at::acc_type<at::Half, true>, float> && std::is_same_v<at::opmath_type<double>, double>, "");

    __device__ int swapped(int a, int b) {
        std::tie(a, std::ignore, b) = std::tuple_cat(std::make_tuple(b), std::make_tuple('x', a));
        auto [x, y] = std::make_tuple(a, b);
        std::get<1>(std::tie(x, y)) ^= 5;
        auto [first, second] = std::make_pair(x, y);
        return std::apply(std::bit_xor<>(), std::make_pair(first / 2, std::exchange(second, 0)));
    }

    __device__ unsigned totals[2];
    __device__ unsigned counted(unsigned a) {
        cuda::atomic_ref<unsigned, cuda::thread_scope_device> sum(totals[0]), most(totals[1]);
        sum += a;
        most.fetch_max(a, cuda::memory_order_relaxed);
        __syncthreads();
        unsigned wrong = most + 1;
        return most.compare_exchange_strong(wrong, 0) + sum.load(cuda::std::memory_order_acquire) - wrong;
    }

    __device__ int zeroed(int a) {
        half2 pairs[2] = {__float2half2_rn(1), __float2half2_rn(1)};
        pairs[a & 1] = {};
        uchar4 bytes[2] = {0};
        return (int)__low2float(pairs[0]) + bytes[a & 1].w;
    }
"#;

pub fn standard(cases: &mut Cases) {
    cases.preamble += PREAMBLE;
    cases.add("swapped(a, b)", |a: i32, b: i32| (b / 2) ^ a ^ 5);
    cases.add("std::make_tuple(a & 1, b) < std::make_tuple(1, c)", |a: i32, b: i32, c: i32| (a & 1, b) < (1, c));
    cases.add("std::min({a, b, c})", |a: i32, b: i32, c: i32| a.min(b).min(c));
    cases.add("std::invoke(cuda::maximum<>(), a, umin(b, 9))", |a: u32, b: u32| a.max(b.min(9)));
    cases.add("zeroed(a)", |a: i32| a & 1);
    cases.add_for_block("counted(a)", |_, all: &[(u32,)]| {
        let values = all[..THREADS].iter().map(|(a,)| *a);
        values.clone().fold(0u32, u32::wrapping_add).wrapping_sub(values.max().unwrap())
    });
    torch::<10>(cases, "at::Half");
    torch::<7>(cases, "c10::BFloat16");
    let accessor = "[&] { int x[6] = {0, 0, 0, 0, a, 0}; return torch::PackedTensorAccessor32<int, 2>{x, {2, 3}, {1, 2}}[0][2]; }()";
    cases.add(accessor, |a: i32| a);
}

/// Two of the type give that type, and one with a float a float.
fn torch<const F: u32>(cases: &mut Cases, ty: &str) {
    let round = |real: f64| Narrow::<F>::new(f64::from(real as f32)).get();
    cases.add(&format!("(float)({ty}(a) * {ty}(b) - 1)"), |a: f32, b: f32| {
        round(round(round(a.into()) * round(b.into())) - 1.0) as f32
    });
    cases.add(&format!("{ty}(a) + b"), |a: f32, b: f32| round(a.into()) as f32 + b);
    let most = Narrow::<F>((0x7fff >> F << F) - 1).get();
    cases.add(&format!("{ty}(a) > std::numeric_limits<{ty}>::lowest()"), |a: Narrow<F>| a.get() > -most);
}
