//! `dpbatch check`

use std::path::PathBuf;

use super::Outcome;
use super::listing::{Listing, text};
use super::options::{Batch, Expecting, Running};
use super::session::{Needs, Session, complain};
use crate::problem::registry::Problems;
use crate::record::Verdict;
use crate::text::table::Align::{Left, Right};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  dpbatch check tests
  dpbatch check tests --exec sol.cpp --time-limit 2s --memory-limit 256M
  dpbatch check tests --exec sol.cpp --reference")]
pub struct Args {
    /// Judge-format files, CSV or TSV files, folders or zips
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    expecting: Expecting,
    #[command(flatten)]
    running: Running,
    #[command(flatten)]
    batch: Batch,
}

pub fn run(Args { paths, expecting, running, batch }: Args, problems: Problems) -> Outcome {
    let needs = Needs { expected_outputs: !expecting.reference, ..Needs::default() };
    let session = Session::open("check", &paths, batch, &running, problems, needs)?;
    let judge = expecting.judge()?;
    let mut session = session.with_progress();
    let Session { engine, found, recorder, quiet, .. } = &mut session;
    let mut listing = Listing::new(&[
        ("verdict", Left),
        ("answer", Right),
        ("expected", Right),
        ("message", Left),
    ]);
    judge.check(engine, &found.inputs, &mut |record| {
        if record.verdict == Verdict::InvalidInput {
            complain(record);
        }
        if record.failed() || !*quiet {
            let [answer, expected] = &mut [itoa::Buffer::new(); 2];
            listing.record(
                record,
                &[
                    record.verdict.name(),
                    text(&record.answer, answer),
                    text(&record.expected, expected),
                    &record.message,
                ],
            )?;
        }
        recorder.add(record)
    })?;
    listing.finish()?;
    session.finish()
}
