//! CSV and TSV files with one case a row, as spreadsheets save them.

mod header;
mod original;
mod records;
pub mod rewrite;
mod rows;

use std::io;
use std::sync::Arc;

use encoding_rs::{Encoding, UTF_8};

use self::header::{Header, Heading, Slip};
use self::records::{Records, Span};
use self::rows::RowInfo;
pub use self::rows::{Row, Rows};
use crate::text::clean::{Bytes, decode};
use crate::text::show;

/// The text in one batch of rows, beyond which it is handed to a thread.
const BATCH_BYTES: usize = 32 << 10;
const UNDECODABLE: &str =
    "the file is not in this encoding; name its own with --encoding, such as gbk or windows-1252";

/// What a table holds, going by its header.
pub enum Contents {
    Cases,
    /// Cases, if the name of its input column were spelled right.
    Mistyped(Slip),
    Other,
}

pub fn contents(
    bytes: Bytes,
    encoding: Option<&'static Encoding>,
    columns: &[&[&'static str]],
) -> io::Result<Contents> {
    let records = Records::new(decode(bytes, Some(encoding.unwrap_or(UTF_8))))?;
    Ok(match Header::find(records.buffer(), columns)? {
        Heading::Header(_) => Contents::Cases,
        Heading::Mistyped(slip) => Contents::Mistyped(slip),
        Heading::Unknown => Contents::Other,
    })
}

pub struct Table<'a> {
    records: Records<'a>,
    header: Arc<Header>,
    encoding: &'static Encoding,
    rows_read: u64,
    failure: Option<io::Error>,
}

impl<'a> Table<'a> {
    /// `None` if no header names `input` or one of the problems' `columns`.
    pub fn open(
        bytes: Bytes<'a>,
        encoding: Option<&'static Encoding>,
        columns: &[&[&'static str]],
    ) -> io::Result<Option<Table<'a>>> {
        let encoding = encoding.unwrap_or(UTF_8);
        let Some((mut records, header)) = read_head(decode(bytes, Some(encoding)), columns)? else {
            return Ok(None);
        };
        for _ in 0..=header.position {
            records.next()?;
        }
        Ok(Some(Table { records, header: Arc::new(header), encoding, rows_read: 0, failure: None }))
    }

    /// Up to `most` more rows, or none at the end. An error comes after all the rows before it.
    pub fn rows(&mut self, most: usize) -> io::Result<Rows> {
        let mut text = Vec::with_capacity(most.min(1024) * 32);
        let mut rows = Rows {
            header: self.header.clone(),
            text: String::new(),
            ends: vec![0],
            infos: Vec::with_capacity(most),
        };
        while self.failure.is_none() && rows.infos.len() < most && text.len() < BATCH_BYTES {
            match self.records.next() {
                Ok(Some(span)) => self.keep_row(&span, &mut rows, &mut text),
                Ok(None) => break,
                Err(error) => self.failure = Some(error),
            }
        }
        rows.text = String::from_utf8(text).map_err(io::Error::other)?;
        self.failure.take_if(|_| rows.infos.is_empty()).map_or(Ok(rows), Err)
    }

    #[inline]
    fn keep_row(&mut self, span: &Span, rows: &mut Rows, text: &mut Vec<u8>) {
        if !span.misquoted && self.records.cells().all(|cell| cell.trim_ascii().is_empty()) {
            return;
        }
        self.rows_read += 1;
        let (fault, readable) = match self.fault(span) {
            Some((fault, readable)) => (Some(fault.into()), readable),
            None => (None, true),
        };
        let (first, start) = (rows.ends.len(), text.len());
        if readable {
            let (cells, ends) = self.records.packed_cells();
            text.extend_from_slice(cells);
            rows.ends.extend(ends.iter().map(|end| start + end));
        }
        let cells = first..rows.ends.len();
        rows.infos.push(RowInfo { number: self.rows_read, line: span.line, cells, fault });
    }

    /// What is wrong with the last record as a row, and whether its cells can still be trusted.
    #[inline]
    fn fault(&self, span: &Span) -> Option<(String, bool)> {
        let Table { records, header, .. } = self;
        if span.misquoted {
            return Some(("a quote opens in this row and is not closed".into(), false));
        }
        // Some text in another encoding happens to be valid, so an id proves nothing by itself.
        let foreign = |&(_, column): &(&str, Option<usize>)| {
            column.is_some_and(|column| !records.cell(column).is_ascii())
        };
        if records.garbled && header.slots.iter().any(foreign) {
            return Some((
                format!("cannot decode the row as {}: {UNDECODABLE}", self.encoding.name()),
                false,
            ));
        }
        let beyond = header.width..records.width();
        let stray = header
            .spill
            .iter()
            .copied()
            .chain(beyond)
            .find(|&column| !records.cell(column).trim_ascii().is_empty())?;
        let (found, column) = (show::word(records.cell(stray)), stray + 1);
        Some((
            format!(
                "found {found} in column {column}, which has no header; a list with separators in it needs quotes"
            ),
            true,
        ))
    }
}

/// The records from the start of `text`, split as its header is.
fn read_head<'a>(
    text: Bytes<'a>,
    columns: &[&[&'static str]],
) -> io::Result<Option<(Records<'a>, Header)>> {
    let mut records = Records::new(text)?;
    let header = match Header::find(records.buffer(), columns)? {
        Heading::Header(header) => header,
        Heading::Mistyped(slip) => return Err(io::Error::other(slip)),
        Heading::Unknown => return Ok(None),
    };
    if let Some(fault) = header.fault() {
        return Err(io::Error::other(fault));
    }
    records.separate_by(header.separator);
    Ok(Some((records, header)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Vec<String> {
        let mut table =
            Table::open(Box::new(text.as_bytes()), None, &[&["values"]]).unwrap().unwrap();
        let batches =
            std::iter::from_fn(|| Some(table.rows(100).unwrap()).filter(|rows| rows.len() > 0));
        let show = |row: Row| {
            format!(
                "{}:{}:{}",
                row.line(),
                row.id(),
                row.fault().map_or(str::from_utf8(row.input(1)).unwrap(), |_| "!")
            )
        };
        batches
            .flat_map(|rows| (0..rows.len()).map(|at| show(rows.get(at))).collect::<Vec<_>>())
            .collect()
    }

    #[test]
    fn lines_are_true_with_crlf_blank_lines_and_quoted_breaks() {
        assert_eq!(
            read("Title\r\n\r\nID;Values\r\na;2\r\n\r\n;\r\nb;\"2\r\n4\"\r\nc;8\x1a"),
            ["4:a:2", "7:b:2\r\n4", "9:c:8"]
        );
        assert_eq!(read("id,values\ra,2\rb,4\r"), ["2:a:2", "3:b:4"]);
    }

    #[test]
    fn an_open_quote_fails_its_own_row_only() {
        assert_eq!(
            read("id,values,note\na,2,\"oops\nb,4,\nc,\"8\",\nd,2,\"x"),
            ["2::!", "3:b:4", "4:c:8", "5::!"]
        );
    }

    #[test]
    fn a_list_that_lost_its_quotes_is_not_cut_short() {
        assert_eq!(read("id,values\na,2,8\n"), ["2:a:!"]);
        assert_eq!(read("id,values,,\na,2,8,4\nb,2,,\n"), ["2:a:!", "3:b:2"]);
    }

    #[test]
    fn rows_are_the_same_wherever_the_chunks_end() {
        let rows = read(&format!("id,values\r\n{}", "ab,\"2\r\n4\"\r\n".repeat(40_000)));
        assert!(
            rows == (1..=40_000).map(|row| format!("{}:ab:2\r\n4", 2 * row)).collect::<Vec<_>>()
        );
    }
}
