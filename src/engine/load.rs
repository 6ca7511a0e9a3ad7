//! Reading a test: as cases for a built-in solver, or as text for an outside program.

use std::fmt::Display;
use std::io::{self, Read};
use std::sync::atomic::Ordering::Relaxed;

use super::{Engine, Test};
use crate::package::{Input, table::Row};
use crate::problem::cases::Cases;
use crate::problem::reader::{CaseReader, Invalid};
use crate::text::clean::{Bytes, Text};
use crate::text::fault::Place;
use crate::text::numbers::Numbers;
use crate::text::show;

/// Why a test is `invalid-input`. The message starts with its place.
#[derive(Debug)]
pub struct Refusal {
    pub problem: Option<&'static str>,
    pub message: String,
}

impl Test<'_, '_> {
    /// A refusal of the whole file or row.
    pub fn refuse(self, cause: impl Display) -> Refusal {
        let line = self.row.map(|row| format!(":{}", row.line())).unwrap_or_default();
        Refusal { problem: None, message: format!("{}{line}: {cause}", self.input.source.name()) }
    }

    pub fn unreadable(self, error: io::Error) -> Refusal {
        self.refuse(format_args!("cannot read it: {error}"))
    }

    /// Places a fault in the text of the file, or of the row's `input` cell.
    pub fn place(self, Invalid { problem, place, message, .. }: Invalid) -> Refusal {
        let Some(Place { line, column }) = place else { return self.refuse(message) };
        let message = match self.row {
            Some(row) => {
                self.in_cell(row, 0, format_args!("{message}, at {line}:{column} of the cell"))
            }
            None => format!("{}:{line}:{column}: {message}", self.input.source.name()),
        };
        Refusal { problem, message }
    }

    fn in_cell(self, row: Row, index: usize, message: impl Display) -> String {
        let (name, column) = row.input_column(index);
        format!("{}:{}:{column}: {name}: {message}", self.input.source.name(), row.line())
    }
}

/// Which cells of a row hold its input.
pub(super) enum Filled {
    /// The `input` cell.
    Text,
    /// The columns of the problem at this position.
    Columns(usize),
}

impl Engine {
    pub(super) fn open<'a>(&'a self, input: &'a Input) -> io::Result<Bytes<'a>> {
        Ok(Box::new(Counted { bytes: input.source.open()?, engine: self }))
    }

    /// The cases of a test, to be read in batches.
    pub fn cases<'a>(&'a self, test: Test<'a, '_>) -> Result<CaseReader<'a>, Refusal> {
        if let Some(row) = test.row
            && let Filled::Columns(problem) = self.filled(test, row)?
        {
            return Ok(CaseReader::of(
                self.problems.all()[problem],
                self.row_case(test, row, problem)?,
                self.hashing,
                self.isa,
            ));
        }
        self.cases_in(test, self.text(test)?)
    }

    /// The cases in `text`, which is that of `test`.
    pub fn cases_in<'a>(&self, test: Test, text: Text<'a>) -> Result<CaseReader<'a>, Refusal> {
        let named = test.row.map(|row| self.named_problem(test, row)).transpose()?.flatten();
        let candidates = named.map_or(self.candidates(), |at| &self.problems.all()[at..=at]);
        CaseReader::open(text, candidates, self.isa).map_err(|invalid| test.place(invalid))
    }

    /// The test in the judge's format, as clean text.
    pub fn text<'a>(&'a self, test: Test<'a, '_>) -> Result<Text<'a>, Refusal> {
        let text = match (test.broken, test.row) {
            (Some(cause), _) => return Err(test.refuse(cause)),
            (_, None) => {
                let text = self.open(test.input).and_then(|bytes| Text::new(bytes, self.encoding));
                text.map_err(|error| test.unreadable(error))?
            }
            (_, Some(row)) => match self.filled(test, row)? {
                Filled::Text => Text::from_lines(row.input(0)),
                Filled::Columns(problem) => {
                    Text::from_lines(self.row_case(test, row, problem)?.text().as_bytes())
                }
            },
        };
        Ok(if self.hashing { text.hashed() } else { text })
    }

    #[inline]
    fn named_problem(&self, test: Test, row: Row) -> Result<Option<usize>, Refusal> {
        match row.problem() {
            "" => Ok(None),
            name => self.problems.position(name.as_bytes()).map(Some).ok_or_else(|| {
                let known = self.problems.names().join(" or ");
                test.refuse(format_args!(
                    "found the problem {}, expected {known}",
                    show::word(name.as_bytes())
                ))
            }),
        }
    }

    #[inline]
    pub(super) fn filled(&self, test: Test, row: Row) -> Result<Filled, Refusal> {
        if let Some(fault) = row.fault() {
            return Err(test.refuse(fault));
        }
        let is_filled = |index: usize| !row.input(index).trim_ascii().is_empty();
        let all = self.problems.cells().iter().enumerate();
        let mut filled = all.filter(|(_, cells)| !cells.is_empty() && is_filled(cells.start));
        let (first, second) = (filled.next().map(|(at, _)| at), filled.next());
        match (is_filled(0), first, second) {
            (true, None, _) => Ok(Filled::Text),
            (true, Some(_), _) => {
                Err(test.refuse("found both an input cell and another kind of case, expected one"))
            }
            (false, ..) => match (self.named_problem(test, row)?.or(self.chosen), first, second) {
                (Some(named), ..) if !self.problems.cells()[named].is_empty() => {
                    Ok(Filled::Columns(named))
                }
                (None, Some(only), None) => Ok(Filled::Columns(only)),
                (None, Some(_), Some(_)) => Err(test.refuse(
                    "found cases of two problems; name one in a problem column or with --problem",
                )),
                _ => Err(test.refuse("found an empty input cell, expected a case")),
            },
        }
    }

    fn row_case(&self, test: Test, row: Row, problem: usize) -> Result<Box<dyn Cases>, Refusal> {
        let mut cases = self.problems.all()[problem].no_cases();
        self.read_row(
            test,
            row,
            problem,
            &mut *cases,
            &mut Numbers::new(Text::default(), self.isa),
        )?;
        Ok(cases)
    }

    /// Adds the case in the row's columns to `cases`.
    #[inline]
    pub(super) fn read_row(
        &self,
        test: Test,
        row: Row,
        problem: usize,
        cases: &mut dyn Cases,
        scratch: &mut Numbers,
    ) -> Result<(), Refusal> {
        let own = self.problems.cells()[problem].clone();
        cases.read_row(&|column| row.input(own.start + column), scratch).map_err(|(cell, fault)| {
            let (_, message) = scratch.describe(&fault);
            Refusal {
                problem: Some(self.problems.all()[problem].name()),
                message: test.in_cell(row, own.start + cell, message),
            }
        })
    }
}

struct Counted<'a> {
    bytes: Bytes<'a>,
    engine: &'a Engine,
}

impl Read for Counted<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let count = self.bytes.read(out)?;
        let Engine { progress, outside, .. } = self.engine;
        if count > 0 {
            progress.bytes.fetch_add(count as u64, Relaxed);
            progress.observe(if outside.is_none() { count as u64 } else { 0 });
        }
        Ok(count)
    }
}
