//! Code that is loaded on a device, and its variables.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use hipkern_source::is_identifier;

use super::allocation::{Allocation, Kind};
use super::fault::{Sink, Slot};
use super::{Device, Stream, transfer};
use crate::driver::Handle;
use crate::error::{Result, bail};
use crate::object::{CodeObject, elf};
use crate::program::SourceMap;
use crate::types::Plain;

/// The variable through which C++ `assert` reports.
const MODULE_SINK: &str = "hipkern_module_sink";

/// Dropping the last reference to its allocation waits for its kernels, and unloads it.
pub(crate) struct Loaded {
    pub(super) allocation: Arc<Allocation>,
    pub(super) handle: Handle,
    pub code: CodeObject,
    /// The record of its `assert`s, if it has any.
    pub(super) faults: Option<Arc<Slot>>,
    /// Whether launches must be noted: to unload after them, or to order them against its variables.
    pub(super) tracked: bool,
}

impl Loaded {
    /// `permanent` promises that it is never dropped.
    ///
    /// # Safety
    ///
    /// `code` must be what a compiler or an assembler made.
    pub unsafe fn new(
        device: Device,
        code: CodeObject,
        wave_size: u32,
        map: &SourceMap,
        permanent: bool,
    ) -> Result<Arc<Self>> {
        if !code.target().runs_on(device.target()) {
            bail!(
                InvalidCodeObject,
                "the code is for {}, and does not run on {device}; compile it for that",
                code.target()
            );
        }
        // SAFETY: the caller's duty, and the target fits.
        let handle = unsafe { device.driver().load(&code, wave_size)? };
        let allocation = Allocation::of_handle(device, Kind::Module(handle));
        let tracked = !permanent || code.has_variables();
        let mut loaded = Self { allocation, handle, code, faults: None, tracked };
        // Asking the driver for a name that is absent makes HIP log an error.
        if elf::has_symbol(loaded.code.bytes(), MODULE_SINK)
            && let Some((address, size)) = loaded.variable(MODULE_SINK)?
        {
            let slot = Slot::new(device, Some(map.clone()))?;
            let (sink, bytes) = (slot.sink(0), size.min(size_of::<Sink>()));
            // SAFETY: both have that size, and `serve` waits for the copy.
            device.serve(|driver, stream| unsafe { driver.copy(address, &raw const sink as u64, bytes, stream) })?;
            loaded.faults = Some(slot);
        }
        Ok(Arc::new(loaded))
    }

    pub fn device(&self) -> &Device {
        &self.allocation.device
    }

    fn variable(&self, symbol: &str) -> Result<Option<(u64, usize)>> {
        // SAFETY: the module is loaded.
        unsafe { self.device().driver().variable(self.handle, symbol) }
    }

    /// The variable `name`, such as `ns::table`. Only its size is checked here.
    pub fn global<T: Plain>(self: &Arc<Self>, name: &str) -> Result<Global<T>> {
        let path: Vec<_> = name.trim().trim_start_matches("::").split("::").collect();
        let symbol = match path[..] {
            [name] => name.to_owned(),
            _ => format!("_ZN{}E", path.iter().map(|part| format!("{}{part}", part.len())).collect::<String>()),
        };
        let found = if path.iter().all(|part| is_identifier(part)) && symbol != MODULE_SINK {
            self.variable(&symbol)?
        } else {
            None
        };
        let Some((address, bytes)) = found else {
            bail!(
                InvalidInput,
                "the module has no variable `{name}`; check the name, and declare it `__device__` or `__constant__`, and not `static` or `const`"
            );
        };
        if !bytes.is_multiple_of(size_of::<T>()) {
            bail!(SignatureMismatch, "`{name}` has {bytes} bytes, which is no whole number of `{}`", T::describe());
        }
        Ok(Global { module: self.clone(), address, len: bytes / size_of::<T>(), element: PhantomData })
    }
}

/// A `__device__` or `__constant__` variable, as one or more elements of `T`.
///
/// Reads and writes are ordered against the launches of its module's kernels, on every stream.
pub struct Global<T> {
    module: Arc<Loaded>,
    address: u64,
    len: usize,
    element: PhantomData<T>,
}

impl<T: Plain> Global<T> {
    /// The number of elements: 1, unless the variable is an array.
    #[expect(clippy::len_without_is_empty, reason = "a variable is never empty")]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Sets all of its elements, and waits until that is done.
    ///
    /// # Errors
    ///
    /// If `data` has another length, the stream is of another device or is capturing, or the
    /// device has failed.
    pub fn write(&self, stream: &Stream, data: &[T]) -> Result<()> {
        if data.len() != self.len {
            bail!(
                InvalidInput,
                "the variable has {} elements, and {} were given; write all of them",
                self.len,
                data.len()
            );
        }
        // SAFETY: `data` has the variable's size.
        unsafe { self.copy(stream, self.address, data.as_ptr() as u64) }
    }

    /// Waits for the kernels that may write it, and gives its elements.
    ///
    /// # Errors
    ///
    /// If the stream is of another device or is capturing, or as [`Stream::synchronize`].
    pub fn read(&self, stream: &Stream) -> Result<Vec<T>> {
        let mut data = Vec::<T>::with_capacity(self.len);
        // SAFETY: the vector has room for the variable, and any bytes are valid `T`s.
        unsafe {
            self.copy(stream, data.as_mut_ptr() as u64, self.address)?;
            data.set_len(self.len);
        }
        stream.queue.faults.check().map(|()| data)
    }

    /// # Safety
    ///
    /// One address must be the variable's, and the other valid for as many bytes.
    unsafe fn copy(&self, stream: &Stream, to: u64, from: u64) -> Result<()> {
        let module = self.module.allocation.whole();
        stream.not_recording("read or write a module's variable")?;
        stream.owns(&module, || "the variable".into())?;
        // Launches count as reads of the module, so that they do not wait for each other.
        stream.touch(module, true)?;
        // SAFETY: the caller's duty.
        unsafe { transfer::copy_and_drain(&stream.queue, stream.handle, to, from, self.len * size_of::<T>()) }
    }
}

impl<T: Plain> fmt::Debug for Global<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Global<{}>({} elements on {})", T::describe(), self.len, self.module.device().id())
    }
}
