//! The library's way to run a batch of the built-in problems, and the types that it gives out.
//!
//! These are a narrow view of the run's own entries: a batch starts no programs and times nothing
//! twice, and the types stay the same as the commands grow.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::engine::Engine;
use crate::jobs::check::{Exchanges, check};
use crate::jobs::solve::solve;
use crate::judge::{self, AnswerSource, Context, Judge, Solver};
use crate::package::{Package, Reader, Rules, Search};
use crate::problem::registry::Problems;
use crate::record::{self, Entry, Event, Timing};
use crate::support::pool::Pool;
use crate::text::value::Value;

/// Files, folders, zips and CSV tables to solve in parallel.
///
/// ```
/// use dpbatch::{Batch, Value};
///
/// let mut answers = Vec::new();
/// let summary = Batch::new(["data/easy2048/01-sample.in"])
///     .solve(|record| answers.extend(record.owned().answer))?;
/// assert_eq!(answers, [34, 92, 116].map(Value::Number));
/// assert_eq!(summary.failed(), 0);
/// # Ok::<(), std::io::Error>(())
/// ```
pub struct Batch {
    paths: Vec<PathBuf>,
    problems: Problems,
    pool: Pool,
}

impl Batch {
    /// A batch of the built-in problems, on every core.
    pub fn new(paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Batch {
        let paths = paths.into_iter().map(Into::into).collect();
        Batch { paths, problems: Problems::builtin(), pool: Pool::default() }
    }

    /// Sets the problems that inputs are matched against.
    pub fn problems(self, problems: Problems) -> Batch {
        Batch { problems, ..self }
    }

    /// Sets the number of worker threads.
    pub fn threads(self, threads: NonZeroUsize) -> Batch {
        Batch { pool: Pool::new(Some(threads)), ..self }
    }

    /// Solves every case, and shows `each` record in the natural order of the sources.
    ///
    /// A bad input is a record like any other. An error means that the batch could not be run:
    /// a path is missing, say, or no inputs were found.
    pub fn solve(&self, each: impl FnMut(&Record) + Send) -> io::Result<Summary> {
        self.run(None, each)
    }

    /// As [`solve`](Batch::solve), and compares the answers with the expected outputs by tokens.
    pub fn check(&self, each: impl FnMut(&Record) + Send) -> io::Result<Summary> {
        self.run(Some(AnswerSource::Stored), each)
    }

    fn run(
        &self,
        answers: Option<AnswerSource>,
        mut each: impl FnMut(&Record) + Send,
    ) -> io::Result<Summary> {
        let search = Search {
            columns: self.problems.columns(),
            paired: answers.is_some(),
            every_name: answers.is_some(),
            ..Search::default()
        };
        let files = search.run(&self.paths).map_err(io::Error::other)?;
        let reader = Reader { problems: self.problems.clone(), ..Reader::default() };
        let context = Context::new(reader, self.pool.clone());
        let engine = Engine::new(context.into(), Package::loose(files, Rules::default()));
        let mut totals = record::Summary::default();
        let listener = |event: Event| {
            if let Event::Finished(entry) = event {
                totals.add(entry);
                each(&Record::of(entry));
            }
            Ok(())
        };
        match answers {
            Some(answers) => check(
                &engine,
                &[Solver::BuiltIn],
                &Judge::new(&engine.context, answers),
                Exchanges::None,
                listener,
            )?,
            None => solve(&engine, &[Solver::BuiltIn], listener)?,
        }
        let slowest = totals.slowest().iter().map(|entry| Record::of(entry).owned()).collect();
        Ok(Summary { totals, slowest })
    }
}

/// The totals of a run.
#[derive(Default)]
pub struct Summary {
    totals: record::Summary,
    slowest: Vec<Record<'static>>,
}

impl Summary {
    /// The number of records.
    pub fn cases(&self) -> u64 {
        self.totals.cases()
    }

    /// The number of records that failed.
    pub fn failed(&self) -> u64 {
        self.totals.failed()
    }

    /// The number of records with each verdict that occurred.
    pub fn verdicts(&self) -> BTreeMap<Verdict, u64> {
        let counts = VERDICTS.map(|(verdict, own)| (verdict, self.totals.count(own)));
        counts.into_iter().filter(|&(_, count)| count > 0).collect()
    }

    /// The statistics of each problem, in the order of their names.
    pub fn timings(&self) -> Vec<Timing> {
        self.totals.timings()
    }

    /// The ten slowest cases, slowest first.
    pub fn slowest(&self) -> &[Record<'static>] {
        &self.slowest
    }
}

/// The result of one case, one CSV row, or one file that was judged as a whole.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Record<'a> {
    /// The path of the input, as reached from the argument.
    pub source: Cow<'a, str>,
    /// The position in the file from 1, or a row's id. A whole file has none.
    pub case: Option<Value<'a>>,
    /// The problem, if one was recognised.
    pub problem: Option<Cow<'a, str>>,
    /// The answer. A long one is cut short.
    pub answer: Option<Value<'a>>,
    /// The expected answer, if one was looked at. A long one is cut short.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expected: Option<Value<'a>>,
    /// What became of the case.
    pub verdict: Verdict,
    /// The time for solving, without reading.
    pub time_ns: Option<u64>,
    /// What went wrong.
    #[serde(default, skip_serializing_if = "str::is_empty")]
    pub message: Cow<'a, str>,
    /// The size of the case.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub size: Option<u64>,
    /// Where a CSV row starts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u64>,
}

impl<'a> Record<'a> {
    #[inline]
    fn of(entry: &'a Entry) -> Record<'a> {
        let verdict = VERDICTS.iter().find(|(_, own)| *own == entry.verdict());
        Record {
            source: Cow::Borrowed(&entry.test.source),
            case: entry.test.case.clone(),
            problem: entry.test.problem.as_deref().map(Cow::Borrowed),
            answer: entry.answer().cloned(),
            expected: entry.expected().cloned(),
            verdict: verdict.expect("the other verdicts are for programs").0,
            time_ns: entry.time_ns(),
            message: entry.message().into(),
            size: entry.test.size,
            line: entry.test.line,
        }
    }

    /// A copy that borrows nothing.
    pub fn owned(&self) -> Record<'static> {
        Record {
            source: self.source.to_string().into(),
            case: self.case.as_ref().map(Value::owned),
            problem: self.problem.as_ref().map(|problem| problem.to_string().into()),
            answer: self.answer.as_ref().map(Value::owned),
            expected: self.expected.as_ref().map(Value::owned),
            message: self.message.to_string().into(),
            ..*self
        }
    }

    /// The source and the case, as in `tests/7.in #2`.
    pub fn name(&self) -> String {
        record::Subject {
            source: self.source.clone(),
            case: self.case.clone(),
            ..Default::default()
        }
        .name()
    }

    /// Whether the case failed.
    pub fn failed(&self) -> bool {
        !self.verdict.passed()
    }
}

/// What became of a case.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// Answered, with nothing to compare against.
    #[default]
    Solved,
    /// The answer is the expected one.
    Accepted,
    /// The answer is not the expected one.
    WrongAnswer,
    /// There is no expected output.
    NoExpected,
    /// The input cannot be read, or breaks the problem's format.
    InvalidInput,
    /// The program used too much time.
    TimeLimit,
    /// The program used too much memory.
    MemoryLimit,
    /// The program wrote too much.
    OutputLimit,
    /// The program crashed or exited with an error.
    RuntimeError,
    /// The checker gave no verdict.
    CheckerFailed,
}

/// In the order of the enum.
const VERDICTS: [(Verdict, judge::Verdict); 10] = [
    (Verdict::Solved, judge::Verdict::Solved),
    (Verdict::Accepted, judge::Verdict::Accepted),
    (Verdict::WrongAnswer, judge::Verdict::WrongAnswer),
    (Verdict::NoExpected, judge::Verdict::NoExpected),
    (Verdict::InvalidInput, judge::Verdict::InvalidInput),
    (Verdict::TimeLimit, judge::Verdict::TimeLimit),
    (Verdict::MemoryLimit, judge::Verdict::MemoryLimit),
    (Verdict::OutputLimit, judge::Verdict::OutputLimit),
    (Verdict::RuntimeError, judge::Verdict::RuntimeError),
    (Verdict::CheckerFailed, judge::Verdict::CheckerFailed),
];

impl Verdict {
    /// The name in reports, such as `wrong-answer`.
    pub fn name(self) -> &'static str {
        VERDICTS[self as usize].1.name()
    }

    /// Whether it is `solved` or `accepted`.
    pub fn passed(self) -> bool {
        VERDICTS[self as usize].1.passed()
    }
}
