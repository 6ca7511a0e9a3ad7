//! Reports, each a function of a run's entries and of what is known about the run.

mod csv;
pub mod earlier;
mod excerpts;
mod grade;
pub mod html;
mod json;
mod junit;
mod markdown;
mod matrix;
mod score_table;
pub mod terminal;
mod trend;
mod wording;
mod worst;

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use self::earlier::{Replacement, Replacing};
use self::wording::{
    Mood, complaint, conclusions, facts, figure, headline, mood, notes, or_blank, tally,
};
use crate::record::{About, Entry, Metric, Summary};
use crate::store::atomic::cannot_write;
use crate::support::path::folder_of;

type Out = BufWriter<File>;

/// A format sees each entry once, so that no report needs the whole run in memory.
trait Format: Send {
    /// Before the first entry, if it is not time.
    fn set_metric(&mut self, _: Metric) {}
    fn add(&mut self, entry: &Entry) -> io::Result<()>;
    fn finish(self: Box<Self>, about: &About, summary: &Summary) -> io::Result<Out>;
}

/// A report that is being written. It takes its place only when it is finished.
pub struct Report {
    path: PathBuf,
    format: Box<dyn Format>,
    replacement: Replacement,
}

impl Report {
    /// Starts the report in the format that the extension of `path` names.
    pub fn create(path: &Path, replacing: Replacing) -> io::Result<Report> {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        let start: fn(Out) -> io::Result<Box<dyn Format>> = match extension.to_str() {
            Some("csv") => csv::start,
            Some("json") => json::start,
            Some("md") => markdown::start,
            Some("html" | "htm") => html::start,
            Some("xml") => junit::start,
            _ => {
                let cause = "a report's name must end in .csv, .json, .md, .html or .xml";
                return Err(cannot_write(path, io::Error::other(cause)));
            }
        };
        let create = || {
            // A folder that is missing is more likely mistyped than wanted.
            folder_of(path).metadata()?;
            let (replacement, file) = Replacement::create(path, replacing)?;
            Ok(Report {
                path: path.into(),
                format: start(BufWriter::with_capacity(1 << 16, file))?,
                replacement,
            })
        };
        create().map_err(|error| cannot_write(path, error))
    }

    /// Whether the run must hash its inputs for this report.
    pub fn is_saved_run(path: &Path) -> bool {
        path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
    }

    pub fn set_metric(&mut self, metric: Metric) {
        self.format.set_metric(metric);
    }

    pub fn add(&mut self, entry: &Entry) -> io::Result<()> {
        self.format.add(entry).map_err(|error| cannot_write(&self.path, error))
    }

    pub fn finish(self, about: &About, summary: &Summary) -> io::Result<()> {
        let flushed = self.format.finish(about, summary).and_then(|mut out| out.flush());
        flushed
            .and_then(|()| self.replacement.commit())
            .map_err(|error| cannot_write(&self.path, error))
    }
}
