//! The kernels of a sort.

use std::array::from_fn;

use hipkern::prelude::*;

use super::key::{Key, digit};
use crate::prefix::ticket;
use crate::{ANY_SCRATCH, LANES, THREADS, run_of_wave};

/// The values of a digit.
pub const DIGITS: usize = 256;
/// The keys that a block counts at a time.
pub const COUNTED: usize = 16 * THREADS;
/// A tile's count of a digit has a tag above these bits. That is `2 * pass + 1` for its own keys, and one more with all earlier tiles'.
const COUNT_BITS: u32 = 58;
/// So many earlier tiles' counts are loaded at once.
const LOOKS: usize = 4;

/// A number for each value of a digit.
pub type Counts = [u64; DIGITS];

/// Counts the digits of all passes. It also zeroes `told`, which saves a fill.
#[hip_kernel(block = THREADS, budget(scratch = ANY_SCRATCH))]
pub fn count_digits<K: Key>(keys: &[K], each: usize, counts: &mut [Counts], told: &mut [u64]) {
    let shared = gpu::shared::<[[u32; DIGITS]; 8]>();
    gpu::grid_stride(told.len()).for_each(|at| told[at] = 0);
    let block = gpu::block_idx().x;
    let end = keys.len().min((block + 1) * each);
    for start in (block * each..end).step_by(COUNTED) {
        let tile = &keys[start..end.min(start + COUNTED)];
        let mut count = |key: K| {
            for pass in 0..K::BYTES {
                gpu::atomic_add(&mut shared[pass][digit(key, pass as u32) as usize], 1);
            }
        };
        if tile.len() == COUNTED {
            gpu::block_load::<{ COUNTED / THREADS }, K>(tile, tile[0]).into_iter().for_each(count);
        } else {
            tile.iter().skip(gpu::thread_rank()).step_by(THREADS).for_each(|key| count(*key));
        }
    }
    gpu::barrier();
    for pass in 0..K::BYTES {
        gpu::atomic_add(&mut counts[pass][gpu::thread_rank()], shared[pass][gpu::thread_rank()] as u64);
    }
}

/// Turns the counts of each pass into the places where the digits start.
#[hip_kernel(block = DIGITS)]
pub fn find_starts(counts: &mut [Counts]) {
    let own = &mut counts[gpu::block_idx().x][gpu::thread_rank()];
    let start = gpu::block_scan_exclusive(*own, 0, |a, b| a + b);
    *own = start;
}

/// Where the keys of `tile` that have this thread's digit go, if those of the first tile go to `start`. It has said that it has `own`.
#[hip_device]
fn look_back(tile: usize, pass: u32, start: u64, own: u64, told: &mut [Counts]) -> u64 {
    let digit = gpu::thread_rank() % DIGITS;
    let alone = 2 * pass + 1;
    let mut all = 0;
    let mut next = tile as u32;
    'walk: loop {
        // Ahead of the first tile lies the start.
        let words: [u64; LOOKS] = from_fn(|by| match told.get_mut(next.wrapping_sub(1 + by as u32) as usize) {
            Some(counts) => gpu::atomic_load(&mut counts[digit]),
            None => ((alone + 1) as u64) << COUNT_BITS | start,
        });
        for word in words {
            let tag = (word >> COUNT_BITS) as u32;
            if tag < alone {
                break;
            }
            all += word % (1 << COUNT_BITS);
            if tag > alone {
                break 'walk;
            }
            next -= 1;
        }
    }
    gpu::atomic_swap(&mut told[tile][digit], ((alone + 1) as u64) << COUNT_BITS | (all + own));
    all
}

/// What one pass moves. With no values, both of theirs are empty.
#[hip_device(host = Sides)]
pub struct Moved<'a, K: Plain, V: Plain> {
    pub keys: &'a [K],
    pub values: &'a [V],
    pub new_keys: &'a mut [K],
    pub new_values: &'a mut [V],
}

/// Moves each tile's keys to where their digits belong. A thread takes `EACH` keys, and as many values or none.
///
/// The last tile is filled up with copies of its last key. They end up in one run, which is not written.
#[hip_kernel(block = WAVES * LANES, wave = 32, resident = if VALUES > 16 { 1 } else { 2 }, budget(scratch = ANY_SCRATCH))]
pub fn move_keys<K: Key, V: Plain, const WAVES: usize, const EACH: usize, const VALUES: usize>(
    pass: u32,
    starts: &Counts,
    tickets: &mut u64,
    told: &mut [Counts],
    moved: Moved<'_, K, V>,
) {
    let threads = WAVES * LANES;
    let of_waves = gpu::shared::<[[u32; DIGITS]; WAVES]>();
    let keys = gpu::shared::<[[[K; LANES]; WAVES]; EACH]>().as_flattened_mut().as_flattened_mut();
    let values = gpu::shared::<[[[V; LANES]; WAVES]; VALUES]>().as_flattened_mut().as_flattened_mut();
    let shifts = gpu::shared::<[usize; DIGITS]>();
    let [first_copy, same_pass] = gpu::shared::<[u32; 2]>();
    let rank = gpu::thread_rank();
    let wave = rank / LANES;
    let tile = ticket(tickets);
    let part = tile * keys.len()..moved.keys.len().min((tile + 1) * keys.len());
    let copies = (keys.len() - (part.end - part.start)) as u32;
    let own_keys: [K; EACH] = run_of_wave(&moved.keys[part.clone()], threads);
    let last = digit(moved.keys[part.end - 1], pass) as usize;
    let own_values: [V; VALUES] = run_of_wave(if VALUES == 0 { moved.values } else { &moved.values[part] }, threads);

    // The counts come first, so that later tiles can go on.
    for key in own_keys {
        gpu::atomic_add(&mut of_waves[wave][digit(key, pass) as usize], 1);
    }
    gpu::barrier();
    let has_digit = rank < DIGITS;
    let own_digit = rank % DIGITS;
    let counts: [u32; WAVES] = from_fn(|wave| if has_digit { of_waves[wave][own_digit] } else { 0 });
    let count: u32 = counts.into_iter().sum();
    let start = starts[own_digit];
    if has_digit {
        gpu::atomic_swap(&mut told[tile][own_digit], (2 * pass as u64 + 1) << COUNT_BITS | count as u64);
    }
    let in_tile = gpu::block_scan_exclusive(count, 0, |a, b| a + b);
    if has_digit {
        let mut next = in_tile;
        for wave in 0..WAVES {
            of_waves[wave][own_digit] = next;
            next += counts[wave];
        }
        if rank == last {
            *first_copy = next - copies;
            *same_pass = pass;
        }
    }
    gpu::barrier();

    // If the compiler knew this for the same pass, it would keep each key's digit in a register.
    let pass = *same_pass;
    // Of the lanes with one digit, the last takes places for all.
    let up_to_own = u32::MAX >> (31 - gpu::lane());
    for (at, key) in own_keys.into_iter().enumerate() {
        let digit = digit(key, pass);
        let peers = gpu::match_any(digit) as u32;
        let number = (peers & up_to_own).count_ones();
        let mut first = 0;
        if peers & !up_to_own == 0 {
            first = gpu::atomic_add(&mut of_waves[wave][digit as usize], number);
        }
        let to = (gpu::shuffle(first, !peers.leading_zeros() as usize) + number - 1) as usize;
        // It always is. To ask spares the loop a branch.
        if to < keys.len() {
            keys[to] = key;
            if let Some(value) = own_values.get(at) {
                values[to] = *value;
            }
        }
    }
    if has_digit {
        shifts[own_digit] = look_back(tile, pass, start, count as u64, told).wrapping_sub(in_tile as u64) as usize;
    }
    gpu::barrier();

    let len = moved.new_keys.len();
    let new_keys = moved.new_keys;
    let new_values = &mut moved.new_values[..if VALUES > 0 { len } else { 0 }];
    let past_first_copy = (rank as u32).wrapping_sub(*first_copy);
    #[unroll]
    for turn in 0..EACH {
        let at = turn * threads + rank;
        let key = keys[at];
        let to = shifts[digit(key, pass) as usize].wrapping_add(at);
        let is_copy = past_first_copy.wrapping_add((turn * threads) as u32) < copies;
        if !is_copy & (to < len) {
            new_keys[to] = key;
            if VALUES > 0 {
                new_values[to] = values[at];
            }
        }
    }
}

#[hip_kernel(elementwise)]
pub fn number(index: &mut usize) {
    *index = gpu::index();
}

#[hip_kernel(elementwise)]
pub fn gather<V: Plain>(values: &[V], index: &usize, out: &mut V) {
    *out = values[*index];
}
