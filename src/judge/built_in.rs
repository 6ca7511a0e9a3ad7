//! Solving with the built-in solvers, a batch of cases at a time.

use std::io;

use super::answers::Collector;
use super::{Answers, Attempt, Context, Outcome};
use crate::package::{Refusal, RowCase, Test, Tests};
use crate::problem::cases::Cases;
use crate::problem::reader::{CaseReader, Invalid};
use crate::text::hash::Hash;
use crate::text::{clean::Text, numbers::Numbers};

enum Stop {
    Invalid(Invalid),
    Failed(io::Error),
}

/// No answer leaves here before the whole text is known to be valid.
pub fn solve(
    context: &Context,
    test: Test,
    cases: Result<CaseReader, Refusal>,
) -> io::Result<Attempt> {
    let mut cases = match cases {
        Ok(cases) => cases,
        Err(refusal) => return Ok(refusal.into()),
    };
    let mut answers = Collector::default();
    let solve = |batch: Result<Box<dyn Cases>, Invalid>| {
        let solved = batch.map(|cases| cases.solve(context.reader.isa));
        let weight = solved.as_ref().map_or(0, |solved| size_of_val(&solved[..]));
        (solved, weight)
    };
    let keep = |solved: Result<_, Invalid>| {
        context.cancellation.check().map_err(|cancelled| Stop::Failed(cancelled.into()))?;
        answers.extend(solved.map_err(Stop::Invalid)?).map_err(Stop::Failed)
    };
    // Idle threads help with a file of many batches.
    match context.pool.in_order(&mut cases, solve, keep) {
        Ok(()) => Ok(Attempt {
            problem: Some(cases.kind().name()),
            input_hash: cases.hash().map(Hash),
            outcome: Outcome::Answers(answers.finish()),
        }),
        Err(Stop::Invalid(invalid)) => Ok(test.place(invalid).into()),
        Err(Stop::Failed(error)) => Err(error),
    }
}

enum RowState {
    /// Its case has joined the list of the problem at this position.
    Listed(usize),
    Attempted(Box<Attempt>),
}

/// Reads all the rows first, so that each problem's cases are solved as one list.
pub fn solve_rows<'p>(
    context: &Context,
    tests: &Tests<'p>,
    mut keep: impl FnMut(Test<'p, '_>, Attempt) -> io::Result<()>,
) -> io::Result<()> {
    let reader = &context.reader;
    let kinds = reader.problems.all();
    let mut lists: Vec<_> = kinds.iter().map(|kind| kind.no_cases()).collect();
    let mut scratch = Numbers::new(Text::default(), reader.isa);
    let mut states = Vec::with_capacity(tests.iter().len());
    for test in tests.iter() {
        let row = test.row.expect("these are rows");
        states.push(match reader.row_case(test, row) {
            Ok(RowCase::Columns(at)) if !reader.hashing => {
                match reader.read_row(test, row, at, &mut *lists[at], &mut scratch) {
                    Ok(()) => RowState::Listed(at),
                    Err(refusal) => RowState::Attempted(Box::new(refusal.into())),
                }
            }
            _ => RowState::Attempted(Box::new(solve(context, test, reader.cases(test))?)),
        });
    }
    let mut solved: Vec<_> =
        lists.iter().map(|cases| cases.solve(reader.isa).into_iter()).collect();
    for (test, state) in tests.iter().zip(states) {
        match state {
            RowState::Listed(at) => {
                let one = solved[at].next().expect("each case of a list is solved");
                let outcome = Outcome::Answers(Answers::One(one));
                keep(test, Attempt { problem: Some(kinds[at].name()), input_hash: None, outcome })?;
            }
            RowState::Attempted(attempt) => keep(test, *attempt)?,
        }
    }
    Ok(())
}
