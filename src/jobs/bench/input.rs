//! One solver on one input: its first run, which is judged, and the later ones, which must agree.

use std::collections::HashMap;
use std::time::Instant;
use std::{io, ptr};

use super::Bench;
use crate::engine::{Arrival, Weigh, Workload, whole_test};
use crate::judge::{
    AnswerSource, Attempt, Judge, Outcome, ProgramRun, Ruling, Solver, Submission, Verdict,
};
use crate::package::{LoadedInput, Rules, Test};
use crate::problem::cases::Cases;
use crate::record::Samples;
use crate::regression::{Timed, changed_answer, same_answer};
use crate::store::blob::Blob;
use crate::support::cancel::Cancelled;
use crate::text::hash::Hash;

/// One file or row, ready to be measured.
pub struct Loaded<'a> {
    pub timed: Timed,
    pub rules: &'a Rules,
    /// `None` for a built-in solver.
    pub program: Option<&'a Submission>,
    pub rival: Option<&'a Submission>,
    /// For a built-in solver.
    pub batches: Vec<Box<dyn Cases>>,
    /// For a program on either side.
    input: Option<LoadedInput>,
    /// What an output that differs from the first is judged against, where many can be right.
    answer: Option<Blob>,
    /// The position of an earlier test that is the same run, and is measured for both.
    pub original: Option<usize>,
    /// Summed over the timed runs of the new program.
    pub cpu_ns: u64,
    /// Set by a run that fails, which makes the samples meaningless.
    pub has_failed: bool,
}

impl Weigh for Loaded<'_> {
    /// Its cases are left out, since they are kept until a whole part has been measured.
    fn weight(&self) -> usize {
        0
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    New,
    Old,
}

/// Inputs that are in memory together, and are measured in the same rounds.
pub struct Part<'a> {
    pub inputs: Vec<Loaded<'a>>,
    /// When its loading began, which counts against the time budget.
    pub start: Instant,
    /// The position of the first input of each solver, content and arguments.
    originals: HashMap<(usize, Option<Hash>, &'a [String]), usize>,
}

impl<'a> Part<'a> {
    fn new() -> Self {
        Part { inputs: Vec::new(), start: Instant::now(), originals: HashMap::new() }
    }

    fn add(&mut self, mut input: Loaded<'a>, solver: usize) {
        if let Some(last) = self.inputs.last() {
            input.share_files_of(last);
        }
        if input.may_be_a_repeat() {
            let run = (solver, input.timed.test.input_hash, &input.rules.arguments[..]);
            let first = *self.originals.entry(run).or_insert(self.inputs.len());
            input.original = (first < self.inputs.len()).then_some(first);
        }
        self.inputs.push(input);
    }
}

impl<'a> Bench<'a> {
    /// Passes the inputs to `measure`, `part_size` at a time.
    pub(super) fn load(
        &self,
        part_size: usize,
        mut measure: impl FnMut(Part<'a>) -> io::Result<()> + Send,
    ) -> io::Result<()> {
        let has_rival = self.rivals.iter().any(Option::is_some);
        let mut part = Part::new();
        self.engine.solve(
            self.solvers,
            Workload::of(self.solvers, self.judge.checker.is_some() || has_rival),
            |test, solver, attempt| self.warm_up(test, self.position_of(solver), &attempt),
            |_, solver, arrival| {
                let Arrival::InTurn(input) = arrival else { return Ok(()) };
                if part.inputs.len() == part_size {
                    measure(std::mem::replace(&mut part, Part::new()))?;
                    part.start = Instant::now();
                }
                let stops = self.fail_fast && !input.timed.judgement.verdict.passed();
                part.add(input, self.position_of(solver));
                if stops { Err(Cancelled.into()) } else { Ok(()) }
            },
        )?;
        measure(part)
    }

    fn position_of(&self, solver: &Solver) -> usize {
        self.solvers.iter().position(|own| ptr::eq(own, solver)).expect("it is one of them")
    }

    /// Checks the first attempt at a test, and loads the test for measuring.
    fn warm_up(&self, test: Test<'a, '_>, at: usize, attempt: &Attempt) -> io::Result<Loaded<'a>> {
        let (context, solver) = (&self.engine.context, &self.solvers[at]);
        let (subject, judgement) = whole_test(test, solver, attempt)?;
        let mut loaded = Loaded {
            has_failed: !judgement.verdict.passed(),
            timed: Timed {
                test: subject.owned(),
                judgement: judgement.owned(),
                samples: Samples::default(),
            },
            rules: test.rules,
            program: solver.submission(),
            rival: self.rivals[at].as_ref(),
            batches: Vec::new(),
            input: attempt.run().map(|run| run.input.clone()),
            answer: None,
            original: None,
            cpu_ns: 0,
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
            let batches = context.reader.cases(test)?;
            let batches = batches.map(|batch| batch.map_err(|invalid| test.place(invalid)));
            loaded.batches = batches.collect::<Result<_, _>>()?;
            if loaded.rival.is_some() {
                loaded.input = Some(context.reader.load_input(test)??);
            }
        }
        if let Some(rival) = loaded.rival {
            let run = rival.run(context, test.rules, loaded.input())?;
            loaded.check(self.judge, run, Side::Old.lead(), Side::Old)?;
        }
        Ok(loaded)
    }
}

impl Side {
    /// What a message about it starts with.
    pub fn lead(self) -> &'static str {
        if self == Side::Old { "the old program: " } else { "" }
    }
}

impl<'a> Loaded<'a> {
    pub fn input(&self) -> LoadedInput {
        self.input.clone().expect("it is loaded for any program")
    }

    pub fn program_of(&self, side: Side) -> Option<&'a Submission> {
        if side == Side::Old { self.rival } else { self.program }
    }

    /// The groups of a package often share tests. An interactor's answer may differ between them.
    fn may_be_a_repeat(&self) -> bool {
        let is_plain = self.program.is_some_and(|own| own.dialogue.is_none());
        is_plain
            && !self.has_failed
            && self.rules.membership.is_some()
            && self.rules.files.is_empty()
    }

    /// The solutions of a package need only one copy of each input between them.
    fn share_files_of(&mut self, other: &Loaded) {
        let [own, theirs] = [&self.timed.test, &other.timed.test];
        if (&own.source, own.line) == (&theirs.source, theirs.line) && other.input.is_some() {
            self.input.clone_from(&other.input);
        }
    }

    /// A failure of a later run, or another answer than the first, becomes the verdict.
    pub fn check(
        &mut self,
        judge: &Judge,
        run: ProgramRun,
        lead: &str,
        side: Side,
    ) -> io::Result<()> {
        let (input, output) = (run.input.clone(), run.output.clone());
        let rejection = run.ruling.clone().filter(|ruling| !ruling.verdict.passed());
        let attempt =
            Attempt { problem: None, input_hash: input.hash, outcome: Outcome::Ran(Box::new(run)) };
        let (again, first) = (attempt.judgement()?, &mut self.timed.judgement);
        let led =
            |ruling: Ruling| Ruling { message: format!("{lead}{}", ruling.message), ..ruling };
        let Some(output) = output else {
            self.has_failed = true;
            first.rule(led(Ruling::new(again.verdict, again.message)));
            return Ok(());
        };
        if let Some(ruling) = rejection {
            first.rule(led(ruling));
        }
        if !first.verdict.passed() || same_answer(first, &again) {
            return Ok(());
        }
        if let Some(answer) = &self.answer {
            let ruling = judge.compare(self.rules, || Ok(input.bytes.clone()), &output, answer)?;
            if !ruling.verdict.passed() {
                first.rule(led(ruling));
            }
        } else if side == Side::Old {
            first.rule(changed_answer(first, &again));
        } else {
            first
                .rule(led(Ruling::new(Verdict::WrongAnswer, "the answer differs from run to run")));
        }
        Ok(())
    }
}
