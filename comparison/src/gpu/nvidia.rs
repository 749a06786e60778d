//! cudarc's side.

use std::sync::Arc;

use cudarc::driver::{CudaContext, CudaFunction, CudaSlice, CudaStream, LaunchConfig, PushKernelArg};

use super::launch::N;
use crate::Outcome;

const SOURCE: &str = r#"extern "C" __global__ void saxpy(float a, const float* x, float* y, size_t n) {
    size_t i = blockIdx.x * (size_t)blockDim.x + threadIdx.x;
    if (i < n) y[i] += a * x[i];
}"#;

/// A kernel with its buffers, on a stream of its own.
pub struct Saxpy {
    pub stream: Arc<CudaStream>,
    function: CudaFunction,
    x: CudaSlice<f32>,
    y: CudaSlice<f32>,
}

impl Saxpy {
    /// With `tracks_events`, which is cudarc's default, it orders buffers across streams as hipkern does.
    pub fn new(tracks_events: bool) -> Outcome<Self> {
        let context = CudaContext::new(0)?;
        if !tracks_events {
            // SAFETY: the buffers are used on one stream only.
            unsafe { context.disable_event_tracking() };
        }
        let function = context.load_module(cudarc::nvrtc::compile_ptx(SOURCE)?)?.load_function("saxpy")?;
        let stream = context.new_stream()?;
        Ok(Self { x: stream.clone_htod(&[1.0; N])?, y: stream.alloc_zeros(N)?, stream, function })
    }

    pub fn launch(&mut self, a: f32) -> Outcome {
        let config = LaunchConfig { grid_dim: (1, 1, 1), block_dim: (256, 1, 1), shared_mem_bytes: 0 };
        // SAFETY: the arguments are the kernel's, and both buffers have `N` elements.
        unsafe {
            self.stream.launch_builder(&self.function).arg(&a).arg(&self.x).arg(&mut self.y).arg(&N).launch(config)?
        };
        Ok(())
    }

    pub fn download(&self) -> Outcome<Vec<f32>> {
        Ok(self.stream.clone_dtoh(&self.y)?)
    }
}
