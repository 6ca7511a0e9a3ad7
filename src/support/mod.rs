//! Plumbing that knows nothing of problems or runs.

pub mod cancel;
pub mod interrupt;
pub mod isa;
pub mod machine;
pub mod path;
pub mod pool;
pub mod rng;
pub mod slots;
pub mod stats;

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Locks `mutex`, even after a panic on another thread, so that tidying up still works.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The items that share a key, in the order in which each key first comes.
pub fn alike<K: Hash + Eq>(
    items: impl Iterator<Item = usize>,
    key: impl Fn(usize) -> K,
) -> Vec<Vec<usize>> {
    let (mut positions, mut sets) = (HashMap::new(), Vec::<Vec<usize>>::new());
    for item in items {
        let position = *positions.entry(key(item)).or_insert(sets.len());
        sets.resize_with(sets.len().max(position + 1), Vec::new);
        sets[position].push(item);
    }
    sets
}
