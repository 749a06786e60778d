//! The core kernels, against references on the host.

use hipkern::prelude::*;

use crate::kernels;
use crate::support::{Outcome, POISON, SIZES, Trial, device_tests, floats, integers};

pub fn tests() -> impl Iterator<Item = Trial> {
    device_tests![integer_add, float_multiply, transpose, shuffle_reduction, atomic_histogram, reread, votes]
}

fn integer_add(stream: &Stream) -> Outcome {
    for n in SIZES {
        let (a, b) = (integers(n, n), integers(n + 1, n));
        let mut sum = stream.upload(&vec![POISON; n + 1])?;
        unsafe { kernels::add(stream.over(n), &stream.upload(&a)?, &stream.upload(&b)?, &mut sum.view_mut(..n)?)? };
        let expected: Vec<_> = a.iter().zip(&b).map(|(a, b)| a.wrapping_add(*b)).chain([POISON]).collect();
        assert_eq!(sum.to_vec()?, expected);
    }
    Ok(())
}

fn float_multiply(stream: &Stream) -> Outcome {
    for n in SIZES {
        let (a, b) = (floats(n, n), floats(n + 1, n));
        let mut product = stream.upload(&vec![f32::NAN; n])?;
        unsafe { kernels::multiply(stream.over(n), &stream.upload(&a)?, &stream.upload(&b)?, &mut product, n as i32)? };
        assert_eq!(product.to_vec()?, a.iter().zip(&b).map(|(a, b)| a * b).collect::<Vec<_>>());
    }
    Ok(())
}

fn transpose(stream: &Stream) -> Outcome {
    for (width, height) in [(1, 1), (16, 16), (37, 19), (3, 50)] {
        let from = floats(width, width * height);
        let mut to = stream.upload(&vec![f32::NAN; from.len()])?;
        unsafe {
            kernels::transpose(
                stream.over((width, height)),
                &stream.upload(&from)?,
                &mut to,
                width as u32,
                height as u32,
            )?
        };
        let expected: Vec<_> = (0..from.len()).map(|i| from[i % height * width + i / height]).collect();
        assert_eq!(to.to_vec()?, expected);
    }
    Ok(())
}

fn shuffle_reduction(stream: &Stream) -> Outcome {
    for (n, block) in SIZES.into_iter().zip([64, 128, 256, 64, 192, 1024]) {
        let x = integers(n, n);
        let mut sums = stream.upload(&vec![POISON; n.div_ceil(block)])?;
        unsafe { kernels::block_sums(stream.over(n).block(block).shared(4 * 32), &stream.upload(&x)?, &mut sums)? };
        let expected: Vec<_> =
            x.chunks(block).map(|part| part.iter().fold(0u32, |sum, x| sum.wrapping_add(*x))).collect();
        assert_eq!(sums.to_vec()?, expected);
    }
    Ok(())
}

fn atomic_histogram(stream: &Stream) -> Outcome {
    for n in SIZES.into_iter().chain([4099]) {
        let bytes: Vec<u8> = integers(n, n).into_iter().map(|x| x as u8).collect();
        let mut expected = integers(n + 1, 16);
        let mut counts = stream.upload(&expected)?;
        unsafe { kernels::histogram(stream.over(n), &stream.upload(&bytes)?, &mut counts)? };
        bytes.iter().for_each(|byte| expected[usize::from(byte >> 4)] += 1);
        assert_eq!(counts.to_vec()?, expected);
    }
    Ok(())
}

fn reread(stream: &Stream) -> Outcome {
    let x = integers(0, 384);
    let mut seen = stream.upload(&[POISON; 384])?;
    unsafe { kernels::reread(stream.over(384), &mut stream.upload(&x)?, &mut seen)? };
    let expected: Vec<_> = (0..384).map(|i| (x[i / 128 * 128 + (i + 128 - 65) % 128] + 1) ^ x[i]).collect();
    assert_eq!(seen.to_vec()?, expected);
    Ok(())
}

fn votes(stream: &Stream) -> Outcome {
    for n in SIZES {
        let x = integers(n, n);
        let mut out = stream.upload(&vec![[POISON.into(); 3]; n])?;
        unsafe { kernels::votes(stream.over(n), &stream.upload(&x)?, &mut out)? };
        let of_wave = |wave: &[u32]| {
            let ballot = wave.iter().enumerate().map(|(lane, x)| u64::from(x & 1) << lane).sum::<u64>();
            vec![[ballot, wave.iter().any(|x| x % 50 == 0).into(), wave.iter().all(|x| x % 50 != 1).into()]; wave.len()]
        };
        assert_eq!(out.to_vec()?, x.chunks(stream.device().wave_size() as usize).flat_map(of_wave).collect::<Vec<_>>());
    }
    Ok(())
}
