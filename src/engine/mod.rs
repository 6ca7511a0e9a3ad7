//! Tests and solvers in; results out, in the order of the tests.
//!
//! Built-in solvers take microseconds, so their tests go through rayon in large groups. A large
//! file spreads its own batches of cases over the same threads, so one file of a million cases
//! fills the cores as a million files do. Programs get a slot each, and results leave one by one.

mod entries;
mod lineup;
mod prepare;
mod programs;
pub mod workers;

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use smallvec::SmallVec;

pub use self::entries::{by_case, each_case, whole_test, with_solved_row};
pub use self::lineup::{
    JuryCommand, Lineup, Request, build_all, dialogue_with, interactor_for, jury_of,
};
pub use self::prepare::in_slots;
use crate::judge::{Attempt, Context, Solver};
use crate::package::{Package, Test, Tests};
use crate::store::scratch::ScratchError;
use crate::support::cancel::Cancelled;
pub use crate::support::slots::Arrival;

/// Tests that cost microseconds each are handed out by the hundred.
const TESTS_PER_JOB: usize = 512;

/// A result that waits for its turn to be emitted.
pub trait Weigh {
    /// The bytes that it holds on the heap.
    fn weight(&self) -> usize;
}

impl Weigh for Attempt {
    #[inline]
    fn weight(&self) -> usize {
        Attempt::weight(self)
    }
}

/// What the work on one test costs, which decides how it is handed out.
#[derive(Clone, Copy, PartialEq)]
pub enum Workload {
    InProcess,
    /// It starts a solution or a checker.
    Processes,
}

impl Workload {
    pub fn of(solvers: &[Solver], has_checker: bool) -> Workload {
        if matches!(solvers, [Solver::BuiltIn]) && !has_checker {
            Workload::InProcess
        } else {
            Workload::Processes
        }
    }
}

pub struct Engine {
    pub context: Arc<Context>,
    pub package: Package,
    /// Counts each test once for each solver. Another thread may watch it to show progress.
    pub tests_done: Arc<AtomicU64>,
}

impl Engine {
    pub fn new(context: Arc<Context>, package: Package) -> Engine {
        Engine { context, package, tests_done: Arc::default() }
    }

    /// Whether a built-in solver takes one of the first few files.
    pub fn has_built_in_problem(&self) -> io::Result<bool> {
        for position in 0..self.package.files.inputs.len().min(5) {
            let attempt = Solver::BuiltIn.solve(&self.context, self.package.file_test(position))?;
            if attempt.output()?.is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Has each solver attempt each test. `finish` sees each attempt on a worker thread, and `emit`
    /// sees what it made of them. An error from either ends the run.
    ///
    /// A run that is cancelled emits all that had finished, and ends without an error.
    pub fn solve<'e, R: Weigh + Send>(
        &'e self,
        solvers: &[Solver],
        workload: Workload,
        finish: impl Fn(Test<'e, '_>, &Solver, Attempt) -> io::Result<R> + Sync,
        mut emit: impl FnMut(Test<'e, '_>, &Solver, Arrival<R>) -> io::Result<()> + Send,
    ) -> io::Result<()> {
        let (Workload::InProcess, [solver]) = (workload, solvers) else {
            return self.unless_cancelled(self.solve_in_slots(solvers, finish, emit));
        };
        self.in_pool(
            |tests, results| {
                solver.solve_all(
                    &self.context,
                    tests,
                    #[inline(always)]
                    |test, attempt| {
                        results.push(finish(test, solver, attempt)?);
                        Ok(())
                    },
                )
            },
            |test, result| emit(test, solver, Arrival::InTurn(result)),
        )
    }

    /// Passes what `work` makes of each test to `emit`, in order. No solver is involved.
    pub fn each<'e, R: Weigh + Send>(
        &'e self,
        work: impl Fn(Test<'e, '_>) -> io::Result<R> + Sync,
        emit: impl FnMut(Test<'e, '_>, R) -> io::Result<()> + Send,
    ) -> io::Result<()> {
        let work_on_all = |tests: &Tests<'e>, results: &mut SmallVec<[R; 1]>| {
            for test in tests.iter() {
                results.push(work(test)?);
            }
            Ok(())
        };
        self.in_pool(work_on_all, emit)
    }

    fn in_pool<'e, R: Weigh + Send>(
        &'e self,
        work: impl Fn(&Tests<'e>, &mut SmallVec<[R; 1]>) -> io::Result<()> + Sync,
        mut emit: impl FnMut(Test<'e, '_>, R) -> io::Result<()> + Send,
    ) -> io::Result<()> {
        let failed = AtomicBool::new(false);
        let jobs = self.tests_until(&failed, TESTS_PER_JOB);
        let work = |tests: Tests<'e>| {
            let mut results = SmallVec::with_capacity(tests.iter().len());
            let results = work(&tests, &mut results).map(|()| results);
            if results.is_err() {
                failed.store(true, Relaxed);
            }
            let held: usize =
                results.iter().flatten().map(|own| size_of::<R>() + own.weight()).sum();
            let weight = held + tests.weight();
            ((tests, results), weight)
        };
        let mut done = 0;
        let emitted = self.context.pool.in_order(jobs, work, |(tests, results)| {
            let Some(results) = none_if_cancelled(results)? else { return Ok(()) };
            done += results.len() as u64;
            self.tests_done.store(done, Relaxed);
            for (test, result) in tests.iter().zip(results) {
                emit(test, result)?;
            }
            Ok(())
        });
        self.unless_cancelled(emitted)
    }

    /// After an error the tests that are left are pointless, and each may take seconds.
    fn tests_until<'a, 'e: 'a>(
        &'e self,
        failed: &'a AtomicBool,
        most: usize,
    ) -> impl Iterator<Item = Tests<'e>> + Send + 'a {
        let goes_on =
            |_: &Tests| !failed.load(Relaxed) && !self.context.cancellation.is_cancelled();
        self.package.tests(&self.context.reader, most).take_while(goes_on)
    }

    /// A listener that has heard enough cancels the run, which is no error.
    fn unless_cancelled(&self, result: io::Result<()>) -> io::Result<()> {
        if none_if_cancelled(result)?.is_none() {
            self.context.cancellation.cancel();
        }
        Ok(())
    }
}

#[inline]
pub fn none_if_cancelled<R>(result: io::Result<R>) -> io::Result<Option<R>> {
    match result {
        Err(error) if Cancelled::caused(&error) => Ok(None),
        result => result.map(Some),
    }
}

/// Whether other packages and other solutions can still be done after `error`.
pub fn is_recoverable(error: &io::Error) -> bool {
    !Cancelled::caused(error) && !ScratchError::caused(error)
}
