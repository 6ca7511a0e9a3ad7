//! Bytes kept for later: in memory while they are few, in a file beyond that.
//!
//! tempfile's `SpooledTempFile` has one cursor, and here several threads read one input at once.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::digest::{self, Digest};
use super::scratch::{self, ScratchFolder, SharedFolder};
use super::stamp::Stamp;
use crate::support::path::Shown;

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
        Blob::new(Storage::Spool(self))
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
#[derive(Clone)]
pub struct Blob(Arc<Contents>);

struct Contents {
    place: Storage,
    digest: OnceLock<Digest>,
}

enum Storage {
    Spool(Spool),
    /// A file of the cache, held open since it may be evicted.
    Cached {
        file: File,
        path: PathBuf,
        length: u64,
    },
    /// A file that is opened for each reading, which fails if it no longer has its stamp.
    Named {
        path: PathBuf,
        stamp: Stamp,
        _folder: Option<Arc<ScratchFolder>>,
    },
}

impl Blob {
    fn new(place: Storage) -> Blob {
        Blob(Arc::new(Contents { place, digest: OnceLock::new() }))
    }

    pub fn read_from(mut bytes: impl Read) -> io::Result<Blob> {
        let mut spool = Spool::default();
        io::copy(&mut bytes, &mut spool)?;
        Ok(spool.finish())
    }

    /// The first `length` bytes of `file`, which nothing else may change.
    pub fn of_file(file: File, length: u64) -> Blob {
        Spool { file: Some(file), spilled: length, recent: Vec::new() }.finish()
    }

    /// One of the user's files. It stays where it is if it has more than `most_in_memory` bytes.
    pub fn of_path(path: &Path, most_in_memory: u64) -> io::Result<Blob> {
        let (file, mut head) = (File::open(path)?, Vec::with_capacity(256));
        if (&file).take(most_in_memory + 1).read_to_end(&mut head)? as u64 <= most_in_memory {
            return Ok(head.into());
        }
        let metadata = file.metadata()?;
        if !metadata.is_file() {
            return Blob::read_from(head.chain(file));
        }
        Ok(Blob::new(Storage::Named {
            path: path.into(),
            stamp: Stamp::of(&metadata),
            _folder: None,
        }))
    }

    /// `known` is its digest, if that has been checked.
    pub(super) fn cached(file: File, path: PathBuf, known: Option<Digest>) -> io::Result<Blob> {
        let place = Storage::Cached { length: file.metadata()?.len(), file, path };
        Ok(Blob(Arc::new(Contents { place, digest: known.map(Into::into).unwrap_or_default() })))
    }

    /// The same bytes, holding neither an open file nor more than `most_in_memory` of memory.
    pub fn set_aside(self, most_in_memory: u64, folder: &SharedFolder) -> io::Result<Blob> {
        match &self.0.place {
            Storage::Named { .. } => return Ok(self),
            Storage::Spool(Spool { file: None, .. }) if self.len() <= most_in_memory => {
                return Ok(self);
            }
            _ => {}
        }
        let folder = folder.get()?;
        let write = || {
            let (mut file, path) = tempfile::NamedTempFile::new_in(folder.path())?.keep()?;
            self.write_to(&mut file)?;
            // Windows settles the time of a file when it is closed.
            drop(file);
            io::Result::Ok((Stamp::of(&path.metadata()?), path))
        };
        let (stamp, path) = write().map_err(scratch::failure)?;
        let place = Storage::Named { path, stamp, _folder: Some(folder) };
        Ok(Blob(Arc::new(Contents { place, digest: self.0.digest.clone() })))
    }

    pub fn len(&self) -> u64 {
        match &self.0.place {
            Storage::Spool(spool) => spool.spilled + spool.recent.len() as u64,
            Storage::Cached { length, .. } => *length,
            Storage::Named { stamp, .. } => stamp.length,
        }
    }

    /// Roughly the memory held, with an open file counting as much as a full buffer.
    pub fn weight(&self) -> usize {
        match &self.0.place {
            Storage::Named { .. } => 0,
            _ => self.in_memory().map_or(MEMORY_LIMIT, <[u8]>::len),
        }
    }

    fn in_memory(&self) -> Option<&[u8]> {
        match &self.0.place {
            Storage::Spool(Spool { file: None, recent, .. }) => Some(recent),
            _ => None,
        }
    }

    /// It is worked out once.
    pub fn digest(&self) -> io::Result<Digest> {
        if let Some(known) = self.0.digest.get() {
            return Ok(*known);
        }
        let digest = match self.in_memory() {
            Some(bytes) => digest::of_bytes(bytes)?,
            None => digest::of_bytes(self.reader())?,
        };
        Ok(*self.0.digest.get_or_init(|| digest))
    }

    pub fn reader(&self) -> BufReader<impl Read + Send + use<>> {
        BufReader::with_capacity(self.len().min(CHUNK as u64) as usize, self.unbuffered())
    }

    pub fn part(&self, range: Range<u64>) -> BufReader<impl Read + Send + use<>> {
        let length = range.end - range.start;
        let cursor = Cursor { blob: self.clone(), position: range.start, opened: None };
        BufReader::with_capacity(length.min(CHUNK as u64) as usize, cursor.take(length))
    }

    /// For reading only its start.
    pub fn unbuffered(&self) -> impl Read + Send + use<> {
        Cursor { blob: self.clone(), position: 0, opened: None }
    }

    /// At most the first `most` bytes.
    pub fn head(&self, most: u64) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(self.len().min(most) as usize);
        self.unbuffered().take(most).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    pub fn write_to(&self, out: &mut (impl Write + ?Sized)) -> io::Result<()> {
        match self.in_memory() {
            Some(bytes) => out.write_all(bytes),
            None => io::copy(&mut self.reader(), out).map(drop),
        }
    }

    /// Puts it at `path` for reading only, as it may be one file with the cache's.
    pub fn share_as(&self, path: &Path) -> io::Result<()> {
        match &self.0.place {
            Storage::Cached { path: own, .. } if fs::hard_link(own, path).is_ok() => Ok(()),
            _ => self.write_to(&mut File::create(path)?),
        }
    }

    pub fn has_same_bytes(&self, other: &Blob) -> io::Result<bool> {
        if let (Some(ours), Some(theirs)) = (self.0.digest.get(), other.0.digest.get()) {
            return Ok(ours == theirs);
        }
        Ok(self.len() == other.len() && same_bytes(self.reader(), other.reader())?)
    }
}

impl Default for Blob {
    fn default() -> Blob {
        Spool::default().finish()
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
    opened: Option<File>,
}

impl Read for Cursor {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let position = self.position;
        let count = match &self.blob.0.place {
            Storage::Spool(Spool { file: Some(file), spilled, .. }) if position < *spilled => {
                read_at(file, position..*spilled, out)?
            }
            Storage::Spool(Spool { spilled, recent, .. }) => {
                (&recent[(position - spilled) as usize..]).read(out)?
            }
            Storage::Cached { file, length, .. } => read_at(file, position..*length, out)?,
            Storage::Named { path, stamp, .. } => {
                let changed = || io::Error::other(Changed(path.clone()));
                let file = match &mut self.opened {
                    Some(file) => file,
                    none => none.insert(File::open(path).map_err(|_| changed())?),
                };
                let count = read_at(file, position..stamp.length, out)?;
                if Stamp::of(&file.metadata()?) != *stamp {
                    return Err(changed());
                }
                count
            }
        };
        self.position += count as u64;
        Ok(count)
    }
}

fn read_at(file: &File, left: Range<u64>, out: &mut [u8]) -> io::Result<usize> {
    #[cfg(unix)]
    let read = std::os::unix::fs::FileExt::read_at;
    #[cfg(windows)]
    let read = std::os::windows::fs::FileExt::seek_read;
    let wanted = (left.end - left.start).min(out.len() as u64) as usize;
    read(file, &mut out[..wanted], left.start)
}

#[derive(Debug, thiserror::Error)]
#[error("{} was changed during the run", .0.shown())]
pub struct Changed(PathBuf);

impl Changed {
    pub fn caused(error: &io::Error) -> bool {
        error.get_ref().is_some_and(|cause| cause.is::<Changed>())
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
    fn a_file_that_is_saved_again_is_never_read_under_its_old_digest() {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, "first").unwrap();
        let blob = Blob::of_path(file.path(), 2).unwrap();
        assert_eq!(blob.digest().unwrap(), Blob::from("first").digest().unwrap());
        fs::write(&file, "second").unwrap();
        let error = blob.write_to(&mut io::sink()).unwrap_err();
        assert!(error.to_string().ends_with("was changed during the run"), "{error}");
    }

    #[test]
    fn a_prefix_is_not_the_same_bytes() {
        let same = |one: &str, other: &str| same_bytes(one.as_bytes(), other.as_bytes()).unwrap();
        assert!(same("", "") && same("ab", "ab"));
        assert!(!same("ab", "a") && !same("a", "ab") && !same("ab", "ac"));
    }
}
