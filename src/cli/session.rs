//! What every batch command does before and after its own work.

use std::io;
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Instant, SystemTime};

use super::options::Batch;
use super::recorder::Recorder;
use super::{Outcome, progress};
use crate::engine::{Engine, Pace, finished};
use crate::judge::Verdict;
use crate::package::{Package, Rules, Search, is_stream, naming::Convention};
use crate::problem::registry::Problems;
use crate::record::{About, Share, Stop};
use crate::report::Report;
use crate::support::{interrupt, lock, machine};
use crate::text::hash::Hash;
use crate::text::show;

pub struct Session {
    /// Left to the end of the process, which frees it faster.
    pub engine: ManuallyDrop<Engine>,
    pub search: Search,
    pub recorder: Recorder,
    pub about: About,
    pub quiet: bool,
    start: Instant,
}

/// What a command needs beyond its options.
#[derive(Default)]
pub struct Needs<'a> {
    pub rules: Rules,
    pub expected_outputs: bool,
    /// Whether a file counts under each name that links give it.
    pub every_name: bool,
    pub hashes: bool,
    /// Another file that the run reads, and so no report may replace.
    pub also_reads: Option<&'a Path>,
}

impl Session {
    pub fn open(
        command: &str,
        paths: &[PathBuf],
        batch: Batch,
        problems: Problems,
        needs: Needs,
    ) -> anyhow::Result<Session> {
        let (started, start) = (SystemTime::now(), Instant::now());
        let Batch { reading, input_pattern, output_pattern, shard, fail_fast, reporting, general } =
            batch;
        let mut context = general.context(problems, reading.problem.as_deref())?;
        let reader = &mut context.reader;
        reader.encoding = reading.encoding;
        reader.hashing =
            needs.hashes || reporting.report.iter().any(|path| Report::is_saved_run(path));

        let search = Search {
            convention: Convention::custom(input_pattern, output_pattern)
                .map_err(anyhow::Error::msg)?,
            encoding: reader.encoding,
            columns: reader.problems.columns(),
            shard,
            paired: needs.expected_outputs,
            every_name: needs.every_name,
        };
        let files = search.run(paths)?;
        let sources = files.inputs.iter().chain(&files.others).flat_map(|input| input.sources());
        let read = sources.map(|source| &*source.path).chain(needs.also_reads);
        let mut recorder =
            Recorder::new(&reporting, reporting.replacing(), read, &reader.problems)?;
        recorder.fail_fast = fail_fast;

        let is_recorded = reader.hashing || recorder.has_reports();
        let about = About {
            tool_version: env!("CARGO_PKG_VERSION").into(),
            command: command.into(),
            label: reporting.label,
            started: humantime::format_rfc3339_millis(started).to_string(),
            cpu: if is_recorded { machine::cpu_name() } else { String::new() },
            isa: reader.isa.to_string(),
            files: files.inputs.len() as u64,
            passed_over: files.passed_over.len() as u64,
            notes: files.overlooked().notes(),
            shard: shard.map(|shard| Share {
                index: shard.index,
                count: shard.count,
                roster: Hash(files.roster),
            }),
            ..About::default()
        };
        // A read from a stream may wait for ever, and so could not wind down.
        if !paths.iter().any(|path| is_stream(path)) {
            interrupt::wind_down(&context.cancellation);
        }
        let engine = ManuallyDrop::new(Engine::new(context, Package { files, rules: needs.rules }));
        Ok(Session { engine, search, recorder, about, quiet: general.quiet, start })
    }

    /// A built-in solver's time follows the bytes that it reads. A program's follows its tests.
    pub fn show_progress(&self, pace: Pace, solvers: usize) {
        if !progress::is_wanted(self.quiet) {
            return;
        }
        let Engine { context, package, tests_done } = &*self.engine;
        let sizes = package.files.inputs.iter().map(|input| input.source.size());
        let Some(total_bytes) = sizes.sum::<Option<u64>>() else { return };
        let (done, bytes) = (tests_done.clone(), context.reader.bytes_read.clone());
        if pace == Pace::InProcess {
            return progress::show(move || {
                let share = bytes.load(Relaxed) as f64 / total_bytes.max(1) as f64;
                (share, show::count(done.load(Relaxed), "test"))
            });
        }
        let tests: u64 =
            package.tests(&context.reader, 512).map(|tests| tests.iter().len() as u64).sum();
        bytes.store(0, Relaxed);
        progress::show(move || {
            let done = done.load(Relaxed) as f64 / solvers as f64;
            let counts =
                format!("{} of {}", show::grouped(done as u64), show::count(tests, "test"));
            (done / tests.max(1) as f64, counts)
        });
    }

    /// Fills in what is known once the work has ended, whether it was done or stopped.
    pub fn conclude(&mut self, work: io::Result<()>) -> io::Result<()> {
        progress::clear();
        finished(work)?;
        let (about, context) = (&mut self.about, &self.engine.context);
        about.wall_ns = self.start.elapsed().as_nanos() as u64;
        about.bytes = context.reader.bytes_read.load(Relaxed);
        let is_shown_whole =
            context.reader.hashing || self.recorder.has_reports() || about.program.is_some();
        about.threads =
            if is_shown_whole { context.pool.threads() } else { context.pool.threads_used() };
        if context.cancellation.is_cancelled() {
            about.stopped =
                Some(if interrupt::is_interrupted() { Stop::Interrupted } else { Stop::FailFast });
        }
        about.notes.append(&mut self.recorder.notes);
        let tidied = lock(&context.reader.tidied);
        if let Some(listed) = show::listing("input", tidied.iter().cloned()) {
            about.notes.push(format!(
                "Line ends or encoding were tidied, as a judge would not, in {listed}. --compare exact turns that off."
            ));
        }
        let summary = &self.recorder.summary;
        if about.program.is_none()
            && summary.cases() > 1
            && summary.count(Verdict::InvalidInput) == summary.cases()
        {
            about.notes.push(
                "No input is for a built-in problem. For any other, name a solution with --exec."
                    .into(),
            );
        }
        Ok(())
    }

    pub fn finish(mut self, work: io::Result<()>) -> Outcome {
        self.conclude(work)?;
        self.recorder.finish(&self.about, self.quiet)
    }
}
