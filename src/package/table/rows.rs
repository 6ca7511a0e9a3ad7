//! Rows that have been read, in batches for the worker threads.

use std::ops::Range;
use std::sync::Arc;

use super::header::{EXPECTED, Header, ID, INPUT, PROBLEM};

/// A batch of rows: all their cells in one text, and where each ends.
pub struct Rows {
    pub(super) header: Arc<Header>,
    pub(super) text: String,
    pub(super) ends: Vec<usize>,
    pub(super) infos: Vec<RowInfo>,
}

pub(super) struct RowInfo {
    pub number: u64,
    pub line: u64,
    /// Its part of the batch's `ends`.
    pub cells: Range<usize>,
    pub fault: Option<Box<str>>,
}

impl Rows {
    pub fn len(&self) -> usize {
        self.infos.len()
    }

    pub fn get(&self, index: usize) -> Row<'_> {
        Row { rows: self, info: &self.infos[index] }
    }

    pub fn weight(&self) -> usize {
        self.text.len() + size_of_val(&self.ends[..]) + size_of_val(&self.infos[..])
    }
}

#[derive(Clone, Copy)]
pub struct Row<'a> {
    rows: &'a Rows,
    info: &'a RowInfo,
}

impl<'a> Row<'a> {
    #[inline(always)]
    fn slot(self, slot: usize) -> &'a str {
        let (Rows { header, text, ends, .. }, cells) = (self.rows, &self.info.cells);
        match header.slots[slot].1 {
            Some(column) if column < cells.len() => {
                &text[ends[cells.start + column - 1]..ends[cells.start + column]]
            }
            _ => "",
        }
    }

    /// The position among the data rows, from 1.
    pub fn number(self) -> u64 {
        self.info.number
    }

    pub fn line(self) -> u64 {
        self.info.line
    }

    pub fn fault(self) -> Option<&'a str> {
        self.info.fault.as_deref()
    }

    #[inline]
    pub fn id(self) -> &'a str {
        self.slot(ID).trim()
    }

    #[inline]
    pub fn problem(self) -> &'a str {
        self.slot(PROBLEM).trim()
    }

    /// `None` for a blank cell.
    pub fn expected(self) -> Option<&'a str> {
        Some(self.slot(EXPECTED)).filter(|cell| !cell.trim().is_empty())
    }

    /// The `input` cell for index 0, and then the cells of the problems' columns.
    #[inline]
    pub fn input(self, index: usize) -> &'a [u8] {
        self.slot(INPUT + index).as_bytes()
    }

    /// The name and the column, from 1, of [`Row::input`] number `index`.
    pub fn input_column(self, index: usize) -> (&'static str, usize) {
        let (name, column) = self.rows.header.slots[INPUT + index];
        (name, column.map_or(1, |column| column + 1))
    }
}
