//! What comes before any test: building the programs, and finding out how to call the checker.

use std::cmp::Reverse;
use std::io;

use super::{Arrival, Engine};
use crate::exec::{Builder, Built, Effort, Program, Recipe};
use crate::judge::checker::{self, Checker, Sample};
use crate::judge::{AnswerSource, Context, Judge, Solver};
use crate::package::Test;
use crate::record::{Event, Listener, Subject};
use crate::support::slots;

/// The tests that are tried, for each source of answers, before a checker is given up on.
const MOST_SAMPLES: usize = 10;

/// Builds the `recipes` side by side, the longest first.
pub fn build(
    context: &Context,
    builder: &Builder,
    recipes: &[&Recipe],
    listener: &mut impl Listener,
) -> io::Result<Vec<Built>> {
    let (mut programs, mut left) = (Vec::new(), Vec::from_iter(0..recipes.len()));
    left.sort_by_key(|&at| Reverse(recipes[at].bulk()));
    for effort in [Effort::Recall, Effort::Patient, Effort::Full] {
        if effort == Effort::Patient {
            for recipe in (0..recipes.len()).filter(|at| left.contains(at)).map(|at| recipes[at]) {
                let Some(language) = recipe.compiles() else { continue };
                listener(Event::Compiling { program: &recipe.name, language })?;
            }
        }
        let work = |&at: &usize| builder.try_build(&*context.executor, recipes[at], effort);
        let built = in_slots(context, &left, &mut |_: Event| Ok(()), work)?;
        for (at, built) in std::mem::take(&mut left).into_iter().zip(built) {
            match built {
                Some(built) => programs.push((at, built)),
                None => left.push(at),
            }
        }
    }
    programs.sort_by_key(|&(at, _)| at);
    Ok(programs.into_iter().map(|(_, built)| built).collect())
}

/// Does `work` on each of `jobs`, one to a slot, and gives the results in order.
pub fn in_slots<J: Sync, R: Send>(
    context: &Context,
    jobs: &[J],
    listener: &mut impl Listener,
    work: impl Fn(&J) -> io::Result<R> + Sync,
) -> io::Result<Vec<R>> {
    let (slots, mut results) = (context.pool.threads().min(jobs.len()), Vec::new());
    let keep = |arrival: Arrival<io::Result<R>>| {
        let Arrival::InTurn(result) = arrival else { return Ok(()) };
        results.push(result?);
        listener(Event::Progress { done: results.len() as u64, total: jobs.len() as u64 })?;
        io::Result::Ok(context.cancellation.check()?)
    };
    slots::in_order(slots, jobs.iter(), |job| (work(job), 0), keep)?;
    Ok(results)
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
