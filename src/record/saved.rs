//! The saved run: versioned JSON, written an entry at a time.

use std::io::{self, Write};

use serde::Deserialize;
use serde_json::json;

use super::{About, Entry, Run, Summary};

const FORMAT_VERSION: u64 = 2;
/// How every version of the format starts, unless another program has rewritten it.
pub const START: &str = "{\n  \"format_version\": ";

#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error(
        "it has format version {0}, and this dpbatch reads up to {FORMAT_VERSION}; upgrade dpbatch"
    )]
    Newer(u64),
    #[error("it is damaged, or not a saved run: {0}")]
    Damaged(String),
}

pub fn begin(out: &mut dyn Write) -> io::Result<()> {
    write!(out, "{START}{FORMAT_VERSION},\n  \"cases\": [")
}

pub fn add(out: &mut impl Write, entry: &Entry, is_first: bool) -> io::Result<()> {
    out.write_all(if is_first { b"\n    " } else { b",\n    " })?;
    Ok(serde_json::to_writer(out, entry)?)
}

/// The summary is for other programs. Loading works it out again from the cases.
pub fn end(out: &mut dyn Write, about: &About, summary: &Summary) -> io::Result<()> {
    let figures = if about.metric.is_time() { "times_ns" } else { "instructions" };
    let totals = json!({
        "passed": summary.passed(about),
        "cases": summary.cases(),
        "verdicts": serde_json::Map::from_iter(summary.statuses().map(|(name, count)| (name.into(), count.into()))),
        figures: summary.timings(),
    });
    let rest = serde_json::to_string_pretty(&json!({ "run": about, "summary": totals }))?;
    writeln!(out, "\n  ],{}", &rest[1..])
}

pub fn load(text: &str) -> Result<Run, LoadError> {
    #[derive(Deserialize)]
    struct Versioned {
        format_version: u64,
    }
    #[derive(Deserialize)]
    struct Saved {
        format_version: u64,
        run: About,
        cases: Vec<Entry<'static>>,
    }
    let parsed = serde_json::from_str::<Saved>(text);
    // A newer format need not parse as this one.
    let version = match &parsed {
        Ok(saved) => Some(saved.format_version),
        Err(_) => serde_json::from_str::<Versioned>(text).ok().map(|head| head.format_version),
    };
    match (version, parsed) {
        (Some(version), _) if version > FORMAT_VERSION => Err(LoadError::Newer(version)),
        (Some(0), _) => Err(LoadError::Damaged("there is no format version 0".into())),
        (_, Err(error)) => Err(LoadError::Damaged(error.to_string())),
        (_, Ok(Saved { run, cases, .. })) => {
            let timed = || cases.iter().filter_map(Entry::samples);
            let samples = timed().flat_map(|samples| samples.new.iter().chain(&samples.old));
            if let Some(value) =
                samples.chain(&run.pace_ns).find(|value| !(1e-3..1e18).contains(*value))
            {
                let noun = run.metric.noun();
                return Err(LoadError::Damaged(format!("{value} is not a possible {noun}")));
            }
            if timed().any(|samples| samples.metric != run.metric) {
                return Err(LoadError::Damaged("it has both times and counts".into()));
            }
            if timed().any(|samples| ![0, samples.new.len()].contains(&samples.old.len())) {
                return Err(LoadError::Damaged(
                    "the old and the new samples do not pair up".into(),
                ));
            }
            Ok(Run { about: run, entries: cases })
        }
    }
}
