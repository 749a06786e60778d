//! The checks of copies, streams, graphs and faults.

use hipkern::FaultKind;
use hipkern::prelude::*;

use super::Finding;
use super::rounds::{Round, expect};

/// Two such steps give another result in the other order.
#[hip_device]
fn step(x: u32, by: u32) -> u32 {
    x.wrapping_mul(31).wrapping_add(by)
}

#[hip_kernel]
pub fn advance(by: u32, x: &mut [u32]) {
    if let Some(x) = x.get_mut(gpu::index()) {
        *x = step(*x, by);
    }
}

pub fn memory(round: &mut Round) -> Finding<()> {
    let Round { stream, len, .. } = *round;
    let host = round.numbers(len);
    let cut = round.rng.usize(..len);
    let pattern = round.rng.u32(..);
    let mut pinned = stream.device().pinned(len)?;
    pinned.write()?.copy_from_slice(&host);
    // A kernel works on the host's memory in place.
    advance(stream.over(len), 1, &mut pinned)?;
    let mut x = round.poisoned(len)?;
    stream.copy(&pinned.view(cut..)?, &mut x.view_mut(..len - cut)?)?;
    stream.fill(&mut x.view_mut(len - cut..)?, pattern)?;
    expect("a copy and a fill", &x, |i| host.get(cut + i).map_or(pattern, |x| step(*x, 1)))?;
    drop(x);
    expect("memory that is used again", &stream.zeros::<u32>(len)?, |_| 0)
}

#[hip_kernel]
fn gather(at: &[u32], from: &[u32], to: &mut [u32]) {
    let i = gpu::index();
    if i < to.len() {
        to[i] = from[at[i] as usize];
    }
}

pub fn faults(round: &mut Round) -> Finding<()> {
    let Round { stream, len, .. } = *round;
    let host = round.numbers(len);
    let from = stream.upload(&host)?;
    let good = Vec::from_iter(host.iter().map(|x| x % len as u32));
    let culprit = round.rng.usize(..len);
    let mut bad = good.clone();
    bad[culprit] = round.rng.u32(len as u32..);
    let mut to = round.poisoned(len)?;
    gather(stream.over(len).block(64), &stream.upload(&bad)?, &from, &mut to)?;
    let error = to.to_vec().err().ok_or("an index that is out of bounds was not reported")?;
    let kind = FaultKind::IndexOutOfRange { index: bad[culprit].into(), len: len as u64 };
    let thread = error.fault().filter(|fault| fault.kind == kind).and_then(|fault| fault.thread);
    if thread.is_none_or(|thread| 64 * thread.block[0] as usize + thread.index[0] as usize != culprit) {
        return Err(format!("thread {culprit} read element {}, and the error was: {error}", bad[culprit]).into());
    }
    gather(stream.over(len), &stream.upload(&good)?, &from, &mut to)?;
    expect("a launch after a fault", &to, |i| host[good[i] as usize])
}

pub fn streams(round: &mut Round) -> Finding<()> {
    let device = round.stream.device();
    let len = round.len;
    let streams = [device.stream()?, device.stream()?, device.stream()?];
    let host = round.numbers(len);
    let steps = round.numbers(6);
    let mut x = round.stream.upload(&host)?;
    let mut y = round.poisoned(len)?;
    for by in &steps {
        advance(streams[round.rng.usize(..3)].over(len), *by, &mut x)?;
        streams[round.rng.usize(..3)].copy(&x, &mut y)?;
        std::mem::swap(&mut x, &mut y);
    }
    drop((streams, y));
    expect("steps on three streams", &x, |i| steps.iter().copied().fold(host[i], step))
}

pub fn graphs(round: &mut Round) -> Finding<()> {
    let Round { stream, len, .. } = *round;
    let other = stream.device().stream()?;
    let host = round.numbers(len);
    let mut x = stream.upload(&host)?;
    let mut y = round.poisoned(len)?;
    let graph = stream.capture(|stream| {
        advance(stream.over(len), 1, &mut x)?;
        stream.copy(&x, &mut y)?;
        advance(stream.over(len), 2, &mut y)?;
        stream.copy(&y, &mut x)
    })?;
    drop(y);
    stream.replay(&graph)?;
    advance(other.over(len), 3, &mut x)?;
    other.replay(&graph)?;
    stream.replay(&graph)?;
    expect("replays on two streams", &x, |i| [1, 2, 3, 1, 2, 1, 2].into_iter().fold(host[i], step))
}

/// The check is that the process then ends well.
pub fn leave_work(stream: &Stream) -> Finding {
    let stream = stream.device().stream()?;
    let mut x = stream.zeros(1024)?;
    (0..20).try_for_each(|by| advance(stream.over(x.len()), by, &mut x))?;
    // Their drop would wait.
    std::mem::forget((stream, x));
    Ok("the process ends with work in flight".into())
}
