//! From text to a [`Target`].

use std::str::FromStr;

use super::{Target, Vendor, families};
use crate::error::{Error, Result, bail};

impl FromStr for Target {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let id = text.split_whitespace().collect::<String>().to_ascii_lowercase();
        // A triple ends in an environment, which may be empty, and its first word differs between releases of clang.
        let after_triple = id.split_once("-amd-amdhsa-").and_then(|(_, rest)| rest.split_once('-'));
        let mut parts = after_triple.map_or(&*id, |(_, rest)| rest).split(':');
        let processor = parts.next().unwrap_or_default();
        if let members @ [_, ..] = families::members_of(processor) {
            bail!(
                InvalidInput,
                "`{text}` is a family of processors; write {processor}-generic, or name one of them: {}",
                members.join(", ")
            );
        }
        let Some(mut target) = from_processor(processor) else {
            bail!(
                InvalidInput,
                "`{text}` is not a target; write one name such as gfx90a, gfx942, gfx1030, gfx1100, \
                 gfx1201, sm_90 or cpu"
            );
        };
        for feature in parts {
            // Which features there are is up to the compiler too.
            let is_new = |name: &&str| is_word(name) && !target.features.contains_key(*name);
            let name = feature.strip_suffix(['+', '-']).filter(is_new);
            match (target.vendor, feature, name) {
                (Vendor::Amd, _, Some(name)) => drop(target.features.insert(name.to_owned(), feature.ends_with('+'))),
                (Vendor::Cpu, "wave32", _) => target.wave_size = 32,
                (Vendor::Cpu, "wave64", _) => target.wave_size = 64,
                (vendor, ..) => {
                    let known = match vendor {
                        Vendor::Amd => "features such as `sramecc` and `xnack`, each once and followed by `+` or `-`",
                        Vendor::Nvidia => "none",
                        Vendor::Cpu => "`wave32` or `wave64`",
                    };
                    bail!(InvalidInput, "`{text}` has the bad feature `{feature}`; {processor} takes {known}");
                }
            }
        }
        Ok(target)
    }
}

fn is_word(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_lowercase()) && text.chars().all(|c| c.is_ascii_alphanumeric())
}

fn from_processor(name: &str) -> Option<Target> {
    if let Some(family) = name.strip_prefix("gfx").and_then(|rest| rest.strip_suffix("-generic")) {
        let is_number = |part: &str| matches!(part.len(), 1 | 2) && part.chars().all(|c| c.is_ascii_digit());
        let (major, minor) = family.split_once('-').unwrap_or((family, "0"));
        let lanes = if major.len() == 1 { 64 } else { 32 };
        return (is_number(major) && is_number(minor)).then(|| Target::plain(Vendor::Amd, name, lanes));
    }
    if let Some(version) = name.strip_prefix("gfx") {
        // A word may follow, as in `gfx1250-strict`.
        let version = version.split_once('-').filter(|(_, word)| is_word(word)).map_or(version, |(version, _)| version);
        let valid = matches!(version.len(), 3 | 4) && version.chars().all(|c| c.is_ascii_hexdigit());
        return valid.then(|| Target::plain(Vendor::Amd, name, if version.len() == 3 { 64 } else { 32 }));
    }
    if name == "cpu" {
        return Some(Target::cpu(32));
    }
    let target = Target::plain(Vendor::Nvidia, name, 32);
    let (version, suffix) = target.capability()?;
    (name == format!("sm_{version}{suffix}") && version >= 10 && suffix.len() < 2).then_some(target)
}

#[test]
fn case_spaces_and_feature_order_are_forgiven() {
    for (text, id) in
        [(" GFX942 ", "gfx942"), ("gfx90a: xnack-:sramecc+", "gfx90a:sramecc+:xnack-"), ("SM_90a", "sm_90a")]
    {
        assert_eq!(text.parse::<Target>().unwrap().to_string(), id);
    }
}

#[test]
fn every_spelling_of_a_triple_is_read() {
    for triple in ["amdgcn-amd-amdhsa--", "amdgcn-amd-amdhsa-unknown-", "amdgpu9.42-amd-amdhsa-unknown-"] {
        for id in ["gfx942:sramecc+:xnack-", "gfx1250-strict", "gfx1490:future+:xnack-", "gfx9-4-generic:xnack+"] {
            assert_eq!(format!("{triple}{id}").parse::<Target>().unwrap().to_string(), id);
        }
    }
}

#[test]
fn bad_names_say_what_to_write() {
    for (text, hint) in [
        ("gfx11", "gfx11-generic, or name one of them: gfx1100, gfx1101"),
        ("gfx1100-generic", "gfx942"),
        ("gfx90a:xnack", "`+` or `-`"),
        ("gfx90a:xnack+:xnack-", "each once"),
        ("gfx90a,gfx942", "one name"),
        ("amdgcnspirv", "gfx942"),
        ("sm_+90", "sm_90"),
        ("native", "gfx942"),
        ("", "gfx942"),
    ] {
        let error = text.parse::<Target>().unwrap_err().to_string();
        assert!(error.contains(hint), "{text}: {error}");
    }
}
