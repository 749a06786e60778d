//! The f32 product of two matrices of 4096², in a Rust body and in the vendor's BLAS.

#[path = "../../../benches/kernels/gemm.rs"]
mod kernel;

use std::ffi::{c_int, c_void};

use hipkern::prelude::*;
use kernel::{TILE, gemm};

use super::{IS_AMD, library};
use crate::Outcome;
use crate::results::{Contender, Results, in_turn};

const N: usize = 4096;
const REPEATS: usize = 10;

type Handle = *mut c_void;
#[rustfmt::skip]
type Sgemm = unsafe extern "C" fn(
    Handle, c_int, c_int, c_int, c_int, c_int, *const f32, u64, c_int, u64, c_int, *const f32, u64, c_int,
) -> c_int;

/// cuBLAS or rocBLAS, which have the same calls. Neither rounds its inputs to fewer bits unless it is asked to.
fn blas(stream: &Stream) -> Outcome<impl Fn([u64; 3]) -> c_int> {
    let library = library(&["librocblas.so.5", "librocblas.so.4"], &["libcublas.so.13", "libcublas.so.12"])?;
    let (library, mut handle) = (Box::leak(Box::new(library)), std::ptr::null_mut());
    let ([create, set_stream, sgemm], as_it_is) = match IS_AMD {
        true => (["rocblas_create_handle", "rocblas_set_stream", "rocblas_sgemm"], 111),
        false => (["cublasCreate_v2", "cublasSetStream_v2", "cublasSgemm_v2"], 0),
    };
    // SAFETY: the types are those of the vendors' headers, and the caller passes three whole matrices.
    unsafe {
        assert_eq!(library.get::<unsafe extern "C" fn(*mut Handle) -> c_int>(create)?(&mut handle), 0);
        assert_eq!(
            library.get::<unsafe extern "C" fn(Handle, Handle) -> c_int>(set_stream)?(handle, stream.as_raw()?),
            0
        );
        let (sgemm, n) = (*library.get::<Sgemm>(sgemm)?, N as c_int);
        // Its matrices are column-major, so the factors change places.
        Ok(move |[a, b, c]: [u64; 3]| sgemm(handle, as_it_is, as_it_is, n, n, n, &1.0, b, n, a, n, &0.0, c, n))
    }
}

fn speed<'a>(name: &'static str, stream: &'a Stream, mut work: impl FnMut() -> Outcome + 'a) -> Outcome<Contender<'a>> {
    let teraflops = |seconds| (2 * REPEATS * N.pow(3)) as f64 / 1e12 / seconds;
    super::batches(name, REPEATS, move |_| work(), || Ok(stream.synchronize()?), teraflops)
}

pub fn measure(stream: &Stream, results: &mut Results) -> Outcome {
    // Numbers with all their bits, since a card draws less power for simple ones, and then runs faster.
    let [left, right] = [(); 2].map(|()| (0..N * N).map(|_| fastrand::f32() - 0.5).collect::<Vec<_>>());
    let (a, b, poison) = (stream.upload(&left)?, stream.upload(&right)?, vec![f32::NAN; N * N]);
    let (mut ours, mut theirs, sgemm) = (stream.upload(&poison)?, stream.upload(&poison)?, blas(stream)?);
    let addresses = [a.as_ptr_on(stream)?, b.as_ptr_on(stream)?, theirs.as_mut_ptr_on(stream)?].map(|at| at.address());
    let call = || match sgemm(addresses) {
        0 => Ok(()),
        status => Err(format!("sgemm failed with status {status}").into()),
    };
    let contenders = vec![
        speed(if IS_AMD { "rocBLAS" } else { "cuBLAS" }, stream, call)?,
        speed("hipkern", stream, || Ok(gemm::<f32>(stream.grid((N / TILE, N / TILE)), N, N, N, &a, &b, &mut ours)?))?,
    ];
    let samples = in_turn(21, contenders)?;

    let (ours, theirs) = (ours.to_vec()?, theirs.to_vec()?);
    assert!(ours.iter().zip(&theirs).all(|(ours, theirs)| (ours - theirs).abs() < 1e-3));
    for i in (0..N * N).step_by(4999) {
        let exact: f64 = (0..N).map(|k| f64::from(left[i / N * N + k]) * f64::from(right[k * N + i % N])).sum();
        assert!([ours[i], theirs[i]].iter().all(|found| (f64::from(*found) - exact).abs() < 2e-4));
    }
    results.record("f32 GEMM at 4096", "TFLOP/s", &samples)
}
