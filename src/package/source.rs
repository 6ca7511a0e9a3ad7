//! The files of a package, wherever they are kept.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use super::archive;
use crate::store::blob::Blob;
use crate::support::path::Shown;
use crate::text::clean::Bytes;

/// Whether an argument can be read only once: standard input, a pipe or a device.
pub fn is_stream(path: &Path) -> bool {
    path.as_os_str() == "-" || path.metadata().is_ok_and(|own| !own.is_dir() && !own.is_file())
}

/// A file to read, wherever it is kept.
#[derive(Clone)]
pub struct Source {
    /// As reached from the argument: `data.zip/tests/1.in` inside an archive.
    pub path: PathBuf,
    pub access: Access,
}

#[derive(Clone)]
pub enum Access {
    Stdin,
    File,
    Link,
    Zipped(Box<archive::Entry>),
    /// An expected output that is yet to be written.
    Missing,
    /// Something that must not or cannot be opened, and why.
    Refused(Box<str>),
    /// A file that a package leaves out, since it is empty.
    Empty,
    /// What the package's own programs have made for this place.
    Made(Box<Made>),
    /// Why they have made nothing that is fit for it.
    Unmade(Box<str>),
}

#[derive(Clone)]
pub struct Made {
    pub contents: Blob,
    /// How it differs from the package's own file. `None` if that is missing.
    pub difference: Option<String>,
}

impl Source {
    #[inline(always)]
    pub fn name(&self) -> Cow<'_, str> {
        self.path.shown()
    }

    pub fn open(&self) -> io::Result<Bytes<'_>> {
        match &self.access {
            Access::Stdin => Ok(Box::new(io::stdin())),
            Access::File => Ok(Box::new(RegularFile::open(&self.path)?)),
            Access::Link => Ok(Box::new(File::open(&self.path)?)),
            Access::Zipped(entry) => entry.open(),
            Access::Missing => Err(io::ErrorKind::NotFound.into()),
            Access::Refused(reason) | Access::Unmade(reason) => Err(io::Error::other(&**reason)),
            Access::Empty => Ok(Box::new(io::empty())),
            Access::Made(made) => Ok(Box::new(made.contents.unbuffered())),
        }
    }

    /// A plain file of more than `most_in_memory` bytes is left where it is.
    pub fn load(&self, most_in_memory: u64) -> io::Result<Blob> {
        match &self.access {
            Access::File | Access::Link => Blob::of_path(&self.path, most_in_memory),
            Access::Made(made) => Ok(made.contents.clone()),
            _ => Blob::read_from(self.open()?),
        }
    }

    /// The size in bytes, if it can be known beforehand.
    pub fn size(&self) -> Option<u64> {
        match &self.access {
            Access::Stdin => None,
            Access::Zipped(entry) => Some(entry.size()),
            Access::Made(made) => Some(made.contents.len()),
            _ => Some(self.path.metadata().map_or(0, |metadata| metadata.len())),
        }
    }

    /// The zip that it is in.
    pub fn archive(&self) -> Option<&Path> {
        if let Access::Zipped(entry) = &self.access { Some(entry.archive_path()) } else { None }
    }

    /// Why it could not be made.
    pub fn fault(&self) -> Option<&str> {
        if let Access::Unmade(cause) = &self.access { Some(cause) } else { None }
    }

    pub fn is_missing(&self) -> bool {
        match self.access {
            Access::Link => matches!(self.path.try_exists(), Ok(false)),
            ref access => matches!(access, Access::Missing),
        }
    }
}

/// Saves the second read of a tiny file, which would only find its end.
struct RegularFile {
    file: File,
    is_started: bool,
    is_ended: bool,
}

impl RegularFile {
    fn open(path: &Path) -> io::Result<RegularFile> {
        Ok(RegularFile { file: File::open(path)?, is_started: false, is_ended: false })
    }
}

impl Read for RegularFile {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        const PAGE: usize = 4096;
        if self.is_ended {
            return Ok(0);
        }
        let count = self.file.read(out)?;
        // A signal or a network may cut a read short, but not within the file's first page.
        self.is_ended = !self.is_started && count < out.len().min(PAGE);
        self.is_started = true;
        Ok(count)
    }
}

/// A judge-format file or a table.
pub struct Input {
    pub source: Source,
    pub format: Format,
    /// How many of the path's components came from the argument, not from the search.
    pub(super) given: usize,
}

pub enum Format {
    /// `expected` is `None` where no name can be given to it, or none was asked for.
    Judge {
        expected: Option<Source>,
    },
    /// A judge-format file with its expected output first, and then its other answer files.
    /// This is rare, and as a variant of its own it makes no other input larger.
    JudgeWithAnswers(Box<[Source]>),
    Table,
}

impl Input {
    /// The path below the argument that led here, which is the same wherever the data is kept.
    pub fn relative_path(&self) -> &Path {
        below(&self.source.path, self.given)
    }

    /// The same for its expected output, without any part that leads out of a folder.
    pub fn relative_expected_path(&self) -> Option<PathBuf> {
        let parts = below(&self.expected()?.path, self.given).components();
        Some(parts.filter(|part| matches!(part, Component::Normal(_))).collect())
    }

    pub fn expected(&self) -> Option<&Source> {
        match &self.format {
            Format::Judge { expected } => expected.as_ref(),
            Format::JudgeWithAnswers(answers) => answers.first(),
            Format::Table => None,
        }
    }

    pub fn expected_mut(&mut self) -> Option<&mut Source> {
        if let Format::Judge { expected } = &mut self.format { expected.as_mut() } else { None }
    }

    /// The answer files that exist besides [`Input::expected`], such as `1.out` beside `1.ans`.
    pub fn other_answers(&self) -> &[Source] {
        match &self.format {
            Format::JudgeWithAnswers(answers) => &answers[1..],
            _ => &[],
        }
    }

    /// The input and all its answer files.
    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        [&self.source].into_iter().chain(self.expected()).chain(self.other_answers())
    }

    pub fn is_table(&self) -> bool {
        matches!(self.format, Format::Table)
    }
}

/// `path` without its first `skipped` components.
fn below(path: &Path, skipped: usize) -> &Path {
    let mut components = path.components();
    components.by_ref().take(skipped).for_each(drop);
    components.as_path()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_of_any_size_is_read_whole_in_steps_of_any_size() {
        let folder = tempfile::tempdir().unwrap();
        let source = Source { path: folder.path().join("1.in"), access: Access::File };
        for size in [0, 1, 3, 4095, 4096, 4097, 8192, 20_000] {
            std::fs::write(&source.path, vec![b'7'; size]).unwrap();
            for step in [1, 3, 4096, 8192] {
                let reader = io::BufReader::with_capacity(step, source.open().unwrap());
                assert_eq!(reader.bytes().count(), size, "in steps of {step}");
            }
        }
    }

    #[test]
    fn an_input_is_no_larger_than_two_sources_and_a_number() {
        assert_eq!(size_of::<Input>(), 2 * size_of::<Source>() + size_of::<usize>());
    }
}
