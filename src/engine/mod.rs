//! Inputs and a solver in; solutions out, in the order of the inputs.
//!
//! A job is one file or one batch of rows. A large file spreads its own batches of cases over the
//! same threads, so one file of a million cases fills the cores as a million files do.

mod builtin;
mod job;
mod load;
mod outside;
mod solution;

use std::io;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use encoding_rs::Encoding;
use smallvec::SmallVec;

pub use self::job::Test;
use self::job::{Job, Part};
pub use self::load::Refusal;
pub use self::outside::Outside;
pub use self::solution::{Answers, Execution, Outcome, Solution, preview};
use crate::package::Input;
use crate::problem::registry::{Kind, Problems};
use crate::support::{isa::Isa, pool::Pool};

/// Rows that cost microseconds each are handed out by the hundred.
const ROWS_PER_JOB: usize = 512;

/// Those of one job.
type Results<R> = SmallVec<[R; 1]>;

#[derive(Default)]
pub struct Engine {
    pub problems: Problems,
    /// The position of the problem that inputs are taken to be, in place of detecting it.
    pub chosen: Option<usize>,
    /// The program that solves, in place of the built-in solvers.
    pub outside: Option<Outside>,
    pub isa: Isa,
    pub pool: Pool,
    pub encoding: Option<&'static Encoding>,
    /// Whether inputs are hashed, so that saved runs can be matched by content.
    pub hashing: bool,
    pub progress: Progress,
}

/// The bytes of input read so far.
#[derive(Default)]
pub struct Progress {
    bytes: AtomicU64,
    /// Hears of bytes as they are read, or, for an outside program, once it has run on them.
    pub observer: Option<Box<dyn Fn(u64) + Send + Sync>>,
}

impl Progress {
    pub fn bytes(&self) -> u64 {
        self.bytes.load(Relaxed)
    }

    fn observe(&self, bytes: u64) {
        if let Some(observer) = &self.observer {
            observer(bytes);
        }
    }
}

/// A result that waits for its turn to be emitted.
pub trait Weigh {
    /// The bytes that it holds on the heap.
    fn weight(&self) -> usize;
}

impl Engine {
    /// Solves every test. `finish` sees each solution on a worker thread, and `emit` sees what
    /// it made of them in order. An error from either ends the run.
    pub fn solve<'i, R: Weigh + Send>(
        &self,
        inputs: &'i [Input],
        finish: impl Fn(Test<'i, '_>, Solution) -> io::Result<R> + Sync,
        emit: impl FnMut(Test<'i, '_>, R) -> io::Result<()> + Send,
    ) -> io::Result<()> {
        let rows_per_job = if self.outside.is_some() { 1 } else { ROWS_PER_JOB };
        let work = |job: &Job<'i>, results: &mut Results<R>| {
            let mut keep =
                |test, solution| finish(test, solution).map(|result| results.push(result));
            match (&job.part, &self.outside) {
                (Part::Rows(rows), None) => self.solve_rows(job.input, rows, keep),
                _ => job.tests().try_for_each(|test| keep(test, self.solve_one(test)?)),
            }
        };
        self.drive(inputs, rows_per_job, work, emit)
    }

    /// Passes what `work` makes of each test to `emit`, in order.
    pub fn each<'i, R: Weigh + Send>(
        &self,
        inputs: &'i [Input],
        work: impl Fn(Test<'i, '_>) -> io::Result<R> + Sync,
        emit: impl FnMut(Test<'i, '_>, R) -> io::Result<()> + Send,
    ) -> io::Result<()> {
        self.drive(
            inputs,
            ROWS_PER_JOB,
            |job, results| {
                job.tests().try_for_each(|test| work(test).map(|result| results.push(result)))
            },
            emit,
        )
    }

    pub fn solve_one(&self, test: Test) -> io::Result<Solution> {
        match &self.outside {
            Some(outside) => self.solve_outside(outside, test),
            None => self.solve_built_in(test, self.cases(test)),
        }
    }

    /// The problems that a judge-format text may be.
    pub fn candidates(&self) -> &[Kind] {
        let all = self.problems.all();
        self.chosen.map_or(all, |chosen| &all[chosen..=chosen])
    }

    fn drive<'i, R: Weigh + Send>(
        &self,
        inputs: &'i [Input],
        rows_per_job: usize,
        work: impl Fn(&Job<'i>, &mut Results<R>) -> io::Result<()> + Sync,
        mut emit: impl FnMut(Test<'i, '_>, R) -> io::Result<()> + Send,
    ) -> io::Result<()> {
        // After an error the jobs that are left are pointless, and each may take seconds.
        let failed = AtomicBool::new(false);
        let jobs = self.jobs(inputs, rows_per_job).take_while(|_| !failed.load(Relaxed));
        let work = |job: Job<'i>| {
            let mut results = Results::with_capacity(job.tests().len());
            let results = work(&job, &mut results)
                .map(|()| results)
                .inspect_err(|_| failed.store(true, Relaxed));
            let held: usize =
                results.iter().flatten().map(|result| size_of::<R>() + result.weight()).sum();
            let weight = held + job.weight();
            ((job, results), weight)
        };
        self.pool.in_order(jobs, work, |(job, results)| {
            job.tests().zip(results?).try_for_each(|(test, result)| emit(test, result))
        })
    }
}
