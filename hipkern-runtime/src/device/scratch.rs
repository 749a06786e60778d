//! Copies of what a launch would write, so that it can be tried with no effect.

use std::sync::atomic::Ordering;

use super::access::Mode;
use super::arg::Arg;
use super::command::Command;
use super::{Buffer, Region, Stream, capture};
use crate::error::Result;

/// A copy lies as far beyond a multiple of this as its original does.
const ALIGNMENT: usize = 256;

pub(crate) struct Scratch<'a> {
    /// One of its own, which keeps a trial's faults from the user.
    pub stream: Stream,
    originals: &'a [Arg<'a>],
    /// For each launch, a buffer for each argument that is written.
    sets: Vec<Vec<Option<Buffer<u8>>>>,
}

fn written<'a>(arg: &Arg<'a>) -> Option<Region<'a>> {
    arg.region.filter(|region| arg.write && region.bytes > 0)
}

impl Stream {
    /// Whether work on it would be recorded, or this thread is recording any.
    pub(crate) fn is_capturing(&self) -> bool {
        self.recorder.is_some() || capture::not_capturing().is_err() || self.is_captured_by_owner()
    }
}

impl<'a> Scratch<'a> {
    /// Waits for the work on the user's `stream`, which would disturb the trials.
    pub fn new(stream: &Stream, originals: &'a [Arg<'a>]) -> Result<Self> {
        stream.queue.drain()?;
        let stream = stream.device().stream()?;
        stream.queue.is_for_trials.store(true, Ordering::Relaxed);
        Ok(Self { stream, originals, sets: Vec::new() })
    }

    /// Those of one launch's copies.
    pub fn bytes(&self) -> usize {
        self.originals.iter().filter_map(written).map(|region| region.bytes).sum()
    }

    /// Gives each of so many `launches` copies of its own that hold what the originals do.
    pub fn restore(&mut self, launches: usize) -> Result<()> {
        while self.sets.len() < launches {
            let make = |arg: &Arg| written(arg).map(|region| self.stream.zeros(region.bytes + ALIGNMENT)).transpose();
            self.sets.push(self.originals.iter().map(make).collect::<Result<_>>()?);
        }
        for (original, copy) in (0..launches).flat_map(|launch| self.originals.iter().zip(self.args(launch))) {
            let Some((from, to)) = written(original).zip(copy.region) else { continue };
            let command = Command::Copy { to: to.address, from: from.address, bytes: from.bytes };
            // SAFETY: both have that size. The originals have passed the checks of a launch on this device.
            unsafe { self.stream.submit(&[from.access(Mode::Read), to.access(Mode::Write)], &[command])? };
        }
        Ok(())
    }

    /// The arguments of one of the launches that were restored.
    pub fn args(&self, launch: usize) -> Vec<Arg<'_>> {
        let replace = |(arg, copy): (&Arg<'a>, _)| -> Arg<'_> {
            let Some((region, copy)) = written(arg).zip(Option::as_ref(copy)) else { return *arg };
            let Region { allocation, address, .. } = Buffer::whole(copy);
            let skew = region.address.wrapping_sub(address) % ALIGNMENT as u64;
            Arg::region(Region { allocation, address: address + skew, ..region }, true)
        };
        self.originals.iter().zip(&self.sets[launch]).map(replace).collect()
    }
}
