//! Keeping what a program prints.
//!
//! It comes through pipes, so that a full disk is the launcher's error to see. Few programs look
//! at whether their own writes succeed.

use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;

use super::protocol::Stdout;
use crate::exec::platform::Stream;

/// The bytes kept of the start of standard error, and of its end. Debug output may be endless.
const KEPT_ERRORS: usize = 16 << 10;
/// An output up to this long needs no file. The launcher must stay small.
const SHORT_OUTPUT: usize = 16 << 10;

pub struct Capture {
    short: Vec<u8>,
    path: PathBuf,
    file: Option<File>,
    stdout_length: u64,
    most_stdout: u64,
    stderr: Vec<u8>,
    is_stderr_cut: bool,
}

impl Capture {
    /// `path` is for a long output.
    pub fn new(path: PathBuf, most_stdout: u64) -> Capture {
        let (short, stderr) = (Vec::new(), Vec::new());
        Capture {
            short,
            path,
            file: None,
            stdout_length: 0,
            most_stdout,
            stderr,
            is_stderr_cut: false,
        }
    }

    pub fn add(&mut self, stream: Stream, bytes: &[u8]) -> io::Result<()> {
        match stream {
            Stream::Stdout if self.is_overflowing() => {}
            Stream::Stdout => {
                self.stdout_length += bytes.len() as u64;
                match &mut self.file {
                    Some(file) => file.write_all(bytes)?,
                    None if self.stdout_length <= SHORT_OUTPUT as u64 => self.short.extend(bytes),
                    none => {
                        let file = none.insert(File::create(&self.path)?);
                        file.write_all(&self.short).and_then(|()| file.write_all(bytes))?;
                    }
                }
            }
            Stream::Stderr => {
                self.stderr.extend_from_slice(bytes);
                if self.stderr.len() > 3 * KEPT_ERRORS {
                    self.stderr.drain(KEPT_ERRORS..self.stderr.len() - KEPT_ERRORS);
                    self.is_stderr_cut = true;
                }
            }
        }
        Ok(())
    }

    pub fn is_overflowing(&self) -> bool {
        self.stdout_length > self.most_stdout
    }

    pub fn into_stdout(self) -> Stdout {
        match self.file {
            Some(_) => Stdout::InFile { length: self.stdout_length },
            None => Stdout::Short(self.short),
        }
    }

    pub fn stderr(&self) -> String {
        if !self.is_stderr_cut {
            return String::from_utf8_lossy(&self.stderr).into_owned();
        }
        let (start, end) = self.stderr.split_at(KEPT_ERRORS);
        format!("{}\n…\n{}", String::from_utf8_lossy(start), String::from_utf8_lossy(end))
    }
}
