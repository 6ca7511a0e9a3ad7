//! Rows of results: tab-separated for a pipe, or as a table of bounded length for a terminal.

use std::io::{self, Write};

use super::console::Out;
use crate::record::{Entry, Run};
use crate::text::show;
use crate::text::table::{Align, TextTable};
use crate::text::value::Value;

/// The rows that a terminal gets of each kind: those that need attention, and the rest.
pub const SHOWN_ROWS: u64 = 30;

pub struct Listing {
    pub out: Out,
    table: Option<TextTable>,
    /// The rows so far that need no attention, and those that do.
    counts: [u64; 2],
}

impl Listing {
    /// The first two columns are always the source and the case.
    pub fn new(columns: &[(&str, Align)]) -> Listing {
        let out = Out::new();
        let all = || [&[("source", Align::Left), ("case", Align::Right)], columns].concat();
        Listing {
            table: out.is_terminal().then(|| TextTable::new(&all()).within(out.width)),
            out,
            counts: [0; 2],
        }
    }

    #[inline]
    pub fn entry(&mut self, entry: &Entry, cells: &[&str]) -> io::Result<()> {
        let mut digits = itoa::Buffer::new();
        self.row(
            &entry.test.source,
            text(entry.test.case.as_ref(), &mut digits),
            cells,
            entry.failed(),
        )
    }

    #[inline]
    pub fn row(
        &mut self,
        source: &str,
        case: &str,
        cells: &[&str],
        notable: bool,
    ) -> io::Result<()> {
        let Some(table) = &mut self.table else {
            return self.out.line([source, case].into_iter().chain(cells.iter().copied()));
        };
        let count = &mut self.counts[usize::from(notable)];
        *count += 1;
        if *count <= SHOWN_ROWS {
            let last = cells.len() - 1;
            let clipped = cells
                .iter()
                .enumerate()
                .map(|(at, cell)| show::clip(cell, if at == last { 200 } else { 24 }));
            table.push([source.into(), show::clip(case, 24)].into_iter().chain(clipped));
        }
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<()> {
        if let Some(table) = self.table.filter(|_| self.counts != [0; 2]) {
            write!(self.out, "{table}")?;
            write_hidden(&mut self.out, self.counts)?;
            writeln!(self.out)?;
        }
        self.out.flush()
    }
}

/// Says how many rows a terminal was not shown, given the `counts` of both kinds.
pub fn write_hidden(out: &mut Out, counts: [u64; 2]) -> io::Result<()> {
    let hidden: u64 = counts.iter().map(|count| count.saturating_sub(SHOWN_ROWS)).sum();
    if hidden > 0 {
        writeln!(out, "… and {} more; a pipe or --report gets them all", show::grouped(hidden))?;
    }
    Ok(())
}

/// A listing with a last column for the solution, if the run has several.
pub struct RunListing {
    listing: Listing,
    has_solutions: bool,
}

impl RunListing {
    pub fn new(run: &Run, columns: &[(&str, Align)]) -> RunListing {
        let has_solutions = !run.summary().standings().is_empty();
        let solution = &[("solution", Align::Left)][..usize::from(has_solutions)];
        RunListing { listing: Listing::new(&[columns, solution].concat()), has_solutions }
    }

    pub fn entry(&mut self, entry: &Entry, cells: Vec<String>) -> io::Result<()> {
        let cells = self.with_solution(&cells, entry.solution().unwrap_or_default());
        self.listing.entry(entry, &cells)
    }

    pub fn row(&mut self, name: &str, cells: Vec<String>, notable: bool) -> io::Result<()> {
        self.listing.row(name, "", &self.with_solution(&cells, ""), notable)
    }

    fn with_solution<'a>(&self, cells: &'a [String], solution: &'a str) -> Vec<&'a str> {
        cells.iter().map(String::as_str).chain(self.has_solutions.then_some(solution)).collect()
    }

    pub fn finish(self) -> io::Result<()> {
        self.listing.finish()
    }
}

#[inline]
pub fn text<'a>(value: Option<&'a Value>, digits: &'a mut itoa::Buffer) -> &'a str {
    value.map_or("", |value| value.as_str(digits))
}
