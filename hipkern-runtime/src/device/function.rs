//! A kernel that is ready to launch, and the launch itself. This is the hot path: it takes no
//! lock and allocates nothing while a buffer stays on one stream.

use std::ffi::c_void;
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::sync::Arc;

use once_cell::sync::OnceCell;

use super::fault::{self, Label, Sink};
use super::module::Loaded;
use super::{AsDevicePtr, AsDevicePtrMut, Device, DeviceSlice, DeviceSliceMut, Region, Stream};
use crate::abi::{Convention, Param, Slot};
use crate::driver::{Geometry, OwnedArgs, RawFunction};
use crate::error::{Error, Result, bail, cold};
use crate::object::elf;
use crate::sync::lock;
use crate::target::Vendor;
use crate::target::cpu::CHECK_REPORT;

/// The most parameters of a kernel. The macro has the same number.
const MOST_PARAMS: usize = 128;

/// One argument of a launch.
pub struct Arg<'a> {
    /// Null for memory.
    value: *const c_void,
    address: u64,
    len: usize,
    region: Option<Region<'a>>,
    write: bool,
    borrow: PhantomData<&'a ()>,
}

#[expect(missing_docs, reason = "each is named for the parameter that it serves")]
impl<'a> Arg<'a> {
    #[inline]
    pub fn value<T>(value: &'a T) -> Self {
        Self { value: std::ptr::from_ref(value).cast(), ..Self::memory((0, None), false) }
    }

    #[inline]
    pub fn slice<T>(slice: &'a (impl DeviceSlice<T> + ?Sized)) -> Self {
        Self::memory((slice.region().address, Some(slice.region())), false)
    }

    #[inline]
    pub fn slice_mut<T>(slice: &'a mut (impl DeviceSliceMut<T> + ?Sized)) -> Self {
        Self { write: true, ..Self::slice(slice) }
    }

    #[inline]
    pub fn optional<T>(slice: Option<&'a (dyn DeviceSlice<T> + '_)>) -> Self {
        slice.map_or(Self::memory((0, None), false), Self::slice)
    }

    #[inline]
    pub fn optional_mut<T>(slice: Option<&'a mut (dyn DeviceSliceMut<T> + '_)>) -> Self {
        slice.map_or(Self::memory((0, None), true), Self::slice_mut)
    }

    #[inline]
    pub fn pointer<T>(pointer: &'a impl AsDevicePtr<T>) -> Self {
        Self::memory(pointer.target(), false)
    }

    #[inline]
    pub fn pointer_mut<T>(pointer: &'a mut impl AsDevicePtrMut<T>) -> Self {
        Self { write: true, ..Self::pointer(pointer) }
    }

    #[inline]
    fn memory((address, region): (u64, Option<Region<'a>>), write: bool) -> Self {
        let len = region.map_or(0, |region| region.len);
        Self { value: std::ptr::null(), address, len, region, write, borrow: PhantomData }
    }
}

pub(crate) struct Function {
    pub name: String,
    /// The only block size that it may be launched with, if it has one.
    pub block: Option<[u32; 3]>,
    pub raw: RawFunction,
    pub module: Arc<Loaded>,
    /// The module's, kept here to spare a launch two reads.
    device: Device,
    label: u32,
    /// The name of each Rust parameter, and whether a length follows it.
    params: Vec<(&'static str, bool)>,
    has_sink: bool,
    /// The size of each C++ parameter.
    sizes: Arc<[usize]>,
    /// Set once it may use more shared memory than kernels have by default.
    has_more_shared: OnceCell<()>,
}

impl Function {
    /// The kernel `symbol` of `module`, whose parameters have been checked against `params`.
    pub fn new(
        module: &Arc<Loaded>,
        symbol: &str,
        label: Label,
        params: &[Param],
        convention: Convention,
    ) -> Result<Self> {
        let name = label.name.clone();
        // SAFETY: the module is loaded.
        let Some(raw) = (unsafe { module.device().driver().function(module.handle, symbol)? }) else {
            bail!(InvalidInput, "`{name}` is not a kernel of the module; declare it `__global__`");
        };
        if params.len() > MOST_PARAMS {
            bail!(InvalidInput, "`{name}` has more than {MOST_PARAMS} parameters; pass some in a struct");
        }
        let has_len = |param: &Param| param.slots(convention).contains(&Slot::Length);
        let mut sizes = Vec::new();
        for param in params {
            sizes.extend(param.slots(convention).iter().map(|slot| param.size_of(*slot)));
        }
        // The checker reports to a sink too, which the kernel itself does not see.
        let checked = module.device().vendor() == Vendor::Cpu && elf::has_symbol(module.code.bytes(), CHECK_REPORT);
        let has_sink = convention == Convention::SpansAndSink || checked;
        sizes.extend(has_sink.then_some(size_of::<Sink>()));
        let params = params.iter().map(|param| (param.name, has_len(param))).collect();
        let (module, label) = (module.clone(), fault::intern(label));
        Ok(Self {
            name,
            block: None,
            raw,
            device: *module.device(),
            module,
            label,
            params,
            has_sink,
            sizes: sizes.into(),
            has_more_shared: OnceCell::new(),
        })
    }

    #[inline]
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// The most dynamic shared memory that a launch can have.
    #[inline]
    pub fn most_shared_bytes(&self) -> u32 {
        self.device().limits().shared_bytes_per_block.saturating_sub(self.raw.static_shared_bytes)
    }

    /// NVIDIA gives a kernel more than 48 KiB only when asked.
    #[inline]
    fn allow_shared(&self, bytes: u32) -> Result<()> {
        let default = self.device().0.properties.default_shared_bytes;
        if bytes > default.saturating_sub(self.raw.static_shared_bytes) {
            // SAFETY: the function's module is loaded.
            let allow = || unsafe { self.device().driver().allow_shared(self.raw.handle, self.most_shared_bytes()) };
            cold(|| self.has_more_shared.get_or_try_init(allow))?;
        }
        Ok(())
    }

    /// How many such blocks one multiprocessor holds. They must be within its limits.
    pub fn blocks_per_multiprocessor(&self, threads: u32, shared_bytes: u32) -> Result<u32> {
        self.allow_shared(shared_bytes)?;
        // SAFETY: the function's module is loaded.
        unsafe { self.device().driver().occupancy(self.raw.handle, threads, shared_bytes) }
    }

    /// Launches it, or only checks the arguments if there is no `geometry`.
    ///
    /// # Safety
    ///
    /// The stream must be of its device, the geometry within its limits, and the arguments of its
    /// parameters' types. The kernel must be sound to run with them.
    #[inline]
    pub unsafe fn launch(&self, stream: &Stream, geometry: Option<&Geometry>, args: &[Arg]) -> Result<()> {
        let mut pointers = [MaybeUninit::<*const c_void>::uninit(); 2 * MOST_PARAMS + 1];
        let mut count = 0;
        let mut push = |pointer: *const c_void| {
            pointers[count].write(pointer);
            count += 1;
        };
        for (index, (arg, &(name, has_len))) in args.iter().zip(&self.params).enumerate() {
            push(if arg.value.is_null() { (&raw const arg.address).cast() } else { arg.value });
            if has_len {
                push((&raw const arg.len).cast());
            }
            if let Some(region) = arg.region {
                stream.owns(&region, || self.describe_argument(index, name))?;
                if geometry.is_some() {
                    stream.touch(region, arg.write)?;
                }
            }
        }
        let Some(geometry) = geometry else { return Ok(()) };
        self.allow_shared(geometry.shared_bytes)?;
        if self.module.tracked {
            stream.touch(self.module.allocation.whole(), false)?;
        }

        let mut sink = Sink::default();
        let mut watch = |faults: &fault::Watch| {
            if let Some(slot) = &self.module.faults {
                cold(|| faults.add(slot, &[self.label]));
            }
            if self.has_sink {
                sink = faults.own(*self.device())?.sink(self.label);
                sink.shared_bytes = geometry.shared_bytes;
            }
            Ok::<_, Error>(())
        };
        match &stream.recording {
            _ if !self.has_sink && self.module.faults.is_none() => {}
            None => watch(&stream.queue.faults)?,
            Some(recording) => cold(|| watch(&lock(recording).faults))?,
        }
        if self.has_sink {
            push((&raw const sink).cast());
        }

        // SAFETY: the first `count` pointers were written.
        let pointers = unsafe { std::slice::from_raw_parts(pointers.as_ptr().cast(), count) };
        if stream.recording.is_some() {
            // SAFETY: the caller's duties.
            return unsafe { self.record(stream, *geometry, pointers) };
        }
        // SAFETY: the caller's duties; and all memory was touched, so it outlives the kernel.
        match unsafe { self.device().driver().launch(self.raw.handle, geometry, pointers, &self.sizes, stream.handle) }
        {
            Ok(()) => {
                stream.queue.note_launch(self.label);
                Ok(())
            }
            Err(error) => {
                Err(cold(|| stream.queue.blame(error).reword(|why| format!("cannot launch `{}`: {why}", self.name))))
            }
        }
    }

    #[cold]
    fn describe_argument(&self, index: usize, name: &str) -> String {
        let name = if name.is_empty() { (index + 1).to_string() } else { format!("`{name}`") };
        format!("cannot launch `{}`: argument {name}", self.name)
    }

    /// # Safety
    ///
    /// As for [`Self::launch`], with `pointers` to the C++ arguments.
    #[cold]
    unsafe fn record(&self, stream: &Stream, geometry: Geometry, pointers: &[*const c_void]) -> Result<()> {
        if geometry.cooperative && self.device().vendor() == Vendor::Amd {
            bail!(
                Unsupported,
                "HIP cannot capture the cooperative launch of `{}`; launch it between replays",
                self.name
            );
        }
        // SAFETY: `sizes` are those of the arguments.
        let (args, sizes, function) =
            (unsafe { OwnedArgs::new(pointers, &self.sizes) }, self.sizes.clone(), self.raw.handle);
        stream.recording.iter().for_each(|recording| lock(recording).kernels.push(self.label));
        // SAFETY: the recording owns the memory, and the module unless that is permanent.
        stream.submit(move |driver, stream| unsafe {
            driver.launch(function, &geometry, args.pointers(), &sizes, stream)
        })
    }
}
