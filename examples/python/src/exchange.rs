//! DLPack's Python side: capsules, and the two methods of a producer. A module of your own can copy this file.

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::ptr::NonNull;
use std::sync::{Mutex, MutexGuard, PoisonError};

use hipkern::dlpack::{self, Abi, Element, Managed};
use hipkern::{Device, ErrorKind, Stream, TensorBuffer, Vendor};
use pyo3::exceptions::{PyBufferError, PyRuntimeError, PyTypeError, PyValueError};
use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::PyDict;

const ABIS: [Abi; 2] = [Abi::Versioned, Abi::Legacy];

/// An error of hipkern's or of Python's, so that `?` takes both.
pub struct Raised(PyErr);

impl From<hipkern::Error> for Raised {
    fn from(error: hipkern::Error) -> Self {
        Self(match error.kind() {
            ErrorKind::InvalidInput | ErrorKind::InvalidLaunch | ErrorKind::Unsupported | ErrorKind::WrongDevice => {
                PyValueError::new_err(error.to_string())
            }
            _ => PyRuntimeError::new_err(error.to_string()),
        })
    }
}

impl From<PyErr> for Raised {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<Raised> for PyErr {
    fn from(raised: Raised) -> Self {
        raised.0
    }
}

/// The streams that have been used, by process, device and handle. They are kept, so that their faults can be raised later.
type Streams = BTreeMap<(u32, (i32, i32), usize), &'static Stream>;

fn streams() -> MutexGuard<'static, Streams> {
    static STREAMS: Mutex<Streams> = Mutex::new(BTreeMap::new());
    STREAMS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Waits for all work of this module, and raises if a kernel has failed a check.
#[pyfunction]
fn synchronize(py: Python) -> Result<(), Raised> {
    let own = Vec::from_iter(
        streams().iter().filter(|((process, ..), _)| *process == std::process::id()).map(|(_, stream)| *stream),
    );
    // A graph of PyTorch's may be replaying that work on any stream.
    for device in own.iter().map(|stream| stream.device()).filter(|device| device.vendor() != Vendor::Cpu) {
        py.import("torch.cuda")?.call_method1("synchronize", (dlpack::device_code(device).1,))?;
    }
    Ok(py.detach(|| own.into_iter().try_for_each(Stream::synchronize))?)
}

/// Gives `module` the function `synchronize`, which is also called at exit.
pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    let function = wrap_pyfunction!(synchronize, module)?;
    module.py().import("atexit")?.call_method1("register", (&function,))?;
    module.add_function(function)
}

/// Runs `work` with the current stream on the device of `tensor`.
///
/// On the CPU it waits, and so raises for a kernel that fails a check. On a GPU, the next call that finds the stream idle does.
pub fn on_stream<T>(tensor: &Bound<PyAny>, work: impl FnOnce(&Stream) -> Result<T, Raised>) -> Result<T, Raised> {
    let stream = current_stream(tensor)?;
    match stream.is_idle() {
        // PyTorch is capturing a graph.
        Err(error) if error.kind() == ErrorKind::Unsupported => {}
        Err(error) => return Err(error.into()),
        Ok(true) => stream.synchronize()?,
        Ok(false) => {}
    }
    let result = work(stream);
    if stream.device().vendor() == Vendor::Cpu {
        stream.synchronize()?;
    }
    result
}

/// On a GPU, it is PyTorch's.
fn current_stream(tensor: &Bound<PyAny>) -> Result<&'static Stream, Raised> {
    let code: (i32, i32) = tensor.call_method0("__dlpack_device__")?.extract()?;
    let device = dlpack::open(code)?;
    let mut handle = 0;
    if device.vendor() != Vendor::Cpu {
        let cuda = tensor.py().import("torch.cuda")?;
        handle = cuda.call_method1("current_stream", (code.1,))?.getattr("cuda_stream")?.extract()?;
    }
    // A forked child cannot use its parent's.
    let key = (std::process::id(), code, handle);
    let mut streams = streams();
    if let Some(stream) = streams.get(&key) {
        return Ok(stream);
    }
    let stream = match device.vendor() {
        Vendor::Cpu => device.stream()?,
        // SAFETY: PyTorch never destroys a stream.
        _ => unsafe { Stream::from_raw(&device, handle as *mut c_void)? },
    };
    Ok(streams.entry(key).or_insert(Box::leak(Box::new(stream))))
}

/// Takes the tensor out of `capsule`, if that still has one.
///
/// # Safety
///
/// `capsule` must be a live object, and the duties of [`Managed::from_raw`] must hold for a tensor in it.
unsafe fn take(capsule: *mut ffi::PyObject) -> Option<Managed> {
    // SAFETY: the caller's duties. With its new name, the capsule no longer owns the tensor.
    unsafe {
        let abi = ABIS.into_iter().find(|abi| ffi::PyCapsule_IsValid(capsule, abi.capsule_name().as_ptr()) != 0)?;
        let pointer = NonNull::new(ffi::PyCapsule_GetPointer(capsule, abi.capsule_name().as_ptr()))?;
        ffi::PyCapsule_SetName(capsule, abi.used_name().as_ptr());
        Some(Managed::from_raw(pointer, abi))
    }
}

/// The memory of `tensor`, for work on `stream`.
pub fn import<T: Element, const N: usize>(
    stream: &Stream,
    tensor: &Bound<PyAny>,
) -> Result<TensorBuffer<T, N>, Raised> {
    let py = tensor.py();
    let code: (i32, i32) = tensor.call_method0("__dlpack_device__")?.extract()?;
    // A stream's code would mean something else on another device.
    let device = dlpack::open(code)?;
    if device != *stream.device() {
        let why = format!("the tensor is on {}, and the work on {}; move it there", device.id(), stream.device().id());
        return Err(PyValueError::new_err(why).into());
    }
    let is_torch = tensor.hasattr("record_stream")?;
    if is_torch && tensor.call_method0("is_neg")?.is_truthy()? {
        return Err(
            PyValueError::new_err("PyTorch would export this view without its sign; call `resolve_neg()`").into()
        );
    }
    let options = PyDict::new(py);
    options.set_item("stream", dlpack::stream_code(stream)?)?;
    options.set_item("max_version", (1, 1))?;
    let capsule = match tensor.call_method("__dlpack__", (), Some(&options)) {
        // DLPack has a consumer try again for a producer that knows no versions.
        Err(error) if error.is_instance_of::<PyTypeError>(py) => {
            options.del_item("max_version")?;
            tensor.call_method("__dlpack__", (), Some(&options))?
        }
        result => result?,
    };
    // SAFETY: the producer has ordered its work ahead of this stream's.
    let mut managed =
        unsafe { take(capsule.as_ptr()) }.ok_or_else(|| PyTypeError::new_err("`__dlpack__` gave no tensor"))?;
    if is_torch && stream.device().vendor() != Vendor::Cpu {
        // SAFETY: as with PyTorch's own operators, a caller who made it on another stream must call `record_stream`.
        managed = unsafe { managed.stream_ordered() };
    }
    Ok(TensorBuffer::from_dlpack(stream, managed)?)
}

type Export = Box<dyn FnOnce(Stream, Abi) -> hipkern::Result<Managed> + Send + Sync>;

/// A result, for one call of `torch.from_dlpack` or its like.
#[pyclass]
pub struct Array {
    device: Device,
    export: Option<Export>,
}

impl<T: Element, const N: usize> From<TensorBuffer<T, N>> for Array {
    fn from(tensor: TensorBuffer<T, N>) -> Self {
        Self { device: *tensor.device(), export: Some(Box::new(|stream, abi| tensor.into_dlpack(stream, abi))) }
    }
}

/// Frees the tensor of a capsule that nobody has taken.
unsafe extern "C" fn destroy(capsule: *mut ffi::PyObject) {
    // SAFETY: Python passes the capsule, and its tensor is only dropped.
    drop(unsafe { take(capsule) });
}

#[pymethods]
impl Array {
    fn __dlpack_device__(&self) -> (i32, i32) {
        dlpack::device_code(&self.device)
    }

    #[pyo3(signature = (*, stream = None, max_version = None, dl_device = None, copy = None))]
    fn __dlpack__<'py>(
        &mut self,
        py: Python<'py>,
        stream: Option<isize>,
        max_version: Option<(u32, u32)>,
        dl_device: Option<(i32, i32)>,
        copy: Option<bool>,
    ) -> Result<Bound<'py, PyAny>, Raised> {
        if copy == Some(true) || dl_device.is_some_and(|code| code != self.__dlpack_device__()) {
            return Err(PyBufferError::new_err("it can only be taken where it is; copy it afterwards").into());
        }
        let abi = if max_version.is_some_and(|(major, _)| major >= 1) { Abi::Versioned } else { Abi::Legacy };
        // SAFETY: the consumer names a stream of its own, and PyTorch never destroys one.
        let consumer = unsafe { dlpack::stream(&self.device, stream)? };
        let export = self.export.take().ok_or_else(|| PyBufferError::new_err("it has been taken already"))?;
        let pointer = py.detach(|| export(consumer, abi))?.into_raw();
        // SAFETY: the name is static, and the capsule owns the tensor until a consumer renames it.
        Ok(unsafe {
            Bound::from_owned_ptr_or_err(
                py,
                ffi::PyCapsule_New(pointer.as_ptr(), abi.capsule_name().as_ptr(), Some(destroy)),
            )?
        })
    }
}
