//! What can be sorted by.

use hipkern::prelude::*;

/// What can be sorted by: the integers, and the floats in the order of `total_cmp`.
///
/// For another order, implement it on a wrapper, and mark the `impl` with `#[hip_device]`:
///
/// ```
/// use hipkern::prelude::*;
/// use hipkern_algorithms::{Key, sort};
///
/// #[derive(Clone, Copy, DeviceType)]
/// #[repr(C)]
/// struct Falling(u8);
///
/// #[hip_device]
/// impl Key for Falling {
///     const BYTES: usize = 1;
///
///     fn ordinal(self) -> u64 {
///         !self.0 as u64
///     }
/// }
///
/// let stream = Device::best()?.stream()?;
/// let mut keys = stream.upload(&[1, 3, 2].map(Falling))?;
/// sort(&stream, &mut keys)?;
/// assert_eq!(keys.cast::<u8>()?.to_vec()?, [3, 2, 1]);
/// # Ok::<(), hipkern::Error>(())
/// ```
#[hip_device]
pub trait Key: Plain {
    /// How many of the low bytes of [`ordinal`](Self::ordinal) count, from 1 to 8. Each takes a pass.
    const BYTES: usize;

    /// A number that rises as the keys do.
    fn ordinal(self) -> u64;
}

macro_rules! keys {
    ($($($ty:ty)* => |$own:ident| $ordinal:expr;)*) => {$($(
        #[hip_device]
        #[allow(clippy::unnecessary_cast)]
        impl Key for $ty {
            const BYTES: usize = size_of::<$ty>();

            fn ordinal(self) -> u64 {
                let $own = self;
                $ordinal
            }
        }
    )*)*};
}
keys! {
    u8 u16 u32 u64 usize => |own| own as u64;
    i8 => |own| (own as u8 ^ 1 << 7) as u64;
    i16 => |own| (own as u16 ^ 1 << 15) as u64;
    i32 => |own| (own as u32 ^ 1 << 31) as u64;
    i64 isize => |own| own as u64 ^ 1 << 63;
    f16 bf16 => |own| (own.to_bits() ^ ((own.to_bits() as i16 >> 15) as u16 | 1 << 15)) as u64;
    f32 => |own| (own.to_bits() ^ ((own.to_bits() as i32 >> 31) as u32 | 1 << 31)) as u64;
    f64 => |own| own.to_bits() ^ ((own.to_bits() as i64 >> 63) as u64 | 1 << 63);
}

/// The byte of `key` that `pass` sorts by.
#[hip_device]
pub(super) fn digit<K: Key>(key: K, pass: u32) -> u8 {
    let ordinal = Key::ordinal(key);
    if K::BYTES <= 4 { (ordinal as u32).wrapping_shr(8 * pass) as u8 } else { ordinal.wrapping_shr(8 * pass) as u8 }
}
