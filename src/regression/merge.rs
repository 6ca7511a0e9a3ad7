//! Several saved runs as one: the shards of a run, a series over time, or runs of different data.
//!
//! A series passes if its latest run did. Any other merge fails if any of its runs did.

use std::collections::BTreeSet;
use std::io;

use super::trend::trend;
use super::{against_rival, differences, is_paired};
use crate::exec::Reused;
use crate::package::order;
use crate::record::{
    About, Entries, Entry, EntrySpool, Finding, Objection, PackageResult, Remark, Run, ShardId,
    Span, Speed, TrendPoint,
};

#[derive(Debug, thiserror::Error)]
pub enum MergeError {
    #[error("these are not the shards of one run: they differ in {0}")]
    Mismatched(&'static str),
    #[error(
        "these are not the shards of one run: they differ in their options, since {0}, and {1}"
    )]
    OtherOptions(String, String),
    #[error("shard {0}/{1} is missing")]
    Missing(u64, u64),
    #[error("shard {0}/{1} is given more than once")]
    Repeated(u64, u64),
    #[error("some of these runs count instructions, and counts are never merged with times")]
    MixedMetrics,
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// `files` has the path of each run, and must not be empty.
pub fn merge(mut files: Vec<(String, Run)>) -> Result<Run, MergeError> {
    if files.windows(2).any(|pair| pair[0].1.about.metric != pair[1].1.about.metric) {
        return Err(MergeError::MixedMetrics);
    }
    if let Some(shard) = files.iter().find_map(|(_, run)| run.about.shard) {
        return merge_shards(files.into_iter().map(|(_, run)| run).collect(), shard);
    }
    files.sort_by(|(_, a), (_, b)| a.about.started.cmp(&b.about.started));
    let (paths, runs): (Vec<String>, Vec<Run>) = files.into_iter().unzip();
    match trend(&runs, &paths)? {
        Some(trend) => Ok(latest_of_series(runs, trend)),
        None => Ok(join(runs)?),
    }
}

/// `shard` is that of one of the runs, which all the others must fit.
fn merge_shards(runs: Vec<Run>, shard: ShardId) -> Result<Run, MergeError> {
    check_shards(&runs, shard)?;
    check_options(&runs)?;
    let (files, bytes) = (runs[0].about.files, runs[0].about.bytes);
    // Every shard has passed over the same files, so their counts must not be added up.
    let passed_over = runs[0].about.passed_over;
    let comparison = runs.iter().find_map(|run| run.about.comparison.clone());
    let mut whole = join(runs)?;
    (whole.about.passed_over, whole.about.shard_options) = (passed_over, None);
    whole.entries = by_source(&whole.entries)?;
    // Each shard of `grade` has all the problems, in the order of the ranking's columns.
    if whole.about.command == "grade" {
        (whole.about.files, whole.about.bytes) = (files, bytes);
    } else {
        whole.about.packages.sort_by_cached_key(|package| order::key(package.path.as_bytes()));
    }
    // Shards of `--vs` hold the samples of both sides, so the whole can be judged again.
    if let Some(comparison) = comparison
        && has_paired(&whole.entries)?
    {
        return Ok(against_rival(whole, &comparison.old, comparison.threshold)?);
    }
    Ok(whole)
}

fn has_paired(entries: &Entries) -> io::Result<bool> {
    for entry in entries.iter() {
        if is_paired(&entry?) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The last of `runs`, with the trend and with notes on the earlier ones.
fn latest_of_series(mut runs: Vec<Run>, trend: Vec<TrendPoint>) -> Run {
    let mut latest = runs.pop().expect("a trend has runs");
    for (run, point) in runs.iter().zip(&trend) {
        latest.about.notes.extend(differences(&run.about, &latest.about));
        if point.passed == Some(false) {
            latest.about.notes.push(format!("The earlier run {} did not pass.", point.name));
        }
    }
    latest.about.notes.dedup();
    latest.about.trend = trend;
    latest
}

fn check_shards(runs: &[Run], shard: ShardId) -> Result<(), MergeError> {
    let mut indices = Vec::new();
    for run in runs {
        match run.about.shard {
            Some(own) if own.count != shard.count => {
                return Err(MergeError::Mismatched("the number of shards"));
            }
            Some(own) if own.roster != shard.roster => {
                let is_class = run.about.ranking().is_some();
                let what = if is_class { "their problems or contestants" } else { "their inputs" };
                return Err(MergeError::Mismatched(what));
            }
            Some(_) if run.about.command != runs[0].about.command => {
                return Err(MergeError::Mismatched("the command"));
            }
            Some(_) if run.about.program != runs[0].about.program => {
                return Err(MergeError::Mismatched("the solver"));
            }
            Some(own) => indices.push(own.index),
            None => return Err(MergeError::Mismatched("whether they are shards at all")),
        }
    }
    indices.sort_unstable();
    if let Some(pair) = indices.windows(2).find(|pair| pair[0] == pair[1]) {
        return Err(MergeError::Repeated(pair[0], shard.count));
    }
    let missing = (1..=shard.count).find(|index| indices.binary_search(index).is_err());
    missing.map_or(Ok(()), |index| Err(MergeError::Missing(index, shard.count)))
}

/// A shard that was saved without its options is taken to agree.
fn check_options(runs: &[Run]) -> Result<(), MergeError> {
    let mut known =
        runs.iter().filter_map(|run| run.about.shard.zip(run.about.shard_options.as_ref()));
    let Some((first, options)) = known.next() else { return Ok(()) };
    let Some((other, others)) = known.find(|&(_, own)| own != options) else { return Ok(()) };
    let describe = |shard: ShardId, own: &BTreeSet<String>, theirs: &BTreeSet<String>| {
        let only_own = Vec::from_iter(own.difference(theirs).cloned()).join(" ");
        let what = if only_own.is_empty() { "no such option" } else { &only_own };
        format!("shard {}/{} has {what}", shard.index, shard.count)
    };
    Err(MergeError::OtherOptions(
        describe(first, options, others),
        describe(other, others, options),
    ))
}

/// In the order of their inputs' paths. Those of one path keep their order.
fn by_source(entries: &Entries) -> io::Result<Entries> {
    let mut spans: Vec<(String, Span)> = Vec::new();
    for spanned in entries.with_spans() {
        let (span, Entry { test, .. }) = spanned?;
        match spans.last_mut() {
            Some((source, whole_span)) if *source == test.source => whole_span.end = span.end,
            _ => spans.push((test.source.into_owned(), span)),
        }
    }
    spans.sort_by_cached_key(|(source, _)| order::key(source.as_bytes()));
    Entries::collect(spans.into_iter().flat_map(|(_, whole_span)| entries.at(whole_span)))
}

/// One run, with the entries of each of `runs` in turn.
fn join(mut runs: Vec<Run>) -> io::Result<Run> {
    if runs.len() == 1 {
        runs[0].about.shard = None;
        return Ok(runs.remove(0));
    }
    let solvers: BTreeSet<String> = runs.iter().map(|run| run.about.solver().to_owned()).collect();
    let mut entries = EntrySpool::default();
    for run in &mut runs {
        run.about.failures.extend(failures_of_comparison(run)?);
        for entry in run.entries.iter() {
            let mut entry = entry?;
            if solvers.len() > 1 {
                name_solver(&mut entry, run.about.solver());
            }
            entries.push(&entry)?;
        }
    }
    let mut about = runs.remove(0).about;
    (about.shard, about.comparison, about.trend) = (None, None, Vec::new());
    if solvers.len() > 1 {
        about.program = Some(Vec::from_iter(solvers).join(", "));
    }
    for run in runs {
        add_about(&mut about, run.about);
    }
    Ok(Run { about, entries: entries.finish() })
}

/// The runs may have been side by side, so the wall time is the longest and not the sum.
fn add_about(whole: &mut About, part: About) {
    if part.started < whole.started {
        whole.started = part.started;
    }
    whole.wall_ns = whole.wall_ns.max(part.wall_ns);
    whole.files = whole.files.saturating_add(part.files);
    whole.bytes = whole.bytes.saturating_add(part.bytes);
    whole.passed_over = whole.passed_over.saturating_add(part.passed_over);
    whole.pace_ns.extend(part.pace_ns);
    add_toolchains(&mut whole.toolchains, part.toolchains);
    whole.stopped = whole.stopped.or(part.stopped);
    whole.failures.extend(part.failures);
    whole.scores.extend(part.scores);
    whole.marks.extend(part.marks);
    whole.reused = whole.reused.into_iter().chain(part.reused).reduce(Reused::plus);
    for package in part.packages {
        add_package(&mut whole.packages, package);
    }
    let other_cpu = (part.cpu != whole.cpu)
        .then(|| format!("Part of the run was on another CPU: {}.", part.cpu));
    for note in part.notes.into_iter().chain(other_cpu) {
        if !whole.notes.contains(&note) {
            whole.notes.push(note);
        }
    }
}

fn add_toolchains(all: &mut Vec<String>, more: Vec<String>) {
    all.extend(more);
    all.sort();
    all.dedup();
}

/// Shards may each have some of the solutions of one package.
fn add_package(packages: &mut Vec<PackageResult>, mut package: PackageResult) {
    let Some(whole) = packages.iter_mut().find(|own| own.path == package.path) else {
        return packages.push(package);
    };
    whole.solutions.append(&mut package.solutions);
    whole.solutions.sort_by(|a, b| a.name.cmp(&b.name));
    package.remarks.retain(|remark| !whole.remarks.contains(remark));
    whole.remarks.append(&mut package.remarks);
    whole.remarks.sort_by_key(|remark| remark.severity);
    add_toolchains(&mut whole.toolchains, package.toolchains);
    match (&mut whole.time_limit, package.time_limit) {
        (Some(limit), Some(other)) if limit.nanos != other.nanos => {
            let text = format!("{}: the runs had different time limits", whole.path);
            whole.remarks.push(Remark::note(text, "Give them all the same with --time-limit."));
        }
        (Some(limit), Some(other)) => {
            let both = limit.below.take().into_iter().chain(other.below);
            limit.below = both.max_by_key(|margin| margin.nanos);
            let both = limit.above.take().into_iter().chain(other.above);
            limit.above = both.min_by_key(|margin| (margin.was_stopped, margin.nanos));
        }
        (limit, other) => *limit = limit.take().or(other),
    }
}

/// A merge has no place for each run's comparison, so what it failed on is kept in words.
fn failures_of_comparison(run: &Run) -> io::Result<Vec<String>> {
    let name = match run.about.shard {
        Some(shard) => format!("Shard {}/{}", shard.index, shard.count),
        None => format!("The run {}", run.about.name()),
    };
    let objections = run.summary().objections(&run.about);
    let mut reasons: Vec<String> = (objections.iter())
        .filter(|objection| {
            !matches!(
                objection,
                Objection::Stopped(_) | Objection::Other(_) | Objection::InPackage(_)
            )
        })
        .map(Objection::to_string)
        .collect();
    // Judged again among more inputs, a slower one may no longer stand out.
    if reasons.is_empty() && run.about.comparison.is_some() {
        for entry in run.entries.iter() {
            let entry = entry?;
            if entry.change().is_some_and(|own| own.speed == Speed::Slower) {
                reasons.push(format!("{} was slower.", entry.test.name()));
                break;
            }
        }
    }
    Ok(reasons.into_iter().map(|reason| format!("{name} did not pass. {reason}")).collect())
}

/// Among runs of different solvers, each entry must say whose it is.
fn name_solver(entry: &mut Entry, solver: &str) {
    if let Finding::Judged(judgement)
    | Finding::Regenerated(judgement, _)
    | Finding::Timed(judgement, _) = &mut entry.finding
    {
        judgement.solution.get_or_insert_with(|| solver.to_owned().into());
    }
}
