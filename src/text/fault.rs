//! What is wrong with a text, and where.

use std::fmt::Display;

/// The reason that a text is not a valid input: what was expected, and where.
#[derive(Debug)]
pub struct Fault(Option<Box<Details>>);

#[derive(Debug)]
struct Details {
    word: u64,
    expected: String,
    context: String,
}

impl Fault {
    /// `word` counts from 0.
    pub(super) fn new(word: u64, expected: String) -> Fault {
        Fault(Some(Box::new(Details { word, expected, context: String::new() })))
    }

    /// For a caller that asks only whether a text fits.
    pub(super) fn wordless() -> Fault {
        Fault(None)
    }

    /// The message, given what was `found`.
    pub(super) fn message(&self, found: &str) -> String {
        match self.0.as_deref() {
            None => format!("found {found}"),
            Some(Details { expected, context, .. }) if context.is_empty() => {
                format!("found {found}, expected {expected}")
            }
            Some(Details { expected, context, .. }) => {
                format!("found {found}, expected {expected} ({context})")
            }
        }
    }

    /// Adds the part of the input that was being read, such as `row 3`. Inner parts come first.
    pub fn within(mut self, part: impl Display) -> Fault {
        if let Some(Details { context, .. }) = self.0.as_deref_mut() {
            let comma = if context.is_empty() { "" } else { ", " };
            *context = format!("{part}{comma}{context}");
        }
        self
    }

    /// How many words were read before the fault.
    pub(crate) fn position(&self) -> u64 {
        self.0.as_ref().map_or(0, |details| details.word)
    }
}

/// A line and a column, both from 1.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Place {
    pub line: u64,
    pub column: u64,
}

impl Place {
    pub const START: Place = Place { line: 1, column: 1 };

    /// The place that follows `text`, if that starts here.
    pub fn after(self, text: &[u8]) -> Place {
        let last_line = memchr::memrchr(b'\n', text).map(|at| &text[at + 1..]);
        let lines = memchr::memchr_iter(b'\n', text).count() as u64;
        let column =
            last_line.map_or(self.column + text.len() as u64, |line| 1 + line.len() as u64);
        Place { line: self.line + lines, column }
    }
}
