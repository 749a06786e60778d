//! Nothing waits for work that it does not need.
//!
//! A kernel holds one stream up until the host lets it go. Whatever does not depend on it must end meanwhile.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use hipkern::prelude::*;
use hipkern::{PinnedBuffer, Priority};

use crate::support::{Child, Outcome, Scenario, Trial, device_tests, integers, rng, scaled};

pub const SCENARIOS: [Scenario; 1] = [("held_up", held_up)];

pub fn tests() -> impl Iterator<Item = Trial> {
    device_tests![|id| id != "cpu:wave64" => nothing_waits_needlessly]
}

/// In a process of its own, since a driver lets streams share a hardware queue, and frees pinned memory only when all is idle.
fn nothing_waits_needlessly(stream: &Stream) -> Outcome {
    let child = Child::new("held_up").env("HIPKERN_DEVICE", stream.device().id()).env("HIPKERN_CHECK", "0");
    child.env("GPU_MAX_HW_QUEUES", "16").env("CUDA_DEVICE_MAX_CONNECTIONS", "32").run();
    Ok(())
}

/// It has an output, since every read of its stream's results would otherwise wait to hear of its faults.
#[hip_kernel(block = 1)]
unsafe fn spin(flag: &[u32], rounds: &mut [u32]) {
    hip!("for (rounds[0] = 0; *(const volatile unsigned*)flag.data() == 0;) rounds[0]++;")
}

#[hip_kernel(block = 32)]
fn mix(from: &[u32], to: &mut [u32]) {
    for i in gpu::grid_stride(to.len()) {
        to[i] = to[i].wrapping_mul(31).wrapping_add(from[i]);
    }
}

struct Brake(PinnedBuffer<u32>, Buffer<u32>);

impl Brake {
    /// Runs `work`, which can hold streams up. They go on when it has returned, or when it is stuck, which is a failure.
    fn during(&mut self, what: &str, work: impl FnOnce(&dyn Fn(&Stream) -> Outcome) -> Outcome) -> Outcome {
        let mut elements = self.0.write()?;
        elements[0] = 0;
        let flag = unsafe { AtomicU32::from_ptr(elements.as_mut_ptr()) };
        drop(elements);
        let rounds = std::cell::RefCell::new(&mut self.1);
        let (done, waiting) = channel::<()>();
        std::thread::scope(|scope| {
            let watchdog = scope.spawn(move || {
                let ended = waiting.recv_timeout(Duration::from_secs(30));
                flag.store(1, Ordering::SeqCst);
                ended
            });
            let result = work(&|stream| Ok(unsafe { spin(stream.grid(1), &self.0, &mut **rounds.borrow_mut()) }?));
            drop(done);
            assert_eq!(watchdog.join().unwrap(), Err(RecvTimeoutError::Disconnected), "{what} waited needlessly");
            result
        })
    }
}

fn held_up() -> Outcome {
    let device = Device::best()?;
    let streams =
        [Priority::Normal, Priority::High, Priority::Low].map(|priority| device.stream_with(priority).unwrap());
    let mut brake = Brake(device.pinned(1)?, streams[0].zeros(1)?);
    // A driver loads a kernel, its own too, only when all is idle.
    brake.0.write()?[0] = 1;
    for stream in &streams {
        let mut warm = stream.zeros::<u32>(2)?;
        unsafe { spin(stream.grid(1), &brake.0, &mut brake.1)? };
        mix(stream.grid(1), &brake.0, &mut warm.view_mut(..1)?)?;
        stream.fill(&mut stream.zeros(9)?, 1.5f64)?;
        let mut spread = stream.zeros(3)?;
        stream.copy_tensor(warm.tensor([2])?, spread.tensor_strided_mut([2], [2])?)?;
        stream.synchronize()?;
    }
    the_usual_patterns(&streams, &mut brake)?;
    (0..scaled(40).max(2)).try_for_each(|seed| a_random_program(seed, &streams, &mut brake))
}

fn the_usual_patterns([compute, side, _]: &[Stream; 3], brake: &mut Brake) -> Outcome {
    let device = compute.device();
    let table = compute.upload(&[1u32; 8])?;
    let mut edge = compute.zeros::<u32>(8)?;
    let mut halo = device.pinned::<u32>(8)?;
    let mut other = device.pinned::<u32>(8)?;
    let mut wide = device.pinned::<f64>(9)?;
    let mut managed = device.managed::<u32>(8)?;

    brake.during("a copy behind an event", |hold| {
        mix(compute.grid(1), &table, &mut edge)?;
        let done = compute.record()?;
        hold(compute)?;
        side.wait_for(&done)?;
        side.copy(&edge, &mut halo)?;
        assert_eq!([halo.to_vec()?, edge.to_vec()?], [[1; 8]; 2]);
        Ok(())
    })?;
    brake.during("a read of a finished copy", |hold| {
        mix(compute.grid(1), &table, &mut edge)?;
        compute.copy(&edge, &mut halo)?;
        hold(compute)?;
        compute.copy(&edge, &mut other)?;
        assert_eq!(*halo.write()?, [32; 8]);
        Ok(())
    })?;
    brake.during("a use after a wait", |hold| {
        mix(compute.grid(1), &table, &mut managed)?;
        compute.synchronize()?;
        hold(compute)?;
        assert_eq!(*managed.write()?, [1; 8]);
        side.copy(&table, &mut edge)?;
        Ok(side.synchronize()?)
    })?;
    let mut doubles = compute.zeros(9)?;
    brake.during("a fill", |hold| {
        hold(compute)?;
        compute.fill(&mut doubles, 0.1)?;
        Ok(compute.fill(&mut wide, 0.3)?)
    })?;
    assert_eq!([doubles.to_vec()?, wide.to_vec()?], [[0.1; 9], [0.3; 9]]);

    let mut apart = unsafe { edge.untracked() };
    brake.during("an untracked use", |hold| {
        hold(compute)?;
        // These span the elements between those that they write.
        compute.copy_tensor(table.tensor_strided([2], [1])?, edge.tensor_strided_mut([2], [7])?)?;
        compute.copy_tensor(table.tensor_strided([2], [1])?, apart.tensor_strided_mut([2], [6])?)?;
        side.fill(&mut apart.view_mut(2..5)?, 8)?;
        Ok(side.synchronize()?)
    })?;
    assert_eq!(edge.to_vec()?, [1, 1, 8, 8, 8, 1, 1, 1]);
    Ok(())
}

const PART: usize = 40;
const PARTS: usize = 12;

/// Streams mix parts of one buffer, with an event behind each launch. The model knows which of them are held up.
fn a_random_program(seed: usize, streams: &[Stream; 3], brake: &mut Brake) -> Outcome {
    let mut rng = rng(seed);
    let mut values = integers(seed, PARTS * PART);
    let mut all = streams[0].upload(&values)?;
    let range = |part: usize| part * PART..(part + 1) * PART;
    brake.during(&format!("the program {seed}"), |hold| {
        let mut is_held = [false; 3];
        let mut awaits_write = [false; PARTS];
        let mut awaits_read = [false; PARTS];
        for step in 0..24 {
            let lane = rng.usize(..3);
            let stream = &streams[lane];
            if step == 8 {
                hold(stream)?;
                is_held[lane] = true;
            }
            let from = rng.usize(..PARTS);
            let to = (from + rng.usize(1..PARTS)) % PARTS;
            let (mut low, mut high) = all.split_at_mut(from.max(to) * PART)?;
            let lower = low.view_mut(range(from.min(to)))?;
            let higher = high.view_mut(..PART)?;
            let (source, mut target) = if from < to { (lower, higher) } else { (higher, lower) };
            mix(stream.grid(1), &source, &mut target)?;
            let event = stream.record()?;
            range(to)
                .zip(range(from))
                .for_each(|(to, from)| values[to] = values[to].wrapping_mul(31).wrapping_add(values[from]));

            is_held[lane] |= awaits_write[from] || awaits_write[to] || awaits_read[to];
            awaits_write[to] |= is_held[lane];
            awaits_read[from] |= is_held[lane];
            if is_held[lane] {
                assert!(!event.is_done()?, "step {step} of the program {seed} did not wait");
            } else if rng.bool() {
                event.synchronize()?;
            }
            let seen = rng.usize(..3 * PARTS);
            if awaits_write.get(seen) == Some(&false) {
                assert_eq!(all.view(range(seen))?.to_vec()?, values[range(seen)]);
            }
        }
        Ok(())
    })?;
    assert_eq!(all.to_vec()?, values);
    Ok(())
}
