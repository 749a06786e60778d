//! Which memory a launch may touch, and the areas that watch it.

use std::cell::UnsafeCell;
use std::collections::BTreeMap;
use std::ops::Range;
use std::ptr::null_mut;

use super::Checker;
use super::abi::Area;
use super::layout::Layout;
use super::shadow::{Marks, SpareMarks};
use crate::error::{Memory, MemoryKind};
use crate::runtime::Part;
use crate::sync::lock;

/// Notes an allocation of the CPU device, or with `None` its end.
pub(in crate::driver::cpu) fn note_buffer(address: u64, bytes: Option<u64>) {
    match bytes {
        Some(bytes) => lock(&Checker::get().buffers).insert(address, bytes),
        None => lock(&Checker::get().buffers).remove(&address),
    };
}

/// What one launch can reach.
pub(super) struct Reach<'a> {
    pub layout: &'a Layout,
    pub dynamic_shared: u64,
    /// Every word of its arguments, any of which may be a pointer.
    pub words: &'a [u64],
}

type Object<'a> = (Range<u64>, MemoryKind, Option<&'a str>);

impl Reach<'_> {
    /// The program's own memory, and the buffers on either side of `address`.
    fn objects(&self, address: u64, anchor: u64) -> Vec<Object<'_>> {
        let shared = self.layout.shared.iter().map(|(offset, size, name)| {
            let start = anchor.wrapping_add(*offset);
            (start..start + size.unwrap_or(self.dynamic_shared), MemoryKind::Shared, name.as_deref())
        });
        let variables = self.layout.variables.iter();
        let variables = variables.map(|(range, name)| (range.clone(), MemoryKind::Variable, name.as_deref()));
        let buffers = lock(&Checker::get().buffers);
        let near = [buffers.range(..=address).next_back(), buffers.range(address..).next()].into_iter().flatten();
        let near = near.map(|(start, bytes)| (*start..start + bytes, MemoryKind::Buffer, None));
        shared.chain(variables).chain(near).collect()
    }

    /// The memory around an access, and its kind if it is to be watched.
    fn extent(&self, address: u64, bytes: u64, anchor: u64) -> Option<(Range<u64>, Option<MemoryKind>)> {
        let end = address.checked_add(bytes)?;
        let holds = |range: &Range<u64>| range.start <= address && end <= range.end;
        if self.layout.guards.contains(&address.wrapping_sub(anchor)) {
            return Some((address..end, None));
        }
        let objects = self.objects(address, anchor);
        if let Some((range, kind, _)) = objects.iter().find(|(range, ..)| holds(range)) {
            let constant = self.layout.constants.iter().any(holds);
            return Some((range.clone(), Some(*kind).filter(|_| !constant)));
        }
        let constant = self.layout.constants.iter().find(|range| holds(range)).cloned();
        constant.or_else(|| self.foreign(address, &objects).filter(holds)).map(|range| (range, None))
    }

    /// Memory that hipkern did not allocate has no known end. It is taken to run from an argument
    /// that points to it up to the next thing that is known, and for 4 GiB at most.
    fn foreign(&self, address: u64, objects: &[Object]) -> Option<Range<u64>> {
        let start = *self.words.iter().filter(|word| (1 << 16..=address).contains(word)).max()?;
        let later = objects.iter().filter(|(range, ..)| range.end >= start).map(|(range, ..)| range.start);
        Some(start..later.fold(start.saturating_add(4 << 30), u64::min))
    }

    /// What `address` is in or near. A buffer that the launch was given wins over one that it was not.
    pub fn describe(&self, address: u64, anchor: u64) -> Option<Memory> {
        let mut objects = self.objects(address, anchor);
        let is_given = |range: &Range<u64>| self.words.iter().any(|word| (range.start..=range.end).contains(word));
        objects.retain(|(range, kind, _)| *kind != MemoryKind::Buffer || range.contains(&address) || is_given(range));
        let distance = |range: &Range<u64>| {
            range.start.saturating_sub(address).max(address.saturating_add(1).saturating_sub(range.end))
        };
        let (range, kind, name) = objects.into_iter().min_by_key(|(range, ..)| distance(range))?;
        let (bytes, offset) = (range.end - range.start, address.wrapping_sub(range.start) as i64);
        (distance(&range) < 1 << 20).then(|| Memory { kind, name: name.map(String::from), bytes, offset })
    }
}

type Pinned = Box<UnsafeCell<Area>>;

/// The areas of one launch. The hooks hold pointers to them, so none moves or goes before it ends.
pub(super) struct Areas {
    pub spare: SpareMarks,
    /// By start and size.
    live: BTreeMap<(u64, u64), (Pinned, Option<Marks>)>,
    freed: Vec<Pinned>,
    /// Whether some memory went unwatched, for want of room for its marks.
    pub exhausted: bool,
}

// SAFETY: the pointers in an area lead to its own marks.
unsafe impl Send for Areas {}

impl Areas {
    pub fn new() -> Self {
        Self { spare: SpareMarks::take(), live: BTreeMap::new(), freed: Vec::new(), exhausted: false }
    }

    /// # Safety
    ///
    /// No hook is using an area.
    pub unsafe fn find(&mut self, reach: &Reach, address: u64, bytes: u64, shift: u32, anchor: u64) -> *mut Area {
        let Some((range, kind)) = reach.extent(address, bytes, anchor) else { return null_mut() };
        let (start, bytes, shared) = (range.start, range.end - range.start, (kind == Some(MemoryKind::Shared)).into());
        let new = Area { start, bytes, tables: [null_mut(); 3], shift: 0, shared, written: 0 };
        let (cell, marks) = self.live.entry((start, bytes)).or_insert_with(|| (Box::new(new.into()), None));
        // SAFETY: the caller's duty.
        let area = unsafe { &mut *cell.get() };
        let shift = shift.min(start.trailing_zeros());
        if kind.is_some() && (marks.is_none() || shift < area.shift) {
            // SAFETY: `marks` still owns the old tables.
            *marks = unsafe { self.spare.divide(area, shift) };
            if marks.is_none() {
                (area.tables, area.shift, self.exhausted) = ([null_mut(); 3], 0, true);
            }
        }
        cell.get()
    }

    /// Forgets the memory at `address`, which a kernel has freed.
    ///
    /// # Safety
    ///
    /// No hook is using an area.
    pub unsafe fn forget(&mut self, address: u64) {
        let key = self.live.range((address, 0)..=(address, u64::MAX)).next().map(|(key, _)| *key);
        if let Some((area, _)) = key.and_then(|key| self.live.remove(&key)) {
            // SAFETY: the caller's duty. An empty area holds no access, so its tables are not used again.
            unsafe { (*area.get()).bytes = 0 };
            self.freed.push(area);
        }
    }

    /// Leaves the marks to the next launch. None is of a round after `last_round`.
    pub fn finish(self, last_round: u32) {
        SpareMarks::leave(self.live.into_values().filter_map(|(_, marks)| marks).collect(), last_round);
    }
}
