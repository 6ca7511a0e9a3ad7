//! What a problem package says beyond its tests: how they are grouped, validated and judged, and
//! which solutions should get which results.

use std::path::PathBuf;
use std::time::Duration;

use super::{Additions, Code, Expectation, Group, Rules};
use crate::exec::{Languages, Limits};
use crate::store::blob::Blob;

pub struct Definition {
    /// That of its folder or its zip.
    pub name: String,
    pub path: PathBuf,
    /// In the order in which the format uses them.
    pub tests: Vec<TestDefinition>,
    /// The first holds all the others.
    pub groups: Vec<Group>,
    /// `None` for a pass-fail problem.
    pub scoring: Option<Scoring>,
    pub timing: Timing,
    pub judging: Judging,
    pub validators: Vec<Validator>,
    pub probes: Vec<Probe>,
    pub solutions: Vec<Solution>,
    /// The most bytes of a solution's own files.
    pub code_limit: Option<u64>,
    pub additions: Additions,
    /// The table of languages, as this format's judges have it.
    pub languages: Languages,
    /// What would change a verdict and is not followed, each with its file and its key.
    pub unsupported: Vec<String>,
    /// What was passed over in reading it.
    pub notes_on_tests: Vec<String>,
    pub notes_on_programs: Vec<String>,
}

pub struct TestDefinition {
    pub rules: Rules,
    /// For each validator.
    pub validator_arguments: Vec<Vec<String>>,
    /// The file that its input is, which several tests may have by links.
    pub real_input: PathBuf,
    /// Whether contestants are shown the answer as an output, so that it must be a right one.
    pub shows_answer: bool,
}

#[derive(Clone, Copy)]
pub struct Scoring {
    /// The score of a perfect solution, if there is such a thing.
    pub best: Option<f64>,
}

#[derive(Clone, Copy)]
pub struct Timing {
    /// `None` if it is to be inferred from the solutions.
    pub limit: Option<Duration>,
    /// The limit should be this many times the time of the slowest solution that must be in time.
    pub margin_below: f64,
    /// A solution that must be too slow should take this many times the limit.
    pub margin_above: f64,
    /// An inferred limit is a multiple of this.
    pub resolution: Duration,
}

pub struct Judging {
    /// In place of the tests' comparison. In an interactive problem it is the interactor.
    pub checker: Option<Code>,
    pub checker_limits: Limits,
    pub is_interactive: bool,
    /// How often the checker may have a solution run on one test.
    pub most_passes: u32,
    /// For the groups whose result is left to a program.
    pub grader: Option<Code>,
}

impl Judging {
    /// Whether the checker takes part in the run, so that there is no one output to judge.
    pub fn is_dialogue(&self) -> bool {
        self.is_interactive || self.most_passes > 1
    }
}

pub struct Validator {
    pub code: Code,
    /// The exit codes that say that an input is valid.
    pub valid_codes: &'static [i32],
}

/// A test of the validators or of the checker, which no solution is run on.
pub struct Probe {
    /// The file that it is about.
    pub path: PathBuf,
    pub input: Blob,
    pub rules: Rules,
    pub validator_arguments: Vec<Vec<String>>,
    pub kind: ProbeKind,
}

pub enum ProbeKind {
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
    /// The solution whose outputs are the answers: the model, or else the first that must be right.
    pub fn main_solution(&self) -> Option<&Solution> {
        let mut solutions = self.solutions.iter();
        let model = solutions.clone().find(|solution| solution.is_model);
        model.or_else(|| solutions.find(|solution| solution.expectation.must_be_right()))
    }
}
