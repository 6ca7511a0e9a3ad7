//! Bytes kept for later: in memory while they are few, in a temporary file beyond that.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};

const MEMORY_LIMIT: usize = 4 << 20;

/// Written first, then read any number of times.
#[derive(Default)]
pub struct Spool {
    spilled: Option<File>,
    recent: Vec<u8>,
    length: u64,
}

impl Spool {
    pub fn filled_from(mut bytes: impl Read) -> io::Result<Spool> {
        let mut spool = Spool::default();
        io::copy(&mut bytes, &mut spool)?;
        Ok(spool)
    }

    /// Reads from the start. Only one reader may be in use at a time.
    pub fn reader(&self) -> io::Result<Box<dyn BufRead + Send + '_>> {
        let Some(mut file) = self.spilled.as_ref() else {
            return Ok(Box::new(&self.recent[..]));
        };
        file.rewind()?;
        Ok(Box::new(BufReader::with_capacity(1 << 16, file).chain(&self.recent[..])))
    }

    pub fn into_reader(self) -> io::Result<Box<dyn Read + Send>> {
        let recent = io::Cursor::new(self.recent);
        let Some(mut file) = self.spilled else { return Ok(Box::new(recent)) };
        file.rewind()?;
        Ok(Box::new(file.chain(recent)))
    }

    pub fn len(&self) -> u64 {
        self.length
    }

    /// Roughly the memory held, with an open file counting as much.
    pub fn weight(&self) -> usize {
        if self.spilled.is_some() { MEMORY_LIMIT } else { self.recent.len() }
    }

    fn spill(&mut self) -> io::Result<()> {
        let file = match &mut self.spilled {
            Some(file) => file,
            none => none.insert(tempfile::tempfile()?),
        };
        file.seek(SeekFrom::End(0))?;
        file.write_all(&self.recent)?;
        self.recent.clear();
        Ok(())
    }
}

impl Write for Spool {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.recent.len() + bytes.len() > MEMORY_LIMIT {
            self.spill().map_err(|error| {
                let folder = std::env::temp_dir();
                let message = format!("cannot keep results in {}: {error}", folder.display());
                io::Error::new(error.kind(), message)
            })?;
        }
        self.length += bytes.len() as u64;
        self.recent.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gives_back_what_went_in_after_spilling_and_more_than_once() {
        let bytes: Vec<u8> = (0..MEMORY_LIMIT * 5 / 2).map(|i| (i % 251) as u8).collect();
        let mut spool = Spool::default();
        bytes.chunks(10_000).for_each(|chunk| spool.write_all(chunk).unwrap());
        assert!(spool.spilled.is_some());
        for _ in 0..2 {
            let mut read = Vec::new();
            spool.reader().unwrap().read_to_end(&mut read).unwrap();
            assert!(read == bytes);
        }
    }
}
