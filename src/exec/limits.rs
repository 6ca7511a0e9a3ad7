//! What a run may use, what it used, and how it ended.

use std::time::Duration;

use borsh::{BorshDeserialize, BorshSerialize};
use serde::{Deserialize, Serialize};

use super::confinement::{MOST_FILES, MOST_PROCESSES, MOST_THREADS};
use super::platform;
use crate::text::show;

/// A run is ended as soon as it passes one of these.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Limits {
    pub cpu: Duration,
    pub wall: Duration,
    /// How long it may go without using the CPU at all.
    pub idle: Duration,
    /// Resident bytes. The stack may take all of them.
    pub memory: u64,
    /// Bytes of standard output, and of each file that is collected.
    pub output: u64,
    pub overflow: Overflow,
}

/// What becomes of a program that writes more than it may.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Overflow {
    Stopped,
    /// The rest is thrown away, and it counts only if the program then ends well.
    Discarded,
}

impl Limits {
    /// Whether this system shows a running program's memory, so that it can be stopped in time.
    pub const MEMORY_IS_ENFORCED: bool = platform::SEES_USAGE;

    /// For the jury's programs: checkers, validators and generators.
    pub const JURY: Limits = Limits {
        cpu: Duration::from_secs(10),
        wall: Duration::from_secs(30),
        idle: Duration::from_secs(5),
        memory: 2 << 30,
        output: 256 << 20,
        overflow: Overflow::Stopped,
    };

    pub const COMPILER: Limits = Limits {
        cpu: Duration::from_secs(60),
        wall: Duration::from_secs(180),
        idle: Duration::from_secs(10),
        memory: 2 << 30,
        output: 512 << 20,
        overflow: Overflow::Stopped,
    };
}

/// What a run and all its child processes used.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, BorshSerialize, BorshDeserialize,
)]
pub struct Usage {
    pub cpu_ns: u64,
    pub wall_ns: u64,
    pub memory_bytes: u64,
}

impl Usage {
    pub fn cpu(&self) -> Duration {
        Duration::from_nanos(self.cpu_ns)
    }

    /// A run that ran out of wall time while it was busy, and not asleep, was kept from the CPU.
    pub fn was_busy(&self) -> bool {
        self.cpu_ns > self.wall_ns / 50
    }
}

/// How a run ended. A limit that was passed counts before the signal that it led to.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum End {
    Exited(i32),
    /// On Windows it is the status of a crash, which is negative.
    Signalled(i32),
    OverCpu,
    /// Over the limit on wall time, or on idle time.
    OverWall,
    OverMemory,
    OverOutput,
    /// It was confined, and had more processes or threads than it may.
    OverProcesses,
    /// The same for files.
    OverFiles,
}

impl End {
    pub fn describe(self, limits: &Limits, usage: &Usage) -> String {
        let (cpu, wall) = (show::nanos(usage.cpu_ns as f64), show::nanos(usage.wall_ns as f64));
        match self {
            End::Exited(code) => format!("exit code {code}"),
            End::Signalled(status @ ..0) => {
                format!("crashed with status {status:#X}{}", platform::signal_name(status))
            }
            End::Signalled(signal) => {
                format!("killed by signal {signal}{}", platform::signal_name(signal))
            }
            End::OverCpu => {
                format!("used {cpu} of CPU time, over the limit of {}", show::duration(limits.cpu))
            }
            End::OverWall => format!("still running after {wall}, with {cpu} of CPU time used"),
            End::OverMemory => {
                format!("used more than {} of memory", show::bytes(limits.memory as f64))
            }
            End::OverOutput => format!("wrote more than {}", show::bytes(limits.output as f64)),
            End::OverFiles => format!("made more than {} files", show::grouped(MOST_FILES as u64)),
            End::OverProcesses => {
                format!("had more than {MOST_PROCESSES} processes or {MOST_THREADS} threads")
            }
        }
    }
}
