//! Limits that a kernel's author sets on its resources.

use super::Resources;

/// The `budget(..)` of a kernel. `waves` is a least value, and the others are most values.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Budget {
    vgprs: Option<u32>,
    sgprs: Option<u32>,
    spills: Option<u32>,
    scratch: Option<u32>,
    lds: Option<u32>,
    waves: Option<u32>,
}

macro_rules! setters {
    ($($name:ident),+) => {$(
        /// Sets the limit of this name.
        pub fn $name(self, limit: u32) -> Self {
            Self { $name: Some(limit), ..self }
        }
    )+};
}

impl Budget {
    setters!(vgprs, sgprs, spills, scratch, lds, waves);

    /// Whether its author has thought of scratch memory.
    pub(crate) fn allows_scratch(&self) -> bool {
        self.scratch.is_some() || self.spills.is_some_and(|spills| spills > 0)
    }

    /// Each limit that `used` breaks, in words.
    pub(crate) fn excesses(&self, used: &Resources) -> Vec<String> {
        // A cubin does not tell spills from other private memory.
        let spills = match used.spills() {
            Some(spills) => (spills, "spilled registers"),
            None => (used.scratch_bytes.div_ceil(4), "words of scratch, which count as spills on NVIDIA"),
        };
        let limits = [
            ("vgprs", self.vgprs, (used.vgprs, "VGPRs")),
            ("sgprs", self.sgprs, (used.sgprs.unwrap_or(0), "SGPRs")),
            ("spills", self.spills, spills),
            ("scratch", self.scratch, (used.scratch_bytes, "bytes of scratch")),
            ("lds", self.lds, (used.shared_bytes, "bytes of LDS")),
        ];
        let over = |(key, limit, (used, what)): (&str, Option<u32>, (u32, &str))| {
            limit.filter(|limit| used > *limit).map(|limit| format!("it has {used} {what}, over `{key} = {limit}`"))
        };
        let mut found: Vec<_> = limits.into_iter().filter_map(over).collect();
        if let Some(limit) = self.scratch.filter(|_| used.dynamic_stack) {
            found.push(format!("its stack has no known bound, so it may be over `scratch = {limit}`"));
        }
        if let Some((least, waves)) = self.waves.zip(used.waves).filter(|(least, waves)| waves.per_simd < *least) {
            found.push(format!("its waves per SIMD are {waves}, under `waves = {least}`"));
        }
        found
    }
}
