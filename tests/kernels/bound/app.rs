//! The kernels of `tests/kernels/bound/app.cu`, as `hipkern bind` checked them for gfx942.
//!
//! A launch is unsafe: its size and the lengths of its buffers must suit the C++.

#![allow(dead_code, missing_docs)]
#![allow(clippy::doc_lazy_continuation, clippy::missing_safety_doc)]

use hipkern::prelude::*;

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
pub struct Range<T: Plain> {
    pub least: T,
    pub most: T,
}

/// Clamps each element.
///
/// - x: in and out
#[hip_kernel(
    file = "tests/kernels/bound/app.cu",
    name = "demo::clampKernel<{ScalarT}, {STEP}>",
    instances(<f64, 2>, <i32, 1>),
    defines(SCALE = "0.5f"),
)]
pub unsafe fn clamp_kernel<ScalarT: Plain, const STEP: i32>(
    x: &mut [ScalarT],
    in_: Range<ScalarT>,
    n: usize,
);

/// A point, as in `p[i].`
///
/// `<not code>`
#[derive(Clone, Copy, DeviceType)]
#[repr(C, align(16))]
pub struct Particle {
    /// in metres
    pub position: hipkern::vector::Float3,
    #[device_type(name = "invMass")]
    pub inv_mass: f32,
    #[device_type(name = "isAlive")]
    pub is_alive: u8,
    pub id: i32,
}

#[hip_kernel(file = "tests/kernels/bound/app.cu", defines(SCALE = "0.5f"))]
pub unsafe fn drift(all: &mut [Particle], moves: &[u8], by: f16);

#[hip_kernel(
    file = "tests/kernels/bound/app.cu",
    name = "sign<(Mode){MODE}>",
    instances(<0>),
    defines(SCALE = "0.5f"),
)]
pub unsafe fn sign<const MODE: i32>(x: &mut [f32], arg1: i32);

#[hip_kernel(file = "tests/kernels/bound/app.cu", name = "apply<Twice>", defines(SCALE = "0.5f"))]
pub unsafe fn apply_twice(x: &mut [f32]);

#[hip_kernel(
    file = "tests/kernels/bound/app.cu",
    name = "shift<{T}>",
    instances(<i32>),
    defines(SCALE = "0.5f"),
)]
pub unsafe fn shift<T: Plain>(x: &mut [T]);

// `overloaded` is not bound: it is overloaded, or these defines leave it out (the compiler says: reference to overloaded function could not be resolved; did you mean to call it?).

// `with_bits` is not bound: parameter 1 is or holds `Bits`, which has bit fields.

// `with_list` is not bound: parameter 1 leads through pointers to itself, or through more than three.

// `broken` is not bound: `broken` does not compile at tests/kernels/bound/app.cu:40:43: use of undeclared identifier 'no_such_name'.

#[hip_kernel(file = "tests/kernels/bound/app.cu", defines(SCALE = "0.5f"))]
pub unsafe fn clear_double(x: &mut [f64]);
