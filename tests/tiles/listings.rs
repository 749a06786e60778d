//! What can be counted in the main loops, and what is said of their paths.

use std::collections::HashSet;

use hipkern::gpu::{Tensor, TensorMut, Tile};
use hipkern::inspect::Emit;
use hipkern::prelude::*;
use hipkern::{Kernel, Target};

use crate::matrices::Lying::{Columns, Odd, Rows};
use crate::matrices::Matrix;
use crate::products::{chained, product, product_tf32};
use crate::support::{
    Child, Need, Outcome, Scenario, Trial, is_required, knows, print_log, says, target, tests, trial_if,
};
use crate::{attention, gemm, pipelines};

pub const SCENARIOS: &[Scenario] = &[("logged", logged)];

pub fn tests() -> Vec<Trial> {
    let counted = ["gfx90a", "gfx942", "gfx950", "gfx1100", "gfx1201"].map(|id| {
        trial_if(is_required("rocm7") || knows(id), format!("listings::amd_loops_are_tight [{id}]"), move || {
            amd_loops_are_tight(&target(id))
        })
    });
    let others = tests!(Nothing: paths_are_told).chain(tests!(Need::Cxx => a_launch_logs_its_path));
    others.chain(tests!(Nvrtc: nvidia_gets_its_instructions)).chain(counted).collect()
}

fn is_write(line: &str) -> bool {
    line.starts_with("ds_write") || line.starts_with("ds_store")
}

fn is_read(line: &str) -> bool {
    line.starts_with("ds_read") || line.starts_with("ds_load")
}

fn is_product(line: &&str) -> bool {
    line.starts_with("v_mfma") || line.starts_with("v_wmma")
}

/// The instructions of the loop around the products of `kernel`.
fn main_loop(listing: &str) -> Vec<&str> {
    let lines = Vec::from_iter(listing.lines().map(str::trim));
    let first = lines.iter().position(is_product).unwrap();
    let jumps_back = |(end, line): (usize, &&str)| {
        let label = format!("{}:", line.strip_prefix("s_cbranch")?.split(' ').next_back()?);
        Some(lines[..first].iter().position(|line| *line == label)?..=end)
    };
    lines[lines.iter().enumerate().skip(first).find_map(jumps_back).unwrap()].to_vec()
}

fn amd_loops_are_tight(target: &Target) -> Outcome {
    let kernel = gemm::matmul::kernel::<f16, 128, 128, 64>();
    assert_eq!(kernel.resources(target)?.scratch_bytes, 0);
    let listing = kernel.emit(target, Emit::Isa)?;
    let lines = main_loop(&listing);
    let count = |start: &str| lines.iter().filter(|line| line.starts_with(start)).count();
    let waves = 256 / target.wave_size() as usize;
    let depth = if target.processor() == "gfx950" { 32 } else { 16 };
    assert_eq!(lines.iter().copied().filter(is_product).count(), 128 * 128 * 64 / (16 * 16 * depth) / waves);
    // A thread has 8 pieces of the two tiles.
    assert_eq!(count("buffer_load_dwordx4") + count("buffer_load_b128"), 8);
    assert_eq!(count("buffer_") + count("global_") + count("flat_"), 8);
    assert_eq!(count("ds_read") + count("ds_load"), count("ds_read_b128") + count("ds_load_b128"));
    assert_eq!((count("s_barrier") - count("s_barrier_wait"), count("s_cbranch"), count("v_accvgpr")), (1, 1, 0));

    // All loads start ahead of the products, and nothing waits for them until the last.
    let from = lines.iter().position(is_product).unwrap();
    let among = &lines[from..=lines.iter().rposition(is_product).unwrap()];
    assert!(
        !among.iter().any(|line| line.starts_with("buffer_") || line.contains("vmcnt") || line.contains("loadcnt"))
    );
    let other_arithmetic = among.iter().filter(|line| line.starts_with("v_") && !is_product(line)).count();
    // A read may need its address.
    assert!(other_arithmetic <= among.iter().filter(|line| is_read(line)).count(), "{}", among.join("\n"));

    let attention = attention::attention::kernel::<f16, 64, 128, 64>();
    assert_eq!(attention.resources(target)?.scratch_bytes, 0);

    for kernel in [kernel, gathered::kernel(), chained::kernel::<f16, f32, 128>()] {
        barriers_part_writes_from_reads(&kernel.emit(target, Emit::Isa)?);
    }
    // Its three products take turns at one sheet.
    let listing = chained::kernel::<f16, f32, 128>().emit(target, Emit::Isa)?;
    let mut writes =
        Vec::from_iter(listing.lines().map(str::trim).filter(|line| is_write(line) || is_read(line)).map(is_write));
    writes.dedup();
    assert_eq!(writes, [true, false].repeat(3));
    Ok(())
}

/// Both of its tensors come an element at a time, so no load stands between its barrier and its reads.
#[hip_kernel(block = 128)]
fn gathered(all: [usize; 2], one: Tensor<f16, 2>, other: Tensor<f16, 2>, mut c: TensorMut<f32, 2>) {
    let both = [one, other];
    let mut sum = Tile::<f32, 64, 64>::zero();
    for (x, y) in gpu::pipeline((both[all[0] & 1].tiles_across::<64, 64>(0), both[all[1] & 1].tiles_down::<64, 64>(0)))
    {
        sum.add_product(x, y);
    }
    sum.store(&mut c, [0, 0]);
}

/// Follows every way from each write to shared memory. It must come to a barrier before a read.
fn barriers_part_writes_from_reads(listing: &str) {
    let lines = Vec::from_iter(listing.lines().map(str::trim));
    let mut ahead = Vec::from_iter((0..lines.len()).filter(|at| is_write(lines[*at])));
    assert!(!ahead.is_empty());
    let mut seen = HashSet::new();
    while let Some(at) = ahead.pop() {
        let name = lines[at].split(' ').next().unwrap();
        assert!(!is_read(name), "line {at} of {listing}");
        if !seen.insert(at) || ["s_barrier", "s_barrier_wait", "s_endpgm"].contains(&name) {
            continue;
        }
        if name.contains("branch") {
            let label = format!("{}:", lines[at].split(' ').next_back().unwrap());
            ahead.extend(lines.iter().position(|line| *line == label));
        }
        ahead.extend((name != "s_branch" && at + 1 < lines.len()).then_some(at + 1));
    }
}

fn nvidia_gets_its_instructions() -> Outcome {
    let kernel = gemm::matmul::kernel::<bf16, 128, 256, 64>();
    for (id, instructions) in [
        (
            "sm_90",
            [
                "wgmma.mma_async.sync.aligned.m64n256k16.f32.bf16",
                "cp.async.bulk.tensor",
                "wgmma.wait_group.sync.aligned 1",
            ],
        ),
        ("sm_80", ["mma.sync.aligned.m16n8k16.row.col.f32.bf16", "cp.async.cg", "ldmatrix"]),
    ] {
        says(&kernel.emit(&target(id), Emit::Isa)?, &instructions);
        assert_eq!(kernel.resources(&target(id))?.scratch_bytes, 0);
    }
    // The stages of small tiles limit the blocks of a multiprocessor.
    let small = product::kernel::<f16, f32, 128, 64, 64, 64>().resources(&target("sm_90"))?;
    assert_eq!(small.waves.unwrap().per_simd, (228 << 10) / (small.shared_bytes + 1024));
    for id in ["sm_90", "sm_75"] {
        assert_eq!(attention::attention::kernel::<f16, 64, 64, 64>().resources(&target(id))?.scratch_bytes, 0);
    }
    Ok(())
}

fn paths_are_told() -> Outcome {
    use hipkern::fp8::E4M3;
    let told: [(Kernel, &str, &[&str]); 11] = [
        (
            gemm::matmul::kernel::<f16, 128, 256, 64>(),
            "sm_90",
            &["4 stages", "`b` comes by TMA", "128 x 256 x 64 in f16 by wgmma"],
        ),
        (
            gemm::matmul::kernel::<f16, 16, 128, 64>(),
            "sm_90",
            &["by mma.sync, since wgmma needs a multiple of 64 rows"],
        ),
        (gemm::matmul::kernel::<f16, 128, 128, 64>(), "sm_86", &["3 stages", "`a` comes by cp.async", "by mma.sync"]),
        (
            gemm::matmul::kernel::<f16, 128, 128, 64>(),
            "gfx942",
            &["2 stages", "`b` comes by loads of 16 bytes, and transposed", "by MFMA"],
        ),
        (gemm::matmul::kernel::<f16, 128, 128, 64>(), "gfx1030", &["by plain arithmetic, since the target has no"]),
        (product::kernel::<E4M3, f32, 128, 64, 64, 64>(), "gfx942", &["by MFMA; its factors become `f16`s"]),
        (product::kernel::<f32, f32, 128, 64, 64, 64>(), "sm_90", &["by plain arithmetic", "`add_product_tf32`"]),
        (product_tf32::kernel(), "gfx1201", &["by plain arithmetic, since the matrix cores take no `f32`s"]),
        (chained::kernel::<f16, f32, 128>(), "gfx1201", &["by WMMA; its second factor goes through shared memory"]),
        (
            pipelines::shifted::kernel(),
            "sm_90",
            &["`other` comes an element at a time, since its tiles may not start", "source 3"],
        ),
        (pipelines::some_rounds::kernel(), "sm_90", &["`b` comes by TMA"]),
    ];
    for (kernel, id, words) in told {
        says(&kernel.tile_paths(&target(id))?.join("\n"), words);
    }
    // An accumulator becomes a factor where it is.
    for id in ["sm_90", "sm_80", "gfx942", "gfx1100", "gfx1201"] {
        let paths = attention::attention::kernel::<f16, 128, 128, 64>().tile_paths(&target(id))?;
        assert!(paths.len() == 3 && !paths.concat().contains("shared memory"), "{paths:?}");
    }
    Ok(())
}

fn logged() -> Outcome {
    print_log(" comes ");
    let stream = Device::open("cpu")?.stream()?;
    for lying in [Columns, Odd, Columns] {
        let a = Matrix::<f16>::random(&stream, [64, 64], Rows, 1)?;
        let b = Matrix::<f16>::random(&stream, [64, 64], lying, 2)?;
        let mut c = Matrix::<f32>::poisoned(&stream, [64, 64], Rows)?;
        c.written(|c| product::<f16, f32, 128, 64, 64, 64>(stream.grid(1), a.tensor(), b.tensor(), c))?;
    }
    Ok(stream.synchronize()?)
}

fn a_launch_logs_its_path() -> Outcome {
    let log = Child::new("logged").run();
    let [fast, slow] = log.lines().collect::<Vec<_>>()[..] else { panic!("{log}") };
    says(fast, &["products.rs:", "`b` comes by loads of 16 bytes"]);
    says(slow, &["`a` comes by loads of 16 bytes", "`b` comes an element at a time", "pad its strides"]);
    Ok(())
}
