//! `dpbatch bench`

mod plan;

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::ensure;

use self::plan::{BenchPlan, Gathered};
use super::CommandResult;
use super::compare::print_changes;
use super::console::complain;
use super::listing::RunListing;
use super::options::{
    AnswerOptions, BatchOptions, FilterOptions, ProgramOptions, Threshold, duration, given, one_of,
};
use super::recorder::load_run;
use super::session::{Needs, Session};
use crate::exec::Languages;
use crate::jobs::bench::{Method, Revision, Timer, Valgrind, source_of};
use crate::package::{Rules, is_stream};
use crate::problem::registry::Problems;
use crate::record::{Metric, Run};
use crate::regression::{Baseline, Stopping, against_baseline, against_rival};
use crate::text::table::Align::{Left, Right};

const DEFAULT_BUDGET: Duration = Duration::from_secs(8);

#[derive(clap::Args)]
#[command(mut_arg("only", |only| only.help("Take only the accepted solutions whose path in the package matches. Repeatable")), after_help = "\
Examples:
  dpbatch bench tests --exec sol.cpp --vs-git origin/main
  dpbatch bench problems --vs-git HEAD --metric instructions
  dpbatch bench tests --exec new.cpp --vs old.cpp
  dpbatch bench tests --report base.json
  dpbatch bench tests --baseline base.json --report bench.html")]
pub struct Args {
    /// Judge-format files, CSV or TSV files, folders, zips or problem packages
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    measuring: Measuring,
    #[command(flatten)]
    choosing: FilterOptions,
    #[command(flatten)]
    batch: BatchOptions,
}

#[derive(clap::Args)]
struct Measuring {
    /// Measure this program as the old side, in the same run
    #[arg(long, value_name = "CMD")]
    vs: Option<String>,
    /// The old side is the same program, or package, as of this git revision
    #[arg(long, value_name = "REV", conflicts_with_all = ["vs", "baseline"])]
    vs_git: Option<String>,
    /// Compare with this saved run
    #[arg(long, value_name = "RUN.json", conflicts_with = "vs")]
    baseline: Option<PathBuf>,
    /// What to measure. Counting instructions needs valgrind
    #[arg(long, value_name = "NAME", default_value = "time", value_parser = one_of(&[Metric::Time, Metric::Instructions].map(|own| (own.name(), own))))]
    metric: Metric,
    #[command(flatten)]
    threshold: Threshold,
    /// Take exactly this many samples of each input
    #[arg(long, value_name = "N", conflicts_with = "time_budget", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    runs: Option<u32>,
    /// Time each package for this long, or until the verdict is clear, but for at least 10 rounds [default: 8s]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    time_budget: Option<Duration>,
    #[command(flatten)]
    expecting: AnswerOptions,
    #[command(flatten)]
    running: ProgramOptions,
}

pub fn run(
    Args { paths, measuring, choosing, mut batch }: Args,
    problems: Problems,
) -> CommandResult {
    ensure!(
        !paths.iter().any(|path| is_stream(path)),
        "bench reads its input more than once, so it needs a file"
    );
    let &Measuring { ref running, ref expecting, metric, .. } = &measuring;
    running.refuse_several()?;
    let baseline = match &measuring.baseline {
        Some(path) => Some(Baseline::new(load_run(path)?, metric)?),
        None => None,
    };
    ensure!(
        metric.is_time() || measuring.time_budget.is_none(),
        "--time-budget applies only to times; every input is counted, however long that takes"
    );
    let valgrind = (metric == Metric::Instructions).then(Valgrind::find).transpose()?;
    if metric.is_time() {
        batch.general.jobs.get_or_insert(1);
    }
    let change_rules = |rules: &mut Rules| {
        running.limiting.apply(rules);
        expecting.judging.apply(rules);
    };
    let needs = Needs {
        hashes: true,
        also_reads: measuring.baseline.as_deref(),
        ..Needs::judging(&change_rules, running.languages.as_deref())
    };
    let mut session = Session::open("bench", &paths, batch, problems, needs)?;
    (session.about.metric, session.about.judged_by) = (metric, expecting.judging.description());
    session.record_options([expecting.given(), running.given(), choosing.given()].concat());
    session.record_options([
        given("vs", measuring.vs.as_ref()),
        given("vs-git", measuring.vs_git.as_ref()),
        given("threshold", Some(measuring.threshold.of(metric))),
    ]);

    let (rival, threshold) =
        (measuring.vs.as_ref().or(measuring.vs_git.as_ref()), measuring.threshold.of(metric));
    let stopping =
        Stopping { threshold, packages: session.packages.len(), baseline: baseline.as_ref() };
    let timing = Timer {
        budget: measuring.time_budget.unwrap_or(DEFAULT_BUDGET),
        stopping: (rival.is_some() || baseline.is_some()).then_some(stopping),
    };
    let plan = BenchPlan {
        revision: measuring
            .vs_git
            .as_ref()
            .map(|own| export(own, &session, running))
            .transpose()?,
        measuring: &measuring,
        choice: choosing.choice(),
        method: valgrind.as_ref().map_or(Method::Timing(timing), Method::Counting),
    };
    let mut gathered = Gathered::default();
    let work =
        session.for_each_package(|session, engine| plan.measure(session, engine, &mut gathered));
    session.conclude(work)?;
    ensure!(
        gathered.passed_over.len() < stopping.packages,
        "no accepted solution is left by --only and --skip"
    );

    let mut run = plan.run_of(gathered, &mut session)?;
    run = match (rival, &baseline) {
        (Some(rival), _) => against_rival(run, rival, threshold)?,
        // A shard may be given no inputs at all.
        (_, Some(baseline)) if !run.entries.is_empty() => {
            against_baseline(baseline, run, threshold)?
        }
        _ => run,
    };
    if run.about.comparison.is_some() {
        print_changes(&run)?
    } else {
        print_samples(&run)?
    }
    session.recorder.finish_run(&run, session.quiet)
}

/// The revision of the repository that holds the program, or else of those that hold the packages.
fn export(name: &str, session: &Session, running: &ProgramOptions) -> anyhow::Result<Revision> {
    if let Some(command) = running.exec.first() {
        let source = source_of(command, &Languages::load(running.languages.as_deref())?)?;
        return Ok(Revision::export(name, &[&source])?);
    }
    let definitions = session.packages.iter().flatten().flat_map(|own| &own.definition);
    let paths: Vec<&Path> =
        definitions.filter(|own| own.main_solution().is_some()).map(|own| &*own.path).collect();
    ensure!(
        !paths.is_empty(),
        "--vs-git needs --exec, or a package with solutions; for the built-in solvers, use --baseline"
    );
    Ok(Revision::export(name, &paths)?)
}

fn print_samples(run: &Run) -> io::Result<()> {
    let metric = run.about.metric;
    let columns = [(metric.name(), Right), ("min", Right), ("max", Right), ("verdict", Left)];
    let mut listing = RunListing::new(run, &columns);
    for entry in run.entries.iter() {
        let entry = &entry?;
        if entry.failed() {
            complain(entry);
        }
        let samples = || entry.samples().into_iter().flat_map(|samples| &samples.new).copied();
        let values = [
            entry.figure().map(|value| value as f64),
            samples().reduce(f64::min),
            samples().reduce(f64::max),
        ];
        let cells = values.map(|value| value.map(|value| metric.show(value)).unwrap_or_default());
        listing.entry(entry, cells.into_iter().chain([entry.status().into()]).collect())?;
    }
    listing.finish()
}
