//! Reports, each a function of a run's entries and of what is known about the run.

mod csv;
pub mod earlier;
mod excerpts;
mod grade;
pub mod html;
mod json;
mod junit;
mod markdown;
mod matrix;
mod score_table;
pub mod terminal;
mod trend;
mod worst;

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use self::earlier::{Replacement, Replacing};
use self::trend::Trend;
use crate::judge::Verdict;
use crate::record::{
    About, Comparison, Entry, Expected, Margins, Metric, Objection, PackageResult, Score, Speed,
    Stop, Summary,
};
use crate::store::atomic::cannot_write;
use crate::support::path::folder_of;
use crate::text::show;

type Out = BufWriter<File>;

/// A format sees each entry once, so that no report needs the whole run in memory.
trait Format: Send {
    /// Before the first entry, if it is not time.
    fn set_metric(&mut self, _: Metric) {}
    fn add(&mut self, entry: &Entry) -> io::Result<()>;
    fn finish(self: Box<Self>, about: &About, summary: &Summary) -> io::Result<Out>;
}

/// A report that is being written. It takes its place only when it is finished.
pub struct Report {
    path: PathBuf,
    format: Box<dyn Format>,
    replacement: Replacement,
}

impl Report {
    /// Starts the report in the format that the extension of `path` names.
    pub fn create(path: &Path, replacing: Replacing) -> io::Result<Report> {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        let start: fn(Out) -> io::Result<Box<dyn Format>> = match extension.to_str() {
            Some("csv") => csv::start,
            Some("json") => json::start,
            Some("md") => markdown::start,
            Some("html" | "htm") => html::start,
            Some("xml") => junit::start,
            _ => {
                let cause = "a report's name must end in .csv, .json, .md, .html or .xml";
                return Err(cannot_write(path, io::Error::other(cause)));
            }
        };
        let create = || {
            // A folder that is missing is more likely mistyped than wanted.
            folder_of(path).metadata()?;
            let (replacement, file) = Replacement::create(path, replacing)?;
            Ok(Report {
                path: path.into(),
                format: start(BufWriter::with_capacity(1 << 16, file))?,
                replacement,
            })
        };
        create().map_err(|error| cannot_write(path, error))
    }

    /// Whether the run must hash its inputs for this report.
    pub fn is_saved_run(path: &Path) -> bool {
        path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
    }

    pub fn set_metric(&mut self, metric: Metric) {
        self.format.set_metric(metric);
    }

    pub fn add(&mut self, entry: &Entry) -> io::Result<()> {
        self.format.add(entry).map_err(|error| cannot_write(&self.path, error))
    }

    pub fn finish(self, about: &About, summary: &Summary) -> io::Result<()> {
        let flushed = self.format.finish(about, summary).and_then(|mut out| out.flush());
        flushed
            .and_then(|()| self.replacement.commit())
            .map_err(|error| cannot_write(&self.path, error))
    }
}

#[derive(Clone, Copy)]
enum Mood {
    Good,
    /// The run passes, and yet is slower than an earlier one, or may be.
    Warning,
    Bad,
}

fn mood(about: &About, summary: &Summary) -> Mood {
    if !summary.passed(about) {
        Mood::Bad
    } else if Trend::of(&about.trend).is_some_and(|trend| trend.is_slower())
        || verdict(about, summary) == INCONCLUSIVE
    {
        Mood::Warning
    } else {
        Mood::Good
    }
}

/// The answer that a report opens with.
fn headline(about: &About, summary: &Summary) -> String {
    match Trend::of(&about.trend) {
        Some(trend) if summary.passed(about) && about.packages.is_empty() => trend.headline(),
        _ => verdict(about, summary).into(),
    }
}

const INCONCLUSIVE: &str = "Inconclusive";

/// The verdict on the whole run, in a word or two.
fn verdict(about: &About, summary: &Summary) -> &'static str {
    let objections = summary.objections(about);
    let overall =
        about.comparison.as_ref().map(|own| own.overall.as_ref().map(|change| change.speed));
    let has_errors = about.packages.iter().any(|package| package.errors().next().is_some());
    if about.stopped == Some(Stop::Interrupted) {
        "Interrupted"
    } else if about.command == "grade" {
        if objections.is_empty() { "Graded" } else { "Not fully graded" }
    } else if !summary.is_right()
        || about.stopped.is_some()
        || !about.failures.is_empty()
        || has_errors
    {
        "Failed"
    } else if summary.failed() > 0 || overall == Some(Some(Speed::Slower)) {
        "Regression"
    } else if !objections.is_empty() || matches!(overall, Some(None | Some(Speed::Inconclusive))) {
        INCONCLUSIVE
    } else if overall.is_some() {
        "No regression found"
    } else {
        "Passed"
    }
}

/// The counts of a run in a line.
fn tally(about: &About, summary: &Summary) -> String {
    if let Some(ranking) = about.ranking() {
        return grade::tally(about, &ranking);
    }
    if about.command != "verify" {
        return summary.tally();
    }
    let solutions = || about.packages.iter().flat_map(|package| &package.solutions);
    let counted = |expected: Expected| {
        let count = solutions().filter(|solution| solution.expectation == expected).count();
        (count > 0).then(|| format!(", {count} {}", expected.name()))
    };
    let errors = about.packages.iter().flat_map(PackageResult::errors).count() as u64;
    format!(
        "{}, {}; {}{}; {} valid of {} checked",
        show::count(about.packages.len() as u64, "package"),
        show::count(errors, "error"),
        show::count(solutions().count() as u64, "solution"),
        Expected::ALL.into_iter().filter_map(counted).collect::<String>().replacen(',', ":", 1),
        show::count(summary.count(Verdict::Accepted), "input"),
        show::grouped(summary.cases()),
    )
}

/// The sentences that follow the tally: each score that `check` gave, a trend, a comparison.
fn conclusions(about: &About) -> Vec<String> {
    let line = |score: &Score| match about.scores.len() {
        1 => score.to_string(),
        _ => format!("{score} for {} on {}", score.solution, score.package),
    };
    let trend = Trend::of(&about.trend).map(|trend| trend.sentence());
    about.scores.iter().map(line).chain(trend).chain(overall(about)).collect()
}

/// The overall result of a comparison, as a sentence.
fn overall(about: &About) -> Option<String> {
    let comparison = about.comparison.as_ref()?;
    let Comparison { old, threshold, least_change, overall, .. } = comparison;
    let Some(change) = overall else {
        return Some(format!("No input was measured on both sides, against {old}."));
    };
    let percent = |fraction: f64| (fraction * 1e3).round() / 10.0;
    let mut rule = format!("The threshold is {}%", percent(*threshold));
    let Margins { overall, input } = least_change.map(percent);
    if overall > percent(*threshold) {
        rule += &format!(
            "; with the margin for drift between runs, {overall}% overall and {input}% for one input"
        );
    }
    Some(format!("Overall {}: {change}, against {old}. {rule}.", change.speed.name()))
}

/// Why the run does not pass, its notes, and the inputs that only one side of a comparison has.
fn notes(about: &About, summary: &Summary) -> Vec<String> {
    let objections = summary.objections(about).into_iter();
    let untold = objections.filter(|objection| {
        !matches!(objection, Objection::SlowerOverall(_) | Objection::InPackage(_))
    });
    let mut notes: Vec<String> = untold.map(|objection| objection.to_string()).collect();
    notes.extend(about.notes.iter().cloned());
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
    if !about.toolchains.is_empty() {
        facts.push(("Toolchains", about.toolchains.join("; ")));
    }
    facts.extend(about.judged_by.clone().map(|judge| ("Judged by", judge)));
    facts.extend(summary.peak_memory().map(|bytes| ("Peak memory", show::bytes(bytes as f64))));
    facts.extend(about.reused.map(|reused| ("Reused from the cache", reused.to_string())));
    facts.extend(about.shard.map(|shard| ("Shard", format!("{} of {}", shard.index, shard.count))));
    facts
}

/// What is wrong with an entry that failed.
fn complaint(entry: &Entry) -> String {
    match entry.change() {
        Some(change) if entry.verdict().passed() => change.to_string(),
        _ => entry.message().to_string(),
    }
}

fn or_blank(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

/// What a case cost, with its unit.
fn figure(entry: &Entry) -> String {
    or_blank(entry.figure().map(|figure| entry.metric().show(figure as f64)))
}
