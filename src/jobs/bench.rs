//! Timing every input again and again.
//!
//! Each round times every input once, so that a slow spell of the machine costs every input a
//! few samples, not one input all of them. A rival is timed straight before or after the solver,
//! in an order that flips from round to round and from input to input.

use std::hint::black_box;
use std::io;
use std::time::{Duration, Instant};

use super::check::Judge;
use crate::engine::{Engine, Outcome, Outside, Solution, Test, Weigh};
use crate::package::Input;
use crate::problem::cases::Cases;
use crate::record::Record;
use crate::regression::{flag_changed_answer, same_answer, typical_ns};
use crate::store::spool::Spool;

/// Fewer rounds give no useful interval, so the time budget yields to this.
const FEWEST_ROUNDS: u32 = 10;
const MOST_ROUNDS: u32 = 300;
/// The least and the most time that a sample of a built-in solver is stretched to by repeating it.
const SAMPLE_TIME: [Duration; 2] = [Duration::from_micros(10), Duration::from_micros(500)];

pub struct Bench<'a> {
    pub engine: &'a Engine,
    pub judge: &'a Judge,
    pub rival: Option<&'a Outside>,
    pub runs: Option<u32>,
    pub budget: Duration,
    /// Called with the share of the work that is done.
    pub progress: &'a (dyn Fn(f64) + Sync),
}

pub struct Measured {
    pub records: Vec<Record<'static>>,
    pub pace_ns: Vec<f64>,
    /// Of the inputs, each counted once.
    pub bytes: u64,
}

/// One file or row, loaded.
struct Subject {
    record: Record<'static>,
    /// For a built-in solver.
    batches: Vec<Box<dyn Cases>>,
    /// For an outside program on either side.
    text: Spool,
    /// Cleared by a run that fails, which makes its time meaningless.
    timed: bool,
}

impl Weigh for Subject {
    /// Every subject is kept anyway.
    fn weight(&self) -> usize {
        0
    }
}

impl Bench<'_> {
    pub fn measure(&self, inputs: &[Input]) -> io::Result<Measured> {
        let start = Instant::now();
        let mut subjects = Vec::new();
        self.engine.solve(
            inputs,
            |test, solution| self.warm_up(test, &solution),
            |_, subject| {
                subjects.push(subject);
                Ok(())
            },
        )?;
        let bytes = inputs.iter().filter_map(|input| input.source.size()).sum();
        let share = self.budget / 50 / subjects.len().max(1) as u32;
        let sample_time = share.clamp(SAMPLE_TIME[0], SAMPLE_TIME[1]);

        let (mut pace_ns, mut last_round) = (Vec::new(), Duration::ZERO);
        for round in 0..self.runs.unwrap_or(MOST_ROUNDS) {
            let began = Instant::now();
            let over_budget = self.runs.is_none() && began + last_round > start + self.budget;
            if (over_budget && round >= FEWEST_ROUNDS)
                || !subjects.iter().any(|subject| subject.timed)
            {
                break;
            }
            pace_ns.push(pace());
            let total = subjects.len() as f64;
            let work = |(at, subject): (usize, &mut Subject)| {
                let done = f64::from(round) + at as f64 / total;
                (self.progress)(match self.runs {
                    Some(runs) => done / f64::from(runs),
                    None => start
                        .elapsed()
                        .div_duration_f64(self.budget)
                        .min(done / f64::from(FEWEST_ROUNDS))
                        .max(done / f64::from(MOST_ROUNDS)),
                });
                (self.sample(subject, sample_time, (round as usize + at).is_multiple_of(2)), 0)
            };
            self.engine.pool.in_order(
                subjects.iter_mut().enumerate().filter(|(_, subject)| subject.timed),
                work,
                |done| done,
            )?;
            last_round = began.elapsed();
        }
        let finish = |Subject { mut record, timed, .. }| {
            if timed {
                record.time_ns = Some(typical_ns(&record.samples_ns).round() as u64);
            } else {
                (record.samples_ns, record.old_samples_ns) = Default::default();
            }
            record
        };
        Ok(Measured { records: subjects.into_iter().map(finish).collect(), pace_ns, bytes })
    }

    /// Checks the first solution of a test, and loads the test for timing.
    fn warm_up(&self, test: Test, solution: &Solution) -> io::Result<Subject> {
        let record = solution.record(test)?.owned();
        let mut subject = Subject {
            record,
            batches: Vec::new(),
            text: Spool::default(),
            timed: solution.succeeded(),
        };
        if !subject.timed {
            return Ok(subject);
        }
        if !test.lacks_expected() || self.judge.reference {
            self.judge.rule_on(self.engine, test, solution)?.apply(&mut subject.record);
        }
        let changed = |_| {
            io::Error::other(format!("{} cannot be read a second time", test.input.source.name()))
        };
        if let Outcome::Ran(run) = &solution.outcome {
            subject.text = Spool::filled_from(run.input.reader()?)?;
        } else {
            let batches = self
                .engine
                .cases(test)
                .map_err(changed)?
                .map(|batch| batch.map_err(|invalid| test.place(invalid)));
            subject.batches = batches.collect::<Result<_, _>>().map_err(changed)?;
            if self.rival.is_some() {
                subject.text = self.engine.spooled_text(test)?.map_err(changed)?.0;
            }
        }
        if let Some(rival) = self.rival {
            self.run_program(rival, &mut subject, true)?;
        }
        Ok(subject)
    }

    fn sample(
        &self,
        subject: &mut Subject,
        sample_time: Duration,
        rival_first: bool,
    ) -> io::Result<()> {
        for is_rival in [rival_first, !rival_first] {
            match (is_rival, self.rival, &self.engine.outside) {
                (true, None, _) => {}
                (true, Some(rival), _) => {
                    let nanos = self.run_program(rival, subject, true)?;
                    subject.record.old_samples_ns.push(nanos);
                }
                (false, _, Some(program)) => {
                    let nanos = self.run_program(program, subject, false)?;
                    subject.record.samples_ns.push(nanos);
                }
                (false, _, None) => {
                    let record = &mut subject.record;
                    let once = record
                        .samples_ns
                        .first()
                        .copied()
                        .or(record.time_ns.map(|nanos| nanos as f64))
                        .unwrap_or(1e3);
                    let repeats = (sample_time.as_nanos() as f64 / once.max(10.0)).ceil() as u32;
                    let total: Duration = subject
                        .batches
                        .iter()
                        .map(|cases| cases.time(self.engine.isa, repeats))
                        .sum();
                    record.samples_ns.push(
                        (total.as_nanos() as f64 / f64::from(repeats) * 100.0).ceil().max(1.0)
                            / 100.0,
                    );
                }
            }
        }
        Ok(())
    }

    /// The wall time of one run. A failure or another answer than the first goes into the record.
    fn run_program(
        &self,
        program: &Outside,
        subject: &mut Subject,
        is_rival: bool,
    ) -> io::Result<f64> {
        let run = program
            .run(Spool::filled_from(subject.text.reader()?)?, self.engine.pool.threads() > 1)?;
        let (nanos, record) = (run.usage.wall_ns.max(1) as f64, &mut subject.record);
        let solution = Solution {
            problem: None,
            hash: record.input_hash,
            outcome: Outcome::Ran(Box::new(run)),
        };
        let mut again = Record::default();
        solution.describe(&mut again)?;
        if !again.verdict.passed() {
            let side = if is_rival { "the old program: " } else { "" };
            (record.verdict, record.message, subject.timed) =
                (again.verdict, format!("{side}{}", again.message).into(), false);
        } else if record.verdict.passed() && !same_answer(record, &again) {
            flag_changed_answer(record, &again);
            if !is_rival {
                record.message = "the answer differs from run to run".into();
            }
        }
        Ok(nanos)
    }
}

/// The time of a fixed loop of arithmetic and cached loads, at the best of a few tries.
fn pace() -> f64 {
    let once = |_| {
        let (start, mut table, mut states) = (Instant::now(), [1_u64; 1024], [1_u64, 2, 3, 4]);
        for _ in 0..40_000 {
            for state in &mut states {
                let slot = &mut table[(*state >> 54) as usize];
                *state = state.wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(1);
                *slot = black_box(*slot ^ *state);
            }
        }
        black_box(table);
        start.elapsed()
    };
    (0..3).map(once).min().unwrap_or_default().as_nanos().max(1) as f64
}
