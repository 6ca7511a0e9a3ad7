//! The judges' rules for telling whether two outputs are the same.

use std::io::{self, BufRead, Read};

use super::clean::Text;
use super::pieces::{Pieces, Spacing};
use super::scan::{is_space, parse};
use super::show;

/// What a comparison of outputs ignores.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Comparison {
    pub spacing: Spacing,
    /// Of ASCII letters.
    pub ignores_case: bool,
    pub tolerance: Option<Tolerance>,
}

/// A number is right if it is within either of these.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tolerance {
    pub absolute: f64,
    /// As a share of the expected number.
    pub relative: f64,
}

impl Tolerance {
    /// Only finite numbers have any tolerance: `nan` and `inf` are words.
    fn allows(self, found: &[u8], expected: &[u8]) -> bool {
        let number = |word| parse::<f64>(word).filter(|number| number.is_finite());
        number(found).zip(number(expected)).is_some_and(|(found, expected)| {
            let error = (found - expected).abs();
            error <= self.absolute || error <= self.relative * expected.abs()
        })
    }
}

impl Comparison {
    /// Whether outputs with other tokens can be the same.
    pub fn is_lenient(&self) -> bool {
        self.ignores_case || self.tolerance.is_some()
    }

    #[inline]
    pub fn agrees(&self, found: &[u8], expected: &[u8]) -> bool {
        found == expected
            || (self.ignores_case && found.eq_ignore_ascii_case(expected))
            || self.tolerance.is_some_and(|tolerance| tolerance.allows(found, expected))
    }

    /// Each side is a way to read it from its start. Its bytes are taken as they are.
    pub fn first_difference<R: BufRead + Send>(
        &self,
        found: impl Fn() -> R,
        expected: impl Fn() -> R,
    ) -> io::Result<Option<Difference>> {
        if self.tolerance.is_none() || self.spacing == Spacing::Tokens {
            return self.first_in_pieces(found(), expected());
        }
        // A tolerance is for single tokens, so the white space around them is compared apart.
        let by_tokens = Comparison { spacing: Spacing::Tokens, ..*self };
        if let Some(difference) = by_tokens.first_in_pieces(found(), expected())? {
            return Ok(Some(difference));
        }
        let by_layout = Comparison { spacing: self.spacing, ..Comparison::default() };
        by_layout.first_in_pieces(Layout::of(found()), Layout::of(expected()))
    }

    /// The difference is placed by the line of `expected`.
    fn first_in_pieces<R: Read + Send>(
        &self,
        found: R,
        expected: R,
    ) -> io::Result<Option<Difference>> {
        let pieces = |bytes: R| {
            let text = Text::verbatim(Box::new(bytes))?;
            io::Result::Ok(Pieces::new(text, self.spacing).folding_case(self.ignores_case))
        };
        let (mut found, mut expected) = (pieces(found)?, pieces(expected)?);
        loop {
            found.skip_shared(&mut expected)?;
            let (ours, theirs) = (found.next()?, expected.next()?);
            if ours.is_none() && theirs.is_none() {
                return Ok(None);
            }
            if !self.agrees(ours.unwrap_or_default(), theirs.unwrap_or_default()) {
                let is_surplus = expected.last().is_none() && self.spacing == Spacing::Tokens;
                let line = if is_surplus { found.line() } else { expected.line() };
                return Ok(Some(Difference::new(line, found.last(), expected.last())));
            }
        }
    }
}

/// A text with each of its tokens replaced by `#`.
struct Layout<R> {
    text: R,
    in_token: bool,
}

impl<R> Layout<R> {
    fn of(text: R) -> Self {
        Layout { text, in_token: false }
    }
}

impl<R: BufRead> Read for Layout<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let mut written = 0;
        while written < out.len() {
            let Some(&byte) = self.text.fill_buf()?.first() else { break };
            self.text.consume(1);
            let was_in_token = std::mem::replace(&mut self.in_token, !is_space(byte));
            if !(was_in_token && self.in_token) {
                out[written] = if self.in_token { b'#' } else { byte };
                written += 1;
            }
        }
        Ok(written)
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

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const SPACINGS: [Spacing; 6] = [
        Spacing::Tokens,
        Spacing::Lines,
        Spacing::Exact,
        Spacing::TokensByLine,
        Spacing::WholeLines,
        Spacing::LineEnds,
    ];

    fn differ(comparison: Comparison, found: &str, expected: &str) -> Option<String> {
        let difference = comparison.first_difference(|| found.as_bytes(), || expected.as_bytes());
        difference.unwrap().map(|difference| difference.to_string())
    }

    fn by(spacing: Spacing) -> Comparison {
        Comparison { spacing, ..Comparison::default() }
    }

    fn within(error: f64, spacing: Spacing) -> Comparison {
        Comparison {
            tolerance: Some(Tolerance { absolute: error, relative: error }),
            ..by(spacing)
        }
    }

    /// What the manual says, with the whole text in memory.
    fn by_the_book(spacing: Spacing, text: &str) -> Vec<String> {
        let lines = text.split_terminator('\n').map(|line| line.trim_end_matches('\r').to_owned());
        let words = |line: &str| line.split_whitespace().collect::<Vec<_>>().join(" ");
        match spacing {
            Spacing::Tokens => vec![words(text)],
            Spacing::Lines => {
                text.trim_end().split('\n').map(|line| line.trim_end().into()).collect()
            }
            Spacing::Exact => vec![text.into()],
            Spacing::TokensByLine => text.trim_end().split('\n').map(words).collect(),
            Spacing::WholeLines => {
                vec![lines.collect::<Vec<_>>().join("\n").trim_end_matches('\n').into()]
            }
            Spacing::LineEnds => lines.collect(),
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(5000))]

        #[test]
        fn each_spacing_ignores_what_the_manual_says(
            found in "[aA \r\n]{0,5}", expected in "[aA \r\n]{0,5}", ignores_case: bool,
        ) {
            let fold = |text: &str| if ignores_case { text.to_lowercase() } else { text.into() };
            for spacing in SPACINGS {
                let same = by_the_book(spacing, &fold(&found)) == by_the_book(spacing, &fold(&expected));
                let comparison = Comparison { ignores_case, ..by(spacing) };
                prop_assert_eq!(differ(comparison, &found, &expected).is_none(), same, "{:?}", spacing);
            }
        }

        #[test]
        fn a_tolerance_changes_nothing_about_white_space(
            found in "[x \n]{0,6}", expected in "[x \n]{0,6}",
        ) {
            for spacing in SPACINGS {
                let [plain, lenient] =
                    [by(spacing), within(0.1, spacing)].map(|own| differ(own, &found, &expected));
                prop_assert_eq!(plain.is_none(), lenient.is_none());
            }
        }

        /// In thousandths, so that the rule can be worked in integers.
        #[test]
        fn a_number_is_right_within_either_error(expected in -9000_i64..9000, error in -99_i64..99) {
            let allowed = expected.abs().max(1000);
            prop_assume!(100 * error.abs() != allowed);
            let (found, wanted) = (format!("{}e-3", expected + error), format!("{}", expected as f64 / 1e3));
            for spacing in SPACINGS {
                let is_same = differ(within(0.01, spacing), &found, &wanted).is_none();
                prop_assert_eq!(is_same, 100 * error.abs() < allowed);
            }
        }
    }

    #[track_caller]
    fn assert_takes(spacing: Spacing, taken: &[&str], refused: &[&str]) {
        for found in taken.iter().chain(refused) {
            let is_same = differ(by(spacing), found, "1 2\n3\n").is_none();
            assert_eq!(is_same, taken.contains(found), "{found:?}");
        }
    }

    #[test]
    fn tokens_by_line_must_each_be_on_their_own_line() {
        let taken = [" 1\t 2 \r\n3", "1 2\n3\n \n\n"];
        let refused = ["1 2 3\n", "1\n2\n3\n", "\n1 2\n3\n", "1 2\n\n3\n", "12\n3\n"];
        assert_takes(Spacing::TokensByLine, &taken, &refused);
    }

    #[test]
    fn whole_lines_keep_their_spaces() {
        let taken = ["1 2\r\n3\r\n", "1 2\n3", "1 2\n3\n\r\n\n"];
        assert_takes(Spacing::WholeLines, &taken, &["1 2 \n3\n", "1  2\n3\n", "1 2\n\n3\n"]);
    }

    #[test]
    fn line_ends_may_differ_but_not_in_number() {
        let refused = ["1 2\n3\n\n", "1 2\n3 \n", "1 2\n"];
        assert_takes(Spacing::LineEnds, &["1 2\r\n3\r\n", "1 2\n3"], &refused);
    }

    #[test]
    fn a_tolerance_is_for_finite_numbers_alone() {
        let is_same =
            |found, expected| differ(within(0.5, Spacing::Tokens), found, expected).is_none();
        for (found, expected) in
            [("nan", "1"), ("0", "inf"), ("inf", "1e308"), ("1x", "1"), ("", "0")]
        {
            assert!(!is_same(found, expected), "{found} for {expected}");
        }
        assert!(is_same("nan inf -0", "nan inf 0.1"));
    }

    #[test]
    fn the_first_difference_is_placed_and_shown() {
        let differ = |found, expected| differ(by(Spacing::Tokens), found, expected).unwrap();
        assert_eq!(differ("1 2 3", "1\n\n2\n4"), "line 4: found 3, expected 4");
        assert_eq!(differ("1\nx", "1"), "line 2: found \"x\", expected nothing more");
    }

    #[test]
    fn very_long_lines_are_compared_in_full() {
        let line = |end: &str| "7 ".repeat(1 << 20) + end;
        let is_same = |comparison, found, expected| {
            differ(comparison, &line(found), &line(expected)).is_none()
        };
        assert!(is_same(by(Spacing::Lines), "1", "1  \n"));
        assert!(!is_same(by(Spacing::Lines), "1", "2") && !is_same(by(Spacing::Lines), "1", " 1"));
        assert!(is_same(within(0.1, Spacing::Lines), "1", "1.01"));
        assert!(is_same(Comparison { ignores_case: true, ..by(Spacing::Lines) }, "yes", "YES"));
    }
}
