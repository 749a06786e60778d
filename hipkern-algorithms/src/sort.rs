//! A stable radix sort. One kernel counts all digits, and then one for each byte moves the keys.

use hipkern::prelude::*;
use hipkern::{DeviceSlice, DeviceSliceMut, Result};

use crate::prefix::ticket;
use crate::{THREADS, counting_runs, has_length};

/// A thread takes so many elements at a time. With more, keys of 8 bytes would not fit AMD's shared memory.
const EACH: usize = 20;
const TILE: usize = THREADS * EACH;

/// The values of a digit. Each has a thread.
const DIGITS: usize = THREADS;
/// A tile's threads rank their keys in teams of so many lanes.
const LANES: usize = 32;
const TEAMS: usize = THREADS / LANES;
/// A tile's count of a digit has a tag above these bits. That is `2 * pass + 1` for its own keys, and one more with all earlier tiles'.
const COUNT_BITS: u32 = 58;
/// So many earlier tiles' counts are loaded at once.
const LOOKS: usize = 4;

/// What can be sorted by: the integers, and the floats in the order of `total_cmp`.
///
/// For another order, implement it on a wrapper, and mark the `impl` with `#[hip_device]`.
#[hip_device]
pub trait Key: Plain {
    /// How many of the low bytes of [`ordinal`](Self::ordinal) count, from 1 to 8. Each takes a pass.
    const BYTES: usize;

    /// A number that rises as the keys do.
    fn ordinal(self) -> u64;
}

macro_rules! keys {
    ($($($ty:ty)* => |$own:ident| $ordinal:expr;)*) => {$($(
        #[hip_device]
        #[allow(clippy::unnecessary_cast)]
        impl Key for $ty {
            const BYTES: usize = size_of::<$ty>();

            fn ordinal(self) -> u64 {
                let $own = self;
                $ordinal
            }
        }
    )*)*};
}
keys! {
    u8 u16 u32 u64 usize => |own| own as u64;
    i8 => |own| (own as u8 ^ 1 << 7) as u64;
    i16 => |own| (own as u16 ^ 1 << 15) as u64;
    i32 => |own| (own as u32 ^ 1 << 31) as u64;
    i64 isize => |own| own as u64 ^ 1 << 63;
    f16 bf16 => |own| (own.to_bits() ^ ((own.to_bits() as i16 >> 15) as u16 | 1 << 15)) as u64;
    f32 => |own| (own.to_bits() ^ ((own.to_bits() as i32 >> 31) as u32 | 1 << 31)) as u64;
    f64 => |own| own.to_bits() ^ ((own.to_bits() as i64 >> 63) as u64 | 1 << 63);
}

#[hip_device]
fn digit<K: Key>(key: K, pass: u32) -> usize {
    let ordinal = Key::ordinal(key);
    (if K::BYTES <= 4 { (ordinal as u32).wrapping_shr(8 * pass) as u8 } else { ordinal.wrapping_shr(8 * pass) as u8 })
        as usize
}

#[hip_kernel(block = THREADS)]
fn count_digits<K: Key>(keys: &[K], each: usize, counts: &mut [[u64; DIGITS]]) {
    let shared = gpu::shared::<[[u32; DIGITS]; 8]>();
    let block = gpu::block_idx().x;
    let end = keys.len().min((block + 1) * each);
    for start in (block * each..end).step_by(TILE) {
        let tile = &keys[start..end.min(start + TILE)];
        let mut count = |key: K| {
            for pass in 0..K::BYTES {
                gpu::atomic_add(&mut shared[pass][digit(key, pass as u32)], 1);
            }
        };
        if tile.len() == TILE {
            gpu::block_load::<EACH, K>(tile, tile[0]).into_iter().for_each(count);
        } else {
            tile.iter().skip(gpu::thread_rank()).step_by(THREADS).for_each(|key| count(*key));
        }
    }
    gpu::barrier();
    for pass in 0..K::BYTES {
        gpu::atomic_add(&mut counts[pass][gpu::thread_rank()], shared[pass][gpu::thread_rank()] as u64);
    }
}

/// A bit for each lane of this one's team that has the same `digit`.
#[hip_device]
fn peers(digit: u32) -> u32 {
    let team = gpu::lane() / LANES * LANES;
    let mut all = u32::MAX;
    #[unroll]
    for bit in 0..8 {
        let is_set = digit & 1 << bit != 0;
        let votes = (gpu::ballot(is_set) >> team) as u32;
        all &= if is_set { votes } else { !votes };
    }
    all
}

/// How many keys with this thread's digit the tiles ahead of `tile` have. It has said that it has `own`.
#[hip_device]
fn look_back(tile: usize, pass: u32, own: u64, told: &mut [[u64; DIGITS]]) -> u64 {
    let digit = gpu::thread_rank();
    let alone = 2 * pass as u64 + 1;
    let mut all = 0;
    let mut next = tile;
    while next > 0 {
        let from = next;
        let words: [u64; LOOKS] =
            std::array::from_fn(|by| gpu::atomic_load(&mut told[from.saturating_sub(1 + by)][digit]));
        for (by, word) in words.into_iter().enumerate() {
            if next > 0 && next + by == from && word >> COUNT_BITS >= alone {
                all += word % (1 << COUNT_BITS);
                next = if word >> COUNT_BITS == alone { next - 1 } else { 0 };
            }
        }
    }
    gpu::atomic_swap(&mut told[tile][digit], (alone + 1) << COUNT_BITS | (all + own));
    all
}

/// Moves each tile's keys to where their digits belong.
#[hip_kernel(block = THREADS)]
#[allow(clippy::too_many_arguments, reason = "each is a buffer")]
fn move_keys<K: Key, V: Plain, const HAS_VALUES: bool>(
    pass: u32,
    counts: &[[u64; DIGITS]],
    tickets: &mut [u64],
    told: &mut [[u64; DIGITS]],
    keys: &[K],
    values: &[V],
    moved_keys: &mut [K],
    moved_values: &mut [V],
) {
    let teams = gpu::shared::<[[u32; DIGITS]; TEAMS]>();
    let sorted = gpu::shared::<[K; TILE]>();
    let origins = gpu::shared::<[u16; TILE]>();
    let shifts = gpu::shared::<[usize; DIGITS]>();
    let rank = gpu::thread_rank();
    let team = rank / LANES;
    let lane = rank % LANES;
    let tile = ticket(&mut tickets[pass as usize]);
    let start = tile * TILE;
    let elements = &keys[start..keys.len().min(start + TILE)];
    let len = elements.len() as u32;

    // A team has a run of the tile. What lies beyond the last tile's end gets the last digit, and so stays behind.
    let place = |at: usize| (team * EACH + at) * LANES + lane;
    let whole: Result<&[K; TILE], _> = elements.try_into();
    let own: [K; EACH] = match whole {
        Ok(whole) => std::array::from_fn(|at| whole[place(at)]),
        Err(_) => std::array::from_fn(|at| elements[(place(at) as u32).min(len - 1) as usize]),
    };
    let left = len.saturating_sub(place(0) as u32).div_ceil(LANES as u32);
    // Each key's digit, above its rank among its team's keys with that digit.
    let mut ranks = [0; EACH];
    #[unroll]
    for at in 0..EACH {
        let digit = if (at as u32) < left { digit(own[at], pass) } else { DIGITS - 1 };
        let peers = peers(digit as u32);
        let above = peers >> lane >> 1;
        let mut earlier = 0;
        if above == 0 {
            earlier = gpu::atomic_add(&mut teams[team][digit], peers.count_ones()) | (digit as u32) << 16;
        }
        let leader = gpu::lane() - lane + (31 - (peers | 1).leading_zeros()) as usize;
        ranks[at] = gpu::shuffle(earlier, leader) + (peers & !(u32::MAX << lane)).count_ones();
    }
    gpu::barrier();

    let of_teams: [u32; TEAMS] = std::array::from_fn(|team| teams[team][rank]);
    let count: u32 = of_teams.into_iter().sum();
    gpu::atomic_swap(&mut told[tile][rank], (2 * pass as u64 + 1) << COUNT_BITS | count as u64);
    let (in_tile, in_all) =
        gpu::block_scan_exclusive((count, counts[pass as usize][rank]), (0, 0), |a, b| (a.0 + b.0, a.1 + b.1));
    let mut next = in_tile;
    for team in 0..TEAMS {
        teams[team][rank] = next;
        next += of_teams[team];
    }
    gpu::barrier();
    #[unroll]
    for at in 0..EACH {
        let to = (teams[team][(ranks[at] >> 16) as usize % DIGITS] + ranks[at]) as u16 as usize;
        sorted[to] = own[at];
        if HAS_VALUES {
            origins[to] = place(at) as u16;
        }
    }
    shifts[rank] = (in_all + look_back(tile, pass, count as u64, told)).wrapping_sub(in_tile as u64) as usize;
    gpu::barrier();

    #[unroll]
    for turn in 0..EACH {
        let at = turn * THREADS + rank;
        if (at as u32) < len {
            let key = sorted[at];
            let to = shifts[digit(key, pass)].wrapping_add(at);
            moved_keys[to] = key;
            if HAS_VALUES {
                moved_values[to] = values[start + origins[at] as usize];
            }
        }
    }
}

fn sort_all<K: Key, V: Plain, const HAS_VALUES: bool>(
    stream: &Stream,
    keys: &mut impl DeviceSliceMut<K>,
    values: &mut impl DeviceSliceMut<V>,
) -> Result<()> {
    const { assert!(K::BYTES >= 1 && K::BYTES <= 8, "a key has 1 to 8 bytes") };
    let len = keys.len();
    let tiles = len.div_ceil(TILE);
    let mut counts = stream.zeros(K::BYTES)?;
    let mut tickets = stream.zeros(K::BYTES)?;
    let mut told = stream.zeros(tiles)?;
    // SAFETY: the first pass moves a key to each place. It would leave gaps only if a key's ordinal changed, and then any bytes are valid.
    let mut other_keys = unsafe { stream.uninit::<K>(len)? };
    // SAFETY: likewise.
    let mut other_values = unsafe { stream.uninit::<V>(DeviceSlice::len(values))? };
    let (blocks, each) = counting_runs(stream, len, TILE);
    count_digits(stream.grid(blocks), keys, each, &mut counts)?;
    for pass in 0..K::BYTES as u32 {
        let launch = stream.grid(tiles);
        if pass % 2 == 0 {
            move_keys::<K, V, HAS_VALUES>(
                launch,
                pass,
                &counts,
                &mut tickets,
                &mut told,
                keys,
                values,
                &mut other_keys,
                &mut other_values,
            )?;
        } else {
            move_keys::<K, V, HAS_VALUES>(
                launch,
                pass,
                &counts,
                &mut tickets,
                &mut told,
                &other_keys,
                &other_values,
                keys,
                values,
            )?;
        }
    }
    if K::BYTES % 2 == 1 {
        stream.copy(&other_keys, keys)?;
        stream.copy(&other_values, values)?;
    }
    Ok(())
}

/// Sorts `keys` in place, from the least up. It needs as much memory again, and half a byte for each key.
pub fn sort<K: Key>(stream: &Stream, keys: &mut impl DeviceSliceMut<K>) -> Result<()> {
    sort_all::<K, u8, false>(stream, keys, &mut stream.zeros(0)?)
}

/// As [`sort`], and moves `values` with their keys. Those with equal keys keep their order.
///
/// ```
/// # use hipkern::prelude::*;
/// let stream = Device::best()?.stream()?;
/// let mut keys = stream.upload(&[0.5f32, -1.0, 0.5])?;
/// let mut values = stream.upload(&[1, 2, 3])?;
/// hipkern_algorithms::sort_by_key(&stream, &mut keys, &mut values)?;
/// assert_eq!(values.to_vec()?, [2, 1, 3]);
/// # Ok::<(), hipkern::Error>(())
/// ```
pub fn sort_by_key<K: Key, V: Plain>(
    stream: &Stream,
    keys: &mut impl DeviceSliceMut<K>,
    values: &mut impl DeviceSliceMut<V>,
) -> Result<()> {
    has_length("values", values.len(), keys.len())?;
    sort_all::<K, V, true>(stream, keys, values)
}
