//! The words and figures that all the reports of `grade` share.

use crate::judge::Verdict;
use crate::record::{About, Mark, PackageResult, Ranked, Ranking, short_score};
use crate::text::show;

/// One cell of a ranked table.
pub struct Points {
    /// `-` if nothing was handed in, and `?` if it was not graded.
    pub score: String,
    /// Why the score is not full, and otherwise nothing.
    pub verdict: &'static str,
}

impl Points {
    pub fn of(mark: Option<&Mark>, problem: &PackageResult) -> Points {
        let Some(mark) = mark else { return Points { score: "?".into(), verdict: "" } };
        let Some(result) = &mark.result else { return Points { score: "-".into(), verdict: "" } };
        let Some(score) = mark.score() else {
            return Points { score: "?".into(), verdict: result.verdict.abbreviation() };
        };
        let is_full =
            problem.best_score.map_or(result.verdict.passed(), |best| score >= best - 1e-6);
        let verdict = if is_full {
            ""
        } else if result.verdict.passed() {
            Verdict::Partial.abbreviation()
        } else {
            result.verdict.abbreviation()
        };
        Points { score: short_score(score), verdict }
    }

    pub fn of_row(row: &Ranked, problems: &[PackageResult]) -> Vec<Points> {
        row.marks.iter().zip(problems).map(|(mark, problem)| Points::of(*mark, problem)).collect()
    }

    pub fn text(&self) -> String {
        format!("{} {}", self.score, self.verdict).trim_end().to_owned()
    }
}

/// A mark in words: `wrong-answer, 30 of 100`.
pub fn outcome(mark: &Mark, problem: &PackageResult) -> String {
    format!("{}, {}", mark.status(), score_of_best(mark, problem))
}

pub fn score_of_best(mark: &Mark, problem: &PackageResult) -> String {
    match (mark.score(), problem.best_score) {
        (Some(score), Some(best)) => format!("{} of {}", short_score(score), short_score(best)),
        (Some(score), None) => short_score(score),
        (None, _) => "not graded".into(),
    }
}

/// What the signs in a ranked table mean, if it has any.
pub fn legend(ranking: &Ranking) -> Option<String> {
    let signs = [(missing(ranking), "- nothing handed in"), (ungraded(ranking), "? not graded")];
    let used: Vec<_> =
        signs.iter().filter(|(count, _)| *count > 0).map(|(_, sign)| *sign).collect();
    (!used.is_empty()).then(|| used.join(", "))
}

fn count(ranking: &Ranking, counts: impl Fn(Option<&Mark>) -> bool) -> u64 {
    ranking.rows.iter().flat_map(|row| &row.marks).filter(|mark| counts(**mark)).count() as u64
}

fn missing(ranking: &Ranking) -> u64 {
    count(ranking, |mark| mark.is_some_and(|mark| mark.result.is_none()))
}

fn ungraded(ranking: &Ranking) -> u64 {
    count(ranking, |mark| mark.and_then(Mark::score).is_none())
}

/// `2 contestants, 3 problems: 5 submissions graded, 1 missing`.
pub fn tally(about: &About, ranking: &Ranking) -> String {
    let (contestants, problems) = (ranking.rows.len() as u64, ranking.problems.len() as u64);
    let (missing, ungraded) = (missing(ranking), ungraded(ranking));
    let mut tally = format!(
        "{}, {}: {} graded",
        show::count(contestants, "contestant"),
        show::count(problems, "problem"),
        show::count(contestants * problems - missing - ungraded, "submission"),
    );
    for (count, state) in [(missing, "missing"), (ungraded, "not graded")] {
        if count > 0 {
            tally += &format!(", {} {state}", show::grouped(count));
        }
    }
    if let Some(shard) = about.shard {
        tally += &format!(", in shard {} of {}", shard.index, shard.count);
    }
    tally
}
