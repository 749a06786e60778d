//! Freed blocks of device memory, kept for the next allocation. This is only the bookkeeping.

use std::collections::BTreeMap;

use crate::driver::Handle;

/// The size of the block that holds `bytes`. It wastes at most an eighth, and at most 2 MiB.
pub(super) fn block_size(bytes: usize) -> usize {
    let unit = (1 << bytes.max(1).ilog2().saturating_sub(3)).clamp(256, 2 << 20);
    bytes.checked_next_multiple_of(unit).unwrap_or(bytes)
}

/// Whose work may still be using a block.
#[derive(Clone, Copy, Debug, PartialEq)]
enum User {
    Nobody,
    Stream(Handle),
    /// A stream that could not be waited for, and is gone.
    Unknown,
}

#[derive(Default)]
pub(super) struct Kept {
    /// The addresses of the blocks of each size, oldest first.
    blocks: BTreeMap<usize, Vec<(u64, User)>>,
    bytes: usize,
    /// The streams that may be asked whether they are idle. That would spoil a capture on a borrowed one.
    own_streams: Vec<Handle>,
}

impl Kept {
    pub fn add_stream(&mut self, stream: Handle) {
        self.own_streams.push(stream);
    }

    /// A later stream may get the same handle, and must not take this one's blocks for its own.
    pub fn remove_stream(&mut self, stream: Handle, has_ended: bool) {
        self.own_streams.retain(|other| *other != stream);
        self.replace(stream, if has_ended { User::Nobody } else { User::Unknown });
    }

    /// `to` waits for the work now on `from`.
    pub fn hand_over(&mut self, from: Handle, to: Handle) {
        self.replace(from, User::Stream(to));
    }

    fn replace(&mut self, stream: Handle, new: User) {
        let users = self.blocks.values_mut().flatten().map(|(_, user)| user);
        users.filter(|user| **user == User::Stream(stream)).for_each(|user| *user = new);
    }

    /// Keeps a block that the work now on `stream` may be using.
    pub fn put(&mut self, address: u64, size: usize, stream: Handle) {
        self.blocks.entry(size).or_default().push((address, User::Stream(stream)));
        self.bytes += size;
    }

    /// A block that work put on `stream` from now on may use. It makes no stream wait for another.
    pub fn take(&mut self, size: usize, stream: Handle, mut is_idle: impl FnMut(Handle) -> bool) -> Option<u64> {
        let blocks = self.blocks.get_mut(&size)?;
        let used_by = |wanted: User| blocks.iter().rposition(|(_, user)| *user == wanted);
        let index = blocks.iter().rposition(|(_, user)| [User::Stream(stream), User::Nobody].contains(user));
        let of_idle = |other: &Handle| used_by(User::Stream(*other)).filter(|_| is_idle(*other));
        let (address, _) = blocks.remove(index.or_else(|| self.own_streams.iter().find_map(of_idle))?);
        if blocks.is_empty() {
            self.blocks.remove(&size);
        }
        self.bytes -= size;
        Some(address)
    }

    /// Gives up the largest blocks, until at most `bytes` are kept. They may still be in use.
    pub fn excess(&mut self, bytes: usize) -> Vec<u64> {
        let mut addresses = Vec::new();
        while self.bytes > bytes
            && let Some(mut largest) = self.blocks.last_entry()
        {
            self.bytes -= largest.key();
            addresses.extend(largest.get_mut().pop().map(|(address, _)| address));
            if largest.get().is_empty() {
                largest.remove();
            }
        }
        addresses
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stream(number: usize) -> Handle {
        Handle(std::ptr::without_provenance_mut(number))
    }

    #[test]
    fn a_block_holds_its_bytes_and_little_more() {
        for bytes in (0..50).flat_map(|power| [-1, 0, 1].map(|by| ((1i64 << power) + by).max(1) as usize)) {
            assert!((bytes..=bytes + (bytes / 8).clamp(255, 2 << 20)).contains(&block_size(bytes)), "{bytes}");
        }
        assert_eq!(block_size(usize::MAX), usize::MAX);
    }

    #[test]
    fn a_block_goes_to_another_stream_only_once_its_own_has_ended() {
        let (mut kept, [own, borrowed, other]) = (Kept::default(), [1, 2, 3].map(stream));
        kept.add_stream(own);
        kept.put(100, 256, own);
        kept.put(200, 256, borrowed);
        assert_eq!(kept.take(256, other, |_| false), None);
        assert_eq!(kept.take(512, own, |_| true), None);
        assert_eq!(kept.take(256, other, |_| true), Some(100));
        assert_eq!(kept.take(256, other, |_| true), None, "a borrowed stream is never asked");
        kept.hand_over(borrowed, own);
        assert_eq!(kept.take(256, borrowed, |_| false), None, "its handle may be another stream's now");
        assert_eq!(kept.take(256, own, |_| false), Some(200));

        for (has_ended, expected) in [(true, Some(300)), (false, None)] {
            kept.put(300, 256, own);
            kept.remove_stream(own, has_ended);
            assert_eq!(kept.take(256, own, |_| true), expected);
        }
    }

    #[test]
    fn the_largest_blocks_are_given_up_first() {
        let mut kept = Kept::default();
        [(1, 256), (2, 1024), (3, 512)].into_iter().for_each(|(address, size)| kept.put(address, size, stream(1)));
        assert_eq!([kept.excess(2000), kept.excess(768), kept.excess(0)], [vec![], vec![2], vec![3, 1]]);
    }
}
