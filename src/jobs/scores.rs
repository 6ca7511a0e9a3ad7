//! The scores that `check` gives on a package with groups and points.

use std::collections::HashMap;
use std::io;

use crate::engine::{Engine, Lineup};
use crate::judge::Verdict;
use crate::judge::grader::Grader;
use crate::judge::grading::{Grade, walk};
use crate::package::{Definition, Scoring};
use crate::record::{Entry, Score, Subject};

pub struct Scores<'e> {
    engine: &'e Engine,
    definition: &'e Definition,
    scoring: Scoring,
    results: HashMap<Key, TestResult>,
}

/// A verdict and a score.
type TestResult = (Verdict, Option<f64>);

/// The solution, the test's source and its group, since a file may be a test of several.
type Key = (Option<String>, String, Option<String>);

fn key(solution: Option<&str>, test: &Subject) -> Key {
    (solution.map(String::from), test.source.to_string(), test.group.as_deref().map(String::from))
}

impl<'e> Scores<'e> {
    /// `None` unless the package is scored, and all of its tests are in this run.
    pub fn new(engine: &'e Engine) -> Option<Scores<'e>> {
        let definition = engine.package.definition.as_ref()?;
        let scoring = definition.scoring.filter(|_| engine.package.files.others.is_empty())?;
        Some(Scores { engine, definition, scoring, results: HashMap::new() })
    }

    pub fn add(&mut self, entry: &Entry) {
        let key = key(entry.solution(), &entry.test);
        self.results.entry(key).or_insert((entry.verdict(), entry.score()));
    }

    /// One for each solver that was judged on every test. A fault of the grader is an error.
    pub fn finish(self, lineup: &Lineup) -> io::Result<Vec<Score>> {
        let mut scores = Vec::new();
        for solver in &lineup.solvers {
            let Some(results) = self.results_of(solver.name()) else { continue };
            let Grade { verdict, score, .. } = self.grade(&results, lineup.grader.as_ref())?;
            if verdict.class().is_some() || verdict == Verdict::CompileError {
                scores.push(Score {
                    package: self.definition.name.clone(),
                    solution: solver.name().unwrap_or("the built-in solvers").into(),
                    points: score,
                    best: self.scoring.best,
                });
            }
        }
        Ok(scores)
    }

    /// For each test. `None` if one is missing, as after an interrupt.
    fn results_of(&self, solution: Option<&str>) -> Option<Vec<TestResult>> {
        let package = &self.engine.package;
        let subjects = (0..package.files.inputs.len()).map(|at| Subject::of(package.file_test(at)));
        subjects.map(|test| self.results.get(&key(solution, &test)).copied()).collect()
    }

    /// Each reply of the grader takes the walk further, until it has no question left.
    fn grade(&self, results: &[TestResult], grader: Option<&Grader>) -> io::Result<Grade> {
        loop {
            let walk = walk(self.definition, grader, &|test| Some(results[test]));
            if let Some(fault) = walk.fault {
                return Err(io::Error::other(fault));
            }
            let overall = walk.overall();
            match grader.zip(walk.question) {
                Some((grader, question)) => grader.ask(&*self.engine.context.executor, question)?,
                None => return Ok(overall),
            }
        }
    }
}
