//! Solving, and judging each output against its answer.

use std::io;

use crate::engine::{Arrival, Engine, Pace, Weigh, by_case, each_case, whole_test};
use crate::judge::{Attempt, CaseAnswers, Judge, Judgement, Ruling, Solver, Verdict};
use crate::package::{Answer, Test};
use crate::record::{Entry, Event, Finding, Listener};

struct Checked<'e> {
    attempt: Attempt,
    check: Check<'e>,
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
    mut listener: impl Listener,
) -> io::Result<()> {
    engine.solve(
        solvers,
        Pace::of(solvers, judge.checker.is_some()),
        |test, _, attempt| Ok(Checked { check: start(judge, test, &attempt)?, attempt }),
        |test, solver, arrival| match arrival {
            Arrival::Early(Checked { attempt, check: Check::Whole(ruling) }) => {
                listener(Event::Early(&whole(test, solver, attempt, ruling.clone())?))
            }
            Arrival::Early(_) => Ok(()),
            Arrival::InTurn(checked) => emit(test, solver, checked, &mut listener),
        },
    )
}

#[inline]
fn start<'e>(judge: &Judge, test: Test<'e, '_>, attempt: &Attempt) -> io::Result<Check<'e>> {
    let file = match test.answer() {
        Answer::File(file) if by_case(test, attempt).is_some() && judge.checker.is_none() => file,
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
    let Checked { attempt, check } = checked;
    let mut visit = |entry: &Entry| listener(Event::Finished(entry));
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
