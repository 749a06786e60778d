//! Loops that are rewritten for speed: gathers, and tiles of registers.

use hipkern::ErrorKind;
use hipkern::inspect::Emit;
use hipkern::prelude::*;

use crate::ahead::quietly;
use crate::support::{Outcome, POISON, Trial, device_tests, fails, integers, rng, says, scaled, target, tests};

pub fn tests() -> impl Iterator<Item = Trial> {
    device_tests![gathers_fail_as_on_the_host]
        .chain(tests![Nvrtc: gathers_run_in_strips, tiles_stay_in_registers])
        .chain(tests![Hiprtc: an_array_by_value_stays_in_registers])
}

#[hip_device]
fn chase(form: u32, list: &[u32], x: &[u32]) -> u32 {
    let mut sum = 0;
    if form == 0 {
        for k in 0..list.len() {
            sum = sum * 3 + x[list[k] as usize];
        }
    } else if form == 1 {
        sum = list
            .iter()
            .copied()
            .filter(|at| at % 3 != 0)
            .map(|at| x[at as usize])
            .fold(0, |sum, value| sum * 3 + value);
    } else if form == 2 {
        for at in list {
            let first = &x[*at as i32 as usize];
            sum += x[*first as usize % 8];
        }
    } else if form == 3 {
        // Each round changes where the next one reads.
        let mut own = [3u32; 32];
        let own = &mut own[..];
        for k in 0..list.len() {
            let seen: &[u32] = own;
            if let Some(at) = seen.get(k) {
                sum = sum * 3 + x[*at as usize];
            }
            own[k + 1] = list[k];
        }
    } else {
        for at in list {
            sum += u32::from(*at < 9 && x[*at as usize] % 2 == 1) + x[0] / (x[*at as usize / 2] % 64);
        }
    }
    sum
}

#[hip_kernel]
fn chaser(form: u32, list: &[u32], x: &[u32], out: &mut [u32]) {
    out[0] = chase(form, list, x);
}

fn gathers_fail_as_on_the_host(stream: &Stream) -> Outcome {
    let mut rng = rng(3);
    let mut outcomes = [0; 2];
    for round in 0..scaled(200).max(20) {
        let x = integers(round, [0, 8, 9, 20][round / 5 % 4]);
        let list =
            Vec::from_iter((0..rng.usize(..30)).map(|_| if rng.u8(..60) == 0 { u32::MAX - 1 } else { rng.u32(..9) }));
        let form = round as u32 % 5;
        let mut out = stream.upload(&[POISON])?;
        chaser(stream.grid(1).block(1), form, &stream.upload(&list)?, &stream.upload(&x)?, &mut out)?;
        let expected = quietly(|| chase(form, &list, &x));
        outcomes[usize::from(expected.is_ok())] += 1;
        match expected {
            Ok(sum) => assert_eq!(out.to_vec()?, [sum], "form {form} of {list:?}"),
            Err(panic) => {
                let message = panic.downcast::<String>().map_or("zero".into(), |message| *message);
                fails(out.to_vec(), ErrorKind::Fault, &["loops.rs", &message]);
            }
        }
    }
    assert!(outcomes.iter().all(|count| *count > 2), "{outcomes:?}");
    Ok(())
}

fn gathers_run_in_strips() -> Outcome {
    says(&chaser::kernel().emit(&target("sm_90"), Emit::Source)?, &["x.data[indices.items[round]]"]);
    Ok(())
}

#[hip_kernel(block = 256)]
fn butterfly(y: &mut [f32]) {
    let mut value = y[gpu::index()];
    #[unroll]
    for step in [16, 8, 4, 2, 1] {
        value += gpu::shuffle_xor(value, step);
    }
    y[gpu::index()] = value;
}

fn tiles_stay_in_registers() -> Outcome {
    use crate::natural::{bodies, tile_by_reference, tile_by_value};
    for kernel in [butterfly::kernel(), bodies::kernel(), tile_by_reference::kernel(), tile_by_value::kernel()] {
        assert_eq!(kernel.resources(&target("sm_90"))?.scratch_bytes, 0, "{kernel:?}");
    }
    Ok(())
}

#[hip_kernel(block = 256)]
fn count_digits(x: &[u32], counts: &mut [u32]) {
    for (at, word) in gpu::block_load::<24, u32>(x, 0).into_iter().enumerate() {
        counts[word as usize % 1000] += at as u32;
        counts[word as usize / 1000] += 1;
    }
}

fn an_array_by_value_stays_in_registers() -> Outcome {
    assert_eq!(count_digits::kernel().resources(&target("gfx90a"))?.scratch_bytes, 0);
    Ok(())
}
