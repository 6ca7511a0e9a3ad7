//! Cutting an output into the pieces that are compared, in bounded memory.

use std::io::{self, BufRead};

use xxhash_rust::xxh3::Xxh3Default;

use super::clean::Text;
use super::scan::is_space;

/// A longer token or line is compared by its head and its hash, to keep memory in bounds.
const KEPT_BYTES: usize = 1 << 20;

/// The white space that a comparison ignores.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Spacing {
    /// All differences in white space.
    #[default]
    Tokens,
    /// Spaces at the ends of lines, blank lines at the end, and CRLF.
    Lines,
    /// Nothing.
    Exact,
    /// All white space within lines, and blank lines at the end.
    TokensByLine,
    /// CRLF, and empty lines at the end.
    WholeLines,
    /// CRLF, and the lack of a last line end.
    LineEnds,
}

impl Spacing {
    /// What each line ends with, as a piece.
    pub fn line_end(self) -> &'static [u8] {
        if matches!(self, Spacing::Exact | Spacing::LineEnds) { b"\n" } else { b"" }
    }
}

/// An output cut into what is compared: tokens, trimmed lines, or lines with their ends.
pub struct Pieces<'a> {
    text: Text<'a>,
    spacing: Spacing,
    folds_case: bool,
    piece: Vec<u8>,
    line: u64,
    at_line_start: bool,
}

impl<'a> Pieces<'a> {
    pub fn new(text: Text<'a>, spacing: Spacing) -> Self {
        Pieces { text, spacing, folds_case: false, piece: Vec::new(), line: 0, at_line_start: true }
    }

    /// Makes the hash of a very long piece the same in either letter case.
    pub fn folding_case(self, folds_case: bool) -> Self {
        Pieces { folds_case, ..self }
    }

    /// The last piece, unless it is empty.
    pub fn last(&self) -> Option<&[u8]> {
        Some(&self.piece[..]).filter(|piece| !piece.is_empty())
    }

    pub fn weight(&self) -> usize {
        self.text.weight()
    }

    /// The line of the last piece.
    pub fn line(&self) -> u64 {
        self.line
    }

    pub fn next(&mut self) -> io::Result<Option<&[u8]>> {
        loop {
            let found = self.read_piece()?;
            if !found || self.spacing != Spacing::Tokens || !self.piece.is_empty() {
                return Ok(found.then_some(&self.piece));
            }
        }
    }

    /// The next piece that counts when the other output has ended.
    pub fn surplus(&mut self) -> io::Result<Option<&[u8]>> {
        while self.next()?.is_some() {
            if !self.piece.is_empty() {
                return Ok(Some(&self.piece));
            }
        }
        Ok(None)
    }

    fn read_piece(&mut self) -> io::Result<bool> {
        self.piece.clear();
        self.line += u64::from(self.at_line_start);
        let mut overflow: Option<Xxh3Default> = None;
        let (mut end, mut follows_space) = (None, true);
        while end.is_none() {
            let chunk = self.text.fill_buf()?;
            if chunk.is_empty() {
                break;
            }
            let stop = match self.spacing {
                Spacing::Tokens => chunk.iter().position(|&byte| is_space(byte)),
                _ => memchr::memchr(b'\n', chunk),
            };
            let length = stop.unwrap_or(chunk.len());
            end = stop.map(|at| chunk[at]);
            if self.spacing == Spacing::TokensByLine {
                for &byte in &chunk[..length] {
                    if !(is_space(byte) && follows_space) {
                        self.piece.push(if is_space(byte) { b' ' } else { byte });
                    }
                    follows_space = is_space(byte);
                }
            } else {
                self.piece.extend_from_slice(&chunk[..length]);
            }
            // Spaces stay out of the hash until it is known that they do not end the line.
            let solid = chunk[..length].trim_ascii_end().len();
            let settled = if solid > 0 { self.piece.trim_ascii_end().len() } else { 0 };
            self.text.consume(length + usize::from(end.is_some()));
            if settled > KEPT_BYTES {
                if self.folds_case {
                    self.piece[KEPT_BYTES..settled].make_ascii_lowercase();
                }
                overflow
                    .get_or_insert_default()
                    .update(self.piece.drain(KEPT_BYTES..settled).as_slice());
            }
        }
        self.at_line_start = end == Some(b'\n');
        let found = end.is_some() || !self.piece.is_empty();
        match self.spacing {
            Spacing::Exact => self.piece.extend(end),
            Spacing::Lines | Spacing::TokensByLine => {
                self.piece.truncate(self.piece.trim_ascii_end().len())
            }
            Spacing::WholeLines | Spacing::LineEnds if found => {
                while self.piece.pop_if(|last| *last == b'\r').is_some() {}
                self.piece.extend(self.spacing.line_end());
            }
            _ => {}
        }
        self.piece.extend(overflow.iter().flat_map(|hash| hash.digest128().to_le_bytes()));
        Ok(found)
    }
}
