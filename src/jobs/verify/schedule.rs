//! What each free slot does next: build, run a solution, or check the data.
//!
//! Builds come first, since they are the longest. Then each solution has one run going, which is
//! never wasted; then come the checks of the data; and only then runs that a failure may make
//! needless.

use std::collections::{BTreeSet, VecDeque};
use std::io;
use std::sync::Arc;

use super::Work;
use super::candidate::{Candidate, Stage, State};
use super::data::{Case, DataChecks, Offer};
use super::result::Concluded;
use super::timing::Slowest;
use super::trial::{self, Jury, Trial};
use crate::engine::jury_of;
use crate::engine::workers::{Job, Schedule};
use crate::exec::{BuildError, Built, Program, Sharing, Toolchain};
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

pub enum Done {
    Built(Role, Box<Built>),
    Tried(usize, Vec<(usize, Trial)>),
    Validated(usize, Vec<Case>, Validity),
    Checked(Offer, Vec<Case>, Ruling),
}

pub struct Progress<'a, L> {
    pub work: &'a Work<'a>,
    pub listener: L,
    pub builds: VecDeque<(Role, &'a Code)>,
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
    checker: Option<Program>,
    final_checker: Option<Program>,
    grader: Option<Program>,
    chores: VecDeque<Job<'a, Done>>,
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
            builds: VecDeque::new(),
            stage,
            concluded: candidates.iter().map(|_| None).collect(),
            candidates,
            result,
            jury: None,
            unbuilt: Vec::new(),
            data: DataChecks::default(),
            toolchains: BTreeSet::new(),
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
        let (checker, dialogue) = self
            .checker
            .take()
            .map(|program| jury_of(program, self.final_checker.take(), judging))
            .unwrap_or_default();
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
                self.builds.retain(|(role, _)| matches!(role, Role::Validator(_)));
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

    fn trial(&mut self, position: usize, run: usize, sharing: Sharing) -> Option<Job<'a, Done>> {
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

    fn next_trial(&mut self, most_running: usize) -> Option<Job<'a, Done>> {
        // A solution that should be right is the least likely to make a run needless.
        let waiting = self
            .candidates
            .iter()
            .enumerate()
            .filter(|(_, own)| !own.queue.is_empty() && own.running <= most_running);
        let (position, _) = waiting.min_by_key(|(_, own)| {
            (own.running > 0 && !own.solution.expectation.must_be_right(), own.running)
        })?;
        let run = self.candidates[position].start_next()?;
        self.trial(position, run, Sharing::SideBySide)
    }

    fn next_job(&mut self) -> Option<Job<'a, Done>> {
        let work = self.work;
        if let Some((role, code)) = self.builds.pop_front() {
            let recipe = code.recipe();
            if let Some(language) = recipe.compiles() {
                // Only a result can stop a run.
                let _ = (self.listener)(Event::Compiling { program: &code.name, language });
            }
            let executor = &*work.engine.context.executor;
            return Some(Box::new(move || {
                Ok(Done::Built(role, Box::new(work.builder.build(executor, &recipe)?)))
            }));
        }
        if let Some(Slowest { candidate, test, .. }) = self.to_confirm.take() {
            self.confirmed.push((candidate, test));
            return self.trial(candidate, work.contents.run_of[test], Sharing::Alone);
        }
        self.next_trial(0)
            .or_else(|| self.chores.pop_front())
            .or_else(|| self.next_trial(usize::MAX))
    }

    fn add(&mut self, done: Done) -> io::Result<()> {
        match done {
            Done::Built(role, built) => self.add_program(role, *built)?,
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
        let queued = self.builds.len()
            + self.chores.len()
            + self.candidates.iter().map(|own| own.queue.len()).sum::<usize>();
        (self.listener)(Event::Progress { done: self.ended, total: self.started + queued as u64 })?;
        self.conclude_candidates()
    }
}

impl<'a, L: Listener> Schedule<'a> for Progress<'a, L> {
    type Result = Done;

    fn next(&mut self) -> Option<Job<'a, Done>> {
        self.next_job().inspect(|_| self.started += 1)
    }

    fn record(&mut self, done: Done) -> io::Result<()> {
        // A listener that has heard enough ends the programs that are still running.
        self.add(done).inspect_err(|error| {
            if Cancelled::caused(error) {
                self.work.engine.context.cancellation.cancel();
            }
        })
    }
}
