//! The programs of one run on one package: those that the user names, and else the package's own.

use std::io;
use std::sync::Arc;

use super::Engine;
use super::prepare::{build, settle_checker};
use crate::exec::{Builder, Built, Program, Recipe};
use crate::judge::checker::Checker;
use crate::judge::grader::Grader;
use crate::judge::{AnswerSource, Context, Dialogue, Judge, Solver, Submission, interactor_style};
use crate::package::{Answer, Code, Definition, Judging, Style};
use crate::record::Listener;
use crate::store::blob::Blob;

/// The command of a checker or an interactor, and its style if the user has named one.
#[derive(Clone, Copy)]
pub struct JuryCommand<'a> {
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
    pub checker: Option<JuryCommand<'a>>,
    pub interactor: Option<JuryCommand<'a>>,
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

impl Request<'_> {
    fn names_a_program(&self) -> bool {
        !self.solutions.is_empty()
            || self.rival.is_some()
            || self.checker.is_some()
            || self.interactor.is_some()
    }

    /// Those that the user has named or chosen, or else the package's main one.
    fn solution_recipes(
        &self,
        builder: &Builder,
        definition: Option<&Definition>,
    ) -> io::Result<Vec<Recipe>> {
        let named = self.solutions.iter().map(|command| as_judged(builder, definition, command));
        let mut recipes = named.collect::<io::Result<Vec<_>>>()?;
        recipes.extend(self.own_solutions.iter().map(Code::recipe));
        if recipes.is_empty() && !self.wants_only_jury {
            recipes.extend(definition.and_then(|own| Some(own.main_solution()?.code.recipe())));
        }
        Ok(recipes)
    }

    /// The package's checker, final checker and grader, each if this run has a use for it.
    fn package_jury(&self, judging: &Judging) -> [Option<Recipe>; 3] {
        let is_replaced = self.interactor.is_some()
            || (!judging.is_dialogue() && (self.checker.is_some() || self.has_comparison));
        let needs_checker = !is_replaced && (judging.is_dialogue() || !self.judges_nothing);
        let needs_final_checker = !is_replaced && self.checker.is_none() && !self.judges_nothing;
        [
            judging.checker.as_ref().filter(|_| needs_checker),
            judging.final_checker.as_ref().filter(|_| needs_final_checker),
            judging.grader.as_ref().filter(|_| self.wants_scores),
        ]
        .map(|code| code.map(Code::recipe))
    }
}

/// A solution of the user's, with the files that the package adds to every solution.
fn as_judged(
    builder: &Builder,
    definition: Option<&Definition>,
    command: &str,
) -> io::Result<Recipe> {
    let recipe = builder.recipe(command)?;
    match definition {
        Some(definition) => definition.additions.apply_to(recipe),
        None => Ok(recipe),
    }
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
        if definition.is_none() && !request.names_a_program() {
            return Ok(lineup);
        }
        let mut builder = builder()?;
        if let Some(definition) = definition {
            definition.refuse_unsupported()?;
            builder.languages = definition.languages.clone();
        }

        let solutions = request.solution_recipes(&builder, definition)?;
        let rival = request.rival.map(|own| as_judged(&builder, definition, own)).transpose()?;
        let checker = request.checker.map(|own| builder.recipe(own.command)).transpose()?;
        let interactor = request.interactor.map(|own| builder.recipe(own.command)).transpose()?;
        let judging = definition.map(|own| &own.judging);
        let [own_checker, final_checker, grader] =
            judging.map(|own| request.package_jury(own)).unwrap_or_default();
        let others = [rival, checker, interactor, own_checker, final_checker, grader];
        let (built, [rival, checker, interactor, own_checker, final_checker, grader]) =
            build_all(context, &builder, &solutions, others, listener)?;

        if let Some((program, judging)) = own_checker.zip(judging) {
            (lineup.judge.checker, lineup.dialogue) = jury_of(program, final_checker, judging);
        }
        if let Some((program, named)) = interactor.zip(request.interactor) {
            let (input, answer) = first_test(engine)?;
            let interactor = interactor_for(context, program, named.style, &input, &answer)?;
            let most_passes = judging.map_or(1, |own| own.most_passes);
            lineup.dialogue = Some(dialogue_with(interactor, checker.as_ref(), most_passes));
        }
        if !solutions.is_empty() {
            lineup.solvers = lineup.solvers_of(&solutions, built)?;
        } else if lineup.dialogue.is_some() && !request.wants_only_jury {
            return Err(io::Error::other(
                "a built-in solver cannot talk to an interactor; name a solution with --exec",
            ));
        }
        if let Some((program, named)) = checker.zip(request.checker) {
            let trusted = request.trusts_solver.then(|| &lineup.solvers[0]);
            lineup.judge.checker = match named.style {
                Some(style) => Some(Checker::new(program, style)),
                None => settle_checker(engine, program, request.answers, trusted)?,
            };
        }
        lineup.rival = rival.map(|program| lineup.submission(program));
        lineup.grader = grader.map(Grader::new);
        Ok(lineup)
    }

    fn submission(&self, program: Program) -> Submission {
        Submission { program, dialogue: self.dialogue.clone() }
    }

    /// Among several solutions, one that does not build has that as its verdict.
    fn solvers_of(&self, solutions: &[Recipe], built: Vec<Built>) -> io::Result<Vec<Solver>> {
        let solver = |(recipe, built): (&Recipe, Built)| match built {
            Ok(program) => Ok(Solver::Program(Box::new(self.submission(program)))),
            Err(error) if solutions.len() == 1 => Err(error.stopping(&recipe.name)),
            Err(error) => Ok(Solver::Unbuilt { name: recipe.name.clone(), error }),
        };
        solutions.iter().zip(built).map(solver).collect()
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

/// A testlib interactor leaves an output for the `checker`, if the user has named one.
pub fn dialogue_with(
    interactor: Checker,
    checker: Option<&Program>,
    most_passes: u32,
) -> Arc<Dialogue> {
    let leaves_output = interactor.style == Style::Testlib && checker.is_some();
    Arc::new(Dialogue { checker: interactor, is_interactive: true, most_passes, leaves_output })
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
