//! `dpbatch compare`

use std::collections::HashSet;
use std::io;
use std::path::PathBuf;

use super::Outcome;
use super::console::complain;
use super::listing::{Listing, text};
use super::options::{Reporting, Threshold};
use super::recorder::{Recorder, load_run};
use crate::problem::registry::Problems;
use crate::record::{Change, Run};
use crate::regression::against_baseline;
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
    reporting: Reporting,
}

pub fn run(Args { old, new, threshold, quiet, reporting }: Args, problems: Problems) -> Outcome {
    let recorder = Recorder::of_saved_runs(&reporting, [&*old, &*new].into_iter(), &problems)?;
    let mut run = against_baseline(load_run(&old)?, load_run(&new)?, threshold.threshold)?;
    run.about.label = reporting.label.or(run.about.label);
    print_changes(&run)?;
    recorder.finish_run(&run, quiet)
}

/// Lists each input of a comparison, those that only one side has, and then the overall change.
pub fn print_changes(run: &Run) -> io::Result<()> {
    let mut listing = Listing::new(&[
        ("old", Right),
        ("new", Right),
        ("ratio", Right),
        ("interval", Right),
        ("verdict", Left),
    ]);
    let mut row = |source: &str,
                   case: &str,
                   change: Option<&Change>,
                   verdict: Option<&str>,
                   notable: bool| {
        let cells = change.map_or_else(|| vec![String::new(); 5], Change::cells);
        listing.row(
            source,
            case,
            &[&cells[0], &cells[1], &cells[2], &cells[3], verdict.unwrap_or(&cells[4])],
            notable,
        )
    };
    let Some(comparison) = &run.about.comparison else { return Ok(()) };
    let added: HashSet<&String> = comparison.added.iter().collect();
    for entry in &run.entries {
        let failure = (!entry.verdict().passed()).then(|| entry.status());
        if failure.is_some() {
            complain(entry);
        }
        let is_added = added.contains(&entry.test.name());
        let untimed =
            entry.change().is_none().then_some(if is_added { "added" } else { "inconclusive" });
        let mut digits = itoa::Buffer::new();
        let case = text(entry.test.case.as_ref(), &mut digits);
        row(&entry.test.source, case, entry.change(), failure.or(untimed), entry.failed())?;
    }
    comparison.removed.iter().try_for_each(|name| row(name, "", None, Some("removed"), false))?;
    comparison
        .overall
        .iter()
        .try_for_each(|overall| row("overall", "", Some(overall), None, true))?;
    listing.finish()
}
