//! `dpbatch bench`

use std::io;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::ensure;

use super::compare::print_changes;
use super::console::complain;
use super::listing::Listing;
use super::options::{Batch, Expecting, Running, Threshold, duration};
use super::recorder::load_run;
use super::session::{Needs, Session};
use super::{Outcome, progress};
use crate::engine::{Engine, Lineup, Request};
use crate::jobs::bench::{Bench, Measured};
use crate::jobs::rebuild::make_missing;
use crate::package::{Rules, is_stream};
use crate::problem::registry::Problems;
use crate::record::{About, Run};
use crate::regression::{against_baseline, against_rival};
use crate::support::lock;
use crate::text::show;
use crate::text::table::Align::{Left, Right};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  dpbatch bench tests --report base.json
  dpbatch bench tests --baseline base.json --report bench.html
  dpbatch bench tests --exec new.cpp --vs old.cpp")]
pub struct Args {
    /// Judge-format files, CSV or TSV files, folders, zips or problem packages
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    timing: Timing,
    #[command(flatten)]
    batch: Batch,
}

#[derive(clap::Args)]
struct Timing {
    /// Time this program as the old side, in the same run
    #[arg(long, value_name = "CMD")]
    vs: Option<String>,
    /// Compare with this saved run
    #[arg(long, value_name = "RUN.json", conflicts_with = "vs")]
    baseline: Option<PathBuf>,
    #[command(flatten)]
    threshold: Threshold,
    /// Take exactly this many samples of each input
    #[arg(long, value_name = "N", conflicts_with = "time_budget", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    runs: Option<u32>,
    /// Take samples for this long, but at least 10 and at most 300 of each input
    #[arg(long, value_name = "TIME", default_value = "8s", value_parser = duration)]
    time_budget: Duration,
    #[command(flatten)]
    expecting: Expecting,
    #[command(flatten)]
    running: Running,
}

pub fn run(Args { paths, timing, mut batch }: Args, problems: Problems) -> Outcome {
    ensure!(
        !paths.iter().any(|path| is_stream(path)),
        "bench reads its input more than once, so it needs a file"
    );
    let Timing { running, expecting, vs, .. } = &timing;
    running.refuse_several()?;
    let baseline = timing.baseline.as_deref().map(load_run).transpose()?;
    batch.general.jobs.get_or_insert(1);
    let change_rules = |rules: &mut Rules| {
        running.limiting.apply(rules);
        expecting.judging.apply(rules);
    };
    let needs = Needs {
        change_rules: Some(&change_rules),
        packages: true,
        languages: running.languages.as_deref(),
        expected_outputs: true,
        every_name: true,
        hashes: true,
        also_reads: timing.baseline.as_deref(),
    };
    let mut session = Session::open("bench", &paths, batch, problems, needs)?;
    session.about.judged_by = expecting.judging.description();
    let (mut measured, mut bytes) = (Measured::default(), 0);
    let work = session.for_each_package(|session, engine| {
        session.rebuild(engine, |engine, listener| make_missing(engine, listener))?;
        // Each input is read more than once, and counts once.
        bytes +=
            engine.package.files.inputs.iter().filter_map(|input| input.source.size()).sum::<u64>();
        let Measured { entries, pace_ns } = measure(session, engine, &timing)?;
        measured.entries.extend(entries);
        measured.pace_ns.extend(pace_ns);
        Ok(())
    });
    session.conclude(work)?;
    session.about.bytes = bytes;

    let Session { about, recorder, quiet, .. } = session;
    let mut run =
        Run { about: About { pace_ns: measured.pace_ns, ..about }, entries: measured.entries };
    if vs.is_some() && run.about.program.is_none() {
        run.about.notes.push("The built-in solver is timed on solving alone, and the old program as a whole process.".into());
    }
    let threshold = timing.threshold.threshold;
    run = match (vs, baseline) {
        (Some(rival), _) => against_rival(run, rival, threshold),
        // A shard may be given no inputs at all.
        (_, Some(baseline)) if !run.entries.is_empty() => {
            against_baseline(baseline, run, threshold)?
        }
        _ => run,
    };
    if run.about.comparison.is_some() {
        print_changes(&run)?
    } else {
        print_times(&run)?
    }
    recorder.finish_run(&run, quiet)
}

fn measure(session: &mut Session, engine: &Engine, timing: &Timing) -> io::Result<Measured> {
    let (rival, answers) = (timing.vs.as_deref(), timing.expecting.answers());
    let request =
        Request { rival, answers, trusts_solver: true, ..timing.expecting.judging.request() };
    let Lineup { solvers, rival, judge, .. } = session.lineup(engine, &timing.running, request)?;
    let share = Arc::new(Mutex::new(0.0));
    if progress::is_wanted(session.quiet) {
        let share = share.clone();
        progress::show(move || {
            let share: f64 = *lock(&share);
            (share, format!("{:.0}%", share * 100.0))
        });
    }
    let bench = Bench {
        engine,
        solver: &solvers[0],
        judge: &judge,
        rival: rival.as_ref(),
        runs: timing.runs,
        budget: timing.time_budget,
        fail_fast: session.recorder.fail_fast,
        progress: &|done| *lock(&share) = done,
    };
    bench.measure()
}

fn print_times(run: &Run) -> io::Result<()> {
    let mut listing =
        Listing::new(&[("time", Right), ("min", Right), ("max", Right), ("verdict", Left)]);
    for entry in &run.entries {
        if entry.failed() {
            complain(entry);
        }
        let samples = || entry.samples().into_iter().flat_map(|samples| &samples.new_ns).copied();
        let times = [
            entry.time_ns().map(|nanos| nanos as f64),
            samples().reduce(f64::min),
            samples().reduce(f64::max),
        ];
        let [time, min, max] = times.map(|nanos| nanos.map(show::nanos).unwrap_or_default());
        listing.entry(entry, &[&time, &min, &max, entry.status()])?;
    }
    listing.finish()
}
