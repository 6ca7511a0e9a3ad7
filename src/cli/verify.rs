//! `dpbatch verify`

use std::io;
use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use anyhow::{bail, ensure};
use xxhash_rust::xxh3::xxh3_64;

use super::board::Scoreboard;
use super::options::{
    ExecutionOptions, FilterOptions, GeneralOptions, ReportOptions, duration, given_flag,
    given_languages, given_time_limit,
};
use super::recorder::{Recorder, paths_read_by};
use super::session::{Session, input_bytes};
use super::{CommandResult, progress};
use crate::engine::{Engine, is_recoverable};
use crate::exec::Languages;
use crate::jobs::verify::Verify;
use crate::package::{Choice, Location, Package, Shard, Zips};
use crate::problem::registry::Problems;
use crate::record::{Event, Expected, PackageResult};
use crate::support::cancel::Cancelled;
use crate::support::interrupt;
use crate::support::path::Shown;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  dpbatch verify problem
  dpbatch verify contest --report contest.html
  dpbatch verify problem.zip --only 'wrong_answer/*' --all-tests")]
pub struct Args {
    /// Problem packages, as folders or zips, or folders of them
    #[arg(value_name = "PACKAGE", required = true)]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    options: Options,
    /// A TOML file of changes to how languages are built and run
    #[arg(long, value_name = "FILE", help_heading = "Programs")]
    languages: Option<PathBuf>,
    #[command(flatten)]
    choosing: FilterOptions,
    /// Stop at the first failure
    #[arg(long, help_heading = "General")]
    fail_fast: bool,
    #[command(flatten)]
    executing: ExecutionOptions,
    #[command(flatten)]
    reporting: ReportOptions,
    #[command(flatten)]
    general: GeneralOptions,
}

#[derive(clap::Args)]
struct Options {
    /// Go on through a group after its result is settled
    #[arg(long)]
    all_tests: bool,
    /// CPU time for each run [default: the package's, or inferred from its solutions]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    time_limit: Option<Duration>,
    /// Take only share I of N of the packages, or of their solutions if there are fewer than N
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
}

pub fn run(args: Args, problems: Problems) -> CommandResult {
    let Args { paths, options, languages, choosing, fail_fast, executing, reporting, general } =
        args;
    let mut given = choosing.given();
    given.extend([
        given_time_limit(options.time_limit),
        given_flag("all-tests", options.all_tests),
        given_languages(languages.as_deref()),
    ]);
    let (languages, choice) = (Languages::load(languages.as_deref())?, choosing.choice());
    let mut locations = Vec::new();
    for path in &paths {
        let found = Location::find(path, Zips::Searched)?;
        ensure!(
            !found.is_empty(),
            "{} holds no problem package, which has a file such as problem.yaml or problem.xml; for loose tests, use check",
            path.shown()
        );
        locations.extend(found);
    }
    let mut packages: Vec<_> = locations.iter().map(|location| location.read(&languages)).collect();
    if let [Err(_)] = packages[..] {
        packages.remove(0)?;
    }
    let definitions = packages.iter().flatten().flat_map(|package| &package.definition);
    let mut programs = definitions.flat_map(|own| {
        own.solutions.iter().map(|own| &own.code).chain(own.validators.iter().map(|own| &own.code))
    });
    if !choice.only.is_empty() && !programs.any(|code| choice.takes(&code.name)) {
        bail!(
            "--only matches no solution and no validator; it takes paths such as submissions/accepted/*.cpp"
        );
    }

    let mut context = general.context(problems, None)?;
    executing.set_up_cache(&mut context);
    executing.confine_or_warn(&mut context, &paths);
    let read = paths_read_by(packages.iter().flatten());
    let mut recorder =
        Recorder::new(&reporting, reporting.replacing(), read, &context.reader.problems)?;
    recorder.fail_fast = fail_fast;
    interrupt::wind_down(&context.cancellation);
    let mut session = Session::new("verify", context, recorder, reporting, &general, options.shard);
    session.about.program = Some("the packages' own solutions".into());
    session.record_options(given);
    let work =
        verify_all(&mut session, locations.iter().zip(packages).collect(), &options, &choice);
    session.finish(work)
}

fn verify_all(
    session: &mut Session,
    packages: Vec<(&Location, io::Result<Package>)>,
    options: &Options,
    choice: &Choice,
) -> io::Result<()> {
    let (mut board, count) = (Scoreboard::new(session.quiet), packages.len());
    // Every shard that has a solution must infer the time limit, so packages are kept whole if they can be.
    let by_solution = options.shard.is_some_and(|shard| shard.count > count as u64);
    let is_ours = |number: usize| {
        options.shard.is_none_or(|shard| number as u64 % shard.count == shard.index - 1)
    };
    let mut solutions_before = 0;
    for (number, (location, package)) in packages.into_iter().enumerate() {
        session.context.cancellation.check()?;
        let definition = package.as_ref().ok().and_then(|package| package.definition.as_ref());
        let solutions = definition.map_or(&[][..], |definition| &definition.solutions);
        if let Some(share) = &mut session.about.shard {
            let names = solutions.iter().map(|own| own.code.name.clone()).chain([location.name()]);
            share.roster.0 =
                xxh3_64(format!("{}{}", share.roster.0, names.collect::<String>()).as_bytes());
        }
        let first = solutions_before;
        solutions_before += solutions.len();
        let has_solution = |position| is_ours(if by_solution { first + position } else { number });
        if !is_ours(number) && !(0..solutions.len()).any(has_solution) {
            continue;
        }
        let verified = package.and_then(|package| {
            session.about.files +=
                if is_ours(number) { package.files.inputs.len() as u64 } else { 0 };
            let verify = Verify {
                choice,
                has_solution: &has_solution,
                checks_data: is_ours(number),
                all_tests: options.all_tests,
                time_limit: options.time_limit,
                names_versions: session.recorder.has_reports(),
                is_grading: false,
                quotes_secrets: true,
            };
            let mut engine = Engine::new(session.context.clone(), package);
            verify_one(session, &verify, &mut engine, &mut board)
        });
        progress::clear();
        let result = match verified {
            Err(error) if count > 1 && is_recoverable(&error) => {
                PackageResult::failed(location.name(), location.path(), error)
            }
            verified => verified?,
        };
        board.finish_package(&result)?;
        if session.recorder.fail_fast && result.errors().next().is_some() {
            session.context.cancellation.cancel();
        }
        session.about.packages.push(result);
    }
    Ok(())
}

fn verify_one(
    session: &mut Session,
    verify: &Verify,
    engine: &mut Engine,
    board: &mut Scoreboard,
) -> io::Result<PackageResult> {
    let meter = session.run_meter();
    let bytes_read = session.context.reader.bytes_read.clone();
    let before = bytes_read.load(Relaxed);
    let result = verify.run(engine, |event: Event| match event {
        _ if meter(event) => Ok(()),
        Event::Graded(package, solution) => {
            board.add_row(package, solution)?;
            let stops = session.recorder.fail_fast && solution.expectation != Expected::Met;
            if stops { Err(Cancelled.into()) } else { Ok(()) }
        }
        event => session.recorder.handle(event),
    });
    // Each input is read many times, and counts once.
    bytes_read
        .store(before + if verify.checks_data { input_bytes(&engine.package) } else { 0 }, Relaxed);
    result
}
