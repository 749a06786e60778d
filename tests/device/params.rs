//! Every kind of parameter arrives as it was sent.

use hipkern::prelude::*;
use hipkern::vector::{Double4, Float3, Float4, Half2, Uchar2};

use crate::support::{Outcome, POISON, Trial, device_tests, rng};

pub fn tests() -> impl Iterator<Item = Trial> {
    device_tests![scalars, awkward_names, spans_and_options, structs, vectors, generics]
}

#[hip_kernel]
unsafe fn widen(
    a: i8,
    b: u64,
    c: u8,
    d: i16,
    e: bool,
    f: u16,
    g: f64,
    h: i32,
    i: u32,
    j: i64,
    k: usize,
    l: isize,
    m: f16,
    n: f32,
    o: bf16,
    p: i128,
    q: u128,
    integers: &mut [i64],
    floats: &mut [f64],
) {
    hip!(
        r#"
        long long all[] = {a, (long long)b, c, d, e, f, h, i, j, (long long)k, l, (long long)(p >> 60), (long long)(q >> 60)};
        for (int at = 0; at < 13; at++) integers[at] = all[at];
        floats[0] = g, floats[1] = __half2float(m), floats[2] = n, floats[3] = __bfloat162float(o);
        "#
    )
}

fn scalars(stream: &Stream) -> Outcome {
    for mut rng in (0..4).map(rng) {
        let (a, b, c, d, e, f) = (rng.i8(..), rng.u64(..), rng.u8(..), rng.i16(..), rng.bool(), rng.u16(..));
        let (g, h, i, j, k, l) = (rng.f64(), rng.i32(..), rng.u32(..), rng.i64(..), rng.usize(..), rng.isize(..));
        let (m, n, o, p, q) =
            (f16::from_f32(rng.f32()), rng.f32(), bf16::from_f32(rng.f32()), rng.i128(..), rng.u128(..));
        let (mut integers, mut floats) = (stream.upload(&[POISON.into(); 13])?, stream.upload(&[f64::NAN; 4])?);
        unsafe {
            widen(
                stream.grid(1).block(1),
                a,
                b,
                c,
                d,
                e,
                f,
                g,
                h,
                i,
                j,
                k,
                l,
                m,
                n,
                o,
                p,
                q,
                &mut integers,
                &mut floats,
            )?
        };
        let expected = [
            a.into(),
            b as i64,
            c.into(),
            d.into(),
            e.into(),
            f.into(),
            h.into(),
            i.into(),
            j,
            k as i64,
            l as i64,
            (p >> 60) as i64,
            (q >> 60) as i64,
        ];
        assert_eq!(integers.to_vec()?, expected);
        assert_eq!(floats.to_vec()?, [g, m.into(), n.into(), o.into()]);
    }
    Ok(())
}

mod first {
    /// Named like a function of C, with parameters named like keywords and like our own variables.
    #[hipkern::hip_kernel]
    pub unsafe fn exp(class: u32, r#type: u32, launch: u32, _: f32, r#for: &mut [u32]) {
        hip!("for_[0] = class_ * 100 + type * 10 + launch;")
    }
}

mod second {
    const BODY: &str = "out[0] = 77;";

    /// The `unsafe` block makes the launcher safe.
    #[hipkern::hip_kernel]
    pub fn exp(out: &mut [u32]) {
        unsafe { hip!("if (!out.empty()) out[0] = 9;") }
    }

    #[hipkern::hip_kernel(handle = Loop)]
    pub unsafe fn r#loop(out: &mut [u32]) {
        hip!(BODY)
    }
}

fn awkward_names(stream: &Stream) -> Outcome {
    let (one, mut out) = (stream.grid(1).block(1), stream.upload(&[POISON; 3])?);
    unsafe { first::exp(one, 1, 2, 3, 0.0, &mut out)? };
    second::exp(one, &mut out.view_mut(1..)?)?;
    unsafe { second::r#loop(one, &mut out.view_mut(2..)?)? };
    assert_eq!(out.to_vec()?, [123, 9, 77]);
    assert_eq!(second::Loop::kernel().name(), "loop");
    Ok(())
}

#[hip_kernel(preamble = "__device__ unsigned last(const unsigned* p, size_t n) { return p[n - 1]; }")]
unsafe fn probe(x: &[u32], bias: Option<&[u32]>, extra: Option<&mut [u32]>, out: &mut [u32]) {
    hip!(
        r#"
        out[0] = last(x, x.size()) + *(x + 1) + x.data()[2] + ((const uint2*)x)->x;
        out[1] = bias ? bias.size() : 99;
        if (extra) extra[0] = 5;
        "#
    )
}

fn spans_and_options(stream: &Stream) -> Outcome {
    let (one, x) = (stream.grid(1).block(1), stream.upload(&[1, 20, 300, 4000])?);
    let (mut out, mut extra) = (stream.upload(&[POISON; 2])?, stream.upload(&[POISON])?);
    unsafe { probe(one, &x, None, Some(&mut extra), &mut out)? };
    assert_eq!((out.to_vec()?, extra.to_vec()?), (vec![4321, 99], vec![5]));
    unsafe { probe(one, &x, Some(&x.view(1..)?), None, &mut out)? };
    assert_eq!(out.to_vec()?, [4321, 3]);
    unsafe { probe(one, &x, Some(&stream.zeros(0)?), None, &mut out)? };
    assert_eq!(out.to_vec()?, [4321, 0], "an empty buffer is not `None`");
    Ok(())
}

#[derive(Clone, Copy, Debug, PartialEq, DeviceType)]
#[repr(C)]
struct Interval<T>(T, T);

#[derive(Clone, Copy, Debug, PartialEq, DeviceType)]
#[repr(transparent)]
struct Kilograms(f32);

#[derive(Clone, Copy, Debug, PartialEq, DeviceType)]
#[repr(C)]
struct Particle {
    class: u8,
    position: [f64; 3],
    life: [Interval<i16>; 2],
    mass: Kilograms,
}

#[derive(Clone, Copy, DeviceType)]
#[repr(C, align(32))]
struct Step {
    backwards: bool,
    by: Particle,
}

#[hip_kernel]
unsafe fn advance(first: u8, step: Step, particles: &mut [Particle]) {
    hip!(
        r#"
        Particle p = particles[threadIdx.x];
        for (int axis = 0; axis < 3; axis++) p.position[axis] += step.backwards ? -step.by.position[axis] : 0;
        p.class_ += first, p.life[1]._0 = step.by.life[0]._1, p.mass *= step.by.mass;
        particles[threadIdx.x] = p;
        "#
    )
}

fn structs(stream: &Stream) -> Outcome {
    let mut rng = rng(1);
    let mut random = || Particle {
        class: rng.u8(..200),
        position: [rng.f64(), rng.f64(), rng.f64()],
        life: [Interval(rng.i16(..), rng.i16(..)), Interval(rng.i16(..), rng.i16(..))],
        mass: Kilograms(rng.f32()),
    };
    let (by, mut expected) = (random(), (0..37).map(|_| random()).collect::<Vec<_>>());
    let mut particles = stream.upload(&expected)?;
    unsafe { advance(stream.grid(1).block(37), 3, Step { backwards: true, by }, &mut particles)? };
    for p in &mut expected {
        p.position = std::array::from_fn(|axis| p.position[axis] - by.position[axis]);
        (p.class, p.life[1].0, p.mass.0) = (p.class + 3, by.life[0].1, p.mass.0 * by.mass.0);
    }
    assert_eq!(particles.to_vec()?, expected);
    Ok(())
}

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Wide {
    tag: Uchar2,
    value: Double4,
}

#[hip_kernel]
unsafe fn mix(pad: u8, a: Float4, wide: Wide, h: Half2, points: &[Float3], out: &mut [Float4]) {
    hip!("out[0] = make_float4(a.w + pad, points[1].z, wide.value.z + wide.tag.y, __high2float(h));")
}

fn vectors(stream: &Stream) -> Outcome {
    let points = stream.upload(&[Float3::new(1.0, 2.0, 3.0), Float3::new(4.0, 5.0, 6.0)])?;
    let wide = Wide { tag: Uchar2::new(1, 2), value: Double4::new(10.0, 20.0, 30.0, 40.0) };
    let (h, mut out) = (Half2::new(f16::ONE, f16::NEG_ONE), stream.zeros(1)?);
    unsafe { mix(stream.grid(1).block(1), 7, Float4::new(0.0, 0.0, 0.0, 0.5), wide, h, &points, &mut out)? };
    assert_eq!(out.to_vec()?, [Float4::new(7.5, 6.0, 32.0, -1.0)]);
    Ok(())
}

#[hip_kernel(instances(<u16, 3, true>), block = N, defines(HALF = 0.5f32))]
unsafe fn ramp<T: DeviceType, const N: usize, const UP: bool>(out: &mut [T]) {
    hip!("out[threadIdx.x] = T((UP ? threadIdx.x : N - threadIdx.x) * HALF * 4);")
}

fn generics(stream: &Stream) -> Outcome {
    let (mut listed, mut unlisted) = (stream.upload(&[9u16; 3])?, stream.upload(&[f64::NAN; 2])?);
    unsafe { ramp::<_, 3, true>(stream.grid(1), &mut listed)? };
    unsafe { ramp::<_, 2, false>(stream.grid(1), &mut unlisted)? };
    assert_eq!((listed.to_vec()?, unlisted.to_vec()?), (vec![0, 2, 4], vec![4.0, 2.0]));
    let ramps: Vec<_> =
        hipkern::kernels().iter().map(hipkern::Kernel::name).filter(|name| name.starts_with("ramp")).collect();
    assert_eq!(ramps, ["ramp<u16, 3, true>"]);
    Ok(())
}
