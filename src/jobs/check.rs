//! Comparing solutions with their expected outputs.

use std::io::{self, Cursor};

use super::{Sink, checker::Checker};
use crate::engine::{Engine, Outcome, Solution, Test, Weigh, preview};
use crate::package::{Input, Source};
use crate::record::{Record, Value, Verdict};
use crate::text::cell::whole_number;
use crate::text::clean::{Bytes, Text};
use crate::text::compare::{Difference, Pieces, Rule, first_difference};

#[derive(Default)]
pub struct Judge {
    pub rule: Rule,
    /// Whether the built-in solver gives the expected outputs.
    pub reference: bool,
    pub checker: Option<Checker>,
}

/// The verdict on a test as a whole.
pub struct Ruling {
    pub verdict: Verdict,
    pub expected: Option<Value<'static>>,
    pub message: String,
}

impl Ruling {
    fn bare(verdict: Verdict, message: String) -> Ruling {
        Ruling { verdict, expected: None, message }
    }

    #[inline]
    pub fn apply(&self, record: &mut Record) {
        (record.verdict, record.expected) = (self.verdict, self.expected.clone());
        record.message = self.message.clone().into();
    }
}

enum Graded<'i> {
    /// The solver failed, which the solution tells by itself.
    Unjudged,
    Ruled(Ruling),
    /// To be compared case by case as the records go out, since a file may have millions.
    Against(Box<Pieces<'i>>),
}

impl Weigh for (Solution, Graded<'_>) {
    fn weight(&self) -> usize {
        self.0.weight()
            + if let Graded::Against(expected) = &self.1 { expected.weight() } else { 0 }
    }
}

impl Judge {
    pub fn check(&self, engine: &Engine, inputs: &[Input], sink: Sink) -> io::Result<()> {
        engine.solve(
            inputs,
            |test, solution| self.grade(engine, test, &solution).map(|graded| (solution, graded)),
            |test, (solution, graded)| match graded {
                Graded::Unjudged => sink(&solution.record(test)?),
                Graded::Ruled(ruling) if ruling.verdict == Verdict::NoExpected => {
                    solution.records(test, |record| {
                        ruling.apply(record);
                        sink(record)
                    })
                }
                Graded::Ruled(ruling) => {
                    let mut record = solution.record(test)?;
                    ruling.apply(&mut record);
                    sink(&record)
                }
                Graded::Against(mut expected) => {
                    let mut left = solution.cases(test).map_or(0, |answers| answers.len());
                    solution.records(test, |record| {
                        left -= 1;
                        if let Err(error) = self.judge_case(record, &mut expected, left == 0) {
                            unreadable(test, &error).apply(record);
                        }
                        sink(record)
                    })
                }
            },
        )
    }

    fn grade<'i>(
        &self,
        engine: &Engine,
        test: Test<'i, '_>,
        solution: &Solution,
    ) -> io::Result<Graded<'i>> {
        let by_case = solution.cases(test).is_some() && self.checker.is_none();
        match test.input.expected().filter(|file| by_case && !file.is_missing()) {
            Some(file) => Ok(match file.open().and_then(|bytes| Pieces::new(bytes, self.rule)) {
                Ok(expected) => Graded::Against(Box::new(expected)),
                Err(error) => Graded::Ruled(unreadable(test, &error)),
            }),
            None if solution.succeeded() => self.rule_on(engine, test, solution).map(Graded::Ruled),
            None => Ok(Graded::Unjudged),
        }
    }

    fn judge_case(
        &self,
        record: &mut Record,
        expected: &mut Pieces,
        is_last: bool,
    ) -> io::Result<()> {
        let mut digits = itoa::Buffer::new();
        let answer = record.answer.clone().unwrap_or(Value::Number(0));
        let text = answer.as_str(&mut digits).as_bytes();
        let piece = expected.next()?;
        if piece.is_some_and(|piece| Pieces::is_answer(self.rule, piece, text)) {
            (record.verdict, record.expected, record.message) =
                (Verdict::Accepted, Some(answer.clone()), "".into());
            if is_last && let Some(more) = expected.surplus()?.map(<[u8]>::to_vec) {
                let difference = Difference::new(expected.line(), None, Some(&more));
                (record.verdict, record.message) = (
                    Verdict::WrongAnswer,
                    format!("too many expected answers: {difference}").into(),
                );
            }
            return Ok(());
        }
        let piece = piece.map(<[u8]>::to_vec);
        let text = [text, if self.rule == Rule::Exact { b"\n" } else { b"" }].concat();
        let lead = if piece.is_none() { "too few expected answers: " } else { "" };
        record.message =
            format!("{lead}{}", Difference::new(expected.line(), Some(&text), piece.as_deref()))
                .into();
        record.expected = piece
            .map(|piece| preview(Box::new(Cursor::new(piece))))
            .transpose()?
            .map(|(value, _)| value);
        record.verdict = Verdict::WrongAnswer;
        Ok(())
    }

    /// Judges the whole output of a solver that succeeded.
    pub fn rule_on(&self, engine: &Engine, test: Test, solution: &Solution) -> io::Result<Ruling> {
        let input = || -> io::Result<Bytes> {
            match &solution.outcome {
                Outcome::Ran(run) => Ok(run.input.reader()?),
                _ => Ok(Box::new(
                    engine.text(test).map_err(|refusal| io::Error::other(refusal.message))?,
                )),
            }
        };
        let output = || solution.output();
        if self.reference {
            let cases = engine.cases_in(test, Text::verbatim(input()?)?);
            let reference = engine.solve_built_in(test, cases)?;
            return match &reference.outcome {
                Outcome::Invalid(message) => {
                    Ok(Ruling::bare(Verdict::InvalidInput, message.clone()))
                }
                _ => self.compare(input, output, || reference.output()),
            };
        }
        match (test.row.map(|row| row.expected()), test.input.expected()) {
            (Some(Some(cell)), _) => {
                // A spreadsheet may show 34 as 34.0, and a built-in answer is known to be whole.
                let single = solution.single().filter(|_| self.checker.is_none());
                if let Some(solved) =
                    single.filter(|solved| whole_number(cell) == Some(solved.answer))
                {
                    return Ok(Ruling {
                        verdict: Verdict::Accepted,
                        expected: Some(Value::Number(solved.answer)),
                        message: String::new(),
                    });
                }
                let against = |cell: &str| {
                    self.compare(input, output, || Ok(Box::new(Text::from_lines(cell.as_bytes()))))
                };
                match (against(cell)?, cell.trim().strip_suffix(".0")) {
                    (ruling, Some(whole))
                        if !ruling.verdict.passed() && whole.parse::<i64>().is_ok() =>
                    {
                        against(whole)
                    }
                    (ruling, _) => Ok(ruling),
                }
            }
            (Some(None), _) => {
                Ok(Ruling::bare(Verdict::NoExpected, "the row has no expected cell".into()))
            }
            (None, Some(file)) if file.is_missing() => {
                Ok(Ruling::bare(Verdict::NoExpected, format!("{} does not exist", file.name())))
            }
            (None, Some(file)) => match read_through(file) {
                Ok(()) => self.compare(input, output, || file.open()),
                Err(error) => Ok(unreadable(test, &error)),
            },
            (None, None) => Ok(Ruling::bare(
                Verdict::NoExpected,
                "no expected output can be found for this input".into(),
            )),
        }
    }

    /// Judges an output by the checker or by the rule. Each text is opened when it is needed.
    pub fn compare<'a, 'b, 'c>(
        &self,
        input: impl Fn() -> io::Result<Bytes<'a>>,
        output: impl Fn() -> io::Result<Bytes<'b>>,
        expected: impl Fn() -> io::Result<Bytes<'c>>,
    ) -> io::Result<Ruling> {
        let (verdict, message) = match &self.checker {
            Some(checker) => {
                checker.judge(input()?, output()?, Box::new(Text::new(expected()?, None)?))?
            }
            None => match first_difference(
                Pieces::new(output()?, self.rule)?,
                Pieces::new(expected()?, self.rule)?,
            )? {
                Some(difference) => (Verdict::WrongAnswer, difference.to_string()),
                None => (Verdict::Accepted, String::new()),
            },
        };
        Ok(Ruling { verdict, expected: Some(preview(expected()?)?.0), message })
    }
}

/// Finds out whether `file` can be read, so that any later error is the machine's and ends the run.
fn read_through(file: &Source) -> io::Result<()> {
    io::copy(&mut file.open()?, &mut io::sink()).map(drop)
}

fn unreadable(test: Test, error: &io::Error) -> Ruling {
    let name = test.input.expected().map(Source::name).unwrap_or_default();
    Ruling::bare(Verdict::NoExpected, format!("cannot read {name}: {error}"))
}
