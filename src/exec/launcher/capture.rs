//! Keeping what a program prints.
//!
//! It comes through pipes, so that a full disk is the launcher's error to see. Few programs look
//! at whether their own writes succeed.

use std::fs::File;
use std::io::{self, Write};

use crate::exec::platform::Stream;

/// The bytes kept of the start of standard error, and of its end. Debug output may be endless.
const KEPT_ERRORS: usize = 16 << 10;

pub struct Capture {
    stdout: File,
    pub stdout_length: u64,
    most_stdout: u64,
    stderr: Vec<u8>,
    is_stderr_cut: bool,
}

impl Capture {
    pub fn new(stdout: File, most_stdout: u64) -> Capture {
        Capture { stdout, stdout_length: 0, most_stdout, stderr: Vec::new(), is_stderr_cut: false }
    }

    pub fn add(&mut self, stream: Stream, bytes: &[u8]) -> io::Result<()> {
        match stream {
            Stream::Stdout if self.is_overflowing() => {}
            Stream::Stdout => {
                self.stdout.write_all(bytes)?;
                self.stdout_length += bytes.len() as u64;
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

    pub fn stderr(&self) -> String {
        if !self.is_stderr_cut {
            return String::from_utf8_lossy(&self.stderr).into_owned();
        }
        let (start, end) = self.stderr.split_at(KEPT_ERRORS);
        format!("{}\n…\n{}", String::from_utf8_lossy(start), String::from_utf8_lossy(end))
    }
}
