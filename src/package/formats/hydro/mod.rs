//! Hydro: `config.yaml`, beside the tests.

mod pairing;
mod programs;

use std::collections::{BTreeMap, HashMap};
use std::io;

use serde::Deserialize;

use self::pairing::with_found_cases;
use self::programs::add_programs;
use crate::package::config::{self, Keys, MIB, MILLISECONDS, Parsed};
use crate::package::draft::{Draft, NO_FILE};
use crate::package::scheme::{Points, Scheme, Subtask};
use crate::package::tree::Node;
use crate::package::yaml::{self, Loose, Number};
use crate::package::{Io, Package};

const KEYS: Keys = Keys {
    read: "type time memory filename checker_type checker interactor validator user_extra_files \
        judge_extra_files multi_pass cases subtasks id score if input output",
    harmless: "subType target num_processes detail answers redirect langs manager score",
};
/// Any of these at the top shows that a file is Hydro's.
const SIGNS: [&str; 10] = [
    "time",
    "memory",
    "cases",
    "subtasks",
    "filename",
    "checker",
    "checker_type",
    "interactor",
    "user_extra_files",
    "judge_extra_files",
];
const TYPES: [&str; 6] =
    ["default", "interactive", "communication", "submit_answer", "objective", "remote_judge"];

#[derive(Default, Deserialize)]
#[serde(default)]
struct Config {
    #[serde(rename = "type")]
    kind: Option<String>,
    time: Option<String>,
    memory: Option<String>,
    filename: Option<String>,
    checker_type: Option<String>,
    checker: Option<Loose>,
    interactor: Option<Loose>,
    validator: Option<Loose>,
    user_extra_files: Vec<String>,
    judge_extra_files: Vec<String>,
    #[serde(deserialize_with = "yaml::number")]
    multi_pass: Option<u32>,
    time_limit_rate: BTreeMap<String, f64>,
    memory_limit_rate: BTreeMap<String, f64>,
    cases: Vec<Case>,
    subtasks: Vec<Listed>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Listed {
    #[serde(deserialize_with = "yaml::number")]
    id: Option<i64>,
    #[serde(rename = "type")]
    kind: Kind,
    #[serde(deserialize_with = "yaml::number")]
    score: Option<f64>,
    #[serde(rename = "if")]
    requires: Vec<Number<i64>>,
    time: Option<String>,
    memory: Option<String>,
    cases: Vec<Case>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    #[default]
    Min,
    Max,
    Sum,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Case {
    input: Option<String>,
    output: Option<String>,
    #[serde(deserialize_with = "yaml::number")]
    score: Option<f64>,
    time: Option<String>,
    memory: Option<String>,
}

pub fn is_config(text: &str) -> bool {
    let says_type = |line: &str| {
        line.strip_prefix("type:").is_some_and(|kind| TYPES.iter().any(|own| kind.contains(own)))
    };
    yaml::top_keys(text).iter().any(|key| SIGNS.contains(&key.as_str()))
        || text.lines().any(says_type)
}

pub fn read(mut draft: Draft, file: &Node) -> io::Result<Package> {
    let Parsed { value: mut config, stray_keys } =
        yaml::parse::<Config>(file, &config::text(file)?)?;
    draft.config.note_stray_keys(stray_keys, &KEYS);
    draft.config.takes_units = true;
    if let Some(name) = config.filename.as_ref().filter(|name| !name.is_empty()) {
        draft.rules.io = Io::new(Some(format!("{name}.in")), Some(format!("{name}.out")))
            .map_err(|cause| draft.refuse("filename", cause))?;
    }
    if config.multi_pass.is_some_and(|passes| passes > 1) {
        draft.unsupported("multi_pass", "several passes are");
    }
    for (key, rates) in [
        ("time_limit_rate", &config.time_limit_rate),
        ("memory_limit_rate", &config.memory_limit_rate),
    ] {
        if rates.values().any(|&rate| rate != 1.0) {
            draft.unsupported(key, "a limit for each language is");
        }
    }
    add_programs(&mut draft, &config)?;

    let mut listed = std::mem::take(&mut config.subtasks);
    if !config.cases.is_empty() {
        listed = vec![Listed {
            kind: Kind::Sum,
            cases: std::mem::take(&mut config.cases),
            ..Listed::default()
        }];
    } else if listed.iter().all(|subtask| subtask.cases.is_empty()) {
        listed = with_found_cases(&draft, listed)?;
    }
    let subtasks = subtasks(&mut draft, &config, listed)?;
    draft.finish(Scheme { rounds_down: true, ..Scheme::scored(subtasks) })
}

fn subtasks(
    draft: &mut Draft,
    config: &Config,
    mut listed: Vec<Listed>,
) -> io::Result<Vec<Subtask>> {
    draft.count_subtasks("subtasks", listed.len())?;
    if listed.iter().all(|subtask| subtask.id.is_some()) {
        listed.sort_by_key(|subtask| subtask.id);
    }
    let ids: Vec<i64> =
        listed.iter().zip(1..).map(|(subtask, number)| subtask.id.unwrap_or(number)).collect();
    let positions: HashMap<i64, usize> = ids.iter().copied().zip(0..ids.len()).rev().collect();
    let scores = shared_out(100.0, listed.iter().map(|subtask| subtask.score).collect());
    let (mut subtasks, mut shared) = (Vec::new(), HashMap::new());
    for ((own, id), &score) in listed.iter().zip(&ids).zip(&scores) {
        let mut tests = Vec::new();
        for case in &own.cases {
            let time = case.time.as_ref().or(own.time.as_ref()).or(config.time.as_ref());
            let memory = case.memory.as_ref().or(own.memory.as_ref()).or(config.memory.as_ref());
            let (time, memory) = (time.map_or("1s", |own| own), memory.map_or("256m", |own| own));
            draft.rules.time_limit = draft.config.time("time", time, MILLISECONDS)?;
            draft.rules.memory_limit = draft.config.size("memory", memory, MIB)?;
            let files = [&case.input, &case.output].map(|name| name.as_deref().unwrap_or(NO_FILE));
            let (next, same) =
                (draft.test_count(), (files, draft.rules.time_limit, draft.rules.memory_limit));
            let test =
                if own.kind == Kind::Min { *shared.entry(same).or_insert(next) } else { next };
            if test == next {
                draft.add_test(files[0], files[1])?;
            }
            tests.push(test);
        }
        let given = own.cases.iter().map(|case| case.score);
        let or_all = given.clone().map(|own| own.filter(|&own| own != 0.0).unwrap_or(score));
        let points = match own.kind {
            Kind::Min => Points::Least(or_all.fold(score, f64::min)),
            Kind::Max => Points::Best(or_all.collect()),
            Kind::Sum => Points::Each(shared_out(score, given.collect())),
        };
        let position = |Number(required): &Number<i64>| {
            let found = positions.get(required).copied();
            found.ok_or_else(|| draft.refuse("if", format_args!("there is no subtask {required}")))
        };
        let requires = own.requires.iter().map(position).collect::<io::Result<_>>()?;
        subtasks.push(Subtask { requires, ..Subtask::new(id.to_string(), tests, points) });
    }
    let is_unrun: Vec<bool> = listed
        .iter()
        .zip(scores)
        .map(|(own, score)| own.kind != Kind::Sum && score == 0.0)
        .collect();
    pass_over_unrun(draft, &mut subtasks, &is_unrun)?;
    Ok(subtasks)
}

/// Hydro stops a `min` or `max` subtask once its score is settled, which for one that is worth
/// nothing is before its first test. It then fails only through those that it depends on.
fn pass_over_unrun(
    draft: &mut Draft,
    subtasks: &mut [Subtask],
    is_unrun: &[bool],
) -> io::Result<()> {
    for unrun in (0..subtasks.len()).filter(|&at| is_unrun[at]) {
        let Subtask { name, requires: inherited, .. } = subtasks[unrun].clone();
        draft.note(format_args!(
            "Hydro never runs the subtask {name}, which is worth nothing. `type: sum` makes it count."
        ));
        for subtask in subtasks.iter_mut().filter(|own| own.requires.contains(&unrun)) {
            draft.count_references("if", subtask.requires.len() + inherited.len())?;
            subtask.requires.retain(|other| *other != unrun);
            subtask.requires.extend(&inherited);
            subtask.requires.sort();
            subtask.requires.dedup();
        }
    }
    Ok(())
}

/// What is left of `total` goes in whole points to those without a score, the odd ones to the last.
fn shared_out(total: f64, given: Vec<Option<f64>>) -> Vec<f64> {
    let given: Vec<f64> = given.into_iter().map(Option::unwrap_or_default).collect();
    let left = (total - given.iter().sum::<f64>()).max(0.0);
    let takers = given.iter().filter(|&&score| score == 0.0).count() as f64;
    let mut shares = (0..)
        .map(|at| (left / takers).floor() + f64::from(f64::from(at) >= takers - left % takers));
    given
        .into_iter()
        .map(|score| if score == 0.0 { shares.next().expect("it is endless") } else { score })
        .collect()
}
