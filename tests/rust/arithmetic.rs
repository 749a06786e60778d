//! Quick roots and powers, dot products, pairs of 16-bit floats, and the floats of 8 bits.

use hipkern::fp8::{E4M3, E4M3Fnuz, E5M2, E5M2Fnuz};
use hipkern::prelude::*;

use crate::support::{Outcome, Trial, device_tests, floats, integers};

pub fn tests() -> impl Iterator<Item = Trial> {
    device_tests![|id| id != "cpu:wave64" => roots_and_powers, dot_products, pairs, eight_bits]
}

#[hip_device]
fn quickly(x: f32) -> [f32; 6] {
    [
        gpu::rsqrt(x.abs()),
        gpu::erf(x / 30.0),
        gpu::fast_exp2(x),
        gpu::fast_exp(x / 2.0),
        gpu::fast_recip(x),
        gpu::fast_tanh(x * x * x / 1e4),
    ]
}

#[hip_kernel]
fn quick(x: &[f32], out: &mut [[f32; 6]], wide: &mut [f64]) {
    for i in gpu::grid_stride(x.len()) {
        out[i] = quickly(x[i]);
        wide[i] = gpu::rsqrt(f64::from(x[i].abs()));
    }
}

/// By its series, which has no cancellation in this form.
fn erf(x: f64) -> f64 {
    let terms = (1..200).scan(x, |term, n| Some(std::mem::replace(term, *term * 2.0 * x * x / f64::from(2 * n + 1))));
    terms.sum::<f64>() * (-x * x).exp() * std::f64::consts::FRAC_2_SQRT_PI
}

fn roots_and_powers(stream: &Stream) -> Outcome {
    let x = floats(1, 257);
    let mut out = stream.upload(&[[f32::NAN; 6]; 257])?;
    let mut wide = stream.upload(&[f64::NAN; 257])?;
    quick(stream.over(64), &stream.upload(&x)?, &mut out, &mut wide)?;
    for ((x, found), wide) in x.into_iter().zip(out.to_vec()?).zip(wide.to_vec()?) {
        let exact = [
            f64::from(x.abs()).powf(-0.5),
            erf((x / 30.0).into()),
            f64::from(x).exp2(),
            f64::from(x / 2.0).exp(),
            1.0 / f64::from(x),
        ];
        let on_host = quickly(x);
        assert!((f64::from(found[5]) - f64::from(x * x * x / 1e4).tanh()).abs() <= 5e-4, "{x}: {found:?}");
        for (at, ulps) in [2.0, 4.0, 2.0, 2.0 + 0.6 * x.abs(), 2.0].into_iter().enumerate() {
            let is_near = |found: f32| (f64::from(found) / exact[at] - 1.0).abs() <= f64::from(ulps * f32::EPSILON);
            assert!(is_near(found[at]) && is_near(on_host[at]), "{at} of {x}: {found:?}");
        }
        assert!((wide / exact[0] - 1.0).abs() < 1e-15);
    }
    Ok(())
}

#[hip_kernel]
fn dots(words: &[[u32; 3]], out: &mut [[i32; 4]]) {
    let [a, b, sum] = words[gpu::index()];
    let [a, b] = [a.to_le_bytes(), b.to_le_bytes()];
    let [p, q] = [a.map(|byte| byte as i8), b.map(|byte| byte as i8)];
    let sum = sum as i32;
    out[gpu::index()] = [gpu::dot4(a, b, sum), gpu::dot4(a, q, sum), gpu::dot4(p, b, sum), gpu::dot4(p, q, sum)];
}

fn dot_products(stream: &Stream) -> Outcome {
    let mut words = Vec::from_iter(integers(2, 3 * 256).chunks(3).map(|own| [own[0], own[1], own[2]]));
    words[0] = [!0, !0, i32::MAX as u32];
    let mut out = stream.upload(&[[7; 4]; 256])?;
    dots(stream.over(256), &stream.upload(&words)?, &mut out)?;
    let expected = |[a, b, sum]: [u32; 3]| {
        let byte = |word: u32, at: u32, is_signed: bool| {
            if is_signed { (word << at) as i32 >> 24 } else { (word << at >> 24) as i32 }
        };
        [0, 1, 2, 3].map(|signs| {
            (0..4).fold(sum as i32, |sum, at| {
                sum.wrapping_add(byte(a, 8 * at, signs > 1) * byte(b, 8 * at, signs % 2 == 1))
            })
        })
    };
    assert_eq!(out.to_vec()?, Vec::from_iter(words.into_iter().map(expected)));
    Ok(())
}

#[hip_device]
fn all_of<T: gpu::Half>([a, b, c]: [[T; 2]; 3]) -> [[T; 2]; 6] {
    [
        gpu::packed_add(a, b),
        gpu::packed_sub(a, b),
        gpu::packed_mul(a, b),
        gpu::packed_min(a, b),
        gpu::packed_max(a, b),
        gpu::packed_mul_add(a, b, c),
    ]
}

#[hip_kernel]
fn packed<T: gpu::Half>(x: &[[[T; 2]; 3]], out: &mut [[[T; 2]; 6]]) {
    out[gpu::index()] = all_of(x[gpu::index()]);
}

/// `tie` are two factors whose product lies halfway between two numbers, and a term too small for an `f32` to keep.
fn pairs_of<T: gpu::Half<Bits = u16>>(stream: &Stream, tie: [f32; 3], above: f32) -> Outcome {
    let number = |bits: u32| Some(T::from_bits(bits as u16)).filter(|own| !own.is_nan()).unwrap_or(T::NAN);
    let mut x = Vec::from_iter(
        integers(3, 3 * 256).chunks(3).map(|own| [0, 1, 2].map(|at| [number(own[at]), number(own[at] >> 16)])),
    );
    x[0] = tie.map(|value| [T::from_f32(value); 2]);
    let mut out = stream.upload(&[[[T::ONE; 2]; 6]; 256])?;
    packed(stream.over(256), &stream.upload(&x)?, &mut out)?;
    let found = out.to_vec()?;
    assert_eq!(found[0][5], [T::from_f32(above); 2]);
    for (x, found) in x.into_iter().zip(found) {
        assert_eq!(format!("{found:?}"), format!("{:?}", all_of(x)), "{x:?}");
    }
    Ok(())
}

fn pairs(stream: &Stream) -> Outcome {
    pairs_of::<f16>(stream, [3.0, 683.0, 2f32.powi(-20)], 2050.0)?;
    pairs_of::<bf16>(stream, [9.0, 29.0, 2f32.powi(-100)], 262.0)
}

#[hip_kernel]
fn convert(x: &[f32], codes: &mut [[u8; 4]], values: &mut [[f32; 4]], stored: &mut [E4M3]) {
    let i = gpu::index();
    stored[i] = E4M3::from_f32(x[i]);
    codes[i] = [
        stored[i].to_bits(),
        E5M2::from_f32(x[i]).to_bits(),
        E4M3Fnuz::from_f32(x[i]).to_bits(),
        E5M2Fnuz::from_f32(x[i]).to_bits(),
    ];
    values[i] = decoded(i as u8);
}

#[hip_device]
fn decoded(bits: u8) -> [f32; 4] {
    [
        E4M3::from_bits(bits).to_f32(),
        E5M2::from_bits(bits).to_f32(),
        E4M3Fnuz::from_bits(bits).to_f32(),
        E5M2Fnuz::from_bits(bits).to_f32(),
    ]
}

#[hip_kernel]
unsafe fn in_hip(stored: &[E4M3], out: &mut [f32]) {
    hip!("out[threadIdx.x] = stored[threadIdx.x];")
}

/// The value of `bits` in one of the four formats, from its definition.
fn defined(format: usize, bits: u8) -> f32 {
    let (steps, bias) = [(8, 7), (4, 15), (8, 8), (4, 16)][format];
    let code = i32::from(bits & 0x7f);
    let size = (code % steps + if code < steps { 0 } else { steps }) as f32 / steps as f32
        * 2f32.powi((code / steps).max(1) - bias);
    match (format, code, bits) {
        (0, 0x7f, _) | (1, 0x7d.., _) | (2.., _, 0x80) => f32::NAN,
        (1, 0x7c, _) => f32::INFINITY.copysign(f32::from(bits as i8)),
        _ => {
            if bits < 0x80 {
                size
            } else {
                -size
            }
        }
    }
}

fn eight_bits(stream: &Stream) -> Outcome {
    let halfway =
        (0..4).flat_map(|format| (0..127).map(move |bits| (defined(format, bits) + defined(format, bits + 1)) / 2.0));
    let mut x = Vec::from_iter(halfway.flat_map(|tie| [tie, -tie.next_up(), tie.next_down()]));
    x.extend([0.0, -0.0, -1e-30, 1e30, f32::NEG_INFINITY]);
    x.resize(1536, f32::NAN);
    let mut codes = stream.upload(&vec![[1; 4]; x.len()])?;
    let mut values = stream.upload(&vec![[1.0; 4]; x.len()])?;
    let mut stored = stream.zeros(x.len())?;
    convert(stream.over(x.len()), &stream.upload(&x)?, &mut codes, &mut values, &mut stored)?;
    for (bits, found) in (0..=255).zip(values.to_vec()?) {
        let expected = format!("{:?}", [0, 1, 2, 3].map(|format| defined(format, bits)));
        assert_eq!([found, decoded(bits)].map(|own| format!("{own:?}")), [&*expected; 2]);
    }
    for (x, found) in x.iter().copied().zip(codes.to_vec()?) {
        let on_host = [
            E4M3::from_f32(x).to_bits(),
            E5M2::from_f32(x).to_bits(),
            E4M3Fnuz::from_f32(x).to_bits(),
            E5M2Fnuz::from_f32(x).to_bits(),
        ];
        for format in 0..4 {
            let distance = |bits: &u8| (f64::from(defined(format, *bits)) - f64::from(x.abs().min(1e6))).abs();
            let finite = (0..0x80).filter(|bits| defined(format, *bits).is_finite());
            let size = finite.min_by(|a, b| distance(a).total_cmp(&distance(b)).then((a % 2).cmp(&(b % 2)))).unwrap();
            let has_sign = x.is_sign_negative() && (format < 2 || size > 0);
            let is_right = |bits: u8| match x.is_nan() || (x.is_infinite() && format >= 2) {
                true => defined(format, bits).is_nan(),
                false => bits == size | u8::from(has_sign) << 7,
            };
            assert!(is_right(found[format]) && is_right(on_host[format]), "{x} in {format}: {found:?} {on_host:?}");
        }
    }
    let mut out = stream.zeros(64)?;
    // SAFETY: both buffers are as long as the kernel needs.
    unsafe { in_hip(stream.grid(1).block(64), &stored, &mut out)? };
    assert_eq!(out.to_vec()?, Vec::from_iter(x[..64].iter().map(|x| E4M3::from_f32(*x).to_f32())));
    Ok(())
}
