//! `dpbatch validate`

use std::path::PathBuf;

use super::Outcome;
use super::listing::Listing;
use super::options::{Batch, Running};
use super::session::{Needs, Session};
use crate::jobs::validate::validate;
use crate::package::is_stream;
use crate::problem::registry::Problems;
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
    let mut session =
        Session::open("validate", &paths, batch, &Running::default(), problems, needs)?
            .with_progress();
    let Session { engine, found, search, recorder, about, .. } = &mut session;
    let mut listing = Listing::new(&[("verdict", Left), ("message", Left)]);
    about.notes = validate(engine, found, search, &mut |record| {
        if record.failed() {
            listing.record(record, &[record.verdict.name(), &record.message])?;
        }
        recorder.add(record)
    })?;
    listing.finish()?;
    session.finish()
}
