//! What each free slot does next: build, run a solution, or check the data.
//!
//! Builds come first, since they are the longest, and then the questions to a grader that solutions
//! wait for. Then comes one run of each solution that may fail, the slowest first, since each of its
//! runs decides whether the next is needed. What can all be done at once fills the other slots: the
//! runs of right solutions, and the checks of the data. Only then comes work that may be wasted.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet, VecDeque};
use std::io;
use std::sync::Arc;

use super::builds::{Build, Builds, Role};
use super::candidate::{Candidate, Stage, State};
use super::conclusion::Conclusion;
use super::data::{Case, DataChecks, Offer};
use super::timing::Slowest;
use super::trial::{self, Jury, Trial};
use super::{UsersJury, Work};
use crate::engine::workers::{Job, Schedule};
use crate::engine::{is_recoverable, jury_of};
use crate::exec::{BuildError, Built, Effort, Program, Sharing, Toolchain};
use crate::judge::grader::{Grader, Question};
use crate::judge::{AnswerSource, CROWDING, Judge, Ruling, Submission, Validator, Validity};

use crate::record::{Event, Listener, PackageResult};
use crate::support::cancel::Cancelled;

/// The slowest runs that may be repeated with the machine to themselves, to settle the limit.
const MOST_CONFIRMATIONS: usize = 8;

/// The result of a job.
pub enum Done<'a> {
    Built(Build<'a>, Box<Built>),
    /// It takes more than the effort that was made.
    NotBuilt(Build<'a>, Effort),
    /// A run of one candidate, with a trial for each test that shares the run.
    Tried {
        candidate: usize,
        trials: Vec<(usize, Trial)>,
    },
    /// The grader has replied to a question.
    Graded,
    Validated {
        validator: usize,
        cases: Vec<Case>,
        validity: Validity,
    },
    Checked {
        offer: Offer,
        cases: Vec<Case>,
        ruling: Ruling,
    },
}

/// The state of one package's verification: what is left to do, and all the results so far.
///
/// Its methods are called under the lock that the slots share, so slow work belongs in a job.
pub struct Scheduler<'a, L> {
    pub work: &'a Work<'a>,
    pub listener: L,
    builds: Builds<'a>,
    pub stage: Stage,
    pub candidates: Vec<Candidate<'a>>,
    /// For each candidate, once it is known.
    pub conclusions: Vec<Option<Conclusion>>,
    pub result: PackageResult,
    /// `None` until the checker and the grader are built.
    pub jury: Option<Arc<Jury<'a>>>,
    /// The validators and the programs of the jury that could not be built.
    pub unbuilt: Vec<(Build<'a>, BuildError)>,
    pub data: DataChecks,
    pub toolchains: BTreeSet<Toolchain>,
    /// What the user has named to judge by, where the definition has no checker.
    users_jury: Option<UsersJury>,
    // The jury's programs, until all of them are built.
    checker: Option<Program>,
    final_checker: Option<Program>,
    grader: Option<Program>,
    /// The questions that have gone to the grader. Several candidates may wait for the same.
    asked: HashSet<Question>,
    data_checks: VecDeque<Job<'a, Done<'a>>>,
    /// The candidates and tests that have been run again with the machine to themselves.
    confirmed: Vec<(usize, usize)>,
    to_confirm: Option<Slowest>,
    // Counts of jobs, for the progress bar.
    started: u64,
    ended: u64,
}

impl<'a, L: Listener> Scheduler<'a, L> {
    pub fn new(
        work: &'a Work<'a>,
        candidates: Vec<Candidate<'a>>,
        stage: Stage,
        result: PackageResult,
        listener: L,
    ) -> Self {
        Scheduler {
            work,
            listener,
            builds: Builds::default(),
            stage,
            conclusions: candidates.iter().map(|_| None).collect(),
            candidates,
            result,
            jury: None,
            unbuilt: Vec::new(),
            data: DataChecks::default(),
            toolchains: BTreeSet::new(),
            users_jury: None,
            checker: None,
            final_checker: None,
            grader: None,
            asked: HashSet::new(),
            data_checks: VecDeque::new(),
            confirmed: Vec::new(),
            to_confirm: None,
            started: 0,
            ended: 0,
        }
    }

    /// Queues the builds of the jury and of the candidates, from which all their runs follow.
    pub fn start_judging(&mut self, users_jury: Option<UsersJury>) {
        let judging = &self.work.definition.judging;
        for (role, code) in [
            (Role::Checker, &judging.checker),
            (Role::FinalChecker, &judging.final_checker),
            (Role::Grader, &judging.grader),
        ] {
            if let Some(code) = code {
                self.builds.add(role, code);
            }
        }
        for (position, candidate) in self.candidates.iter().enumerate() {
            self.builds.add(Role::Candidate(position), &candidate.solution.code);
        }
        self.users_jury = users_jury;
        // A package may need no program to judge by.
        self.assemble_jury();
    }

    /// Queues the build of a validator, from which its checks of the inputs follow.
    pub fn start_validating(&mut self, position: usize) {
        self.builds.add(Role::Validator(position), &self.work.definition.validators[position].code);
    }

    /// Lets the solutions start, if all the jury's programs are built.
    fn assemble_jury(&mut self) {
        let (work, judging) = (self.work, &self.work.definition.judging);
        if self.checker.is_some() != judging.checker.is_some()
            || self.final_checker.is_some() != judging.final_checker.is_some()
            || self.grader.is_some() != judging.grader.is_some()
        {
            return;
        }
        let own = self.checker.take().map(|own| jury_of(own, self.final_checker.take(), judging));
        let (checker, dialogue) = own.or(self.users_jury.take()).unwrap_or_default();
        let judge = Judge { checker, ..Judge::new(&work.engine.context, AnswerSource::Stored) };
        let jury = Arc::new(Jury { judge, dialogue, grader: self.grader.take().map(Grader::new) });
        for (offer, cases) in work.offers().into_iter().filter(|_| work.checks_data) {
            let jury = jury.clone();
            self.data_checks.push_back(Box::new(move || {
                let ruling = work.check(&jury, offer, cases[0])?;
                Ok(Done::Checked { offer, cases, ruling })
            }));
        }
        self.jury = Some(jury);
        (0..self.candidates.len()).for_each(|position| self.admit(position));
    }

    /// Queues the first runs of a candidate, if both it and the jury are built.
    fn admit(&mut self, position: usize) {
        let Some(jury) = &self.jury else { return };
        let candidate = &mut self.candidates[position];
        candidate.state = match std::mem::replace(&mut candidate.state, State::Building) {
            State::Built(program) => State::Ready(Arc::new(Submission {
                program: *program,
                dialogue: jury.dialogue.clone(),
            })),
            other => other,
        };
        candidate.refill(self.work, jury, self.stage);
    }

    fn add_program(&mut self, build: Build<'a>, built: Built) -> io::Result<()> {
        self.toolchains.extend(built.as_ref().ok().and_then(|program| program.toolchain.clone()));
        match (build.role, built) {
            (Role::Candidate(position), built) => {
                self.candidates[position].state =
                    built.map_or_else(State::Unbuilt, |own| State::Built(Box::new(own)));
                self.admit(position);
            }
            (Role::Validator(position), Ok(program)) => self.add_validator(position, program)?,
            (Role::Validator(_), Err(error)) => self.unbuilt.push((build, error)),
            (role, Ok(program)) => {
                match role {
                    Role::Checker => self.checker = Some(program),
                    Role::FinalChecker => self.final_checker = Some(program),
                    _ => self.grader = Some(program),
                }
                self.assemble_jury();
            }
            // No solution can be judged without the whole jury.
            (_, Err(error)) => {
                self.unbuilt.push((build, error));
                self.builds.keep_only_validators();
            }
        }
        Ok(())
    }

    fn add_validator(&mut self, position: usize, program: Program) -> io::Result<()> {
        let work = self.work;
        let validator = Arc::new(Validator::of(program, &work.definition.validators[position]));
        for cases in work.validations(position)? {
            let validator = validator.clone();
            self.data_checks.push_back(Box::new(move || {
                let validity = work.validate(&validator, position, cases[0])?;
                Ok(Done::Validated { validator: position, cases, validity })
            }));
        }
        Ok(())
    }

    /// Moves on to judging once the solutions that bound the limit have been timed.
    fn settle_limit(&mut self) {
        let is_timed =
            |own: &Candidate| own.is_done() || !own.solution.expectation.must_be_in_time();
        if self.stage != Stage::TimeRules
            || self.to_confirm.is_some()
            || !self.candidates.iter().all(is_timed)
        {
            return;
        }
        let Some(jury) = &self.jury else { return };
        let Some(slowest) = self.work.slowest(&self.candidates, jury) else { return };
        if self.needs_confirming(slowest) {
            self.to_confirm = Some(slowest);
            return;
        }
        let limit = self.work.limit_for(slowest.nanos);
        self.stage = Stage::Judging(limit);
        for candidate in &mut self.candidates {
            candidate.apply_limit(limit);
            candidate.refill(self.work, jury, self.stage);
        }
    }

    /// Whether the limit might come out lower if the `slowest` run had the machine to itself.
    fn needs_confirming(&self, slowest: Slowest) -> bool {
        let work = self.work;
        if work.engine.context.pool.threads() == 1 || self.confirmed.len() >= MOST_CONFIRMATIONS {
            return false;
        }
        let time_of = |&(candidate, test): &(usize, usize)| {
            self.candidates[candidate].trials[test].as_ref().map(Trial::cpu_ns)
        };
        // The true slowest time is at least that of any run that has been made alone.
        let uncrowded = (slowest.nanos as f64 / CROWDING) as u64;
        let at_least = self.confirmed.iter().filter_map(time_of).fold(uncrowded, u64::max);
        work.limit_for(at_least) != work.limit_for(slowest.nanos)
    }

    fn trial(
        &mut self,
        position: usize,
        run: usize,
        sharing: Sharing,
    ) -> Option<Job<'a, Done<'a>>> {
        let (work, jury, candidate) =
            (self.work, self.jury.clone()?, &mut self.candidates[position]);
        let State::Ready(submission) = &candidate.state else { return None };
        let (submission, tests) = (submission.clone(), &work.contents.runs[run]);
        let rules = work.rules_for(candidate, tests[0], self.stage);
        candidate.running += 1;
        Some(Box::new(move || {
            let trials = trial::run(work, &jury, &submission, tests, &rules, sharing)?;
            Ok(Done::Tried { candidate: position, trials })
        }))
    }

    /// A run of a solution that `is_wanted`: the slowest of those with the fewest runs going.
    fn next_trial(&mut self, is_wanted: fn(&Candidate) -> bool) -> Option<Job<'a, Done<'a>>> {
        let all = self.candidates.iter().enumerate();
        let waiting = all
            .filter(|(_, own)| !own.queue.is_empty() && own.question.is_none() && is_wanted(own));
        let (position, _) = waiting.min_by_key(|(_, own)| (own.running, Reverse(own.last_ns)))?;
        let run = self.candidates[position].start_next()?;
        self.trial(position, run, Sharing::SideBySide)
    }

    fn next_question(&mut self) -> Option<Job<'a, Done<'a>>> {
        let mut questions = self.candidates.iter().filter_map(|own| own.question.as_ref());
        let question = questions.find(|own| !self.asked.contains(own))?.clone();
        self.asked.insert(question.clone());
        let (work, jury) = (self.work, self.jury.clone()?);
        Some(Box::new(move || {
            let grader = jury.grader.as_ref().expect("there is no question without a grader");
            grader.ask(&*work.engine.context.executor, question)?;
            Ok(Done::Graded)
        }))
    }

    fn build(&mut self, build: Build<'a>, effort: Effort) -> Job<'a, Done<'a>> {
        let (work, recipe) = (self.work, build.code.recipe());
        if let Some(language) = recipe.compiles().filter(|_| effort == Effort::Patient) {
            // A listener stops a run only on a result, so there is no error to pass on here.
            let _ = (self.listener)(Event::Compiling { program: &build.code.name, language });
        }
        Box::new(move || {
            match work.builder.try_build(&*work.engine.context.executor, &recipe, effort) {
                Ok(Some(built)) => Ok(Done::Built(build, Box::new(built))),
                Ok(None) => Ok(Done::NotBuilt(build, effort)),
                Err(error) if is_recoverable(&error) => {
                    Ok(Done::Built(build, Box::new(Err(BuildError::Unusable(error.to_string())))))
                }
                Err(error) => Err(error),
            }
        })
    }

    fn next_job(&mut self) -> Option<Job<'a, Done<'a>>> {
        if let Some((build, effort)) = self.builds.next() {
            return Some(self.build(build, effort));
        }
        if let Some(Slowest { candidate, test, .. }) = self.to_confirm.take() {
            self.confirmed.push((candidate, test));
            return self.trial(candidate, self.work.contents.run_of[test], Sharing::Alone);
        }
        let may_fail_and_is_idle =
            |own: &Candidate| !own.solution.expectation.must_be_right() && own.running == 0;
        let is_right = |own: &Candidate| {
            own.solution.expectation.must_be_right() && (own.running == 0 || !own.is_replaying)
        };
        self.next_question()
            .or_else(|| self.next_trial(may_fail_and_is_idle))
            .or_else(|| self.next_trial(is_right))
            .or_else(|| self.data_checks.pop_front())
            .or_else(|| self.builds.next_put_off().map(|(build, effort)| self.build(build, effort)))
            // This run is wasted if the one that the solution has going fails.
            .or_else(|| self.next_trial(|own| !own.is_replaying))
    }

    fn add(&mut self, done: Done<'a>) -> io::Result<()> {
        match done {
            Done::Built(build, built) => {
                self.builds.retry_put_off();
                self.add_program(build, *built)?
            }
            Done::NotBuilt(build, effort) => self.builds.put_back(build, effort),
            Done::Tried { candidate, trials } => {
                let jury = self.jury.as_ref().expect("it has judged");
                let candidate = &mut self.candidates[candidate];
                if candidate.record(self.work, trials) {
                    candidate.refill(self.work, jury, self.stage);
                }
            }
            Done::Graded => {
                let jury = self.jury.as_ref().expect("it has graded");
                for candidate in self.candidates.iter_mut().filter(|own| own.question.is_some()) {
                    candidate.refill(self.work, jury, self.stage);
                }
            }
            Done::Validated { validator, cases, validity } => {
                for case in cases {
                    self.data.validities.insert((case, validator), validity.clone());
                }
            }
            Done::Checked { offer, cases, ruling } => {
                for case in cases {
                    self.data.rulings.insert((offer, case), ruling.clone());
                }
            }
        }
        self.settle_limit();
        self.ended += 1;
        let queued = self.builds.len()
            + self.data_checks.len()
            + self.candidates.iter().map(|own| own.queue.len()).sum::<usize>();
        (self.listener)(Event::Progress { done: self.ended, total: self.started + queued as u64 })?;
        self.conclude_candidates()
    }
}

impl<'a, L: Listener> Schedule<'a> for Scheduler<'a, L> {
    type Result = Done<'a>;

    fn next(&mut self) -> Option<Job<'a, Done<'a>>> {
        self.next_job().inspect(|_| self.started += 1)
    }

    fn record(&mut self, done: Done<'a>) -> io::Result<()> {
        // If the listener stops the run, as for --fail-fast, end the programs that are still running.
        self.add(done).inspect_err(|error| {
            if Cancelled::caused(error) {
                self.work.engine.context.cancellation.cancel();
            }
        })
    }
}
