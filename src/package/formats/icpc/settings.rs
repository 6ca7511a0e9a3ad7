//! `testdata.yaml`, `test_group.yaml` and a test's own YAML file, which share most of their keys.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::package::config::{self, Config, Keys};
use crate::package::tree::{Node, fault};
use crate::package::yaml::{self, Loose, Words};
use crate::package::{Additions, ValidatorDefinition};
use crate::support::path::has_extension;
use crate::text::compare::{Comparison, Tolerance};
use crate::text::pieces::Spacing;

const KEYS: Keys = Keys {
    read: "args input_validator_args input_validator_flags output_validator_args \
        output_validator_flags on_reject grading grader_flags accept_score reject_score range \
        max_score score_aggregation require_pass",
    harmless: "hint description full_feedback static_validator_args input_visualizer_args \
        output_visualizer_args",
};

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// The nearest file that has any of them.
    #[serde(skip)]
    pub path: PathBuf,
    /// The file of each key that is inherited, and can be refused.
    #[serde(skip)]
    origins: BTreeMap<&'static str, PathBuf>,
    pub args: Option<Words>,
    #[serde(alias = "input_validator_flags")]
    input_validator_args: Option<Loose>,
    #[serde(alias = "output_validator_flags")]
    output_validator_args: Option<Loose>,

    pub on_reject: Option<OnReject>,
    pub grading: Option<Grader>,
    pub grader_flags: Option<Words>,
    #[serde(deserialize_with = "yaml::number")]
    pub accept_score: Option<f64>,
    #[serde(deserialize_with = "yaml::number")]
    pub reject_score: Option<f64>,
    pub range: Option<Words>,

    #[serde(alias = "score")]
    pub max_score: Option<String>,
    #[serde(alias = "aggregation")]
    pub score_aggregation: Option<Aggregation>,
    pub require_pass: Option<Words>,
    pub static_validation_score: Option<String>,
    /// The drafts had the keys of scores in a map of their own.
    scoring: Option<Box<Settings>>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum OnReject {
    Break,
    Continue,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Grader {
    Default,
    Custom,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Aggregation {
    PassFail,
    Sum,
    Min,
}

impl Settings {
    /// Those in `file`, with what they inherit. The keys of scores of version 2025-09 are not inherited.
    pub fn read(
        file: Option<&Node>,
        outer: &Settings,
        additions: &Additions,
        notes: &mut Vec<String>,
    ) -> io::Result<Settings> {
        let own: Settings = match file {
            Some(file) => {
                let text = additions.fill(&file.path, &config::short_text(file)?)?;
                let (parsed, mut config) = (yaml::parse(file, &text)?, Config::new(&file.path));
                config.note_stray_keys(parsed.stray_keys, &KEYS);
                notes.extend(config.notes);
                parsed.value
            }
            None => Settings::default(),
        };
        let (outer, draft) = (outer.clone(), own.scoring.unwrap_or_default());
        let (path, mut origins) =
            (file.map_or(outer.path, |file| file.path.clone()), outer.origins);
        for (key, is_own) in [
            ("output_validator_args", own.output_validator_args.is_some()),
            ("output_validator_flags", own.output_validator_args.is_some()),
            ("grading", own.grading.is_some()),
            ("range", own.range.is_some()),
        ] {
            origins.extend(is_own.then(|| (key, path.clone())));
        }
        Ok(Settings {
            path,
            origins,
            args: own.args.or(outer.args),
            input_validator_args: own.input_validator_args.or(outer.input_validator_args),
            output_validator_args: own.output_validator_args.or(outer.output_validator_args),
            on_reject: own.on_reject.or(outer.on_reject),
            grading: own.grading.or(outer.grading),
            grader_flags: own.grader_flags.or(outer.grader_flags),
            accept_score: own.accept_score.or(outer.accept_score),
            reject_score: own.reject_score.or(outer.reject_score),
            range: own.range.or(outer.range),
            max_score: own.max_score.or(draft.max_score),
            score_aggregation: own.score_aggregation.or(draft.score_aggregation),
            require_pass: own.require_pass.or(draft.require_pass),
            static_validation_score: own.static_validation_score,
            scoring: None,
        })
    }

    pub fn at(self, path: &Path) -> Settings {
        Settings { path: path.into(), ..self }
    }

    pub fn has_legacy_grading(&self) -> bool {
        self.on_reject.is_some() || self.grader_flags.is_some() || self.accept_score.is_some()
    }

    pub fn refuse(&self, key: &str, cause: impl std::fmt::Display) -> io::Error {
        fault(self.origins.get(key).unwrap_or(&self.path), format_args!("{key}: {cause}"))
    }

    /// For each validator. A script of Checktestdata takes none.
    pub fn validator_arguments(&self, validators: &[ValidatorDefinition]) -> Vec<Vec<String>> {
        let arguments = |validator: &ValidatorDefinition| {
            if has_extension(&validator.code.name, &["ctd"]) {
                return Vec::new();
            }
            let own = self
                .input_validator_args
                .as_ref()
                .map(|given| arguments_for(given, &validator.code.name));
            [own.unwrap_or_default(), self.args.clone().unwrap_or_default().0].concat()
        };
        validators.iter().map(arguments).collect()
    }

    /// The legacy version also allows a map with `name` and `flags`.
    pub fn checker_arguments(&self) -> Result<Vec<String>, &'static str> {
        let words = match &self.output_validator_args {
            Some(Loose::Map(entries))
                if entries.keys().any(|key| key != "name" && key != "flags") =>
            {
                return Err("found a map, expected a string or a list");
            }
            Some(Loose::Map(entries)) => entries.get("flags").and_then(Loose::words),
            given => given.as_ref().and_then(Loose::words),
        };
        Ok(words.unwrap_or_default())
    }
}

/// The arguments may be for all validators, by each one's name, or a map with `name` and `flags`.
fn arguments_for(given: &Loose, program: &str) -> Vec<String> {
    let path = Path::new(program);
    let is_it = |name: &str| [path.file_name(), path.file_stem()].contains(&Some(name.as_ref()));
    let Loose::Map(entries) = given else { return given.words().unwrap_or_default() };
    let own = match (entries.get("name"), entries.get("flags")) {
        (Some(Loose::Text(name)), flags) => flags.filter(|_| is_it(name)),
        _ => entries.iter().find(|(name, _)| is_it(name)).map(|(_, arguments)| arguments),
    };
    own.and_then(Loose::words).unwrap_or_default()
}

/// Version 2025-09 forbids this, where the legacy version takes the last.
pub fn repeats_tolerance(flags: &[String]) -> bool {
    ["float_absolute_tolerance", "float_relative_tolerance"].iter().any(|kind| {
        flags.iter().filter(|flag| flag == kind || *flag == "float_tolerance").count() > 1
    })
}

/// What the format's default output validator does with these `flags`.
pub fn comparison(flags: &[String]) -> Result<Comparison, String> {
    let mut comparison = Comparison { ignores_case: true, ..Comparison::default() };
    let mut flags = flags.iter().map(String::as_str);
    while let Some(flag) = flags.next() {
        match flag {
            "case_sensitive" => comparison.ignores_case = false,
            "space_change_sensitive" => comparison.spacing = Spacing::Exact,
            "float_tolerance" | "float_absolute_tolerance" | "float_relative_tolerance" => {
                let error = flags
                    .next()
                    .and_then(|word| word.parse::<f64>().ok())
                    .filter(|error| *error >= 0.0);
                let error = error.ok_or_else(|| format!("{flag} must be followed by a number"))?;
                let tolerance: &mut Tolerance = comparison.tolerance.get_or_insert_default();
                if flag != "float_relative_tolerance" {
                    tolerance.absolute = error;
                }
                if flag != "float_absolute_tolerance" {
                    tolerance.relative = error;
                }
            }
            other => return Err(format!("the default output validator has no flag {other}")),
        }
    }
    Ok(comparison)
}
