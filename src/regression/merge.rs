//! Several saved runs as one: the shards of a run, a series over time, or runs of different data.
//!
//! A series stands by its latest run. Any other merge fails if any of its runs did.

use std::collections::{BTreeSet, HashMap};

use super::inputs::{Timed, per_input};
use super::{against_rival, differences, typical};
use crate::exec::Reused;
use crate::package::order;
use crate::record::{
    Entry, Finding, Mean, Objection, PackageResult, Remark, Run, Share, Speed, TrendPoint,
};
use crate::support::stats::mean;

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
        let mut whole = join(runs);
        whole.entries.sort_by_cached_key(|entry| order::key(entry.test.source.as_bytes()));
        // Each shard of `grade` has all the problems, in the order of the ranking's columns.
        if whole.about.command != "grade" {
            whole.about.packages.sort_by_cached_key(|package| order::key(package.path.as_bytes()));
        }
        whole.about.passed_over = passed_over;
        let is_paired = |entry: &Entry| entry.samples().is_some_and(|own| !own.old.is_empty());
        return Ok(match rival.filter(|_| whole.entries.iter().any(is_paired)) {
            Some(rival) => against_rival(whole, &rival.old, rival.threshold),
            None => whole,
        });
    }
    files.sort_by(|(_, a), (_, b)| a.about.started.cmp(&b.about.started));
    let (paths, mut runs): (Vec<String>, Vec<Run>) = files.into_iter().unzip();
    let Some(trend) = trend(&runs, &paths) else { return Ok(join(runs)) };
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

/// The entries one after another. The runs may have been side by side, so the wall time is the longest.
fn join(mut runs: Vec<Run>) -> Run {
    if runs.len() == 1 {
        runs[0].about.shard = None;
        return runs.remove(0);
    }
    let solvers: BTreeSet<String> = runs.iter().map(|run| run.about.solver().to_owned()).collect();
    for run in &mut runs {
        run.about.failures.extend(failures_of_comparison(run));
        if solvers.len() > 1 {
            name_solver(run);
        }
    }
    let mut whole = runs.remove(0);
    let about = &mut whole.about;
    (about.shard, about.comparison, about.trend) = (None, None, Vec::new());
    if solvers.len() > 1 {
        about.program = Some(Vec::from_iter(solvers).join(", "));
    }
    for run in runs {
        whole.entries.extend(run.entries);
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
    whole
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
fn failures_of_comparison(run: &Run) -> Vec<String> {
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
    let is_slower = |entry: &&Entry| entry.change().is_some_and(|own| own.speed == Speed::Slower);
    if let Some(slower) = run.entries.iter().find(is_slower).filter(|_| reasons.is_empty()) {
        reasons.push(format!("{} was slower.", slower.test.name()));
    }
    reasons.into_iter().map(|reason| format!("{name} did not pass. {reason}")).collect()
}

/// Among runs of different solvers, each entry must say whose it is.
fn name_solver(run: &mut Run) {
    for entry in &mut run.entries {
        if let Finding::Judged(judgement)
        | Finding::Regenerated(judgement, _)
        | Finding::Timed(judgement, _) = &mut entry.finding
        {
            judgement.solution.get_or_insert_with(|| run.about.solver().to_owned().into());
        }
    }
}

/// Whether the later of two runs did again all that the earlier did, and so can stand for it.
fn is_repeat(earlier: &Run, later: &Run) -> bool {
    // An input that could not be read has no hash, and goes by its name.
    fn tests(run: &Run) -> BTreeSet<Result<u64, &str>> {
        let hashes = run.entries.iter().map(|entry| &entry.test);
        hashes.map(|test| test.input_hash.map(|hash| hash.0).ok_or(&*test.source)).collect()
    }
    let (old, new) = (&earlier.about, &later.about);
    let is_same_work = old.command == new.command
        && old.judged_by == new.judged_by
        && (old.command == "bench" || old.program == new.program);
    is_same_work && old.stopped.or(new.stopped).is_none() && tests(earlier) == tests(later)
}

/// What tells a run from the others: its label, and its path where that is not enough.
fn name_among(runs: &[Run], run: &Run, path: &str) -> String {
    let namesakes = runs.iter().filter(|other| other.about.label == run.about.label).count();
    match &run.about.label {
        Some(label) if namesakes == 1 => label.clone(),
        Some(label) => format!("{label}, {path}"),
        None => path.into(),
    }
}

/// A point for each run, if they are runs of the same solver, or of `bench`, on the same tests.
fn trend(runs: &[Run], paths: &[String]) -> Option<Vec<TrendPoint>> {
    if runs.len() < 2 || !runs.windows(2).all(|pair| is_repeat(&pair[0], &pair[1])) {
        return None;
    }
    let metric = runs[0].about.metric;
    let by_solution = runs.iter().any(|run| !run.summary().standings().is_empty());
    let log_times = |run: &Run| -> HashMap<_, f64> {
        let log_time = |own: Timed| {
            let solution = own.judgement.solution.clone().filter(|_| by_solution);
            Some(((own.test.input_hash?, solution), typical(metric, &own.values()?).ln()))
        };
        per_input(run.entries.clone()).into_iter().filter_map(log_time).collect()
    };
    let times: Vec<_> = runs.iter().map(log_times).collect();
    let shared: Vec<_> =
        times[0].keys().filter(|key| times.iter().all(|run| run.contains_key(key))).collect();
    if shared.is_empty() {
        return None;
    }
    let point = |((run, path), own): ((&Run, &String), &HashMap<_, f64>)| {
        let ratios = || shared.iter().map(|&key| (own[key] - times[0][key]).exp());
        TrendPoint {
            name: name_among(runs, run, path),
            started: run.about.started.clone(),
            passed: Some(run.summary().passed(&run.about)),
            mean: Mean::new(
                metric,
                mean(&shared.iter().map(|&key| own[key]).collect::<Vec<_>>()).exp(),
            ),
            spread: [ratios().fold(f64::INFINITY, f64::min), ratios().fold(0.0, f64::max)],
        }
    };
    Some(runs.iter().zip(paths).zip(&times).map(point).collect())
}
