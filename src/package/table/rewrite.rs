//! Copies a table with new cells in its expected column, and every other byte as it was.

use std::io::{self, BufRead, BufReader, Write};
use std::ops::Range;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::header::EXPECTED;
use super::original::Original;
use super::{UNDECODABLE, read_head};
use crate::store::atomic::changed;
use crate::text::clean::{Bytes, decode};

/// The new cell for the row that starts on `line`.
pub struct Edit {
    pub line: u64,
    pub cell: String,
}

/// Writes `table` to `out` with `edits`, which come in the order of their lines.
pub fn rewrite(
    table: Bytes,
    encoding: Option<&'static Encoding>,
    columns: &[&[&'static str]],
    edits: &mut dyn Iterator<Item = io::Result<Edit>>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut table = BufReader::new(table);
    let start = table.fill_buf()?;
    let (encoding, mark) = Encoding::for_bom(start).unwrap_or((encoding.unwrap_or(UTF_8), 0));
    out.write_all(&start[..mark])?;
    let mut table: Bytes = Box::new(table);
    let mut output = Output { encoding, original: None, bytes: Vec::new() };
    if ![UTF_8, UTF_16LE, UTF_16BE].contains(&encoding) {
        let (copied, original) = Original::of(table, encoding);
        (table, output.original) = (copied, Some(original));
    }
    let (mut records, header) =
        read_head(decode(table, Some(encoding)), columns)?.ok_or_else(changed)?;
    let (name, existing) = header.slots[EXPECTED];
    let column = existing.unwrap_or(header.width);

    let mut position = 0;
    let mut edit = edits.next().transpose()?;
    while let Some(span) = records.next()? {
        let cell = match edit.take_if(|edit| edit.line == span.line) {
            Some(own) => {
                edit = edits.next().transpose()?;
                Some(own.cell)
            }
            None if existing.is_some() || position < header.position => None,
            None if position == header.position => Some(name.to_owned()),
            None => (records.width() >= column).then(String::new),
        };
        // The lines after an open quote may be rows, or the rest of its cell.
        if span.misquoted && position >= header.position {
            return Err(io::Error::other(format!("a quote on line {} is not closed", span.line)));
        }
        if records.garbled {
            return Err(io::Error::other(UNDECODABLE));
        }
        output.keep(&records.buffer()[span.gap])?;
        let change = cell.map(|cell| (cell, records.raw_cells(span.raw.clone())));
        let raw = &records.buffer()[span.raw];
        match change {
            Some((cell, mut cells)) => {
                // A new column goes in ahead of any stray cells beyond the header.
                cells.truncate(existing.map_or(column, |_| usize::MAX));
                splice(raw, &cells, column, &cell, header.separator, &mut output)?;
            }
            None => output.keep(raw)?,
        }
        if output.bytes.len() > 1 << 16 {
            out.write_all(&output.bytes)?;
            output.bytes.clear();
        }
        position += 1;
    }
    output.keep(records.tail())?;
    out.write_all(&output.bytes)?;
    edit.map_or(Ok(()), |_| Err(changed()))
}

fn splice(
    raw: &[u8],
    cells: &[Range<usize>],
    column: usize,
    cell: &str,
    separator: u8,
    output: &mut Output,
) -> io::Result<()> {
    let end = cells.last().map_or(0, |last| last.end);
    let old = cells.get(column).cloned().unwrap_or(end..end);
    output.keep(&raw[..old.start])?;
    output.skip(&raw[old.clone()]);
    for _ in cells.len()..=column {
        output.insert(&[separator])?;
    }
    if cell.bytes().any(|byte| byte == separator || b"\"\r\n".contains(&byte)) {
        output.insert(format!("\"{}\"", cell.replace('"', "\"\"")).as_bytes())?;
    } else {
        output.insert(cell.as_bytes())?;
    }
    output.keep(&raw[old.end..])
}

/// The new table. All the old one's text must be kept or skipped, in order, and in UTF-8.
struct Output {
    encoding: &'static Encoding,
    /// Not needed for Unicode's own encodings, which have one spelling for any text.
    original: Option<Original>,
    bytes: Vec<u8>,
}

impl Output {
    fn keep(&mut self, text: &[u8]) -> io::Result<()> {
        let Some(original) = &mut self.original else { return self.insert(text) };
        original.take(text, &mut self.bytes);
        Ok(())
    }

    fn skip(&mut self, text: &[u8]) {
        if let Some(original) = &mut self.original {
            original.take(text, &mut Vec::new());
        }
    }

    fn insert(&mut self, text: &[u8]) -> io::Result<()> {
        let Output { encoding, bytes, .. } = self;
        if *encoding == UTF_8 {
            bytes.extend_from_slice(text);
            return Ok(());
        }
        let text = str::from_utf8(text).map_err(io::Error::other)?;
        // encoding_rs follows the web, which never writes UTF-16.
        if *encoding == UTF_16LE || *encoding == UTF_16BE {
            let unit = if *encoding == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
            bytes.extend(text.encode_utf16().flat_map(unit));
            return Ok(());
        }
        let (encoded, _, has_gaps) = encoding.encode(text);
        if has_gaps {
            return Err(io::Error::other(format!(
                "some text has no spelling in {}",
                encoding.name()
            )));
        }
        bytes.extend_from_slice(&encoded);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use encoding_rs::{BIG5, EUC_JP, GBK, ISO_2022_JP, SHIFT_JIS, WINDOWS_1252};
    use proptest::prelude::*;
    use proptest::sample::{Index, select};

    use super::*;

    /// An encoding, its byte-order mark, and awkward letters in it: those with a second spelling,
    /// and those with a byte that looks like `|`, `\`, a comma or a quote.
    type Form = (&'static Encoding, &'static [u8], &'static [&'static [u8]]);

    fn forms() -> Vec<Form> {
        vec![
            (UTF_8, b"", &[b"\xe7\x94\xb2", b"\xf0\x9f\x90\x8d"]),
            (UTF_8, b"\xef\xbb\xbf", &[b"\xc3\xa9"]),
            (UTF_16LE, b"\xff\xfe", &[b"\x2c\x7c", b"\x3d\xd8\x0d\xdc"]),
            (UTF_16BE, b"\xfe\xff", &[b"\x7c\x22"]),
            (
                GBK,
                b"",
                &[b"\xa2\xe3", b"\x80", b"\x81\x7c", b"\x81\x5c", b"\x81\x30\x81\x30", b"\xa3\xa0"],
            ),
            (
                SHIFT_JIS,
                b"",
                &[b"\x87\x90", b"\xed\x40", b"\x83\x7c", b"\x95\x5c", b"\xf0\x40", b"\xb1"],
            ),
            (BIG5, b"", &[b"\xa2\xcc", b"\x88\x62", b"\xa5\x7c", b"\xb3\x5c"]),
            (EUC_JP, b"", &[b"\x8f\xb0\xa1", b"\xad\xf0"]),
            (ISO_2022_JP, b"", &[b"x\x1b$B\x30\x2c\x1b(B", b"x\x1b$@\x30\x22\x1b(J"]),
            (WINDOWS_1252, b"", &[b"\xe9", b"\x81"]),
        ]
    }

    fn ascii(text: &str, encoding: &'static Encoding) -> Vec<u8> {
        match encoding.name() {
            "UTF-16LE" => text.bytes().flat_map(|byte| [byte, 0]).collect(),
            "UTF-16BE" => text.bytes().flat_map(|byte| [0, byte]).collect(),
            _ => text.into(),
        }
    }

    /// The letters of a cell, and whether it is quoted, with a separator and a quote inside.
    fn cell() -> impl Strategy<Value = (Vec<Index>, bool)> {
        (prop::collection::vec(any::<Index>(), 0..4), any::<bool>())
    }

    proptest! {
        #[test]
        fn every_byte_outside_the_new_cells_stays(
            (encoding, mark, letters) in select(forms()),
            separator in select(&[",", ";", "\t", "|"][..]),
            line_end in select(&["\n", "\r\n", "\n\n"][..]),
            ends_in_line_end: bool,
            has_column: bool,
            rows in prop::collection::vec(([cell(), cell(), cell()], prop::option::of(0..999u32)), 1..6),
            // Now and then the table is longer than what is read or written at once.
            repeats in prop_oneof![30 => Just(1), 1 => Just(5000)],
        ) {
            let ascii = |text: &str| ascii(&text.replace(',', separator), encoding);
            let spell = |(picks, is_quoted): &(Vec<Index>, bool)| {
                let text: Vec<u8> = picks.iter().flat_map(|pick| pick.get(letters).to_vec()).collect();
                if *is_quoted { [ascii("\",\"\""), text, ascii("\"")].concat() } else { text }
            };
            let (old_header, new_header) = if has_column {
                ("id,expected,values,note", "id,expected,values,note")
            } else {
                ("id,values,note", "id,values,note,expected")
            };
            let mut before = [mark, &ascii(old_header)].concat();
            let mut after = [mark, &ascii(new_header)].concat();
            let (mut edits, mut line) = (Vec::new(), 1);
            for (cells, answer) in rows.iter().cycle().take(rows.len() * repeats) {
                let [id, old, note] = cells.each_ref().map(spell);
                let new = answer.map(|answer| ascii(&answer.to_string()));
                let start = [ascii(line_end), id].concat();
                let rest = [ascii(",2,"), note].concat();
                if has_column {
                    before.extend([&start[..], &ascii(","), &old, &rest].concat());
                    after.extend([start, ascii(","), new.unwrap_or(old), rest].concat());
                } else {
                    before.extend([&start[..], &rest].concat());
                    after.extend([start, rest, ascii(","), new.unwrap_or_default()].concat());
                }
                line += line_end.matches('\n').count() as u64;
                edits.extend(answer.map(|answer| Ok(Edit { line, cell: answer.to_string() })));
            }
            if ends_in_line_end {
                before.extend(ascii(line_end));
                after.extend(ascii(line_end));
            }
            let (mut written, named) = (Vec::new(), mark.is_empty().then_some(encoding));
            rewrite(Box::new(&before[..]), named, &[&["values"]], &mut edits.into_iter(), &mut written).unwrap();
            prop_assert!(written == after, "{:.300}", written.escape_ascii().to_string());
        }
    }
}
