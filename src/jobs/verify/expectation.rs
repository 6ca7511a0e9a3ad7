//! Holding a solution's results to what the package expects of it.

use super::Work;
use super::trial::Trial;
use crate::judge::Verdict;
use crate::judge::grading::{Grade, Walk};
use crate::package::{Class, Expectation, Requirement, Scope};
use crate::text::show;

/// A grader prints six decimals.
pub const SCORE_SLACK: f64 = 1e-5;
const MEND: &str = "Mend the solution or the test, or change what is expected of the solution.";
const STRENGTHEN: &str =
    "Add a test on which it fails in that way, or change what is expected of it.";

pub fn is_within([low, high]: [f64; 2], score: f64) -> bool {
    (low - SCORE_SLACK..=high + SCORE_SLACK).contains(&score)
}

pub struct Unmet {
    pub reason: String,
    pub advice: &'static str,
    /// The test that shows it.
    pub test: Option<usize>,
}

/// One solution's results, when all that count are known.
pub struct Results<'a> {
    pub work: &'a Work<'a>,
    pub walk: &'a Walk,
    /// `None` for a test that does not count.
    pub trials: &'a [Option<Trial>],
}

impl Results<'_> {
    /// The first way in which the results fall short of `expectation`.
    pub fn unmet(&self, expectation: &Expectation) -> Option<Unmet> {
        let unjudged = self.first(0..self.trials.len(), |verdict| verdict.class().is_none());
        let unjudged = unjudged
            .map(|test| Unmet { advice: "Mend the checker.", ..self.at(test, "a verdict") });
        let of_grader = || {
            Some(Unmet { reason: self.walk.fault.clone()?, advice: "Mend the grader.", test: None })
        };
        unjudged
            .or_else(of_grader)
            .or_else(|| {
                expectation
                    .requirements
                    .iter()
                    .find_map(|requirement| self.unmet_requirement(requirement))
            })
            .or_else(|| self.unmet_overall(expectation))
    }

    pub fn first_failure(&self) -> Option<String> {
        let test = self.first(self.walk.reached.iter().copied(), |verdict| !verdict.passed())?;
        Some(self.described(test))
    }

    /// As in `wrong-answer on 1.in: …`.
    fn described(&self, test: usize) -> String {
        let judgement = &self.trials[test].as_ref().expect("it has been run").judgement;
        let colon = if judgement.message.is_empty() { "" } else { ": " };
        let (verdict, name) = (judgement.verdict.name(), self.work.test_name(test));
        format!("{verdict} on {name}{colon}{}", judgement.message)
    }

    fn first(
        &self,
        mut tests: impl Iterator<Item = usize>,
        is_wanted: impl Fn(Verdict) -> bool,
    ) -> Option<usize> {
        tests.find(|&test| {
            self.trials[test].as_ref().is_some_and(|trial| is_wanted(trial.verdict()))
        })
    }

    /// For a result on `test` that is not the `expected` one.
    fn at(&self, test: usize, expected: &str) -> Unmet {
        let reason = format!("expected {expected}, and got {}", self.described(test));
        Unmet { reason, advice: MEND, test: Some(test) }
    }

    fn unmet_overall(&self, expectation: &Expectation) -> Option<Unmet> {
        let (wanted, Grade { verdict, score, .. }) = (expectation.verdict?, self.walk.overall());
        let without_test = |reason| Some(Unmet { reason, advice: STRENGTHEN, test: None });
        if verdict.class() == Some(wanted) {
            let is_perfect = match self.work.definition.scoring {
                Some(scoring) => {
                    scoring.best.is_some_and(|best| (score - best).abs() < SCORE_SLACK)
                }
                None => true,
            };
            if expectation.is_partial && is_perfect {
                return without_test("expected part of the score, and got all of it".into());
            }
            return None;
        }
        let is_cause = |own: Verdict| own == verdict && !own.is_accepted();
        match self.first(self.walk.reached.iter().copied(), is_cause) {
            Some(test) => Some(self.at(
                test,
                if expectation.is_partial { "some group to pass" } else { wanted.code() },
            )),
            None if self.walk.overall().all_passed => {
                without_test(format!("expected {}, and it passes every test", wanted.code()))
            }
            None => Some(Unmet {
                reason: format!(
                    "expected {}, and got {} with {} points",
                    wanted.code(),
                    verdict.name(),
                    show::score(score)
                ),
                advice: "A solution that passes some groups belongs in partially_accepted.",
                test: None,
            }),
        }
    }

    fn unmet_requirement(&self, requirement: &Requirement) -> Option<Unmet> {
        let Requirement { origin, permitted, required, .. } = requirement;
        let tests = || requirement.tests(self.trials.len());
        let is_among = |classes: &[Class], verdict: Verdict| {
            verdict.class().is_some_and(|own| classes.contains(&own))
        };
        let listed = |classes: &[Class]| {
            classes.iter().map(|class| class.code()).collect::<Vec<_>>().join(" or ")
        };
        let without_test = |reason| Some(Unmet { reason, advice: STRENGTHEN, test: None });
        if let Some(test) = self.first(tests(), |verdict| !is_among(permitted, verdict)) {
            return Some(self.at(test, &format!("only {} ({origin})", listed(permitted))));
        }
        let has_tests = requirement.is_about_tests() && tests().next().is_some();
        if has_tests && self.first(tests(), |verdict| is_among(required, verdict)).is_none() {
            return without_test(format!(
                "expected {} on some test ({origin}), and got none",
                listed(required)
            ));
        }
        if let Some(message) = &requirement.message
            && !tests()
                .filter_map(|test| self.trials[test].as_ref())
                .any(|trial| trial.feedback.contains(message))
        {
            return without_test(format!(
                "expected the checker to say {message:?} ({origin}), and it never does"
            ));
        }
        let [low, high] = requirement.score?;
        let groups =
            if let Scope::Part { groups, .. } = &requirement.scope { &groups[..] } else { &[0] };
        let mut scores =
            groups.iter().map(|&group| self.walk.groups[group].map_or(0.0, |grade| grade.score));
        let score = scores.find(|score| !is_within([low, high], *score))?;
        let wanted = if low == high {
            show::score(low)
        } else {
            format!("{} to {}", show::score(low), show::score(high))
        };
        let reason = format!("expected {wanted} points ({origin}), and got {}", show::score(score));
        Some(Unmet { reason, advice: MEND, test: None })
    }
}
