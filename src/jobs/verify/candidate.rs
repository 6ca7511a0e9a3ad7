//! One solution's results so far, and which tests it still needs.

use std::collections::{HashSet, VecDeque};
use std::io;
use std::sync::Arc;
use std::time::Duration;

use super::Work;
use super::trial::{Jury, Trial};
use crate::exec::{BuildError, Program};
use crate::judge::grading::{self, Walk};
use crate::judge::{Ruling, Submission, Verdict};
use crate::package::{Bound, Requirement, Scope, Solution};
use crate::text::show;

#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    /// Running the solutions from whose times the limit follows.
    Timing,
    Judging(Duration),
}

pub enum State {
    Building,
    /// It waits for the checker.
    Built(Box<Program>),
    Ready(Arc<Submission>),
    Unbuilt(BuildError),
}

pub struct Candidate<'a> {
    pub solution: &'a Solution,
    /// Whether its result is wanted, and not only its time.
    pub is_shown: bool,
    pub state: State,
    /// For each test.
    pub trials: Vec<Option<Trial>>,
    /// The runs that it needs if all that are unknown pass, in order.
    pub queue: VecDeque<usize>,
    pub running: usize,
    /// The CPU time of its last run.
    pub last_ns: u64,
    /// Whether its results have come from the cache so far, as those that it needs next may too.
    pub is_replaying: bool,
    started: HashSet<usize>,
    /// The kinds of failure that each group has had. Only a new one can change what is needed.
    failures: HashSet<(&'a str, Verdict)>,
}

impl<'a> Candidate<'a> {
    pub fn new(solution: &'a Solution, is_shown: bool, tests: usize) -> Self {
        Candidate {
            solution,
            is_shown,
            state: State::Building,
            trials: vec![None; tests],
            queue: VecDeque::new(),
            running: 0,
            last_ns: 0,
            is_replaying: true,
            started: HashSet::new(),
            failures: HashSet::new(),
        }
    }

    /// Whether it has all that the stage needs.
    pub fn is_done(&self) -> bool {
        matches!(self.state, State::Ready(_) | State::Unbuilt(_))
            && self.queue.is_empty()
            && self.running == 0
    }

    pub fn start_next(&mut self) -> Option<usize> {
        let run = self.queue.pop_front()?;
        self.started.insert(run);
        Some(run)
    }

    /// Tells whether what is needed may have changed.
    pub fn record(&mut self, work: &Work<'a>, trials: Vec<(usize, Trial)>) -> bool {
        self.running -= 1;
        let mut has_changed = self.queue.is_empty();
        for (test, trial) in trials {
            let (group, verdict) = (work.group_of(test), trial.verdict());
            has_changed |= verdict == Verdict::TimeLimit
                || (!verdict.is_accepted() && self.failures.insert((group, verdict)));
            (self.last_ns, self.is_replaying) = (trial.cpu_ns(), trial.judgement.is_reused);
            self.trials[test] = Some(trial);
        }
        has_changed
    }

    pub fn refill(&mut self, work: &Work, jury: &Jury, stage: Stage) -> io::Result<()> {
        let needed = match stage {
            _ if !matches!(self.state, State::Ready(_)) => Vec::new(),
            Stage::Timing => self.timed(work, jury)?,
            Stage::Judging(limit) if self.is_shown => self.counted(work, jury, limit)?.1,
            Stage::Judging(_) => Vec::new(),
        };
        let mut queued = HashSet::new();
        let runs = needed.into_iter().map(|test| work.contents.run_of[test]);
        self.queue =
            runs.filter(|run| !self.started.contains(run) && queued.insert(*run)).collect();
        Ok(())
    }

    fn walk(&self, work: &Work, jury: &Jury) -> io::Result<Walk> {
        let grader =
            jury.grader.as_ref().map(|grader| (grader, &*work.engine.context.executor as _));
        let result = |test: usize| {
            self.trials[test].as_ref().map(|trial| (trial.verdict(), trial.judgement.score))
        };
        grading::walk(work.definition, grader, &result)
    }

    /// The tests whose times bound the limit from below.
    pub fn timed(&self, work: &Work, jury: &Jury) -> io::Result<Vec<usize>> {
        let mut tests = Vec::new();
        for requirement in self.solution.expectation.bounds(Bound::Lower) {
            if matches!(requirement.scope, Scope::Whole) {
                tests.extend(self.walk(work, jury)?.reached);
            }
            tests.extend(self.until_settled(requirement));
        }
        Ok(tests)
    }

    /// The grading, and every test that its result or its expectation rests on. Some come twice.
    pub fn counted(
        &self,
        work: &Work,
        jury: &Jury,
        limit: Duration,
    ) -> io::Result<(Walk, Vec<usize>)> {
        let (walk, expectation) = (self.walk(work, jury)?, &self.solution.expectation);
        let mut tests = walk.reached.clone();
        for requirement in expectation.requirements.iter().filter(|own| own.is_about_tests()) {
            tests.extend(self.until_settled(requirement));
        }
        // One test that is narrowly too slow does not show that the margin is thin.
        let has_time_out = |test: &usize| {
            self.trials[*test].as_ref().is_some_and(|own| own.verdict() == Verdict::TimeLimit)
        };
        let has_timed_out = tests.iter().any(has_time_out);
        for requirement in expectation.bounds(Bound::Upper).filter(|_| has_timed_out) {
            let is_clear = |test: &usize| {
                self.trials[*test].as_ref().is_some_and(|own| work.is_clearly_slow(own, limit))
            };
            let clear: HashSet<usize> = tests.iter().copied().filter(is_clear).collect();
            if !requirement.tests(self.trials.len()).any(|test| clear.contains(&test)) {
                tests.extend(through_first(requirement.tests(self.trials.len()), is_clear));
            }
        }
        if work.all_tests {
            tests.extend(0..self.trials.len());
        }
        Ok((walk, tests))
    }

    /// Like a group, a requirement stops at its first failure, once it has seen all that it requires.
    fn until_settled(&self, requirement: &Requirement) -> Vec<usize> {
        let (mut has_required, mut has_message) = (false, requirement.message.is_none());
        through_first(requirement.tests(self.trials.len()), |&test| {
            let Some(trial) = &self.trials[test] else { return false };
            let Some(class) =
                trial.verdict().class().filter(|class| requirement.permitted.contains(class))
            else {
                return true;
            };
            has_required |= requirement.required.contains(&class);
            has_message |= requirement
                .message
                .as_ref()
                .is_some_and(|message| trial.feedback.contains(message));
            has_required && has_message && !trial.verdict().is_accepted()
        })
    }

    /// Holds the runs that were made before the limit was known to it.
    pub fn apply_limit(&mut self, limit: Duration) {
        for trial in self
            .trials
            .iter_mut()
            .flatten()
            .filter(|own| u128::from(own.cpu_ns()) > limit.as_nanos())
        {
            let (used, limit) = (show::nanos(trial.cpu_ns() as f64), show::duration(limit));
            trial.judgement.message = "".into();
            trial.judgement.rule(Ruling::new(
                Verdict::TimeLimit,
                format!("used {used} of CPU time, over the limit of {limit}"),
            ));
        }
    }
}

/// All the tests up to the first that `is_last`, and that one.
fn through_first(
    tests: impl Iterator<Item = usize>,
    mut is_last: impl FnMut(&usize) -> bool,
) -> Vec<usize> {
    let mut is_over = false;
    tests.take_while(|test| !std::mem::replace(&mut is_over, is_last(test))).collect()
}
