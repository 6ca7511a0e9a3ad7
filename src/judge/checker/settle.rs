//! Finding out a checker's style, once, before anything is judged.
//!
//! A style fits if under it the checker accepts a test's own answer and rejects junk. Called in
//! the wrong style, a checker may crash, hang or accept everything, and none of that is a verdict.

use std::time::Duration;
use std::{io, thread};

use super::{Checker, Files, Style, ask};
use crate::exec::{End, Executor, Limits, Program};
use crate::judge::Verdict;
use crate::store::blob::Blob;

/// The first wins a tie. Those that must give a sign of their own come before those that only exit.
const PREFERENCE: [Style; 5] =
    [Style::Kattis, Style::Lemon, Style::Cms, Style::Testlib, Style::Hustoj];
const JUNK: &str = "this-is-no-answer\n";

/// A test with an answer that should be right.
pub struct Sample {
    pub name: String,
    pub input: Blob,
    pub answer: Blob,
}

enum Fit {
    /// Greater is better: the kinds of junk that got no credit, then those that were properly rejected.
    Fits([usize; 2]),
    Misfit(String),
    Hangs(String),
}

/// Tries `samples` until one settles the style, since a stored answer may be wrong.
/// With no samples there is nothing to judge either, and so no checker.
pub fn settle(
    executor: &dyn Executor,
    program: Program,
    samples: impl Iterator<Item = io::Result<Sample>>,
) -> io::Result<Option<Checker>> {
    let mut first_failure = None;
    for sample in samples {
        let sample = sample?;
        let trial = Trial { executor, program: &program, sample: &sample };
        if trial.is_real_testlib()? {
            return Ok(Some(Checker::new(program, Style::Testlib)));
        }
        let fits = trial.in_every_style()?;
        let ranked = fits.iter().rev().filter_map(|(style, fit)| match fit {
            Fit::Fits(rank) => Some((*style, rank)),
            _ => None,
        });
        if let Some((style, _)) = ranked.max_by_key(|&(_, rank)| rank) {
            return Ok(Some(Checker::new(program, style)));
        }
        first_failure.get_or_insert_with(|| no_style_fits(&program, &sample, &fits));
        if fits.iter().any(|(_, fit)| matches!(fit, Fit::Hangs(_))) {
            break;
        }
    }
    first_failure.map_or(Ok(None), Err)
}

fn no_style_fits(program: &Program, sample: &Sample, fits: &[(Style, Fit)]) -> io::Error {
    let mut message = format!(
        "the checker {} does not both accept the answer of {} and reject junk, in any style. \
         Mend it, or name its style with --checker-style.",
        program.name, sample.name
    );
    let mut causes: Vec<(Vec<&str>, &String)> = Vec::new();
    for (style, fit) in fits {
        let (Fit::Misfit(cause) | Fit::Hangs(cause)) = fit else { continue };
        match causes.iter_mut().find(|(_, own)| *own == cause) {
            Some((styles, _)) => styles.push(style.name()),
            None => causes.push((vec![style.name()], cause)),
        }
    }
    for (styles, cause) in causes {
        message += &format!("\n  as {}: {}", styles.join(", "), cause.replace('\n', "\n    "));
    }
    io::Error::other(message)
}

struct Trial<'a> {
    executor: &'a dyn Executor,
    program: &'a Program,
    sample: &'a Sample,
}

impl Trial<'_> {
    fn files<'a>(&'a self, output: &'a Blob) -> Files<'a> {
        Files { input: &self.sample.input, output, answer: &self.sample.answer }
    }

    /// testlib names itself by its words, and then no other style needs trying.
    fn is_real_testlib(&self) -> io::Result<bool> {
        let limits = brief_limits(Duration::ZERO);
        let says = |output: &Blob, verdict, lead| {
            let (ruling, run) =
                ask(self.executor, self.program, Style::Testlib, self.files(output), limits)?;
            io::Result::Ok(ruling.verdict == verdict && run.stderr.starts_with(lead))
        };
        Ok(says(&self.sample.answer, Verdict::Accepted, "ok ")?
            && says(&JUNK.into(), Verdict::WrongAnswer, "wrong ")?)
    }

    /// All at once, so that a checker that hangs is waited for only once.
    fn in_every_style(&self) -> io::Result<Vec<(Style, Fit)>> {
        thread::scope(|scope| {
            let trials = PREFERENCE.map(|style| scope.spawn(move || Ok((style, self.fit(style)?))));
            trials.into_iter().map(|trial| trial.join().expect("a trial does not panic")).collect()
        })
    }

    fn fit(&self, style: Style) -> io::Result<Fit> {
        let judge =
            |output, limits| ask(self.executor, self.program, style, self.files(output), limits);
        let (own, run) = judge(&self.sample.answer, Limits::JURY)?;
        match own.verdict {
            Verdict::Accepted => {}
            _ if matches!(run.end, End::OverCpu | End::OverWall) => {
                return Ok(Fit::Hangs(own.message));
            }
            Verdict::CheckerFailed => return Ok(Fit::Misfit(own.message)),
            _ => return Ok(Fit::Misfit(format!("it rejects the answer: {}", own.message))),
        }
        let limits = brief_limits(Duration::from_nanos(run.usage.wall_ns));
        let junk = self.junk()?;
        let verdicts: Vec<Verdict> = junk
            .iter()
            .map(|output| Ok(judge(output, limits)?.0.verdict))
            .collect::<io::Result<_>>()?;
        let count = |verdict| verdicts.iter().filter(|&&own| own == verdict).count();
        let (accepted, failed) = (count(Verdict::Accepted), count(Verdict::CheckerFailed));
        // Crashing on what it cannot read, and accepting all that it can, is rejecting nothing.
        if verdicts[0] == Verdict::Accepted || (accepted > 0 && accepted + failed == junk.len()) {
            return Ok(Fit::Misfit("it accepts junk".into()));
        }
        Ok(Fit::Fits([junk.len() - accepted, junk.len() - accepted - failed]))
    }

    /// The first must be rejected. The others may happen to be right, but they tell apart two
    /// orders of the arguments: few checkers mind a bad answer as much as a bad output.
    fn junk(&self) -> io::Result<Vec<Blob>> {
        let answer = self.sample.answer.head(1 << 20)?;
        let mut junk = vec![Blob::from(JUNK)];
        if !answer.trim_ascii().is_empty() {
            junk.push(Blob::default());
        }
        if answer.iter().any(u8::is_ascii_digit) {
            let other_digit = |byte: &u8| {
                if byte.is_ascii_digit() { b'1' + (byte - b'0' + 3) % 9 } else { *byte }
            };
            junk.push(answer.iter().map(other_digit).collect::<Vec<u8>>().into());
        }
        Ok(junk)
    }
}

/// A checker may loop for ever on junk, so that gets little more time than the answer took.
fn brief_limits(usual: Duration) -> Limits {
    let time = (usual * 10).clamp(Duration::from_secs(1), Limits::JURY.cpu);
    Limits { cpu: time, idle: time, ..Limits::JURY }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::exec::stand_in::{StandIn, text};
    use crate::exec::{Execution, Finished, Word};

    /// Each sample has the input `3 4`, to which 7 is the right answer.
    fn settled(answers: &[&str], checker: fn(&Execution) -> Finished) -> Result<Style, String> {
        let sample = |answer: &&str| {
            Ok(Sample { name: "1.in".into(), input: "3 4".into(), answer: (*answer).into() })
        };
        let found =
            settle(&StandIn::new(checker), Program::stand_in("./c"), answers.iter().map(sample));
        found.map(|checker| checker.unwrap().style).map_err(|error| error.to_string())
    }

    fn exit_unless(is_right: bool) -> Finished {
        Finished::exited(i32::from(!is_right))
    }

    #[test]
    fn each_style_is_recognised() {
        let style = |checker| settled(&["7"], checker).unwrap();
        assert_eq!(style(|run| exit_unless(run.argument_text(2) == "7")), Style::Testlib);
        assert_eq!(style(|run| exit_unless(run.argument_text(3) == "7")), Style::Hustoj);
        assert_eq!(
            style(|run| Finished::exited(if text(&run.stdin) == "7" { 42 } else { 43 })),
            Style::Kattis
        );
        let cms = |run: &Execution| {
            Finished::exited(0).printing(if run.argument_text(2) == run.argument_text(3) {
                "1.0"
            } else {
                "0.0"
            })
        };
        assert_eq!(style(cms), Style::Cms);
        let lemon = |run: &Execution| match run.words.len() {
            7 => Finished::exited(0)
                .writing("score", if run.argument_text(2) == "7" { "100" } else { "0" }),
            _ => Finished::ended(End::Signalled(11)),
        };
        assert_eq!(style(lemon), Style::Lemon);
    }

    #[test]
    fn the_order_of_the_arguments_shows_in_what_an_empty_file_gets() {
        let same = |run: &Execution| exit_unless(run.argument_text(2) == run.argument_text(3));
        assert_eq!(settled(&["7"], same), Ok(Style::Testlib));
        let reads_as_far_as_the_answer =
            |run: &Execution| exit_unless(run.argument_text(3).starts_with(&run.argument_text(2)));
        assert_eq!(settled(&["7"], reads_as_far_as_the_answer), Ok(Style::Hustoj));
    }

    #[test]
    fn a_checker_that_rejects_nothing_or_everything_has_no_style() {
        assert!(settled(&["7"], |_| Finished::exited(0)).unwrap_err().contains("it accepts junk"));
        assert!(
            settled(&["7"], |_| Finished::exited(1)).unwrap_err().contains("rejects the answer")
        );
        let only_crashes = |run: &Execution| match run.argument_text(2).parse::<u8>() {
            Ok(_) => Finished::exited(0),
            Err(_) => Finished::exited(1).saying("Traceback (most recent call last):"),
        };
        assert!(settled(&["7"], only_crashes).is_err());
    }

    #[test]
    fn a_wrong_stored_answer_does_not_decide_wherever_it_comes() {
        for answers in [["8", "7"], ["7", "8"]] {
            assert_eq!(
                settled(&answers, |run| exit_unless(run.argument_text(3) == "7")),
                Ok(Style::Hustoj)
            );
        }
    }

    #[test]
    fn a_checker_that_hangs_is_not_tried_on_further_tests() {
        let executor = StandIn::new(|_: &Execution| Finished::ended(End::OverWall));
        let sample = || Ok(Sample { name: "1.in".into(), input: "".into(), answer: "7".into() });
        assert!(
            settle(&executor, Program::stand_in("./c"), [sample(), sample()].into_iter()).is_err()
        );
        assert_eq!(executor.seen.lock().unwrap().len(), 1 + PREFERENCE.len());
    }

    #[test]
    fn kattis_flags_come_after_the_three_paths() {
        let executor = StandIn::new(|_: &Execution| Finished::exited(42));
        let checker = Checker::new(Program::stand_in("./my-v eps 1e-6"), Style::Kattis);
        let empty = &Blob::default();
        checker
            .judge(&executor, Files { input: empty, output: empty, answer: empty }, &[])
            .unwrap();
        let words = &executor.seen.lock().unwrap()[0].words;
        assert_eq!(words[1], Word::Private("input".into()));
        assert_eq!(words[4..], ["eps", "1e-6"].map(|flag| Word::Literal(flag.into())));
    }
}
