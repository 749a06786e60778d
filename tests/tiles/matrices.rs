//! Matrices on the host and on the device, in every way that they can lie.

use std::fmt::Debug;

use hipkern::fp8::{E4M3, E4M3Fnuz, E5M2, E5M2Fnuz};
use hipkern::gpu::{Tensor, TensorMut};
use hipkern::prelude::*;
use hipkern::{Plain, Result};

use crate::support::rng;

pub trait Element: Plain + Debug {
    /// What lies between a matrix's elements, and in its outputs at first. It would spoil any sum.
    fn poison() -> Self;
    fn of(value: f64) -> Self;
    fn value(self) -> f64;
}

macro_rules! elements {
    ($($ty:ty: $poison:expr, $of:expr, $value:expr;)*) => {$(
        impl Element for $ty {
            fn poison() -> Self {
                $poison
            }
            fn of(value: f64) -> Self {
                $of(value as f32)
            }
            fn value(self) -> f64 {
                $value(self).into()
            }
        }
    )*};
}
elements! {
    f32: -7777.0, |x| x, |x| x;
    f16: f16::from_f32(-7777.0), f16::from_f32, f16::to_f32;
    bf16: bf16::from_f32(-7777.0), bf16::from_f32, bf16::to_f32;
    i8: -77, |x| x as i8, |x| x;
    i32: -77_777_777, |x| x as i32, |x| x;
    E4M3: E4M3::from_f32(-200.0), E4M3::from_f32, E4M3::to_f32;
    E5M2: E5M2::from_f32(-200.0), E5M2::from_f32, E5M2::to_f32;
    E4M3Fnuz: E4M3Fnuz::from_f32(-200.0), E4M3Fnuz::from_f32, E4M3Fnuz::to_f32;
    E5M2Fnuz: E5M2Fnuz::from_f32(-200.0), E5M2Fnuz::from_f32, E5M2Fnuz::to_f32;
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lying {
    /// Each row starts at a multiple of 16 bytes, and has room behind it.
    Rows,
    Columns,
    /// By rows, from an odd address on.
    Odd,
    /// Neither stride is 1, and that of the rows is the lesser.
    Apart,
}

/// `values` are by rows.
pub struct Matrix<T: Plain> {
    pub shape: [usize; 2],
    pub values: Vec<f64>,
    strides: [usize; 2],
    first: usize,
    buffer: Buffer<T>,
}

impl<T: Element> Matrix<T> {
    pub fn new(stream: &Stream, shape: [usize; 2], lying: Lying, mut element: impl FnMut() -> T) -> Result<Self> {
        let [rows, columns] = shape;
        let (first, strides) = match lying {
            Lying::Rows => (0, [columns.next_multiple_of(16) + 16, 1]),
            Lying::Columns => (0, [1, rows.next_multiple_of(16) + 16]),
            Lying::Odd => (1, [columns + 1, 1]),
            Lying::Apart => (0, [2, 2 * rows + 1]),
        };
        let mut all = vec![T::poison(); first + (rows + 1) * strides[0] + (columns + 1) * strides[1]];
        let mut values = Vec::new();
        for at in 0..rows * columns {
            let own = element();
            all[first + at / columns * strides[0] + at % columns * strides[1]] = own;
            values.push(own.value());
        }
        Ok(Self { shape, values, strides, first, buffer: stream.upload(&all)? })
    }

    /// With whole numbers from -4 to 4, which every type holds and whose sums are exact.
    pub fn random(stream: &Stream, shape: [usize; 2], lying: Lying, seed: usize) -> Result<Self> {
        let mut rng = rng(seed);
        Self::new(stream, shape, lying, || T::of(rng.i8(-4..=4).into()))
    }

    pub fn poisoned(stream: &Stream, shape: [usize; 2], lying: Lying) -> Result<Self> {
        Self::new(stream, shape, lying, T::poison)
    }

    /// Zero beyond its edges.
    pub fn at(&self, row: usize, column: usize) -> f64 {
        if row < self.shape[0] && column < self.shape[1] { self.values[row * self.shape[1] + column] } else { 0.0 }
    }

    pub fn times<U: Element>(&self, other: &Matrix<U>, row: usize, column: usize) -> f64 {
        (0..self.shape[1]).map(|k| self.at(row, k) * other.at(k, column)).sum()
    }

    pub fn tensor(&self) -> Tensor<'_, T, 2> {
        self.buffer.view(self.first..).unwrap().tensor_strided(self.shape, self.strides).unwrap()
    }

    /// What `launch` gives for it as a tensor.
    pub fn written<R>(&mut self, launch: impl FnOnce(TensorMut<T, 2>) -> Result<R>) -> Result<R> {
        launch(self.buffer.view_mut(self.first..)?.tensor_strided_mut(self.shape, self.strides)?)
    }

    /// Its elements must be what `expected` gives for their rows and columns, and all between them untouched.
    #[track_caller]
    pub fn is(&self, what: impl Debug, expected: impl Fn(usize, usize) -> f64) -> Result<()> {
        let mut all = self.buffer.to_vec()?;
        let [rows, columns] = self.shape;
        for (row, column) in (0..rows * columns).map(|at| (at / columns, at % columns)) {
            let at = self.first + row * self.strides[0] + column * self.strides[1];
            let found = std::mem::replace(&mut all[at], T::poison()).value();
            assert_eq!(found, T::of(expected(row, column)).value(), "at [{row}, {column}] of {what:?}");
        }
        assert!(all.iter().all(|other| other.value() == T::poison().value()), "{what:?} wrote beside its matrix");
        Ok(())
    }
}
