//! Solving, with nothing to compare against.

use std::io;

use crate::engine::{Arrival, Engine, Workload, by_case, each_case, whole_test, with_solved_row};
use crate::judge::Solver;
use crate::record::{Entry, Event, Finding, Listener};

pub fn solve(engine: &Engine, solvers: &[Solver], mut listener: impl Listener) -> io::Result<()> {
    engine.solve(
        solvers,
        Workload::of(solvers, false),
        |_, _, attempt| Ok(attempt),
        |test, solver, arrival| {
            let attempt = arrival.result();
            if let Some(told) =
                with_solved_row(test, attempt, |entry| listener(Event::Finished(entry)))
            {
                return told;
            }
            if let Some(answers) = by_case(test, attempt) {
                let visit = |entry: &Entry| listener(Event::Finished(entry));
                return each_case(test, attempt, answers, |_, _, _| {}, visit);
            }
            let (subject, judgement) = whole_test(test, solver, attempt)?;
            let entry = Entry { test: subject, finding: Finding::Judged(judgement) };
            if matches!(arrival, Arrival::Early(_)) {
                return listener(Event::Early(&entry));
            }
            listener(Event::Finished(&entry))?;
            if attempt.single().is_none()
                && let Some(output) = attempt.output()?
            {
                listener(Event::Output(&entry, &output))?;
            }
            Ok(())
        },
    )
}
