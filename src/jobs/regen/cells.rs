//! New expected cells for a table, kept until the whole table can be written.

use std::io::{self, BufRead, Write};

use super::Consent;
use crate::package::table::rewrite::{Edit, rewrite};
use crate::package::{Input, Reader};
use crate::record::Action;
use crate::store::blob::{Blob, Spool};

pub struct NewCells<'a> {
    pub table: &'a Input,
    /// One JSON line for each cell: its row's line, its text, and its action.
    edits: Spool,
    fills_blanks: bool,
    replaces: bool,
}

/// The output as the text of a cell.
pub fn cell_of(output: &Blob) -> io::Result<String> {
    let text = String::from_utf8(output.head(u64::MAX)?)
        .map_err(|_| io::Error::other("the output is not UTF-8 text"))?;
    Ok(text.trim_end_matches(['\r', '\n']).to_owned())
}

impl<'a> NewCells<'a> {
    /// The cells of `table`, which is the last of `all` or the next.
    pub fn of<'b>(all: &'b mut Vec<NewCells<'a>>, table: &'a Input) -> &'b mut NewCells<'a> {
        if !all.last().is_some_and(|last| std::ptr::eq(last.table, table)) {
            all.push(NewCells {
                table,
                edits: Spool::default(),
                fills_blanks: false,
                replaces: false,
            });
        }
        all.last_mut().expect("just pushed")
    }

    pub fn add(&mut self, line: u64, cell: &str, action: Action) -> io::Result<()> {
        self.replaces |= action == Action::Replace;
        self.fills_blanks |= action == Action::Create;
        serde_json::to_writer(&mut self.edits, &(line, cell, action))?;
        self.edits.write_all(b"\n")
    }

    pub fn changes_anything(&self, consent: Consent) -> bool {
        self.fills_blanks || (self.replaces && consent == Consent::Replace)
    }

    /// Writes the table with those of its new cells that `consent` allows.
    pub fn write(self, reader: &Reader, consent: Consent, out: &mut dyn Write) -> io::Result<()> {
        let parse = |text: io::Result<String>| {
            let (line, cell, action): (u64, String, Action) = serde_json::from_str(&text?)?;
            let is_allowed = action == Action::Create || consent == Consent::Replace;
            Ok(is_allowed.then_some(Edit { line, cell }))
        };
        let mut edits =
            self.edits.finish().reader().lines().map(parse).filter_map(Result::transpose);
        rewrite(
            self.table.source.open()?,
            reader.encoding,
            &reader.problems.columns(),
            &mut edits,
            out,
        )
    }
}
