//! The launcher's side: it starts each program that it is asked to, and holds it to its limits.

use std::fs::{self, File};
use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant, SystemTime};
use std::{io, iter};

use super::capture::Capture;
use super::folder::overfull;
use super::protocol::{Ended, Failure, REQUEST, Reply, Request, STDOUT, receive, send};
use crate::exec::platform::{self, Launch, Tree};
use crate::exec::{End, Limits, Overflow, Usage};
use crate::support::interrupt;

/// How often a running program is held against its limits. Each look takes CPU time from the
/// programs, so one with a minute to run, such as a compiler, is looked at less often.
fn tick(limits: &Limits) -> Duration {
    (limits.cpu / 3000).clamp(Duration::from_millis(5), Duration::from_millis(20))
}

/// Serves until standard input ends, and then removes the scratch folder.
pub fn serve(scratch: &Path) -> io::Result<()> {
    // A signal for every process called dpbatch must not leave the program running.
    let signalled = interrupt::raised_by_signals();
    platform::become_launcher();
    // That signal may have reached the program too, so how it ended is not its own doing.
    let unless_signalled =
        |reply: Reply| if signalled.load(Relaxed) { Err(Failure::Stopped) } else { reply };
    let only_request = scratch.join(REQUEST);
    if let Ok(request) = File::open(&only_request) {
        let is_called_off =
            || signalled.load(Relaxed) || platform::stderr_is_closed() || !only_request.exists();
        let reply = unless_signalled(run(scratch, &receive(request)?, &is_called_off));
        return send(io::stderr(), &reply).inspect_err(|_| _ = fs::remove_dir_all(scratch));
    }
    let is_called_off = || signalled.load(Relaxed) || platform::parent_is_gone();
    let mut requests = iter::from_fn(|| receive(io::stdin()).ok());
    let served = requests.try_for_each(|request| {
        send(io::stdout(), &unless_signalled(run(scratch, &request, &is_called_off)))
    });
    let _ = fs::remove_dir_all(scratch);
    served
}

fn run(scratch: &Path, request: &Request, is_called_off: &dyn Fn() -> bool) -> Reply {
    let mut capture = Capture::new(scratch.join(STDOUT), request.limits.output);
    let launch = Launch {
        words: &request.words,
        variables: &request.variables,
        folder: request.folder.as_ref(),
        stdin: request.stdin.as_ref().map(File::open).transpose().map_err(Failure::scratch)?,
        memory_limit: request.limits.memory,
        cage: request.cage.as_ref(),
    };
    let start = Instant::now();
    let mut tree = Tree::spawn(launch).map_err(|error| Failure::CannotStart(error.to_string()))?;
    let stopped = watch(&mut tree, &mut capture, scratch, request, is_called_off);
    let (wall_ns, at) = (start.elapsed().as_nanos() as u64, SystemTime::now());
    let finished = tree.finish(&mut |stream, bytes| capture.add(stream, bytes));
    let (stopped, (end, used)) = (stopped?, finished.map_err(Failure::scratch)?);
    refuse_if_full(scratch)?;

    let usage = Usage { wall_ns, ..used };
    let end = passed_limit(request, &capture, &usage).or(stopped).unwrap_or(end);
    let end = if end == End::Exited(0) && capture.is_overflowing() { End::OverOutput } else { end };
    Ok(Ended { end, at, usage, stderr: capture.stderr(), stdout: capture.into_stdout() })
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
        let exited =
            tree.wait(tick(&request.limits), &mut |stream, bytes| capture.add(stream, bytes));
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
        if request.cage.is_some() && platform::is_crowded() {
            return Ok(Some(End::OverProcesses));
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
    let Request { limits, outputs, cage, .. } = request;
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
        cage.as_ref().and_then(|cage| overfull(cage.writable.as_ref(), cage.most_bytes))
    }
}

/// A program whose own files were cut short may go on as if nothing had happened.
fn refuse_if_full(scratch: &Path) -> Result<(), Failure> {
    if platform::is_nearly_full(scratch) {
        return Err(Failure::Scratch("it has no space left".into()));
    }
    Ok(())
}
