//! `problem.yaml`. Keys that cannot change a verdict are not looked at.

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;
use std::time::Duration;

use serde::Deserialize;

use super::MARKER;
use crate::exec::{Limits, Overflow};
use crate::package::config::{self, Config, KIB, Keys, MIB, MOST_STRAY_KEYS, Parsed, SECONDS};
use crate::package::tree::{Tree, fault};
use crate::package::yaml::{self, Loose, Number, Words};
use crate::package::{Rules, Tidying, TimeRules};
use crate::support::path::Shown;

const KEYS: Keys = Keys {
    read: "problem_format_version type limits validation validator_flags grading scoring constants \
        time_limit time_resolution time_multiplier time_safety_margin time_multipliers memory \
        output code validation_time validation_memory validation_passes ac_to_time_limit \
        time_limit_to_tle objective",
    harmless: "name uuid version credits author source source_url license rights_owner keywords \
        embargo_until languages allow_file_writing compilation_time compilation_memory \
        validation_output show_test_data_groups",
};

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

#[derive(Default, Deserialize)]
#[serde(default)]
struct FileLimits {
    time_limit: Option<String>,
    time_resolution: Option<String>,
    time_multiplier: Option<Positive>,
    time_safety_margin: Option<Positive>,
    time_multipliers: Option<Multipliers>,
    memory: Option<String>,
    output: Option<String>,
    code: Option<String>,
    validation_time: Option<String>,
    validation_memory: Option<String>,
    #[serde(deserialize_with = "yaml::number")]
    validation_passes: Option<u32>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Multipliers {
    ac_to_time_limit: Option<Positive>,
    time_limit_to_tle: Option<Positive>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "Number<f64>")]
struct Positive(f64);

impl TryFrom<Number<f64>> for Positive {
    type Error = String;

    fn try_from(Number(number): Number<f64>) -> Result<Positive, String> {
        if number > 0.0 && number <= 1e6 {
            return Ok(Positive(number));
        }
        Err(format!("found {number:?}, expected a number above 0 and at most 1,000,000"))
    }
}

/// All but the objective have since moved to `testdata.yaml`.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct FileGrading {
    pub objective: Option<Objective>,
    pub on_reject: Option<String>,
    #[serde(deserialize_with = "yaml::number")]
    pub accept_score: Option<f64>,
    #[serde(deserialize_with = "yaml::number")]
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
    pub timing: TimeRules,
    pub code_limit: u64,
    /// What all the tests share.
    pub rules: Rules,
    pub constants: BTreeMap<String, String>,
    pub unsupported: Vec<String>,
    pub notes: Vec<String>,
}

impl Metadata {
    pub fn read(tree: &Tree) -> io::Result<Metadata> {
        let node = tree.find(MARKER)?.ok_or_else(|| fault(&tree.path, "it has no problem.yaml"))?;
        let Parsed { value: file, stray_keys } = yaml::parse::<File>(&node, &config::text(&node)?)?;
        // The format's own tool refuses any key that it does not know.
        if let Some(slip) = stray_keys.iter().take(MOST_STRAY_KEYS).find_map(|key| KEYS.slip(key)) {
            return Err(fault(&node.path, slip));
        }
        let mut config = Config::new(&node.path);
        config.note_stray_keys(stray_keys, &KEYS);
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
        let other_limit = limit_for_domjudge(tree, &mut config.notes)?;
        let timing = limits.timing(&mut config, version, other_limit)?;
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
            checker_limits: limits.for_checker(&mut config)?,
            grading: file.grading.unwrap_or_default(),
            timing,
            code_limit: config.size("code", limits.code.as_deref().unwrap_or("128"), KIB)?,
            rules: limits.rules(&mut config, timing)?,
            constants: constants(file.constants.unwrap_or_default()),
            unsupported,
            notes: config.notes,
        })
    }
}

fn or(given: Option<Positive>, default: f64) -> f64 {
    given.map_or(default, |Positive(number)| number)
}

impl FileLimits {
    fn timing(
        &self,
        config: &mut Config,
        version: Version,
        other_limit: Option<Duration>,
    ) -> io::Result<TimeRules> {
        let (below, above) = if version == Version::Legacy { (5.0, 2.0) } else { (2.0, 1.5) };
        let multipliers = self.time_multipliers.as_ref();
        let limit = self.time_limit.as_ref().map(|own| config.time("time_limit", own, SECONDS));
        let resolution = self.time_resolution.as_deref().unwrap_or("1");
        let resolution = config.time("time_resolution", resolution, SECONDS)?;
        Ok(TimeRules {
            limit: limit.transpose()?.or(other_limit),
            margin_below: or(
                multipliers.and_then(|own| own.ac_to_time_limit).or(self.time_multiplier),
                below,
            ),
            margin_above: or(
                multipliers.and_then(|own| own.time_limit_to_tle).or(self.time_safety_margin),
                above,
            ),
            resolution: resolution.max(Duration::from_millis(1)),
        })
    }

    fn rules(&self, config: &mut Config, timing: TimeRules) -> io::Result<Rules> {
        let defaults = Rules::default();
        Ok(Rules {
            time_limit: timing.limit.unwrap_or(defaults.time_limit),
            memory_limit: config.size("memory", self.memory.as_deref().unwrap_or("2048"), MIB)?,
            output_limit: config.size("output", self.output.as_deref().unwrap_or("8"), MIB)?,
            overflow: Overflow::Discarded,
            tidying: Tidying::Off,
            ..defaults
        })
    }

    fn for_checker(&self, config: &mut Config) -> io::Result<Limits> {
        let time = self.validation_time.as_deref().unwrap_or("60");
        let memory = self.validation_memory.as_deref().unwrap_or("2048");
        let cpu = config.time("validation_time", time, SECONDS)?;
        let memory = config.size("validation_memory", memory, MIB)?;
        Ok(Limits { cpu, wall: cpu * 3, idle: cpu, memory, ..Limits::JURY })
    }
}

/// DOMjudge and its tools keep the limit in files of their own.
fn limit_for_domjudge(tree: &Tree, notes: &mut Vec<String>) -> io::Result<Option<Duration>> {
    for (name, key) in [("domjudge-problem.ini", "timelimit"), (".timelimit", "")] {
        let Some(file) = tree.find(name)? else { continue };
        let text = config::text(&file)?.to_lowercase();
        // Each line without its comment.
        let lines = text.lines().filter_map(|line| line.split([';', '#']).next()).map(str::trim);
        let Some(value) = lines.filter(|own| !own.is_empty()).find_map(|own| own.strip_prefix(key))
        else {
            continue;
        };
        let (value, mut config) =
            (value.trim_matches([' ', '\t', '=', '\'', '"']), Config::new(&file.path));
        let limit = config.time("timelimit", value, SECONDS)?;
        notes.extend(config.notes);
        return Ok(Some(limit));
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
