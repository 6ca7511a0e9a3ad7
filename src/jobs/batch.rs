//! The library's way to run a batch.

use std::io;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use super::check::Judge;
use crate::engine::Engine;
use crate::package::Search;
use crate::problem::registry::Problems;
use crate::record::{Record, Summary};
use crate::support::pool::Pool;

/// Files, folders, zips and CSV tables to solve in parallel.
///
/// ```
/// use dpbatch::{Batch, Value};
///
/// let mut answers = Vec::new();
/// let summary = Batch::new(["data/easy2048/01-sample.in"])
///     .solve(|record| answers.extend(record.owned().answer))?;
/// assert_eq!(answers, [34, 92, 116].map(Value::Number));
/// assert_eq!(summary.failed(), 0);
/// # Ok::<(), std::io::Error>(())
/// ```
pub struct Batch {
    paths: Vec<PathBuf>,
    engine: Engine,
}

impl Batch {
    /// A batch of the built-in problems, on every core.
    pub fn new(paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Batch {
        let engine = Engine { problems: Problems::builtin(), ..Engine::default() };
        Batch { paths: paths.into_iter().map(Into::into).collect(), engine }
    }

    /// Sets the problems that inputs are matched against.
    pub fn problems(mut self, problems: Problems) -> Batch {
        self.engine.problems = problems;
        self
    }

    /// Sets the number of worker threads.
    pub fn threads(mut self, threads: NonZeroUsize) -> Batch {
        self.engine.pool = Pool::new(Some(threads));
        self
    }

    /// Solves every case, and shows `each` record in the natural order of the sources.
    ///
    /// A bad input is a record like any other. An error means that the batch could not be run:
    /// a path is missing, say, or no inputs were found.
    pub fn solve(&self, each: impl FnMut(&Record) + Send) -> io::Result<Summary> {
        self.run(None, each)
    }

    /// As [`solve`](Batch::solve), and compares the answers with the expected outputs by tokens.
    pub fn check(&self, each: impl FnMut(&Record) + Send) -> io::Result<Summary> {
        self.run(Some(Judge::default()), each)
    }

    fn run(
        &self,
        judge: Option<Judge>,
        mut each: impl FnMut(&Record) + Send,
    ) -> io::Result<Summary> {
        let search = Search {
            columns: self.engine.problems.columns(),
            paired: judge.is_some(),
            ..Search::default()
        };
        let inputs = search.run(&self.paths).map_err(io::Error::other)?.inputs;
        let mut summary = Summary::default();
        let mut sink = |record: &Record| {
            summary.add(record);
            each(record);
            Ok(())
        };
        match judge {
            Some(judge) => judge.check(&self.engine, &inputs, &mut sink)?,
            None => self.engine.solve(
                &inputs,
                |_, solution| Ok(solution),
                |test, solution| solution.records(test, |record| sink(record)),
            )?,
        }
        Ok(summary)
    }
}
