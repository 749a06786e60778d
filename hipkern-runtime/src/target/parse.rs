//! From text to a [`Target`].

use std::str::FromStr;

use super::{Target, Vendor};
use crate::error::{Error, Result, bail};

/// The members of AMD's generic targets, which hipRTC cannot compile for.
const FAMILIES: [(&str, &str); 6] = [
    ("gfx9", "gfx900, gfx902, gfx904, gfx906, gfx909, gfx90c"),
    ("gfx9-4", "gfx942, gfx950"),
    ("gfx10-1", "gfx1010, gfx1011, gfx1012, gfx1013"),
    ("gfx10-3", "gfx1030, gfx1031, gfx1032, gfx1033, gfx1034, gfx1035, gfx1036"),
    ("gfx11", "gfx1100, gfx1101, gfx1102, gfx1103, gfx1150, gfx1151, gfx1152, gfx1153"),
    ("gfx12", "gfx1200, gfx1201"),
];

impl FromStr for Target {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let id = text.split_whitespace().collect::<String>().to_ascii_lowercase();
        // A triple ends in an environment, which may be empty, and its first word differs between releases of clang.
        let after_triple = id.split_once("-amd-amdhsa-").and_then(|(_, rest)| rest.split_once('-'));
        let mut parts = after_triple.map_or(&*id, |(_, rest)| rest).split(':');
        let processor = parts.next().unwrap_or_default();
        let family = processor.trim_end_matches("-generic");
        if let Some((_, members)) = FAMILIES.iter().find(|(name, _)| *name == family) {
            bail!(InvalidInput, "`{text}` is a family of processors; name one of them: {members}");
        }
        let Some(mut target) = from_processor(processor) else {
            bail!(
                InvalidInput,
                "`{text}` is not a target; write one name such as gfx90a, gfx942, gfx1030, gfx1100, \
                 gfx1201, sm_90 or cpu"
            );
        };
        for feature in parts {
            let on = feature.ends_with('+');
            match (target.vendor, feature) {
                (Vendor::Amd, "xnack+" | "xnack-") if target.xnack.is_none() => target.xnack = Some(on),
                (Vendor::Amd, "sramecc+" | "sramecc-") if target.sramecc.is_none() => target.sramecc = Some(on),
                (Vendor::Cpu, "wave32") => target.wave_size = 32,
                (Vendor::Cpu, "wave64") => target.wave_size = 64,
                (vendor, _) => {
                    let known = match vendor {
                        Vendor::Amd => "`sramecc` and `xnack`, each once and followed by `+` or `-`",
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

fn from_processor(name: &str) -> Option<Target> {
    if let Some(version) = name.strip_prefix("gfx") {
        let version = version.trim_end_matches("-strict");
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
        for id in ["gfx942:sramecc+:xnack-", "gfx1250-strict", "gfx1310"] {
            assert_eq!(format!("{triple}{id}").parse::<Target>().unwrap().to_string(), id);
        }
    }
}

#[test]
fn bad_names_say_what_to_write() {
    for (text, hint) in [
        ("gfx11-generic", "gfx1100, gfx1101"),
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
