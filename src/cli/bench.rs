//! `dpbatch bench`

use std::path::PathBuf;
use std::time::Duration;

use anyhow::ensure;

use super::compare::print_changes;
use super::listing::Listing;
use super::options::{Batch, Expecting, Running, Threshold, duration};
use super::recorder::load_run;
use super::session::{Needs, Session, complain};
use super::{Outcome, console};
use crate::jobs::bench::{Bench, Measured};
use crate::package::is_stream;
use crate::problem::registry::Problems;
use crate::record::{About, Run};
use crate::regression::{against_baseline, against_rival};
use crate::text::show;
use crate::text::table::Align::{Left, Right};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  dpbatch bench tests --report base.json
  dpbatch bench tests --baseline base.json --report bench.html
  dpbatch bench tests --exec new.cpp --vs old.cpp")]
pub struct Args {
    /// Judge-format files, CSV or TSV files, folders or zips
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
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
    #[command(flatten)]
    batch: Batch,
}

pub fn run(mut args: Args, problems: Problems) -> Outcome {
    ensure!(
        !args.paths.iter().any(|path| is_stream(path)),
        "bench reads its input more than once, so it needs a file"
    );
    let baseline = args.baseline.as_deref().map(load_run).transpose()?;
    args.batch.general.jobs.get_or_insert(1);
    let needs = Needs {
        expected_outputs: true,
        hashes: true,
        rival: args.vs.is_some(),
        also_reads: args.baseline.as_deref(),
        ..Needs::default()
    };
    let mut session =
        Session::open("bench", &args.paths, args.batch, &args.running, problems, needs)?;
    let rival = args.vs.as_deref().map(|command| args.running.outside(command)).transpose()?;
    let judge = args.expecting.judge()?;

    let bar = console::progress(session.quiet, || Some(1000), "{percent}%");
    let progress =
        |share: f64| bar.iter().for_each(|bar| bar.set_position((share * 1000.0) as u64));
    let bench = Bench {
        engine: &session.engine,
        judge: &judge,
        rival: rival.as_ref(),
        runs: args.runs,
        budget: args.time_budget,
        progress: &progress,
    };
    let Measured { records, pace_ns, bytes } = bench.measure(&session.found.inputs)?;
    console::clear_progress();
    session.stop_clock();

    let Session { about, recorder, quiet, .. } = session;
    let mut run = Run { about: About { pace_ns, bytes, ..about }, records };
    if rival.is_some() && args.running.exec.is_none() {
        run.about.notes.push("The built-in solver is timed on solving alone, and the old program as a whole process.".into());
    }
    let threshold = args.threshold.threshold;
    run = match (&args.vs, baseline) {
        (Some(rival), _) => against_rival(run, rival, threshold),
        // A shard may be given no inputs at all.
        (_, Some(baseline)) if !run.records.is_empty() => {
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

fn print_times(run: &Run) -> std::io::Result<()> {
    let mut listing =
        Listing::new(&[("time", Right), ("min", Right), ("max", Right), ("verdict", Left)]);
    for record in &run.records {
        if record.failed() {
            complain(record);
        }
        let samples = || record.samples_ns.iter().copied();
        let times = [
            record.time_ns.map(|nanos| nanos as f64),
            samples().reduce(f64::min),
            samples().reduce(f64::max),
        ];
        let [time, min, max] = times.map(|nanos| nanos.map(show::nanos).unwrap_or_default());
        listing.record(record, &[&time, &min, &max, record.verdict.name()])?;
    }
    listing.finish()
}
