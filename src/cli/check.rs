//! `dpbatch check`

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::bail;

use super::console::{Out, complain};
use super::listing::text;
use super::options::{Batch, Expecting, Running};
use super::rows::Rows;
use super::session::{Needs, Session};
use super::{Outcome, programs};
use crate::engine::Pace;
use crate::jobs::check::check;
use crate::judge::{AnswerSource, Verdict};
use crate::package::Rules;
use crate::problem::registry::Problems;
use crate::record::{Entry, Event};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  dpbatch check tests
  dpbatch check tests --exec sol.cpp --time-limit 2s --memory-limit 256M
  dpbatch check tests --exec sol.cpp --exec brute.py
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

pub fn run(args: Args, problems: Problems) -> Outcome {
    let Args { paths, expecting, running, batch } = args;
    let mut solutions = running.exec.iter().enumerate();
    if let Some((_, twice)) = solutions.find(|&(at, own)| running.exec[..at].contains(own)) {
        bail!("--exec {twice} is given twice");
    }
    running.warn_if_unused();
    let needs = Needs {
        rules: expecting.judging.apply(running.apply(Rules::default())?),
        expected_outputs: expecting.answers() == AnswerSource::Stored,
        every_name: true,
        ..Needs::default()
    };
    let mut session = Session::open("check", &paths, batch, problems, needs)?;
    session.about.program = running.program();
    session.about.judged_by = expecting.judging.description();
    let work = check_all(&mut session, &running, &expecting);
    session.finish(work)
}

fn check_all(session: &mut Session, running: &Running, expecting: &Expecting) -> io::Result<()> {
    let (engine, quiet) = (&*session.engine, session.quiet);
    let checker = expecting.judging.checker.as_deref();
    let (solvers, [checker]) = programs::build(&engine.context, running, [checker], quiet)?;
    let judge = expecting.judging.judge(engine, checker, expecting.answers(), None)?;
    let pace = Pace::of(&solvers, judge.checker.is_some());
    session.show_progress(pace, solvers.len());

    let (mut out, mut rows) = (Out::new(), Rows::new(&solvers, pace));
    let is_table = solvers.len() > 1;
    let checked = check(engine, &solvers, &judge, |event: Event| {
        match (event, &mut rows) {
            (Event::Finished(entry) | Event::Early(entry), _)
                if quiet && !is_table && !entry.failed() => {}
            (_, Some(rows)) => rows.hear(event)?,
            (Event::Finished(entry), None) if !quiet || entry.failed() => {
                print_line(&mut out, entry, entry.solution().filter(|_| is_table))?;
                if pace == Pace::Processes {
                    out.flush()?;
                }
            }
            _ => {}
        }
        session.recorder.hear(event)
    });
    out.flush()?;
    rows.map_or(Ok(()), Rows::finish).and(checked)
}

#[inline]
fn print_line(out: &mut Out, entry: &Entry, solution: Option<&str>) -> io::Result<()> {
    if entry.verdict() == Verdict::InvalidInput {
        complain(entry);
    }
    let [case, answer, expected] = &mut [itoa::Buffer::new(); 3];
    let fields = [
        &entry.test.source,
        text(entry.test.case.as_ref(), case),
        entry.status(),
        text(entry.answer(), answer),
        text(entry.expected(), expected),
        entry.message(),
        solution.unwrap_or_default(),
    ];
    out.line(fields[..fields.len() - usize::from(solution.is_none())].iter().copied())
}
