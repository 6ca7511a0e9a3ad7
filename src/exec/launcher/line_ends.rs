//! Undoing the text mode of Windows, in which C, Python and Java write each LF as CRLF.
//!
//! The same program must make the same inputs and answers as on a judge.

use std::io::{self, BufRead, Write};

use crate::store::blob::{Blob, Spool};

/// `output` with LF for each CRLF, unless a bare LF or a control character shows that it was
/// written as bytes. The result is always a copy.
pub fn without_text_mode(output: &Blob) -> io::Result<Blob> {
    let is_binary = |byte: &u8| matches!(byte, 0..=8 | 0x0e..=0x1a | 0x1c..=0x1f);
    let (mut lines, mut line, mut text) = (output.reader(), Vec::new(), Spool::default());
    while lines.read_until(b'\n', &mut line)? > 0 {
        let is_bare = line.ends_with(b"\n") && !line.ends_with(b"\r\n");
        if is_bare || line.iter().any(is_binary) {
            return Blob::read_from(output.reader());
        }
        if line.ends_with(b"\r\n") {
            line.remove(line.len() - 2);
        }
        text.write_all(&line)?;
        line.clear();
    }
    Ok(text.finish())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_text_mode_could_have_written_is_changed() {
        let undone = |output: &str| without_text_mode(&output.into()).unwrap().head(99).unwrap();
        assert_eq!(undone("1\r\n\r\n2\r\r\n3\r"), b"1\n\n2\r\n3\r");
        for bytes in ["1\r\n2\n", "\r\n\0", ""] {
            assert_eq!(undone(bytes), bytes.as_bytes());
        }
    }
}
