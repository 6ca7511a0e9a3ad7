//! From all that was run to each solution's result, and to the package's.

use std::io;
use std::time::Duration;

use super::candidate::{Candidate, Stage, State};
use super::expectation::{Results, SCORE_SLACK};
use super::schedule::{Progress, Role};
use super::trial::{Jury, Trial};
use super::{Work, strength};
use crate::engine::finished;
use crate::exec::BuildError;
use crate::judge::{Judgement, Validity, Verdict};
use crate::package::{Code, Definition};
use crate::record::{
    Entry, Event, Expected, Finding, GroupResult, LimitOrigin, Listener, Margin, PackageResult,
    Remark, SolutionResult, Subject, TimeLimit,
};
use crate::support::path::Shown;
use crate::text::show;

pub struct Concluded {
    result: SolutionResult,
    remarks: Vec<Remark>,
    /// For each test, whether the result rests on it.
    counts: Vec<bool>,
}

/// The groups that get a column: the samples and the parts of the secret data.
pub fn shown_groups(definition: &Definition) -> Vec<usize> {
    let parts = |group: usize| {
        let inner: Vec<usize> = definition.groups[group].subgroups().collect();
        if inner.len() == definition.groups[group].members.len() { inner } else { vec![group] }
    };
    definition.groups[0].subgroups().flat_map(parts).collect()
}

fn unbuilt(code: &Code, error: &BuildError, is_grading: bool) -> Remark {
    let (path, advice) = (code.path.shown(), if is_grading { "" } else { "--skip leaves it out." });
    match error {
        BuildError::Rejected { .. } => {
            Remark::error(format!("{path}: it does not build: {}", error.brief()), "Mend it.")
        }
        _ => Remark::error(format!("{path}: it was not run, since {error}"), advice),
    }
}

impl Work<'_> {
    fn conclude(
        &self,
        candidate: &Candidate,
        jury: &Jury,
        limit: Duration,
    ) -> io::Result<Concluded> {
        let (definition, code) = (self.definition, &candidate.solution.code);
        let (walk, counted) = candidate.counted(self, jury, limit)?;
        let mut trials: Vec<Option<Trial>> = vec![None; candidate.trials.len()];
        counted.into_iter().for_each(|test| trials[test].clone_from(&candidate.trials[test]));
        let results = Results { work: self, walk: &walk, trials: &trials };
        let (overall, unmet) = (results.overall(), results.unmet(&candidate.solution.expectation));

        let score = |score: f64| definition.scoring.map(|_| score);
        let group = |group: usize| match walk.groups[group] {
            Some(grade) => GroupResult { verdict: grade.verdict, score: score(grade.score) },
            None => GroupResult { verdict: Verdict::Skipped, score: score(0.0) },
        };
        let result = SolutionResult {
            name: code.name.clone(),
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

        let (path, mut remarks) = (code.path.shown(), Vec::new());
        if let Some(unmet) = unmet {
            let detail =
                unmet.test.map(|test| self.exchange(candidate, test, limit)).transpose()?.flatten();
            let remark = Remark::error(format!("{path}: {}", unmet.reason), unmet.advice);
            remarks.push(Remark { detail: detail.unwrap_or_default(), ..remark });
        } else if let Some(best) = definition.scoring.and_then(|scoring| scoring.best)
            && candidate.solution.expectation.must_be_right()
            && (overall.score - best).abs() > SCORE_SLACK
        {
            let text = format!(
                "{path}: it is accepted with {} of {} points",
                show::score(overall.score),
                show::score(best)
            );
            remarks.push(Remark::note(text, ""));
        }
        let graded = definition
            .groups
            .iter()
            .zip(&walk.groups)
            .filter_map(|(group, grade)| Some((group, (*grade)?)));
        for (group, grade) in graded.filter(|(_, grade)| grade.verdict.class().is_some()) {
            let [low, high] = group.range;
            if !(low - SCORE_SLACK..=high + SCORE_SLACK).contains(&grade.score) {
                let [score, low, high] = [grade.score, low, high].map(show::score);
                let text = format!(
                    "{path}: it scores {score} on data/{}, whose range is {low} to {high}",
                    group.name
                );
                remarks.push(Remark::error(text, "Mend the scores of that group, or its range."));
                break;
            }
        }
        if let Some(most) = definition.code_limit.filter(|&most| code.size > most) {
            let [size, most] = [code.size, most].map(|bytes| show::bytes(bytes as f64));
            remarks.push(Remark::error(
                format!("{path}: it has {size}, over the limit of {most}"),
                "Shorten it, or raise limits.code.",
            ));
        }
        remarks.extend(strength::caught_once(self, candidate).filter(|_| self.all_tests));
        Ok(Concluded { result, remarks, counts: trials.iter().map(Option::is_some).collect() })
    }

    fn first_time_out(&self, candidate: &Candidate) -> Option<Remark> {
        let mut trials = candidate.trials.iter().enumerate();
        let (test, trial) = trials.find_map(|(test, trial)| {
            Some((test, trial.as_ref().filter(|own| own.verdict() == Verdict::TimeLimit)?))
        })?;
        let (path, name) = (candidate.solution.code.path.shown(), self.test_name(test));
        let advice =
            if self.definition.judging.is_interactive { "Does it flush its output?" } else { "" };
        Some(Remark::error(format!("{path}: on {name}, {}", trial.judgement.message), advice))
    }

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

    fn subject(&self, test: usize) -> Subject<'_> {
        Subject::of(self.engine.package.file_test(test))
    }
}

impl<L: Listener> Progress<'_, L> {
    /// Tells of each solution whose result has become known.
    pub fn conclude_candidates(&mut self) -> io::Result<()> {
        for (candidate, concluded) in self.candidates.iter().zip(&mut self.concluded) {
            if concluded.is_some() || !candidate.is_shown || !candidate.is_done() {
                continue;
            }
            let own = match (&candidate.state, &self.jury, self.stage) {
                (State::Unbuilt(error), ..) => Concluded {
                    result: SolutionResult::unjudged(
                        &candidate.solution.code.name,
                        Verdict::of_unbuilt(error),
                        &error.brief(),
                    ),
                    remarks: match error {
                        BuildError::Rejected { .. } if self.work.is_grading => Vec::new(),
                        _ => vec![unbuilt(&candidate.solution.code, error, self.work.is_grading)],
                    },
                    counts: Vec::new(),
                },
                (_, Some(jury), Stage::Judging(limit)) => {
                    self.work.conclude(candidate, jury, limit)?
                }
                _ => continue,
            };
            (self.listener)(Event::Graded(&self.result, &concluded.insert(own).result))?;
        }
        Ok(())
    }

    /// Emits an entry for each input and for each solution on each test, and gives the whole.
    pub fn finish(mut self, origin: LimitOrigin) -> io::Result<PackageResult> {
        let (work, is_whole) = (self.work, !self.work.engine.context.cancellation.is_cancelled());
        self.emit_entries()?;
        let mut remarks = std::mem::take(&mut self.result.remarks);
        self.unbuilt.sort_by_key(|(_, code, _)| &code.name);
        remarks.extend(
            self.unbuilt.iter().map(|(_, code, error)| unbuilt(code, error, work.is_grading)),
        );
        if work.checks_data && is_whole {
            let are_built =
                !self.unbuilt.iter().any(|(role, ..)| matches!(role, Role::Validator(_)));
            remarks.extend(self.data.remarks(work, work.has_all_validators && are_built));
            remarks.extend(strength::duplicates(work));
        }

        let is_waiting = self
            .candidates
            .iter()
            .zip(&self.concluded)
            .any(|(own, result)| own.is_shown && result.is_none());
        let mut reason = "the package cannot be judged";
        if let (Some(jury), Stage::Judging(limit)) = (&self.jury, self.stage) {
            let below = work.slowest(&self.candidates, jury)?.map(|slowest| Margin {
                solution: self.candidates[slowest.candidate].solution.code.name.clone(),
                nanos: slowest.nanos,
                was_stopped: false,
            });
            let above = work.margin_above(&self.candidates, limit);
            let limit = TimeLimit { nanos: limit.as_nanos() as u64, origin, below, above };
            remarks.extend(
                work.thin_margins(&limit).into_iter().filter(|_| is_whole && !work.is_grading),
            );
            self.result.time_limit = Some(limit);
        } else if self.jury.is_some() && is_waiting && is_whole {
            reason = "there is no time limit";
            let text = format!(
                "{}: no accepted solution has run in time, so no time limit can be inferred",
                self.result.path
            );
            remarks.push(Remark::error(text, "Add or mend one, or give --time-limit."));
            remarks.extend(self.candidates.iter().filter_map(|own| work.first_time_out(own)));
        }

        self.result.solutions.clear();
        for (candidate, concluded) in
            self.candidates.iter().zip(self.concluded).filter(|(own, _)| own.is_shown)
        {
            match concluded {
                Some(concluded) => {
                    remarks.extend(concluded.remarks);
                    self.result.solutions.push(concluded.result);
                }
                None if is_whole => self.result.solutions.push(SolutionResult::unjudged(
                    &candidate.solution.code.name,
                    Verdict::NotRun,
                    reason,
                )),
                None => {}
            }
        }
        if self.result.solutions.len() == work.definition.solutions.len() && !work.is_grading {
            remarks.extend(strength::indistinct_groups(&self.result));
        }
        remarks.sort_by_key(|remark| remark.severity);
        self.result.remarks = remarks;
        for toolchain in &self.toolchains {
            let is_asked = work.names_versions && is_whole;
            let executor = &*work.engine.context.executor;
            self.result.toolchains.push(if is_asked {
                toolchain.describe(executor)?
            } else {
                toolchain.name()
            });
        }
        Ok(self.result)
    }

    fn emit_entries(&mut self) -> io::Result<()> {
        let work = self.work;
        let mut emit = |test: usize, finding: Finding| {
            let told =
                (self.listener)(Event::Finished(&Entry { test: work.subject(test), finding }));
            // All has been run by now, so everything is told of even if the listener has heard enough.
            finished(told).map(drop)
        };
        for test in 0..work.definition.tests.len() {
            self.data
                .validity(test)
                .iter()
                .try_for_each(|validity: &&Validity| emit(test, Finding::of_validity(validity)))?;
        }
        for (candidate, concluded) in self.candidates.iter().zip(&self.concluded) {
            for (test, &counts) in concluded.iter().flat_map(|own| &own.counts).enumerate() {
                let skipped = || Judgement { verdict: Verdict::Skipped, ..Judgement::default() };
                let trial = candidate.trials[test].as_ref().filter(|_| counts);
                let mut judgement = trial.map_or_else(skipped, |trial| trial.judgement.clone());
                judgement.solution = Some(candidate.solution.code.name.as_str().into());
                emit(test, Finding::Tried(judgement))?;
            }
        }
        Ok(())
    }
}
