//! Measuring a running group of processes on macOS, which does not enforce `RLIMIT_AS`.

use std::collections::HashMap;

use mach2::mach_time::mach_timebase_info;
use rustix::process::Pid;

use crate::exec::Usage;

/// More than this are not listed.
const MOST_LISTED: usize = 1024;

/// Follows one group from look to look.
#[derive(Default)]
pub struct Meter {
    /// The CPU time of each process when it was last seen, by its id and the time of its start.
    cpu_ticks: HashMap<(libc::pid_t, u64), u64>,
    /// The CPU time so far, and the peak of memory.
    pub usage: Usage,
}

impl Meter {
    pub fn look(&mut self, group: Pid) {
        let mut bytes = 0;
        for pid in members(group) {
            let Some(used) = used_by(pid) else { continue };
            let ticks = used.ri_user_time + used.ri_system_time;
            self.cpu_ticks.insert((pid, used.ri_proc_start_abstime), ticks);
            // Unlike the resident size, this counts compressed pages and not shared libraries.
            bytes += used.ri_phys_footprint;
        }
        self.usage.cpu_ns = nanos(self.cpu_ticks.values().sum());
        self.usage.memory_bytes = self.usage.memory_bytes.max(bytes);
    }
}

fn members(group: Pid) -> impl Iterator<Item = libc::pid_t> {
    let mut pids: [libc::pid_t; MOST_LISTED] = [0; MOST_LISTED];
    let size = size_of_val(&pids) as libc::c_int;
    // SAFETY: `pids` has `size` bytes. What the call does not fill stays at zero.
    unsafe { libc::proc_listpgrppids(group.as_raw_pid(), pids.as_mut_ptr().cast(), size) };
    pids.into_iter().filter(|&pid| pid != 0)
}

fn used_by(pid: libc::pid_t) -> Option<libc::rusage_info_v0> {
    // SAFETY: the struct is plain integers, and is the one of this version. The call is declared
    // with a pointer to a pointer, but takes the address of the struct itself.
    unsafe {
        let mut used: libc::rusage_info_v0 = std::mem::zeroed();
        let result = libc::proc_pid_rusage(pid, libc::RUSAGE_INFO_V0, (&raw mut used).cast());
        (result == 0).then_some(used)
    }
}

/// A tick is 1 ns on Intel's CPUs, and 125/3 ns on Apple's first ones.
fn nanos(ticks: u64) -> u64 {
    let mut tick = mach_timebase_info { numer: 1, denom: 1 };
    // SAFETY: the pointer is to a local that outlives the call.
    unsafe { mach_timebase_info(&mut tick) };
    ticks * u64::from(tick.numer) / u64::from(tick.denom)
}
