//! The options that several commands share.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, bail};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use encoding_rs::Encoding;

use super::console;
use crate::engine::{Engine, Outside};
use crate::exec::{Limits, Program};
use crate::jobs::check::Judge;
use crate::jobs::checker::{Checker, Protocol};
use crate::package::Shard;
use crate::package::naming::{Layout, Pattern};
use crate::problem::registry::Problems;
use crate::support::{isa::Isa, pool::Pool};
use crate::text::compare::Rule;

#[derive(clap::Args)]
#[command(next_help_heading = "General")]
pub struct General {
    /// Worker threads [default: all cores; 1 for bench]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub jobs: Option<u16>,
    /// Force an instruction set: avx512, avx2, sse4.2, sse2 or neon [default: the best]
    #[arg(long, env = "DPBATCH_ISA", value_name = "NAME")]
    isa: Option<Isa>,
    /// No progress bar and no summary
    #[arg(short, long)]
    pub quiet: bool,
}

impl General {
    pub fn engine(&self, problems: Problems, problem: Option<&str>) -> anyhow::Result<Engine> {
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
        Ok(Engine {
            chosen: problem.map(find).transpose()?,
            problems,
            isa: self.isa.unwrap_or_default(),
            pool,
            ..Engine::default()
        })
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Inputs")]
pub struct Reading {
    /// The problem, such as easy2048 or snake [default: detected for each file]
    #[arg(long, value_name = "NAME")]
    pub problem: Option<String>,
    /// The encoding of text without a byte-order mark, such as gbk or windows-1252 [default: utf-8]
    #[arg(long, value_name = "NAME", value_parser = encoding)]
    pub encoding: Option<&'static Encoding>,
}

// What every command that runs a batch takes. A doc comment would become each command's help.
#[derive(clap::Args)]
pub struct Batch {
    #[command(flatten)]
    pub reading: Reading,
    /// The names of inputs, such as 'case*.txt' or 'inputs/*.dat': * is any text, # a number
    #[arg(long, value_name = "PATTERN", help_heading = "Inputs")]
    pub input_pattern: Option<Pattern>,
    /// The names of their expected outputs, with the same wildcards
    #[arg(long, value_name = "PATTERN", help_heading = "Inputs")]
    pub output_pattern: Option<Pattern>,
    /// Take only share I of N of the input files
    #[arg(long, value_name = "I/N", help_heading = "Inputs")]
    pub shard: Option<Shard>,
    #[command(flatten)]
    pub reporting: Reporting,
    #[command(flatten)]
    pub general: General,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Reports")]
pub struct Reporting {
    /// Write a report: .csv, .json (the saved run), .md, .html or .xml (JUnit). Repeatable
    #[arg(long, value_name = "FILE")]
    pub report: Vec<PathBuf>,
    /// A name for the run in reports
    #[arg(long, value_name = "NAME")]
    pub label: Option<String>,
}

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Outside programs")]
pub struct Running {
    /// Solve with this command or source file (.cpp, .c, .rs, .py). It is not sandboxed
    #[arg(long, value_name = "CMD")]
    pub exec: Option<String>,
    /// CPU time for each run [default: 10s; 2s for stress]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    pub time_limit: Option<Duration>,
    /// Memory for each run [default: 2G]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    memory_limit: Option<u64>,
    /// Output of each run [default: 256M]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    output_limit: Option<u64>,
    /// The program reads NAME.in and writes NAME.out
    #[arg(long, value_name = "NAME", value_parser = file_stem)]
    file_io: Option<String>,
}

impl Running {
    /// The program of `--exec`. `others` tells whether the limits have another program to hold.
    pub fn solver(&self, others: bool) -> anyhow::Result<Option<Outside>> {
        let limited = self.time_limit.is_some()
            || self.memory_limit.or(self.output_limit).is_some()
            || self.file_io.is_some();
        if limited && self.exec.is_none() && !others {
            console::warning("limits and --file-io apply only to a program given with --exec");
        }
        self.exec.as_deref().map(|command| self.outside(command)).transpose()
    }

    pub fn outside(&self, command: &str) -> anyhow::Result<Outside> {
        if self.memory_limit.is_some() && !Limits::MEMORY_IS_ENFORCED {
            bail!("--memory-limit cannot be enforced on this system");
        }
        let limits = Limits {
            cpu: self.time_limit.unwrap_or(Limits::DEFAULT.cpu),
            memory: self.memory_limit.unwrap_or(Limits::DEFAULT.memory),
            output: self.output_limit.unwrap_or(Limits::DEFAULT.output),
        };
        Ok(Outside { program: Program::prepare(command)?, limits, file_io: self.file_io.clone() })
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Judging")]
pub struct Comparing {
    /// What a comparison ignores: all white space, that at the ends of lines, or nothing
    #[arg(long, value_name = "RULE", default_value = "tokens", value_parser = one_of(&[("tokens", Rule::Tokens), ("lines", Rule::Lines), ("exact", Rule::Exact)]))]
    pub compare: Rule,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Judging")]
pub struct Judging {
    #[command(flatten)]
    comparing: Comparing,
    /// Judge outputs with this testlib or Kattis checker, a command or a source file
    #[arg(long, value_name = "CMD", conflicts_with = "compare")]
    checker: Option<String>,
    /// How the checker is called [default: found out by trying]
    #[arg(long, value_name = "STYLE", requires = "checker", value_parser = one_of(&[("testlib", Protocol::Testlib), ("kattis", Protocol::Kattis)]))]
    checker_style: Option<Protocol>,
}

impl Judging {
    pub fn judge(&self) -> anyhow::Result<Judge> {
        let program = self.checker.as_deref().map(Program::prepare).transpose()?;
        let checker = program.map(|program| Checker {
            program,
            protocol: self.checker_style.map(Into::into).unwrap_or_default(),
        });
        Ok(Judge { rule: self.comparing.compare, reference: false, checker })
    }
}

// What check and bench judge answers by.
#[derive(clap::Args)]
pub struct Expecting {
    /// Judge the program against the built-in solver, with no expected files needed
    #[arg(long, requires = "exec", help_heading = "Judging")]
    pub reference: bool,
    #[command(flatten)]
    judging: Judging,
}

impl Expecting {
    pub fn judge(&self) -> anyhow::Result<Judge> {
        Ok(Judge { reference: self.reference, ..self.judging.judge()? })
    }
}

#[derive(clap::Args)]
pub struct Threshold {
    /// The least change of time that counts
    #[arg(long, value_name = "PERCENT", default_value = "5%", value_parser = percent)]
    pub threshold: f64,
}

fn one_of<T: Copy + Send + Sync + 'static>(
    choices: &[(&'static str, T)],
) -> impl TypedValueParser<Value = T> + use<T> {
    let choices = choices.to_vec();
    PossibleValuesParser::new(choices.iter().map(|&(name, _)| name)).try_map(move |given| {
        choices
            .iter()
            .find(|(name, _)| *name == given)
            .map(|&(_, value)| value)
            .ok_or("not a choice")
    })
}

pub fn layout() -> impl TypedValueParser<Value = Layout> {
    one_of(
        &Layout::ALL
            .iter()
            .flat_map(|layout| layout.judges.iter().map(move |&name| (name, *layout)))
            .collect::<Vec<_>>(),
    )
}

fn encoding(label: &str) -> Result<&'static Encoding, &'static str> {
    let label = if label.eq_ignore_ascii_case("cp936") { "gbk" } else { label };
    Encoding::for_label_no_replacement(label.as_bytes())
        .ok_or("expected a name such as utf-8, gbk, big5, shift_jis or windows-1252")
}

/// A bare number is seconds.
pub fn duration(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let duration = seconds.or_else(|| humantime::parse_duration(text).ok());
    let sensible = Duration::from_micros(1)..Duration::from_secs(1 << 30);
    duration
        .filter(|duration| sensible.contains(duration))
        .ok_or("expected a time such as 2s or 500ms")
}

/// Judges mean 2^20 bytes by M and by MB alike.
fn size(text: &str) -> Result<u64, &'static str> {
    let has_unit = text.ends_with(|c: char| c.is_ascii_alphabetic());
    let bytes = parse_size::Config::new().with_binary().parse_size(text).ok();
    bytes
        .filter(|&bytes| bytes > 0 && has_unit)
        .ok_or("expected a size with its unit, such as 256M")
}

fn percent(text: &str) -> Result<f64, &'static str> {
    match (text.trim_end_matches('%').parse::<f64>(), text.ends_with('%')) {
        (Ok(number), false) if number > 0.0 && number < 1.0 => {
            Err("that could be a fraction or a percentage; write it as one such as 5%")
        }
        (Ok(number), _) if (0.0..=1e6).contains(&number) => Ok(number / 100.0),
        _ => Err("expected a percentage such as 5%"),
    }
}

fn file_stem(name: &str) -> Result<String, &'static str> {
    let plain = !name.is_empty() && !name.contains(['/', '\\']);
    plain.then(|| name.to_owned()).ok_or("expected a name without a folder, such as snake")
}
