//! `dpbatch solve`

use std::io::{self, BufRead, BufReader, Write};
use std::path::PathBuf;

use super::console::{self, Out};
use super::listing::{Listing, text};
use super::options::{Batch, Running};
use super::session::{Needs, Session, complain};
use super::{Exit, Outcome};
use crate::engine::{self, Solution, Test};
use crate::problem::registry::Problems;
use crate::record::Record;
use crate::text::table::Align;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  dpbatch solve < 1.in
  dpbatch solve tests rows.csv data.zip --report run.json")]
pub struct Args {
    /// Judge-format files, CSV or TSV files, folders or zips [default: standard input]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    running: Running,
    #[command(flatten)]
    batch: Batch,
}

pub fn run(Args { mut paths, running, batch }: Args, problems: Problems) -> Outcome {
    if paths.is_empty() {
        paths.push("-".into());
    }
    let mut session = Session::open("solve", &paths, batch, &running, problems, Needs::default())?
        .with_progress();
    let Session { engine, found, recorder, .. } = &mut session;
    let as_judge = matches!((&paths[..], &found.inputs[..]), ([path], [only]) if only.source.path == *path && !only.is_table());
    let mut listing = Listing::new(&[("answer", Align::Right)]);
    let solved = engine.solve(
        &found.inputs,
        |_, solution| Ok(solution),
        |test, solution| {
            let by_case =
                !as_judge && (solution.single().is_some() || solution.cases(test).is_some());
            solution.records(test, |record| {
                if by_case {
                    listing.record(record, &[text(&record.answer, &mut itoa::Buffer::new())])?;
                } else if record.failed() {
                    complain(record);
                }
                recorder.add(record)
            })?;
            match as_judge {
                true => print_output(&solution, &mut listing.out)?,
                false if !by_case && solution.succeeded() => {
                    list_output(test, &solution, &mut listing)?
                }
                false => {}
            }
            match listing.out.is_closed && !recorder.has_reports() {
                true => Err(io::ErrorKind::BrokenPipe.into()),
                false => Ok(()),
            }
        },
    );
    // With no reader and no report, the rest of the batch is of no use to anyone.
    if solved.is_err() && listing.out.is_closed && !recorder.has_reports() {
        return Ok(if recorder.summary.failed() == 0 { Exit::Passed } else { Exit::Failed });
    }
    solved?;
    listing.finish()?;
    session.finish()
}

fn print_output(solution: &Solution, out: &mut Out) -> io::Result<()> {
    match &solution.outcome {
        engine::Outcome::Answers(answers) => answers.write(out),
        _ if out.is_terminal => lines(solution)?
            .try_for_each(|line| out.write_all(console::plain_lines(&(line? + "\n")).as_bytes())),
        _ => io::copy(&mut solution.output()?, out).map(drop),
    }
}

/// A file's output is listed line by line, as its cases would be. A row's output shares one line.
fn list_output(test: Test, solution: &Solution, listing: &mut Listing) -> io::Result<()> {
    let record: Record = test.record();
    if test.row.is_some() {
        return listing
            .record(&record, &[&lines(solution)?.collect::<io::Result<Vec<_>>>()?.join(" ")]);
    }
    lines(solution)?.zip(1_u64..).try_for_each(|(line, number)| {
        listing.row(&record.source, &number.to_string(), &[&line?], false)
    })
}

fn lines(solution: &Solution) -> io::Result<impl Iterator<Item = io::Result<String>>> {
    Ok(BufReader::new(solution.output()?)
        .split(b'\n')
        .map(|line| Ok(String::from_utf8_lossy(line?.trim_ascii_end()).into_owned())))
}
