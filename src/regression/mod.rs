//! Runs in, a run out: comparing two for regressions, and merging several.

mod gate;
mod inputs;
mod merge;

use std::collections::{HashMap, HashSet};

use self::gate::Gate;
use self::inputs::{answer_identity, per_input, samples};
pub use self::merge::merge;
use crate::record::{About, Comparison, Record, Run, Value, Verdict};
use crate::support::stats::Estimate;

#[derive(Debug, thiserror::Error)]
#[error("the runs have no input in common")]
pub struct NothingInCommon;

/// Judges a `bench` run against the old program that was timed in the same rounds.
pub fn against_rival(mut run: Run, rival: &str, threshold: f64) -> Run {
    let timed = run.records.iter_mut().filter(|record| !record.old_samples_ns.is_empty());
    let judged = Gate::new(threshold).judge_paired(timed.collect());
    run.about.comparison = Some(Comparison { old: rival.into(), ..judged });
    run
}

/// The new run with one record an input, each judged against the input of the same content in `old`.
pub fn against_baseline(old: Run, new: Run, threshold: f64) -> Result<Run, NothingInCommon> {
    let (old_inputs, mut records) = (per_input(old.records), per_input(new.records));
    let by_content: HashMap<_, _> =
        old_inputs.iter().rev().filter_map(|input| Some((input.input_hash?, input))).collect();
    let present: HashSet<_> = records.iter().filter_map(|record| record.input_hash).collect();
    if !present.iter().any(|hash| by_content.contains_key(hash)) {
        return Err(NothingInCommon);
    }
    let gone = old_inputs
        .iter()
        .filter(|input| input.input_hash.is_some_and(|hash| !present.contains(&hash)));
    // What a shard lacks, the other shards may have.
    let removed = gone.filter(|_| new.about.shard.is_none()).map(Record::name).collect();

    let (mut added, mut timed) = (Vec::new(), Vec::new());
    for record in records.iter_mut().filter(|record| record.input_hash.is_some()) {
        let Some(before) = record.input_hash.and_then(|hash| by_content.get(&hash)) else {
            added.push(record.name());
            continue;
        };
        if record.verdict.passed()
            && before.answer.is_some()
            && answer_identity(before) != answer_identity(record)
        {
            flag_changed_answer(record, before);
        }
        if let (Some(old_samples), Some(new_samples)) = (samples(before), samples(record)) {
            timed.push(([old_samples, new_samples], record));
        }
    }
    let mut about = new.about;
    let mut judged = Gate::new(threshold).judge_apart(timed, [&old.about.pace_ns, &about.pace_ns]);
    judged.notes.splice(..0, differences(&old.about, &about));
    about.comparison = Some(Comparison { old: old.about.name().into(), added, removed, ..judged });
    Ok(Run { about, records })
}

/// Whether two records of one input have the same answer, token for token.
pub fn same_answer(a: &Record, b: &Record) -> bool {
    answer_identity(a) == answer_identity(b)
}

pub fn flag_changed_answer(record: &mut Record<'static>, before: &Record) {
    let [old, new] = [&before.answer, &record.answer].map(Value::brief);
    let checked =
        if record.verdict == Verdict::Accepted { ", which is the expected one" } else { "" };
    record.message = format!("the answer has changed from {old} to {new}{checked}").into();
    (record.verdict, record.expected) =
        (Verdict::WrongAnswer, before.answer.as_ref().map(Value::owned));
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
