//! Running a program under valgrind's cachegrind, which counts its instructions.

use std::collections::HashMap;
use std::env;
use std::ffi::{OsStr, OsString};
use std::io::{self, BufRead};
use std::path::{self, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use crate::exec::{End, Execution, Executor, Finished, Interacted, Interaction, Sharing, Word};
use crate::judge::{ProgramRun, Submission};
use crate::package::{LoadedInput, Rules};

/// In the private folder. Each process leaves its count there, under its id.
const FOLDER: &str = ".counts/";
/// valgrind takes the name of that file only within a longer word, which a shell has to join.
const START: &str =
    r#"valgrind=$1; shift; TMPDIR=$0 exec "$valgrind" --cachegrind-out-file="$0%p.count" "$@""#;
/// No cache is simulated, but valgrind still sets one up, and gives up on those of some CPUs.
const OPTIONS: &str = "--tool=cachegrind --cache-sim=no --vgdb=no --trace-children=yes --quiet \
    --I1=32768,8,64 --D1=32768,8,64 --LL=1048576,16,64";
/// Each variable costs a program some 500 instructions at its start, so it gets only these.
const KEPT_VARIABLES: [&str; 7] =
    ["PATH", "HOME", "LD_LIBRARY_PATH", "PYTHONPATH", "CLASSPATH", "JAVA_HOME", "NODE_PATH"];
/// A program has kept to its limits in a run of its own. Under valgrind they are only a backstop.
const SLOWDOWN: u32 = 100;
const START_UP: Duration = Duration::from_secs(60);
const OWN_MEMORY: u64 = 1 << 30;
const MOST_STACK: u64 = 2 << 30;

pub struct Valgrind {
    path: PathBuf,
}

impl Valgrind {
    pub fn find() -> io::Result<Valgrind> {
        let path = which::which("valgrind").map_err(|_| {
            io::Error::other(
                "counting instructions needs valgrind, which is not installed or not on the PATH; \
                 on Linux, install it with `apt install valgrind` or `dnf install valgrind`",
            )
        })?;
        Ok(Valgrind { path: path::absolute(path)? })
    }

    /// What counts depend on besides the compiler: valgrind, and the C library if it tells.
    pub fn toolchains(&self) -> Vec<String> {
        let said = |command: &mut Command| {
            let output = command.output().ok().filter(|output| output.status.success())?;
            Some(String::from_utf8_lossy(&output.stdout).trim().to_owned())
        };
        let valgrind = said(Command::new(&self.path).arg("--version"));
        valgrind.into_iter().chain(said(Command::new("getconf").arg("GNU_LIBC_VERSION"))).collect()
    }

    /// One run of a solution, and the instructions of all its processes in all its passes.
    pub fn run(
        &self,
        executor: &dyn Executor,
        solution: &Submission,
        rules: &Rules,
        input: LoadedInput,
    ) -> io::Result<(ProgramRun, u64)> {
        let time_limit = rules.time_limit * SLOWDOWN + START_UP;
        let rules = Rules { time_limit, idle_limit: None, ..rules.clone() };
        let name = &solution.program.name;
        let counting = Counting { valgrind: self, executor, name, total: AtomicU64::new(0) };
        let run = solution.run_by(&counting, &rules, input, Sharing::SideBySide)?;
        Ok((run, counting.total.into_inner()))
    }

    pub(super) fn wrap(&self, execution: &Execution) -> Execution {
        let mut start: Vec<OsString> = vec!["/usr/bin/env".into(), "-i".into()];
        start.extend(KEPT_VARIABLES.iter().filter_map(|name| {
            Some([OsString::from(name), env::var_os(name)?].join(OsStr::new("=")))
        }));
        start.extend(["PYTHONHASHSEED=0", "/bin/sh", "-c", START].map(OsString::from));
        let mut options: Vec<OsString> = vec![self.path.clone().into()];
        options.extend(OPTIONS.split(' ').map(OsString::from));
        options
            .push(format!("--main-stacksize={}", execution.limits.memory.min(MOST_STACK)).into());

        let mut wrapped = execution.clone();
        let words = (start.into_iter().map(Word::Literal))
            .chain([Word::Private(FOLDER.into())])
            .chain(options.into_iter().map(Word::Literal));
        wrapped.words.splice(..0, words);
        wrapped.folders.push(FOLDER.trim_end_matches('/').into());
        wrapped.collect.push(FOLDER.into());
        wrapped.limits.memory =
            execution.limits.memory.saturating_mul(2).saturating_add(OWN_MEMORY);
        wrapped
    }
}

/// The count of each process of a wrapped run, by its id.
pub(super) fn counts(run: &Finished) -> io::Result<HashMap<String, u64>> {
    let mut counts = HashMap::new();
    for (name, contents) in &run.collected {
        let id = name.strip_prefix(FOLDER).and_then(|name| name.strip_suffix(".count"));
        let Some(id) = id else { continue };
        for line in contents.reader().split(b'\n') {
            let line = line?;
            let count = line.strip_prefix(b"summary:").and_then(|rest| str::from_utf8(rest).ok());
            let count = count.and_then(|count| count.trim().parse::<u64>().ok());
            counts.extend(count.map(|count| (id.to_owned(), count)));
        }
    }
    Ok(counts)
}

/// Leaves out valgrind's remarks on the caches, which start as `--123-- warning:`.
pub(super) fn drop_warnings(run: &mut Finished) {
    let is_warning = |line: &str| line.starts_with("--") && line.contains("-- warning:");
    run.stderr = run.stderr.split_inclusive('\n').filter(|line| !is_warning(line)).collect();
}

/// Counts the runs of the solution called `name`, and leaves those of its checker as they are.
struct Counting<'a> {
    valgrind: &'a Valgrind,
    executor: &'a dyn Executor,
    name: &'a str,
    total: AtomicU64,
}

impl Counting<'_> {
    fn add(&self, run: &mut Finished) -> io::Result<()> {
        drop_warnings(run);
        let counts = counts(run)?;
        if counts.is_empty() && run.end == End::Exited(0) {
            let cause = format!("valgrind left no count for {}: {}", self.name, run.stderr_tail());
            return Err(io::Error::other(cause));
        }
        self.total.fetch_add(counts.values().sum(), Relaxed);
        Ok(())
    }
}

impl Executor for Counting<'_> {
    fn run(&self, execution: &Execution) -> io::Result<Finished> {
        if execution.name != self.name {
            return self.executor.run(execution);
        }
        let mut run = self.executor.run(&self.valgrind.wrap(execution))?;
        self.add(&mut run)?;
        Ok(run)
    }

    fn interact(&self, interaction: &Interaction) -> io::Result<Interacted> {
        let mut ended = self.executor.interact(&Interaction {
            solution: self.valgrind.wrap(&interaction.solution),
            interactor: interaction.interactor.clone(),
            ..*interaction
        })?;
        self.add(&mut ended.solution)?;
        Ok(ended)
    }
}
