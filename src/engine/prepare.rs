//! What comes before any test: building the programs, and finding out how to call the checker.

use std::io;

use super::{Arrival, Engine};
use crate::exec::{Builder, Built, Program, Recipe};
use crate::judge::checker::{self, Checker, Sample};
use crate::judge::{AnswerSource, Context, Judge, Solver};
use crate::package::Test;
use crate::record::{Event, Listener, Subject};
use crate::support::slots;

/// The tests that are tried, for each source of answers, before a checker is given up on.
const MOST_SAMPLES: usize = 10;

/// Builds the `recipes` side by side.
pub fn build(
    context: &Context,
    builder: &Builder,
    recipes: &[&Recipe],
    listener: &mut impl Listener,
) -> io::Result<Vec<Built>> {
    for recipe in recipes {
        if let Some(language) = recipe.compiles() {
            listener(Event::Compiling { program: &recipe.name, language })?;
        }
    }
    let mut programs = Vec::new();
    let work = |recipe: &&Recipe| (builder.build(&*context.executor, recipe), 0);
    slots::in_order(context.pool.threads().min(recipes.len()), recipes.iter(), work, |arrival| {
        if let Arrival::InTurn(program) = arrival {
            programs.push(program?);
        }
        io::Result::Ok(())
    })?;
    Ok(programs)
}

/// Finds the style of `program` on the tests' answers. Where those may be missing or stale, the
/// outputs of a `trusted` solver are tried after them.
pub fn settle_checker(
    engine: &Engine,
    program: Program,
    answers: AnswerSource,
    trusted: Option<&Solver>,
) -> io::Result<Option<Checker>> {
    let Engine { context, package, .. } = engine;
    let judge = Judge::new(context, answers);
    let sample = |test: Test, solver: Option<&Solver>| {
        if solver.is_none() && answers == AnswerSource::Stored && !test.answer().exists() {
            return Ok(None);
        }
        let Ok(input) = context.reader.load_input(test)? else { return Ok(None) };
        let answer = match solver {
            Some(solver) => solver.solve(context, test)?.output()?,
            None => judge.first_answer(test, || Ok(input.bytes.clone()))?.ok(),
        };
        Ok(answer.map(|answer| Sample {
            name: Subject::of(test).name(),
            input: input.bytes,
            answer,
        }))
    };
    // The smallest files are the quickest, and are the same whatever the tests are called.
    let inputs = &package.files.inputs;
    let mut files: Vec<usize> = (0..inputs.len()).filter(|&at| !inputs[at].is_table()).collect();
    files.sort_by_cached_key(|&at| inputs[at].source.size());
    let tried = |solver| {
        let rows = package.tests(&context.reader, 1).filter(|tests| tests.are_rows());
        let of_rows = rows.filter_map(move |row| Some(sample(row.iter().next()?, solver)));
        files.iter().map(move |&at| sample(package.file_test(at), solver)).chain(of_rows)
    };
    let stored = tried(None).filter_map(Result::transpose).take(MOST_SAMPLES);
    let solved =
        trusted.into_iter().flat_map(|solver| tried(Some(solver)).filter_map(Result::transpose));
    checker::settle(&*context.executor, program, stored.chain(solved.take(MOST_SAMPLES)))
}
