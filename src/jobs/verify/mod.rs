//! Everything that a jury checks in a problem package before a contest.
//!
//! The [`schedule`] keeps every slot busy with builds, runs and checks of the [`data`]. Each
//! [`candidate`] works out from its results so far which tests it still needs. What is reported
//! is then walked in the format's own order, so that it does not depend on the schedule.

mod builds;
mod candidate;
mod conclusion;
mod contents;
mod data;
mod expectation;
mod generation;
mod result;
mod schedule;
mod strength;
mod timing;
mod trial;

use std::io;
use std::sync::Arc;
use std::time::Duration;

use self::candidate::{Candidate, Stage};
use self::conclusion::shown_groups;
use self::contents::Contents;
use self::schedule::Scheduler;
use crate::engine::workers::work_through;
use crate::engine::{Engine, none_if_cancelled};
use crate::exec::Builder;
use crate::jobs::rebuild::make_missing;
use crate::judge::checker::Checker;
use crate::judge::{Dialogue, Verdict};
use crate::package::{Choice, Definition, Solution};
use crate::record::{Event, LimitOrigin, Listener, PackageResult, Remark, SolutionResult};
use crate::support::path::Shown;
use crate::text::show;

pub struct Verify<'a> {
    pub choice: &'a Choice,
    /// Whether this run judges the solution at a position in the package. A shard has only some.
    pub has_solution: &'a dyn Fn(usize) -> bool,
    /// Whether it also checks the inputs, the validators, the checker and the generators.
    pub checks_data: bool,
    /// Whether a solution is run on the rest of a group after that group's result is settled.
    pub all_tests: bool,
    /// In place of the package's own.
    pub time_limit: Option<Duration>,
    /// Whether each toolchain is asked for its version.
    pub names_versions: bool,
    /// Whether the solutions are contestants', whose failures are theirs and not the package's.
    pub is_grading: bool,
    /// Whether the results may hold text from the tests that are not samples.
    pub quotes_secrets: bool,
}

/// A checker or an interactor that is no part of the package.
pub type UsersJury = (Option<Checker>, Option<Arc<Dialogue>>);

/// What all the jobs of one package share.
struct Work<'a> {
    engine: &'a Engine,
    definition: &'a Definition,
    builder: Builder,
    contents: Contents,
    /// Whether each test has the time limit that the package gives it.
    keeps_own_limits: bool,
    all_tests: bool,
    checks_data: bool,
    /// Whether `--only` and `--skip` have left out no validator.
    has_all_validators: bool,
    /// Whether some expectation asks what the checker says, so that this must be kept.
    keeps_feedback: bool,
    names_versions: bool,
    is_grading: bool,
    quotes_secrets: bool,
}

impl<'a> Work<'a> {
    fn may_quote(&self, test: usize) -> bool {
        self.quotes_secrets || self.definition.tests[test].is_sample
    }

    /// Such as `data/secret/1.in`.
    fn test_name(&self, test: usize) -> String {
        self.engine.package.files.inputs[test].relative_path().shown().into_owned()
    }

    fn group_of(&self, test: usize) -> &'a str {
        self.definition.tests[test]
            .rules
            .membership
            .as_ref()
            .map_or("", |membership| &membership.group)
    }
}

impl Verify<'_> {
    /// The engine's package must have a definition. Tests that it lacks are made for this run.
    pub fn run(
        &self,
        engine: &mut Engine,
        mut listener: impl Listener,
    ) -> io::Result<PackageResult> {
        let mut generators = make_missing(engine, &mut listener)?;
        let mut result = self.judge(engine, None, &mut listener)?;
        if self.checks_data {
            let remarks =
                none_if_cancelled(generation::remarks(engine, &mut generators, &mut listener))?;
            result.remarks.extend(remarks.unwrap_or_default());
            result.remarks.sort_by_key(|remark| remark.severity);
        }
        Ok(result)
    }

    /// As [`Verify::run`] for a package that lacks no test, and without checking its generators.
    pub fn judge(
        &self,
        engine: &Engine,
        users_jury: Option<UsersJury>,
        listener: impl Listener,
    ) -> io::Result<PackageResult> {
        let definition =
            engine.package.definition.as_ref().expect("only a problem package is verified");
        let mut requirements =
            definition.solutions.iter().flat_map(|own| &own.expectation.requirements);
        let is_chosen = |&at: &usize| self.choice.takes(&definition.validators[at].code.name);
        let validators: Vec<usize> = (0..definition.validators.len()).filter(is_chosen).collect();
        let work = Work {
            engine,
            keeps_own_limits: self.time_limit.is_none() && definition.timing.limit.is_some(),
            definition,
            builder: engine.context.builder(&definition.languages).reusing_runs(),
            contents: Contents::read(engine, definition)?,
            all_tests: self.all_tests,
            checks_data: self.checks_data,
            has_all_validators: validators.len() == definition.validators.len(),
            keeps_feedback: requirements.any(|requirement| requirement.message.is_some()),
            names_versions: self.names_versions,
            is_grading: self.is_grading,
            quotes_secrets: self.quotes_secrets,
        };
        let (stage, origin) = match (self.time_limit, definition.timing.limit) {
            (Some(limit), _) => (Stage::Judging(limit), LimitOrigin::Given),
            (None, Some(limit)) => (Stage::Judging(limit), LimitOrigin::Declared),
            (None, None) => (Stage::TimeRules, LimitOrigin::Inferred),
        };
        let candidates = self.candidates(definition, stage);
        let obstacles = obstacles(&work);
        let can_judge = obstacles.is_empty();
        let remarks = [obstacles, self.first_remarks(&work)].concat();
        let result = PackageResult { remarks, ..blank_result(definition, &candidates) };

        let mut scheduler = Scheduler::new(&work, candidates, stage, result, listener);
        if can_judge {
            scheduler.start_judging(users_jury);
        }
        if self.checks_data {
            validators.into_iter().for_each(|position| scheduler.start_validating(position));
        }
        let context = &engine.context;
        none_if_cancelled(work_through(
            &mut scheduler,
            context.pool.threads(),
            &context.cancellation,
        ))?;
        scheduler.finish(origin)
    }

    /// The solutions that are wanted, and those that the time limit must be inferred from.
    fn candidates<'d>(&self, definition: &'d Definition, stage: Stage) -> Vec<Candidate<'d>> {
        let is_chosen = |solution: &Solution| self.choice.takes(&solution.code.name);
        let is_timed = |solution: &Solution| {
            stage == Stage::TimeRules && solution.expectation.must_be_in_time()
        };
        // The limit follows from the chosen solutions if it can, and otherwise from all.
        let has_chosen_timer =
            definition.solutions.iter().any(|own| is_chosen(own) && is_timed(own));
        let mut candidates = Vec::new();
        for (position, solution) in definition.solutions.iter().enumerate() {
            let is_shown = is_chosen(solution) && (self.has_solution)(position);
            if is_shown || (is_timed(solution) && (is_chosen(solution) || !has_chosen_timer)) {
                candidates.push(Candidate::new(solution, is_shown, definition.tests.len()));
            }
        }
        if !candidates.iter().any(|candidate| candidate.is_shown) {
            candidates.clear();
        }
        candidates
    }

    /// What can be said of the package without running anything.
    fn first_remarks(&self, work: &Work) -> Vec<Remark> {
        let (definition, path) = (work.definition, work.definition.path.shown());
        if !self.checks_data {
            return Vec::new();
        }
        let notes = definition.notes_on_tests.iter().chain(&definition.notes_on_programs);
        let mut remarks: Vec<Remark> = notes.map(|note| Remark::note(note, "")).collect();
        match definition.format.place_of_solution() {
            Some(place) if definition.main_solution().is_none() => remarks.push(Remark::error(
                format!("{path}: it has no accepted solution"),
                format!("Add one {place}."),
            )),
            None if definition.solutions.is_empty() => remarks.push(Remark::note(
                format!("{path}: it has no solution, so only its data is checked"),
                "dpbatch check judges one of yours on it.",
            )),
            _ => {}
        }
        if let Some(place) =
            definition.format.place_of_validator().filter(|_| definition.validators.is_empty())
        {
            remarks.push(Remark::note(
                format!("{path}: it has no input validator"),
                format!("Add one {place}."),
            ));
        }
        let missing = work.contents.answers.iter().filter(|answer| answer.is_none()).count() as u64;
        if missing > 0 && definition.judging.is_dialogue() {
            let text = format!(
                "{path}: the checker gets an empty answer for {} with none",
                show::count(missing, "test")
            );
            remarks.push(Remark::note(
                text,
                "A judge may ask for the files; dpbatch regen writes them.",
            ));
        }
        remarks
    }
}

/// It lists the solutions as not run, so that a table can be laid out before any has a result.
fn blank_result(definition: &Definition, candidates: &[Candidate]) -> PackageResult {
    let groups = shown_groups(definition).into_iter().map(|at| definition.groups[at].name.clone());
    let shown = candidates.iter().filter(|candidate| candidate.is_shown);
    let not_run =
        |own: &Candidate| SolutionResult::unjudged(&own.solution.code.name, Verdict::NotRun, "");
    PackageResult {
        name: definition.name.clone(),
        path: definition.path.shown().into_owned(),
        is_scored: definition.scoring.is_some(),
        best_score: definition.scoring.and_then(|scoring| scoring.best),
        groups: groups.collect(),
        solutions: shown.map(not_run).collect(),
        ..PackageResult::default()
    }
}

/// Why no solution can be judged, if anything stands in the way.
fn obstacles(work: &Work) -> Vec<Remark> {
    let definition = work.definition;
    let inputs = work.engine.package.files.inputs.iter().zip(&work.contents.answers);
    let needs_answers = !definition.judging.is_dialogue() && definition.unsupported.is_empty();
    let unanswered = inputs.filter(|(input, answer)| {
        answer.is_none() && needs_answers && input.source.fault().is_none()
    });
    let missing = unanswered
        .filter_map(|(input, _)| Some(format!("{}: it is missing", input.expected()?.name())));
    let mut remarks = data::errors(
        missing.collect(),
        "answer",
        "dpbatch regen writes the answers that are missing.",
    );
    let unmade = generation::unmade(work.engine);
    if work.quotes_secrets || unmade.is_empty() {
        remarks.extend(unmade);
    } else {
        // The causes quote generators' arguments, and what programs said about the tests.
        let text = format!("{}: some of its tests cannot be made", definition.path.shown());
        let causes = unmade.iter().map(|remark| format!("{}\n", remark.text)).collect();
        remarks.push(Remark::with_secret_cause(&text, causes));
    }
    remarks.extend(
        definition
            .unsupported
            .iter()
            .map(|reason| Remark::error(reason, "No solution is run, rather than judged wrongly.")),
    );
    remarks
}

/// Judges only the solutions at these positions, and passes on no event but `Compiling`.
pub fn judge_solutions(
    engine: &mut Engine,
    positions: &[usize],
    mut listener: impl Listener,
) -> io::Result<PackageResult> {
    let verify = Verify {
        choice: &Choice::default(),
        has_solution: &|position| positions.contains(&position),
        checks_data: false,
        all_tests: false,
        time_limit: None,
        names_versions: false,
        is_grading: false,
        quotes_secrets: true,
    };
    let result = verify.run(engine, |event: Event| {
        if matches!(event, Event::Compiling { .. }) { listener(event) } else { Ok(()) }
    })?;
    engine.context.cancellation.check()?;
    Ok(result)
}

/// The limit that the package's own solutions give, if any of them runs.
pub fn infer_time_limit(
    engine: &mut Engine,
    listener: impl Listener,
) -> io::Result<Option<Duration>> {
    let solutions = engine.package.definition.iter().flat_map(|definition| &definition.solutions);
    let timed = solutions.enumerate().filter(|(_, own)| own.expectation.must_be_in_time());
    let timed: Vec<usize> = timed.map(|(position, _)| position).collect();
    let result = judge_solutions(engine, &timed, listener)?;
    Ok(result.time_limit.map(|limit| Duration::from_nanos(limit.nanos)))
}
