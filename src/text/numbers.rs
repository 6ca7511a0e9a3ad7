//! A stream of integers that can say where a bad one stands.

use std::fmt::Display;
use std::io::{self, BufRead};
use std::ops::{Range, RangeInclusive};

use super::cell::blank_punctuation;
use super::clean::Text;
use super::fault::{Fault, Place};
use super::scan::{BLOCK, LEAD, UNUSUAL, is_space, parse, scan};
use super::show;
use crate::support::isa::Isa;

/// A run of this many bytes without white space is no number, and is not read further.
const LONGEST_WORD: usize = 1000;

/// The integers of an input, in order, with white space of any kind between them.
pub struct Numbers<'a> {
    isa: Isa,
    text: Text<'a>,
    /// [`LEAD`] spaces, the scanned text up to `scanned`, then the start of an unfinished word.
    window: Vec<u8>,
    scanned: usize,
    window_place: Place,
    words_before: u64,
    values: Vec<i32>,
    count: usize,
    next: usize,
    /// A word's index and offset, so that looking words up in order takes linear time.
    bookmark: (usize, usize),
    ended: bool,
    /// While set, the window stays, so that it can be read again.
    pinned: bool,
    in_cell: bool,
    /// While set, faults have no words, which take longer to write than a tiny file to read.
    pub(crate) is_probing: bool,
    failure: Option<io::Error>,
}

impl Numbers<'_> {
    /// Reads a number in `range`. `what` names it in the error, as in `a length`.
    #[inline]
    pub fn integer(&mut self, range: RangeInclusive<i64>, what: &str) -> Result<i64, Fault> {
        match self.peek(1).first() {
            Some(&value) if value != UNUSUAL && range.contains(&value.into()) => {
                self.next += 1;
                Ok(value.into())
            }
            _ => self.wide_integer(range, what),
        }
    }

    #[cold]
    fn wide_integer(&mut self, range: RangeInclusive<i64>, what: &str) -> Result<i64, Fault> {
        let unusual = self.peek(1) == [UNUSUAL];
        let word = unusual.then(|| self.find_word(self.next));
        match word.and_then(|word| parse(&self.window[word])).filter(|wide| range.contains(wide)) {
            Some(wide) => {
                self.next += 1;
                Ok(wide)
            }
            None if *range.end() == i64::MAX => {
                Err(self.fault(format_args!("{what}, {} or more", range.start())))
            }
            None => {
                Err(self.fault(format_args!("{what} from {} to {}", range.start(), range.end())))
            }
        }
    }

    /// The next numbers, for reading in bulk: at most `most`, and none only at the end.
    /// A word that is not a 32-bit integer shows as [`i32::MIN`].
    #[inline]
    pub fn peek(&mut self, most: usize) -> &[i32] {
        if self.next == self.count && !self.ended && !self.pinned {
            self.move_window();
        }
        let ahead = &self.values[self.next..self.count];
        &ahead[..most.min(ahead.len())]
    }

    /// Passes over `count` of the numbers that [`Numbers::peek`] showed.
    #[inline]
    pub fn advance(&mut self, count: usize) {
        self.next = self.count.min(self.next + count);
    }

    /// Whether nothing is left.
    pub fn is_empty(&mut self) -> bool {
        self.peek(1).is_empty()
    }

    /// The fault of finding the next word where `expected` should be.
    #[cold]
    pub fn fault(&self, expected: impl Display) -> Fault {
        if self.is_probing {
            return Fault::wordless();
        }
        Fault::new(self.position(), expected.to_string())
    }
}

impl<'a> Numbers<'a> {
    /// Starts on `text`, with the window pinned.
    pub(crate) fn new(text: Text<'a>, isa: Isa) -> Self {
        let mut numbers = Numbers {
            isa,
            window: Vec::with_capacity(LEAD + text.chunk_size() + 1 + BLOCK),
            text,
            scanned: LEAD,
            window_place: Place::START,
            words_before: 0,
            values: Vec::new(),
            count: 0,
            next: 0,
            bookmark: (0, 0),
            ended: false,
            pinned: true,
            in_cell: false,
            is_probing: false,
            failure: None,
        };
        numbers.window.extend([b' '; LEAD]);
        numbers.widen_window();
        numbers
    }

    /// Starts again on a spreadsheet cell, in which a list may have commas and brackets.
    pub(crate) fn load_cell(&mut self, cell: &[u8]) {
        let end = LEAD + cell.len();
        if self.window.len() <= end + BLOCK {
            self.window.resize(end + 1 + BLOCK, b' ');
        }
        self.window[LEAD..end].copy_from_slice(cell);
        self.window[end] = b' ';
        (self.next, self.scanned, self.in_cell) = (0, end + 1, true);
        if self.scan_window() {
            blank_punctuation(&mut self.window[..=end]);
            self.scan_window();
        }
    }

    /// The next `N` numbers, of which those past what [`Numbers::peek`] shows mean nothing.
    #[inline]
    pub(crate) fn peek_block<const N: usize>(&self) -> &[i32; N] {
        const { assert!(N <= BLOCK / 2) };
        self.values[self.next..].first_chunk().expect("a scan leaves a block to spare")
    }

    /// How many words have been read.
    pub(crate) fn position(&self) -> u64 {
        self.words_before + self.next as u64
    }

    pub(crate) fn text(&self) -> &Text<'a> {
        &self.text
    }

    /// Whether the window holds all that is left of the text.
    pub(crate) fn is_whole(&self) -> bool {
        self.ended
    }

    /// The bytes in the window.
    pub(crate) fn window_size(&self) -> usize {
        self.window.len()
    }

    /// Goes back to the start of the pinned window.
    pub(crate) fn rewind(&mut self) {
        self.next = 0;
    }

    pub(crate) fn unpin(&mut self) {
        self.pinned = false;
    }

    /// Fails unless the text has been read without error, to its end.
    pub(crate) fn finish(&mut self) -> Result<(), Fault> {
        match self.is_empty() && self.failure.is_none() {
            true => Ok(()),
            false => Err(self.fault("the end of the input")),
        }
    }

    /// The number of words on each line of the window, leaving out blank lines.
    /// A line without a digit is not even a broken line of numbers, and counts as 0.
    pub(crate) fn line_lengths(&self) -> impl Iterator<Item = usize> {
        let lines = self.window.split(|&byte| byte == b'\n');
        lines.filter(|line| !line.iter().all(|&byte| is_space(byte))).map(|line| {
            let words = line.split(|&byte| is_space(byte)).filter(|word| !word.is_empty());
            if line.iter().any(u8::is_ascii_digit) { words.count() } else { 0 }
        })
    }

    /// Whether reading stopped at an error rather than at the end of the text.
    pub(crate) fn has_failed(&self) -> bool {
        self.failure.is_some()
    }

    /// Where `fault` stands and what is wrong there. The window must not have moved since.
    pub(crate) fn describe(&mut self, fault: &Fault) -> (Place, String) {
        let (place, found) = self.found_at(fault);
        match &self.failure {
            Some(error) => (place, format!("cannot read on: {error}")),
            None => (place, fault.message(&found)),
        }
    }

    /// Where `fault` stands and what is there. The window must not have moved since.
    pub(crate) fn found_at(&mut self, fault: &Fault) -> (Place, String) {
        let word = self.find_word((fault.position() - self.words_before) as usize);
        let place = self.window_place.after(&self.window[LEAD..word.start]);
        let found = match &self.window[word] {
            [] if self.in_cell => "no more numbers".to_owned(),
            [] if self.words_before == 0 && self.count == 0 => "an empty file".to_owned(),
            [] => "the end of the input".to_owned(),
            word => show::word(word),
        };
        (place, found)
    }

    /// Where the window's word number `index` is, or else the empty range after its last word.
    fn find_word(&mut self, index: usize) -> Range<usize> {
        let text = &self.window[..self.scanned];
        let (mut seen, mut from) = if self.bookmark.0 <= index { self.bookmark } else { (0, 0) };
        while let Some(gap) = text[from..].iter().position(|&byte| !is_space(byte)) {
            let start = from + gap;
            from = start + text[start..].iter().take_while(|&&byte| !is_space(byte)).count();
            if seen == index {
                self.bookmark = (index, start);
                return start..from;
            }
            seen += 1;
        }
        from.max(LEAD)..from.max(LEAD)
    }

    #[cold]
    fn move_window(&mut self) {
        while self.next == self.count && !self.ended {
            self.window_place = self.window_place.after(&self.window[LEAD..self.scanned]);
            self.window.drain(LEAD..self.scanned);
            self.words_before += self.count as u64;
            self.next = 0;
            self.widen_window();
        }
    }

    /// Takes the next chunk of text into the window.
    pub(crate) fn widen_window(&mut self) {
        self.ended = self.take_chunk().unwrap_or_else(|error| {
            self.failure = Some(error);
            true
        });
        let finished = self.window.iter().rposition(|&byte| is_space(byte)).map_or(0, |at| at + 1);
        self.scanned = finished;
        if self.ended || self.window.len() - finished > LONGEST_WORD {
            // The mark keeps the head of an endless word from passing as a number.
            self.window.extend_from_slice(if self.ended { b" " } else { "… ".as_bytes() });
            self.scanned = self.window.len();
        }
        self.window.extend([b' '; BLOCK]);
        self.scan_window();
        self.window.truncate(self.window.len() - BLOCK);
    }

    /// Returns whether the chunk was the last.
    fn take_chunk(&mut self) -> io::Result<bool> {
        let chunk = self.text.fill_buf()?;
        let length = chunk.len();
        self.window.extend_from_slice(chunk);
        self.text.consume(length);
        Ok(self.text.fill_buf()?.is_empty())
    }

    /// Returns whether any word is unusual. The window must have a [`BLOCK`] to spare.
    fn scan_window(&mut self) -> bool {
        let (count, unusual) = scan(self.isa.0, &self.window, self.scanned, &mut self.values);
        (self.count, self.bookmark) = (count, (0, 0));
        unusual
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn numbers(text: &str) -> Numbers<'_> {
        let mut numbers =
            Numbers::new(Text::new(Box::new(text.as_bytes()), None).unwrap(), Isa::default());
        numbers.unpin();
        numbers
    }

    fn read_all(numbers: &mut Numbers) -> (Vec<i64>, Place, String) {
        let mut read = Vec::new();
        loop {
            match numbers.integer(-1_000_000_000_000..=1_000_000_000_000, "a number") {
                Ok(value) => read.push(value),
                Err(fault) => {
                    let (place, message) = numbers.describe(&fault);
                    return (read, place, message);
                }
            }
        }
    }

    #[test]
    fn values_and_places_hold_across_windows() {
        let wanted: Vec<i64> = (0..60_000).map(|n: i64| (n - 20) * n.pow(n as u32 % 2)).collect();
        let text: String = wanted.iter().map(|value| format!("{value}\r\n")).collect();
        let (read, place, message) = read_all(&mut numbers(&format!("{text}  12x")));
        assert!(read == wanted);
        assert_eq!(place, Place { line: 60_001, column: 3 });
        assert!(message.starts_with("found \"12x\", expected a number from"), "{message}");
    }

    #[test]
    fn an_endless_word_is_not_cut_into_numbers() {
        let (read, place, _) = read_all(&mut numbers(&format!("5 {}", "0".repeat(200_000))));
        assert_eq!((read, place), (vec![5], Place { line: 1, column: 3 }));
    }

    #[test]
    fn cells_may_have_punctuation_but_no_fractions_or_digit_groups() {
        let read = |cell: &str| {
            let mut numbers = numbers("");
            numbers.load_cell(cell.as_bytes());
            read_all(&mut numbers).0
        };
        assert_eq!(read("[2, 8.0,-4.00]\u{a0}0，1"), [2, 8, -4, 0, 1]);
        assert_eq!(read("2 8.05 4"), [2]);
        assert_eq!(read("2 -1,000"), [2]);
    }
}
