//! ndarray's arrays, and bytemuck's types.

use hipkern::Opaque;
use hipkern::prelude::*;
use ndarray::{Array, Array2, s};

use crate::support::{Outcome, POISON, Trial, device_tests, integers};

pub fn tests() -> impl Iterator<Item = Trial> {
    device_tests![|id| id != "cpu:wave64" => arrays_of_any_layout, opaque_values]
}

#[hip_kernel(elementwise)]
fn difference(a: &u32, b: &u32, out: &mut u32) {
    *out = a.wrapping_sub(*b);
}

fn arrays_of_any_layout(stream: &Stream) -> Outcome {
    let whole = Array::from_shape_vec([5, 7, 9], integers(1, 315)).unwrap();
    let a = whole.slice(s![..;-1, 1..;2, ..]).permuted_axes([2, 0, 1]);
    let row = whole.slice(s![0, 0, ..3]);
    let mut out = stream.upload_array(&Array::from_elem(a.dim(), POISON))?;
    let rows = stream.upload_array(&row)?;
    let rows = rows.tensor().broadcast(out.shape())?;
    difference(stream, &stream.upload_array(&a)?.tensor(), &rows, &mut out.tensor_mut()?)?;
    let expected = Array::from_shape_fn(a.dim(), |at| a[at].wrapping_sub(row[at.2]));
    assert_eq!(out.tensor().to_array()?, expected);
    let part = out.tensor().slice(0, 2..8)?.slice(2, 1..2)?.transpose(0, 1).to_array()?;
    assert_eq!(part, expected.slice(s![2..8, .., 1..2]).permuted_axes([1, 0, 2]));
    assert!(part.is_standard_layout());
    assert_eq!(rows.to_array()?, row.broadcast(a.dim()).unwrap());
    assert_eq!(stream.upload_array(&Array2::<u32>::zeros([0, 4]))?.tensor().to_array()?.dim(), (0, 4));
    Ok(())
}

/// As another crate would have it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C, align(16))]
struct Vertex([u32; 12]);
// SAFETY: it is 48 bytes of integers.
unsafe impl bytemuck::Zeroable for Vertex {}
// SAFETY: likewise.
unsafe impl bytemuck::Pod for Vertex {}

#[hip_kernel]
fn shift<T: Plain>(first: T, from: &[T], to: &mut [T]) {
    let i = gpu::index();
    if i < to.len() {
        to[i] = if i == 0 { first } else { from[i - 1] };
    }
}

fn shifts<T: bytemuck::Pod + PartialEq + Send + Sync>(stream: &Stream, values: &[T]) -> Outcome {
    let mut to = stream.upload(&vec![Opaque::new(values[1]); values.len()])?;
    let from = stream.upload(Opaque::slice(&values[1..]))?;
    shift(stream.over(values.len()), Opaque::new(values[0]), &from, &mut to)?;
    assert!(Opaque::unwrap_vec(to.to_vec()?) == values);
    Ok(())
}

fn opaque_values(stream: &Stream) -> Outcome {
    let words = integers(2, 12 * 257);
    shifts(stream, &Vec::from_iter(words.as_chunks().0.iter().copied().map(Vertex)))?;
    shifts::<[u8; 3]>(stream, bytemuck::cast_slice(&words))
}
