//! Why sources did not become a program, and what a compiler complains of.

use std::io;

use crate::exec::{End, Finished, Limits};
use crate::store::scratch;
use crate::text::show;

/// The lines of a complaint that are kept.
const SHOWN_LINES: usize = 30;

/// Why sources did not become a program. Unlike an `io::Error`, this is about them alone.
#[derive(Clone, Debug, thiserror::Error)]
pub enum BuildError {
    #[error("{language} needs {tool}, which is not installed or not on the PATH")]
    NoToolchain { language: String, tool: String },
    #[error("there is no language for {0}, unless --languages adds one")]
    NoLanguage(String),
    #[error("its source file is missing")]
    NoSource,
    #[error(
        "it needs testlib.h, which was not found; set CXXFLAGS=-IFOLDER, for a folder that has it"
    )]
    NoTestlib,
    #[error("{0}")]
    Unusable(String),
    #[error("{tool} failed:\n{said}")]
    Rejected { tool: String, said: String },
}

impl BuildError {
    /// As the error of a run that cannot do without the program called `name`.
    pub fn stopping(self, name: &str) -> io::Error {
        cannot_start(name, io::Error::other(self))
    }

    /// On one line: the compiler's first error.
    pub fn brief(&self) -> String {
        let BuildError::Rejected { said, .. } = self else { return self.to_string() };
        let mut lines = said.lines().filter(|line| !line.starts_with('#'));
        let first = said.lines().find(|line| is_error(line)).or_else(|| lines.next());
        show::clip(first.unwrap_or_default().trim(), 300).into_owned()
    }

    /// Of a run of `tool` that failed, after saying `said`.
    pub(super) fn of(
        run: &Finished,
        mut said: String,
        tool: String,
        language: Option<&str>,
    ) -> io::Result<BuildError> {
        // A version manager leaves a stand-in on the PATH for a tool that is not there, as
        // Windows does for Python.
        if matches!(run.end, End::Exited(127 | 9009))
            && let Some(language) = language
        {
            return Ok(BuildError::NoToolchain { language: language.into(), tool });
        }
        // A compiler that quotes the source does so after a bar.
        if said
            .lines()
            .any(|line| line.ends_with(": No space left on device") && !line.contains('|'))
        {
            return Err(scratch::failure(format_args!("{tool} found no space left")));
        }
        // As GCC and Clang say it.
        if said.contains("testlib.h: No such file") || said.contains("'testlib.h' file not found") {
            return Ok(BuildError::NoTestlib);
        }
        if !matches!(run.end, End::Exited(_)) || said.trim().is_empty() {
            let end = run.end.describe(&Limits::COMPILER, &run.usage);
            said = format!("error: the compiler did not finish: {end}\n{said}");
        }
        // The first error may come after a page of warnings.
        let lines: Vec<&str> = said.trim().lines().collect();
        let first_error = lines.iter().position(|line| is_error(line)).unwrap_or(0);
        let skipped = if first_error < SHOWN_LINES / 2 { 0 } else { first_error };
        let said = lines.into_iter().skip(skipped).take(SHOWN_LINES).collect::<Vec<_>>().join("\n");
        Ok(BuildError::Rejected { tool, said })
    }
}

pub fn cannot_start(command: &str, cause: io::Error) -> io::Error {
    io::Error::other(format!("cannot start {command}: {cause}"))
}

fn is_error(line: &str) -> bool {
    let line = line.to_lowercase();
    ["error:", "error[", "fatal:", "undefined reference", "multiple definition"]
        .iter()
        .any(|mark| line.contains(mark))
}
