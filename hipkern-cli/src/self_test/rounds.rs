//! Repeats a check on new random inputs, at sizes that grow as far as the time allows.

use std::fmt::Debug;
use std::time::{Duration, Instant};

use fastrand::Rng;
use hipkern::{Buffer, Plain, Stream};

use super::Finding;

const LARGEST: usize = 1 << 22;

/// No kernel here writes it, but by a rare chance.
pub const POISON: u32 = 0xdead_beef;

/// One run of a check.
pub struct Round<'a> {
    pub stream: &'a Stream,
    /// The number of elements, which is seldom a whole number of blocks.
    pub len: usize,
    pub rng: Rng,
}

impl Round<'_> {
    pub fn numbers(&mut self, len: usize) -> Vec<u32> {
        (0..len).map(|_| self.rng.u32(..)).collect()
    }

    /// A buffer for results, which shows what a kernel has not written.
    pub fn poisoned(&self, len: usize) -> hipkern::Result<Buffer<u32>> {
        self.stream.upload(&vec![POISON; len])
    }
}

/// It runs at least two rounds, however short the `time`.
pub fn repeat(stream: &Stream, time: Duration, check: fn(&mut Round) -> Finding<()>) -> Finding {
    let mut most = 128;
    let mut largest = 0;
    let mut spent = Duration::ZERO;
    let mut count = 0;
    while count < 2 || spent < time {
        let mut rng = Rng::with_seed(count);
        let len = rng.usize(most / 2..most);
        let start = Instant::now();
        check(&mut Round { stream, len, rng }).map_err(|why| format!("in round {count}, of {len} elements: {why}"))?;
        // The first round compiles.
        let took = if count == 0 { Duration::ZERO } else { start.elapsed() };
        if took < time / 32 {
            most = LARGEST.min(2 * most);
        }
        largest = largest.max(len);
        spent += took;
        count += 1;
    }
    Ok(format!("{count} rounds were right, of up to {largest} elements"))
}

/// Fails at the first element of `what` that is not as the host has worked it out.
pub fn expect<T: Plain + PartialEq + Debug>(
    what: &str,
    found: &Buffer<T>,
    expected: impl Fn(usize) -> T,
) -> Finding<()> {
    let found = found.to_vec()?;
    let mut wrong = (0..found.len()).filter(|i| found[*i] != expected(*i));
    match wrong.next() {
        None => Ok(()),
        Some(i) => {
            let more = wrong.count();
            Err(format!("{what}: element {i} is {:?}, not {:?}, and {more} more are wrong", found[i], expected(i))
                .into())
        }
    }
}
