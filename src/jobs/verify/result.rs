//! From all that was run to the entries and the result of the package.

use std::io;
use std::time::Duration;

use super::candidate::{Candidate, Stage, State};
use super::schedule::Scheduler;
use super::trial::Jury;
use super::{Work, strength};
use crate::engine::none_if_cancelled;
use crate::judge::{Judgement, Verdict};
use crate::record::{
    Entry, Event, Finding, LimitOrigin, Listener, Margin, PackageResult, Remark, SolutionResult,
    Subject, TimeLimit,
};
use crate::support::path::Shown;

impl<L: Listener> Scheduler<'_, L> {
    /// Emits the result of each solution for which that has just become known.
    pub fn conclude_candidates(&mut self) -> io::Result<()> {
        for (candidate, conclusion) in self.candidates.iter().zip(&mut self.conclusions) {
            if conclusion.is_some() || !candidate.is_shown || !candidate.is_done() {
                continue;
            }
            let own = match (&candidate.state, &self.jury, self.stage) {
                (State::Unbuilt(error), ..) => {
                    self.work.conclude_unbuilt(&candidate.solution.code, error)
                }
                (_, Some(jury), Stage::Judging(limit)) => {
                    self.work.conclude(candidate, jury, limit)?
                }
                _ => continue,
            };
            (self.listener)(Event::Graded(&self.result, &conclusion.insert(own).result))?;
        }
        Ok(())
    }

    /// Emits an entry for each input and for each solution on each test, and completes the result.
    ///
    /// A run that was cancelled leaves out the remarks that only a whole run can back.
    pub fn finish(mut self, origin: LimitOrigin) -> io::Result<PackageResult> {
        let (work, is_whole) = (self.work, !self.work.engine.context.cancellation.is_cancelled());
        self.emit_entries()?;
        self.unbuilt.sort_by_key(|(build, _)| &build.code.name);
        for (build, error) in &self.unbuilt {
            self.result.remarks.push(work.build_failure(build.code, error));
        }
        if work.checks_data && is_whole {
            let are_built = !self.unbuilt.iter().any(|(build, _)| build.is_validator());
            self.result
                .remarks
                .extend(self.data.remarks(work, work.has_all_validators && are_built));
            self.result.remarks.extend(strength::duplicates(work));
        }

        let mut why_unjudged = "the package cannot be judged";
        match (&self.jury, self.stage) {
            (Some(jury), Stage::Judging(limit)) => {
                let limit = self.limit_with_margins(jury, limit, origin);
                if is_whole && !work.is_grading {
                    self.result.remarks.extend(work.thin_margins(&limit));
                }
                self.result.time_limit = Some(limit);
            }
            (Some(_), Stage::TimeRules) if is_whole && self.has_unconcluded() => {
                why_unjudged = "there is no time limit";
                self.explain_missing_limit();
            }
            _ => {}
        }
        self.add_solutions(is_whole.then_some(why_unjudged));
        if self.result.solutions.len() == work.definition.solutions.len() && !work.is_grading {
            let notes = strength::indistinct_groups(&self.result);
            self.result.remarks.extend(notes);
        }
        self.result.remarks.sort_by_key(|remark| remark.severity);

        for toolchain in &self.toolchains {
            self.result.toolchains.push(if work.names_versions && is_whole {
                toolchain.describe(&*work.engine.context.executor)?
            } else {
                toolchain.name()
            });
        }
        Ok(self.result)
    }

    fn limit_with_margins(&self, jury: &Jury, limit: Duration, origin: LimitOrigin) -> TimeLimit {
        let below = self.work.slowest(&self.candidates, jury).map(|slowest| Margin {
            solution: self.candidates[slowest.candidate].solution.code.name.clone(),
            nanos: slowest.nanos,
            was_stopped: false,
        });
        let above = self.work.margin_above(&self.candidates, limit);
        TimeLimit { nanos: limit.as_nanos() as u64, origin, below, above }
    }

    fn has_unconcluded(&self) -> bool {
        let mut all = self.candidates.iter().zip(&self.conclusions);
        all.any(|(candidate, conclusion)| candidate.is_shown && conclusion.is_none())
    }

    fn explain_missing_limit(&mut self) {
        let path = &self.result.path;
        let text = format!(
            "{path}: no accepted solution has run in time, so no time limit can be inferred"
        );
        self.result.remarks.push(Remark::error(text, "Add or mend one, or give --time-limit."));
        self.result
            .remarks
            .extend(self.candidates.iter().filter_map(|own| self.work.first_time_out(own)));
    }

    /// A solution with no conclusion is listed as not run for `why_unjudged`, or else left out.
    fn add_solutions(&mut self, why_unjudged: Option<&str>) {
        self.result.solutions.clear();
        for (candidate, conclusion) in self.candidates.iter().zip(&mut self.conclusions) {
            if let Some(conclusion) = conclusion.take() {
                self.result.remarks.extend(conclusion.remarks);
                self.result.solutions.push(conclusion.result);
            } else if let Some(reason) = why_unjudged
                && candidate.is_shown
            {
                let name = &candidate.solution.code.name;
                self.result.solutions.push(SolutionResult::unjudged(name, Verdict::NotRun, reason));
            }
        }
    }

    fn emit_entries(&mut self) -> io::Result<()> {
        let work = self.work;
        let mut emit = |test: usize, finding: Finding| {
            let told = (self.listener)(Event::Finished(&Entry {
                test: Subject::of(work.engine.package.file_test(test)),
                finding,
            }));
            // All has been run by now, so every entry is emitted even if the listener asks to stop.
            none_if_cancelled(told).map(drop)
        };
        for test in 0..work.definition.tests.len() {
            if let Some(validity) = self.data.validity(test) {
                emit(test, Finding::of_validity(validity))?;
            }
        }
        for (candidate, conclusion) in self.candidates.iter().zip(&self.conclusions) {
            for (test, &counts) in conclusion.iter().flat_map(|own| &own.counts).enumerate() {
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

impl Work<'_> {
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
}
