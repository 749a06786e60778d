//! Finds and chooses devices.

use std::io::Write;
use std::sync::Once;

use super::Device;
use crate::driver::cpu::Cpu;
use crate::driver::gpu::{self, Gpu};
use crate::error::{Result, bail};
use crate::settings::variable;
use crate::sync::Memo;
use crate::target::Vendor;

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
                Err(why) => reasons += &format!("\n  {vendor}: {why}"),
            }
        }
        static SAID: Once = Once::new();
        let notice = "hipkern: no GPU can be used, so kernels run on the CPU (HIPKERN_DEVICE=cpu hides this)";
        SAID.call_once(|| drop(writeln!(std::io::stderr(), "{notice}{reasons}")));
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
        static OPEN: Memo<(Vendor, usize), Device> = Memo::new();
        OPEN.get_or_make((vendor, index), || Ok(Self::new(format!("{vendor}:{index}"), Gpu::open(vendor, index)?)))
    }

    fn cpu(wave_size: u32) -> Result<Self> {
        static OPEN: Memo<u32, Device> = Memo::new();
        OPEN.get_or_make(wave_size, || {
            let (driver, properties) = Cpu::open(wave_size);
            Ok(Self::new(properties.target.to_string(), (driver, properties)))
        })
    }
}
