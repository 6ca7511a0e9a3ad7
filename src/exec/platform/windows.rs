//! Process trees on Windows, each in a job object that ends them when it is closed.

use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle};
use std::process::{Child, Command};
use std::time::Duration;
use std::{io, ptr};

use windows_sys::Win32::Foundation::WAIT_OBJECT_0;
use windows_sys::Win32::System::JobObjects::*;
use windows_sys::Win32::System::Threading::WaitForSingleObject;

use crate::exec::{End, Usage};

pub const SEES_USAGE: bool = true;

/// Ctrl-C reaches the launcher here, which ends the tree by itself.
pub fn apart(command: &mut Command) -> &mut Command {
    command
}

pub fn become_launcher() {}

/// Not seen during a run: the program then ends at its limits, and the launcher after it.
pub fn parent_is_gone() -> bool {
    false
}

pub fn signal_name(_signal: i32) -> &'static str {
    ""
}

pub struct Tree {
    root: Child,
    job: OwnedHandle,
}

impl Tree {
    pub fn spawn(command: &mut Command) -> io::Result<Tree> {
        // SAFETY: null asks for an unnamed job with default security, and the handle is ours alone.
        let job =
            unsafe { HandleOrNull::from_raw_handle(CreateJobObjectW(ptr::null(), ptr::null())) };
        let job = OwnedHandle::try_from(job).map_err(|_| io::Error::last_os_error())?;
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.LimitFlags =
            JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
        let (class, size) = (JobObjectExtendedLimitInformation, size_of_val(&limits) as u32);
        let mut root = command.spawn()?;
        // SAFETY: both handles are open, and `limits` has the type and the size of its class.
        let joined = unsafe {
            SetInformationJobObject(job.as_raw_handle(), class, ptr::from_ref(&limits).cast(), size)
                != 0
                && AssignProcessToJobObject(job.as_raw_handle(), root.as_raw_handle()) != 0
        };
        let error = io::Error::last_os_error();
        // A program that has exited already cannot join, and need not.
        if !joined && root.try_wait()?.is_none() {
            root.kill()?;
            return Err(error);
        }
        Ok(Tree { root, job })
    }

    /// Waits at most `time`, and tells whether the root has exited.
    pub fn wait(&mut self, time: Duration) -> io::Result<bool> {
        // SAFETY: the handle is open for as long as `root` lives.
        Ok(unsafe { WaitForSingleObject(self.root.as_raw_handle(), time.as_millis() as u32) }
            == WAIT_OBJECT_0)
    }

    /// The CPU time and the peak of committed memory so far, of the whole tree.
    pub fn usage(&self) -> Usage {
        let times: JOBOBJECT_BASIC_ACCOUNTING_INFORMATION =
            self.query(JobObjectBasicAccountingInformation);
        let peaks: JOBOBJECT_EXTENDED_LIMIT_INFORMATION =
            self.query(JobObjectExtendedLimitInformation);
        let cpu_ns = (times.TotalUserTime + times.TotalKernelTime) as u64 * 100;
        Usage { cpu_ns, wall_ns: 0, memory_bytes: peaks.PeakJobMemoryUsed as u64 }
    }

    /// `T` must be the plain struct of `class`.
    fn query<T: Default>(&self, class: JOBOBJECTINFOCLASS) -> T {
        let (mut found, size) = (T::default(), size_of::<T>() as u32);
        // SAFETY: the call writes at most `size` bytes, and any bytes are valid for `T`.
        unsafe {
            QueryInformationJobObject(
                self.job.as_raw_handle(),
                class,
                ptr::from_mut(&mut found).cast(),
                size,
                ptr::null_mut(),
            );
        }
        found
    }

    /// Ends whatever is left of the tree, and tells how the root ended and what all of it used.
    pub fn finish(mut self) -> io::Result<(End, Usage)> {
        // SAFETY: the handle is open.
        unsafe { TerminateJobObject(self.job.as_raw_handle(), 1) };
        let status = self.root.wait()?;
        Ok((End::Exited(status.code().unwrap_or(1)), self.usage()))
    }
}
