//! The records of a CSV text, each with its true line number and its bytes as written.

use std::io::{self, Read};
use std::ops::Range;

use csv_core::{ReadFieldResult, ReadRecordResult};

use crate::text::clean::{Bytes, CTRL_Z};

const CHUNK: u64 = 128 << 10;
const LONGEST_RECORD: usize = 16 << 20;
/// What the decoder puts for bytes that mean nothing in the encoding.
const UNDECODED: &[u8] = "\u{fffd}".as_bytes();

/// A record's place in the text.
pub struct Span {
    pub line: u64,
    /// The line ends and blank lines before it.
    pub gap: Range<usize>,
    pub raw: Range<usize>,
    /// A quote opens here and is never properly closed. The record is then just this line.
    pub misquoted: bool,
}

pub struct Records<'a> {
    rest: Option<Bytes<'a>>,
    buffer: Vec<u8>,
    at: usize,
    line: u64,
    parser: csv_core::Reader,
    separator: u8,
    cells: Vec<u8>,
    ends: Vec<usize>,
    count: usize,
    /// Whether any of the text read so far could not be decoded.
    pub garbled: bool,
}

impl<'a> Records<'a> {
    pub fn new(text: Bytes<'a>) -> io::Result<Self> {
        let mut records = Records {
            rest: Some(text),
            buffer: Vec::new(),
            at: 0,
            line: 1,
            parser: csv_core::Reader::new(),
            separator: b',',
            cells: Vec::new(),
            ends: vec![0; 16],
            count: 0,
            garbled: false,
        };
        records.refill()?;
        Ok(records)
    }

    /// The text in memory, which is its head before any record has been read.
    pub fn buffer(&self) -> &[u8] {
        &self.buffer
    }

    pub fn separator(&self) -> u8 {
        self.separator
    }

    pub fn separate_by(&mut self, separator: u8) {
        self.separator = separator;
        self.parser = csv_core::ReaderBuilder::new().delimiter(separator).build();
    }

    /// The number of cells in the last record.
    pub fn width(&self) -> usize {
        self.count
    }

    /// The cells of the last record one after another, and where each ends.
    #[inline]
    pub fn packed_cells(&self) -> (&[u8], &[usize]) {
        let ends = &self.ends[..self.count];
        (&self.cells[..ends.last().copied().unwrap_or(0)], ends)
    }

    /// The cells of the last record.
    #[inline]
    pub fn cells(&self) -> impl Iterator<Item = &[u8]> {
        (0..self.count).map(|column| self.cell(column))
    }

    /// A cell of the last record, which is empty if the record stops short of it.
    #[inline]
    pub fn cell(&self, column: usize) -> &[u8] {
        let ends = &self.ends[..self.count];
        let start = column.checked_sub(1).and_then(|before| ends.get(before)).unwrap_or(&0);
        ends.get(column).map_or(&[], |&end| &self.cells[*start..end])
    }

    /// What follows the last record.
    pub fn tail(&self) -> &[u8] {
        &self.buffer[self.at..]
    }

    /// The next record. Its span holds until the next call.
    #[inline]
    pub fn next(&mut self) -> io::Result<Option<Span>> {
        loop {
            let ahead = &self.buffer[self.at..];
            let gap = ahead.iter().take_while(|&&byte| matches!(byte, b'\n' | b'\r')).count();
            let ahead = &ahead[gap..];
            if self.rest.is_none()
                && ahead.iter().all(|&byte| byte == CTRL_Z || byte.is_ascii_whitespace())
            {
                return Ok(None);
            }
            let start = self.at + gap;
            let Some(length) = self.parse(start) else {
                self.refill()?;
                continue;
            };
            let mut raw = start..start + length;
            let line = self.line + count_lines(&self.buffer[self.at..start]);
            self.line = line;
            let mut misquoted = false;
            // Only quotes can hold a line break, and without them the cells add up to the record.
            let has_quotes = self.packed_cells().0.len() + self.count != length + 1;
            let first_break = if has_quotes {
                memchr::memchr2(b'\n', b'\r', &self.buffer[raw.clone()])
            } else {
                None
            };
            if first_break.is_some() || raw.end == self.buffer.len() {
                let cells = self.raw_cells(raw.clone());
                misquoted = !is_well_quoted(&self.buffer[raw.clone()], &cells);
                if misquoted {
                    raw.end = start + first_break.unwrap_or(length);
                }
                self.line += count_lines(&self.buffer[raw.clone()]);
            }
            let gap = std::mem::replace(&mut self.at, raw.end)..start;
            return Ok(Some(Span { line, gap, raw, misquoted }));
        }
    }

    /// The length of the record at `start`, without its line end, or `None` if more must be read.
    #[inline]
    fn parse(&mut self, start: usize) -> Option<usize> {
        let mut text = &self.buffer[start..];
        if self.rest.is_none() && text.last() == Some(&CTRL_Z) {
            text = &text[..text.len() - 1];
        }
        let (mut read, mut written) = (0, 0);
        self.count = 0;
        self.parser.reset();
        loop {
            if read == text.len() && self.rest.is_some() {
                return None;
            }
            let at_end = read == text.len();
            let (result, consumed, bytes, ends) = self.parser.read_record(
                &text[read..],
                &mut self.cells[written..],
                &mut self.ends[self.count..],
            );
            (read, written, self.count) = (read + consumed, written + bytes, self.count + ends);
            match result {
                ReadRecordResult::InputEmpty => {}
                ReadRecordResult::OutputFull => self.cells.resize(2 * self.cells.len() + 1024, 0),
                ReadRecordResult::OutputEndsFull => self.ends.resize(2 * self.ends.len(), 0),
                ReadRecordResult::Record | ReadRecordResult::End => {
                    return Some(read - usize::from(!at_end));
                }
            }
        }
    }

    /// Where each cell stands in the record at `raw`, with its quotes.
    pub fn raw_cells(&mut self, raw: Range<usize>) -> Vec<Range<usize>> {
        let (record, parser) = (&self.buffer[raw], &mut self.parser);
        parser.reset();
        let (mut ranges, mut start, mut read) = (Vec::new(), 0, 0);
        let mut unquoted = [0; 256];
        while read < record.len() {
            let (result, consumed, _) = parser.read_field(&record[read..], &mut unquoted);
            read += consumed;
            if matches!(result, ReadFieldResult::Field { .. }) {
                ranges.push(std::mem::replace(&mut start, read)..read - 1);
            }
        }
        ranges.push(start..record.len());
        ranges
    }

    fn refill(&mut self) -> io::Result<()> {
        self.buffer.drain(..std::mem::take(&mut self.at));
        let kept = self.buffer.len();
        if kept > LONGEST_RECORD {
            let limit = LONGEST_RECORD >> 20;
            let cause = format!(
                "the row after line {} is over {limit} MiB, or has a quote left open",
                self.line
            );
            return Err(io::Error::other(cause));
        }
        // Doubling keeps the repeated parsing of a long record linear.
        let wanted = CHUNK.max(kept as u64);
        if let Some(rest) = &mut self.rest
            && (rest.take(wanted).read_to_end(&mut self.buffer)? as u64) < wanted
        {
            self.rest = None;
        }
        self.garbled |=
            memchr::memmem::find(&self.buffer[kept.saturating_sub(2)..], UNDECODED).is_some();
        Ok(())
    }
}

#[inline]
fn count_lines(text: &[u8]) -> u64 {
    let ends_line =
        |at: usize| text[at] == b'\n' || (text[at] == b'\r' && text.get(at + 1) != Some(&b'\n'));
    (0..text.len()).filter(|&at| ends_line(at)).count() as u64
}

/// The parser forgives a quote that is left open, and would let it swallow the rows that follow.
fn is_well_quoted(record: &[u8], cells: &[Range<usize>]) -> bool {
    cells.iter().all(|cell| match record[cell.clone()].strip_prefix(b"\"") {
        None => true,
        Some(rest) => {
            let quotes: Vec<usize> = memchr::memchr_iter(b'"', rest).collect();
            let (doubled, closing) = quotes.as_chunks::<2>();
            let closed = closing.len() == 1 && rest[closing[0] + 1..].trim_ascii().is_empty();
            let on_one_line = memchr::memchr2(b'\n', b'\r', rest).is_none();
            (closed && doubled.iter().all(|&[a, b]| a + 1 == b))
                || (on_one_line && !quotes.is_empty())
        }
    })
}
