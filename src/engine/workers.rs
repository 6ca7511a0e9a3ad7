//! Slots for slow jobs, where what to do next depends on what has come of the others.

use std::io;
use std::sync::{Mutex, mpsc};
use std::thread;

use crate::support::cancel::Cancellation;
use crate::support::lock;

pub type Job<'a, R> = Box<dyn FnOnce() -> io::Result<R> + Send + 'a>;

pub trait Schedule<'a> {
    type Result: Send;

    /// The job for a free slot. `None` if there is none until another has ended.
    fn next(&mut self) -> Option<Job<'a, Self::Result>>;

    fn record(&mut self, result: Self::Result) -> io::Result<()>;
}

/// Runs jobs until there is none left and none is running, or until the first error.
pub fn work_through<'a, S: Schedule<'a>>(
    schedule: &mut S,
    slots: usize,
    cancellation: &Cancellation,
) -> io::Result<()> {
    let (to_workers, jobs) = mpsc::channel::<Job<'a, S::Result>>();
    let (to_schedule, results) = mpsc::channel();
    let jobs = Mutex::new(jobs);
    thread::scope(|scope| {
        let (mut workers, mut running) = (0, 0);
        let to_workers = to_workers;
        loop {
            while running < slots
                && let Some(job) = schedule.next()
            {
                running += 1;
                if workers < running {
                    workers += 1;
                    let (jobs, to_schedule) = (&jobs, to_schedule.clone());
                    scope.spawn(move || {
                        let next = || lock(jobs).recv();
                        while let Ok(job) = next() {
                            let _ = to_schedule.send(job());
                        }
                    });
                }
                to_workers.send(job).expect("the workers outlast the schedule");
            }
            if running == 0 {
                return Ok(());
            }
            running -= 1;
            schedule.record(results.recv().expect("a job is running")?)?;
            cancellation.check()?;
        }
    })
}
