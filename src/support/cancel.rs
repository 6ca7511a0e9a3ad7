//! Asking work on other threads to stop.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use super::lock;

/// The error of work that was given up because it was asked to stop.
#[derive(Debug, thiserror::Error)]
#[error("the run was stopped")]
pub struct Cancelled;

impl Cancelled {
    /// Whether `error` stands for a cancellation.
    pub fn caused(error: &io::Error) -> bool {
        error.get_ref().is_some_and(|cause| cause.is::<Cancelled>())
    }
}

impl From<Cancelled> for io::Error {
    fn from(cancelled: Cancelled) -> io::Error {
        io::Error::other(cancelled)
    }
}

/// A flag that all its clones share. It is raised once, and stays raised.
#[derive(Clone, Default)]
pub struct Cancellation(Arc<Shared>);

#[derive(Default)]
struct Shared {
    raised: AtomicBool,
    hooks: Mutex<Vec<Box<dyn FnOnce() + Send>>>,
}

impl Cancellation {
    pub fn cancel(&self) {
        self.0.raised.store(true, SeqCst);
        let hooks = std::mem::take(&mut *lock(&self.0.hooks));
        hooks.into_iter().for_each(|hook| hook());
    }

    #[inline]
    pub fn is_cancelled(&self) -> bool {
        self.0.raised.load(SeqCst)
    }

    pub fn check(&self) -> Result<(), Cancelled> {
        if self.is_cancelled() { Err(Cancelled) } else { Ok(()) }
    }

    /// Calls `hook` at the next `cancel`, to wake work that is blocked and cannot poll the flag.
    pub fn on_cancel(&self, hook: impl FnOnce() + Send + 'static) {
        lock(&self.0.hooks).push(Box::new(hook));
    }
}
