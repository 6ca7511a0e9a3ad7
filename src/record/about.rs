//! What is true of a run as a whole.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{Mark, Metric, PackageResult, RunComparison, Score, TrendPoint};
use crate::exec::Reused;
use crate::text::hash::Hash;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct About {
    pub tool_version: String,
    pub command: String,
    pub label: Option<String>,
    /// RFC 3339, in UTC.
    pub started: String,
    /// The names of the outside programs, or `None` for the built-in solvers.
    pub program: Option<String>,
    pub cpu: String,
    pub isa: String,
    pub threads: usize,
    pub wall_ns: u64,
    pub files: u64,
    pub bytes: u64,
    /// The files that were found and not taken for tests.
    pub passed_over: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<ShardId>,
    /// A shard's options that can change its results, as in `--tolerance 1e-6`. Older runs lack them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard_options: Option<BTreeSet<String>>,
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
    pub comparison: Option<RunComparison>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub trend: Vec<TrendPoint>,
    /// The checker or the tolerance, in words, if outputs other than the answer can be accepted.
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
pub struct ShardId {
    pub index: u64,
    pub count: u64,
    /// A hash of the names of all the shards' inputs, which is the same in each shard of one run.
    pub roster: Hash,
}
