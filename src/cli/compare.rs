//! `dpbatch compare`

use std::collections::HashSet;
use std::io;
use std::path::PathBuf;

use super::CommandResult;
use super::console::complain;
use super::listing::RunListing;
use super::options::{ReportOptions, Threshold};
use super::recorder::{Recorder, load_run};
use crate::problem::registry::Problems;
use crate::record::{Change, Run};
use crate::regression::{Baseline, against_baseline};
use crate::text::table::Align::{Left, Right};

#[derive(clap::Args)]
#[command(after_help = "\
Example:
  dpbatch compare main.json branch.json --report comparison.md")]
pub struct Args {
    /// The saved run to compare against
    #[arg(value_name = "OLD.json")]
    old: PathBuf,
    /// The saved run to judge
    #[arg(value_name = "NEW.json")]
    new: PathBuf,
    #[command(flatten)]
    threshold: Threshold,
    /// No summary
    #[arg(short, long)]
    quiet: bool,
    #[command(flatten)]
    reporting: ReportOptions,
}

pub fn run(
    Args { old, new, threshold, quiet, reporting }: Args,
    problems: Problems,
) -> CommandResult {
    let recorder = Recorder::of_saved_runs(&reporting, [&*old, &*new].into_iter(), &problems)?;
    let (old, new) = (load_run(&old)?, load_run(&new)?);
    let metric = new.about.metric;
    let mut run = against_baseline(&Baseline::new(old, metric)?, new, threshold.of(metric))?;
    run.about.label = reporting.label.or(run.about.label);
    print_changes(&run)?;
    recorder.finish_run(&run, quiet)
}

/// Lists each input of a comparison, those that only one side has, and then the overall change.
pub fn print_changes(run: &Run) -> io::Result<()> {
    let columns =
        [("old", Right), ("new", Right), ("ratio", Right), ("interval", Right), ("verdict", Left)];
    let mut listing = RunListing::new(run, &columns);
    let cells = |change: Option<&Change>, verdict: Option<&str>| {
        let mut cells = change.map_or_else(|| vec![String::new(); 5], Change::cells);
        if let Some(verdict) = verdict {
            cells[4] = verdict.into();
        }
        cells
    };
    let Some(comparison) = &run.about.comparison else { return Ok(()) };
    let added: HashSet<&String> = comparison.added.iter().collect();
    for entry in run.entries.iter() {
        let entry = &entry?;
        let failure = (!entry.verdict().passed()).then(|| entry.status());
        if failure.is_some() {
            complain(entry);
        }
        let is_added = [None, entry.solution()]
            .into_iter()
            .any(|solution| added.contains(&entry.test.name_with(solution)));
        let untimed =
            entry.change().is_none().then_some(if is_added { "added" } else { "inconclusive" });
        listing.entry(entry, cells(entry.change(), failure.or(untimed)))?;
    }
    for name in &comparison.removed {
        listing.row(name, cells(None, Some("removed")), false)?;
    }
    if let Some(overall) = &comparison.overall {
        listing.row("overall", overall.cells(), true)?;
    }
    listing.finish()
}
