//! `dpbatch validate`

use std::path::PathBuf;

use super::Outcome;
use super::listing::Listing;
use super::options::Batch;
use super::session::{Needs, Session};
use crate::engine::Pace;
use crate::jobs::validate::validate;
use crate::package::is_stream;
use crate::problem::registry::Problems;
use crate::record::Event;
use crate::text::table::Align::Left;

#[derive(clap::Args)]
#[command(after_help = "\
Example:
  dpbatch validate tests")]
pub struct Args {
    /// Judge-format files, CSV or TSV files, folders or zips
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    batch: Batch,
}

pub fn run(Args { paths, batch }: Args, problems: Problems) -> Outcome {
    anyhow::ensure!(
        !paths.iter().any(|path| is_stream(path)),
        "validate reads its input twice, so it needs a file"
    );
    let needs = Needs { expected_outputs: true, hashes: true, ..Needs::default() };
    let mut session = Session::open("validate", &paths, batch, problems, needs)?;
    session.show_progress(Pace::InProcess, 1);
    let mut listing = Listing::new(&[("verdict", Left), ("message", Left)]);
    let work = validate(&session.engine, session.search.shard, |event: Event| {
        if let Event::Finished(entry) = event
            && entry.failed()
        {
            listing.entry(entry, &[entry.status(), entry.message()])?;
        }
        session.recorder.hear(event)
    });
    let work = listing.finish().and(work);
    session.finish(work)
}
