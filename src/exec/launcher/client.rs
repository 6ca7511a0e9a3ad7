//! dpbatch's side of one launcher.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::PathBuf;
use std::process::{ChildStdin, ChildStdout, Command, Stdio};
use std::sync::{Arc, Mutex};

use super::folder::PrivateFolder;
use super::protocol::{ARGUMENT, Ended, Failure, Reply, Request, STDOUT};
use crate::exec::{End, Execution, Finished, Word, platform};
use crate::store::blob::Blob;
use crate::store::scratch::{self, ScratchFolder};
use crate::support::interrupt::Cleanup;
use crate::support::lock;

/// An output up to this long is copied to memory. A longer one stays in its file.
const COPIED_BYTES: u64 = 1 << 20;

/// The launcher's standard input.
#[derive(Clone)]
pub struct Requests(Arc<Mutex<Option<ChildStdin>>>);

impl Requests {
    /// Tells the launcher to end its program, and then itself.
    pub fn close(&self) {
        lock(&self.0).take();
    }
}

pub struct Launcher {
    requests: Requests,
    replies: BufReader<ChildStdout>,
    folder: PrivateFolder,
    // The process must end before its folder goes, and fields are dropped in order.
    _process: Cleanup,
    scratch: ScratchFolder,
}

impl Launcher {
    pub fn start() -> io::Result<Launcher> {
        let scratch = ScratchFolder::new()?;
        let folder = PrivateFolder::create(scratch.path(), 1).map_err(scratch::failure)?;
        let ((requests, replies), _process) = Cleanup::guard(|| {
            let mut command = Command::new(std::env::current_exe()?);
            command.arg(ARGUMENT).arg(scratch.path());
            // Each program has a folder of its own, and a stale PWD would name another.
            command.env_remove("PWD");
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
            let mut child = platform::apart(&mut command).spawn()?;
            let requests = Requests(Arc::new(Mutex::new(child.stdin.take())));
            let replies = BufReader::new(child.stdout.take().expect("it is piped"));
            io::Result::Ok(((requests.clone(), replies), move || {
                requests.close();
                let _ = child.wait();
            }))
        })?;
        Ok(Launcher { requests, replies, folder, _process, scratch })
    }

    pub fn requests(&self) -> Requests {
        self.requests.clone()
    }

    pub fn run(&mut self, execution: &Execution) -> io::Result<Finished> {
        let request = self.prepare(execution).map_err(scratch::failure)?;
        let name = &execution.name;
        match self.ask(&request) {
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

    fn prepare(&self, execution: &Execution) -> io::Result<Request> {
        self.folder.fill(execution)?;
        let private = |name: &String| self.folder.path.join(name).into_os_string();
        let word = |word: &Word| match word {
            Word::Literal(text) => text.clone(),
            Word::Private(name) => private(name),
        };
        Ok(Request {
            words: execution.words.iter().map(word).collect(),
            folder: execution.workdir.as_ref().unwrap_or(&self.folder.path).into(),
            stdin: self.save_stdin(&execution.stdin)?.into(),
            outputs: execution.collect.iter().map(private).collect(),
            limits: execution.limits,
        })
    }

    /// A file and not a pipe, as on a judge, since programs seek in their input and map it.
    fn save_stdin(&self, stdin: &Blob) -> io::Result<PathBuf> {
        // ext4 flushes a file that was cut to nothing, so an empty input has a file of its own.
        let path = self.scratch.path().join(if stdin.len() == 0 { "empty" } else { "stdin" });
        let mut file = File::options().write(true).create(true).truncate(false).open(&path)?;
        stdin.write_to(&mut file)?;
        file.set_len(stdin.len())?;
        Ok(path)
    }

    fn ask(&mut self, request: &Request) -> Reply {
        let mut exchange = || {
            let mut line = serde_json::to_string(request).ok()? + "\n";
            lock(&self.requests.0).as_mut()?.write_all(line.as_bytes()).ok()?;
            line.clear();
            self.replies.read_line(&mut line).ok()?;
            serde_json::from_str(&line).ok()
        };
        exchange().unwrap_or(Err(Failure::Stopped))
    }

    fn gather(&mut self, execution: &Execution, ended: Ended) -> io::Result<Finished> {
        let Ended { end, usage, stdout_length, stderr } = ended;
        let mut collected = Vec::new();
        if matches!(end, End::Exited(_)) {
            for name in &execution.collect {
                collected.extend(self.folder.collect(name)?.map(|blob| (name.clone(), blob)));
            }
        }
        let (stdout, made) = (self.take_stdout(stdout_length)?, self.folder.reset(execution)?);
        Ok(Finished { end, usage, stdout, stderr, collected, made })
    }

    fn take_stdout(&self, length: u64) -> io::Result<Blob> {
        let path = self.scratch.path().join(STDOUT);
        let file = File::open(&path)?;
        if length <= COPIED_BYTES {
            return Blob::read_from(file.take(length));
        }
        fs::remove_file(&path)?;
        Ok(Blob::of_file(file, length))
    }
}
