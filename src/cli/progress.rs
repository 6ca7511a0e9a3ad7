//! The progress bar, on standard error.
//!
//! The cursor always rests at the start of the bar's line. At its end, where progress libraries
//! leave it, the terminal's echo of Ctrl-C would start a new line and strand the bar above it.

use std::io::{self, IsTerminal, Write};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use super::console;
use crate::support::interrupt::Cleanup;
use crate::support::lock;
use crate::text::show;

/// A run that is shorter than this shows no bar at all.
const TICK: Duration = Duration::from_millis(100);

static BAR: Mutex<Option<(Arc<Mutex<Bar>>, Cleanup)>> = Mutex::new(None);

#[derive(Default)]
struct Bar {
    /// What is on the screen.
    line: String,
    is_finished: bool,
}

impl Bar {
    fn draw(&self) {
        overwrite_line(&self.line);
    }

    fn erase(&self) {
        overwrite_line(&" ".repeat(show::width(&self.line)));
    }

    fn finish(&mut self) {
        self.erase();
        *self = Bar { line: String::new(), is_finished: true };
    }
}

fn overwrite_line(text: &str) {
    if !text.is_empty() {
        let _ = io::stderr().write_all(format!("\r{text}\r").as_bytes());
    }
}

pub fn is_wanted(quiet: bool) -> bool {
    !quiet && io::stderr().is_terminal()
}

/// Shows a bar until it is cleared. `look` tells the share that is done, and what to say beside it.
pub fn show(look: impl Fn() -> (f64, String) + Send + 'static) {
    let (bar, start) = (Arc::<Mutex<Bar>>::default(), Instant::now());
    let shown = Cleanup::guard(|| {
        let to_finish = bar.clone();
        io::Result::Ok((bar.clone(), move || lock(&to_finish).finish()))
    });
    *lock(&BAR) = shown.ok();
    // A run works as well without its bar.
    let _ = thread::Builder::new().spawn(move || {
        while let Some(width) = console::error_width() {
            thread::sleep(TICK);
            let (share, message) = look();
            let mut bar = lock(&bar);
            if bar.is_finished {
                return;
            }
            // Some terminals start a new line as soon as the last column is filled.
            bar.line = render(share, &message, start.elapsed(), width.saturating_sub(1).into());
            bar.draw();
        }
    });
}

/// A line of `width` columns.
fn render(share: f64, message: &str, elapsed: Duration, width: usize) -> String {
    let share = share.clamp(0.0, 1.0);
    let mut text = format!(" {message}");
    if share > 0.0 {
        let seconds = (elapsed.as_secs_f64() * (1.0 - share) / share).ceil() as u64;
        text += &match seconds {
            ..120 => format!(", ETA {seconds}s"),
            _ => format!(", ETA {}m", seconds / 60),
        };
    }
    let text = show::fit(&text, width);
    let length = width.saturating_sub(show::width(&text));
    let filled = (length as f64 * share) as usize;
    format!("{}{}{text}", "█".repeat(filled), "░".repeat(length - filled))
}

pub fn clear() {
    lock(&BAR).take();
}

/// Takes the bar off the screen while something else is written.
pub fn around<R>(write: impl FnOnce() -> R) -> R {
    let Some(bar) = lock(&BAR).as_ref().map(|(bar, _)| bar.clone()) else { return write() };
    let bar = lock(&bar);
    bar.erase();
    let written = write();
    bar.draw();
    written
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bar_takes_the_room_that_the_words_leave() {
        let line = |share| render(share, "tests", Duration::from_secs(3), 22);
        assert_eq!(line(0.25), "██░░░░░░ tests, ETA 9s");
        assert_eq!(line(0.0), "░░░░░░░░░░░░░░░░ tests");
    }
}
