//! Process trees on Unix. Linux also shows them while they run, and finds those that slip away.

use std::os::fd::OwnedFd;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitStatus};
use std::time::Duration;
use std::{fs, io, thread};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{self, Pid, Resource, Rlimit, Signal, WaitId, WaitIdOptions};

use crate::exec::{End, Usage};

pub const SEES_USAGE: bool = cfg!(target_os = "linux");
/// Judges let a solution recurse far deeper than a shell's default does.
const STACK_BYTES: u64 = 256 << 20;

/// Puts the process in a group of its own, out of the reach of the terminal's Ctrl-C.
pub fn apart(command: &mut Command) -> &mut Command {
    command.process_group(0)
}

/// Sets what programs inherit. Each is a nicety that a restricted system may refuse.
pub fn become_launcher() {
    let stack = process::getrlimit(Resource::Stack);
    let wanted = STACK_BYTES.min(stack.maximum.unwrap_or(u64::MAX));
    let _ = process::setrlimit(
        Resource::Stack,
        Rlimit { current: stack.current.map(|now| now.max(wanted)), ..stack },
    );
    let _ = process::setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) });
    // Orphans become the launcher's children, so that it can end them.
    #[cfg(target_os = "linux")]
    let _ = process::set_child_subreaper(Some(process::getpid()));
}

/// No request comes during a run, so anything to read is the end of the input.
pub fn parent_is_gone() -> bool {
    poll(&mut [PollFd::new(&io::stdin(), PollFlags::IN)], Some(&Timespec::default())) == Ok(1)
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

pub struct Tree {
    root: Pid,
    /// Becomes readable when the root exits.
    exit: Option<OwnedFd>,
}

impl Tree {
    pub fn spawn(command: &mut Command) -> io::Result<Tree> {
        // Having a hook makes this a true fork, whose peak memory starts at the launcher's few
        // private pages. A faster spawn would start it at all that the launcher has mapped.
        #[cfg(target_os = "linux")]
        // SAFETY: the hook makes one system call, and touches no lock and no allocator.
        unsafe {
            command.pre_exec(|| Ok(process::set_parent_process_death_signal(Some(Signal::KILL))?));
        }
        let root = Pid::from_child(&apart(command).spawn()?);
        #[cfg(target_os = "linux")]
        let exit = process::pidfd_open(root, process::PidfdFlags::empty()).ok();
        #[cfg(not(target_os = "linux"))]
        let exit = None;
        Ok(Tree { root, exit })
    }

    /// Waits at most `time`, and tells whether the root has exited. It is left unreaped, so that
    /// its group cannot become another's.
    pub fn wait(&mut self, time: Duration) -> io::Result<bool> {
        if let Some(exit) = &self.exit {
            let time = Timespec::try_from(time).map_err(io::Error::other)?;
            return Ok(poll(&mut [PollFd::new(exit, PollFlags::IN)], Some(&time)) == Ok(1));
        }
        thread::sleep(time / 20);
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        Ok(process::waitid(WaitId::Pid(self.root), options)?.is_some())
    }

    /// The CPU time so far and the memory now, of the whole tree.
    pub fn usage(&self) -> Usage {
        let tick_ns = 1_000_000_000 / rustix::param::clock_ticks_per_second();
        let mut usage = Usage::default();
        for pid in descendants() {
            let stat = fs::read(format!("/proc/{pid}/stat")).unwrap_or_default();
            let stat = String::from_utf8_lossy(&stat);
            let after_name = stat.rsplit(')').next().unwrap_or_default().split_whitespace();
            let fields: Vec<u64> = after_name.map(|field| field.parse().unwrap_or(0)).collect();
            // Fields 14 to 17 of proc_pid_stat(5) are CPU times, and 24 is the resident pages.
            if let Some(&[user, system, child_user, child_system, .., pages]) = fields.get(11..22) {
                usage.cpu_ns += (user + system + child_user + child_system) * tick_ns;
                usage.memory_bytes += pages * rustix::param::page_size() as u64;
            }
        }
        usage
    }

    /// Ends whatever is left of the tree, and tells how the root ended and what all of it used.
    pub fn finish(self) -> io::Result<(End, Usage)> {
        let _ = process::kill_process_group(self.root, Signal::KILL);
        let _ = process::kill_process(self.root, Signal::KILL);
        let mut usage = Usage::default();
        let status = reap(self.root.as_raw_pid(), 0, &mut usage)?.unwrap_or_default();
        while let Ok(reaped) = reap(-1, libc::WNOHANG, &mut usage) {
            let strays = if reaped.is_none() { descendants() } else { continue };
            let killed =
                strays.into_iter().filter(|&pid| process::kill_process(pid, Signal::KILL).is_ok());
            if killed.count() == 0 || reap(-1, 0, &mut usage).is_err() {
                break;
            }
        }
        let end =
            status.code().map_or_else(|| End::Signalled(status.signal().unwrap_or(0)), End::Exited);
        Ok((end, usage))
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

/// Every process below this one, as far as `/proc` shows.
fn descendants() -> Vec<Pid> {
    let mut found = vec![process::getpid()];
    let mut next = 0;
    while let Some(pid) = found.get(next) {
        for thread in fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten() {
            let children = fs::read_to_string(thread.path().join("children")).unwrap_or_default();
            found.extend(
                children.split_whitespace().filter_map(|pid| Pid::from_raw(pid.parse().ok()?)),
            );
        }
        next += 1;
    }
    found.split_off(1)
}
