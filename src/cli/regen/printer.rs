//! What `regen` prints of each file, and its counts at the end.

use std::io::{self, Write};

use crate::cli::console::{Out, complain};
use crate::jobs::regen::Counts;
use crate::record::{Action, Event};
use crate::store::blob::Spool;
use crate::store::destination::Mode;
use crate::text::show;
use crate::text::value::Value;

/// The new outputs that a terminal is shown one by one. Those that differ are always shown.
const SHOWN_NEW: u64 = 30;

/// As in `Outputs: 2 written, 1 unchanged`.
pub fn describe(what: &str, tally: &Counts, dry_run: bool) -> String {
    let (written, overwritten, differing) = if dry_run {
        ("to write", "to overwrite", "differing (--overwrite would replace them)")
    } else {
        ("written", "overwritten", "differing and left alone (--overwrite replaces them)")
    };
    let others = [
        (tally.unchanged, "unchanged"),
        (tally.overwritten, overwritten),
        (tally.differing, differing),
        (tally.held_back, "left missing"),
        (tally.failed, "failed"),
    ];
    let counts = [(tally.written, written)]
        .into_iter()
        .chain(others.into_iter().filter(|&(count, _)| count > 0));
    let parts: Vec<_> =
        counts.map(|(count, name)| format!("{} {name}", show::grouped(count))).collect();
    format!("{what}: {}\n", parts.join(", "))
}

/// Prints what differs or fails as the plan is made, and what is new once it has been written.
pub struct Printer {
    pub out: Out,
    dry_run: bool,
    quiet: bool,
    shown_new: u64,
    /// The lines for a copy, which wait until it is known to be written.
    copied: Spool,
}

impl Printer {
    pub fn new(mode: Mode, quiet: bool) -> Printer {
        let dry_run = mode == Mode::DryRun;
        Printer { out: Out::new(), dry_run, quiet, shown_new: 0, copied: Spool::default() }
    }

    /// Prints the lines for a copy, now that it has been written.
    pub fn print_copied(&mut self) -> io::Result<()> {
        std::mem::take(&mut self.copied).finish().write_to(&mut self.out)
    }

    pub fn print(&mut self, event: Event) -> io::Result<()> {
        let shown = |own| {
            Some(Value::brief(own)).filter(|text| !text.is_empty()).unwrap_or("(empty)".into())
        };
        let dry_run = self.dry_run;
        match event {
            Event::Copied { from, to, answer } if dry_run || !self.quiet => {
                let line =
                    self.out.formatted(["new", to, &shown(answer), &from.name()].into_iter());
                self.copied.write_all(line.as_bytes())
            }
            Event::Created { target, entry } => {
                self.shown_new += 1;
                let is_hidden =
                    self.quiet || (self.out.is_terminal() && self.shown_new > SHOWN_NEW);
                if is_hidden && !dry_run {
                    return Ok(());
                }
                self.out.line(["new", target, &shown(entry.answer())].into_iter())
            }
            Event::Planned { action: Action::Replace, target, entry } => {
                let change = format!("{} → {}", shown(entry.expected()), shown(entry.answer()));
                self.out.line(["differs", target, &change, entry.message()].into_iter())
            }
            Event::Planned { action: Action::Fail, entry, .. } | Event::WriteFailed(entry) => {
                complain(entry);
                Ok(())
            }
            _ => Ok(()),
        }
    }
}
