//! Tidying up after Ctrl-C or SIGTERM, whatever the other threads are doing.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError, RwLock};

type Chores = BTreeMap<u64, Box<dyn FnOnce() + Send>>;

static CHORES: Mutex<Chores> = Mutex::new(BTreeMap::new());
/// Held for writing from an interrupt until exit, so that nothing new is made meanwhile.
static RUNNING: RwLock<()> = RwLock::new(());

fn chores() -> MutexGuard<'static, Chores> {
    CHORES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs every pending [`Cleanup`], newest first, and exits.
pub fn exit_tidily(code: i32) -> ! {
    let _stopped = RUNNING.write();
    let pending = std::mem::take(&mut *chores());
    pending.into_values().rev().for_each(|chore| chore());
    std::process::exit(code)
}

/// Never returns once an interrupt is being handled, so that its side effects go unreported.
pub fn checkpoint() {
    drop(RUNNING.read());
}

/// A chore that runs when this is dropped, or on an interrupt.
pub struct Cleanup(u64);

impl Cleanup {
    /// Makes something together with the chore that undoes it. No interrupt comes between the two.
    pub fn guard<T, C, E>(make: impl FnOnce() -> Result<(T, C), E>) -> Result<(T, Cleanup), E>
    where
        C: FnOnce() + Send + 'static,
    {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        let _running = RUNNING.read();
        let (made, chore) = make()?;
        let id = NEXT.fetch_add(1, Ordering::Relaxed);
        chores().insert(id, Box::new(chore));
        Ok((made, Cleanup(id)))
    }

    pub fn cancel(self) {
        chores().remove(&self.0);
    }
}

impl Drop for Cleanup {
    fn drop(&mut self) {
        let _running = RUNNING.read();
        let chore = chores().remove(&self.0);
        if let Some(chore) = chore {
            chore();
        }
    }
}
