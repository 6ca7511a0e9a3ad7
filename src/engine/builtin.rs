//! Solving with the built-in solvers.

use std::io;

use super::load::Filled;
use super::{Answers, Engine, Outcome, Refusal, Solution, Test};
use crate::package::{Input, table::Rows};
use crate::problem::cases::Cases;
use crate::problem::reader::{CaseReader, Invalid};
use crate::record::Hash;
use crate::text::{clean::Text, numbers::Numbers};

enum Stop {
    Invalid(Invalid),
    Failed(io::Error),
}

impl Engine {
    /// No answer leaves here before the whole text is known to be valid.
    pub fn solve_built_in(
        &self,
        test: Test,
        cases: Result<CaseReader, Refusal>,
    ) -> io::Result<Solution> {
        let mut reader = match cases {
            Ok(reader) => reader,
            Err(refusal) => return Ok(refusal.into()),
        };
        let mut answers = Answers::Batch(Vec::new());
        let solve = |batch: Result<Box<dyn Cases>, Invalid>| {
            let solved = batch.map(|cases| cases.solve(self.isa));
            let weight = solved.as_ref().map_or(0, |solved| size_of_val(&solved[..]));
            (solved, weight)
        };
        let keep = |solved: Result<_, Invalid>| {
            answers.extend(solved.map_err(Stop::Invalid)?).map_err(Stop::Failed)
        };
        match self.pool.in_order(&mut reader, solve, keep) {
            Ok(()) => {
                let (problem, hash) = (Some(reader.kind().name()), reader.hash().map(Hash));
                Ok(Solution { problem, hash, outcome: Outcome::Answers(answers) })
            }
            Err(Stop::Invalid(invalid)) => Ok(test.place(invalid).into()),
            Err(Stop::Failed(error)) => Err(error),
        }
    }

    /// Reads all the rows first, so that each problem's cases are solved as one list.
    pub(super) fn solve_rows<'i, 'r>(
        &self,
        input: &'i Input,
        rows: &'r Rows,
        mut keep: impl FnMut(Test<'i, 'r>, Solution) -> io::Result<()>,
    ) -> io::Result<()> {
        let tests = || {
            (0..rows.len())
                .map(|index| rows.get(index))
                .map(|row| (row, Test { input, row: Some(row), broken: None }))
        };
        let kinds = self.problems.all();
        let mut lists: Vec<_> = kinds.iter().map(|kind| kind.no_cases()).collect();
        let mut scratch = Numbers::new(Text::default(), self.isa);
        // For each row, the problem whose list it joined, or else its solution.
        let mut fates: Vec<Result<usize, Box<Solution>>> = Vec::with_capacity(rows.len());
        for (row, test) in tests() {
            fates.push(match self.filled(test, row) {
                Ok(Filled::Columns(at)) if !self.hashing => {
                    let read = self.read_row(test, row, at, &mut *lists[at], &mut scratch);
                    read.map(|()| at).map_err(|refusal| Box::new(refusal.into()))
                }
                _ => Err(Box::new(self.solve_one(test)?)),
            });
        }
        let mut solved: Vec<_> =
            lists.iter().map(|cases| cases.solve(self.isa).into_iter()).collect();
        tests().zip(fates).try_for_each(|((_, test), fate)| match fate {
            Ok(at) => {
                let answers =
                    Answers::One(solved[at].next().expect("each case of a list is solved"));
                keep(
                    test,
                    Solution {
                        problem: Some(kinds[at].name()),
                        hash: None,
                        outcome: Outcome::Answers(answers),
                    },
                )
            }
            Err(solution) => keep(test, *solution),
        })
    }
}
