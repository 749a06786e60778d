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

/// Slurm's is last: the ranks that `mpirun` starts inside a job all inherit that of the job's script.
const LOCAL_RANKS: [&str; 6] = [
    "OMPI_COMM_WORLD_LOCAL_RANK",
    "MPI_LOCALRANKID",
    "MV2_COMM_WORLD_LOCAL_RANK",
    "PALS_LOCAL_RANKID",
    "FLUX_TASK_LOCAL_ID",
    "SLURM_LOCALID",
];

/// Every GPU, unopened. There is at least one.
fn gpu_list() -> Result<Vec<(Vendor, usize)>> {
    let mut all = Vec::new();
    let mut reasons = String::new();
    for vendor in GPU_VENDORS {
        match gpu::count(vendor) {
            Ok(count) => all.extend((0..count).map(|index| (vendor, index))),
            Err(why) if why.kind() == ErrorKind::Unsupported => return Err(why),
            Err(why) => reasons += &format!("\n  {vendor}: {why}"),
        }
    }
    if all.is_empty() {
        bail!(NoDevice, "no GPU can be used; check that the job was given one{reasons}");
    }
    Ok(all)
}

impl Device {
    /// The device that `HIPKERN_DEVICE` names. Without that, the first AMD GPU, else the first
    /// NVIDIA GPU, else the CPU, which it then says once on standard error.
    ///
    /// # Errors
    ///
    /// If `HIPKERN_DEVICE` names a device that cannot be opened, or in a forked child whose parent had used a GPU.
    pub fn best() -> Result<Self> {
        if let Some(chosen) = Self::chosen()? {
            return Ok(chosen);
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

    /// The device that `HIPKERN_DEVICE` names.
    fn chosen() -> Result<Option<Self>> {
        let id = variable("HIPKERN_DEVICE", "", |id| Some(id.to_owned()))?;
        id.map(|id| Self::open(&id).map_err(|error| error.reword(|why| format!("{why} (HIPKERN_DEVICE chose it)"))))
            .transpose()
    }

    /// As [`best`](Self::best), but never the CPU.
    ///
    /// # Errors
    ///
    /// If there is no GPU, or `HIPKERN_DEVICE` names the CPU or a device that cannot be opened.
    pub fn best_gpu() -> Result<Self> {
        match Self::chosen()? {
            Some(cpu) if cpu.vendor() == Vendor::Cpu => {
                bail!(NoDevice, "this program needs a GPU, and HIPKERN_DEVICE chose {}; unset that", cpu.id())
            }
            Some(gpu) => Ok(gpu),
            None => Self::listed(gpu_list()?[0]),
        }
    }

    /// Every GPU: AMD's, then NVIDIA's. It opens them all, so a rank does better with [`for_local_rank`](Self::for_local_rank).
    ///
    /// # Errors
    ///
    /// If there is none, with each vendor's reason, or if one cannot be opened.
    pub fn gpus() -> Result<Vec<Self>> {
        gpu_list()?.into_iter().map(Self::listed).collect()
    }

    /// This process's own of the node's [`gpus`](Self::gpus): the one at its rank on the node, counting round.
    ///
    /// The rank comes from the variables of Open MPI, MPICH, MVAPICH, Cray's PALS, Flux or Slurm, and is 0 without
    /// any. `HIPKERN_DEVICE` overrides the choice, and only that gives the CPU.
    ///
    /// # Errors
    ///
    /// If there is no GPU, it cannot be opened, or the rank is no number.
    pub fn for_local_rank() -> Result<Self> {
        if let Some(chosen) = Self::chosen()? {
            return Ok(chosen);
        }
        let rank = |name: &&str| variable(name, "a rank, such as 0", |text| text.parse::<usize>().ok()).transpose();
        let rank = LOCAL_RANKS.iter().find_map(rank).transpose()?.unwrap_or(0);
        let all = gpu_list()?;
        Self::listed(all[rank % all.len()])
    }

    fn listed((vendor, index): (Vendor, usize)) -> Result<Self> {
        Self::open(&format!("{vendor}:{index}"))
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
