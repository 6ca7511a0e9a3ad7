//! Saying where a test's input is at fault.

use std::fmt::Display;
use std::io;

use super::Test;
use super::table::Row;
use crate::problem::reader::Invalid;
use crate::text::fault::Place;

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
        match self.input.source.fault() {
            Some(cause) => self.refuse(cause),
            None => self.refuse(format_args!("cannot read it: {error}")),
        }
    }

    /// Places a fault in the text of the file, or of the row's `input` cell.
    pub fn place(self, Invalid { problem, place, message }: Invalid) -> Refusal {
        let Some(Place { line, column }) = place else { return self.refuse(message) };
        let message = match self.row {
            Some(row) => {
                self.in_cell(row, 0, format_args!("{message}, at {line}:{column} of the cell"))
            }
            None => format!("{}:{line}:{column}: {message}", self.input.source.name()),
        };
        Refusal { problem, message }
    }

    pub(super) fn in_cell(self, row: Row, index: usize, message: impl Display) -> String {
        let (name, column) = row.input_column(index);
        format!("{}:{}:{column}: {name}: {message}", self.input.source.name(), row.line())
    }
}

/// For an input that could be read a moment ago, which makes its refusal an error of the run.
impl From<Refusal> for io::Error {
    fn from(refusal: Refusal) -> io::Error {
        io::Error::other(refusal.message)
    }
}
