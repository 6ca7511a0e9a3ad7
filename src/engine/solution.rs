//! What a solver made of one test, and the records that tell of it.

use std::io::{self, Read, Write};

use super::{Refusal, Test, Weigh};
use crate::exec::Usage;
use crate::problem::cases::Solved;
use crate::record::{Hash, Record, Value, Verdict};
use crate::store::spool::Spool;
use crate::text::clean::{Bytes, Text};
use crate::text::compare::TokenHash;

/// The bytes of an output that a record keeps.
const PREVIEW_BYTES: usize = 256;

pub struct Solution {
    pub problem: Option<&'static str>,
    pub hash: Option<Hash>,
    pub outcome: Outcome,
}

pub enum Outcome {
    Answers(Answers),
    Ran(Box<Execution>),
    Invalid(String),
}

/// One run of an outside program.
pub struct Execution {
    pub input: Spool,
    pub usage: Usage,
    /// The output, or how the run failed.
    pub result: Result<Spool, (Verdict, String)>,
}

/// The results of the cases of one test.
pub enum Answers {
    One(Solved),
    Batch(Vec<Solved>),
    Many(Box<Spool>),
}

impl Answers {
    pub(super) fn extend(&mut self, solved: Vec<Solved>) -> io::Result<()> {
        match self {
            Answers::Batch(none) if none.is_empty() => {
                *self =
                    if let [one] = solved[..] { Answers::One(one) } else { Answers::Batch(solved) };
            }
            Answers::Many(spool) => spool.write_all(bytemuck::cast_slice(&solved))?,
            _ => {
                let mut spool = Box::<Spool>::default();
                self.for_each(|earlier| spool.write_all(bytemuck::bytes_of(earlier)))?;
                spool.write_all(bytemuck::cast_slice(&solved))?;
                *self = Answers::Many(spool);
            }
        }
        Ok(())
    }

    pub fn len(&self) -> u64 {
        match self {
            Answers::One(_) => 1,
            Answers::Batch(batch) => batch.len() as u64,
            Answers::Many(spool) => spool.len() / size_of::<Solved>() as u64,
        }
    }

    #[inline]
    pub fn for_each(&self, mut visit: impl FnMut(&Solved) -> io::Result<()>) -> io::Result<()> {
        let spool = match self {
            Answers::One(one) => return visit(one),
            Answers::Batch(batch) => return batch.iter().try_for_each(visit),
            Answers::Many(spool) => spool,
        };
        let (mut reader, mut left) = (spool.reader()?, self.len());
        let mut buffer = vec![bytemuck::Zeroable::zeroed(); 2048];
        while left > 0 {
            let chunk: &mut [Solved] = &mut buffer[..left.min(2048) as usize];
            reader.read_exact(bytemuck::cast_slice_mut(chunk))?;
            chunk.iter().try_for_each(&mut visit)?;
            left -= chunk.len() as u64;
        }
        Ok(())
    }

    /// Writes one answer a line, as a judge expects them.
    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        self.for_each(|solved| {
            out.write_all(itoa::Buffer::new().format(solved.answer).as_bytes())?;
            out.write_all(b"\n")
        })
    }
}

impl From<Refusal> for Solution {
    fn from(Refusal { problem, message }: Refusal) -> Self {
        Solution { problem, hash: None, outcome: Outcome::Invalid(message) }
    }
}

impl Weigh for Solution {
    fn weight(&self) -> usize {
        match &self.outcome {
            Outcome::Answers(Answers::One(_)) => 0,
            Outcome::Answers(Answers::Batch(batch)) => size_of_val(&batch[..]),
            Outcome::Answers(Answers::Many(spool)) => spool.weight(),
            // The constant keeps rounds of slow runs short, so that results come out steadily.
            Outcome::Ran(run) => {
                8192 + run.input.weight() + run.result.as_ref().map_or(0, Spool::weight)
            }
            Outcome::Invalid(message) => message.len(),
        }
    }
}

impl Solution {
    /// The one answer of a test that has one case.
    #[inline]
    pub fn single(&self) -> Option<&Solved> {
        match &self.outcome {
            Outcome::Answers(Answers::One(one)) => Some(one),
            _ => None,
        }
    }

    /// Whether there is an output.
    pub fn succeeded(&self) -> bool {
        match &self.outcome {
            Outcome::Answers(_) => true,
            Outcome::Ran(run) => run.result.is_ok(),
            Outcome::Invalid(_) => false,
        }
    }

    /// The output as a judge would get it, which is empty unless the solver succeeded.
    pub fn output(&self) -> io::Result<Bytes<'_>> {
        match &self.outcome {
            Outcome::Answers(answers) => {
                let mut text = Spool::default();
                answers.write(&mut text)?;
                text.into_reader()
            }
            Outcome::Ran(run) => run
                .result
                .as_ref()
                .map_or(Ok(Box::new(io::empty())), |output| Ok(output.reader()? as Bytes)),
            Outcome::Invalid(_) => Ok(Box::new(io::empty())),
        }
    }

    /// One record for the test as a whole.
    #[inline]
    pub fn record<'r>(&'r self, test: Test<'r, 'r>) -> io::Result<Record<'r>> {
        let mut record = test.record();
        self.describe(&mut record).map(|()| record)
    }

    /// Fills in all of a record but its name.
    #[inline]
    pub fn describe<'r>(&'r self, record: &mut Record<'r>) -> io::Result<()> {
        (record.problem, record.input_hash) = (self.problem.map(Into::into), self.hash);
        match (&self.outcome, self.single()) {
            (_, Some(solved)) => fill(record, solved),
            (Outcome::Invalid(message), _) => {
                (record.verdict, record.message) = (Verdict::InvalidInput, message.into())
            }
            (Outcome::Answers(answers), _) => {
                let (mut nanos, mut size) = (0, 0);
                answers.for_each(|solved| {
                    (nanos, size) = (nanos + solved.nanos as u64, size + u64::from(solved.size));
                    Ok(())
                })?;
                (record.time_ns, record.size) = ((answers.len() > 0).then_some(nanos), Some(size));
            }
            (Outcome::Ran(run), _) => {
                (record.time_ns, record.usage, record.size) =
                    (Some(run.usage.cpu_ns), Some(run.usage), Some(run.input.len()));
                if let Err((verdict, message)) = &run.result {
                    (record.verdict, record.message) = (*verdict, message.into());
                }
            }
        }
        if record.answer.is_none() && self.succeeded() {
            let (answer, whole) = preview(self.output()?)?;
            record.answer = Some(answer);
            if self.hash.is_some() && !whole {
                record.answer_hash = Some(Hash(TokenHash::of(self.output()?)?));
            }
        }
        Ok(())
    }

    /// The answers, if the test is a file whose cases each get a record.
    pub fn cases(&self, test: Test) -> Option<&Answers> {
        match &self.outcome {
            Outcome::Answers(answers) if test.row.is_none() && answers.len() > 0 => Some(answers),
            _ => None,
        }
    }

    /// Visits a record for each case of a file, or else the one for the whole test.
    #[inline]
    pub fn records<'r>(
        &'r self,
        test: Test<'r, 'r>,
        mut visit: impl FnMut(&mut Record<'r>) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut record = test.record();
        let Some(answers) = self.cases(test) else {
            return self.describe(&mut record).and_then(|()| visit(&mut record));
        };
        (record.problem, record.input_hash) = (self.problem.map(Into::into), self.hash);
        let mut number = 0;
        answers.for_each(|solved| {
            number += 1;
            record.case = Some(Value::Number(number));
            fill(&mut record, solved);
            visit(&mut record)
        })
    }
}

#[inline]
fn fill(record: &mut Record, solved: &Solved) {
    record.answer = Some(Value::Number(solved.answer));
    (record.time_ns, record.size) = (Some(solved.nanos as u64), Some(solved.size.into()));
}

/// The start of an output as a record keeps it, and whether that is all of it.
pub fn preview(output: Bytes) -> io::Result<(Value<'static>, bool)> {
    let mut head = Vec::new();
    Text::new(Box::new(output.take(4 * PREVIEW_BYTES as u64)), None)?
        .take(PREVIEW_BYTES as u64)
        .read_to_end(&mut head)?;
    let whole = head.len() < PREVIEW_BYTES;
    let text = String::from_utf8_lossy(head.trim_ascii_end());
    let shown = if whole { text.to_string() } else { format!("{text}…") };
    Ok((Value::of(shown.into()), whole && str::from_utf8(&head).is_ok()))
}
