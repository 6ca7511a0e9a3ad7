//! Planning a copy: the inputs and fresh answers as a new folder or zip.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};

use super::cells::{NewCells, cell_of};
use super::plan::{Step, Steps, Writes};
use super::refusals::{
    refuse_losing_tests, refuse_other_files, refuse_other_tests, refuse_overlap,
};
use super::{Arrangement, Assessed, Consent, Plan, Regen, privacy};
use crate::engine::{Arrival, Weigh};
use crate::judge::{Attempt, Judgement, Ruling, Verdict};
use crate::package::naming::Layout;
use crate::package::{Input, Package, SampleTests, Search, Source, Test};
use crate::record::{Action, Event, Listener, Subject};
use crate::store::atomic::cannot_write;
use crate::store::blob::{Blob, Spool};
use crate::store::destination::{Destination, Prepared};
use crate::support::path::Shown;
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
struct Copied<'a> {
    step: Step,
    /// The answer file that `step` is about.
    file: Option<&'a Source>,
    /// `None` if it cannot be copied, and `step` then fails.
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

impl Weigh for Copied<'_> {
    fn weight(&self) -> usize {
        match &self.contents {
            Some(Contents::Files { input, answer }) => input.weight() + answer.weight(),
            Some(Contents::Cell(cell)) => cell.len(),
            None => 0,
        }
    }
}

/// Puts each test in its place in the copy.
struct Copier<'a, 'e> {
    export: &'e Export<'e>,
    destination: Destination,
    /// Gives the names of the next test in the layout, by whether it is a sample.
    numbering: Option<Box<Numbering>>,
    /// The inputs that are samples, by their paths.
    sample_inputs: HashSet<&'a Path>,
    /// Whether tests are secret although their folder is named like one of samples.
    ignores_folders: bool,
    /// The names of the samples that have been copied.
    samples: Vec<String>,
    tables: Vec<NewCells<'a>>,
}

type Numbering = dyn FnMut(bool) -> [String; 2] + Send;

impl<'a, 'e> Copier<'a, 'e> {
    fn new(package: &'a Package, export: &'e Export, destination: Destination) -> Self {
        // A package says which of its tests are samples. Loose tests go by their names and places.
        let marked = (package.definition.is_none() && export.layout.is_some())
            .then(|| SampleTests::new(&package.files));
        let is_sample = |&(at, input): &(usize, &Input)| match package.test_definition(at) {
            Some(test) => test.is_sample,
            None => marked.as_ref().is_some_and(|marked| marked.contains(input)),
        };
        let samples = package.files.inputs.iter().enumerate().filter(is_sample);
        Copier {
            export,
            destination,
            numbering: export.layout.map(|layout| Box::new(layout.numbering()) as _),
            sample_inputs: samples.map(|(_, input)| &*input.source.path).collect(),
            ignores_folders: marked.is_some_and(|marked| marked.ignores_folders),
            samples: Vec::new(),
            tables: Vec::new(),
        }
    }

    /// Returns the path that the answer has in the copy.
    fn add(&mut self, test: Test<'a, '_>, contents: Contents) -> io::Result<PathBuf> {
        let answer_name = match contents {
            Contents::Files { input, answer } => self.add_files(test, [&input, &answer])?,
            Contents::Cell(cell) => {
                let line = test.row.expect("a cell is in a row").line();
                NewCells::of(&mut self.tables, test.input).add(line, &cell, Action::Create)?;
                None
            }
        };
        Ok(self.export.out.join(answer_name.as_deref().unwrap_or(test.input.relative_path())))
    }

    /// Adds the input and the answer in each place that the test has, and returns the first answer's name.
    fn add_files(&mut self, test: Test, contents: [&Blob; 2]) -> io::Result<Option<PathBuf>> {
        let is_sample = test.row.is_none() && self.sample_inputs.contains(&*test.input.source.path);
        if is_sample {
            self.samples.push(Subject::of(test).name());
        }
        let arrangement = self.export.arrangement;
        let places = match (arrangement.places(test.input), &mut self.numbering) {
            (Some(places), _) => {
                places.iter().map(|names| names.clone().map(PathBuf::from)).collect()
            }
            (None, Some(next)) => vec![next(is_sample).map(PathBuf::from)],
            (None, None) => vec![own_names(test)],
        };
        let sources = [Some(&test.input.source), test.input.expected()];
        for names in &places {
            for ((name, contents), source) in names.iter().zip(contents).zip(sources) {
                // The tests of a package may share one of their files.
                let is_there = test.rules.membership.is_some() && self.destination.has(name);
                if !is_there && !source.is_some_and(|own| arrangement.leaves_out(own)) {
                    self.destination.add(name, contents)?;
                }
            }
        }
        Ok(places.into_iter().next().map(|[_, answer]| answer))
    }
}

impl<'a> Regen<'a> {
    pub fn plan_copy(&self, export: Export, mut listener: impl Listener) -> io::Result<Plan<'a>> {
        let (found, out) = (&self.engine.package.files, export.out);
        refuse_overlap(&self.engine.package, out)?;
        refuse_losing_tests(found, &export)?;
        let destination = Destination::new(out, self.mode, privacy::of_copy(&self.engine.package))?;
        let mut copy = Copier::new(&self.engine.package, &export, destination);
        let mut steps = Steps::default();
        let mut add = |test: Test<'a, '_>, Copied { step, file, contents }| {
            if let Some(contents) = contents {
                let target = copy.add(test, contents)?;
                let (to, answer) = (target.shown(), step.judgement.answer.as_ref());
                listener(Event::Copied { from: &step.test, to: &to, answer })?;
            }
            steps.add(step, file, &mut listener)
        };
        match self.solvers() {
            ([], _) => self.engine.each(|test| self.as_it_is(test), add)?,
            (solvers, workload) => self.engine.solve(
                solvers,
                workload,
                |test, _, attempt| self.copied(test, &attempt, &export),
                |test, _, arrival| {
                    if let Arrival::InTurn(copied) = arrival { add(test, copied) } else { Ok(()) }
                },
            )?,
        }
        if export.layout.is_some_and(|layout| layout.has_samples()) {
            if copy.ignores_folders {
                listener(Event::Note(
                    "No test is a sample by its folder's name, since none would be left secret. \
                     Name a sample like sample1.in.",
                ))?;
            }
            let listed =
                if copy.samples.is_empty() { "none".into() } else { copy.samples.join(", ") };
            listener(Event::Note(&format!("The samples, which a judge makes public: {listed}.")))?;
        }
        let is_whole =
            steps.count(Action::Fail) == 0 && !self.engine.context.cancellation.is_cancelled();
        let prepared =
            is_whole.then(|| self.finish(copy.destination, copy.tables, &export)).transpose()?;
        Ok(Plan { steps, writes: Writes::Copy(prepared), mode: self.mode })
    }

    fn copied(
        &self,
        test: Test<'a, '_>,
        attempt: &Attempt,
        export: &Export,
    ) -> io::Result<Copied<'a>> {
        let mut answers = self.assess(test, attempt)?;
        // The copy gets one answer. Of several old ones, report on one that does not agree.
        let worst = answers
            .iter()
            .position(|own| matches!(own.step.action, Action::Replace | Action::Fail));
        let Assessed { mut step, file, output } = answers.swap_remove(worst.unwrap_or(0));

        let Some(output) = output.filter(|_| step.action != Action::Fail) else {
            return Ok(Copied { step, file, contents: None });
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
        Ok(Copied { step, file, contents })
    }

    /// For a package that has no solution to make or to check its answers.
    fn as_it_is(&self, test: Test) -> io::Result<Copied<'a>> {
        let mut step = Step::new(Subject::of(test).owned(), Judgement::default());
        let (file, mut contents) = (None, None);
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
        Ok(Copied { step, file, contents })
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
        let Package { files, definition, .. } = &self.engine.package;
        match definition {
            Some(_) => refuse_other_files(files, &destination, export.out)?,
            None => refuse_other_tests(files, &destination, export)?,
        }
        destination.finish()
    }
}

fn own_names(test: Test) -> [PathBuf; 2] {
    let own = test.input.relative_path();
    [own.into(), test.input.relative_expected_path().unwrap_or_else(|| own.with_extension("out"))]
}
