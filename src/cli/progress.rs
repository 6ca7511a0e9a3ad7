//! The progress bar, on standard error.

use std::io::{self, IsTerminal};
use std::sync::Mutex;
use std::thread;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use crate::support::interrupt::Cleanup;
use crate::support::lock;

const STEPS: u64 = 1000;
/// A run that is shorter than this shows no bar at all.
const TICK: Duration = Duration::from_millis(100);

static BAR: Mutex<Option<(ProgressBar, Cleanup)>> = Mutex::new(None);

pub fn is_wanted(quiet: bool) -> bool {
    !quiet && io::stderr().is_terminal()
}

/// Shows a bar until it is cleared. `look` tells the share that is done, and what to say beside it.
pub fn show(look: impl Fn() -> (f64, String) + Send + 'static) {
    let style = ProgressStyle::with_template("{wide_bar} {msg}, ETA {eta}").expect("it is valid");
    let bar = ProgressBar::new(STEPS).with_style(style);
    let shown = Cleanup::guard(|| {
        let to_clear = bar.clone();
        io::Result::Ok((bar.clone(), move || to_clear.finish_and_clear()))
    });
    *lock(&BAR) = shown.ok();
    // A run works as well without its bar.
    let _ = thread::Builder::new().spawn(move || {
        loop {
            thread::sleep(TICK);
            let (share, message) = look();
            let _nothing_else_is_written = lock(&BAR);
            if bar.is_finished() {
                return;
            }
            bar.set_message(message);
            bar.set_position((share * STEPS as f64) as u64);
        }
    });
}

pub fn clear() {
    lock(&BAR).take();
}

/// Takes the bar off the screen while something else is written.
pub fn around<R>(write: impl FnOnce() -> R) -> R {
    match &*lock(&BAR) {
        Some((bar, _)) if !bar.message().is_empty() => bar.suspend(write),
        _ => write(),
    }
}
