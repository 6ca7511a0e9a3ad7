//! One run of one solution, judged for each test that has its input.

use std::io;
use std::sync::Arc;

use super::Work;
use super::contents::alike;
use crate::exec::Sharing;
use crate::judge::grading::Grader;
use crate::judge::{Attempt, Dialogue, Judge, Judgement, Outcome, Submission, Verdict};
use crate::package::Rules;

/// The package's own programs that judge.
pub struct Jury<'a> {
    pub judge: Judge<'a>,
    pub dialogue: Option<Arc<Dialogue>>,
    pub grader: Option<Grader>,
}

#[derive(Clone)]
pub struct Trial {
    pub judgement: Judgement<'static>,
    /// All that the checker wrote for the judges, where an expectation asks about that.
    pub feedback: String,
}

impl Trial {
    pub fn verdict(&self) -> Verdict {
        self.judgement.verdict
    }

    pub fn cpu_ns(&self) -> u64 {
        self.judgement.cost.nanos().unwrap_or(0)
    }
}

/// `rules` are those of the run's first test, with the time limit that is in force.
pub fn run(
    work: &Work,
    jury: &Jury,
    submission: &Submission,
    tests: &[usize],
    rules: &Rules,
    sharing: Sharing,
) -> io::Result<Vec<(usize, Trial)>> {
    let (context, package) = (&*work.engine.context, &work.engine.package);
    let input = submission.load(context, package.file_test(tests[0]))??;
    let run = match sharing {
        Sharing::SideBySide => submission.run(context, rules, input)?,
        Sharing::Alone => submission.run_once(context, rules, input, sharing)?,
    };
    let attempt = Attempt { problem: None, input_hash: None, outcome: Outcome::Ran(Box::new(run)) };
    let unjudged = attempt.judgement()?.owned();

    let mut trials = Vec::new();
    let key =
        |test| (work.contents.answers[test], &package.file_test(test).rules.checker_arguments);
    for same in alike(tests.iter().copied(), key) {
        let ruling = jury.judge.unscored_ruling(package.file_test(same[0]), &attempt)?;
        let feedback = ruling
            .as_ref()
            .and_then(|ruling| ruling.feedback.as_ref())
            .filter(|_| work.keeps_feedback);
        for test in same {
            let mut judgement = unjudged.clone();
            if let Some(ruling) = &ruling {
                judgement.rule(ruling.clone().scored(package.file_test(test).rules.worth));
            }
            // Every result is kept until the end, and only a failure's outputs are of interest.
            if judgement.verdict.passed() {
                (judgement.answer, judgement.expected) = (None, None);
            }
            let feedback = feedback.map(|own| own.message.clone()).unwrap_or_default();
            trials.push((test, Trial { judgement, feedback }));
        }
    }
    Ok(trials)
}
