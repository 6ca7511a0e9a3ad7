//! Grading a class on one problem: the contestants' programs are judged as the package's own are.

use std::collections::HashMap;
use std::io;
use std::time::Duration;

use super::rebuild::make_missing;
use super::verify::{UsersJury, Verify};
use crate::engine::{Engine, Lineup, Request};
use crate::exec::Builder;
use crate::judge::{Judge, Verdict};
use crate::package::{Choice, Contestant, Definition, Expectation, HandedIn, Solution};
use crate::record::{Listener, Mark, PackageResult, Remark, SolutionResult};
use crate::support::path::Shown;

/// What a pass-fail problem is worth.
const FULL_SCORE: f64 = 100.0;
pub const STOPPED: &str = "the run was stopped";

pub struct GradeJob<'a> {
    pub contestants: &'a [Contestant],
    /// The position of this problem in the list that the contestants' files were matched to.
    pub problem: usize,
    /// In place of the package's own.
    pub time_limit: Option<Duration>,
    /// What the user has named to judge by.
    pub request: Request<'a>,
    pub builder: &'a Builder,
    pub names_versions: bool,
    pub quotes_secrets: bool,
}

impl GradeJob<'_> {
    /// The engine's package must have a definition. The result holds no solutions, as the marks do.
    pub fn run(
        &self,
        engine: &mut Engine,
        mut listener: impl Listener,
    ) -> io::Result<(PackageResult, Vec<Mark>)> {
        make_missing(engine, &mut listener)?;
        let users_jury = self.users_jury(engine, &mut listener)?;
        let definition = engine.package.definition.as_mut().expect("only a problem is graded");
        let own_solutions = definition.solutions.len();
        let (mut remarks, mut unjudged) = self.enter_solutions(definition);

        let mut time_limit = self.time_limit;
        if time_limit.or(definition.timing.limit).is_none() && !definition.has_timed_solution() {
            let usual = time_limit.insert(definition.tests[0].rules.time_limit).as_secs_f64();
            let text =
                format!("{}: it sets no time limit, so that is {usual} s", definition.path.shown());
            remarks.push(Remark::note(text, "--time-limit gives another."));
        }
        let verify = Verify {
            choice: &Choice::default(),
            has_solution: &|position| position >= own_solutions,
            checks_data: false,
            all_tests: false,
            time_limit,
            names_versions: self.names_versions,
            is_grading: true,
            quotes_secrets: self.quotes_secrets,
        };
        let mut result = verify.judge(engine, users_jury, listener)?;
        result.remarks.append(&mut remarks);
        result.remarks.sort_by_key(|remark| remark.severity);
        if !result.is_scored {
            (result.is_scored, result.best_score) = (true, Some(FULL_SCORE));
            for solution in result.solutions.iter_mut().filter(|own| own.verdict.class().is_some())
            {
                solution.score =
                    Some(if solution.verdict.is_accepted() { FULL_SCORE } else { 0.0 });
            }
        }

        let mut judged: HashMap<String, SolutionResult> =
            result.solutions.drain(..).map(|own| (own.name.clone(), own)).collect();
        let mark = |contestant: &Contestant| {
            let own = match (unjudged.remove(&contestant.name), contestant.file_for(self.problem)) {
                (Some(own), _) => Some(own),
                (None, Some(file)) => {
                    judged.remove(&file).or_else(|| Some(not_run(&file, STOPPED)))
                }
                (None, None) => None,
            };
            Mark { contestant: contestant.name.clone(), problem: result.name.clone(), result: own }
        };
        let marks = self.contestants.iter().map(mark).collect();
        Ok((result, marks))
    }

    /// The marks for a problem that is not judged at all.
    pub fn ungraded(&self, problem: &str, reason: &str) -> Vec<Mark> {
        let mark = |contestant: &Contestant| Mark {
            contestant: contestant.name.clone(),
            problem: problem.into(),
            result: contestant.file_for(self.problem).map(|file| not_run(&file, reason)),
        };
        self.contestants.iter().map(mark).collect()
    }

    /// Adds the contestants' sources to the package's solutions. Returns the remarks so far and, by
    /// contestant, the results of the submissions that cannot even be compiled.
    fn enter_solutions(
        &self,
        definition: &mut Definition,
    ) -> (Vec<Remark>, HashMap<String, SolutionResult>) {
        let notes = definition.notes_on_tests.iter().map(|note| Remark::note(note, ""));
        let (mut remarks, mut unjudged) = (notes.collect::<Vec<_>>(), HashMap::new());
        for contestant in self.contestants {
            let result = match contestant.handed_in(self.problem, definition) {
                HandedIn::Nothing => continue,
                HandedIn::Source(code) => {
                    let expectation = Expectation::default();
                    definition.solutions.push(Solution { code, expectation, is_model: false });
                    continue;
                }
                HandedIn::TooLong { name, cause } => {
                    SolutionResult::unjudged(&name, Verdict::CompileError, &cause)
                }
                HandedIn::Unclear { name, cause } => {
                    remarks.push(Remark::error(&cause, ""));
                    not_run(&name, &cause)
                }
            };
            unjudged.insert(contestant.name.clone(), result);
        }
        (remarks, unjudged)
    }

    /// Whatever the user has named takes the place of the package's checker.
    fn users_jury(
        &self,
        engine: &mut Engine,
        listener: &mut impl Listener,
    ) -> io::Result<Option<UsersJury>> {
        let Request { checker, interactor, has_comparison, .. } = self.request;
        if checker.is_none() && interactor.is_none() && !has_comparison {
            refuse_two_answers(engine, &Judge::new(&engine.context, self.request.answers))?;
            return Ok(None);
        }
        let request = Request { wants_only_jury: true, ..self.request };
        let Lineup { judge, dialogue, .. } =
            Lineup::build(engine, || Ok(self.builder.clone().reusing_runs()), request, listener)?;
        refuse_two_answers(engine, &judge)?;
        let checker = judge.checker;
        let judging = &mut engine.package.definition.as_mut().expect("it is a problem").judging;
        (judging.checker, judging.final_checker) = (None, None);
        judging.is_interactive = dialogue.as_ref().is_some_and(|own| own.is_interactive);
        Ok(Some((checker, dialogue)))
    }
}

fn not_run(file: &str, reason: &str) -> SolutionResult {
    SolutionResult::unjudged(file, Verdict::NotRun, reason)
}

/// A loose test may have both `1.ans` and `1.out`, and then they must agree.
fn refuse_two_answers(engine: &Engine, judge: &Judge) -> io::Result<()> {
    let tests = (0..engine.package.files.inputs.len()).map(|at| engine.package.file_test(at));
    for test in tests.filter(|test| !test.input.other_answers().is_empty()) {
        let input = || Ok(engine.context.reader.load_input(test)??.bytes);
        judge.answer(test, input)?.map_err(|ruling| io::Error::other(ruling.message))?;
    }
    Ok(())
}
