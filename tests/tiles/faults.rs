//! What is refused, and threads that fail among tiles.

use hipkern::gpu::{Tensor, TensorMut, Tile};
use hipkern::prelude::*;
use hipkern::{ErrorKind, Kernel};

use crate::matrices::Lying::{Odd, Rows};
use crate::matrices::Matrix;
use crate::products::product;
use crate::support::{Outcome, Trial, device_tests, fails, target, tests};

pub fn tests() -> Vec<Trial> {
    device_tests![a_failed_thread_hangs_nobody, tuning_skips_what_cannot_work]
        .chain(tests!(Nothing: what_cannot_work_is_refused))
        .collect()
}

/// The threads from `first` to `last` fail in the round `bad`, where -1 is ahead of the loop and 99 behind it.
#[hip_kernel(block = 256)]
pub fn failing(a: Tensor<f16, 2>, bad: i32, threads: [usize; 2], mut c: TensorMut<f16, 2>) {
    let [first, last] = threads;
    let is_good = |round: i32| round != bad || !(first..=last).contains(&gpu::thread_rank());
    assert!(is_good(-1));
    let mut sum = Tile::<f32, 128, 128>::zero();
    for (round, x) in gpu::pipeline(a.tiles_across::<128, 64>(0)).enumerate() {
        sum.add_product(x, x.transpose());
        assert!(is_good(round as i32));
        if round == 12 {
            break;
        }
    }
    let halves = sum.map(|sum| {
        assert!(is_good(99));
        f16::from_f32(sum)
    });
    halves.store(&mut c, [0, 0]);
}

fn a_failed_thread_hangs_nobody(stream: &Stream) -> Outcome {
    let blocks = if stream.device().vendor() == hipkern::Vendor::Nvidia { 600 } else { 1 };
    for lying in [Rows, Odd] {
        let a = Matrix::<f16>::random(stream, [128, 20 * 64], lying, 1)?;
        let mut c = Matrix::<f16>::poisoned(stream, [128, 128], Rows)?;
        for (bad, threads) in [
            (-1, [0, 0]),
            (0, [37, 37]),
            (3, [32, 63]),
            (2, [0, 127]),
            (5, [0, 255]),
            (12, [0, 0]),
            (12, [0, 31]),
            (99, [200, 200]),
        ] {
            c.written(|c| failing(stream.grid(blocks), a.tensor(), bad, threads, c))?;
            fails(stream.synchronize(), ErrorKind::Fault, &["faults.rs"]);
        }
        let mut c = Matrix::<f16>::poisoned(stream, [128, 128], Rows)?;
        c.written(|c| failing(stream.grid(1), a.tensor(), 50, [0, 0], c))?;
        c.is(lying, |y, x| (0..13 * 64).map(|k| a.at(y, k) * a.at(x, k)).sum())?;
    }
    Ok(())
}

#[hip_kernel(block = 64, tune(N = [40, 1024, 32]))]
fn square<const N: usize>(a: Tensor<f16, 2>, mut c: TensorMut<f32, 2>) {
    let x = Tile::<f16, N, 32>::load(&a, [0, 0]);
    Tile::<f32, N, N>::product(x, x.transpose()).store(&mut c, [0, 0]);
}

fn tuning_skips_what_cannot_work(stream: &Stream) -> Outcome {
    let a = Matrix::<f16>::random(stream, [30, 30], Rows, 2)?;
    let mut c = Matrix::<f32>::poisoned(stream, [30, 30], Rows)?;
    c.written(|c| square::tuned(|_| stream.grid(1), a.tensor(), c))?;
    Ok(c.is("c", |y, x| (0..30).map(|k| a.at(y, k) * a.at(x, k)).sum())?)
}

type Small = Tile<f32, 16, 32>;

/// Kernels with these bodies, each with what its refusal says.
macro_rules! refused {
    ($($name:ident($a:ident, $c:ident) $body:block $words:literal)*) => {
        $(
            #[hip_kernel(block = 64)]
            #[allow(unused, reason = "it is never launched")]
            fn $name($a: Tensor<f32, 2>, mut $c: TensorMut<f32, 2>) $body
        )*
        fn refused() -> Vec<(Kernel, &'static str)> {
            vec![$(($name::kernel(), $words)),*]
        }
    };
}

refused! {
    in_a_branch(a, c) {
        if gpu::thread_rank() < 32 { Small::zero().store(&mut c, [0, 0]) }
    } "may not come to this tile operation"
    after_a_return(a, c) {
        if gpu::index() >= a.len() { return }
        Small::zero().store(&mut c, [0, 0]);
    } "may have returned"
    at_own_places(a, c) {
        Small::zero().store(&mut c, [gpu::index(), 0]);
    } "may differ between the threads"
    chosen_by_thread(a, c) {
        let both = [Small::zero(), Small::filled(1.0)];
        both[gpu::lane() % 2].store(&mut c, [0, 0]);
    } "may differ between the threads"
    left_by_some(a, c) {
        for x in gpu::pipeline(a.tiles_down::<16, 32>(0)) {
            if gpu::lane() == 3 { break }
        }
    } "may not come to this tile operation"
    in_a_closure(a, c) {
        _ = Small::zero().map(|x| { _ = Small::zero().row_sum(); x });
    } "closures of tiles"
    with_a_vote(a, c) {
        _ = Small::zero().map(gpu::wave_sum);
    } "no wave or block function"
    nested(a, c) {
        for x in gpu::pipeline(a.tiles_down::<16, 32>(0)) {
            for y in gpu::pipeline(a.tiles_down::<16, 32>(32)) {}
        }
    } "inside the loop of another"
    one_by_one(a, c) {
        _ = gpu::pipeline(a.tiles_down::<16, 32>(0)).next();
    } "one `for` loop"
    uneven(a, c) {
        _ = Small::zero().transpose();
    } "no tile has 32 x 16 elements"
    by_a_row(a, c) {
        _ = Tile::<f32, 1, 32>::product(Tile::<f32, 1, 32>::zero(), Tile::zero());
    } "cannot be a factor"
    of_pairs(a, c) {
        _ = Small::zero().map(|x| [x; 3]);
    } "cannot hold `[f32; 3]`"
}

#[hip_kernel]
fn without_a_block() {
    _ = Small::zero();
}

fn what_cannot_work_is_refused() -> Outcome {
    let too_large = [
        (without_a_block::kernel(), "must state a block"),
        (product::kernel::<f16, f32, 64, 512, 512, 32>(), "registers of each of 64 threads"),
        (product::kernel::<f16, f32, 256, 128, 128, 1024>(), "bytes of shared memory"),
    ];
    for id in ["gfx942", "gfx1100", "sm_90", "cpu"] {
        for (kernel, words) in refused().into_iter().chain(too_large) {
            fails(kernel.tile_paths(&target(id)), ErrorKind::InvalidInput, &["tests/tiles/", words]);
        }
    }
    Ok(())
}
