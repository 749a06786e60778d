//! Tries a proof at each launch, and remembers the last verdict, since most launches are like the one before.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering, fence};

use super::{Input, Proof, Range};

/// In the low bits of [`Judge::state`].
const IS_KNOWN: u64 = 1;
const HOLDS: u64 = 2;
/// How many earlier verdicts it keeps, as a power of two.
const EARLIER_BITS: u32 = 5;

pub(crate) struct Judge {
    proof: Proof,
    /// The last verdict, and above that a count of verdicts. It lacks [`IS_KNOWN`] while `inputs` change.
    state: AtomicU64,
    /// Those of the last verdict. An input has one type, so its low bits tell its values apart.
    inputs: Box<[AtomicU64]>,
    /// Whoever writes the other two has this. Nothing waits for it, so a `fork` may leave it held.
    desk: Mutex<Desk>,
}

/// A result of [`Proof::doubt`].
type Doubt = Option<usize>;

#[derive(Clone)]
struct Verdict {
    inputs: Box<[u64]>,
    doubt: Option<Doubt>,
}

struct Desk {
    ranges: Vec<Range>,
    /// The last one.
    doubt: Option<Doubt>,
    /// Earlier ones, for a program that goes round a few sizes. A hash of those picks the place.
    earlier: Box<[Verdict]>,
}

impl Judge {
    pub fn new(proof: Proof) -> Self {
        let inputs = proof.inputs.iter().map(|_| AtomicU64::new(0)).collect();
        let earlier =
            vec![Verdict { inputs: vec![0; proof.inputs.len()].into(), doubt: None }; 1 << EARLIER_BITS].into();
        let desk = Mutex::new(Desk { ranges: Vec::with_capacity(proof.steps.len()), doubt: None, earlier });
        Self { proof, state: AtomicU64::new(0), inputs, desk }
    }

    /// Whether the proof holds for a launch of the kernel `name`, whose numbers `read` gives.
    #[inline]
    pub fn holds(&self, name: &str, read: impl Fn(Input) -> i128) -> bool {
        let state = self.state.load(Ordering::Acquire);
        let mut pairs = self.proof.inputs.iter().zip(&self.inputs);
        let is_same = pairs.all(|(input, last)| read(*input) as u64 == last.load(Ordering::Relaxed));
        fence(Ordering::Acquire);
        match is_same && state & IS_KNOWN != 0 && state == self.state.load(Ordering::Relaxed) {
            true => state & HOLDS != 0,
            false => self.try_anew(name, &read),
        }
    }

    #[inline(never)]
    fn try_anew(&self, name: &str, read: &impl Fn(Input) -> i128) -> bool {
        let Ok(mut desk) = self.desk.try_lock() else { return self.proof.doubt(&mut Vec::new(), read).is_none() };
        let count = (self.state.load(Ordering::Relaxed) | IS_KNOWN | HOLDS) + 1;
        self.state.store(count, Ordering::Relaxed);
        fence(Ordering::Release);
        let mut hash = 0;
        for (input, last) in self.proof.inputs.iter().zip(&self.inputs) {
            let value = read(*input) as u64;
            last.store(value, Ordering::Relaxed);
            hash = (hash ^ value).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        }
        let Desk { ranges, earlier, .. } = &mut *desk;
        let Verdict { inputs, doubt: known } = &mut earlier[(hash >> (64 - EARLIER_BITS)) as usize];
        for (old, new) in inputs.iter_mut().zip(self.inputs.iter().map(|last| last.load(Ordering::Relaxed))) {
            known.take_if(|_| *old != new);
            *old = new;
        }
        let doubt = *known.get_or_insert_with(|| self.proof.doubt(ranges, read));
        self.state.store(count | IS_KNOWN | if doubt.is_none() { HOLDS } else { 0 }, Ordering::Release);

        if desk.doubt.replace(doubt) != Some(doubt) {
            match doubt.map(|claim| &self.proof.claims[claim].at) {
                Some(at) => log::debug!("`{name}` runs with all its checks: this launch is not proved for {at}"),
                None => log::debug!("`{name}` runs in its proved form"),
            }
        }
        doubt.is_none()
    }
}
