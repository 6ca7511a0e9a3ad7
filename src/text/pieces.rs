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

    /// Passes over the pieces that both have next, as far as their buffers show them byte for byte.
    pub fn skip_shared(&mut self, other: &mut Pieces) -> io::Result<()> {
        let (ours, theirs) = (self.text.fill_buf()?, other.text.fill_buf()?);
        let (own_length, other_length) = if self.spacing == Spacing::Tokens {
            shared_tokens(ours, theirs)
        } else {
            let lines = memchr::memrchr(b'\n', &ours[..shared_length(ours, theirs)]);
            lines.map_or((0, 0), |end| (end + 1, end + 1))
        };
        self.skip(own_length).and(other.skip(other_length))
    }

    /// `length` bytes of the buffer, which end where a piece does.
    fn skip(&mut self, length: usize) -> io::Result<()> {
        if let [before @ .., last] = &self.text.fill_buf()?[..length] {
            let line_ends = memchr::memchr_iter(b'\n', before).count() as u64;
            self.line += u64::from(self.at_line_start) + line_ends;
            self.at_line_start = *last == b'\n';
            self.text.consume(length);
        }
        Ok(())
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

/// How much of each text holds the same whole tokens, with the white space after them.
fn shared_tokens(ours: &[u8], theirs: &[u8]) -> (usize, usize) {
    let spaces = |text: &[u8]| text.iter().take_while(|&&byte| is_space(byte)).count();
    let (mut own, mut other) = (0, 0);
    loop {
        let same = shared_length(&ours[own..], &theirs[other..]);
        let (own_spaces, other_spaces) =
            (spaces(&ours[own + same..]), spaces(&theirs[other + same..]));
        let follows_space = same == 0 || is_space(ours[own + same - 1]);
        if (own_spaces > 0 && other_spaces > 0) || (follows_space && own_spaces + other_spaces > 0)
        {
            (own, other) = (own + same + own_spaces, other + same + other_spaces);
        } else {
            let whole = ours[own..own + same].iter().rposition(|&byte| is_space(byte));
            return whole.map_or((own, other), |end| (own + end + 1, other + end + 1));
        }
    }
}

/// How many bytes both start with.
fn shared_length(ours: &[u8], theirs: &[u8]) -> usize {
    let words = ours.as_chunks::<8>().0.iter().zip(theirs.as_chunks::<8>().0);
    let start = 8 * words.take_while(|(own, other)| own == other).count();
    start
        + ours[start..].iter().zip(&theirs[start..]).take_while(|(own, other)| own == other).count()
}
