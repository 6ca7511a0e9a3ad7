//! Measuring solvers on every input, each beside its old side if it has one.

mod built_in_count;
mod counting;
mod git;
mod input;
mod old_side;
mod timing;
mod valgrind;

use std::io;

pub use self::built_in_count::{COUNT_ARGUMENT, countable_isa, serve_counts};
pub use self::git::Revision;
use self::input::{Loaded, Part};
pub use self::old_side::{OldSide, build_rivals, source_of};
pub use self::timing::Timer;
pub use self::valgrind::Valgrind;
use crate::engine::Engine;
use crate::judge::{Cost, Judge, Solver, Submission};
use crate::package::{Choice, Code, Definition};
use crate::record::{Entry, EntrySpool, Metric, Samples};
use crate::regression::typical;

/// An input takes over 1 KB until it is measured, and a table may have millions.
const MOST_INPUTS_AT_ONCE: usize = 25_000;

pub struct Bench<'a> {
    pub engine: &'a Engine,
    pub solvers: &'a [Solver],
    /// The old side of each solver.
    pub rivals: &'a [Option<Submission>],
    pub judge: &'a Judge<'a>,
    pub method: Method<'a>,
    /// Exactly how many samples to take of each input.
    pub runs: Option<u32>,
    pub fail_fast: bool,
    /// Called with the share of the work that is done.
    pub progress: &'a (dyn Fn(f64) + Sync),
}

#[derive(Clone, Copy)]
pub enum Method<'a> {
    Timing(Timer<'a>),
    Counting(&'a Valgrind),
}

#[derive(Default)]
pub struct Measured {
    pub entries: EntrySpool,
    pub pace_ns: Vec<f64>,
}

impl Bench<'_> {
    /// Adds an entry to `measured` for each solver on each test.
    pub fn measure(&self, measured: &mut Measured) -> io::Result<()> {
        let Engine { package, context, .. } = self.engine;
        let inputs = package.count_tests(&context.reader) * self.solvers.len();
        let parts = inputs.div_ceil(MOST_INPUTS_AT_ONCE).max(1);
        let method = match self.method {
            Method::Timing(timing) => Method::Timing(timing.shared_among(parts)),
            counting => counting,
        };
        let mut paces: Vec<Vec<f64>> = Vec::new();
        self.load(inputs.div_ceil(parts).max(1), |part| {
            let parts_done = paces.len() as f64;
            let progress = |done| (self.progress)((parts_done + done) / parts as f64);
            let bench = Bench { method, progress: &progress, ..*self };
            paces.push(bench.measure_part(part, &mut measured.entries)?);
            Ok(())
        })?;
        // A round's pace is the mean over the parts that had that round.
        for round in 0..paces.iter().map(Vec::len).max().unwrap_or(0) {
            let own: Vec<f64> = paces.iter().filter_map(|part| part.get(round).copied()).collect();
            measured.pace_ns.push(own.iter().sum::<f64>() / own.len() as f64);
        }
        Ok(())
    }

    /// Gives the machine's pace in each round.
    fn measure_part(&self, part: Part, entries: &mut EntrySpool) -> io::Result<Vec<f64>> {
        let Part { mut inputs, start, .. } = part;
        let originals = inputs.iter_mut().filter(|own| !own.has_failed && own.original.is_none());
        let (metric, pace_ns) = match self.method {
            Method::Timing(timing) => {
                (Metric::Time, timing.time(self, originals.collect(), start)?)
            }
            Method::Counting(valgrind) => {
                counting::count(self, valgrind, originals.collect())?;
                (Metric::Instructions, Vec::new())
            }
        };
        for at in 0..inputs.len() {
            if let Some(original) = inputs[at].original {
                inputs[at].timed.samples = inputs[original].timed.samples.clone();
                inputs[at].has_failed = inputs[original].has_failed;
            }
        }
        inputs.into_iter().try_for_each(|input| entries.push(&entry(input, metric)))?;
        Ok(pace_ns)
    }
}

/// The chosen ones of a package's solutions that must be right.
///
/// Each is named by the package and its path within it, which is the same from any folder.
pub fn accepted_solutions(definition: &Definition, choice: &Choice) -> Vec<Code> {
    let solutions = definition.solutions.iter();
    let accepted = solutions.filter(|own| own.is_model || own.expectation.must_be_right());
    let chosen = accepted.map(|own| &own.code).filter(|code| choice.takes(&code.name));
    let named = |code: &Code| format!("{}/{}", definition.name, code.name).into();
    chosen.map(|code| Code { path: named(code), ..code.clone() }).collect()
}

fn entry(Loaded { mut timed, has_failed, .. }: Loaded, metric: Metric) -> Entry<'static> {
    if has_failed || timed.samples.new.is_empty() {
        timed.samples = Samples::default();
    } else {
        timed.samples.typical = Some(typical(metric, &timed.samples.new).round() as u64);
    }
    timed.samples.metric = metric;
    // The time of the warm-up must not end up among counts.
    if metric == Metric::Instructions {
        timed.judgement.cost = Cost::None;
    }
    Entry::from(timed)
}
