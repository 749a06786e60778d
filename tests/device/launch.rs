//! Sizes, limits and contracts of launches.

use hipkern::ErrorKind::{InvalidLaunch, Unsupported, WrongDevice};
use hipkern::Vendor;
use hipkern::prelude::*;

use crate::kernels;
use crate::support::{Outcome, POISON, Trial, device_tests, fails, integers};

pub fn tests() -> impl Iterator<Item = Trial> {
    device_tests![
        properties,
        every_thread_runs_once,
        zero_threads,
        limits,
        wrong_device,
        contracts,
        variants,
        all_shared_memory,
        occupancy,
        cooperative
    ]
}

fn properties(stream: &Stream) -> Outcome {
    let device = stream.device();
    assert_eq!(Device::open(device.id())?, *device);
    assert!(Device::all().contains(device) || device.id() == "cpu:wave64");
    assert!(
        !device.name().is_empty() && device.limits().threads_per_block == 1024 && device.limits().multiprocessors > 0
    );
    let memory = device.memory()?;
    assert!(0 < memory.free && memory.free <= memory.total, "{memory:?}");
    let mut lanes = stream.upload(&[POISON])?;
    unsafe { wave_size(stream.over(1), &mut lanes)? };
    assert_eq!(lanes.to_vec()?, [device.wave_size()]);
    Ok(())
}

#[hip_kernel]
unsafe fn wave_size(out: &mut [u32]) {
    hip!("if (threadIdx.x == 0) out[0] = warpSize;")
}

#[hip_kernel]
unsafe fn count(size: [u32; 3], counts: &mut [u32]) {
    hip!(
        r#"
        unsigned x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
        unsigned z = blockIdx.z * blockDim.z + threadIdx.z;
        if (x < size[0] && y < size[1] && z < size[2]) atomicAdd(&counts[(z * size[1] + y) * size[0] + x], 1u);
        "#
    )
}

fn every_thread_runs_once(stream: &Stream) -> Outcome {
    for (launch, size) in [
        (stream.over(300u64), [300, 1, 1]),
        (stream.over((33, 9usize)), [33, 9, 1]),
        (stream.over([9u32, 3, 5]), [9, 3, 5]),
        (stream.over((7, 5, 3)).block((2, 3, 2)), [7, 5, 3]),
        (stream.grid((2, 3)).block((5, 1, 2)), [10, 3, 2]),
    ] {
        let mut counts = stream.zeros(size.iter().product::<u32>() as usize)?;
        unsafe { count(launch, size, &mut counts)? };
        assert_eq!(counts.to_vec()?, vec![1; counts.len()], "{size:?}");
    }
    Ok(())
}

fn zero_threads(stream: &Stream) -> Outcome {
    let mut out = stream.upload(&[POISON])?;
    for launch in [stream.over(0), stream.over((5, 0)), stream.grid(0).block(64)] {
        unsafe { wave_size(launch, &mut out)? };
    }
    assert_eq!(out.to_vec()?, [POISON]);
    Ok(())
}

fn limits(stream: &Stream) -> Outcome {
    let (limits, mut out) = (stream.device().limits(), stream.upload(&[POISON])?);
    let shared = limits.shared_bytes_per_block as usize;
    let mut refused = vec![
        (stream.over(1).block(2048), "1 to 1024 threads along x".to_owned()),
        (stream.over(1).block(0), "1 to 1024 threads along x".into()),
        (stream.over(1).block((64, 32)), "has 2048 threads, and the device allows 1024".into()),
        (stream.over(1).block(u64::MAX), "along x".into()),
        (stream.over(-5), "negative".into()),
        (stream.over(u64::MAX), "along x are over the limit".into()),
        (stream.grid(1), "needs a `.block(..)`".into()),
        (stream.grid((1, u64::from(limits.grid[1]) + 1)).block(1), "along y are over the limit".into()),
        (stream.over(1).shared(shared + 1), format!("over the limit of {shared}")),
        (stream.over(1).shared(1 << 32), format!("over the limit of {shared}")),
    ];
    if stream.device().vendor() != Vendor::Nvidia {
        refused.push((stream.grid(1 << 24).block(256), "over the limit of 16777215 blocks".into()));
    }
    for (launch, words) in refused {
        fails(unsafe { wave_size(launch, &mut out) }, InvalidLaunch, &["`wave_size`", &words]);
    }
    // HIP would let this one through: it does not add the static amount.
    let launch = stream.over(1).shared(shared);
    fails(unsafe { kernels::histogram(launch, &stream.zeros(1)?, &mut out) }, InvalidLaunch, &["64 of static"]);
    assert_eq!(out.to_vec()?, [POISON]);
    Ok(())
}

fn wrong_device(stream: &Stream) -> Outcome {
    let other = Device::open(if stream.device().id() == "cpu" { "cpu:wave64" } else { "cpu" })?;
    let mut theirs = other.stream()?.zeros::<u32>(1)?;
    let ours = stream.device().id();
    fails(unsafe { wave_size(stream.over(1), &mut theirs) }, WrongDevice, &["`wave_size`", "`out`", other.id(), ours]);
    fails(stream.fill(&mut theirs, 1), WrongDevice, &[other.id(), ours]);
    fails(stream.copy_from_host(&[1], &mut theirs), WrongDevice, &[other.id(), ours]);
    Ok(())
}

#[hip_kernel(block = 96, wave = 64)]
unsafe fn wide(out: &mut [u32]) {
    hip!("unsigned all = __popcll(__ballot(1)); if (threadIdx.x == 0) out[0] = blockDim.x * 1000 + all;")
}

fn contracts(stream: &Stream) -> Outcome {
    let mut out = stream.upload(&[POISON])?;
    if stream.device().vendor() == Vendor::Nvidia {
        fails(unsafe { wide(stream.over(1), &mut out) }, Unsupported, &["`wide`", "64 lanes", "has 32"]);
        return Ok(());
    }
    fails(unsafe { wide(stream.over(1).block(256), &mut out) }, InvalidLaunch, &["blocks of 96, not 256"]);
    unsafe { wide(stream.over(1), &mut out)? };
    assert_eq!(out.to_vec()?, [96_064]);
    Ok(())
}

#[hip_kernel(
    defines(ID = 1),
    block = 32,
    variant("gfx11*", "gfx12*", defines(ID = 2), block = 128),
    variant("amd", defines(ID = 3)),
    variant("sm_*", body = "if (threadIdx.x == 0) out[0] = 4000 + blockDim.x;", block = 64)
)]
unsafe fn chosen(out: &mut [u32]) {
    hip!("if (threadIdx.x == 0) out[0] = ID * 1000 + blockDim.x;")
}

#[hip_kernel(archs("gfx803"))]
unsafe fn ancient() {
    hip!("")
}

fn variants(stream: &Stream) -> Outcome {
    let (target, mut out) = (stream.device().target(), stream.upload(&[POISON])?);
    unsafe { chosen(stream.over(1), &mut out)? };
    let expected = match target.vendor() {
        Vendor::Amd if target.processor().starts_with("gfx11") || target.processor().starts_with("gfx12") => 2128,
        Vendor::Amd => 3032,
        Vendor::Nvidia => 4064,
        _ => 1032,
    };
    assert_eq!(out.to_vec()?, [expected]);
    let patterns = ["gfx1201", "gfx942", "sm_90", "cpu"].map(|id| chosen::kernel().variant(&id.parse().unwrap()));
    assert_eq!(patterns, ["gfx12*", "amd", "sm_*", "*"].map(Some));
    assert_eq!(ancient::kernel().variant(target), None);
    fails(unsafe { ancient(stream.over(1)) }, Unsupported, &["`ancient`", target.processor(), "only for gfx803"]);
    Ok(())
}

#[hip_kernel(block = 256)]
unsafe fn reverse(x: &mut [u32]) {
    hip!(
        r#"
        extern __shared__ unsigned words[];
        for (size_t i = threadIdx.x; i < x.size(); i += 256) words[i] = x[i];
        __syncthreads();
        for (size_t i = threadIdx.x; i < x.size(); i += 256) x[i] = words[x.size() - 1 - i];
        "#
    )
}

/// On NVIDIA that is several times what a kernel has by default.
fn all_shared_memory(stream: &Stream) -> Outcome {
    let bytes = stream.device().limits().shared_bytes_per_block as usize;
    let mut expected = integers(0, bytes / 4);
    let mut x = stream.upload(&expected)?;
    unsafe { reverse(stream.grid(1).shared(bytes), &mut x)? };
    expected.reverse();
    assert!(x.to_vec()? == expected);
    Ok(())
}

fn occupancy(stream: &Stream) -> Outcome {
    let (device, kernel) = (stream.device(), kernels::add::kernel());
    let (best, small) = (kernel.suggest_block(device, 0)?, kernel.occupancy(device, 64, 0)?);
    assert!(best.fraction >= small.fraction && best.fraction >= 0.5 && best.block.is_multiple_of(64), "{best:?}");
    assert_eq!(best.blocks, best.blocks_per_multiprocessor * device.limits().multiprocessors);
    if device.vendor() != Vendor::Cpu {
        let greedy = kernel.occupancy(device, 64, device.limits().shared_bytes_per_block as usize)?;
        assert!((1..small.blocks_per_multiprocessor).contains(&greedy.blocks_per_multiprocessor), "{greedy:?}");
    }
    assert_eq!(reverse::kernel().suggest_block(device, 0)?.block, 256);
    fails(kernel.occupancy(device, 4096, 0), InvalidLaunch, &["`add`", "1024"]);
    Ok(())
}

#[hip_kernel(block = 64, includes("<hip/hip_cooperative_groups.h>"))]
unsafe fn rotate(x: &mut [u32]) {
    hip!(
        r#"
        auto grid = cooperative_groups::this_grid();
        size_t i = blockIdx.x * 64 + threadIdx.x;
        unsigned next = x[(i + 64) % x.size()];
        grid.sync();
        x[i] = next;
        "#
    )
}

fn cooperative(stream: &Stream) -> Outcome {
    let mut expected = integers(0, 3 * 64);
    let mut x = stream.upload(&expected)?;
    if !stream.device().limits().cooperative_launch {
        fails(unsafe { rotate(stream.grid(3).cooperative(), &mut x) }, Unsupported, &["`rotate`", "cooperatively"]);
        return Ok(());
    }
    let most = rotate::kernel().suggest_block(stream.device(), 0)?.blocks;
    fails(
        unsafe { rotate(stream.grid(most + 1).cooperative(), &mut x) },
        InvalidLaunch,
        &[&format!("limit of {most}")],
    );
    unsafe { rotate(stream.grid(3).cooperative(), &mut x)? };
    expected.rotate_left(64);
    assert_eq!(x.to_vec()?, expected);
    Ok(())
}
