//! From a checker's ruling to the points of one test.

use super::{Ruling, Verdict};
use crate::package::Worth;
use crate::text::show;

impl Ruling {
    /// Gives it the score that the test is `worth`, or blames a checker that scores where it may not.
    pub fn scored(self, worth: Worth) -> Ruling {
        if worth == Worth::AsChecked
            || !matches!(self.verdict, Verdict::Accepted | Verdict::Partial | Verdict::WrongAnswer)
        {
            return self;
        }
        match self.points(worth) {
            // This test has no points to share. Only a checker for Kattis leaves feedback, and when
            // that gives a share it has accepted the output.
            Ok(None) if self.verdict == Verdict::Partial && self.feedback.is_some() => {
                Ruling { verdict: Verdict::Accepted, score: None, message: String::new(), ..self }
            }
            // From any other checker, partial credit on such a test is a failure.
            Ok(None) if self.verdict == Verdict::Partial => {
                Ruling { verdict: Verdict::WrongAnswer, score: None, ..self }
            }
            Ok(score) => Ruling { score, ..self },
            Err(cause) => Ruling { expected: self.expected, ..Ruling::checker_failed(cause) },
        }
    }

    /// `None` for a test that has no points. The error is what the checker did wrong.
    fn points(&self, worth: Worth) -> Result<Option<f64>, String> {
        let given = self.feedback.as_ref().and_then(|feedback| feedback.points);
        let (accepted, rejected, from_checker) = match worth {
            Worth::NoScore if self.feedback.is_some() && self.score.is_some() => {
                return Err("it gave a score in a pass-fail group".into());
            }
            Worth::Points { accepted, rejected, from_checker } => {
                (accepted, rejected, from_checker)
            }
            _ => return Ok(None),
        };
        let points = match (given, from_checker) {
            (Some(_), _) if self.verdict == Verdict::WrongAnswer => {
                return Err("it gave a score to an output that it rejects".into());
            }
            (None, _) if self.verdict == Verdict::WrongAnswer => rejected,
            (Some(_), None) => {
                return Err(
                    "it gave a score, and problem.yaml lacks `validation: custom score`".into()
                );
            }
            (Some(points), Some([low, high])) if points < low || points > high + 1e-9 => {
                let [points, low, high] = [points, low, high].map(show::score);
                return Err(format!(
                    "it gave {points} points, where the test allows {low} to {high}"
                ));
            }
            (Some(points), Some(_)) => points,
            (None, _) => {
                accepted.ok_or("it accepted the output, and wrote no score.txt")?
                    * self.score.unwrap_or(1.0)
            }
        };
        Ok(Some(points))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::judge::Feedback;

    fn scored(
        verdict: Verdict,
        share: Option<f64>,
        points: Option<f64>,
        worth: Worth,
    ) -> (Verdict, Option<f64>) {
        let feedback = Some(Box::new(Feedback { points, message: String::new() }));
        let ruling =
            Ruling { score: share.or(points), feedback, ..Ruling::new(verdict, "") }.scored(worth);
        (ruling.verdict, ruling.score)
    }

    #[test]
    fn a_test_gives_its_worth_a_share_of_it_or_the_checkers_own_points() {
        use Verdict::{Accepted, CheckerFailed, Partial, WrongAnswer};
        let twenty =
            Worth::Points { accepted: Some(20.0), rejected: 0.0, from_checker: Some([0.0, 20.0]) };
        assert_eq!(scored(Accepted, None, None, twenty), (Accepted, Some(20.0)));
        assert_eq!(scored(Partial, Some(0.25), None, twenty), (Partial, Some(5.0)));
        assert_eq!(scored(Accepted, None, Some(7.0), twenty), (Accepted, Some(7.0)));
        assert_eq!(scored(WrongAnswer, None, None, twenty), (WrongAnswer, Some(0.0)));
        assert_eq!(scored(Accepted, None, Some(21.0), twenty), (CheckerFailed, None));
        assert_eq!(scored(WrongAnswer, None, Some(1.0), twenty), (CheckerFailed, None));
        assert_eq!(scored(Accepted, None, Some(1.0), Worth::NoScore), (CheckerFailed, None));
        assert_eq!(scored(Partial, Some(0.5), None, Worth::NotCounted), (Accepted, None));
        let unbounded = Worth::Points {
            accepted: None,
            rejected: 0.0,
            from_checker: Some([0.0, f64::INFINITY]),
        };
        assert_eq!(scored(Accepted, None, None, unbounded), (CheckerFailed, None));
    }
}
