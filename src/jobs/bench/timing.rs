//! Timing every input again and again.
//!
//! Each round times every input once, so that a slow spell of the machine costs every input a
//! few samples, not one input all of them. A rival is timed straight before or after the solver,
//! in an order that flips from round to round and from input to input.

use std::hint::black_box;
use std::io;
use std::time::{Duration, Instant};

use super::Bench;
use super::input::{Loaded, Side};
use crate::engine::none_if_cancelled;
use crate::regression::{Stopping, Timed};

/// Fewer rounds give no useful interval, so the time budget yields to this.
const FEWEST_ROUNDS: u32 = 10;
const MOST_ROUNDS: u32 = 300;
/// Side by side there is no drift to set a floor, so more rounds go on telling more.
const MOST_PAIRED_ROUNDS: u32 = 3000;
/// Past the budget, for an input that would otherwise fail the run on too little evidence.
const MOST_EXTRA_ROUNDS: u32 = 100;
/// The least and the most time that a sample of a built-in solver is stretched to by repeating it.
const SAMPLE_TIME: [Duration; 2] = [Duration::from_micros(10), Duration::from_micros(500)];

#[derive(Clone, Copy)]
pub struct Timer<'a> {
    pub budget: Duration,
    /// `None` if there is no verdict to wait for.
    pub stopping: Option<Stopping<'a>>,
}

impl Timer<'_> {
    /// For each of so many `parts` that are timed in turn. They share the budget and the risk.
    pub(super) fn shared_among(mut self, parts: usize) -> Self {
        self.budget /= parts as u32;
        if let Some(stopping) = &mut self.stopping {
            stopping.packages *= parts;
        }
        self
    }

    /// Adds samples to `inputs`, and gives the machine's pace in each round.
    pub(super) fn time(
        &self,
        bench: &Bench,
        mut inputs: Vec<&mut Loaded>,
        start: Instant,
    ) -> io::Result<Vec<f64>> {
        let context = &bench.engine.context;
        let share = self.budget / 50 / inputs.len().max(1) as u32;
        let sample_time = share.clamp(SAMPLE_TIME[0], SAMPLE_TIME[1]);
        let is_paired = inputs.iter().any(|input| input.rival.is_some());
        let most_rounds = if is_paired { MOST_PAIRED_ROUNDS } else { MOST_ROUNDS };
        let stopping = self.stopping.filter(|_| bench.runs.is_none());

        let (mut pace_ns, mut last_round) = (Vec::new(), Duration::ZERO);
        let (mut needed, mut budget_ended) = (vec![true; inputs.len()], None);
        for round in 0..bench.runs.unwrap_or(most_rounds) {
            let began = Instant::now();
            let over_budget = bench.runs.is_none() && began + last_round > start + self.budget;
            if over_budget && round >= FEWEST_ROUNDS {
                budget_ended.get_or_insert(round);
            }
            match (stopping, budget_ended.map(|ended| round - ended)) {
                (Some(stopping), None) if stopping.looks_after(round, began - start) => {
                    let busy = busy_share(&inputs);
                    narrow(&mut needed, &inputs, |timed| {
                        stopping.needs_more(timed, &pace_ns, busy)
                    })?;
                }
                (None, Some(_)) | (_, Some(MOST_EXTRA_ROUNDS..)) => break,
                (Some(stopping), Some(extra)) if extra.is_multiple_of(FEWEST_ROUNDS) => {
                    narrow(&mut needed, &inputs, |timed| {
                        stopping.is_gravely_in_doubt(timed, &pace_ns)
                    })?;
                }
                _ => {}
            }
            let live: Vec<_> = (inputs.iter_mut().enumerate())
                .filter(|(at, input)| needed[*at] && !input.has_failed)
                .collect();
            if live.is_empty() || context.cancellation.is_cancelled() {
                break;
            }
            pace_ns.push(pace());
            let total = needed.len() as f64;
            let work = |(at, input): (usize, &mut &mut Loaded)| {
                let rounds_done = f64::from(round) + at as f64 / total;
                (bench.progress)(match bench.runs {
                    Some(runs) => rounds_done / f64::from(runs),
                    None => (start.elapsed().div_duration_f64(self.budget))
                        .min(rounds_done / f64::from(FEWEST_ROUNDS))
                        .clamp(rounds_done / f64::from(most_rounds), 1.0),
                });
                let old_first = (round as usize + at).is_multiple_of(2);
                let sides = if old_first { [Side::Old, Side::New] } else { [Side::New, Side::Old] };
                (sample(bench, input, sample_time, sides), 0)
            };
            none_if_cancelled(context.pool.in_order(live.into_iter(), work, |done| done))?;
            last_round = began.elapsed();
        }
        Ok(pace_ns)
    }
}

/// Leaves out the inputs that `goes_on` has no use for. None comes back, since it has missed rounds.
fn narrow(
    needed: &mut [bool],
    inputs: &[&mut Loaded],
    goes_on: impl Fn(&[&Timed]) -> io::Result<Vec<bool>>,
) -> io::Result<()> {
    let sound: Vec<usize> = (0..inputs.len()).filter(|&at| !inputs[at].has_failed).collect();
    let timed: Vec<&Timed> = sound.iter().map(|&at| &inputs[at].timed).collect();
    sound.into_iter().zip(goes_on(&timed)?).for_each(|(at, goes_on)| needed[at] &= goes_on);
    Ok(())
}

/// CPU time over wall time. A built-in solver's samples are too short to lose the CPU often.
fn busy_share(inputs: &[&mut Loaded]) -> f64 {
    let programs = || inputs.iter().filter(|input| input.program.is_some());
    let wall_ns: f64 = programs().flat_map(|input| &input.timed.samples.new).sum();
    let cpu_ns: u64 = programs().map(|input| input.cpu_ns).sum();
    if wall_ns > 0.0 { cpu_ns as f64 / wall_ns } else { 1.0 }
}

/// Keeps a time for both sides or for neither, so that they stay in pairs.
fn sample(
    bench: &Bench,
    input: &mut Loaded,
    sample_time: Duration,
    sides: [Side; 2],
) -> io::Result<()> {
    let context = &bench.engine.context;
    context.cancellation.check()?;
    let (mut new, mut old) = (None, None);
    for side in sides {
        if let Some(program) = input.program_of(side) {
            let run = program.run(context, input.rules, input.input())?;
            let time = if side == Side::Old { &mut old } else { &mut new };
            *time = Some(run.usage.wall_ns.max(1) as f64);
            if side == Side::New {
                input.cpu_ns += run.usage.cpu_ns;
            }
            input.check(bench.judge, run, side.lead(), side)?;
        } else if side == Side::New {
            new = Some(time_built_in(bench, input, sample_time));
        }
    }
    input.timed.samples.new.extend(new);
    input.timed.samples.old.extend(old);
    Ok(())
}

fn time_built_in(bench: &Bench, input: &Loaded, sample_time: Duration) -> f64 {
    let warm_up = input.timed.judgement.cost.nanos().map(|nanos| nanos as f64);
    let once = input.timed.samples.new.first().copied().or(warm_up).unwrap_or(1e3);
    let repeats = (sample_time.as_nanos() as f64 / once.max(10.0)).ceil() as u32;
    let isa = bench.engine.context.reader.isa;
    let total: Duration = input.batches.iter().map(|cases| cases.time(isa, repeats)).sum();
    (total.as_nanos() as f64 / f64::from(repeats) * 100.0).ceil().max(1.0) / 100.0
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
