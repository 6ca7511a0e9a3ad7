//! Several saved runs as one: the shards of a run, a series over time, or runs of different data.
//!
//! A series stands by its latest run. Any other merge fails if any of its runs did.

use std::collections::BTreeSet;
use std::io;

use super::trend::trend;
use super::{against_rival, count_paired, differences};
use crate::exec::Reused;
use crate::package::order;
use crate::record::{
    Entries, Entry, EntrySpool, Finding, Objection, PackageResult, Place, Remark, Run, Share, Speed,
};

#[derive(Debug, thiserror::Error)]
pub enum MergeError {
    #[error("these are not the shards of one run: they differ in {0}")]
    Mismatched(&'static str),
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
    if let Some(share) = files.iter().find_map(|(_, run)| run.about.shard) {
        let runs: Vec<Run> = files.into_iter().map(|(_, run)| run).collect();
        check_shards(&runs, share)?;
        let passed_over = runs[0].about.passed_over;
        let rival = runs.iter().find_map(|run| run.about.comparison.clone());
        let mut whole = join(runs)?;
        whole.entries = by_source(&whole.entries)?;
        // Each shard of `grade` has all the problems, in the order of the ranking's columns.
        if whole.about.command != "grade" {
            whole.about.packages.sort_by_cached_key(|package| order::key(package.path.as_bytes()));
        }
        whole.about.passed_over = passed_over;
        return Ok(match rival {
            Some(rival) if count_paired(&whole.entries)? > 0 => {
                against_rival(whole, &rival.old, rival.threshold)?
            }
            _ => whole,
        });
    }
    files.sort_by(|(_, a), (_, b)| a.about.started.cmp(&b.about.started));
    let (paths, mut runs): (Vec<String>, Vec<Run>) = files.into_iter().unzip();
    let Some(trend) = trend(&runs, &paths)? else { return Ok(join(runs)?) };
    let mut latest = runs.pop().expect("a trend has runs");
    for (run, point) in runs.iter().zip(&trend) {
        latest.about.notes.extend(differences(&run.about, &latest.about));
        if point.passed == Some(false) {
            latest.about.notes.push(format!("The earlier run {} did not pass.", point.name));
        }
    }
    latest.about.notes.dedup();
    latest.about.trend = trend;
    Ok(latest)
}

fn check_shards(runs: &[Run], share: Share) -> Result<(), MergeError> {
    let mut indices = Vec::new();
    for run in runs {
        match run.about.shard {
            Some(own) if own.count != share.count => {
                return Err(MergeError::Mismatched("the number of shards"));
            }
            Some(own) if own.roster != share.roster => {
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
        return Err(MergeError::Repeated(pair[0], share.count));
    }
    let missing = (1..=share.count).find(|index| indices.binary_search(index).is_err());
    missing.map_or(Ok(()), |index| Err(MergeError::Missing(index, share.count)))
}

/// In the order of their inputs' paths. Those of one path keep their order.
fn by_source(entries: &Entries) -> io::Result<Entries> {
    let mut stretches: Vec<(String, Place)> = Vec::new();
    for placed in entries.with_places() {
        let (place, Entry { test, .. }) = placed?;
        match stretches.last_mut() {
            Some((source, stretch)) if *source == test.source => stretch.end = place.end,
            _ => stretches.push((test.source.into_owned(), place)),
        }
    }
    stretches.sort_by_cached_key(|(source, _)| order::key(source.as_bytes()));
    Entries::collect(stretches.into_iter().flat_map(|(_, stretch)| entries.at(stretch)))
}

/// The entries one after another. The runs may have been side by side, so the wall time is the longest.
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
        about.started = about.started.clone().min(run.about.started);
        about.wall_ns = about.wall_ns.max(run.about.wall_ns);
        about.files = about.files.saturating_add(run.about.files);
        about.bytes = about.bytes.saturating_add(run.about.bytes);
        about.passed_over = about.passed_over.saturating_add(run.about.passed_over);
        about.pace_ns.extend(run.about.pace_ns);
        about.toolchains =
            BTreeSet::from_iter(about.toolchains.drain(..).chain(run.about.toolchains))
                .into_iter()
                .collect();
        about.stopped = about.stopped.or(run.about.stopped);
        about.failures.extend(run.about.failures);
        about.scores.extend(run.about.scores);
        about.marks.extend(run.about.marks);
        about.reused = about.reused.into_iter().chain(run.about.reused).reduce(Reused::plus);
        run.about
            .packages
            .into_iter()
            .for_each(|package| add_package(&mut about.packages, package));
        let other_cpu = (run.about.cpu != about.cpu)
            .then(|| format!("Part of the run was on another CPU: {}.", run.about.cpu));
        for note in run.about.notes.into_iter().chain(other_cpu) {
            if !about.notes.contains(&note) {
                about.notes.push(note);
            }
        }
    }
    Ok(Run { about, entries: entries.finish() })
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
    whole.toolchains = BTreeSet::from_iter(whole.toolchains.drain(..).chain(package.toolchains))
        .into_iter()
        .collect();
    match (&mut whole.time_limit, package.time_limit) {
        (Some(limit), Some(other)) if limit.nanos != other.nanos => {
            let text = format!("{}: the shards inferred different time limits", whole.path);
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
