//! Each algorithm against the standard library, on every device.

mod huge;
#[path = "../../../tests/support/mod.rs"]
mod support;

use std::fmt::Debug;

use hipkern::ErrorKind::InvalidInput;
use hipkern::prelude::*;
use hipkern_algorithms::*;
use support::{Outcome, device_tests, fails, floats, integers, rng, scaled};

fn main() {
    support::main(&[], || {
        let all = device_tests![an_operation_need_not_commute, sorting_is_stable];
        let others = device_tests![|id| id != "cpu:wave64" =>
            large_elements_keep_their_order,
            float_sums_repeat,
            the_first_extreme_is_found,
            selecting_keeps_the_order,
            bins_are_counted,
            all_work_in_a_graph,
            every_key_sorts,
            other_crates_types_are_summed,
            random_numbers,
            matrices_multiply,
        ];
        all.chain(others).chain(huge::tests()).collect()
    });
}

/// The last has more tiles than one node of a scan's tree.
fn lengths() -> [usize; 7] {
    [0, 1, 255, 8192, 8193, 2 * 9216, scaled(2_120_003).max(20_000)]
}

/// `values` on the device, in a buffer that has one more ahead of them, so that they are not aligned.
fn shifted<T: Plain + Default>(stream: &Stream, values: &[T]) -> hipkern::Result<Buffer<T>> {
    stream.upload(&[&[T::default()], values].concat())
}

/// Of the maps `x * a + b`.
#[hip_device]
#[derive(Clone, Copy)]
struct Compose;

#[hip_device]
impl Operation<[u32; 2]> for Compose {
    const IDENTITY: [u32; 2] = [1, 0];

    fn combine(first: [u32; 2], then: [u32; 2]) -> [u32; 2] {
        [first[0].wrapping_mul(then[0]), first[1].wrapping_mul(then[0]).wrapping_add(then[1])]
    }
}

fn an_operation_need_not_commute(stream: &Stream) -> Outcome {
    for len in lengths() {
        let values = Vec::from_iter(integers(len, len).into_iter().map(|word| [word | 1, word >> 7]));
        let mut expected = vec![[1, 0]];
        values.iter().for_each(|value| expected.push(Compose::combine(expected[expected.len() - 1], *value)));
        let input = shifted(stream, &values)?;
        let input = input.view(1..)?;
        let mut output = stream.upload(&vec![[7; 2]; len + 1])?;
        exclusive_scan(stream, &input, Compose, &mut output.view_mut(..len)?)?;
        reduce(stream, &input, Compose, &mut output.view_mut(len..)?)?;
        assert!(output.to_vec()? == expected, "{len}");
        inclusive_scan(stream, &input, Compose, &mut output.view_mut(..len)?)?;
        assert!(output.view(..len)?.to_vec()? == expected[1..], "{len}");
    }
    fails(sum(stream, &stream.zeros::<u8>(3)?, &mut stream.zeros(2)?), InvalidInput, &["`result` has 2", "needs 1"]);
    fails(exclusive_sum(stream, &stream.zeros::<u8>(3)?, &mut stream.zeros(2)?), InvalidInput, &["`output` has 2"]);
    Ok(())
}

/// Of 3 x 3 matrices.
#[hip_device]
#[derive(Clone, Copy)]
struct Product;

#[hip_device]
impl Operation<[u32; 9]> for Product {
    const IDENTITY: [u32; 9] = [1, 0, 0, 0, 1, 0, 0, 0, 1];

    fn combine(a: [u32; 9], b: [u32; 9]) -> [u32; 9] {
        let term = |at: usize, k: usize| a[at / 3 * 3 + k].wrapping_mul(b[k * 3 + at % 3]);
        std::array::from_fn(|at| term(at, 0).wrapping_add(term(at, 1)).wrapping_add(term(at, 2)))
    }
}

fn large_elements_keep_their_order(stream: &Stream) -> Outcome {
    for len in [0, 1, 1025, scaled(270_001).max(9000)] {
        // Their determinants are odd, so no product of them is zero.
        let values = Vec::from_iter(integers(len, len).into_iter().map(|word| [word, 1, 0, word >> 9, 0, 1, 1, 0, 0]));
        let mut expected = vec![Product::IDENTITY];
        values.iter().for_each(|value| expected.push(Product::combine(expected[expected.len() - 1], *value)));
        let input = stream.upload(&values)?;
        let mut output = stream.upload(&vec![[7; 9]; len + 1])?;
        exclusive_scan(stream, &input, Product, &mut output.view_mut(..len)?)?;
        reduce(stream, &input, Product, &mut output.view_mut(len..)?)?;
        assert!(output.to_vec()? == expected, "{len}");
    }
    Ok(())
}

fn float_sums_repeat(stream: &Stream) -> Outcome {
    for len in lengths() {
        let values = floats(len, len);
        let input = stream.upload(&values)?;
        let run = || -> hipkern::Result<Vec<f32>> {
            let mut output = stream.upload(&vec![f32::NAN; len + 1])?;
            exclusive_sum(stream, &input, &mut output.view_mut(..len)?)?;
            sum(stream, &input, &mut output.view_mut(len..)?)?;
            output.to_vec()
        };
        let found = run()?;
        let mut exact = 0.0;
        let mut size = 0.0;
        for (at, found) in found.iter().enumerate() {
            // The errors of a tree of sums stay far under those of one long chain.
            assert!((f64::from(*found) - exact).abs() <= 4e-7 * size, "{at} of {len}");
            let next = f64::from(*values.get(at).unwrap_or(&0.0));
            exact += next;
            size += next.abs();
        }
        assert!(run()? == found, "{len}");
    }
    Ok(())
}

fn the_first_extreme_is_found(stream: &Stream) -> Outcome {
    for len in lengths() {
        let value = |word: u32| if word.is_multiple_of(3) || len == 1 { f32::NAN } else { (word % 5000) as f32 + 1.0 };
        let values = Vec::from_iter(integers(len, len).into_iter().map(value));
        let input = stream.upload(&values)?;
        let mut indices = stream.upload(&[7; 2])?;
        let mut least = stream.upload(&[7.0])?;
        arg_min(stream, &input, &mut indices.view_mut(..1)?)?;
        arg_max(stream, &input, &mut indices.view_mut(1..)?)?;
        reduce(stream, &input, Min, &mut least)?;
        let extremes =
            [values.iter().copied().fold(f32::INFINITY, f32::min), values.iter().copied().fold(0.0, f32::max)];
        assert_eq!(
            indices.to_vec()?,
            extremes.map(|best| values.iter().position(|x| *x == best).unwrap_or(usize::MAX))
        );
        assert_eq!(least.to_vec()?, extremes[..1]);
    }
    Ok(())
}

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Below(u64);

#[hip_device]
impl Test<u32> for Below {
    fn holds(&self, index: usize, element: u32) -> bool {
        ((element ^ index as u32) as u64) < self.0
    }
}

#[hip_device]
impl Test<[u32; 3]> for Below {
    fn holds(&self, _: usize, element: [u32; 3]) -> bool {
        (element[0] as u64) < self.0
    }
}

fn selecting_keeps_the_order(stream: &Stream) -> Outcome {
    for (len, limit) in lengths().into_iter().zip([9, 1 << 32, 1 << 31, 1 << 32, 0, 1 << 25, 1 << 31]) {
        let values = integers(len, len);
        let mut output = stream.upload(&vec![7; len])?;
        let mut count = stream.upload(&[7])?;
        select(stream, &shifted(stream, &values)?.view(1..)?, Below(limit), &mut output, &mut count)?;
        let mut expected =
            Vec::from_iter((0..len).filter(|at| Below(limit).holds(*at, values[*at])).map(|at| values[at]));
        assert_eq!(count.to_vec()?, [expected.len()]);
        expected.resize(len, 7);
        assert!(output.to_vec()? == expected, "{len}");
    }

    let wide = Vec::from_iter(integers(1, 9001).into_iter().map(|word| [word, 1, !word]));
    let mut output = stream.zeros(wide.len())?;
    let mut count = stream.zeros(1)?;
    select(stream, &stream.upload(&wide)?, Below(1 << 30), &mut output, &mut count)?;
    assert!(output.view(..count.to_vec()?[0])?.to_vec()?.iter().eq(wide.iter().filter(|all| all[0] < 1 << 30)));
    Ok(())
}

fn bins_are_counted(stream: &Stream) -> Outcome {
    for (len, bins) in lengths().into_iter().zip([3, 0, 7, 1, 9000, 1000, 256]) {
        let values = Vec::from_iter(integers(len, len).into_iter().map(|word| (word % 1200) as i32 - 600));
        let mut expected = vec![0; bins];
        for value in values.iter().filter(|value| (-500..500).contains(*value) && bins > 0) {
            expected[(value + 500) as usize * bins / 1000] += 1;
        }
        let mut counts = stream.upload(&vec![7; bins])?;
        histogram(stream, &stream.upload(&values)?, Even::new(-500, 500)?, &mut counts)?;
        assert!(counts.to_vec()? == expected, "{len} into {bins}");
    }
    for (low, high) in [(1.0, 1.0), (2.0, 1.0), (0.0, f32::INFINITY), (f32::NAN, 1.0)] {
        fails(Even::new(low, high), InvalidInput, &["no bins"]);
    }
    let edges = stream.upload(&[f32::NAN, f32::MIN, -1e33, 1e33, 1e38, f32::MAX.next_down(), f32::MAX])?;
    let mut counts = stream.zeros(2)?;
    histogram(stream, &edges, Even::new(f32::MIN, f32::MAX)?, &mut counts)?;
    assert_eq!(counts.to_vec()?, [2, 3]);
    histogram(stream, &stream.upload(&[0, 3, 4, 1 << 63, u64::MAX])?, Even::new(-4, 4)?, &mut counts)?;
    assert_eq!(counts.to_vec()?, [0, 2]);
    Ok(())
}

/// Sorts `len` keys that have only the bits of `mask`, with values that `value` makes of their indices.
fn sorts_pairs<K, V>(stream: &Stream, len: usize, mask: u32, value: fn(u32) -> V) -> Outcome
where
    K: Key + Default + From<u32> + Ord,
    V: Plain + PartialEq,
{
    let keys = Vec::from_iter(integers(len, len).into_iter().map(|word| K::from(word & mask)));
    let mut order = Vec::from_iter(0..len as u32);
    let mut on_device = shifted(stream, &keys)?;
    let mut values = stream.upload(&Vec::from_iter(order.iter().copied().map(value)))?;
    sort_by_key(stream, &mut on_device.view_mut(1..)?, &mut values)?;
    order.sort_by_key(|at| keys[*at as usize]);
    assert!(values.to_vec()?.into_iter().eq(order.iter().copied().map(value)), "{len}");
    assert!(on_device.view(1..)?.to_vec()?.into_iter().eq(order.iter().map(|at| keys[*at as usize])), "{len}");
    Ok(())
}

fn sorting_is_stable(stream: &Stream) -> Outcome {
    for (len, mask) in lengths().into_iter().zip([0, !0, !0, 0, 0xff00_00ff, 0x0101_0101, 0xf00f_ff0f]) {
        let most = if stream.device().vendor() == hipkern::Vendor::Cpu { 40_003 } else { len };
        sorts_pairs::<u32, _>(stream, len.min(most), mask, |at| at)?;
    }
    sorts_pairs::<u64, _>(stream, 3073, 0xf0f, |at| [at; 3])?;
    fails(
        sort_by_key(stream, &mut stream.zeros::<u8>(3)?, &mut stream.zeros::<u8>(2)?),
        InvalidInput,
        &["`values` has 2"],
    );
    Ok(())
}

fn sorts<K: Key + Debug>(stream: &Stream, make: fn(u64) -> K, compare: fn(&K, &K) -> std::cmp::Ordering) -> Outcome {
    let mut rng = rng(4);
    let corners = [0, u64::MAX, 1 << 63, 1 << 31, 1 << 15, 0x7ff << 52, 0x7f80_0000];
    let mut keys = Vec::from_iter((0..9300).map(|_| rng.u64(..)).chain(corners).map(make));
    let mut on_device = stream.upload(&keys)?;
    sort(stream, &mut on_device)?;
    keys.sort_by(compare);
    assert_eq!(
        on_device
            .to_vec()?
            .iter()
            .zip(&keys)
            .find(|(found, wanted)| compare(found, wanted).is_ne())
            .map(|pair| format!("{pair:?}")),
        None
    );
    Ok(())
}

fn every_key_sorts(stream: &Stream) -> Outcome {
    sorts(stream, |bits| bits as i8, Ord::cmp)?;
    sorts(stream, |bits| bits as i64, Ord::cmp)?;
    sorts(stream, |bits| f16::from_bits(bits as u16), f16::total_cmp)?;
    sorts(stream, |bits| f32::from_bits(bits as u32), f32::total_cmp)?;
    sorts(stream, f64::from_bits, f64::total_cmp)?;
    sorts(stream, |bits| Wide([bits % 200, bits, !bits]), |a, b| a.0[0].cmp(&b.0[0]))
}

#[derive(Clone, Copy, Debug, DeviceType)]
#[repr(C)]
struct Wide([u64; 3]);

#[hip_device]
impl Key for Wide {
    const BYTES: usize = 1;

    fn ordinal(self) -> u64 {
        self.0[0]
    }
}

fn other_crates_types_are_summed(stream: &Stream) -> Outcome {
    let numbers = Vec::from_iter((0..300).map(|at| num_complex::Complex32::new(at as f32, -1.0)));
    let mut total = stream.zeros(1)?;
    sum(stream, &stream.upload(&numbers)?, &mut total)?;
    assert_eq!(total.to_vec()?, [numbers.iter().sum()]);
    let mut places = stream.zeros(2)?;
    inclusive_sum(stream, &stream.upload(&[glam::Vec2::X, glam::Vec2::Y])?, &mut places)?;
    assert_eq!(places.to_vec()?, [glam::Vec2::X, glam::Vec2::ONE]);
    Ok(())
}

fn random_numbers(stream: &Stream) -> Outcome {
    // Two of the known answers that Philox's authors publish with Random123.
    assert_eq!(random::words(0, 0, 0), [0x6627_e8d5, 0xe169_c58d, 0xbc57_ac4c, 0x9b00_dbd8]);
    let of_pi = random::words(0x299f_31d0_a409_3822, 0x0370_7344_1319_8a2e, 0x85a3_08d3_243f_6a88);
    assert_eq!(of_pi, [0xd16c_fe09, 0x94fd_cceb, 0x5001_e420, 0x2412_6ea1]);

    let len = 20_001;
    let expected = Vec::from_iter((0..).flat_map(|position| random::words(5, 6, position)).take(len));
    let mut words = stream.upload(&vec![0; len])?;
    let mut numbers = stream.upload(&vec![f32::NAN; len])?;
    random::fill_words(stream, 5, 6, &mut words)?;
    assert!(words.to_vec()? == expected);
    random::fill_uniform(stream, 5, 6, &mut numbers)?;
    assert!(numbers.to_vec()?.into_iter().eq(expected.iter().map(|word| (word / 256) as f32 / 16_777_216.0)));
    random::fill_normal(stream, 5, 6, &mut numbers)?;
    let numbers = numbers.to_vec()?;
    for (power, moment, error) in [(1, 0.0, 0.03), (2, 1.0, 0.04), (4, 3.0, 0.3)] {
        assert!((numbers.iter().map(|x| x.powi(power)).sum::<f32>() / len as f32 - moment).abs() < error, "{power}");
    }
    Ok(())
}

fn matrices_multiply(stream: &Stream) -> Outcome {
    for [m, n, k] in [[3, 37, 72], [70, 45, 24], [130, 129, 8], [0, 5, 8]] {
        let small = |seed, len| {
            Vec::from_iter(integers(seed, len).into_iter().map(|word| f16::from_f32((word % 5) as f32 - 2.0)))
        };
        let [a, b] = [small(1, m * k), small(2, n * k)];
        let on_device = [stream.upload(&a)?, stream.upload(&b)?];
        let mut c = stream.upload(&vec![f16::NAN; m * n])?;
        matmul(
            stream,
            on_device[0].tensor([m, k])?,
            on_device[1].tensor([n, k])?.transpose(0, 1),
            c.tensor_mut([m, n])?,
        )?;
        let element = |at: usize| (0..k).map(|depth| a[at / n * k + depth] * b[at % n * k + depth]).sum::<f16>();
        assert!(c.to_vec()?.into_iter().eq((0..m * n).map(element)), "{m} x {n} x {k}");
        let unturned =
            matmul(stream, on_device[0].tensor([m, k])?, on_device[1].tensor([n, k])?, c.tensor_mut([m, n])?);
        fails(unturned, InvalidInput, &["do not multiply"]);
    }
    Ok(())
}

fn all_work_in_a_graph(stream: &Stream) -> Outcome {
    let len = 9000;
    let mut keys = stream.zeros::<u32>(len)?;
    let mut kept = stream.zeros::<u32>(len)?;
    let mut count = stream.zeros(1)?;
    let mut sums = stream.zeros::<u32>(len + 1)?;
    let mut order = stream.zeros::<[u32; 3]>(len)?;
    let graph = stream.capture(|stream| {
        sort_by_key(stream, &mut keys, &mut order)?;
        select(stream, &keys, Below(1 << 31), &mut kept, &mut count)?;
        exclusive_sum(stream, &keys, &mut sums.view_mut(..len)?)?;
        sum(stream, &keys, &mut sums.view_mut(len..)?)
    })?;
    for seed in 0..2 {
        let mut values = integers(seed, len);
        stream.copy_from_host(&values, &mut keys)?;
        stream.replay(&graph)?;
        values.sort();
        let running =
            values.iter().chain(&[0]).scan(0u32, |all, next| Some(std::mem::replace(all, all.wrapping_add(*next))));
        assert!(sums.to_vec()?.into_iter().eq(running));
        assert_eq!(count.to_vec()?, [values.partition_point(|value| *value < 1 << 31)]);
    }
    Ok(())
}
