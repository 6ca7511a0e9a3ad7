//! What a session shows on the terminal of how far its work has come.

use std::io;
use std::sync::atomic::Ordering::Relaxed;

use super::progress::Meter;
use super::session::Session;
use super::{console, progress};
use crate::engine::{Engine, Workload};
use crate::record::Event;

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
        let (mut announce, meter) = (self.announcer(), Meter::new(self.quiet));
        // The work has several stages, and each gets a bar of its own.
        let result = work(engine, &mut |event: Event| {
            let Event::Progress { done, total } = event else { return announce(event) };
            meter.set(done as f64 / total as f64, format_args!("making tests: {done} of {total}"));
            if done == 1 && total > 1 {
                meter.show();
            } else if done == total {
                progress::clear();
            }
            Ok(())
        });
        progress::clear();
        result
    }

    /// Shows a bar for the builds and runs of one package. The function that is returned updates it,
    /// and tells whether the event was one for the bar.
    pub fn run_meter(&self) -> impl Fn(Event) -> bool + Send + use<> {
        let meter = Meter::new(self.quiet);
        meter.show();
        move |event: Event| {
            match event {
                Event::Compiling { program, .. } => {
                    meter.set_message(format_args!("compiling {}", show::fit(program, 40)))
                }
                Event::Progress { done, total } => meter
                    .set(done as f64 / total.max(1) as f64, format_args!("{done} of {total} runs")),
                _ => return false,
            }
            true
        }
    }

    /// Shows a bar for the engine's tests.
    ///
    /// A built-in solver's time follows the bytes that it reads. A program's follows its tests.
    pub fn show_progress(&self, engine: &Engine, workload: Workload, solvers: usize) {
        if !progress::is_wanted(self.quiet) {
            return;
        }
        let Engine { context, package, tests_done } = engine;
        let sizes = package.files.inputs.iter().map(|input| input.source.size());
        let Some(total_bytes) = sizes.sum::<Option<u64>>() else { return };
        let (done, bytes) = (tests_done.clone(), context.reader.bytes_read.clone());
        let before = bytes.load(Relaxed);
        if workload == Workload::InProcess {
            return progress::show(move || {
                let share = (bytes.load(Relaxed) - before) as f64 / total_bytes.max(1) as f64;
                (share, show::count(done.load(Relaxed), "test"))
            });
        }
        let tests = package.count_tests(&context.reader) as u64;
        // Counting has read the tables, which is no part of the run.
        bytes.store(before, Relaxed);
        progress::show(move || {
            let done = done.load(Relaxed) as f64 / solvers as f64;
            let counts =
                format!("{} of {}", show::grouped(done as u64), show::count(tests, "test"));
            (done / tests.max(1) as f64, counts)
        });
    }
}
