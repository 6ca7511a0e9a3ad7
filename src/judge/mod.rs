//! Solving one test, and judging the output.

mod answers;
mod attempt;
mod built_in;
mod by_case;
pub mod checker;
mod dialogue;
pub mod grading;
mod output;
mod program;
mod score;
mod solver;
mod validator;
mod verdict;

pub use answers::Answers;
pub use attempt::{Attempt, Outcome};
pub use by_case::CaseAnswers;
pub use dialogue::{Dialogue, interactor_style};
pub use output::{AnswerSource, Judge};
pub use program::{CROWDING, ProgramRun, Submission};
pub use solver::Solver;
pub use validator::{Validator, Validity};
pub use verdict::{Cost, Feedback, Judgement, Ruling, Verdict};

use crate::exec::Executor;
use crate::exec::launcher::Launchers;
use crate::package::Reader;
use crate::support::cancel::Cancellation;
use crate::support::pool::Pool;

/// What all the work of one run shares.
pub struct Context {
    pub reader: Reader,
    pub pool: Pool,
    pub executor: Box<dyn Executor>,
    pub cancellation: Cancellation,
}

impl Context {
    pub fn new(reader: Reader, pool: Pool) -> Context {
        let cancellation = Cancellation::default();
        Context { reader, pool, executor: Box::new(Launchers::new(&cancellation)), cancellation }
    }

    #[cfg(test)]
    pub fn stand_in(threads: usize, executor: impl Executor + 'static) -> Context {
        let pool = Pool::new(std::num::NonZeroUsize::new(threads));
        Context { executor: Box::new(executor), ..Context::new(Reader::default(), pool) }
    }
}
