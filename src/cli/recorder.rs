//! Where the events of a run go: into the summary and the reports.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};

use super::options::ReportOptions;
use super::{CommandResult, Exit, console, progress};
use crate::package::Package;
use crate::package::table::Table;
use crate::problem::registry::Problems;
use crate::record::{About, Action, Entry, Event, Run, Summary, saved};
use crate::report::earlier::Replacing;
use crate::report::{Report, terminal};
use crate::store::blob::Blob;
use crate::support::cancel::Cancelled;
use crate::support::path::{Shown, TABLE_EXTENSIONS, has_extension, resolve};
use crate::text::clean::decode;

pub struct Recorder {
    pub summary: Summary,
    pub notes: Vec<String>,
    /// Whether the first failure stops the run.
    pub fail_fast: bool,
    reports: Vec<Report>,
}

impl Recorder {
    /// Starts the reports, so that a path that will not do is known before the run.
    pub fn new<'a>(
        reporting: &ReportOptions,
        replacing: Replacing,
        inputs: impl Iterator<Item = &'a Path>,
        problems: &Problems,
    ) -> anyhow::Result<Recorder> {
        let paths = &reporting.report;
        refuse_inputs(paths, inputs)?;
        if let Some(path) = paths.iter().find(|path| holds_cases(path, problems)) {
            bail!("{} is a table of cases, and will not be written over", path.shown());
        }
        let reports =
            paths.iter().map(|path| Report::create(path, replacing)).collect::<Result<_, _>>()?;
        Ok(Recorder { summary: Summary::default(), notes: Vec::new(), fail_fast: false, reports })
    }

    /// For a command that reads the saved `runs`. Its reports never replace any saved run, since it
    /// could not make that one again.
    pub fn of_saved_runs<'a>(
        reporting: &ReportOptions,
        runs: impl Iterator<Item = &'a Path>,
        problems: &Problems,
    ) -> anyhow::Result<Recorder> {
        Recorder::new(
            reporting,
            Replacing { spares_saved_runs: true, ..reporting.replacing() },
            runs,
            problems,
        )
    }

    pub fn has_reports(&self) -> bool {
        !self.reports.is_empty()
    }

    #[inline]
    pub fn handle(&mut self, event: Event) -> io::Result<()> {
        let is_failure = match event {
            Event::Finished(entry) => {
                self.add(entry)?;
                self.summary.failed() > 0
            }
            Event::Planned { action, .. } => action == Action::Fail,
            Event::Note(note) => {
                self.notes.push(note.into());
                false
            }
            _ => false,
        };
        if self.fail_fast && is_failure { Err(Cancelled.into()) } else { Ok(()) }
    }

    #[inline]
    fn add(&mut self, entry: &Entry) -> io::Result<()> {
        self.summary.add(entry);
        self.reports.iter_mut().try_for_each(|report| report.add(entry))
    }

    pub fn finish(self, about: &About, quiet: bool) -> CommandResult {
        progress::clear();
        let mut text = terminal::notes(about, &self.summary);
        if !quiet {
            text += &terminal::summary(about, &self.summary, console::error_width());
        }
        console::tell(&text);
        // Finish every report, even after one has failed.
        let finished: Vec<_> =
            self.reports.into_iter().map(|report| report.finish(about, &self.summary)).collect();
        finished.into_iter().collect::<io::Result<()>>()?;
        Ok(if self.summary.passed(about) { Exit::Passed } else { Exit::Failed })
    }

    pub fn finish_run(mut self, run: &Run, quiet: bool) -> CommandResult {
        self.reports.iter_mut().for_each(|report| report.set_metric(run.about.metric));
        run.entries.iter().try_for_each(|entry| self.add(&entry?))?;
        self.finish(&run.about, quiet)
    }
}

/// The inputs and the answers of `packages`, with those of other shards.
pub fn paths_read_by<'a>(
    packages: impl Iterator<Item = &'a Package>,
) -> impl Iterator<Item = &'a Path> {
    let inputs = packages.flat_map(|own| own.files.inputs.iter().chain(&own.files.others));
    inputs.flat_map(|input| input.sources()).map(|source| &*source.path)
}

/// Fails if writing one of `outputs` would replace one of `inputs`, or another output.
pub fn refuse_inputs<'a>(
    outputs: &[PathBuf],
    inputs: impl Iterator<Item = &'a Path>,
) -> anyhow::Result<()> {
    let real: Vec<PathBuf> = outputs.iter().filter_map(|path| resolve(path).ok()).collect();
    if let Some((_, twice)) = real.iter().enumerate().find(|&(at, path)| real[..at].contains(path))
    {
        bail!("{} is given twice as a report", twice.shown());
    }
    // Resolving every input is slow, and only a file that exists can be one.
    if real.iter().any(|path| path.exists()) {
        let may_match = |input: &&Path| {
            real.iter().any(|path| path.file_name() == input.file_name()) || input.is_symlink()
        };
        if let Some(input) = inputs
            .filter(may_match)
            .find(|input| resolve(input).is_ok_and(|path| real.contains(&path)))
        {
            bail!("{} is one of the inputs, and will not be written over", input.shown());
        }
    }
    Ok(())
}

fn holds_cases(path: &Path, problems: &Problems) -> bool {
    let table = || Table::open(Box::new(File::open(path).ok()?), None, &problems.columns()).ok()?;
    has_extension(path, TABLE_EXTENSIONS) && path.is_file() && table().is_some()
}

pub fn load_run(path: &Path) -> anyhow::Result<Run> {
    let load = || -> anyhow::Result<Run> {
        let bytes = decode(Box::new(File::open(path)?), Some(encoding_rs::UTF_8));
        Ok(saved::load(&Blob::read_from(bytes)?)?)
    };
    load().with_context(|| format!("cannot open {}", path.shown()))
}
