//! Shuffles and votes among the lanes of one wave.
//!
//! A GPU knows which lanes are on the same path. Here they run one by one, so once all have
//! stopped, those that wait for the same thing form a group, and the earliest group goes first.

use super::abi::{Request, WaitKind};

/// The lanes whose bits are set.
pub(super) fn lanes(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lane
    })
}

/// The group that goes on next, and each lane's answer. `None` stands for a lane that has ended.
pub(super) fn resolve(wave: &[Option<Request>]) -> Option<(u64, [u64; 64])> {
    let select = |wanted: &dyn Fn(&Request) -> bool| {
        wave.iter()
            .enumerate()
            .fold(0u64, |mask, (lane, request)| mask | u64::from(request.as_ref().is_some_and(wanted)) << lane)
    };
    let waiting = select(&|request| matches!(request.kind, WaitKind::Shuffle | WaitKind::Ballot));
    let (mut rest, mut best) = (waiting, None);
    while let Some(first) = lanes(rest).next().and_then(|lane| wave[lane]) {
        let group = select(&|other| {
            other.kind == first.kind && other.mask == first.mask && (first.mask != 0 || other.line == first.line)
        });
        // A group is not whole while it names, or reads, a lane that waits somewhere else.
        let reads = lanes(group).filter_map(|lane| wave[lane]).filter(|request| request.kind == WaitKind::Shuffle);
        let needs = reads.fold(first.mask, |needs, request| needs | 1u64.wrapping_shl(request.source));
        // Named lanes go before active ones, whom they may yet join.
        let rank = (needs & waiting & !group != 0, first.mask == 0, first.line, group);
        best = Some(best.map_or(rank, |best| rank.min(best)));
        rest &= !group;
    }

    let (.., group) = best?;
    let votes = group & select(&|request| request.value != 0);
    let mut answers = [votes; 64];
    for (lane, request) in lanes(group).filter_map(|lane| Some((lane, wave[lane]?))) {
        if request.kind == WaitKind::Shuffle {
            let source =
                wave.get(request.source as usize).copied().flatten().filter(|_| group >> request.source & 1 == 1);
            answers[lane] = source.unwrap_or(request).value;
        }
    }
    Some((group, answers))
}
