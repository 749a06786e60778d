//! Small tools for sharing state between threads.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use once_cell::race::OnceBox;
use once_cell::sync::OnceCell;

use crate::error::{Result, cold};

/// Locks `mutex`. No state in this crate is left half-changed by a panic, so poison is ignored.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A map of a few entries that only grows. It has no lock, so a `fork` cannot leave it held.
pub struct GrowingMap<K, V>(OnceBox<Node<K, V>>);

type Node<K, V> = (K, V, GrowingMap<K, V>);

impl<K, V> Default for GrowingMap<K, V> {
    fn default() -> Self {
        Self::new()
    }
}

impl<K, V> GrowingMap<K, V> {
    /// An empty map.
    pub const fn new() -> Self {
        Self(OnceBox::new())
    }

    /// The entries, oldest first.
    #[inline]
    pub(crate) fn iter(&self) -> impl Iterator<Item = (&K, &V)> {
        std::iter::successors(self.0.get(), |node| node.2.0.get()).map(|node| (&node.0, &node.1))
    }

    #[inline]
    pub(crate) fn get(&self, key: &K) -> Option<&V>
    where
        K: PartialEq,
    {
        self.iter().find(|(other, _)| *other == key).map(|(_, value)| value)
    }

    /// The value of `key`, made by `make` if there is none. Of threads that race, one's value is kept.
    #[inline]
    pub(crate) fn get_or_insert(&self, key: &K, make: impl FnOnce() -> V) -> &V
    where
        K: PartialEq + Clone,
    {
        self.get(key).unwrap_or_else(|| cold(|| self.insert(key.clone(), make(), |other, _| other == key)))
    }

    /// Adds an entry, unless there is one that `serves` in its place, and gives the value of either.
    pub(crate) fn insert(&self, key: K, value: V, serves: impl Fn(&K, &V) -> bool) -> &V {
        let mut new = Some(Box::new((key, value, Self::new())));
        let mut rest = self;
        loop {
            new = new.and_then(|new| rest.0.set(new).err());
            let node = rest.0.get().expect("it was set, by this thread or another");
            if new.is_none() || serves(&node.0, &node.1) {
                return &node.1;
            }
            rest = &node.2;
        }
    }
}

/// Values that are made once and kept. Different keys are made in parallel; a failure is not kept.
pub(crate) struct Memo<K, V>(Mutex<HashMap<K, Arc<OnceCell<V>>>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Hash + Eq, V: Clone> Memo<K, V> {
    pub fn get_or_make(&self, key: K, make: impl FnOnce() -> Result<V>) -> Result<V> {
        self.cell(key).get_or_try_init(make).cloned()
    }

    /// Shares one call of `make` between the threads that ask meanwhile, and then forgets it. It also
    /// says whether the call was this thread's.
    pub fn share_in_flight(&self, key: K, make: impl FnOnce() -> V) -> (V, bool)
    where
        K: Clone,
    {
        let mut is_own = false;
        let cell = self.cell(key.clone());
        let value = cell.get_or_init(|| {
            let value = make();
            lock(&self.0).remove(&key);
            is_own = true;
            value
        });
        (value.clone(), is_own)
    }

    fn cell(&self, key: K) -> Arc<OnceCell<V>> {
        lock(&self.0).entry(key).or_default().clone()
    }
}
