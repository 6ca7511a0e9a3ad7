//! What is true of a run as a whole.

use std::fmt;

use borsh::{BorshDeserialize, BorshSerialize};
use serde::{Deserialize, Serialize};

use super::{Mark, Metric, PackageResult, Score};
use crate::exec::Reused;
use crate::text::hash::Hash;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct About {
    pub tool_version: String,
    pub command: String,
    pub label: Option<String>,
    /// RFC 3339, in UTC.
    pub started: String,
    /// The outside programs, or `None` for the built-in solvers.
    pub program: Option<String>,
    pub cpu: String,
    pub isa: String,
    pub threads: usize,
    pub wall_ns: u64,
    pub files: u64,
    pub bytes: u64,
    pub passed_over: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<Share>,
    /// The time of a fixed piece of work in each round of `bench`, which shows the machine's pace.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pace_ns: Vec<f64>,
    #[serde(default, skip_serializing_if = "Metric::is_time")]
    pub metric: Metric,
    /// What the programs of `bench` were built and counted with, each with its version.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub toolchains: Vec<String>,
    /// What a reader should know, beyond the verdicts.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub comparison: Option<Comparison>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub trend: Vec<TrendPoint>,
    /// What accepts outputs other than the answer, if anything does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub judged_by: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stopped: Option<Stop>,
    /// Failures that belong to no one entry, such as those of the runs that were merged into this.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub failures: Vec<String>,
    /// What `verify` found, or the problems of `grade`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub packages: Vec<PackageResult>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub scores: Vec<Score>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub marks: Vec<Mark>,
    /// `None` if nothing came from the cache.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reused: Option<Reused>,
}

/// Why a run ended before all its tests were done.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stop {
    Interrupted,
    FailFast,
}

impl About {
    pub fn name(&self) -> &str {
        self.label.as_deref().unwrap_or(&self.started)
    }

    pub fn solver(&self) -> &str {
        self.program.as_deref().unwrap_or("the built-in solvers")
    }
}

/// Which shard a run is, and of which inputs.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Share {
    pub index: u64,
    pub count: u64,
    /// Of the names of the inputs of all the shards.
    pub roster: Hash,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Serialize, Deserialize, BorshSerialize, BorshDeserialize,
)]
#[serde(rename_all = "lowercase")]
pub enum Speed {
    Slower,
    Faster,
    Same,
    Inconclusive,
}

impl Speed {
    pub const ALL: [Speed; 4] = [Speed::Slower, Speed::Faster, Speed::Same, Speed::Inconclusive];

    pub fn name(self) -> &'static str {
        match self {
            Speed::Faster => "faster",
            Speed::Same => "same",
            Speed::Slower => "slower",
            Speed::Inconclusive => "inconclusive",
        }
    }
}

/// The two measurements of a change. Their names in a saved run say what they are.
#[derive(
    Clone, Copy, Debug, PartialEq, Serialize, Deserialize, BorshSerialize, BorshDeserialize,
)]
#[serde(untagged)]
pub enum Sides {
    Times { old_ns: f64, new_ns: f64 },
    Counts { old_instructions: f64, new_instructions: f64 },
}

impl Sides {
    pub fn new(metric: Metric, [old, new]: [f64; 2]) -> Sides {
        match metric {
            Metric::Time => Sides::Times { old_ns: old, new_ns: new },
            Metric::Instructions => {
                Sides::Counts { old_instructions: old.round(), new_instructions: new.round() }
            }
        }
    }

    pub fn metric(self) -> Metric {
        if let Sides::Times { .. } = self { Metric::Time } else { Metric::Instructions }
    }

    /// The old one, and the new one.
    pub fn values(self) -> [f64; 2] {
        match self {
            Sides::Times { old_ns, new_ns } => [old_ns, new_ns],
            Sides::Counts { old_instructions, new_instructions } => {
                [old_instructions, new_instructions]
            }
        }
    }
}

/// A new measurement over an old one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, BorshSerialize, BorshDeserialize)]
pub struct Change {
    #[serde(flatten)]
    pub sides: Sides,
    pub ratio: f64,
    /// `None` where there are too few samples for one.
    pub interval: Option<[f64; 2]>,
    pub speed: Speed,
}

impl Change {
    /// The old measurement, the new one, the ratio, its interval and the verdict.
    pub fn cells(&self) -> Vec<String> {
        let [old, new] = self.sides.values().map(|value| self.sides.metric().show(value));
        vec![old, new, self.ratio_text(), self.interval_text(), self.speed.name().into()]
    }

    pub fn ratio_text(&self) -> String {
        self.sides.metric().show_ratio(self.ratio)
    }

    pub fn interval_text(&self) -> String {
        let metric = self.sides.metric();
        self.interval.map_or("too few samples".into(), |[low, high]| {
            format!("{} to {}", metric.show_ratio(low), metric.show_ratio(high))
        })
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let noun = self.sides.metric().noun();
        write!(f, "{} the old {noun} ({})", self.ratio_text(), self.interval_text())
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Comparison {
    /// The name of the old run, or the old program.
    pub old: String,
    /// As a fraction.
    pub threshold: f64,
    /// The least change that counts overall, and for one input: the threshold, and any margin for drift.
    pub least_change: [f64; 2],
    /// The geometric mean over the inputs that both sides timed.
    pub overall: Option<Change>,
    pub added: Vec<String>,
    pub removed: Vec<String>,
    /// What makes the two sides less comparable.
    pub notes: Vec<String>,
}

impl Comparison {
    /// The least ratios, overall and of one input, that are too large to pass as noise.
    pub fn gross_ratios(&self) -> [f64; 2] {
        // A slowdown is gross once it is twice over the least that counts.
        self.least_change.map(|least| (1.0 + least).powi(2).max(1.5))
    }
}

/// The geometric mean of the inputs' times or counts.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Mean {
    #[serde(rename = "mean_ns")]
    Time(f64),
    #[serde(rename = "mean_instructions")]
    Count(f64),
}

impl Mean {
    pub fn new(metric: Metric, value: f64) -> Mean {
        if metric.is_time() { Mean::Time(value) } else { Mean::Count(value) }
    }

    pub fn metric(self) -> Metric {
        if let Mean::Time(_) = self { Metric::Time } else { Metric::Instructions }
    }

    pub fn value(self) -> f64 {
        let (Mean::Time(value) | Mean::Count(value)) = self;
        value
    }
}

/// One run in a series, over the inputs that all of them share.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TrendPoint {
    /// Its label, or the path of its saved run.
    pub name: String,
    pub started: String,
    /// Older saved runs do not say.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub passed: Option<bool>,
    #[serde(flatten)]
    pub mean: Mean,
    /// The lowest and the highest ratio of one input's time to its time in the first run.
    pub spread: [f64; 2],
}
