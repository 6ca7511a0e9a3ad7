//! Text as programs expect it, however it was saved: UTF-8 with LF, no BOM, no final Ctrl-Z.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use xxhash_rust::xxh3::Xxh3Default;

pub type Bytes<'a> = Box<dyn Read + Send + 'a>;

pub const CTRL_Z: u8 = 0x1a;
const CHUNK: usize = 64 << 10;
/// The room for the first read, which takes a small file whole.
const FIRST_READ: usize = 4 << 10;
/// Bytes kept back from a chunk, since only the next one shows whether they end the text.
const HELD: usize = 16;

/// `bytes` as UTF-8. A BOM overrides `encoding`; with neither, the bytes pass unchanged.
pub fn decode<'a>(bytes: Bytes<'a>, encoding: Option<&'static Encoding>) -> Bytes<'a> {
    let decoder = DecodeReaderBytesBuilder::new()
        .encoding(encoding)
        .bom_override(true)
        .strip_bom(true)
        .utf8_passthru(encoding.is_none())
        .build_with_buffer(BufReader::with_capacity(4096, bytes), [0; 512]);
    Box::new(decoder.expect("the buffer holds more than one character"))
}

/// A stream of text. Its first chunk is read at once, which closes a small file.
#[derive(Default)]
pub struct Text<'a> {
    rest: Option<Bytes<'a>>,
    verbatim: bool,
    buffer: Vec<u8>,
    start: usize,
    held: Vec<u8>,
    hasher: Option<Box<Xxh3Default>>,
}

impl<'a> Text<'a> {
    pub fn new(bytes: Bytes<'a>, encoding: Option<&'static Encoding>) -> io::Result<Self> {
        let mut text = Text { rest: Some(bytes), ..Text::default() };
        text.read_chunk()?;
        // Otherwise a decoder changes nothing, and on a tiny file it costs as much as the parsing.
        if encoding.is_some() || Encoding::for_bom(&text.buffer).is_some() {
            let rest = text.rest.unwrap_or_else(|| Box::new(io::empty()));
            let bytes = Box::new(io::Cursor::new(text.buffer).chain(rest));
            text = Text { rest: Some(decode(bytes, encoding)), ..Text::default() };
            text.read_chunk()?;
        }
        text.clean_chunk();
        Ok(text)
    }

    /// The bytes as they are.
    pub fn verbatim(bytes: Bytes<'a>) -> io::Result<Self> {
        let mut text = Text { rest: Some(bytes), verbatim: true, ..Text::default() };
        text.refill()?;
        Ok(text)
    }

    /// Text that is in memory already, given a final newline if it lacks one.
    pub fn from_lines(lines: &[u8]) -> Self {
        let mut buffer = lines.to_vec();
        unify_line_ends(&mut buffer);
        if buffer.last().is_some_and(|&last| last != b'\n') {
            buffer.push(b'\n');
        }
        Text { buffer, ..Text::default() }
    }

    /// Has the text hashed as it is read. Call it before reading.
    pub fn hashed(mut self) -> Self {
        self.hasher.insert(Box::default()).update(&self.buffer);
        self
    }

    /// The hash of a [`Text::hashed`] text that has been read to its end.
    pub fn hash(&self) -> Option<u64> {
        self.hasher.as_ref().map(|hasher| hasher.digest())
    }

    /// The bytes held in memory.
    pub fn weight(&self) -> usize {
        self.buffer.capacity()
    }

    /// The bytes of text in the present chunk.
    pub fn chunk_size(&self) -> usize {
        self.buffer.len()
    }

    fn refill(&mut self) -> io::Result<()> {
        if self.rest.is_none() {
            return Ok(());
        }
        self.read_chunk()?;
        if !self.verbatim {
            self.clean_chunk();
        }
        if let Some(hasher) = &mut self.hasher {
            hasher.update(&self.buffer);
        }
        Ok(())
    }

    fn read_chunk(&mut self) -> io::Result<()> {
        let Some(rest) = &mut self.rest else { return Ok(()) };
        self.start = 0;
        self.buffer.clear();
        self.buffer.reserve(FIRST_READ);
        self.buffer.append(&mut self.held);
        if rest.take(CHUNK as u64).read_to_end(&mut self.buffer)? < CHUNK {
            self.rest = None;
        }
        Ok(())
    }

    fn clean_chunk(&mut self) {
        let buffer = &mut self.buffer;
        if self.rest.is_some() {
            let cut = buffer.len() - HELD;
            self.held = buffer.split_off(cut - usize::from(buffer[cut - 1..].starts_with(b"\r\n")));
        } else if buffer.trim_ascii_end().last() == Some(&CTRL_Z) {
            let marks = buffer.trim_ascii_end().iter().rposition(|&byte| byte != CTRL_Z);
            buffer.truncate(marks.map_or(0, |last| last + 1));
        }
        unify_line_ends(buffer);
    }
}

fn unify_line_ends(text: &mut Vec<u8>) {
    let Some(first) = memchr::memchr(b'\r', text) else { return };
    let (mut kept, mut after_return) = (first, false);
    for at in first..text.len() {
        let byte = text[at];
        text[kept] = if byte == b'\r' { b'\n' } else { byte };
        kept += usize::from(!(after_return & (byte == b'\n')));
        after_return = byte == b'\r';
    }
    text.truncate(kept);
}

impl BufRead for Text<'_> {
    #[inline]
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.start == self.buffer.len() {
            self.refill()?;
        }
        Ok(&self.buffer[self.start..])
    }

    fn consume(&mut self, count: usize) {
        self.start += count;
    }
}

impl Read for Text<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let count = self.fill_buf()?.read(out)?;
        self.consume(count);
        Ok(count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cleaned(bytes: &[u8]) -> String {
        io::read_to_string(Text::new(Box::new(bytes), None).unwrap()).unwrap()
    }

    #[test]
    fn marks_and_line_ends_are_cleaned_up() {
        assert_eq!(cleaned(b"\xef\xbb\xbf1\r\n2\r3\n\x1a"), "1\n2\n3\n");
        assert_eq!(cleaned(b"\xff\xfe1\0\r\0\n\0"), "1\n");
        assert_eq!(cleaned(b"1\x1a2\x1a\r\n"), "1\x1a2");
    }

    #[test]
    fn a_marked_text_is_decoded_past_its_first_chunk() {
        let bytes = [&b"\xff\xfe"[..], &b"7\0\r\0\n\0".repeat(CHUNK)].concat();
        assert!(cleaned(&bytes) == "7\n".repeat(CHUNK));
    }

    #[test]
    fn the_end_of_a_chunk_may_fall_anywhere() {
        for lead in CHUNK - 2 * HELD..CHUNK + 4 {
            let lead = "7".repeat(lead);
            let text = cleaned(format!("{lead}\r\n\r\n8\r\n\x1a\r\n").as_bytes());
            assert_eq!(text.strip_prefix(&lead), Some("\n\n8\n"));
        }
    }
}
