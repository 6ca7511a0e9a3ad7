//! Counting the instructions of the built-in solvers, without those of starting up or reading.
//!
//! A copy of dpbatch solves many inputs under valgrind. cachegrind tells a count only when a
//! process ends, but a forked child starts with its parent's. So the copy reads its own count by
//! forking a child that ends at once, and a solve is the difference between two such readings.

use std::ffi::OsString;
use std::time::Duration;
use std::{env, fs, io};

use super::input::Loaded;
use super::valgrind::{Valgrind, counts, drop_warnings};
use crate::exec::{End, Execution, Executor, Limits};
use crate::judge::Context;
use crate::problem::cases::Cases;
use crate::problem::reader::CaseReader;
use crate::problem::registry::Problems;
use crate::support::isa::Isa;
use crate::text::clean::Text;

/// The first argument of the copy. Then come the instruction set, and each input's problem.
pub const COUNT_ARGUMENT: &str = "--count-instructions-for-bench";
/// For one copy. Each reading is a file to collect.
pub const MOST_INPUTS: usize = 200;
/// Pairs of readings with nothing between, which show what a reading costs. The first costs more.
const IDLE_PAIRS: usize = 2;
const MOST_TIME: Duration = Duration::from_secs(24 * 3600);

/// The nearest to `isa` that valgrind has.
pub fn countable_isa(isa: Isa) -> Isa {
    if isa.to_string() == "avx512" { "avx2".parse().unwrap_or(isa) } else { isa }
}

pub(super) fn count(
    context: &Context,
    valgrind: &Valgrind,
    inputs: &[&mut Loaded],
) -> io::Result<Vec<u64>> {
    let isa = countable_isa(context.reader.isa).to_string();
    let mut words = vec![env::current_exe()?.into(), OsString::from(COUNT_ARGUMENT), isa.into()];
    let mut files = Vec::new();
    for (at, input) in inputs.iter().enumerate() {
        words.push(input.timed.test.problem.as_deref().unwrap_or_default().into());
        let texts = input.batches.iter().map(|cases| cases.text().into_bytes().into());
        files.extend(texts.enumerate().map(|(batch, text)| (file_name(at, batch), text)));
    }
    let limits = Limits {
        cpu: MOST_TIME,
        wall: MOST_TIME,
        idle: MOST_TIME,
        memory: 16 << 30,
        ..Limits::JURY
    };
    let execution = Execution { files, ..Execution::new("valgrind", words, limits) };
    let mut run = context.executor.run(&valgrind.wrap(&execution))?;
    drop_warnings(&mut run);

    let (by_id, ids) = (counts(&run)?, io::read_to_string(run.stdout.reader())?);
    let readings: Vec<u64> = ids.lines().filter_map(|id| by_id.get(id).copied()).collect();
    if run.end != End::Exited(0) || readings.len() != 2 * (inputs.len() + IDLE_PAIRS) {
        let cause =
            format!("valgrind could not count the built-in solvers: {}", run.describe(&limits));
        return Err(io::Error::other(cause));
    }
    let spans: Vec<u64> = readings.chunks(2).map(|pair| pair[1].saturating_sub(pair[0])).collect();
    Ok(spans[IDLE_PAIRS..].iter().map(|span| span.saturating_sub(spans[IDLE_PAIRS - 1])).collect())
}

fn file_name(input: usize, batch: usize) -> String {
    format!("{input}-{batch}")
}

/// The copy's side. It prints the process id of each reading.
pub fn serve_counts(problems: &Problems, arguments: &[String]) -> io::Result<()> {
    let (isa, names) = arguments.split_first().ok_or(io::ErrorKind::InvalidInput)?;
    let isa: Isa = isa.parse().map_err(io::Error::other)?;
    let mut inputs: Vec<Vec<Box<dyn Cases>>> = (0..IDLE_PAIRS).map(|_| Vec::new()).collect();
    for (at, name) in names.iter().enumerate() {
        let unreadable = || io::Error::other(format!("cannot read an input for {name}"));
        let mut batches = Vec::new();
        for text in (0..).map_while(|batch| fs::read(file_name(at, batch)).ok()) {
            let kind = problems.all()[problems.position(name.as_bytes()).ok_or_else(unreadable)?];
            let reader = CaseReader::open(Text::from_lines(&text), &[kind], isa);
            for cases in reader.map_err(|_| unreadable())? {
                batches.push(cases.map_err(|_| unreadable())?);
            }
        }
        inputs.push(batches);
    }
    for batches in &inputs {
        let solve = || batches.iter().for_each(|cases| cases.solve_untimed(isa));
        // The first solve grows the workspace, and clears away what the last input left there.
        solve();
        let before = take_reading()?;
        solve();
        let after = take_reading()?;
        println!("{before}\n{after}");
    }
    Ok(())
}

#[cfg(unix)]
fn take_reading() -> io::Result<i32> {
    // SAFETY: the child only calls `_exit`, which is safe after any fork, and `waitpid` takes null.
    unsafe {
        match libc::fork() {
            0 => libc::_exit(0),
            child if child > 0 && libc::waitpid(child, std::ptr::null_mut(), 0) == child => {
                Ok(child)
            }
            _ => Err(io::Error::last_os_error()),
        }
    }
}

#[cfg(not(unix))]
fn take_reading() -> io::Result<i32> {
    Err(io::ErrorKind::Unsupported.into())
}
