//! Parallel work with results in order and memory in bounds.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};
use std::{iter, thread};

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::lock;

/// The bytes of results that may wait for their turn.
const MOST_WAITING: usize = 4 << 20;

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
    /// `work` also tells the bytes that its result holds, and no job starts while too many bytes
    /// wait for their turn. `work` may call this again: idle threads then help with the inner jobs.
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
        let (mut jobs, queue) = (jobs.enumerate(), Queue::new(emit));
        workers.install(|| {
            // A thread that finds the queue full leaves the loop, and so is free to help elsewhere.
            let mut has_more = true;
            while has_more {
                let admitted = iter::from_fn(|| {
                    let job = (!queue.is_full()).then(|| jobs.next())?;
                    has_more = job.is_some();
                    job
                });
                admitted.par_bridge().try_for_each(|(position, job)| {
                    let (result, weight) = work(job);
                    queue.hand_in(position, result, weight)
                })?;
            }
            Ok(())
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

/// Puts results back in order. Whoever hands in the next one emits it, which is much faster than
/// passing it to another core.
struct Queue<R, F> {
    state: Mutex<QueueState<R, F>>,
    /// The bytes that the waiting results hold.
    weight: AtomicUsize,
}

struct QueueState<R, F> {
    next_position: usize,
    /// Each result and its weight, by position.
    waiting: BTreeMap<usize, (R, usize)>,
    /// `None` while a thread is emitting, and after a failure.
    emit: Option<F>,
}

impl<R, E, F: FnMut(R) -> Result<(), E>> Queue<R, F> {
    fn new(emit: F) -> Self {
        let state = QueueState { next_position: 0, waiting: BTreeMap::new(), emit: Some(emit) };
        Queue { state: Mutex::new(state), weight: AtomicUsize::new(0) }
    }

    fn is_full(&self) -> bool {
        self.weight.load(Relaxed) >= MOST_WAITING
    }

    /// Emits every result whose turn has come, unless another thread is doing so.
    fn hand_in(&self, position: usize, result: R, weight: usize) -> Result<(), E> {
        self.weight.fetch_add(weight, Relaxed);
        let mut state = lock(&self.state);
        state.waiting.insert(position, (result, weight));
        let Some(mut emit) = state.emit.take() else { return Ok(()) };
        loop {
            let position = state.next_position;
            let Some((result, weight)) = state.waiting.remove(&position) else { break };
            state.next_position += 1;
            drop(state);
            emit(result)?;
            self.weight.fetch_sub(weight, Relaxed);
            state = lock(&self.state);
        }
        state.emit = Some(emit);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use super::*;

    fn pool(threads: usize) -> Pool {
        Pool::new(NonZeroUsize::new(threads))
    }

    #[test]
    fn results_keep_their_order() {
        for threads in [1, 2, 7] {
            let mut seen = Vec::new();
            let emit = |n| {
                seen.push(n);
                Ok::<_, ()>(())
            };
            pool(threads).in_order(0..5000, |n| (n * 2, MOST_WAITING / 3), emit).unwrap();
            assert_eq!(seen, (0..5000).map(|n| n * 2).collect::<Vec<_>>());
        }
    }

    #[test]
    fn a_slow_job_holds_back_only_so_many_others() {
        let started = AtomicUsize::new(0);
        let work = |n: usize| {
            started.fetch_add(1, Relaxed);
            while n == 0 && started.load(Relaxed) < 10 {
                thread::yield_now();
            }
            (n, MOST_WAITING / 10)
        };
        let emit = |n| if started.load(Relaxed) <= n + 13 { Ok(()) } else { Err(n) };
        assert_eq!(pool(2).in_order(0..2000, work, emit), Ok(()));
    }

    #[test]
    fn nothing_is_emitted_after_a_failure() {
        let mut seen = Vec::new();
        let emit = |n| {
            seen.push(n);
            if n == 100 { Err("enough") } else { Ok(()) }
        };
        assert_eq!(pool(4).in_order(0.., |n: u64| (n, 1), emit), Err("enough"));
        assert!(seen.into_iter().eq(0..=100));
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
