//! What a solution did on a test.

use std::borrow::Cow;

use borsh::{BorshDeserialize, BorshSerialize};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::exec::Usage;
use crate::text::hash::Hash;
use crate::text::value::Value;

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    BorshSerialize,
    BorshDeserialize,
)]
pub enum Verdict {
    /// Answered, with nothing to compare against.
    #[default]
    Solved,
    Accepted,
    WrongAnswer,
    /// There is no answer to compare against, where one was asked for.
    NoExpected,
    InvalidInput,
    TimeLimit,
    MemoryLimit,
    OutputLimit,
    RuntimeError,
    CheckerFailed,
    /// The checker gave some of the credit.
    Partial,
    CompileError,
    /// There is no toolchain for it here, or the package asks for what is not supported.
    NotRun,
    /// Its group's result was settled without it.
    Skipped,
}

impl Verdict {
    /// Each verdict with its name in reports and its abbreviation, in the order of the enum.
    pub const ALL: [(Verdict, &str, &str); 14] = [
        (Verdict::Solved, "solved", "OK"),
        (Verdict::Accepted, "accepted", "AC"),
        (Verdict::WrongAnswer, "wrong-answer", "WA"),
        (Verdict::NoExpected, "no-expected", "NOA"),
        (Verdict::InvalidInput, "invalid-input", "INV"),
        (Verdict::TimeLimit, "time-limit", "TLE"),
        (Verdict::MemoryLimit, "memory-limit", "MLE"),
        (Verdict::OutputLimit, "output-limit", "OLE"),
        (Verdict::RuntimeError, "runtime-error", "RTE"),
        (Verdict::CheckerFailed, "checker-failed", "JE"),
        (Verdict::Partial, "partial", "PA"),
        (Verdict::CompileError, "compile-error", "CE"),
        (Verdict::NotRun, "not-run", "NR"),
        (Verdict::Skipped, "skipped", "-"),
    ];

    #[inline]
    pub fn name(self) -> &'static str {
        Verdict::ALL[self as usize].1
    }

    pub fn abbreviation(self) -> &'static str {
        Verdict::ALL[self as usize].2
    }

    pub fn named(name: &str) -> Option<Verdict> {
        Verdict::ALL.iter().find(|(_, own, _)| *own == name).map(|&(verdict, ..)| verdict)
    }

    #[inline]
    pub fn passed(self) -> bool {
        matches!(self, Verdict::Solved | Verdict::Accepted)
    }
}

impl Serialize for Verdict {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl<'de> Deserialize<'de> for Verdict {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Verdict, D::Error> {
        let name: String = Deserialize::deserialize(deserializer)?;
        Verdict::named(&name)
            .ok_or_else(|| serde::de::Error::custom(format!("unknown verdict {name}")))
    }
}

/// What solving took.
#[derive(Clone, Copy, Debug, Default, BorshSerialize, BorshDeserialize)]
pub enum Cost {
    /// Nothing was run.
    #[default]
    None,
    /// A built-in solver's time, without reading.
    Solving {
        nanos: u64,
    },
    Process(Usage),
}

impl Cost {
    /// For a process, its CPU time.
    #[inline]
    pub fn nanos(self) -> Option<u64> {
        match self {
            Cost::None => None,
            Cost::Solving { nanos } => Some(nanos),
            Cost::Process(usage) => Some(usage.cpu_ns),
        }
    }

    #[inline]
    pub fn usage(self) -> Option<Usage> {
        if let Cost::Process(usage) = self { Some(usage) } else { None }
    }
}

/// A verdict with all that backs it.
#[derive(Clone, Debug, Default, BorshSerialize, BorshDeserialize)]
pub struct Judgement<'a> {
    /// The program, or `None` for a built-in solver.
    pub solution: Option<Cow<'a, str>>,
    pub verdict: Verdict,
    /// The points of the test, or what a checker gave where a test has none of its own.
    pub score: Option<f64>,
    /// The solution's output, cut short if it is long.
    pub answer: Option<Value<'a>>,
    /// The expected output, cut short in the same way.
    pub expected: Option<Value<'a>>,
    /// A hash of all the output's tokens, if `answer` was cut short.
    pub answer_hash: Option<Hash>,
    pub message: Cow<'a, str>,
    pub cost: Cost,
    /// Whether the solution's run comes from the cache.
    pub is_reused: bool,
}

impl Judgement<'_> {
    pub fn owned(&self) -> Judgement<'static> {
        Judgement {
            solution: self.solution.as_ref().map(|name| name.to_string().into()),
            answer: self.answer.as_ref().map(Value::owned),
            expected: self.expected.as_ref().map(Value::owned),
            message: self.message.to_string().into(),
            ..*self
        }
    }

    /// Completes the judgement of a solver that gave an output.
    #[inline]
    pub fn rule(&mut self, ruling: Ruling) {
        // A message from the run is a hint at why the output may be wrong, so only a failure keeps it.
        self.message = if ruling.verdict.passed() || self.message.is_empty() {
            ruling.message.into()
        } else {
            format!("{}; {}", ruling.message, self.message).into()
        };
        (self.verdict, self.score, self.expected) = (ruling.verdict, ruling.score, ruling.expected);
    }
}

/// What a comparison or a checker made of an output.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Ruling {
    pub verdict: Verdict,
    pub score: Option<f64>,
    pub expected: Option<Value<'static>>,
    pub message: String,
    pub feedback: Option<Box<Feedback>>,
}

/// What a checker for Kattis left in its folder.
#[derive(Clone, Debug, PartialEq)]
pub struct Feedback {
    /// Points of its own, if it gave those and not a share of the test's.
    pub points: Option<f64>,
    pub message: String,
}

impl Ruling {
    pub fn new(verdict: Verdict, message: impl Into<String>) -> Ruling {
        Ruling { verdict, message: message.into(), ..Ruling::default() }
    }

    pub fn checker_failed(cause: impl std::fmt::Display) -> Ruling {
        Ruling::new(Verdict::CheckerFailed, format!("the checker failed: {cause}"))
    }

    pub fn accepted() -> Ruling {
        Ruling::new(Verdict::Accepted, "")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_is_in_the_order_of_the_enum() {
        assert!(Verdict::ALL.iter().enumerate().all(|(at, &(verdict, ..))| verdict as usize == at));
    }
}
