//! What a solver made of one test, before the output is judged.

use std::io;

use super::{Answers, Cost, Judgement, ProgramRun, Verdict};
use crate::package::Refusal;
use crate::problem::cases::Solved;
use crate::store::blob::Blob;
use crate::text::hash::{Hash, TokenHash};
use crate::text::value::{Value, preview};

#[derive(Clone)]
pub struct Attempt {
    pub problem: Option<&'static str>,
    pub input_hash: Option<Hash>,
    pub outcome: Outcome,
}

#[derive(Clone)]
pub enum Outcome {
    Answers(Answers),
    Ran(Box<ProgramRun>),
    /// Nothing was run, and why.
    Refused(Verdict, Box<str>),
}

impl From<Refusal> for Attempt {
    fn from(Refusal { problem, message }: Refusal) -> Self {
        let outcome = Outcome::Refused(Verdict::InvalidInput, message.into());
        Attempt { problem, input_hash: None, outcome }
    }
}

impl Attempt {
    /// The bytes that it holds on the heap.
    #[inline]
    pub fn weight(&self) -> usize {
        match &self.outcome {
            Outcome::Answers(answers) => answers.weight(),
            Outcome::Ran(run) => {
                run.input.bytes.weight() + run.output.as_ref().map_or(0, Blob::weight)
            }
            Outcome::Refused(_, message) => message.len(),
        }
    }

    /// The one result of a test that has one case.
    #[inline]
    pub fn single(&self) -> Option<&Solved> {
        match &self.outcome {
            Outcome::Answers(Answers::One(one)) => Some(one),
            _ => None,
        }
    }

    pub fn run(&self) -> Option<&ProgramRun> {
        if let Outcome::Ran(run) = &self.outcome { Some(run) } else { None }
    }

    /// The output as a judge would get it, unless the solver failed.
    pub fn output(&self) -> io::Result<Option<Blob>> {
        match &self.outcome {
            Outcome::Answers(answers) => answers.text().map(Some),
            Outcome::Ran(run) => Ok(run.output.clone()),
            Outcome::Refused(..) => Ok(None),
        }
    }

    /// The size of the whole test: the sum over its cases, or the bytes of a program's input.
    #[inline]
    pub fn size(&self) -> io::Result<Option<u64>> {
        Ok(match &self.outcome {
            Outcome::Answers(answers) => Some(sum(answers, |solved| solved.size.into())?),
            Outcome::Ran(run) => Some(run.input.bytes.len()),
            Outcome::Refused(..) => None,
        })
    }

    /// The judgement of the whole test so far: `solved`, or how the solver failed.
    #[inline]
    pub fn judgement(&self) -> io::Result<Judgement<'_>> {
        match self.single() {
            Some(solved) => Ok(Judgement::of_case(solved)),
            None => self.judgement_of_output(),
        }
    }

    fn judgement_of_output(&self) -> io::Result<Judgement<'_>> {
        let (verdict, message, cost) = match &self.outcome {
            Outcome::Answers(answers) if answers.len() == 0 => (Verdict::Solved, "", Cost::None),
            Outcome::Answers(answers) => {
                let nanos = sum(answers, |solved| solved.nanos as u64)?;
                (Verdict::Solved, "", Cost::Solving { nanos })
            }
            Outcome::Ran(run) => (run.verdict, &*run.message, Cost::Process(run.usage)),
            Outcome::Refused(verdict, message) => (*verdict, &**message, Cost::None),
        };
        let (message, is_reused) = (message.into(), self.run().is_some_and(|run| run.is_reused));
        let mut judgement = Judgement { verdict, message, cost, is_reused, ..Judgement::default() };
        if let Some(output) = self.output()? {
            let (answer, is_whole) = preview(Box::new(output.unbuffered()))?;
            judgement.answer = Some(answer);
            if self.input_hash.is_some() && !is_whole {
                judgement.answer_hash = Some(TokenHash::of(Box::new(output.reader()))?);
            }
        }
        Ok(judgement)
    }
}

impl Judgement<'_> {
    #[inline]
    pub fn of_case(solved: &Solved) -> Judgement<'static> {
        Judgement {
            answer: Some(Value::Number(solved.answer)),
            cost: Cost::Solving { nanos: solved.nanos as u64 },
            ..Judgement::default()
        }
    }
}

#[inline]
fn sum(answers: &Answers, part: impl Fn(&Solved) -> u64) -> io::Result<u64> {
    let mut total = 0;
    answers.for_each(|solved| {
        total += part(solved);
        Ok(())
    })?;
    Ok(total)
}
