//! Runs in, a run out: comparing two for regressions, and merging several.

mod baseline;
mod counts;
mod gate;
mod inputs;
mod merge;
mod stopping;

use std::collections::HashSet;

pub use self::baseline::Baseline;
pub use self::counts::is_steady;
use self::gate::Gate;
use self::inputs::per_input;
pub use self::inputs::{Timed, same_answer};
pub use self::merge::merge;
pub use self::stopping::Stopping;
use crate::judge::{Judgement, Ruling, Verdict};
use crate::record::{About, Comparison, Entry, Finding, Metric, Run};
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
}

/// Judges a `bench` run against the old programs that were measured in the same rounds.
pub fn against_rival(mut run: Run, rival: &str, threshold: f64) -> Run {
    let by_solution = !run.summary().standings().is_empty();
    let (mut paired, mut added) = (Vec::new(), Vec::new());
    for Entry { test, finding } in &mut run.entries {
        let Finding::Timed(judgement, samples) = finding else { continue };
        if !samples.old.is_empty() {
            paired.push(&mut **samples);
        } else if !samples.new.is_empty() {
            added.push(test.name_with(judgement.solution.as_deref().filter(|_| by_solution)));
        }
    }
    let gate = Gate::new(threshold);
    let judged = match run.about.metric {
        Metric::Time => gate.judge_paired(paired),
        Metric::Instructions => gate.judge_counts(
            paired.into_iter().map(|own| ([own.old.clone(), own.new.clone()], own)).collect(),
        ),
    };
    run.about.comparison = Some(Comparison { old: rival.into(), added, ..judged });
    run
}

/// The new run with one entry an input, each judged against the input of the same content in `old`.
pub fn against_baseline(old: &Baseline, new: Run, threshold: f64) -> Result<Run, CompareError> {
    let (mut about, mut inputs) = (new.about, per_input(new.entries));
    let matching = old.matching(&inputs.iter().collect::<Vec<_>>());
    if inputs.iter().all(|input| matching.old_side_of(input).is_none()) {
        return Err(CompareError::NothingInCommon);
    }
    let present: HashSet<_> = inputs.iter().filter_map(|input| matching.key(input)).collect();
    // What a shard lacks, the other shards may have.
    let is_whole = about.shard.is_none() && about.stopped.is_none();
    let is_gone = |own: &&Timed| matching.key(own).is_some_and(|key| !present.contains(&key));
    let gone = old.inputs.iter().filter(|own| is_whole && is_gone(own));
    let removed = gone.map(|input| matching.name(input)).collect();

    let (mut added, mut matched) = (Vec::new(), Vec::new());
    for input in inputs.iter_mut().filter(|input| input.test.input_hash.is_some()) {
        let Some(before) = matching.old_side_of(input) else {
            added.push(matching.name(input));
            continue;
        };
        let judgement = &mut input.judgement;
        // Where many outputs are right, one that was accepted may differ from the last.
        let may_differ = about.judged_by.is_some() && judgement.verdict == Verdict::Accepted;
        let is_compared =
            judgement.verdict.passed() && !may_differ && before.judgement.answer.is_some();
        if is_compared && !same_answer(judgement, &before.judgement) {
            judgement.rule(changed_answer(judgement, &before.judgement));
        }
        if let (Some(old_values), Some(new_values)) = (before.values(), input.values()) {
            matched.push(([old_values, new_values], &mut input.samples));
        }
    }
    let gate = Gate::new(threshold);
    let mut judged = match about.metric {
        Metric::Time => gate.judge_apart(matched, [&old.about.pace_ns, &about.pace_ns]),
        Metric::Instructions => gate.judge_counts(matched),
    };
    judged.notes.splice(..0, differences(&old.about, &about));
    about.comparison = Some(Comparison { old: old.about.name().into(), added, removed, ..judged });
    Ok(Run { about, entries: inputs.into_iter().map(Entry::from).collect() })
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

/// What makes two runs less comparable.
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
