//! Regenerating answers and generated inputs, in place or in a new copy of the data, in three steps.
//!
//! 1. **Plan.** Solve every test, decide what should become of each answer, and stage the new
//!    contents in hidden files. Nothing of the user's changes.
//! 2. **Confirm.** The caller sees what the [`Plan`] would replace, and gives its [`Consent`].
//! 3. **Apply.** The plan is carried out that far, and each test gets its entry.
//!
//! A dry run makes the same plan without staging, and applies it without writing.

mod arrangement;
mod cells;
mod copy;
mod in_place;
mod plan;
mod privacy;
mod refusals;
#[cfg(test)]
mod round_trip;
mod targets;

use std::io;

pub use self::arrangement::{Arrangement, losses};
pub use self::copy::Export;
use self::plan::Step;
pub use self::plan::{Consent, Counts, Plan, Tally};
use crate::engine::{Engine, Workload, whole_test};
use crate::jobs::rebuild::mismatch;
use crate::judge::{Attempt, Judge, Judgement, Ruling, Solver, Verdict};
use crate::package::tidy::encoded;
use crate::package::{Access, Answer, Source, Test, Tidying};
use crate::record::{Action, Subject};
use crate::store::blob::Blob;
use crate::store::destination::Mode;
use crate::text::clean::Text;
use crate::text::pieces::{Pieces, Spacing};
use crate::text::value::preview;

pub struct Regen<'a> {
    pub engine: &'a Engine,
    /// `None` to copy the answers as they are.
    pub solver: Option<&'a Solver>,
    /// Decides whether an existing answer agrees.
    pub judge: &'a Judge<'a>,
    pub mode: Mode,
    pub allow_empty: bool,
}

/// One answer of a test, and what should become of it.
struct Assessed<'e> {
    step: Step,
    /// `None` for a cell, and where the answer has no place.
    file: Option<&'e Source>,
    /// `None` if there is none that is fit to be saved.
    output: Option<Blob>,
}

impl<'a> Regen<'a> {
    fn solvers(&self) -> (&'a [Solver], Workload) {
        let solvers = self.solver.map_or(&[][..], std::slice::from_ref);
        (solvers, Workload::of(solvers, self.judge.checker.is_some()))
    }

    /// Judges the output against each answer that the test has, or would have.
    fn assess(&self, test: Test<'a, '_>, attempt: &Attempt) -> io::Result<Vec<Assessed<'a>>> {
        let (subject, judgement) = whole_test(test, &self.solvers().0[0], attempt)?;
        let mut step = Step::new(subject.owned(), judgement.owned());
        let first_file = if let Answer::File(file) = test.answer() { Some(file) } else { None };
        let Some(output) = attempt.output()? else {
            return Ok(vec![Assessed { step, file: first_file, output: None }]);
        };
        // Where the checker takes part in the run, the answer file is data for it, and not an output.
        // So the file is kept as it is, or created empty.
        if let Some(ruling) = attempt.run().and_then(|run| run.ruling.clone()) {
            if ruling.verdict.is_accepted() {
                step.action = if test.answer().exists() { Action::Keep } else { Action::Create };
            }
            step.judgement.rule(ruling);
            let output = attempt.run().map(|run| run.input.answer.clone());
            return Ok(vec![Assessed { step, file: first_file, output }]);
        }
        if let Some(cause) = self.fault_in_output(test, attempt, &output)? {
            step.fail(cause);
            return Ok(vec![Assessed { step, file: first_file, output: None }]);
        }
        let files = [first_file].into_iter().chain(test.input.other_answers().iter().map(Some));
        let against = |file: Option<&'a Source>| {
            let ruling = match file {
                Some(file) => self.against_file(test, attempt, &output, file)?,
                None => self.judge.rule_on(test, attempt)?.expect("it has an output"),
            };
            let mut step = step.clone();
            step.action = action_for(&ruling, test);
            // An output with the published hash is right, whatever the old answer is.
            step.tests_solver = test.rules.hashes.is_none();
            step.judgement.rule(ruling);
            Ok(Assessed { step, file, output: Some(output.clone()) })
        };
        files.map(against).collect()
    }

    /// Why `output` is not fit to be saved, whatever the old answer is.
    fn fault_in_output(
        &self,
        test: Test,
        attempt: &Attempt,
        output: &Blob,
    ) -> io::Result<Option<String>> {
        if let Some(hashes) = &test.rules.hashes
            && let Some(cause) = mismatch(hashes.answer.as_deref(), output.reader())?
        {
            return Ok(Some(format!("the output {cause}")));
        }
        if attempt.run().is_some() && !self.may_be_empty(test) && is_blank(output)? {
            return Ok(Some("the output is empty; --allow-empty saves it all the same".into()));
        }
        Ok(None)
    }

    fn against_file(
        &self,
        test: Test,
        attempt: &Attempt,
        output: &Blob,
        file: &Source,
    ) -> io::Result<Ruling> {
        let answer = match self.judge.answer_file(file, test.rules)? {
            Ok(answer) => answer,
            Err(ruling) => return Ok(ruling),
        };
        if test.rules.hashes.is_none() {
            let input = || self.judge.input_of(test, attempt);
            return self.judge.compare(test.rules, input, output, &answer);
        }
        // The output has the published hash, so no other answer does, whatever a checker accepts.
        let ruling = if answer.has_same_bytes(output)? {
            Ruling::accepted()
        } else {
            Ruling::new(Verdict::WrongAnswer, "it does not match hash.json")
        };
        Ok(Ruling { expected: Some(preview(Box::new(answer.reader()))?.0), ..ruling })
    }

    /// An empty output is most often a mistake, but not if it has a hash or an interactor left it.
    fn may_be_empty(&self, test: Test) -> bool {
        let is_dialogue =
            matches!(self.solver, Some(Solver::Program(own)) if own.dialogue.is_some());
        self.allow_empty
            || test.rules.hashes.is_some()
            || (is_dialogue && test.rules.membership.is_some())
    }

    /// The input itself, if it has just been made and is new or differs.
    fn assess_input(&self, test: Test<'a, '_>) -> io::Result<Option<Assessed<'a>>> {
        let source = &test.input.source;
        let Access::Made(made) = &source.access else { return Ok(None) };
        let contents = made.contents.clone();
        let mut judgement =
            Judgement { answer: Some(preview(source.open()?)?.0), ..Judgement::default() };
        let mut action = Action::Create;
        if let Some(difference) = &made.difference {
            let expected = Some(preview(Box::new(std::fs::File::open(&source.path)?))?.0);
            judgement.rule(Ruling { expected, ..Ruling::new(Verdict::WrongAnswer, difference) });
            action = Action::Replace;
        }
        let step = Step::of_input(Subject::of(test).owned(), judgement, action);
        Ok(Some(Assessed { step, file: Some(source), output: Some(contents) }))
    }

    /// The output as an answer file beside its input must hold it.
    fn for_file(&self, test: Test, output: &Blob) -> io::Result<Blob> {
        let (output, encoding) =
            (self.judge.tidy(test.rules, output)?, self.engine.context.reader.encoding);
        let Some(encoding) = encoding.filter(|_| test.rules.tidying == Tidying::On) else {
            return Ok(output);
        };
        encoded(&output, encoding)?.ok_or_else(|| {
            io::Error::other(format!("the output has text that {} cannot hold", encoding.name()))
        })
    }
}

fn action_for(ruling: &Ruling, test: Test) -> Action {
    match ruling.verdict {
        Verdict::Accepted => Action::Keep,
        Verdict::WrongAnswer | Verdict::Partial => Action::Replace,
        Verdict::NoExpected if !test.answer().exists() => Action::Create,
        _ => Action::Fail,
    }
}

fn is_blank(output: &Blob) -> io::Result<bool> {
    let text = Text::new(Box::new(output.reader()), None)?;
    Ok(Pieces::new(text, Spacing::Tokens).next()?.is_none())
}
