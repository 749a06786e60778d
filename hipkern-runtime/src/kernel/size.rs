//! Sizes along one, two or three axes.

/// A size along one, two or three axes: an integer, or a tuple or array of two or three.
///
/// The integers are `usize`, `u32`, `u64`, `i32` and `i64`.
///
/// ```
/// use hipkern::prelude::*;
/// use hipkern::{Launch, Size};
///
/// fn in_squares(stream: &Stream, threads: impl Size) -> Launch<'_> {
///     stream.over(threads).block((16, 16))
/// }
///
/// #[hip_kernel]
/// fn label(width: usize, out: &mut [usize]) {
///     let (x, y) = gpu::index_2d();
///     if x < width && y * width + x < out.len() {
///         out[y * width + x] = 10 * y + x;
///     }
/// }
///
/// let stream = Device::best()?.stream()?;
/// let mut out = stream.zeros(6)?;
/// label(in_squares(&stream, [3, 2]), 3, &mut out)?;
/// assert_eq!(out.to_vec()?, [0, 1, 2, 10, 11, 12]);
/// # Ok::<(), hipkern::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a size",
    note = "write `n`, `(x, y)` or `(x, y, z)`, with integers"
)]
pub trait Size: sealed::Size {}

pub(super) mod sealed {
    pub trait Size {
        /// The size along x, y and z, and how many of them were given.
        fn axes(self) -> ([i64; 3], usize);
    }

    pub trait Axis: Copy {
        /// A value that does not fit becomes the largest, which no device allows either.
        fn get(self) -> i64;
    }
}

use sealed::Axis;

macro_rules! axes {
    ($($int:ty),*) => {$(
        impl Axis for $int {
            #[inline]
            fn get(self) -> i64 {
                i64::try_from(self).unwrap_or(i64::MAX)
            }
        }
        sizes!([] $int, |x| [x.get(), 1, 1], 1;);
    )*};
}

macro_rules! sizes {
    ($([$($axis:ident),*] $ty:ty, |$value:pat_param| $axes:expr, $count:literal;)*) => {$(
        impl<$($axis: Axis),*> Size for $ty {}
        impl<$($axis: Axis),*> sealed::Size for $ty {
            #[inline]
            fn axes(self) -> ([i64; 3], usize) {
                let $value = self;
                ($axes, $count)
            }
        }
    )*};
}

// `i32` is what a bare literal is.
axes!(usize, u32, u64, i32, i64);
sizes! {
    [X, Y] (X, Y), |(x, y)| [x.get(), y.get(), 1], 2;
    [X, Y, Z] (X, Y, Z), |(x, y, z)| [x.get(), y.get(), z.get()], 3;
    [X] [X; 2], |[x, y]| [x.get(), y.get(), 1], 2;
    [X] [X; 3], |[x, y, z]| [x.get(), y.get(), z.get()], 3;
}

/// The three axes of `size`, for the macro's `block = ...`.
pub fn axes(size: impl Size) -> [i64; 3] {
    size.axes().0
}
