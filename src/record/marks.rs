//! What `grade` gives each contestant, and the ranking that follows from it.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::{About, PackageResult, SolutionResult};
use crate::judge::Verdict;
use crate::package::order;

/// One contestant on one problem.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Mark {
    pub contestant: String,
    pub problem: String,
    /// `None` if nothing was handed in. Its name is the solution of each of its entries.
    pub result: Option<SolutionResult>,
}

impl Mark {
    pub fn status(&self) -> &'static str {
        self.result.as_ref().map_or("missing", |result| result.verdict.name())
    }

    /// `None` if it could not be graded, which is no fault of the contestant's.
    pub fn score(&self) -> Option<f64> {
        match &self.result {
            Some(result) if result.verdict != Verdict::CompileError => result.score,
            _ => Some(0.0),
        }
    }

    /// The compiler's first error, the first test that failed, or why it was not graded.
    pub fn reason(&self) -> &str {
        self.result.as_ref().map_or("", |result| &result.reason)
    }
}

pub struct Ranking<'a> {
    pub problems: &'a [PackageResult],
    /// The best first.
    pub rows: Vec<Ranked<'a>>,
}

pub struct Ranked<'a> {
    /// Those with the same total share a rank, and the next rank is left out: 1, 2, 2, 4.
    pub rank: usize,
    pub contestant: &'a str,
    pub total: f64,
    /// For each problem. `None` only in a saved run that lacks it.
    pub marks: Vec<Option<&'a Mark>>,
}

impl About {
    /// `None` unless this is a run of `grade`.
    pub fn ranking(&self) -> Option<Ranking<'_>> {
        (self.command == "grade").then(|| Ranking::of(&self.packages, &self.marks))
    }
}

impl<'a> Ranking<'a> {
    fn of(problems: &'a [PackageResult], marks: &'a [Mark]) -> Ranking<'a> {
        let mut by_contestant = HashMap::<&str, Vec<Option<&Mark>>>::new();
        for mark in marks {
            let row = by_contestant.entry(&mark.contestant).or_insert(vec![None; problems.len()]);
            if let Some(column) = problems.iter().position(|own| own.name == mark.problem) {
                row[column] = Some(mark);
            }
        }
        let ranked = |(contestant, marks): (&'a str, Vec<Option<&'a Mark>>)| {
            let sum: f64 = marks.iter().flatten().filter_map(|mark| mark.score()).sum();
            // Scores have six decimals, and the order of adding them must not break a tie.
            // Adding 0 turns -0, the sum of no scores, into 0.
            Ranked { rank: 1, contestant, total: (sum * 1e6).round() / 1e6 + 0.0, marks }
        };
        let mut rows: Vec<Ranked> = by_contestant.into_iter().map(ranked).collect();
        rows.sort_by_cached_key(|row| (order::key(row.contestant.as_bytes()), row.contestant));
        rows.sort_by(|a, b| b.total.total_cmp(&a.total));
        for at in 1..rows.len() {
            let is_tied = rows[at].total == rows[at - 1].total;
            rows[at].rank = if is_tied { rows[at - 1].rank } else { at + 1 };
        }
        Ranking { problems, rows }
    }
}
