//! How each version of the format turns a group's settings into its grading.

use std::io;

use super::metadata::Metadata;
use super::settings::{Aggregation, Grader, OnReject, Settings};
use crate::package::yaml::Words;
use crate::package::{Grading, GradingRule, Group, OnFailure, ScoreRule, VerdictRule, Worth};

/// A group without its members, and what each of its own tests is worth.
pub type Graded = (Group, Worth);

pub fn legacy(name: &str, settings: &Settings, metadata: &Metadata) -> io::Result<Graded> {
    let old = &metadata.grading;
    let goes_on = match old.on_reject.as_deref() {
        Some("grade") => true,
        Some("first_error") => false,
        _ => settings.on_reject == Some(OnReject::Continue),
    };
    let Words(flags) = settings.grader_flags.clone().unwrap_or_default();
    let grading = match settings.grading {
        Some(Grader::Custom) => Grading::Program { arguments: flags },
        _ => Grading::Rule(default_grader(&flags, name.is_empty())),
    };
    let range = match old.range.as_ref().or(settings.range.as_ref()).filter(|_| metadata.is_scored)
    {
        Some(Words(ends)) => range(ends).ok_or_else(|| {
            settings.refuse(
                "range",
                format_args!("found {:?}, expected two numbers, the lower first", ends.join(" ")),
            )
        })?,
        None => Group::ANY_SCORE,
    };
    let on_failure = if goes_on { OnFailure::GoOn } else { OnFailure::Stop };
    let may_score = metadata.checker_scores || metadata.version != super::metadata::Version::Legacy;
    let worth = Worth::Points {
        accepted: (!metadata.checker_scores)
            .then(|| old.accept_score.or(settings.accept_score).unwrap_or(1.0)),
        rejected: old.reject_score.or(settings.reject_score).unwrap_or(0.0),
        from_checker: may_score.then_some(Group::ANY_SCORE),
    };
    let group = Group { on_failure, grading, range, ..Group::pass_fail(name) };
    Ok((group, if metadata.is_scored { worth } else { Worth::NotCounted }))
}

fn range(ends: &[String]) -> Option<[f64; 2]> {
    let [low, high] = ends else { return None };
    Some([low.parse().ok()?, high.parse().ok()?]).filter(|[low, high]: &[f64; 2]| low <= high)
}

/// As the judge's own grader does, this passes over flags that it does not know.
fn default_grader(flags: &[String], is_top: bool) -> GradingRule {
    let mut rule = GradingRule { verdict: VerdictRule::WorstFailure, ..GradingRule::default() };
    for flag in flags {
        match flag.as_str() {
            "worst_error" | "no_errors" => rule.verdict = VerdictRule::WorstFailure,
            "first_error" => rule.verdict = VerdictRule::FirstFailure,
            "always_accept" => rule.verdict = VerdictRule::AlwaysAccepted,
            "sum" => rule.score = ScoreRule::Sum,
            "avg" => rule.score = ScoreRule::Mean,
            "min" => rule.score = ScoreRule::Min,
            "max" => rule.score = ScoreRule::Max,
            "ignore_sample" => rule.only_last = is_top,
            "accept_if_any_accepted" => rule.accepts_any = true,
            _ => {}
        }
    }
    rule
}

/// `tests` counts those directly in the group.
pub fn modern(
    name: &str,
    settings: &Settings,
    metadata: &Metadata,
    tests: usize,
) -> io::Result<Graded> {
    let plain = Group::pass_fail(name);
    if !metadata.is_scored || name == "sample" {
        return Ok((plain, Worth::NotCounted));
    }
    if name.is_empty() {
        let grading = Grading::Rule(GradingRule { only_last: true, ..GradingRule::default() });
        return Ok((Group { on_failure: OnFailure::GoOn, grading, ..plain }, Worth::NotCounted));
    }
    let is_secret = name == "secret";
    let most = match settings.max_score.as_deref() {
        None => is_secret.then_some(100.0),
        Some("unbounded") => None,
        Some(text) => Some(
            text.parse().ok().filter(|most: &f64| (0.0..1e15).contains(most)).ok_or_else(|| {
                settings.refuse(
                    "max_score",
                    format_args!("found {text}, expected a number from 0 up, or unbounded"),
                )
            })?,
        ),
    };
    let each_worth = |most: Option<f64>| Worth::Points {
        accepted: most,
        rejected: 0.0,
        from_checker: Some([0.0, most.unwrap_or(f64::INFINITY)]),
    };
    let usual = if is_secret { Aggregation::Sum } else { Aggregation::PassFail };
    let (score, on_failure, worth) = match (settings.score_aggregation.unwrap_or(usual), most) {
        (Aggregation::PassFail, Some(most)) => {
            (ScoreRule::AllOrNothing(most), OnFailure::Stop, Worth::NoScore)
        }
        (Aggregation::PassFail, None) => {
            return Err(settings.refuse(
                "max_score",
                format_args!("{name} is a pass-fail group, and needs a number here"),
            ));
        }
        (Aggregation::Sum, _) => {
            (ScoreRule::Sum, OnFailure::GoOn, each_worth(most.map(|most| most / tests as f64)))
        }
        // A group that has failed may still have some points, so only a failed test settles a minimum.
        (Aggregation::Min, _) => (
            ScoreRule::Min,
            if tests > 0 { OnFailure::Stop } else { OnFailure::GoOn },
            each_worth(most),
        ),
    };
    let grading = Grading::Rule(GradingRule { score, ..GradingRule::default() });
    Ok((Group { on_failure, grading, range: [0.0, most.unwrap_or(f64::INFINITY)], ..plain }, worth))
}

/// Resolves the names of the groups that the one at `position` requires.
pub fn requirements(
    position: usize,
    groups: &[Group],
    settings: &[Settings],
) -> io::Result<Vec<usize>> {
    let names = |at: usize| settings[at].require_pass.iter().flat_map(|Words(names)| names);
    let find =
        |name: &String| groups.iter().position(|group| group.name == name.trim_end_matches('/'));
    let (own, refuse) =
        (&groups[position].name, |cause| settings[position].refuse("require_pass", cause));
    let resolve = |name: &String| {
        let Some(required) = find(name) else {
            // A problem need not have samples.
            return (name != "sample")
                .then(|| Err(refuse(format!("there is no group called {name}"))));
        };
        if required < position && !own.starts_with(&format!("{name}/")) {
            return Some(Ok(required));
        }
        let mut reached = vec![required];
        let mut next = 0;
        while let Some(&at) = reached.get(next) {
            let new: Vec<usize> =
                names(at).filter_map(find).filter(|found| !reached.contains(found)).collect();
            reached.extend(new);
            next += 1;
        }
        Some(Err(refuse(if reached.contains(&position) || required < position {
            format!("{own} and {name} depend on each other in a cycle")
        } else {
            format!("{own} requires {name}, which must then come before it")
        })))
    };
    names(position).filter_map(resolve).collect()
}
