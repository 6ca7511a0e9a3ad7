//! Writing expected outputs beside their inputs.

use std::collections::HashMap;
use std::io;
use std::time::{Duration, Instant};

use super::cells::{NewCells, cell_of};
use super::targets::Targets;
use super::{Action, Listener, Regen, unsaved};
use crate::engine::{Solution, Test, Weigh};
use crate::package::{Found, Source, naming::Convention};
use crate::record::{Record, Verdict};
use crate::store::atomic::{self, Litter, Staged, Version, cannot_write};
use crate::store::destination::stage_new;

/// How long finished outputs may wait to be flushed together. An interrupt loses no more than that.
const FLUSH_INTERVAL: Duration = Duration::from_secs(2);
/// An output that took this long is worth a flush of its own.
const COSTLY_NS: u64 = 50_000_000;

struct Step {
    action: Action,
    record: Record<'static>,
    new: New,
}

enum New {
    Nothing,
    File(Staged),
    Cell(String),
}

impl Weigh for Step {
    fn weight(&self) -> usize {
        self.record.usage.map_or(0, |_| 8192)
            + if let New::Cell(cell) = &self.new { cell.len() } else { 0 }
    }
}

impl Regen<'_> {
    pub fn in_place(
        &self,
        found: &Found,
        rules: &[Convention],
        listener: &mut dyn Listener,
    ) -> io::Result<()> {
        let targets = Targets::new(found, rules);
        let tables = found.inputs.iter().filter(|input| input.is_table());
        let versions: HashMap<_, _> =
            tables.map(|table| (&table.source.path, Version::of(&table.source.path))).collect();
        if !self.dry_run {
            let mut litter = Litter::default();
            found
                .inputs
                .iter()
                .filter_map(|input| targets.path(input))
                .for_each(|path| litter.sweep(path));
            versions
                .keys()
                .filter_map(|path| atomic::resolve(path).ok())
                .for_each(|path| litter.sweep(&path));
        }

        let asks = !self.dry_run && !self.overwrite && listener.can_ask();
        let (mut ready, mut awaiting_consent, mut tables) = (Vec::new(), Vec::new(), Vec::new());
        let (mut held, mut differing, mut flushed) = (Vec::new(), 0, Instant::now());
        let step = |test: Test, solution: Solution| {
            self.step(test, &solution, &targets, self.overwrite || asks)
        };
        self.engine.solve(&found.inputs, step, |test, Step { action, record, new }| {
            let target = test.input.expected().map_or_else(|| record.name().into(), Source::name);
            listener.found(action, &target, &record)?;
            differing += u64::from(action == Action::Replace);
            match (new, test.row) {
                (New::File(staged), _) if asks && action == Action::Replace => {
                    awaiting_consent.push(staged)
                }
                (New::File(staged), _) => ready.push(staged),
                (New::Cell(cell), Some(row)) => NewCells::of(&mut tables, test.input).add(
                    row.line(),
                    &cell,
                    action == Action::Replace,
                )?,
                _ => {}
            }
            if flushed.elapsed() > FLUSH_INTERVAL {
                atomic::commit_all(std::mem::take(&mut ready))?;
                flushed = Instant::now();
            }
            // From the first difference on, the records wait for the answer to the question.
            if asks && differing > 0 {
                held.push((action, record));
                return Ok(());
            }
            listener.record(&self.settled(action, record, self.overwrite))
        })?;
        atomic::commit_all(ready)?;

        let replacing =
            self.overwrite || (asks && differing > 0 && listener.agrees_to_replace(differing)?);
        if replacing {
            atomic::commit_all(awaiting_consent)?;
        }
        let write_table = |cells: &NewCells| {
            let path = &cells.table.source.path;
            let staged = Staged::write(&atomic::resolve(path)?, |out| {
                cells.write(self.engine, replacing, out)
            })?;
            if Version::of(path) != versions[path] {
                return Err(atomic::changed());
            }
            atomic::commit_all(vec![staged])
        };
        let due = tables.iter().filter(|cells| cells.fills_blanks || (replacing && cells.replaces));
        let written: Vec<_> = due
            .map(|cells| {
                write_table(cells).map_err(|error| cannot_write(&cells.table.source.path, error))
            })
            .collect();
        written.into_iter().collect::<io::Result<()>>()?;
        held.into_iter().try_for_each(|(action, record)| {
            listener.record(&self.settled(action, record, replacing))
        })
    }

    /// Decides about one test, and stages its output if that may be wanted.
    fn step(
        &self,
        test: Test,
        solution: &Solution,
        targets: &Targets,
        may_replace: bool,
    ) -> io::Result<Step> {
        let mut record = self.record(test, solution)?;
        if !record.verdict.passed() {
            return Ok(Step { action: Action::Fail, record, new: New::Nothing });
        }
        self.judge.rule_on(self.engine, test, solution)?.apply(&mut record);
        let mut action = match record.verdict {
            Verdict::Accepted => Action::Keep,
            Verdict::WrongAnswer => Action::Replace,
            _ if test.lacks_expected()
                && (test.row.is_some() || test.input.expected().is_some()) =>
            {
                Action::Create
            }
            _ => Action::Fail,
        };
        let wanted = !self.dry_run
            && (action == Action::Create || (action == Action::Replace && may_replace));
        let stage = || {
            let (staged, mut file) = stage_new(targets.writable(test.input)?)?;
            io::copy(&mut solution.output()?, &mut file)?;
            if record.time_ns < Some(COSTLY_NS) || (action == Action::Replace && !self.overwrite) {
                return Ok(New::File(staged));
            }
            atomic::commit_all(vec![staged]).map(|()| New::Nothing)
        };
        let new = match test.input.expected() {
            _ if !wanted => Ok(New::Nothing),
            Some(expected) => stage().map_err(|error| cannot_write(&expected.path, error)),
            None => cell_of(solution).map(New::Cell),
        };
        let new = new.unwrap_or_else(|error| {
            action = unsaved(&mut record, error);
            New::Nothing
        });
        Ok(Step { action, record, new })
    }

    /// The record once it is known whether differing outputs are replaced.
    fn settled(
        &self,
        action: Action,
        mut record: Record<'static>,
        replacing: bool,
    ) -> Record<'static> {
        match action {
            Action::Create if !self.dry_run => {
                (record.verdict, record.message) = (Verdict::Solved, "written".into())
            }
            Action::Replace if !self.dry_run && replacing => {
                (record.verdict, record.message) = (Verdict::Solved, "overwritten".into())
            }
            _ => {}
        }
        record
    }
}
