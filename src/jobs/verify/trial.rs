//! One run of one solution, judged for each test that has its input.

use std::io;
use std::sync::Arc;

use super::Work;
use crate::engine::is_recoverable;
use crate::exec::Sharing;
use crate::judge::grader::Grader;
use crate::judge::{Attempt, Dialogue, Judge, Judgement, Outcome, Submission, Verdict};
use crate::package::{LoadedInput, Rules};
use crate::record::LEFT_OUT;
use crate::store::blob::{Blob, Changed};
use crate::support::alike;

/// The programs that judge the solutions: the checker, the interactor and the grader.
pub struct Jury<'a> {
    pub judge: Judge<'a>,
    pub dialogue: Option<Arc<Dialogue>>,
    pub grader: Option<Grader>,
}

/// One solution's result on one test.
#[derive(Clone)]
pub struct Trial {
    pub judgement: Judgement<'static>,
    /// All that the checker wrote for the judges, where an expectation asks about that.
    pub feedback: String,
    /// The whole message, where the judgement's has been cut so as not to quote a secret test.
    pub secret_message: String,
}

impl Trial {
    fn of(judgement: Judgement<'static>) -> Trial {
        Trial { judgement, feedback: String::new(), secret_message: String::new() }
    }

    /// Takes all that comes from the test out of the judgement. `ending` is what may still be said.
    fn keep_secret(&mut self, ending: &str) {
        let judgement = &mut self.judgement;
        (judgement.answer, judgement.expected, judgement.answer_hash) = (None, None, None);
        if judgement.message != ending {
            self.secret_message = std::mem::take(&mut judgement.message).into_owned();
            let separator = if ending.is_empty() { "" } else { "; " };
            judgement.message = format!("{ending}{separator}{LEFT_OUT}").into();
        }
    }

    pub fn verdict(&self) -> Verdict {
        self.judgement.verdict
    }

    pub fn cpu_ns(&self) -> u64 {
        self.judgement.cost.nanos().unwrap_or(0)
    }
}

impl Work<'_> {
    pub fn loaded_input(&self, test: usize) -> LoadedInput {
        LoadedInput { answer: self.contents.answer(test), ..self.contents.input(test).into() }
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
    let input = work.loaded_input(tests[0]);
    let run = match sharing {
        Sharing::SideBySide => submission.run(context, rules, input),
        Sharing::Alone => submission.run_once(context, rules, input, sharing),
    };
    let run = match run {
        // A program that cannot be started keeps no other from being judged.
        Err(error) if is_recoverable(&error) && !Changed::caused(&error) => {
            let (verdict, message) = (Verdict::NotRun, error.to_string().into());
            let judgement = Judgement { verdict, message, ..Judgement::default() };
            let trial = Trial::of(judgement);
            return Ok(tests.iter().map(|&test| (test, trial.clone())).collect());
        }
        run => run?,
    };
    let (own_ruling, output) = (run.ruling.clone(), run.output.clone());
    // How the run ended, in dpbatch's own words. The program's standard error follows the semicolon.
    let ending = run.message.split(';').next().unwrap_or_default().to_owned();
    let attempt = Attempt { problem: None, input_hash: None, outcome: Outcome::Ran(Box::new(run)) };
    let unjudged = attempt.judgement()?.owned();

    let mut trials = Vec::new();
    let key = |test| {
        (work.contents.answer_digests[test], &package.file_test(test).rules.checker_arguments)
    };
    for same in alike(tests.iter().copied(), key) {
        let judge = |output: &Blob| {
            let (rules, answer) = (package.file_test(same[0]).rules, work.contents.answer(same[0]));
            jury.judge.compare(rules, || Ok(work.contents.input(same[0])), output, &answer)
        };
        let ruling = match &own_ruling {
            Some(ruling) => Some(ruling.clone()),
            None => output.as_ref().map(judge).transpose()?,
        };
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
            let mut trial = Trial { feedback, ..Trial::of(judgement) };
            if !work.may_quote(test) {
                trial.keep_secret(&ending);
            }
            trials.push((test, trial));
        }
    }
    Ok(trials)
}
