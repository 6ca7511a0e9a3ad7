//! The headline, the counts and the sentences that the terminal and all the reports share.

use super::grade;
use super::trend::Trend;
use crate::judge::Verdict;
use crate::record::{
    About, Entry, Expected, Margins, Objection, PackageResult, RunComparison, Score, Speed, Stop,
    Summary,
};
use crate::text::show;

/// The colour of the headline.
#[derive(Clone, Copy)]
pub enum Mood {
    Good,
    /// The run passes, and yet is slower than an earlier one, or may be.
    Warning,
    Bad,
}

pub fn mood(about: &About, summary: &Summary) -> Mood {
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
pub fn headline(about: &About, summary: &Summary) -> String {
    match Trend::of(&about.trend) {
        Some(trend) if summary.passed(about) && about.packages.is_empty() => trend.headline(),
        _ => verdict(about, summary).into(),
    }
}

const INCONCLUSIVE: &str = "Inconclusive";

/// The verdict on the whole run, in a word or two.
fn verdict(about: &About, summary: &Summary) -> &'static str {
    let objections = summary.objections(about);
    // A comparison in which nothing was measured on both sides is inconclusive.
    let speed = |own: &RunComparison| {
        own.overall.as_ref().map_or(Speed::Inconclusive, |change| change.speed)
    };
    let overall = about.comparison.as_ref().map(speed);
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
    } else if summary.failed() > 0 || overall == Some(Speed::Slower) {
        "Regression"
    } else if !objections.is_empty() || overall == Some(Speed::Inconclusive) {
        INCONCLUSIVE
    } else if overall.is_some() {
        "No regression found"
    } else {
        "Passed"
    }
}

/// The counts of a run in a line.
pub fn tally(about: &About, summary: &Summary) -> String {
    if let Some(ranking) = about.ranking() {
        return grade::tally(about, &ranking);
    }
    if about.command != "verify" {
        return summary.tally();
    }
    let solutions = || about.packages.iter().flat_map(|package| &package.solutions);
    let counted = |expected: Expected| {
        let count = solutions().filter(|solution| solution.expectation == expected).count();
        (count > 0).then(|| format!("{count} {}", expected.name()))
    };
    let counts = Vec::from_iter(Expected::ALL.into_iter().filter_map(counted)).join(", ");
    let errors = about.packages.iter().flat_map(PackageResult::errors).count() as u64;
    format!(
        "{}, {}; {}{}; {} valid of {} checked",
        show::count(about.packages.len() as u64, "package"),
        show::count(errors, "error"),
        show::count(solutions().count() as u64, "solution"),
        if counts.is_empty() { counts } else { format!(": {counts}") },
        show::count(summary.count(Verdict::Accepted), "input"),
        show::grouped(summary.cases()),
    )
}

/// The sentences that follow the tally: each score that `check` gave, a trend, a comparison.
pub fn conclusions(about: &About) -> Vec<String> {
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
    let RunComparison { old, threshold, least_change, overall, .. } = comparison;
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
pub fn notes(about: &About, summary: &Summary) -> Vec<String> {
    let objections = summary.objections(about).into_iter();
    // A slower mean is among the conclusions, and the errors of a package are listed with it.
    let untold = objections.filter(|objection| {
        !matches!(objection, Objection::SlowerOverall(_) | Objection::InPackage(_))
    });
    let mut notes: Vec<String> = untold.map(|objection| objection.to_string()).collect();
    notes.extend(about.notes.iter().cloned());
    if let Some(RunComparison { added, removed, notes: own, .. }) = &about.comparison {
        notes.extend(own.iter().cloned());
        notes.extend(show::listing("added input", added.iter().cloned()));
        notes.extend(show::listing("removed input", removed.iter().cloned()));
    }
    notes
}

/// How and where the run was made.
pub fn facts(about: &About, summary: &Summary) -> Vec<(&'static str, String)> {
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
pub fn complaint(entry: &Entry) -> String {
    match entry.change() {
        Some(change) if entry.verdict().passed() => change.to_string(),
        _ => entry.message().to_string(),
    }
}

pub fn or_blank(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

/// What a case cost, with its unit.
pub fn figure(entry: &Entry) -> String {
    or_blank(entry.figure().map(|figure| entry.metric().show(figure as f64)))
}
