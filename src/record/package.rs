//! What a run found out about a problem package as a whole.

use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::judge::Verdict;
use crate::support::path::Shown;
use crate::text::show;

/// What stands in a report of `grade` in place of text from a secret test.
pub const LEFT_OUT: &str = "reports give details only with --quote-secret-tests";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct PackageResult {
    pub name: String,
    /// As reached from the argument.
    pub path: String,
    pub is_scored: bool,
    pub best_score: Option<f64>,
    /// The groups that each solution has a result for.
    pub groups: Vec<String>,
    pub time_limit: Option<TimeLimit>,
    pub solutions: Vec<SolutionResult>,
    pub remarks: Vec<Remark>,
    pub toolchains: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SolutionResult {
    /// Its path within the package.
    pub name: String,
    pub verdict: Verdict,
    pub score: Option<f64>,
    pub expectation: Expected,
    /// Why the expectation is not met, or the solution was not run.
    pub reason: String,
    pub slowest_ns: Option<u64>,
    pub groups: Vec<GroupResult>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct GroupResult {
    pub verdict: Verdict,
    pub score: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Expected {
    Met,
    Unmet,
    NotRun,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TimeLimit {
    pub nanos: u64,
    pub origin: LimitOrigin,
    /// The slowest of the solutions that must be in time.
    pub below: Option<Margin>,
    /// The fastest of the solutions that must be too slow.
    pub above: Option<Margin>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum LimitOrigin {
    Declared,
    Inferred,
    /// On the command line.
    Given,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Margin {
    pub solution: String,
    /// Its time on its slowest test.
    pub nanos: u64,
    /// Whether it was stopped there, and would have gone on.
    pub was_stopped: bool,
}

/// An error or a note about one file of a package.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Remark {
    pub severity: Severity,
    pub text: String,
    /// What to do about it.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub advice: String,
    /// Lines to show as they are, such as an exchange with the interactor.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub detail: String,
    /// Lines that may quote a secret test. The terminal shows them, and no report has them.
    #[serde(skip)]
    pub secret_detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Severity {
    Error,
    Note,
}

/// What `check` gives a solution on a scored problem.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Score {
    pub package: String,
    pub solution: String,
    pub points: f64,
    pub best: Option<f64>,
}

impl Expected {
    pub const ALL: [Expected; 3] = [Expected::Met, Expected::Unmet, Expected::NotRun];

    pub fn name(self) -> &'static str {
        ["met", "unmet", "not-run"][self as usize]
    }
}

impl PackageResult {
    /// For one that could not be read or judged.
    pub fn failed(name: String, path: &Path, cause: impl ToString) -> PackageResult {
        let remarks = vec![Remark::error(cause.to_string(), "")];
        PackageResult { name, path: path.shown().into_owned(), remarks, ..Default::default() }
    }

    pub fn errors(&self) -> impl Iterator<Item = &Remark> {
        self.remarks.iter().filter(|remark| remark.severity == Severity::Error)
    }
}

impl SolutionResult {
    /// For one that was run on no test.
    pub fn unjudged(name: &str, verdict: Verdict, reason: &str) -> SolutionResult {
        SolutionResult {
            name: name.into(),
            verdict,
            score: None,
            expectation: if verdict == Verdict::NotRun {
                Expected::NotRun
            } else {
                Expected::Unmet
            },
            reason: reason.into(),
            slowest_ns: None,
            groups: Vec::new(),
        }
    }

    /// Its name without `submissions/`.
    pub fn short_name(&self) -> &str {
        short_name(&self.name)
    }
}

pub fn short_name(solution: &str) -> &str {
    solution.strip_prefix("submissions/").unwrap_or(solution)
}

/// To two decimals, for a table. The CSV and JSON reports have all of them.
pub fn short_score(score: f64) -> String {
    show::score((score * 100.0).round() / 100.0)
}

impl fmt::Display for GroupResult {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.score.filter(|score| self.verdict.is_accepted() && *score != 0.0) {
            Some(score) => f.write_str(&short_score(score)),
            None => f.write_str(self.verdict.abbreviation()),
        }
    }
}

impl Remark {
    /// `text` starts with the file that it is about.
    pub fn error(text: impl Into<String>, advice: impl Into<String>) -> Remark {
        Remark {
            severity: Severity::Error,
            text: text.into(),
            advice: advice.into(),
            detail: String::new(),
            secret_detail: String::new(),
        }
    }

    /// An error of `grade` whose `cause` may quote a secret test.
    pub fn with_secret_cause(text: &str, cause: String) -> Remark {
        Remark { secret_detail: cause, ..Remark::error(format!("{text}; {LEFT_OUT}"), "") }
    }

    pub fn note(text: impl Into<String>, advice: impl Into<String>) -> Remark {
        Remark { severity: Severity::Note, ..Remark::error(text, advice) }
    }
}

impl fmt::Display for Remark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.", self.text.trim_end_matches('.'))?;
        if self.advice.is_empty() { Ok(()) } else { write!(f, " {}", self.advice) }
    }
}

impl fmt::Display for TimeLimit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let origin = ["declared", "inferred", "given"][self.origin as usize];
        write!(f, "Time limit {} s, {origin}.", self.nanos as f64 / 1e9)?;
        if let Some(Margin { solution, nanos, .. }) = &self.below {
            let (time, ratio) = (
                show::nanos(*nanos as f64),
                show::ratio(self.nanos as f64 / (*nanos).max(1) as f64),
            );
            write!(f, " Below it by {ratio}: {} ({time}).", short_name(solution))?;
        }
        match &self.above {
            Some(Margin { solution, was_stopped: true, nanos }) if *nanos <= self.nanos => {
                write!(f, " Above it: {} (never ends).", short_name(solution))
            }
            Some(Margin { solution, nanos, was_stopped }) => {
                let (time, ratio) = (
                    show::nanos(*nanos as f64),
                    show::ratio(*nanos as f64 / self.nanos.max(1) as f64),
                );
                let (more, stopped) =
                    if *was_stopped { (" or more", "stopped at ") } else { ("", "") };
                write!(f, " Above it by {ratio}{more}: {} ({stopped}{time}).", short_name(solution))
            }
            None => Ok(()),
        }
    }
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Score {}", show::score(self.points))?;
        self.best.iter().try_for_each(|&best| write!(f, " of {}", show::score(best)))
    }
}
