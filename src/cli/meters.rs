//! What a session shows on the terminal of how far its work has come.

use std::io;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use super::session::Session;
use super::{console, progress};
use crate::engine::{Engine, Pace};
use crate::record::Event;
use crate::support::lock;
use crate::text::show;

impl Session {
    /// A listener that only says what is being compiled.
    pub fn announcer(&self) -> impl FnMut(Event) -> io::Result<()> + Send + use<> {
        let quiet = self.quiet;
        move |event: Event| {
            if !quiet {
                console::announce(event);
            }
            Ok(())
        }
    }

    /// Does `work`, which makes a package's tests, and shows how far it has come.
    pub fn rebuild<R>(
        &self,
        engine: &mut Engine,
        work: impl FnOnce(
            &mut Engine,
            &mut (dyn FnMut(Event) -> io::Result<()> + Send),
        ) -> io::Result<R>,
    ) -> io::Result<R> {
        let quiet = self.quiet;
        let (mut announce, state) = (self.announcer(), Arc::new(Mutex::new((0.0, String::new()))));
        let result = work(engine, &mut |event: Event| {
            let Event::Progress { done, total } = event else { return announce(event) };
            *lock(&state) =
                (done as f64 / total as f64, format!("making tests: {done} of {total}"));
            if done == 1 && total > 1 && progress::is_wanted(quiet) {
                let state = state.clone();
                progress::show(move || lock(&state).clone());
            } else if done == total {
                progress::clear();
            }
            Ok(())
        });
        progress::clear();
        result
    }

    /// Shows how far the builds and runs of one package have come. It tells which events were its own.
    pub fn run_meter(&self) -> impl Fn(Event) -> bool + Send + use<> {
        let state = Arc::new(Mutex::new((0.0, String::new())));
        let is_shown = progress::is_wanted(self.quiet);
        if is_shown {
            let state = state.clone();
            progress::show(move || lock(&state).clone());
        }
        move |event: Event| {
            match event {
                Event::Compiling { program, .. } if is_shown => {
                    lock(&state).1 = format!("compiling {}", show::fit(program, 40))
                }
                Event::Progress { done, total } if is_shown => {
                    let share = done as f64 / total.max(1) as f64;
                    *lock(&state) = (share, format!("{done} of {total} runs"))
                }
                _ => {}
            }
            matches!(event, Event::Compiling { .. } | Event::Progress { .. })
        }
    }

    /// A built-in solver's time follows the bytes that it reads. A program's follows its tests.
    pub fn show_progress(&self, engine: &Engine, pace: Pace, solvers: usize) {
        if !progress::is_wanted(self.quiet) {
            return;
        }
        let Engine { context, package, tests_done } = engine;
        let sizes = package.files.inputs.iter().map(|input| input.source.size());
        let Some(total_bytes) = sizes.sum::<Option<u64>>() else { return };
        let (done, bytes) = (tests_done.clone(), context.reader.bytes_read.clone());
        let before = bytes.load(Relaxed);
        if pace == Pace::InProcess {
            return progress::show(move || {
                let share = (bytes.load(Relaxed) - before) as f64 / total_bytes.max(1) as f64;
                (share, show::count(done.load(Relaxed), "test"))
            });
        }
        let tests: u64 =
            package.tests(&context.reader, 512).map(|tests| tests.iter().len() as u64).sum();
        bytes.store(before, Relaxed);
        progress::show(move || {
            let done = done.load(Relaxed) as f64 / solvers as f64;
            let counts =
                format!("{} of {}", show::grouped(done as u64), show::count(tests, "test"));
            (done / tests.max(1) as f64, counts)
        });
    }
}
