//! Follows a table's decoded text through the bytes that it was decoded from.
//!
//! GBK, Shift_JIS and their like have two spellings for some characters, so encoding the text
//! again would not give the same bytes. Nor can the bytes be split as they are, since the second
//! byte of a character may look like a separator.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::sync::mpsc::{Receiver, Sender, channel};

use encoding_rs::{Decoder, Encoding, ISO_2022_JP};

use crate::text::clean::Bytes;

/// The escape by which ISO-2022-JP returns to ASCII or to JIS Roman, before its last letter.
const LEAVE_KANJI: &[u8] = b"\x1b(";

/// The bytes that have been read from a table and not yet taken.
pub struct Original {
    chunks: Receiver<Vec<u8>>,
    pending: VecDeque<u8>,
    decoder: Decoder,
}

impl Original {
    /// Returns `table` again, as a reader that leaves a copy of all that is read from it.
    pub fn of<'a>(table: Bytes<'a>, encoding: &'static Encoding) -> (Bytes<'a>, Original) {
        let (copies, chunks) = channel();
        let decoder = encoding.new_decoder_without_bom_handling();
        (Box::new(Tee { table, copies }), Original { chunks, pending: VecDeque::new(), decoder })
    }

    /// Moves the bytes that `text` came from to `out`. It must be the next of the decoded text.
    pub fn take(&mut self, text: &[u8], out: &mut Vec<u8>) {
        self.chunks.try_iter().for_each(|chunk| self.pending.extend(chunk));
        let encoding = self.decoder.encoding();
        if encoding.is_ascii_compatible() && text.is_ascii() {
            out.extend(self.pending.drain(..text.len()));
            return;
        }
        let mut decoded = 0;
        while decoded < text.len() && !self.pending.is_empty() {
            decoded += self.take_byte(out);
        }
        // What is put in after this text is encoded from ASCII on, so the escape goes before it.
        if encoding == ISO_2022_JP && self.pending.iter().take(2).eq(LEAVE_KANJI) {
            for _ in 0..=LEAVE_KANJI.len() {
                self.take_byte(out);
            }
        }
    }

    /// Returns the length in UTF-8 of what the byte completes.
    fn take_byte(&mut self, out: &mut Vec<u8>) -> usize {
        let Some(byte) = self.pending.pop_front() else { return 0 };
        out.push(byte);
        let (_, _, written, _) = self.decoder.decode_to_utf8(&[byte], &mut [0; 16], false);
        written
    }
}

struct Tee<'a> {
    table: Bytes<'a>,
    copies: Sender<Vec<u8>>,
}

impl Read for Tee<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let count = self.table.read(out)?;
        self.copies.send(out[..count].to_vec()).map_err(io::Error::other)?;
        Ok(count)
    }
}
