//! The command line: one file a command, over the options and the session that they share.

mod bench;
mod board;
mod cache;
mod check;
mod compare;
mod console;
mod explain;
mod generate;
mod grade;
mod listing;
mod manual;
mod meters;
mod options;
mod progress;
mod recorder;
mod regen;
mod report;
mod rows;
mod session;
mod solve;
mod stress;
mod validate;
mod verify;

use std::env;
use std::path::Path;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::exec::launcher;
use crate::jobs::bench::{COUNT_ARGUMENT, serve_counts};
use crate::problem::registry::Problems;
use crate::support::interrupt;

/// The exit codes, besides that of an interrupt.
#[derive(Clone, Copy, PartialEq)]
enum Exit {
    Passed = 0,
    /// The run finished, and something in it failed.
    Failed = 1,
    /// The run could not be done.
    Unable = 2,
}

type CommandResult = anyhow::Result<Exit>;

/// Solve, check, regenerate and benchmark programming-contest test data in parallel
#[derive(Parser)]
#[command(
    name = "dpbatch",
    version,
    max_term_width = 100,
    after_help = "\
Examples:
  dpbatch gen snake --out tests
  dpbatch check tests --exec sol.cpp --report report.html

Exit codes: 0 passed, 1 something failed, 2 the run could not be done, 130 interrupted."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

// Building only the options of the command in use shortens the start-up.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Print the answers
    Solve(solve::Args),
    /// Solve, and compare with the expected outputs
    Check(check::Args),
    /// Check a problem package: its inputs, its checker, its solutions and its time limit
    Verify(verify::Args),
    /// Judge every contestant on every problem, and rank them
    Grade(grade::Args),
    /// Write the expected outputs
    Regen(regen::Args),
    /// Hold inputs to a validator, or to a built-in problem's limits and formatting
    Validate(validate::Args),
    /// Make inputs, with their expected outputs
    Gen(generate::Args),
    /// Show an optimal play
    Explain(explain::Args),
    /// Find a small input on which a program is wrong
    Stress(stress::Args),
    /// Take times or count instructions; with an old side, judge for regressions
    Bench(bench::Args),
    /// Judge two saved runs for regressions
    Compare(compare::Args),
    /// Merge saved runs and render them
    Report(report::Args),
    /// Show or empty the cache of builds and results
    Cache(cache::Args),
    /// Print a completion script for a shell
    Completions(manual::Completions),
    /// Print the man page
    Man(manual::Man),
}

fn command(problems: &Problems) -> clap::Command {
    Cli::command().mut_subcommand("gen", |command| command.after_help(generate::help(problems)))
}

/// Runs the `dpbatch` command line for `problems`, and exits.
///
/// Call it first thing in `main`: to run outside programs, the process starts copies of itself.
pub fn run_cli(problems: Problems) -> ! {
    let mut arguments = env::args_os().skip(1);
    if let (Some(first), Some(scratch)) = (arguments.next(), arguments.next())
        && first == launcher::ARGUMENT
    {
        let served = launcher::serve(Path::new(&scratch));
        interrupt::exit_tidily(i32::from(served.is_err()));
    }
    if env::args_os().nth(1).is_some_and(|first| first == COUNT_ARGUMENT) {
        let served = serve_counts(&problems, &env::args().skip(2).collect::<Vec<_>>());
        interrupt::exit_tidily(i32::from(
            served.inspect_err(|error| eprintln!("{error}")).is_err(),
        ));
    }
    let cli = Cli::from_arg_matches_mut(&mut command(&problems).get_matches())
        .unwrap_or_else(|error| error.exit());
    interrupt::handle_signals();
    let outcome = match cli.command {
        Command::Solve(args) => solve::run(args, problems),
        Command::Check(args) => check::run(args, problems),
        Command::Verify(args) => verify::run(args, problems),
        Command::Grade(args) => grade::run(args, problems),
        Command::Regen(args) => regen::run(args, problems),
        Command::Validate(args) => validate::run(args, problems),
        Command::Gen(args) => generate::run(args, problems),
        Command::Explain(args) => explain::run(args, problems),
        Command::Stress(args) => stress::run(args, problems),
        Command::Bench(args) => bench::run(args, problems),
        Command::Compare(args) => compare::run(args, problems),
        Command::Report(args) => report::run(args, problems),
        Command::Cache(args) => cache::run(args),
        Command::Completions(args) => args.run(command(&problems)),
        Command::Man(args) => args.run(command(&problems)),
    };
    progress::clear();
    let exit = outcome.unwrap_or_else(|error| {
        // A compiler's errors keep their lines.
        console::error_lines(&format!("{error:#}"));
        Exit::Unable
    });
    interrupt::exit_tidily(if interrupt::is_interrupted() {
        interrupt::EXIT_CODE
    } else {
        exit as i32
    })
}
