//! What a run found out about one test.

use std::borrow::Cow;

use borsh::{BorshDeserialize, BorshSerialize};
use serde::{Deserialize, Serialize};

use super::{Change, Metric, Speed};
use crate::exec::Usage;
use crate::judge::{Judgement, Validity, Verdict};
use crate::package::Test;
use crate::text::hash::Hash;
use crate::text::value::Value;

/// A case, a row of a table, or a file as a whole.
#[derive(Clone, Debug, Default, BorshSerialize, BorshDeserialize)]
pub struct Subject<'a> {
    /// The path of the input, as reached from the argument.
    pub source: Cow<'a, str>,
    /// The position in the file from 1, or a row's id. A whole file has none.
    pub case: Option<Value<'a>>,
    /// Where a row starts.
    pub line: Option<u64>,
    pub problem: Option<Cow<'a, str>>,
    /// The group of a package that the test is in, such as `secret/small`.
    pub group: Option<Cow<'a, str>>,
    /// The size of the case, or the bytes of a program's input.
    pub size: Option<u64>,
    /// Of the whole file or row, as clean text.
    pub input_hash: Option<Hash>,
}

impl<'a> Subject<'a> {
    /// With the name and the group of `test`. Its size and its hash are left for the caller to fill in.
    #[inline(always)]
    pub fn of(test: Test<'a, 'a>) -> Subject<'a> {
        let membership = test.rules.membership.as_ref();
        Subject {
            problem: membership.map(|own| own.package.as_str().into()),
            group: membership.map(|own| own.group.as_str().into()),
            source: test.input.source.name(),
            case: test.row_name(),
            line: test.row.map(|row| row.line()),
            ..Subject::default()
        }
    }

    /// The source and the case, as in `tests/7.in #2`.
    pub fn name(&self) -> String {
        match &self.case {
            Some(case) => format!("{} #{case}", self.source),
            None => self.source.to_string(),
        }
    }

    /// As in `sol.cpp on tests/7.in #2`, or just the [name](Subject::name) without a solution.
    pub fn name_with(&self, solution: Option<&str>) -> String {
        solution.map_or_else(|| self.name(), |solution| format!("{solution} on {}", self.name()))
    }

    pub fn owned(&self) -> Subject<'static> {
        Subject {
            source: self.source.to_string().into(),
            case: self.case.as_ref().map(Value::owned),
            problem: self.problem.as_ref().map(|problem| problem.to_string().into()),
            group: self.group.as_ref().map(|group| group.to_string().into()),
            ..*self
        }
    }
}

#[derive(Clone, Debug, BorshSerialize, BorshDeserialize)]
pub enum Finding<'a> {
    Judged(Judgement<'a>),
    /// The input's faults, if it has any.
    Validated(Option<Cow<'a, str>>),
    /// The judgement is against the answer as it stands after the run.
    Regenerated(Judgement<'a>, Saving),
    Timed(Judgement<'a>, Box<Samples>),
    /// A trial: a result of `verify` or `grade`. The solution may be meant to fail, so its verdict
    /// does not fail the run.
    Tried(Judgement<'a>),
}

impl<'a> Finding<'a> {
    pub fn of_validity(validity: &'a Validity) -> Finding<'a> {
        match validity {
            Validity::Valid => Finding::Validated(None),
            Validity::Invalid(cause) => Finding::Validated(Some(cause.into())),
            Validity::Unknown(cause) => Finding::Judged(Judgement {
                verdict: Verdict::NotRun,
                message: cause.into(),
                ..Judgement::default()
            }),
        }
    }
}

/// What became of an output that `regen` made.
#[derive(
    Clone, Copy, Debug, PartialEq, Serialize, Deserialize, BorshSerialize, BorshDeserialize,
)]
#[serde(rename_all = "kebab-case")]
pub enum Saving {
    Written,
    Overwritten,
    /// The answer agreed already.
    Unchanged,
    /// There was no output, or no consent to write it.
    LeftAlone,
    /// It should have been written, and could not be.
    Failed,
}

/// The times or the counts of `bench`, and how they compare.
#[derive(Clone, Debug, Default, BorshSerialize, BorshDeserialize)]
pub struct Samples {
    pub metric: Metric,
    /// A trimmed mean of `new`, which reports show.
    pub typical: Option<u64>,
    /// One for each round.
    pub new: Vec<f64>,
    /// Those of the `--vs` program, from the same rounds.
    pub old: Vec<f64>,
    pub change: Option<Change>,
}

#[derive(Clone, Debug, BorshSerialize, BorshDeserialize)]
pub struct Entry<'a> {
    pub test: Subject<'a>,
    pub finding: Finding<'a>,
}

impl<'a> Entry<'a> {
    /// The status in reports of an output that could not be saved.
    pub const NOT_SAVED: &'static str = "not-saved";

    #[inline]
    pub fn judgement(&self) -> Option<&Judgement<'a>> {
        match &self.finding {
            Finding::Judged(judgement)
            | Finding::Tried(judgement)
            | Finding::Regenerated(judgement, _)
            | Finding::Timed(judgement, _) => Some(judgement),
            Finding::Validated(_) => None,
        }
    }

    #[inline]
    pub fn samples(&self) -> Option<&Samples> {
        if let Finding::Timed(_, samples) = &self.finding { Some(samples) } else { None }
    }

    #[inline]
    pub fn verdict(&self) -> Verdict {
        match (self.judgement(), &self.finding) {
            (Some(judgement), _) => judgement.verdict,
            (None, Finding::Validated(None)) => Verdict::Accepted,
            (None, _) => Verdict::InvalidInput,
        }
    }

    #[inline]
    pub fn message(&self) -> &str {
        match &self.finding {
            Finding::Validated(faults) => faults.as_deref().unwrap_or_default(),
            _ => self.judgement().map_or("", |judgement| &judgement.message),
        }
    }

    #[inline]
    pub fn solution(&self) -> Option<&str> {
        self.judgement()?.solution.as_deref()
    }

    #[inline]
    pub fn answer(&self) -> Option<&Value<'a>> {
        self.judgement()?.answer.as_ref()
    }

    #[inline]
    pub fn expected(&self) -> Option<&Value<'a>> {
        self.judgement()?.expected.as_ref()
    }

    #[inline]
    pub fn is_reused(&self) -> bool {
        self.judgement().is_some_and(|judgement| judgement.is_reused)
    }

    pub fn score(&self) -> Option<f64> {
        self.judgement()?.score
    }

    #[inline]
    pub fn usage(&self) -> Option<Usage> {
        self.judgement()?.cost.usage()
    }

    /// The one time that reports show.
    #[inline]
    pub fn time_ns(&self) -> Option<u64> {
        self.typical(Metric::Time).or_else(|| self.judgement()?.cost.nanos())
    }

    #[inline]
    pub fn instructions(&self) -> Option<u64> {
        self.typical(Metric::Instructions)
    }

    /// Its time or its count.
    #[inline]
    pub fn figure(&self) -> Option<u64> {
        self.time_ns().or_else(|| self.instructions())
    }

    #[inline]
    pub fn metric(&self) -> Metric {
        self.samples().map_or(Metric::Time, |samples| samples.metric)
    }

    #[inline]
    fn typical(&self, metric: Metric) -> Option<u64> {
        self.samples().filter(|samples| samples.metric == metric)?.typical
    }

    #[inline]
    pub fn change(&self) -> Option<&Change> {
        self.samples()?.change.as_ref()
    }

    #[inline]
    pub fn is_unsaved(&self) -> bool {
        matches!(self.finding, Finding::Regenerated(_, Saving::Failed))
    }

    #[inline]
    pub fn is_trial(&self) -> bool {
        matches!(self.finding, Finding::Tried(_))
    }

    #[inline]
    fn is_slower(&self) -> bool {
        self.change().is_some_and(|change| change.speed == Speed::Slower)
    }

    /// Whether it fails the run, for whatever reason.
    #[inline]
    pub fn failed(&self) -> bool {
        (!self.verdict().passed() && !self.is_trial()) || self.is_unsaved() || self.is_slower()
    }

    /// What reports give as the verdict.
    #[inline]
    pub fn status(&self) -> &'static str {
        if self.is_unsaved() { Entry::NOT_SAVED } else { self.verdict().name() }
    }

    /// The status, or `slower` where that is all that is wrong.
    pub fn outcome(&self) -> &'static str {
        if self.verdict().passed() && self.is_slower() {
            Speed::Slower.name()
        } else {
            self.status()
        }
    }

    /// A copy that borrows nothing.
    pub fn owned(&self) -> Entry<'static> {
        let finding = match &self.finding {
            Finding::Judged(judgement) => Finding::Judged(judgement.owned()),
            Finding::Tried(judgement) => Finding::Tried(judgement.owned()),
            Finding::Validated(faults) => {
                Finding::Validated(faults.as_ref().map(|faults| faults.to_string().into()))
            }
            Finding::Regenerated(judgement, saving) => {
                Finding::Regenerated(judgement.owned(), *saving)
            }
            Finding::Timed(judgement, samples) => {
                Finding::Timed(judgement.owned(), samples.clone())
            }
        };
        Entry { test: self.test.owned(), finding }
    }

    /// Its parts, with a validation taken as a judgement of no solution.
    pub fn into_parts(self) -> (Subject<'a>, Judgement<'a>, Option<Box<Samples>>) {
        let verdict = self.verdict();
        match self.finding {
            Finding::Judged(judgement)
            | Finding::Tried(judgement)
            | Finding::Regenerated(judgement, _) => (self.test, judgement, None),
            Finding::Timed(judgement, samples) => (self.test, judgement, Some(samples)),
            Finding::Validated(faults) => {
                let message = faults.unwrap_or_default();
                (self.test, Judgement { verdict, message, ..Judgement::default() }, None)
            }
        }
    }
}
