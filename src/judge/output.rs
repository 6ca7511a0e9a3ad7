//! Judging a whole output against a test's answer.

use std::io;

use super::checker::{Checker, Files};
use super::{Attempt, Context, Outcome, Ruling, Verdict, built_in};
use crate::package::tidy::tidied_output;
use crate::package::{Answer, Rules, Source, Test, Tidying, Worth};
use crate::store::blob::Blob;
use crate::text::cell::whole_number;
use crate::text::clean::Text;
use crate::text::value::{Value, preview};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum AnswerSource {
    /// The files and cells that come with the tests.
    #[default]
    Stored,
    BuiltInSolver,
}

pub struct Judge<'c> {
    pub context: &'c Context,
    pub answers: AnswerSource,
    /// If there is one, it judges in place of the rules' comparison.
    pub checker: Option<Checker>,
}

impl<'c> Judge<'c> {
    pub fn new(context: &'c Context, answers: AnswerSource) -> Self {
        Judge { context, answers, checker: None }
    }

    /// Whether outputs with other tokens than the answer's can be right.
    pub fn is_lenient(&self, rules: &Rules) -> bool {
        self.checker.is_some() || rules.comparison.is_lenient()
    }

    /// Judges an attempt against the test's answer. `None` if the solver gave no output.
    #[inline]
    pub fn rule_on(&self, test: Test, attempt: &Attempt) -> io::Result<Option<Ruling>> {
        let ruling = self.unscored_ruling(test, attempt)?;
        Ok(if test.rules.worth == Worth::AsChecked {
            ruling
        } else {
            ruling.map(|own| own.scored(test.rules.worth))
        })
    }

    /// The ruling of the checker or the comparison, before it is turned into the test's points.
    fn unscored_ruling(&self, test: Test, attempt: &Attempt) -> io::Result<Option<Ruling>> {
        if let Some(ruling) = attempt.run().and_then(|run| run.ruling.as_ref()) {
            return Ok(Some(ruling.clone()));
        }
        let cell = match test.answer() {
            Answer::Cell(Some(cell)) if self.answers == AnswerSource::Stored => Some(cell),
            _ => None,
        };
        // A spreadsheet may show 34 as 34.0, and a built-in answer is known to be whole.
        if let (Some(cell), Some(solved), None) = (cell, attempt.single(), &self.checker)
            && whole_number(cell) == Some(solved.answer)
        {
            let expected = Some(Value::Number(solved.answer));
            return Ok(Some(Ruling { expected, ..Ruling::accepted() }));
        }
        let Some(output) = attempt.output()? else { return Ok(None) };
        let input = || self.input_of(test, attempt);
        let answer = match self.answer(test, input)? {
            Ok(answer) => answer,
            Err(ruling) => return Ok(Some(ruling)),
        };
        let ruling = self.compare(test.rules, input, &output, &answer)?;
        // A program's 34 also matches a spreadsheet's 34.0.
        match cell.and_then(|cell| cell.trim().strip_suffix(".0")) {
            Some(whole) if !ruling.verdict.passed() && whole.parse::<i64>().is_ok() => {
                self.compare(test.rules, input, &output, &cell_text(whole)?).map(Some)
            }
            _ => Ok(Some(ruling)),
        }
    }

    /// The input of an attempt. A program's run holds it, and for a built-in solver it is read again.
    pub fn input_of(&self, test: Test, attempt: &Attempt) -> io::Result<Blob> {
        match attempt.run() {
            Some(run) => Ok(run.input.bytes.clone()),
            None => Ok(self.context.reader.load_input(test)??.bytes),
        }
    }

    /// The test's answer, or the ruling that it has none. All its answer files must agree.
    pub fn answer(
        &self,
        test: Test,
        input: impl Fn() -> io::Result<Blob>,
    ) -> io::Result<Result<Blob, Ruling>> {
        match (self.first_answer(test, &input)?, test.answer()) {
            (Ok(answer), Answer::File(file)) if self.answers == AnswerSource::Stored => {
                self.unless_contradicted(test, input, file, answer)
            }
            (answer, _) => Ok(answer),
        }
    }

    /// As [`Judge::answer`], without looking at any answer file but the first.
    pub fn first_answer(
        &self,
        test: Test,
        input: impl Fn() -> io::Result<Blob>,
    ) -> io::Result<Result<Blob, Ruling>> {
        let absent = |cause: &str| Ok(Err(Ruling::new(Verdict::NoExpected, cause)));
        match test.answer() {
            _ if self.answers == AnswerSource::BuiltInSolver => self.reference(test, &input()?),
            Answer::Cell(Some(cell)) => cell_text(cell).map(Ok),
            Answer::Cell(None) => absent("the row has no expected cell"),
            Answer::Nowhere => absent("no expected output can be found for this input"),
            Answer::File(file) => self.answer_file(file, test.rules),
        }
    }

    pub fn answer_file(&self, file: &Source, rules: &Rules) -> io::Result<Result<Blob, Ruling>> {
        if file.is_missing() {
            let cause = format!("{} does not exist", file.name());
            return Ok(Err(Ruling::new(Verdict::NoExpected, cause)));
        }
        let loaded = self.context.reader.load_answer(file, rules.tidying)?;
        Ok(loaded.map_err(|error| Ruling::unreadable(file, &error)))
    }

    /// Judges differ in which of `1.ans` and `1.out` they take, so both must say the same.
    fn unless_contradicted(
        &self,
        test: Test,
        input: impl Fn() -> io::Result<Blob>,
        file: &Source,
        answer: Blob,
    ) -> io::Result<Result<Blob, Ruling>> {
        for other_file in test.input.other_answers() {
            let other = match self.answer_file(other_file, test.rules)? {
                Ok(other) => other,
                unusable => return Ok(unusable),
            };
            let ruling = self.compare(test.rules, &input, &other, &answer)?;
            if !ruling.verdict.passed() {
                let (other, own, cause) = (other_file.name(), file.name(), ruling.message);
                let message = format!("{other} disagrees with {own}: {cause}");
                return Ok(Err(Ruling::new(Verdict::NoExpected, message)));
            }
        }
        Ok(Ok(answer))
    }

    /// The answer that the built-in solver gives.
    fn reference(&self, test: Test, input: &Blob) -> io::Result<Result<Blob, Ruling>> {
        let cases = self.context.reader.cases_in(test, Text::new(Box::new(input.reader()), None)?);
        let attempt = built_in::solve(self.context, test, cases)?;
        Ok(match attempt.outcome {
            Outcome::Refused(verdict, message) => Err(Ruling::new(verdict, message)),
            _ => Ok(attempt.output()?.unwrap_or_default()),
        })
    }

    /// Judges by the checker, or else by the rules. Only a checker needs the input.
    pub fn compare(
        &self,
        rules: &Rules,
        input: impl Fn() -> io::Result<Blob>,
        output: &Blob,
        answer: &Blob,
    ) -> io::Result<Ruling> {
        let ruling = match &self.checker {
            Some(checker) => checker.judge(
                &*self.context.executor,
                Files { input: &input()?, output, answer },
                &rules.checker_arguments,
            )?,
            None if output.has_same_bytes(answer)? => Ruling::accepted(),
            None => {
                let output = self.tidy(rules, output)?;
                match rules.comparison.first_difference(|| output.reader(), || answer.reader())? {
                    Some(difference) => Ruling::new(Verdict::WrongAnswer, difference.to_string()),
                    None => Ruling::accepted(),
                }
            }
        };
        Ok(Ruling { expected: Some(preview(Box::new(answer.unbuffered()))?.0), ..ruling })
    }

    /// Tidies the line ends and the encoding of an output, if the rules do so for answers.
    pub fn tidy(&self, rules: &Rules, output: &Blob) -> io::Result<Blob> {
        match rules.tidying {
            Tidying::On => tidied_output(output, self.context.reader.encoding),
            Tidying::Off => Ok(output.clone()),
        }
    }
}

impl Ruling {
    pub(super) fn unreadable(file: &Source, error: &io::Error) -> Ruling {
        let lead = if file.fault().is_some() { "" } else { "cannot read " };
        Ruling::new(Verdict::NoExpected, format!("{lead}{}: {error}", file.name()))
    }
}

fn cell_text(cell: &str) -> io::Result<Blob> {
    Blob::read_from(Text::from_lines(cell.as_bytes()))
}
