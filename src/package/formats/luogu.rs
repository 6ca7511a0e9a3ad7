//! Luogu: `config.yml`, which has an entry for each test under the name of one of its files.

use std::collections::BTreeMap;
use std::io;

use serde::Deserialize;

use crate::package::config::{self, KIB, Keys, MILLISECONDS, Parsed};
use crate::package::draft::Draft;
use crate::package::scheme::{Points, Scheme, Subtask};
use crate::package::tree::Node;
use crate::package::{Package, order, yaml};
use crate::support::path::has_extension;
use crate::text::pieces::Spacing;

/// How subtasks are scored is set on Luogu's site. One of these comments says it here.
pub const BY_MINIMUM: &str = "# subtasks: min";
pub const BY_SUM: &str = "# subtasks: sum";

const KEYS: Keys = Keys { read: "timeLimit memoryLimit score subtaskId", harmless: "isPretest" };

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Entry {
    time_limit: Option<String>,
    memory_limit: Option<String>,
    #[serde(deserialize_with = "yaml::number")]
    score: Option<f64>,
    #[serde(deserialize_with = "yaml::number")]
    subtask_id: Option<u32>,
}

pub fn is_config(text: &str) -> bool {
    yaml::top_keys(text).iter().any(|key| has_extension(key, &["in", "out", "ans"]))
}

pub fn read(mut draft: Draft, file: &Node) -> io::Result<Package> {
    let text = config::text(file)?;
    let Parsed { value: mut config, mut stray_keys } =
        yaml::parse::<BTreeMap<String, Option<Entry>>>(file, &text)?;
    draft.rules.comparison.spacing = Spacing::Lines;
    add_programs(&mut draft)?;

    let files = draft.finder().list("")?;
    let mut stems: Vec<&str> = files.keys().filter_map(|name| name.strip_suffix(".in")).collect();
    stems.sort_by_cached_key(|stem| order::key(stem.as_bytes()));
    let mut entries = Vec::new();
    for stem in stems {
        let names = ["in", "out", "ans"].map(|extension| format!("{stem}.{extension}"));
        let answer = names[1..].iter().find(|name| files.contains_key(*name)).unwrap_or(&names[1]);
        let given: Vec<Entry> =
            names.iter().filter_map(|name| config.remove(name).flatten()).collect();
        let entry = given.into_iter().next().unwrap_or_default();
        let time = entry.time_limit.as_deref().unwrap_or("1000");
        let memory = entry.memory_limit.as_deref().unwrap_or("131072");
        draft.rules.time_limit = draft.config.time("timeLimit", time, MILLISECONDS)?;
        draft.rules.memory_limit = draft.config.size("memoryLimit", memory, KIB)?;
        draft.add_test(&names[0], answer)?;
        entries.push(entry);
    }
    if let Some(name) = config.keys().find(|key| has_extension(key, &["in", "out", "ans"])) {
        return Err(draft.refuse(name, "there is no such test"));
    }
    stray_keys.extend(config.into_keys());
    draft.config.note_stray_keys(stray_keys, &KEYS);
    let subtasks = subtasks(&mut draft, &entries, &text);
    draft.finish(Scheme { rounds_down: true, ..Scheme::scored(subtasks) })
}

fn add_programs(draft: &mut Draft) -> io::Result<()> {
    if let Some(checker) = draft.finder().find("checker.cpp")? {
        draft.definition.judging.checker = Some(draft.loader.load(&checker)?);
    }
    // An empty library is the sign that the checker is an interactor.
    if let Some(library) = draft.finder().find("interactive_lib.cpp")? {
        let contents = library.read()?;
        if contents.head(1000)?.trim_ascii().is_empty() {
            draft.finder().require("checker.cpp")?;
            draft.definition.judging.is_interactive = true;
        } else {
            draft
                .definition
                .additions
                .by_language
                .insert("cpp".into(), vec![(library.name, contents)]);
        }
    }
    if let Some(validator) = draft.finder().find("validator.cpp")? {
        draft.add_validator(&validator)?;
    }
    draft.add_standard_solution()
}

fn subtasks(draft: &mut Draft, entries: &[Entry], text: &str) -> Vec<Subtask> {
    // Tests without a score share what is left of 100 points, the odd ones going to the last.
    let left = (100.0 - entries.iter().filter_map(|entry| entry.score).sum::<f64>())
        .clamp(0.0, 100.0) as usize;
    let takers = entries.iter().filter(|entry| entry.score.is_none()).count();
    if takers > left {
        draft.note("some tests have no score, and the others leave them none.");
    }
    let mut shares = (0..takers).map(|at| ((left + at) / takers) as f64);
    let mut by_id = BTreeMap::<u32, (Vec<usize>, Vec<f64>)>::new();
    for (position, entry) in entries.iter().enumerate() {
        let (tests, scores) = by_id.entry(entry.subtask_id.unwrap_or(0)).or_default();
        tests.push(position);
        scores.extend(entry.score.or_else(|| shares.next()));
    }
    let least = |scores: &[f64]| scores.iter().copied().fold(f64::INFINITY, f64::min);
    let by_minimum: f64 = by_id.values().map(|(_, scores)| least(scores)).sum();
    let by_sum: f64 = by_id.values().flat_map(|(_, scores)| scores).sum();
    let is_minimum = if text.contains(BY_MINIMUM) || text.contains(BY_SUM) {
        text.contains(BY_MINIMUM)
    } else {
        let is_minimum = by_minimum == 100.0 && by_sum != 100.0;
        if by_id.len() > 1 && by_minimum != by_sum {
            let (taken, other) = if is_minimum { ("minimum", BY_SUM) } else { ("sum", BY_MINIMUM) };
            draft.note(format_args!("it does not say how subtasks are scored, so each gets the {taken} of its tests. A line `{other}` changes that."));
        }
        is_minimum
    };
    let subtask = |(id, (tests, scores)): (u32, (Vec<usize>, Vec<f64>))| {
        let points = if is_minimum { Points::Least(least(&scores)) } else { Points::Each(scores) };
        Subtask::new(id.to_string(), tests, points)
    };
    by_id.into_iter().map(subtask).collect()
}
