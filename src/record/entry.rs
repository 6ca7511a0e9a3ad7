//! The result of one case.

use std::borrow::Cow;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Change, Speed};
use crate::exec::Usage;
use crate::text::show;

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

impl Verdict {
    pub(crate) const ALL: [Verdict; 10] = [
        Verdict::Solved,
        Verdict::Accepted,
        Verdict::WrongAnswer,
        Verdict::NoExpected,
        Verdict::InvalidInput,
        Verdict::TimeLimit,
        Verdict::MemoryLimit,
        Verdict::OutputLimit,
        Verdict::RuntimeError,
        Verdict::CheckerFailed,
    ];

    /// The name in reports, such as `wrong-answer`.
    pub fn name(self) -> &'static str {
        match self {
            Verdict::Solved => "solved",
            Verdict::Accepted => "accepted",
            Verdict::WrongAnswer => "wrong-answer",
            Verdict::NoExpected => "no-expected",
            Verdict::InvalidInput => "invalid-input",
            Verdict::TimeLimit => "time-limit",
            Verdict::MemoryLimit => "memory-limit",
            Verdict::OutputLimit => "output-limit",
            Verdict::RuntimeError => "runtime-error",
            Verdict::CheckerFailed => "checker-failed",
        }
    }

    /// Whether it is `solved` or `accepted`.
    pub fn passed(self) -> bool {
        matches!(self, Verdict::Solved | Verdict::Accepted)
    }
}

/// An answer, or the name of a case.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Value<'a> {
    /// An integer.
    Number(i64),
    /// Anything else.
    Text(Cow<'a, str>),
}

impl<'a> Value<'a> {
    /// A number if `text` is exactly how that number is written.
    pub(crate) fn of(text: Cow<'a, str>) -> Self {
        let number = text.parse().ok().filter(|&number| itoa::Buffer::new().format(number) == text);
        number.map_or(Value::Text(text), Value::Number)
    }

    #[inline]
    pub(crate) fn as_str<'b>(&'b self, digits: &'b mut itoa::Buffer) -> &'b str {
        match self {
            Value::Number(number) => digits.format(*number),
            Value::Text(text) => text,
        }
    }

    /// An answer on one short line, or nothing.
    pub(crate) fn brief(value: &Option<Value>) -> String {
        let text = value.as_ref().map(|value| value.to_string().replace('\n', " "));
        show::plain(&show::clip(&text.unwrap_or_default(), 60)).into_owned()
    }

    pub(crate) fn owned(&self) -> Value<'static> {
        match self {
            Value::Number(number) => Value::Number(*number),
            Value::Text(text) => Value::Text(text.to_string().into()),
        }
    }
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str(&mut itoa::Buffer::new()))
    }
}

/// A 64-bit hash, saved in hexadecimal since JSON readers round such numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Hash(pub u64);

impl From<Hash> for String {
    fn from(hash: Hash) -> String {
        format!("{:016x}", hash.0)
    }
}

impl TryFrom<String> for Hash {
    type Error = std::num::ParseIntError;

    fn try_from(text: String) -> Result<Hash, Self::Error> {
        u64::from_str_radix(&text, 16).map(Hash)
    }
}

/// The result of one case, one CSV row, or one file that was judged as a whole.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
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
    /// What went wrong, or what was done.
    #[serde(default, skip_serializing_if = "str::is_empty")]
    pub message: Cow<'a, str>,
    /// The size of the case, or the bytes of an outside program's input.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub size: Option<u64>,
    /// Where a CSV row starts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) line: Option<u64>,
    /// Of the whole file or row, as clean text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) input_hash: Option<Hash>,
    /// Of the tokens of an answer that was cut short.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) answer_hash: Option<Hash>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) usage: Option<Usage>,
    /// One time for each round of `bench`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) samples_ns: Vec<f64>,
    /// Those of the `--vs` program, from the same rounds.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) old_samples_ns: Vec<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) change: Option<Box<Change>>,
}

impl Record<'_> {
    /// A copy that borrows nothing.
    pub fn owned(&self) -> Record<'static> {
        Record {
            source: self.source.to_string().into(),
            case: self.case.as_ref().map(Value::owned),
            problem: self.problem.as_ref().map(|problem| problem.to_string().into()),
            answer: self.answer.as_ref().map(Value::owned),
            expected: self.expected.as_ref().map(Value::owned),
            message: self.message.to_string().into(),
            samples_ns: self.samples_ns.clone(),
            old_samples_ns: self.old_samples_ns.clone(),
            change: self.change.clone(),
            verdict: self.verdict,
            time_ns: self.time_ns,
            size: self.size,
            line: self.line,
            input_hash: self.input_hash,
            answer_hash: self.answer_hash,
            usage: self.usage,
        }
    }

    /// The source and the case, as in `tests/7.in #2`.
    pub fn name(&self) -> String {
        self.case
            .as_ref()
            .map_or_else(|| self.source.to_string(), |case| format!("{} #{case}", self.source))
    }

    /// Whether the case failed or became slower.
    #[inline]
    pub fn failed(&self) -> bool {
        !self.verdict.passed()
            || self.change.as_ref().is_some_and(|change| change.speed == Speed::Slower)
    }

    /// Ranks the records of a comparison: the slower, then the faster, then the rest, each by size.
    pub(crate) fn notability(&self) -> Option<(bool, bool, u64)> {
        let Change { speed, ratio, .. } = self.change.as_deref()?;
        Some((*speed == Speed::Slower, *speed == Speed::Faster, (ratio.ln().abs() * 1e6) as u64))
    }

    /// The verdict, or `slower` where that is all that is wrong.
    pub(crate) fn outcome(&self) -> &'static str {
        if self.verdict.passed() && self.failed() {
            Speed::Slower.name()
        } else {
            self.verdict.name()
        }
    }
}
