//! The options that say how an output is judged.

use super::values::{one_of, tolerance};
use super::{Given, given, given_flag};
use crate::engine::{JuryCommand, Request};
use crate::judge::AnswerSource;
use crate::package::{Rules, Style, Tidying};
use crate::text::compare::Tolerance;
use crate::text::pieces::Spacing;

#[derive(clap::Args)]
#[command(next_help_heading = "Judging")]
pub struct JudgingOptions {
    /// What a comparison ignores: all white space, that at the ends of lines, or nothing [default: tokens]
    #[arg(long, value_name = "RULE", value_parser = one_of(&[("tokens", Spacing::Tokens), ("lines", Spacing::Lines), ("exact", Spacing::Exact)]))]
    compare: Option<Spacing>,
    /// Numbers may differ by this much, absolutely or relatively
    #[arg(long, value_name = "E", value_parser = tolerance)]
    tolerance: Option<f64>,
    /// Letter case may differ
    #[arg(long)]
    ignore_case: bool,
    /// Judge outputs with this checker: a command, a source file or a folder of sources
    #[arg(long, value_name = "CMD", conflicts_with_all = ["compare", "tolerance", "ignore_case"])]
    pub checker: Option<String>,
    /// How the checker is called [default: that under which it accepts an answer and rejects junk]
    #[arg(long, value_name = "STYLE", requires = "checker", value_parser = one_of(&Style::ALL))]
    pub checker_style: Option<Style>,
    /// Have the solution talk to this program, which judges it
    #[arg(long, value_name = "CMD", conflicts_with_all = ["compare", "tolerance", "ignore_case", "file_io"])]
    pub interactor: Option<String>,
    /// How the interactor is called [default: found out by trying]
    #[arg(long, value_name = "STYLE", requires = "interactor", value_parser = one_of(&Style::ALL[..2]))]
    pub interactor_style: Option<Style>,
}

impl JudgingOptions {
    /// Changes `rules` as far as the options say.
    pub fn apply(&self, rules: &mut Rules) {
        let comparison = &mut rules.comparison;
        comparison.spacing = self.compare.unwrap_or(comparison.spacing);
        comparison.ignores_case |= self.ignore_case;
        if let Some(error) = self.tolerance {
            // As in testlib, so that rounding to binary does not reject an error of exactly this much.
            comparison.tolerance =
                Some(Tolerance { absolute: error + 1e-15, relative: error + 1e-15 });
        }
        if self.compare == Some(Spacing::Exact) {
            rules.tidying = Tidying::Off;
        }
        if self.checker.is_some() {
            rules.checker_arguments.clear();
        }
    }

    /// What accepts outputs other than the answer, if anything does.
    pub fn description(&self) -> Option<String> {
        let parts = [
            self.checker.as_ref().map(|checker| format!("the checker {checker}")),
            self.interactor.as_ref().map(|interactor| format!("the interactor {interactor}")),
            self.tolerance.map(|error| format!("a tolerance of {error:e}")),
            self.ignore_case.then(|| "any letter case".into()),
        ];
        parts.into_iter().flatten().reduce(|one, other| format!("{one}, {other}"))
    }

    pub fn given(&self) -> Vec<Given> {
        let style = |style: Option<Style>| style.map(|own| format!("{own:?}").to_lowercase());
        vec![
            given("compare", self.compare.map(|own| format!("{own:?}").to_lowercase())),
            given("tolerance", self.tolerance),
            given_flag("ignore-case", self.ignore_case),
            given("checker", self.checker.as_ref()),
            given("checker-style", style(self.checker_style)),
            given("interactor", self.interactor.as_ref()),
            given("interactor-style", style(self.interactor_style)),
        ]
    }

    pub fn request(&self) -> Request<'_> {
        Request {
            checker: self
                .checker
                .as_deref()
                .map(|command| JuryCommand { command, style: self.checker_style }),
            interactor: self
                .interactor
                .as_deref()
                .map(|command| JuryCommand { command, style: self.interactor_style }),
            has_comparison: self.compare.is_some() || self.tolerance.is_some() || self.ignore_case,
            ..Request::default()
        }
    }
}

// What check and bench judge answers by.
#[derive(clap::Args)]
pub struct AnswerOptions {
    /// Judge the program against the built-in solver, with no expected files needed
    #[arg(long, requires = "exec", help_heading = "Judging")]
    reference: bool,
    #[command(flatten)]
    pub judging: JudgingOptions,
}

impl AnswerOptions {
    pub fn given(&self) -> Vec<Given> {
        [self.judging.given(), vec![given_flag("reference", self.reference)]].concat()
    }

    pub fn answers(&self) -> AnswerSource {
        if self.reference { AnswerSource::BuiltInSolver } else { AnswerSource::Stored }
    }
}
