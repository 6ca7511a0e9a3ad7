//! An entry as the saved run spells it: one flat object, whatever kind of finding it holds.
//!
//! Version 2 of the format only adds fields and verdicts, so this reads version 1 as well.

use std::borrow::Cow;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Change, Entry, Finding, Metric, Samples, Saving, Subject};
use crate::exec::Usage;
use crate::judge::{Cost, Judgement, Verdict};
use crate::text::hash::Hash;
use crate::text::value::Value;

#[derive(Serialize, Deserialize)]
struct SavedEntry<'a> {
    source: Cow<'a, str>,
    case: Option<Cow<'a, Value<'a>>>,
    problem: Option<Cow<'a, str>>,
    answer: Option<Cow<'a, Value<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    expected: Option<Cow<'a, Value<'a>>>,
    verdict: Cow<'a, str>,
    time_ns: Option<u64>,
    #[serde(default, skip_serializing_if = "str::is_empty")]
    message: Cow<'a, str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    size: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    input_hash: Option<Hash>,
    #[serde(skip_serializing_if = "Option::is_none")]
    answer_hash: Option<Hash>,
    #[serde(skip_serializing_if = "Option::is_none")]
    usage: Option<Usage>,
    #[serde(default, skip_serializing_if = "<[f64]>::is_empty")]
    samples_ns: Cow<'a, [f64]>,
    #[serde(default, skip_serializing_if = "<[f64]>::is_empty")]
    old_samples_ns: Cow<'a, [f64]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    instructions: Option<u64>,
    #[serde(default, skip_serializing_if = "<[f64]>::is_empty")]
    samples_instructions: Cow<'a, [f64]>,
    #[serde(default, skip_serializing_if = "<[f64]>::is_empty")]
    old_samples_instructions: Cow<'a, [f64]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    change: Option<Change>,
    #[serde(skip_serializing_if = "Option::is_none")]
    solution: Option<Cow<'a, str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    group: Option<Cow<'a, str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    score: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    saving: Option<Saving>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    trial: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    cached: bool,
}

impl Serialize for Entry<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (test, samples) = (&self.test, self.samples());
        let [times, counts] = [Metric::Time, Metric::Instructions]
            .map(|metric| samples.filter(|samples| samples.metric == metric));
        let row = SavedEntry {
            source: Cow::Borrowed(&test.source),
            case: test.case.as_ref().map(Cow::Borrowed),
            problem: test.problem.as_deref().map(Cow::Borrowed),
            answer: self.answer().map(Cow::Borrowed),
            expected: self.expected().map(Cow::Borrowed),
            verdict: self.status().into(),
            time_ns: self.time_ns(),
            message: self.message().into(),
            size: test.size,
            line: test.line,
            input_hash: test.input_hash,
            answer_hash: self.judgement().and_then(|judgement| judgement.answer_hash),
            usage: self.usage(),
            samples_ns: times.map_or(&[][..], |times| &times.new).into(),
            old_samples_ns: times.map_or(&[][..], |times| &times.old).into(),
            instructions: self.instructions(),
            samples_instructions: counts.map_or(&[][..], |counts| &counts.new).into(),
            old_samples_instructions: counts.map_or(&[][..], |counts| &counts.old).into(),
            change: self.change().cloned(),
            solution: self.solution().map(Cow::Borrowed),
            group: test.group.as_deref().map(Cow::Borrowed),
            trial: self.is_trial(),
            cached: self.is_reused(),
            score: self.score(),
            saving: if let Finding::Regenerated(_, saving) = self.finding {
                Some(saving)
            } else {
                None
            },
        };
        row.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Entry<'static> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let row = SavedEntry::<'static>::deserialize(deserializer)?;
        let (verdict, saving) = match Verdict::named(&row.verdict) {
            Some(verdict) => (verdict, row.saving),
            None if row.verdict == Entry::NOT_SAVED => (Verdict::Solved, Some(Saving::Failed)),
            None => {
                return Err(serde::de::Error::custom(format!("unknown verdict {}", row.verdict)));
            }
        };
        let judgement = Judgement {
            solution: row.solution,
            verdict,
            score: row.score,
            answer: row.answer.map(Cow::into_owned),
            expected: row.expected.map(Cow::into_owned),
            answer_hash: row.answer_hash,
            message: row.message,
            is_reused: row.cached,
            cost: match (row.usage, row.time_ns) {
                (Some(usage), _) => Cost::Process(usage),
                (None, Some(nanos)) => Cost::Solving { nanos },
                (None, None) => Cost::None,
            },
        };
        let (metric, new, old) = match row.instructions {
            Some(_) => {
                (Metric::Instructions, row.samples_instructions, row.old_samples_instructions)
            }
            None => (Metric::Time, row.samples_ns, row.old_samples_ns),
        };
        let samples = Samples {
            metric,
            typical: row.instructions.or(row.time_ns),
            new: new.into_owned(),
            old: old.into_owned(),
            change: row.change,
        };
        let is_timed = samples.change.is_some() || samples.new.len() + samples.old.len() > 0;
        let finding = match saving {
            Some(saving) => Finding::Regenerated(judgement, saving),
            None if row.trial => Finding::Tried(judgement),
            None if is_timed => Finding::Timed(judgement, Box::new(samples)),
            None => Finding::Judged(judgement),
        };
        let SavedEntry { source, line, problem, group, size, input_hash, .. } = row;
        let case = row.case.map(Cow::into_owned);
        Ok(Entry {
            test: Subject { source, case, line, problem, group, size, input_hash },
            finding,
        })
    }
}
