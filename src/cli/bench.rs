//! `dpbatch bench`

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::ensure;

use super::compare::{RunListing, print_changes};
use super::console::complain;
use super::options::{Batch, Choosing, Expecting, Running, Threshold, duration, one_of};
use super::recorder::load_run;
use super::session::{Needs, Session};
use super::{Outcome, progress};
use crate::engine::{Engine, Lineup, Request};
use crate::exec::{Languages, Toolchain};
use crate::jobs::bench::{
    Bench, Measured, Method, OldSide, Revision, Timing, Valgrind, accepted_solutions, build_rivals,
    countable_isa, is_same_program, source_of,
};
use crate::jobs::rebuild::make_missing;
use crate::judge::Submission;
use crate::package::{Choice, Code, Rules, is_stream};
use crate::problem::registry::Problems;
use crate::record::{About, Metric, Run};
use crate::regression::{Baseline, Stopping, against_baseline, against_rival, is_steady};
use crate::support::lock;
use crate::text::show;
use crate::text::table::Align::{Left, Right};

const DEFAULT_BUDGET: Duration = Duration::from_secs(8);

#[derive(clap::Args)]
#[command(after_help = "\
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
    choosing: Choosing,
    #[command(flatten)]
    batch: Batch,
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
    expecting: Expecting,
    #[command(flatten)]
    running: Running,
}

pub fn run(Args { paths, measuring, choosing, mut batch }: Args, problems: Problems) -> Outcome {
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
        running.apply(rules);
        expecting.judging.apply(rules);
    };
    let needs = Needs {
        change_rules: Some(&change_rules),
        packages: true,
        languages: running.languages.as_deref(),
        expected_outputs: true,
        every_name: true,
        hashes: true,
        also_reads: measuring.baseline.as_deref(),
    };
    let mut session = Session::open("bench", &paths, batch, problems, needs)?;
    (session.about.metric, session.about.judged_by) = (metric, expecting.judging.description());

    let (rival, threshold) =
        (measuring.vs.as_ref().or(measuring.vs_git.as_ref()), measuring.threshold.of(metric));
    let stopping =
        Stopping { threshold, packages: session.packages.len(), baseline: baseline.as_ref() };
    let timing = Timing {
        budget: measuring.time_budget.unwrap_or(DEFAULT_BUDGET),
        stopping: (rival.is_some() || baseline.is_some()).then_some(stopping),
    };
    let plan = Plan {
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
        print_samples(&run)?
    }
    session.recorder.finish_run(&run, session.quiet)
}

/// The revision of the repository that holds the program, or else of those that hold the packages.
fn export(name: &str, session: &Session, running: &Running) -> anyhow::Result<Revision> {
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

/// How each package is measured.
struct Plan<'a> {
    measuring: &'a Measuring,
    choice: Choice,
    method: Method<'a>,
    revision: Option<Revision>,
}

/// What the packages so far have given.
#[derive(Default)]
struct Gathered {
    measured: Measured,
    bytes: u64,
    own_solutions: usize,
    toolchains: BTreeSet<Toolchain>,
    /// The solutions that build to the same program as their old side.
    unchanged: Vec<String>,
    /// The packages of which no solution was chosen.
    passed_over: Vec<String>,
}

impl Plan<'_> {
    fn measure(
        &self,
        session: &mut Session,
        engine: &mut Engine,
        gathered: &mut Gathered,
    ) -> io::Result<()> {
        let Measuring { running, vs, .. } = self.measuring;
        let mut solutions = Vec::new();
        // The one old side of --vs can stand against only one solution, the main one.
        if let Some(definition) = &engine.package.definition
            && definition.main_solution().is_some()
            && running.exec.is_empty()
            && vs.is_none()
        {
            solutions = accepted_solutions(definition, &self.choice);
            if solutions.is_empty() {
                gathered.passed_over.push(definition.name.clone());
                return Ok(());
            }
        }
        session.rebuild(engine, |engine, listener| make_missing(engine, listener))?;
        let (lineup, rivals) = self.build(session, engine, &solutions)?;

        // Each input is read more than once, and counts once.
        let sizes = engine.package.files.inputs.iter().filter_map(|input| input.source.size());
        gathered.bytes += sizes.sum::<u64>();
        gathered.own_solutions += solutions.len();
        for (solver, rival) in lineup.solvers.iter().zip(&rivals) {
            let Some(Submission { program, .. }) = solver.submission() else { continue };
            gathered.toolchains.extend(program.toolchain.clone());
            if rival.as_ref().is_some_and(|rival| is_same_program(program, &rival.program)) {
                gathered.unchanged.push(program.name.clone());
            }
        }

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
            solvers: &lineup.solvers,
            rivals: &rivals,
            judge: &lineup.judge,
            method: self.method,
            runs: self.measuring.runs,
            fail_fast: session.recorder.fail_fast,
            progress: &|done| *lock(&share) = done,
        };
        let Measured { entries, pace_ns } = bench.measure()?;
        gathered.measured.entries.extend(entries);
        gathered.measured.pace_ns.extend(pace_ns);
        Ok(())
    }

    /// The programs, and the old side of each solver.
    fn build<'e>(
        &self,
        session: &mut Session,
        engine: &'e Engine,
        own_solutions: &[Code],
    ) -> io::Result<(Lineup<'e>, Vec<Option<Submission>>)> {
        let Measuring { running, expecting, vs, .. } = self.measuring;
        let (rival, answers) = (vs.as_deref(), expecting.answers());
        let request = Request {
            own_solutions,
            rival,
            answers,
            trusts_solver: true,
            ..expecting.judging.request()
        };
        let mut lineup = session.lineup(engine, running, request)?;
        let mut rivals = vec![lineup.rival.take()];
        if let Some(revision) = &self.revision {
            let builder = running.builder()?;
            let definition = engine.package.definition.as_ref();
            let old_side = OldSide { revision, builder: &builder, definition };
            let recipes = match running.exec.first() {
                Some(command) => vec![Some(old_side.of_command(command)?)],
                None => old_side.of_solutions(own_solutions)?,
            };
            let (context, solvers) = (&engine.context, &lineup.solvers);
            rivals = build_rivals(context, &builder, recipes, solvers, &mut session.announcer())?;
        }
        rivals.resize_with(lineup.solvers.len(), || None);
        Ok((lineup, rivals))
    }

    /// The run so far, with what a reader should know about it.
    fn run_of(&self, gathered: Gathered, session: &mut Session) -> io::Result<Run> {
        let Gathered { measured: Measured { entries, pace_ns }, bytes, .. } = gathered;
        let mut about = About { pace_ns, bytes, ..std::mem::take(&mut session.about) };
        if gathered.own_solutions > 1 {
            about.program = Some("the accepted solutions".into());
        }
        // Nothing more can be run once the run is cancelled.
        for toolchain in gathered.toolchains.iter().filter(|_| about.stopped.is_none()) {
            about.toolchains.push(toolchain.describe(&*session.context.executor)?);
        }
        let mut notes = Vec::new();
        if self.measuring.vs.is_some() && about.program.is_none() {
            notes.push("The built-in solver is measured on solving alone, and the old program as a whole process.".into());
        }
        if let Some(listed) = show::listing("solution", gathered.unchanged.into_iter()) {
            notes.push(format!(
                "Both sides build to the same program, so any difference is noise, for {listed}."
            ));
        }
        if let Some(listed) = show::listing("package", gathered.passed_over.into_iter()) {
            notes.push(format!("No solution was chosen in {listed}."));
        }
        if let Some(Revision { name, missing_submodules, .. }) = &self.revision
            && let Some(listed) = show::listing("submodule", missing_submodules.iter().cloned())
        {
            notes.push(format!("The checkout lacks what {name} has of {listed}."));
        }
        if let Method::Counting(valgrind) = self.method {
            about.isa = countable_isa(session.context.reader.isa).to_string();
            about.toolchains.extend(valgrind.toolchains());
            notes.push("These are counts of instructions, not times. They cannot see cache misses, mispredicted branches, waiting, or work in the operating system.".into());
            let varying =
                entries.iter().filter(|own| own.samples().is_some_and(|own| !is_steady(&own.new)));
            match varying.count() as u64 {
                0 => {}
                count => notes.push(format!(
                    "The count varies from run to run on {}, as with random seeds or threads.",
                    show::count(count, "input")
                )),
            }
        }
        about.notes.extend(notes);
        Ok(Run { about, entries })
    }
}

fn print_samples(run: &Run) -> io::Result<()> {
    let metric = run.about.metric;
    let columns = [(metric.name(), Right), ("min", Right), ("max", Right), ("verdict", Left)];
    let mut listing = RunListing::new(run, &columns);
    for entry in &run.entries {
        if entry.failed() {
            complain(entry);
        }
        let samples = || entry.samples().into_iter().flat_map(|samples| &samples.new).copied();
        let values = [
            entry.time_ns().or(entry.instructions()).map(|value| value as f64),
            samples().reduce(f64::min),
            samples().reduce(f64::max),
        ];
        let cells = values.map(|value| value.map(|value| metric.show(value)).unwrap_or_default());
        listing.entry(entry, cells.into_iter().chain([entry.status().into()]).collect())?;
    }
    listing.finish()
}
