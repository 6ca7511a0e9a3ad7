//! Planning answers beside their inputs, and putting them there.

use std::io;

use super::cells::{NewCells, cell_of};
use super::plan::{Step, Steps, Writes};
use super::targets::Targets;
use super::{Assessed, Consent, Plan, Regen, privacy};
use crate::engine::{Arrival, Weigh};
use crate::judge::Attempt;
use crate::package::naming::Convention;
use crate::package::{Input, Reader, Source, Test};
use crate::record::{Action, Listener};
use crate::store::atomic::{self, Staged, Version, cannot_write};
use crate::store::blob::Blob;
use crate::store::destination::Mode;
use crate::store::leftovers::Sweeper;

/// A step with its new contents, on its way from a worker.
struct Proposal<'a> {
    step: Step,
    file: Option<&'a Source>,
    contents: Option<NewContents>,
}

enum NewContents {
    File(Staged),
    Cell(String),
}

impl Weigh for Vec<Proposal<'_>> {
    fn weight(&self) -> usize {
        let cell = |own: &Proposal| {
            if let Some(NewContents::Cell(cell)) = &own.contents { cell.len() } else { 0 }
        };
        size_of_val(&self[..]) + self.iter().map(cell).sum::<usize>()
    }
}

/// The writes of a plan. Each has a number, by which its steps later look up whether it failed.
/// A file is one write, and so are all the cells of one table.
pub(super) struct InPlace<'a> {
    reader: &'a Reader,
    targets: Targets,
    count: usize,
    files: Vec<FileWrite<'a>>,
    tables: Vec<NewCells<'a>>,
    table_numbers: Vec<usize>,
}

struct FileWrite<'a> {
    number: usize,
    staged: Staged,
    action: Action,
    is_input: bool,
    input: &'a Input,
}

/// Why each write failed, by its number, and the first failure of a whole table.
type Failures = (Vec<Option<String>>, Option<io::Error>);

impl<'a> Regen<'a> {
    /// `most` is the most that the user may consent to. Nothing beyond it is staged.
    pub fn plan_in_place(
        &self,
        conventions: &[Convention],
        most: Consent,
        mut listener: impl Listener,
    ) -> io::Result<Plan<'a>> {
        let targets = Targets::new(&self.engine.package.files, conventions);
        if self.mode == Mode::Write {
            let mut sweeper = Sweeper::default();
            targets.folders().for_each(|folder| sweeper.sweep(folder));
        }
        let reader = &self.engine.context.reader;
        let mut writes = InPlace::new(reader);
        let mut steps = Steps::default();
        let (solvers, workload) = self.solvers();
        self.engine.solve(
            solvers,
            workload,
            |test, _, attempt| self.proposals(test, &attempt, &targets, most),
            |test, _, arrival| {
                let Arrival::InTurn(proposals) = arrival else { return Ok(()) };
                for Proposal { mut step, file, contents } in proposals {
                    step.write = contents.map(|own| writes.add(test, &step, own)).transpose()?;
                    steps.add(step, file, &mut listener)?;
                }
                Ok(())
            },
        )?;
        writes.targets = targets;
        Ok(Plan { steps, writes: Writes::InPlace(writes), mode: self.mode })
    }

    /// One for each answer of `test`, after one for its input if that has just been made.
    fn proposals(
        &self,
        test: Test<'a, '_>,
        attempt: &Attempt,
        targets: &Targets,
        most: Consent,
    ) -> io::Result<Vec<Proposal<'a>>> {
        let mut input = self.assess_input(test)?;
        let mut answers = self.assess(test, attempt)?;
        // An input and its answers are replaced together or not at all.
        if let Some(input) = input.as_mut().filter(|own| own.step.action == Action::Replace) {
            answers.iter_mut().for_each(|answer| answer.step.wait_for_input());
            if answers.iter().any(|answer| answer.step.action == Action::Fail) {
                input.step.fail("it is left as it is, since the new input has no answer");
            }
        }
        let all = input.into_iter().chain(answers);
        Ok(all.map(|assessed| self.propose(test, assessed, targets, most)).collect())
    }

    fn propose(
        &self,
        test: Test,
        answer: Assessed<'a>,
        targets: &Targets,
        most: Consent,
    ) -> Proposal<'a> {
        let Assessed { mut step, file, output } = answer;
        let is_wanted = step.action == Action::Create
            || (step.action == Action::Replace && most == Consent::Replace);
        let contents = match (output.filter(|_| is_wanted), file) {
            (None, _) => Ok(None),
            (Some(output), Some(file)) => self
                .stage(test, file, &output, targets)
                .map_err(|error| cannot_write(&file.path, error)),
            (Some(output), None) if test.row.is_some() => {
                cell_of(&output).map(|cell| Some(NewContents::Cell(cell)))
            }
            (Some(_), None) => Err(io::Error::other("no name can be given to its answer")),
        };
        let contents = contents.unwrap_or_else(|error| {
            step.fail(error);
            None
        });
        Proposal { step, file, contents }
    }

    fn stage(
        &self,
        test: Test,
        file: &Source,
        output: &Blob,
        targets: &Targets,
    ) -> io::Result<Option<NewContents>> {
        let is_input = std::ptr::eq(file, &test.input.source);
        let (before, contents) = if is_input {
            (targets.before(file)?, output.clone())
        } else {
            (targets.writable(file)?, self.for_file(test, output)?)
        };
        if self.mode == Mode::DryRun {
            return Ok(None);
        }
        let openness = privacy::in_place(&self.engine.package, &test.input.source, file);
        let (staged, mut staged_file) =
            Staged::create_within(&before.real, before.version, openness)?;
        contents.write_to(&mut staged_file)?;
        Ok(Some(NewContents::File(staged)))
    }
}

impl<'a> InPlace<'a> {
    fn new(reader: &'a Reader) -> Self {
        let targets = Targets::default();
        InPlace {
            reader,
            targets,
            count: 0,
            files: Vec::new(),
            tables: Vec::new(),
            table_numbers: Vec::new(),
        }
    }

    /// Returns the number of the write.
    fn add(&mut self, test: Test<'a, '_>, step: &Step, contents: NewContents) -> io::Result<usize> {
        let Step { action, is_input, .. } = *step;
        match contents {
            NewContents::File(staged) => {
                self.files.push(FileWrite {
                    number: self.count,
                    staged,
                    action,
                    is_input,
                    input: test.input,
                });
                self.count += 1;
            }
            NewContents::Cell(cell) => {
                let line = test.row.expect("a cell is in a row").line();
                NewCells::of(&mut self.tables, test.input).add(line, &cell, action)?;
                if self.table_numbers.len() < self.tables.len() {
                    self.table_numbers.push(self.count);
                    self.count += 1;
                }
            }
        }
        Ok(self.count - 1)
    }

    /// Leaves only the generated inputs, which do not depend on the solver.
    pub fn drop_answers(&mut self) {
        self.files.retain(|file| file.is_input);
        self.tables.clear();
    }

    pub fn commit(self, consent: Consent, mode: Mode) -> io::Result<Failures> {
        let mut failures = vec![None; self.count];
        let (mut numbers, mut ready) = (Vec::new(), Vec::new());
        for FileWrite { number, staged, action, input, .. } in self.files {
            if action == Action::Replace && consent == Consent::CreateOnly {
                continue;
            }
            let before = self.targets.before(&input.source)?;
            if Version::of(&before.real) == before.version {
                numbers.push(number);
                ready.push(staged);
            } else {
                failures[number] = Some("the input was saved again during the run".into());
            }
        }
        // A table that has several names is staged under each before any of them lands.
        let mut table_error = None;
        for (cells, &number) in self.tables.into_iter().zip(&self.table_numbers) {
            let source = &cells.table.source;
            match stage_table(cells, self.reader, &self.targets, consent, mode) {
                Ok(None) => {}
                Ok(Some(staged)) => {
                    numbers.push(number);
                    ready.push(staged);
                }
                Err(error) => {
                    let error = cannot_write(&source.path, error);
                    failures[number] = Some(error.to_string());
                    table_error.get_or_insert(error);
                }
            }
        }
        for (number, landed) in numbers.into_iter().zip(atomic::commit_all(ready)?) {
            failures[number] = landed.err().map(|error| error.to_string());
        }
        Ok((failures, table_error))
    }
}

fn stage_table(
    cells: NewCells,
    reader: &Reader,
    targets: &Targets,
    consent: Consent,
    mode: Mode,
) -> io::Result<Option<Staged>> {
    if !cells.changes_anything(consent) {
        return Ok(None);
    }
    if mode == Mode::DryRun {
        return cells.write(reader, consent, &mut io::sink()).map(|()| None);
    }
    let before = targets.before(&cells.table.source)?;
    Staged::write(&before.real, before.version, |out| cells.write(reader, consent, out)).map(Some)
}
