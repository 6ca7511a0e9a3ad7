//! Tests, and the rules by which they are judged.
//!
//! A format only makes a [`Package`], and nothing after this module knows which format it was.
//! Files are listed at once and opened when they are needed. A table's rows are read as they go.

mod archive;
mod code;
mod config;
mod contestants;
pub mod convert;
mod definition;
mod draft;
mod expectation;
mod finder;
mod formats;
mod glob;
mod group;
mod judging;
mod loader;
mod loose;
mod open;
pub mod order;
mod reader;
mod refusal;
mod rules;
mod scheme;
mod source;
mod standard;
pub mod table;
mod test;
pub mod tidy;
mod tree;
mod yaml;

use std::collections::{HashMap, HashSet};

pub use code::{Additions, Code};
pub use contestants::{Contestant, Contestants, HandedIn, comparable};
pub use definition::{
    Definition, Generation, Probe, ProbeKind, Scoring, Solution, TestDefinition, TimeRules,
    ValidatorDefinition,
};
pub use expectation::{Bound, Class, Expectation, Requirement, Scope};
pub use formats::PackageFormat;
pub use glob::{Choice, Glob};
pub use group::{Grading, GradingRule, Group, Member, OnFailure, ScoreRule, VerdictRule};
pub use judging::{Judging, Scale, Style};
pub use loose::{Found, SampleTests, Search, SearchError, Shard, naming};
pub use open::{Location, Zips, gather};
pub use reader::{LoadedInput, Reader, RowCase};
pub use refusal::Refusal;
pub use rules::{Hashes, Io, Membership, Rules, Tidying, Worth};
pub use source::{Access, Format, Input, Made, Source, is_stream};
pub use test::{Answer, Test, Tests};

pub struct Package {
    pub files: Found,
    /// Those of every loose test. In a problem package, each test has its own.
    pub rules: Rules,
    /// `None` for loose tests.
    pub definition: Option<Definition>,
    /// Why loose tests are not a problem package, if it seems that they were meant to be.
    pub note: Option<String>,
    /// The position in the definition of each input, since a shard has only some of them.
    numbers: Vec<usize>,
}

impl Package {
    pub fn loose(files: Found, rules: Rules) -> Package {
        Package { files, rules, definition: None, note: None, numbers: Vec::new() }
    }

    fn defined(inputs: Vec<Input>, rules: Rules, definition: Definition) -> Package {
        let (numbers, mut files) = ((0..inputs.len()).collect(), Found::default());
        files.inputs = inputs;
        Package { files, rules, definition: Some(definition), note: None, numbers }
    }

    /// This package, with the name and the files of the folder around it.
    fn into_part_of(mut self, outer: &tree::Tree) -> Package {
        self.files.inputs.iter_mut().for_each(|input| input.given -= 1);
        self.change_rules(|rules| {
            rules.membership.iter_mut().for_each(|own| own.package = outer.name())
        });
        if let Some(definition) = &mut self.definition {
            (definition.name, definition.path, definition.tree) =
                (outer.name(), outer.path.clone(), outer.clone());
        }
        self
    }

    /// What the package says of the input at `position`.
    #[inline]
    pub fn test_definition(&self, position: usize) -> Option<&TestDefinition> {
        Some(&self.definition.as_ref()?.tests[self.numbers[position]])
    }

    /// The rules of the first test, which stand for those of all.
    pub fn file_rules(&self) -> &Rules {
        self.definition.as_ref().map_or(&self.rules, |definition| &definition.tests[0].rules)
    }

    pub fn change_rules(&mut self, change: impl Fn(&mut Rules)) {
        change(&mut self.rules);
        if let Some(definition) = &mut self.definition {
            definition.tests.iter_mut().for_each(|test| change(&mut test.rules));
            definition.probes.iter_mut().for_each(|probe| change(&mut probe.rules));
        }
    }

    /// Leaves a problem package with the inputs of one shard.
    pub fn keep_share(&mut self, shard: Shard) {
        let paths: Vec<_> = self.files.inputs.iter().map(|own| own.source.path.clone()).collect();
        self.files.keep_share(shard);
        let kept: HashSet<_> = self.files.inputs.iter().map(|input| &input.source.path).collect();
        let mut is_kept = paths.iter().map(|path| kept.contains(path));
        self.numbers.retain(|_| is_kept.next() == Some(true));
    }

    /// Leaves a problem package with one test for each pair of files that it lists more than once.
    pub fn drop_repeats(&mut self) {
        let mut seen = HashSet::new();
        let paths = |input: &Input| input.sources().map(|own| own.path.clone()).collect::<Vec<_>>();
        let tests = self.files.inputs.drain(..self.numbers.len()).zip(self.numbers.drain(..));
        let (inputs, numbers): (Vec<_>, _) =
            tests.filter(|(own, _)| seen.insert(paths(own))).unzip();
        self.files.inputs.extend(inputs);
        self.numbers = numbers;
    }

    /// The sets of two or more inputs that are one file, on which a solution does the same.
    pub fn same_runs(&self) -> Vec<Vec<usize>> {
        let mut by_run = HashMap::<_, Vec<usize>>::new();
        for position in 0..self.numbers.len() {
            if let Some(test) =
                self.test_definition(position).filter(|test| test.rules.files.is_empty())
            {
                let Rules { arguments, time_limit, memory_limit, output_limit, .. } = &test.rules;
                let run = (&test.real_input, arguments, time_limit, memory_limit, output_limit);
                by_run.entry(run).or_default().push(position);
            }
        }
        by_run
            .into_values()
            .filter(|names| names.len() > 1)
            .chain(self.files.same_files())
            .collect()
    }
}
