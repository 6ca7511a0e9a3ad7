//! A job object: it holds a process and all that this starts, and ends them when it is closed.

use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle, RawHandle};
use std::process::Child;
use std::{io, ptr};

use windows_sys::Win32::System::JobObjects::*;

use crate::exec::Usage;

/// More than this are not listed.
const MOST_LISTED: usize = 256;

#[link(name = "ntdll", kind = "raw-dylib")]
unsafe extern "system" {
    /// The standard library does not give out the main thread, which `ResumeThread` would need.
    fn NtResumeProcess(process: RawHandle) -> i32;
}

pub struct Job(OwnedHandle);

impl Job {
    pub fn new() -> io::Result<Job> {
        // SAFETY: null asks for an unnamed job with default security, and the handle is ours alone.
        let job =
            unsafe { HandleOrNull::from_raw_handle(CreateJobObjectW(ptr::null(), ptr::null())) };
        let job = Job(job.try_into().map_err(|_| io::Error::last_os_error())?);
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.LimitFlags =
            JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
        let (class, size) = (JobObjectExtendedLimitInformation, size_of_val(&limits) as u32);
        // SAFETY: the handle is open, and `limits` has the type and the size of its class.
        check(unsafe {
            SetInformationJobObject(job.handle(), class, (&raw const limits).cast(), size)
        })?;
        Ok(job)
    }

    fn handle(&self) -> RawHandle {
        self.0.as_raw_handle()
    }

    /// Takes in a process that was made suspended, and only then lets it run.
    pub fn start(&self, suspended: &Child) -> io::Result<()> {
        // SAFETY: both handles are open.
        check(unsafe { AssignProcessToJobObject(self.handle(), suspended.as_raw_handle()) })?;
        // SAFETY: the handle is open.
        match unsafe { NtResumeProcess(suspended.as_raw_handle()) } {
            0.. => Ok(()),
            status => Err(io::Error::other(format!("it cannot be resumed: status {status:#X}"))),
        }
    }

    pub fn terminate(&self) {
        // SAFETY: the handle is open.
        unsafe { TerminateJobObject(self.handle(), 1) };
    }

    /// The CPU time and the peak of committed memory, of all that has been in it. `None` if the
    /// system keeps no such accounts.
    pub fn usage(&self) -> Option<Usage> {
        let mut times = JOBOBJECT_BASIC_ACCOUNTING_INFORMATION::default();
        let mut peaks = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        // SAFETY: each is the struct of its class.
        unsafe {
            self.query(JobObjectBasicAccountingInformation, &mut times).ok()?;
            self.query(JobObjectExtendedLimitInformation, &mut peaks).ok()?;
        }
        let cpu_ns = (times.TotalUserTime + times.TotalKernelTime) as u64 * 100;
        let memory_bytes = peaks.PeakJobMemoryUsed as u64;
        (cpu_ns > 0 || memory_bytes > 0).then_some(Usage { cpu_ns, wall_ns: 0, memory_bytes })
    }

    pub fn process_ids(&self) -> Vec<u32> {
        /// `JOBOBJECT_BASIC_PROCESS_ID_LIST`, with room for more than one.
        #[repr(C)]
        struct List {
            assigned: u32,
            listed: u32,
            ids: [usize; MOST_LISTED],
        }
        let mut list = List { assigned: 0, listed: 0, ids: [0; MOST_LISTED] };
        // SAFETY: it has the layout of its class. One that is too short fails, and is still filled.
        let _ = unsafe { self.query(JobObjectBasicProcessIdList, &mut list) };
        list.ids.iter().take(list.listed as usize).map(|&id| id as u32).collect()
    }

    /// # Safety
    ///
    /// `T` must have the layout of the struct that the system writes for `class`.
    unsafe fn query<T>(&self, class: JOBOBJECTINFOCLASS, answer: &mut T) -> io::Result<()> {
        let (answer, size) = (ptr::from_mut(answer).cast(), size_of::<T>() as u32);
        // SAFETY: the handle is open, and `answer` has `size` bytes of the right type.
        check(unsafe {
            QueryInformationJobObject(self.handle(), class, answer, size, ptr::null_mut())
        })
    }
}

fn check(succeeded: i32) -> io::Result<()> {
    if succeeded == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}
