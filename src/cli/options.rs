//! The options that several commands share.

use std::io;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use encoding_rs::Encoding;

use super::console;
use super::executing::Executing;
use crate::engine::{Called, Request};
use crate::exec::{Builder, Languages, Limits, command_with_slashes};
use crate::judge::{self, AnswerSource, Solver};
use crate::package::naming::{Layout, Pattern};
use crate::package::{Choice, Glob, Io, Reader, Rules, Shard, Style, Tidying};
use crate::problem::registry::Problems;
use crate::record::Metric;
use crate::report::earlier::Replacing;
use crate::support::path::Shown;
use crate::support::{isa::Isa, pool::Pool};
use crate::text::compare::Tolerance;
use crate::text::pieces::Spacing;

#[derive(clap::Args)]
#[command(next_help_heading = "General")]
pub struct General {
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

impl General {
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
    /// Stop at the first failure
    #[arg(long, help_heading = "General")]
    pub fail_fast: bool,
    #[command(flatten)]
    pub executing: Executing,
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
    /// Let a report replace a file that is not an earlier report
    #[arg(long)]
    pub overwrite: bool,
}

impl Reporting {
    pub fn replacing(&self) -> Replacing {
        Replacing { any_file: self.overwrite, spares_saved_runs: false }
    }
}

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Outside programs")]
pub struct Limiting {
    /// CPU time for each run [default: the package's, or 10s; 2s for stress]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    pub time_limit: Option<Duration>,
    /// Memory for each run [default: the package's, or 2G]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    memory_limit: Option<u64>,
    /// Output of each run [default: the package's, or 256M]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    output_limit: Option<u64>,
    /// The program reads NAME.in and writes NAME.out
    #[arg(long, value_name = "NAME", value_parser = file_stem)]
    file_io: Option<String>,
}

impl Limiting {
    /// Changes `rules` as far as the options say.
    pub fn apply(&self, rules: &mut Rules) {
        rules.time_limit = self.time_limit.unwrap_or(rules.time_limit);
        rules.memory_limit = self.memory_limit.unwrap_or(rules.memory_limit);
        rules.output_limit = self.output_limit.unwrap_or(rules.output_limit);
        if let Some(name) = &self.file_io {
            rules.io =
                Io { input: Some(format!("{name}.in")), output: Some(format!("{name}.out")) };
        }
    }

    pub fn refuse_unenforced(&self) -> io::Result<()> {
        if self.memory_limit.is_some() && !Limits::MEMORY_IS_ENFORCED {
            return Err(io::Error::other("--memory-limit cannot be enforced on this system"));
        }
        Ok(())
    }
}

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Outside programs")]
pub struct Running {
    /// Solve with this command, source file or folder of sources. It is not confined
    #[arg(long, value_name = "CMD")]
    pub exec: Vec<String>,
    #[command(flatten)]
    pub limiting: Limiting,
    /// Run programs in this folder [default: an empty one for each run]
    #[arg(long, value_name = "DIR", conflicts_with = "file_io")]
    workdir: Option<PathBuf>,
    /// A TOML file of changes to how languages are built and run [env: DPBATCH_LANGUAGES]
    #[arg(long, value_name = "FILE")]
    pub languages: Option<PathBuf>,
}

impl Running {
    /// What reports call the solver.
    pub fn program(&self) -> Option<String> {
        (!self.exec.is_empty()).then(|| command_with_slashes(&self.exec.join(", ")))
    }

    pub fn refuse_several(&self) -> anyhow::Result<()> {
        ensure!(self.exec.len() <= 1, "--exec is given more than once, which only check allows");
        Ok(())
    }

    pub fn warn_if_unused(&self, solvers: &[Solver]) {
        let Limiting { time_limit, memory_limit, output_limit, file_io } = &self.limiting;
        let is_limited = time_limit.is_some() || memory_limit.or(*output_limit).is_some();
        if matches!(solvers, [Solver::BuiltIn]) && (is_limited || file_io.is_some()) {
            console::warning("limits and --file-io apply only to a program given with --exec");
        }
    }

    pub fn builder(&self, context: &judge::Context) -> io::Result<Builder> {
        self.limiting.refuse_unenforced()?;
        if let Some(folder) = self.workdir.as_ref().filter(|folder| !folder.is_dir()) {
            return Err(io::Error::other(format!("--workdir {} is not a folder", folder.shown())));
        }
        let mut builder = context.builder(&Languages::load(self.languages.as_deref())?);
        builder.workdir = self.workdir.as_deref().map(std::path::absolute).transpose()?;
        Ok(builder)
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Judging")]
pub struct Judging {
    /// What a comparison ignores: all white space, that at the ends of lines, or nothing [default: tokens]
    #[arg(long, value_name = "RULE", value_parser = one_of(&[("tokens", Spacing::Tokens), ("lines", Spacing::Lines), ("exact", Spacing::Exact)]))]
    compare: Option<Spacing>,
    /// Numbers may differ by this much, absolutely or relatively
    #[arg(long, value_name = "E", value_parser = tolerance)]
    tolerance: Option<f64>,
    /// Letter case may differ
    #[arg(long)]
    ignore_case: bool,
    /// Judge outputs with this checker: a command, a source file or a folder of sources
    #[arg(long, value_name = "CMD", conflicts_with_all = ["compare", "tolerance", "ignore_case"])]
    pub checker: Option<String>,
    /// How the checker is called [default: that under which it accepts an answer and rejects junk]
    #[arg(long, value_name = "STYLE", requires = "checker", value_parser = one_of(&Style::ALL))]
    pub checker_style: Option<Style>,
    /// Have the solution talk to this program, which judges it
    #[arg(long, value_name = "CMD", conflicts_with_all = ["compare", "tolerance", "ignore_case", "file_io"])]
    pub interactor: Option<String>,
    /// How the interactor is called [default: found out by trying]
    #[arg(long, value_name = "STYLE", requires = "interactor", value_parser = one_of(&Style::ALL[..2]))]
    pub interactor_style: Option<Style>,
}

impl Judging {
    /// Changes `rules` as far as the options say.
    pub fn apply(&self, rules: &mut Rules) {
        let comparison = &mut rules.comparison;
        comparison.spacing = self.compare.unwrap_or(comparison.spacing);
        comparison.ignores_case |= self.ignore_case;
        if let Some(error) = self.tolerance {
            // As in testlib, so that rounding to binary does not reject an error of exactly this much.
            comparison.tolerance =
                Some(Tolerance { absolute: error + 1e-15, relative: error + 1e-15 });
        }
        if self.compare == Some(Spacing::Exact) {
            rules.tidying = Tidying::Off;
        }
        if self.checker.is_some() {
            rules.checker_arguments.clear();
        }
    }

    /// What accepts outputs other than the answer, if anything does.
    pub fn description(&self) -> Option<String> {
        let parts = [
            self.checker.as_ref().map(|checker| format!("the checker {checker}")),
            self.interactor.as_ref().map(|interactor| format!("the interactor {interactor}")),
            self.tolerance.map(|error| format!("a tolerance of {error:e}")),
            self.ignore_case.then(|| "any letter case".into()),
        ];
        parts.into_iter().flatten().reduce(|one, other| format!("{one}, {other}"))
    }

    pub fn request(&self) -> Request<'_> {
        Request {
            checker: self
                .checker
                .as_deref()
                .map(|command| Called { command, style: self.checker_style }),
            interactor: self
                .interactor
                .as_deref()
                .map(|command| Called { command, style: self.interactor_style }),
            has_comparison: self.compare.is_some() || self.tolerance.is_some() || self.ignore_case,
            ..Request::default()
        }
    }
}

// What check and bench judge answers by.
#[derive(clap::Args)]
pub struct Expecting {
    /// Judge the program against the built-in solver, with no expected files needed
    #[arg(long, requires = "exec", help_heading = "Judging")]
    reference: bool,
    #[command(flatten)]
    pub judging: Judging,
}

impl Expecting {
    pub fn answers(&self) -> AnswerSource {
        if self.reference { AnswerSource::BuiltInSolver } else { AnswerSource::Stored }
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Programs")]
pub struct Choosing {
    /// Take only the solutions and validators whose path in the package matches. Repeatable
    #[arg(long, value_name = "GLOB", value_parser = Glob::new)]
    only: Vec<Glob>,
    /// Leave out those whose path matches. Repeatable
    #[arg(long, value_name = "GLOB", value_parser = Glob::new)]
    skip: Vec<Glob>,
}

impl Choosing {
    pub fn choice(self) -> Choice {
        Choice { only: self.only, skip: self.skip }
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

pub fn one_of<T: Copy + Send + Sync + 'static>(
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

pub fn encoding(label: &str) -> Result<&'static Encoding, &'static str> {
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
pub fn size(text: &str) -> Result<u64, &'static str> {
    let has_unit = text.ends_with(|c: char| c.is_ascii_alphabetic());
    let bytes = parse_size::Config::new().with_binary().parse_size(text).ok();
    bytes
        .filter(|&bytes| bytes > 0 && has_unit)
        .ok_or("expected a size with its unit, such as 256M")
}

fn tolerance(text: &str) -> Result<f64, &'static str> {
    let error = text.parse::<f64>().ok().filter(|error| error.is_finite() && *error >= 0.0);
    error.ok_or("expected a number such as 1e-6")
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
