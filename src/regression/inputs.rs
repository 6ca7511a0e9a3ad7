//! Runs are compared input by input: a file or a CSV row, however many cases it holds.

use crate::record::{Hash, Record, Value};
use crate::text::compare::TokenHash;

/// The answers that a merged record shows.
const SHOWN_ANSWERS: usize = 20;

/// `records` with the cases of each file merged into one.
pub fn per_input(mut records: Vec<Record<'static>>) -> Vec<Record<'static>> {
    let same_file =
        |a: &Record, b: &Record| b.line.is_none() && b.case.is_some() && a.source == b.source;
    let lengths: Vec<usize> = records.chunk_by(same_file).map(<[_]>::len).collect();
    // In place, since a run may have millions of records.
    let mut start = 0;
    for (at, length) in lengths.iter().enumerate() {
        records[at] = merged(&mut records[start..start + length]);
        start += length;
    }
    records.truncate(lengths.len());
    records.shrink_to_fit();
    records
}

fn merged(cases: &mut [Record<'static>]) -> Record<'static> {
    let shown = cases.iter().position(Record::failed).unwrap_or(0);
    let mut whole = if let [only] = cases { std::mem::take(only) } else { cases[shown].clone() };
    whole.change = None;
    whole.case.take_if(|_| whole.line.is_none());
    if cases.len() > 1 {
        let answers = || cases.iter().filter_map(|case| Some(case.answer.as_ref()?.to_string()));
        let mut hash = TokenHash::default();
        answers().for_each(|answer| hash.add(answer.as_bytes()));
        let more = if cases.len() > SHOWN_ANSWERS { "…" } else { "" };
        let first = answers().take(SHOWN_ANSWERS).collect::<Vec<_>>().join("\n");
        whole.answer = Some(Value::Text((first + more).into()));
        (whole.answer_hash, whole.expected) = (Some(Hash(hash.finish())), None);
        whole.time_ns = cases.iter().filter_map(|case| case.time_ns).reduce(u64::saturating_add);
        whole.size = cases.iter().filter_map(|case| case.size).reduce(u64::saturating_add);
    }
    whole
}

/// What is equal exactly when the tokens of two answers are.
pub fn answer_identity(record: &Record) -> Option<Hash> {
    record.answer_hash.or_else(|| {
        let mut hash = TokenHash::default();
        record
            .answer
            .as_ref()?
            .to_string()
            .split_ascii_whitespace()
            .for_each(|token| hash.add(token.as_bytes()));
        Some(Hash(hash.finish()))
    })
}

/// The times of an input that was answered. A run that was not `bench` has one.
pub fn samples(record: &Record) -> Option<Vec<f64>> {
    let single = record
        .usage
        .map(|usage| usage.wall_ns)
        .or(record.time_ns)
        .filter(|_| record.answer.is_some())?;
    Some(if record.samples_ns.is_empty() {
        vec![single.max(1) as f64]
    } else {
        record.samples_ns.clone()
    })
}
