//! The launcher's side: it starts each program that it is asked to, and holds it to its limits.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant, SystemTime};

use super::capture::Capture;
use super::protocol::{Ended, Failure, REQUEST, Reply, Request, STDOUT};
use crate::exec::platform::{self, Tree};
use crate::exec::{End, Overflow, Usage};
use crate::support::interrupt;

/// How often a running program is held against its limits.
const TICK: Duration = Duration::from_millis(5);

/// Serves until standard input ends, and then removes the scratch folder.
pub fn serve(scratch: &Path) -> io::Result<()> {
    // A signal for every process called dpbatch must not leave the program running.
    let signalled = interrupt::raised_by_signals();
    platform::become_launcher();
    let only_request = scratch.join(REQUEST);
    if let Ok(request) = fs::read(&only_request) {
        let is_called_off =
            || signalled.load(Relaxed) || platform::stderr_is_closed() || !only_request.exists();
        let reply = run(scratch, &serde_json::from_slice(&request)?, &is_called_off);
        let replied = io::stderr().write_all(&serde_json::to_vec(&reply)?);
        return replied.inspect_err(|_| _ = fs::remove_dir_all(scratch));
    }
    let is_called_off = || signalled.load(Relaxed) || platform::parent_is_gone();
    let served = io::stdin().lines().try_for_each(|line| {
        let reply = run(scratch, &serde_json::from_str(&line?)?, &is_called_off);
        io::stdout().write_all(format!("{}\n", serde_json::to_string(&reply)?).as_bytes())
    });
    let _ = fs::remove_dir_all(scratch);
    served
}

fn run(scratch: &Path, request: &Request, is_called_off: &dyn Fn() -> bool) -> Reply {
    // Writing over the last run's output is much cheaper than making a new file.
    let stdout =
        File::options().write(true).create(true).truncate(false).open(scratch.join(STDOUT));
    let mut capture = Capture::new(stdout.map_err(Failure::scratch)?, request.limits.output);
    let mut command = Command::new(&request.words[0]);
    command.args(&request.words[1..]).current_dir(&request.folder);
    command.stderr(Stdio::piped());
    if let Some(stdin) = &request.stdin {
        command.stdin(File::open(stdin).map_err(Failure::scratch)?).stdout(Stdio::piped());
    }

    let start = Instant::now();
    let mut tree = Tree::spawn(&mut command, request.limits.memory)
        .map_err(|error| Failure::CannotStart(error.to_string()))?;
    let stopped = watch(&mut tree, &mut capture, scratch, request, is_called_off);
    let (wall_ns, at) = (start.elapsed().as_nanos() as u64, SystemTime::now());
    let finished = tree.finish(&mut |stream, bytes| capture.add(stream, bytes));
    let (stopped, (end, used)) = (stopped?, finished.map_err(Failure::scratch)?);
    refuse_if_full(scratch)?;

    let usage = Usage { wall_ns, ..used };
    let end = passed_limit(request, &capture, &usage).or(stopped).unwrap_or(end);
    let end = if end == End::Exited(0) && capture.is_overflowing() { End::OverOutput } else { end };
    Ok(Ended { end, at, usage, stdout_length: capture.stdout_length, stderr: capture.stderr() })
}

/// Waits until the program exits, or else tells the limit that it has passed.
fn watch(
    tree: &mut Tree,
    capture: &mut Capture,
    scratch: &Path,
    request: &Request,
    is_called_off: &dyn Fn() -> bool,
) -> Result<Option<End>, Failure> {
    let start = Instant::now();
    let (mut last_cpu_ns, mut last_busy) = (0, start);
    loop {
        let exited = tree.wait(TICK, &mut |stream, bytes| capture.add(stream, bytes));
        if exited.map_err(Failure::scratch)? {
            return Ok(None);
        }
        if is_called_off() {
            // One of a pair is stopped once the other has decided, and what it used still counts.
            return if request.stdin.is_none() {
                Ok(Some(End::OverWall))
            } else {
                Err(Failure::Stopped)
            };
        }
        refuse_if_full(scratch)?;
        let usage = tree.usage();
        if let Some(end) = passed_limit(request, capture, &usage) {
            return Ok(Some(end));
        }
        // Where the system shows no CPU time at all, nothing can be told of idling.
        if usage.cpu_ns == 0 || usage.cpu_ns > last_cpu_ns {
            (last_cpu_ns, last_busy) = (usage.cpu_ns, Instant::now());
        }
        if start.elapsed() > request.limits.wall || last_busy.elapsed() > request.limits.idle {
            return Ok(Some(End::OverWall));
        }
    }
}

fn passed_limit(request: &Request, capture: &Capture, usage: &Usage) -> Option<End> {
    let Request { limits, outputs, .. } = request;
    let is_too_long =
        |path| fs::symlink_metadata(path).is_ok_and(|file| file.len() > limits.output);
    if usage.memory_bytes > limits.memory {
        Some(End::OverMemory)
    } else if (capture.is_overflowing() && limits.overflow == Overflow::Stopped)
        || outputs.iter().any(is_too_long)
    {
        Some(End::OverOutput)
    } else if usage.cpu() > limits.cpu {
        Some(End::OverCpu)
    } else {
        None
    }
}

/// A program whose own files were cut short may go on as if nothing had happened.
fn refuse_if_full(scratch: &Path) -> Result<(), Failure> {
    if platform::is_nearly_full(scratch) {
        return Err(Failure::Scratch("it has no space left".into()));
    }
    Ok(())
}
