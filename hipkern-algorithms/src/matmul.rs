//! The matrix product, on tiles.

use hipkern::gpu::{Factor, Tensor, TensorMut, Tile};
use hipkern::prelude::*;
use hipkern::{Error, ErrorKind, Result};

use crate::ANY_SCRATCH;

#[hip_kernel(block = if M < 128 { 128 } else { 256 }, budget(scratch = ANY_SCRATCH))]
fn product<T: Float + Factor<f32>, const M: usize, const N: usize, const K: usize>(
    a: Tensor<T, 2>,
    b: Tensor<T, 2>,
    mut c: TensorMut<T, 2>,
) {
    let block = gpu::block_idx_grouped();
    let row = block.y * M;
    let column = block.x * N;
    let mut sum = Tile::<f32, M, N>::zero();
    for (x, y) in gpu::pipeline((a.tiles_across::<M, K>(row), b.tiles_down::<K, N>(column))) {
        sum.add_product(x, y);
    }
    sum.map(T::from_f32).store(&mut c, [row, column]);
}

fn in_tiles<T: Float + Factor<f32>, const M: usize, const N: usize, const K: usize>(
    stream: &Stream,
    a: Tensor<T, 2>,
    b: Tensor<T, 2>,
    mut c: TensorMut<T, 2>,
) -> Result<()> {
    let [rows, columns] = c.shape();
    let most = M * stream.device().limits().grid[1].min(u16::MAX.into()) as usize;
    for start in (0..rows).step_by(most) {
        let part = start..rows.min(start + most);
        let launch = stream.grid((columns.div_ceil(N), part.len().div_ceil(M)));
        product::<T, M, N, K>(launch, a.slice(0, part.clone())?, b, c.reborrow().slice(0, part)?)?;
    }
    Ok(())
}

/// `c = a * b` for `f16`, `bf16` or `f32`, with sums in `f32`. Any of them may be transposed, or have any other strides.
///
/// It picks its tiles by the shape, since tuning would wait for the device.
///
/// ```
/// # use hipkern::prelude::*;
/// let stream = Device::best()?.stream()?;
/// let a = stream.upload(&[1.0f32, 2.0, 3.0, 4.0])?;
/// let mut c = stream.zeros(4)?;
/// hipkern_algorithms::matmul(&stream, a.tensor([2, 2])?, a.tensor([2, 2])?.transpose(0, 1), c.tensor_mut([2, 2])?)?;
/// assert_eq!(c.to_vec()?, [5.0, 11.0, 11.0, 25.0]);
/// # Ok::<(), hipkern::Error>(())
/// ```
pub fn matmul<T: Float + Factor<f32>>(
    stream: &Stream,
    a: Tensor<T, 2>,
    b: Tensor<T, 2>,
    c: TensorMut<T, 2>,
) -> Result<()> {
    let [rows, columns] = c.shape();
    if a.shape()[0] != rows || b.shape() != [a.shape()[1], columns] {
        let message = format!(
            "the shapes {:?} and {:?} do not multiply to {:?}; they must be [m, k], [k, n] and [m, n]",
            a.shape(),
            b.shape(),
            c.shape()
        );
        return Err(Error::new(ErrorKind::InvalidInput, message));
    }
    let device = stream.device();
    let fills =
        |m: usize, n: usize| rows.div_ceil(m) * columns.div_ceil(n) * 4 >= 3 * device.limits().multiprocessors as usize;
    let is_hopper = device.target().processor().starts_with("sm_90");
    match size_of::<T>() {
        4 => in_tiles::<T, 64, 64, 32>(stream, a, b, c),
        _ if rows <= 16 => in_tiles::<T, 16, 32, 256>(stream, a, b, c),
        _ if is_hopper && fills(128, 256) => in_tiles::<T, 128, 256, 64>(stream, a, b, c),
        _ if fills(128, 128) => in_tiles::<T, 128, 128, 64>(stream, a, b, c),
        _ => in_tiles::<T, 64, 64, 64>(stream, a, b, c),
    }
}
