//! How the times or the counts of a run compare with those of earlier ones.

use std::fmt;

use borsh::{BorshDeserialize, BorshSerialize};
use serde::{Deserialize, Serialize};

use super::Metric;

/// The verdict on a change in time, or in a count of instructions.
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

/// The old and the new measurement. A saved run tells times from counts by the names of the fields.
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
    /// Between separate runs, one input's time may differ by this much with no cause in its code.
    /// Among thousands of rows that take 30 ns, some always come out half as slow again.
    pub const JITTER_NS: f64 = 1000.0;

    /// Whether the samples leave open that one input has slowed down by more than the jitter.
    pub fn is_in_doubt(&self) -> bool {
        let is_jitter = match self.sides {
            Sides::Times { old_ns, .. } => old_ns * (self.ratio - 1.0) < Self::JITTER_NS,
            Sides::Counts { .. } => false,
        };
        self.speed == Speed::Inconclusive && self.interval.is_some() && !is_jitter
    }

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

/// A whole run against an old one. Each entry has its own [`Change`].
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RunComparison {
    /// The name of the old run, or the old program.
    pub old: String,
    /// As a fraction.
    pub threshold: f64,
    /// The least change that counts, as a fraction: the threshold, and any margin for drift.
    pub least_change: Margins,
    /// The geometric mean over the inputs that both sides timed.
    pub overall: Option<Change>,
    pub added: Vec<String>,
    pub removed: Vec<String>,
    /// What makes the two sides less comparable.
    pub notes: Vec<String>,
}

impl RunComparison {
    /// The least ratios that fail a run even though the samples leave them inconclusive.
    pub fn gross_ratios(&self) -> Margins {
        // That is the least slowdown that counts, applied twice.
        self.least_change.map(|least| (1.0 + least).powi(2).max(1.5))
    }
}

/// A bound for the overall change, and one for each input's. A saved run has them as a pair.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(from = "[f64; 2]", into = "[f64; 2]")]
pub struct Margins {
    pub overall: f64,
    pub input: f64,
}

impl Margins {
    pub fn map(self, change: impl Fn(f64) -> f64) -> Margins {
        Margins { overall: change(self.overall), input: change(self.input) }
    }
}

impl From<[f64; 2]> for Margins {
    fn from([overall, input]: [f64; 2]) -> Margins {
        Margins { overall, input }
    }
}

impl From<Margins> for [f64; 2] {
    fn from(margins: Margins) -> [f64; 2] {
        [margins.overall, margins.input]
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
