//! Counting the instructions of every input, on all cores, since no count depends on the load.

use std::io;

use super::input::{Loaded, Side};
use super::{Bench, Valgrind, built_in_count};
use crate::engine::{Arrival, none_if_cancelled};
use crate::regression::is_steady;
use crate::support::slots;

/// A second count shows whether the first can be trusted.
const FEWEST_COUNTS: u32 = 2;
/// For an input whose counts differ.
const MOST_COUNTS: u32 = 6;

pub(super) fn count(
    bench: &Bench,
    valgrind: &Valgrind,
    mut inputs: Vec<&mut Loaded>,
) -> io::Result<()> {
    let threads = bench.engine.context.pool.threads();
    let planned = inputs.len() as f64 * f64::from(bench.runs.unwrap_or(FEWEST_COUNTS));
    let mut done = 0;
    for round in 1..=bench.runs.unwrap_or(MOST_COUNTS) {
        let is_built_in = inputs.iter().any(|input| input.program.is_none());
        let share = inputs.len().div_ceil(threads).clamp(1, built_in_count::MOST_INPUTS);
        let jobs = inputs.chunks_mut(if is_built_in { share } else { 1 });
        let work = |job: &mut [&mut Loaded]| (sample(bench, valgrind, job).map(|()| job.len()), 0);
        let counted = slots::in_order(threads, jobs, work, |arrival| {
            if let Arrival::InTurn(count) = arrival {
                done += count?;
                (bench.progress)((done as f64 / planned).min(1.0));
            }
            io::Result::Ok(())
        });
        if none_if_cancelled(counted)?.is_none() {
            break;
        }
        let may_end = bench.runs.is_none() && round >= FEWEST_COUNTS;
        inputs.retain(|input| {
            let samples = &input.timed.samples;
            !(input.has_failed || (may_end && is_steady(&samples.new) && is_steady(&samples.old)))
        });
    }
    Ok(())
}

/// Keeps a count for both sides or for neither, so that they stay in pairs.
fn sample(bench: &Bench, valgrind: &Valgrind, inputs: &mut [&mut Loaded]) -> io::Result<()> {
    let context = &bench.engine.context;
    let mut built_in = Vec::new().into_iter();
    if inputs[0].program.is_none() {
        built_in = built_in_count::count(context, valgrind, inputs)?.into_iter();
    }
    for input in inputs {
        let mut count = |side: Side| {
            let Some(program) = input.program_of(side) else { return io::Result::Ok(None) };
            let (run, count) =
                valgrind.run(&*context.executor, program, input.rules, input.input())?;
            input.check(bench.judge, run, &format!("{}under valgrind: ", side.lead()), side)?;
            Ok(Some(count))
        };
        let (new, old) = (count(Side::New)?.or_else(|| built_in.next()), count(Side::Old)?);
        input.timed.samples.new.extend(new.map(|count| count.max(1) as f64));
        input.timed.samples.old.extend(old.map(|count| count.max(1) as f64));
    }
    Ok(())
}
