//! Reports, each a function of a run's records and of what is known about the run.

mod csv;
pub mod html;
mod json;
mod junit;
mod markdown;
pub mod terminal;

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use crate::record::{About, Comparison, Record, Speed, Summary};
use crate::store::atomic::{self, Staged, cannot_write};
use crate::text::show;

type Out = BufWriter<File>;

/// A format sees each record once, so that no report needs the whole run in memory.
trait Format: Send {
    fn add(&mut self, record: &Record) -> io::Result<()>;
    fn finish(self: Box<Self>, about: &About, summary: &Summary) -> io::Result<Out>;
}

/// A report that is being written. It takes its place only when it is finished.
pub struct Report {
    path: PathBuf,
    format: Box<dyn Format>,
    staged: Staged,
}

impl Report {
    /// Starts the report in the format that the extension of `path` names.
    pub fn create(path: &Path) -> io::Result<Report> {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        let start: fn(Out) -> io::Result<Box<dyn Format>> = match extension.to_str() {
            Some("csv") => csv::start,
            Some("json") => json::start,
            Some("md") => markdown::start,
            Some("html" | "htm") => html::start,
            Some("xml") => junit::start,
            _ => |_| {
                Err(io::Error::other("a report's name must end in .csv, .json, .md, .html or .xml"))
            },
        };
        let create = || {
            let (staged, file) = Staged::create(&atomic::resolve(path)?)?;
            Ok(Report {
                path: path.into(),
                format: start(BufWriter::with_capacity(1 << 16, file))?,
                staged,
            })
        };
        create().map_err(|error| cannot_write(path, error))
    }

    /// Whether the run must hash its inputs for this report.
    pub fn is_saved_run(path: &Path) -> bool {
        path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
    }

    pub fn add(&mut self, record: &Record) -> io::Result<()> {
        self.format.add(record).map_err(|error| cannot_write(&self.path, error))
    }

    pub fn finish(self, about: &About, summary: &Summary) -> io::Result<()> {
        let flushed = self.format.finish(about, summary).and_then(|mut out| out.flush());
        flushed.and_then(|()| self.staged.commit()).map_err(|error| cannot_write(&self.path, error))
    }
}

/// The verdict on the whole run, in a word or two.
fn headline(about: &About, summary: &Summary) -> &'static str {
    let only_slower = summary.verdicts().keys().all(|verdict| verdict.passed());
    match (summary.passed(about), &about.comparison) {
        (true, None) => "Passed",
        (true, Some(comparison))
            if comparison
                .overall
                .as_ref()
                .is_none_or(|change| change.speed == Speed::Inconclusive) =>
        {
            "Inconclusive"
        }
        (true, Some(_)) => "No regression found",
        (false, _) if only_slower => "Regression",
        (false, _) => "Failed",
    }
}

/// The overall result of a comparison, as a sentence.
fn overall(about: &About) -> Option<String> {
    let comparison = about.comparison.as_ref()?;
    let Comparison { old, threshold, least_change, overall, .. } = comparison;
    let Some(change) = overall else {
        return Some(format!("No input was timed on both sides, against {old}."));
    };
    let percent = |fraction: f64| (fraction * 1e3).round() / 10.0;
    let mut rule = format!("The threshold is {}%", percent(*threshold));
    let [overall, input] = least_change.map(percent);
    if overall > percent(*threshold) {
        rule += &format!(
            "; with the margin for drift between runs, {overall}% overall and {input}% for one input"
        );
    }
    Some(format!("Overall {}: {change}, against {old}. {rule}.", change.speed.name()))
}

/// The notes of the run, and the inputs that only one side of a comparison has.
fn notes(about: &About) -> Vec<String> {
    let mut notes = about.notes.clone();
    if let Some(Comparison { added, removed, notes: own, .. }) = &about.comparison {
        notes.extend(own.iter().cloned());
        notes.extend(show::listing("added input", added.iter().cloned()));
        notes.extend(show::listing("removed input", removed.iter().cloned()));
    }
    notes
}

/// How and where the run was made.
fn facts(about: &About, summary: &Summary) -> Vec<(&'static str, String)> {
    let mut facts = vec![
        ("Started", about.started.clone()),
        ("Solver", about.solver().to_owned()),
        (
            "Input",
            format!("{}, {}", show::count(about.files, "file"), show::bytes(about.bytes as f64)),
        ),
        ("Wall time", show::nanos(about.wall_ns as f64)),
        ("CPU", about.cpu.clone()),
        ("Instruction set", about.isa.clone()),
        ("Threads", about.threads.to_string()),
        ("Version", format!("dpbatch {}", about.tool_version)),
    ];
    facts.extend(summary.peak_memory().map(|bytes| ("Peak memory", show::bytes(bytes as f64))));
    facts.extend(about.shard.map(|shard| ("Shard", format!("{} of {}", shard.index, shard.count))));
    facts
}

/// What is wrong with a record that failed.
fn complaint(record: &Record) -> String {
    match &record.change {
        Some(change) if record.verdict.passed() => change.to_string(),
        _ => record.message.to_string(),
    }
}

fn or_blank(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

fn time(record: &Record) -> String {
    or_blank(record.time_ns.map(|nanos| show::nanos(nanos as f64)))
}
