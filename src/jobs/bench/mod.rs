//! Measuring solvers on every input, each beside its old side if it has one.

mod built_in_count;
mod counting;
mod git;
mod input;
mod old_side;
mod timing;
mod valgrind;

use std::io;
use std::time::Instant;

pub use self::built_in_count::{COUNT_ARGUMENT, countable_isa, serve_counts};
pub use self::git::Revision;
use self::input::Loaded;
pub use self::old_side::{OldSide, build_rivals, source_of};
pub use self::timing::Timing;
pub use self::valgrind::Valgrind;
use crate::engine::Engine;
use crate::judge::{Cost, Judge, Solver, Submission};
use crate::package::{Choice, Code, Definition};
use crate::record::{Entry, Metric, Samples};
use crate::regression::typical;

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
    Timing(Timing<'a>),
    Counting(&'a Valgrind),
}

#[derive(Default)]
pub struct Measured {
    pub entries: Vec<Entry<'static>>,
    pub pace_ns: Vec<f64>,
}

impl Bench<'_> {
    pub fn measure(&self) -> io::Result<Measured> {
        let start = Instant::now();
        let mut inputs = self.load()?;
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
        let entries = inputs.into_iter().map(|input| entry(input, metric)).collect();
        Ok(Measured { entries, pace_ns })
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
