//! What `bench` measures.

use borsh::{BorshDeserialize, BorshSerialize};
use serde::{Deserialize, Serialize};

use crate::text::show;

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, BorshSerialize, BorshDeserialize,
)]
#[serde(rename_all = "lowercase")]
pub enum Metric {
    /// In nanoseconds.
    #[default]
    Time,
    Instructions,
}

impl Metric {
    pub fn is_time(&self) -> bool {
        *self == Metric::Time
    }

    /// As `--metric` has it.
    pub fn name(self) -> &'static str {
        match self {
            Metric::Time => "time",
            Metric::Instructions => "instructions",
        }
    }

    /// What one measurement is called.
    pub fn noun(self) -> &'static str {
        match self {
            Metric::Time => "time",
            Metric::Instructions => "count",
        }
    }

    /// The heading of a report's statistics.
    pub fn title(self) -> &'static str {
        match self {
            Metric::Time => "Solve times",
            Metric::Instructions => "Instruction counts",
        }
    }

    /// A measurement with its unit.
    pub fn show(self, value: f64) -> String {
        match self {
            Metric::Time => show::nanos(value),
            Metric::Instructions => show::instructions(value),
        }
    }

    /// Counts are sharp enough for another digit.
    pub fn show_ratio(self, ratio: f64) -> String {
        match self {
            Metric::Instructions if (0.1..10.0).contains(&ratio) => format!("{ratio:.3}×"),
            _ => show::ratio(ratio),
        }
    }

    pub fn default_threshold(self) -> f64 {
        match self {
            Metric::Time => 0.05,
            Metric::Instructions => 0.01,
        }
    }
}
