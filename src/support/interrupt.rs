//! What Ctrl-C, SIGTERM and SIGHUP do, whatever the other threads are doing.
//!
//! A signal ends the process at once, after running every pending [`Cleanup`]. A run that has
//! results to keep asks to [`wind_down`] instead, and only a second signal ends it at once.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, Mutex, OnceLock, RwLock};
use std::thread;
use std::time::{Duration, Instant};

use super::cancel::{Cancellation, Cancelled};
use super::lock;

pub const EXIT_CODE: i32 = 130;
const POLL: Duration = Duration::from_millis(20);
/// `timeout` and a closing terminal send their one signal twice.
const SAME_SIGNAL: Duration = Duration::from_millis(300);

static CLEANUPS: Mutex<BTreeMap<u64, Box<dyn FnOnce() + Send>>> = Mutex::new(BTreeMap::new());
/// Held for writing from the start of an exit, so that nothing new is made meanwhile.
static RUNNING: RwLock<()> = RwLock::new(());
/// Set while there is nothing to tidy, so that the signal handler itself may end the process.
static EXIT_IN_HANDLER: OnceLock<Arc<AtomicBool>> = OnceLock::new();
static RAISED: OnceLock<Arc<AtomicBool>> = OnceLock::new();
static WINDING_DOWN: OnceLock<Cancellation> = OnceLock::new();

/// A flag that the signals raise, in place of ending the process.
pub fn raised_by_signals() -> Arc<AtomicBool> {
    let raised = Arc::<AtomicBool>::default();
    system::raise_on_signals(&raised);
    raised
}

/// Takes over the signals. The library leaves them to the program that uses it.
pub fn handle_signals() {
    let exit_in_handler = EXIT_IN_HANDLER.get_or_init(|| Arc::new(AtomicBool::new(true)));
    system::exit_on_signals_while(exit_in_handler);
}

/// From now on, the first signal only cancels `run`.
pub fn wind_down(run: &Cancellation) {
    WINDING_DOWN.get_or_init(|| run.clone());
    watch_signals();
}

pub fn is_interrupted() -> bool {
    RAISED.get().is_some_and(|raised| raised.load(SeqCst))
}

/// Whether `signal` is one of those that stop a run.
pub fn is_stop_signal(signal: i32) -> bool {
    system::SIGNALS.contains(&signal)
}

/// Fails if a signal has come, or comes within `patience`, for a run that winds down.
pub fn check(patience: Duration) -> Result<(), Cancelled> {
    let Some(run) = WINDING_DOWN.get() else { return Ok(()) };
    let start = Instant::now();
    while !is_interrupted() {
        if run.is_cancelled() || start.elapsed() >= patience {
            return Ok(());
        }
        thread::sleep(POLL);
    }
    // The thread that acts on signals may not have woken yet.
    run.cancel();
    Err(Cancelled)
}

/// Starts the thread that acts on signals. A short run with nothing to tidy is spared its cost.
fn watch_signals() {
    let Some(exit_in_handler) = EXIT_IN_HANDLER.get() else { return };
    RAISED.get_or_init(|| {
        let (raised, again) = (raised_by_signals(), raised_by_signals());
        let watcher = thread::Builder::new().spawn(move || {
            let await_signal = || {
                while !again.load(SeqCst) {
                    thread::sleep(POLL);
                }
            };
            await_signal();
            if let Some(run) = WINDING_DOWN.get() {
                run.cancel();
                thread::sleep(SAME_SIGNAL);
                again.store(false, SeqCst);
                await_signal();
            }
            exit_tidily(EXIT_CODE)
        });
        exit_in_handler.store(watcher.is_err(), SeqCst);
        raised
    });
}

/// Runs every pending [`Cleanup`], newest first, and exits.
pub fn exit_tidily(code: i32) -> ! {
    let _stopped = RUNNING.write();
    let pending = std::mem::take(&mut *lock(&CLEANUPS));
    pending.into_values().rev().for_each(|cleanup| cleanup());
    std::process::exit(code)
}

/// Something to undo when this is dropped, or on an exit.
pub struct Cleanup(u64);

impl Cleanup {
    /// Makes something together with what undoes it. No exit comes between the two.
    pub fn guard<T, C, E>(make: impl FnOnce() -> Result<(T, C), E>) -> Result<(T, Cleanup), E>
    where
        C: FnOnce() + Send + 'static,
    {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        watch_signals();
        let _running = RUNNING.read();
        let (made, undo) = make()?;
        let id = NEXT.fetch_add(1, SeqCst);
        lock(&CLEANUPS).insert(id, Box::new(undo));
        Ok((made, Cleanup(id)))
    }

    /// Keeps what was made.
    pub fn cancel(self) {
        lock(&CLEANUPS).remove(&self.0);
    }
}

impl Drop for Cleanup {
    fn drop(&mut self) {
        let _running = RUNNING.read();
        let undo = lock(&CLEANUPS).remove(&self.0);
        if let Some(undo) = undo {
            undo();
        }
    }
}

/// Where a handler cannot be set, a signal still ends the run safely, only less tidily.
#[cfg(unix)]
mod system {
    use std::sync::Arc;
    use std::sync::atomic::AtomicBool;

    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
    use signal_hook::flag;

    pub const SIGNALS: [i32; 3] = [SIGINT, SIGTERM, SIGHUP];

    pub fn raise_on_signals(raised: &Arc<AtomicBool>) {
        for signal in signals() {
            let _ = flag::register(signal, raised.clone());
        }
    }

    pub fn exit_on_signals_while(condition: &Arc<AtomicBool>) {
        for signal in signals() {
            let _ =
                flag::register_conditional_shutdown(signal, super::EXIT_CODE, condition.clone());
        }
    }

    /// The signals to handle. Under `nohup`, SIGHUP is meant to stay ignored.
    fn signals() -> impl Iterator<Item = i32> {
        SIGNALS.into_iter().filter(|&signal| signal != SIGHUP || !is_ignored(signal))
    }

    fn is_ignored(signal: i32) -> bool {
        // SAFETY: sigaction is plain data, and with a null new action the call only reads the old one.
        // signal-hook has no way to ask.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal, std::ptr::null(), &mut action);
            action.sa_sigaction == libc::SIG_IGN
        }
    }
}

/// The console's own events. signal-hook would miss Ctrl-Break, and its handler crashes under Wine.
#[cfg(windows)]
mod system {
    use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
    use std::sync::{Arc, Mutex, Once, OnceLock};

    use windows_sys::Win32::System::Console::SetConsoleCtrlHandler;

    use crate::support::lock;

    /// No program is ended by a signal here.
    pub const SIGNALS: [i32; 0] = [];

    static FLAGS: Mutex<Vec<Arc<AtomicBool>>> = Mutex::new(Vec::new());
    static EXITS: OnceLock<Arc<AtomicBool>> = OnceLock::new();

    pub fn raise_on_signals(raised: &Arc<AtomicBool>) {
        lock(&FLAGS).push(raised.clone());
        set_handler();
    }

    pub fn exit_on_signals_while(condition: &Arc<AtomicBool>) {
        EXITS.get_or_init(|| condition.clone());
        set_handler();
    }

    fn set_handler() {
        static ONCE: Once = Once::new();
        // SAFETY: `handle` lasts as long as the process, and may run on any thread.
        ONCE.call_once(|| _ = unsafe { SetConsoleCtrlHandler(Some(handle), 1) });
    }

    /// It gets a thread of its own, and so may take locks. 1 says that the event is dealt with.
    extern "system" fn handle(_event: u32) -> i32 {
        if EXITS.get().is_some_and(|exits| exits.load(SeqCst)) {
            std::process::exit(super::EXIT_CODE);
        }
        lock(&FLAGS).iter().for_each(|flag| flag.store(true, SeqCst));
        1
    }
}
