//! What a problem package says beyond its tests: how they are grouped, validated and judged, and
//! which solutions should get which results.

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use super::code::Files;
use super::tree::Tree;
use super::{Additions, Code, Expectation, Group, Judging, PackageFormat, Rules, Source};
use crate::exec::Languages;
use crate::store::blob::Blob;

pub struct Definition {
    /// The name of its folder or its zip.
    pub name: String,
    pub path: PathBuf,
    pub format: PackageFormat,
    pub(super) tree: Tree,
    /// The files outside its folder that it uses, each with the path that it gets in a copy.
    pub outside_files: Files,
    /// In the order in which the format uses them.
    pub tests: Vec<TestDefinition>,
    /// A tree, whose root is the first.
    pub groups: Vec<Group>,
    /// `None` for a pass-fail problem.
    pub scoring: Option<Scoring>,
    pub timing: TimeRules,
    pub judging: Judging,
    pub generators: Vec<Code>,
    pub validators: Vec<ValidatorDefinition>,
    pub probes: Vec<Probe>,
    pub solutions: Vec<Solution>,
    /// The most bytes of a solution's own files.
    pub code_limit: Option<u64>,
    pub additions: Additions,
    /// The table of languages, as this format's judges have it.
    pub languages: Languages,
    /// What would change a verdict and is not followed, each with its file and its key.
    pub unsupported: Vec<String>,
    /// Notes on the files and keys that reading it has ignored.
    pub notes_on_tests: Vec<String>,
    pub notes_on_programs: Vec<String>,
}

pub struct TestDefinition {
    pub rules: Rules,
    /// The arguments of each validator, in the order of the validators.
    pub validator_arguments: Vec<Vec<String>>,
    /// The path of its input with links resolved. Several tests may share it.
    pub real_input: PathBuf,
    /// Whether a judge makes it public.
    pub is_sample: bool,
    /// Whether the answer is known to be a right output, and not only data for the checker.
    pub shows_answer: bool,
    /// How to generate its input. `None` if the package itself must hold that file.
    pub generation: Option<Generation>,
}

/// Where the input of a test comes from.
pub enum Generation {
    /// Another file of the package.
    Copy(Source),
    Run {
        /// By its position in the package.
        generator: usize,
        arguments: Vec<String>,
        /// The names that the file which it writes may have. Without any, it prints the input.
        files: Vec<String>,
    },
}

#[derive(Clone, Copy)]
pub struct Scoring {
    /// The score of a perfect solution, if there is such a thing.
    pub best: Option<f64>,
}

#[derive(Clone, Copy)]
pub struct TimeRules {
    /// `None` if it is to be inferred from the solutions.
    pub limit: Option<Duration>,
    /// The limit should be this many times the time of the slowest solution that must be in time.
    pub margin_below: f64,
    /// A solution that must be too slow should take this many times the limit.
    pub margin_above: f64,
    /// An inferred limit is a multiple of this.
    pub resolution: Duration,
}

impl TimeRules {
    /// For a format that asks for no margins. `limit` is the longest that a test has.
    pub fn declared(limit: Duration) -> TimeRules {
        let resolution = Duration::from_secs(1);
        TimeRules { limit: Some(limit), margin_below: 1.0, margin_above: 1.0, resolution }
    }
}

pub struct ValidatorDefinition {
    pub code: Code,
    /// The exit codes that say that an input is valid.
    pub valid_codes: &'static [i32],
    /// The name of a file with the input, if it takes that as its first argument.
    pub input_file: Option<&'static str>,
}

/// A test of the validators or of the checker, which no solution is run on.
pub struct Probe {
    /// The file that it is about.
    pub path: PathBuf,
    pub input: Blob,
    pub rules: Rules,
    /// The arguments of each validator. It is empty if the validators are not run on this input.
    pub validator_arguments: Vec<Vec<String>>,
    pub kind: ProbeKind,
}

pub enum ProbeKind {
    ValidInput,
    InvalidInput,
    Output { output: Blob, answer: Blob, is_right: bool },
}

pub struct Solution {
    pub code: Code,
    pub expectation: Expectation,
    /// Whether the package names it as the one to publish.
    pub is_model: bool,
}

impl Definition {
    pub fn is_zipped(&self) -> bool {
        self.tree.is_zipped()
    }

    /// Every file that it holds, by its path within it.
    pub fn all_files(&self) -> io::Result<Vec<(String, Source)>> {
        self.tree.all_files()
    }

    /// Builds validators and checkers that use testlib with flags that compile faster. Solutions and
    /// generators keep the judge's flags, since their times and their exact outputs matter.
    pub(super) fn favour_quick_builds(&mut self) {
        let Judging { checker, final_checker, .. } = &mut self.judging;
        let validators = self.validators.iter_mut().map(|validator| &mut validator.code);
        for code in validators.chain(checker).chain(final_checker) {
            code.bundle.build_testlib_quickly();
        }
    }

    /// Whether a time limit can be inferred from its solutions.
    pub fn has_timed_solution(&self) -> bool {
        self.solutions.iter().any(|own| own.expectation.must_be_in_time())
    }

    /// Fails if it asks for something that would change a verdict, and is not followed.
    pub fn refuse_unsupported(&self) -> io::Result<()> {
        self.unsupported.first().map_or(Ok(()), |reason| Err(io::Error::other(reason.clone())))
    }

    /// The solution whose outputs are the answers: the model, or else the first that must be right.
    pub fn main_solution(&self) -> Option<&Solution> {
        let mut solutions = self.solutions.iter();
        let model = solutions.clone().find(|solution| solution.is_model);
        model.or_else(|| solutions.find(|solution| solution.expectation.must_be_right()))
    }
}
