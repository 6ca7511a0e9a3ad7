//! Running outside programs under limits, and measuring them.
//!
//! Programs are not started by dpbatch itself but by launchers: small copies of it, one for each
//! run in progress. A child's peak memory starts at its parent's, so only a small parent gives a
//! true figure; and a launcher outlives a killed dpbatch just long enough to end the program.

pub mod launcher;
mod platform;
mod program;
mod runner;

use std::time::Duration;

use serde::{Deserialize, Serialize};

pub use program::Program;
pub use runner::{Finished, Runner, Station};

use crate::text::show;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Limits {
    pub cpu: Duration,
    pub memory: u64,
    pub output: u64,
}

impl Limits {
    pub const DEFAULT: Limits =
        Limits { cpu: Duration::from_secs(10), memory: 2 << 30, output: 256 << 20 };
    /// Whether this system shows a running program's memory, so that it can be stopped in time.
    pub const MEMORY_IS_ENFORCED: bool = platform::SEES_USAGE;

    /// A program may run on past its limit until here, which shows how narrowly it missed.
    fn cpu_cutoff(&self) -> Duration {
        self.cpu.saturating_add(self.cpu / 2)
    }

    /// The backstop for a program that sleeps or waits.
    fn wall(&self) -> Duration {
        self.cpu.saturating_mul(2).saturating_add(Duration::from_secs(1))
    }
}

/// What a run and all its child processes used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Usage {
    pub cpu_ns: u64,
    pub wall_ns: u64,
    pub memory_bytes: u64,
}

/// How a run ended. A limit that was passed counts before the signal that it led to.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum End {
    Exited(i32),
    Signalled(i32),
    OverCpu,
    OverWall,
    OverMemory,
    OverOutput,
}

impl End {
    pub fn describe(self, limits: &Limits, usage: &Usage) -> String {
        let time = |duration: Duration| show::nanos(duration.as_nanos() as f64);
        let (cpu, wall) = (show::nanos(usage.cpu_ns as f64), show::nanos(usage.wall_ns as f64));
        match self {
            End::Exited(code) => format!("exit code {code}"),
            End::Signalled(signal) => {
                format!("killed by signal {signal}{}", platform::signal_name(signal))
            }
            End::OverCpu => {
                format!("used {cpu} of CPU time, over the limit of {}", time(limits.cpu))
            }
            End::OverWall => format!("still running after {wall}, with {cpu} of CPU time used"),
            End::OverMemory => {
                format!("used more than {} of memory", show::bytes(limits.memory as f64))
            }
            End::OverOutput => format!("wrote more than {}", show::bytes(limits.output as f64)),
        }
    }
}
