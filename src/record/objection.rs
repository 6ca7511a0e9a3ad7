//! The reasons for which a run fails that belong to no one entry.

use std::fmt;

use super::{Change, Metric, Remark, Speed, Stop};
use crate::text::show;

/// Why a run does not pass, whatever its entries say.
pub enum Objection<'a> {
    Stopped(Stop),
    SlowerOverall(&'a Change),
    TooFewSamples,
    /// A slowdown by this ratio that the samples neither show nor rule out.
    Unsure(f64, Metric),
    Other(&'a str),
    InPackage(&'a Remark),
}

impl Objection<'_> {
    /// What stands in place of a verdict, where a report has only rows.
    pub fn name(&self) -> &'static str {
        match self {
            Objection::Stopped(Stop::Interrupted) => "interrupted",
            Objection::Stopped(Stop::FailFast) => "stopped",
            Objection::SlowerOverall(_) => Speed::Slower.name(),
            Objection::TooFewSamples | Objection::Unsure(..) => Speed::Inconclusive.name(),
            Objection::Other(_) | Objection::InPackage(_) => "failed",
        }
    }
}

impl fmt::Display for Objection<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Objection::Stopped(Stop::Interrupted) => {
                write!(f, "The run was interrupted, and holds only the tests that had finished.")
            }
            Objection::Stopped(Stop::FailFast) => {
                write!(f, "The run stopped at its first failure.")
            }
            Objection::SlowerOverall(change) => write!(f, "Overall slower: {change}."),
            Objection::TooFewSamples => write!(
                f,
                "There are too few samples to judge the times. Both sides need bench, with --runs 3 or more."
            ),
            Objection::Unsure(ratio, metric) => write!(
                f,
                "Something took {} its old {}, and the samples cannot rule that out. Take more with --runs.",
                show::ratio(*ratio),
                metric.noun()
            ),
            Objection::Other(sentence) => f.write_str(sentence),
            Objection::InPackage(remark) => remark.fmt(f),
        }
    }
}
