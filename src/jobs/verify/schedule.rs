//! What each free slot does next: build, run a solution, or check the data.
//!
//! Builds come first, since they are the longest. Then comes one run of each solution that may
//! fail, the slowest first, since each of its runs decides whether the next is needed. What can
//! all be done at once fills the other slots: the runs of right solutions, and the checks of the
//! data. Only then comes work that may be wasted.

use std::cmp::Reverse;
use std::collections::{BTreeSet, VecDeque};
use std::io;
use std::sync::Arc;

use super::candidate::{Candidate, Stage, State};
use super::data::{Case, DataChecks, Offer};
use super::result::Concluded;
use super::timing::Slowest;
use super::trial::{self, Jury, Trial};
use super::{UsersJury, Work};
use crate::engine::workers::{Job, Schedule};
use crate::engine::{is_local, jury_of};
use crate::exec::{BuildError, Built, Effort, Program, Sharing, Toolchain};
use crate::judge::grading::Grader;
use crate::judge::{AnswerSource, CROWDING, Judge, Ruling, Submission, Validator, Validity};
use crate::package::{Bound, Code};
use crate::record::{Event, Listener, PackageResult};
use crate::support::cancel::Cancelled;

/// The slowest runs that may be repeated with the machine to themselves, to settle the limit.
const MOST_CONFIRMATIONS: usize = 8;

#[derive(Clone, Copy)]
pub enum Role {
    Checker,
    FinalChecker,
    Grader,
    Validator(usize),
    Candidate(usize),
}

pub type Build<'a> = (Role, &'a Code);

pub enum Done<'a> {
    Built(Role, Box<Built>),
    /// It takes more than the effort that was made.
    NotBuilt(Build<'a>, Effort),
    Tried(usize, Vec<(usize, Trial)>),
    Validated(usize, Vec<Case>, Validity),
    Checked(Offer, Vec<Case>, Ruling),
}

pub struct Progress<'a, L> {
    pub work: &'a Work<'a>,
    pub listener: L,
    /// The builds that may be in the cache.
    pub to_recall: VecDeque<Build<'a>>,
    /// The next is the last.
    to_compile: Vec<Build<'a>>,
    /// Those that would be quicker once another build has made their precompiled header.
    put_off: Vec<Build<'a>>,
    pub stage: Stage,
    pub candidates: Vec<Candidate<'a>>,
    /// For each candidate, once it is known.
    pub concluded: Vec<Option<Concluded>>,
    pub result: PackageResult,
    /// `None` until the checker and the grader are built.
    pub jury: Option<Arc<Jury<'a>>>,
    pub unbuilt: Vec<(Role, &'a Code, BuildError)>,
    pub data: DataChecks,
    pub toolchains: BTreeSet<Toolchain>,
    /// What the user has named to judge by, where the definition has no checker.
    pub users_jury: Option<UsersJury>,
    checker: Option<Program>,
    final_checker: Option<Program>,
    grader: Option<Program>,
    chores: VecDeque<Job<'a, Done<'a>>>,
    /// The candidates and runs that have had the machine to themselves.
    confirmed: Vec<(usize, usize)>,
    to_confirm: Option<Slowest>,
    started: u64,
    ended: u64,
}

impl<'a, L: Listener> Progress<'a, L> {
    pub fn new(
        work: &'a Work<'a>,
        candidates: Vec<Candidate<'a>>,
        stage: Stage,
        result: PackageResult,
        listener: L,
    ) -> Self {
        Progress {
            work,
            listener,
            to_recall: VecDeque::new(),
            to_compile: Vec::new(),
            put_off: Vec::new(),
            stage,
            concluded: candidates.iter().map(|_| None).collect(),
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
            chores: VecDeque::new(),
            confirmed: Vec::new(),
            to_confirm: None,
            started: 0,
            ended: 0,
        }
    }

    /// Once all its programs are there, the solutions can start.
    pub fn assemble_jury(&mut self) -> io::Result<()> {
        let (work, judging) = (self.work, &self.work.definition.judging);
        if self.checker.is_some() != judging.checker.is_some()
            || self.final_checker.is_some() != judging.final_checker.is_some()
            || self.grader.is_some() != judging.grader.is_some()
        {
            return Ok(());
        }
        let own = self.checker.take().map(|own| jury_of(own, self.final_checker.take(), judging));
        let (checker, dialogue) = own.or(self.users_jury.take()).unwrap_or_default();
        let judge = Judge { checker, ..Judge::new(&work.engine.context, AnswerSource::Stored) };
        let jury = Arc::new(Jury { judge, dialogue, grader: self.grader.take().map(Grader::new) });
        for (offer, cases) in work.offers().into_iter().filter(|_| work.checks_data) {
            let jury = jury.clone();
            self.chores.push_back(Box::new(move || {
                let ruling = work.check(&jury, offer, cases[0])?;
                Ok(Done::Checked(offer, cases, ruling))
            }));
        }
        self.jury = Some(jury);
        (0..self.candidates.len()).try_for_each(|position| self.admit(position))
    }

    fn admit(&mut self, position: usize) -> io::Result<()> {
        let (Some(jury), candidate) = (&self.jury, &mut self.candidates[position]) else {
            return Ok(());
        };
        candidate.state = match std::mem::replace(&mut candidate.state, State::Building) {
            State::Built(program) => State::Ready(Arc::new(Submission {
                program: *program,
                dialogue: jury.dialogue.clone(),
            })),
            other => other,
        };
        candidate.refill(self.work, jury, self.stage)
    }

    fn add_program(&mut self, role: Role, built: Built) -> io::Result<()> {
        let (work, definition) = (self.work, self.work.definition);
        self.toolchains.extend(built.as_ref().ok().and_then(|program| program.toolchain.clone()));
        match (role, built) {
            (Role::Candidate(position), built) => {
                self.candidates[position].state =
                    built.map_or_else(State::Unbuilt, |own| State::Built(Box::new(own)));
                return self.admit(position);
            }
            (Role::Validator(position), Ok(program)) => {
                let validator = Arc::new(Validator::of(program, &definition.validators[position]));
                for cases in work.validations(position)? {
                    let validator = validator.clone();
                    self.chores.push_back(Box::new(move || {
                        let validity = work.validate(&validator, position, cases[0])?;
                        Ok(Done::Validated(position, cases, validity))
                    }));
                }
                return Ok(());
            }
            (Role::Validator(position), Err(error)) => {
                self.unbuilt.push((role, &definition.validators[position].code, error));
                return Ok(());
            }
            (Role::Checker, Ok(program)) => self.checker = Some(program),
            (Role::FinalChecker, Ok(program)) => self.final_checker = Some(program),
            (Role::Grader, Ok(program)) => self.grader = Some(program),
            (Role::Checker | Role::FinalChecker | Role::Grader, Err(error)) => {
                let judging = &definition.judging;
                let code = match role {
                    Role::Checker => &judging.checker,
                    Role::FinalChecker => &judging.final_checker,
                    _ => &judging.grader,
                };
                self.unbuilt.push((role, code.as_ref().expect("it was to be built"), error));
                let is_needed = |(role, _): &Build| matches!(role, Role::Validator(_));
                self.to_recall.retain(is_needed);
                self.to_compile.retain(is_needed);
                self.put_off.retain(is_needed);
            }
        }
        self.assemble_jury()
    }

    /// Moves on to judging once the solutions that bound the limit have been timed.
    fn settle_limit(&mut self) -> io::Result<()> {
        let is_timed = |own: &Candidate| {
            own.is_done() || own.solution.expectation.bounds(Bound::Lower).next().is_none()
        };
        let Some(jury) =
            self.jury.clone().filter(|_| self.stage == Stage::Timing && self.to_confirm.is_none())
        else {
            return Ok(());
        };
        if !self.candidates.iter().all(is_timed) {
            return Ok(());
        }
        let work = self.work;
        let Some(slowest) = work.slowest(&self.candidates, &jury)? else { return Ok(()) };
        let limit = work.limit_for(slowest.nanos);
        let time_of = |&(candidate, test): &(usize, usize)| {
            self.candidates[candidate].trials[test].as_ref().map(Trial::cpu_ns)
        };
        let least = self
            .confirmed
            .iter()
            .filter_map(time_of)
            .fold((slowest.nanos as f64 / CROWDING) as u64, u64::max);
        if work.limit_for(least) != limit
            && work.engine.context.pool.threads() > 1
            && self.confirmed.len() < MOST_CONFIRMATIONS
        {
            self.to_confirm = Some(slowest);
            return Ok(());
        }
        self.stage = Stage::Judging(limit);
        for candidate in &mut self.candidates {
            candidate.apply_limit(limit);
            candidate.refill(work, &jury, self.stage)?;
        }
        Ok(())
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
            Ok(Done::Tried(position, trial::run(work, &jury, &submission, tests, &rules, sharing)?))
        }))
    }

    /// A run of the slowest of the solutions that `is_wanted`.
    fn next_trial(&mut self, is_wanted: fn(&Candidate) -> bool) -> Option<Job<'a, Done<'a>>> {
        let all = self.candidates.iter().enumerate();
        let waiting = all.filter(|(_, own)| !own.queue.is_empty() && is_wanted(own));
        let (position, _) = waiting.min_by_key(|(_, own)| (own.running, Reverse(own.last_ns)))?;
        let run = self.candidates[position].start_next()?;
        self.trial(position, run, Sharing::SideBySide)
    }

    fn build(&mut self, (role, code): Build<'a>, effort: Effort) -> Job<'a, Done<'a>> {
        let (work, recipe) = (self.work, code.recipe());
        if let Some(language) = recipe.compiles().filter(|_| effort == Effort::Patient) {
            // Only a result can stop a run.
            let _ = (self.listener)(Event::Compiling { program: &code.name, language });
        }
        Box::new(move || {
            match work.builder.try_build(&*work.engine.context.executor, &recipe, effort) {
                Ok(Some(built)) => Ok(Done::Built(role, Box::new(built))),
                Ok(None) => Ok(Done::NotBuilt((role, code), effort)),
                Err(error) if is_local(&error) => {
                    Ok(Done::Built(role, Box::new(Err(BuildError::Unusable(error.to_string())))))
                }
                Err(error) => Err(error),
            }
        })
    }

    fn next_job(&mut self) -> Option<Job<'a, Done<'a>>> {
        if let Some(build) = self.to_recall.pop_front() {
            return Some(self.build(build, Effort::Recall));
        }
        if let Some(build) = self.to_compile.pop() {
            return Some(self.build(build, Effort::Patient));
        }
        if let Some(Slowest { candidate, test, .. }) = self.to_confirm.take() {
            self.confirmed.push((candidate, test));
            return self.trial(candidate, self.work.contents.run_of[test], Sharing::Alone);
        }
        self.next_trial(|own| own.running == 0 && !own.solution.expectation.must_be_right())
            .or_else(|| {
                self.next_trial(|own| {
                    own.solution.expectation.must_be_right()
                        && (own.running == 0 || !own.is_replaying)
                })
            })
            .or_else(|| self.chores.pop_front())
            .or_else(|| self.put_off.pop().map(|build| self.build(build, Effort::Full)))
            .or_else(|| self.next_trial(|own| !own.is_replaying))
    }

    fn add(&mut self, done: Done<'a>) -> io::Result<()> {
        match done {
            Done::Built(role, built) => {
                self.to_compile.append(&mut self.put_off);
                self.add_program(role, *built)?
            }
            Done::NotBuilt(build, Effort::Recall) => {
                // Nothing can be judged without the jury.
                let urgency = |(role, code): &Build| {
                    let is_jury = !matches!(role, Role::Validator(_) | Role::Candidate(_));
                    (is_jury, code.recipe().bulk())
                };
                let own = urgency(&build);
                let at = self.to_compile.partition_point(|other| urgency(other) < own);
                self.to_compile.insert(at, build);
            }
            Done::NotBuilt(build, _) => self.put_off.push(build),
            Done::Tried(position, trials) => {
                let (candidate, jury) =
                    (&mut self.candidates[position], self.jury.as_ref().expect("it has judged"));
                if candidate.record(self.work, trials) {
                    candidate.refill(self.work, jury, self.stage)?;
                }
            }
            Done::Validated(validator, cases, validity) => {
                self.data
                    .validities
                    .extend(cases.into_iter().map(|case| ((case, validator), validity.clone())));
            }
            Done::Checked(offer, cases, ruling) => {
                self.data
                    .rulings
                    .extend(cases.into_iter().map(|case| ((offer, case), ruling.clone())));
            }
        }
        self.settle_limit()?;
        self.ended += 1;
        let queued = self.to_recall.len()
            + self.to_compile.len()
            + self.put_off.len()
            + self.chores.len()
            + self.candidates.iter().map(|own| own.queue.len()).sum::<usize>();
        (self.listener)(Event::Progress { done: self.ended, total: self.started + queued as u64 })?;
        self.conclude_candidates()
    }
}

impl<'a, L: Listener> Schedule<'a> for Progress<'a, L> {
    type Result = Done<'a>;

    fn next(&mut self) -> Option<Job<'a, Done<'a>>> {
        self.next_job().inspect(|_| self.started += 1)
    }

    fn record(&mut self, done: Done<'a>) -> io::Result<()> {
        // A listener that has heard enough ends the programs that are still running.
        self.add(done).inspect_err(|error| {
            if Cancelled::caused(error) {
                self.work.engine.context.cancellation.cancel();
            }
        })
    }
}
