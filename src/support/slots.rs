//! Runs a few slow jobs at a time, and emits each result as soon as all earlier ones are out.
//!
//! [`Pool`](super::pool::Pool) is for jobs of microseconds, and emits their results in large rounds.

use std::collections::BTreeMap;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Condvar, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use super::lock;

/// No job starts while the results that wait for their turn hold this many bytes.
const MOST_WAITING: usize = 64 << 20;
/// How long a result waits behind a slower job before it is shown ahead of its turn.
const EARLY_AFTER: Duration = Duration::from_millis(200);

pub enum Arrival<'r, R> {
    /// A result that is held up by an earlier job. It comes again in its turn.
    Early(&'r R),
    InTurn(R),
}

impl<R> Arrival<'_, R> {
    #[inline]
    pub fn result(&self) -> &R {
        match self {
            Arrival::Early(result) => result,
            Arrival::InTurn(result) => result,
        }
    }
}

struct Waiting<R> {
    result: R,
    weight: usize,
    /// `None` once it has been shown early.
    since: Option<Instant>,
}

/// Keeps workers from taking another job while too many results wait, or after the run has ended.
#[derive(Default)]
struct Backlog {
    /// The bytes of results that wait, or `None` once no more are wanted.
    waiting: Mutex<Option<usize>>,
    changed: Condvar,
}

impl Backlog {
    /// Blocks until there is room for another result. `false` if no more are wanted.
    fn wait_for_room(&self) -> bool {
        let is_full = |waiting: &mut Option<usize>| *waiting > Some(MOST_WAITING);
        self.changed.wait_while(lock(&self.waiting), is_full).is_ok_and(|open| open.is_some())
    }

    fn update(&self, change: impl FnOnce(usize) -> Option<usize>) {
        let mut waiting = lock(&self.waiting);
        // Workers block only while it is full, and a notification costs a system call even if none does.
        let was_full = *waiting > Some(MOST_WAITING);
        *waiting = waiting.and_then(change);
        if was_full {
            self.changed.notify_all();
        }
    }
}

/// Runs `work` on up to `slots` jobs at once, and passes the results to `emit` until it fails.
/// `work` returns its result, and the bytes that this holds on the heap.
pub fn in_order<J, R: Send, E>(
    slots: usize,
    jobs: impl Iterator<Item = J> + Send,
    work: impl Fn(J) -> (R, usize) + Sync,
    mut emit: impl FnMut(Arrival<R>) -> Result<(), E>,
) -> Result<(), E> {
    let jobs = Mutex::new(jobs.fuse().enumerate());
    let backlog = Backlog { waiting: Mutex::new(Some(0)), ..Backlog::default() };
    let (sender, finished) = mpsc::channel();
    thread::scope(|scope| {
        for _ in 0..slots {
            let (sender, jobs, backlog, work) = (sender.clone(), &jobs, &backlog, &work);
            scope.spawn(move || {
                while backlog.wait_for_room() {
                    let Some((position, job)) = lock(jobs).next() else { break };
                    let (result, bytes) = work(job);
                    let weight = bytes + size_of::<R>();
                    backlog.update(|waiting| Some(waiting + weight));
                    let since = Some(Instant::now());
                    let _ = sender.send((position, Waiting { result, weight, since }));
                }
            });
        }
        drop(sender);
        let emitted = emit_in_order(&finished, &backlog, &mut emit);
        backlog.update(|_| None);
        emitted
    })
}

fn emit_in_order<R, E>(
    finished: &mpsc::Receiver<(usize, Waiting<R>)>,
    backlog: &Backlog,
    emit: &mut impl FnMut(Arrival<R>) -> Result<(), E>,
) -> Result<(), E> {
    let (mut waiting, mut turn, mut last_scan) = (BTreeMap::new(), 0, Instant::now());
    loop {
        match finished.recv_timeout(EARLY_AFTER / 2) {
            Ok((position, arrived)) => _ = waiting.insert(position, arrived),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return Ok(()),
        }
        while let Some(Waiting { result, weight, .. }) = waiting.remove(&turn) {
            emit(Arrival::InTurn(result))?;
            backlog.update(|waiting| Some(waiting - weight));
            turn += 1;
        }
        if last_scan.elapsed() >= EARLY_AFTER / 2 {
            last_scan = Instant::now();
            for held in waiting.values_mut() {
                if held.since.take_if(|since| since.elapsed() >= EARLY_AFTER).is_some() {
                    emit(Arrival::Early(&held.result))?;
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_keep_their_order_even_when_few_may_wait() {
        for slots in [1, 2, 7] {
            let mut seen = Vec::new();
            let emit = |arrival: Arrival<u32>| {
                if let Arrival::InTurn(number) = arrival {
                    seen.push(number);
                }
                Ok::<_, ()>(())
            };
            in_order(slots, 0..500, |number| (number, MOST_WAITING / 3), emit).unwrap();
            assert_eq!(seen, Vec::from_iter(0..500));
        }
    }

    #[test]
    fn a_result_behind_a_slow_job_is_shown_early_and_then_in_its_turn() {
        let (release, released) = mpsc::channel();
        let released = Mutex::new(released);
        let work = |job| {
            if job == "slow" {
                lock(&released).recv().unwrap()
            }
            (job, 0)
        };
        let mut seen = Vec::new();
        let emit = |arrival: Arrival<&str>| {
            match arrival {
                Arrival::Early(job) => seen.push(format!("early {job}")),
                Arrival::InTurn(job) => seen.push(job.to_owned()),
            }
            release.send(())
        };
        in_order(2, ["slow", "quick"].into_iter(), work, emit).unwrap();
        assert_eq!(seen, ["early quick", "slow", "quick"]);
    }

    #[test]
    fn an_error_ends_endless_jobs() {
        assert_eq!(in_order(3, 0.., |number: u64| (number, 0), |_| Err("enough")), Err("enough"));
    }
}
