//! Whatever turns an input into an output.

use std::io;

use super::{Attempt, Context, Outcome, Verdict, built_in, run_solution};
use crate::exec::{BuildError, Program};
use crate::package::{Test, Tests};

pub enum Solver {
    /// That of whichever built-in problem an input is for.
    BuiltIn,
    Program(Program),
    /// Sources that did not become a program, which is their verdict on every test.
    Unbuilt {
        name: String,
        error: BuildError,
    },
}

impl Solver {
    /// `None` for the built-in solvers.
    #[inline]
    pub fn name(&self) -> Option<&str> {
        match self {
            Solver::BuiltIn => None,
            Solver::Program(program) => Some(&program.name),
            Solver::Unbuilt { name, .. } => Some(name),
        }
    }

    pub fn solve(&self, context: &Context, test: Test) -> io::Result<Attempt> {
        let reader = &context.reader;
        let problem = reader.chosen.map(|chosen| reader.problems.all()[chosen].name());
        match self {
            Solver::BuiltIn => built_in::solve(context, test, reader.cases(test)),
            Solver::Program(program) => {
                let input = match reader.load_input(test)? {
                    Ok(input) => input,
                    Err(refusal) => return Ok(refusal.into()),
                };
                let input_hash = input.hash;
                let run = run_solution(context, program, test.rules, input)?;
                Ok(Attempt { problem, input_hash, outcome: Outcome::Ran(Box::new(run)) })
            }
            Solver::Unbuilt { error, .. } => {
                let verdict = match error {
                    BuildError::Rejected { .. } => Verdict::CompileError,
                    BuildError::NoToolchain { .. } => Verdict::NotRun,
                };
                let outcome = Outcome::Refused(verdict, error.brief().into());
                Ok(Attempt { problem, input_hash: None, outcome })
            }
        }
    }

    /// Passes an attempt at each of `tests` to `keep`, in order.
    #[inline]
    pub fn solve_all<'p>(
        &self,
        context: &Context,
        tests: &Tests<'p>,
        mut keep: impl FnMut(Test<'p, '_>, Attempt) -> io::Result<()>,
    ) -> io::Result<()> {
        match self {
            Solver::BuiltIn if tests.are_rows() => built_in::solve_rows(context, tests, keep),
            _ => tests.iter().try_for_each(|test| keep(test, self.solve(context, test)?)),
        }
    }
}
