//! `dpbatch report`

use std::path::PathBuf;

use super::board::Scoreboard;
use super::options::ReportOptions;
use super::recorder::{Recorder, load_run};
use super::{CommandResult, grade};
use crate::problem::registry::Problems;
use crate::regression::merge;
use crate::support::path::Shown;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  dpbatch report run.json --report run.html
  dpbatch report shard-*.json --report whole.json
  dpbatch report monday.json tuesday.json --report trend.html")]
pub struct Args {
    /// Saved runs: one, all the shards of one, or a series of the same inputs
    #[arg(value_name = "RUN.json", required = true)]
    runs: Vec<PathBuf>,
    /// No summary
    #[arg(short, long)]
    quiet: bool,
    #[command(flatten)]
    reporting: ReportOptions,
}

pub fn run(Args { runs, quiet, reporting }: Args, problems: Problems) -> CommandResult {
    let recorder =
        Recorder::of_saved_runs(&reporting, runs.iter().map(PathBuf::as_path), &problems)?;
    let load = |path: &PathBuf| load_run(path).map(|run| (path.shown().into_owned(), run));
    let mut run = merge(runs.iter().map(load).collect::<Result<_, _>>()?)?;
    run.about.label = reporting.label.or(run.about.label);
    if run.about.ranking().is_some() {
        grade::print(&run.about, quiet)?;
    } else {
        let mut board = Scoreboard::new(quiet);
        for package in &run.about.packages {
            package.solutions.iter().try_for_each(|solution| board.add_row(package, solution))?;
            board.finish_package(package)?;
        }
    }
    recorder.finish_run(&run, quiet)
}
