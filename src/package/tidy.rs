//! Text as programs expect it, and everything else untouched.
//!
//! Text is what decodes without a fault and has no control characters but white space, escapes
//! and a final Ctrl-Z. Tidied text is UTF-8 with LF, without a byte-order mark or that Ctrl-Z.

use std::io::{self, BufRead, Write};

use encoding_rs::{Encoding, UTF_8};

use crate::store::blob::{Blob, Spool};
use crate::text::clean::{CTRL_Z, Text};

/// What the decoder puts for bytes that mean nothing in the encoding.
const UNDECODED: &[u8] = "\u{fffd}".as_bytes();

/// `None` if `raw` is tidy already, or is not text.
pub fn tidied(raw: &Blob, encoding: Option<&'static Encoding>) -> io::Result<Option<Blob>> {
    if is_plain_ascii(raw)? && encoding.is_none_or(Encoding::is_ascii_compatible) {
        return Ok(None);
    }
    let Some(text) = as_text(raw, encoding.unwrap_or(UTF_8))? else { return Ok(None) };
    Ok((!text.has_same_bytes(raw)?).then_some(text))
}

/// A program's output. It was given UTF-8, but may print its own words in `encoding`.
pub fn tidied_output(raw: &Blob, encoding: Option<&'static Encoding>) -> io::Result<Blob> {
    if is_plain_ascii(raw)? {
        return Ok(raw.clone());
    }
    for encoding in [UTF_8].into_iter().chain(encoding) {
        if let Some(text) = as_text(raw, encoding)? {
            return Ok(text);
        }
    }
    Ok(raw.clone())
}

/// A program's output as an answer file must hold it, to be read back in `encoding`.
/// `None` if it has a character that the encoding lacks.
pub fn encoded(output: &Blob, encoding: &'static Encoding) -> io::Result<Option<Blob>> {
    let Ok(text) = String::from_utf8(output.head(u64::MAX)?) else {
        return Ok(Some(output.clone()));
    };
    // encoding_rs never writes UTF-16, and a byte-order mark comes before any named encoding.
    if encoding.output_encoding() != encoding {
        return Ok(Some(format!("\u{feff}{text}").into_bytes().into()));
    }
    let (bytes, _, has_unknown) = encoding.encode(&text);
    Ok((!has_unknown).then(|| bytes.into_owned().into()))
}

fn is_plain_ascii(raw: &Blob) -> io::Result<bool> {
    let mut bytes = raw.reader();
    while let chunk @ [_, ..] = bytes.fill_buf()? {
        // Without an early exit this becomes vector code.
        let is_plain = |byte: u8| byte.is_ascii() & (byte != b'\r') & (byte != CTRL_Z);
        if !chunk.iter().fold(true, |all, &byte| all & is_plain(byte)) {
            return Ok(false);
        }
        let length = chunk.len();
        bytes.consume(length);
    }
    Ok(true)
}

fn as_text(raw: &Blob, encoding: &'static Encoding) -> io::Result<Option<Blob>> {
    let mut text = Text::new(Box::new(raw.reader()), Some(encoding))?;
    let (mut kept, mut last_two) = (Spool::default(), Vec::new());
    while let chunk @ [_, ..] = text.fill_buf()? {
        let is_binary = |byte: &u8| matches!(byte, 0..=8 | 0x0e..=0x1a | 0x1c..=0x1f);
        // A character may lie across two chunks.
        let joined = [&last_two, chunk].concat();
        if chunk.iter().any(is_binary) || memchr::memmem::find(&joined, UNDECODED).is_some() {
            return Ok(None);
        }
        last_two = joined[joined.len().saturating_sub(2)..].to_vec();
        kept.write_all(chunk)?;
        let length = chunk.len();
        text.consume(length);
    }
    Ok(Some(kept.finish()))
}

#[cfg(test)]
mod tests {
    use encoding_rs::GBK;

    use super::*;

    fn tidy(raw: &[u8], encoding: Option<&'static Encoding>) -> Option<String> {
        let text = tidied(&raw.to_vec().into(), encoding).unwrap();
        text.map(|text| io::read_to_string(text.reader()).unwrap())
    }

    #[test]
    fn text_is_tidied_however_it_was_saved() {
        for raw in [&b"1\r\n"[..], b"\xef\xbb\xbf1\n", b"\xff\xfe1\0\r\0\n\0", b"1\n\x1a"] {
            assert_eq!(tidy(raw, None).unwrap(), "1\n");
        }
        assert_eq!(tidy(b"\xbc\xd7\r\n", Some(GBK)).unwrap(), "甲\n");
    }

    #[test]
    fn what_is_tidy_or_not_text_is_left_alone() {
        for raw in [&b"a\r\n\0\xff\x1a"[..], b"\r\n\xff", b"\r\x01", b"1\n", "é\n".as_bytes(), b""]
        {
            assert_eq!(tidy(raw, None), None, "{}", raw.escape_ascii());
        }
    }
}
