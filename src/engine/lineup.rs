//! The programs of one run on one package: those that the user names, and else the package's own.

use std::io;
use std::sync::Arc;

use super::Engine;
use super::prepare::{build, settle_checker};
use crate::exec::{Builder, Built, Program, Recipe};
use crate::judge::checker::Checker;
use crate::judge::grader::Grader;
use crate::judge::{AnswerSource, Context, Dialogue, Judge, Solver, Submission, interactor_style};
use crate::package::{Answer, Code, Judging, Style};
use crate::record::Listener;
use crate::store::blob::Blob;

/// A command, and the style in which it is called if the user has named one.
#[derive(Clone, Copy)]
pub struct Called<'a> {
    pub command: &'a str,
    pub style: Option<Style>,
}

#[derive(Clone, Copy, Default)]
pub struct Request<'a> {
    pub solutions: &'a [String],
    /// The package's own solutions to take in place of its main one, if none is named.
    pub own_solutions: &'a [Code],
    /// The old side of a benchmark.
    pub rival: Option<&'a str>,
    pub checker: Option<Called<'a>>,
    pub interactor: Option<Called<'a>>,
    /// Whether the user has chosen a comparison, in place of the package's checker.
    pub has_comparison: bool,
    pub answers: AnswerSource,
    /// Whether the solver's outputs may stand in for answers while a checker is tried out.
    pub trusts_solver: bool,
    pub wants_scores: bool,
    /// Whether no output will be judged, so that the package's checker need not be built.
    pub judges_nothing: bool,
    /// Whether solutions come from elsewhere, so that only what judges them is wanted.
    pub wants_only_jury: bool,
}

pub struct Lineup<'e> {
    pub solvers: Vec<Solver>,
    pub rival: Option<Submission>,
    pub judge: Judge<'e>,
    pub dialogue: Option<Arc<Dialogue>>,
    pub grader: Option<Grader>,
}

impl<'e> Lineup<'e> {
    /// `builder` is asked for only if there is something to build.
    pub fn build(
        engine: &'e Engine,
        builder: impl FnOnce() -> io::Result<Builder>,
        request: Request,
        listener: &mut impl Listener,
    ) -> io::Result<Lineup<'e>> {
        let (context, definition) = (&*engine.context, engine.package.definition.as_ref());
        let mut lineup = Lineup {
            solvers: vec![Solver::BuiltIn],
            rival: None,
            judge: Judge::new(context, request.answers),
            dialogue: None,
            grader: None,
        };
        let called = [request.checker, request.interactor].map(|own| own.map(|own| own.command));
        if definition.is_none()
            && request.solutions.is_empty()
            && request.rival.is_none()
            && called == [None; 2]
        {
            return Ok(lineup);
        }
        let mut builder = builder()?;
        if let Some(definition) = definition {
            definition.refuse_unsupported()?;
            builder.languages = definition.languages.clone();
        }

        let as_judged = |command: &str| {
            let recipe = builder.recipe(command)?;
            match definition {
                Some(definition) => definition.additions.apply_to(recipe),
                None => Ok(recipe),
            }
        };
        let mut solutions: Vec<Recipe> =
            request.solutions.iter().map(|own| as_judged(own)).collect::<Result<_, _>>()?;
        solutions.extend(request.own_solutions.iter().map(Code::recipe));
        if solutions.is_empty() && !request.wants_only_jury {
            solutions.extend(definition.and_then(|own| Some(own.main_solution()?.code.recipe())));
        }
        let judging = definition.map(|own| &own.judging);
        let is_replaced = |judging: &&Judging| match judging.is_dialogue() {
            true => request.interactor.is_some(),
            false => {
                request.checker.is_some() || request.interactor.is_some() || request.has_comparison
            }
        };
        let [checker, interactor] =
            called.map(|command| command.map(|own| builder.recipe(own)).transpose());
        let others = [
            request.rival.map(as_judged).transpose()?,
            checker?,
            interactor?,
            judging
                .filter(|own| !is_replaced(own) && (own.is_dialogue() || !request.judges_nothing))
                .and_then(|own| Some(own.checker.as_ref()?.recipe())),
            judging
                .filter(|own| {
                    !is_replaced(own) && request.checker.is_none() && !request.judges_nothing
                })
                .and_then(|own| Some(own.final_checker.as_ref()?.recipe())),
            judging
                .filter(|_| request.wants_scores)
                .and_then(|own| Some(own.grader.as_ref()?.recipe())),
        ];
        let (built, [rival, checker, interactor, own_checker, final_checker, grader]) =
            build_all(context, &builder, &solutions, others, listener)?;

        let mut dialogue = None;
        if let Some((program, judging)) = own_checker.zip(judging) {
            (lineup.judge.checker, dialogue) = jury_of(program, final_checker, judging);
        }
        if let Some((program, called)) = interactor.zip(request.interactor) {
            let most_passes = judging.map_or(1, |own| own.most_passes);
            let (input, answer) = first_test(engine)?;
            let interactor = interactor_for(context, program, called.style, &input, &answer)?;
            let leaves_output = interactor.style == Style::Testlib && checker.is_some();
            dialogue = Some(Arc::new(Dialogue {
                checker: interactor,
                is_interactive: true,
                most_passes,
                leaves_output,
            }));
        }
        if dialogue.is_some() && solutions.is_empty() && !request.wants_only_jury {
            return Err(io::Error::other(
                "a built-in solver cannot talk to an interactor; name a solution with --exec",
            ));
        }
        let submit = |program| Submission { program, dialogue: dialogue.clone() };
        if !solutions.is_empty() {
            // Among several solutions, one that does not build has that as its verdict.
            let solver = |(recipe, built): (&Recipe, Built)| match built {
                Ok(program) => Ok(Solver::Program(Box::new(submit(program)))),
                Err(error) if solutions.len() == 1 => Err(error.stopping(&recipe.name)),
                Err(error) => Ok(Solver::Unbuilt { name: recipe.name.clone(), error }),
            };
            lineup.solvers = solutions.iter().zip(built).map(solver).collect::<Result<_, _>>()?;
        }
        if let Some((program, called)) = checker.zip(request.checker) {
            let trusted = request.trusts_solver.then(|| &lineup.solvers[0]);
            lineup.judge.checker = match called.style {
                Some(style) => Some(Checker::new(program, style)),
                None => settle_checker(engine, program, request.answers, trusted)?,
            };
        }
        Ok(Lineup { rival: rival.map(submit), dialogue, grader: grader.map(Grader::new), ..lineup })
    }
}

/// Builds all side by side. One of the `others` that does not build is an error.
pub fn build_all<const N: usize>(
    context: &Context,
    builder: &Builder,
    solutions: &[Recipe],
    others: [Option<Recipe>; N],
    listener: &mut impl Listener,
) -> io::Result<(Vec<Built>, [Option<Program>; N])> {
    let recipes: Vec<&Recipe> = solutions.iter().chain(others.iter().flatten()).collect();
    let mut built = build(context, builder, &recipes, listener)?;
    let (mut built_others, mut programs) =
        (built.split_off(solutions.len()).into_iter(), [const { None }; N]);
    for (program, recipe) in programs.iter_mut().zip(&others) {
        if let Some((recipe, built)) =
            recipe.as_ref().and_then(|recipe| Some((recipe, built_others.next()?)))
        {
            *program = Some(built.map_err(|error| error.stopping(&recipe.name))?);
        }
    }
    Ok((built, programs))
}

/// A package's own checker either judges outputs, or takes part in each run.
pub fn jury_of(
    program: Program,
    final_checker: Option<Program>,
    judging: &Judging,
) -> (Option<Checker>, Option<Arc<Dialogue>>) {
    let Judging { style, scale, checker_limits: limits, is_interactive, most_passes, .. } =
        *judging;
    let called = |program| Checker { program, style, scale, limits };
    if !judging.is_dialogue() {
        return (Some(called(program)), None);
    }
    let leaves_output = judging.final_checker.is_some();
    let dialogue =
        Dialogue { checker: called(program), is_interactive, most_passes, leaves_output };
    (final_checker.map(called), Some(Arc::new(dialogue)))
}

/// An interactor whose style is not named is tried on `input`.
pub fn interactor_for(
    context: &Context,
    program: Program,
    style: Option<Style>,
    input: &Blob,
    answer: &Blob,
) -> io::Result<Checker> {
    match style {
        Some(style) => Ok(Checker::new(program, style)),
        None => interactor_style(&*context.executor, program, input, answer),
    }
}

fn first_test(engine: &Engine) -> io::Result<(Blob, Blob)> {
    let Engine { context, package, .. } = engine;
    for tests in package.tests(&context.reader, 1) {
        let Some(test) = tests.iter().next() else { continue };
        let Ok(input) = context.reader.load_input(test)? else { continue };
        let answer = match test.answer() {
            Answer::File(file) => {
                context.reader.load_answer(file, test.rules.tidying)?.unwrap_or_default()
            }
            _ => Blob::default(),
        };
        return Ok((input.bytes, answer));
    }
    Ok((Blob::default(), Blob::default()))
}
