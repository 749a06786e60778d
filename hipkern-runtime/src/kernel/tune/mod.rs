//! Chooses among the instances of a kernel that has `tune(..)`.
//!
//! | File | Job |
//! |---|---|
//! | this | A tuned launch, which looks up the winner for its arguments |
//! | [`trial`] | Compiles and times the candidates |
//! | [`store`] | Keeps winners, in the process and in the cache |
//! | [`report`] | What a user sees of that |

pub(crate) mod report;
pub(crate) mod store;
mod trial;

use std::any::TypeId;
use std::cmp::Reverse;
use std::sync::atomic::{AtomicU64, Ordering};

use once_cell::race::OnceBox;
use store::Key;

use super::definition::Generic;
use super::{Kernel, Launch};
use crate::device::Device;
use crate::device::arg::Arg;
use crate::error::Result;
use crate::settings::{self, Settings, Tune};
use crate::sync::GrowingMap;

/// One for each set of the generics that are not tuned.
pub type Tuners = GrowingMap<TypeId, Tuner>;

/// A kernel's candidates, and the choices among them so far. It lives in a static, so it has no lock.
pub struct Tuner {
    candidates: Vec<Kernel>,
    /// The constants that are tuned.
    names: &'static [&'static str],
    /// For each candidate, the longest slice that its block can load. Empty unless that is known of all.
    rooms: OnceBox<Vec<usize>>,
    /// By device and bucket: a candidate's index, and above that 1 more than the [`settings::epoch`] of that choice.
    chosen: GrowingMap<(Device, u64), AtomicU64>,
}

/// The tuner whose candidates `all` gives.
#[inline]
pub fn tuner<All: Fn() -> Vec<Kernel> + 'static>(
    tuners: &'static Tuners,
    all: All,
    names: &'static [&'static str],
) -> &'static Tuner {
    tuners.get_or_insert(&TypeId::of::<All>(), || Tuner {
        candidates: all(),
        names,
        rooms: OnceBox::new(),
        chosen: GrowingMap::new(),
    })
}

/// One tuned launch.
struct Request<'a, 'b> {
    tuner: &'a Tuner,
    /// Gives the launch of the candidate with an index.
    launch_of: &'a dyn Fn(usize) -> Launch<'b>,
    args: &'a [Arg<'a>],
}

/// A hash that launches share if each of their sizes is in the same power of two, and as many times even up to 16.
/// The same `rooms` must hold it, too. Winners are stored by this.
#[inline]
fn bucket(first: &Launch, args: &[Arg], rooms: &[usize]) -> u64 {
    let mix = |hash: u64, part: u32| (hash ^ u64::from(part)).wrapping_mul(0x100_0000_01b3);
    let mut hash =
        first.size().iter().fold(0xcbf2_9ce4_8422_2325, |hash, size| mix(hash, size.wrapping_sub(1).leading_zeros()));
    for arg in args {
        for size in arg.sizes() {
            let too_small = rooms.iter().filter(|room| *room < size).count() as u32;
            hash =
                mix(hash, too_small << 16 | size.wrapping_sub(1).leading_zeros() << 8 | (size | 16).trailing_zeros());
        }
        hash = mix(hash, (arg.address() | 16).trailing_zeros());
    }
    hash
}

impl Tuner {
    /// What `name::tuned` calls.
    ///
    /// # Safety
    ///
    /// As for [`launch`](super::instance::launch), with each candidate.
    #[inline]
    pub unsafe fn launch<'b>(&self, launch_of: &dyn Fn(usize) -> Launch<'b>, args: &[Arg]) -> Result<()> {
        let first = launch_of(0);
        let key = (*first.stream.device(), bucket(&first, args, self.rooms(first.stream.device())));
        let known = self.chosen.get(&key).map_or(0, |chosen| chosen.load(Ordering::Relaxed));
        // SAFETY: the caller's duties.
        unsafe {
            let index = match known >> 32 == u64::from(settings::epoch()) + 1 {
                true => known as u32 as usize,
                false => Request { tuner: self, launch_of, args }.choose(key)?,
            };
            super::instance::launch(self.candidates[index], &launch_of(index), args)
        }
    }

    #[inline]
    fn rooms(&self, device: &Device) -> &[usize] {
        let room = |kernel: &Kernel| {
            let plan = &kernel.build(device.target()).ok()?.plan;
            Some(plan.findings.least_share?.saturating_mul(plan.block?.iter().product::<u32>() as usize))
        };
        self.rooms.get_or_init(|| Box::new(self.candidates.iter().map(room).collect::<Option<_>>().unwrap_or_default()))
    }

    /// Those of the candidate at `index`, as in `M=64,N=128`.
    fn values(&self, index: usize) -> String {
        let generics = &self.candidates[index].definition().generics;
        let show = |name: &&str| match generics.iter().find(|(own, _)| own == name) {
            Some((_, Generic::Const(_, value))) => format!("{name}={value}"),
            _ => String::new(),
        };
        Vec::from_iter(self.names.iter().map(show)).join(",")
    }
}

impl Request<'_, '_> {
    /// The index of the candidate to launch.
    ///
    /// # Safety
    ///
    /// As for [`Tuner::launch`].
    #[cold]
    unsafe fn choose(&self, place @ (device, bucket): (Device, u64)) -> Result<usize> {
        device.ready()?;
        let epoch = u64::from(settings::epoch()) + 1;
        let settings = Settings::shared()?;
        let key = Key::new(self.tuner, device, bucket, &settings)?;
        let stored = || {
            key.winner(&settings).and_then(|values| self.indices().find(|index| self.tuner.values(*index) == values))
        };
        let first = (self.launch_of)(0);
        let index = match stored() {
            Some(index) => index,
            // Nothing can be timed now. A later launch may be.
            None if settings.tune != Tune::Off
                && (first.stream.is_capturing() || first.is_empty() || trial::is_running()) =>
            {
                return Ok(self.first_that_fits());
            }
            None if settings.tune == Tune::Off => self.first_that_fits(),
            None => {
                let _alone = trial::take_turn();
                // SAFETY: the caller's duties.
                match stored().map_or_else(|| unsafe { trial::run(self, &key, &settings) }, |index| Ok(Some(index)))? {
                    Some(index) => index,
                    None => return Ok(self.first_that_fits()),
                }
            }
        };
        self.check(index)?;
        self.tuner.candidates[index].warn_of_scratch(device.target(), self.args);
        self.tuner
            .chosen
            .get_or_insert(&place, AtomicU64::default)
            .store(epoch << 32 | index as u64, Ordering::Relaxed);
        Ok(index)
    }

    fn indices(&self) -> std::ops::Range<usize> {
        0..self.tuner.candidates.len()
    }

    /// Whether the candidate at `index` compiles, and its launch would be accepted.
    fn check(&self, index: usize) -> Result<()> {
        let launch = (self.launch_of)(index);
        launch.check(self.tuner.candidates[index].launchable_for(launch.stream.device(), self.args)?, self.args)
    }

    /// Those that can load the longest slices count as the first. If none fits, the launch of the very first says why.
    fn first_that_fits(&self) -> usize {
        let rooms = self.tuner.rooms((self.launch_of)(0).stream.device());
        let mut all = Vec::from_iter(self.indices());
        all.sort_by_key(|index| Reverse(rooms.get(*index)));
        all.into_iter().find(|index| self.check(*index).is_ok()).unwrap_or(0)
    }
}
