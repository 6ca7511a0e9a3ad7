//! Bytes kept for later: in memory while they are few, in a temporary file beyond that.
//!
//! tempfile's `SpooledTempFile` has one cursor, and here several threads read one input at once.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::sync::Arc;

use super::scratch;

const MEMORY_LIMIT: usize = 4 << 20;
const CHUNK: usize = 64 << 10;

/// A [`Blob`] that is still being written.
#[derive(Default)]
pub struct Spool {
    /// The first `spilled` bytes.
    file: Option<File>,
    spilled: u64,
    recent: Vec<u8>,
}

impl Spool {
    pub fn finish(self) -> Blob {
        Blob(Arc::new(self))
    }

    fn spill(&mut self) -> io::Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            none => none.insert(tempfile::tempfile()?),
        };
        file.write_all(&self.recent)?;
        self.spilled += self.recent.len() as u64;
        self.recent.clear();
        Ok(())
    }
}

impl Write for Spool {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.recent.len() + bytes.len() > MEMORY_LIMIT {
            self.spill().map_err(scratch::failure)?;
        }
        self.recent.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Bytes that no longer change. A clone shares them.
#[derive(Clone, Default)]
pub struct Blob(Arc<Spool>);

impl Blob {
    pub fn read_from(mut bytes: impl Read) -> io::Result<Blob> {
        let mut spool = Spool::default();
        io::copy(&mut bytes, &mut spool)?;
        Ok(spool.finish())
    }

    /// The first `length` bytes of `file`, which nothing else may change.
    pub fn of_file(file: File, length: u64) -> Blob {
        Spool { file: Some(file), spilled: length, recent: Vec::new() }.finish()
    }

    pub fn len(&self) -> u64 {
        self.0.spilled + self.0.recent.len() as u64
    }

    /// Roughly the memory held, with an open file counting as much as a full buffer.
    pub fn weight(&self) -> usize {
        if self.0.file.is_some() { MEMORY_LIMIT } else { self.0.recent.len() }
    }

    pub fn reader(&self) -> BufReader<impl Read + Send + use<>> {
        let capacity = self.len().min(CHUNK as u64) as usize;
        BufReader::with_capacity(capacity, Cursor { blob: self.clone(), position: 0 })
    }

    /// At most the first `most` bytes.
    pub fn head(&self, most: u64) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.reader().take(most).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    pub fn write_to(&self, out: &mut (impl Write + ?Sized)) -> io::Result<()> {
        io::copy(&mut self.reader(), out).map(drop)
    }

    pub fn has_same_bytes(&self, other: &Blob) -> io::Result<bool> {
        Ok(self.len() == other.len() && same_bytes(self.reader(), other.reader())?)
    }
}

impl From<Vec<u8>> for Blob {
    fn from(bytes: Vec<u8>) -> Blob {
        Spool { recent: bytes, ..Spool::default() }.finish()
    }
}

impl From<&str> for Blob {
    fn from(text: &str) -> Blob {
        text.as_bytes().to_vec().into()
    }
}

struct Cursor {
    blob: Blob,
    position: u64,
}

impl Read for Cursor {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let Spool { file, spilled, recent } = &*self.blob.0;
        let count = match file {
            Some(file) if self.position < *spilled => {
                let wanted = (spilled - self.position).min(out.len() as u64) as usize;
                #[cfg(unix)]
                let read = std::os::unix::fs::FileExt::read_at;
                #[cfg(windows)]
                let read = std::os::windows::fs::FileExt::seek_read;
                read(file, &mut out[..wanted], self.position)?
            }
            _ => (&recent[(self.position - spilled) as usize..]).read(out)?,
        };
        self.position += count as u64;
        Ok(count)
    }
}

pub fn same_bytes(mut one: impl BufRead, mut other: impl BufRead) -> io::Result<bool> {
    loop {
        let (ours, theirs) = (one.fill_buf()?, other.fill_buf()?);
        let length = ours.len().min(theirs.len());
        if length == 0 || ours[..length] != theirs[..length] {
            return Ok(ours.is_empty() && theirs.is_empty());
        }
        one.consume(length);
        other.consume(length);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_readers_at_once_each_get_what_went_in_after_spilling() {
        let bytes: Vec<u8> = (0..MEMORY_LIMIT * 5 / 2).map(|i| (i % 251) as u8).collect();
        let mut spool = Spool::default();
        bytes.chunks(10_000).for_each(|chunk| spool.write_all(chunk).unwrap());
        assert!(spool.file.is_some());
        let blob = spool.finish();
        assert!(blob.has_same_bytes(&blob).unwrap());
        assert!(blob.head(u64::MAX).unwrap() == bytes);
    }

    #[test]
    fn a_prefix_is_not_the_same_bytes() {
        let same = |one: &str, other: &str| same_bytes(one.as_bytes(), other.as_bytes()).unwrap();
        assert!(same("", "") && same("ab", "ab"));
        assert!(!same("ab", "a") && !same("a", "ab") && !same("ab", "ac"));
    }
}
