//! Slots for slow jobs, where what to do next depends on what has come of the others.

use std::io;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Condvar, Mutex, PoisonError};
use std::thread;

use crate::support::cancel::Cancellation;
use crate::support::lock;

pub type Job<'a, R> = Box<dyn FnOnce() -> io::Result<R> + Send + 'a>;

pub trait Schedule<'a>: Send {
    type Result;

    /// The job for a free slot. `None` if there is none until another has ended.
    fn next(&mut self) -> Option<Job<'a, Self::Result>>;

    fn record(&mut self, result: Self::Result) -> io::Result<()>;
}

struct Shared<'s, S> {
    schedule: &'s mut S,
    running: usize,
    waiting: usize,
    outcome: io::Result<()>,
}

/// Runs jobs until there is none left and none is running, or until the first error.
///
/// Each slot consults the schedule itself. Passing a job between threads takes longer than one
/// that the cache answers.
pub fn work_through<'a, S: Schedule<'a>>(
    schedule: &mut S,
    slots: usize,
    cancellation: &Cancellation,
) -> io::Result<()> {
    let shared = Mutex::new(Shared { schedule, running: 0, waiting: 0, outcome: Ok(()) });
    let changed = Condvar::new();
    let work = || {
        let _wake_others = OnDrop(|| changed.notify_all());
        let mut state = lock(&shared);
        while state.outcome.is_ok() {
            let Some(job) = state.schedule.next() else {
                if state.running == 0 {
                    return;
                }
                state.waiting += 1;
                state = changed.wait(state).unwrap_or_else(PoisonError::into_inner);
                state.waiting -= 1;
                continue;
            };
            state.running += 1;
            if state.waiting > 0 {
                changed.notify_one();
            }
            drop(state);
            // A job that panics must not leave the others waiting for it.
            let result = panic::catch_unwind(AssertUnwindSafe(job));
            state = lock(&shared);
            state.running -= 1;
            let result = result.unwrap_or_else(|payload| panic::resume_unwind(payload));
            if state.outcome.is_ok() {
                let recorded = result.and_then(|result| state.schedule.record(result));
                state.outcome = recorded.and_then(|()| Ok(cancellation.check()?));
            }
        }
    };
    thread::scope(|scope| {
        (1..slots).for_each(|_| _ = scope.spawn(work));
        work();
    });
    shared.into_inner().unwrap_or_else(PoisonError::into_inner).outcome
}

struct OnDrop<F: Fn()>(F);

impl<F: Fn()> Drop for OnDrop<F> {
    fn drop(&mut self) {
        (self.0)();
    }
}
