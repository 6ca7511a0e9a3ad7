//! What every batch command does before and after its own work.

use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::time::{Instant, SystemTime};

use super::options::{Batch, Running};
use super::recorder::Recorder;
use super::{Outcome, console};
use crate::engine::Engine;
use crate::package::{Found, Search, naming::Convention};
use crate::problem::registry::Problems;
use crate::record::{About, Hash, Record, Share, Verdict};
use crate::report::Report;
use crate::support::machine;

pub struct Session {
    pub engine: Engine,
    /// Left to the end of the process, which frees it faster.
    pub found: ManuallyDrop<Found>,
    pub search: Search,
    pub recorder: Recorder,
    pub about: About,
    pub quiet: bool,
    start: Instant,
}

/// What a command needs beyond its options.
#[derive(Default)]
pub struct Needs<'a> {
    pub expected_outputs: bool,
    pub every_name: bool,
    pub hashes: bool,
    /// Whether there is a program besides `--exec` that the limits hold for.
    pub rival: bool,
    /// Another file that the run reads, and so no report may replace.
    pub also_reads: Option<&'a Path>,
}

impl Session {
    pub fn open(
        command: &str,
        paths: &[PathBuf],
        batch: Batch,
        running: &Running,
        problems: Problems,
        needs: Needs,
    ) -> anyhow::Result<Session> {
        let (started, start) = (SystemTime::now(), Instant::now());
        let Batch { reading, input_pattern, output_pattern, shard, reporting, general } = batch;
        let mut engine = general.engine(problems, reading.problem.as_deref())?;
        engine.encoding = reading.encoding;
        engine.hashing =
            needs.hashes || reporting.report.iter().any(|path| Report::is_saved_run(path));

        let convention =
            Convention::custom(input_pattern, output_pattern).map_err(anyhow::Error::msg)?;
        let search = Search {
            convention,
            encoding: engine.encoding,
            columns: engine.problems.columns(),
            shard,
            paired: needs.expected_outputs,
            every_name: needs.every_name,
        };
        let found = search.run(paths)?;
        let sources = found
            .inputs
            .iter()
            .chain(&found.others)
            .flat_map(|input| [Some(&input.source), input.expected()]);
        let recorder = Recorder::new(
            &reporting.report,
            sources.flatten().map(|source| &*source.path).chain(needs.also_reads),
            &engine.problems,
        )?;
        engine.outside = running.solver(needs.rival)?;

        let about = About {
            tool_version: env!("CARGO_PKG_VERSION").into(),
            command: command.into(),
            label: reporting.label,
            started: humantime::format_rfc3339_millis(started).to_string(),
            program: running.exec.clone(),
            cpu: if engine.hashing || recorder.has_reports() {
                machine::cpu_name()
            } else {
                String::new()
            },
            isa: engine.isa.to_string(),
            files: found.inputs.len() as u64,
            passed_over: found.passed_over.len() as u64,
            shard: shard.map(|shard| Share {
                index: shard.index,
                count: shard.count,
                roster: Hash(found.roster),
            }),
            ..About::default()
        };
        Ok(Session {
            engine,
            found: ManuallyDrop::new(found),
            search,
            recorder,
            about,
            quiet: general.quiet,
            start,
        })
    }

    /// Shows how much of the input has been read.
    pub fn with_progress(mut self) -> Session {
        let total = || self.found.inputs.iter().map(|input| input.source.size()).sum();
        if let Some(bar) =
            console::progress(self.quiet, total, "{percent}% of {total_bytes}, {bytes_per_sec}")
        {
            self.engine.progress.observer = Some(Box::new(move |bytes| bar.inc(bytes)));
        }
        self
    }

    /// Fills in what is known once the work is done.
    pub fn stop_clock(&mut self) {
        self.about.wall_ns = self.start.elapsed().as_nanos() as u64;
        self.about.bytes = self.engine.progress.bytes();
        let pool = &self.engine.pool;
        self.about.threads = if self.engine.hashing || self.recorder.has_reports() {
            pool.threads()
        } else {
            pool.threads_used()
        };
    }

    pub fn finish(mut self) -> Outcome {
        self.stop_clock();
        std::mem::forget(self.engine);
        self.recorder.finish(&self.about, self.quiet)
    }
}

/// Tells of a test that has no answer. The message of a bad input starts with its place already.
#[cold]
pub fn complain(record: &Record) {
    match record.verdict {
        Verdict::InvalidInput => console::error(&format!("{} [invalid-input]", record.message)),
        verdict => {
            console::error(&format!("{}: {} [{}]", record.name(), record.message, verdict.name()))
        }
    }
}
