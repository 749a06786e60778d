//! A Python module whose kernels work on PyTorch's tensors, with no copy and on its current stream. NumPy's arrays run on the CPU.

mod exchange;

use exchange::{Array, Raised, import, on_stream};
use hipkern::prelude::*;
use hipkern::{Program, TensorBuffer};
use pyo3::prelude::*;

#[hip_kernel(elementwise)]
fn gated<T: Float>(gate: &T, up: &T, out: &mut T) {
    let gate = gate.to_f32();
    *out = T::from_f32(gate / (1.0 + (-gate).exp()) * up.to_f32());
}

#[hip_kernel(elementwise)]
fn look_up(table: gpu::Tensor<f32, 1>, index: &i64, out: &mut f32) {
    *out = table[[*index as usize]];
}

/// `out = silu(gate) * up`, for matrices of float32 with any strides.
#[pyfunction]
fn swiglu(gate: &Bound<PyAny>, up: &Bound<PyAny>, out: &Bound<PyAny>) -> Result<(), Raised> {
    on_stream(out, |stream| {
        let gate = import::<f32, 2>(stream, gate)?;
        let up = import::<f32, 2>(stream, up)?;
        let mut out = import::<f32, 2>(stream, out)?;
        Ok(gated(stream, &gate.tensor(), &up.tensor(), &mut out.tensor_mut()?)?)
    })
}

/// `table[indices]`, in memory that this module allocates.
#[pyfunction]
fn gather(table: &Bound<PyAny>, indices: &Bound<PyAny>) -> Result<Array, Raised> {
    on_stream(table, |stream| {
        let table = import(stream, table)?;
        let indices = import::<i64, 1>(stream, indices)?;
        let mut out = stream.zeros(indices.tensor().len())?;
        look_up(stream, table.tensor(), &indices.tensor(), &mut out)?;
        Ok(TensorBuffer::new(out, indices.shape())?.into())
    })
}

/// The same into `out`, as a graph of PyTorch's needs it.
#[pyfunction]
fn gather_into(table: &Bound<PyAny>, indices: &Bound<PyAny>, out: &Bound<PyAny>) -> Result<(), Raised> {
    on_stream(out, |stream| {
        let table = import(stream, table)?;
        let indices = import::<i64, 1>(stream, indices)?;
        let mut out = import::<f32, 1>(stream, out)?;
        Ok(look_up(stream, table.tensor(), &indices.tensor(), &mut out.tensor_mut()?)?)
    })
}

/// The size of the code that HIP C++ `source` compiles to. A compiler that crashes raises, as it runs in another process.
#[pyfunction]
fn code_size(py: Python, source: String, arch: &str) -> Result<usize, Raised> {
    let target = arch.parse()?;
    Ok(py.detach(|| Program::new("source", source).compile(&target))?.bytes().len())
}

#[pymodule]
fn kernels(module: &Bound<PyModule>) -> PyResult<()> {
    exchange::register(module)?;
    module.add_function(wrap_pyfunction!(swiglu, module)?)?;
    module.add_function(wrap_pyfunction!(gather, module)?)?;
    module.add_function(wrap_pyfunction!(gather_into, module)?)?;
    module.add_function(wrap_pyfunction!(code_size, module)?)
}
