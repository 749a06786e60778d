//! The option `fast_atomics`: which instructions it brings, and that they mean what the loops do.

use hipkern::inspect::Emit;
use hipkern::prelude::*;

use crate::support::{Outcome, Trial, device_tests, knows, rng, says, target, trial_if};

pub fn tests() -> impl Iterator<Item = Trial> {
    let name = |arch| format!("fast_atomics::instructions [{arch}]");
    let listing = |arch| trial_if(knows(arch), name(arch), move || instructions(arch));
    let listings = ["gfx90a", "gfx942", "gfx950", "gfx1100"].map(listing);
    device_tests![|id| id != "cpu:wave64" => extremes_skip_nans].chain(listings)
}

/// Each of `cells` has a least and a greatest value, and a count.
#[hip_device]
fn note<T: Float + gpu::Atomic>(cells: &mut [[T; 3]], cell: usize, value: T) -> T {
    cells[cell][1] = cells[cell][1].max(value);
    gpu::atomic_add(&mut cells[cell][2], T::ONE);
    gpu::atomic_min(&mut cells[cell][0], value)
}

#[hip_kernel(fast_atomics)]
fn fast(x: &[f64], at: &[u32], wide: &mut [[f64; 3]], narrow: &mut [[f32; 3]], found: &mut [f64]) {
    let i = gpu::index();
    if i < x.len() {
        found[i] = note(wide, at[i] as usize, x[i]);
        note(narrow, at[i] as usize, x[i] as f32);
    }
}

#[hip_kernel]
fn careful(x: f64, wide: &mut [[f64; 3]], narrow: &mut [[f32; 3]]) {
    note(wide, 0, x);
    note(narrow, 0, x as f32);
}

#[hip_kernel(fast_atomics)]
unsafe fn fast_in_cpp(x: f64, wide: &mut [f64]) {
    hip!("atomicMin(&wide[0], x); atomicMax(&wide[1], x);")
}

fn extremes_skip_nans(stream: &Stream) -> Outcome {
    const SIGNALLING: f64 = f64::from_bits(0x7ff0_0000_0000_0001);
    let mut rng = rng(5);
    let mut x = Vec::from_iter((0..120).map(|_| rng.f64() * 200.0 - 100.0));
    let mut at = Vec::from_iter((0..120).map(|_| rng.u32(..4)));
    x.iter_mut().step_by(7).for_each(|x| *x = f64::NAN);
    // Each of the last cells gets one value.
    x.extend([SIGNALLING, f64::NAN, -3.0, f64::NEG_INFINITY]);
    at.extend(4..8);
    let mut cells = [[1.5, 1.5, 0.0]; 8];
    cells[0] = [f64::NAN, f64::NAN, 0.0];
    cells[6] = cells[0];

    let mut wide = stream.upload(&cells)?;
    let mut narrow = stream.upload(&cells.map(|cell| cell.map(|x| x as f32)))?;
    let mut found = stream.upload(&vec![1e300; x.len()])?;
    fast(stream.over(x.len()), &stream.upload(&x)?, &stream.upload(&at)?, &mut wide, &mut narrow, &mut found)?;
    for (x, at) in x.into_iter().zip(at) {
        let [least, greatest, count] = &mut cells[at as usize];
        *count += 1.0;
        if !x.is_nan() {
            *least = least.min(x);
            *greatest = greatest.max(x);
        }
    }
    assert_eq!(wide.to_vec()?, cells);
    assert_eq!(narrow.to_vec()?, cells.map(|cell| cell.map(|x| x as f32)));
    assert_eq!(format!("{:?}", &found.to_vec()?[120..]), "[1.5, 1.5, NaN, 1.5]");
    Ok(())
}

fn instructions(arch: &str) -> Outcome {
    let isa = |kernel: &hipkern::Kernel| kernel.emit(&target(arch), Emit::Isa);
    let own =
        if arch == "gfx1100" { ["atomic_min_f32", "atomic_max_f32"] } else { ["atomic_min_f64", "atomic_max_f64"] };
    says(&isa(&fast::kernel())?, &own);
    // hipRTC 5.2, which knows only gfx90a of these, has a loop for C++.
    if arch != "gfx1100" && knows("gfx942") {
        says(&isa(&fast_in_cpp::kernel())?, &own);
    }
    // These two drop a float atomic on fine-grained memory, so without the option they must have none.
    if matches!(arch, "gfx90a" | "gfx1100") {
        let careful = isa(&careful::kernel())?;
        let atomics = Vec::from_iter(careful.split_whitespace().filter(|word| word.contains("_atomic_")));
        assert!(!atomics.is_empty() && atomics.iter().all(|word| word.contains("swap")), "{atomics:?}");
    }
    Ok(())
}
