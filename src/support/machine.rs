//! The computer that a run is made on.

use std::{env, fs};

/// The CPU's model name, or its architecture where the system does not tell.
pub fn cpu_name() -> String {
    let listed = fs::read_to_string("/proc/cpuinfo").ok().and_then(|info| {
        let line = info.lines().find(|line| line.starts_with("model name"))?;
        Some(line.split_once(':')?.1.trim().to_owned())
    });
    listed
        .or_else(|| env::var("PROCESSOR_IDENTIFIER").ok())
        .unwrap_or_else(|| env::consts::ARCH.to_owned())
}

/// Tells apart computers, and containers on one, since each numbers its processes for itself.
pub fn identity() -> u32 {
    #[cfg(unix)]
    let host = rustix::system::uname().nodename().to_bytes().to_vec();
    #[cfg(not(unix))]
    let host = env::var("COMPUTERNAME").unwrap_or_default().into_bytes();
    let container = fs::read_link("/proc/self/ns/pid").unwrap_or_default();
    xxhash_rust::xxh3::xxh3_64(&[&host, container.as_os_str().as_encoded_bytes()].concat()) as u32
}

/// Whether no process on this computer has the id `pid`, as far as the system tells.
#[cfg(unix)]
pub fn has_ended(pid: u32) -> bool {
    use rustix::process::{Pid, test_kill_process};
    let pid = i32::try_from(pid).ok().and_then(Pid::from_raw);
    pid.is_some_and(|pid| test_kill_process(pid) == Err(rustix::io::Errno::SRCH))
}

#[cfg(windows)]
pub fn has_ended(pid: u32) -> bool {
    use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle};

    use windows_sys::Win32::Foundation::{ERROR_INVALID_PARAMETER, WAIT_OBJECT_0};
    use windows_sys::Win32::System::Threading::*;
    // SAFETY: the call takes no pointer, and the handle is ours alone.
    let opened = unsafe { HandleOrNull::from_raw_handle(OpenProcess(PROCESS_SYNCHRONIZE, 0, pid)) };
    match OwnedHandle::try_from(opened) {
        // SAFETY: the handle is open.
        Ok(process) => unsafe { WaitForSingleObject(process.as_raw_handle(), 0) == WAIT_OBJECT_0 },
        Err(_) => {
            std::io::Error::last_os_error().raw_os_error() == Some(ERROR_INVALID_PARAMETER as i32)
        }
    }
}
