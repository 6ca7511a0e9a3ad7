//! Runs in, a run out: comparing two for regressions, and merging several.

mod gate;
mod inputs;
mod merge;

use std::collections::{HashMap, HashSet};

use self::gate::Gate;
use self::inputs::per_input;
pub use self::inputs::{Timed, same_answer};
pub use self::merge::merge;
use crate::judge::{Judgement, Ruling, Verdict};
use crate::record::{About, Comparison, Entry, Finding, Run};
use crate::support::stats::Estimate;
use crate::text::value::Value;

#[derive(Debug, thiserror::Error)]
pub enum CompareError {
    #[error("the runs have no input in common")]
    NothingInCommon,
    #[error("the old run stopped early, so it is no baseline for all the tests")]
    PartialBaseline,
}

/// Judges a `bench` run against the old program that was timed in the same rounds.
pub fn against_rival(mut run: Run, rival: &str, threshold: f64) -> Run {
    let timed = run.entries.iter_mut().filter_map(|entry| match &mut entry.finding {
        Finding::Timed(_, samples) if !samples.old_ns.is_empty() => Some(&mut **samples),
        _ => None,
    });
    let judged = Gate::new(threshold).judge_paired(timed.collect());
    run.about.comparison = Some(Comparison { old: rival.into(), ..judged });
    run
}

/// The new run with one entry an input, each judged against the input of the same content in `old`.
pub fn against_baseline(old: Run, new: Run, threshold: f64) -> Result<Run, CompareError> {
    if old.about.stopped.is_some() {
        return Err(CompareError::PartialBaseline);
    }
    // Among several solutions, each is compared with itself.
    let by_solution = [&old, &new].iter().any(|run| !run.summary().standings().is_empty());
    let key = |input: &Timed| {
        Some((input.test.input_hash?, input.judgement.solution.clone().filter(|_| by_solution)))
    };
    let (old_inputs, mut inputs) = (per_input(old.entries), per_input(new.entries));
    let before: HashMap<_, _> =
        old_inputs.iter().rev().filter_map(|own| Some((key(own)?, own))).collect();
    let present: HashSet<_> = inputs.iter().filter_map(key).collect();
    if !present.iter().any(|key| before.contains_key(key)) {
        return Err(CompareError::NothingInCommon);
    }
    let mut about = new.about;
    // What a shard lacks, the other shards may have.
    let is_whole = about.shard.is_none() && about.stopped.is_none();
    let gone = old_inputs
        .iter()
        .filter(|own| is_whole && key(own).is_some_and(|key| !present.contains(&key)));
    let removed = gone.map(|input| input.test.name()).collect();

    let (mut added, mut timed) = (Vec::new(), Vec::new());
    for input in &mut inputs {
        let Some(key) = key(input) else { continue };
        let Some(before) = before.get(&key) else {
            added.push(input.test.name());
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
        if let (Some(old_times), Some(new_times)) = (before.times(), input.times()) {
            timed.push(([old_times, new_times], &mut input.samples));
        }
    }
    let mut judged = Gate::new(threshold).judge_apart(timed, [&old.about.pace_ns, &about.pace_ns]);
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

/// The time that stands for `samples`.
pub fn typical_ns(samples: &[f64]) -> f64 {
    log_time(samples).value.exp()
}

fn log_time(samples: &[f64]) -> Estimate {
    Estimate::new(&samples.iter().map(|sample| sample.ln()).collect::<Vec<_>>(), gate::UNDISTURBED)
}

/// What makes two runs' times less comparable.
fn differences(old: &About, new: &About) -> impl Iterator<Item = String> + use<> {
    let traits = |run: &About| {
        [run.cpu.clone(), run.isa.clone(), run.threads.to_string(), run.command.clone()]
    };
    let named = ["CPU", "instruction set", "thread count", "command"]
        .into_iter()
        .zip(traits(old))
        .zip(traits(new));
    named.filter(|((_, old), new)| old != new).map(|((name, old), new)| {
        format!("The runs have a different {name}: {old} before, {new} now. Their times may differ for that reason alone.")
    })
}
