//! glam's vectors, quaternions and matrices.

use glam::{
    Affine2, Affine3, Affine3A, DMat2, DVec3, IVec2, IVec3, Mat2, Mat3, Mat3A, Mat4, Quat, UVec4, Vec2, Vec3, Vec3A,
    Vec3Swizzles, Vec4, Vec4Swizzles, vec3,
};
use hipkern::prelude::*;

use crate::support::{Outcome, Trial, compiler_tests, device_tests, floats, says};

pub fn tests() -> impl Iterator<Item = Trial> {
    device_tests![|id| id != "cpu:wave64" => arithmetic, in_structs, maps_in_buffers, axes_that_threads_share]
        .chain(compiler_tests![compiles])
}

const ALL: usize = 67;

#[hip_device]
#[allow(clippy::op_ref)]
fn results(m: Mat4) -> [Vec4; ALL] {
    let (a, b, c) = (m.x_axis, m.y_axis, m.z_axis);
    let (u, v) = (a.truncate(), b.xyz());
    let x = m.w_axis.x;
    let small = Mat3::from_cols(u, v, c.truncate());
    let p = Quat::from_xyzw(a.x, a.y, a.z, a.w).normalize();
    let q = Quat::from_axis_angle(v.normalize(), x);
    let of = |q: Quat| Vec4::new(q.x, q.y, q.z, q.w);
    let mut updated = a;
    updated += b;
    updated *= x;
    updated.y -= 1.0;
    let mut turned = p;
    turned *= q;
    let whole = (u * 100.0).as_ivec3();
    let wide = Vec3A::from_array(u.to_array());
    let affine = Mat4::from_cols(u.extend(0.0), v.extend(0.0), Vec4::Z, c.truncate().extend(1.0));
    // These are far from singular.
    let flat = Mat2::from_cols(u.xy(), v.xy()) * 0.1 + Mat2::IDENTITY;
    let padded = Mat3A::from_cols(wide, v.to_vec3a(), Vec3A::Y) * 0.1 + Mat3A::IDENTITY;
    let in_plane = Affine2 { matrix2: flat, translation: c.truncate().xy() };
    let in_space = Affine3A { matrix3: padded, translation: c.truncate().to_vec3a() };
    let unpadded = Affine3 { matrix3: small * 0.1 + Mat3::IDENTITY, translation: v };
    let axis = whole.x.unsigned_abs() as usize;
    let narrow: Vec3 = wide.into();
    let mut indexed = b;
    indexed[axis % 4] = u[axis % 3];
    indexed[(axis + 1) % 4] *= wide[2];
    [
        indexed,
        (Vec3::from(in_space.w_axis) + Vec3::from([x, 1.0, 2.0]) + Vec3::from((x, x, 3.0))).extend(Vec3::Y[axis % 3]),
        (in_plane.z_axis - in_plane.y_axis).extend(in_space.z_axis.z).extend(narrow[1]),
        a.signum() * a.is_finite() as u8 as f32,
        [x, (a / 0.0).is_finite() as u8 as f32, 2.0, 3.0].into(),
        m.col(axis % 4) - m.row(axis % 3),
        (flat * flat.transpose() * u.xy()).extend(flat.determinant()).extend(whole[axis % 3] as f32),
        (flat.inverse() * v.xy()).extend(0.0).extend(0.0),
        (DMat2::IDENTITY * 3.0 * u.xy().as_dvec2()).as_vec2().extend(0.0).extend(0.0),
        (padded * padded * u).extend(padded.determinant()),
        (padded.inverse() * wide).to_vec3().extend(0.0),
        (in_plane * in_plane).transform_point2(u.xy()).extend(0.0).extend(0.0),
        (in_plane.inverse().transform_point2(u.xy()) + in_plane.transform_vector2(v.xy())).extend(0.0).extend(0.0),
        (in_space * in_space * Affine3A::IDENTITY).transform_point3(u).extend(0.0),
        in_space.inverse().transform_point3(u).extend(0.0),
        in_space.transform_vector3(u).extend(0.0),
        (unpadded.inverse() * Affine3::IDENTITY).transform_point3(u).extend(0.0),
        a + b,
        &a - &b,
        a * b,
        a / b,
        (u % v).round().extend(0.0) + (u % x).extend(0.0),
        -a,
        a + x,
        x - a,
        x / a,
        updated,
        Vec4::splat(a.dot(b)) + Vec4::ONE,
        Vec4::new(a.length(), a.length_squared(), a.length_recip(), a.distance(b)),
        glam::vec4(a.min_element(), a.max_element(), a.element_sum(), a.distance_squared(b)),
        a.min(b),
        a.max(b).abs(),
        a.clamp(Vec4::NEG_ONE, Vec4::ONE),
        a.normalize(),
        (a * 0.0).normalize_or_zero() + b.normalize_or_zero(),
        a.lerp(b, x),
        a.reflect(b.normalize()),
        a.mul_add(b, c),
        a.floor() + b.ceil() * c,
        a.fract() + b.recip(),
        a.abs().sqrt() + b.exp() + c.abs().powf(x),
        u.cross(v).extend((a == b) as u8 as f32),
        (vec3(x, 1.0, 2.0) * u).xy().extend(x).extend((a == m.x_axis) as u8 as f32),
        (Vec2::new(x, 2.0) * 3.0).extend(0.0).extend(0.0),
        (wide.cross(Vec3A::X) + wide).extend(wide.z),
        (DVec3::new(1.0, 2.0, 3.0) * u.as_dvec3()).as_vec3().extend(0.0),
        (((whole + IVec3::ONE) / 7 % IVec3::splat(5)) << 2u32 ^ !whole).abs().as_vec3().extend(0.0),
        (-whole.truncate().max(IVec2::ZERO)).as_vec2().extend(0.0).extend(0.0),
        ((a.abs() * 100.0).as_uvec4() & UVec4::splat(0x3c) | 1).as_vec4(),
        of(p * q),
        of(turned.conjugate() + -q.inverse() * x),
        (p * u).extend(p.dot(q)),
        (q * wide).extend(q.length()),
        m * a,
        (m * m).y_axis,
        (m + m * x - m.transpose() / x).w_axis,
        (x * -m).z_axis,
        (small * u).extend(small.determinant()),
        (small * small.transpose()).z_axis.extend(0.0),
        (small * wide).extend(0.0),
        affine.transform_point3(v).extend(0.0),
        affine.transform_vector3(v).extend(0.0),
        affine.project_point3(v).extend(0.0),
        (Mat4::IDENTITY * m).x_axis,
        Vec4::from_array([u, v, u, v].map(Vec3::length)),
        Vec4::default(),
        [a, b, c].into_iter().fold(Vec4::ZERO, |all, next| all + next),
    ]
}

#[hip_kernel]
fn apply(inputs: &[Mat4], out: &mut [[Vec4; ALL]]) {
    if let Some(m) = inputs.get(gpu::index()) {
        out[gpu::index()] = results(*m);
    }
}

fn arithmetic(stream: &Stream) -> Outcome {
    let inputs = Vec::from_iter(floats(3, 16 * 67).chunks(16).map(|x| Mat4::from_cols_slice(x) / 50.0));
    let mut out = stream.upload(&vec![[Vec4::NAN; ALL]; inputs.len()])?;
    apply(stream.over(inputs.len()), &stream.upload(&inputs)?, &mut out)?;
    for (m, found) in inputs.into_iter().zip(out.to_vec()?) {
        for (index, (found, expected)) in found.into_iter().zip(results(m)).enumerate() {
            // With SIMD, glam adds in another order.
            let tolerance = 1e-5 * expected.abs().max_element().max(1.0);
            assert!(
                found.abs_diff_eq(expected, tolerance),
                "result {index} of {m} is {found}, and {expected} on the host"
            );
        }
    }
    Ok(())
}

#[derive(Clone, Copy, Debug, DeviceType, PartialEq)]
#[repr(C)]
struct Body {
    mass: f32,
    place: Vec3A,
    speed: Vec3,
}

#[hip_kernel]
fn advance(pull: Vec3, bodies: &mut [Body], centre: &mut Vec3A) {
    if let Some(body) = bodies.get_mut(gpu::index()) {
        body.speed += pull / body.mass;
        *centre += body.place * body.mass;
    }
}

fn in_structs(stream: &Stream) -> Outcome {
    let body = |index: usize, speed: Vec3| Body { mass: 2.0, place: Vec3A::new(index as f32, 1.0, -1.0), speed };
    let mut bodies = stream.upload(&Vec::from_iter((0..257).map(|index| body(index, Vec3::X))))?;
    let mut centre = stream.zeros(1)?;
    advance(stream.over(257), vec3(2.0, 4.0, 6.0), &mut bodies, &mut centre)?;
    assert_eq!(bodies.to_vec()?, Vec::from_iter((0..257).map(|index| body(index, vec3(2.0, 2.0, 3.0)))));
    assert_eq!(centre.to_vec()?, [Vec3A::new(256.0 * 257.0, 514.0, -514.0)]);
    Ok(())
}

#[hip_kernel(elementwise)]
fn prepend(first: Affine3A, in_space: &mut Affine3A, in_plane: &mut Affine2) {
    *in_space *= first;
    in_plane.translation = in_plane.matrix2 * in_plane.translation;
}

fn maps_in_buffers(stream: &Stream) -> Outcome {
    let first = Affine3A::from_scale_rotation_translation(vec3(2.0, 3.0, 4.0), Quat::IDENTITY, Vec3::ONE);
    let numbers = Vec::from_iter(floats(5, 12 * 37).into_iter().map(f32::round));
    let in_space = Vec::from_iter(numbers.chunks(12).map(Affine3A::from_cols_slice));
    let in_plane = Vec::from_iter(numbers.chunks(12).map(Affine2::from_cols_slice));
    let mut of_space = stream.upload(&in_space)?;
    let mut of_plane = stream.upload(&in_plane)?;
    prepend(stream, first, &mut of_space, &mut of_plane)?;
    assert_eq!(of_space.to_vec()?, Vec::from_iter(in_space.iter().map(|map| *map * first)));
    let moved = |map: Affine2| Affine2 { translation: map.matrix2 * map.translation, ..map };
    assert_eq!(of_plane.to_vec()?, Vec::from_iter(in_plane.into_iter().map(moved)));
    Ok(())
}

const TALLY_LINE: u32 = line!() + 4;
#[hip_kernel]
#[allow(clippy::needless_range_loop, reason = "the index is under test")]
fn tally(axes: &[usize], counts: &mut [IVec3]) {
    counts[1][axes[gpu::index()]] += 1;
    for axis in 0..3 {
        counts[0][axis] = counts[0][axis].max(IVec3::splat(gpu::index() as i32)[axis] - axis as i32);
    }
}

fn axes_that_threads_share(stream: &Stream) -> Outcome {
    let mut counts = stream.zeros(2)?;
    tally(stream.over(2048), &stream.upload(&[0, 2, 2, 1].repeat(512))?, &mut counts)?;
    assert_eq!(counts.to_vec()?, [IVec3::new(2047, 2046, 2045), IVec3::new(512, 512, 1024)]);
    tally(stream.over(256), &stream.upload(&[3; 256])?, &mut counts)?;
    says(&counts.to_vec().unwrap_err().to_string(), &[&format!("vectors.rs:{TALLY_LINE}"), "index is 3"]);
    Ok(())
}

#[hip_kernel(elementwise)]
fn mirror(point: &mut Vec3) {
    let mut own = point.normalize();
    for axis in 0..3 {
        own[axis] -= point[2 - axis];
    }
    *point = own;
}

fn compiles(target: &Target) -> Outcome {
    for kernel in [apply::kernel(), advance::kernel(), tally::kernel(), prepend::kernel()] {
        kernel.compile(target)?;
    }
    if target.vendor() != hipkern::Vendor::Cpu {
        assert_eq!(mirror::kernel().resources(target)?.scratch_bytes, 0);
    }
    Ok(())
}
