//! New expected cells for a table, kept until the whole table can be written.

use std::io::{self, BufRead, Write};

use crate::engine::{Engine, Solution};
use crate::package::Input;
use crate::package::table::rewrite::{Edit, rewrite};
use crate::store::spool::Spool;

pub struct NewCells<'i> {
    pub table: &'i Input,
    /// One JSON line for each cell: its row's line, its text, and whether it replaces another.
    edits: Spool,
    pub fills_blanks: bool,
    pub replaces: bool,
}

/// The output as the text of a cell.
pub fn cell_of(solution: &Solution) -> io::Result<String> {
    let text = io::read_to_string(solution.output()?)
        .map_err(|_| io::Error::other("the output is not UTF-8 text"))?;
    Ok(text.trim_end_matches(['\r', '\n']).to_owned())
}

impl<'i> NewCells<'i> {
    /// The cells of `table`, which is the last of `all` or the next.
    pub fn of<'a>(all: &'a mut Vec<NewCells<'i>>, table: &'i Input) -> &'a mut NewCells<'i> {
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

    pub fn add(&mut self, line: u64, cell: &str, replaces: bool) -> io::Result<()> {
        self.replaces |= replaces;
        self.fills_blanks |= !replaces;
        serde_json::to_writer(&mut self.edits, &(line, cell, replaces))?;
        self.edits.write_all(b"\n")
    }

    /// Writes the table with its new cells: those for blanks, and the others too if `replacing`.
    pub fn write(&self, engine: &Engine, replacing: bool, out: &mut dyn Write) -> io::Result<()> {
        let parse = |text: io::Result<String>| {
            let (line, cell, replaces): (u64, String, bool) = serde_json::from_str(&text?)?;
            Ok((replacing || !replaces).then_some(Edit { line, cell }))
        };
        let mut edits = self.edits.reader()?.lines().map(parse).filter_map(io::Result::transpose);
        rewrite(
            self.table.source.open()?,
            engine.encoding,
            &engine.problems.columns(),
            &mut edits,
            out,
        )
    }
}
