//! Copies between tensors, and fills with values that are no simple pattern.

use hipkern::ErrorKind::InvalidInput;
use hipkern::prelude::*;

use crate::support::{Outcome, Trial, device_tests, fails, integers, rng, scaled};

pub fn tests() -> impl Iterator<Item = Trial> {
    device_tests![|id| id != "cpu:wave64" => any_strides_copy, faces_go_to_the_host_and_back, any_value_fills]
}

/// Strides that do not overlap, with the axes in any order and gaps between them, and the elements that they span.
fn random_strides(rng: &mut fastrand::Rng, shape: [usize; 4]) -> ([usize; 4], usize) {
    let mut axes = [3, 2, 1, 0];
    if rng.u32(..3) == 0 {
        rng.shuffle(&mut axes);
    }
    let mut strides = [0; 4];
    let mut span = 1;
    for axis in axes {
        strides[axis] = [span, span, span + 1, 2 * span][rng.usize(..4)];
        span = strides[axis] * shape[axis].max(1);
    }
    (strides, span)
}

fn any_strides_copy(stream: &Stream) -> Outcome {
    let mut rng = rng(1);
    for round in 0..scaled(300).max(25) {
        let shape = [(); 4].map(|()| [1, 1, 2, 3, 5, usize::from(round % 50 > 0)][rng.usize(..6)]);
        let (mut from_strides, from_len) = random_strides(&mut rng, shape);
        let (to_strides, to_len) = random_strides(&mut rng, shape);
        from_strides[round % 4] *= usize::from(round % 7 > 0);
        let values =
            Vec::from_iter(integers(round, from_len + 1).iter().map(|word| [0, 8, 16].map(|by| (word >> by) as u8)));
        let from = stream.upload(&values)?;
        let mut expected = vec![[0xee; 3]; to_len];
        let mut to = stream.upload(&expected)?;
        let mut copy = |stream: &Stream| {
            stream.copy_tensor(
                from.view(1..)?.tensor_strided(shape, from_strides)?,
                to.tensor_strided_mut(shape, to_strides)?,
            )
        };
        if round % 5 == 0 {
            stream.replay(&stream.capture(copy)?)?
        } else {
            copy(stream)?
        }

        for element in 0..shape.iter().product() {
            let index = |axis: usize| element / shape[axis + 1..].iter().product::<usize>() % shape[axis];
            let offset = |strides: [usize; 4]| (0..4).map(|axis| index(axis) * strides[axis]).sum::<usize>();
            expected[offset(to_strides)] = values[1 + offset(from_strides)];
        }
        assert_eq!(to.to_vec()?, expected, "{shape:?} from {from_strides:?} to {to_strides:?}");
    }

    let one = stream.zeros::<u8>(1)?;
    let mut many = stream.zeros::<u8>(1 << 15)?;
    fails(stream.copy_tensor(one.tensor([1])?, many.tensor_mut([1 << 15])?), InvalidInput, &["[1]", "[32768]"]);
    let repeated = one.tensor([1])?.broadcast([1 << 15])?;
    fails(stream.copy_tensor(repeated, many.tensor_mut([1 << 15])?), InvalidInput, &["32768 calls", "elementwise"]);
    Ok(())
}

fn faces_go_to_the_host_and_back(stream: &Stream) -> Outcome {
    let shape = [5, 7, 9];
    for axis in 0..3 {
        let mut expected = integers(axis, 5 * 7 * 9);
        let mut grid = stream.upload(&expected)?;
        let mut sides = shape;
        sides[axis] = 2;
        let mut face = stream.device().pinned(sides.iter().product())?;
        stream.copy_tensor(grid.tensor(shape)?.slice(axis, 3..5)?, face.tensor_mut(sides)?)?;
        face.write()?.iter_mut().for_each(|value| *value = !*value);
        stream.copy_tensor(face.tensor(sides)?, grid.tensor_mut(shape)?.slice(axis, ..2)?)?;

        let stride = [63, 9, 1][axis];
        for at in (0..expected.len()).filter(|at| at / stride % shape[axis] < 2) {
            expected[at] = !expected[at + 3 * stride];
        }
        assert_eq!(grid.to_vec()?, expected, "axis {axis}");
    }
    Ok(())
}

#[derive(Clone, Copy, Debug, PartialEq, DeviceType)]
#[repr(C)]
struct Padded {
    small: [u8; 3],
    large: f64,
    pairs: [[u16; 2]; 3],
}

fn fills<T: Plain + PartialEq + std::fmt::Debug>(stream: &Stream, around: T, value: T, len: usize) -> Outcome {
    let mut expected = vec![around; len + 2];
    let mut buffer = stream.upload(&expected)?;
    let mut pinned = stream.device().register(expected.clone())?;
    expected[1..=len].fill(value);
    stream.fill(&mut buffer.view_mut(1..=len)?, value)?;
    stream.fill(&mut pinned.view_mut(1..=len)?, value)?;
    assert!(buffer.to_vec()? == expected && pinned.into_vec()? == expected, "{len} of {value:?}");
    Ok(())
}

fn any_value_fills(stream: &Stream) -> Outcome {
    let padded = |seed: u8| Padded {
        small: [seed, 2, 3],
        large: f64::from(seed) / 7.0,
        pairs: [[seed.into(), 4], [5, 6], [5, 6]],
    };
    for len in [1, 2, 37] {
        fills(stream, 0.0, 0.1f64, len)?;
        fills(stream, [0u8; 3], [1, 1, 2], len)?;
        fills(stream, [0u8; 4], [1, 2, 3, 4], len)?;
        fills(stream, [0u16; 3], [0x0102, 3, 3], len)?;
        fills(stream, padded(1), padded(9), len)?;
    }
    // More than is staged at once.
    fills(stream, [0u32; 3], [1, 2, 3], scaled(1_500_000))
}
