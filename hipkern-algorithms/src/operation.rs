//! What reductions and scans combine elements with.

use hipkern::prelude::*;

use crate::NEIGHBOURS;

/// An associative operation. Mark its type and its `impl` with `#[hip_device]`.
///
/// ```
/// use hipkern::prelude::*;
/// use hipkern_algorithms::{Operation, reduce};
///
/// #[hip_device]
/// #[derive(Clone, Copy)]
/// struct Xor;
///
/// #[hip_device]
/// impl Operation<u32> for Xor {
///     const IDENTITY: u32 = 0;
///
///     fn combine(a: u32, b: u32) -> u32 {
///         a ^ b
///     }
/// }
///
/// let stream = Device::best()?.stream()?;
/// let mut result = stream.zeros(1)?;
/// reduce(&stream, &stream.upload(&[1, 3, 4])?, Xor, &mut result)?;
/// assert_eq!(result.to_vec()?, [6]);
/// # Ok::<(), hipkern::Error>(())
/// ```
#[hip_device]
#[diagnostic::on_unimplemented(
    message = "`{Self}` is no operation on `{T}`",
    note = "implement `Operation<{T}>` for a unit struct of yours, with `#[hip_device]` on both",
    note = "`Sum` of complex numbers and of vectors needs this crate's feature `num-complex` or `glam`"
)]
pub trait Operation<T: Plain>: gpu::Shuffled {
    /// What changes nothing that it is combined with. It is no starting value: it is combined in any number of times.
    const IDENTITY: T;

    /// Whether its operands may change places, which makes a reduction quicker.
    const COMMUTES: bool = false;

    /// `earlier` stands for elements that lie ahead of those of `later`.
    fn combine(earlier: T, later: T) -> T;
}

/// Addition. Integers wrap. Its identity is 0.
///
/// ```
/// use hipkern::prelude::*;
/// use hipkern_algorithms::{Sum, exclusive_scan};
///
/// let stream = Device::best()?.stream()?;
/// let mut offsets = stream.zeros(3)?;
/// exclusive_scan(&stream, &stream.upload(&[4u32, 1, 2])?, Sum, &mut offsets)?;
/// assert_eq!(offsets.to_vec()?, [0, 4, 5]);
/// # Ok::<(), hipkern::Error>(())
/// ```
#[hip_device]
#[derive(Clone, Copy, Debug)]
pub struct Sum;

/// The lesser, where a number wins over a NaN. Its identity is the type's greatest value, or infinity.
///
/// ```
/// use hipkern::prelude::*;
/// use hipkern_algorithms::{Min, reduce};
///
/// let stream = Device::best()?.stream()?;
/// let mut least = stream.zeros(1)?;
/// reduce(&stream, &stream.upload(&[3.0, f32::NAN, 2.0])?, Min, &mut least)?;
/// assert_eq!(least.to_vec()?, [2.0]);
/// # Ok::<(), hipkern::Error>(())
/// ```
#[hip_device]
#[derive(Clone, Copy, Debug)]
pub struct Min;

/// The greater, likewise.
///
/// [`inclusive_scan`](crate::inclusive_scan) has an example.
#[hip_device]
#[derive(Clone, Copy, Debug)]
pub struct Max;

macro_rules! operations {
    ($($operation:ident, $identity:ident: $($ty:ty),* => |$a:ident, $b:ident| $result:expr;)*) => {$($(
        #[hip_device]
        impl Operation<$ty> for $operation {
            const IDENTITY: $ty = <$ty>::$identity;
            const COMMUTES: bool = true;

            fn combine($a: $ty, $b: $ty) -> $ty {
                $result
            }
        }
    )*)*};
}
operations! {
    Sum, ZERO: u8, u16, u32, u64, usize, i8, i16, i32, i64, isize => |a, b| a.wrapping_add(b);
    Sum, ZERO: f16, bf16, f32, f64 => |a, b| a + b;
    Min, MAX: u8, u16, u32, u64, usize, i8, i16, i32, i64, isize => |a, b| a.min(b);
    Min, INFINITY: f16, bf16, f32, f64 => |a, b| a.min(b);
    Max, MIN: u8, u16, u32, u64, usize, i8, i16, i32, i64, isize => |a, b| a.max(b);
    Max, NEG_INFINITY: f16, bf16, f32, f64 => |a, b| a.max(b);
}
#[cfg(feature = "num-complex")]
operations!(Sum, ZERO: num_complex::Complex32, num_complex::Complex64 => |a, b| a + b;);
#[cfg(feature = "glam")]
operations! {
    Sum, ZERO: glam::Vec2, glam::Vec3, glam::Vec3A, glam::Vec4, glam::DVec2, glam::DVec3, glam::DVec4 => |a, b| a + b;
}

/// The result over the neighbours of each of a thread's turns.
#[hip_device]
pub(crate) fn of_turns<T: Plain, O: Operation<T>, const EACH: usize, const TURNS: usize>(own: [T; EACH]) -> [T; TURNS] {
    std::array::from_fn(|turn| {
        (1..NEIGHBOURS).fold(own[turn * NEIGHBOURS], |all, next| O::combine(all, own[turn * NEIGHBOURS + next]))
    })
}

#[hip_device]
pub(crate) fn turn_by_turn<T: Plain, O: Operation<T>, const TURNS: usize>(
    earlier: [T; TURNS],
    later: [T; TURNS],
) -> [T; TURNS] {
    std::array::from_fn(|turn| O::combine(earlier[turn], later[turn]))
}
