//! Small tools for sharing state between threads.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use once_cell::sync::OnceCell;

use crate::error::{Result, cold};

/// Locks `mutex`. No state in this crate is left half-changed by a panic, so poison is ignored.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A map of a few entries that only grows, and is read without locks or allocation.
pub struct GrowingMap<K, V>(OnceCell<Box<Node<K, V>>>);

type Node<K, V> = (K, V, GrowingMap<K, V>);

impl<K, V> Default for GrowingMap<K, V> {
    fn default() -> Self {
        Self::new()
    }
}

impl<K, V> GrowingMap<K, V> {
    /// An empty map.
    pub const fn new() -> Self {
        Self(OnceCell::new())
    }

    /// The value of `key`, made by `make` if there is none.
    #[inline]
    pub(crate) fn get_or_insert(&self, key: &K, make: impl Fn() -> V) -> &V
    where
        K: PartialEq + Clone,
    {
        let mut rest = self;
        loop {
            let insert = || rest.0.get_or_init(|| Box::new((key.clone(), make(), Self::new())));
            let node = rest.0.get().unwrap_or_else(|| cold(insert));
            if node.0 == *key {
                return &node.1;
            }
            rest = &node.2;
        }
    }
}

/// Values that are made once and kept. Different keys are made in parallel; a failure is not kept.
pub(crate) struct Memo<K, V>(Mutex<Option<HashMap<K, Arc<OnceCell<V>>>>>);

impl<K: Hash + Eq, V: Clone> Memo<K, V> {
    pub const fn new() -> Self {
        Self(Mutex::new(None))
    }

    pub fn get_or_make(&self, key: K, make: impl FnOnce() -> Result<V>) -> Result<V> {
        self.cell(key).get_or_try_init(make).cloned()
    }

    /// Shares one call of `make` between the threads that ask meanwhile, and then forgets it.
    pub fn share_in_flight(&self, key: K, make: impl FnOnce() -> V) -> V
    where
        K: Clone,
    {
        let cell = self.cell(key.clone());
        let value = cell.get_or_init(|| {
            let value = make();
            lock(&self.0).get_or_insert_default().remove(&key);
            value
        });
        value.clone()
    }

    fn cell(&self, key: K) -> Arc<OnceCell<V>> {
        lock(&self.0).get_or_insert_default().entry(key).or_default().clone()
    }
}
