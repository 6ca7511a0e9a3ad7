//! `dpbatch stress`

use std::fmt::Write;
use std::fs::File;
use std::io::{self, BufReader};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant, SystemTime};

use anyhow::{bail, ensure};

use super::console::{self, Out};
use super::options::{General, Judging, Running, duration};
use super::{Exit, Outcome, programs, progress};
use crate::jobs::stress::{Counterexample, Origin, Stress};
use crate::judge::checker::{self, Checker};
use crate::judge::{AnswerSource, Judge, Solver};
use crate::package::Rules;
use crate::problem::registry::Problems;
use crate::store::atomic::{Staged, Version, cannot_write};
use crate::store::blob::{Blob, same_bytes};
use crate::support::interrupt;
use crate::support::path::resolve;
use crate::text::show;

const DEFAULT_BUDGET: Duration = Duration::from_secs(10);
const DEFAULT_TIME_LIMIT: Duration = Duration::from_secs(2);
/// The characters shown of an input or an output.
const SHOWN: usize = 20_000;

#[derive(clap::Args)]
#[command(mut_arg("exec", |exec| exec.required(true)), after_help = "\
Examples:
  dpbatch stress snake --exec sol.cpp --out failing.in
  dpbatch stress --exec sol.cpp --reference-exec brute.py --generator gen.py")]
pub struct Args {
    /// The problem whose generator and solver to use, such as easy2048 or snake
    #[arg(required_unless_present = "generator", conflicts_with_all = ["generator", "reference_exec"])]
    problem: Option<String>,
    /// For any other problem: a program that prints an input for the seed in its last argument
    #[arg(long, value_name = "CMD", requires = "reference_exec")]
    generator: Option<String>,
    /// For any other problem: a program that is known to be right
    #[arg(long, value_name = "CMD", requires = "generator")]
    reference_exec: Option<String>,
    /// The same seed tries the same inputs [default: a new one]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Stop after this many inputs
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    cases: Option<u64>,
    /// Stop looking after this long [default: 10s, or none with --cases]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    time_budget: Option<Duration>,
    /// Save the failing input here
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Replace the file of --out if it exists, instead of saving beside it
    #[arg(long, requires = "out")]
    overwrite: bool,
    #[command(flatten)]
    running: Running,
    #[command(flatten)]
    judging: Judging,
    #[command(flatten)]
    general: General,
}

pub fn run(args: Args, problems: Problems) -> Outcome {
    args.running.refuse_several()?;
    let context = args.general.context(problems, args.problem.as_deref())?;
    // Staging nothing shows, before the search, that the place can be written.
    if let Some(path) = &args.out {
        stage(path, Version::Absent, &Blob::default())?;
    }
    let rules = Rules { time_limit: DEFAULT_TIME_LIMIT, ..Rules::default() };
    let rules = args.judging.apply(args.running.apply(rules)?);
    let others =
        [&args.generator, &args.reference_exec, &args.judging.checker].map(Option::as_deref);
    let (solvers, [generator, reference, checker]) =
        programs::build(&context, &args.running, others, args.general.quiet)?;
    let [Solver::Program(program)] = &solvers[..] else { bail!("stress needs --exec") };
    let origin = match generator.zip(reference) {
        Some((generator, reference)) => {
            Origin::Programs { generator: generator.into(), reference: reference.into() }
        }
        None => {
            let kind = context.reader.candidates()[0];
            ensure!(!kind.shapes().is_empty(), "{} has no generator", kind.name());
            Origin::BuiltIn(kind)
        }
    };

    let budget = args.time_budget.or(args.cases.is_none().then_some(DEFAULT_BUDGET));
    let seed = args.seed.unwrap_or_else(|| {
        SystemTime::UNIX_EPOCH.elapsed().map_or(1, |now| now.as_micros() as u64 % 1_000_000_000)
    });
    let tried = Arc::new(AtomicU64::new(0));
    let mut stress = Stress {
        context: &context,
        origin: &origin,
        program,
        rules: &rules,
        seed,
        most_runs: args.cases,
        deadline: None,
        tried: &tried,
    };
    let checker = match (checker, args.judging.checker_style) {
        (Some(program), Some(style)) => Some(Checker { program, style }),
        (Some(program), None) => checker::settle(&*context.executor, program, stress.samples())?,
        (None, _) => None,
    };
    let judge = Judge { checker, ..Judge::new(&context, AnswerSource::Stored) };

    let start = Instant::now();
    stress.deadline = budget.map(|budget| start + budget);
    if progress::is_wanted(args.general.quiet) {
        show_progress(tried.clone(), args.cases, budget);
    }
    interrupt::wind_down(&context.cancellation);
    let mut found = None;
    let searched = stress.search(&judge, &mut found);
    progress::clear();
    match searched {
        Err(error) if found.is_some() => {
            console::warning(&format!("the search ended early: {error}"))
        }
        searched => searched?,
    }
    let effort = format!(
        "{} in {}",
        show::count(tried.load(Relaxed), "distinct input"),
        show::nanos(start.elapsed().as_nanos() as f64)
    );
    let Some(found) = found else {
        Out::print(format!("No failure found after {effort} (seed {seed}).\n"))?;
        return Ok(Exit::Passed);
    };
    Out::print(describe(&found, &effort)?)?;
    if let Some(path) = &args.out {
        let path = save(&found.input, path, args.overwrite)?;
        Out::print(format!("\nSaved as {}\n", show::plain(&path.to_string_lossy())))?;
    }
    Ok(Exit::Failed)
}

fn show_progress(tried: Arc<AtomicU64>, most: Option<u64>, budget: Option<Duration>) {
    let start = Instant::now();
    progress::show(move || {
        let tried = tried.load(Relaxed);
        let by_count = most.map_or(0.0, |most| tried as f64 / most as f64);
        let by_time = budget.map_or(0.0, |time| start.elapsed().div_duration_f64(time));
        (by_count.max(by_time), show::count(tried, "input"))
    });
}

fn stage(path: &Path, expected: Version, input: &Blob) -> io::Result<Staged> {
    let staged =
        resolve(path).and_then(|real| Staged::write(&real, expected, |out| input.write_to(out)));
    staged.map_err(|error| cannot_write(path, error))
}

/// Saves `input` as `wanted`, or as `wanted-2` and so on if that holds something else.
fn save(input: &Blob, wanted: &Path, overwrite: bool) -> io::Result<PathBuf> {
    let holds_it = |path: &Path| same_bytes(BufReader::new(File::open(path)?), input.reader());
    let is_free = |path: &Path| overwrite || !path.exists() || holds_it(path).unwrap_or(false);
    let (mut path, mut number) = (wanted.to_owned(), 1);
    while !is_free(&path) {
        number += 1;
        let stem = wanted.file_stem().unwrap_or_default().to_string_lossy();
        let extension = wanted.extension().map(|extension| format!(".{}", extension.display()));
        path = wanted.with_file_name(format!("{stem}-{number}{}", extension.unwrap_or_default()));
    }
    let expected = if overwrite { Version::of(&path) } else { Version::Absent };
    stage(&path, expected, input)?.commit()?;
    Ok(path)
}

fn describe(found: &Counterexample, effort: &str) -> io::Result<String> {
    let mut text = format!("{}: {}\n", found.verdict.name(), show::plain(&found.message));
    let _ = writeln!(text, "seed {}, after {effort}", found.seed);
    let input = if found.minimal {
        "input (no single step makes it smaller)"
    } else {
        "input (the smallest seen)"
    };
    for (name, bytes) in [
        (input, Some(&found.input)),
        ("expected", Some(&found.expected)),
        ("output", found.output.as_ref()),
    ] {
        if let Some(bytes) = bytes {
            let _ = write!(
                text,
                "\n{name}:\n{}",
                console::plain_lines(&show::clip(
                    &String::from_utf8_lossy(&bytes.head(4 * SHOWN as u64 + 4)?),
                    SHOWN
                ))
            );
        }
    }
    Ok(text)
}
