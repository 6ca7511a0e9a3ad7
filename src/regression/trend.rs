//! A series of runs that did the same work, each as one point.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};
use std::io;

use super::inputs::per_input;
use super::typical;
use crate::record::{About, Mean, Run, TrendPoint};
use crate::support::stats::mean;

/// A point for each run, if they are runs of the same solver, or of `bench`, on the same tests.
pub fn trend(runs: &[Run], paths: &[String]) -> io::Result<Option<Vec<TrendPoint>>> {
    if runs.len() < 2 || !runs.windows(2).all(|pair| is_same_work(&pair[0].about, &pair[1].about)) {
        return Ok(None);
    }
    // Large runs have too many inputs to keep more of each than a hash.
    let hasher = RandomState::new();
    let first_tests = tests(&runs[0], &hasher)?;
    for run in &runs[1..] {
        if tests(run, &hasher)? != first_tests {
            return Ok(None);
        }
    }
    drop(first_tests);

    let by_solution = runs.iter().any(|run| !run.summary().standings().is_empty());
    let log_times = |run| log_times(run, by_solution, &hasher);
    let mut first = log_times(&runs[0])?;
    for run in &runs[1..] {
        let own = log_times(run)?;
        first.retain(|key, _| own.contains_key(key));
    }
    if first.is_empty() {
        return Ok(None);
    }
    // Each run is read again, so that no more than two runs' times are ever in memory.
    let mut points = Vec::new();
    for (run, path) in runs.iter().zip(paths) {
        let own = log_times(run)?;
        let shared: Vec<f64> = first.keys().map(|key| own[key]).collect();
        let ratios = || first.iter().map(|(key, first)| (own[key] - first).exp());
        points.push(TrendPoint {
            name: name_among(runs, run, path),
            started: run.about.started.clone(),
            passed: Some(run.summary().passed(&run.about)),
            mean: Mean::new(run.about.metric, mean(&shared).exp()),
            spread: [ratios().fold(f64::INFINITY, f64::min), ratios().fold(0.0, f64::max)],
        });
    }
    Ok(Some(points))
}

/// Whether, on the same tests, the later run can stand for the earlier.
fn is_same_work(old: &About, new: &About) -> bool {
    old.command == new.command
        && old.judged_by == new.judged_by
        && (old.command == "bench" || old.program == new.program)
        && old.stopped.or(new.stopped).is_none()
}

/// A hash for each different input of the run.
fn tests(run: &Run, hasher: &RandomState) -> io::Result<HashSet<u64>> {
    let tests = run.entries.iter().map(|entry| entry.map(|entry| entry.test));
    // An input that could not be read has no hash, and goes by its name.
    tests
        .map(|test| test.map(|test| hasher.hash_one(test.input_hash.ok_or(&test.source))))
        .collect()
}

/// The logarithm of the time or the count of each input that has one.
fn log_times(run: &Run, by_solution: bool, hasher: &RandomState) -> io::Result<HashMap<u64, f64>> {
    let mut times = HashMap::new();
    for input in per_input(&run.entries) {
        let input = input?;
        if let (Some(hash), Some(values)) = (input.test.input_hash, input.values()) {
            let solution = input.judgement.solution.filter(|_| by_solution);
            times
                .insert(hasher.hash_one((hash, solution)), typical(run.about.metric, &values).ln());
        }
    }
    Ok(times)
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
