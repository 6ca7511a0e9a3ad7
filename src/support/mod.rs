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

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Locks `mutex`, even after a panic on another thread, so that tidying up still works.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
