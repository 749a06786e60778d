//! Threads put random launches, copies, replays and failures on four streams, beside a sequential model.
//!
//! The model has each buffer's values, and the faults that each half of it comes from. A read must give
//! exactly those values, or fail exactly when there is such a fault. `overlap.rs` has the model of what must not wait.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, RwLock};
use std::thread;

use hipkern::prelude::*;
use hipkern::{ErrorKind, Graph};

use crate::support::{Outcome, Trial, device_tests, integers, rng, scaled};

pub fn tests() -> impl Iterator<Item = Trial> {
    device_tests![matches_a_sequential_model]
}

const HALF: usize = 48;
const BUFFERS: usize = 8;

/// The order of two of these changes the result. The delay makes later work overtake it if it can.
#[hip_kernel(block = 32)]
unsafe fn stir(delay: u32, salt: u32, from: &[u32], to: &mut [u32]) {
    hip!(
        r#"
        __shared__ volatile unsigned count;
        if (threadIdx.x == 0)
            for (count = 0; count < delay;) count = count + 1;
        __syncthreads();
        for (size_t i = threadIdx.x; i < to.size(); i += 32) to[i] = to[i] * 31 + (from[i] ^ salt);
        "#
    )
}

/// The same, unless it fails. Then it writes nothing.
#[hip_kernel(block = 32)]
fn checked_stir(fails: bool, salt: u32, from: &[u32], to: &mut [u32]) {
    assert!(!fails);
    for i in gpu::grid_stride(to.len()) {
        to[i] = to[i].wrapping_mul(31).wrapping_add(from[i] ^ salt);
    }
}

/// Who has had a fault as an error.
#[derive(Clone, Copy, Default, PartialEq)]
enum Told {
    #[default]
    Nobody,
    Waiter(thread::ThreadId),
    Everybody,
}

type Fault = Arc<Mutex<Told>>;

fn told(fault: &Fault) -> Told {
    *fault.lock().unwrap()
}

fn is_reported(fault: &Fault) -> bool {
    told(fault) != Told::Nobody
}

/// A buffer, and what it holds once all work that was put on any stream so far has run.
struct Pair {
    buffer: Buffer<u32>,
    values: Vec<u32>,
    faults: [Vec<Fault>; 2],
}

/// A stream, with the faults of its own launches.
struct Lane {
    stream: Stream,
    faults: Mutex<Vec<Fault>>,
    launches: AtomicUsize,
}

#[derive(Clone, Copy)]
enum Kind {
    Stir(u32),
    CheckedStir(bool),
    Copy,
    Fill,
}

/// Work on the same halves of two buffers.
#[derive(Clone)]
struct Operation {
    kind: Kind,
    salt: u32,
    halves: Range<usize>,
}

impl Operation {
    fn random(rng: &mut fastrand::Rng) -> Self {
        let kind = match rng.u32(..20) {
            0..6 => Kind::Stir(rng.usize(..=scaled(5000)) as u32),
            6..11 => Kind::CheckedStir(false),
            11 => Kind::CheckedStir(true),
            12..16 => Kind::Copy,
            _ => Kind::Fill,
        };
        Self { kind, salt: rng.u32(..), halves: [0..1, 1..2, 0..2, 0..2][rng.usize(..4)].clone() }
    }

    fn part(&self) -> Range<usize> {
        self.halves.start * HALF..self.halves.end * HALF
    }

    fn queue(&self, stream: &Stream, from: &Pair, to: &mut Pair) -> hipkern::Result<()> {
        let from = from.buffer.view(self.part())?;
        let mut to = to.buffer.view_mut(self.part())?;
        match self.kind {
            Kind::Stir(delay) => unsafe { stir(stream.grid(1), delay, self.salt, &from, &mut to) },
            Kind::CheckedStir(fails) => checked_stir(stream.grid(1), fails, self.salt, &from, &mut to),
            Kind::Copy => stream.copy(&from, &mut to),
            Kind::Fill => stream.fill(&mut to, self.salt),
        }
    }

    fn model(&self, lane: &Lane, from: &Pair, to: &mut Pair) {
        for (to, from) in to.values[self.part()].iter_mut().zip(&from.values[self.part()]) {
            *to = match self.kind {
                Kind::CheckedStir(true) => *to,
                Kind::Stir(_) | Kind::CheckedStir(false) => to.wrapping_mul(31).wrapping_add(from ^ self.salt),
                Kind::Copy => *from,
                Kind::Fill => self.salt,
            };
        }
        let mut faults = to.faults[self.halves.clone()].concat();
        faults.retain(|fault| match (self.kind, told(fault)) {
            (Kind::Stir(_) | Kind::CheckedStir(_), Told::Waiter(waiter)) => waiter != thread::current().id(),
            (_, told) => told == Told::Nobody,
        });
        match self.kind {
            Kind::Fill => {}
            _ => faults.extend(from.faults[self.halves.clone()].concat()),
        }
        if let Kind::CheckedStir(true) = self.kind {
            faults.push(Fault::default());
            lane.faults.lock().unwrap().extend(faults.last().cloned());
        }
        faults.sort_by_key(Arc::as_ptr);
        faults.dedup_by_key(|fault| Arc::as_ptr(fault));
        to.faults[self.halves.clone()].fill(faults);
    }
}

impl Lane {
    /// Waits, and reports nothing. Faults are told apart exactly only among so many launches.
    fn settle(&self) -> hipkern::Result<()> {
        self.launches.store(0, Ordering::Relaxed);
        self.stream.upload(&[0u8]).map(drop)
    }

    fn synchronize(&self) {
        let faults = self.faults.lock().unwrap();
        match self.stream.synchronize() {
            Ok(()) => assert!(faults.iter().all(is_reported)),
            Err(error) => assert!(error.kind() == ErrorKind::Fault && !faults.is_empty(), "{error}"),
        }
        for fault in faults.iter().filter(|fault| !is_reported(fault)) {
            *fault.lock().unwrap() = Told::Waiter(thread::current().id());
        }
    }
}

/// Reads some halves of `pair`, and says whether that failed.
fn read(stream: &Stream, pair: &Pair, halves: Range<usize>, way: u32) -> hipkern::Result<bool> {
    let part = halves.start * HALF..halves.end * HALF;
    let view = pair.buffer.view(part.clone())?;
    let mut seen = vec![0; part.len()];
    let result = match way {
        0 => view.to_vec(),
        1 => stream.copy_to_host(&view, &mut seen).map(|()| seen),
        _ => {
            let mut pinned = stream.device().pinned(part.len())?;
            stream.copy(&view, &mut pinned).and_then(|()| pinned.to_vec())
        }
    };
    let faults = pair.faults[halves].concat();
    match result {
        Ok(seen) => assert!(faults.is_empty() && seen == pair.values[part]),
        Err(error) => assert!(error.kind() == ErrorKind::Fault && !faults.is_empty(), "{error}"),
    }
    faults.iter().for_each(|fault| *fault.lock().unwrap() = Told::Everybody);
    Ok(!faults.is_empty())
}

struct Recorded {
    graph: Graph,
    operations: Vec<Operation>,
    from: usize,
    to: usize,
}

struct World {
    lanes: Vec<Lane>,
    pairs: Vec<RwLock<Pair>>,
    /// Held only while a thread takes its two buffers, so that no two threads wait for each other.
    choosing: Mutex<()>,
    /// Held shared by work, and alone by what can report a fault, so that the model knows which came first.
    reporting: RwLock<()>,
    /// How many reads gave values, and how many a fault.
    reads: [AtomicUsize; 2],
}

impl World {
    fn step(&self, rng: &mut fastrand::Rng, recorded: &mut Option<Recorded>) -> hipkern::Result<()> {
        let lane = &self.lanes[rng.usize(..self.lanes.len())];
        let choice = rng.u32(..20);
        let replayed = recorded.as_ref().filter(|_| choice < 3);
        let first = replayed.map_or(rng.usize(..BUFFERS), |recorded| recorded.from);
        let second = replayed.map_or((first + rng.usize(1..BUFFERS)) % BUFFERS, |recorded| recorded.to);
        let choosing = self.choosing.lock().unwrap();
        let from = self.pairs[first].read().unwrap();
        let mut to = self.pairs[second].write().unwrap();
        drop(choosing);

        let operation = Operation::random(rng);
        if choice >= 15 {
            let _alone = self.reporting.write().unwrap();
            match choice {
                15 => lane.synchronize(),
                _ => {
                    _ = self.reads[usize::from(read(&lane.stream, &from, operation.halves, choice % 3)?)]
                        .fetch_add(1, Ordering::Relaxed)
                }
            }
            return Ok(());
        }
        let _working = self.reporting.read().unwrap();
        if lane.launches.fetch_add(1, Ordering::Relaxed) > 8 {
            lane.settle()?;
        }
        // These start an epoch, also while other threads are queueing work.
        match rng.u32(..8) {
            0..3 => drop(lane.stream.record()?),
            3 => drop(lane.stream.is_idle()?),
            _ => {}
        }
        match (replayed, choice) {
            (Some(recorded), _) => {
                lane.stream.replay(&recorded.graph)?;
                recorded.operations.iter().for_each(|operation| operation.model(lane, &from, &mut to));
                // Replays of one graph on one stream are told apart only by a wait.
                if recorded.operations.iter().any(|operation| matches!(operation.kind, Kind::CheckedStir(true))) {
                    lane.settle()?;
                }
            }
            (_, 3) => {
                let operations = vec![operation, Operation::random(rng), Operation::random(rng)];
                let graph = lane
                    .stream
                    .capture(|stream| operations.iter().try_for_each(|one| one.queue(stream, &from, &mut to)))?;
                *recorded = Some(Recorded { graph, operations, from: first, to: second });
            }
            (_, 4) => {
                // Through a buffer that is dropped while it is in use.
                let mut passing = Pair {
                    buffer: lane.stream.zeros(2 * HALF)?,
                    values: vec![0; 2 * HALF],
                    faults: Default::default(),
                };
                let copy = Operation { kind: Kind::Copy, ..operation };
                copy.queue(&lane.stream, &from, &mut passing).map(|()| copy.model(lane, &from, &mut passing))?;
                copy.queue(&lane.stream, &passing, &mut to).map(|()| copy.model(lane, &passing, &mut to))?;
            }
            _ => operation.queue(&lane.stream, &from, &mut to).map(|()| operation.model(lane, &from, &mut to))?,
        }
        Ok(())
    }
}

/// `HIPKERN_TEST_SEED` gives other runs.
fn matches_a_sequential_model(stream: &Stream) -> Outcome {
    let seed: usize = std::env::var("HIPKERN_TEST_SEED").map_or(Ok(0), |seed| seed.parse())?;
    let lane =
        |_| Lane { stream: stream.device().stream().unwrap(), faults: Mutex::default(), launches: AtomicUsize::new(0) };
    let pair = |index| {
        let values = integers(index, 2 * HALF);
        RwLock::new(Pair { buffer: stream.upload(&values).unwrap(), values, faults: Default::default() })
    };
    let world = World {
        lanes: (0..4).map(lane).collect(),
        pairs: (0..BUFFERS).map(pair).collect(),
        choosing: Mutex::new(()),
        reporting: RwLock::new(()),
        reads: Default::default(),
    };
    let work = |thread: usize| {
        let mut rng = rng(8 * seed + thread);
        let mut recorded = None;
        (0..scaled(600).max(60)).for_each(|_| world.step(&mut rng, &mut recorded).unwrap());
    };
    thread::scope(|scope| (0..6).for_each(|thread| drop(scope.spawn(move || work(thread)))));
    for pair in &world.pairs {
        read(stream, &pair.read().unwrap(), 0..2, 0)?;
    }
    world.lanes.iter().for_each(Lane::synchronize);
    assert!(world.reads.iter().all(|count| count.load(Ordering::Relaxed) > 0), "{:?}", world.reads);
    Ok(())
}
