//! Finding one case and an optimal play for it.

use std::io;

use crate::engine::{Engine, Weigh};
use crate::package::{Reader, Test};
use crate::problem::Play;
use crate::record::Subject;

pub struct Explanation {
    pub source: String,
    pub case: String,
    pub problem: &'static str,
    /// The kernel's answer, which the play has been seen to reach.
    pub answer: i64,
    pub play: Play,
}

#[derive(Debug, thiserror::Error)]
pub enum ExplainError {
    #[error("{0}")]
    InvalidInput(String),
    #[error("{0}")]
    Refused(String),
    #[error(
        "internal error: the play scores {played}, and the solver says {solved}; please report this input"
    )]
    Mismatch { played: i64, solved: i64 },
}

type Explained = Option<Box<Result<Explanation, ExplainError>>>;

impl Weigh for Explained {
    fn weight(&self) -> usize {
        0
    }
}

/// Explains the `case` of the package's one input: by its position in a file, or by a row's id or number.
pub fn explain(engine: &Engine, case: &str) -> io::Result<Result<Explanation, ExplainError>> {
    let (mut by_id, mut by_number) = (None, None);
    let work = |test: Test| {
        let wanted =
            test.row.is_none_or(|row| row.id() == case || case.parse() == Ok(row.number()));
        Ok(wanted.then(|| Box::new(explain_test(&engine.context.reader, test, case))))
    };
    engine.each(work, |test, explained: Explained| {
        let slot =
            if test.row.is_some_and(|row| row.id() == case) { &mut by_id } else { &mut by_number };
        *slot = slot.take().or(explained);
        Ok(())
    })?;
    let absent = || {
        Err(ExplainError::Refused(format!(
            "{} has no row with the id or the number {case}",
            engine.package.files.inputs[0].source.name()
        )))
    };
    Ok(by_id.or(by_number).map_or_else(absent, |explained| *explained))
}

fn explain_test(reader: &Reader, test: Test, case: &str) -> Result<Explanation, ExplainError> {
    let mut batches =
        reader.cases(test).map_err(|refusal| ExplainError::InvalidInput(refusal.message))?;
    let wanted = if test.row.is_some() { 1 } else { case.parse().unwrap_or(0) };
    let (mut count, mut found) = (0, None);
    // The file is read to its end, since a fault anywhere puts every case in doubt.
    for batch in &mut batches {
        let cases =
            batch.map_err(|invalid| ExplainError::InvalidInput(test.place(invalid).message))?;
        let before = count;
        count += cases.len();
        if (before + 1..=count).contains(&wanted) {
            found = Some((cases, wanted - before - 1));
        }
    }
    let refused = |cause: String| ExplainError::Refused(test.refuse(cause).message);
    let (cases, index) =
        found.ok_or_else(|| refused(format!("there is no case {case}; it has {count}")))?;
    let play = cases.explain(index).map_err(refused)?;
    let answer = cases.solve(reader.isa)[index].answer;
    if play.score != answer {
        return Err(ExplainError::Mismatch { played: play.score, solved: answer });
    }
    let subject = Subject::of(test);
    let case = subject.case.map_or_else(|| wanted.to_string(), |case| case.to_string());
    Ok(Explanation {
        source: subject.source.into_owned(),
        case,
        problem: batches.kind().name(),
        answer,
        play,
    })
}
