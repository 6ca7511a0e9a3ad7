//! The scores that `check` gives on a package with groups and points.

use std::collections::HashMap;
use std::io;

use crate::engine::{Engine, Lineup};
use crate::judge::Verdict;
use crate::judge::grading::walk;
use crate::package::{Definition, Scoring};
use crate::record::{Entry, Score, Subject};

pub struct Scores<'e> {
    engine: &'e Engine,
    definition: &'e Definition,
    scoring: Scoring,
    results: HashMap<Key, (Verdict, Option<f64>)>,
}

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
        let (mut scores, inputs) = (Vec::new(), &self.engine.package.files.inputs);
        let grader =
            lineup.grader.as_ref().map(|grader| (grader, &*self.engine.context.executor as _));
        for solver in &lineup.solvers {
            let result = |test: usize| {
                self.results
                    .get(&key(solver.name(), &Subject::of(self.engine.package.file_test(test))))
                    .copied()
            };
            if !(0..inputs.len()).all(|test| result(test).is_some()) {
                continue;
            }
            let walk = walk(self.definition, grader, &result)?;
            walk.fault.map_or(Ok(()), |fault| Err(io::Error::other(fault)))?;
            let is_judged =
                |verdict: Verdict| verdict.class().is_some() || verdict == Verdict::CompileError;
            scores.extend(walk.groups[0].filter(|grade| is_judged(grade.verdict)).map(|grade| {
                Score {
                    package: self.definition.name.clone(),
                    solution: solver.name().unwrap_or("the built-in solvers").into(),
                    points: grade.score,
                    best: self.scoring.best,
                }
            }));
        }
        Ok(scores)
    }
}
