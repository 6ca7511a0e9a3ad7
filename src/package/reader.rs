//! Reading a test: as cases for a built-in solver, or as bytes for a program.

use std::collections::BTreeSet;
use std::io::{self, Read};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use encoding_rs::Encoding;

use super::table::Row;
use super::tidy::tidied;
use super::{Input, Refusal, Source, Test, Tidying};
use crate::problem::cases::Cases;
use crate::problem::reader::CaseReader;
use crate::problem::registry::{Kind, Problems};
use crate::store::blob::Blob;
use crate::store::scratch::ScratchError;
use crate::support::{isa::Isa, lock};
use crate::text::clean::{Bytes, Text};
use crate::text::hash::Hash;
use crate::text::numbers::Numbers;
use crate::text::show;

/// A larger file is read from its place each time.
const MOST_IN_MEMORY: u64 = 256 << 10;

#[derive(Default)]
pub struct Reader {
    pub problems: Problems,
    /// The position of the problem that inputs are taken to be, in place of detecting it.
    pub chosen: Option<usize>,
    pub isa: Isa,
    pub encoding: Option<&'static Encoding>,
    /// Whether inputs are hashed, so that saved runs can be matched by content.
    pub hashing: bool,
    /// Of all inputs so far. Another thread may watch it to show progress.
    pub bytes_read: Arc<AtomicU64>,
    /// The inputs that a program got other bytes of than are stored.
    pub tidied: Mutex<BTreeSet<String>>,
}

#[derive(Clone)]
pub struct LoadedInput {
    pub bytes: Blob,
    /// Of the input as clean text.
    pub hash: Option<Hash>,
    /// For an interactor. It is empty where there is none, or the test has no answer.
    pub answer: Blob,
}

impl From<Blob> for LoadedInput {
    fn from(bytes: Blob) -> LoadedInput {
        LoadedInput { bytes, hash: None, answer: Blob::default() }
    }
}

/// Which cells of a row hold its input.
pub enum RowCase {
    /// The `input` cell.
    Text,
    /// The columns of the problem at this position.
    Columns(usize),
}

impl Reader {
    pub(super) fn open<'a>(&'a self, input: &'a Input) -> io::Result<Bytes<'a>> {
        Ok(Box::new(Counted { bytes: input.source.open()?, reader: self }))
    }

    /// The problems that a judge-format text may be.
    pub fn candidates(&self) -> &[Kind] {
        let all = self.problems.all();
        self.chosen.map_or(all, |chosen| &all[chosen..=chosen])
    }

    /// The input as a program gets it. The outer error is the machine's, and not the input's.
    pub fn load_input(&self, test: Test) -> io::Result<Result<LoadedInput, Refusal>> {
        let raw = match self.own_bytes(test)? {
            Ok(raw) => raw,
            Err(refusal) => return Ok(Err(refusal)),
        };
        // A row has been decoded with its table.
        let encoding = self.encoding.filter(|_| test.row.is_none());
        let mut hash = None;
        if self.hashing {
            let mut text = Text::new(Box::new(raw.reader()), encoding)?.hashed();
            io::copy(&mut text, &mut io::sink())?;
            hash = text.hash().map(Hash);
        }
        let tidied = if test.rules.tidying == Tidying::On { tidied(&raw, encoding)? } else { None };
        // A package asks for tidying only where its judge does the same.
        if tidied.is_some() && test.rules.membership.is_none() {
            lock(&self.tidied).insert(test.input.source.name().into_owned());
        }
        Ok(Ok(LoadedInput { hash, ..tidied.unwrap_or(raw).into() }))
    }

    /// A loose test's own bytes, and those of a package's test as its judge has them.
    pub fn input_to_validate(&self, test: Test) -> io::Result<Result<Blob, Refusal>> {
        if test.rules.membership.is_none() {
            return self.own_bytes(test);
        }
        Ok(self.load_input(test)?.map(|input| input.bytes))
    }

    /// The input as it is stored, or a row's case in the judge's format.
    fn own_bytes(&self, test: Test) -> io::Result<Result<Blob, Refusal>> {
        let bytes = if test.row.is_none() && test.broken.is_none() {
            let loaded = test.input.source.load(MOST_IN_MEMORY);
            loaded.inspect(|bytes| _ = self.bytes_read.fetch_add(bytes.len(), Relaxed))
        } else {
            match self.text(test) {
                Ok(text) => Blob::read_from(text),
                Err(refusal) => return Ok(Err(refusal)),
            }
        };
        Ok(sorted(bytes)?.map_err(|error| test.unreadable(error)))
    }

    /// An answer file, read as its input is. The inner error is the file's.
    pub fn load_answer(&self, file: &Source, tidying: Tidying) -> io::Result<io::Result<Blob>> {
        match sorted(file.load(MOST_IN_MEMORY))? {
            Ok(raw) if tidying == Tidying::On => {
                Ok(Ok(tidied(&raw, self.encoding)?.unwrap_or(raw)))
            }
            loaded => Ok(loaded),
        }
    }

    /// The cases of a test, to be read in batches.
    pub fn cases<'a>(&'a self, test: Test<'a, '_>) -> Result<CaseReader<'a>, Refusal> {
        if let Some(row) = test.row
            && let RowCase::Columns(problem) = self.row_case(test, row)?
        {
            return Ok(CaseReader::of(
                self.problems.all()[problem],
                self.case_in_columns(test, row, problem)?,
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
            (_, Some(row)) => match self.row_case(test, row)? {
                RowCase::Text => Text::from_lines(row.input(0)),
                RowCase::Columns(problem) => {
                    Text::from_lines(self.case_in_columns(test, row, problem)?.text().as_bytes())
                }
            },
        };
        Ok(if self.hashing { text.hashed() } else { text })
    }

    #[inline(always)]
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

    #[inline(always)]
    pub fn row_case(&self, test: Test, row: Row) -> Result<RowCase, Refusal> {
        if let Some(fault) = row.fault() {
            return Err(test.refuse(fault));
        }
        let is_filled = |index: usize| !row.input(index).trim_ascii().is_empty();
        let (mut filled, mut count) = (None, 0);
        for (at, cells) in self.problems.cells().iter().enumerate() {
            if !cells.is_empty() && is_filled(cells.start) {
                (filled, count) = (Some(at), count + 1);
            }
        }
        if is_filled(0) {
            return match filled {
                None => Ok(RowCase::Text),
                Some(_) => {
                    Err(test
                        .refuse("found both an input cell and another kind of case, expected one"))
                }
            };
        }
        match (self.named_problem(test, row)?.or(self.chosen), filled) {
            (Some(named), _) if !self.problems.cells()[named].is_empty() => {
                Ok(RowCase::Columns(named))
            }
            (None, Some(only)) if count == 1 => Ok(RowCase::Columns(only)),
            (None, Some(_)) => Err(test.refuse(
                "found cases of two problems; name one in a problem column or with --problem",
            )),
            _ => Err(test.refuse("found an empty input cell, expected a case")),
        }
    }

    fn case_in_columns(
        &self,
        test: Test,
        row: Row,
        problem: usize,
    ) -> Result<Box<dyn Cases>, Refusal> {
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
    #[inline(always)]
    pub fn read_row(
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

/// Tells a failure of the scratch space, the outer error, from one of the file.
fn sorted(loaded: io::Result<Blob>) -> io::Result<io::Result<Blob>> {
    match loaded {
        Err(error) if ScratchError::caused(&error) => Err(error),
        loaded => Ok(loaded),
    }
}

struct Counted<'a> {
    bytes: Bytes<'a>,
    reader: &'a Reader,
}

impl Read for Counted<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let count = self.bytes.read(out)?;
        if count > 0 {
            self.reader.bytes_read.fetch_add(count as u64, Relaxed);
        }
        Ok(count)
    }
}
