//! Looking for an input on which a program is wrong, and making it as small as possible.

use std::io::{self, Read};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use super::check::Judge;
use crate::engine::{Engine, Outside};
use crate::exec::{End, Limits, Program, Runner};
use crate::problem::{cases::Cases, registry::Kind};
use crate::record::Verdict;
use crate::store::spool::Spool;
use crate::support::rng::Rng;

/// Shrinking a time-out costs the time limit at each step, so it cannot always be seen through.
const SHRINKING_TIME: Duration = Duration::from_secs(60);
/// The runs over which the size grows from 1 to the judge's limit.
const RAMP: u64 = 400;
/// The size up to which a failure can be taken in at a glance. Half the runs are this small.
const TINY: usize = 4;

pub struct Stress<'a> {
    pub engine: &'a Engine,
    pub program: &'a Outside,
    pub judge: &'a Judge,
    pub seed: u64,
    pub most_runs: Option<u64>,
    pub deadline: Option<Instant>,
    /// Called for each input that is tried while searching.
    pub tried: &'a (dyn Fn() + Sync),
}

pub struct Counterexample {
    pub input: Vec<u8>,
    pub expected: Vec<u8>,
    /// `None` if the program did not finish properly.
    pub output: Option<Vec<u8>>,
    pub verdict: Verdict,
    pub message: String,
    /// The seed that finds it again.
    pub seed: u64,
    /// Whether it was shrunk until no single step kept the failure.
    pub minimal: bool,
}

fn contents(spool: &Spool) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    spool.reader()?.read_to_end(&mut bytes).map(|_| bytes)
}

impl Stress<'_> {
    /// Tries generated cases of a problem against its built-in solver, and shrinks the first failure.
    pub fn against_built_in(&self, kind: Kind) -> io::Result<Option<Counterexample>> {
        let attempt = |cases: Box<dyn Cases>| {
            let expected: String = cases
                .solve(self.engine.isa)
                .iter()
                .map(|solved| format!("{}\n", solved.answer))
                .collect();
            self.attempt(cases.text().into_bytes(), expected.into_bytes(), self.seed)
                .transpose()
                .map(|found| Ok((cases, found?)))
        };
        let search = |run| attempt(self.draw(kind, run));
        let first: Option<io::Result<_>> = self.engine.pool.first(self.runs(), search);
        let Some((mut cases, mut found)) = first.transpose()? else { return Ok(None) };

        // After a success the steps already tried are likely to fail again, so they wait for the next pass.
        let (deadline, mut skipped) = (Instant::now() + SHRINKING_TIME, 0);
        while Instant::now() < deadline {
            let steps =
                cases.simpler().enumerate().skip(skipped).take_while(|_| Instant::now() < deadline);
            let smaller = self.engine.pool.first(steps, |(at, cases)| Some((at, attempt(cases)?)));
            match smaller {
                Some((at, smaller)) => (skipped, (cases, found)) = (at, smaller?),
                None if skipped > 0 => skipped = 0,
                None => {
                    found.minimal = Instant::now() < deadline;
                    break;
                }
            }
        }
        Ok(Some(found))
    }

    /// Tries a generator's inputs against a reference program, and keeps the smallest failure.
    pub fn against_program(
        &self,
        generator: &Program,
        reference: &Outside,
    ) -> io::Result<Option<Counterexample>> {
        let smallest_size = AtomicU64::new(u64::MAX);
        let attempt = |seed: u64| {
            let input = generated(generator, seed)?;
            if input.len() > smallest_size.load(Relaxed) {
                return Ok(None);
            }
            let text = contents(&input)?;
            let expected =
                reference.run(input, self.is_crowded())?.result.map_err(|(verdict, cause)| {
                    io::Error::other(format!(
                        "the reference failed on the input of seed {seed}: {}, {cause}",
                        verdict.name()
                    ))
                })?;
            self.attempt(text, contents(&expected)?, seed)
        };
        let mut smallest: Option<Counterexample> = None;
        let work = |run| {
            let found = attempt(self.seed.wrapping_add(run));
            let size = found.iter().flatten().map(|found| found.input.len()).next();
            smallest_size.fetch_min(size.map_or(u64::MAX, |size| size as u64), Relaxed);
            (found, (64 << 10) + size.unwrap_or(0))
        };
        self.engine.pool.in_order(
            self.runs(),
            work,
            |found: io::Result<Option<Counterexample>>| {
                smallest =
                    smallest.take().into_iter().chain(found?).min_by_key(|found| found.input.len());
                io::Result::Ok(())
            },
        )?;
        Ok(smallest)
    }

    fn runs(&self) -> impl Iterator<Item = u64> + Send {
        let in_time = |_: &u64| self.deadline.is_none_or(|end| Instant::now() < end);
        (0..self.most_runs.unwrap_or(u64::MAX)).take_while(in_time).inspect(|_| (self.tried)())
    }

    fn is_crowded(&self) -> bool {
        self.engine.pool.threads() > 1
    }

    /// The file for one run. Several cases in a file show up state that is left over between them.
    fn draw(&self, kind: Kind, run: u64) -> Box<dyn Cases> {
        let mut rng = Rng::new(self.seed, run);
        let ramp = self.most_runs.map_or(RAMP, |most| RAMP.min(most / 4 * 3).max(1));
        let eighths = (run * 8 / ramp).min(8) as usize;
        let largest = match eighths.checked_sub(4) {
            Some(grown) if rng.chance(if grown == 4 { 50 } else { 100 }) => {
                kind.judge_size() >> (4 - grown)
            }
            _ => TINY.min(eighths + 2),
        };
        let largest = largest.clamp(1, kind.judge_size());
        let count =
            if kind.counted() { 1 + rng.below(if largest > 100 { 3 } else { 12 }) } else { 1 };
        let mut cases = kind.no_cases();
        for _ in 0..count {
            let size = if rng.chance(40) { largest } else { 1 + rng.below(largest) };
            cases.generate(rng.below(kind.shapes().len()), &mut rng, size);
        }
        cases
    }

    fn attempt(
        &self,
        input: Vec<u8>,
        expected: Vec<u8>,
        seed: u64,
    ) -> io::Result<Option<Counterexample>> {
        let (output, verdict, message) =
            match self.program.run(Spool::filled_from(&input[..])?, self.is_crowded())?.result {
                Err((verdict, message)) => (None, verdict, message),
                Ok(output) => {
                    let ruling = self.judge.compare(
                        || Ok(Box::new(&input[..])),
                        || Ok(output.reader()?),
                        || Ok(Box::new(&expected[..])),
                    )?;
                    (Some(contents(&output)?), ruling.verdict, ruling.message)
                }
            };
        match verdict {
            Verdict::CheckerFailed => Err(io::Error::other(message)),
            _ => Ok((!verdict.passed()).then_some(Counterexample {
                input,
                expected,
                output,
                verdict,
                message,
                seed,
                minimal: false,
            })),
        }
    }
}

fn generated(generator: &Program, seed: u64) -> io::Result<Spool> {
    let run = Runner::shared().with_station(|station| {
        station.put("stdin", io::empty())?;
        station.run(generator, &[seed.to_string().into()], "stdin", &Limits::DEFAULT)
    })?;
    run.output.filter(|_| run.end == End::Exited(0)).ok_or_else(|| {
        let end = run.end.describe(&Limits::DEFAULT, &run.usage);
        io::Error::other(
            format!("the generator failed on seed {seed}: {end}\n{}", run.errors).trim_end(),
        )
    })
}
