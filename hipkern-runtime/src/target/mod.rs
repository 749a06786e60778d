//! What code is compiled for.

pub(crate) mod cpu;
mod parse;

use std::fmt;

/// Who makes a device, and so which driver and compiler serve it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Vendor {
    /// AMD GPUs, through HIP and hipRTC.
    Amd,
    /// NVIDIA GPUs, through the CUDA driver and NVRTC.
    Nvidia,
    /// This machine's processor, through its C++ compiler.
    Cpu,
}

impl fmt::Display for Vendor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Amd => "amd",
            Self::Nvidia => "nvidia",
            Self::Cpu => "cpu",
        })
    }
}

/// An architecture to compile for: `gfx1100`, `gfx942:sramecc+:xnack-`, `sm_90`, `cpu` or
/// `cpu:wave64`.
///
/// Parsing checks the form and forgives letter case and spaces. Whether the processor exists is
/// up to the compiler, so a GPU newer than this library works.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Target {
    vendor: Vendor,
    processor: String,
    /// `None` stands for either setting.
    sramecc: Option<bool>,
    xnack: Option<bool>,
    wave_size: u32,
}

impl Target {
    pub(crate) fn cpu(wave_size: u32) -> Self {
        Self::plain(Vendor::Cpu, "cpu", wave_size)
    }

    fn plain(vendor: Vendor, processor: &str, wave_size: u32) -> Self {
        Self { vendor, processor: processor.to_owned(), sramecc: None, xnack: None, wave_size }
    }

    /// Who makes it.
    pub fn vendor(&self) -> Vendor {
        self.vendor
    }

    /// The name without features, such as `gfx942`.
    pub fn processor(&self) -> &str {
        &self.processor
    }

    /// The lanes in a wave, unless a kernel asks for another size.
    pub fn wave_size(&self) -> u32 {
        self.wave_size
    }

    /// Whether code compiled for this target runs on a device whose target is `device`.
    ///
    /// On AMD the processor must be the same, and so must each feature that this target sets.
    /// On NVIDIA, code also runs on later minor versions, unless its name ends in `a`.
    pub fn runs_on(&self, device: &Target) -> bool {
        if let (Some((mine, suffix)), Some((theirs, _))) = (self.capability(), device.capability()) {
            return mine == theirs || (suffix != "a" && mine / 10 == theirs / 10 && mine < theirs);
        }
        let agrees = |mine: Option<bool>, theirs| mine.is_none() || mine == theirs;
        self.processor == device.processor
            && self.wave_size == device.wave_size
            && agrees(self.sramecc, device.sramecc)
            && agrees(self.xnack, device.xnack)
    }

    /// The 90 and the `a` of `sm_90a`.
    pub(crate) fn capability(&self) -> Option<(u32, &str)> {
        let version = self.processor.strip_prefix("sm_")?;
        let digits = version.trim_end_matches(['a', 'f']);
        Some((digits.parse().ok()?, &version[digits.len()..]))
    }

    /// Whether a kernel can be compiled for waves of `lanes` here.
    pub(crate) fn supports_wave(&self, lanes: u32) -> bool {
        match self.vendor {
            Vendor::Cpu => true,
            Vendor::Amd if !self.processor.starts_with("gfx125") => lanes >= self.wave_size,
            _ => lanes == self.wave_size,
        }
    }

    /// Whether `pattern` is the vendor's name, or the processor's with `*` for any text, as in a `variant`.
    ///
    /// A name such as `sm_90a` or `sm_100f` matches the GPUs that run its code.
    pub fn matches(&self, pattern: &str) -> bool {
        let without_suffix = self.capability().map(|(version, _)| format!("sm_{version}"));
        pattern == self.vendor.to_string()
            || [&self.processor].into_iter().chain(&without_suffix).any(|name| glob(pattern, name))
            || Self::specific(pattern).is_some_and(|own| own.runs_on(self))
    }

    /// The target that `pattern` names, if that has instructions which later GPUs lack.
    pub(crate) fn specific(pattern: &str) -> Option<Self> {
        let target = Self::plain(Vendor::Nvidia, pattern, 32);
        target.capability().is_some_and(|(_, suffix)| suffix.len() == 1).then_some(target)
    }
}

fn glob(pattern: &str, name: &str) -> bool {
    match pattern.split_once('*') {
        None => pattern == name,
        Some((head, tail)) => {
            name.strip_prefix(head).is_some_and(|rest| (0..=rest.len()).any(|skip| glob(tail, &rest[skip..])))
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut id = self.processor.clone();
        for (name, setting) in [("sramecc", self.sramecc), ("xnack", self.xnack)] {
            if let Some(on) = setting {
                id += &format!(":{name}{}", if on { '+' } else { '-' });
            }
        }
        if self.vendor == Vendor::Cpu && self.wave_size == 64 {
            id += ":wave64";
        }
        f.pad(&id)
    }
}

impl fmt::Debug for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
    use super::Target;

    fn target(id: &str) -> Target {
        id.parse().unwrap()
    }

    #[test]
    fn code_runs_where_the_target_id_rules_allow() {
        for (code, device, runs) in [
            ("gfx942", "gfx942:sramecc+:xnack-", true),
            ("gfx942:xnack-", "gfx942:sramecc+:xnack-", true),
            ("gfx942:xnack+", "gfx942:sramecc+:xnack-", false),
            ("gfx942:xnack-", "gfx942", false),
            ("gfx1100", "gfx1101", false),
            ("sm_80", "sm_86", true),
            ("sm_86", "sm_80", false),
            ("sm_80", "sm_90", false),
            ("sm_90a", "sm_90", true),
            ("sm_100a", "sm_103", false),
            ("cpu", "cpu:wave64", false),
        ] {
            assert_eq!(target(code).runs_on(&target(device)), runs, "{code} on {device}");
        }
    }

    #[test]
    fn patterns_match_processors_and_vendors() {
        let matching = |id| ["gfx11*", "gfx9*a", "amd", "sm_*", "*"].map(|pattern| target(id).matches(pattern));
        assert_eq!(matching("gfx1100"), [true, false, true, false, true]);
        assert_eq!(matching("gfx90a:xnack-"), [false, true, true, false, true]);
        assert_eq!(matching("sm_90"), [false, false, false, true, true]);

        let matching = |id| ["sm_90", "sm_90a", "sm_100a", "sm_100f"].map(|pattern| target(id).matches(pattern));
        assert_eq!([matching("sm_90"), matching("sm_90a")], [[true, true, false, false]; 2]);
        assert_eq!(matching("sm_100"), [false, false, true, true]);
        assert_eq!(matching("sm_103"), [false, false, false, true]);
    }
}
