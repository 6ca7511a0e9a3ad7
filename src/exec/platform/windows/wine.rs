//! Measuring a running job under Wine.
//!
//! Wine leaves the accounts of a job at zero, and `GetProcessTimes` gives the caller's own times
//! for any process. Only the times of a living thread are true, so these are noted at each look.

use std::collections::HashMap;
use std::os::windows::io::{AsRawHandle, FromRawHandle, HandleOrNull, OwnedHandle, RawHandle};
use std::{iter, ptr};

use windows_sys::Win32::Foundation::FILETIME;
use windows_sys::Win32::System::ProcessStatus::{K32GetProcessMemoryInfo, PROCESS_MEMORY_COUNTERS};
use windows_sys::Win32::System::Threading::*;

use super::job::Job;
use crate::exec::Usage;

#[link(name = "ntdll", kind = "raw-dylib")]
unsafe extern "system" {
    /// The documented way, a snapshot, reads every thread of every process at each look.
    fn NtGetNextThread(
        process: RawHandle,
        previous: RawHandle,
        access: u32,
        attributes: u32,
        flags: u32,
        next: *mut RawHandle,
    ) -> i32;
}

/// Follows one job from look to look.
#[derive(Default)]
pub struct Meter {
    /// The CPU time of each thread when it was last seen, by its id and its time of creation.
    cpu_ns: HashMap<(u32, u64), u64>,
    peak_bytes: u64,
}

impl Meter {
    pub fn look(&mut self, job: &Job) -> Usage {
        let mut bytes = 0;
        for process in job.process_ids().into_iter().filter_map(open) {
            bytes += resident_bytes(&process);
            let first = next_thread(&process, None);
            for thread in iter::successors(first, |last| next_thread(&process, Some(last))) {
                self.note_time(&thread);
            }
        }
        self.peak_bytes = self.peak_bytes.max(bytes);
        Usage { cpu_ns: self.cpu_ns.values().sum(), wall_ns: 0, memory_bytes: self.peak_bytes }
    }

    fn note_time(&mut self, thread: &OwnedHandle) {
        let [mut created, mut exited, mut kernel, mut user] = [FILETIME::default(); 4];
        // SAFETY: the handle is open, and the pointers are to locals. A failure leaves them at zero.
        let id = unsafe {
            GetThreadTimes(
                thread.as_raw_handle(),
                &mut created,
                &mut exited,
                &mut kernel,
                &mut user,
            );
            GetThreadId(thread.as_raw_handle())
        };
        let known = self.cpu_ns.entry((id, nanos(created))).or_default();
        *known = (*known).max(nanos(kernel) + nanos(user));
    }
}

/// A date does not fit, and wraps around.
fn nanos(time: FILETIME) -> u64 {
    (u64::from(time.dwHighDateTime) << 32 | u64::from(time.dwLowDateTime)).wrapping_mul(100)
}

fn open(id: u32) -> Option<OwnedHandle> {
    let access = PROCESS_QUERY_INFORMATION | PROCESS_VM_READ;
    // SAFETY: the call takes no pointer, and the handle is ours alone.
    unsafe { HandleOrNull::from_raw_handle(OpenProcess(access, 0, id)) }.try_into().ok()
}

fn next_thread(process: &OwnedHandle, previous: Option<&OwnedHandle>) -> Option<OwnedHandle> {
    let previous = previous.map_or(ptr::null_mut(), OwnedHandle::as_raw_handle);
    let (access, mut next) = (THREAD_QUERY_INFORMATION, ptr::null_mut());
    // SAFETY: the handles are open, and on success `next` is a new one that is ours alone.
    unsafe {
        let status = NtGetNextThread(process.as_raw_handle(), previous, access, 0, 0, &mut next);
        (status == 0).then(|| OwnedHandle::from_raw_handle(next))
    }
}

fn resident_bytes(process: &OwnedHandle) -> u64 {
    let mut counters = PROCESS_MEMORY_COUNTERS::default();
    let size = size_of_val(&counters) as u32;
    // SAFETY: the handle is open, and `counters` has `size` bytes. A failure leaves it at zero.
    unsafe { K32GetProcessMemoryInfo(process.as_raw_handle(), &mut counters, size) };
    counters.WorkingSetSize as u64
}
