//! The arguments of a launch.

use std::ffi::c_void;
use std::marker::PhantomData;

use super::access::{Access, Mode};
use super::{AsDevicePtr, AsDevicePtrMut, DeviceSlice, DeviceSliceMut, Region};
use crate::error::{Result, bail};

/// One argument of a launch.
#[derive(Clone, Copy)]
pub struct Arg<'a> {
    /// Null for memory.
    pub(super) value: *const c_void,
    pub(super) address: u64,
    /// The elements of memory, or the axes of a tensor's shape or strides.
    pub(super) len: usize,
    pub(super) region: Option<Region<'a>>,
    pub(super) write: bool,
    borrow: PhantomData<&'a ()>,
}

#[expect(missing_docs, reason = "each is named for the parameter that it serves")]
impl<'a> Arg<'a> {
    #[inline]
    pub fn value<T>(value: &'a T) -> Self {
        Self { value: std::ptr::from_ref(value).cast(), ..Self::memory((0, None), false) }
    }

    #[inline]
    pub fn slice<T>(slice: &'a (impl DeviceSlice<T> + ?Sized)) -> Self {
        Self::memory((slice.region().address, Some(slice.region())), false)
    }

    #[inline]
    pub fn slice_mut<T>(slice: &'a mut (impl DeviceSliceMut<T> + ?Sized)) -> Self {
        Self { write: true, ..Self::slice(slice) }
    }

    #[inline]
    pub fn optional<T>(slice: Option<&'a (dyn DeviceSlice<T> + '_)>) -> Self {
        slice.map_or(Self::memory((0, None), false), Self::slice)
    }

    #[inline]
    pub fn optional_mut<T>(slice: Option<&'a mut (dyn DeviceSliceMut<T> + '_)>) -> Self {
        slice.map_or(Self::memory((0, None), true), Self::slice_mut)
    }

    #[inline]
    pub fn pointer<T>(pointer: &'a impl AsDevicePtr<T>) -> Self {
        Self::memory(pointer.target(), false)
    }

    #[inline]
    pub fn pointer_mut<T>(pointer: &'a mut impl AsDevicePtrMut<T>) -> Self {
        Self { write: true, ..Self::pointer(pointer) }
    }

    /// It, for the parameter `name`, which is a reference to one element.
    #[inline]
    pub fn one(self, name: &str) -> Result<Self> {
        if self.len != 1 {
            bail!(InvalidInput, "`{name}` refers to one value, and was given {}; pass a view such as `..1`", self.len);
        }
        Ok(self)
    }

    #[inline]
    fn memory((address, region): (u64, Option<Region<'a>>), write: bool) -> Self {
        let len = region.map_or(0, |region| region.len);
        Self { value: std::ptr::null(), address, len, region, write, borrow: PhantomData }
    }
}

impl<'a> Arg<'a> {
    #[inline]
    pub(crate) fn region(region: Region<'a>, write: bool) -> Self {
        Self::memory((region.address, Some(region)), write)
    }

    /// The shape or the strides of a tensor.
    #[inline]
    pub(crate) fn axes<const N: usize>(sizes: &'a [usize; N]) -> Self {
        Self { len: N, ..Self::value(sizes) }
    }

    /// What says how much work it makes: the length of memory, or a tensor's shape or strides.
    #[inline]
    pub(crate) fn sizes(&self) -> &[usize] {
        match self.value.is_null() {
            true => std::slice::from_ref(&self.len),
            false if self.len == 0 => &[],
            // SAFETY: of values, only `axes` has a length, and that borrows so many.
            false => unsafe { std::slice::from_raw_parts(self.value.cast(), self.len) },
        }
    }

    /// That of memory, and else 0.
    #[inline]
    pub(crate) fn address(&self) -> u64 {
        self.address
    }

    #[inline]
    pub(super) fn access(&self) -> Option<Access<'a>> {
        Some(self.region?.access(if self.write { Mode::Update } else { Mode::Read }))
    }

    /// Whether it points to memory that hipkern does not track.
    #[inline]
    pub(super) fn is_untracked(&self) -> bool {
        self.region.is_none() && self.address != 0
    }
}
