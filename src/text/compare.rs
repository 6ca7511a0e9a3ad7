//! The judges' rules for telling whether two outputs are the same.

use std::io::{self, BufRead};

use xxhash_rust::xxh3::Xxh3Default;

use super::clean::{Bytes, Text};
use super::scan::is_space;
use super::show;

/// A longer token or line is compared by its head and its hash, to keep memory in bounds.
const KEPT_BYTES: usize = 1 << 20;

/// What a comparison of outputs ignores.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Rule {
    /// All differences in white space.
    #[default]
    Tokens,
    /// Spaces at the ends of lines, blank lines at the end, and CRLF.
    Lines,
    /// Nothing.
    Exact,
}

/// An output cut into what a rule compares: tokens, trimmed lines, or lines with their ends.
pub struct Pieces<'a> {
    text: Text<'a>,
    rule: Rule,
    piece: Vec<u8>,
    line: u64,
    at_line_start: bool,
}

impl<'a> Pieces<'a> {
    pub fn new(bytes: Bytes<'a>, rule: Rule) -> io::Result<Self> {
        let text = if rule == Rule::Exact { Text::verbatim(bytes) } else { Text::new(bytes, None) };
        Ok(Pieces::of(text?, rule))
    }

    pub fn of(text: Text<'a>, rule: Rule) -> Self {
        Pieces { text, rule, piece: Vec::new(), line: 0, at_line_start: true }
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
            if !found || self.rule != Rule::Tokens || !self.piece.is_empty() {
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

    /// Whether `piece` is `answer` on a line of its own, as far as the rule can tell.
    pub fn is_answer(rule: Rule, piece: &[u8], answer: &[u8]) -> bool {
        if rule == Rule::Exact {
            piece.strip_suffix(b"\n") == Some(answer)
        } else {
            piece == answer
        }
    }

    fn read_piece(&mut self) -> io::Result<bool> {
        self.piece.clear();
        self.line += u64::from(self.at_line_start);
        let mut overflow: Option<Xxh3Default> = None;
        let mut end = None;
        while end.is_none() {
            let chunk = self.text.fill_buf()?;
            if chunk.is_empty() {
                break;
            }
            let stop = match self.rule {
                Rule::Tokens => chunk.iter().position(|&byte| is_space(byte)),
                Rule::Lines | Rule::Exact => memchr::memchr(b'\n', chunk),
            };
            let length = stop.unwrap_or(chunk.len());
            end = stop.map(|at| chunk[at]);
            self.piece.extend_from_slice(&chunk[..length]);
            // Spaces stay out of the hash until it is known that they do not end the line.
            let solid = chunk[..length].trim_ascii_end().len();
            let settled = self.piece.len() - length + solid;
            self.text.consume(length + usize::from(end.is_some()));
            if solid > 0 && settled > KEPT_BYTES {
                overflow
                    .get_or_insert_default()
                    .update(self.piece.drain(KEPT_BYTES..settled).as_slice());
            }
        }
        self.at_line_start = end == Some(b'\n');
        let found = end.is_some() || !self.piece.is_empty();
        match self.rule {
            Rule::Exact => self.piece.extend(end),
            Rule::Lines => self.piece.truncate(self.piece.trim_ascii_end().len()),
            Rule::Tokens => {}
        }
        self.piece.extend(overflow.iter().flat_map(|hash| hash.digest128().to_le_bytes()));
        Ok(found)
    }
}

/// The first place at which two outputs differ.
#[derive(Debug, PartialEq)]
pub struct Difference {
    pub line: u64,
    pub found: String,
    pub expected: String,
}

impl Difference {
    /// `None` stands for an output that has ended.
    pub fn new(line: u64, found: Option<&[u8]>, expected: Option<&[u8]>) -> Self {
        // Long pieces are shown from just before where they part.
        let pairs = found.unwrap_or_default().iter().zip(expected.unwrap_or_default());
        let shared = pairs.take_while(|(a, b)| a == b).count();
        let skip = if shared > 30 { shared - 10 } else { 0 };
        let shown = |piece: Option<&[u8]>| match piece {
            Some(piece) if skip > 0 => format!("…{}", show::word(&piece[skip..])),
            Some(piece) => show::word(piece),
            None => "nothing more".to_owned(),
        };
        Difference { line, found: shown(found), expected: shown(expected) }
    }
}

impl std::fmt::Display for Difference {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "line {}: found {}, expected {}", self.line, self.found, self.expected)
    }
}

/// The first difference, placed by the line of `expected`.
pub fn first_difference(mut found: Pieces, mut expected: Pieces) -> io::Result<Option<Difference>> {
    loop {
        let same = match (found.next()?, expected.next()?) {
            (None, None) => return Ok(None),
            (ours, theirs) => ours.unwrap_or_default() == theirs.unwrap_or_default(),
        };
        if !same {
            let [ours, theirs] =
                [&found, &expected].map(|side| Some(&side.piece[..]).filter(|p| !p.is_empty()));
            let line = if theirs.is_none() && expected.rule == Rule::Tokens {
                found.line
            } else {
                expected.line
            };
            return Ok(Some(Difference::new(line, ours, theirs)));
        }
    }
}

/// A hash of the tokens of an output, by which saved runs notice a changed answer.
#[derive(Default)]
pub struct TokenHash(Xxh3Default);

impl TokenHash {
    pub fn add(&mut self, token: &[u8]) {
        self.0.update(token);
        self.0.update(b" ");
    }

    pub fn finish(&self) -> u64 {
        self.0.digest()
    }

    pub fn of(bytes: Bytes) -> io::Result<u64> {
        let (mut tokens, mut hash) = (Pieces::new(bytes, Rule::Tokens)?, TokenHash::default());
        while let Some(token) = tokens.next()? {
            hash.add(token);
        }
        Ok(hash.finish())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn differ(rule: Rule, found: &str, expected: &str) -> Option<String> {
        let [found, expected] =
            [found, expected].map(|text| Pieces::new(Box::new(text.as_bytes()), rule).unwrap());
        first_difference(found, expected).unwrap().map(|difference| difference.to_string())
    }

    #[test]
    fn each_rule_ignores_what_its_judges_ignore() {
        for (expected, agree) in [
            ("1 2\n3\n", [true, true, true]),
            ("1 2\n3", [true, true, false]),
            ("\u{feff}1 2 \r\n3\r\n\r\n", [true, true, false]),
            ("1  2\n3\n", [true, false, false]),
            ("1 2\n\n3\n", [true, false, false]),
            ("1 23\n", [false; 3]),
            ("1 2\n3\n4\n", [false; 3]),
            ("", [false; 3]),
        ] {
            let rules = [Rule::Tokens, Rule::Lines, Rule::Exact];
            assert_eq!(
                rules.map(|rule| differ(rule, "1 2\n3\n", expected).is_none()),
                agree,
                "{expected:?}"
            );
        }
    }

    #[test]
    fn the_first_difference_is_placed_and_shown() {
        assert_eq!(
            differ(Rule::Tokens, "1 2 3", "1\n\n2\n4").unwrap(),
            "line 4: found 3, expected 4"
        );
        assert_eq!(
            differ(Rule::Tokens, "1\nx", "1").unwrap(),
            "line 2: found \"x\", expected nothing more"
        );
    }

    #[test]
    fn very_long_lines_are_compared_in_full() {
        let long = "7 ".repeat(KEPT_BYTES);
        assert_eq!(differ(Rule::Lines, &format!("{long}1"), &format!("{long}1  \n")), None);
        assert!(differ(Rule::Lines, &format!("{long}1"), &format!("{long}2")).is_some());
        assert!(differ(Rule::Lines, &format!("{long}1"), &format!("{long} 1")).is_some());
    }
}
