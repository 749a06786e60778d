//! Shared memory starts as zeros, and no two live references to it overlap. A cast loses nothing.

use hipkern::prelude::*;
use hipkern::{ErrorKind, FaultKind};

use crate::support::{Outcome, POISON, Trial, device_tests, fails, integers, target, tests};

pub fn tests() -> impl Iterator<Item = Trial> {
    device_tests![
        it_starts_as_zeros,
        each_call_of_a_helper_has_its_own,
        all_that_the_device_has_can_be_used,
        a_cast_keeps_its_tail,
        a_rounded_number_has_its_bytes
    ]
    .chain(tests![Nothing: overlaps_are_refused])
    .chain(tests![Nvrtc: resources_count_all_of_it])
    .chain(tests![Hiprtc: too_much_for_the_target_is_named])
}

#[hip_kernel]
fn look_then_soil(seen: &mut [u32]) {
    let fixed = gpu::shared::<[u8; 1001]>();
    let dynamic = gpu::dynamic_shared::<u8>();
    if gpu::thread_rank() == 0 {
        let mut bits = 0;
        for byte in fixed.iter().zip(0..1001) {
            bits |= *byte.0;
        }
        for byte in dynamic.iter() {
            bits |= *byte;
        }
        seen[gpu::block_idx().x] = u32::from(bits) << 16 | dynamic.len() as u32;
        fixed.fill(0xff);
        dynamic.fill(0xff);
    }
}

fn it_starts_as_zeros(stream: &Stream) -> Outcome {
    for (block, bytes) in [((1, 1, 1), 333), ((5, 3, 2), 333), ((96, 1, 1), 4099), ((96, 1, 1), 7), ((64, 1, 1), 4099)]
    {
        let mut seen = stream.upload(&[POISON; 40])?;
        look_then_soil(stream.grid(40).block(block).shared(bytes), &mut seen)?;
        assert_eq!(seen.to_vec()?, [bytes as u32; 40]);
    }
    Ok(())
}

#[hip_device]
fn stage(x: &[u32]) -> &'static mut [u32; 32] {
    let tile = gpu::shared::<[u32; 32]>();
    tile[gpu::thread_rank()] ^= x[gpu::thread_rank()];
    gpu::barrier();
    tile
}

#[hip_device]
fn stage_both(x: &[u32]) -> [&'static mut [u32; 32]; 2] {
    [stage(x), stage(&x[32..])]
}

#[hip_kernel(block = 32)]
fn four_tiles(x: &[u32], out: &mut [[u32; 4]]) {
    let [a, b] = stage_both(x);
    let [c, d] = stage_both(&x[64..]);
    let other = 31 - gpu::thread_rank();
    out[gpu::thread_rank()] = [a[other], b[other], c[other], d[other]];
}

fn each_call_of_a_helper_has_its_own(stream: &Stream) -> Outcome {
    let x = integers(1, 128);
    let mut out = stream.upload(&[[POISON; 4]; 32])?;
    four_tiles(stream.grid(1), &stream.upload(&x)?, &mut out)?;
    assert_eq!(out.to_vec()?, Vec::from_iter((0..32).map(|t| [31, 63, 95, 127].map(|last| x[last - t]))));
    Ok(())
}

#[hip_device]
fn scratch() -> &'static mut [u32] {
    gpu::dynamic_shared::<u32>()
}

#[hip_kernel]
fn claims<const WHICH: u32>(y: &mut [u32]) {
    let mut kept = None;
    match WHICH {
        0 => {
            let first = scratch();
            first[0] = scratch()[1];
        }
        1 => {
            for _ in 0..2 {
                let tile = gpu::shared::<[u32; 4]>();
                y[0] = kept.unwrap_or(&mut [0; 4])[0];
                kept = Some(tile);
            }
        }
        2 => {
            let first = [scratch()];
            let far = &first;
            for _ in 0..2 {
                y[0] = far[0][0];
                scratch()[0] = 1;
            }
        }
        _ => {
            scratch()[0] = 1;
            for _ in 0..2 {
                y[0] = scratch()[0] + gpu::shared::<[u32; 4]>()[1];
            }
        }
    }
}

fn overlaps_are_refused() -> Outcome {
    let refused = [
        (claims::kernel::<0>(), "which is still in use"),
        (claims::kernel::<1>(), "outlives its round"),
        (claims::kernel::<2>(), "which is still in use"),
    ];
    for (kernel, words) in refused {
        fails(kernel.atomic_assignments(&target("cpu")), ErrorKind::InvalidInput, &["shared.rs:", words]);
    }
    Ok(claims::kernel::<3>().atomic_assignments(&target("cpu")).map(drop)?)
}

#[hip_device]
fn lengths(x: &mut [u32]) -> [usize; 4] {
    let (fours, tail) = gpu::cast_with_tail::<[u32; 4], _>(x);
    let first = [fours.len(), tail.len()];
    // Two of these are three elements.
    let (sixes, tail) = gpu::cast_mut_with_tail::<[u16; 3], _>(x);
    tail.fill(0);
    [first[0], first[1], sixes.len(), tail.len()]
}

#[hip_kernel(block = 1)]
fn divide(x: &mut [u32], out: &mut [[usize; 4]]) {
    out[0] = lengths(x);
}

#[hip_kernel(block = 1)]
fn pairs(x: &[u32], out: &mut [usize]) {
    out[0] = gpu::cast::<[u32; 2]>(x).len();
}

fn a_cast_keeps_its_tail(stream: &Stream) -> Outcome {
    for len in [0, 1, 4, 8, 11] {
        let mut host = integers(len, len);
        let mut x = stream.upload(&host)?;
        let mut out = stream.upload(&[[usize::MAX; 4]])?;
        divide(stream.grid(1), &mut x, &mut out)?;
        assert_eq!(lengths(&mut host), [len / 4, len % 4, len / 3 * 2, len % 3]);
        assert_eq!((out.to_vec()?[0], x.to_vec()?), (lengths(&mut host), host));

        let mut count = stream.upload(&[usize::MAX])?;
        pairs(stream.grid(1), &x, &mut count)?;
        if len % 2 == 0 {
            assert_eq!(count.to_vec()?, [len / 2]);
        } else {
            let error = fails(count.to_vec(), ErrorKind::Fault, &["shared.rs:", "cast_with_tail"]);
            assert_eq!(error.fault().unwrap().kind, FaultKind::CastRemainder { bytes: 4 * len as u64, size: 8 });
        }
    }
    Ok(())
}

#[hip_kernel(block = 1)]
fn bytes_of(x: f32, out: &mut [u8]) {
    out[0] = f16::from_f32(x).to_bits() as u8;
    out[1] = bf16::from_f32(x).to_le_bytes()[0];
}

/// CUDA 13.0 would store the number's value.
fn a_rounded_number_has_its_bytes(stream: &Stream) -> Outcome {
    let mut out = stream.zeros(2)?;
    bytes_of(stream.grid(1), 3.15, &mut out)?;
    assert_eq!(out.to_vec()?, [f16::from_f32(3.15).to_bits() as u8, bf16::from_f32(3.15).to_bits() as u8]);
    Ok(())
}

/// Fills two arrays and the dynamic memory with the numbers of `x`, and then reads all three backwards.
#[hip_kernel(block = 128)]
fn through_three<const WORDS: usize>(x: &mut [u32], zeros: &mut [u32]) {
    let large = gpu::shared::<[u32; WORDS]>();
    let small = gpu::shared::<[u32; 3]>();
    let dynamic = gpu::dynamic_shared::<u32>();
    let mut found = 0;
    for i in (gpu::thread_rank()..x.len()).step_by(128) {
        let place = if i < WORDS {
            &mut large[i]
        } else if i < WORDS + 3 {
            &mut small[i - WORDS]
        } else {
            &mut dynamic[i - WORDS - 3]
        };
        found += u32::from(std::mem::replace(place, x[i]) == 0);
    }
    let found = gpu::block_sum(found);
    gpu::barrier();
    for i in (gpu::thread_rank()..x.len()).step_by(128) {
        let at = x.len() - 1 - i;
        x[i] = if at < WORDS {
            large[at]
        } else if at < WORDS + 3 {
            small[at - WORDS]
        } else {
            dynamic[at - WORDS - 3]
        };
    }
    if gpu::thread_rank() == 0 {
        zeros[0] = found;
    }
}

fn reverse_through<const WORDS: usize>(stream: &Stream) -> Outcome {
    let limit = stream.device().limits().shared_bytes_per_block as usize;
    let mut zeros = stream.upload(&[POISON])?;
    for dynamic in [0, 5, (limit - 4 * WORDS - 2048) / 4] {
        let host = integers(dynamic, WORDS + 3 + dynamic);
        let mut x = stream.upload(&host)?;
        let mut launch =
            |stream: &Stream| through_three::<WORDS>(stream.grid(1).shared(4 * dynamic), &mut x, &mut zeros);
        launch(stream)?;
        let graph = stream.capture(launch)?;
        assert!(x.to_vec()?.iter().eq(host.iter().rev()));
        stream.replay(&graph)?;
        assert!(x.to_vec()? == host);
        assert_eq!(zeros.to_vec()?, [host.len() as u32]);
    }
    let too_much = through_three::<WORDS>(stream.grid(1).shared(limit - 4 * WORDS), &mut stream.zeros(1)?, &mut zeros);
    fails(too_much, ErrorKind::InvalidLaunch, &["of static shared memory", &format!("limit of {limit}")]);
    Ok(())
}

/// NVIDIA's compiler alone allows 48 KiB.
fn all_that_the_device_has_can_be_used(stream: &Stream) -> Outcome {
    reverse_through::<{ 15 << 10 }>(stream)?;
    match stream.device().limits().shared_bytes_per_block >= 227 << 10 {
        true => reverse_through::<{ 220 << 8 }>(stream),
        false => Ok(()),
    }
}

fn resources_count_all_of_it() -> Outcome {
    let bytes = through_three::kernel::<{ 16 << 10 }>().resources(&target("sm_90"))?.shared_bytes;
    assert!((64 << 10..66 << 10).contains(&bytes), "{bytes}");
    Ok(())
}

fn too_much_for_the_target_is_named() -> Outcome {
    fails(
        through_three::kernel::<{ 16 << 10 }>().compile(&target("gfx90a")),
        ErrorKind::Compile,
        &["local memory", "65536"],
    );
    fails(
        through_three::kernel::<{ 1 << 30 }>().compile(&target("gfx90a")),
        ErrorKind::InvalidInput,
        &["shared.rs", "no device has"],
    );
    Ok(())
}
