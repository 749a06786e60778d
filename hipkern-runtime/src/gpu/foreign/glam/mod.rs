//! The vectors, the quaternions, the matrices and the affine maps of `glam`.

mod stand_ins;
pub(crate) mod twins;

use glam::{
    Affine2, Affine3, Affine3A, DAffine2, DAffine3, DMat2, DMat3, DMat4, DQuat, DVec2, DVec3, DVec4, IVec2, IVec3,
    IVec4, Mat2, Mat3, Mat3A, Mat4, Quat, UVec2, UVec3, UVec4, Vec2, Vec3, Vec3A, Vec4,
};
use stand_ins::*;
use twins::*;

use crate::rust::traits::Indexed;

/// What every vector has, beside the operators of its kind of number.
macro_rules! vectors {
    (@operators $ty:ident, $number:ty, [$($own:ident)*], [$($both:ident)*]) => {
        operators!([] $ty: $($own)*);
        operators!([] $ty, $ty: Add Sub Mul Div $($both)*);
        operators!([] $ty, $number: Add Sub Mul Div $($both)*);
        operators!([] $number, $ty: Add Sub Mul Div $($both)*);
    };
    ($number:ty, $own:tt, $both:tt: $($ty:ident $count:literal [$($field:ident)+]),+) => {$(
        device_type!([] $ty, stringify!($ty), $($field: $number),+);
        #[diagnostic::do_not_recommend]
        impl Indexed<usize> for $ty {
            type Output = ();
        }
        impl Components<$number, $count> for $ty {}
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

macro_rules! quaternions {
    ($($ty:ident: $number:ty, $vector:ident;)*) => {$(
        device_type!([] $ty, stringify!($ty), x: $number, y: $number, z: $number, w: $number);
        operators!([] $ty: Neg);
        operators!([] $ty, $ty: Add Sub);
        operators!([] $ty, $number: Mul Div);
        operators!([] $ty, $ty: Mul => $ty = by!(compose<$number>));
        operators!([] $ty, $vector: Mul => $vector = by!(rotate<$number>));
        impl QuaternionTwins<$number, $vector> for $ty {}
    )*};
}
quaternions! {
    Quat: f32, Vec3;
    DQuat: f64, DVec3;
}
operators!([] Quat, Vec3A: Mul => Vec3A = by!(rotate<f32>));

macro_rules! matrices {
    ($($ty:ident: $number:ty, $count:tt $column:ident [$($field:ident)+], $twins:path;)*) => {$(
        device_type!([] $ty, stringify!($ty), $($field: $column),+);
        operators!([] $ty: Neg);
        operators!([] $ty, $ty: Add Sub);
        operators!([] $ty, $number: Mul Div);
        operators!([] $number, $ty: Mul);
        operators!([] $ty, $column: Mul => $column = by!(apply<$number, $count>));
        operators!([] $ty, $ty: Mul => $ty = by!(multiply<$number, $count>));
        impl MatrixTwins<$number, $column, $count> for $ty {}
        impl $twins for $ty {}
    )*};
}
matrices! {
    Mat2: f32, 2 Vec2 [x_axis y_axis], TwoColumnTwins<f32, Vec2>;
    Mat3: f32, 3 Vec3 [x_axis y_axis z_axis], ThreeColumnTwins<f32, Vec3>;
    Mat3A: f32, 3 Vec3A [x_axis y_axis z_axis], ThreeColumnTwins<f32, Vec3A>;
    Mat4: f32, 4 Vec4 [x_axis y_axis z_axis w_axis], FourColumnTwins<f32, Vec3, Vec4>;
    DMat2: f64, 2 DVec2 [x_axis y_axis], TwoColumnTwins<f64, DVec2>;
    DMat3: f64, 3 DVec3 [x_axis y_axis z_axis], ThreeColumnTwins<f64, DVec3>;
    DMat4: f64, 4 DVec4 [x_axis y_axis z_axis w_axis], FourColumnTwins<f64, DVec3, DVec4>;
}
operators!([] Mat3, Vec3A: Mul => Vec3A = by!(apply<f32, 3>));
operators!([] Mat3A, Vec3: Mul => Vec3 = by!(apply<f32, 3>));

macro_rules! affine_maps {
    ($($ty:ident: $number:ty, $count:tt $field:ident $matrix:ident $column:ident, $twins:path;)*) => {$(
        device_type!([] $ty, stringify!($ty), $field: $matrix, translation: $column);
        operators!([] $ty, $ty: Mul => $ty = by!(chain<$number, $count>));
        impl $twins for $ty {}
    )*};
}
affine_maps! {
    Affine2: f32, 2 matrix2 Mat2 Vec2, PlaneMapTwins<f32, Vec2>;
    Affine3: f32, 3 matrix3 Mat3 Vec3, SpaceMapTwins<f32, Vec3>;
    Affine3A: f32, 3 matrix3 Mat3A Vec3A, SpaceMapTwins<f32, Vec3>;
    DAffine2: f64, 2 matrix2 DMat2 DVec2, PlaneMapTwins<f64, DVec2>;
    DAffine3: f64, 3 matrix3 DMat3 DVec3, SpaceMapTwins<f64, DVec3>;
}

imported! {
    vec2(_: f32, _: f32) -> Vec2 = by!(two<f32>);
    vec3(_: f32, _: f32, _: f32) -> Vec3 = by!(three<f32>);
    vec4(_: f32, _: f32, _: f32, _: f32) -> Vec4 = by!(four<f32>);
}
