//! dpbatch's side of the launchers.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::PathBuf;
use std::process::{ChildStdin, ChildStdout, Command, Stdio};
use std::sync::{Arc, Mutex, PoisonError, RwLock};

use super::launcher::{self, Reply, Request, STDOUT, fresh_file};
use super::program::scratch_folder;
use super::{End, Limits, Program, Usage, platform};
use crate::store::spool::Spool;
use crate::support::interrupt::Cleanup;

const WORK_FOLDER: &str = "work";

pub struct Finished {
    pub end: End,
    pub usage: Usage,
    /// The end of standard error.
    pub errors: String,
    /// `None` if the program was killed, or did not make the file that it should have.
    pub output: Option<Spool>,
}

/// Runs programs side by side.
pub struct Runner {
    idle: Mutex<Vec<Station>>,
    /// Shared by ordinary runs, and held outright by one that must run alone.
    machine: RwLock<()>,
}

impl Runner {
    /// There is one for the process, as there is one machine to have to oneself.
    pub fn shared() -> &'static Runner {
        static SHARED: Runner = Runner { idle: Mutex::new(Vec::new()), machine: RwLock::new(()) };
        &SHARED
    }

    /// Lends `work` a station of its own.
    pub fn with_station<R>(
        &self,
        work: impl FnOnce(&mut Station) -> io::Result<R>,
    ) -> io::Result<R> {
        let _shared = self.machine.read();
        self.lend(work)
    }

    /// Runs `program` on `input`. With `file_io`, it gets a folder with `NAME.in` and writes `NAME.out`.
    /// If `crowded`, a narrow miss of the time limit is tried again with the machine to itself.
    pub fn solve(
        &self,
        program: &Program,
        input: &Spool,
        file_io: Option<&str>,
        limits: &Limits,
        crowded: bool,
    ) -> io::Result<Finished> {
        let attempt = |station: &mut Station| station.solve(program, input, file_io, limits);
        let first = self.with_station(attempt)?;
        let Usage { cpu_ns, wall_ns, .. } = first.usage;
        let narrow = match first.end {
            End::OverCpu => u128::from(cpu_ns) < limits.cpu_cutoff().as_nanos(),
            // Busy, not asleep, and so kept from the CPU by the other runs.
            End::OverWall => cpu_ns > wall_ns / 50,
            _ => false,
        };
        if !(narrow && crowded) {
            return Ok(first);
        }
        let _alone = self.machine.write();
        self.lend(attempt)
    }

    fn lend<R>(&self, work: impl FnOnce(&mut Station) -> io::Result<R>) -> io::Result<R> {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let spare = idle().pop();
        let mut station = spare.map_or_else(Station::new, Ok)?;
        let result = work(&mut station)?;
        idle().push(station);
        Ok(result)
    }
}

/// A launcher and its scratch folder.
pub struct Station {
    requests: Arc<Mutex<Option<ChildStdin>>>,
    replies: BufReader<ChildStdout>,
    folder: PathBuf,
    _launcher: Cleanup,
    _folder: Cleanup,
}

impl Station {
    fn new() -> io::Result<Station> {
        let (folder, _folder) = scratch_folder()?;
        let ((requests, replies), _launcher) = Cleanup::guard(|| {
            let mut command = Command::new(std::env::current_exe()?);
            command
                .arg(launcher::ARGUMENT)
                .arg(&folder)
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .stderr(Stdio::null());
            let mut child = platform::apart(&mut command).spawn()?;
            let requests = Arc::new(Mutex::new(child.stdin.take()));
            let pipes = (requests.clone(), BufReader::new(child.stdout.take().expect("piped")));
            io::Result::Ok((pipes, move || {
                // The end of its input tells the launcher to end the program, and then itself.
                requests.lock().unwrap_or_else(PoisonError::into_inner).take();
                let _ = child.wait();
            }))
        })?;
        Ok(Station { requests, replies, folder, _launcher, _folder })
    }

    /// Saves `contents` as the file `name`, and returns its path.
    pub fn put(&self, name: &str, mut contents: impl Read) -> io::Result<PathBuf> {
        let path = self.folder.join(name);
        io::copy(&mut contents, &mut fresh_file(&path)?)?;
        Ok(path)
    }

    /// Makes an empty folder for a run, and returns its path.
    pub fn work_folder(&self) -> io::Result<PathBuf> {
        let path = self.folder.join(WORK_FOLDER);
        let _ = fs::remove_dir_all(&path);
        fs::create_dir(&path).map(|()| path)
    }

    /// Runs `program` with more `arguments`, on a file that was [`put`](Station::put) here.
    pub fn run(
        &mut self,
        program: &Program,
        arguments: &[PathBuf],
        stdin: &str,
        limits: &Limits,
    ) -> io::Result<Finished> {
        let words =
            program.words.iter().cloned().chain(arguments.iter().map(OsString::from)).collect();
        self.launch(
            program,
            &Request {
                words,
                folder: None,
                stdin: stdin.into(),
                output: STDOUT.into(),
                limits: *limits,
            },
        )
    }

    fn solve(
        &mut self,
        program: &Program,
        input: &Spool,
        file_io: Option<&str>,
        limits: &Limits,
    ) -> io::Result<Finished> {
        let Some(name) = file_io else {
            self.put("stdin", input.reader()?)?;
            return self.run(program, &[], "stdin", limits);
        };
        let [stdin, output] =
            ["in", "out"].map(|extension| format!("{WORK_FOLDER}/{name}.{extension}"));
        self.work_folder()?;
        self.put(&stdin, input.reader()?)?;
        let (words, folder) = (program.words_from_elsewhere(), Some(WORK_FOLDER.into()));
        self.launch(program, &Request { words, folder, stdin, output, limits: *limits })
    }

    fn launch(&mut self, program: &Program, request: &Request) -> io::Result<Finished> {
        let mut line = serde_json::to_string(request)? + "\n";
        if let Some(requests) = &mut *self.requests.lock().unwrap_or_else(PoisonError::into_inner) {
            requests.write_all(line.as_bytes())?;
        }
        line.clear();
        self.replies.read_line(&mut line)?;
        let reply: Result<Reply, String> =
            serde_json::from_str(&line).unwrap_or(Err("its launcher was killed".into()));
        let Reply { end, usage, errors } = reply.map_err(|cause| {
            io::Error::other(format!("cannot start {}: {cause}", program.command))
        })?;
        let path = self.folder.join(&request.output);
        let made = matches!(end, End::Exited(_)) && path.is_file();
        let output = made.then(|| Spool::filled_from(File::open(path)?)).transpose()?;
        Ok(Finished { end, usage, errors, output })
    }
}
