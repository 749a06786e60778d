//! Tells code that is written for warps of 32 lanes.

use std::collections::HashMap;

use super::Origin;
use super::condition::integer;
use crate::compile::ptx;

/// The starts of the names that work across lanes. With `_sync` at the end they take a mask.
const ACROSS_LANES: [&str; 10] = [
    "WARP_BALLOT",
    "WARP_SHFL",
    "__shfl",
    "__ballot",
    "__any",
    "__all",
    "__match_",
    "__reduce_",
    "__syncwarp",
    "__activemask",
];

/// Other names whose meaning depends on the number of lanes.
const COUNTING: [&str; 3] = ["warpSize", "coalesced_threads", "tiled_partition"];

/// The starts of the names that show the hardware's own wave, whatever the prelude makes of it.
const OF_THE_HARDWARE: [&str; 14] = [
    "__AMDGCN_WAVEFRONT_SIZE",
    "__builtin_amdgcn_ballot",
    "__builtin_amdgcn_ds_",
    "__builtin_amdgcn_mbcnt",
    "__builtin_amdgcn_mfma",
    "__builtin_amdgcn_mov_dpp",
    "__builtin_amdgcn_permlane",
    "__builtin_amdgcn_read",
    "__builtin_amdgcn_smfmac",
    "__builtin_amdgcn_update_dpp",
    "__builtin_amdgcn_wavefrontsize",
    "__builtin_amdgcn_wmma",
    "__builtin_amdgcn_writelane",
    "rocwmma",
];

/// How many tokens of a mask, or of the constant that it names, are read.
const LONGEST_MASK: usize = 8;

/// The first of `words` that shows the hardware's own wave.
pub(super) fn hardware_name<'a>(words: &[&'a str]) -> Option<&'a str> {
    words.iter().copied().find(|word| OF_THE_HARDWARE.iter().any(|start| word.starts_with(start)))
}

/// `words` are those that get compiled, with each macro as `NAME = BODY ;`.
pub(super) fn are_for_32(words: &[&str], origin: Origin) -> bool {
    if hardware_name(words).is_some() {
        return false;
    }
    if words.contains(&"nvcuda") && words.contains(&"wmma") {
        return true;
    }
    if names_64_lanes(words) {
        return false;
    }
    if words.contains(&ptx::LANE) {
        return true;
    }
    let is_across = |word: &str| ACROSS_LANES.iter().any(|start| word.starts_with(start));
    let takes_mask = |word: &str| is_across(word) && (word.ends_with("_sync") || word == "__syncwarp");
    let behind = |at: usize| words.get(at + 2..).unwrap_or_default();
    let pairs = || words.windows(2).enumerate();
    let constants: HashMap<&str, &[&str]> =
        pairs().filter(|(_, pair)| pair[1] == "=").map(|(at, pair)| (pair[0], behind(at))).collect();
    let calls = pairs().filter(|(_, pair)| takes_mask(pair[0]) && pair[1] == "(").map(|(at, _)| behind(at));
    let masks: Vec<u32> =
        calls.filter_map(|mask| full_mask(mask).or_else(|| full_mask(constants.get(mask.first()?)?))).collect();
    if !masks.is_empty() {
        return !masks.contains(&64);
    }
    match origin {
        Origin::Hip => false,
        Origin::Cuda => words.iter().any(|word| is_across(word) || COUNTING.contains(word)),
        Origin::Either => words.iter().any(|word| takes_mask(word) && *word != "__syncwarp"),
    }
}

/// Whether there is something like `WARP_SIZE = 64` or `tiled_partition<64>`.
fn names_64_lanes(words: &[&str]) -> bool {
    const SIZES: [&str; 7] = ["warpsize", "wavesize", "wavefrontsize", "warpwidth", "wavewidth", "perwarp", "perwave"];
    const SHORT: [&str; 4] = ["warp", "wave", "wavefront", "lanes"];
    words.windows(3).filter(|three| integer(three[2]) == Some(64)).any(|three| {
        let name = three[0].replace('_', "").to_ascii_lowercase();
        let is_size =
            SIZES.iter().any(|size| name.ends_with(size) && (name.contains("thread") || !size.starts_with("per")));
        match three[1] {
            "=" => is_size || SHORT.contains(&name.as_str()),
            "<" => matches!(three[0], "tiled_partition" | "thread_block_tile"),
            _ => false,
        }
    })
}

/// The bits of the expression that starts `words`, if it plainly is a mask of all lanes.
fn full_mask(words: &[&str]) -> Option<u32> {
    let end = words.iter().take(LONGEST_MASK).position(|word| matches!(*word, "," | ";"))?;
    let mask = &words[..end];
    let at = mask.iter().position(|word| integer(word).is_some())?;
    let is_long =
        mask[at].ends_with(['l', 'L']) || mask[..at].iter().any(|word| word.contains("64") || *word == "long");
    match (mask[..at].last().copied(), integer(mask[at])?) {
        (Some("~"), 0) | (Some("-"), 1) => Some(if is_long { 64 } else { 32 }),
        (_, 0xffff_ffff) => Some(32),
        (_, u64::MAX) => Some(64),
        _ => None,
    }
}
