//! Solving one test, and judging the output.

mod answers;
mod attempt;
mod built_in;
mod by_case;
pub mod checker;
mod dialogue;
pub mod grader;
pub mod grading;
mod output;
mod program;
mod score;
mod solver;
mod validator;
mod verdict;

use std::sync::Arc;

pub use answers::Answers;
pub use attempt::{Attempt, Outcome};
pub use by_case::CaseAnswers;
pub use dialogue::{Dialogue, interactor_style};
pub use output::{AnswerSource, Judge};
pub use program::{CROWDING, ProgramRun, Submission, wall_limit};
pub use solver::Solver;
pub use validator::{Validator, Validity};
pub use verdict::{Cost, Feedback, Judgement, Ruling, Verdict};

use crate::exec::launcher::Launchers;
use crate::exec::{Builder, Caching, Languages, Workshop};
use crate::package::Reader;
use crate::support::cancel::Cancellation;
use crate::support::pool::Pool;

/// What all the work of one run shares.
pub struct Context {
    pub reader: Reader,
    pub pool: Pool,
    pub executor: Box<Caching>,
    pub workshop: Arc<Workshop>,
    pub cancellation: Cancellation,
}

impl Context {
    /// A context in which no program is confined.
    pub fn new(reader: Reader, pool: Pool) -> Context {
        let cancellation = Cancellation::default();
        let executor = Box::new(Caching::new(Launchers::new(&cancellation)));
        Context { reader, pool, executor, workshop: Arc::default(), cancellation }
    }

    pub fn builder(&self, languages: &Languages) -> Builder {
        Builder::new(languages.clone(), self.workshop.clone())
    }

    #[cfg(test)]
    pub fn stand_in(threads: usize, executor: impl crate::exec::Executor + 'static) -> Context {
        let pool = Pool::new(std::num::NonZeroUsize::new(threads));
        let executor = Box::new(Caching::new(executor));
        Context { executor, ..Context::new(Reader::default(), pool) }
    }
}
