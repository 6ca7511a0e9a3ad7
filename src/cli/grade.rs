//! `dpbatch grade`

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;

use anyhow::{anyhow, bail, ensure};
use encoding_rs::Encoding;
use xxhash_rust::xxh3::xxh3_64;

use super::board::remarks;
use super::console::{self, Out};
use super::options::{
    self, ExecutionOptions, GeneralOptions, JudgingOptions, LimitOptions, ReportOptions, given,
    given_flag, given_languages,
};
use super::recorder::{Recorder, paths_read_by};
use super::session::{Session, input_bytes};
use super::{CommandResult, progress};
use crate::engine::{Engine, is_recoverable};
use crate::exec::Languages;
use crate::jobs::grade::{GradeJob, STOPPED};
use crate::package::{Contestants, Location, Package, Search, Shard, Zips, comparable, order};
use crate::problem::registry::Problems;
use crate::record::{About, Event, LimitOrigin, PackageResult, Remark};
use crate::report::terminal;
use crate::support::cancel::Cancelled;
use crate::support::path::Shown;
use crate::support::{alike, interrupt};
use crate::text::show;

#[derive(clap::Args)]
#[command(mut_arg("file_io", |arg| arg.help("Programs read NAME.in and write NAME.out; {problem} stands for each problem's name")), after_help = "\
Examples:
  dpbatch grade contest --submissions class --report scores.csv --report scores.html
  dpbatch grade sum.zip tests/road --submissions class --time-limit 1s")]
pub struct Args {
    /// Problem packages, folders of them, or folders of loose tests that share 100 points
    #[arg(value_name = "PACKAGE", required = true)]
    paths: Vec<PathBuf>,
    /// A folder or zip of CONTESTANT/PROBLEM.EXT or CONTESTANT/PROBLEM/PROBLEM.EXT
    #[arg(long, value_name = "DIR")]
    submissions: PathBuf,
    /// Take only share I of N of the contestants
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// The encoding of sources, names and tests that are not UTF-8, such as gbk or windows-1252
    #[arg(long, value_name = "NAME", value_parser = options::encoding)]
    encoding: Option<&'static Encoding>,
    #[command(flatten)]
    limiting: LimitOptions,
    /// A TOML file of changes to how languages are built and run
    #[arg(long, value_name = "FILE")]
    languages: Option<PathBuf>,
    #[command(flatten)]
    judging: JudgingOptions,
    #[command(flatten)]
    executing: ExecutionOptions,
    #[command(flatten)]
    reporting: ReportOptions,
    /// Let reports quote the answers, outputs and messages of tests that are not samples
    #[arg(long, help_heading = "Reports")]
    quote_secret_tests: bool,
    #[command(flatten)]
    general: GeneralOptions,
}

struct Task {
    name: String,
    path: PathBuf,
    package: io::Result<Package>,
}

pub fn run(args: Args, problems: Problems) -> CommandResult {
    let Args {
        paths,
        submissions,
        shard,
        encoding,
        limiting,
        languages,
        judging,
        executing,
        reporting,
        quote_secret_tests,
        general,
    } = args;
    limiting.refuse_unenforced()?;
    let own_options = vec![
        given("encoding", encoding.map(Encoding::name)),
        given_languages(languages.as_deref()),
        given_flag("quote-secret-tests", quote_secret_tests),
    ];
    let languages = Languages::load(languages.as_deref())?;
    let mut context = general.context(problems, None)?;
    context.reader.encoding = encoding;
    executing.set_up_cache(&mut context);
    let hidden = [&paths[..], std::slice::from_ref(&submissions)].concat();
    executing.confine(&mut context, &hidden).map_err(|reason| {
        anyhow!(
            "the contestants' programs cannot be confined, since {reason}. \
             --unconfined runs them all the same, with all your own rights"
        )
    })?;

    let tasks = find_tasks(&paths, &languages, &context.reader.problems)?;
    let names: Vec<String> = tasks.iter().map(|task| task.name.clone()).collect();
    let mut contestants = Contestants::find(&submissions, &names, &languages, encoding)?;
    ensure!(
        !contestants.all.is_empty(),
        "{} has no folder of a contestant, as in {}",
        submissions.shown(),
        submissions.join("NAME").join(format!("{}.cpp", names[0])).shown()
    );

    let read = paths_read_by(tasks.iter().flat_map(|task| &task.package));
    let recorder =
        Recorder::new(&reporting, reporting.replacing(), read, &context.reader.problems)?;
    interrupt::wind_down(&context.cancellation);
    let builder = context.builder(&languages);
    let mut session = Session::new("grade", context, recorder, reporting, &general, shard);
    session.about.program = Some("the contestants' programs".into());
    session.about.judged_by = judging.description();
    session.record_options([judging.given(), limiting.given(), own_options].concat());
    take_share(&mut contestants, &names, &mut session.about);

    let work = tasks.into_iter().enumerate().try_for_each(|(problem, mut task)| {
        if let Ok(package) = &mut task.package {
            package.change_rules(|rules| {
                limiting.apply(rules);
                for file in rules.io.input.iter_mut().chain(&mut rules.io.output) {
                    *file = file.replace("{problem}", &task.name);
                }
                judging.apply(rules);
            });
        }
        let grade = GradeJob {
            contestants: &contestants.all,
            problem,
            time_limit: limiting.time_limit,
            request: judging.request(),
            builder: &builder,
            names_versions: session.recorder.has_reports(),
            quotes_secrets: quote_secret_tests,
        };
        grade_one(&mut session, &grade, task, names.len() == 1)
    });
    session.conclude(work)?;
    print(&session.about, session.quiet)?;
    session.recorder.finish(&session.about, session.quiet)
}

fn find_tasks(
    paths: &[PathBuf],
    languages: &Languages,
    problems: &Problems,
) -> anyhow::Result<Vec<Task>> {
    let mut tasks = Vec::new();
    for path in paths {
        let locations = Location::find(path, Zips::Searched)?;
        if locations.is_empty() {
            let package = loose_problem(path, languages, problems)?;
            let name = package.definition.as_ref().expect("it is a problem").name.clone();
            tasks.push(Task { name, path: path.clone(), package: Ok(package) });
        }
        tasks.extend(locations.iter().map(|own| Task {
            name: own.name(),
            path: own.path().into(),
            package: own.read(languages),
        }));
    }
    let by_name = alike(0..tasks.len(), |at| comparable(&tasks[at].name));
    if let Some(same) = by_name.iter().find(|same| same.len() > 1) {
        let [one, other] = [same[0], same[1]].map(|at| tasks[at].path.shown());
        bail!(
            "{one} and {other} have the same name, which is all that tells their submissions apart"
        );
    }
    Ok(tasks)
}

fn loose_problem(
    path: &Path,
    languages: &Languages,
    problems: &Problems,
) -> anyhow::Result<Package> {
    let search =
        Search { columns: problems.columns(), paired: true, every_name: true, ..Search::default() };
    Ok(Package::of_equal_tests(path, search.run(&[path.into()])?, languages)?)
}

/// Leaves the contestants of this shard, and notes the files that are nobody's submission.
fn take_share(contestants: &mut Contestants, problems: &[String], about: &mut About) {
    if !contestants.has_any_source() {
        let example = format!("NAME/{}.cpp", problems[0]);
        about.notes.push(format!("No file is named after a problem, as {example} would be. A folder of loose tests is one problem."));
    }
    if let Some(share) = &mut about.shard {
        let names = problems.iter().chain(contestants.all.iter().map(|own| &own.name));
        share.roster.0 =
            xxh3_64(names.fold(String::new(), |all, name| all + name + "/").as_bytes());
        let mut numbers = 0..;
        contestants
            .all
            .retain(|_| numbers.next().map(|own| own % share.count) == Some(share.index - 1));
    }
    let lists = contestants.all.iter().map(|own| &own.other_files);
    for files in [&contestants.other_files].into_iter().chain(lists).filter(|own| !own.is_empty()) {
        let names: Vec<String> = files.iter().map(|file| file.shown().into_owned()).collect();
        about.notes.push(format!("Not a submission: {}", names.join(", ")));
    }
}

/// Among several problems, one that cannot be judged is one failure.
fn grade_one(
    session: &mut Session,
    grade: &GradeJob,
    task: Task,
    is_alone: bool,
) -> io::Result<()> {
    let has_read_package = task.package.is_ok();
    let graded = task.package.and_then(|package| {
        session.context.cancellation.check()?;
        let meter = session.run_meter();
        session.about.files += package.files.inputs.len() as u64;
        session.context.reader.bytes_read.fetch_add(input_bytes(&package), Relaxed);
        let mut engine = Engine::new(session.context.clone(), package);
        grade.run(
            &mut engine,
            |event: Event| if meter(event) { Ok(()) } else { session.recorder.handle(event) },
        )
    });
    progress::clear();
    let (result, marks) = match graded {
        // Everyone is still listed, so that the table cannot pass for that of a smaller class.
        Err(error) if Cancelled::caused(&error) => {
            let marks = grade.ungraded(&task.name, STOPPED);
            let path = task.path.shown().into_owned();
            (PackageResult { name: task.name, path, ..PackageResult::default() }, marks)
        }
        Err(error) if !is_alone && is_recoverable(&error) => {
            let marks = grade.ungraded(&task.name, "the package cannot be judged");
            let mut result = PackageResult::failed(task.name, &task.path, &error);
            // The cause may be what a checker said about a test, or two answers that disagree.
            if has_read_package && !grade.quotes_secrets {
                let text = format!("{}: it cannot be judged", result.path);
                result.remarks = vec![Remark::with_secret_cause(&text, error.to_string())];
            }
            (result, marks)
        }
        graded => graded?,
    };
    session.about.packages.push(result);
    session.about.marks.extend(marks);
    Ok(())
}

/// A terminal gets the ranked table, and a pipe a line for each contestant and problem.
pub fn print(about: &About, quiet: bool) -> io::Result<()> {
    let mut out = Out::new();
    if let Some(ranking) = about.ranking().filter(|_| out.is_terminal()) {
        writeln!(out, "{}", terminal::ranking(&ranking, out.width))?;
    } else {
        let mut marks = Vec::from_iter(&about.marks);
        marks.sort_by_cached_key(|mark| (order::key(mark.contestant.as_bytes()), &mark.contestant));
        for mark in marks {
            let score = mark.score().map(show::score).unwrap_or_default();
            out.line([&mark.contestant, &mark.problem, mark.status(), &score].into_iter())?;
        }
    }
    out.flush()?;
    for problem in &about.packages {
        let limit = problem.time_limit.iter().filter(|limit| limit.origin != LimitOrigin::Given);
        let tools = (!problem.toolchains.is_empty()).then(|| problem.toolchains.join("; "));
        for line in limit.map(ToString::to_string).chain(tools).filter(|_| !quiet) {
            console::tell(&format!("{}\n", show::plain(&format!("{}: {line}", problem.name))));
        }
        console::tell(&remarks(problem));
    }
    Ok(())
}
