//! HIP's vector types, such as `float4`, with HIP's size and alignment.
//!
//! ```
//! use hipkern::prelude::*;
//! use hipkern::vector::{Float3, Float4};
//!
//! let x = Device::best()?.stream()?.upload(&[1.0f32, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0])?;
//! let points = x.cast::<Float4>()?; // what a kernel takes as `&[Float4]`, or as `const float4*`
//! assert_eq!(points.to_vec()?[1], Float4::new(5.0, 6.0, 7.0, 8.0));
//! assert_eq!((align_of::<Float4>(), align_of::<Float3>()), (16, 4));
//! # Ok::<(), hipkern::Error>(())
//! ```

use half::{bf16, f16};

use super::{DeviceType, Plain, Value};
use crate::abi::{Field, Form, Struct, Ty};

fn vector(name: &'static str, hip_name: &'static str, align: usize, element: Ty, names: &[&'static str]) -> Ty {
    let field = |(index, &name)| Field { name, hip_name: name, offset: index * element.size(), ty: element.clone() };
    let fields = names.iter().enumerate().map(field).collect();
    let size = names.len() * element.size();
    Ty::Struct(Box::new(Struct { name, arguments: Vec::new(), size, align, form: Form::Vector(hip_name), fields }))
}

macro_rules! vectors {
    ($($element:ty: $($name:ident $cpp:literal $align:literal [$($field:ident)+]),+;)+) => {
        /// The type of each.
        pub(super) fn all() -> Vec<Ty> {
            vec![$($($name::__ty(),)+)+]
        }

        $($(
        #[doc = concat!("`", $cpp, "`, aligned to ", $align, " bytes.")]
        ///
        /// The module [`vector`](mod@crate::vector) has an example.
        #[derive(Clone, Copy, Debug, Default, PartialEq)]
        #[repr(C, align($align))]
        pub struct $name {
            $(#[doc = concat!("The `", stringify!($field), "` component.")] pub $field: $element,)+
        }

        impl $name {
            /// Makes a vector from its components.
            #[inline]
            pub const fn new($($field: $element),+) -> Self {
                Self { $($field),+ }
            }
        }

        // SAFETY: the C++ type is the same components in a row, and each program asserts its size.
        unsafe impl DeviceType for $name {}

        impl super::Concrete for $name {}

        impl Value for $name {
            #[inline]
            fn __ty() -> Ty {
                vector(stringify!($name), $cpp, $align, <$element>::__ty(), &[$(stringify!($field)),+])
            }

            #[inline]
            fn __words(vector: &Self, out: &mut dyn FnMut(u128)) {
                Value::__words(&[$(vector.$field),+], out);
            }
        }

        // SAFETY: the components are numbers.
        unsafe impl Plain for $name {}
    )+)+};
}

vectors! {
    i8: Char2 "char2" 2 [x y], Char3 "char3" 1 [x y z], Char4 "char4" 4 [x y z w];
    u8: Uchar2 "uchar2" 2 [x y], Uchar3 "uchar3" 1 [x y z], Uchar4 "uchar4" 4 [x y z w];
    i16: Short2 "short2" 4 [x y], Short3 "short3" 2 [x y z], Short4 "short4" 8 [x y z w];
    u16: Ushort2 "ushort2" 4 [x y], Ushort3 "ushort3" 2 [x y z], Ushort4 "ushort4" 8 [x y z w];
    i32: Int2 "int2" 8 [x y], Int3 "int3" 4 [x y z], Int4 "int4" 16 [x y z w];
    u32: Uint2 "uint2" 8 [x y], Uint3 "uint3" 4 [x y z], Uint4 "uint4" 16 [x y z w];
    i64: Longlong2 "longlong2" 16 [x y], Longlong3 "longlong3" 8 [x y z], Longlong4 "longlong4" 32 [x y z w];
    u64: Ulonglong2 "ulonglong2" 16 [x y], Ulonglong3 "ulonglong3" 8 [x y z], Ulonglong4 "ulonglong4" 32 [x y z w];
    f32: Float2 "float2" 8 [x y], Float3 "float3" 4 [x y z], Float4 "float4" 16 [x y z w];
    f64: Double2 "double2" 16 [x y], Double3 "double3" 8 [x y z], Double4 "double4" 32 [x y z w];
    f16: Half2 "__half2" 4 [x y];
    bf16: Bfloat162 "__hip_bfloat162" 4 [x y];
}
