//! Solving with an outside program.

use std::io::{self, BufRead, Write};

use super::{Engine, Execution, Outcome, Refusal, Solution, Test};
use crate::exec::{End, Limits, Program, Runner};
use crate::record::{Hash, Verdict};
use crate::store::spool::Spool;

/// A program and the terms on which it runs.
pub struct Outside {
    pub program: Program,
    pub limits: Limits,
    pub file_io: Option<String>,
}

impl Outside {
    /// `crowded` tells whether other runs share the machine.
    pub fn run(&self, input: Spool, crowded: bool) -> io::Result<Execution> {
        let Outside { program, limits, file_io } = self;
        let finished =
            Runner::shared().solve(program, &input, file_io.as_deref(), limits, crowded)?;
        let ended = || finished.end.describe(limits, &finished.usage);
        let result = match (finished.end, finished.output) {
            (End::Exited(0), Some(output)) => Ok(output),
            (End::Exited(0), None) => Err((
                Verdict::RuntimeError,
                format!("it did not write {}.out", file_io.as_deref().unwrap_or_default()),
            )),
            (End::Exited(_) | End::Signalled(_), _) => Err((
                Verdict::RuntimeError,
                match &*finished.errors {
                    "" => ended(),
                    errors => format!("{}; standard error ends: {errors}", ended()),
                },
            )),
            (End::OverCpu | End::OverWall, _) => Err((Verdict::TimeLimit, ended())),
            (End::OverMemory, _) => Err((Verdict::MemoryLimit, ended())),
            (End::OverOutput, _) => Err((Verdict::OutputLimit, ended())),
        };
        Ok(Execution { input, usage: finished.usage, result })
    }
}

impl Engine {
    pub(super) fn solve_outside(&self, outside: &Outside, test: Test) -> io::Result<Solution> {
        let (input, hash) = match self.spooled_text(test)? {
            Ok(text) => text,
            Err(refusal) => return Ok(refusal.into()),
        };
        let execution = outside.run(input, self.pool.threads() > 1)?;
        self.progress.observe(execution.input.len());
        let problem = self.chosen.map(|chosen| self.problems.all()[chosen].name());
        Ok(Solution { problem, hash, outcome: Outcome::Ran(Box::new(execution)) })
    }

    /// The whole text of a test, and its hash. The outer error is one of the machine, not the input.
    pub fn spooled_text(&self, test: Test) -> io::Result<Result<(Spool, Option<Hash>), Refusal>> {
        let mut text = match self.text(test) {
            Ok(text) => text,
            Err(refusal) => return Ok(Err(refusal)),
        };
        let mut spool = Spool::default();
        loop {
            match text.fill_buf() {
                Ok([]) => return Ok(Ok((spool, text.hash().map(Hash)))),
                Ok(chunk) => {
                    let written = spool.write(chunk)?;
                    text.consume(written);
                }
                Err(error) => return Ok(Err(test.unreadable(error))),
            }
        }
    }
}
