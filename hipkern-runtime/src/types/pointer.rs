//! Addresses in device memory.

use std::fmt;
use std::marker::PhantomData;

use super::{DeviceType, Plain};

/// An address in device memory that hipkern does not track.
///
/// It serves as a pointer argument, as a field of a struct, and to exchange memory with other
/// libraries. It keeps nothing alive and orders nothing: whoever launches an `unsafe` kernel with
/// it answers for that.
///
/// ```
/// use hipkern::prelude::*;
///
/// #[hip_kernel]
/// unsafe fn assign(from: *const u32, to: *mut u32) {
///     hip!("*to = *from;")
/// }
///
/// let stream = Device::best()?.stream()?;
/// let seven = stream.upload(&[7])?;
/// let mut x = stream.zeros(3)?;
/// let mut last: DevicePtr<u32> = x.as_mut_ptr_on(&stream)?.offset(2);
/// // SAFETY: `last` is inside `x`, which was just lent to this stream.
/// unsafe { assign(stream.grid(1).block(1), &seven, &mut last)? };
/// assert_eq!(x.to_vec()?, [0, 0, 7]);
/// # Ok::<(), hipkern::Error>(())
/// ```
#[derive(PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct DevicePtr<T> {
    address: u64,
    element: PhantomData<fn() -> T>,
}

impl<T> DevicePtr<T> {
    /// The null pointer.
    pub const NULL: Self = Self::new(0);

    /// Wraps an address, such as a `CUdeviceptr`.
    pub const fn new(address: u64) -> Self {
        Self { address, element: PhantomData }
    }

    /// The address.
    pub const fn address(self) -> u64 {
        self.address
    }

    /// The address as C libraries such as rocBLAS take it. The host must not dereference it.
    pub const fn as_raw(self) -> *mut T {
        self.address as *mut T
    }

    /// The address `count` elements further on.
    pub const fn offset(self, count: i64) -> Self {
        Self::new(self.address.wrapping_add_signed(count.wrapping_mul(size_of::<T>() as i64)))
    }
}

impl<T> Clone for DevicePtr<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for DevicePtr<T> {}

impl<T> From<*mut T> for DevicePtr<T> {
    fn from(pointer: *mut T) -> Self {
        Self::new(pointer as u64)
    }
}

impl<T> fmt::Debug for DevicePtr<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "DevicePtr({:#x})", self.address)
    }
}

// SAFETY: it is a `u64`, and pointers have 64 bits on every device.
unsafe impl<T: Plain> DeviceType for DevicePtr<T> {}

// SAFETY: any address is a valid value; only `unsafe` code uses it.
unsafe impl<T: Plain> Plain for DevicePtr<T> {}
