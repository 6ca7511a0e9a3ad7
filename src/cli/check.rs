//! `dpbatch check`

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::bail;

use super::CommandResult;
use super::console::{self, Out, complain};
use super::listing::text;
use super::options::{AnswerOptions, BatchOptions, ProgramOptions};
use super::rows::LiveRows;
use super::session::{Needs, Session};
use crate::engine::{Engine, Request, Workload};
use crate::jobs::check::{Exchanges, check};
use crate::jobs::rebuild::make_missing;
use crate::jobs::scores::Scores;
use crate::judge::{AnswerSource, Verdict};
use crate::package::Rules;
use crate::problem::registry::Problems;
use crate::record::{Entry, Event};
use crate::text::show;

#[derive(clap::Args)]
#[command(mut_arg("exec", |exec| exec.help("Solve with this command, source file or folder of sources. It is not confined. Repeatable, for a table of solutions")), after_help = "\
Examples:
  dpbatch check tests
  dpbatch check tests --exec sol.cpp --time-limit 2s --memory-limit 256M
  dpbatch check tests --exec sol.cpp --exec brute.py
  dpbatch check package --exec sol.cpp
  dpbatch check tests --exec sol.cpp --reference")]
pub struct Args {
    /// Judge-format files, CSV or TSV files, folders, zips or problem packages
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Show what the solution and the interactor said on each test that fails
    #[arg(long, help_heading = "Judging")]
    show_exchange: bool,
    #[command(flatten)]
    expecting: AnswerOptions,
    #[command(flatten)]
    running: ProgramOptions,
    #[command(flatten)]
    batch: BatchOptions,
}

pub fn run(args: Args, problems: Problems) -> CommandResult {
    let Args { paths, show_exchange, expecting, running, batch } = args;
    let mut solutions = running.exec.iter().enumerate();
    if let Some((_, twice)) = solutions.find(|&(at, own)| running.exec[..at].contains(own)) {
        bail!("--exec {twice} is given twice");
    }
    let change_rules = |rules: &mut Rules| {
        running.limiting.apply(rules);
        expecting.judging.apply(rules);
    };
    let needs = Needs {
        expected_outputs: expecting.answers() == AnswerSource::Stored,
        ..Needs::judging(&change_rules, running.languages.as_deref())
    };
    let mut session = Session::open("check", &paths, batch, problems, needs)?;
    session.about.judged_by = expecting.judging.description();
    session.record_options([expecting.given(), running.given()].concat());
    session.infers_time_limit = running.limiting.time_limit.is_none();
    let request =
        Request { answers: expecting.answers(), wants_scores: true, ..expecting.judging.request() };
    let exchanges = if show_exchange { Exchanges::OfFailures } else { Exchanges::None };
    let work = session.for_each_package(|session, engine| {
        session.rebuild(engine, |engine, listener| make_missing(engine, listener))?;
        check_all(session, engine, &running, request, exchanges)
    });
    session.finish(work)
}

fn check_all(
    session: &mut Session,
    engine: &Engine,
    running: &ProgramOptions,
    request: Request,
    exchanges: Exchanges,
) -> io::Result<()> {
    let (lineup, quiet) = (session.lineup(engine, running, request)?, session.quiet);
    let (solvers, judge) = (&lineup.solvers, &lineup.judge);
    let workload = Workload::of(solvers, judge.checker.is_some());
    session.show_progress(engine, workload, solvers.len());

    let (mut out, mut rows, mut scores) =
        (Out::new(), LiveRows::new(solvers, workload), Scores::new(engine));
    let is_table = solvers.len() > 1;
    let checked = check(engine, solvers, judge, exchanges, |event: Event| {
        if let (Event::Finished(entry), Some(scores)) = (event, &mut scores) {
            scores.add(entry);
        }
        match (event, &mut rows) {
            (Event::Exchange(entry, said), _) => {
                console::tell(&format!(
                    "Exchange on {} (< interactor, > solution):\n{said}",
                    show::plain(&entry.test.name())
                ));
            }
            (Event::Finished(entry) | Event::Early(entry), _)
                if quiet && !is_table && !entry.failed() => {}
            (_, Some(rows)) => rows.handle(event)?,
            (Event::Finished(entry), None) if !quiet || entry.failed() => {
                print_line(&mut out, entry, entry.solution().filter(|_| is_table))?;
                if workload == Workload::Processes {
                    out.flush()?;
                }
            }
            _ => {}
        }
        session.recorder.handle(event)
    });
    out.flush()?;
    rows.map_or(Ok(()), LiveRows::finish).and(checked)?;
    session
        .about
        .scores
        .extend(scores.map(|scores| scores.finish(&lineup)).transpose()?.unwrap_or_default());
    Ok(())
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
