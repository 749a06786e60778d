//! Reductions, scans, groups and barriers that count, after some of a block's threads have returned.

use hipkern::{Module, Program, Stream};

use crate::support::{Outcome, Trial, compiler_tests, device_tests, rng, scaled, target, tests};

pub fn tests() -> impl Iterator<Item = Trial> {
    device_tests![any_subset_of_any_block]
        .chain(device_tests![|id| id.starts_with("amd") => any_subset_of_64_lanes])
        .chain(compiler_tests![compiles])
        .chain(tests![Nvrtc: compiles_without_redux])
}

type Kernel = (*const u32, *mut u64);
const POISON: u64 = 0x5a5a_5a5a_5a5a_5a5a;

/// A thread returns at once if this bit of its value is set, and half way if the next is.
const RETURNS: u32 = 1 << 8;
const RETURNS_LATER: u32 = 1 << 9;

/// A thread's view of those that have not returned: the rank and the value of each.
struct View<'a> {
    rank: usize,
    wave: usize,
    all: &'a [u32],
    /// The bits of those that have returned by now.
    gone: u32,
}

impl View<'_> {
    fn own(&self) -> u32 {
        self.all[self.rank]
    }

    /// The live ones of its run of `size`, by their places in that.
    fn near(&self, size: usize) -> Vec<(usize, u32)> {
        let run = self.all.iter().copied().skip(self.rank - self.rank % size).take(size);
        run.enumerate().filter(|(_, value)| value & self.gone == 0).collect()
    }

    fn values(&self, size: usize) -> Vec<u32> {
        self.near(size).into_iter().map(|(_, value)| value).collect()
    }

    /// The values of those of its wave that `belong`, and how many of them are below it.
    fn part(&self, belongs: impl Fn(u32) -> bool) -> (Vec<u32>, usize) {
        let members = Vec::from_iter(self.near(self.wave).into_iter().filter(|(_, value)| belongs(*value)));
        let below = members.iter().filter(|(lane, _)| *lane < self.rank % self.wave).count();
        (members.into_iter().map(|(_, value)| value).collect(), below)
    }

    fn up_to(&self, size: usize, with_own: bool) -> Vec<u32> {
        let end = self.rank % size + usize::from(with_own);
        self.near(size).into_iter().filter(|(place, _)| *place < end).map(|(_, value)| value).collect()
    }

    fn ballot(&self, size: usize, votes: impl Fn(u32) -> bool) -> u64 {
        self.near(size).into_iter().map(|(place, value)| u64::from(votes(value)) << place).sum()
    }

    /// The members of the group that was made at the start: the rank and the value of each that is still there.
    fn first_group(&self) -> Vec<(usize, u32)> {
        let members = View { gone: RETURNS, ..*self }.values(self.wave);
        members.into_iter().enumerate().filter(|(_, value)| value & self.gone == 0).collect()
    }
}

fn sum(values: &[u32]) -> u64 {
    values.iter().fold(0u32, |sum, value| sum.wrapping_add(*value)).into()
}

/// What `chain` of the source gives, which depends on the order.
fn chain(values: &[u32]) -> u64 {
    values.iter().fold(0u32, |hash, value| hash.wrapping_mul(3).wrapping_add(*value)).into()
}

type Case = (&'static str, fn(&View) -> u64);

#[rustfmt::skip]
const CASES: &[Case] = &[
    ("__syncthreads_count(1)", |view| view.values(1024).len() as u64),
    ("__syncthreads_count(a & 1)", |view| view.values(1024).iter().filter(|a| *a & 1 == 1).count() as u64),
    ("__syncthreads_and(a % 61) != 0", |view| view.values(1024).iter().all(|a| a % 61 != 0).into()),
    ("__syncthreads_or(a % 61 == 0) != 0", |view| view.values(1024).iter().any(|a| a % 61 == 0).into()),
    ("__reduce_add_sync(0xffffffff, a)", |view| sum(&view.values(view.wave))),
    ("__reduce_min_sync(EVERY_LANE, a)", |view| view.values(view.wave).into_iter().min().unwrap().into()),
    ("-__reduce_max_sync(EVERY_LANE, -(int)(a >> 1))", |view| (view.values(view.wave).into_iter().min().unwrap() >> 1).into()),
    ("__reduce_and_sync(0xffffffff, a | a >> 1)", |view| view.values(view.wave).iter().fold(!0, |all, a| all & (a | a >> 1)).into()),
    ("__reduce_xor_sync(OWN_32_LANES, a)", |view| view.values(32).iter().fold(0, |all, a| all ^ a).into()),
    ("__ballot_sync(EVERY_LANE, a & 1)", |view| view.ballot(view.wave, |a| a & 1 == 1)),
    ("__all_sync(0xffffffff, a % 19) != 0", |view| view.values(view.wave).iter().all(|a| a % 19 != 0).into()),
    ("__match_any_sync(EVERY_LANE, a % 3)", |view| view.ballot(view.wave, |a| a % 3 == view.own() % 3)),
    ("cg::reduce(whole, a, cg::plus<unsigned>())", |view| sum(&view.values(view.wave))),
    ("cg::reduce(eight, a, cg::less<unsigned>())", |view| view.values(8).into_iter().min().unwrap().into()),
    ("cg::reduce(eight, (double)a, cg::greater<double>())", |view| view.values(8).into_iter().max().unwrap().into()),
    ("cg::reduce(half, link{a, 3}, chain()).hash", |view| chain(&view.values(32))),
    ("cg::inclusive_scan(whole, link{a, 3}, chain()).hash", |view| chain(&view.up_to(view.wave, true))),
    ("cg::inclusive_scan(eight, a)", |view| sum(&view.up_to(8, true))),
    ("cg::exclusive_scan(half, a)", |view| sum(&view.up_to(32, false))),
    ("eight.ballot(a & 1)", |view| view.ballot(8, |a| a & 1 == 1)),
    ("eight.all(a % 5) + 2 * eight.any(a % 5 == 1)", |view| {
        u64::from(view.values(8).iter().all(|a| a % 5 != 0)) + 2 * u64::from(view.values(8).iter().any(|a| a % 5 == 1))
    }),
    ("half.match_any(a % 3)", |view| view.ballot(32, |a| a % 3 == view.own() % 3)),
    ("all_alike(eight, a % 16 == 0)", |view| {
        let is_alike = view.values(8).iter().all(|a| (a % 16 == 0) == (view.own() % 16 == 0));
        view.ballot(8, |_| is_alike)
    }),
    ("cg::reduce(first, link{a, 3}, chain()).hash", |view| chain(&view.values(view.wave))),
    ("cg::exclusive_scan(first, a)", |view| sum(&view.up_to(view.wave, false))),
    ("first.ballot(a & 1)", |view| view.first_group().iter().map(|(rank, a)| u64::from(a & 1) << rank).sum()),
    ("describe(cg::binary_partition(whole, a & 1), a)", |view| describe(view.part(|a| a & 1 == view.own() & 1))),
    ("describe(cg::labeled_partition(first, a % 3), a)", |view| describe(view.part(|a| a % 3 == view.own() % 3))),
    ("describe(cg::tiled_partition(cg::binary_partition(whole, true), 4), a)", |view| {
        let (values, below) = view.part(|_| true);
        describe((values.chunks(4).nth(below / 4).unwrap().to_vec(), below % 4))
    }),
];

fn describe((values, rank): (Vec<u32>, usize)) -> u64 {
    (sum(&values) ^ u64::from(values[values.len() - 1])) << 16 | (values.len() << 8 | rank) as u64
}

/// Each case is in it twice: after some threads have returned, and after some more have.
fn program() -> Program {
    let all = String::from_iter(CASES.iter().map(|(cpp, _)| format!("    *out++ = {cpp};\n")));
    let source = format!(
        r#"
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
namespace cg = cooperative_groups;
#define EVERY_LANE (~0ull >> (64 - warpSize))
#define OWN_32_LANES (0xffffffffull << rank % warpSize / 32 * 32)
struct link {{ unsigned hash, factor; }};
struct chain {{
    __device__ link operator()(link a, link b) const {{ return {{a.hash * b.factor + b.hash, a.factor * b.factor}}; }}
}};
template <class Group> __device__ unsigned long long all_alike(Group group, int value) {{
    int equal;
    const unsigned long long lanes = group.match_all(value, equal);
    return !equal == !lanes ? lanes : 0xbad;
}}
__device__ unsigned long long describe(cg::coalesced_group group, unsigned a) {{
    const unsigned long long sum = cg::reduce(group, a, cg::plus<unsigned>());
    return (sum ^ group.shfl(a, group.size() - 1)) << 16 | group.size() << 8 | group.thread_rank();
}}
__global__ void k(const unsigned* values, unsigned long long* out) {{
    const auto block = cg::this_thread_block();
    const unsigned rank = block.thread_rank(), index = blockIdx.x * block.size() + rank, a = values[index];
    const auto whole = cg::tiled_partition<warpSize>(block);
    const auto half = cg::tiled_partition<32>(block);
    const auto eight = cg::tiled_partition<8>(half);
    out += index * {count};
    if (a & {RETURNS}) return;
    const cg::coalesced_group first = cg::binary_partition(whole, true);
{all}
    if (a & {RETURNS_LATER}) return;
{all}}}
"#,
        count = 2 * CASES.len()
    );
    Program::new("returned.hip", source).kernel::<Kernel>("k")
}

fn run(stream: &Stream, wave: usize) -> Outcome {
    let kernel = Module::new(stream.device(), &program().wave(wave as u32))?.function::<Kernel>("k")?;
    let mut rng = rng(wave);
    for shape in [(128, 1, 1), (1, 1, 1), (37, 1, 1), (5, 7, 3), (16, 10, 1)] {
        let threads = shape.0 * shape.1 * shape.2;
        // One block for each: none, the first thread, the first waves, the last threads, and then any.
        let blocks = 5 + scaled(20);
        let mut values = Vec::new();
        for block in 0..blocks {
            let share = rng.f32();
            values.extend((0..threads).map(|rank| {
                let returns =
                    [false, rank == 0, rank < 64, rank >= 21].get(block).copied().unwrap_or(rng.f32() < share);
                let later = if block == 0 { rank % 32 == 0 } else { rng.f32() < share };
                rng.u32(..) & !(RETURNS | RETURNS_LATER)
                    | (u32::from(returns) * RETURNS)
                    | (u32::from(later) * RETURNS_LATER)
            }));
        }
        let mut out = stream.upload(&vec![POISON; values.len() * 2 * CASES.len()])?;
        unsafe { kernel.launch(stream.grid(blocks).block(shape), (&stream.upload(&values)?, &mut out))? };
        for (index, results) in out.to_vec()?.chunks(2 * CASES.len()).enumerate() {
            let rank = index % threads;
            let all = &values[index - rank..][..threads];
            for (gone, results) in [RETURNS, RETURNS | RETURNS_LATER].into_iter().zip(results.chunks(CASES.len())) {
                let view = View { rank, wave, all, gone };
                for ((cpp, reference), got) in CASES.iter().zip(results) {
                    let wanted = if view.own() & gone == 0 { reference(&view) } else { POISON };
                    assert_eq!(*got, wanted, "{cpp} in thread {rank} of block {} of {shape:?}", index / threads);
                }
            }
        }
    }
    Ok(())
}

fn any_subset_of_any_block(stream: &Stream) -> Outcome {
    run(stream, stream.device().wave_size() as usize)
}

/// RDNA has a second wave size.
fn any_subset_of_64_lanes(stream: &Stream) -> Outcome {
    run(stream, 64)
}

fn compiles(target: &hipkern::Target) -> Outcome {
    Ok(program().compile(target).map(drop)?)
}

/// NVRTC has `__reduce_add_sync` and its kin only from sm_80 on.
fn compiles_without_redux() -> Outcome {
    compiles(&target("sm_75"))
}
