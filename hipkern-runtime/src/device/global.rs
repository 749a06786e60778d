//! A module's variable, as the host reads and writes it.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use super::access::Mode;
use super::module::Loaded;
use super::variables::Variables;
use super::{Stream, host};
use crate::compile::describe;
use crate::error::{Result, bail};
use crate::types::Plain;

/// A `__device__` or `__constant__` variable, as one or more elements of `T`.
///
/// Reads and writes are ordered against the launches of the kernels that see it, on every stream.
///
/// ```
/// use hipkern::prelude::*;
///
/// #[hip_kernel(block = 4, preamble = "__constant__ int table[2];")]
/// unsafe fn look_up(out: &mut [i32]) {
///     hip!("out[threadIdx.x] = table[threadIdx.x % 2];")
/// }
///
/// let stream = Device::best()?.stream()?;
/// let table = look_up::kernel().global::<i32>(stream.device(), "table")?;
/// table.write(&stream, &[10, 20])?;
/// let mut out = stream.zeros(4)?;
/// // SAFETY: `out` has an element for each thread.
/// unsafe { look_up(stream.grid(1), &mut out)? };
/// assert_eq!(out.to_vec()?, [10, 20, 10, 20]);
/// # Ok::<(), hipkern::Error>(())
/// ```
pub struct Global<T> {
    module: Arc<Loaded>,
    /// Its index among the module's variables.
    index: usize,
    /// That of the copy in the module's first image.
    address: u64,
    len: usize,
    element: PhantomData<T>,
}

impl Loaded {
    /// The variable `name`, such as `ns::table`. Its type is checked if the code has a source.
    pub fn global<T: Plain>(self: &Arc<Self>, name: &str) -> Result<Global<T>> {
        self.device.ready()?;
        let name = name.trim().trim_start_matches("::");
        let missing = || {
            let names: Vec<&str> = self.variables.iter().flat_map(Variables::names).collect();
            let others =
                if names.is_empty() { String::new() } else { format!(", but it has `{}`", names.join("`, `")) };
            bail!(
                InvalidInput,
                "the module has no variable `{name}`{others}; check the name, and declare it `__device__` or \
                 `__constant__`, and not `static`, `const` or in an unnamed namespace"
            )
        };
        let Some(variables) = &self.variables else { return missing() };
        let Some((index, bytes)) = variables.find(name) else { return missing() };
        let Some(address) = variables.address(self.first_image(), index)? else { return missing() };
        let ty = T::describe();
        if !bytes.is_multiple_of(size_of::<T>()) {
            bail!(SignatureMismatch, "`{name}` has {bytes} bytes, which is no whole number of `{ty}`");
        }
        describe::check_variable(&self.code, variables.declared(&self.code), name, &ty)?;
        Ok(Global { module: self.clone(), index, address, len: bytes / size_of::<T>(), element: PhantomData })
    }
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
        let variables = self.variables(stream)?;
        let access = variables.host_access(self.index, Mode::Write);
        host::write(&stream.queue, access, || {
            // SAFETY: `data` has the variable's size, and is borrowed until the copy has ended, as is the module.
            unsafe {
                stream.device().driver().copy(self.address, data.as_ptr() as u64, size_of_val(data), stream.handle)?
            };
            variables.note_write(self.index, self.address, T::describe());
            Ok(())
        })
    }

    /// Waits for the kernels that may write it, and gives its elements.
    ///
    /// # Errors
    ///
    /// If the stream is of another device or is capturing, or as [`Buffer::to_vec`](super::Buffer::to_vec).
    pub fn read(&self, stream: &Stream) -> Result<Vec<T>> {
        let variables = self.variables(stream)?;
        let mut data = Vec::<T>::with_capacity(self.len);
        let to = data.as_mut_ptr() as u64;
        host::read(&stream.queue, variables.host_access(self.index, Mode::Read), |handle| {
            variables.bring(&self.module.code, self.module.first_image(), self.index, stream)?;
            // SAFETY: the vector has room for the variable, and lives until the copy has ended, as does the module.
            unsafe { stream.device().driver().copy(to, self.address, self.len * size_of::<T>(), handle) }
        })?;
        // SAFETY: the copy wrote every element, and any bytes are valid `T`s.
        unsafe { data.set_len(self.len) };
        Ok(data)
    }

    fn variables(&self, stream: &Stream) -> Result<&Variables> {
        stream.not_recording("read or write a module's variable")?;
        stream.is_on(self.module.device, || "the variable".into())?;
        Ok(self.module.variables.as_ref().expect("the variable was found among them"))
    }
}

impl<T: Plain> fmt::Debug for Global<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Global<{}>({} elements on {})", T::describe(), self.len, self.module.device.id())
    }
}
