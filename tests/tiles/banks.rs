//! A model of the banks of AMD's LDS, over the addresses that the headers give each lane.
//!
//! LDS serves an access in phases, each for some lanes. A phase has a conflict if its lanes want different words of one bank.
//! The phases of CDNA are the published ones: the paper on HipKittens has those of gfx950. For RDNA we know of no source, and
//! take neighbouring lanes.

use std::collections::{HashMap, HashSet};

use hipkern::prelude::*;

use crate::support::{Outcome, Trial, device_tests};

pub fn tests() -> Vec<Trial> {
    device_tests!(|id| id == "cpu:wave64" => the_main_loop_has_no_conflict).collect()
}

const HEADERS: &str = "
#define RS_BLOCK_x 256
#define RS_BLOCK_y 1
#define RS_BLOCK_z 1
#define RS_TILE_WAVES_DOWN 4
#include <hipkern/rust/halves.h>
#include <hipkern/tiles/feeds.h>
";

/// For each thread, with a tile of 128 rows of `K` halves: the offsets of the accesses in [`ACCESSES`], for a `step` along it.
#[hip_kernel(block = 256, preamble = HEADERS)]
unsafe fn offsets<const K: usize>(step: u32, all: &mut [[u32; 8]]) {
    hip!(
        r#"
        using namespace rs::tiles;
        typedef sheet<rs::f16, 128, K> layout;
        typedef rs::tile_source<rs::f16, 128, K, true> source;
        const unsigned k = 32 * (step % (K / 32));
        const unsigned top = 16 * step;
        auto& own = all[threadIdx.x];
        own[0] = layout::offset(top + lane_row(), k + 8 * group());
        own[1] = layout::offset(top / 32 * 32 + brought_column<4, false>(step % 2), k + 8 * group());
        own[2] = layout::offset(top + lane_row(), k + step % 4 * 8);
        own[3] = layout::offset(top + brought_column<8, true>(0), k + step % 4 * 8);
        own[4] = layout::offset(top + brought_column<8, false>(0), k + 8 * (group() % 2));
        typedef typename wide<source, 0>::own shares;
        own[5] = layout::offset(shares::line(step % shares::count), shares::place(step % shares::count) * 8);
        own[6] = layout::offset(turning<source, 0>::row(0) + step, turning<source, 0>::column(0));
        own[7] = 2 * turning<source, 0>::depth;
    "#
    )
}

/// The lanes of the first phase of a read of 16 bytes. Each other phase has these with the same bits of their numbers flipped.
const GFX942: &[usize] = &[0, 1, 2, 3, 20, 21, 22, 23];
const GFX950: &[usize] = &[0, 1, 2, 3, 12, 13, 14, 15, 20, 21, 22, 23, 24, 25, 26, 27];
const NEIGHBOURS: &[usize] = &[0, 1, 2, 3, 4, 5, 6, 7];

/// The place among a thread's offsets, the first phase, and the number of banks.
const ACCESSES: [(&str, usize, &[usize], u32); 8] = [
    ("gfx942's first factor", 0, GFX942, 32),
    ("gfx942's second factor", 1, GFX942, 32),
    ("gfx950's first factor", 0, GFX950, 64),
    ("gfx950's second factor", 1, GFX950, 64),
    ("gfx11's first factor", 2, NEIGHBOURS, 32),
    ("gfx11's second factor", 3, NEIGHBOURS, 32),
    ("gfx12's factors", 4, NEIGHBOURS, 32),
    ("a write of 16 bytes", 5, NEIGHBOURS, 32),
];

/// The most words that any phase wants of one bank, where each lane takes `bytes` at its offset.
fn ways(offsets: &[u32], first_phase: &[usize], bytes: u32, banks: u32) -> usize {
    let of_phase = |flipped: usize| {
        let mut words = HashMap::<u32, HashSet<u32>>::new();
        for word in
            first_phase.iter().map(|lane| offsets[lane ^ flipped] / 4).flat_map(|first| first..first + bytes / 4)
        {
            words.entry(word % banks).or_default().insert(word);
        }
        words.values().map(HashSet::len).max().unwrap()
    };
    (0..offsets.len()).map(of_phase).max().unwrap()
}

fn has_no_conflict<const K: usize>(stream: &Stream, ways_when_turning: usize) -> Outcome {
    for step in 0..8 {
        let mut all = stream.zeros(256)?;
        // SAFETY: each thread has its element.
        unsafe { offsets::<K>(stream.grid(1), step, &mut all)? };
        let all = all.to_vec()?;
        let of = |place: usize| Vec::from_iter(all.iter().map(|own| own[place]));
        for (name, place, first_phase, banks) in ACCESSES {
            assert_eq!(ways(&of(place), first_phase, 16, banks), 1, "{name}, with a depth of {K}");
        }
        let bytes = all[0][7];
        assert_eq!(
            ways(&of(6), &Vec::from_iter(0..128 / bytes as usize), bytes, 32),
            ways_when_turning,
            "a depth of {K}"
        );
    }
    Ok(())
}

fn the_main_loop_has_no_conflict(stream: &Stream) -> Outcome {
    // Without a swizzle, the model must find some.
    assert_eq!(ways(&Vec::from_iter((0..64).map(|lane| lane % 16 * 128 + lane / 16 * 16)), GFX942, 16, 32), 4);
    // Rows of 64 bytes that are 8 apart all lie in one half of the banks.
    has_no_conflict::<64>(stream, 1).and(has_no_conflict::<128>(stream, 1)).and(has_no_conflict::<32>(stream, 2))
}
