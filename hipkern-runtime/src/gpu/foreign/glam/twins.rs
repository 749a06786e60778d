//! The twins of glam's methods. rustc refuses those that a type lacks.

use super::stand_ins::*;
use crate::rust::rivals::ByRef;
use crate::types::Value;
use crate::{Float, Number};

/// What converts to the others of its kind: a vector, an array or a tuple of `N` numbers.
#[diagnostic::on_unimplemented(
    message = "on the device, a vector converts only to and from `{N}` of `{T}`, which `{Self}` is not"
)]
pub trait Components<T: Number, const N: usize>: Value + Sized {
    twins! {
        fn into_needs_hip_device[Other: Components<T, N>](self) -> Other where [Self: Into<Other>] = by!(same<T, N>);
    }
}

impl<T: Number, const N: usize> Components<T, N> for [T; N] {}
impl<T: Number> Components<T, 2> for (T, T) {}
impl<T: Number> Components<T, 3> for (T, T, T) {}
impl<T: Number> Components<T, 4> for (T, T, T, T) {}

/// Those of every vector.
pub trait VectorTwins<T: Number, const N: usize>: Value + Sized {
    twins! {
        fn splat_needs_hip_device(_: T) -> Self = by!(splat<T, N>);
        fn from_needs_hip_device[Other: Components<T, N>](_: Other) -> Self where [Self: From<Other>] = by!(same<T, N>);
        fn from_array_needs_hip_device(_: [T; N]) -> Self = by!(same<T, N>);
        fn dot_needs_hip_device(self, _: Self) -> T = by!(dot<T, N>);
        fn length_squared_needs_hip_device(self) -> T = by!(length_squared<T, N>);
        fn distance_squared_needs_hip_device(self, _: Self) -> T = by!(distance_squared<T, N>);
        fn min_needs_hip_device(self, _: Self) -> Self = by!(least<T, N>);
        fn max_needs_hip_device(self, _: Self) -> Self = by!(greatest<T, N>);
        fn clamp_needs_hip_device(self, _: Self, _: Self) -> Self = by!(clamp<T, N>);
        fn min_element_needs_hip_device(self) -> T = by!(min_element<T, N>);
        fn max_element_needs_hip_device(self) -> T = by!(max_element<T, N>);
        fn element_sum_needs_hip_device(self) -> T = by!(element_sum<T, N>);
        fn abs_needs_hip_device(self) -> Self = by!(abs<T, N>);
        fn is_finite_needs_hip_device(self) -> bool where [T: Float] = by!(is_finite<T, N>);
        fn signum_needs_hip_device(self) -> Self where [T: Float] = by!(signum<T, N>);
        fn length_needs_hip_device(self) -> T where [T: Float] = by!(length<T, N>);
        fn length_recip_needs_hip_device(self) -> T where [T: Float] = by!(length_recip<T, N>);
        fn distance_needs_hip_device(self, _: Self) -> T where [T: Float] = by!(distance<T, N>);
        fn normalize_needs_hip_device(self) -> Self where [T: Float] = by!(normalize<T, N>);
        fn normalize_or_zero_needs_hip_device(self) -> Self where [T: Float] = by!(normalize_or_zero<T, N>);
        fn lerp_needs_hip_device(self, _: Self, _: T) -> Self where [T: Float] = by!(lerp<T, N>);
        fn reflect_needs_hip_device(self, _: Self) -> Self where [T: Float] = by!(reflect<T, N>);
        fn mul_add_needs_hip_device(self, _: Self, _: Self) -> Self where [T: Float] = by!(mul_add<T, N>);
        fn powf_needs_hip_device(self, _: T) -> Self where [T: Float] = by!(powf<T, N>);
        fn floor_needs_hip_device(self) -> Self where [T: Float] = by!(floor<T, N>);
        fn ceil_needs_hip_device(self) -> Self where [T: Float] = by!(ceil<T, N>);
        fn fract_needs_hip_device(self) -> Self where [T: Float] = by!(fract<T, N>);
        fn recip_needs_hip_device(self) -> Self where [T: Float] = by!(recip<T, N>);
        fn sqrt_needs_hip_device(self) -> Self where [T: Float] = by!(sqrt<T, N>);
        fn exp_needs_hip_device(self) -> Self where [T: Float] = by!(exp<T, N>);
    }
    twins! {
        as Self, ByRef:
        fn to_array_needs_hip_device(&self) -> [T; N] = by!(same<T, N>);
    }
}

/// That of one which never uses SIMD.
pub trait RoundTwin<T: Float, const N: usize>: Value + Sized {
    twins! {
        fn round_needs_hip_device(self) -> Self = by!(round<T, N>);
    }
}

/// Those of one with two components.
pub trait TwoTwins<T: Number, Longer: Value>: Value + Sized {
    twins! {
        fn new_needs_hip_device(_: T, _: T) -> Self = by!(two<T>);
        fn extend_needs_hip_device(self, _: T) -> Longer = by!(extend<T, 2, 3>);
        fn as_vec2_needs_hip_device(self) -> glam::Vec2 = by!(same<T, 2>);
        fn as_dvec2_needs_hip_device(self) -> glam::DVec2 = by!(same<T, 2>);
        fn as_ivec2_needs_hip_device(self) -> glam::IVec2 = by!(same<T, 2>);
        fn as_uvec2_needs_hip_device(self) -> glam::UVec2 = by!(same<T, 2>);
    }
}

/// With three.
pub trait ThreeTwins<T: Number, Shorter: Value, Longer: Value>: Value + Sized {
    twins! {
        fn new_needs_hip_device(_: T, _: T, _: T) -> Self = by!(three<T>);
        fn cross_needs_hip_device(self, _: Self) -> Self = by!(cross<T>);
        fn extend_needs_hip_device(self, _: T) -> Longer = by!(extend<T, 3, 4>);
        fn truncate_needs_hip_device(self) -> Shorter = by!(same<T, 2>);
        fn xy_needs_hip_device(self) -> Shorter = by!(same<T, 2>);
        fn to_vec3_needs_hip_device(self) -> glam::Vec3 = by!(same<T, 3>);
        fn to_vec3a_needs_hip_device(self) -> glam::Vec3A = by!(same<T, 3>);
        fn as_vec3_needs_hip_device(self) -> glam::Vec3 = by!(same<T, 3>);
        fn as_dvec3_needs_hip_device(self) -> glam::DVec3 = by!(same<T, 3>);
        fn as_ivec3_needs_hip_device(self) -> glam::IVec3 = by!(same<T, 3>);
        fn as_uvec3_needs_hip_device(self) -> glam::UVec3 = by!(same<T, 3>);
    }
}

/// With four.
pub trait FourTwins<T: Number, Shorter: Value>: Value + Sized {
    twins! {
        fn new_needs_hip_device(_: T, _: T, _: T, _: T) -> Self = by!(four<T>);
        fn truncate_needs_hip_device(self) -> Shorter = by!(same<T, 3>);
        fn xyz_needs_hip_device(self) -> Shorter = by!(same<T, 3>);
        fn as_vec4_needs_hip_device(self) -> glam::Vec4 = by!(same<T, 4>);
        fn as_dvec4_needs_hip_device(self) -> glam::DVec4 = by!(same<T, 4>);
        fn as_ivec4_needs_hip_device(self) -> glam::IVec4 = by!(same<T, 4>);
        fn as_uvec4_needs_hip_device(self) -> glam::UVec4 = by!(same<T, 4>);
    }
}

/// Those of a quaternion.
pub trait QuaternionTwins<T: Float, Vector: Value>: Value + Sized {
    twins! {
        fn from_xyzw_needs_hip_device(_: T, _: T, _: T, _: T) -> Self = by!(four<T>);
        fn from_axis_angle_needs_hip_device(_: Vector, _: T) -> Self = by!(from_axis_angle<T>);
        fn conjugate_needs_hip_device(self) -> Self = by!(conjugate<T>);
        fn inverse_needs_hip_device(self) -> Self = by!(conjugate<T>);
        fn dot_needs_hip_device(self, _: Self) -> T = by!(dot<T, 4>);
        fn length_needs_hip_device(self) -> T = by!(length<T, 4>);
        fn normalize_needs_hip_device(self) -> Self = by!(normalize<T, 4>);
    }
}

/// Those of every matrix.
pub trait MatrixTwins<T: Float, Column: Value, const N: usize>: Value + Sized {
    twins! {
        as Self, ByRef:
        fn transpose_needs_hip_device(&self) -> Self = by!(transpose<T, N>);
        fn col_needs_hip_device(&self, _: usize) -> Column = by!(column<T, N>);
        fn row_needs_hip_device(&self, _: usize) -> Column = by!(row<T, N>);
    }
}

/// Those of one with two columns.
pub trait TwoColumnTwins<T: Float, Column: Value>: Value + Sized {
    twins! {
        fn from_cols_needs_hip_device(_: Column, _: Column) -> Self = by!(two<[T; 2]>);
    }
    twins! {
        as Self, ByRef:
        fn determinant_needs_hip_device(&self) -> T = by!(area<T>);
        fn inverse_needs_hip_device(&self) -> Self = by!(inverse_in_plane<T>);
    }
}

/// With three.
pub trait ThreeColumnTwins<T: Float, Column: Value>: Value + Sized {
    twins! {
        fn from_cols_needs_hip_device(_: Column, _: Column, _: Column) -> Self = by!(three<[T; 3]>);
    }
    twins! {
        as Self, ByRef:
        fn determinant_needs_hip_device(&self) -> T = by!(volume<T>);
        fn inverse_needs_hip_device(&self) -> Self = by!(inverse_in_space<T>);
    }
}

/// With four.
pub trait FourColumnTwins<T: Float, Point: Value, Column: Value>: Value + Sized {
    twins! {
        fn from_cols_needs_hip_device(_: Column, _: Column, _: Column, _: Column) -> Self = by!(four<[T; 4]>);
    }
    twins! {
        as Self, ByRef:
        fn transform_point3_needs_hip_device(&self, _: Point) -> Point = by!(transform_point<T>);
        fn transform_vector3_needs_hip_device(&self, _: Point) -> Point = by!(transform_vector<T>);
        fn project_point3_needs_hip_device(&self, _: Point) -> Point = by!(project_point<T>);
    }
}

/// Those of an affine map of the plane.
pub trait PlaneMapTwins<T: Float, Point: Value>: Value + Sized {
    twins! {
        as Self, ByRef:
        fn transform_point2_needs_hip_device(&self, _: Point) -> Point = by!(map_point<T, 2>);
        fn transform_vector2_needs_hip_device(&self, _: Point) -> Point = by!(map_vector<T, 2>);
        fn inverse_needs_hip_device(&self) -> Self = by!(undo_in_plane<T>);
    }
}

/// Of space.
pub trait SpaceMapTwins<T: Float, Point: Value>: Value + Sized {
    twins! {
        as Self, ByRef:
        fn transform_point3_needs_hip_device(&self, _: Point) -> Point = by!(map_point<T, 3>);
        fn transform_vector3_needs_hip_device(&self, _: Point) -> Point = by!(map_vector<T, 3>);
        fn inverse_needs_hip_device(&self) -> Self = by!(undo_in_space<T>);
    }
}
