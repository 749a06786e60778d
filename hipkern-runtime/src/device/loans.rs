//! The buffers whose addresses were last given out for work that hipkern does not see.
//!
//! Such work may compute any buffer that was lent for writing from any other, so faults flow between them all.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::{Arc, Mutex, Weak};

use smallvec::SmallVec;

use super::access::{Access, Mode, OwnedAccess};
use super::allocation::Allocation;
use crate::sync::lock;

/// More than the buffers of any one call.
const MOST: usize = 16;

#[derive(Default)]
pub(super) struct Loans(Mutex<VecDeque<Loan>>);

#[derive(PartialEq)]
struct Key(usize, Range<u64>, bool);

struct Loan(Key, Weak<Allocation>);

pub(super) type Lent = SmallVec<[OwnedAccess; 4]>;

impl Loans {
    /// Notes `access`, and gives the other loans.
    pub fn add(&self, access: Access) -> Lent {
        access.allocation.provenance.lend();
        let key = Key(Arc::as_ptr(access.allocation).addr(), access.range(), access.writes());
        lock(&self.0).retain(|loan| loan.0 != key);
        let others = self.all();
        let mut loans = lock(&self.0);
        loans.truncate(MOST - 1);
        loans.push_front(Loan(key, Arc::downgrade(access.allocation)));
        others
    }

    /// Dropping one of these may free it, and so wait for a stream. No lock may be held then.
    pub fn all(&self) -> Lent {
        let access = |Loan(Key(_, range, writes), allocation): &Loan| {
            let mode = if *writes { Mode::MayWrite } else { Mode::Read };
            Some(OwnedAccess { allocation: allocation.upgrade()?, range: range.clone(), mode })
        };
        lock(&self.0).iter().filter_map(access).collect()
    }

    pub fn clear(&self) {
        lock(&self.0).clear();
    }
}
