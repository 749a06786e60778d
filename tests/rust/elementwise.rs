//! Kernels whose bodies see one element of each argument.

use hipkern::ErrorKind::{Fault, InvalidInput, InvalidLaunch};
use hipkern::inspect::Emit;
use hipkern::prelude::*;
use hipkern::vector::Float3;

use crate::support::{Outcome, POISON, SIZES, Trial, device_tests, fails, floats, integers, rng, target, tests};
use crate::tensors::Model;

pub fn tests() -> impl Iterator<Item = Trial> {
    device_tests![views_at_any_offset, tensors_of_any_layout, odd_sizes_and_tables, shapes_must_agree]
        .chain(device_tests![|id| id.starts_with("nvidia") => more_than_32_bits_count])
        .chain(tests![Nothing: what_speaks_of_threads_is_refused])
        .chain(tests![Hiprtc: accesses_are_wide])
        .chain(tests![Nvrtc: stores_are_wide_on_nvidia])
}

#[hip_device]
fn mixed(byte: u8, half: u16, word: u32, position: usize) -> u32 {
    (u32::from(byte) ^ u32::from(half) << 8).wrapping_add(word.wrapping_mul(31)).wrapping_add(position as u32)
}

/// Inputs of two sizes, an update in place, and an output that is only sometimes written.
#[hip_kernel(elementwise)]
fn mix(byte: &u8, half: &u16, least: u8, word: &mut u32, large: &mut u16) {
    *word = mixed(*byte, *half, *word, gpu::index());
    if *byte >= least {
        *large += 1;
    }
}

/// Runs `launch` on buffers of these lengths, and checks that it has gone through these `places` of each.
fn check_mix(
    stream: &Stream,
    lengths: [usize; 4],
    places: [Vec<usize>; 4],
    launch: impl Fn(&Buffer<u8>, &Buffer<u16>, &mut Buffer<u32>, &mut Buffer<u16>) -> hipkern::Result<()>,
) -> Outcome {
    let bytes = Vec::from_iter(integers(1, lengths[0]).iter().map(|value| *value as u8));
    let halves = Vec::from_iter(integers(2, lengths[1]).iter().map(|value| *value as u16));
    let mut words = integers(3, lengths[2]);
    let mut large = vec![POISON as u16; lengths[3]];
    let mut outputs = (stream.upload(&words)?, stream.upload(&large)?);
    launch(&stream.upload(&bytes)?, &stream.upload(&halves)?, &mut outputs.0, &mut outputs.1)?;
    for position in 0..places[2].len() {
        let [byte, half, word, flag] = places.each_ref().map(|own| own[position]);
        words[word] = mixed(bytes[byte], halves[half], words[word], position);
        large[flag] += u16::from(bytes[byte] >= 128);
    }
    assert!(outputs.0.to_vec()? == words && outputs.1.to_vec()? == large, "{lengths:?}");
    Ok(())
}

fn views_at_any_offset(stream: &Stream) -> Outcome {
    let rng = &mut rng(0);
    for (n, most) in [0].into_iter().chain(SIZES).flat_map(|n| [(n, 0), (n, 17), (n, 17)]) {
        let parts = [0; 4].map(|_| rng.usize(0..=most)).map(|start| start..start + n);
        check_mix(stream, [n + 40; 4], parts.clone().map(Vec::from_iter), |a, b, c, d| {
            let [p, q, r, s] = parts.clone();
            mix(stream, &a.view(p)?, &b.view(q)?, 128, &mut c.view_mut(r)?, &mut d.view_mut(s)?)
        })?;
    }
    Ok(())
}

fn tensors_of_rank<const N: usize>(stream: &Stream, longest: [usize; N]) -> Outcome {
    for seed in 0..16 {
        let rng = &mut rng(seed);
        let shape = longest.map(|most| rng.usize(usize::from(seed > 0)..=most));
        let count = shape.iter().product();
        let all = [0; 3].map(|_| Model::random(rng, shape));
        let row = shape[N - 1];
        let [bytes, words, large] = all.each_ref().map(Model::places);
        let places = [bytes, Vec::from_iter((0..count).map(|at| at % row)), words, large];
        check_mix(stream, [all[0].len(), row, all[1].len(), all[2].len()], places, |a, b, c, d| {
            let repeated = b.tensor([row])?.broadcast(shape)?;
            mix(stream, &all[0].of(a)?, &repeated, 128, &mut all[1].of_mut(c)?, &mut all[2].of_mut(d)?)
        })?;
        // A buffer takes the shape of the tensors.
        let flat = || Vec::from_iter(0..count);
        check_mix(
            stream,
            [count, count, all[1].len(), count],
            [flat(), flat(), all[1].places(), flat()],
            |a, b, c, d| {
                let graph =
                    stream.capture(|stream| mix(stream, a, &b.tensor(shape)?, 128, &mut all[1].of_mut(c)?, d))?;
                stream.replay(&graph)
            },
        )?;
    }
    Ok(())
}

fn tensors_of_any_layout(stream: &Stream) -> Outcome {
    tensors_of_rank(stream, [5, 200]).and(tensors_of_rank(stream, [2, 3, 2, 2, 3, 20]))
}

#[hip_kernel(elementwise)]
fn scale_by_table<T: Float>(which: &u32, table: &[T], more: gpu::Tensor<T, 1>, point: &mut Float3) {
    point.y *= (table[*which as usize] + more[0]).to_f32();
}

fn odd_sizes_and_tables(stream: &Stream) -> Outcome {
    let table = stream.upload(&[1.0, 2.0, 3.0].map(bf16::from_f32))?;
    let points = Vec::from_iter(floats(4, 3 * 70).chunks(3).map(|own| Float3::new(own[0], own[1], own[2])));
    let which = Vec::from_iter(integers(5, 70).iter().map(|value| value % 3));
    for start in [0, 1] {
        let mut out = stream.upload(&points)?;
        scale_by_table(
            stream,
            &stream.upload(&which[start..])?,
            &table,
            table.tensor([3])?,
            &mut out.view_mut(start..)?,
        )?;
        let scaled = |at: usize| Float3 { y: points[at].y * (which[at] + 2) as f32, ..points[at] };
        assert_eq!(out.to_vec()?, Vec::from_iter((0..70).map(|at| if at < start { points[at] } else { scaled(at) })));
    }
    let mut out = stream.upload(&points)?;
    scale_by_table(stream, &stream.upload(&which)?, &table.view(..2)?, table.tensor([3])?, &mut out)?;
    fails(out.to_vec(), Fault, &["the len is 2 but the index is 2", "elementwise.rs"]);
    Ok(())
}

fn shapes_must_agree(stream: &Stream) -> Outcome {
    let mut all = (stream.zeros(6)?, stream.zeros(6)?, stream.zeros(6)?, stream.zeros(5)?);
    fails(
        mix(stream, &all.0, &all.1, 0, &mut all.2, &mut all.3),
        InvalidLaunch,
        &["`mix`", "`byte`", "[6]", "`large` has [5]"],
    );
    let result = mix(stream, &all.0.tensor([2, 3])?, &all.1.tensor([3, 2])?, 0, &mut all.2, &mut all.3);
    fails(result, InvalidLaunch, &["[2, 3]", "`half` has [3, 2]"]);
    Ok(())
}

#[hip_kernel(elementwise)]
fn number(offset: &u8, out: &mut u8) {
    *out = ((gpu::index() % 251) as u8).wrapping_add(*offset);
}

fn more_than_32_bits_count(stream: &Stream) -> Outcome {
    let shape = [3, (1 << 31) + 5];
    let count = shape[0] * shape[1];
    let mut out = stream.zeros(count)?;
    let offsets = stream.upload(&[1, 2, 3])?;
    let is_right = |out: &Buffer<u8>, offset: &dyn Fn(usize) -> u8| {
        [0, (1 << 32) - 500, count - 1000].into_iter().all(|start| {
            let expected = (start..start + 1000).map(|at| (at % 251) as u8 + offset(at));
            out.view(start..start + 1000).unwrap().to_vec().unwrap().into_iter().eq(expected)
        })
    };
    number(stream, &stream.zeros(count)?, &mut out)?;
    assert!(is_right(&out, &|_| 0));
    number(stream, &offsets.tensor([3, 1])?.broadcast(shape)?, &mut out)?;
    assert!(is_right(&out, &|at| (at / shape[1]) as u8 + 1));
    Ok(())
}

#[hip_kernel(elementwise)]
fn asks_for_lane(out: &mut u32) {
    *out = gpu::lane() as u32;
}

#[hip_kernel(elementwise)]
fn writes_a_tensor(out: &mut u32, mut all: gpu::TensorMut<u32, 1>) {
    all[0] = *out;
}

fn what_speaks_of_threads_is_refused() -> Outcome {
    fails(asks_for_lane::kernel().compile(&target("cpu")), InvalidInput, &["`gpu::lane`", "remove `elementwise`"]);
    fails(writes_a_tensor::kernel().compile(&target("cpu")), InvalidInput, &["`all: TensorMut<u32, 1>`"]);
    assert_eq!(mix::kernel().atomic_assignments(&target("cpu"))?, []);
    Ok(())
}

#[hip_kernel(elementwise)]
fn widen(x: &f16, out: &mut f32) {
    *out = x.to_f32();
}

fn accesses_are_wide() -> Outcome {
    let listing = widen::kernel().emit(&target("gfx90a"), Emit::Isa)?;
    let dense = listing.rsplit_once("widen_kernel_dense").unwrap().1;
    let counts = ["global_load_dwordx2", "global_store_dwordx4"].map(|name| dense.matches(name).count());
    assert_eq!(counts, [1, 1], "{listing}");
    assert_eq!(widen::kernel().resources(&target("gfx90a"))?.scratch_bytes, 0);
    Ok(())
}

fn stores_are_wide_on_nvidia() -> Outcome {
    let listing = widen::kernel().emit(&target("sm_90"), Emit::Isa)?;
    let dense = listing.rsplit_once("entry widen_kernel_dense").unwrap().1;
    assert_eq!(dense.matches("st.global.v4").count(), 1, "{listing}");
    Ok(())
}
