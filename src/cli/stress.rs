//! `dpbatch stress`

use std::fmt::Write;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, ensure};

use super::console::{self, Out};
use super::options::{General, Judging, Running, duration};
use super::{Exit, Outcome};
use crate::exec::Program;
use crate::jobs::stress::{Counterexample, Stress};
use crate::problem::registry::Problems;
use crate::store::atomic::{self, Staged, cannot_write};
use crate::store::destination::{commit_new, stage_new};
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

pub fn run(mut args: Args, problems: Problems) -> Outcome {
    let engine = args.general.engine(problems, args.problem.as_deref())?;
    // Staging nothing shows, before the search, that the place can be written.
    args.out.as_deref().map(stage).transpose()?;
    // A brute force is slow, so the reference has no share in the program's limits.
    let reference = args
        .reference_exec
        .as_deref()
        .map(|command| Running::default().outside(command))
        .transpose()?;
    let generator = args.generator.as_deref().map(Program::prepare).transpose()?;
    args.running.time_limit.get_or_insert(DEFAULT_TIME_LIMIT);
    let program = args.running.solver(false)?.context("stress needs --exec")?;
    let judge = args.judging.judge()?;

    let budget = args.time_budget.or(args.cases.is_none().then_some(DEFAULT_BUDGET));
    let seed = args.seed.unwrap_or_else(|| {
        SystemTime::UNIX_EPOCH.elapsed().map_or(1, |now| now.as_micros() as u64 % 1_000_000_000)
    });
    let (start, tried) = (Instant::now(), AtomicU64::new(0));
    let bar = console::progress(args.general.quiet, || Some(1000), "{msg}");
    let count_one = || {
        let tried = tried.fetch_add(1, Relaxed) + 1;
        if let Some(bar) = &bar {
            let shares = [
                args.cases.map(|most| tried as f64 / most as f64),
                budget.map(|time| start.elapsed().div_duration_f64(time)),
            ];
            bar.set_position((shares.into_iter().flatten().fold(0.0, f64::max) * 1000.0) as u64);
            bar.set_message(show::count(tried, "input"));
        }
    };
    let deadline = budget.map(|budget| start + budget);
    let stress = Stress {
        engine: &engine,
        program: &program,
        judge: &judge,
        seed,
        most_runs: args.cases,
        deadline,
        tried: &count_one,
    };
    let found = match generator.zip(reference) {
        Some((generator, reference)) => stress.against_program(&generator, &reference)?,
        None => {
            let kind = engine.candidates()[0];
            ensure!(!kind.shapes().is_empty(), "{} has no generator", kind.name());
            stress.against_built_in(kind)?
        }
    };
    console::clear_progress();
    let effort = format!(
        "{} in {}",
        show::count(tried.load(Relaxed), "input"),
        show::nanos(start.elapsed().as_nanos() as f64)
    );
    let Some(found) = found else {
        Out::print(format!("No failure found after {effort} (seed {seed}).\n"))?;
        return Ok(Exit::Passed);
    };
    Out::print(describe(&found, &effort))?;
    if let Some(path) = &args.out {
        let path = save(&found.input, path, args.overwrite)?;
        Out::print(format!("\nSaved as {}\n", show::plain(&path.to_string_lossy())))?;
    }
    Ok(Exit::Failed)
}

fn stage(path: &Path) -> io::Result<(Staged, File)> {
    atomic::resolve(path)
        .and_then(|real| stage_new(&real))
        .map_err(|error| cannot_write(path, error))
}

/// Saves `input` as `wanted`, or as `wanted-2` and so on if that holds something else.
fn save(input: &[u8], wanted: &Path, overwrite: bool) -> io::Result<PathBuf> {
    let is_free =
        |path: &Path| overwrite || !path.exists() || fs::read(path).is_ok_and(|old| old == input);
    let (mut path, mut number) = (wanted.to_owned(), 1);
    while !is_free(&path) {
        number += 1;
        let stem = wanted.file_stem().unwrap_or_default().to_string_lossy();
        let extension = wanted.extension().map(|extension| format!(".{}", extension.display()));
        path = wanted.with_file_name(format!("{stem}-{number}{}", extension.unwrap_or_default()));
    }
    let (staged, mut file) = stage(&path)?;
    io::Write::write_all(&mut file, input)
        .and_then(|()| commit_new(staged, overwrite))
        .map_err(|error| cannot_write(&path, error))?;
    Ok(path)
}

fn describe(found: &Counterexample, effort: &str) -> String {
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
                console::plain_lines(&show::clip(&String::from_utf8_lossy(bytes), SHOWN))
            );
        }
    }
    text
}
