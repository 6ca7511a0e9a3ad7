//! `dpbatch check`

use std::path::PathBuf;

use super::Outcome;
use super::listing::{Listing, text};
use super::options::{Batch, Judging, Running};
use super::session::{Needs, Session, complain};
use crate::problem::registry::Problems;
use crate::run::Verdict;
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
    /// Judge the program against the built-in solver, with no expected files needed
    #[arg(long, requires = "exec", help_heading = "Judging")]
    reference: bool,
    #[command(flatten)]
    judging: Judging,
    #[command(flatten)]
    running: Running,
    #[command(flatten)]
    batch: Batch,
}

pub fn run(
    Args { paths, reference, judging, running, batch }: Args,
    problems: Problems,
) -> Outcome {
    let needs = Needs { expected_outputs: !reference, ..Needs::default() };
    let session = Session::open("check", &paths, batch, &running, problems, needs)?;
    let judge = judging.judge(reference)?;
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
