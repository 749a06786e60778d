//! Compile options.

use std::collections::BTreeMap;
use std::path::PathBuf;

use hipkern_source::{is_identifier, without_comments};

use super::Language;
use crate::abi::Literal;
use crate::error::{Result, bail};
use crate::target::{Target, Vendor};
use crate::wire::Digest;

#[derive(Clone, Debug)]
pub(crate) struct Options {
    pub defines: BTreeMap<String, Literal>,
    pub include_dirs: Vec<PathBuf>,
    pub std: String,
    pub fast_math: bool,
    pub fast_atomics: bool,
    pub wave: Option<u32>,
    /// A target such as `sm_90a`, to compile for in place of the device's own.
    pub specific: Option<String>,
    pub flags: Vec<String>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            defines: BTreeMap::new(),
            include_dirs: Vec::new(),
            std: "c++17".into(),
            fast_math: false,
            fast_atomics: false,
            wave: None,
            specific: None,
            flags: Vec::new(),
        }
    }
}

/// Flags that choose the target or the kind of output, which hipkern must do itself.
const RESERVED_FLAGS: [&str; 6] =
    ["--offload-arch", "--gpu-architecture", "-arch", "-mcpu", "--amdgpu-target", "-fgpu-rdc"];

/// Flags whose value is the next argument. At the end of the list they would swallow one of ours.
const PAIRED_FLAGS: [&str; 9] = ["-I", "-D", "-U", "-o", "-mllvm", "-Xclang", "-Xptxas", "-include", "-isystem"];

impl Options {
    pub fn add_to(&self, digest: &mut Digest) {
        for (name, value) in &self.defines {
            digest.add("define").add(name).add(value.to_string());
        }
        for folder in &self.include_dirs {
            digest.add("include").add(folder.as_os_str().as_encoded_bytes());
        }
        for flag in &self.flags {
            digest.add("flag").add(flag);
        }
        if let Some(target) = &self.specific {
            digest.add("specific").add(target);
        }
        digest.add(&self.std).add([self.fast_math.into(), self.fast_atomics.into()]);
        digest.add(self.wave.unwrap_or(0).to_le_bytes());
    }

    pub fn check(&self, target: &Target, language: Language) -> Result<()> {
        for (name, value) in &self.defines {
            let value = value.to_string();
            let (head, params) = name.split_once('(').unwrap_or((name, ")"));
            let is_param = |param: &str| matches!(param.trim(), "" | "...") || is_identifier(param.trim());
            if !is_identifier(head) || !params.strip_suffix(')').is_some_and(|list| list.split(',').all(is_param)) {
                bail!(InvalidInput, "{name:?} cannot be defined: a macro's name is one C identifier");
            }
            let runs_on = value.trim_end().ends_with('\\') || !without_comments(&format!("{value}\n;")).ends_with(';');
            if name.contains(char::is_control) || value.contains(['\n', '\r', '\0']) || runs_on {
                bail!(
                    InvalidInput,
                    "the value of `{name}` must end with its line, but is {value:?}; put it in a header"
                );
            }
        }
        if !self.std.strip_prefix("c++").is_some_and(|year| matches!(year, "14" | "17" | "20" | "23")) {
            bail!(InvalidInput, "{:?} is not a language level; use c++14, c++17, c++20 or c++23", self.std);
        }
        for flag in &self.flags {
            if RESERVED_FLAGS.contains(&flag.split('=').next().unwrap_or_default()) {
                bail!(InvalidInput, "remove the flag `{flag}`: hipkern compiles once for each target that you give it");
            }
            if flag.is_empty() || flag.contains('\0') {
                bail!(InvalidInput, "{flag:?} is not a compiler flag; remove it");
            }
        }
        if let Some(last) = self.flags.last().filter(|last| PAIRED_FLAGS.contains(&last.as_str())) {
            bail!(InvalidInput, "the flag `{last}` needs a value; pass that as the next flag");
        }
        // Only the prelude can split a wave.
        let is_whole = language == Language::Assembly && self.splits_waves(target);
        match self.wave {
            Some(lanes @ (32 | 64)) if is_whole || !target.supports_wave(lanes) => {
                bail!(Unsupported, "it needs waves of {lanes} lanes, and {target} has {}", target.wave_size())
            }
            Some(32 | 64) | None => Ok(()),
            Some(lanes) => bail!(InvalidInput, "a wave has 32 or 64 lanes, not {lanes}"),
        }
    }

    /// The lanes that the program asks for, or else gets.
    pub fn lanes(&self, target: &Target) -> u32 {
        self.wave.unwrap_or(target.wave_size())
    }

    /// The lanes that the device runs together.
    pub fn wave_size(&self, target: &Target) -> u32 {
        if target.vendor() == Vendor::Cpu { self.lanes(target) } else { self.lanes(target).max(target.wave_size()) }
    }

    /// Whether it asks for each half of a wave to be a wave of its own.
    pub fn splits_waves(&self, target: &Target) -> bool {
        self.lanes(target) < self.wave_size(target)
    }

    /// Whether a raw flag may make the compiler read files that the cache does not know of.
    pub fn reads_unknown_files(&self) -> bool {
        const READERS: [&str; 7] = ["-I", "-i", "--include", "--pre-include", "@", "-mlink", "--rocm"];
        let is_reader = |flag: &str| READERS.iter().any(|reader| flag.starts_with(reader));
        self.flags.iter().any(|flag| is_reader(flag) || flag.contains(std::path::is_separator))
    }

    /// Whether the define must be in force before the compiler's built-in header is read.
    pub fn is_early(name: &str) -> bool {
        name.starts_with("HIP_") || name.starts_with("HIPKERN_") || name.starts_with("__")
    }

    /// The arguments that are the same for every compiler: the early defines, and the user's own flags.
    pub fn own_arguments(&self) -> Vec<String> {
        let early = self.defines.iter().filter(|(name, _)| Self::is_early(name));
        early.map(|(name, value)| format!("-D{name}={value}")).chain(self.flags.iter().cloned()).collect()
    }
}
