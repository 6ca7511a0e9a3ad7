//! `dpbatch solve`

use std::io::{self, BufRead, Write};
use std::path::PathBuf;

use super::console::{self, Out, complain};
use super::listing::{Listing, text};
use super::options::{BatchOptions, ProgramOptions};
use super::rows::LiveRows;
use super::session::{Needs, Session};
use super::{CommandResult, Exit};
use crate::engine::{Engine, Lineup, Request, Workload};
use crate::jobs::solve::solve;
use crate::package::Rules;
use crate::problem::registry::Problems;
use crate::record::{Entry, Event};
use crate::store::blob::Blob;
use crate::support::cancel::Cancelled;
use crate::text::table::Align;
use crate::text::value::Value;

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
    running: ProgramOptions,
    #[command(flatten)]
    batch: BatchOptions,
}

pub fn run(Args { mut paths, running, batch }: Args, problems: Problems) -> CommandResult {
    if paths.is_empty() {
        paths.push("-".into());
    }
    running.refuse_several()?;
    let change_rules = |rules: &mut Rules| running.limiting.apply(rules);
    let needs = Needs { change_rules: Some(&change_rules), ..Needs::default() };
    let mut session = Session::open("solve", &paths, batch, problems, needs)?;
    session.record_options(running.given());
    let inputs =
        session.packages.iter().flatten().next().map_or(&[][..], |package| &package.files.inputs);
    let is_one_file = matches!(
        (&paths[..], inputs),
        ([path], [only]) if only.source.path == *path && !only.is_table()
    );
    let mut printer = Printer { listing: Listing::new(&[("answer", Align::Right)]), is_one_file };
    let work = session
        .for_each_package(|session, engine| solve_all(session, engine, &running, &mut printer));
    if printer.listing.out.is_closed && !session.recorder.has_reports() {
        return Ok(if session.recorder.summary.failed() == 0 {
            Exit::Passed
        } else {
            Exit::Failed
        });
    }
    let work = printer.listing.finish().and(work);
    session.finish(work)
}

fn solve_all(
    session: &mut Session,
    engine: &Engine,
    running: &ProgramOptions,
    printer: &mut Printer,
) -> io::Result<()> {
    let Lineup { solvers, .. } = session.lineup(engine, running, Request::default())?;
    let workload = Workload::of(&solvers, false);
    session.show_progress(engine, workload, 1);
    let mut rows = LiveRows::new(&solvers, workload)
        .filter(|_| workload == Workload::Processes && !printer.is_one_file);
    let solved = solve(engine, &solvers, |event: Event| {
        match (event, &mut rows) {
            (_, Some(rows)) => rows.handle(event)?,
            (Event::Finished(entry), None) => printer.print_entry(entry)?,
            (Event::Output(entry, output), None) => printer.print_output(entry, output)?,
            _ => {}
        }
        session.recorder.handle(event)?;
        // With no reader and no report, the rest of the batch is of no use to anyone.
        if printer.listing.out.is_closed && !session.recorder.has_reports() {
            return Err(Cancelled.into());
        }
        Ok(())
    });
    rows.map_or(Ok(()), LiveRows::finish).and(solved)
}

struct Printer {
    listing: Listing,
    /// One file gets just what a judge expects.
    is_one_file: bool,
}

impl Printer {
    #[inline]
    fn print_entry(&mut self, entry: &Entry) -> io::Result<()> {
        let mut digits = itoa::Buffer::new();
        if entry.failed() {
            complain(entry);
        } else if entry.usage().is_some() || !matches!(entry.answer(), Some(Value::Number(_))) {
            // The whole output comes next.
            if !entry.message().is_empty() {
                console::warning(&format!("{}: {}", entry.test.name(), entry.message()));
            }
        } else if self.is_one_file {
            self.listing.out.write_all(text(entry.answer(), &mut digits).as_bytes())?;
            self.listing.out.write_all(b"\n")?;
        } else {
            self.listing.entry(entry, &[text(entry.answer(), &mut digits)])?;
        }
        Ok(())
    }

    /// A file's output is listed line by line, as its cases would be. A row's output shares one line.
    fn print_output(&mut self, entry: &Entry, output: &Blob) -> io::Result<()> {
        let listing = &mut self.listing;
        if self.is_one_file {
            print_whole(output, &mut listing.out)?;
        } else if entry.test.line.is_some() {
            listing.entry(entry, &[&lines(output).collect::<io::Result<Vec<_>>>()?.join(" ")])?;
        } else {
            for (line, number) in lines(output).zip(1_u64..) {
                listing.row(&entry.test.source, &number.to_string(), &[&line?], false)?;
            }
        }
        listing.out.flush()
    }
}

fn print_whole(output: &Blob, out: &mut Out) -> io::Result<()> {
    if !out.is_terminal() {
        return output.write_to(out);
    }
    lines(output)
        .try_for_each(|line| out.write_all(console::plain_lines(&(line? + "\n")).as_bytes()))
}

fn lines(output: &Blob) -> impl Iterator<Item = io::Result<String>> {
    let lines = output.reader().split(b'\n');
    lines.map(|line| Ok(String::from_utf8_lossy(line?.trim_ascii_end()).into_owned()))
}
