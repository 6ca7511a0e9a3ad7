//! Parallel work with results in order and memory in bounds.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::{iter, thread};

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// The bytes of results at which a round ends and is handed on.
const ROUND_WEIGHT: usize = 2 << 20;

/// Worker threads, started only when there is more than one job. A clone shares them.
#[derive(Clone, Default)]
pub struct Pool {
    threads: OnceLock<NonZeroUsize>,
    workers: Arc<OnceLock<Option<ThreadPool>>>,
}

impl Pool {
    /// A pool of `threads`, or of one per core.
    pub fn new(threads: Option<NonZeroUsize>) -> Self {
        Pool { threads: threads.map(OnceLock::from).unwrap_or_default(), ..Pool::default() }
    }

    pub fn threads(&self) -> usize {
        self.threads
            .get_or_init(|| thread::available_parallelism().unwrap_or(NonZeroUsize::MIN))
            .get()
    }

    /// The threads that have had work. Unlike [`Pool::threads`], it never asks the system.
    pub fn threads_used(&self) -> usize {
        self.workers.get().and_then(Option::as_ref).map_or(1, ThreadPool::current_num_threads)
    }

    /// `None` means that the caller does the work itself, as it can if no thread will start.
    fn workers(&self) -> Option<&ThreadPool> {
        let start = || ThreadPoolBuilder::new().num_threads(self.threads()).build().ok();
        self.workers.get_or_init(|| (self.threads() > 1).then(start).flatten()).as_ref()
    }

    /// Passes `work(job)` to `emit` for each job in order, until `emit` fails.
    ///
    /// `work` also tells the bytes that its result holds. Jobs are drawn in rounds of bounded
    /// weight, and one round is emitted while the next is worked on. `work` may call this
    /// again: idle threads then help with the inner jobs.
    pub fn in_order<J: Send, R: Send, E: Send>(
        &self,
        jobs: impl Iterator<Item = J> + Send,
        work: impl Fn(J) -> (R, usize) + Sync,
        mut emit: impl FnMut(R) -> Result<(), E> + Send,
    ) -> Result<(), E> {
        let mut jobs = jobs.fuse();
        let head = [jobs.next(), jobs.next()];
        let workers = head[1].as_ref().and_then(|_| self.workers());
        let mut jobs = head.into_iter().flatten().chain(jobs);
        let Some(workers) = workers else {
            return jobs.try_for_each(|job| emit(work(job).0));
        };
        workers.install(|| {
            let mut finished = Vec::new();
            loop {
                let weight = AtomicUsize::new(0);
                let (emitted, round) = rayon::join(
                    || {
                        let emitted = finished.into_iter().try_for_each(|(_, result)| emit(result));
                        emitted.inspect_err(|_| weight.store(ROUND_WEIGHT, Relaxed))
                    },
                    || round(&mut jobs, &work, &weight),
                );
                emitted?;
                if round.is_empty() {
                    return Ok(());
                }
                finished = round;
            }
        })
    }

    /// The result of the earliest job for which `work` has one.
    pub fn first<J: Send, R: Send>(
        &self,
        jobs: impl Iterator<Item = J> + Send,
        work: impl Fn(J) -> Option<R> + Sync,
    ) -> Option<R> {
        let found = AtomicBool::new(false);
        let jobs = jobs.take_while(|_| !found.load(Relaxed));
        let work =
            |job| (work(job).inspect(|_| found.store(true, Relaxed)), size_of::<Option<R>>());
        self.in_order(jobs, work, |result| result.map_or(Ok(()), Err)).err()
    }
}

fn round<J: Send, R: Send>(
    jobs: &mut (impl Iterator<Item = J> + Send),
    work: &(impl Fn(J) -> (R, usize) + Sync),
    weight: &AtomicUsize,
) -> Vec<(usize, R)> {
    let admitted = iter::from_fn(|| (weight.load(Relaxed) < ROUND_WEIGHT).then(|| jobs.next())?);
    let mut results: Vec<_> = (admitted.enumerate().par_bridge())
        .map(|(position, job)| {
            let (result, bytes) = work(job);
            weight.fetch_add(bytes, Relaxed);
            (position, result)
        })
        .collect();
    results.sort_by_key(|&(position, _)| position);
    results
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use super::*;

    fn pool(threads: usize) -> Pool {
        Pool::new(NonZeroUsize::new(threads))
    }

    #[test]
    fn results_keep_their_order_across_rounds() {
        for threads in [1, 2, 7] {
            let mut seen = Vec::new();
            let emit = |n| {
                seen.push(n);
                Ok::<_, ()>(())
            };
            pool(threads).in_order(0..5000, |n| (n * 2, ROUND_WEIGHT / 100), emit).unwrap();
            assert_eq!(seen, (0..5000).map(|n| n * 2).collect::<Vec<_>>());
        }
    }

    #[test]
    fn the_inner_jobs_of_a_single_job_run_side_by_side() {
        let (pool, together) = (pool(3), Barrier::new(3));
        let inner = |_| (together.wait().is_leader(), 0);
        let outer =
            |_| (pool.in_order(0..3, inner, |led| if led { Err("met") } else { Ok(()) }), 0);
        assert_eq!(pool.in_order(0..1, outer, |result| result), Err("met"));
    }

    #[test]
    fn first_finds_the_earliest_match_among_endless_jobs() {
        assert_eq!(
            pool(4).first(0.., |n: u64| (n > 100 && n.is_multiple_of(7)).then_some(n)),
            Some(105)
        );
    }
}
