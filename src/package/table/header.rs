//! Finding a table's header, and with it the separator.

use std::io;

use super::records::Records;

const SEPARATORS: &[u8] = b",;\t|";
/// How many rows may stand above the header.
const MOST_TITLE_ROWS: usize = 50;
const EXPECTED_NAMES: [&str; 3] = ["expected", "output", "answer"];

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
    pub repeated: Option<&'static str>,
}

impl Header {
    /// The row of `head` that has the most known names, if they include an input column.
    pub fn find(head: &[u8], columns: &[&[&'static str]]) -> io::Result<Option<Header>> {
        let declared = match head.strip_prefix(b"\"").unwrap_or(head).split_at_checked(4) {
            Some((lead, rest)) if lead.eq_ignore_ascii_case(b"sep=") => rest.get(..1),
            _ => None,
        };
        let mut best: Option<Header> = None;
        for &separator in declared.unwrap_or(SEPARATORS) {
            let mut records = Records::new(Box::new(head))?;
            records.separate_by(separator);
            for position in 0..=MOST_TITLE_ROWS {
                if records.next()?.is_none() {
                    break;
                }
                let header = Header::read(&records, position, columns);
                if header.rank() > best.as_ref().map_or((0, usize::MAX, 0), Header::rank) {
                    best = Some(header);
                }
            }
        }
        Ok(best.filter(|header| header.slots[INPUT..].iter().any(|(_, column)| column.is_some())))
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
            repeated: slots
                .iter()
                .map(|&(name, _)| name)
                .find(|name| names.iter().filter(|own| own == name).count() > 1),
            slots,
        }
    }

    /// More known names win, then an earlier row, then more columns.
    fn rank(&self) -> (usize, usize, usize) {
        let known = self.slots.iter().filter(|(_, column)| column.is_some()).count();
        (known, usize::MAX - 1 - self.position, self.width)
    }
}
