//! Any `bytemuck::Pod` type, as bytes.

use bytemuck::{Pod, TransparentWrapper, Zeroable};

use super::{Concrete, DeviceType, Plain, Value};
use crate::abi::{Field, Form, Scalar, Struct, Ty};
use crate::rust::parts::Cloned;

/// A `bytemuck::Pod` value, for buffers and arguments. It needs the feature `bytemuck`.
///
/// The device knows its size and alignment, and not its fields. So kernels can move it, and read it through a `cast`.
/// For a type of your own, derive [`DeviceType`] instead.
///
/// ```
/// use hipkern::prelude::*;
/// use hipkern::Opaque;
/// use std::num::Wrapping;
///
/// let stream = Device::best()?.stream()?;
/// let mut numbers = stream.upload(Opaque::slice(&[Wrapping(1u32), Wrapping(2)]))?;
/// stream.fill(&mut numbers.cast_mut::<u32>()?.view_mut(1..)?, 7)?;
/// assert_eq!(Opaque::unwrap_vec(numbers.to_vec()?), [Wrapping(1), Wrapping(7)]);
/// # Ok::<(), hipkern::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(transparent)]
pub struct Opaque<T>(T);

impl<T: Pod> Opaque<T> {
    /// Wraps `value`.
    pub const fn new(value: T) -> Self {
        Self(value)
    }

    /// The value.
    pub const fn get(self) -> T {
        self.0
    }

    /// The same memory, to upload.
    pub fn slice(values: &[T]) -> &[Self] {
        Self::wrap_slice(values)
    }

    /// The same memory, to download to.
    pub fn slice_mut(values: &mut [T]) -> &mut [Self] {
        Self::wrap_slice_mut(values)
    }

    /// The values of a download, with no copy.
    pub fn unwrap_vec(values: Vec<Self>) -> Vec<T> {
        bytemuck::cast_vec(values)
    }
}

// SAFETY: it is `repr(transparent)`, and has no rule of its own.
unsafe impl<T> TransparentWrapper<T> for Opaque<T> {}
// SAFETY: likewise.
unsafe impl<T: Pod> Zeroable for Opaque<T> {}
// SAFETY: likewise.
unsafe impl<T: Pod> Pod for Opaque<T> {}

impl<T: Pod> Opaque<T> {
    /// The device copies it in words of so many bytes.
    const WORD: usize = if align_of::<T>() < 8 { align_of::<T>() } else { 8 };
}

impl<T: Pod> Value for Opaque<T> {
    fn __ty() -> Ty {
        let size = size_of::<T>();
        let align = align_of::<T>();
        let word = [Scalar::U8, Scalar::U16, Scalar::U32, Scalar::U64][Self::WORD.ilog2() as usize];
        let ty = Ty::Array(Box::new(Ty::Scalar(word)), size / Self::WORD);
        let fields = vec![Field { name: "words", hip_name: "words", offset: 0, ty }];
        let arguments = vec![size.to_string(), align.to_string()];
        Ty::Struct(Box::new(Struct { name: "Opaque", arguments, size, align, form: Form::Declared, fields }))
    }

    fn __words(value: &Self, out: &mut dyn FnMut(u128)) {
        let number = |bytes: &[u8]| bytes.iter().rfold(0, |all, byte| all << 8 | u128::from(*byte));
        bytemuck::bytes_of(value).chunks(Self::WORD).map(number).for_each(out);
    }
}

// SAFETY: the C++ type is as many bytes, and as aligned. A `Pod` has no padding.
unsafe impl<T: Pod + Send + Sync> DeviceType for Opaque<T> {}
// SAFETY: any bytes are a `Pod`.
unsafe impl<T: Pod + Send + Sync> Plain for Opaque<T> {}

impl<T> Concrete for Opaque<T> {}
impl<T> Cloned for Opaque<T> {}
