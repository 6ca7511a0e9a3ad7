//! Tidying up after Ctrl-C or SIGTERM, whatever the other threads are doing.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, RwLock};
use std::thread;
use std::time::Duration;

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

const EXIT_CODE: i32 = 130;

type Chores = BTreeMap<u64, Box<dyn FnOnce() + Send>>;

static CHORES: Mutex<Chores> = Mutex::new(BTreeMap::new());
/// Held for writing from an interrupt until exit, so that nothing new is made meanwhile.
static RUNNING: RwLock<()> = RwLock::new(());

/// Whether there has been nothing to tidy yet, so that a signal may end the process at once.
static SPOTLESS: OnceLock<Arc<AtomicBool>> = OnceLock::new();

static RAISED: OnceLock<Arc<AtomicBool>> = OnceLock::new();

/// A flag that Ctrl-C and SIGTERM raise, in place of ending the process.
pub fn raised_by_signals() -> Arc<AtomicBool> {
    let raised = Arc::<AtomicBool>::default();
    // Without a handler a signal still ends the run safely, only less tidily.
    let _ = [SIGINT, SIGTERM].map(|signal| flag::register(signal, raised.clone()));
    raised
}

/// Makes Ctrl-C and SIGTERM end the process with [`exit_tidily`].
pub fn handle_signals() {
    let spotless = SPOTLESS.get_or_init(|| Arc::new(AtomicBool::new(true)));
    let _ = [SIGINT, SIGTERM]
        .map(|signal| flag::register_conditional_shutdown(signal, EXIT_CODE, spotless.clone()));
}

/// Starts the thread that tidies up. A short run without chores is spared its cost.
fn watch_signals() {
    if SPOTLESS.get().is_some_and(|spotless| spotless.load(Ordering::Relaxed)) {
        static WATCHER: std::sync::Once = std::sync::Once::new();
        WATCHER.call_once(|| {
            RAISED.get_or_init(raised_by_signals);
            let watcher = thread::Builder::new().spawn(|| {
                loop {
                    thread::sleep(Duration::from_millis(20));
                    exit_if_interrupted();
                }
            });
            SPOTLESS.get().inspect(|spotless| spotless.store(watcher.is_err(), Ordering::SeqCst));
        });
    }
}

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

/// Called before telling or committing anything, so that an interrupt's side effects are neither.
pub fn exit_if_interrupted() {
    if RAISED.get().is_some_and(|raised| raised.load(Ordering::Relaxed)) {
        exit_tidily(EXIT_CODE);
    }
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
        watch_signals();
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
