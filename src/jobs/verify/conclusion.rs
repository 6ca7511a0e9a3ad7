//! One solution's result, and the errors and notes about it, once it needs no more runs.

use std::io;
use std::time::Duration;

use super::candidate::{Candidate, Stage, State};
use super::expectation::{Results, SCORE_SLACK, is_within};
use super::trial::{Jury, Trial};
use super::{Work, strength};
use crate::exec::BuildError;
use crate::judge::Verdict;
use crate::judge::grading::Walk;
use crate::package::{Code, Definition, Solution};
use crate::record::{Expected, GroupResult, Remark, SolutionResult};
use crate::support::path::Shown;
use crate::text::show;

pub struct Conclusion {
    pub result: SolutionResult,
    pub remarks: Vec<Remark>,
    /// For each test, whether the result rests on it. It is empty if the solution was not built.
    pub counts: Vec<bool>,
}

/// The groups that get a column: the samples and the parts of the secret data.
pub fn shown_groups(definition: &Definition) -> Vec<usize> {
    let parts = |group: usize| {
        let inner: Vec<usize> = definition.groups[group].subgroups().collect();
        if inner.len() == definition.groups[group].members.len() { inner } else { vec![group] }
    };
    definition.groups[0].subgroups().flat_map(parts).collect()
}

impl Work<'_> {
    pub fn conclude(
        &self,
        candidate: &Candidate,
        jury: &Jury,
        limit: Duration,
    ) -> io::Result<Conclusion> {
        let (definition, solution) = (self.definition, candidate.solution);
        let walk = candidate.walk(self, jury);
        // Runs that were made ahead of need are left out, since they depend on the schedule.
        let mut trials: Vec<Option<Trial>> = vec![None; candidate.trials.len()];
        for test in candidate.counted_tests(self, &walk, limit) {
            trials[test].clone_from(&candidate.trials[test]);
        }
        let results = Results { work: self, walk: &walk, trials: &trials };
        let (overall, unmet) = (walk.overall(), results.unmet(&solution.expectation));

        let score = |score: f64| definition.scoring.map(|_| score);
        let group = |group: usize| match walk.groups[group] {
            Some(grade) => GroupResult { verdict: grade.verdict, score: score(grade.score) },
            None => GroupResult { verdict: Verdict::Skipped, score: score(0.0) },
        };
        let result = SolutionResult {
            name: solution.code.name.clone(),
            verdict: overall.verdict,
            score: score(overall.score).filter(|_| overall.verdict.class().is_some()),
            expectation: if unmet.is_some() { Expected::Unmet } else { Expected::Met },
            reason: match &unmet {
                Some(unmet) => unmet.reason.clone(),
                None if self.is_grading => results.first_failure().unwrap_or_default(),
                None => String::new(),
            },
            slowest_ns: trials.iter().flatten().map(Trial::cpu_ns).max(),
            groups: shown_groups(definition).into_iter().map(group).collect(),
        };

        let mut remarks = Vec::new();
        if let Some(unmet) = unmet {
            let text = format!("{}: {}", solution.code.path.shown(), unmet.reason);
            let mut remark = Remark::error(text, unmet.advice);
            if let Some(test) = unmet.test {
                let exchange = self.exchange(candidate, test, limit)?.unwrap_or_default();
                if self.may_quote(test) {
                    remark.detail = exchange;
                } else {
                    let message = &trials[test].as_ref().expect("it has been run").secret_message;
                    remark.secret_detail = format!("{message}\n{exchange}").trim().into();
                }
            }
            remarks.push(remark);
        } else {
            remarks.extend(short_of_best(definition, solution, overall.score));
        }
        remarks.extend(out_of_range(definition, &solution.code, &walk));
        remarks.extend(too_long(definition, &solution.code));
        if self.all_tests {
            remarks.extend(strength::caught_once(self, candidate));
        }
        Ok(Conclusion { result, remarks, counts: trials.iter().map(Option::is_some).collect() })
    }

    pub fn conclude_unbuilt(&self, code: &Code, error: &BuildError) -> Conclusion {
        // A contestant's compile error is their verdict, and no error of the run.
        let is_verdict = self.is_grading && matches!(error, BuildError::Rejected { .. });
        Conclusion {
            result: SolutionResult::unjudged(
                &code.name,
                Verdict::of_unbuilt(error),
                &error.brief(),
            ),
            remarks: if is_verdict { Vec::new() } else { vec![self.build_failure(code, error)] },
            counts: Vec::new(),
        }
    }

    pub fn build_failure(&self, code: &Code, error: &BuildError) -> Remark {
        let path = code.path.shown();
        if matches!(error, BuildError::Rejected { .. }) {
            return Remark::error(
                format!("{path}: it does not build: {}", error.brief()),
                "Mend it.",
            );
        }
        let advice = if self.is_grading { "" } else { "--skip leaves it out." };
        Remark::error(format!("{path}: it was not run, since {error}"), advice)
    }

    /// Runs an interactive test again, for what the two programs say to each other.
    fn exchange(
        &self,
        candidate: &Candidate,
        test: usize,
        limit: Duration,
    ) -> io::Result<Option<String>> {
        let State::Ready(submission) = &candidate.state else { return Ok(None) };
        if !self.definition.judging.is_interactive {
            return Ok(None);
        }
        let context = &self.engine.context;
        let input = self.loaded_input(test);
        submission.exchange(context, &self.rules_for(candidate, test, Stage::Judging(limit)), input)
    }
}

fn short_of_best(definition: &Definition, solution: &Solution, score: f64) -> Option<Remark> {
    let best = definition.scoring?.best?;
    (solution.expectation.must_be_right() && (score - best).abs() > SCORE_SLACK).then(|| {
        let (path, [score, best]) = (solution.code.path.shown(), [score, best].map(show::score));
        Remark::note(format!("{path}: it is accepted with {score} of {best} points"), "")
    })
}

/// An error for the first group whose score is outside the range that it declares.
fn out_of_range(definition: &Definition, code: &Code, walk: &Walk) -> Option<Remark> {
    let (group, score) =
        definition.groups.iter().zip(&walk.groups).find_map(|(group, grade)| {
            let score = grade.filter(|grade| grade.verdict.class().is_some())?.score;
            (!is_within(group.range, score)).then_some((group, score))
        })?;
    let (path, name, score) = (code.path.shown(), &group.name, show::score(score));
    let [low, high] = group.range.map(show::score);
    let text = format!("{path}: it scores {score} on data/{name}, whose range is {low} to {high}");
    Some(Remark::error(text, "Mend the scores of that group, or its range."))
}

fn too_long(definition: &Definition, code: &Code) -> Option<Remark> {
    let most = definition.code_limit.filter(|&most| code.size > most)?;
    let [size, most] = [code.size, most].map(|bytes| show::bytes(bytes as f64));
    let text = format!("{}: it has {size}, over the limit of {most}", code.path.shown());
    Some(Remark::error(text, "Shorten it, or raise limits.code."))
}
