//! Handing out work that starts processes: one test and one solver to each slot.

use std::collections::HashMap;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::{Arrival, Engine, Weigh, none_if_cancelled};
use crate::judge::{Attempt, Solver};
use crate::package::{Test, Tests};
use crate::support::slots;

struct Job<'e> {
    /// Just one test, which the jobs of all the solvers share.
    tests: Arc<Tests<'e>>,
    solver: usize,
}

impl<'e> Job<'e> {
    fn test(&self) -> Test<'e, '_> {
        self.tests.iter().next().expect("a job has a test")
    }
}

/// A file with several names is run once, under its first, and judged under each.
struct Results<R> {
    /// `None` for any name but the first.
    own: Option<R>,
    /// By the position of the name.
    for_later_names: Vec<(usize, R)>,
}

impl Engine {
    pub(super) fn solve_in_slots<'e, R: Weigh + Send>(
        &'e self,
        solvers: &[Solver],
        finish: impl Fn(Test<'e, '_>, &Solver, Attempt) -> io::Result<R> + Sync,
        mut emit: impl FnMut(Test<'e, '_>, &Solver, Arrival<R>) -> io::Result<()>,
    ) -> io::Result<()> {
        // An interactor also sees the answer, which may differ from name to name.
        let has_dialogue =
            solvers.iter().any(|own| matches!(own, Solver::Program(own) if own.dialogue.is_some()));
        let same_files = if has_dialogue { Vec::new() } else { self.package.same_runs() };
        let names: HashMap<usize, &[usize]> = (same_files.iter())
            .filter(|names| names.iter().all(|&at| !self.package.files.inputs[at].is_table()))
            .flat_map(|names| names.iter().map(move |&at| (at, &names[..])))
            .collect();
        let run = |job: &Job<'e>| {
            let mut results = Results { own: None, for_later_names: Vec::new() };
            let (position, solver) = (job.tests.position, &solvers[job.solver]);
            let names = names.get(&position).copied().unwrap_or(std::slice::from_ref(&position));
            if names[0] == position {
                let attempt = solver.solve(&self.context, job.test())?;
                for &later in &names[1..] {
                    let result = finish(self.package.file_test(later), solver, attempt.clone())?;
                    results.for_later_names.push((later, result));
                }
                results.own = Some(finish(job.test(), solver, attempt)?);
                self.tests_done.fetch_add(names.len() as u64, Relaxed);
            }
            Ok(results)
        };

        let failed = AtomicBool::new(false);
        let jobs = self.tests_until(&failed, 1).map(Arc::new).flat_map(|tests| {
            (0..solvers.len()).map(move |solver| Job { tests: tests.clone(), solver })
        });
        let work = |job: Job<'e>| {
            let results: io::Result<Results<R>> = run(&job);
            failed.fetch_or(results.is_err(), Relaxed);
            let held =
                results.iter().flat_map(|results| &results.own).map(R::weight).sum::<usize>();
            let weight = held + job.tests.weight();
            ((job, results), weight)
        };
        let mut for_later_names = HashMap::new();
        let mut hand_on = |arrival: Arrival<(Job<'e>, io::Result<Results<R>>)>| match arrival {
            Arrival::Early((job, Ok(Results { own: Some(result), .. }))) => {
                emit(job.test(), &solvers[job.solver], Arrival::Early(result))
            }
            Arrival::Early(_) => Ok(()),
            Arrival::InTurn((job, results)) => {
                let Some(results) = none_if_cancelled(results)? else { return Ok(()) };
                for (position, result) in results.for_later_names {
                    for_later_names.insert((position, job.solver), result);
                }
                match results
                    .own
                    .or_else(|| for_later_names.remove(&(job.tests.position, job.solver)))
                {
                    Some(result) => emit(job.test(), &solvers[job.solver], Arrival::InTurn(result)),
                    None => Ok(()),
                }
            }
        };
        slots::in_order(self.context.pool.threads(), jobs, work, |arrival| {
            // The programs that are still running would otherwise be waited for.
            hand_on(arrival).inspect_err(|_| self.context.cancellation.cancel())
        })
    }
}
