//! How a solution is run on a test, and how its output is judged.

use std::time::Duration;

use super::finder::LONGEST_NAME;
use crate::exec::Overflow;
use crate::store::blob::Blob;
use crate::text::compare::Comparison;

#[derive(Clone)]
pub struct Rules {
    /// Of CPU time.
    pub time_limit: Duration,
    /// A run is ended at this many times the limit. Running on shows how narrowly it was missed.
    pub overtime: f64,
    /// How long it may go without using the CPU, if that is less than its whole time.
    pub idle_limit: Option<Duration>,
    pub memory_limit: u64,
    pub output_limit: u64,
    pub overflow: Overflow,
    /// What a solution gets on its command line, and in its folder.
    pub arguments: Vec<String>,
    pub files: Vec<(String, Blob)>,
    pub io: Io,
    pub tidying: Tidying,
    /// What judges an output where there is no checker.
    pub comparison: Comparison,
    pub checker_arguments: Vec<String>,
    /// What a validator finds in its environment.
    pub validator_variables: Vec<(String, String)>,
    pub worth: Worth,
    /// `None` where the package publishes none.
    pub hashes: Option<Box<Hashes>>,
    /// `None` for a loose test.
    pub membership: Option<Membership>,
}

#[derive(Clone)]
pub struct Membership {
    pub package: String,
    pub group: String,
}

/// The score that a test gives.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Worth {
    /// Whatever number the checker gives, if any.
    AsChecked,
    /// None, whatever the checker says.
    NotCounted,
    /// None, and a checker that gives one is at fault.
    NoScore,
    Points {
        /// `None` if the checker must give the points.
        accepted: Option<f64>,
        rejected: f64,
        /// The range of the points that the checker may give, if it may give any.
        from_checker: Option<[f64; 2]>,
    },
}

/// The files that a solution opens for itself, in place of standard input and output.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Io {
    pub input: Option<String>,
    pub output: Option<String>,
}

impl Io {
    pub fn new(input: Option<String>, output: Option<String>) -> Result<Io, String> {
        if input.iter().chain(&output).any(|name| name.len() > LONGEST_NAME) {
            return Err(format!("the name of a file may have at most {LONGEST_NAME} bytes"));
        }
        let is_path = |name: &&String| name.contains(['/', '\\', ':']) || name.ends_with('.');
        match input.iter().chain(&output).find(is_path) {
            Some(name) => Err(format!("found {name:?}, expected the name of a file")),
            None => Ok(Io { input, output }),
        }
    }
}

/// The SHA-256 of each file of a test in hexadecimal, unless the package's list lacks it.
#[derive(Clone)]
pub struct Hashes {
    pub input: Option<String>,
    pub answer: Option<String>,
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
            overtime: 1.5,
            idle_limit: None,
            overflow: Overflow::Stopped,
            arguments: Vec::new(),
            files: Vec::new(),
            checker_arguments: Vec::new(),
            validator_variables: Vec::new(),
            worth: Worth::AsChecked,
            membership: None,
            io: Io::default(),
            hashes: None,
            tidying: Tidying::On,
            comparison: Comparison::default(),
        }
    }
}
