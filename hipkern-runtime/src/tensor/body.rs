//! Tensors in a Rust body. There each is a struct of a slice, a shape and strides.

use std::ops::{Index, IndexMut};

use super::{Tensor, TensorMut};
use crate::abi::{Record, Shape, Ty};
use crate::rust::function::Callee;
use crate::rust::resolve::library::tensors;
use crate::rust::rivals::{ByMut, ByRef, Taking};
use crate::rust::traits::Indexed;
use crate::types::{Concrete, Value};

#[track_caller]
fn only_on_device() -> ! {
    panic!("only a kernel can reach a tensor's elements; on the host, call `to_vec` on its buffer")
}

macro_rules! in_bodies {
    ($($name:ident: $data:ty),*) => {$(
        impl<T: Value, const N: usize> Concrete for $name<'_, T, N> {}

        impl<T: Value, const N: usize> Value for $name<'_, T, N> {
            fn __ty() -> Ty {
                let sizes = <[usize; N]>::__ty;
                let fields = vec![("data", <$data>::__ty()), ("shape", sizes()), ("strides", sizes())];
                Record::new(stringify!($name), Shape::Struct, fields).into()
            }
        }

        in_bodies!(@index [const N: usize] $name<'_, T, N>, [usize; N]);
        in_bodies!(@index [] $name<'_, T, 1>, usize);

        impl<T: Value, const N: usize> $name<'_, T, N> {
            twins! {
                as Self, ByRef:
                pub fn shape_needs_hip_device(&self) -> [usize; N] = tensors::SHAPE;
                pub fn strides_needs_hip_device(&self) -> [usize; N] = tensors::STRIDES;
                pub fn len_needs_hip_device(&self) -> usize = tensors::LEN;
                pub fn is_empty_needs_hip_device(&self) -> bool = tensors::IS_EMPTY;
            }
        }

        impl<T: Value> $name<'_, T, 2> {
            /// In a Rust body: the elements at `index` along the first axis. The thread fails unless they lie side by side.
            #[track_caller]
            #[allow(unused_variables)]
            pub fn row(&self, index: usize) -> &[T] {
                only_on_device()
            }

            twins! {
                as Self, ByRef:
                pub fn row_needs_hip_device(&self, _: usize) -> &[T] = tensors::ROW;
            }
        }
    )*};
    (@index [$($generics:tt)*] $tensor:ty, $index:ty) => {
        impl<T, $($generics)*> Index<$index> for $tensor {
            type Output = T;

            #[track_caller]
            fn index(&self, _: $index) -> &T {
                only_on_device()
            }
        }

        impl<T, $($generics)*> Indexed<$index> for $tensor {
            type Output = T;

            fn callee() -> Callee {
                tensors::ELEMENT.into_callee(Ty::Inferred, Taking::Itself)
            }
        }
    };
}
in_bodies!(Tensor: &[T], TensorMut: &mut [T]);

macro_rules! parts {
    ($($axes:literal => $fewer:literal),*) => {$(
        impl<'a, T: Value> Tensor<'a, T, $axes> {
            /// In a Rust body: the part at `index` along the first axis, without that axis. The thread fails if there is none.
            #[track_caller]
            #[allow(unused_variables)]
            pub fn at(&self, index: usize) -> Tensor<'a, T, $fewer> {
                only_on_device()
            }

            twins! {
                as Self, ByRef:
                pub fn at_needs_hip_device(&self, _: usize) -> Tensor<'a, T, $fewer> = tensors::AT;
            }
        }

        impl<T: Value> TensorMut<'_, T, $axes> {
            /// As [`Tensor::at`], for writing.
            #[track_caller]
            #[allow(unused_variables)]
            pub fn at_mut(&mut self, index: usize) -> TensorMut<'_, T, $fewer> {
                only_on_device()
            }

            twins! {
                as Self, ByMut:
                pub fn at_mut_needs_hip_device(&mut self, _: usize) -> TensorMut<'_, T, $fewer> = tensors::AT;
            }
        }
    )*};
}
parts!(2 => 1, 3 => 2, 4 => 3, 5 => 4, 6 => 5);

impl<T, I, const N: usize> IndexMut<I> for TensorMut<'_, T, N>
where
    Self: Index<I, Output = T>,
{
    #[track_caller]
    fn index_mut(&mut self, _: I) -> &mut T {
        only_on_device()
    }
}

impl<T: Value> TensorMut<'_, T, 2> {
    /// As [`row`](Self::row), for writing.
    #[track_caller]
    #[allow(unused_variables)]
    pub fn row_mut(&mut self, index: usize) -> &mut [T] {
        only_on_device()
    }

    twins! {
        as Self, ByMut:
        pub fn row_mut_needs_hip_device(&mut self, _: usize) -> &mut [T] = tensors::ROW;
    }
}
