//! `dpbatch stress`

use std::fmt::Write;
use std::fs::File;
use std::io::{self, BufReader};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant, SystemTime};

use anyhow::ensure;

use super::console::{self, Out};
use super::options::{ExecutionOptions, GeneralOptions, JudgingOptions, ProgramOptions, duration};
use super::{CommandResult, Exit, progress};
use crate::engine::{build_all, dialogue_with, interactor_for};
use crate::exec::Program;
use crate::jobs::stress::{Counterexample, Origin, Stress, generate};
use crate::judge::checker::{self, Checker};
use crate::judge::{AnswerSource, Context, Judge, Submission};
use crate::package::Rules;
use crate::problem::registry::Problems;
use crate::record::Event;
use crate::store::atomic::{Staged, Version, cannot_write};
use crate::store::blob::{Blob, same_bytes};
use crate::support::interrupt;
use crate::support::path::{Shown, resolve};
use crate::text::show;

const DEFAULT_BUDGET: Duration = Duration::from_secs(10);
const DEFAULT_TIME_LIMIT: Duration = Duration::from_secs(2);
/// The characters shown of an input or an output.
const SHOWN: usize = 20_000;

#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("reference_or_interactor").args(["reference_exec", "interactor"]).multiple(true)), mut_arg("exec", |exec| exec.required(true)), mut_arg("unconfined", |arg| arg.hide(true)), after_help = "\
Examples:
  dpbatch stress snake --exec sol.cpp --out failing.in
  dpbatch stress --exec sol.cpp --reference-exec brute.py --generator gen.py
  dpbatch stress --exec sol.cpp --interactor interactor.cpp --generator gen.py")]
pub struct Args {
    /// The problem whose generator and solver to use, such as easy2048 or snake
    #[arg(required_unless_present = "generator", conflicts_with_all = ["generator", "reference_exec", "interactor"])]
    problem: Option<String>,
    /// For any other problem: a program that prints an input for the seed in its last argument
    #[arg(long, value_name = "CMD", requires = "reference_or_interactor")]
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
    running: ProgramOptions,
    #[command(flatten)]
    judging: JudgingOptions,
    #[command(flatten)]
    executing: ExecutionOptions,
    #[command(flatten)]
    general: GeneralOptions,
}

pub fn run(args: Args, problems: Problems) -> CommandResult {
    args.running.refuse_several()?;
    let mut context = args.general.context(problems, args.problem.as_deref())?;
    args.executing.set_up_cache(&mut context);
    // Stage an empty file and drop it, to find out before the search whether --out can be written.
    if let Some(path) = &args.out {
        stage(path, Version::Absent, &Blob::default())?;
    }
    let mut rules = Rules { time_limit: DEFAULT_TIME_LIMIT, ..Rules::default() };
    args.running.limiting.apply(&mut rules);
    args.judging.apply(&mut rules);
    let seed = args.seed.unwrap_or_else(|| {
        SystemTime::UNIX_EPOCH.elapsed().map_or(1, |now| now.as_micros() as u64 % 1_000_000_000)
    });

    let Programs { solution, origin, checker } = build(&args, &context, seed)?;

    let budget = args.time_budget.or(args.cases.is_none().then_some(DEFAULT_BUDGET));
    let tried = Arc::new(AtomicU64::new(0));
    let mut stress = Stress {
        context: &context,
        origin: &origin,
        program: &solution,
        rules: &rules,
        seed,
        most_runs: args.cases,
        deadline: None,
        tried: &tried,
    };
    let checker = match (checker, args.judging.checker_style) {
        (Some(program), Some(style)) => Some(Checker::new(program, style)),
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
        Out::print(format!("\nSaved as {}\n", show::plain(&path.shown())))?;
    }
    Ok(Exit::Failed)
}

struct Programs {
    solution: Submission,
    origin: Origin,
    /// Its style is not known yet.
    checker: Option<Program>,
}

/// `seed` gives the input that an interactor is tried on.
fn build(args: &Args, context: &Context, seed: u64) -> anyhow::Result<Programs> {
    let (builder, judging) = (args.running.builder(context)?, &args.judging);
    let commands = [
        args.running.exec.first(),
        args.generator.as_ref(),
        args.reference_exec.as_ref(),
        judging.checker.as_ref(),
        judging.interactor.as_ref(),
    ];
    let mut recipes = [const { None }; 5];
    for (recipe, command) in recipes.iter_mut().zip(commands) {
        *recipe = command.map(|command| builder.recipe(command)).transpose()?;
    }
    let mut announce = |event: Event| {
        if !args.general.quiet {
            console::announce(event);
        }
        Ok(())
    };
    let (_, [program, generator, reference, checker, interactor]) =
        build_all(context, &builder, &[], recipes, &mut announce)?;
    let mut dialogue = None;
    if let Some((interactor, generator)) = interactor.zip(generator.as_ref()) {
        let input = generate(context, generator, seed)?;
        let interactor = interactor_for(
            context,
            interactor,
            judging.interactor_style,
            &input,
            &Blob::default(),
        )?;
        dialogue = Some(dialogue_with(interactor, checker.as_ref(), 1));
    }
    let submit = |program| Submission { program, dialogue: dialogue.clone() };
    let solution = submit(program.expect("--exec is required"));
    let origin = match generator {
        Some(generator) => Origin::Programs {
            generator: generator.into(),
            reference: reference.map(|own| submit(own).into()),
        },
        None => {
            let kind = context.reader.candidates()[0];
            ensure!(!kind.shapes().is_empty(), "{} has no generator", kind.name());
            Origin::BuiltIn(kind)
        }
    };
    Ok(Programs { solution, origin, checker })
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
        ("expected", Some(&found.expected).filter(|_| found.exchange.is_none())),
        ("output", found.output.as_ref().filter(|_| found.exchange.is_none())),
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
    if let Some(exchange) = &found.exchange {
        let _ = write!(text, "\nexchange (< interactor, > solution):\n{exchange}");
    }
    Ok(text)
}
