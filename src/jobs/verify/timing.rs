//! The time limit: inferring it from the solutions, and the margin on each side of it.

use std::time::Duration;

use super::Work;
use super::candidate::{Candidate, Stage};
use super::trial::{Jury, Trial};
use crate::judge::{CROWDING, Verdict, wall_limit};
use crate::package::{Bound, Rules};
use crate::record::{Margin, Remark, TimeLimit, short_name};
use crate::text::show;

/// What a solution may take while the limit is not known, and how long it may then wait.
const WHILE_TIMING: Duration = Duration::from_secs(60);
const IDLE_WHILE_TIMING: Duration = Duration::from_secs(10);

/// A solution that must be too slow runs on to show its margin, for at most this many time limits.
const MOST_OVERTIME: f64 = 10.0;

/// One candidate's time on one test.
#[derive(Clone, Copy)]
pub struct Slowest {
    pub candidate: usize,
    pub test: usize,
    pub nanos: u64,
}

impl Work<'_> {
    /// The rules of `test`, with the time limit that `candidate` gets at this stage.
    pub fn rules_for(&self, candidate: &Candidate, test: usize, stage: Stage) -> Rules {
        let rules = self.definition.tests[test].rules.clone();
        let must_be_slow = candidate.solution.expectation.bounds(Bound::Upper).next().is_some();
        let stage = if self.keeps_own_limits { Stage::Judging(rules.time_limit) } else { stage };
        match stage {
            Stage::TimeRules => Rules {
                time_limit: WHILE_TIMING,
                overtime: 1.0,
                idle_limit: Some(IDLE_WHILE_TIMING),
                ..rules
            },
            Stage::Judging(time_limit) if must_be_slow => Rules {
                time_limit,
                overtime: self.definition.timing.margin_above.clamp(CROWDING, MOST_OVERTIME),
                ..rules
            },
            Stage::Judging(time_limit) => Rules { time_limit, ..rules },
        }
    }

    /// The least multiple of the resolution that leaves the margin above `nanos`.
    pub fn limit_for(&self, nanos: u64) -> Duration {
        let timing = &self.definition.timing;
        let steps = nanos as f64 * timing.margin_below / timing.resolution.as_nanos() as f64;
        timing.resolution * (steps.ceil() as u32).max(1)
    }

    /// Whether `trial` is a time-out that gives no reason to call the margin above `limit` thin.
    pub fn is_clearly_slow(&self, trial: &Trial, limit: Duration) -> bool {
        let cpu_in_limits = trial.cpu_ns() as f64 / limit.as_nanos() as f64;
        let margin = self.definition.timing.margin_above.min(MOST_OVERTIME);
        // A time-out within the CPU limit was stopped while it waited, and would never have ended.
        let was_waiting = cpu_in_limits <= 1.0;
        // A busy machine may keep a run from the CPU until its wall limit.
        let wall = wall_limit(limit, margin);
        let usage = trial.judgement.cost.usage();
        let was_cut_short = usage.is_some_and(|usage| Duration::from_nanos(usage.wall_ns) >= wall);
        trial.verdict() == Verdict::TimeLimit
            && (cpu_in_limits >= margin || was_waiting || was_cut_short)
    }

    /// The slowest of the runs that must be in time, and were.
    pub fn slowest(&self, candidates: &[Candidate], jury: &Jury) -> Option<Slowest> {
        let mut all = Vec::new();
        for (position, candidate) in candidates.iter().enumerate() {
            if !candidate.solution.expectation.must_be_in_time() {
                continue;
            }
            for test in candidate.timed_tests(&candidate.walk(self, jury)) {
                let trial = candidate.trials[test]
                    .as_ref()
                    .filter(|trial| trial.verdict() != Verdict::TimeLimit);
                all.extend(trial.map(|trial| Slowest {
                    candidate: position,
                    test,
                    nanos: trial.cpu_ns(),
                }));
            }
        }
        all.into_iter().max_by_key(|own| own.nanos)
    }

    /// The fastest of the solutions that must be too slow and are, by its slowest test.
    pub fn margin_above(&self, candidates: &[Candidate], limit: Duration) -> Option<Margin> {
        let mut margins = Vec::new();
        for candidate in candidates.iter().filter(|candidate| candidate.is_shown) {
            for requirement in candidate.solution.expectation.bounds(Bound::Upper) {
                let trials = requirement
                    .tests(candidate.trials.len())
                    .filter_map(|test| candidate.trials[test].as_ref());
                let time_outs = trials.filter(|trial| trial.verdict() == Verdict::TimeLimit);
                let slowest = time_outs
                    .map(|trial| (self.is_clearly_slow(trial, limit), trial.cpu_ns()))
                    .max();
                let solution = candidate.solution.code.name.clone();
                margins.extend(slowest.map(|(was_stopped, nanos)| Margin {
                    solution,
                    nanos,
                    was_stopped,
                }));
            }
        }
        margins.into_iter().min_by_key(|margin| (margin.was_stopped, margin.nanos))
    }

    pub fn thin_margins(&self, limit: &TimeLimit) -> Vec<Remark> {
        let (timing, mut remarks) = (&self.definition.timing, Vec::new());
        let described = |margin: &Margin| {
            let [own, limit] = [margin.nanos, limit.nanos].map(|nanos| show::nanos(nanos as f64));
            format!(
                "The time limit of {limit} has a thin margin: {} takes {own}",
                short_name(&margin.solution)
            )
        };
        if let Some(below) = limit
            .below
            .as_ref()
            .filter(|own| own.nanos as f64 * timing.margin_below > limit.nanos as f64)
        {
            let wanted = show::duration(self.limit_for(below.nanos));
            let advice = format!(
                "The package asks for {} times that, which makes {wanted}.",
                timing.margin_below
            );
            remarks.push(Remark::note(described(below), advice));
        }
        if let Some(above) = limit.above.as_ref().filter(|own| !own.was_stopped) {
            let advice = format!(
                "It should take {} times the limit; add a test that is harder for it.",
                timing.margin_above
            );
            remarks.push(Remark::note(described(above), advice));
        }
        remarks
    }
}
