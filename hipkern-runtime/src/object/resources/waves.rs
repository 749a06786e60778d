//! How many waves of a kernel a SIMD holds, counted the way LLVM's resource remarks count.

use std::fmt;

use super::Resources;

/// How many waves of a kernel one SIMD holds at a time. On NVIDIA that is a quarter of an SM.
///
/// This needs hipRTC, and no GPU:
///
/// ```no_run
/// use hipkern::prelude::*;
///
/// #[hip_kernel(block = 256, archs("gfx942"))]
/// fn reverse(x: &mut [f32]) {
///     let all = gpu::shared::<[f32; 8192]>();
///     all[gpu::thread_rank()] = x[gpu::index()];
///     gpu::barrier();
///     x[gpu::index()] = all[255 - gpu::thread_rank()];
/// }
///
/// // Two blocks fill a compute unit's 64 KiB, and each has a wave on each of its four SIMDs.
/// let waves = reverse::kernel().resources(&"gfx942".parse()?)?.waves.unwrap();
/// assert_eq!((waves.per_simd, waves.most), (2, 8));
/// assert_eq!(waves.limited_by, Some(hipkern::inspect::Limiter::Lds));
/// # Ok::<(), hipkern::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Waves {
    /// The waves of this kernel.
    pub per_simd: u32,
    /// The waves of a kernel that needs nothing.
    pub most: u32,
    /// What keeps it from `most`, if something does.
    pub limited_by: Option<Limiter>,
}

/// What runs out first.
///
/// [`Waves`] has an example.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Limiter {
    /// Vector registers.
    Vgprs,
    /// Scalar registers.
    Sgprs,
    /// Shared memory.
    Lds,
    /// Whole blocks of this size do not fill the slots.
    Block,
}

/// What a compute unit has to give.
pub(crate) struct Hardware {
    simds: u32,
    waves: u32,
    /// The registers of one lane of a SIMD, and the unit in which a wave gets them.
    vgprs: u32,
    granule: u32,
    scarce_sgprs: bool,
    lds: u32,
    /// What each block takes of that besides its own.
    lds_overhead: u32,
    /// The most blocks of one wave, and of more.
    blocks: [u32; 2],
}

impl Hardware {
    /// `paired` says that a block may use two compute units, which only RDNA has.
    pub fn amd(processor: &str, wave_size: u32, paired: bool) -> Option<Self> {
        // A family counts as its smallest member.
        let model = match processor.strip_prefix("gfx")? {
            "9-generic" => "900",
            "9-4-generic" => "942",
            "10-1-generic" => "1010",
            "10-3-generic" => "1030",
            "11-generic" | "11-7-generic" => "1103",
            "12-generic" => "1200",
            "12-5-generic" | "1250-strict" => "1250",
            model => model,
        };
        let (generation, variant) = model.split_at_checked(model.len().checked_sub(2)?)?;
        let (waves, vgprs, granule) = match (generation, variant) {
            ("9", "0a" | "40" | "41" | "42" | "50") => (8, 512, 8),
            ("8" | "9", _) => (10, 256, 4),
            ("10", "10" | "11" | "12" | "13") => (20, 1024, 8),
            ("11", "00" | "01" | "51") | ("12", "00" | "01") => (16, 1536, 24),
            ("11", "02" | "03" | "50" | "52" | "53" | "54" | "70" | "71" | "72") => (16, 1024, 16),
            ("10", _) | ("12", "50" | "51") => (16, 1024, 16),
            _ => return None,
        };
        let scarce_sgprs = generation.len() == 1;
        // The units of gfx125x have four SIMDs, and do not pair.
        let rdna = !scarce_sgprs && !model.starts_with("125");
        let halves = 1 + u32::from(rdna && wave_size == 64);
        let units = 1 + u32::from(rdna && paired);
        let simds = if rdna { 2 * units } else { 4 };
        let kibibytes = match model {
            "950" => 160,
            "1250" | "1251" => 320,
            _ => 64 * units,
        };
        Some(Self {
            simds,
            waves,
            vgprs: vgprs / halves,
            granule: granule / halves,
            scarce_sgprs,
            lds: kibibytes << 10,
            lds_overhead: 0,
            blocks: [simds * waves, 16 * units],
        })
    }

    pub fn nvidia(capability: u32) -> Option<Self> {
        let (waves, kibibytes, blocks) = match capability {
            70 | 72 => (16, 96, 32),
            75 => (8, 64, 16),
            80 => (16, 164, 32),
            86 => (12, 100, 16),
            87 => (12, 164, 16),
            89 | 120 | 121 => (12, 100, 24),
            90 | 100 | 103 => (16, 228, 32),
            _ => return None,
        };
        let (lds, lds_overhead) = (kibibytes << 10, if capability >= 80 { 1024 } else { 0 });
        let blocks = [blocks; 2];
        Some(Self { simds: 4, waves, vgprs: 512, granule: 8, scarce_sgprs: false, lds, lds_overhead, blocks })
    }

    pub fn waves(&self, kernel: &Resources) -> Waves {
        let per_block = kernel.max_block.div_ceil(kernel.wave_size.max(1)).max(1);
        let of_blocks = |blocks: u32| blocks.saturating_mul(per_block).div_ceil(self.simds);
        let by_sgprs = match kernel.sgprs.filter(|_| self.scarce_sgprs) {
            Some(81..=88) => 9,
            Some(89..=100) => 8,
            Some(101..) => 7,
            _ => self.waves,
        };
        let blocks = (self.simds * self.waves / per_block).min(self.blocks[usize::from(per_block > 1)]);
        let limits = [
            (self.waves, None),
            (self.vgprs / self.granule / kernel.vgprs.div_ceil(self.granule).max(1), Some(Limiter::Vgprs)),
            (by_sgprs, Some(Limiter::Sgprs)),
            (of_blocks(blocks), Some(Limiter::Block)),
            (of_blocks(self.lds / kernel.shared_bytes.saturating_add(self.lds_overhead).max(1)), Some(Limiter::Lds)),
        ];
        let (per_simd, limited_by) = limits.into_iter().min_by_key(|(waves, _)| *waves).unwrap_or_default();
        Waves { per_simd: per_simd.max(1), most: self.waves, limited_by }
    }
}

impl fmt::Display for Limiter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Vgprs => "VGPRs",
            Self::Sgprs => "SGPRs",
            Self::Lds => "LDS",
            Self::Block => "block size",
        })
    }
}

impl fmt::Display for Waves {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {}", self.per_simd, self.most)?;
        self.limited_by.iter().try_for_each(|limiter| write!(f, ", limited by {limiter}"))
    }
}
