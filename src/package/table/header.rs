//! Finding a table's header, and with it the separator.

use std::io;

use super::records::Records;
use crate::text::show;

const SEPARATORS: &[u8] = b",;\t|";
/// How many rows may stand above the header.
const MOST_TITLE_ROWS: usize = 50;
const EXPECTED_NAMES: [&str; 3] = ["expected", "output", "answer"];
/// Words that are one slip from a known column, but far more likely to mean what they say.
const ORDINARY_NAMES: [&str; 4] = ["gid", "rid", "calls", "balls"];

/// The cells that dpbatch reads from a row. Those of the problems follow, in the order of the problems.
pub const ID: usize = 0;
pub const PROBLEM: usize = 1;
pub const EXPECTED: usize = 2;
pub const INPUT: usize = 3;

pub struct Header {
    /// The rows above it, not counting blank lines.
    pub position: usize,
    pub separator: u8,
    pub width: usize,
    /// The name of each cell that is read, with its column if the table has it.
    pub slots: Vec<(&'static str, Option<usize>)>,
    /// Unnamed columns straight after an input column: a list that lost its quotes spills there.
    pub spill: Vec<usize>,
    /// The names of all the columns, in lower case.
    names: Vec<String>,
}

/// A column whose name is one slip from that of a known column, which the table lacks.
#[derive(Debug, thiserror::Error)]
#[error("found a column called {}, expected {known}", show::word(.found.as_bytes()))]
pub struct Slip {
    found: String,
    known: &'static str,
}

/// Why the rows under a header cannot be read without guessing.
#[derive(Debug, thiserror::Error)]
pub enum HeaderFault {
    #[error("the header has two columns called {0}")]
    Repeated(&'static str),
    #[error("{0}; if it holds something else, give it a name that is less alike")]
    Slip(Slip),
    #[error(
        "found two columns of answers, {0} and {1}, expected one; rename the one that is not to be checked"
    )]
    TwoAnswers(&'static str, &'static str),
}

/// What stands at the top of a table.
pub enum Heading {
    Header(Header),
    /// No row has an input column, but one nearly has.
    Mistyped(Slip),
    Unknown,
}

impl Header {
    /// The row of `head` that has the most known names, if they include an input column.
    pub fn find(head: &[u8], columns: &[&[&'static str]]) -> io::Result<Heading> {
        let mut best: Option<Header> = None;
        each_top_row(head, columns, |header| {
            if header.rank() > best.as_ref().map_or((0, usize::MAX, 0), Header::rank) {
                best = Some(header);
            }
        })?;
        let inputs = || columns.iter().filter_map(|own| own.first().copied()).chain(["input"]);
        let mut slip = None;
        match best {
            Some(header) if header.slots[INPUT..].iter().any(|(_, column)| column.is_some()) => {
                return Ok(Heading::Header(header));
            }
            Some(header) => slip = header.slip(inputs()),
            None => each_top_row(head, columns, |row| {
                slip = slip.take().or_else(|| row.slip(inputs()))
            })?,
        }
        Ok(slip.map_or(Heading::Unknown, Heading::Mistyped))
    }

    pub fn fault(&self) -> Option<HeaderFault> {
        for &(name, _) in &self.slots {
            if self.names.iter().filter(|own| *own == name).count() > 1 {
                return Some(HeaderFault::Repeated(name));
            }
        }
        // `id` is left out: many names are one slip from it, and no answer depends on it.
        let known = self.slots[PROBLEM..].iter().map(|&(name, _)| name).chain(EXPECTED_NAMES);
        if let Some(slip) = self.slip(known) {
            return Some(HeaderFault::Slip(slip));
        }
        let answers: Vec<_> = EXPECTED_NAMES.into_iter().filter(|name| self.has(name)).collect();
        match answers[..] {
            // As in a CSV report, where `answer` is what a program gave and may well be wrong.
            ["expected", "answer"] if self.has("verdict") => None,
            [first, second, ..] => Some(HeaderFault::TwoAnswers(first, second)),
            _ => None,
        }
    }

    fn has(&self, name: &str) -> bool {
        self.names.iter().any(|own| own == name)
    }

    /// A slip is one letter added, dropped or replaced, or two neighbours swapped.
    fn slip(&self, known_names: impl Iterator<Item = &'static str>) -> Option<Slip> {
        let is_meant = |name: &str| {
            ORDINARY_NAMES.contains(&name) || self.slots.iter().any(|&(known, _)| known == name)
        };
        for known in known_names.filter(|known| !self.has(known)) {
            for name in &self.names {
                // The lengths are compared first since a cell may be huge. A letter is up to 4 bytes.
                let is_near =
                    name.len().abs_diff(known.len()) <= 4 && strsim::osa_distance(name, known) == 1;
                if is_near && !is_meant(name) {
                    return Some(Slip { found: name.clone(), known });
                }
            }
        }
        None
    }

    fn read(records: &Records, position: usize, columns: &[&[&'static str]]) -> Header {
        let names: Vec<String> = records
            .cells()
            .map(|cell| String::from_utf8_lossy(cell).trim().to_lowercase())
            .collect();
        let column = |name: &str| names.iter().position(|own| own == name);
        let expected = EXPECTED_NAMES
            .into_iter()
            .find(|name| column(name).is_some())
            .unwrap_or(EXPECTED_NAMES[0]);
        let wanted = ["id", "problem", expected, "input"].into_iter().chain(columns.concat());
        let slots: Vec<_> = wanted.map(|name| (name, column(name))).collect();
        let after_inputs = slots[INPUT..].iter().filter_map(|&(_, column)| Some(column? + 1));
        Header {
            position,
            separator: records.separator(),
            width: names.len(),
            spill: after_inputs
                .filter(|&next| names.get(next).is_some_and(String::is_empty))
                .collect(),
            slots,
            names,
        }
    }

    /// More known names win, then an earlier row, then more columns.
    fn rank(&self) -> (usize, usize, usize) {
        let known = self.slots.iter().filter(|(_, column)| column.is_some()).count();
        (known, usize::MAX - 1 - self.position, self.width)
    }
}

/// Reads each row that could be the header as one, with each separator that the table could have.
fn each_top_row(
    head: &[u8],
    columns: &[&[&'static str]],
    mut visit: impl FnMut(Header),
) -> io::Result<()> {
    let declared = match head.strip_prefix(b"\"").unwrap_or(head).split_at_checked(4) {
        Some((lead, rest)) if lead.eq_ignore_ascii_case(b"sep=") => rest.get(..1),
        _ => None,
    };
    for &separator in declared.unwrap_or(SEPARATORS) {
        let mut records = Records::new(Box::new(head))?;
        records.separate_by(separator);
        for position in 0..=MOST_TITLE_ROWS {
            if records.next()?.is_none() {
                break;
            }
            visit(Header::read(&records, position, columns));
        }
    }
    Ok(())
}
