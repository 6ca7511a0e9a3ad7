//! The scratch space of one launcher: what a run is given, and what it leaves.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::folder::PrivateFolder;
use super::protocol::{Ended, Failure, Reply, Request, STDOUT};
use crate::exec::{End, Execution, Finished, Word};
use crate::store::blob::Blob;
use crate::store::scratch::{self, ScratchFolder};

/// An output up to this long is copied to memory. A longer one stays in its file.
const COPIED_BYTES: u64 = 1 << 20;

pub struct Workspace {
    folder: PrivateFolder,
    scratch: ScratchFolder,
}

impl Workspace {
    pub fn new() -> io::Result<Workspace> {
        let scratch = ScratchFolder::new()?;
        let folder = PrivateFolder::create(scratch.path(), 1).map_err(scratch::failure)?;
        Ok(Workspace { folder, scratch })
    }

    pub fn path(&self) -> &Path {
        self.scratch.path()
    }

    pub fn prepare(&self, execution: &Execution) -> io::Result<Request> {
        self.folder.fill(execution).map_err(scratch::failure)?;
        let private = |name: &String| self.folder.path.join(name).into_os_string();
        let word = |word: &Word| match word {
            Word::Literal(text) => text.clone(),
            Word::Private(name) => private(name),
        };
        Ok(Request {
            words: execution.words.iter().map(word).collect(),
            folder: execution.workdir.as_ref().unwrap_or(&self.folder.path).into(),
            stdin: Some(self.save_stdin(&execution.stdin).map_err(scratch::failure)?.into()),
            outputs: execution.collect.iter().map(private).collect(),
            limits: execution.limits,
        })
    }

    /// A file and not a pipe, as on a judge, since programs seek in their input and map it.
    fn save_stdin(&self, stdin: &Blob) -> io::Result<PathBuf> {
        // ext4 flushes a file that was cut to nothing, so an empty input has a file of its own.
        let path = self.path().join(if stdin.len() == 0 { "empty" } else { "stdin" });
        let mut file = File::options().write(true).create(true).truncate(false).open(&path)?;
        stdin.write_to(&mut file)?;
        file.set_len(stdin.len())?;
        Ok(path)
    }

    pub fn conclude(&mut self, execution: &Execution, reply: Reply) -> io::Result<Finished> {
        let name = &execution.name;
        match reply {
            Ok(ended) => self.gather(execution, ended).map_err(scratch::failure),
            Err(Failure::Scratch(cause)) => Err(scratch::failure(cause)),
            Err(Failure::CannotStart(cause)) => {
                Err(io::Error::other(format!("cannot start {name}: {cause}")))
            }
            Err(Failure::Stopped) => {
                Err(io::Error::other(format!("the process that was running {name} was killed")))
            }
        }
    }

    fn gather(&mut self, execution: &Execution, ended: Ended) -> io::Result<Finished> {
        let Ended { end, usage, stdout_length, mut stderr, .. } = ended;
        if let Some((copy, shown)) = &execution.shown_sources {
            stderr = stderr.replace(&*copy.to_string_lossy(), &shown.to_string_lossy());
        }
        let mut collected = Vec::new();
        if matches!(end, End::Exited(_)) {
            for name in execution.collect.iter().flat_map(|name| self.folder.files_named(name)) {
                collected.extend(self.folder.collect(&name)?.map(|blob| (name, blob)));
            }
        }
        let (stdout, made) = (self.take_stdout(stdout_length)?, self.folder.reset(execution)?);
        Ok(Finished { end, usage, stdout, stderr, collected, made })
    }

    fn take_stdout(&self, length: u64) -> io::Result<Blob> {
        let path = self.path().join(STDOUT);
        let file = File::open(&path)?;
        if length <= COPIED_BYTES {
            return Blob::read_from(file.take(length));
        }
        fs::remove_file(&path)?;
        Ok(Blob::of_file(file, length))
    }
}
