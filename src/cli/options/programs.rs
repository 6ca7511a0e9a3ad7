//! The options that say which programs are run, and under what limits.

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::ensure;

use super::values::{duration, file_stem, size};
use super::{Given, given, given_languages, given_time_limit};
use crate::cli::console;
use crate::exec::{Builder, Languages, Limits, command_with_slashes};
use crate::judge::{self, Solver};
use crate::package::{Choice, Glob, Io, Rules};
use crate::support::path::Shown;

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Outside programs")]
pub struct LimitOptions {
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

impl LimitOptions {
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

    pub fn given(&self) -> Vec<Given> {
        vec![
            given_time_limit(self.time_limit),
            given("memory-limit", self.memory_limit),
            given("output-limit", self.output_limit),
            given("file-io", self.file_io.as_ref()),
        ]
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
pub struct ProgramOptions {
    /// Solve with this command, source file or folder of sources. It is not confined
    #[arg(long, value_name = "CMD")]
    pub exec: Vec<String>,
    #[command(flatten)]
    pub limiting: LimitOptions,
    /// Run programs in this folder [default: an empty one for each run]
    #[arg(long, value_name = "DIR", conflicts_with = "file_io")]
    workdir: Option<PathBuf>,
    /// A TOML file of changes to how languages are built and run [env: DPBATCH_LANGUAGES]
    #[arg(long, value_name = "FILE")]
    pub languages: Option<PathBuf>,
}

impl ProgramOptions {
    /// What reports call the solver.
    pub fn program(&self) -> Option<String> {
        (!self.exec.is_empty()).then(|| command_with_slashes(&self.exec.join(", ")))
    }

    /// Without `--exec`, which is the [program](ProgramOptions::program).
    pub fn given(&self) -> Vec<Given> {
        [self.limiting.given(), vec![given_languages(self.languages.as_deref())]].concat()
    }

    pub fn refuse_several(&self) -> anyhow::Result<()> {
        ensure!(self.exec.len() <= 1, "--exec is given more than once, which only check allows");
        Ok(())
    }

    pub fn warn_if_unused(&self, solvers: &[Solver]) {
        let LimitOptions { time_limit, memory_limit, output_limit, file_io } = &self.limiting;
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
#[command(next_help_heading = "Programs")]
pub struct FilterOptions {
    /// Take only the solutions and validators whose path in the package matches. Repeatable
    #[arg(long, value_name = "GLOB", value_parser = Glob::new)]
    only: Vec<Glob>,
    /// Leave out those whose path matches. Repeatable
    #[arg(long, value_name = "GLOB", value_parser = Glob::new)]
    skip: Vec<Glob>,
}

impl FilterOptions {
    pub fn given(&self) -> Vec<Given> {
        let only = self.only.iter().map(|glob| given("only", Some(glob.text())));
        only.chain(self.skip.iter().map(|glob| given("skip", Some(glob.text())))).collect()
    }

    pub fn choice(self) -> Choice {
        Choice { only: self.only, skip: self.skip }
    }
}
