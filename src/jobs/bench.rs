//! Timing every input again and again.
//!
//! Each round times every input once, so that a slow spell of the machine costs every input a
//! few samples, not one input all of them. A rival is timed straight before or after the solver,
//! in an order that flips from round to round and from input to input.

use std::hint::black_box;
use std::io;
use std::time::{Duration, Instant};

use crate::engine::{Arrival, Engine, Pace, Weigh, finished, whole_test};
use crate::judge::{AnswerSource, Attempt, Judge, Outcome, Ruling, Solver, Submission, Verdict};
use crate::package::{LoadedInput, Rules, Test};
use crate::problem::cases::Cases;
use crate::record::{Entry, Samples};
use crate::regression::{Timed, changed_answer, same_answer, typical_ns};
use crate::store::blob::Blob;
use crate::support::cancel::Cancelled;

/// Fewer rounds give no useful interval, so the time budget yields to this.
const FEWEST_ROUNDS: u32 = 10;
const MOST_ROUNDS: u32 = 300;
/// The least and the most time that a sample of a built-in solver is stretched to by repeating it.
const SAMPLE_TIME: [Duration; 2] = [Duration::from_micros(10), Duration::from_micros(500)];

pub struct Bench<'a> {
    pub engine: &'a Engine,
    pub solver: &'a Solver,
    pub judge: &'a Judge<'a>,
    pub rival: Option<&'a Submission>,
    pub runs: Option<u32>,
    pub budget: Duration,
    pub fail_fast: bool,
    /// Called with the share of the work that is done.
    pub progress: &'a (dyn Fn(f64) + Sync),
}

#[derive(Default)]
pub struct Measured {
    pub entries: Vec<Entry<'static>>,
    pub pace_ns: Vec<f64>,
}

/// One file or row, ready to be timed.
struct Loaded<'a> {
    timed: Timed,
    rules: &'a Rules,
    /// For a built-in solver.
    batches: Vec<Box<dyn Cases>>,
    /// For a program on either side.
    input: Option<LoadedInput>,
    /// What an output that differs from the first is judged against, where many can be right.
    answer: Option<Blob>,
    /// Set by a run that fails, which makes the times meaningless.
    has_failed: bool,
}

impl Weigh for Loaded<'_> {
    /// All of them are kept anyway.
    fn weight(&self) -> usize {
        0
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    New,
    Old,
}

impl<'a> Bench<'a> {
    pub fn measure(&self) -> io::Result<Measured> {
        let start = Instant::now();
        let mut inputs = self.load()?;
        let share = self.budget / 50 / inputs.len().max(1) as u32;
        let sample_time = share.clamp(SAMPLE_TIME[0], SAMPLE_TIME[1]);

        let (mut pace_ns, mut last_round) = (Vec::new(), Duration::ZERO);
        for round in 0..self.runs.unwrap_or(MOST_ROUNDS) {
            let began = Instant::now();
            let over_budget = self.runs.is_none() && began + last_round > start + self.budget;
            let is_over =
                (over_budget && round >= FEWEST_ROUNDS) || inputs.iter().all(|own| own.has_failed);
            if is_over || self.engine.context.cancellation.is_cancelled() {
                break;
            }
            pace_ns.push(pace());
            let total = inputs.len() as f64;
            let work = |(at, input): (usize, &mut Loaded)| {
                self.show_progress(start, f64::from(round) + at as f64 / total);
                let old_first = (round as usize + at).is_multiple_of(2);
                let sides = if old_first { [Side::Old, Side::New] } else { [Side::New, Side::Old] };
                (self.sample(input, sample_time, sides), 0)
            };
            let live = inputs.iter_mut().enumerate().filter(|(_, input)| !input.has_failed);
            finished(self.engine.context.pool.in_order(live, work, |done| done))?;
            last_round = began.elapsed();
        }
        let entry = |Loaded { mut timed, has_failed, .. }| {
            if has_failed || timed.samples.new_ns.is_empty() {
                timed.samples = Samples::default();
            } else {
                timed.samples.typical_ns = Some(typical_ns(&timed.samples.new_ns).round() as u64);
            }
            Entry::from(timed)
        };
        Ok(Measured { entries: inputs.into_iter().map(entry).collect(), pace_ns })
    }

    fn show_progress(&self, start: Instant, rounds_done: f64) {
        (self.progress)(match self.runs {
            Some(runs) => rounds_done / f64::from(runs),
            None => (start.elapsed().div_duration_f64(self.budget))
                .min(rounds_done / f64::from(FEWEST_ROUNDS))
                .max(rounds_done / f64::from(MOST_ROUNDS)),
        });
    }

    fn load(&self) -> io::Result<Vec<Loaded<'a>>> {
        let solvers = std::slice::from_ref(self.solver);
        let mut inputs = Vec::new();
        self.engine.solve(
            solvers,
            Pace::of(solvers, self.judge.checker.is_some() || self.rival.is_some()),
            |test, _, attempt| self.warm_up(test, &attempt),
            |_, _, arrival| {
                let Arrival::InTurn(input) = arrival else { return Ok(()) };
                let stops = self.fail_fast && !input.timed.judgement.verdict.passed();
                inputs.push(input);
                if stops { Err(Cancelled.into()) } else { Ok(()) }
            },
        )?;
        Ok(inputs)
    }

    /// Checks the first attempt at a test, and loads the test for timing.
    fn warm_up(&self, test: Test<'a, '_>, attempt: &Attempt) -> io::Result<Loaded<'a>> {
        let (subject, judgement) = whole_test(test, self.solver, attempt)?;
        let mut loaded = Loaded {
            has_failed: !judgement.verdict.passed(),
            timed: Timed {
                test: subject.owned(),
                judgement: judgement.owned(),
                samples: Samples::default(),
            },
            rules: test.rules,
            batches: Vec::new(),
            input: attempt.run().map(|run| run.input.clone()),
            answer: None,
        };
        if loaded.has_failed {
            return Ok(loaded);
        }
        let is_ruled = attempt.run().is_some_and(|run| run.ruling.is_some());
        let has_answer =
            is_ruled || test.answer().exists() || self.judge.answers == AnswerSource::BuiltInSolver;
        if has_answer && let Some(ruling) = self.judge.rule_on(test, attempt)? {
            loaded.timed.judgement.rule(ruling);
        }
        if self.judge.is_lenient(test.rules) {
            let stored = self.judge.first_answer(test, || self.judge.input_of(test, attempt))?;
            loaded.answer = stored.ok().or(attempt.output()?);
        }
        if attempt.run().is_none() {
            let reader = &self.engine.context.reader;
            let batches =
                reader.cases(test)?.map(|batch| batch.map_err(|invalid| test.place(invalid)));
            loaded.batches = batches.collect::<Result<_, _>>()?;
            if self.rival.is_some() {
                loaded.input = Some(reader.load_input(test)??);
            }
        }
        if let Some(rival) = self.rival {
            self.run_program(rival, &mut loaded, Side::Old)?;
        }
        Ok(loaded)
    }

    /// Keeps a time for both sides or for neither, so that they stay in pairs.
    fn sample(
        &self,
        input: &mut Loaded,
        sample_time: Duration,
        sides: [Side; 2],
    ) -> io::Result<()> {
        self.engine.context.cancellation.check()?;
        let (mut new, mut old) = (None, None);
        for side in sides {
            match (side, self.solver, self.rival) {
                (Side::Old, _, None) => {}
                (Side::Old, _, Some(rival)) => old = Some(self.run_program(rival, input, side)?),
                (Side::New, Solver::Program(program), _) => {
                    new = Some(self.run_program(program, input, side)?)
                }
                (Side::New, ..) => new = Some(self.time_built_in(input, sample_time)),
            }
        }
        input.timed.samples.new_ns.extend(new);
        input.timed.samples.old_ns.extend(old);
        Ok(())
    }

    fn time_built_in(&self, input: &Loaded, sample_time: Duration) -> f64 {
        let warm_up = input.timed.judgement.cost.nanos().map(|nanos| nanos as f64);
        let once = input.timed.samples.new_ns.first().copied().or(warm_up).unwrap_or(1e3);
        let repeats = (sample_time.as_nanos() as f64 / once.max(10.0)).ceil() as u32;
        let isa = self.engine.context.reader.isa;
        let total: Duration = input.batches.iter().map(|cases| cases.time(isa, repeats)).sum();
        (total.as_nanos() as f64 / f64::from(repeats) * 100.0).ceil().max(1.0) / 100.0
    }

    /// The wall time of one run. A failure, or another answer than the first, becomes the verdict.
    fn run_program(
        &self,
        program: &Submission,
        loaded: &mut Loaded,
        side: Side,
    ) -> io::Result<f64> {
        let input = loaded.input.clone().expect("it is loaded for any program");
        let run = program.run(&self.engine.context, loaded.rules, input.clone())?;
        let (nanos, output) = (run.usage.wall_ns.max(1) as f64, run.output.clone());
        let rejection = run.ruling.clone().filter(|ruling| !ruling.verdict.passed());
        let attempt =
            Attempt { problem: None, input_hash: input.hash, outcome: Outcome::Ran(Box::new(run)) };
        let (again, first) = (attempt.judgement()?, &mut loaded.timed.judgement);
        let whose = if side == Side::Old { "the old program: " } else { "" };
        let Some(output) = output else {
            loaded.has_failed = true;
            first.rule(Ruling::new(again.verdict, format!("{whose}{}", again.message)));
            return Ok(nanos);
        };
        if let Some(ruling) = rejection {
            first.rule(Ruling { message: format!("{whose}{}", ruling.message), ..ruling });
        }
        if !first.verdict.passed() || same_answer(first, &again) {
            return Ok(nanos);
        }
        if let Some(answer) = &loaded.answer {
            let ruling =
                self.judge.compare(loaded.rules, || Ok(input.bytes.clone()), &output, answer)?;
            if !ruling.verdict.passed() {
                first.rule(Ruling { message: format!("{whose}{}", ruling.message), ..ruling });
            }
        } else if side == Side::Old {
            first.rule(changed_answer(first, &again));
        } else {
            first.rule(Ruling::new(Verdict::WrongAnswer, "the answer differs from run to run"));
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
