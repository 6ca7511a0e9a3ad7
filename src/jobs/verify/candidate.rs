//! One solution's results so far, and which tests it still needs.

use std::collections::{HashSet, VecDeque};

use std::sync::Arc;
use std::time::Duration;

use super::Work;
use super::trial::{Jury, Trial};
use crate::exec::{BuildError, Program};
use crate::judge::grader::Question;
use crate::judge::grading::{self, Walk};
use crate::judge::{Ruling, Submission, Verdict};
use crate::package::{Bound, Requirement, Scope, Solution};
use crate::text::show;

#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    /// Running the solutions from whose times the limit follows.
    TimeRules,
    /// Running all the solutions under this limit.
    Judging(Duration),
}

pub enum State {
    Building,
    /// It waits for the checker.
    Built(Box<Program>),
    Ready(Arc<Submission>),
    Unbuilt(BuildError),
}

/// A solution that is being verified.
pub struct Candidate<'a> {
    pub solution: &'a Solution,
    /// `false` for a solution that is run only to infer the time limit.
    pub is_shown: bool,
    pub state: State,
    /// For each test.
    pub trials: Vec<Option<Trial>>,
    /// The runs that it still needs if they all pass, in order, by their positions in `Contents::runs`.
    pub queue: VecDeque<usize>,
    /// What the grader must reply to before it goes on, since the reply may change what it needs.
    pub question: Option<Question>,
    pub running: usize,
    /// The CPU time of its last run.
    pub last_ns: u64,
    /// Whether its last result came from the cache, or it has none yet. It then gets one run at a
    /// time, since a run ahead of need may be one that the cache lacks.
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
            question: None,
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
            && self.question.is_none()
            && self.running == 0
    }

    pub fn start_next(&mut self) -> Option<usize> {
        let run = self.queue.pop_front()?;
        self.started.insert(run);
        Some(run)
    }

    /// Keeps the results of a run, and tells whether the queue must be [refilled](Self::refill).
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

    /// Works out again which runs it needs.
    pub fn refill(&mut self, work: &Work, jury: &Jury, stage: Stage) {
        let has_part = match stage {
            Stage::TimeRules => self.solution.expectation.must_be_in_time(),
            Stage::Judging(_) => self.is_shown,
        };
        if !has_part || !matches!(self.state, State::Ready(_)) {
            self.queue.clear();
            return;
        }
        let walk = self.walk(work, jury);
        let needed = match stage {
            Stage::TimeRules => self.timed_tests(&walk),
            Stage::Judging(limit) => self.counted_tests(work, &walk, limit),
        };
        self.question = walk.question;
        let mut queued = HashSet::new();
        let runs = needed.into_iter().map(|test| work.contents.run_of[test]);
        self.queue =
            runs.filter(|run| !self.started.contains(run) && queued.insert(*run)).collect();
    }

    pub fn walk(&self, work: &Work, jury: &Jury) -> Walk {
        let result = |test: usize| {
            self.trials[test].as_ref().map(|trial| (trial.verdict(), trial.judgement.score))
        };
        grading::walk(work.definition, jury.grader.as_ref(), &result)
    }

    /// The tests whose times bound the limit from below.
    pub fn timed_tests(&self, walk: &Walk) -> Vec<usize> {
        let mut tests = Vec::new();
        for requirement in self.solution.expectation.bounds(Bound::Lower) {
            if matches!(requirement.scope, Scope::Whole) {
                tests.extend(&walk.reached);
            }
            tests.extend(self.until_settled(requirement));
        }
        tests
    }

    /// Every test that its result or its expectation rests on. Some come twice.
    pub fn counted_tests(&self, work: &Work, walk: &Walk, limit: Duration) -> Vec<usize> {
        let expectation = &self.solution.expectation;
        let mut tests = walk.reached.clone();
        for requirement in expectation.requirements.iter().filter(|own| own.is_about_tests()) {
            tests.extend(self.until_settled(requirement));
        }
        // A solution that must be too slow may be only narrowly so on its first time-out. The margin
        // is thin only if no test shows more, so it goes on until one is clearly too slow.
        let has_time_out = |test: &usize| {
            self.trials[*test].as_ref().is_some_and(|own| own.verdict() == Verdict::TimeLimit)
        };
        let is_clear = |test: &usize| {
            self.trials[*test].as_ref().is_some_and(|own| work.is_clearly_slow(own, limit))
        };
        if tests.iter().any(has_time_out) {
            for requirement in expectation.bounds(Bound::Upper) {
                let clear: HashSet<usize> = tests.iter().copied().filter(is_clear).collect();
                if !requirement.tests(self.trials.len()).any(|test| clear.contains(&test)) {
                    tests.extend(through_first(requirement.tests(self.trials.len()), is_clear));
                }
            }
        }
        if work.all_tests {
            tests.extend(0..self.trials.len());
        }
        tests
    }

    /// The tests that `requirement` needs. They end at the first verdict that it does not permit,
    /// or at the first failure by which all that it requires has been seen.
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
            has_message |=
                requirement.message.as_ref().is_some_and(|own| trial.feedback.contains(own));
            has_required && has_message && !trial.verdict().is_accepted()
        })
    }

    /// Turns the runs that were made before `limit` was known into time-outs, if they are over it.
    pub fn apply_limit(&mut self, limit: Duration) {
        for trial in self.trials.iter_mut().flatten() {
            if Duration::from_nanos(trial.cpu_ns()) > limit {
                let (used, limit) = (show::nanos(trial.cpu_ns() as f64), show::duration(limit));
                let message = format!("used {used} of CPU time, over the limit of {limit}");
                trial.judgement.message = "".into();
                trial.judgement.rule(Ruling::new(Verdict::TimeLimit, message));
            }
        }
    }
}

/// All the tests up to the first that `is_last`, and that one.
fn through_first(
    tests: impl Iterator<Item = usize>,
    mut is_last: impl FnMut(&usize) -> bool,
) -> Vec<usize> {
    let mut taken = Vec::new();
    for test in tests {
        taken.push(test);
        if is_last(&test) {
            break;
        }
    }
    taken
}
