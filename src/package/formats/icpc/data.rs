//! The folder `data`: the tests, their groups, and the tests of the validators.

use std::collections::BTreeMap;
use std::io;

use super::metadata::{Metadata, Objective, Version};
use super::settings::{self, Settings};
use super::{groups, note_misnamed};
use crate::package::draft::{MOST_SUBTASKS, MOST_TESTS, at_most};
use crate::package::tree::{Node, Tree, fault};
use crate::package::{
    Access, Additions, Format, Grading, Group, Input, Judging, Member, Membership, Probe,
    ProbeKind, Rules, Scoring, Source, TestDefinition, ValidatorDefinition, Worth,
};
use crate::text::show;

const SETTINGS: [&str; 2] = ["test_group.yaml", "testdata.yaml"];
/// Every test has its own copy of the arguments that it inherits.
const MOST_ARGUMENT_BYTES: usize = 4096;

#[derive(Default)]
pub struct Data {
    pub inputs: Vec<Input>,
    pub tests: Vec<TestDefinition>,
    /// Those of the tests, such as `secret/small/01`.
    pub names: Vec<String>,
    pub groups: Vec<Group>,
    pub probes: Vec<Probe>,
    pub scoring: Option<Scoring>,
    /// Whether groups are graded as in the legacy version, as they also were in the first drafts.
    pub has_legacy_grading: bool,
    pub notes: Vec<String>,
    pub unsupported: Vec<String>,
}

/// A folder of tests as it is on the disk.
struct Folder {
    name: String,
    settings: Settings,
    has_settings: bool,
    nodes: BTreeMap<String, Node>,
    /// The names of its tests without `.in`.
    tests: Vec<String>,
    folders: Vec<Folder>,
}

enum Item<'f> {
    Test(&'f Folder, &'f str),
    Group(&'f Folder),
}

struct Reader<'a> {
    tree: &'a Tree,
    metadata: &'a Metadata,
    additions: &'a Additions,
    judging: &'a Judging,
    validators: &'a [ValidatorDefinition],
    /// Those of each group.
    settings: Vec<Settings>,
    strays: Vec<String>,
    /// How many have been listed. Links can multiply them.
    folders: usize,
    tests: usize,
    data: Data,
}

impl Data {
    pub fn read(
        tree: &Tree,
        metadata: &Metadata,
        additions: &Additions,
        judging: &Judging,
        validators: &[ValidatorDefinition],
    ) -> io::Result<Data> {
        let (settings, strays, data) = (Vec::new(), Vec::new(), Data::default());
        let mut reader = Reader {
            tree,
            metadata,
            additions,
            judging,
            validators,
            settings,
            strays,
            folders: 0,
            tests: 0,
            data,
        };
        let node =
            tree.find("data")?.ok_or_else(|| fault(&tree.path, "it has no folder called data"))?;
        let outer = Settings::default().at(&metadata.path);
        let mut top = reader.folder(&node, "", &outer)?;
        for folder in
            top.folders.extract_if(.., |folder| !["sample", "secret"].contains(&&*folder.name))
        {
            reader.add_probes(&folder)?;
        }
        reader.strays.extend(top.tests.drain(..).map(|test| format!("data/{test}.in")));
        if top.count() == 0 {
            return Err(fault(&node.path, "it has no tests in sample or secret"));
        }

        reader.data.has_legacy_grading =
            metadata.version == Version::Legacy || top.has_legacy_grading();
        reader.add_group(&top)?;
        let Reader { mut data, settings, strays, .. } = reader;
        for position in 0..data.groups.len() {
            data.groups[position].requires =
                groups::requirements(position, &data.groups, &settings)?;
        }
        let secret = data.groups.iter().find(|group| group.name == "secret");
        let [low, high] =
            secret.filter(|_| !data.has_legacy_grading).unwrap_or(&data.groups[0]).range;
        let best = if metadata.grading.objective == Some(Objective::Min) { low } else { high };
        data.scoring =
            metadata.is_scored.then_some(Scoring { best: best.is_finite().then_some(best) });
        let listed = show::listing("stray file", strays.into_iter());
        data.notes.extend(listed.map(|listed| format!("No test is made of {listed}.")));
        Ok(data)
    }
}

impl Folder {
    fn count(&self) -> usize {
        self.tests.len() + self.folders.iter().map(Folder::count).sum::<usize>()
    }

    fn has_legacy_grading(&self) -> bool {
        self.settings.has_legacy_grading() || self.folders.iter().any(Folder::has_legacy_grading)
    }

    fn file(&self, test: &str, extension: &str) -> Option<&Node> {
        self.nodes.get(&format!("{test}.{extension}"))
    }

    fn name_of(&self, inner: &str) -> String {
        if self.name.is_empty() { inner.into() } else { format!("{}/{inner}", self.name) }
    }

    /// Its tests and groups by their names. The tests of a folder that is no group count as its own.
    fn items(&self, is_group: &impl Fn(&Folder) -> bool) -> Vec<(String, Item<'_>)> {
        let mut items: Vec<_> =
            self.tests.iter().map(|test| (self.name_of(test), Item::Test(self, test))).collect();
        for folder in self.folders.iter().filter(|folder| folder.count() > 0) {
            if is_group(folder) {
                items.push((folder.name.clone(), Item::Group(folder)));
            } else {
                items.extend(folder.items(is_group));
            }
        }
        items.sort_by(|a, b| a.0.cmp(&b.0));
        items
    }
}

impl Reader<'_> {
    fn folder(&mut self, node: &Node, name: &str, outer: &Settings) -> io::Result<Folder> {
        let nodes: BTreeMap<_, _> =
            self.tree.list(node)?.into_iter().map(|own| (own.name.clone(), own)).collect();
        let file = SETTINGS.iter().find_map(|name| nodes.get(*name));
        let settings = Settings::read(file, outer, self.additions, &mut self.data.notes)?;
        note_misnamed(nodes.values(), &SETTINGS, &mut self.data.notes);
        let has_settings = file.is_some();
        let tests =
            nodes.keys().filter_map(|name| name.strip_suffix(".in")).map(str::to_owned).collect();
        let mut folder =
            Folder { name: name.into(), settings, has_settings, nodes, tests, folders: Vec::new() };
        self.folders += 1;
        self.tests += folder.tests.len();
        at_most(MOST_SUBTASKS, "folders in data", self.folders)
            .and(at_most(MOST_TESTS, "tests", self.tests))
            .map_err(|cause| fault(&node.path, cause))?;
        for (name, inner) in &folder.nodes {
            let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
            let has_input = folder.file(stem, "in").is_some();
            if inner.is_broken() && extension.is_empty() {
                inner.existing_source()?;
            } else if inner.is_folder() && !(extension == "files" && has_input) {
                let inner = self.folder(inner, &folder.name_of(name), &folder.settings)?;
                folder.folders.push(inner);
            } else if ["ans", "out", "inp"].contains(&extension) && !has_input {
                self.strays.push(inner.within.clone());
            }
        }
        Ok(folder)
    }

    /// Returns the position of the group.
    fn add_group(&mut self, folder: &Folder) -> io::Result<usize> {
        let (name, settings, is_legacy) =
            (&folder.name, &folder.settings, self.data.has_legacy_grading);
        let items = folder.items(&|inner| is_legacy || inner.has_settings || name.is_empty());
        let tests = items.iter().filter(|(_, item)| matches!(item, Item::Test(..))).count();
        let (group, worth) = if is_legacy {
            groups::legacy(name, settings, self.metadata)?
        } else {
            groups::modern(name, settings, self.metadata, tests)?
        };
        if !is_legacy && self.metadata.is_scored && (1..items.len()).contains(&tests) {
            let cause = format!(
                "data/{name} has both tests and groups; give each folder a test_group.yaml"
            );
            return Err(fault(&self.tree.path, cause));
        }
        if matches!(group.grading, Grading::Program { .. }) && self.judging.grader.is_none() {
            return Err(
                settings.refuse("grading", "it is custom, and the folder graders has no program")
            );
        }
        if settings.static_validation_score.is_some() {
            let cause = "static validators are not supported";
            self.data
                .unsupported
                .push(settings.refuse("static_validation_score", cause).to_string());
        }
        for inner in folder.folders.iter().filter(|inner| inner.count() == 0) {
            if inner.has_settings || inner.name == "secret" {
                self.data
                    .notes
                    .push(format!("data/{} has no tests, and so is no group.", inner.name));
            }
        }
        let position = self.data.groups.len();
        self.data.groups.push(group);
        self.settings.push(settings.clone());
        for (test_name, item) in items {
            let member = match item {
                Item::Group(inner) => Member::Group(self.add_group(inner)?),
                Item::Test(inner, test) => {
                    self.data.names.push(test_name);
                    Member::Test(self.add_test(inner, test, name, worth)?)
                }
            };
            self.data.groups[position].members.push(member);
        }
        Ok(position)
    }

    /// Returns the position of the test.
    fn add_test(
        &mut self,
        folder: &Folder,
        test: &str,
        group: &str,
        worth: Worth,
    ) -> io::Result<usize> {
        let input = folder.file(test, "in").expect("that is what makes a test");
        let missing = || Source { path: input.path.with_extension("ans"), access: Access::Missing };
        let expected = Some(folder.file(test, "ans").map_or_else(|| Ok(missing()), Node::source)?);
        let given = self.tree.path.components().count();
        self.data.inputs.push(Input {
            source: input.existing_source()?,
            format: Format::Judge { expected },
            given,
        });

        let (rules, validator_arguments) = self.rules(folder, test)?;
        let is_modern = self.metadata.version == Version::Modern;
        let has_other_output = is_modern
            && ["out", "ans.statement"].iter().any(|own| folder.file(test, own).is_some());
        if is_modern
            && !self.judging.is_dialogue()
            && folder.file(test, "out").and(folder.file(test, "ans")).is_some()
        {
            self.add_probe(folder, test, Some(true))?;
        }
        let membership = Some(Membership { package: self.tree.name(), group: group.into() });
        self.data.tests.push(TestDefinition {
            rules: Rules { worth, membership, ..rules },
            validator_arguments,
            real_input: input.real.clone(),
            is_sample: group.starts_with("sample"),
            generation: None,
            shows_answer: group.starts_with("sample") && !has_other_output,
        });
        Ok(self.data.tests.len() - 1)
    }

    /// The rules of a test, and the arguments of each validator.
    fn rules(&mut self, folder: &Folder, test: &str) -> io::Result<(Rules, Vec<Vec<String>>)> {
        let is_modern = self.metadata.version == Version::Modern;
        let own_file = folder.file(test, "yaml").filter(|_| is_modern);
        let settings =
            Settings::read(own_file, &folder.settings, self.additions, &mut self.data.notes)?;
        let mut rules = self.metadata.rules.clone();
        rules.arguments = settings.args.clone().unwrap_or_default().0;
        let key = if is_modern { "output_validator_args" } else { "output_validator_flags" };
        let own = settings.checker_arguments().map_err(|cause| settings.refuse(key, cause))?;
        rules.checker_arguments = [&self.metadata.checker_flags[..], &own].concat();
        if let Some(files) = folder.file(test, "files") {
            rules.files = self.tree.files(files)?;
        }
        if self.judging.checker.is_none() {
            settings::comparison(&self.metadata.checker_flags).map_err(|cause| {
                fault(&self.metadata.path, format_args!("validator_flags: {cause}"))
            })?;
            if is_modern && settings::repeats_tolerance(&own) {
                return Err(settings.refuse(key, "it gives a tolerance twice"));
            }
            rules.comparison = settings::comparison(&rules.checker_arguments)
                .map_err(|cause| settings.refuse(key, cause))?;
        }
        let validator_arguments = settings.validator_arguments(self.validators);
        for words in validator_arguments.iter().chain([&rules.arguments, &rules.checker_arguments])
        {
            if words.iter().map(|word| word.len() + 1).sum::<usize>() > MOST_ARGUMENT_BYTES {
                return Err(fault(&settings.path, "a program's arguments may have at most 4 KiB"));
            }
        }
        Ok((rules, validator_arguments))
    }

    fn add_probes(&mut self, folder: &Folder) -> io::Result<()> {
        for test in &folder.tests {
            match folder.name.split('/').next().unwrap_or_default() {
                "invalid_input" | "invalid_inputs" => self.add_probe(folder, test, None)?,
                "invalid_output" | "invalid_outputs" => {
                    self.add_probe(folder, test, Some(false))?
                }
                "valid_output" => self.add_probe(folder, test, Some(true))?,
                _ => self.strays.push(format!("data/{}.in", folder.name_of(test))),
            }
        }
        folder.folders.iter().try_for_each(|inner| self.add_probes(inner))
    }

    /// `is_right` tells of its output, if it is about one.
    fn add_probe(&mut self, folder: &Folder, test: &str, is_right: Option<bool>) -> io::Result<()> {
        let input = folder.file(test, "in").expect("that is what makes a test");
        let file = |extension| {
            folder
                .file(test, extension)
                .ok_or_else(|| fault(&input.path.with_extension(extension), "it is missing"))
        };
        let (path, kind) = match is_right {
            None => (&input.path, ProbeKind::InvalidInput),
            Some(is_right) => {
                let (output, answer) = (file("out")?, file("ans")?.read()?);
                (&output.path, ProbeKind::Output { output: output.read()?, answer, is_right })
            }
        };
        let (rules, validator_arguments) = self.rules(folder, test)?;
        self.data.probes.push(Probe {
            path: path.clone(),
            input: input.read()?,
            rules,
            validator_arguments,
            kind,
        });
        Ok(())
    }
}
