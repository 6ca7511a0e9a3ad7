//! A package's own grader: a program that turns the results of a group's members into the group's.

use std::collections::HashMap;
use std::io;
use std::sync::Mutex;

use super::Verdict;
use crate::exec::{End, Executor, Limits, Program};
use crate::support::lock;
use crate::text::show;

/// The codes that graders use, from the worst.
pub(super) const CODES: [(&str, Verdict); 7] = [
    ("JE", Verdict::CheckerFailed),
    ("RTE", Verdict::RuntimeError),
    ("MLE", Verdict::MemoryLimit),
    ("TLE", Verdict::TimeLimit),
    ("OLE", Verdict::OutputLimit),
    ("WA", Verdict::WrongAnswer),
    ("AC", Verdict::Accepted),
];

/// The program, with all that it has replied so far.
pub struct Grader {
    program: Program,
    replies: Mutex<HashMap<Question, Reply>>,
}

/// What a grader is given for one group.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Question {
    arguments: Vec<String>,
    /// A line for each member, as in `AC 2.5`.
    stdin: String,
}

/// A verdict and a score, or what the grader did wrong.
type Reply = Result<(Verdict, f64), String>;

impl Question {
    pub(super) fn new(
        arguments: &[String],
        members: impl Iterator<Item = (Verdict, f64)>,
    ) -> Question {
        let line = |(verdict, score): (Verdict, f64)| {
            let code = CODES.iter().find(|(_, own)| *own == verdict).map_or("AC", |(code, _)| code);
            format!("{code} {score:?}\n")
        };
        Question { arguments: arguments.to_vec(), stdin: members.map(line).collect() }
    }
}

impl Grader {
    pub fn new(program: Program) -> Grader {
        Grader { program, replies: Mutex::default() }
    }

    /// `None` until it has been [asked](Grader::ask).
    pub(super) fn reply_to(&self, question: &Question) -> Option<Reply> {
        lock(&self.replies).get(question).cloned()
    }

    /// Runs the program, and keeps its reply for later [walks](super::grading::walk).
    pub fn ask(&self, executor: &dyn Executor, question: Question) -> io::Result<()> {
        let mut execution = self.program.execution(Limits::JURY);
        execution.add_arguments(&question.arguments);
        execution.stdin = question.stdin.as_str().into();
        let run = executor.run(&execution)?;
        let printed = String::from_utf8_lossy(&run.stdout.head(1000)?).into_owned();
        let reply = if run.end == End::Exited(0) {
            parse(&printed).ok_or_else(|| {
                let found = show::word(printed.trim().as_bytes());
                format!("printed {found}, expected a verdict and a score")
            })
        } else {
            Err(format!("failed: {}", run.describe(&Limits::JURY)))
        };
        let reply = reply.map_err(|cause| format!("the grader {} {cause}", self.program.name));
        lock(&self.replies).insert(question, reply);
        Ok(())
    }
}

/// Reads a reply such as `AC 2.5`. `JE` is not a result.
fn parse(printed: &str) -> Option<(Verdict, f64)> {
    let [code, score] = printed.split_whitespace().collect::<Vec<_>>()[..] else { return None };
    let (_, verdict) = CODES[1..].iter().find(|(own, _)| *own == code)?;
    Some((*verdict, score.parse().ok().filter(|score: &f64| score.is_finite())?))
}
