//! Shuffles and votes among the lanes of one wave.
//!
//! A GPU knows which lanes are in step. Here they run one by one, so once all have stopped, those
//! that wait for the same thing form a group, and the group that has come least far goes first.

use std::cmp::Ordering;

use super::abi::{Request, WaitKind};
use crate::target::cpu::{PATH_BYTES, STACK_REGION_BYTES};

/// A loop or a call that a lane is in. Mirrors what `hipkern_step` of `compile/cpu/steps.rs` writes.
#[repr(C)]
pub(super) struct Step {
    _level: u32,
    place: u32,
    round: u64,
}

/// The path of the thread that waits on the stack in `region`.
///
/// # Safety
///
/// The thread's code must record paths, and it must not go on while the result is in use.
pub(super) unsafe fn path<'a>(region: usize) -> &'a [Step] {
    let head = (region + STACK_REGION_BYTES - PATH_BYTES) as *const Step;
    // SAFETY: the caller's duties. The head holds the size of the steps behind it, which fit the region.
    unsafe { std::slice::from_raw_parts(head.add(1), ((*head).round as usize).min(PATH_BYTES - 1) / size_of::<Step>()) }
}

/// The lanes whose bits are set.
pub(super) fn lanes(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lane
    })
}

/// The group that goes on next, and each lane's answer. `None` stands for a lane that has ended.
///
/// `path_of` gives the path of a lane that waits. Where those are empty, its line has to do.
pub(super) fn resolve<'a>(wave: &[Option<Request>], path_of: impl Fn(usize) -> &'a [Step]) -> Option<(u64, [u64; 64])> {
    let request = |lane: usize| wave[lane].as_ref().expect("the masks hold only lanes that wait");
    let (mut named, mut active, mut paused) = (0u64, 0u64, 0u64);
    for (lane, request) in wave.iter().enumerate() {
        match request {
            Some(Request { kind: WaitKind::Shuffle | WaitKind::Ballot, mask: 0, .. }) => active |= 1 << lane,
            Some(Request { kind: WaitKind::Shuffle | WaitKind::Ballot, .. }) => named |= 1 << lane,
            Some(Request { kind: WaitKind::Pause, .. }) => paused |= 1 << lane,
            _ => {}
        }
    }
    let compare = |&a: &usize, &b: &usize| {
        let steps = |lane| path_of(lane).iter().map(|step| (step.place, step.round));
        let call = |lane| (request(lane).line, request(lane).kind as u32);
        steps(a).cmp(steps(b)).then_with(|| call(a).cmp(&call(b)))
    };

    // Named lanes go before active ones, whom they may yet join. A group is not whole while it names
    // a lane that waits somewhere else, and then goes only if nothing else can.
    let (mut rest, mut whole, mut broken) = (named, None, None);
    while let Some(first) = lanes(rest).next().filter(|_| whole.is_none()).map(request) {
        let group = select(rest, |lane| request(lane).kind == first.kind && request(lane).mask == first.mask);
        let is_whole = first.mask & (named | active | paused) & !group == 0;
        if is_whole { &mut whole } else { &mut broken }.get_or_insert(group);
        rest &= !group;
    }
    let in_step = || {
        let last = lanes(active).min_by(compare)?;
        let is_awaited = lanes(paused).any(|lane| compare(&lane, &last) == Ordering::Less);
        (!is_awaited).then(|| select(active, |lane| compare(&lane, &last) == Ordering::Equal))
    };
    let group = whole.or_else(in_step).or(broken.filter(|_| paused == 0))?;

    let mut answers = [select(group, |lane| request(lane).value != 0); 64];
    for lane in lanes(group).filter(|lane| request(*lane).kind == WaitKind::Shuffle) {
        let source = request(lane).source;
        let takes_part = group.checked_shr(source).is_some_and(|bits| bits & 1 == 1);
        // No vendor promises the zero, but their GPUs give it, and well-known reductions add it.
        answers[lane] = if takes_part { request(source as usize).value } else { 0 };
    }
    Some((group, answers))
}

fn select(among: u64, is_wanted: impl Fn(usize) -> bool) -> u64 {
    lanes(among).fold(0, |mask, lane| mask | u64::from(is_wanted(lane)) << lane)
}
