//! The entries that tell of an attempt.

use std::borrow::Cow;
use std::io;

use crate::judge::{Answers, Attempt, Cost, Judgement, Outcome, Solver};
use crate::package::Test;
use crate::record::{Entry, Finding, Subject};
use crate::text::value::Value;

#[inline(always)]
fn subject<'a>(test: Test<'a, 'a>, attempt: &Attempt) -> Subject<'a> {
    let mut subject = Subject::of(test);
    subject.input_hash = attempt.input_hash;
    if let Some(problem) = attempt.problem {
        subject.problem = Some(problem.into());
    }
    subject
}

/// The test as a whole, and the judgement of it so far.
#[inline(always)]
pub fn whole_test<'a>(
    test: Test<'a, 'a>,
    solver: &'a Solver,
    attempt: &'a Attempt,
) -> io::Result<(Subject<'a>, Judgement<'a>)> {
    let mut subject = subject(test, attempt);
    subject.size = attempt.size()?;
    let mut judgement = attempt.judgement()?;
    judgement.solution = solver.name().map(Into::into);
    Ok((subject, judgement))
}

/// The entry of a row that a built-in solver has solved, if the test is one.
///
/// It is put together in one step, since moving its parts takes as long as solving a short row.
#[inline(always)]
pub fn with_solved_row(
    test: Test,
    attempt: &Attempt,
    visit: impl FnOnce(&Entry) -> io::Result<()>,
) -> Option<io::Result<()>> {
    let (row, solved) = (test.row?, attempt.single()?);
    Some(visit(&Entry {
        test: Subject {
            source: test.input.source.name(),
            case: test.row_name(),
            line: Some(row.line()),
            problem: attempt.problem.map(Cow::Borrowed),
            group: None,
            size: Some(solved.size.into()),
            input_hash: attempt.input_hash,
        },
        finding: Finding::Judged(Judgement::of_case(solved)),
    }))
}

/// The answers, if the test is a file whose cases can each have an entry.
#[inline]
pub fn by_case<'a>(test: Test, attempt: &'a Attempt) -> Option<&'a Answers> {
    match &attempt.outcome {
        Outcome::Answers(answers) if test.row.is_none() && answers.len() > 0 => Some(answers),
        _ => None,
    }
}

/// Visits an entry for each case of a file, after `judge` has seen its answer and its position.
#[inline]
pub fn each_case(
    test: Test,
    attempt: &Attempt,
    answers: &Answers,
    mut judge: impl FnMut(&mut Judgement, i64, u64),
    mut visit: impl FnMut(&Entry) -> io::Result<()>,
) -> io::Result<()> {
    // One entry serves them all, since a file may have millions.
    let mut entry =
        Entry { test: subject(test, attempt), finding: Finding::Judged(Judgement::default()) };
    let mut number = 0;
    answers.for_each(|solved| {
        number += 1;
        (entry.test.case, entry.test.size) =
            (Some(Value::Number(number as i64)), Some(solved.size.into()));
        if let Finding::Judged(judgement) = &mut entry.finding {
            judgement.answer = Some(Value::Number(solved.answer));
            judgement.cost = Cost::Solving { nanos: solved.nanos as u64 };
            judge(judgement, solved.answer, number);
        }
        visit(&entry)
    })
}
