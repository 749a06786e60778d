//! Loads a vendor's driver, and opens its devices.

use std::ffi::{CStr, c_int};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use once_cell::sync::OnceCell;

use super::Gpu;
use super::memory::Pool;
use super::table::{self, Table, call, get};
use crate::driver::{Handle, Limits, Properties};
use crate::error::{Result, bail, error};
use crate::locate::{self, Search};
use crate::runtime::{Part, inherited};
use crate::settings::switch;
use crate::target::Vendor;

/// A device attribute: its name and number in HIP, and its number in CUDA.
pub(super) struct Attribute(#[cfg_attr(not(test), expect(dead_code))] pub &'static str, pub c_int, pub c_int);

pub(super) const ATTRIBUTES: [Attribute; 13] = [
    Attribute("MaxThreadsPerBlock", 56, 1),
    Attribute("MaxBlockDimX", 26, 2),
    Attribute("MaxBlockDimY", 27, 3),
    Attribute("MaxBlockDimZ", 28, 4),
    Attribute("MaxGridDimX", 29, 5),
    Attribute("MaxGridDimY", 30, 6),
    Attribute("MaxGridDimZ", 31, 7),
    Attribute("MaxSharedMemoryPerBlock", 74, 8),
    // CUDA's is the larger amount that a kernel can ask for.
    Attribute("MaxSharedMemoryPerBlock", 74, 97),
    Attribute("MaxThreadsPerMultiProcessor", 57, 39),
    Attribute("MultiprocessorCount", 63, 16),
    Attribute("CooperativeLaunch", 10, 95),
    Attribute("MemoryPoolsSupported", 88, 115),
];
const CUDA_CAPABILITY: [c_int; 2] = [75, 76];

/// Where `gcnArchName` is in the properties of ROCm 5, and in those of ROCm 6 and later.
pub(super) const ARCH_OFFSET_5: usize = 396;
pub(super) const ARCH_OFFSET_6: usize = 1160;
/// More than either layout, or any that may come.
pub(super) const PROPERTIES_SIZE: usize = 8192;

/// Each vendor's driver.
#[derive(Default)]
struct Drivers([Started; 2]);

#[derive(Default)]
struct Started {
    /// Its functions and the number of its devices, which is not 0.
    driver: OnceCell<Result<(Table, usize)>>,
    /// Whether a parent process had started it, with a GPU.
    in_parent: bool,
    /// The same for this process, from the moment that it tries.
    here: AtomicBool,
}

impl Part for Drivers {
    fn inherit(parent: &Self) -> Self {
        let in_parent = |theirs: &Started| theirs.in_parent || theirs.here.load(Ordering::Relaxed);
        Self(parent.0.each_ref().map(|theirs| Started { in_parent: in_parent(theirs), ..Started::default() }))
    }
}

fn driver(vendor: Vendor) -> Result<&'static (Table, usize)> {
    let started = &Drivers::get().0[vendor as usize];
    // Its threads, queues and mappings stayed with the parent. HIP would wait for them for ever.
    if started.in_parent {
        let fix = "fork before any GPU is opened, or start a new program, as Python's `spawn` method does";
        return Err(inherited("the GPU's driver", fix));
    }
    let load = || {
        let table = load_table(vendor).map_err(|why| error!(NoDevice, "{why}"))?;
        // SAFETY: the calls take no handles.
        match unsafe { call!(table, init(0)).and_then(|()| get!(table, device_count())) } {
            Ok(count @ 1..) => Ok((table, count as usize)),
            Err(error) if !matches!(error.driver_code(), Some(table::NO_DEVICE | table::INVALID_DEVICE)) => {
                Err(error!(NoDevice, "the driver did not start").because(error))
            }
            _ => bail!(NoDevice, "the driver is installed, and finds no GPU{}", kfd_advice(vendor)),
        }
    };
    let start = || {
        started.here.store(true, Ordering::Relaxed);
        load().inspect_err(|_| started.here.store(false, Ordering::Relaxed))
    };
    started.driver.get_or_init(start).as_ref().map_err(Clone::clone)
}

fn kfd_advice(vendor: Vendor) -> &'static str {
    let denied =
        || std::fs::File::open("/dev/kfd").is_err_and(|error| error.kind() == std::io::ErrorKind::PermissionDenied);
    if vendor == Vendor::Amd && denied() { " (no access to /dev/kfd: join the `render` group)" } else { "" }
}

pub(super) fn load_table(vendor: Vendor) -> Result<Table, String> {
    // SAFETY: each of these is the vendor's library, by the name that the vendor gives it.
    unsafe {
        let library = if vendor == Vendor::Nvidia {
            let name = if cfg!(windows) { "nvcuda.dll" } else { "libcuda.so.1" };
            locate::load(Path::new(name)).map_err(|_| format!("the driver's library, {name}, is not installed"))?
        } else {
            let search = Search::rocm();
            locate::load(&search.find(&[locate::HIP]).ok_or_else(|| search.not_found(locate::HIP))?)?
        };
        Table::new(vendor, library)
    }
}

pub(crate) fn count(vendor: Vendor) -> Result<usize> {
    Ok(driver(vendor)?.1)
}

impl Gpu {
    /// Opens a device. On NVIDIA that is its primary context, which other libraries share.
    pub fn open(vendor: Vendor, index: usize) -> Result<(Self, Properties)> {
        let (table, count) = driver(vendor)?;
        if index >= *count {
            bail!(NoDevice, "the driver has only {vendor}:0 to {vendor}:{}", count - 1);
        }
        let context = match vendor {
            Vendor::Amd => Handle(std::ptr::without_provenance_mut(index)),
            // SAFETY: the index is valid. The context is never released.
            _ => unsafe { get!(table, cuda_primary_context(index as c_int))? },
        };
        Self::with_context(table, index as c_int, context)
    }

    /// The index of the device of a CUDA context.
    ///
    /// # Safety
    ///
    /// The context must be live.
    pub unsafe fn index_of_context(context: Handle) -> Result<usize> {
        let (table, _) = driver(Vendor::Nvidia)?;
        // SAFETY: the context is current during the call.
        Self { table, context, index: 0, pool: Pool::None }
            .with(|| unsafe { Ok(get!(table, cuda_context_device())? as usize) })
    }

    /// # Safety
    ///
    /// The CUDA context must be of device `index`, and stay live.
    pub unsafe fn open_context(context: Handle, index: usize) -> Result<(Self, Properties)> {
        Self::with_context(&driver(Vendor::Nvidia)?.0, index as c_int, context)
    }

    fn with_context(table: &'static Table, index: c_int, context: Handle) -> Result<(Self, Properties)> {
        let amd = table.vendor == Vendor::Amd;
        // SAFETY: the index is valid.
        let attribute = |number| unsafe { get!(table, attribute(number, index)).map(|value: c_int| value as u32) };
        let mut values = [0; ATTRIBUTES.len()];
        for (value, Attribute(_, hip, cuda)) in values.iter_mut().zip(ATTRIBUTES) {
            *value = attribute(if amd { hip } else { cuda })?;
        }
        let [threads, bx, by, bz, gx, gy, gz, default_shared, shared, resident, units, cooperative, pools] = values;
        let limits = Limits {
            threads_per_block: threads,
            block: [bx, by, bz],
            grid: [gx, gy, gz],
            // HIP counts threads in 32 bits, and along y and z it wraps without a word.
            threads_per_axis: if amd { u32::MAX.into() } else { u64::MAX },
            shared_bytes_per_block: shared.max(default_shared),
            threads_per_multiprocessor: resident,
            multiprocessors: units,
            cooperative_launch: cooperative != 0 && table.launch_cooperative.pointer.is_some(),
        };

        let mut name = [0u8; 256];
        // SAFETY: the length leaves the last byte a NUL.
        unsafe { call!(table, device_name(name.as_mut_ptr().cast(), 255, index))? };
        let target = match amd {
            true => amd_target(table, index)?,
            false => format!("sm_{}{}", attribute(CUDA_CAPABILITY[0])?, attribute(CUDA_CAPABILITY[1])?),
        };
        let name = Some(text(&name)).filter(|name| !name.is_empty()).unwrap_or(target.clone());
        let properties = Properties { name, target: target.parse()?, limits, default_shared_bytes: default_shared };

        let mut gpu = Self { table, context, index, pool: Pool::None };
        if switch("HIPKERN_POOL")?.unwrap_or(true) {
            gpu.pool = gpu.choose_pool(pools != 0);
        }
        #[cfg(unix)]
        if amd {
            super::exit::wait_for(table, index);
        }
        Ok((gpu, properties))
    }
}

fn amd_target(table: &Table, index: c_int) -> Result<String> {
    #[repr(align(16))]
    struct Bytes([u8; PROPERTIES_SIZE]);
    let mut properties = Bytes([0; PROPERTIES_SIZE]);
    let bytes = properties.0.as_mut_ptr();
    // SAFETY: the buffer is larger than either layout. The plain name keeps the old one on ROCm 6.
    let offset = unsafe {
        match table.hip_properties_6.pointer {
            Some(_) => call!(table, hip_properties_6(bytes, index)).map(|()| ARCH_OFFSET_6)?,
            None => call!(table, hip_properties(bytes, index)).map(|()| ARCH_OFFSET_5)?,
        }
    };
    Ok(text(&properties.0[offset..]))
}

pub(super) fn text(bytes: &[u8]) -> String {
    CStr::from_bytes_until_nul(bytes).unwrap_or_default().to_string_lossy().into_owned()
}
