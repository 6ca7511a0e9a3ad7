//! The progress bar, on standard error.

use std::fmt;
use std::io::{self, IsTerminal, Write};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle, TermLike};

use super::console;
use crate::support::interrupt::Cleanup;
use crate::support::lock;

const STEPS: u64 = 1000;
/// A run that is shorter than this shows no bar at all.
const TICK: Duration = Duration::from_millis(100);

static BAR: Mutex<Option<(ProgressBar, Cleanup)>> = Mutex::new(None);

pub fn is_wanted(quiet: bool) -> bool {
    !quiet && io::stderr().is_terminal()
}

/// Shows a bar until it is cleared. `poll` gives the share that is done, and what to say beside it.
pub fn show(poll: impl Fn() -> (f64, String) + Send + 'static) {
    let style = ProgressStyle::with_template("{wide_bar} {msg}, ETA {eta}").expect("it is valid");
    let bar =
        ProgressBar::with_draw_target(Some(STEPS), ProgressDrawTarget::term_like(Box::new(Line)))
            .with_style(style);
    let shown = Cleanup::guard(|| {
        let to_clear = bar.clone();
        io::Result::Ok((bar.clone(), move || to_clear.finish_and_clear()))
    });
    *lock(&BAR) = shown.ok();
    // A run works as well without its bar.
    let _ = thread::Builder::new().spawn(move || {
        loop {
            thread::sleep(TICK);
            let (share, message) = poll();
            let _nothing_else_is_written = lock(&BAR);
            if bar.is_finished() {
                return;
            }
            bar.set_message(message);
            bar.set_position((share * STEPS as f64) as u64);
        }
    });
}

/// A bar that is told how far the work has come, where [`show`] asks.
pub struct Meter {
    /// The share that is done, and the message. `None` if no bar is wanted.
    state: Option<Arc<Mutex<(f64, String)>>>,
}

impl Meter {
    pub fn new(quiet: bool) -> Meter {
        Meter { state: is_wanted(quiet).then(Arc::default) }
    }

    /// Shows the bar until it is cleared.
    pub fn show(&self) {
        if let Some(state) = self.state.clone() {
            show(move || lock(&state).clone());
        }
    }

    pub fn set(&self, share: f64, message: fmt::Arguments) {
        if let Some(state) = &self.state {
            *lock(state) = (share, message.to_string());
        }
    }

    pub fn set_message(&self, message: fmt::Arguments) {
        if let Some(state) = &self.state {
            lock(state).1 = message.to_string();
        }
    }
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

/// One line of the terminal, with room at its end for the echo of Ctrl-C. On a full line the echo
/// would wrap, and the bar would then stay on the line above when it is cleared.
#[derive(Debug)]
struct Line;

const ECHO: &str = "^C ";

impl TermLike for Line {
    fn width(&self) -> u16 {
        console::error_width().unwrap_or(0).saturating_sub(ECHO.len() as u16).max(1)
    }

    fn write_str(&self, text: &str) -> io::Result<()> {
        io::stderr().write_all(text.as_bytes())
    }

    fn write_line(&self, text: &str) -> io::Result<()> {
        self.write_str(&format!("{text}\n"))
    }

    fn clear_line(&self) -> io::Result<()> {
        self.write_str(&format!("\r{}\r", " ".repeat(usize::from(self.width()) + ECHO.len() - 1)))
    }

    fn flush(&self) -> io::Result<()> {
        Ok(())
    }

    fn move_cursor_up(&self, _lines: usize) -> io::Result<()> {
        Ok(())
    }

    fn move_cursor_down(&self, _lines: usize) -> io::Result<()> {
        Ok(())
    }

    fn move_cursor_right(&self, _columns: usize) -> io::Result<()> {
        Ok(())
    }

    fn move_cursor_left(&self, _columns: usize) -> io::Result<()> {
        Ok(())
    }
}
