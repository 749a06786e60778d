//! What each target offers to tiles.

use std::fmt;

use crate::abi::{Scalar, Ty};
use crate::settings::TileInstructions;
use crate::target::{Target, Vendor, cpu};

/// Mirrors `kind` in `hipkern/tiles/kinds.h`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Operand {
    F16,
    Bf16,
    F32,
    Tf32,
    I8,
    E4M3,
    E5M2,
    E4M3Fnuz,
    E5M2Fnuz,
}

impl Operand {
    /// `ty` has the trait `gpu::Factor`.
    pub fn of(ty: &Ty) -> Self {
        match ty {
            Ty::Scalar(Scalar::F16) => Self::F16,
            Ty::Scalar(Scalar::Bf16) => Self::Bf16,
            Ty::Scalar(Scalar::I8) => Self::I8,
            Ty::Struct(of) if of.name == "E4M3" => Self::E4M3,
            Ty::Struct(of) if of.name == "E5M2" => Self::E5M2,
            Ty::Struct(of) if of.name == "E4M3Fnuz" => Self::E4M3Fnuz,
            Ty::Struct(_) => Self::E5M2Fnuz,
            _ => Self::F32,
        }
    }

    pub fn is_fp8(self) -> bool {
        matches!(self, Self::E4M3 | Self::E5M2 | Self::E4M3Fnuz | Self::E5M2Fnuz)
    }
}

/// A kind of matrix instruction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Family {
    Wgmma,
    Mma,
    Mfma,
    Wmma,
    Plain,
}

impl fmt::Display for Family {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Wgmma => "wgmma",
            Self::Mma => "mma.sync",
            Self::Mfma => "MFMA",
            Self::Wmma => "WMMA",
            Self::Plain => "plain arithmetic",
        })
    }
}

/// A target, as tiles see it. Targets that can run each other's code see the same.
pub(crate) struct Machine {
    pub(super) vendor: Vendor,
    pub(super) lanes: usize,
    /// The best that it has.
    pub(super) family: Family,
    /// Why that is not better.
    pub(super) excuse: &'static str,
    /// The floats of 8 bits that its instructions take as they are.
    pub(super) fp8: &'static [Operand],
    /// The most shared memory of a block.
    pub(super) shared_bytes: usize,
}

const OPEN_FP8: &[Operand] = &[Operand::E4M3, Operand::E5M2];
const FNUZ_FP8: &[Operand] = &[Operand::E4M3Fnuz, Operand::E5M2Fnuz];

impl Machine {
    /// `target` with waves of `lanes`, and with no better instructions than the `best`.
    pub fn new(target: &Target, lanes: u32, best: TileInstructions) -> Self {
        let is = |patterns: &[&str]| patterns.iter().any(|pattern| target.matches(pattern));
        let capability = target.capability().map_or(0, |(version, _)| version);
        let (family, fp8) = match capability {
            90 => (Family::Wgmma, OPEN_FP8),
            80.. => (Family::Mma, &[][..]),
            _ if is(&["gfx950"]) => (Family::Mfma, OPEN_FP8),
            _ if is(&["gfx94*"]) => (Family::Mfma, FNUZ_FP8),
            _ if is(&["gfx90a"]) || target.processor() == "gfx9-4-generic" => (Family::Mfma, &[][..]),
            _ if is(&["gfx110*", "gfx115*"]) || target.processor() == "gfx11-generic" => (Family::Wmma, &[][..]),
            _ if is(&["gfx120*"]) => (Family::Wmma, OPEN_FP8),
            _ => (Family::Plain, &[][..]),
        };
        let (family, excuse) = match (family, best) {
            (Family::Plain, _) => (family, "the target has no matrix instructions that hipkern knows"),
            (_, TileInstructions::Plain) => (Family::Plain, "HIPKERN_TILES=plain asks for that"),
            (Family::Wgmma, TileInstructions::Mma) => (Family::Mma, "HIPKERN_TILES=mma asks for that"),
            _ if lanes != target.wave_size() => (Family::Plain, "the kernel's waves are not of the hardware's size"),
            _ => (family, ""),
        };
        let kibibytes = match (target.vendor(), capability) {
            (Vendor::Nvidia, 90..=110) => 227,
            (Vendor::Nvidia, 80..) => 99,
            (Vendor::Nvidia, 70..) => 64,
            (Vendor::Nvidia, _) => 48,
            (Vendor::Amd, _) if is(&["gfx950"]) => 160,
            (Vendor::Amd, _) => 64,
            (Vendor::Cpu, _) => cpu::SHARED_BYTES as usize >> 10,
        };
        Self { vendor: target.vendor(), lanes: lanes as usize, family, excuse, fp8, shared_bytes: kibibytes << 10 }
    }

    /// The most registers of a thread, where one multiprocessor holds so many `threads`.
    pub(super) fn registers(&self, threads: usize) -> usize {
        match (self.vendor, self.family) {
            (Vendor::Nvidia, _) => (65536 / threads / 8 * 8).min(255),
            (_, Family::Mfma) => 512 / threads.div_ceil(256),
            (Vendor::Amd, _) => 256,
            (Vendor::Cpu, _) => 1024,
        }
    }
}
