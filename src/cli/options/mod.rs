//! The options that several commands share.

mod execution;
mod judging;
mod programs;
mod values;

use std::fmt::Display;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Context;
use encoding_rs::Encoding;

pub use self::execution::ExecutionOptions;
pub use self::judging::{AnswerOptions, JudgingOptions};
pub use self::programs::{FilterOptions, LimitOptions, ProgramOptions};
use self::values::percent;
pub use self::values::{duration, encoding, layout, one_of};
use crate::judge;
use crate::package::naming::Pattern;
use crate::package::{Reader, Shard};
use crate::problem::registry::Problems;
use crate::record::Metric;
use crate::report::earlier::Replacing;
use crate::support::{isa::Isa, path::Shown, pool::Pool};

/// An option in words, or `None` if it was not given. Shards are compared by these.
pub type Given = Option<String>;

pub fn given(name: &str, value: Option<impl Display>) -> Given {
    value.map(|value| format!("--{name} {value}"))
}

pub fn given_flag(name: &str, is_set: bool) -> Given {
    is_set.then(|| format!("--{name}"))
}

pub fn given_time_limit(limit: Option<Duration>) -> Given {
    given("time-limit", limit.map(humantime::format_duration))
}

pub fn given_languages(file: Option<&Path>) -> Given {
    given("languages", file.map(Path::shown))
}

#[derive(clap::Args)]
#[command(next_help_heading = "General")]
pub struct GeneralOptions {
    /// Worker threads [default: all cores; 1 where bench takes times]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub jobs: Option<u16>,
    /// Force an instruction set: avx512, avx2, sse4.2, sse2 or neon [default: the best]
    #[arg(long, env = "DPBATCH_ISA", value_name = "NAME")]
    isa: Option<Isa>,
    /// No progress bar and no summary
    #[arg(short, long)]
    pub quiet: bool,
}

impl GeneralOptions {
    pub fn context(
        &self,
        problems: Problems,
        problem: Option<&str>,
    ) -> anyhow::Result<judge::Context> {
        let find = |name: &str| {
            let position = problems.position(name.as_bytes());
            position.with_context(|| {
                format!(
                    "there is no problem called {name}; there are {}",
                    problems.names().join(", ")
                )
            })
        };
        let pool = Pool::new(self.jobs.and_then(|jobs| NonZeroUsize::new(jobs.into())));
        let chosen = problem.map(find).transpose()?;
        let reader =
            Reader { chosen, problems, isa: self.isa.unwrap_or_default(), ..Reader::default() };
        Ok(judge::Context::new(reader, pool))
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Inputs")]
pub struct InputOptions {
    /// The problem, such as easy2048 or snake [default: detected for each file]
    #[arg(long, value_name = "NAME")]
    pub problem: Option<String>,
    /// The encoding of text without a byte-order mark, such as gbk or windows-1252 [default: utf-8]
    #[arg(long, value_name = "NAME", value_parser = encoding)]
    pub encoding: Option<&'static Encoding>,
}

// What every command that runs a batch takes. A doc comment would become each command's help.
#[derive(clap::Args)]
pub struct BatchOptions {
    #[command(flatten)]
    pub reading: InputOptions,
    /// The names of inputs, such as 'case*.txt' or 'inputs/*.dat': * is any text, # a number
    #[arg(long, value_name = "PATTERN", help_heading = "Inputs")]
    pub input_pattern: Option<Pattern>,
    /// The names of their expected outputs, with the same wildcards
    #[arg(long, value_name = "PATTERN", help_heading = "Inputs")]
    pub output_pattern: Option<Pattern>,
    /// Take only share I of N of the input files
    #[arg(long, value_name = "I/N", help_heading = "Inputs")]
    pub shard: Option<Shard>,
    /// Stop at the first failure
    #[arg(long, help_heading = "General")]
    pub fail_fast: bool,
    #[command(flatten)]
    pub executing: ExecutionOptions,
    #[command(flatten)]
    pub reporting: ReportOptions,
    #[command(flatten)]
    pub general: GeneralOptions,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Reports")]
pub struct ReportOptions {
    /// Write a report: .csv, .json (the saved run), .md, .html or .xml (JUnit). Repeatable
    #[arg(long, value_name = "FILE")]
    pub report: Vec<PathBuf>,
    /// A name for the run in reports
    #[arg(long, value_name = "NAME")]
    pub label: Option<String>,
    /// Let a report replace an edited score table, a baseline, or a file that is no report
    #[arg(long)]
    pub overwrite: bool,
}

impl ReportOptions {
    pub fn replacing(&self) -> Replacing {
        Replacing { any_file: self.overwrite, ..Replacing::default() }
    }
}

#[derive(clap::Args)]
pub struct Threshold {
    /// The least change that counts [default: 5% of a time, 1% of a count of instructions]
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    threshold: Option<f64>,
}

impl Threshold {
    pub fn of(&self, metric: Metric) -> f64 {
        self.threshold.unwrap_or(metric.default_threshold())
    }
}
