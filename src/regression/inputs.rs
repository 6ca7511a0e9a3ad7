//! Runs are compared input by input: a file or a CSV row, however many cases it holds.

use crate::judge::{Cost, Judgement, Verdict};
use crate::record::{Entry, Finding, Samples, Subject};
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
}

impl From<Timed> for Entry<'static> {
    fn from(Timed { test, judgement, samples }: Timed) -> Self {
        Entry { test, finding: Finding::Timed(judgement, Box::new(samples)) }
    }
}

/// `entries` with the cases of each file merged into one, and without any earlier comparison.
pub fn per_input(entries: Vec<Entry<'static>>) -> Vec<Timed> {
    let mut inputs = Vec::new();
    let mut entries = entries.into_iter().peekable();
    while let Some(first) = entries.next() {
        let mut cases = vec![first];
        while let Some(next) = entries.next_if(|next| is_later_case(&cases[0], next)) {
            cases.push(next);
        }
        inputs.push(merged(cases));
    }
    inputs
}

fn is_later_case(first: &Entry, next: &Entry) -> bool {
    let is_later = matches!(next.test.case, Some(Value::Number(2..)));
    is_later && next.test.line.is_none() && next.test.source == first.test.source
}

fn merged(mut cases: Vec<Entry<'static>>) -> Timed {
    let whole = (cases.len() > 1).then(|| Totals::of(&cases));
    let shown = cases.swap_remove(cases.iter().position(Entry::failed).unwrap_or(0));
    let is_unsaved = shown.is_unsaved();
    let (mut test, mut judgement, samples) = shown.into_parts();
    if is_unsaved {
        judgement.verdict = Verdict::NoExpected;
    }
    if test.line.is_none() {
        test.case = None;
    }
    if let Some(Totals { answer, hash, nanos, size }) = whole {
        (judgement.answer, judgement.answer_hash) = (Some(Value::Text(answer.into())), Some(hash));
        (judgement.expected, judgement.cost, test.size) =
            (None, Cost::Solving { nanos }, Some(size));
    }
    let samples = Samples { change: None, ..samples.map(|samples| *samples).unwrap_or_default() };
    Timed { test, judgement, samples }
}

struct Totals {
    answer: String,
    hash: Hash,
    nanos: u64,
    size: u64,
}

impl Totals {
    fn of(cases: &[Entry]) -> Totals {
        let answers = || cases.iter().filter_map(|case| Some(case.answer()?.to_string()));
        let mut hash = TokenHash::default();
        answers().for_each(|answer| hash.add(answer.as_bytes()));
        let more = if cases.len() > SHOWN_ANSWERS { "…" } else { "" };
        Totals {
            answer: answers().take(SHOWN_ANSWERS).collect::<Vec<_>>().join("\n") + more,
            hash: hash.finish(),
            nanos: cases.iter().filter_map(Entry::time_ns).fold(0, u64::saturating_add),
            size: cases.iter().filter_map(|case| case.test.size).fold(0, u64::saturating_add),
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
