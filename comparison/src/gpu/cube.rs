//! CubeCL's side: the same algorithms, with its bounds checks on.

use cubecl::prelude::*;
use cubecl::server::Handle;

use crate::Outcome;

#[cfg(feature = "amd")]
type Gpu = cubecl::hip::HipRuntime;
#[cfg(not(feature = "amd"))]
type Gpu = cubecl::cuda::CudaRuntime;

#[cube(launch)]
fn saxpy(a: f32, x: &Array<f32>, y: &mut Array<f32>) {
    if ABSOLUTE_POS < y.len() {
        y[ABSOLUTE_POS] += a * x[ABSOLUTE_POS];
    }
}

#[cube(launch)]
fn copy<N: Size>(from: &Array<Vector<f32, N>>, to: &mut Array<Vector<f32, N>>) {
    if ABSOLUTE_POS < to.len() {
        to[ABSOLUTE_POS] = from[ABSOLUTE_POS];
    }
}

#[cube(launch)]
fn triad<N: Size>(a: f32, x: &Array<Vector<f32, N>>, y: &Array<Vector<f32, N>>, out: &mut Array<Vector<f32, N>>) {
    if ABSOLUTE_POS < out.len() {
        out[ABSOLUTE_POS] = Vector::new(a) * x[ABSOLUTE_POS] + y[ABSOLUTE_POS];
    }
}

#[cube(launch)]
fn dot<N: Size>(x: &Array<Vector<f32, N>>, y: &Array<Vector<f32, N>>, total: &mut Array<Atomic<f32>>) {
    let mut own = 0.0f32;
    for i in range_stepped(ABSOLUTE_POS, x.len(), CUBE_COUNT * CUBE_DIM as usize) {
        let products = x[i] * y[i];
        own += (products[0] + products[1]) + (products[2] + products[3]);
    }
    let mut partials = SharedMemory::<f32>::new(8usize);
    let wave = plane_sum(own);
    if UNIT_POS_PLANE == 0 {
        partials[(UNIT_POS / PLANE_DIM) as usize] = wave;
    }
    sync_cube();
    if UNIT_POS == 0 {
        let mut block = 0.0f32;
        for i in 0..CUBE_DIM / PLANE_DIM {
            block += partials[i as usize];
        }
        total[0].fetch_add(block);
    }
}

/// Memory of `f32`s, and their number.
pub struct Floats(Handle, usize);

impl Floats {
    fn argument(&self) -> ArrayArg<Gpu> {
        // SAFETY: the memory has that many elements.
        unsafe { ArrayArg::from_raw_parts(self.0.clone(), self.1) }
    }
}

pub struct Cube(ComputeClient<Gpu>);

fn blocks(count: usize) -> CubeCount {
    CubeCount::new_1d(count as u32)
}

impl Cube {
    pub fn open() -> Self {
        Self(Gpu::client(&Default::default()))
    }

    pub fn upload(&self, host: &[f32]) -> Floats {
        Floats(self.0.create_from_slice(f32::as_bytes(host)), host.len())
    }

    pub fn download(&self, floats: &Floats) -> Outcome<Vec<f32>> {
        Ok(f32::from_bytes(&self.0.read_one(floats.0.clone())?).to_vec())
    }

    pub fn wait(&self) -> Outcome {
        Ok(cubecl::future::block_on(self.0.sync())?)
    }

    pub fn saxpy(&self, a: f32, x: &Floats, y: &Floats) {
        saxpy::launch(&self.0, blocks(y.1.div_ceil(256)), CubeDim::new_1d(256), a, x.argument(), y.argument());
    }

    pub fn copy(&self, from: &Floats, to: &Floats) {
        copy::launch(&self.0, blocks(to.1 / 1024), CubeDim::new_1d(256), 4, from.argument(), to.argument());
    }

    pub fn triad(&self, a: f32, x: &Floats, y: &Floats, out: &Floats) {
        triad::launch(
            &self.0,
            blocks(out.1 / 1024),
            CubeDim::new_1d(256),
            4,
            a,
            x.argument(),
            y.argument(),
            out.argument(),
        );
    }

    pub fn dot(&self, count: usize, x: &Floats, y: &Floats, total: &Floats) {
        dot::launch(&self.0, blocks(count), CubeDim::new_1d(256), 4, x.argument(), y.argument(), total.argument());
    }
}
