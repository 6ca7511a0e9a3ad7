//! The saved run: versioned JSON, written an entry at a time.

use std::fmt;
use std::io::{self, Write};

use serde::de::{Error as _, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::json;

use super::{About, Entries, Entry, EntrySpool, Metric, Run, Samples, Summary};
use crate::store::blob::Blob;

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
    #[error(transparent)]
    Io(#[from] io::Error),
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

pub fn load(text: &Blob) -> Result<Run, LoadError> {
    #[derive(Deserialize)]
    struct Versioned {
        format_version: u64,
    }
    #[derive(Deserialize)]
    struct Saved {
        format_version: u64,
        run: About,
        cases: SavedCases,
    }
    let parsed = serde_json::from_reader::<_, Saved>(text.reader());
    // A newer format need not parse as this one.
    let version = match &parsed {
        Ok(saved) => Some(saved.format_version),
        Err(_) => (serde_json::from_reader::<_, Versioned>(text.reader()).ok())
            .map(|head| head.format_version),
    };
    match (version, parsed) {
        (Some(version), _) if version > FORMAT_VERSION => Err(LoadError::Newer(version)),
        (Some(0), _) => Err(LoadError::Damaged("there is no format version 0".into())),
        (_, Err(error)) => Err(LoadError::Damaged(error.to_string())),
        (_, Ok(Saved { run, cases, .. })) => {
            check_values(&run.pace_ns, Metric::Time).map_err(LoadError::Damaged)?;
            if cases.metrics.iter().any(|&metric| metric != run.metric) {
                return Err(LoadError::Damaged("it has both times and counts".into()));
            }
            Ok(Run { about: run, entries: cases.entries? })
        }
    }
}

/// The list of cases, each packed into a spool as soon as it is read.
struct SavedCases {
    /// A failure to spool is kept here, so that a full disk is not reported as a damaged file.
    entries: io::Result<Entries>,
    /// What their samples measure.
    metrics: Vec<Metric>,
}

impl<'de> Deserialize<'de> for SavedCases {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(CasesVisitor)
    }
}

struct CasesVisitor;

impl<'de> Visitor<'de> for CasesVisitor {
    type Value = SavedCases;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a list of cases")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<SavedCases, A::Error> {
        let (mut spool, mut kept, mut metrics) = (EntrySpool::default(), Ok(()), Vec::new());
        while let Some(entry) = list.next_element::<Entry>()? {
            if let Some(samples) = entry.samples() {
                check_samples(samples).map_err(A::Error::custom)?;
                if !metrics.contains(&samples.metric) {
                    metrics.push(samples.metric);
                }
            }
            kept = kept.and_then(|()| spool.push(&entry));
        }
        Ok(SavedCases { entries: kept.map(|()| spool.finish()), metrics })
    }
}

fn check_samples(Samples { metric, old, new, .. }: &Samples) -> Result<(), String> {
    if ![0, new.len()].contains(&old.len()) {
        return Err("the old and the new samples do not pair up".into());
    }
    check_values(new, *metric).and(check_values(old, *metric))
}

fn check_values(values: &[f64], metric: Metric) -> Result<(), String> {
    let impossible = values.iter().find(|value| !(1e-3..1e18).contains(*value));
    impossible.map_or(Ok(()), |value| Err(format!("{value} is not a possible {}", metric.noun())))
}
