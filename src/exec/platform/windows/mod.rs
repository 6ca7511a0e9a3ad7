//! Process trees on Windows, each in a job object that ends them when it is closed.

mod job;
mod wine;

use std::io::{self, Read};
use std::os::windows::ffi::OsStrExt;
use std::os::windows::io::AsRawHandle;
use std::os::windows::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command};
use std::ptr::null_mut;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::time::{Duration, Instant};
use std::{fs, thread};

use windows_sys::Win32::Storage::FileSystem::GetDiskFreeSpaceExW;
use windows_sys::Win32::System::Diagnostics::Debug::{
    SEM_FAILCRITICALERRORS, SEM_NOGPFAULTERRORBOX, SetErrorMode,
};
use windows_sys::Win32::System::Pipes::PeekNamedPipe;
use windows_sys::Win32::System::Threading::{
    CREATE_NEW_PROCESS_GROUP, CREATE_SUSPENDED, WaitForSingleObject,
};

use self::job::Job;
use super::{Launch, Printed, Stream};
use crate::exec::{End, Usage};
use crate::support::path::has_extension;

pub const SEES_USAGE: bool = true;

/// Puts the process out of the reach of the console's Ctrl-C, which would look like a crash.
pub fn apart(command: &mut Command) -> &mut Command {
    command.creation_flags(CREATE_NEW_PROCESS_GROUP)
}

/// Programs inherit this, so that one which crashes or lacks a DLL does not wait at a dialog box.
pub fn become_launcher() {
    // SAFETY: the call takes no pointer.
    unsafe { SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX) };
}

/// The writing end of a pipe cannot be asked. So a pair runs on to its limits if dpbatch is killed.
pub fn stderr_is_closed() -> bool {
    false
}

pub fn widen_pipe<P>(_pipe: &P) {}

/// Looking into a pipe fails once its other end is closed.
pub fn parent_is_gone() -> bool {
    let requests = io::stdin().as_raw_handle();
    // SAFETY: standard input is open, and every pointer may be null.
    unsafe { PeekNamedPipe(requests, null_mut(), 0, null_mut(), null_mut(), null_mut()) == 0 }
}

/// The margin is for space that another run frees just after a write has failed.
pub fn is_nearly_full(folder: &Path) -> bool {
    let name: Vec<u16> = folder.as_os_str().encode_wide().chain([0]).collect();
    let (mut free, mut total) = (0, 0);
    // SAFETY: `name` ends in a zero, two pointers are to locals, and the last may be null.
    let is_known = unsafe { GetDiskFreeSpaceExW(name.as_ptr(), &mut free, &mut total, null_mut()) };
    is_known != 0 && free < (total / 16).min(8 << 20)
}

pub fn is_executable(file: &Path) -> bool {
    has_extension(file, &["exe", "com", "bat", "cmd"])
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

/// A crash has a status in place of a signal.
pub fn signal_name(status: i32) -> &'static str {
    match status as u32 {
        0xC000_0005 => " (access violation)",
        0xC000_001D => " (illegal instruction)",
        0xC000_0094 => " (division by zero)",
        0xC000_00FD => " (stack overflow)",
        0xC000_0135 | 0xC000_0139 => " (a DLL is missing, or is of another version)",
        0xC000_0374 => " (heap corruption)",
        0xC000_0409 => " (aborted)",
        _ => "",
    }
}

/// The system ends a process with the status of its crash, which no checker's verdict must be read from.
fn end_of(code: i32) -> End {
    match code as u32 {
        // Errors, a breakpoint, and an exception of Microsoft's C++. `exit(-1)` is none of them.
        0xC000_0000..=0xC000_FFFF | 0x8000_0003 | 0xE06D_7363 => End::Signalled(code),
        _ => End::Exited(code),
    }
}

pub struct Tree {
    root: Child,
    job: Job,
    under_wine: wine::Meter,
    printed: Receiver<(Stream, Vec<u8>)>,
}

impl Tree {
    pub fn spawn(launch: Launch) -> io::Result<Tree> {
        let (job, mut command) = (Job::new()?, launch.command());
        // Inputs are UTF-8, and Python would read them in the system's code page.
        command.env("PYTHONUTF8", "1");
        // It must be in the job before it can start a child or use any memory.
        let mut root = command.creation_flags(CREATE_SUSPENDED).spawn()?;
        job.start(&root).inspect_err(|_| _ = root.kill())?;
        let (sender, printed) = mpsc::sync_channel(16);
        if let Some(pipe) = root.stdout.take() {
            forward(pipe, Stream::Stdout, sender.clone());
        }
        if let Some(pipe) = root.stderr.take() {
            forward(pipe, Stream::Stderr, sender);
        }
        Ok(Tree { root, job, under_wine: wine::Meter::default(), printed })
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
        self.job.usage().unwrap_or_else(|| self.under_wine.look(&self.job))
    }

    /// Ends whatever is left of the tree, and tells how the root ended and what all of it used.
    pub fn finish(mut self, printed: Printed) -> io::Result<(End, Usage)> {
        self.job.terminate();
        let status = self.root.wait()?;
        for (stream, bytes) in &self.printed {
            printed(stream, &bytes)?;
        }
        Ok((end_of(status.code().unwrap_or(1)), self.usage()))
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
