//! Measuring a running tree of processes through `/proc`.

use std::collections::{HashMap, VecDeque};
use std::time::Instant;
use std::{fs, io, iter};

use rustix::process::{self, Pid};

use crate::exec::Usage;

/// This process and every one below it, parents first, each with the number of its threads.
pub fn family() -> impl Iterator<Item = (Pid, u64)> {
    let mut waiting = VecDeque::from([process::getpid()]);
    iter::from_fn(move || {
        let (pid, mut threads) = (waiting.pop_front()?, 0);
        for thread in fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten() {
            let children = fs::read_to_string(thread.path().join("children")).unwrap_or_default();
            waiting.extend(
                children.split_whitespace().filter_map(|pid| Pid::from_raw(pid.parse().ok()?)),
            );
            threads += 1;
        }
        Some((pid, threads))
    })
}

pub fn descendants() -> Vec<Pid> {
    family().skip(1).map(|(pid, _)| pid).collect()
}

/// A child's peak memory starts at the launcher's, so this lets go of the code that started it up.
pub fn shrink() -> io::Result<()> {
    let mut range = None;
    for line in fs::read_to_string("/proc/self/smaps")?.lines() {
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            [addresses, mode, .., file] if addresses.contains('-') => {
                let address = |text| usize::from_str_radix(text, 16).ok();
                let is_code = file.starts_with('/') && ["r--p", "r-xp"].contains(&mode);
                let ends = addresses.split_once('-').filter(|_| is_code);
                range = ends.and_then(|(start, end)| Some(address(start)?..address(end)?));
            }
            ["Anonymous:", "0", _] => {
                let Some(range) = range.take() else { continue };
                // SAFETY: nothing has written to these pages of a file, so they come back the same.
                unsafe { libc::madvise(range.start as _, range.len(), libc::MADV_DONTNEED) };
            }
            _ => {}
        }
    }
    // This makes the kernel forget the peak so far.
    fs::write("/proc/self/clear_refs", "5")
}

/// What proc_pid_stat(5) says of one process.
struct Process {
    pid: Pid,
    parent: u64,
    /// With the id, this tells it from an earlier process.
    started: u64,
    /// Its own CPU time, and that of the children that it has waited for.
    cpu_ns: u64,
    children_cpu_ns: u64,
    resident_bytes: u64,
    /// Equal for a parent and a child that share all their memory, as after `vfork`.
    address_space: [u64; 3],
}

impl Process {
    fn read(pid: Pid) -> Option<Process> {
        let stat = fs::read(format!("/proc/{pid}/stat")).ok()?;
        let stat = String::from_utf8_lossy(&stat);
        // The name, field 2, may hold spaces and brackets.
        let fields: Vec<&str> = stat.rsplit(')').next()?.split_whitespace().collect();
        let field = |number: usize| fields.get(number - 3)?.parse::<u64>().ok();
        let tick_ns = 1_000_000_000 / rustix::param::clock_ticks_per_second();
        let (size, pages, stack) = (field(23)?, field(24)?, field(28)?);
        Some(Process {
            pid,
            parent: field(4)?,
            started: field(22)?,
            cpu_ns: precise_cpu_ns(pid).unwrap_or((field(14)? + field(15)?) * tick_ns),
            children_cpu_ns: (field(16)? + field(17)?) * tick_ns,
            resident_bytes: pages * rustix::param::page_size() as u64,
            address_space: [size, pages, stack],
        })
    }

    /// Its resident memory, with each shared page divided among those who share it.
    fn proportional_bytes(&self) -> u64 {
        let Ok(maps) = fs::read_to_string(format!("/proc/{}/smaps_rollup", self.pid)) else {
            return Process::read(self.pid).map_or(0, |now| now.resident_bytes);
        };
        let line = maps.lines().find_map(|line| line.strip_prefix("Pss:")).unwrap_or_default();
        line.trim_end_matches("kB").trim().parse::<u64>().unwrap_or(0) * 1024
    }
}

/// `/proc` counts in hundredths of a second, which would miss a short child altogether.
fn precise_cpu_ns(pid: Pid) -> Option<u64> {
    let (mut clock, mut time) = (0, libc::timespec { tv_sec: 0, tv_nsec: 0 });
    // SAFETY: both pointers are to locals that outlive the calls. No safe wrapper has this clock.
    let read = unsafe {
        libc::clock_getcpuclockid(pid.as_raw_pid(), &mut clock) == 0
            && libc::clock_gettime(clock, &mut time) == 0
    };
    read.then_some(time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64)
}

/// Follows one tree from look to look.
#[derive(Default)]
pub struct Meter {
    /// The CPU time of each process when it was last seen. A parent that ignores SIGCHLD never
    /// takes over that of its children, so nothing else remembers it.
    cpu_ns: HashMap<(Pid, u64), u64>,
    next_weighing: Option<Instant>,
    /// The CPU time so far, and the peak of memory.
    pub usage: Usage,
}

impl Meter {
    pub fn look(&mut self, memory_limit: u64) {
        let processes: Vec<Process> = descendants().into_iter().filter_map(Process::read).collect();
        for process in &processes {
            self.cpu_ns.insert((process.pid, process.started), process.cpu_ns);
        }
        // Each sum misses some children, and neither counts one twice.
        let seen: u64 = self.cpu_ns.values().sum();
        let waited_for = processes.iter().map(|own| own.cpu_ns + own.children_cpu_ns).sum();
        self.usage.cpu_ns = self.usage.cpu_ns.max(seen).max(waited_for);

        let resident = || processes.iter().map(|process| process.resident_bytes);
        let peak = self.usage.memory_bytes.max(resident().max().unwrap_or(0));
        self.usage.memory_bytes = peak;
        let start = Instant::now();
        if resident().sum::<u64>() > peak && self.next_weighing.is_none_or(|next| start >= next) {
            // Processes come and go while they are weighed, so a new peak must show twice.
            let first = weigh_tree();
            if first > peak {
                self.usage.memory_bytes = peak.max(first.min(weigh_tree()));
            }
            // Weighing walks every page, and is kept to a small share of the time.
            let is_near_limit = resident().sum::<u64>() > memory_limit;
            self.next_weighing =
                Some(start + start.elapsed() * if is_near_limit { 10 } else { 50 });
        }
    }
}

/// The memory of the whole tree, with each page counted once.
fn weigh_tree() -> u64 {
    let processes: Vec<Process> = descendants().into_iter().filter_map(Process::read).collect();
    let has_own_memory = |child: &&Process| {
        !processes.iter().any(|parent| {
            parent.pid.as_raw_pid() as u64 == child.parent
                && parent.address_space == child.address_space
        })
    };
    processes.iter().filter(has_own_memory).map(Process::proportional_bytes).sum()
}
