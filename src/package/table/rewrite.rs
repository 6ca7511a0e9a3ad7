//! Copies a table with new cells in its expected column, and every other byte as it was.

use std::io::{self, BufRead, BufReader, Write};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::header::EXPECTED;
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
    let (mut records, header) =
        read_head(decode(Box::new(table), Some(encoding)), columns)?.ok_or_else(changed)?;
    let (name, existing) = header.slots[EXPECTED];
    let column = existing.unwrap_or(header.width);

    let (mut text, mut position) = (Vec::new(), 0);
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
        text.extend_from_slice(&records.buffer()[span.gap]);
        let change = cell.map(|cell| (cell, records.raw_cells(span.raw.clone())));
        let raw = &records.buffer()[span.raw];
        match change {
            Some((cell, mut cells)) => {
                // A new column goes in ahead of any stray cells beyond the header.
                cells.truncate(existing.map_or(column, |_| usize::MAX));
                splice(raw, &cells, column, &cell, header.separator, &mut text);
            }
            None => text.extend_from_slice(raw),
        }
        if records.garbled {
            return Err(io::Error::other(UNDECODABLE));
        }
        if text.len() > 1 << 16 {
            write_encoded(&std::mem::take(&mut text), encoding, out)?;
        }
        position += 1;
    }
    text.extend_from_slice(records.tail());
    write_encoded(&text, encoding, out)?;
    edit.map_or(Ok(()), |_| Err(changed()))
}

fn splice(
    raw: &[u8],
    cells: &[std::ops::Range<usize>],
    column: usize,
    cell: &str,
    separator: u8,
    out: &mut Vec<u8>,
) {
    let end = cells.last().map_or(0, |last| last.end);
    let old = cells.get(column).cloned().unwrap_or(end..end);
    out.extend_from_slice(&raw[..old.start]);
    out.extend(std::iter::repeat_n(separator, (column + 1).saturating_sub(cells.len())));
    if cell.bytes().any(|byte| byte == separator || b"\"\r\n".contains(&byte)) {
        out.extend_from_slice(format!("\"{}\"", cell.replace('"', "\"\"")).as_bytes());
    } else {
        out.extend_from_slice(cell.as_bytes());
    }
    out.extend_from_slice(&raw[old.end..]);
}

fn write_encoded(text: &[u8], encoding: &'static Encoding, out: &mut dyn Write) -> io::Result<()> {
    let text = str::from_utf8(text).map_err(io::Error::other)?;
    // encoding_rs follows the web, which never writes UTF-16.
    if encoding == UTF_16LE || encoding == UTF_16BE {
        let bytes = if encoding == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
        return out.write_all(&text.encode_utf16().flat_map(bytes).collect::<Vec<_>>());
    }
    match encoding.encode(text) {
        (bytes, _, false) => out.write_all(&bytes),
        _ => Err(io::Error::other(format!("some text has no spelling in {}", encoding.name()))),
    }
}
