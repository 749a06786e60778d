//! Tensors: their views on the host, and their elements in Rust and `hip!` bodies.

use hipkern::ErrorKind::{Fault, InvalidInput};
use hipkern::inspect::Emit;
use hipkern::prelude::*;

use crate::support::{Outcome, POISON, Trial, device_tests, fails, integers, rng, target, tests};

pub fn tests() -> impl Iterator<Item = Trial> {
    device_tests![views, stencil, shared_elements, rows, bad_shapes, bad_indices, across_streams, a_type_of_that_name]
        .chain(device_tests![ragged_rows])
        .chain(tests![Nothing: only_shared_elements_are_atomic])
        .chain(tests![Hiprtc: a_proved_stencil_has_no_checks])
}

/// A view of a buffer, as a list of the elements that it should have.
pub struct Model<const N: usize> {
    pub whole: [usize; N],
    pub start: [usize; N],
    pub size: [usize; N],
    pub swap: [usize; 2],
}

impl<const N: usize> Model<N> {
    /// One that ends up with `shape`.
    pub fn random(rng: &mut fastrand::Rng, shape: [usize; N]) -> Self {
        let swap = if rng.bool() { [0, 0] } else { [rng.usize(..N), rng.usize(..N)] };
        let mut size = shape;
        size.swap(swap[0], swap[1]);
        let most = if rng.bool() { 0 } else { 2 };
        let start = size.map(|_| rng.usize(0..=most));
        Self { whole: std::array::from_fn(|axis| start[axis] + size[axis] + rng.usize(0..=most)), start, size, swap }
    }

    pub fn len(&self) -> usize {
        self.whole.iter().product()
    }

    /// Where each of its elements is in the buffer.
    pub fn places(&self) -> Vec<usize> {
        let mut shape = self.size;
        shape.swap(self.swap[0], self.swap[1]);
        let place = |mut number: usize| {
            let mut index = [0; N];
            for axis in (0..N).rev() {
                index[axis] = number % shape[axis];
                number /= shape[axis];
            }
            index.swap(self.swap[0], self.swap[1]);
            (0..N).fold(0, |place, axis| place * self.whole[axis] + self.start[axis] + index[axis])
        };
        (0..shape.iter().product()).map(place).collect()
    }

    pub fn of<'a, T: Plain>(&self, buffer: &'a Buffer<T>) -> hipkern::Result<gpu::Tensor<'a, T, N>> {
        let part =
            |all: gpu::Tensor<'a, T, N>, axis| all.slice(axis, self.start[axis]..self.start[axis] + self.size[axis]);
        Ok((0..N).try_fold(buffer.tensor(self.whole)?, part)?.transpose(self.swap[0], self.swap[1]))
    }

    pub fn of_mut<'a, T: Plain>(&self, buffer: &'a mut Buffer<T>) -> hipkern::Result<gpu::TensorMut<'a, T, N>> {
        let part =
            |all: gpu::TensorMut<'a, T, N>, axis| all.slice(axis, self.start[axis]..self.start[axis] + self.size[axis]);
        Ok((0..N).try_fold(buffer.tensor_mut(self.whole)?, part)?.transpose(self.swap[0], self.swap[1]))
    }
}

#[hip_device]
fn place_of<const N: usize>(mut number: usize, shape: [usize; N]) -> [usize; N] {
    let mut index = [0; N];
    for axis in (0..N).rev() {
        index[axis] = number % shape[axis];
        number /= shape[axis];
    }
    index
}

#[hip_device]
fn put<const N: usize>(to: &mut gpu::TensorMut<u32, N>, index: [usize; N], value: u32) {
    to[index] = value;
}

#[hip_kernel]
fn copy<const N: usize>(from: gpu::Tensor<u32, N>, mut to: gpu::TensorMut<u32, N>) {
    for number in gpu::grid_stride(to.len()) {
        let index = place_of(number, to.shape());
        put(&mut to, index, from[index]);
    }
}

#[hip_kernel]
unsafe fn copy_in_hip(from: gpu::Tensor<u32, 3>, to: gpu::TensorMut<u32, 3>) {
    hip!(
        r#"
        for (size_t z = 0; z < to.shape(0); z++)
            for (int y = 0; y < to.shape(1); y++)
                for (unsigned x = threadIdx.x; x < to.shape(2); x += blockDim.x)
                    to(z, y, x) = x % 2 ? from(z, y, x) : from.data()[z * from.stride(0) + y * from.stride(1) + x * from.stride(2)];
    "#
    )
}

type Copy<const N: usize> = fn(&Stream, gpu::Tensor<u32, N>, gpu::TensorMut<u32, N>) -> hipkern::Result<()>;

fn copies<const N: usize>(stream: &Stream, longest: usize, run: Copy<N>) -> Outcome {
    for seed in 0..12 {
        let rng = &mut rng(seed);
        let shape = [0; N].map(|_| rng.usize(usize::from(seed > 1)..=longest));
        let [source, dest] = [0; 2].map(|_| Model::random(rng, shape));
        let values = integers(seed, source.len());
        let mut expected = vec![POISON; dest.len()];
        let mut to = stream.upload(&expected)?;
        run(stream, source.of(&stream.upload(&values)?)?, dest.of_mut(&mut to)?)?;
        source.places().into_iter().zip(dest.places()).for_each(|(from, to)| expected[to] = values[from]);
        assert_eq!(to.to_vec()?, expected, "{shape:?}");
    }
    Ok(())
}

fn views(stream: &Stream) -> Outcome {
    copies::<6>(stream, 2, |stream, from, to| copy(stream.over(64), from, to))?;
    // SAFETY: both tensors have one shape.
    copies::<3>(stream, 7, |stream, from, to| unsafe { copy_in_hip(stream.grid(1).block(4), from, to) })
}

#[hip_kernel(block = (32, 8))]
fn laplace(u: gpu::Tensor<f32, 2>, mut out: gpu::TensorMut<f32, 2>) {
    let ((x, y), [height, width]) = (gpu::index_2d(), u.shape());
    if x == 0 || y == 0 || x + 1 >= width || y + 1 >= height {
        return;
    }
    out[[y, x]] = u[[y - 1, x]] + u[[y + 1, x]] + u[[y, x - 1]] + u[[y, x + 1]] - 4.0 * u[[y, x]];
}

fn stencil(stream: &Stream) -> Outcome {
    let [h, w] = [11, 37];
    let values = Vec::from_iter(integers(1, h * w).iter().map(|value| (value % 100) as f32));
    let u = stream.upload(&values)?;
    let mut out = stream.upload(&vec![-1.0; h * w])?;
    let graph = stream
        .capture(|stream| laplace(stream.over((h, w)), u.tensor([h, w])?.transpose(0, 1), out.tensor_mut([w, h])?))?;
    stream.replay(&graph)?;
    let expected = |i: usize| match (i % h, i / h) {
        (y @ 1..10, x @ 1..36) => {
            let at = y * w + x;
            values[at - w] + values[at + w] + values[at - 1] + values[at + 1] - 4.0 * values[at]
        }
        _ => -1.0,
    };
    assert_eq!(out.to_vec()?, Vec::from_iter((0..h * w).map(expected)));
    Ok(())
}

fn a_proved_stencil_has_no_checks() -> Outcome {
    let source = laplace::kernel().emit(&target("gfx90a"), Emit::Source)?;
    let (checked, proved) = source.split_once("laplace_kernel_proved(").unwrap();
    assert!(checked.contains("{sink,") && !proved.contains("{sink,") && proved.contains("short_offset"), "{source}");
    Ok(())
}

#[hip_kernel]
fn margins(
    all: gpu::Tensor<u32, 2>,
    mut own: gpu::TensorMut<u32, 2>,
    mut rows: gpu::TensorMut<u32, 1>,
    mut columns: gpu::TensorMut<u32, 2>,
) {
    let ((x, y), [height, width]) = (gpu::index_2d(), all.shape());
    if x < width && y < height && !all.is_empty() {
        own[[y, x]] += all[[y, x]] + all.strides()[0] as u32;
        rows[y] += all[[y, x]];
        columns[[0, x]] = columns[[0, x]].max(all[[y, x]]);
    }
}

fn shared_elements(stream: &Stream) -> Outcome {
    let line = stream.upload(&Vec::from_iter(0..40u32))?;
    let [mut own, mut rows, mut columns] = [stream.zeros(360)?, stream.zeros(9)?, stream.zeros(40)?];
    let all = line.tensor([40])?.broadcast([9, 40])?;
    margins(stream.over((40, 9)), all, own.tensor_mut([9, 40])?, rows.tensor_mut([9])?, columns.tensor_mut([1, 40])?)?;
    assert_eq!(own.to_vec()?, line.to_vec()?.repeat(9));
    assert_eq!((rows.to_vec()?, columns.to_vec()?), (vec![780; 9], line.to_vec()?));
    Ok(())
}

fn only_shared_elements_are_atomic() -> Outcome {
    let lines = Vec::from_iter(include_str!("tensors.rs").lines());
    let atomics = margins::kernel().atomic_assignments(&target("cpu"))?;
    let found = Vec::from_iter(atomics.iter().map(|at| lines[at.line as usize - 1].trim().split('[').next().unwrap()));
    assert_eq!(found, ["rows", "columns"]);
    Ok(())
}

#[hip_kernel]
fn add_reversed(from: gpu::Tensor<u32, 2>, mut to: gpu::TensorMut<u32, 2>) {
    for (to, from) in to.row_mut(gpu::index()).iter_mut().zip(from.row(gpu::index()).iter().rev()) {
        *to += from;
    }
}

/// Adds each element's index, and how many are padding.
#[hip_kernel]
fn number_rows<const N: usize>(from: gpu::Tensor<u16, 2>, mut to: gpu::TensorMut<u32, 2>) {
    let row = gpu::block_idx().x;
    let own: [u16; N] = gpu::block_load(from.row(row), u16::MAX);
    let padded = gpu::block_sum(own.iter().filter(|value| **value == u16::MAX).count());
    let places = gpu::block_places::<N>();
    let sums: [u32; N] = std::array::from_fn(|k| u32::from(own[k]) + (1000 * places[k] + padded) as u32);
    gpu::block_store(to.row_mut(row), sums);
}

fn ragged_rows(stream: &Stream) -> Outcome {
    let launch = stream.grid(5).block((11, 3));
    for (each, run) in
        [(8, number_rows::<8> as fn(_, gpu::Tensor<_, 2>, gpu::TensorMut<_, 2>) -> _), (3, number_rows::<3>)]
    {
        for width in [0, 3, 16, 97, 33 * each] {
            let values = Vec::from_iter(integers(width, 5 * width).iter().map(|value| (value % 1000) as u16));
            let mut expected = vec![POISON; 5 * (width + 1)];
            let mut to = stream.upload(&expected)?;
            run(
                launch,
                stream.upload(&values)?.tensor([5, width])?,
                to.tensor_mut([5, width + 1])?.slice(1, ..width)?,
            )?;
            for (at, value) in values.iter().enumerate() {
                expected[at + at / width] = u32::from(*value) + (1000 * (at % width) + 33 * each - width) as u32;
            }
            assert_eq!(to.to_vec()?, expected, "{width}");
        }
    }
    let mut to = stream.zeros(500)?;
    number_rows::<3>(launch, stream.zeros(500)?.tensor([5, 100])?, to.tensor_mut([5, 100])?)?;
    fails(to.to_vec(), Fault, &["has 100 elements", "holds 99"]);
    Ok(())
}

fn rows(stream: &Stream) -> Outcome {
    let from = stream.upload(&[1, 2, 3, 4, 5, 6])?;
    let mut to = stream.upload(&[10; 4])?;
    add_reversed(stream.grid(1).block(2), from.tensor([2, 3])?.slice(1, 1..)?, to.tensor_mut([2, 2])?)?;
    assert_eq!(to.to_vec()?, [13, 12, 16, 15]);
    add_reversed(stream.grid(1).block(2), from.tensor([3, 2])?.transpose(0, 1), to.tensor_mut([2, 2])?)?;
    fails(to.to_vec(), Fault, &["2 apart", "index the tensor"]);
    Ok(())
}

fn bad_shapes(stream: &Stream) -> Outcome {
    let mut buffer = stream.zeros::<u32>(12)?;
    fails(buffer.tensor([5, 3]), InvalidInput, &["[5, 3]", "15", "12"]);
    fails(buffer.tensor([2, 3]), InvalidInput, &["[2, 3]", "12", "take a view"]);
    fails(buffer.tensor([1 << 32, 1 << 32]), InvalidInput, &["[4294967296, 4294967296]", "12"]);
    fails(buffer.tensor_strided([3, 4], [5, 1]), InvalidInput, &["[3, 4]", "[5, 1]", "14", "12"]);
    fails(buffer.tensor_strided([2, 2], [usize::MAX, 1]), InvalidInput, &["[2, 2]", "12"]);
    fails(buffer.tensor_strided_mut([3, 4], [3, 1]), InvalidInput, &["[3, 4]", "[3, 1]", "overlap"]);
    fails(buffer.tensor_strided_mut([2], [0]), InvalidInput, &["overlap"]);
    let all = buffer.tensor([3, 4])?;
    fails(all.slice(2, ..), InvalidInput, &["no axis 2"]);
    fails(all.slice(1, 2..=4), InvalidInput, &["2..5", "axis 1", "[3, 4]"]);
    fails(all.broadcast([3, 5]), InvalidInput, &["[3, 4]", "[3, 5]"]);
    fails(all.broadcast([12]), InvalidInput, &["[3, 4]", "[12]"]);
    assert_eq!(all.slice(0, 3..)?.broadcast([2, 0, 4])?.len(), 0);
    assert_eq!(all.slice(1, 3..)?.broadcast([2, 3, 5])?.strides(), [0, 4, 0]);
    Ok(())
}

fn bad_indices(stream: &Stream) -> Outcome {
    let u = stream.zeros(25)?;
    // Each index would be inside the buffer.
    for (axis, shape) in [[3, 9], [9, 3]].into_iter().enumerate() {
        let mut out = stream.zeros(81)?;
        let part = out.tensor_mut([9, 9])?.slice(0, ..shape[0])?.slice(1, ..shape[1])?;
        laplace(stream.over((5, 5)), u.tensor([5, 5])?, part)?;
        fails(stream.synchronize(), Fault, &[&format!("axis {axis}: its size is 3 but the index is 3"), "tensors.rs"]);
    }
    Ok(())
}

fn across_streams(stream: &Stream) -> Outcome {
    let other = stream.device().stream()?;
    let mut from = stream.zeros(64)?;
    let mut to = stream.zeros(64)?;
    for round in 1..20 {
        stream.fill(&mut from.view_mut(63..)?, round)?;
        copy(other.over(64), from.tensor([2; 6])?.transpose(0, 5), to.tensor_mut([2; 6])?)?;
        stream.fill(&mut from.view_mut(63..)?, 0)?;
        assert_eq!(to.view(63..)?.to_vec()?, [round]);
    }
    Ok(())
}

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Tensor<T, const N: usize> {
    values: [T; N],
}

#[hip_kernel]
fn takes_users_own(own: Tensor<u32, 2>, out: &mut [u32]) {
    out[0] = own.values[1];
}

fn a_type_of_that_name(stream: &Stream) -> Outcome {
    let mut out = stream.upload(&[POISON])?;
    takes_users_own(stream.grid(1).block(1), Tensor { values: [1, 2] }, &mut out)?;
    assert_eq!(out.to_vec()?, [2]);
    Ok(())
}
