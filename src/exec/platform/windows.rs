//! Process trees on Windows, each in a job object that ends them when it is closed.

use std::io::{self, Read};
use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle, RawHandle};
use std::os::windows::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::time::{Duration, Instant};
use std::{fs, ptr, thread};

use windows_sys::Win32::System::JobObjects::*;
use windows_sys::Win32::System::Threading::{CREATE_SUSPENDED, WaitForSingleObject};

use super::{Launch, Printed, Stream};
use crate::exec::{End, Usage};

pub const SEES_USAGE: bool = true;

#[link(name = "ntdll")]
unsafe extern "system" {
    /// The standard library does not give out the main thread, which `ResumeThread` would need.
    fn NtResumeProcess(process: RawHandle) -> i32;
}

/// Ctrl-C reaches the launcher here, which ends the tree by itself.
pub fn apart(command: &mut Command) -> &mut Command {
    command
}

pub fn become_launcher() {}

pub fn stderr_is_closed() -> bool {
    false
}

pub fn widen_pipe<P>(_pipe: &P) {}

/// Not seen during a run: the program then ends at its limits, and the launcher after it.
pub fn parent_is_gone() -> bool {
    false
}

/// Not looked at. A file that is collected is still tested for room to grow.
pub fn is_nearly_full(_folder: &Path) -> bool {
    false
}

/// No script runs by itself here.
pub fn is_executable(_file: &Path) -> bool {
    false
}

/// Links need a privilege here, so commands are given absolute paths instead.
pub fn link(_target: &Path, _name: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

/// A program's file names its stack, 1 MB by default, in the field `SizeOfStackReserve`. Setting
/// that after the build serves every compiler. Reserved space costs nothing until it is used.
pub fn reserve_stack(program: &Path) -> io::Result<()> {
    let Ok(mut image) = fs::read(program) else { return Ok(()) };
    let Some(&pe_header) = image.get(0x3c..).and_then(<[u8]>::first_chunk) else { return Ok(()) };
    let optional_header = u32::from_le_bytes(pe_header) as usize + 24;
    let reserve: &[u8] = match image.get(optional_header..optional_header + 80) {
        Some([0x0b, 0x02, ..]) => &(2_u64 << 30).to_le_bytes(),
        // A 32-bit program has only 2 GiB of addresses in all.
        Some([0x0b, 0x01, ..]) => &(256_u32 << 20).to_le_bytes(),
        _ => return Ok(()),
    };
    image[optional_header + 72..][..reserve.len()].copy_from_slice(reserve);
    fs::write(program, image)
}

pub fn signal_name(_signal: i32) -> &'static str {
    ""
}

pub struct Tree {
    root: Child,
    job: OwnedHandle,
    printed: Receiver<(Stream, Vec<u8>)>,
}

impl Tree {
    pub fn spawn(launch: Launch) -> io::Result<Tree> {
        // SAFETY: null asks for an unnamed job with default security, and the handle is ours alone.
        let job =
            unsafe { HandleOrNull::from_raw_handle(CreateJobObjectW(ptr::null(), ptr::null())) };
        let job = OwnedHandle::try_from(job).map_err(|_| io::Error::last_os_error())?;
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.LimitFlags =
            JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
        let (class, size) = (JobObjectExtendedLimitInformation, size_of_val(&limits) as u32);
        // It must be in the job before it can start a child or use any memory.
        let mut root = launch.command().creation_flags(CREATE_SUSPENDED).spawn()?;
        // SAFETY: both handles are open, and `limits` has the type and the size of its class.
        let started = unsafe {
            SetInformationJobObject(job.as_raw_handle(), class, ptr::from_ref(&limits).cast(), size)
                != 0
                && AssignProcessToJobObject(job.as_raw_handle(), root.as_raw_handle()) != 0
                && NtResumeProcess(root.as_raw_handle()) >= 0
        };
        if !started {
            let error = io::Error::last_os_error();
            root.kill()?;
            return Err(error);
        }
        let (sender, printed) = mpsc::sync_channel(16);
        if let Some(pipe) = root.stdout.take() {
            forward(pipe, Stream::Stdout, sender.clone());
        }
        if let Some(pipe) = root.stderr.take() {
            forward(pipe, Stream::Stderr, sender);
        }
        Ok(Tree { root, job, printed })
    }

    /// Passes on what is printed for at most `time`, and tells whether the root has exited.
    pub fn wait(&mut self, time: Duration, printed: Printed) -> io::Result<bool> {
        let end = Instant::now() + time;
        while let Some(left) = end.checked_duration_since(Instant::now()) {
            match self.printed.recv_timeout(left) {
                Ok((stream, bytes)) => printed(stream, &bytes)?,
                Err(RecvTimeoutError::Timeout) => break,
                Err(RecvTimeoutError::Disconnected) => {
                    let millis = left.as_millis() as u32 + 1;
                    // SAFETY: the handle is open for as long as `root` lives.
                    unsafe { WaitForSingleObject(self.root.as_raw_handle(), millis) };
                    break;
                }
            }
        }
        Ok(self.root.try_wait()?.is_some())
    }

    /// The CPU time and the peak of committed memory so far, of the whole tree.
    pub fn usage(&mut self) -> Usage {
        let mut times = JOBOBJECT_BASIC_ACCOUNTING_INFORMATION::default();
        let mut peaks = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        let queries = [
            (JobObjectBasicAccountingInformation, size_of_val(&times), (&raw mut times).cast()),
            (JobObjectExtendedLimitInformation, size_of_val(&peaks), (&raw mut peaks).cast()),
        ];
        for (class, size, answer) in queries {
            let job = self.job.as_raw_handle();
            // SAFETY: `answer` points to the plain struct of `class`, which has `size` bytes.
            unsafe { QueryInformationJobObject(job, class, answer, size as u32, ptr::null_mut()) };
        }
        let cpu_ns = (times.TotalUserTime + times.TotalKernelTime) as u64 * 100;
        Usage { cpu_ns, wall_ns: 0, memory_bytes: peaks.PeakJobMemoryUsed as u64 }
    }

    /// Ends whatever is left of the tree, and tells how the root ended and what all of it used.
    pub fn finish(mut self, printed: Printed) -> io::Result<(End, Usage)> {
        // SAFETY: the handle is open.
        unsafe { TerminateJobObject(self.job.as_raw_handle(), 1) };
        let status = self.root.wait()?;
        for (stream, bytes) in &self.printed {
            printed(stream, &bytes)?;
        }
        Ok((End::Exited(status.code().unwrap_or(1)), self.usage()))
    }
}

/// A pipe cannot be waited on together with a process, so each has a thread.
fn forward(
    mut pipe: impl Read + Send + 'static,
    stream: Stream,
    sender: SyncSender<(Stream, Vec<u8>)>,
) {
    thread::spawn(move || {
        let mut buffer = vec![0; 64 << 10];
        while let Ok(count @ 1..) = pipe.read(&mut buffer) {
            let _ = sender.send((stream, buffer[..count].to_vec()));
        }
    });
}
