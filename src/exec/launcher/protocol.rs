//! What dpbatch and a launcher say to each other, one line of JSON each way for a run.

use std::ffi::OsString;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::exec::{End, Limits, Usage};

/// The first argument that makes dpbatch a launcher. The second is its scratch folder.
pub const ARGUMENT: &str = "--launcher";
/// The file in the scratch folder whose start is the standard output of the last run.
pub const STDOUT: &str = "stdout";
/// The file there that holds the one request of a launcher that is one of a [pair](super::pair).
pub const REQUEST: &str = "request";

/// Paths are absolute. They are not `PathBuf`s, which JSON takes only if they are UTF-8.
#[derive(Serialize, Deserialize)]
pub struct Request {
    pub words: Vec<OsString>,
    pub folder: OsString,
    /// `None` for the launcher's own standard input and output.
    pub stdin: Option<OsString>,
    /// The files that the limit on output holds for.
    pub outputs: Vec<OsString>,
    pub limits: Limits,
}

pub type Reply = Result<Ended, Failure>;

#[derive(Serialize, Deserialize)]
pub struct Ended {
    pub end: End,
    pub at: SystemTime,
    pub usage: Usage,
    pub stdout_length: u64,
    pub stderr: String,
}

#[derive(Serialize, Deserialize)]
pub enum Failure {
    CannotStart(String),
    Scratch(String),
    Stopped,
}

impl Failure {
    pub fn scratch(error: std::io::Error) -> Failure {
        Failure::Scratch(error.to_string())
    }
}
