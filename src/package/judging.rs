//! The programs that judge a solution's runs, and how they are called.

use super::Code;
use crate::exec::Limits;

pub struct Judging {
    /// In place of the tests' comparison. In an interactive problem it is the interactor.
    pub checker: Option<Code>,
    /// Judges the output that a testlib interactor leaves.
    pub final_checker: Option<Code>,
    pub style: Style,
    pub scale: Scale,
    pub checker_limits: Limits,
    pub is_interactive: bool,
    /// How often the checker may have a solution run on one test.
    pub most_passes: u32,
    /// For the groups whose result is left to a program.
    pub grader: Option<Code>,
}

impl Default for Judging {
    fn default() -> Judging {
        Judging {
            checker: None,
            final_checker: None,
            style: Style::Testlib,
            scale: Scale::ShareOrPercent,
            checker_limits: Limits::JURY,
            is_interactive: false,
            most_passes: 1,
            grader: None,
        }
    }
}

impl Judging {
    /// Whether the checker takes part in the run, so that there is no one output to judge.
    pub fn is_dialogue(&self) -> bool {
        self.is_interactive || self.most_passes > 1
    }
}

/// What the points mean that a testlib checker gives.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scale {
    /// A share of the test's points up to 1, and a percentage above that.
    ShareOrPercent,
    Percent,
    /// As on UOJ: a share from 0 to 1, rounded to a whole percent. `_pc` gives no credit.
    RoundedShare,
    /// The test's score itself.
    Points,
}

/// How a judge calls its checkers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Style {
    /// `input output answer`. It exits 0 for right and 1 or 2 for wrong, or prints its points.
    Testlib,
    /// `input answer feedback/`, with the output on standard input. It exits 42 or 43.
    Kattis,
    /// `input answer output`. It exits 0, and prints the credit from 0 to 1.
    Cms,
    /// `input answer output`. It exits 0 for right, and with anything else for wrong.
    Hustoj,
    /// `input output answer full_score score_file message_file`. It exits 0.
    Lemon,
}

impl Style {
    pub const ALL: [(&str, Style); 5] = [
        ("testlib", Style::Testlib),
        ("kattis", Style::Kattis),
        ("cms", Style::Cms),
        ("hustoj", Style::Hustoj),
        ("lemon", Style::Lemon),
    ];

    pub fn name(self) -> &'static str {
        Style::ALL[self as usize].0
    }
}
