//! Several saved runs as one: the shards of a run, a series over time, or runs of different data.

use std::collections::HashMap;

use super::inputs::{per_input, samples};
use super::{against_rival, differences, log_time};
use crate::package::order;
use crate::record::{Hash, Run, Share, TrendPoint};
use crate::support::stats::mean;

#[derive(Debug, thiserror::Error)]
pub enum MergeError {
    #[error("these are not the shards of one run: they differ in {0}")]
    Mismatched(&'static str),
    #[error("shard {0}/{1} is missing")]
    Missing(u64, u64),
    #[error("shard {0}/{1} is given more than once")]
    Repeated(u64, u64),
}

/// `runs` must not be empty.
pub fn merge(mut runs: Vec<Run>) -> Result<Run, MergeError> {
    if let Some(share) = runs.iter().find_map(|run| run.about.shard) {
        check_shards(&runs, share)?;
        let passed_over = runs[0].about.passed_over;
        let mut whole = join(runs);
        whole.records.sort_by_cached_key(|record| order::key(record.source.as_bytes()));
        whole.about.passed_over = passed_over;
        return Ok(whole);
    }
    runs.sort_by(|a, b| a.about.started.cmp(&b.about.started));
    match trend(&runs) {
        Some(trend) => {
            let mut latest = runs.pop().expect("a trend has runs");
            let notes: Vec<_> =
                runs.iter().flat_map(|run| differences(&run.about, &latest.about)).collect();
            latest.about.notes.extend(notes);
            latest.about.notes.dedup();
            latest.about.trend = trend;
            Ok(latest)
        }
        None => Ok(join(runs)),
    }
}

fn check_shards(runs: &[Run], share: Share) -> Result<(), MergeError> {
    let mut indices = Vec::new();
    for run in runs {
        match run.about.shard {
            Some(own) if own.count != share.count => {
                return Err(MergeError::Mismatched("the number of shards"));
            }
            Some(own) if own.roster != share.roster => {
                return Err(MergeError::Mismatched("their inputs"));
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

/// The records one after another. The runs may have been side by side, so the wall time is the longest.
fn join(mut runs: Vec<Run>) -> Run {
    let mut whole = runs.remove(0);
    let about = &mut whole.about;
    about.shard = None;
    if runs.is_empty() {
        return whole;
    }
    let comparison = about.comparison.take();
    for run in runs {
        whole.records.extend(run.records);
        about.started = about.started.clone().min(run.about.started);
        about.wall_ns = about.wall_ns.max(run.about.wall_ns);
        about.files = about.files.saturating_add(run.about.files);
        about.bytes = about.bytes.saturating_add(run.about.bytes);
        about.passed_over = about.passed_over.saturating_add(run.about.passed_over);
        about.pace_ns.extend(run.about.pace_ns);
        let other_cpu = (run.about.cpu != about.cpu)
            .then(|| format!("Part of the run was on another CPU: {}.", run.about.cpu));
        let fresh: Vec<_> = run
            .about
            .notes
            .into_iter()
            .chain(other_cpu)
            .filter(|note| !about.notes.contains(note))
            .collect();
        about.notes.extend(fresh);
    }
    let paired = whole.records.iter().any(|record| !record.old_samples_ns.is_empty());
    match comparison {
        Some(comparison) if paired => against_rival(whole, &comparison.old, comparison.threshold),
        _ => whole,
    }
}

/// A point for each run, if they are runs of much the same inputs.
fn trend(runs: &[Run]) -> Option<Vec<TrendPoint>> {
    let log_times = |run: &Run| -> HashMap<Hash, f64> {
        let inputs = per_input(run.records.clone());
        inputs
            .iter()
            .filter_map(|input| Some((input.input_hash?, log_time(&samples(input)?).value)))
            .collect()
    };
    let times: Vec<_> = (runs.len() > 1).then(|| runs.iter().map(log_times).collect())?;
    let shared: Vec<&Hash> =
        times[0].keys().filter(|hash| times.iter().all(|run| run.contains_key(hash))).collect();
    let all_benches = runs.iter().all(|run| run.about.command == "bench");
    if shared.is_empty() || (!all_benches && times.iter().any(|run| run.len() > 2 * shared.len())) {
        return None;
    }
    let point = |(run, own): (&Run, &HashMap<Hash, f64>)| {
        let ratios = || shared.iter().map(|hash| (own[hash] - times[0][hash]).exp());
        TrendPoint {
            name: run.about.name().to_owned(),
            started: run.about.started.clone(),
            mean_ns: mean(&shared.iter().map(|hash| own[hash]).collect::<Vec<_>>()).exp(),
            spread: [ratios().fold(f64::INFINITY, f64::min), ratios().fold(0.0, f64::max)],
        }
    };
    Some(runs.iter().zip(&times).map(point).collect())
}
