//! Regenerating expected outputs: in place, or in a new copy of the data.

mod cells;
mod copy;
mod in_place;
mod targets;

use std::io;

pub use self::copy::Copy;
use super::check::Judge;
use crate::engine::{Engine, Outcome, Solution, Test};
use crate::record::{Record, Verdict};
use crate::text::compare::{Pieces, Rule};

pub struct Regen<'a> {
    pub engine: &'a Engine,
    /// Decides whether an existing output agrees.
    pub judge: Judge,
    pub dry_run: bool,
    pub overwrite: bool,
    pub allow_empty: bool,
}

/// What is to be done about one expected output.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Action {
    Create,
    Replace,
    /// It agrees already.
    Keep,
    /// There is no output to save, or nowhere safe to save it.
    Fail,
}

/// Hears how a regeneration goes.
pub trait Listener: Send {
    /// What was found for a test, as soon as it is known. `target` names its expected output.
    fn found(&mut self, action: Action, target: &str, record: &Record) -> io::Result<()>;
    /// Whether [`Listener::agrees_to_replace`] may say yes.
    fn can_ask(&self) -> bool;
    /// Asked once, after all that differ have been found.
    fn agrees_to_replace(&mut self, count: u64) -> io::Result<bool>;
    /// The final record of a test.
    fn record(&mut self, record: &Record) -> io::Result<()>;
}

impl Regen<'_> {
    /// The record of a solution, which fails unless its output is fit to be saved.
    fn record(&self, test: Test, solution: &Solution) -> io::Result<Record<'static>> {
        let mut record = solution.record(test)?.owned();
        let is_program = matches!(solution.outcome, Outcome::Ran(_));
        if is_program
            && solution.succeeded()
            && !self.allow_empty
            && Pieces::new(solution.output()?, Rule::Tokens)?.next()?.is_none()
        {
            record.verdict = Verdict::RuntimeError;
            record.message = "the output is empty; --allow-empty saves it all the same".into();
        }
        Ok(record)
    }
}

/// Marks a record as failed because its output could not be saved.
fn unsaved(record: &mut Record, cause: impl ToString) -> Action {
    (record.verdict, record.message) = (Verdict::NoExpected, cause.to_string().into());
    Action::Fail
}
