//! Checker programs, for problems with more than one right answer.

mod crash;
mod settle;
mod style;

use std::io;

pub use self::settle::{Sample, settle};
pub(super) use self::style::SILENT_REJECTION;
use super::Ruling;
use crate::exec::{Execution, Executor, Finished, Limits, Program, Word};
use crate::package::{Scale, Style};
use crate::store::blob::Blob;

pub struct Checker {
    pub program: Program,
    pub style: Style,
    pub scale: Scale,
    pub limits: Limits,
}

/// What a checker is shown. It gets copies, so that it can harm none of them.
#[derive(Clone, Copy)]
pub struct Files<'a> {
    pub input: &'a Blob,
    pub output: &'a Blob,
    pub answer: &'a Blob,
}

impl Checker {
    pub fn new(program: Program, style: Style) -> Checker {
        Checker { program, style, scale: Scale::ShareOrPercent, limits: Limits::JURY }
    }

    /// `arguments` are those that the package gives for this test.
    pub fn judge(
        &self,
        executor: &dyn Executor,
        files: Files,
        arguments: &[String],
    ) -> io::Result<Ruling> {
        self.ruling(&executor.run(&self.execution(files, arguments))?)
    }

    pub(super) fn execution(&self, files: Files, arguments: &[String]) -> Execution {
        let mut execution = call(&self.program, self.style, files, self.limits);
        execution.add_arguments(arguments);
        execution
    }

    pub(super) fn ruling(&self, run: &Finished) -> io::Result<Ruling> {
        self.style.ruling(run, &self.limits, self.scale)
    }
}

fn ask(
    executor: &dyn Executor,
    program: &Program,
    style: Style,
    files: Files,
    limits: Limits,
) -> io::Result<(Ruling, Finished)> {
    let run = executor.run(&call(program, style, files, limits))?;
    Ok((style.ruling(&run, &limits, Scale::ShareOrPercent)?, run))
}

fn call(program: &Program, style: Style, files: Files, limits: Limits) -> Execution {
    let mut execution = program.execution(limits);
    let mut flags = Vec::new();
    if style == Style::Kattis {
        let start =
            program.arguments_start().or_else(|| execution.words.iter().position(is_kattis_flag));
        flags = execution.words.split_off(start.unwrap_or(execution.words.len()));
    }
    style.hand_over(files, &mut execution);
    execution.words.extend(flags);
    execution
}

/// Whether `word` is one of the flags of Kattis's default validator.
fn is_kattis_flag(word: &Word) -> bool {
    let Word::Literal(word) = word else { return false };
    word.to_str().is_some_and(|word| word.ends_with("_tolerance") || word.ends_with("_sensitive"))
}
