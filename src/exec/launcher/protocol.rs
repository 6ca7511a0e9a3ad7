//! What dpbatch and a launcher say to each other, one message each way for a run.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::time::SystemTime;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::exec::platform::Cage;
use crate::exec::{End, Limits, Usage};

/// The first argument that makes dpbatch a launcher. The second is its scratch folder.
pub const ARGUMENT: &str = "--launcher";
/// The file in the scratch folder that holds the standard output of the last run, if that is long.
pub const STDOUT: &str = "stdout";
/// The file there that holds the one request of a launcher that is one of a [pair](super::pair).
pub const REQUEST: &str = "request";

/// Paths are absolute. They are not `PathBuf`s, which serde takes only if they are UTF-8.
#[derive(Serialize, Deserialize)]
pub struct Request {
    pub words: Vec<OsString>,
    pub variables: Vec<(String, String)>,
    pub folder: OsString,
    /// `None` for the launcher's own standard input and output.
    pub stdin: Option<OsString>,
    /// The files that the limit on output holds for.
    pub outputs: Vec<OsString>,
    pub limits: Limits,
    pub cage: Option<Cage>,
}

pub type Reply = Result<Ended, Failure>;

#[derive(Serialize, Deserialize)]
pub struct Ended {
    pub end: End,
    pub at: SystemTime,
    pub usage: Usage,
    pub stdout: Stdout,
    pub stderr: String,
}

#[derive(Serialize, Deserialize)]
pub enum Stdout {
    Short(Vec<u8>),
    InFile { length: u64 },
}

#[derive(Serialize, Deserialize)]
pub enum Failure {
    CannotStart(String),
    Scratch(String),
    Stopped,
}

impl Failure {
    pub fn scratch(error: io::Error) -> Failure {
        Failure::Scratch(error.to_string())
    }
}

/// A message is its length and then its bytes, in one write.
pub fn send(mut pipe: impl Write, message: &impl Serialize) -> io::Result<()> {
    let mut bytes = postcard::to_stdvec(message).map_err(io::Error::other)?;
    // Standard output would hold back what follows the last line end, and wake the reader twice.
    bytes.push(b'\n');
    pipe.write_all(&[&bytes.len().to_ne_bytes()[..], &bytes].concat())?;
    pipe.flush()
}

pub fn receive<M: DeserializeOwned>(mut pipe: impl Read) -> io::Result<M> {
    let (mut length, mut bytes) = ([0; size_of::<usize>()], Vec::new());
    pipe.read_exact(&mut length)?;
    pipe.take(usize::from_ne_bytes(length) as u64).read_to_end(&mut bytes)?;
    postcard::from_bytes(&bytes).map_err(io::Error::other)
}
