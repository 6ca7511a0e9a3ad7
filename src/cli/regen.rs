//! `dpbatch regen`

use std::collections::BTreeMap;
use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use anyhow::bail;

use super::console::{self, Out};
use super::options::{self, Batch, Comparing, Running};
use super::recorder::Recorder;
use super::session::{Needs, Session, complain};
use super::{Exit, Outcome};
use crate::jobs::check::Judge;
use crate::jobs::regen::{Action, Copy, Listener, Regen};
use crate::package::is_stream;
use crate::package::naming::Layout;
use crate::problem::registry::Problems;
use crate::record::{Record, Value};
use crate::text::show;

/// The new outputs that a terminal is shown one by one. Those that differ are always shown.
const SHOWN_NEW: u64 = 30;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  dpbatch regen tests --dry-run
  dpbatch regen tests --exec std.cpp --overwrite
  dpbatch regen data.zip --out upload.zip --layout icpc")]
pub struct Args {
    /// Judge-format files, CSV or TSV files, folders, or zips (with --out)
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Show what would be written, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Replace outputs that differ, without asking
    #[arg(long)]
    overwrite: bool,
    /// Save a program's output even if it is empty
    #[arg(long)]
    allow_empty: bool,
    /// Write the inputs and fresh outputs to this new folder or zip, and leave the data alone
    #[arg(long, value_name = "PATH")]
    out: Option<PathBuf>,
    /// Name the files of --out as this judge does
    #[arg(long, value_name = "JUDGE", requires = "out", conflicts_with = "shard", value_parser = options::layout())]
    layout: Option<Layout>,
    #[command(flatten)]
    comparing: Comparing,
    #[command(flatten)]
    running: Running,
    #[command(flatten)]
    batch: Batch,
}

pub fn run(args: Args, problems: Problems) -> Outcome {
    let Args { paths, dry_run, overwrite, allow_empty, out, layout, comparing, running, batch } =
        args;
    if let Some(stream) = paths.iter().find(|path| is_stream(path)) {
        bail!(
            "{} is not a file or a folder, so it has no place for an output; use solve",
            stream.display()
        );
    }
    let needs = Needs { expected_outputs: true, every_name: out.is_some(), ..Needs::default() };
    let mut session =
        Session::open("regen", &paths, batch, &running, problems, needs)?.with_progress();
    let Session { engine, found, search, recorder, quiet, .. } = &mut session;
    if let Some(zip) = found
        .inputs
        .iter()
        .find_map(|input| input.source.archive())
        .filter(|_| out.is_none() && !dry_run)
    {
        bail!(
            "{} is a zip, which is never changed in place; write a new copy with --out",
            zip.display()
        );
    }
    let regen = Regen {
        engine,
        judge: Judge { rule: comparing.compare, ..Judge::default() },
        dry_run,
        overwrite,
        allow_empty,
    };
    let mut teller = Teller {
        out: Out::new(),
        recorder,
        counts: BTreeMap::new(),
        dry_run,
        replacing: overwrite,
        quiet: *quiet,
    };
    let done = match &out {
        Some(out) => regen.copy(found, Copy { out, layout }, &mut teller),
        None => regen.in_place(found, &search.conventions(), &mut teller),
    };
    teller.out.flush()?;
    done?;
    let (tally, would_write) = (teller.tally(), dry_run && teller.count(Action::Create) > 0);
    let quiet = *quiet;
    let exit = session.finish()?;
    if !quiet {
        console::tell(&tally);
    }
    Ok(if would_write { Exit::Failed } else { exit })
}

struct Teller<'a> {
    out: Out,
    recorder: &'a mut Recorder,
    counts: BTreeMap<Action, u64>,
    dry_run: bool,
    replacing: bool,
    quiet: bool,
}

impl Teller<'_> {
    fn count(&self, action: Action) -> u64 {
        self.counts.get(&action).copied().unwrap_or(0)
    }

    fn tally(&self) -> String {
        let (create, replace) = match (self.dry_run, self.replacing) {
            (true, true) => ("to write", "to overwrite"),
            (true, false) => ("to write", "differing (--overwrite would replace them)"),
            (false, true) => ("written", "overwritten"),
            (false, false) => ("written", "differing and left alone (--overwrite replaces them)"),
        };
        let parts = [
            (Action::Create, create),
            (Action::Keep, "unchanged"),
            (Action::Replace, replace),
            (Action::Fail, "failed"),
        ];
        let shown =
            parts.iter().filter(|&&(action, _)| action == Action::Create || self.count(action) > 0);
        let parts: Vec<_> = shown
            .map(|&(action, name)| format!("{} {name}", show::grouped(self.count(action))))
            .collect();
        format!("Outputs: {}\n", parts.join(", "))
    }
}

impl Listener for Teller<'_> {
    fn found(&mut self, action: Action, target: &str, record: &Record) -> io::Result<()> {
        *self.counts.entry(action).or_default() += 1;
        let shown = |own| {
            Some(Value::brief(own)).filter(|text| !text.is_empty()).unwrap_or("(empty)".into())
        };
        let target = show::plain(target);
        match action {
            Action::Create if self.quiet && !self.dry_run => Ok(()),
            Action::Create
                if self.out.is_terminal && !self.dry_run && self.count(action) > SHOWN_NEW =>
            {
                Ok(())
            }
            Action::Create => writeln!(self.out, "new\t{target}\t{}", shown(&record.answer)),
            Action::Replace => {
                let (old, new) = (shown(&record.expected), shown(&record.answer));
                writeln!(
                    self.out,
                    "differs\t{target}\t{old} → {new}\t{}",
                    show::plain(&record.message)
                )
            }
            Action::Keep => Ok(()),
            Action::Fail => {
                complain(record);
                Ok(())
            }
        }
    }

    fn can_ask(&self) -> bool {
        io::stdin().is_terminal() && io::stderr().is_terminal()
    }

    fn agrees_to_replace(&mut self, count: u64) -> io::Result<bool> {
        console::clear_progress();
        self.out.flush()?;
        console::tell(&format!("Overwrite {}? [y/N] ", show::count(count, "differing output")));
        let mut reply = String::new();
        io::stdin().read_line(&mut reply)?;
        self.replacing = matches!(&*reply.trim().to_lowercase(), "y" | "yes");
        Ok(self.replacing)
    }

    fn record(&mut self, record: &Record) -> io::Result<()> {
        self.recorder.add(record)
    }
}
