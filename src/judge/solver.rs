//! Whatever turns an input into an output.

use std::io;

use super::{Attempt, Context, Outcome, Submission, Verdict, built_in};
use crate::exec::BuildError;
use crate::package::{Answer, LoadedInput, Refusal, Test, Tests};

pub enum Solver {
    /// The solver of whichever built-in problem an input is for.
    BuiltIn,
    Program(Box<Submission>),
    /// A solution that could not be built. It gets that as its verdict on every test.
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
            Solver::Program(submission) => Some(&submission.program.name),
            Solver::Unbuilt { name, .. } => Some(name),
        }
    }

    pub fn submission(&self) -> Option<&Submission> {
        if let Solver::Program(submission) = self { Some(submission) } else { None }
    }

    pub fn solve(&self, context: &Context, test: Test) -> io::Result<Attempt> {
        let reader = &context.reader;
        let problem = reader.chosen.map(|chosen| reader.problems.all()[chosen].name());
        match self {
            Solver::BuiltIn => built_in::solve(context, test, reader.cases(test)),
            Solver::Program(submission) => {
                let input = match submission.load(context, test)? {
                    Ok(input) => input,
                    Err(refusal) => return Ok(refusal.into()),
                };
                let input_hash = input.hash;
                let run = submission.run(context, test.rules, input)?;
                Ok(Attempt { problem, input_hash, outcome: Outcome::Ran(Box::new(run)) })
            }
            Solver::Unbuilt { error, .. } => {
                let outcome = Outcome::Refused(Verdict::of_unbuilt(error), error.brief().into());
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

impl Verdict {
    pub fn of_unbuilt(error: &BuildError) -> Verdict {
        if matches!(error, BuildError::Rejected { .. }) {
            Verdict::CompileError
        } else {
            Verdict::NotRun
        }
    }
}

impl Submission {
    /// The input of a test, and its answer too if a checker takes part in the run.
    pub fn load(&self, context: &Context, test: Test) -> io::Result<Result<LoadedInput, Refusal>> {
        let mut input = match context.reader.load_input(test)? {
            Ok(input) if self.dialogue.is_some() => input,
            other => return Ok(other),
        };
        match test.answer() {
            Answer::File(file) if !file.is_missing() => {
                match context.reader.load_answer(file, test.rules.tidying)? {
                    Ok(answer) => input.answer = answer,
                    Err(error) => {
                        return Ok(Err(
                            test.refuse(format_args!("cannot read {}: {error}", file.name()))
                        ));
                    }
                }
            }
            Answer::Cell(Some(cell)) => input.answer = format!("{cell}\n").as_str().into(),
            _ => {}
        }
        Ok(Ok(input))
    }
}
