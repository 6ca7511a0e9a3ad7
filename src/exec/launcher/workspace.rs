//! The scratch space of one launcher: what a run is given, and what it leaves.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Seek};
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::time::Duration;

use super::folder::{COPIED_BYTES, PrivateFolder};
use super::line_ends::without_text_mode;
use super::protocol::{Ended, Failure, Reply, Request, STDOUT, Stdout};
use crate::exec::confinement::SPARE_BYTES;
use crate::exec::platform::Cage;
use crate::exec::{Confinement, End, Execution, Finished};
use crate::store::blob::{Blob, Changed};
use crate::store::scratch::{self, ScratchFolder};
use crate::support::interrupt;

const STDIN: &str = "stdin";
/// ext4 flushes a file that was cut to nothing, so an empty input has a file of its own.
const NO_STDIN: &str = "empty";
/// A scheduler signals the processes of a job one by one, so dpbatch may be the last to hear.
const SIGNAL_DELAY: Duration = Duration::from_millis(250);

pub struct Workspace {
    /// Writing over the last input is much cheaper than making a new file. `None` on Windows,
    /// where an open file could keep the folder from being removed.
    stdin: Option<File>,
    folder: PrivateFolder,
    scratch: ScratchFolder,
}

impl Workspace {
    pub fn new() -> io::Result<Workspace> {
        let scratch = ScratchFolder::new()?;
        let folder = PrivateFolder::create(scratch.path(), 1).map_err(scratch::failure)?;
        let create = |name| File::create_new(scratch.path().join(name)).map_err(scratch::failure);
        let stdin = create(NO_STDIN).and(create(STDIN))?;
        Ok(Workspace { stdin: cfg!(unix).then_some(stdin), folder, scratch })
    }

    pub fn path(&self) -> &Path {
        self.scratch.path()
    }

    pub fn prepare(&mut self, execution: &Execution) -> io::Result<Request> {
        self.folder.fill(execution).map_err(blamed)?;
        let stdin = self.save_stdin(&execution.stdin).map_err(blamed)?;
        let private = &self.folder.path;
        let words = execution.words.iter().map(|word| word.resolve(private));
        let outputs = execution.collect.iter().filter(|name| !name.ends_with('/'));
        Ok(Request {
            words: words.chain(execution.speedup_arguments.iter().cloned()).collect(),
            variables: execution.variables.clone(),
            folder: execution.workdir.as_ref().unwrap_or(private).into(),
            cage: execution.confinement.as_ref().map(|own| self.cage(own, execution, &stdin)),
            stdin: Some(stdin.into()),
            outputs: outputs.map(|name| private.join(name).into()).collect(),
            limits: execution.limits,
        })
    }

    /// A program may open its input again, as `/dev/stdin`.
    fn cage(&self, confinement: &Confinement, execution: &Execution, stdin: &PathBuf) -> Cage {
        let readable = confinement.readable.iter().chain(&execution.own_folder).chain([stdin]);
        let own = ["HOME", "TMPDIR"].map(|name| (name.into(), self.folder.path.clone().into()));
        let given: u64 = execution.files.iter().map(|(_, contents)| contents.len()).sum();
        Cage {
            readable: readable.map(OsString::from).collect(),
            writable: self.folder.path.clone().into(),
            environment: confinement.environment.iter().cloned().chain(own).collect(),
            most_bytes: execution.limits.output.saturating_add(given + SPARE_BYTES),
        }
    }

    /// A file and not a pipe, as on a judge, since programs seek in their input and map it.
    fn save_stdin(&mut self, stdin: &Blob) -> io::Result<PathBuf> {
        if stdin.len() == 0 {
            return Ok(self.path().join(NO_STDIN));
        }
        let path = self.path().join(STDIN);
        let Some(file) = &mut self.stdin else {
            return stdin.write_to(&mut File::create(&path)?).map(|()| path);
        };
        file.rewind()?;
        stdin.write_to(file)?;
        if file.metadata()?.len() != stdin.len() {
            file.set_len(stdin.len())?;
        }
        Ok(path)
    }

    pub fn conclude(&mut self, execution: &Execution, reply: Reply) -> io::Result<Finished> {
        // A run that was cut off by the signal that stops dpbatch says nothing about the program.
        interrupt::check(if seems_signalled(&reply) { SIGNAL_DELAY } else { Duration::ZERO })?;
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
        let Ended { end, at, usage, stdout, mut stderr } = ended;
        // Scratch folders mean nothing to the user, and are others in each run.
        for folder in execution.own_folder.iter().chain([&self.folder.path]) {
            if !stderr.is_empty() {
                stderr = stderr.replace(&format!("{}{MAIN_SEPARATOR}", folder.display()), "");
            }
        }
        let mut collected = Vec::new();
        if matches!(end, End::Exited(_)) {
            for name in execution.collect.iter().flat_map(|name| self.folder.files_named(name)) {
                collected.extend(self.folder.collect(&name)?.map(|blob| (name, blob)));
            }
        }
        let mut stdout = self.take_stdout(stdout)?;
        // The copies also close the files, whose names Windows may not free while they are open.
        if cfg!(windows) {
            stderr = stderr.replace("\r\n", "\n");
            stdout = without_text_mode(&stdout)?;
            for (_, contents) in &mut collected {
                *contents = without_text_mode(contents)?;
            }
        }
        let made = self.folder.reset(execution)?;
        Ok(Finished { end, usage, stdout, stderr, collected, made, ended_at: at, is_reused: false })
    }

    fn take_stdout(&self, stdout: Stdout) -> io::Result<Blob> {
        let length = match stdout {
            Stdout::Short(bytes) => return Ok(bytes.into()),
            Stdout::InFile { length } => length,
        };
        let path = self.path().join(STDOUT);
        let blob = Blob::of_file(File::open(&path)?, length);
        fs::remove_file(&path)?;
        Ok(if length <= COPIED_BYTES { blob.head(length)?.into() } else { blob })
    }
}

/// Whether the program or its launcher ended as it would on a signal that stops a run.
fn seems_signalled(reply: &Reply) -> bool {
    match reply {
        Ok(Ended { end: End::Signalled(signal), .. }) => interrupt::is_stop_signal(*signal),
        // A shell or a JVM exits with 128 plus the signal.
        Ok(Ended { end: End::Exited(code @ 128..), .. }) => interrupt::is_stop_signal(code - 128),
        Ok(_) => false,
        Err(failure) => matches!(failure, Failure::Stopped),
    }
}

/// Copying fails for the scratch space, unless the file that is copied has changed.
fn blamed(error: io::Error) -> io::Error {
    if Changed::caused(&error) { error } else { scratch::failure(error) }
}
