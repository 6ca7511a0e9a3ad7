//! Planning a copy: the inputs and fresh answers as a new folder or zip.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};

use super::cells::{NewCells, cell_of};
use super::plan::{Step, Steps, Writes};
use super::targets::Resolver;
use super::{Arrangement, Assessed, Consent, Plan, Regen};
use crate::engine::{Arrival, Weigh};
use crate::judge::{Attempt, Judgement, Ruling, Verdict};
use crate::package::naming::Layout;
use crate::package::{Found, Package, Samples, Search, SearchError, Test};
use crate::record::{Action, Event, Listener, Subject};
use crate::store::atomic::cannot_write;
use crate::store::blob::{Blob, Spool};
use crate::store::destination::{Destination, Prepared};
use crate::support::path::{Shown, TABLE_EXTENSIONS, ZIP_EXTENSIONS, has_extension, resolve};
use crate::text::show;
use crate::text::value::preview;

pub struct Export<'a> {
    pub out: &'a Path,
    /// In place of the names that the files have.
    pub layout: Option<Layout>,
    pub arrangement: &'a Arrangement,
    /// How the tests were found.
    pub search: &'a Search,
}

/// A test as it would be in the copy.
struct Copied {
    step: Step,
    /// The name of the answer that it has now.
    old_answer: String,
    /// `None` if it cannot be copied.
    contents: Option<Contents>,
}

enum Contents {
    Files {
        input: Blob,
        answer: Blob,
    },
    /// It stays a row of its table.
    Cell(String),
}

impl Weigh for Copied {
    fn weight(&self) -> usize {
        match &self.contents {
            Some(Contents::Files { input, answer }) => input.weight() + answer.weight(),
            Some(Contents::Cell(cell)) => cell.len(),
            None => 0,
        }
    }
}

impl<'a> Regen<'a> {
    pub fn plan_copy(&self, export: Export, mut listener: impl Listener) -> io::Result<Plan<'a>> {
        let (found, out) = (&self.engine.package.files, export.out);
        refuse_overlap(&self.engine.package, out)?;
        refuse_losing_tests(found, &export)?;
        let mut destination = Destination::new(out, self.mode)?;
        let mut numbering = export.layout.map(Layout::numbering);
        let marked = export.layout.map(|_| Samples::new(found));
        let (mut steps, mut tables, mut samples) = (Steps::default(), Vec::new(), Vec::new());
        let is_public =
            |&at: &usize| self.engine.package.test_definition(at).is_some_and(|own| own.is_sample);
        let public: HashSet<&PathBuf> = (0..found.inputs.len())
            .filter(is_public)
            .map(|at| &found.inputs[at].source.path)
            .collect();
        let mut add = |test: Test<'a, '_>, Copied { step, old_answer, contents }| {
            let mut target = out.join(test.input.relative_path());
            match contents {
                Some(Contents::Files { input, answer }) => {
                    let is_sample = match &self.engine.package.definition {
                        Some(_) => public.contains(&test.input.source.path),
                        None => {
                            test.row.is_none()
                                && marked.as_ref().is_some_and(|own| own.contains(test.input))
                        }
                    };
                    samples.extend(is_sample.then(|| step.test.name()));
                    let places = match (export.arrangement.places(test.input), &mut numbering) {
                        (Some(places), _) => {
                            places.iter().map(|names| names.clone().map(PathBuf::from)).collect()
                        }
                        (None, Some(next)) => vec![next(is_sample).map(PathBuf::from)],
                        (None, None) => vec![own_names(test)],
                    };
                    for names in &places {
                        let sources = [Some(&test.input.source), test.input.expected()];
                        for ((name, contents), source) in
                            names.iter().zip([&input, &answer]).zip(sources)
                        {
                            // The tests of a package may share one of their files.
                            let is_there = test.rules.membership.is_some() && destination.has(name);
                            if !is_there
                                && !source.is_some_and(|own| export.arrangement.leaves_out(own))
                            {
                                destination.add(name, contents)?;
                            }
                        }
                    }
                    target = places.first().map_or(target, |[_, answer]| out.join(answer));
                }
                Some(Contents::Cell(cell)) => {
                    let line = test.row.expect("a cell is in a row").line();
                    NewCells::of(&mut tables, test.input).add(line, &cell, Action::Create)?;
                }
                None => {}
            }
            if step.action != Action::Fail {
                let (to, answer) = (target.shown(), step.judgement.answer.as_ref());
                listener(Event::Copied { from: &step.test, to: &to, answer })?;
            }
            steps.add(step, &old_answer, &mut listener)
        };
        match self.solvers() {
            ([], _) => self.engine.each(|test| self.as_it_is(test), add)?,
            (solvers, pace) => self.engine.solve(
                solvers,
                pace,
                |test, _, attempt| self.copied(test, &attempt, &export),
                |test, _, arrival| {
                    if let Arrival::InTurn(copied) = arrival { add(test, copied) } else { Ok(()) }
                },
            )?,
        }
        if export.layout.is_some_and(|layout| layout.has_samples()) {
            let listed = if samples.is_empty() { "none".into() } else { samples.join(", ") };
            listener(Event::Note(&format!("The samples, which a judge makes public: {listed}.")))?;
        }
        let is_whole =
            steps.count(Action::Fail) == 0 && !self.engine.context.cancellation.is_cancelled();
        let prepared = is_whole.then(|| self.finish(destination, tables, &export)).transpose()?;
        Ok(Plan { steps, writes: Writes::Copy(prepared), mode: self.mode })
    }

    fn copied(&self, test: Test<'a, '_>, attempt: &Attempt, export: &Export) -> io::Result<Copied> {
        let mut answers = self.assess(test, attempt)?;
        let worst = answers
            .iter()
            .position(|own| matches!(own.step.action, Action::Replace | Action::Fail));
        let Assessed { mut step, file, output } = answers.swap_remove(worst.unwrap_or(0));
        let old_answer = file.map_or_else(|| step.test.name(), |file| file.name().into_owned());
        let Some(output) = output.filter(|_| step.action != Action::Fail) else {
            return Ok(Copied { step, old_answer, contents: None });
        };
        let input = || self.judge.input_of(test, attempt);
        // An answer that is only equivalent may be the better one: more precise, or the jury's own.
        let is_kept = step.action == Action::Keep
            && (self.judge.is_lenient(test.rules) || test.rules.membership.is_some());
        let answer = match is_kept.then(|| self.judge.first_answer(test, input)).transpose()? {
            Some(Ok(answer)) => answer,
            _ => self.judge.tidy(test.rules, &output)?,
        };
        if is_kept {
            step.judgement.answer.clone_from(&step.judgement.expected);
        }
        if step.action == Action::Create {
            (step.judgement.verdict, step.judgement.message) = (Verdict::Solved, "".into());
        }
        let contents = if test.row.is_some() && export.layout.is_none() {
            cell_of(&answer).map(Contents::Cell).map_err(|error| step.fail(error)).ok()
        } else {
            Some(Contents::Files { input: input()?, answer })
        };
        Ok(Copied { step, old_answer, contents })
    }

    /// For a package that has no solution to make or to check its answers.
    fn as_it_is(&self, test: Test) -> io::Result<Copied> {
        let mut step = Step::new(Subject::of(test).owned(), Judgement::default());
        let (old_answer, mut contents) = (step.test.name(), None);
        let is_dialogue =
            self.engine.package.definition.as_ref().is_some_and(|own| own.judging.is_dialogue());
        let answer = match self.judge.first_answer(test, || Ok(Blob::default()))? {
            Err(_) if is_dialogue && !test.answer().exists() => Ok(Blob::default()),
            answer => answer,
        };
        match (self.engine.context.reader.load_input(test)?, answer) {
            (Ok(input), Ok(answer)) => {
                (step.action, step.judgement.answer) =
                    (Action::Keep, Some(preview(Box::new(answer.reader()))?.0));
                contents = Some(Contents::Files { input: input.bytes, answer });
            }
            (Err(refusal), _) => {
                step.judgement.rule(Ruling::new(Verdict::InvalidInput, refusal.message))
            }
            (_, Err(ruling)) => step.judgement.rule(ruling),
        }
        Ok(Copied { step, old_answer, contents })
    }

    fn finish(
        &self,
        mut destination: Destination,
        tables: Vec<NewCells>,
        export: &Export,
    ) -> io::Result<Prepared> {
        for cells in tables {
            let (mut table, name) = (Spool::default(), cells.table.relative_path());
            cells
                .write(&self.engine.context.reader, Consent::Replace, &mut table)
                .map_err(|error| cannot_write(&export.out.join(name), error))?;
            destination.add(name, &table.finish())?;
        }
        export.arrangement.add_other_files(&mut destination)?;
        self.refuse_other_tests(&destination, export)?;
        destination.finish()
    }

    /// A judge would take what an earlier copy left behind as part of this one.
    fn refuse_other_tests(&self, destination: &Destination, export: &Export) -> io::Result<()> {
        if !export.out.is_dir() {
            return Ok(());
        }
        let search = Search {
            convention: export.search.convention.clone().filter(|_| export.layout.is_none()),
            columns: export.search.columns.clone(),
            every_name: true,
            ..Search::default()
        };
        let there = match search.run(&[export.out.into()]) {
            Err(SearchError::NoInputs { .. }) => return Ok(()),
            there => there.map_err(io::Error::other)?,
        };
        let other_shards =
            self.engine.package.files.others.iter().map(|input| input.relative_path());
        let other_shards: HashSet<&Path> = other_shards.collect();
        let is_ours = |name| {
            destination.has(name) || (export.search.shard.is_some() && other_shards.contains(name))
        };
        let others = there.inputs.iter().filter(|input| !is_ours(input.relative_path()));
        let names: Vec<String> = others.map(|input| input.source.name().into_owned()).collect();
        match show::listing("other test", names.into_iter()) {
            Some(listed) => {
                let cause = format!("it holds {listed}; remove them, or give --out a new place");
                Err(cannot_write(export.out, io::Error::other(cause)))
            }
            None => Ok(()),
        }
    }
}

fn own_names(test: Test) -> [PathBuf; 2] {
    let own = test.input.relative_path();
    [own.into(), test.input.relative_expected_path().unwrap_or_else(|| own.with_extension("out"))]
}

/// A copy that lacks a test looks just like one that is whole.
fn refuse_losing_tests(found: &Found, export: &Export) -> io::Result<()> {
    if export.search.shard.is_some() && has_extension(export.out, ZIP_EXTENSIONS) {
        return Err(io::Error::other("a zip of one shard would not be whole; give --out a folder"));
    }
    // Many a table of other things has a column that is one slip from ours.
    let misnamed = found.overlooked().misnamed_inputs.iter().map(|input| &input.path);
    let names: Vec<_> = misnamed.filter(|path| !has_extension(path, TABLE_EXTENSIONS)).collect();
    match show::listing("misnamed input", names.iter().map(|path| path.shown().into_owned())) {
        Some(listed) => {
            Err(io::Error::other(format!("the copy would lack {listed}; rename or remove each")))
        }
        None => Ok(()),
    }
}

/// A copy must not land on what it is made from.
fn refuse_overlap(package: &Package, out: &Path) -> io::Result<()> {
    let (found, real, mut resolver) = (&package.files, resolve(out)?, Resolver::default());
    let refuse = |name: &str| {
        let out = out.shown();
        Err(io::Error::other(format!(
            "{out} holds {name}, which this run reads; give --out a new place"
        )))
    };
    // A package within a zip is on the disk as that zip.
    let on_disk =
        package.definition.as_ref().and_then(|own| own.path.ancestors().find(|path| path.exists()));
    if let Some(path) = on_disk.filter(|path| resolve(path).is_ok_and(|own| own.starts_with(&real)))
    {
        return refuse(&path.shown());
    }
    let mut last_archive = None;
    for source in found.inputs.iter().chain(&found.others).flat_map(|input| input.sources()) {
        let path = match source.archive() {
            Some(archive) if last_archive.replace(archive) != Some(archive) => {
                resolve(archive).ok()
            }
            _ => resolver.real_path(source).filter(|_| !source.is_missing()),
        };
        if path.is_some_and(|path| path.starts_with(&real)) {
            return refuse(&source.name());
        }
    }
    Ok(())
}
