//! Building the programs that a command line names.

use std::io;

use super::console;
use super::options::Running;
use crate::engine::{self, build_solvers};
use crate::exec::Program;
use crate::judge::{Context, Solver};
use crate::record::Event;

/// The solvers of `--exec`, and a program for each of the `others` that is given, all side by side.
pub fn build<const N: usize>(
    context: &Context,
    running: &Running,
    others: [Option<&str>; N],
    quiet: bool,
) -> io::Result<(Vec<Solver>, [Option<Program>; N])> {
    let mut programs = [const { None }; N];
    let solutions = running.exec.iter().map(String::as_str);
    let commands: Vec<&str> = solutions.chain(others.into_iter().flatten()).collect();
    if commands.is_empty() {
        return Ok((vec![Solver::BuiltIn], programs));
    }
    let mut announce = |event: Event| {
        if !quiet {
            console::announce(event);
        }
        Ok(())
    };
    let mut built = engine::build(context, &running.builder()?, &commands, &mut announce)?;
    let mut built_others = built.split_off(running.exec.len()).into_iter();
    let solvers = build_solvers(&running.exec, built)?;
    for (program, command) in programs.iter_mut().zip(others) {
        if let Some(command) = command {
            let built = built_others.next().expect("each command has a result");
            *program = Some(built.map_err(|error| error.stopping(command))?);
        }
    }
    Ok((solvers, programs))
}
