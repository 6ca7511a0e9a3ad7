//! How each judge calls its checkers, and how they answer.

use std::io;

use super::Files;
use super::crash::shows_crash;
use crate::exec::{End, Execution, Finished, Limits, Word};
use crate::judge::{Feedback, Ruling, Verdict};
use crate::package::{Scale, Style};
use crate::store::blob::Blob;
use crate::text::show;

const SHOWN_CHARACTERS: usize = 600;
const KEPT_FEEDBACK: u64 = 64 << 10;
/// What Lemon is told that a test is worth.
const LEMON_FULL_SCORE: f64 = 100.0;
const JUDGE_MESSAGE: &str = "feedback/judgemessage.txt";
const JUDGE_ERROR: &str = "feedback/judgeerror.txt";
const POINTS: &str = "feedback/score.txt";
const MULTIPLIER: &str = "feedback/score_multiplier.txt";

impl Style {
    pub(super) fn hand_over(self, files: Files, execution: &mut Execution) {
        let input = ("input", files.input);
        let (output, answer) = (("output", files.output), ("answer", files.answer));
        let named: &[(&str, &Blob)] = match self {
            Style::Testlib | Style::Lemon => &[input, output, answer],
            Style::Cms | Style::Hustoj => &[input, answer, output],
            Style::Kattis => &[input, answer],
        };
        for &(name, contents) in named {
            execution.files.push((name.into(), contents.clone()));
            execution.words.push(Word::Private(name.into()));
        }
        match self {
            Style::Kattis => {
                execution.stdin = files.output.clone();
                execution.folders.push("feedback".into());
                execution
                    .words
                    .push(Word::Private(format!("feedback{}", std::path::MAIN_SEPARATOR)));
                execution.collect =
                    [JUDGE_MESSAGE, JUDGE_ERROR, POINTS, MULTIPLIER].map(String::from).into();
            }
            Style::Lemon => {
                execution.words.push(Word::Literal(LEMON_FULL_SCORE.to_string().into()));
                execution.collect = ["score", "message"].map(String::from).into();
                execution.words.extend(execution.collect.iter().cloned().map(Word::Private));
            }
            Style::Testlib | Style::Cms | Style::Hustoj => {}
        }
    }

    pub fn ruling(self, run: &Finished, limits: &Limits, scale: Scale) -> io::Result<Ruling> {
        let file = |name| run.file(name).map(start_of).transpose();
        let printed = start_of(&run.stdout)?;
        let written = [file(JUDGE_ERROR)?, file(JUDGE_MESSAGE)?, file("message")?];
        let said =
            written.into_iter().flatten().chain([run.stderr_tail()]).find(|said| !said.is_empty());
        let credit = match (self, run.end) {
            (Style::Testlib, End::Exited(code)) => testlib_credit(code, &run.stderr, scale),
            (Style::Kattis, End::Exited(code @ (42 | 43))) => {
                return kattis_ruling(run, code == 42, said.or(Some(printed)));
            }
            (Style::Cms, End::Exited(0)) => number(&printed, "its output", 1.0).map(Credit::Share),
            (Style::Hustoj, End::Exited(0)) => Ok(Credit::All),
            // A shell exits 126 or 127 when it cannot start something.
            (Style::Hustoj, End::Exited(code))
                if !(126..=127).contains(&code) && !shows_crash(&run.stderr) =>
            {
                Ok(Credit::Nothing)
            }
            (Style::Lemon, End::Exited(0)) => {
                let score = number(&file("score")?.unwrap_or_default(), "the score file", f64::MAX);
                score.map(|score| Credit::Share((score / LEMON_FULL_SCORE).min(1.0)))
            }
            _ => Err(None),
        };
        // CMS's standard output is the credit, and no message.
        let said =
            said.or(Some(printed).filter(|printed| self != Style::Cms && !printed.is_empty()));
        Ok(match credit {
            Ok(credit) => credit.ruling(said),
            Err(cause) => {
                let cause = cause.unwrap_or_else(|| run.end.describe(limits, &run.usage));
                let said = said.map(|said| format!("; {said}")).unwrap_or_default();
                Ruling::checker_failed(cause + &said)
            }
        })
    }
}

/// The message of a checker that rejects an output and says nothing.
pub const SILENT_REJECTION: &str = "the checker rejects the output";

enum Credit {
    All,
    Nothing,
    /// From 0 to 1.
    Share(f64),
    /// The score of the test, whatever that is worth.
    Points(f64),
}

/// Why a checker's answer is no verdict, where the way that it ended does not say it all.
type Failure = Option<String>;

impl Credit {
    fn ruling(self, said: Option<String>) -> Ruling {
        let (verdict, score) = match self {
            Credit::Points(points) => {
                let feedback =
                    Some(Box::new(Feedback { points: Some(points), message: String::new() }));
                return Ruling { score: Some(points), feedback, ..Ruling::accepted() };
            }
            Credit::All => (Verdict::Accepted, None),
            Credit::Nothing => (Verdict::WrongAnswer, None),
            Credit::Share(share) if share >= 1.0 => (Verdict::Accepted, Some(1.0)),
            Credit::Share(share) if share > 0.0 => (Verdict::Partial, Some(share)),
            Credit::Share(_) => (Verdict::WrongAnswer, Some(0.0)),
        };
        let message = match (verdict, score) {
            (Verdict::Accepted, _) => String::new(),
            (Verdict::Partial, Some(share)) => {
                let said = said.map(|said| format!(": {said}")).unwrap_or_default();
                format!("{}% of the credit{said}", show::score(share * 100.0))
            }
            _ => said.unwrap_or_else(|| SILENT_REJECTION.into()),
        };
        Ruling { score, ..Ruling::new(verdict, message) }
    }
}

fn kattis_ruling(run: &Finished, is_accepted: bool, said: Option<String>) -> io::Result<Ruling> {
    let file = |name| run.file(name).map(start_of).transpose();
    let points =
        file(POINTS)?.map(|text| text.parse().ok().filter(|own: &f64| own.is_finite()).ok_or(text));
    let share = file(MULTIPLIER)?.map(|text| number(&text, "score_multiplier.txt", 1.0));
    let (points, share) = match (points.transpose(), share.transpose()) {
        (Ok(Some(_)), Ok(Some(_))) => {
            return Ok(Ruling::checker_failed("it wrote both a score and a multiplier"));
        }
        (Ok(points), Ok(share)) => (points, share),
        (Err(text), _) => {
            let found = show::word(text.as_bytes());
            return Ok(Ruling::checker_failed(format_args!(
                "found {found} as score.txt, expected a number"
            )));
        }
        (_, Err(cause)) => return Ok(Ruling::checker_failed(cause.unwrap_or_default())),
    };
    let said = said.filter(|said| !said.is_empty());
    let mut ruling = match share {
        Some(_) if !is_accepted => {
            Ruling::checker_failed("it gave a multiplier to an output that it rejects")
        }
        _ if !is_accepted => Credit::Nothing.ruling(said),
        // Even with no credit at all, it has accepted the output.
        Some(0.0) => Ruling { score: share, ..Ruling::new(Verdict::Partial, "0% of the credit") },
        Some(share) => Credit::Share(share).ruling(said),
        None => Ruling { score: points, ..Ruling::accepted() },
    };
    let message = run.file(JUDGE_MESSAGE).map(|text| text.head(KEPT_FEEDBACK)).transpose()?;
    let message = String::from_utf8_lossy(&message.unwrap_or_default()).into_owned();
    ruling.feedback = Some(Box::new(Feedback { points, message }));
    Ok(ruling)
}

/// testlib's exit codes overlap: `_pc(n)` exits with n. The words that it prints first decide.
fn testlib_credit(code: i32, stderr: &str, scale: Scale) -> Result<Credit, Failure> {
    const PARTLY: &str = "partially correct (";
    const POINTS: &str = "points ";
    const POINTS_CODE: i32 = 7;
    let leads = ["wrong answer ", "wrong output format ", "unexpected eof ", "FAIL ", PARTLY];
    let leads = leads
        .into_iter()
        .chain((code == POINTS_CODE || code == 0 && stderr.starts_with(POINTS)).then_some(POINTS));
    let first = leads.filter_map(|lead| Some((stderr.find(lead)?, lead))).min();
    let after = first.map_or("", |(at, lead)| &stderr[at + lead.len()..]);
    match (first.map(|(_, lead)| lead), code) {
        // UOJ's judger knows only the words `ok` and `points`.
        (Some(PARTLY), _) if scale == Scale::RoundedShare => Ok(Credit::Nothing),
        (Some(POINTS), _) if scale == Scale::RoundedShare => {
            let share = number(after, "its points", 1.0)?;
            Ok(Credit::Share((share * 100.0).round() / 100.0))
        }
        (Some(PARTLY), _) => {
            let percent = number(after.split(')').next().unwrap_or_default(), "its credit", 100.0)?;
            Ok(Credit::Share(percent / 100.0))
        }
        (Some(POINTS), _) if scale == Scale::Points => {
            number(after, "its points", f64::MAX).map(Credit::Points)
        }
        (Some(POINTS), _) => {
            let points = number(after, "its points", 100.0)?;
            Ok(Credit::Share(if points > 1.0 || scale == Scale::Percent {
                points / 100.0
            } else {
                points
            }))
        }
        // UOJ's testlib exits with 0 whatever it says.
        (Some(lead), 0) if stderr.starts_with(lead) => {
            if lead == "FAIL " {
                Err(None)
            } else {
                Ok(Credit::Nothing)
            }
        }
        (_, 0) => Ok(Credit::All),
        // Only a line that testlib itself starts can be trusted over the signs of a crash.
        (_, 1 | 2) if first.is_some_and(|(at, _)| at == 0) || !shows_crash(stderr) => {
            Ok(Credit::Nothing)
        }
        // More output than was read, and less than was needed.
        (Some("wrong output format "), 4) | (Some("unexpected eof "), 8) => Ok(Credit::Nothing),
        _ => Err(None),
    }
}

/// The first word of `text`, which must be a number from 0 to `most`.
fn number(text: &str, place: &str, most: f64) -> Result<f64, Failure> {
    let word = text.split_whitespace().next().unwrap_or_default();
    word.parse().ok().filter(|number| (0.0..=most).contains(number)).ok_or_else(|| {
        let range = if most == f64::MAX { "0 or more".into() } else { format!("from 0 to {most}") };
        let found = if word.is_empty() { "nothing".into() } else { show::word(word.as_bytes()) };
        Some(format!("found {found} as {place}, expected a number {range}"))
    })
}

fn start_of(text: &Blob) -> io::Result<String> {
    let head = text.head(4 * SHOWN_CHARACTERS as u64)?;
    Ok(show::clip(String::from_utf8_lossy(&head).trim(), SHOWN_CHARACTERS).into_owned())
}

#[cfg(test)]
mod tests {
    use Verdict::{Accepted, CheckerFailed, Partial, WrongAnswer};

    use super::*;

    #[track_caller]
    fn assert_rules(style: Style, cases: &[(Finished, Verdict, Option<f64>)]) {
        for (at, (run, verdict, score)) in cases.iter().enumerate() {
            let ruling = style.ruling(run, &Limits::JURY, Scale::ShareOrPercent).unwrap();
            assert_eq!((ruling.verdict, ruling.score), (*verdict, *score), "case {at}: {ruling:?}");
        }
    }

    fn says(code: i32, stderr: &str) -> Finished {
        Finished::exited(code).saying(stderr)
    }

    #[test]
    fn testlib_is_read_by_its_words_where_its_codes_overlap() {
        assert_rules(
            Style::Testlib,
            &[
                (says(0, "ok 3 numbers"), Accepted, None),
                (says(1, "wrong answer 1st numbers differ"), WrongAnswer, None),
                (says(2, "wrong output format Expected integer"), WrongAnswer, None),
                (says(4, "wrong output format Extra information"), WrongAnswer, None),
                (says(3, "FAIL the jury is wrong"), CheckerFailed, None),
                (says(7, "points 1.0 fine"), Accepted, Some(1.0)),
                (says(7, "points 0.25"), Partial, Some(0.25)),
                (says(7, "points 40 of them"), Partial, Some(0.4)),
                (says(7, "points 250"), CheckerFailed, None),
                (says(0, "partially correct (0) none"), WrongAnswer, Some(0.0)),
                (says(1, "debug\npartially correct (1) little"), Partial, Some(0.01)),
                (says(50, "partially correct (50) half"), Partial, Some(0.5)),
                (says(1, "wrong answer found partially correct (100)"), WrongAnswer, None),
                (says(0, "wrong answer as UOJ ends"), WrongAnswer, None),
                (says(0, "points 0.5"), Partial, Some(0.5)),
                (says(0, "FAIL the jury"), CheckerFailed, None),
                (says(1, ""), WrongAnswer, None),
                (says(7, ""), CheckerFailed, None),
            ],
        );
    }

    #[test]
    fn a_crash_is_never_a_wrong_answer() {
        let long =
            format!("Traceback (most recent call last):\n{}KeyError", "  frame\n".repeat(500));
        for style in [Style::Testlib, Style::Hustoj] {
            assert_rules(
                style,
                &[
                    (says(1, &long), CheckerFailed, None),
                    (
                        says(1, "  File \"c.py\", line 1\nSyntaxError: invalid syntax"),
                        CheckerFailed,
                        None,
                    ),
                    (says(1, "Exception in thread \"main\" java.lang.Error"), CheckerFailed, None),
                    (says(2, "c.sh: 2: Syntax error: end of file unexpected"), CheckerFailed, None),
                    (says(127, "c.sh: 1: cmpp: not found"), CheckerFailed, None),
                    (Finished::ended(End::Signalled(11)), CheckerFailed, None),
                    (Finished::ended(End::OverWall), CheckerFailed, None),
                    (says(1, "the output has a syntax error"), WrongAnswer, None),
                ],
            );
        }
    }

    #[test]
    fn kattis_has_two_codes_and_scores_in_files() {
        assert_rules(
            Style::Kattis,
            &[
                (Finished::exited(42), Accepted, None),
                (Finished::exited(43), WrongAnswer, None),
                (Finished::exited(0), CheckerFailed, None),
                (Finished::exited(1), CheckerFailed, None),
                (Finished::exited(42).writing(POINTS, "12.5\n"), Accepted, Some(12.5)),
                (Finished::exited(42).writing(MULTIPLIER, "0.5"), Partial, Some(0.5)),
                (Finished::exited(42).writing(POINTS, "nan"), CheckerFailed, None),
            ],
        );
    }

    #[test]
    fn cms_prints_its_credit_and_lemon_writes_it() {
        let prints = |credit| Finished::exited(0).printing(credit);
        assert_rules(
            Style::Cms,
            &[
                (prints("1.0\n"), Accepted, Some(1.0)),
                (prints("0.0\n"), WrongAnswer, Some(0.0)),
                (prints("0.5\nmore"), Partial, Some(0.5)),
                (prints(""), CheckerFailed, None),
                (Finished::exited(1).printing("1.0"), CheckerFailed, None),
            ],
        );
        let writes = |score| Finished::exited(0).writing("score", score);
        assert_rules(
            Style::Lemon,
            &[
                (writes("100"), Accepted, Some(1.0)),
                (writes("30"), Partial, Some(0.3)),
                (writes("0"), WrongAnswer, Some(0.0)),
                (writes("-1"), CheckerFailed, None),
                (Finished::exited(0), CheckerFailed, None),
            ],
        );
    }

    #[test]
    fn hustoj_rejects_with_any_code() {
        assert_rules(
            Style::Hustoj,
            &[
                (Finished::exited(0), Accepted, None),
                (Finished::exited(4), WrongAnswer, None),
                (Finished::exited(255), WrongAnswer, None),
            ],
        );
    }
}
