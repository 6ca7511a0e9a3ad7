//! Judging a built-in solver's answers one by one, since a file may have millions of cases.

use std::io::{self, Cursor};

use super::{Context, Ruling, Verdict};
use crate::package::{Rules, Source, Tidying};
use crate::text::clean::Text;
use crate::text::compare::{Comparison, Difference};
use crate::text::pieces::Pieces;
use crate::text::value::{Value, preview};

/// An answer file that is being read, a case at a time.
pub struct CaseAnswers<'p> {
    file: &'p Source,
    comparison: &'p Comparison,
    pieces: Pieces<'p>,
}

impl<'p> CaseAnswers<'p> {
    pub fn open(context: &Context, file: &'p Source, rules: &'p Rules) -> Result<Self, Ruling> {
        let text = file.open().and_then(|bytes| match rules.tidying {
            Tidying::On => Text::new(bytes, context.reader.encoding),
            Tidying::Off => Text::verbatim(bytes),
        });
        let text = text.map_err(|error| Ruling::unreadable(file, &error))?;
        let comparison = &rules.comparison;
        Ok(CaseAnswers { file, comparison, pieces: Pieces::new(text, comparison.spacing) })
    }

    pub fn weight(&self) -> usize {
        self.pieces.weight()
    }

    /// Judges the answer to the next case.
    #[inline]
    pub fn judge(&mut self, answer: i64, is_last: bool) -> Ruling {
        self.compare(answer, is_last).unwrap_or_else(|error| Ruling::unreadable(self.file, &error))
    }

    #[inline]
    fn compare(&mut self, answer: i64, is_last: bool) -> io::Result<Ruling> {
        let mut digits = itoa::Buffer::new();
        let found = digits.format(answer).as_bytes();
        let line_end = self.comparison.spacing.line_end();
        let piece = self.pieces.next()?;
        let wanted = piece.and_then(|piece| piece.strip_suffix(line_end));
        if wanted != Some(found) {
            let is_near = wanted.is_some_and(|wanted| self.comparison.agrees(found, wanted));
            let piece = piece.map(<[u8]>::to_vec);
            return self.unequal(&[found, line_end].concat(), piece, is_near, is_last);
        }
        Ok(Ruling { expected: Some(Value::Number(answer)), ..self.accept_unless_surplus(is_last)? })
    }

    /// Rules on a case whose bytes differ from the next `piece` of the file. `is_near` tells whether
    /// the comparison accepts it all the same.
    #[cold]
    fn unequal(
        &mut self,
        found: &[u8],
        piece: Option<Vec<u8>>,
        is_near: bool,
        is_last: bool,
    ) -> io::Result<Ruling> {
        let ruling = if is_near {
            self.accept_unless_surplus(is_last)?
        } else {
            let lead = if piece.is_none() { "too few expected answers: " } else { "" };
            let difference = Difference::new(self.pieces.line(), Some(found), piece.as_deref());
            Ruling::new(Verdict::WrongAnswer, format!("{lead}{difference}"))
        };
        let expected = piece.map(|piece| preview(Box::new(Cursor::new(piece)))).transpose()?;
        Ok(Ruling { expected: expected.map(|(value, _)| value), ..ruling })
    }

    /// Accepts the case, unless it is the last and the file has more answers.
    #[inline]
    fn accept_unless_surplus(&mut self, is_last: bool) -> io::Result<Ruling> {
        if is_last && let Some(more) = self.pieces.surplus()?.map(<[u8]>::to_vec) {
            let difference = Difference::new(self.pieces.line(), None, Some(&more));
            let message = format!("too many expected answers: {difference}");
            return Ok(Ruling::new(Verdict::WrongAnswer, message));
        }
        Ok(Ruling::accepted())
    }
}
