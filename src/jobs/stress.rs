//! Looking for an input on which a program is wrong, and making it as small as possible.

use std::collections::HashSet;
use std::io;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use xxhash_rust::xxh3::xxh3_64;

use crate::engine::none_if_cancelled;
use crate::exec::{End, Executor, Limits, Program, Word};
use crate::judge::checker::Sample;
use crate::judge::{Context, Judge, Judgement, Submission, Verdict};
use crate::package::{LoadedInput, Rules};
use crate::problem::{cases::Cases, registry::Kind};
use crate::store::blob::Blob;
use crate::support::slots::{self, Arrival};
use crate::support::{lock, rng::Rng};

/// Shrinking a time-out costs the time limit at each step, so shrinking ends after this long.
const SHRINKING_TIME: Duration = Duration::from_secs(60);
/// The runs over which the size grows from 1 to the judge's limit.
const RAMP: u64 = 400;
/// The size up to which a failure can be taken in at a glance. Half the runs are this small.
const TINY: usize = 4;

/// A generator that gives one input for this many seeds takes no notice of them.
const SEEDS_FOR_A_SECOND_INPUT: u64 = 100;
const SEED_ADVICE: &str = "it must take all its randomness from the seed, its last argument";
/// A problem may have fewer inputs than were asked for, so drawing ends at this many times as many.
const DRAWS_PER_INPUT: u64 = 100;

/// Where the inputs and their answers come from.
pub enum Origin {
    BuiltIn(Kind),
    Programs { generator: Box<Program>, reference: Option<Box<Submission>> },
}

pub struct Stress<'a> {
    pub context: &'a Context,
    pub origin: &'a Origin,
    pub program: &'a Submission,
    pub rules: &'a Rules,
    pub seed: u64,
    pub most_runs: Option<u64>,
    pub deadline: Option<Instant>,
    /// Counts the distinct inputs that are tried while searching.
    pub tried: &'a AtomicU64,
}

pub struct Counterexample {
    pub input: Blob,
    pub expected: Blob,
    /// `None` if the program did not finish properly.
    pub output: Option<Blob>,
    pub verdict: Verdict,
    pub message: String,
    /// What it and the interactor said, if there is one.
    pub exchange: Option<String>,
    /// The seed that finds it again.
    pub seed: u64,
    /// Whether it was shrunk until no single step kept the failure.
    pub minimal: bool,
}

impl Stress<'_> {
    /// Tests with right answers, on which to try a checker.
    pub fn samples(&self) -> impl Iterator<Item = io::Result<Sample>> {
        (0..5).map(|run| {
            let seed = self.seed.wrapping_add(run);
            let (input, answer) = match self.origin {
                Origin::BuiltIn(kind) => self.with_answer(&*self.draw(*kind, run)),
                Origin::Programs { generator, reference } => {
                    let input = generate(self.context, generator, seed)?;
                    (input.clone(), self.reference_answer(reference.as_deref(), input, seed)?)
                }
            };
            Ok(Sample { name: format!("the input of seed {seed}"), input, answer })
        })
    }

    /// Keeps the smallest failure in `found`, where it stays whatever goes wrong afterwards.
    pub fn search(&self, judge: &Judge, found: &mut Option<Counterexample>) -> io::Result<()> {
        let searched = match self.origin {
            Origin::BuiltIn(kind) => self.against_built_in(judge, *kind, found),
            Origin::Programs { generator, reference } => {
                self.against_program(judge, generator, reference.as_deref(), found)
            }
        };
        none_if_cancelled(searched).map(drop)
    }

    /// Tries generated cases of a problem against its built-in solver, and shrinks the first failure.
    fn against_built_in(
        &self,
        judge: &Judge,
        kind: Kind,
        found: &mut Option<Counterexample>,
    ) -> io::Result<()> {
        let attempt = |cases: Box<dyn Cases>| {
            let (input, expected) = self.with_answer(&*cases);
            let failure = self.attempt(judge, input, expected, self.seed).transpose()?;
            Some(failure.map(|failure| (cases, failure)))
        };
        let (mut seen, most) = (HashSet::new(), self.most_runs.unwrap_or(u64::MAX));
        let distinct = (self.runs(most.saturating_mul(DRAWS_PER_INPUT)))
            .map(|run| self.draw(kind, run))
            .filter(|cases| seen.insert(xxh3_64(cases.text().as_bytes())))
            .take(most.try_into().unwrap_or(usize::MAX))
            .inspect(|_| _ = self.tried.fetch_add(1, Relaxed));
        let Some((mut cases, first)) = self.context.pool.first(distinct, attempt).transpose()?
        else {
            return Ok(());
        };
        let found = found.insert(first);

        // After a step that keeps the failure, go on from its position: the steps before it have just
        // been tried in vain. They are tried again in the next pass.
        let (deadline, mut skipped) = (Instant::now() + SHRINKING_TIME, 0);
        while Instant::now() < deadline {
            let steps =
                cases.simpler().enumerate().skip(skipped).take_while(|_| Instant::now() < deadline);
            match self.context.pool.first(steps, |(at, cases)| Some((at, attempt(cases)?))) {
                Some((at, smaller)) => (skipped, (cases, *found)) = (at, smaller?),
                None if skipped > 0 => skipped = 0,
                None => {
                    found.minimal = Instant::now() < deadline;
                    break;
                }
            }
        }
        Ok(())
    }

    /// Tries a generator's inputs against a reference program.
    fn against_program(
        &self,
        judge: &Judge,
        generator: &Program,
        reference: Option<&Submission>,
        found: &mut Option<Counterexample>,
    ) -> io::Result<()> {
        let first_input = generate(self.context, generator, self.seed)?;
        self.require_repeat(generator, self.seed, &first_input)?;
        let (seen, smallest_size) = (Mutex::new(HashSet::new()), AtomicU64::new(u64::MAX));
        let attempt = |seed: u64| {
            let input = generate(self.context, generator, seed)?;
            let hash = xxh3_64(&input.head(u64::MAX)?);
            if input.len() > smallest_size.load(Relaxed) || !lock(&seen).insert(hash) {
                return Ok(None);
            }
            self.tried.fetch_add(1, Relaxed);
            let expected = self.reference_answer(reference, input.clone(), seed)?;
            self.attempt(judge, input, expected, seed)
        };
        let (mut seeds, mut fatal) = (0, None);
        let keep = |arrival: Arrival<io::Result<Option<Counterexample>>>| {
            let Arrival::InTurn(result) = arrival else { return Ok(()) };
            seeds += 1;
            match result {
                Ok(Some(failure)) if failure.input.len() < smallest_size.load(Relaxed) => {
                    smallest_size.store(failure.input.len(), Relaxed);
                    *found = Some(failure);
                }
                Ok(_) => {}
                Err(error) => fatal = Some(error),
            }
            let is_stuck = seeds >= SEEDS_FOR_A_SECOND_INPUT && self.tried.load(Relaxed) == 1;
            if fatal.is_some() || is_stuck { Err(()) } else { Ok(()) }
        };
        let runs = self.runs(self.most_runs.unwrap_or(u64::MAX));
        let work = |run| (attempt(self.seed.wrapping_add(run)), 0);
        let _ = slots::in_order(self.context.pool.threads(), runs, work, keep);
        fatal.map_or(Ok(()), Err)?;

        if found.is_none() && seeds > 1 && self.tried.load(Relaxed) == 1 {
            let cause =
                format!("the generator gave the same input for {seeds} seeds; {SEED_ADVICE}");
            return Err(io::Error::other(cause));
        }
        // Check again now that time has passed, to catch a generator that is seeded with the clock.
        self.require_repeat(generator, self.seed, &first_input)
    }

    fn require_repeat(&self, generator: &Program, seed: u64, input: &Blob) -> io::Result<()> {
        if generate(self.context, generator, seed)?.has_same_bytes(input)? {
            return Ok(());
        }
        Err(io::Error::other(format!(
            "the generator gave two inputs for seed {seed}; {SEED_ADVICE}"
        )))
    }

    fn runs(&self, most: u64) -> impl Iterator<Item = u64> + Send {
        let in_time = || self.deadline.is_none_or(|end| Instant::now() < end);
        (0..most).take_while(move |_| in_time() && !self.context.cancellation.is_cancelled())
    }

    /// The file for one run. Several cases in a file show up state that is left over between them.
    fn draw(&self, kind: Kind, run: u64) -> Box<dyn Cases> {
        let mut rng = Rng::new(self.seed, run);
        let ramp = self.most_runs.map_or(RAMP, |most| RAMP.min(most / 4 * 3).max(1));
        // The size grows with each eighth of the ramp: up to `TINY` in its first half, and then from a
        // sixteenth of the judge's limit to all of it. After the ramp, half the runs are tiny again.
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

    fn with_answer(&self, cases: &dyn Cases) -> (Blob, Blob) {
        let solved = cases.solve(self.context.reader.isa);
        let answers: String = solved.iter().map(|solved| format!("{}\n", solved.answer)).collect();
        (cases.text().as_str().into(), answers.as_str().into())
    }

    /// With an interactor there need be no reference, and no answer.
    fn reference_answer(
        &self,
        reference: Option<&Submission>,
        input: Blob,
        seed: u64,
    ) -> io::Result<Blob> {
        let Some(reference) = reference else { return Ok(Blob::default()) };
        // A brute force is slow, so it gets the default limits and not the program's.
        let run = reference.run(self.context, &Rules::default(), input.into())?;
        run.into_output().map_err(|(verdict, cause)| {
            io::Error::other(format!(
                "the reference failed on the input of seed {seed}: {}, {cause}",
                verdict.name()
            ))
        })
    }

    fn attempt(
        &self,
        judge: &Judge,
        input: Blob,
        expected: Blob,
        seed: u64,
    ) -> io::Result<Option<Counterexample>> {
        let loaded = LoadedInput { answer: expected.clone(), ..input.clone().into() };
        let run = self.program.run(self.context, self.rules, loaded.clone())?;
        let mut judgement =
            Judgement { verdict: run.verdict, message: run.message.into(), ..Judgement::default() };
        match (run.ruling, &run.output) {
            (Some(ruling), _) => judgement.rule(ruling),
            (None, Some(output)) => {
                let answer = judge.tidy(self.rules, &expected)?;
                judgement.rule(judge.compare(self.rules, || Ok(input.clone()), output, &answer)?);
            }
            (None, None) => {}
        }
        let (verdict, message) = (judgement.verdict, judgement.message.into_owned());
        if verdict == Verdict::CheckerFailed {
            return Err(io::Error::other(message));
        }
        if verdict.passed() {
            return Ok(None);
        }
        let exchange = self.program.exchange(self.context, self.rules, loaded)?;
        Ok(Some(Counterexample {
            input,
            expected,
            output: run.output,
            verdict,
            message,
            exchange,
            seed,
            minimal: false,
        }))
    }
}

pub fn generate(context: &Context, generator: &Program, seed: u64) -> io::Result<Blob> {
    let mut execution = generator.execution(Limits::JURY);
    execution.words.push(Word::Literal(seed.to_string().into()));
    let run = context.executor.run(&execution)?;
    if run.end != End::Exited(0) {
        let cause = run.describe(&Limits::JURY);
        return Err(io::Error::other(format!("the generator failed on seed {seed}: {cause}")));
    }
    Ok(run.stdout)
}
