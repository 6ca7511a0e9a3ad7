//! Runs are compared input by input: a file or a CSV row, however many cases it holds.

use std::{io, iter};

use crate::judge::{Cost, Judgement, Verdict};
use crate::record::{Entries, Entry, Finding, Samples, Subject};
use crate::text::hash::{Hash, TokenHash};
use crate::text::value::Value;

/// The answers that a merged entry shows.
const SHOWN_ANSWERS: usize = 20;

/// One input of a run, with all that is compared.
pub struct Timed {
    pub test: Subject<'static>,
    pub judgement: Judgement<'static>,
    pub samples: Samples,
}

impl Timed {
    /// `None` for a loose test.
    pub fn package(&self) -> Option<&str> {
        self.test.problem.as_deref().filter(|_| self.test.group.is_some())
    }

    /// A package's own solution goes by its path within the package.
    pub fn solution_in_package(&self) -> Option<&str> {
        let name = self.judgement.solution.as_deref()?;
        let within = self.package().and_then(|own| name.strip_prefix(own)?.strip_prefix('/'));
        Some(within.unwrap_or(name))
    }

    /// The times or the counts of an input that was answered. A run that was not `bench` has one time.
    pub fn values(&self) -> Option<Vec<f64>> {
        self.judgement.answer.as_ref()?;
        if !self.samples.new.is_empty() {
            return Some(self.samples.new.clone());
        }
        let wall = self.judgement.cost.usage().map(|usage| usage.wall_ns);
        Some(vec![wall.or(self.judgement.cost.nanos())?.max(1) as f64])
    }

    /// The old samples and the new ones, if they were taken side by side.
    pub fn paired_values(&self) -> Option<[Vec<f64>; 2]> {
        let Samples { old, new, .. } = &self.samples;
        (!old.is_empty()).then(|| [old.clone(), new.clone()])
    }

    /// The values of `before` and its own, if there are both.
    pub fn values_beside(&self, before: &Timed) -> Option<[Vec<f64>; 2]> {
        Some([before.values()?, self.values()?])
    }
}

impl From<Timed> for Entry<'static> {
    fn from(Timed { test, judgement, samples }: Timed) -> Self {
        Entry { test, finding: Finding::Timed(judgement, Box::new(samples)) }
    }
}

impl From<Entry<'static>> for Timed {
    fn from(entry: Entry<'static>) -> Self {
        let (test, judgement, samples) = entry.into_parts();
        Timed { test, judgement, samples: samples.map(|samples| *samples).unwrap_or_default() }
    }
}

/// `entries` with the cases of each file merged into one, and without any earlier comparison.
pub fn per_input(entries: &Entries) -> impl Iterator<Item = io::Result<Timed>> {
    let mut entries = entries.iter().peekable();
    let mut next_input = move || {
        let Some(mut shown) = entries.next().transpose()? else { return Ok(None) };
        let mut totals = None;
        while let Some(next) =
            entries.next_if(|next| next.as_ref().is_ok_and(|next| is_later_case(&shown, next)))
        {
            let next = next?;
            totals.get_or_insert_with(|| Totals::of(&shown)).add(&next);
            if next.failed() && !shown.failed() {
                shown = next;
            }
        }
        Ok(Some(merged(shown, totals)))
    };
    iter::from_fn(move || next_input().transpose())
}

fn is_later_case(first: &Entry, next: &Entry) -> bool {
    let is_later = matches!(next.test.case, Some(Value::Number(2..)));
    is_later && next.test.line.is_none() && next.test.source == first.test.source
}

/// One input from its cases. `shown` is the first that failed, or else the first of all. `totals`
/// is `None` if that is the only case.
fn merged(shown: Entry<'static>, totals: Option<Totals>) -> Timed {
    let is_unsaved = shown.is_unsaved();
    let Timed { mut test, mut judgement, samples } = shown.into();
    if is_unsaved {
        judgement.verdict = Verdict::NoExpected;
    }
    if test.line.is_none() {
        test.case = None;
    }
    if let Some(Totals { cases, answers, hash, nanos, size }) = totals {
        let more = if cases > SHOWN_ANSWERS { "…" } else { "" };
        judgement.answer = Some(Value::Text((answers.join("\n") + more).into()));
        (judgement.answer_hash, judgement.expected) = (Some(hash.finish()), None);
        (judgement.cost, test.size) = (Cost::Solving { nanos }, Some(size));
    }
    Timed { test, judgement, samples: Samples { change: None, ..samples } }
}

#[derive(Default)]
struct Totals {
    cases: usize,
    /// The first few.
    answers: Vec<String>,
    hash: TokenHash,
    nanos: u64,
    size: u64,
}

impl Totals {
    fn of(first: &Entry) -> Totals {
        let mut totals = Totals::default();
        totals.add(first);
        totals
    }

    fn add(&mut self, case: &Entry) {
        self.cases += 1;
        self.nanos = self.nanos.saturating_add(case.time_ns().unwrap_or(0));
        self.size = self.size.saturating_add(case.test.size.unwrap_or(0));
        if let Some(answer) = case.answer() {
            let mut digits = itoa::Buffer::new();
            let answer = answer.as_str(&mut digits);
            self.hash.add(answer.as_bytes());
            if self.answers.len() < SHOWN_ANSWERS {
                self.answers.push(answer.into());
            }
        }
    }
}

/// Whether two judgements of one input have the same answer, token for token.
pub fn same_answer(one: &Judgement, other: &Judgement) -> bool {
    answer_identity(one) == answer_identity(other)
}

fn answer_identity(judgement: &Judgement) -> Option<Hash> {
    judgement.answer_hash.or_else(|| {
        let mut hash = TokenHash::default();
        let answer = judgement.answer.as_ref()?.to_string();
        answer.split_ascii_whitespace().for_each(|token| hash.add(token.as_bytes()));
        Some(hash.finish())
    })
}
