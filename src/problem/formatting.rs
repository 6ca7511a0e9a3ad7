//! Holds a valid input to exact formatting, as a judge's validator does.
//!
//! A file that is byte for byte what its problem would write needs no more checks. Any other is
//! held to two things: the spelling of numbers and spaces, which is the same for every problem,
//! and the problem's own line breaks. Those are known only as far as the file's numbers are the
//! ones that the problem writes, since a problem is free to sort its numbers or to drop repeats.

use std::io::{self, BufRead, Read};

use encoding_rs::{Encoding, UTF_8};

use super::reader::{CaseReader, Invalid};
use super::registry::Kind;
use crate::support::isa::Isa;
use crate::text::clean::{Bytes, CTRL_Z, Text};
use crate::text::fault::Place;

/// The first fault in the formatting of a valid input of `kind`. Each call of `open` must give
/// the file's own bytes from their start.
pub fn first_fault<'a>(
    kind: Kind,
    isa: Isa,
    open: impl Fn() -> io::Result<Bytes<'a>>,
) -> io::Result<Option<Invalid>> {
    let reader = CaseReader::open(Text::new(open()?, None)?, &[kind], isa);
    let mut in_line_breaks = None;
    if let Ok(reader) = reader {
        let Some(difference) = first_difference(reader, Text::verbatim(open()?)?)? else {
            return Ok(None);
        };
        in_line_breaks = difference.line_break_fault();
    }
    let first = match (spelling_fault(Text::verbatim(open()?)?)?, in_line_breaks) {
        (Some(spelling), Some(line_break)) if line_break.0 < spelling.0 => Some(line_break),
        (spelling, line_break) => spelling.or(line_break),
    };
    Ok(first.map(|(place, message)| Invalid {
        problem: Some(kind.name()),
        place: Some(place),
        message,
    }))
}

/// Where a file parts from what its problem writes. `None` is the end of either.
struct Difference {
    place: Place,
    found: Option<u8>,
    written: Option<u8>,
}

impl Difference {
    fn line_break_fault(&self) -> Option<(Place, String)> {
        let starts_line = self.place.column == 1;
        let message = match (self.found?, self.written) {
            (b'\n', None) => "found a blank line, expected the end of the file",
            (b'\n', _) if starts_line => "found a blank line, expected a number",
            (b'\n', Some(b' ')) => "found a line break, expected a space",
            (b' ', Some(b'\n')) => "found a space, expected a line break",
            (_, Some(b'\n')) if starts_line => "found a number, expected a blank line",
            _ => return None,
        };
        Some((self.place, message.to_owned()))
    }
}

fn first_difference(mut reader: CaseReader, mut file: Text) -> io::Result<Option<Difference>> {
    let (mut place, mut text) = (Place::START, String::new());
    while let Some(batch) = reader.next() {
        let Ok(cases) = batch else {
            return Ok(Some(Difference { place, found: None, written: None }));
        };
        text.clear();
        if let Some(count) = reader.announced().filter(|_| place == Place::START) {
            super::write_line([count], &mut text);
        }
        cases.write(&mut text);
        // A problem that writes loosely must not make the tidy spelling a fault.
        if text.contains(" \n") || !text.ends_with('\n') {
            text = text.lines().flat_map(|line| [line.trim_end(), "\n"]).collect();
        }
        let mut written = text.as_bytes();
        while !written.is_empty() {
            let chunk = file.fill_buf()?;
            let same =
                chunk.iter().zip(written).take_while(|(found, written)| found == written).count();
            if same == 0 {
                let (found, written) = (chunk.first().copied(), Some(written[0]));
                return Ok(Some(Difference { place, found, written }));
            }
            place = place.after(&written[..same]);
            written = &written[same..];
            file.consume(same);
        }
    }
    let found = file.fill_buf()?.first().copied();
    Ok(found.map(|_| Difference { place, found, written: None }))
}

/// The first thing that is not a plain number, one space between two of them, or an LF.
fn spelling_fault(mut file: Text) -> io::Result<Option<(Place, String)>> {
    if let Some((encoding, _)) = Encoding::for_bom(file.fill_buf()?) {
        let message = if encoding == UTF_8 {
            "found a byte-order mark (BOM), expected a number".to_owned()
        } else {
            format!("found {} with a byte-order mark (BOM), expected plain ASCII", encoding.name())
        };
        return Ok(Some((Place::START, message)));
    }
    let (mut place, mut last, mut word) = (Place::START, b'\n', String::new());
    let back = |place: Place, bytes: usize| Place { column: place.column - bytes as u64, ..place };
    for byte in file.bytes().map(|byte| byte.map(Some)).chain([Ok(None)]) {
        let byte = byte?;
        if let Some(byte) = byte.filter(u8::is_ascii_graphic) {
            word.push(byte.into());
        } else if let Ok(number) = word.parse::<i64>()
            && itoa::Buffer::new().format(number) != word
        {
            return Ok(Some((back(place, word.len()), format!("found {word}, expected {number}"))));
        } else {
            word.clear();
        }
        let message = match (last, byte) {
            (b'\n', None) => break,
            (b' ', None | Some(b'\n' | b'\r')) => {
                place = back(place, 1);
                "found a trailing space, expected a line break".to_owned()
            }
            (_, None) => "found the end of the file, expected a final newline".to_owned(),
            (b'\n', Some(b' ')) => "found a leading space, expected a number".to_owned(),
            (b' ', Some(b' ')) => "found a second space, expected a number".to_owned(),
            (_, Some(b'\r')) => "found a line that ends in CRLF or CR, expected LF".to_owned(),
            (_, Some(b'\t')) => {
                "found a tab, expected only single spaces between numbers".to_owned()
            }
            (_, Some(CTRL_Z)) => "found Ctrl-Z, expected the file to end with a newline".to_owned(),
            (_, Some(byte @ (b'\n' | b' '..=b'~'))) => {
                (place, last) = (place.after(&[byte]), byte);
                continue;
            }
            (_, Some(byte)) => format!("found the byte {byte:#04x}, expected plain ASCII text"),
        };
        return Ok(Some((place, message)));
    }
    Ok(None)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::problem::{Problem, registry::Problems};
    use crate::text::{fault::Fault, numbers::Numbers};

    /// A count and a line of numbers, which it sorts and writes with a trailing space.
    struct Sorted;

    impl Problem for Sorted {
        const NAME: &'static str = "sorted";
        const COUNTED: bool = false;
        const JUDGE_SIZE: usize = 9;
        const MAX_SIZE: usize = 9;
        type Case = Vec<i64>;
        type Workspace = ();

        fn read(numbers: &mut Numbers) -> Result<Vec<i64>, Fault> {
            let count = numbers.integer(0..=9, "a count")?;
            let mut case = (0..count)
                .map(|_| numbers.integer(0..=99, "a number"))
                .collect::<Result<Vec<_>, _>>()?;
            case.sort();
            Ok(case)
        }
        fn write(case: &Vec<i64>, out: &mut String) {
            let line: String = case.iter().map(|number| format!("{number} ")).collect();
            out.push_str(&format!("{}\n{line}\n", case.len()));
        }
        fn size(case: &Vec<i64>) -> usize {
            case.len()
        }
        fn solve(_: &Vec<i64>, _: &mut (), _: Isa) -> i64 {
            0
        }
    }

    fn fault(text: &str) -> Option<String> {
        let kind = Problems::default().with::<Sorted>().all()[0];
        let fault = first_fault(kind, Isa::default(), || Ok(Box::new(text.as_bytes()))).unwrap()?;
        let Place { line, column } = fault.place.unwrap();
        Some(format!("{line}:{column}: {}", fault.message))
    }

    #[test]
    fn a_problem_need_not_write_what_it_read() {
        for text in ["3\n1 2 3\n", "3\n3 1 2\n", "2\n12 1\n", "0\n\n"] {
            assert_eq!(fault(text), None, "{text:?}");
        }
        assert_eq!(fault("3 3 1 2\n").unwrap(), "1:2: found a space, expected a line break");
        assert_eq!(fault("3\n3 1 02\n").unwrap(), "2:5: found 02, expected 2");
        assert_eq!(
            fault("3\n1 2 3 \n").unwrap(),
            "2:6: found a trailing space, expected a line break"
        );
    }
}
