//! Solving, and judging each output against its answer.

use std::io;

use crate::engine::{Arrival, Engine, Weigh, Workload, by_case, each_case, whole_test};
use crate::judge::{Attempt, CaseAnswers, Judge, Judgement, Ruling, Solver, Verdict};
use crate::package::{Answer, Test, Worth};
use crate::record::{Entry, Event, Finding, Listener};

/// For which tests to emit what the solution and the interactor said to each other.
#[derive(Clone, Copy, PartialEq)]
pub enum Exchanges {
    None,
    OfFailures,
}

struct Checked<'e> {
    attempt: Attempt,
    check: Check<'e>,
    exchange: Option<Box<str>>,
}

enum Check<'e> {
    /// `None` if the solver failed, which the attempt tells by itself.
    Whole(Option<Ruling>),
    /// To be compared as the entries go out, since a file may have millions of cases.
    ByCase(Box<CaseAnswers<'e>>),
}

impl Weigh for Checked<'_> {
    fn weight(&self) -> usize {
        self.attempt.weight()
            + if let Check::ByCase(answers) = &self.check { answers.weight() } else { 0 }
    }
}

pub fn check(
    engine: &Engine,
    solvers: &[Solver],
    judge: &Judge,
    exchanges: Exchanges,
    mut listener: impl Listener,
) -> io::Result<()> {
    engine.solve(
        solvers,
        Workload::of(solvers, judge.checker.is_some()),
        |test, solver, attempt| {
            let check = start(judge, test, &attempt)?;
            let is_shown = exchanges == Exchanges::OfFailures
                && !matches!(&check, Check::Whole(Some(own)) if own.verdict.passed());
            let exchange = match (solver, attempt.run()) {
                (Solver::Program(submission), Some(run)) if is_shown => submission
                    .exchange(judge.context, test.rules, run.input.clone())?
                    .map(Into::into),
                _ => None,
            };
            Ok(Checked { attempt, check, exchange })
        },
        |test, solver, arrival| match arrival {
            Arrival::Early(Checked { attempt, check: Check::Whole(ruling), .. }) => {
                listener(Event::Early(&whole(test, solver, attempt, ruling.clone())?))
            }
            Arrival::Early(_) => Ok(()),
            Arrival::InTurn(checked) => emit(test, solver, checked, &mut listener),
        },
    )
}

#[inline]
fn start<'e>(judge: &Judge, test: Test<'e, '_>, attempt: &Attempt) -> io::Result<Check<'e>> {
    let is_scored = matches!(test.rules.worth, Worth::Points { .. });
    let file = match test.answer() {
        Answer::File(file)
            if by_case(test, attempt).is_some() && judge.checker.is_none() && !is_scored =>
        {
            file
        }
        _ => return judge.rule_on(test, attempt).map(Check::Whole),
    };
    let is_in_doubt = file.is_missing() || !test.input.other_answers().is_empty();
    if is_in_doubt && let Err(ruling) = judge.answer(test, || judge.input_of(test, attempt))? {
        return Ok(Check::Whole(Some(ruling)));
    }
    Ok(match CaseAnswers::open(judge.context, file, test.rules) {
        Ok(answers) => Check::ByCase(Box::new(answers)),
        Err(ruling) => Check::Whole(Some(ruling)),
    })
}

#[inline]
fn emit(
    test: Test,
    solver: &Solver,
    checked: Checked,
    listener: &mut impl Listener,
) -> io::Result<()> {
    let Checked { attempt, check, exchange } = checked;
    let mut visit = |entry: &Entry| {
        let told = listener(Event::Finished(entry));
        exchange.iter().try_for_each(|said| listener(Event::Exchange(entry, said))).and(told)
    };
    // The entry of the case before is used again, and its message must not stay.
    let rule = |judgement: &mut Judgement, ruling| {
        judgement.message = "".into();
        judgement.rule(ruling);
    };
    match (check, by_case(test, &attempt)) {
        (Check::ByCase(mut expected), Some(answers)) => {
            let count = answers.len();
            let judge = |own: &mut Judgement, answer, number| {
                rule(own, expected.judge(answer, number == count))
            };
            each_case(test, &attempt, answers, judge, visit)
        }
        (Check::Whole(Some(ruling)), Some(answers)) if ruling.verdict == Verdict::NoExpected => {
            each_case(test, &attempt, answers, |own, _, _| rule(own, ruling.clone()), visit)
        }
        (Check::Whole(ruling), _) => visit(&whole(test, solver, &attempt, ruling)?),
        (Check::ByCase(_), None) => unreachable!("only a file of cases is checked by case"),
    }
}

#[inline]
fn whole<'a>(
    test: Test<'a, 'a>,
    solver: &'a Solver,
    attempt: &'a Attempt,
    ruling: Option<Ruling>,
) -> io::Result<Entry<'a>> {
    let (subject, mut judgement) = whole_test(test, solver, attempt)?;
    if let Some(ruling) = ruling {
        judgement.rule(ruling);
    }
    Ok(Entry { test: subject, finding: Finding::Judged(judgement) })
}
