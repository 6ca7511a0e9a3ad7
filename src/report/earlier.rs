//! Telling an earlier report of ours, which may be replaced, from a file of the user's.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use super::csv::{COLUMNS, COUNT_COLUMNS, FIRST_COLUMNS};
use super::score_table;
use crate::record::{Run, saved};
use crate::store::atomic::{Staged, Version, cannot_write};
use crate::store::blob::Blob;
use crate::support::path::{has_extension, resolve};

/// All the signs of a report are this near its start.
const HEAD_BYTES: u64 = 1 << 20;

/// What a report may take the place of.
#[derive(Clone, Copy, Default)]
pub struct Replacing {
    /// Whether any file may be replaced, and not only an earlier report.
    pub any_file: bool,
    /// Whether a saved run is kept all the same, as by the commands that could not make it again.
    pub spares_saved_runs: bool,
    /// Whether the report is one of `bench`, and so may take the place of an earlier baseline.
    pub is_baseline: bool,
}

impl Replacing {
    /// Fails unless what is at `path` may be replaced.
    fn allow(self, path: &Path) -> io::Result<Version> {
        let version = Version::of(path);
        if !path.is_file() {
            return Ok(version);
        }
        if self.spares_saved_runs && is_saved_run(path)? {
            return Err(io::Error::other("it is a saved run, which this command never replaces"));
        }
        if !self.any_file
            && let Some(reason) = self.reason_to_keep(path)?
        {
            return Err(io::Error::other(format!("{reason}; --overwrite replaces it")));
        }
        Ok(version)
    }

    fn reason_to_keep(self, path: &Path) -> io::Result<Option<&'static str>> {
        let head = head(path)?;
        Ok(if score_table::is_header(head.lines().next().unwrap_or_default()) {
            let is_untouched =
                score_table::is_untouched(&String::from_utf8_lossy(&fs::read(path)?));
            (!is_untouched).then_some("it is a score table that has been edited")
        } else if is_saved_run(path)? {
            (!self.is_baseline && is_of_bench(path)?)
                .then_some("it is a saved run of bench, and may be a baseline")
        } else {
            (!is_other_report(&head)).then_some("it exists, and is not a report of dpbatch")
        })
    }
}

/// A report that waits to take its place.
pub struct Replacement {
    staged: Staged,
    replacing: Replacing,
}

impl Replacement {
    pub fn create(path: &Path, replacing: Replacing) -> io::Result<(Replacement, File)> {
        let target = resolve(path)?;
        let (staged, file) = Staged::create(&target, replacing.allow(&target)?)?;
        Ok((Replacement { staged, replacing }, file))
    }

    /// If a file was saved there during the run, it is replaced only if it is another run's report.
    pub fn commit(mut self) -> io::Result<()> {
        let only_reports = Replacing { any_file: false, ..self.replacing };
        if self.staged.is_overtaken()
            && let Ok(version) = only_reports.allow(self.staged.target())
        {
            self.staged.expect(version);
        }
        self.staged.commit()
    }
}

/// Writes a small report in one go.
pub fn write(path: &Path, contents: &[u8], replacing: Replacing) -> io::Result<()> {
    let write = || {
        let (replacement, mut file) = Replacement::create(path, replacing)?;
        file.write_all(contents)?;
        replacement.commit()
    };
    write().map_err(|error| cannot_write(path, error))
}

fn head(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    File::open(path)?.take(HEAD_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).replace("\r\n", "\n"))
}

fn load(path: &Path) -> Option<Run> {
    saved::load(&Blob::of_path(path, 0).ok()?).ok()
}

fn is_saved_run(path: &Path) -> io::Result<bool> {
    Ok(head(path)?.starts_with(saved::START) && head(path)?.contains("\n  \"cases\": [")
        || (has_extension(path, &["json"]) && load(path).is_some()))
}

/// A saved run names its command after all its cases, and loading millions of those is slow.
fn is_of_bench(saved_run: &Path) -> io::Result<bool> {
    let (mut file, mut tail) = (File::open(saved_run)?, Vec::new());
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(HEAD_BYTES)))?;
    file.read_to_end(&mut tail)?;
    Ok(match String::from_utf8_lossy(&tail).split_once("\n    \"command\": ") {
        Some((_, command)) => command.starts_with("\"bench\""),
        None => load(saved_run).is_some_and(|run| run.about.command == "bench"),
    })
}

/// `text` is the start of the file. An empty one, as `mktemp` makes, has nothing to lose.
fn is_other_report(text: &str) -> bool {
    let (first, last) =
        (text.lines().next().unwrap_or_default(), text.lines().last().unwrap_or_default());
    let of_counts = [&COLUMNS[..], &COUNT_COLUMNS].concat();
    let is_csv = [&COLUMNS[..], &COLUMNS[..FIRST_COLUMNS], &of_counts]
        .iter()
        .any(|own| own.join(",") == first);
    let is_markdown = first.starts_with("## dpbatch ") && last.contains(" · Version: dpbatch ");
    let is_page =
        first.starts_with("<!DOCTYPE html>") && text.contains("<p class=\"kicker\">dpbatch ");
    let is_junit =
        text.lines().nth(1).is_some_and(|line| line.starts_with("<testsuites name=\"dpbatch "));
    let is_play = first.starts_with("{\"source\":") && first.contains(",\"play\":");
    let is_man_page = text.lines().take(3).any(|line| line.starts_with(".TH dpbatch"));
    let signs = [text.is_empty(), is_csv, is_markdown, is_page, is_junit, is_play, is_man_page];
    signs.contains(&true)
}
