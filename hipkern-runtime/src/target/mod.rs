//! What code is compiled for.

pub(crate) mod cpu;
mod families;
mod parse;

use std::collections::BTreeMap;
use std::fmt;

/// Who makes a device, and so which driver and compiler serve it.
///
/// ```
/// use hipkern::Vendor;
/// use hipkern::prelude::*;
///
/// assert_eq!("gfx1100".parse::<Target>()?.vendor(), Vendor::Amd);
/// assert_eq!("sm_90".parse::<Target>()?.vendor(), Vendor::Nvidia);
/// assert_eq!(Device::open("cpu")?.vendor(), Vendor::Cpu);
/// # Ok::<(), hipkern::Error>(())
/// ```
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

/// An architecture to compile for: `gfx1100`, `gfx942:sramecc+:xnack-`, the family `gfx11-generic`,
/// `sm_90`, `cpu` or `cpu:wave64`.
///
/// Parsing checks the form and forgives letter case and spaces. Whether the processor exists is
/// up to the compiler, so a GPU newer than this library works.
///
/// ```
/// use hipkern::prelude::*;
///
/// let mi300: Target = "gfx942:sramecc+:xnack-".parse()?;
/// assert_eq!((mi300.processor(), mi300.wave_size()), ("gfx942", 64));
/// assert!(mi300.matches("gfx9*"));
/// assert!("gfx942".parse::<Target>()?.runs_on(&mi300));
/// assert!(!"gfx942:xnack+".parse::<Target>()?.runs_on(&mi300));
/// # Ok::<(), hipkern::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Target {
    vendor: Vendor,
    processor: String,
    /// AMD's, such as `xnack`. One that is absent may have either setting.
    features: BTreeMap<String, bool>,
    wave_size: u32,
}

impl Target {
    pub(crate) fn cpu(wave_size: u32) -> Self {
        Self::plain(Vendor::Cpu, "cpu", wave_size)
    }

    fn plain(vendor: Vendor, processor: &str, wave_size: u32) -> Self {
        Self { vendor, processor: processor.to_owned(), features: BTreeMap::new(), wave_size }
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
    /// On AMD the processor must be the same or in this family, and each feature that this target sets must agree.
    /// On NVIDIA, code also runs on later minor versions, unless its name ends in `a`.
    pub fn runs_on(&self, device: &Target) -> bool {
        if let (Some((mine, suffix)), Some((theirs, _))) = (self.capability(), device.capability()) {
            // sm_101 is the old name of sm_110, and so a family of its own.
            let family = |version| if version == 101 { 11 } else { version / 10 };
            return mine == theirs || (suffix != "a" && family(mine) == family(theirs) && mine < theirs);
        }
        (self.processor == device.processor || self.member_names().contains(&device.processor()))
            && self.wave_size == device.wave_size
            && self.features.iter().all(|(name, on)| device.features.get(name) == Some(on))
    }

    /// Whether its instructions for float atomics do nothing on fine-grained memory.
    pub(crate) fn drops_fine_grained_atomics(&self) -> bool {
        self.vendor() == Vendor::Amd && !["gfx94", "gfx95", "gfx12"].iter().any(|new| self.processor().starts_with(new))
    }

    /// The 90 and the `a` of `sm_90a`.
    pub(crate) fn capability(&self) -> Option<(u32, &str)> {
        let version = self.processor.strip_prefix("sm_")?;
        let digits = version.trim_end_matches(['a', 'f']);
        Some((digits.parse().ok()?, &version[digits.len()..]))
    }

    /// Whether a kernel can be compiled for waves of `lanes` here. A wave of 64 can be split in two.
    pub(crate) fn supports_wave(&self, lanes: u32) -> bool {
        match self.vendor {
            Vendor::Amd if self.is_generic() => self.members().all(|member| member.supports_wave(lanes)),
            Vendor::Amd if !self.processor.starts_with("gfx125") => true,
            Vendor::Cpu => true,
            _ => lanes == self.wave_size,
        }
    }

    /// Whether `pattern` is the vendor's name, or the processor's with `*` for any text, as in a `variant`.
    ///
    /// A name such as `sm_90a` or `sm_100f` matches the GPUs that run its code. A family, such as
    /// `gfx11-generic` or `sm_100f`, is not matched by what only some of its members run.
    pub fn matches(&self, pattern: &str) -> bool {
        if !self.member_names().is_empty() {
            return self.members().all(|member| member.matches(pattern));
        }
        let is_family = self.processor.ends_with('f');
        let without_suffix = self.capability().map(|(version, _)| format!("sm_{version}"));
        pattern == self.vendor.to_string()
            || [&self.processor].into_iter().chain(&without_suffix).any(|name| glob(pattern, name))
            || Self::specific(pattern).is_some_and(|own| own.runs_on(self) && !(is_family && pattern.ends_with('a')))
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
        for (name, on) in &self.features {
            id += &format!(":{name}{}", if *on { '+' } else { '-' });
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
            ("gfx11-generic", "gfx1151", true),
            ("gfx11-generic", "gfx1170", false),
            ("gfx1100", "gfx11-generic", false),
            ("gfx9-generic", "gfx90a", false),
            ("gfx12-generic", "gfx1250", false),
            ("gfx9-4-generic", "gfx950:sramecc+:xnack-", true),
            ("gfx9-4-generic:xnack+", "gfx950:sramecc+:xnack-", false),
            ("gfx1490", "gfx1490:future+", true),
            ("sm_80", "sm_86", true),
            ("sm_86", "sm_80", false),
            ("sm_80", "sm_90", false),
            ("sm_90a", "sm_90", true),
            ("sm_100a", "sm_103", false),
            ("sm_100f", "sm_103", true),
            ("sm_100f", "sm_101", false),
            ("sm_103f", "sm_100", false),
            ("sm_120f", "sm_121", true),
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
        assert_eq!(matching("sm_100f"), [false, false, false, true]);

        let matching =
            |id| ["gfx11*", "gfx110*", "gfx1100", "gfx12*", "amd"].map(|pattern| target(id).matches(pattern));
        assert_eq!(matching("gfx11-generic"), [true, false, false, false, true]);
    }

    #[test]
    fn wave_sizes() {
        for (ids, default, both) in [
            (&["gfx942", "gfx950", "gfx9-generic", "gfx9-4-generic"][..], 64, true),
            (&["gfx1150", "gfx1151", "gfx1152", "gfx1153", "gfx11-generic", "gfx12-generic", "gfx1490"], 32, true),
            (&["gfx1250", "gfx1250-strict", "gfx1251", "gfx12-5-generic"], 32, false),
        ] {
            for one in ids.iter().map(|id| target(id)) {
                assert_eq!((one.wave_size(), one.supports_wave(32) && one.supports_wave(64)), (default, both), "{one}");
            }
        }
    }
}
