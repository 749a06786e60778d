//! A stable radix sort. One kernel counts all digits, and then one for each byte moves the keys.

mod kernels;
mod key;
#[cfg(test)]
mod tests;

use hipkern::prelude::*;
use hipkern::{DeviceSlice, DeviceSliceMut, Result};
use kernels::{COUNTED, Counts, DIGITS, Sides, count_digits, find_starts, gather, move_keys, number};
pub use key::Key;

use crate::{LANES, THREADS, counting_runs, has_length};

/// The last three numbers are as for [`move_keys`].
fn sort_all<K: Key, V: Plain, const WAVES: usize, const EACH: usize, const VALUES: usize>(
    stream: &Stream,
    keys: &mut impl DeviceSliceMut<K>,
    values: &mut impl DeviceSliceMut<V>,
) -> Result<()> {
    const { assert!(K::BYTES >= 1 && K::BYTES <= 8, "an ordinal has 1 to 8 bytes") };
    const { assert!(size_of::<K>() <= 64, "a key has at most 64 bytes; pass the rest as its value") };
    let len = keys.len();
    if len == 0 {
        return Ok(());
    }
    let tiles = len.div_ceil(WAVES * LANES * EACH);
    let mut starts = stream.zeros::<Counts>(K::BYTES)?;
    // SAFETY: `count_digits` zeroes it.
    let mut shared = unsafe { stream.uninit::<u64>((tiles + 1) * DIGITS)? };
    // SAFETY: the first pass moves a key to each place. It would leave gaps only if a key's ordinal changed, and then any bytes are valid.
    let mut other_keys = unsafe { stream.uninit::<K>(len)? };
    // SAFETY: likewise.
    let mut other_values = unsafe { stream.uninit::<V>(DeviceSlice::len(values))? };
    let (blocks, each) = counting_runs(stream, len, THREADS, COUNTED);
    count_digits(stream.grid(blocks), keys, each, &mut starts, &mut shared)?;
    find_starts(stream.grid(K::BYTES), &mut starts)?;
    let (mut tickets, mut told) = shared.split_at_mut(DIGITS)?;
    for pass in 0..K::BYTES {
        let sides = match pass % 2 {
            0 => Sides { keys: &*keys, values: &*values, new_keys: &mut other_keys, new_values: &mut other_values },
            _ => Sides { keys: &other_keys, values: &other_values, new_keys: &mut *keys, new_values: &mut *values },
        };
        let starts = starts.view(pass..=pass)?;
        let mut ticket = tickets.view_mut(pass..=pass)?;
        let launch = stream.grid(tiles);
        move_keys::<K, V, WAVES, EACH, VALUES>(
            launch,
            pass as u32,
            &starts,
            &mut ticket,
            &mut told.cast_mut()?,
            sides,
        )?;
    }
    if K::BYTES % 2 == 1 {
        stream.copy(&other_keys, keys)?;
        stream.copy(&other_values, values)?;
    }
    Ok(())
}

/// A larger tile writes longer runs. All but the first fit AMD's 64 KiB of shared memory.
fn sort_pairs<K: Key, V: Plain>(
    stream: &Stream,
    keys: &mut impl DeviceSliceMut<K>,
    values: &mut impl DeviceSliceMut<V>,
) -> Result<()> {
    match size_of::<K>() + size_of::<V>() {
        ..=8 if stream.device().limits().shared_bytes_per_block >= 160 << 10 => {
            sort_all::<K, V, 16, 32, 32>(stream, keys, values)
        }
        ..=8 => sort_all::<K, V, 12, 16, 16>(stream, keys, values),
        9..=16 => sort_all::<K, V, 8, 12, 12>(stream, keys, values),
        _ => sort_all::<K, V, 8, 2, 2>(stream, keys, values),
    }
}

/// Sorts `keys` in place, from the least up. It needs as much memory again, and half a byte for each key of up to 8 bytes.
pub fn sort<K: Key>(stream: &Stream, keys: &mut impl DeviceSliceMut<K>) -> Result<()> {
    let none = &mut stream.zeros::<u8>(0)?;
    match size_of::<K>() {
        ..=4 => sort_all::<K, u8, 12, 24, 0>(stream, keys, none),
        5..=8 => sort_all::<K, u8, 8, 16, 0>(stream, keys, none),
        _ => sort_all::<K, u8, 8, 2, 0>(stream, keys, none),
    }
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
    if size_of::<V>() <= size_of::<usize>() {
        return sort_pairs(stream, keys, values);
    }
    // Large values move only once.
    let mut order = stream.zeros(keys.len())?;
    let mut old = stream.zeros(keys.len())?;
    number(stream, &mut order)?;
    sort_pairs(stream, keys, &mut order)?;
    stream.copy(values, &mut old)?;
    gather(stream, &old, &order, values)
}
