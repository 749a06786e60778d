//! hipkern among other libraries. They need an NVIDIA GPU: `cargo test -- --ignored`.

use cudarc::cublas::{CudaBlas, sys as blas};
use cudarc::driver::{CudaContext, DevicePtr as _, DevicePtrMut, LaunchConfig, PushKernelArg, result, sys};
use hipkern::prelude::*;

type Outcome = Result<(), Box<dyn std::error::Error>>;

/// Slow enough that work which is not ordered after it would overtake it.
#[hip_kernel]
unsafe fn slowly_scale(a: f32, x: *const f32, y: &mut [f32]) {
    hip!(
        r#"
        for (long long start = clock64(); clock64() - start < 20000000;) {}
        if (threadIdx.x < y.size()) y[threadIdx.x] = a * x[threadIdx.x];
        "#
    )
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn our_kernel_runs_on_cudarcs_context_stream_and_memory() -> Outcome {
    for context in [CudaContext::new(0)?, CudaContext::new_non_primary(0, 0)?] {
        let theirs = context.new_stream()?;
        let (x, mut y) = (theirs.clone_htod(&[1.0f32, 2.0, 3.0])?, theirs.clone_htod(&[f32::NAN; 3])?);
        // SAFETY: the context is leaked below, and the stream and the slices outlive our handles.
        unsafe {
            let device = Device::from_raw_context(context.cu_ctx().cast())?;
            let stream = Stream::from_raw(&device, theirs.cu_stream().cast())?;
            let ((from, _reading), (to, _writing)) = (x.device_ptr(&theirs), y.device_ptr_mut(&theirs));
            slowly_scale(
                stream.over(3),
                2.0,
                &DevicePtr::new(from),
                &mut Buffer::from_raw(&stream, DevicePtr::new(to), 3)?,
            )?;
        }
        // hipkern leaves the thread's context as it found it, also when it works in another.
        Device::open("nvidia:0")?.stream()?.zeros::<u8>(1)?.to_vec()?;
        assert_eq!(result::ctx::get_current()?, Some(context.cu_ctx()));
        assert_eq!(theirs.clone_dtoh(&y)?, [2.0, 4.0, 6.0]);
        std::mem::forget(context);
    }
    Ok(())
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn cudarcs_kernel_runs_on_our_memory_in_order() -> Outcome {
    let device = Device::open("nvidia:0")?;
    let (ours, context) = (device.stream()?, CudaContext::new(0)?);
    let ptx = cudarc::nvrtc::compile_ptx(r#"extern "C" __global__ void add_one(float* x) { x[threadIdx.x] += 1; }"#)?;
    let (add_one, theirs) = (context.load_module(ptx)?.load_function("add_one")?, context.new_stream()?);
    let mut y = ours.zeros::<f32>(3)?;
    // SAFETY: the buffers have three elements, and cudarc's stream outlives the borrowed handle.
    unsafe {
        slowly_scale(ours.over(3), 2.0, &ours.upload(&[1.0, 2.0, 3.0])?, &mut y)?;
        let borrowed = Stream::from_raw(&device, theirs.cu_stream().cast())?;
        let address = y.as_mut_ptr_on(&borrowed)?.address();
        theirs.launch_builder(&add_one).arg(&address).launch(LaunchConfig {
            grid_dim: (1, 1, 1),
            block_dim: (3, 1, 1),
            shared_mem_bytes: 0,
        })?;
        drop(borrowed);
        // And on our stream.
        let stream: sys::CUstream = ours.as_raw()?.cast();
        result::memset_d8_async(y.view_mut(..1)?.as_mut_ptr_on(&ours)?.address(), 0, 4, stream)?;
    }
    assert_eq!(y.to_vec()?, [0.0, 5.0, 7.0]);
    Ok(())
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn cublas_works_on_our_buffers_also_in_a_graph() -> Outcome {
    let stream = Device::open("nvidia:0")?.stream()?;
    let library = std::sync::Arc::new(CudaBlas::new(CudaContext::new(0)?.default_stream())?);
    let (input, mut a, mut c) =
        (stream.upload(&[1.0f32, 2.0, 3.0, 4.0])?, stream.zeros::<f32>(4)?, stream.zeros::<f32>(4)?);
    // c += a * a, after a = 2 * input.
    let mut step = |stream: &Stream| {
        // SAFETY: the matrices are 2 by 2, and their addresses come from this stream.
        unsafe {
            slowly_scale(stream.over(4), 2.0, &input, &mut a)?;
            let (a, c, library) = (a.as_ptr_on(stream)?, c.as_mut_ptr_on(stream)?, library.clone());
            stream.enqueue_raw(move |raw| {
                let (handle, plain) = (*library.handle(), blas::cublasOperation_t::CUBLAS_OP_N);
                blas::cublasSetStream_v2(handle, raw.cast()).result().unwrap();
                blas::cublasSgemm_v2(
                    handle,
                    plain,
                    plain,
                    2,
                    2,
                    2,
                    &1.0,
                    a.as_raw(),
                    2,
                    a.as_raw(),
                    2,
                    &1.0,
                    c.as_raw(),
                    2,
                )
                .result()
                .unwrap();
            })
        }
    };
    step(&stream)?;
    let graph = stream.capture(step)?;
    stream.replay(&graph)?;
    stream.replay(&graph)?;
    assert_eq!(c.to_vec()?, [7.0, 10.0, 15.0, 22.0].map(|x| 3.0 * 4.0 * x));
    Ok(())
}
