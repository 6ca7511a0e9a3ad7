//! Writing the inputs and fresh outputs as a new folder or zip.

use std::io;
use std::path::{Path, PathBuf};

use super::cells::{NewCells, cell_of};
use super::targets::Resolver;
use super::{Action, Listener, Regen, unsaved};
use crate::engine::{Solution, Test, Weigh};
use crate::package::{Found, Samples, naming::Layout};
use crate::record::Record;
use crate::store::destination::Destination;
use crate::store::{atomic, spool::Spool};

pub struct Copy<'a> {
    pub out: &'a Path,
    /// In place of the names that the files have.
    pub layout: Option<Layout>,
}

struct Pair {
    record: Record<'static>,
    solution: Solution,
    /// The clean text of the input, unless the test failed or stays a row.
    input: Option<Spool>,
}

impl Weigh for Pair {
    fn weight(&self) -> usize {
        self.solution.weight() + self.input.as_ref().map_or(0, Spool::weight)
    }
}

impl Regen<'_> {
    pub fn copy(
        &self,
        found: &Found,
        Copy { out, layout }: Copy,
        listener: &mut dyn Listener,
    ) -> io::Result<()> {
        refuse_overlap(found, out)?;
        let mut destination =
            (!self.dry_run).then(|| Destination::new(out, self.overwrite)).transpose()?;
        let (mut numbering, mut tables) = (layout.map(Layout::numbering), Vec::new());
        let samples = layout.map(|_| Samples::new(found));
        let prepare = |test: Test, solution: Solution| {
            let mut record = self.record(test, &solution)?;
            let mut input = None;
            if record.verdict.passed() && (test.row.is_none() || layout.is_some()) {
                match self.engine.spooled_text(test)? {
                    Ok((text, _)) => input = Some(text),
                    Err(refusal) => _ = unsaved(&mut record, refusal.message),
                }
            }
            Ok(Pair { record, solution, input })
        };
        self.engine.solve(
            &found.inputs,
            prepare,
            |test, Pair { mut record, solution, input }| {
                let mut action =
                    if record.verdict.passed() { Action::Create } else { Action::Fail };
                let mut target = out.join(test.input.relative_path());
                if let Some(input) = input {
                    let [input_name, output_name] =
                        names(test, numbering.as_mut().zip(samples.as_ref()));
                    if let Some(destination) = &mut destination {
                        destination.add(&input_name, &mut input.reader()?)?;
                        destination.add(&output_name, &mut solution.output()?)?;
                    }
                    target = out.join(output_name);
                } else if let Some(row) = test.row.filter(|_| layout.is_none()) {
                    let cells = NewCells::of(&mut tables, test.input);
                    match cell_of(&solution) {
                        _ if action == Action::Fail => {}
                        Ok(cell) => cells.add(row.line(), &cell, true)?,
                        Err(error) => action = unsaved(&mut record, error),
                    }
                }
                listener.found(action, &target.to_string_lossy(), &record)?;
                listener.record(&record)
            },
        )?;
        let Some(mut destination) = destination else { return Ok(()) };
        for cells in tables {
            let mut table = Spool::default();
            let name = cells.table.relative_path();
            cells
                .write(self.engine, true, &mut table)
                .map_err(|error| atomic::cannot_write(&out.join(name), error))?;
            destination.add(name, &mut table.reader()?)?;
        }
        destination.commit()
    }
}

fn names(
    test: Test,
    numbering: Option<(&mut impl FnMut(bool) -> [String; 2], &Samples)>,
) -> [PathBuf; 2] {
    let own = test.input.relative_path();
    match numbering {
        Some((next, samples)) => next(samples.contains(test.input)).map(PathBuf::from),
        None => [
            own.into(),
            test.input.relative_expected_path().unwrap_or_else(|| own.with_extension("out")),
        ],
    }
}

/// A copy must not land on what it is made from.
fn refuse_overlap(found: &Found, out: &Path) -> io::Result<()> {
    let (real, mut resolver) = (atomic::resolve(out)?, Resolver::default());
    let mut last_archive = None;
    for source in
        found.inputs.iter().flat_map(|input| [Some(&input.source), input.expected()]).flatten()
    {
        let path = match source.archive() {
            Some(archive) if last_archive.replace(archive) != Some(archive) => {
                atomic::resolve(archive).ok()
            }
            _ => resolver.real_path(source).filter(|_| !source.is_missing()),
        };
        if path.is_some_and(|path| path.starts_with(&real)) {
            let cause = format!(
                "{} holds {}, which this run reads; give --out a new place",
                out.display(),
                source.name()
            );
            return Err(io::Error::other(cause));
        }
    }
    Ok(())
}
