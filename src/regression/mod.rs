//! Runs in, a run out: comparing two for regressions, and merging several.

mod baseline;
mod counts;
mod gate;
mod inputs;
mod merge;
mod stopping;
mod trend;

use std::io;

pub use self::baseline::Baseline;
use self::baseline::Inputs;
pub use self::counts::is_steady;
use self::gate::{Gate, Sampling};
pub use self::inputs::{Timed, same_answer};
pub use self::merge::merge;
pub use self::stopping::Stopping;
use crate::judge::{Judgement, Ruling, Verdict};
use crate::record::{About, Entries, Entry, EntrySpool, Finding, Metric, Run, RunComparison};
use crate::support::stats::Estimate;
use crate::text::value::Value;

#[derive(Debug, thiserror::Error)]
pub enum CompareError {
    #[error("the runs have no input in common")]
    NothingInCommon,
    #[error("the old run stopped early, so it is no baseline for all the tests")]
    PartialBaseline,
    #[error(
        "the old run measures {} and the new one {}, and counts are never compared with times",
        old.name(),
        new.name()
    )]
    OtherMetric { old: Metric, new: Metric },
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// Judges a `bench` run against the old programs that were measured in the same rounds.
pub fn against_rival(
    Run { mut about, entries }: Run,
    rival: &str,
    threshold: f64,
) -> io::Result<Run> {
    let by_solution = !entries.summary().standings().is_empty();
    let mut gate = Gate::new(threshold, Sampling::paired(about.metric), count_paired(&entries)?);
    let (mut judged, mut added) = (EntrySpool::default(), Vec::new());
    for entry in entries.iter() {
        let mut entry = entry?;
        if let Entry { test, finding: Finding::Timed(judgement, samples) } = &mut entry {
            if !samples.old.is_empty() {
                samples.change = Some(gate.judge_input(&samples.old, &samples.new));
            } else if !samples.new.is_empty() {
                added.push(test.name_with(judgement.solution.as_deref().filter(|_| by_solution)));
            }
        }
        judged.push(&entry)?;
    }
    about.comparison = Some(RunComparison { old: rival.into(), added, ..gate.finish() });
    Ok(Run { about, entries: judged.finish() })
}

/// How many entries have an old side from the same rounds.
fn count_paired(entries: &Entries) -> io::Result<usize> {
    entries.iter().map(|entry| Ok(usize::from(is_paired(&entry?)))).sum()
}

fn is_paired(entry: &Entry) -> bool {
    entry.samples().is_some_and(|samples| !samples.old.is_empty())
}

/// The new run with one entry an input, each judged against the input of the same content in `old`.
pub fn against_baseline(old: &Baseline, new: Run, threshold: f64) -> Result<Run, CompareError> {
    let (mut about, inputs) = (new.about, Inputs::of(new.entries)?);
    let matching = old.matching(&inputs.names)?;
    let overlap = matching.overlap(&inputs)?;
    if overlap.is_empty() {
        return Err(CompareError::NothingInCommon);
    }
    // An input that a shard or a stopped run lacks has not been removed.
    let is_whole = about.shard.is_none() && about.stopped.is_none();
    let removed = if is_whole { matching.removed(&overlap)? } else { Vec::new() };

    let sampling = Sampling::apart(about.metric, [&old.about.pace_ns, &about.pace_ns]);
    let mut gate = Gate::new(threshold, sampling, overlap.measured);
    let (mut judged, mut added) = (EntrySpool::default(), Vec::new());
    for input in inputs.iter() {
        let mut input = input?;
        if let Some(before) = matching.old_side_of(&input)? {
            fail_if_changed(&mut input.judgement, &before.judgement, &about);
            let values = input.values_beside(&before);
            input.samples.change = values.map(|[old, new]| gate.judge_input(&old, &new));
        } else if input.test.input_hash.is_some() {
            added.push(matching.name(&input));
        }
        judged.push(&input.into())?;
    }
    let mut whole = gate.finish();
    whole.notes.splice(..0, differences(&old.about, &about));
    about.comparison =
        Some(RunComparison { old: old.about.name().into(), added, removed, ..whole });
    Ok(Run { about, entries: judged.finish() })
}

/// Fails an answer that is not what it was `before`.
fn fail_if_changed(now: &mut Judgement, before: &Judgement, about: &About) {
    // Where many outputs are right, one that was accepted may differ from the last.
    let may_differ = about.judged_by.is_some() && now.verdict == Verdict::Accepted;
    let is_compared = now.verdict.passed() && !may_differ && before.answer.is_some();
    if is_compared && !same_answer(now, before) {
        now.rule(changed_answer(now, before));
    }
}

/// The ruling on an answer that is not what it was `before`.
pub fn changed_answer(now: &Judgement, before: &Judgement) -> Ruling {
    let [old, new] = [before.answer.as_ref(), now.answer.as_ref()].map(Value::brief);
    let checked = if now.verdict == Verdict::Accepted { ", which is the expected one" } else { "" };
    let message = format!("the answer has changed from {old} to {new}{checked}");
    let expected = before.answer.as_ref().map(Value::owned);
    Ruling { expected, ..Ruling::new(Verdict::WrongAnswer, message) }
}

/// The time or the count that stands for `samples`.
pub fn typical(metric: Metric, samples: &[f64]) -> f64 {
    match metric {
        Metric::Time => log_time(samples).value.exp(),
        Metric::Instructions => counts::log_count(samples).value.exp(),
    }
}

fn log_time(samples: &[f64]) -> Estimate {
    Estimate::new(&samples.iter().map(|sample| sample.ln()).collect::<Vec<_>>(), gate::UNDISTURBED)
}

/// A note for each difference between two runs that makes them less comparable.
fn differences(old: &About, new: &About) -> impl Iterator<Item = String> + use<> {
    let mut traits = vec![("instruction set", [old.isa.clone(), new.isa.clone()])];
    if new.metric.is_time() {
        traits.insert(0, ("CPU", [old.cpu.clone(), new.cpu.clone()]));
        traits.push(("thread count", [old.threads.to_string(), new.threads.to_string()]));
    }
    traits.push(("command", [old.command.clone(), new.command.clone()]));
    // A toolchain that only one run has is that of a solution which the other lacks.
    let toolchains = [(old, new), (new, old)].map(|(run, other)| {
        let own = run.toolchains.iter().filter(|own| !other.toolchains.contains(own));
        own.cloned().collect::<Vec<_>>().join("; ")
    });
    if !toolchains.contains(&String::new()) {
        traits.push(("toolchain", toolchains));
    }
    let noun = new.metric.noun();
    traits.into_iter().filter(|(_, [old, new])| old != new).map(move |(name, [old, new])| {
        format!("The runs have a different {name}: {old} before, {new} now. Their {noun}s may differ for that reason alone.")
    })
}
