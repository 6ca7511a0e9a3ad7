//! Process trees on Unix. Linux and macOS also show them while they run, and Linux finds those that
//! slip away.

use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;
use rustix::process::{self, Pid, Resource, Rlimit, Signal, WaitId, WaitIdOptions};

#[cfg(target_os = "linux")]
use super::linux::{Meter, descendants};
#[cfg(target_os = "macos")]
use super::macos::Meter;
#[cfg(target_os = "linux")]
use super::spawn::spawn;
use super::{Launch, Printed, Stream};
use crate::exec::{End, Usage};

pub const SEES_USAGE: bool = cfg!(any(target_os = "linux", target_os = "macos"));
/// Waking the launcher costs a program more than a short write does. So after one, the launcher
/// leaves the pipes alone for this long, in which no program can fill them with such writes.
const NAP: Duration = Duration::from_micros(200);
const SHORT_WRITE: usize = 4096;
const CHUNK: usize = 64 << 10;

/// Puts the process in a group of its own, out of the reach of the terminal's Ctrl-C.
pub fn apart(command: &mut Command) -> &mut Command {
    command.process_group(0)
}

/// Sets what programs inherit. Each is a nicety that a restricted system may refuse.
pub fn become_launcher() {
    let _ = process::setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) });
    // Orphans become the launcher's children, so that it can end them.
    #[cfg(target_os = "linux")]
    let _ = process::set_child_subreaper(Some(process::getpid()));
    #[cfg(target_os = "linux")]
    let _ = super::linux::shrink();
}

/// No request comes during a run, so anything to read is the end of the input.
pub fn parent_is_gone() -> bool {
    poll(&mut [PollFd::new(&io::stdin(), PollFlags::IN)], Some(&Timespec::default())) == Ok(1)
}

pub fn stderr_is_closed() -> bool {
    poll(&mut [PollFd::new(&io::stderr(), PollFlags::ERR)], Some(&Timespec::default())) == Ok(1)
}

/// A larger pipe lets a program that prints much run on while the reader is busy.
pub fn widen_pipe(_pipe: &impl std::os::fd::AsFd) {
    #[cfg(target_os = "linux")]
    let _ = rustix::pipe::fcntl_setpipe_size(_pipe, 1 << 20);
}

/// The margin is for space that another run frees just after a write has failed.
pub fn is_nearly_full(folder: &Path) -> bool {
    rustix::fs::statvfs(folder).is_ok_and(|space| {
        let free = if process::geteuid().is_root() { space.f_bfree } else { space.f_bavail };
        free * space.f_frsize < (space.f_blocks * space.f_frsize / 16).min(8 << 20)
    })
}

pub fn is_executable(file: &Path) -> bool {
    file.metadata().is_ok_and(|own| own.permissions().mode() & 0o111 != 0)
}

pub fn link(target: &Path, name: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, name)
}

/// The stack is set for each run here, and not in the program's file.
pub fn reserve_stack(_program: &Path) -> io::Result<()> {
    Ok(())
}

pub fn signal_name(signal: i32) -> &'static str {
    match signal {
        libc::SIGSEGV => " (SIGSEGV)",
        libc::SIGABRT => " (SIGABRT)",
        libc::SIGFPE => " (SIGFPE)",
        libc::SIGBUS => " (SIGBUS)",
        libc::SIGILL => " (SIGILL)",
        libc::SIGTRAP => " (SIGTRAP)",
        libc::SIGKILL => " (SIGKILL)",
        libc::SIGTERM => " (SIGTERM)",
        libc::SIGPIPE => " (SIGPIPE)",
        _ => "",
    }
}

/// Judges let the stack take all of a solution's memory.
fn allow_stack(bytes: u64) {
    let limit = process::getrlimit(Resource::Stack);
    let bytes = bytes.min(limit.maximum.unwrap_or(u64::MAX));
    // Every thread reserves as much, which fails if it is more than the computer has.
    #[cfg(target_os = "linux")]
    let bytes = {
        let system = rustix::system::sysinfo();
        bytes.min(system.totalram as u64 * u64::from(system.mem_unit) / 2)
    };
    // The launcher lives under the same limit.
    let current = Some(bytes.max(8 << 20));
    let _ = process::setrlimit(Resource::Stack, Rlimit { current, ..limit });
}

pub struct Spawned {
    pub root: Pid,
    /// Those that it prints to.
    pub pipes: Vec<(Stream, OwnedFd)>,
    /// While these are held, its exit wakes the launcher once, and not for each pipe as well.
    pub writing_ends: Vec<OwnedFd>,
}

#[cfg(not(target_os = "linux"))]
fn spawn(launch: Launch) -> io::Result<Spawned> {
    let mut child = apart(&mut launch.command()).spawn()?;
    let stdout = child.stdout.take().map(|pipe| (Stream::Stdout, OwnedFd::from(pipe)));
    let stderr = child.stderr.take().map(|pipe| (Stream::Stderr, OwnedFd::from(pipe)));
    let pipes = stdout.into_iter().chain(stderr).collect();
    Ok(Spawned { root: Pid::from_child(&child), pipes, writing_ends: Vec::new() })
}

pub struct Tree {
    root: Pid,
    is_caged: bool,
    #[cfg(target_os = "linux")]
    memory_limit: u64,
    /// Becomes readable when the root exits.
    exit: Option<OwnedFd>,
    /// Those that are still open.
    pipes: Vec<(Stream, OwnedFd)>,
    _writing_ends: Vec<OwnedFd>,
    #[cfg(any(target_os = "linux", target_os = "macos"))]
    meter: Meter,
}

impl Tree {
    pub fn spawn(launch: Launch) -> io::Result<Tree> {
        let (is_caged, memory_limit) = (launch.cage.is_some(), launch.memory_limit);
        allow_stack(memory_limit);
        let Spawned { root, pipes, writing_ends } = spawn(launch)?;
        for (_, pipe) in &pipes {
            rustix::io::ioctl_fionbio(pipe, true)?;
        }
        Ok(Tree {
            root,
            is_caged,
            #[cfg(target_os = "linux")]
            memory_limit,
            pipes,
            _writing_ends: writing_ends,
            #[cfg(target_os = "linux")]
            exit: process::pidfd_open(root, process::PidfdFlags::empty()).ok(),
            #[cfg(not(target_os = "linux"))]
            exit: None,
            #[cfg(any(target_os = "linux", target_os = "macos"))]
            meter: Meter::default(),
        })
    }

    /// Passes on what is printed for at most `time`, and tells whether the root has exited. It is
    /// left unreaped, so that its group cannot become another's.
    pub fn wait(&mut self, time: Duration, printed: Printed) -> io::Result<bool> {
        let (end, mut naps) = (Instant::now() + time, false);
        while let Some(left) = end.checked_duration_since(Instant::now()) {
            let pipes = self.pipes.iter().map(|(_, pipe)| pipe).filter(|_| !naps);
            let mut awaited: Vec<PollFd> =
                self.exit.iter().chain(pipes).map(|own| PollFd::new(own, PollFlags::IN)).collect();
            let longest = if naps || self.exit.is_none() { NAP.min(left) } else { left };
            // A signal that cuts the wait short only makes for an earlier look.
            let _ =
                poll(&mut awaited, Some(&Timespec::try_from(longest).map_err(io::Error::other)?));
            let has_exited = match self.exit {
                Some(_) => !awaited[0].revents().is_empty(),
                None => {
                    let options =
                        WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
                    process::waitid(WaitId::Pid(self.root), options)?.is_some()
                }
            };
            if has_exited {
                return Ok(true);
            }
            naps = (1..SHORT_WRITE).contains(&self.read_pipes(printed)?);
        }
        Ok(false)
    }

    /// Reads once from each pipe without waiting, and tells how many bytes came.
    fn read_pipes(&mut self, printed: Printed) -> io::Result<usize> {
        let mut buffer = [std::mem::MaybeUninit::uninit(); CHUNK];
        let mut total = 0;
        for at in (0..self.pipes.len()).rev() {
            let (stream, pipe) = &self.pipes[at];
            match rustix::io::read(pipe, &mut buffer) {
                Ok(([], _)) => _ = self.pipes.remove(at),
                Ok((bytes, _)) => {
                    if bytes.len() == CHUNK {
                        widen_pipe(pipe);
                    }
                    total += bytes.len();
                    printed(*stream, bytes)?;
                }
                Err(Errno::AGAIN) => {}
                Err(error) => return Err(error.into()),
            }
        }
        Ok(total)
    }

    /// The CPU time and the peak of memory so far, of the whole tree.
    #[cfg(target_os = "linux")]
    pub fn usage(&mut self) -> Usage {
        self.meter.look(self.memory_limit);
        self.meter.usage
    }

    #[cfg(target_os = "macos")]
    pub fn usage(&mut self) -> Usage {
        self.meter.look(self.root);
        self.meter.usage
    }

    #[cfg(not(any(target_os = "linux", target_os = "macos")))]
    pub fn usage(&mut self) -> Usage {
        Usage::default()
    }

    /// Ends whatever is left of the tree, and tells how the root ended and what all of it used.
    pub fn finish(mut self, printed: Printed) -> io::Result<(End, Usage)> {
        let _ = process::kill_process_group(self.root, Signal::KILL);
        let _ = process::kill_process(self.root, Signal::KILL);
        let mut usage = Usage::default();
        let status = reap(self.root.as_raw_pid(), 0, &mut usage)?.unwrap_or_default();
        #[cfg(target_os = "linux")]
        end_orphans(&mut usage);
        #[cfg(any(target_os = "linux", target_os = "macos"))]
        {
            usage.cpu_ns = usage.cpu_ns.max(self.meter.usage.cpu_ns);
            usage.memory_bytes = usage.memory_bytes.max(self.meter.usage.memory_bytes);
        }
        // A pipe holds at most 1 MiB. More would come from a process that could not be ended.
        for _ in 0..64 {
            if self.read_pipes(printed)? == 0 {
                break;
            }
        }
        let end = match status.signal() {
            Some(libc::SIGXFSZ) if self.is_caged => End::OverOutput,
            Some(signal) => End::Signalled(signal),
            None => End::Exited(status.code().unwrap_or(0)),
        };
        Ok((end, usage))
    }
}

/// Ends the processes that left the program's group, and adds what they used to `usage`.
#[cfg(target_os = "linux")]
fn end_orphans(usage: &mut Usage) {
    while let Ok(reaped) = reap(-1, libc::WNOHANG, usage) {
        if reaped.is_some() {
            continue;
        }
        let kill = |pid: &Pid| process::kill_process(*pid, Signal::KILL).is_ok();
        if descendants().into_iter().filter(kill).count() == 0 || reap(-1, 0, usage).is_err() {
            break;
        }
    }
}

/// Waits for a child and adds what it used to `usage`. `None` if none has exited yet.
fn reap(
    pid: libc::pid_t,
    options: libc::c_int,
    usage: &mut Usage,
) -> io::Result<Option<ExitStatus>> {
    let mut status = 0;
    // SAFETY: rusage is plain integers, and both pointers are to locals that outlive the call.
    // No safe wrapper returns the usage of one child.
    let (reaped, used) = unsafe {
        let mut used: libc::rusage = std::mem::zeroed();
        (libc::wait4(pid, &mut status, options, &mut used), used)
    };
    if reaped < 0 {
        return Err(io::Error::last_os_error());
    }
    let nanos =
        |time: libc::timeval| time.tv_sec as u64 * 1_000_000_000 + time.tv_usec as u64 * 1000;
    let unit = if cfg!(target_vendor = "apple") { 1 } else { 1024 };
    usage.cpu_ns += nanos(used.ru_utime) + nanos(used.ru_stime);
    usage.memory_bytes = usage.memory_bytes.max(used.ru_maxrss as u64 * unit);
    Ok((reaped > 0).then(|| ExitStatus::from_raw(status)))
}
