//! `problem.yaml`. Keys that cannot change a verdict are not looked at.

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;
use std::time::Duration;

use serde::Deserialize;

use super::MARKER;
use crate::exec::{Limits, Overflow};
use crate::package::tree::{Tree, fault};
use crate::package::yaml::{self, Loose, Positive, Words};
use crate::package::{Rules, Tidying, Timing};
use crate::support::path::Shown;

#[derive(Default, Deserialize)]
#[serde(default)]
struct File {
    problem_format_version: Option<String>,
    #[serde(rename = "type")]
    kinds: Option<Words>,
    limits: Option<FileLimits>,
    validation: Option<Words>,
    validator_flags: Option<Words>,
    #[serde(alias = "scoring")]
    grading: Option<FileGrading>,
    constants: Option<BTreeMap<String, Loose>>,
}

/// Sizes are in MiB, but that of the code is in KiB. Times are in seconds.
#[derive(Default, Deserialize)]
#[serde(default)]
struct FileLimits {
    time_limit: Option<Positive>,
    time_resolution: Option<Positive>,
    time_multiplier: Option<Positive>,
    time_safety_margin: Option<Positive>,
    time_multipliers: Option<Multipliers>,
    memory: Option<Positive>,
    output: Option<Positive>,
    code: Option<Positive>,
    validation_time: Option<Positive>,
    validation_memory: Option<Positive>,
    validation_passes: Option<u32>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Multipliers {
    ac_to_time_limit: Option<Positive>,
    time_limit_to_tle: Option<Positive>,
}

/// All but the objective have since moved to `testdata.yaml`.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct FileGrading {
    pub objective: Option<Objective>,
    pub on_reject: Option<String>,
    pub accept_score: Option<f64>,
    pub reject_score: Option<f64>,
    pub range: Option<Words>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Objective {
    Min,
    Max,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Version {
    Legacy,
    Modern,
}

pub struct Metadata {
    pub path: PathBuf,
    pub version: Version,
    pub is_scored: bool,
    pub is_interactive: bool,
    pub most_passes: u32,
    /// What `validation` says in the legacy version: that there is a checker, and that it scores.
    pub declares_checker: bool,
    pub checker_scores: bool,
    pub checker_flags: Vec<String>,
    pub checker_limits: Limits,
    pub grading: FileGrading,
    pub timing: Timing,
    pub code_limit: u64,
    /// What all the tests share.
    pub rules: Rules,
    pub constants: BTreeMap<String, String>,
    pub unsupported: Vec<String>,
}

impl Metadata {
    pub fn read(tree: &Tree) -> io::Result<Metadata> {
        let node = tree.find(MARKER)?.ok_or_else(|| fault(&tree.path, "it has no problem.yaml"))?;
        let file: File = yaml::parse(&node, &yaml::text(&node)?)?;
        let refuse = |key: &str, found: &str, expected: &str| {
            fault(&node.path, format_args!("{key}: found {found}, expected {expected}"))
        };
        let version = match file.problem_format_version.as_deref() {
            None | Some("legacy" | "legacy-icpc") => Version::Legacy,
            Some("2025-09" | "2025-09-draft" | "2023-07" | "2023-07-draft" | "draft") => {
                Version::Modern
            }
            Some(other) => {
                return Err(refuse("problem_format_version", other, "legacy or 2025-09"));
            }
        };
        let (Words(kinds), Words(validation)) =
            (file.kinds.unwrap_or_default(), file.validation.unwrap_or_default());
        for (key, words, known) in [
            (
                "type",
                &kinds,
                &["pass-fail", "scoring", "interactive", "multi-pass", "submit-answer"][..],
            ),
            (
                "validation",
                &validation,
                &["default", "custom", "score", "interactive", "multi-pass"],
            ),
        ] {
            if let Some(other) = words.iter().find(|word| !known.contains(&word.as_str())) {
                return Err(refuse(key, other, &format!("one of {}", known.join(", "))));
            }
        }
        let says = |word: &str| kinds.iter().chain(&validation).any(|own| own == word);
        if says("pass-fail") && says("scoring") {
            return Err(refuse("type", "both pass-fail and scoring", "one of them"));
        }
        let mut unsupported = Vec::new();
        if says("submit-answer") {
            unsupported.push(format!(
                "{}: type: submit-answer problems are not supported",
                node.path.shown()
            ));
        }

        let limits = file.limits.unwrap_or_default();
        let timing = limits.timing(version, limit_for_domjudge(tree)?);
        Ok(Metadata {
            path: node.path.clone(),
            version,
            is_scored: says("scoring"),
            is_interactive: says("interactive"),
            most_passes: if says("multi-pass") {
                limits.validation_passes.unwrap_or(2).max(2)
            } else {
                1
            },
            declares_checker: says("custom"),
            checker_scores: says("score"),
            checker_flags: file.validator_flags.unwrap_or_default().0,
            checker_limits: limits.for_checker(),
            grading: file.grading.unwrap_or_default(),
            timing,
            code_limit: (or(limits.code, 128.0) * 1024.0) as u64,
            rules: limits.rules(timing),
            constants: constants(file.constants.unwrap_or_default()),
            unsupported,
        })
    }
}

fn or(given: Option<Positive>, default: f64) -> f64 {
    given.map_or(default, |Positive(number)| number)
}

fn mebibytes(given: Option<Positive>, default: f64) -> u64 {
    (or(given, default) * f64::from(1 << 20)) as u64
}

impl FileLimits {
    fn timing(&self, version: Version, other_limit: Option<Positive>) -> Timing {
        let (below, above) = if version == Version::Legacy { (5.0, 2.0) } else { (2.0, 1.5) };
        let multipliers = self.time_multipliers.as_ref();
        Timing {
            limit: self
                .time_limit
                .or(other_limit)
                .map(|Positive(seconds)| Duration::from_secs_f64(seconds)),
            margin_below: or(
                multipliers.and_then(|own| own.ac_to_time_limit).or(self.time_multiplier),
                below,
            ),
            margin_above: or(
                multipliers.and_then(|own| own.time_limit_to_tle).or(self.time_safety_margin),
                above,
            ),
            resolution: Duration::from_secs_f64(or(self.time_resolution, 1.0).max(1e-3)),
        }
    }

    fn rules(&self, timing: Timing) -> Rules {
        let defaults = Rules::default();
        Rules {
            time_limit: timing.limit.unwrap_or(defaults.time_limit),
            memory_limit: mebibytes(self.memory, 2048.0),
            output_limit: mebibytes(self.output, 8.0),
            overflow: Overflow::Discarded,
            tidying: Tidying::Off,
            ..defaults
        }
    }

    fn for_checker(&self) -> Limits {
        let cpu = Duration::from_secs_f64(or(self.validation_time, 60.0));
        Limits {
            cpu,
            wall: cpu * 3,
            idle: cpu,
            memory: mebibytes(self.validation_memory, 2048.0),
            ..Limits::JURY
        }
    }
}

/// DOMjudge and its tools keep the limit in files of their own.
fn limit_for_domjudge(tree: &Tree) -> io::Result<Option<Positive>> {
    for (name, key) in [("domjudge-problem.ini", "timelimit"), (".timelimit", "")] {
        let Some(file) = tree.find(name)? else { continue };
        let text = yaml::text(&file)?;
        let Some(value) = text.lines().find_map(|line| line.trim().strip_prefix(key)) else {
            continue;
        };
        let value = value.trim_matches([' ', '\t', '=', '\'', '"']);
        let limit = value.parse::<f64>().ok().and_then(|seconds| Positive::try_from(seconds).ok());
        return limit
            .map(Some)
            .ok_or_else(|| fault(&file.path, format_args!("found {value:?}, expected seconds")));
    }
    Ok(None)
}

/// Each `{{name}}` and `{{name.variant}}`, with its value.
fn constants(given: BTreeMap<String, Loose>) -> BTreeMap<String, String> {
    let mut constants = BTreeMap::new();
    for (name, value) in given {
        let variants = match value {
            Loose::Map(variants) => variants,
            value => BTreeMap::from([("value".to_owned(), value)]),
        };
        for (variant, value) in variants {
            let Loose::Text(value) = value else { continue };
            if variant == "value" {
                constants.insert(format!("{{{{{name}}}}}"), value.clone());
            }
            constants.insert(format!("{{{{{name}.{variant}}}}}"), value);
        }
    }
    constants
}
