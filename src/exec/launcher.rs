//! The launcher: reads requests from standard input, one JSON line each, and answers each one.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::platform::{self, Tree};
use super::{End, Limits, Usage};
use crate::support::interrupt;

/// The first argument that makes dpbatch a launcher. The second is its scratch folder.
pub const ARGUMENT: &str = "--launcher";
pub const STDOUT: &str = "stdout";
const STDERR: &str = "stderr";
/// How often a running program is held against its limits.
const TICK: Duration = Duration::from_millis(5);
const KEPT_ERRORS: u64 = 600;

/// Paths are relative to the scratch folder.
#[derive(Serialize, Deserialize)]
pub struct Request {
    pub words: Vec<OsString>,
    pub folder: Option<String>,
    pub stdin: String,
    /// Where the program's output is, which is [`STDOUT`] unless it opens a file of its own.
    pub output: String,
    pub limits: Limits,
}

#[derive(Serialize, Deserialize)]
pub struct Reply {
    pub end: End,
    pub usage: Usage,
    /// The end of what the program wrote to standard error.
    pub errors: String,
}

/// Serves until standard input ends, and then removes the scratch folder.
pub fn serve(scratch: &Path) -> io::Result<()> {
    // A signal for every process called dpbatch must not leave the program running.
    let signalled = interrupt::raised_by_signals();
    platform::become_launcher();
    let served = io::stdin().lines().try_for_each(|line| {
        let reply = run(scratch, &serde_json::from_str(&line?)?, &signalled)
            .map_err(|error| error.to_string());
        io::stdout().write_all(format!("{}\n", serde_json::to_string(&reply)?).as_bytes())
    });
    let _ = fs::remove_dir_all(scratch);
    served
}

/// An empty file at `path`. Truncating an old one would make some file systems flush it.
pub fn fresh_file(path: &Path) -> io::Result<File> {
    let _ = fs::remove_file(path);
    File::options().read(true).append(true).create_new(true).open(path)
}

fn run(scratch: &Path, request: &Request, signalled: &AtomicBool) -> io::Result<Reply> {
    let (limits, mut errors) = (&request.limits, fresh_file(&scratch.join(STDERR))?);
    let mut command = Command::new(&request.words[0]);
    command.args(&request.words[1..]).stdin(File::open(scratch.join(&request.stdin))?);
    command.stdout(fresh_file(&scratch.join(STDOUT))?).stderr(errors.try_clone()?);
    if let Some(folder) = &request.folder {
        command.current_dir(scratch.join(folder));
    }
    let written = |name: &str| fs::metadata(scratch.join(name)).map_or(0, |file| file.len());
    let passed = |usage: &Usage, cpu: Duration| match () {
        () if usage.memory_bytes > limits.memory => Some(End::OverMemory),
        () if [STDOUT, &request.output].iter().any(|name| written(name) > limits.output) => {
            Some(End::OverOutput)
        }
        () if u128::from(usage.cpu_ns) > cpu.as_nanos() => Some(End::OverCpu),
        () => None,
    };

    let (mut tail, mut stopped, mut peak) = (Vec::new(), None, 0);
    let start = Instant::now();
    let mut tree = Tree::spawn(&mut command)?;
    let is_abandoned = || signalled.load(Relaxed) || platform::parent_is_gone();
    while stopped.is_none() && !tree.wait(TICK)? {
        if is_abandoned() {
            return tree.finish().and(Err(io::Error::other("it was interrupted")));
        }
        let usage = tree.usage();
        peak = peak.max(usage.memory_bytes);
        let late = start.elapsed() > limits.wall();
        stopped = passed(&usage, limits.cpu_cutoff()).or(late.then_some(End::OverWall));
        // Debug output may be endless, and only its end is shown.
        if errors.metadata()?.len() > 1 << 20 {
            keep_tail(&mut errors, &mut tail)?;
            let _ = errors.set_len(0);
        }
    }
    let wall_ns = start.elapsed().as_nanos() as u64;
    let (end, used) = tree.finish()?;
    let usage = Usage { wall_ns, memory_bytes: used.memory_bytes.max(peak), ..used };
    keep_tail(&mut errors, &mut tail)?;
    let end = passed(&usage, limits.cpu).or(stopped).unwrap_or(end);
    Ok(Reply { end, usage, errors: String::from_utf8_lossy(&tail).trim().to_owned() })
}

fn keep_tail(errors: &mut File, tail: &mut Vec<u8>) -> io::Result<()> {
    let length = errors.metadata()?.len();
    if length > 0 {
        errors.seek(SeekFrom::Start(length.saturating_sub(KEPT_ERRORS)))?;
        errors.take(KEPT_ERRORS).read_to_end(tail)?;
        tail.drain(..tail.len().saturating_sub(KEPT_ERRORS as usize));
    }
    Ok(())
}
