//! A package as it is being read, in any format whose configuration lists its tests.

use std::cell::Cell;
use std::collections::{BTreeMap, HashSet};
use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::config::Config;
use super::finder::{Finder, split, stem};
use super::formats::note_on_markers;
use super::loader::Loader;
use super::scheme::{Points, Scheme, Subtask};
use super::tree::{Node, Tree, fault};
use super::{
    Access, Additions, Class, Definition, Expectation, Format, Found, Input, Judging, Membership,
    Package, PackageFormat, Requirement, Rules, Scoring, Solution, Source, TestDefinition, Tidying,
    TimeRules, ValidatorDefinition,
};
use crate::exec::Languages;
use crate::support::path::Shown;
use crate::text::show;

pub const MOST_TESTS: usize = 100_000;
pub const MOST_SUBTASKS: usize = 10_000;
/// A few lines can make every subtask hold every test, or depend on all the others.
const MOST_REFERENCES: usize = 1_000_000;
/// The name of a file that is empty, and that a package therefore need not have.
pub const NO_FILE: &str = "/dev/null";

pub struct Draft<'a> {
    pub loader: Loader<'a>,
    /// The file that faults are placed in.
    pub config: Config,
    /// What each new test starts with.
    pub rules: Rules,
    pub definition: Definition,
    inputs: Vec<Input>,
    references: Cell<usize>,
}

/// `count`, unless it is over the limit.
pub fn at_most(most: usize, what: &str, count: usize) -> Result<usize, String> {
    if count > most {
        return Err(format!("a package may have at most {} {what}", show::grouped(most as u64)));
    }
    Ok(count)
}

impl<'a> Draft<'a> {
    pub fn new(
        tree: &'a Tree,
        format: PackageFormat,
        config: &Node,
        languages: &Languages,
    ) -> Self {
        let definition = Definition {
            name: tree.name(),
            path: tree.path.clone(),
            format,
            tree: tree.clone(),
            outside_files: Vec::new(),
            tests: Vec::new(),
            groups: Vec::new(),
            scoring: None,
            timing: TimeRules::declared(Duration::ZERO),
            judging: Judging::default(),
            generators: Vec::new(),
            validators: Vec::new(),
            probes: Vec::new(),
            solutions: Vec::new(),
            code_limit: None,
            additions: Additions::default(),
            languages: languages.clone(),
            unsupported: Vec::new(),
            notes_on_tests: Vec::new(),
            notes_on_programs: Vec::new(),
        };
        let loader = Loader::new(tree, languages);
        let rules = Rules { tidying: Tidying::Off, ..Rules::default() };
        let config = Config::new(&config.path);
        Draft { loader, config, rules, definition, inputs: Vec::new(), references: Cell::new(0) }
    }

    pub fn finder(&self) -> &Finder<'a> {
        &self.loader.finder
    }

    pub fn refuse(&self, key: &str, cause: impl Display) -> io::Error {
        self.config.refuse(key, cause)
    }

    /// Says that `key` would change verdicts, and is not followed.
    pub fn unsupported(&mut self, key: &str, what: &str) {
        let reason = self.refuse(key, format_args!("{what} not supported"));
        self.definition.unsupported.push(reason.to_string());
    }

    pub fn note(&mut self, text: impl Display) {
        self.config.note(text);
    }

    /// Refuses a number that the configuration claims, before anything is made that many times.
    pub fn count(&self, key: &str, count: usize) -> io::Result<usize> {
        at_most(MOST_TESTS, "tests", count).map_err(|cause| self.refuse(key, cause))
    }

    pub fn count_subtasks(&self, key: &str, count: usize) -> io::Result<usize> {
        at_most(MOST_SUBTASKS, "subtasks", count).map_err(|cause| self.refuse(key, cause))
    }

    /// Counts `more` tests or subtasks that a subtask is about to take from others.
    pub fn count_references(&self, key: &str, more: usize) -> io::Result<()> {
        self.references.set(self.references.get() + more);
        let what = "dependencies and shared tests among its subtasks";
        at_most(MOST_REFERENCES, what, self.references.get())
            .map_err(|cause| self.refuse(key, cause))?;
        Ok(())
    }

    pub fn test_count(&self) -> usize {
        self.inputs.len()
    }

    /// Either file may be missing, as long as it can be made.
    pub fn add_test(&mut self, input: &str, answer: &str) -> io::Result<&mut TestDefinition> {
        self.count("tests", self.inputs.len() + 1)?;
        let ((source, real_input), (answer, _)) = (self.source(input)?, self.source(answer)?);
        let given = self.definition.path.components().count();
        self.inputs.push(Input { source, format: Format::Judge { expected: Some(answer) }, given });
        Ok(self.define_test(real_input))
    }

    fn define_test(&mut self, real_input: PathBuf) -> &mut TestDefinition {
        self.definition.tests.push(TestDefinition {
            rules: self.rules.clone(),
            validator_arguments: vec![Vec::new(); self.definition.validators.len()],
            real_input,
            is_sample: false,
            shows_answer: false,
            generation: None,
        });
        self.definition.tests.last_mut().expect("just pushed")
    }

    /// The file, and where it is without links.
    fn source(&self, name: &str) -> io::Result<(Source, PathBuf)> {
        let (within, access) = match name {
            NO_FILE => ("(empty)".into(), Access::Empty),
            _ => match self.finder().find(name)? {
                Some(node) => return Ok((node.source()?, node.real)),
                None => (self.finder().inside(name)?, Access::Missing),
            },
        };
        let path = self.definition.path.join(within);
        Ok((Source { path: path.clone(), access }, path))
    }

    /// One that reads the input, and exits with 0 if it is valid. It must come before the tests.
    pub fn add_validator(&mut self, source: &Node) -> io::Result<()> {
        let code = self.loader.load(source)?;
        self.definition.validators.push(ValidatorDefinition {
            code,
            valid_codes: &[0],
            input_file: None,
        });
        Ok(())
    }

    pub fn add_solution(
        &mut self,
        source: &Node,
        expectation: Expectation,
        is_model: bool,
    ) -> io::Result<()> {
        let code = self.definition.additions.complete_code(self.loader.load(source)?)?;
        self.definition.solutions.push(Solution { code, expectation, is_model });
        Ok(())
    }

    /// Judges that only keep tests have the right solution beside them as `std.cpp`, if at all.
    pub fn add_standard_solution(&mut self) -> io::Result<()> {
        let Some(source) = self.loader.find_source("", &["std"])? else { return Ok(()) };
        self.add_solution(&source, Expectation::of(Requirement::right(&source.name)), true)
    }

    pub fn finish(mut self, scheme: Scheme) -> io::Result<Package> {
        self.refuse_missing_inputs()?;
        self.note_unlisted_inputs()?;
        self.assemble(scheme)
    }

    fn assemble(mut self, mut scheme: Scheme) -> io::Result<Package> {
        self.count_subtasks("subtasks", scheme.subtasks.len())?;
        for subtask in &scheme.subtasks {
            let (name, points) = (&subtask.name, subtask.points.most());
            if subtask.tests.is_empty() {
                return Err(self.refuse(name, "this subtask has no tests"));
            }
            if !(0.0..1e15).contains(&points) {
                return Err(self.refuse(
                    name,
                    format_args!("found {points:?} points, expected from 0 to 1e15"),
                ));
            }
        }
        if scheme.subtasks.iter().all(|subtask| matches!(subtask.points, Points::Penalty(_))) {
            return Err(fault(&self.config.path, "it has no tests but extra ones"));
        }
        scheme.sort().map_err(|name| self.refuse(&name, "its dependencies lead in a cycle"))?;
        let (groups, worths) = scheme.groups(self.inputs.len());
        for (position, worth) in worths.into_iter().enumerate() {
            let Some((subtask, worth)) = worth else {
                return Err(
                    self.refuse(&self.inputs[position].source.name(), "it is in no subtask")
                );
            };
            let (package, group) =
                (self.definition.name.clone(), scheme.subtasks[subtask].name.clone());
            let rules = &mut self.definition.tests[position].rules;
            (rules.worth, rules.membership) = (worth, Some(Membership { package, group }));
        }
        let limits = self.definition.tests.iter().map(|test| test.rules.time_limit);
        let best = scheme.perfect_score.or(Some(scheme.total()));
        self.definition.notes_on_tests.extend(self.config.notes);
        let definition = Definition {
            groups,
            scoring: scheme.is_scored.then_some(Scoring { best }),
            timing: TimeRules::declared(limits.max().unwrap_or_default()),
            languages: self.loader.languages,
            ..self.definition
        };
        Ok(Package::defined(self.inputs, self.rules, definition))
    }

    /// Tells of the files that are named as its inputs are, but for their numbers, and are no tests.
    fn note_unlisted_inputs(&mut self) -> io::Result<()> {
        let shape = |name: &str| name.replace(|c: char| c.is_ascii_digit(), "");
        let (mut shapes, mut unlisted) = (BTreeMap::<String, HashSet<String>>::new(), Vec::new());
        for input in &self.inputs {
            let path = input.relative_path().to_string_lossy().replace('\\', "/");
            let (folder, name) = split(&path);
            shapes.entry(folder.into()).or_default().insert(shape(name));
        }
        let used: HashSet<_> =
            self.inputs.iter().flat_map(Input::sources).map(|own| &own.path).collect();
        for (folder, shapes) in &shapes {
            let nodes = self.finder().list(folder)?;
            let alike = nodes
                .values()
                .filter(|node| node.name.ends_with(".in") || shapes.contains(&shape(&node.name)));
            unlisted.extend(
                alike.filter(|node| !used.contains(&node.path)).map(|node| node.within.clone()),
            );
        }
        if let Some(listed) = show::listing("input", unlisted.into_iter()) {
            self.note(format_args!("it makes no test of {listed}."));
        }
        Ok(())
    }

    fn refuse_missing_inputs(&self) -> io::Result<()> {
        if self.inputs.is_empty() {
            self.definition.refuse_unsupported()?;
            return Err(fault(&self.config.path, "it has no tests"));
        }
        let tests = self.inputs.iter().zip(&self.definition.tests);
        let missing =
            tests.filter(|(input, test)| input.source.is_missing() && test.generation.is_none());
        let names: Vec<_> =
            missing.map(|(input, _)| input.relative_path().shown().into_owned()).collect();
        let Some(listed) = show::listing("missing input", names.into_iter()) else { return Ok(()) };
        // A judger of its own may need other files than its configuration implies.
        self.definition.refuse_unsupported()?;
        Err(fault(&self.config.path, format_args!("it names {listed}")))
    }
}

impl Package {
    /// The loose tests at `path` as a problem, in which they share 100 points equally.
    pub fn of_equal_tests(path: &Path, files: Found, languages: &Languages) -> io::Result<Package> {
        if let Some(table) = files.inputs.iter().find(|input| input.is_table()) {
            return Err(fault(
                &table.source.path,
                "a table's rows cannot be graded; save each as a file",
            ));
        }
        let tree = Tree::on_disk(path)?;
        let mut draft = Draft::new(&tree, PackageFormat::Loose, &tree.top(), languages);
        if !path.is_dir() {
            draft.definition.name = stem(&draft.definition.name).into();
        }
        (draft.rules, draft.definition.notes_on_tests) =
            (Rules::default(), files.overlooked().notes());
        draft.definition.notes_on_tests.extend(note_on_markers(&files));
        let count = draft.count("tests", files.inputs.len())?;
        for input in files.inputs {
            draft.define_test(input.source.path.clone());
            draft.inputs.push(input);
        }
        let points = Points::Each(vec![100.0 / count as f64; count]);
        let all = Subtask::new("tests", (0..count).collect(), points);
        let mut package = draft.assemble(Scheme::scored(vec![all]))?;
        package.definition.iter_mut().for_each(|definition| definition.timing.limit = None);
        Ok(package)
    }
}

impl Requirement {
    /// Every test passes, or fails in one of the `permitted` ways. Some test gets one of the
    /// `required` verdicts, if there are any.
    pub(super) fn failing(origin: &str, permitted: &[Class], required: &[Class]) -> Requirement {
        use super::Bound::{Lower, Upper};
        let is_in_time = !permitted.contains(&Class::TimeLimit);
        Requirement {
            permitted: [&[Class::Accepted], permitted].concat(),
            required: if required.is_empty() { Class::ALL.into() } else { required.into() },
            bound: if is_in_time {
                Some(Lower)
            } else {
                (required == [Class::TimeLimit]).then_some(Upper)
            },
            ..Requirement::any(origin)
        }
    }

    pub(super) fn right(origin: &str) -> Requirement {
        Requirement::failing(origin, &[], &[])
    }
}

impl Expectation {
    pub(super) fn of(requirement: Requirement) -> Expectation {
        Expectation { requirements: vec![requirement], ..Expectation::default() }
    }
}
