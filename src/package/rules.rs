//! How a solution is run on a test, and how its output is judged.

use std::time::Duration;

use crate::text::compare::Comparison;

#[derive(Clone, Debug)]
pub struct Rules {
    /// Of CPU time.
    pub time_limit: Duration,
    pub memory_limit: u64,
    pub output_limit: u64,
    pub io: Io,
    pub tidying: Tidying,
    /// What judges an output where there is no checker.
    pub comparison: Comparison,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Io {
    Standard,
    /// The names of the files that a solution opens for itself.
    Files {
        input: String,
        output: String,
    },
}

/// Whether inputs, answers and outputs that are text are [tidied](super::tidy).
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tidying {
    On,
    Off,
}

impl Default for Rules {
    fn default() -> Rules {
        Rules {
            time_limit: Duration::from_secs(10),
            memory_limit: 2 << 30,
            output_limit: 256 << 20,
            io: Io::Standard,
            tidying: Tidying::On,
            comparison: Comparison::default(),
        }
    }
}
