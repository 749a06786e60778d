//! The vectors, the quaternions and the matrices of `glam`.

mod stand_ins;
pub(crate) mod twins;

use glam::{
    DMat3, DMat4, DQuat, DVec2, DVec3, DVec4, IVec2, IVec3, IVec4, Mat3, Mat4, Quat, UVec2, UVec3, UVec4, Vec2, Vec3,
    Vec3A, Vec4,
};
use stand_ins::*;
use twins::*;

/// What every vector has, beside the operators of its kind of number.
macro_rules! vectors {
    (@operators $ty:ident, $number:ty, [$($own:ident)*], [$($both:ident)*]) => {
        operators!([] $ty: $($own)*);
        operators!([] $ty, $ty: Add Sub Mul Div $($both)*);
        operators!([] $ty, $number: Add Sub Mul Div $($both)*);
        operators!([] $number, $ty: Add Sub Mul Div $($both)*);
    };
    ($number:ty, $own:tt, $both:tt: $($ty:ident $count:literal [$($field:ident)+]),+) => {$(
        device_type!([] $ty, stringify!($ty), $number, $($field)+);
        vectors!(@operators $ty, $number, $own, $both);
        impl VectorTwins<$number, $count> for $ty {}
    )+};
}
vectors!(f32, [Neg], [Rem]: Vec2 2 [x y], Vec3 3 [x y z]);
// What glam's `%` and `round` give for these depends on whether the host has SIMD, so the device has neither.
vectors!(f32, [Neg], []: Vec3A 3 [x y z], Vec4 4 [x y z w]);
vectors!(f64, [Neg], [Rem]: DVec2 2 [x y], DVec3 3 [x y z], DVec4 4 [x y z w]);
vectors!(i32, [Neg Not], [Rem BitAnd BitOr BitXor Shl Shr]: IVec2 2 [x y], IVec3 3 [x y z], IVec4 4 [x y z w]);
vectors!(u32, [Not], [Rem BitAnd BitOr BitXor Shl Shr]: UVec2 2 [x y], UVec3 3 [x y z], UVec4 4 [x y z w]);

impl RoundTwin<f32, 2> for Vec2 {}
impl RoundTwin<f32, 3> for Vec3 {}
impl RoundTwin<f64, 2> for DVec2 {}
impl RoundTwin<f64, 3> for DVec3 {}
impl RoundTwin<f64, 4> for DVec4 {}

macro_rules! shifts {
    ($by:ty: $($ty:ty)*) => { $(operators!([] $ty, $by: Shl Shr);)* };
}
shifts!(u32: IVec2 IVec3 IVec4);
shifts!(i32: UVec2 UVec3 UVec4);

/// The methods that lead from the vectors of one kind of number to those with another length.
macro_rules! lengths {
    ($($number:ty: $two:ident $three:ident $four:ident),*) => {$(
        impl TwoTwins<$number, $three> for $two {}
        impl ThreeTwins<$number, $two, $four> for $three {}
        impl FourTwins<$number, $three> for $four {}
    )*};
}
lengths!(f32: Vec2 Vec3 Vec4, f64: DVec2 DVec3 DVec4, i32: IVec2 IVec3 IVec4, u32: UVec2 UVec3 UVec4);
impl ThreeTwins<f32, Vec2, Vec4> for Vec3A {}

macro_rules! transforms {
    (@matrix $ty:ident, $number:ty, $column:ident $count:tt [$($field:ident)+]) => {
        device_type!([] $ty, stringify!($ty), $column, $($field)+);
        operators!([] $ty: Neg);
        operators!([] $ty, $ty: Add Sub);
        operators!([] $ty, $number: Mul Div);
        operators!([] $number, $ty: Mul);
        operators!([] $ty, $column: Mul => $column = by!(apply<$number, $count>));
        operators!([] $ty, $ty: Mul => $ty = by!(multiply<$number, $count>));
    };
    ($($number:ty: $three:ident $four:ident $quaternion:ident $small:ident $large:ident),*) => {$(
        device_type!([] $quaternion, stringify!($quaternion), $number, x y z w);
        operators!([] $quaternion: Neg);
        operators!([] $quaternion, $quaternion: Add Sub);
        operators!([] $quaternion, $number: Mul Div);
        operators!([] $quaternion, $quaternion: Mul => $quaternion = by!(compose<$number>));
        operators!([] $quaternion, $three: Mul => $three = by!(rotate<$number>));
        impl QuaternionTwins<$number, $three> for $quaternion {}

        transforms!(@matrix $small, $number, $three 3 [x_axis y_axis z_axis]);
        transforms!(@matrix $large, $number, $four 4 [x_axis y_axis z_axis w_axis]);
        impl SmallMatrixTwins<$number, $three> for $small {}
        impl LargeMatrixTwins<$number, $three, $four> for $large {}
    )*};
}
transforms!(f32: Vec3 Vec4 Quat Mat3 Mat4, f64: DVec3 DVec4 DQuat DMat3 DMat4);
operators!([] Quat, Vec3A: Mul => Vec3A = by!(rotate<f32>));
operators!([] Mat3, Vec3A: Mul => Vec3A = by!(apply<f32, 3>));

imported! {
    vec2(_: f32, _: f32) -> Vec2 = by!(two<f32>);
    vec3(_: f32, _: f32, _: f32) -> Vec3 = by!(three<f32>);
    vec4(_: f32, _: f32, _: f32, _: f32) -> Vec4 = by!(four<f32>);
}
