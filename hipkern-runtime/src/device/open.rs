//! Finds and chooses devices.

use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};

use super::Device;
use crate::driver::cpu::Cpu;
use crate::driver::gpu::{self, Gpu};
use crate::error::{ErrorKind, Result, bail};
use crate::runtime::Part;
use crate::settings::variable;
use crate::sync::Memo;
use crate::target::Vendor;

/// The devices that are open.
#[derive(Default)]
pub(super) struct Devices {
    pub open: Memo<Opened, Device>,
    has_said_cpu: AtomicBool,
}

impl Part for Devices {}

/// How a device was asked for.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum Opened {
    Gpu(Vendor, usize),
    /// With so many lanes in a wave.
    Cpu(u32),
    /// By the address of a `CUcontext`.
    Context(usize),
}

const GPU_VENDORS: [Vendor; 2] = [Vendor::Amd, Vendor::Nvidia];

impl Device {
    /// The device that `HIPKERN_DEVICE` names. Without that, the first AMD GPU, else the first
    /// NVIDIA GPU, else the CPU, which it then says once on standard error.
    ///
    /// # Errors
    ///
    /// If `HIPKERN_DEVICE` names a device that cannot be opened.
    pub fn best() -> Result<Self> {
        if let Some(id) = variable("HIPKERN_DEVICE", "", |id| Some(id.to_owned()))? {
            return Self::open(&id).map_err(|error| error.reword(|why| format!("{why} (HIPKERN_DEVICE chose it)")));
        }
        let mut reasons = String::new();
        for vendor in GPU_VENDORS {
            match Self::gpu(vendor, 0) {
                Ok(device) => return Ok(device),
                // The parent of a forked child had a GPU, and the CPU is no silent stand-in for that.
                Err(why) if why.kind() == ErrorKind::Unsupported => return Err(why),
                Err(why) => reasons += &format!("\n  {vendor}: {why}"),
            }
        }
        let notice = "hipkern: no GPU can be used, so kernels run on the CPU (HIPKERN_DEVICE=cpu hides this)";
        if !Devices::get().has_said_cpu.swap(true, Ordering::Relaxed) {
            _ = writeln!(std::io::stderr(), "{notice}{reasons}");
        }
        Self::cpu(32)
    }

    /// Every device that can be opened: AMD GPUs, then NVIDIA GPUs, then the CPU.
    pub fn all() -> Vec<Self> {
        let of = |vendor| (0..gpu::count(vendor).unwrap_or(0)).map(move |index| Self::gpu(vendor, index));
        GPU_VENDORS.into_iter().flat_map(of).chain([Self::cpu(32)]).flatten().collect()
    }

    /// Opens `amd:N`, `nvidia:N`, `cpu` or `cpu:wave64`. `amd` alone is `amd:0`.
    ///
    /// # Errors
    ///
    /// If there is no such device. The message says where its driver was looked for.
    pub fn open(id: &str) -> Result<Self> {
        let lower = id.to_ascii_lowercase();
        let (vendor, rest) = lower.split_once(':').unwrap_or((&lower, "0"));
        let opened = match (vendor.trim(), rest.trim(), rest.trim().parse()) {
            ("amd", _, Ok(index)) => Self::gpu(Vendor::Amd, index),
            ("nvidia", _, Ok(index)) => Self::gpu(Vendor::Nvidia, index),
            ("cpu", "0" | "wave32", _) => Self::cpu(32),
            ("cpu", "wave64", _) => Self::cpu(64),
            _ => bail!(InvalidInput, "`{id}` is not a device; write amd:0, nvidia:0, cpu or cpu:wave64"),
        };
        opened.map_err(|error| error.reword(|why| format!("cannot open {}: {why}", id.trim())))
    }

    pub(super) fn gpu(vendor: Vendor, index: usize) -> Result<Self> {
        Devices::get().open.get_or_make(Opened::Gpu(vendor, index), || {
            Ok(Self::new(format!("{vendor}:{index}"), Gpu::open(vendor, index)?))
        })
    }

    fn cpu(wave_size: u32) -> Result<Self> {
        Devices::get().open.get_or_make(Opened::Cpu(wave_size), || {
            let (driver, properties) = Cpu::open(wave_size);
            Ok(Self::new(properties.target.to_string(), (driver, properties)))
        })
    }
}
