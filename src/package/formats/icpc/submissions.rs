//! The folder `submissions`: the solutions, and what their folders and `submissions.yaml` expect.

use std::collections::BTreeMap;
use std::io;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::data::Data;
use super::note_misnamed;
use super::programs::{Declared, Programs};
use crate::package::config::{self, Config, Keys};
use crate::package::draft::at_most;
use crate::package::glob::Glob;
use crate::package::tree::{Node, Tree, fault};
use crate::package::yaml::{self, Loose, Words};
use crate::package::{Bound, Class, Expectation, Requirement, Scope, Solution};
use crate::text::show;

/// Each is compiled, which takes some 10 KiB.
const MOST_PATTERNS: usize = 2000;
const KEYS: Keys = Keys {
    read: "language entrypoint model_solution permitted required score message use_for_time_limit",
    harmless: "authors",
};

/// What the file says of the solutions that one glob matches, or of those on some of the tests.
#[derive(Clone, Default)]
struct Entry {
    language: Option<String>,
    entrypoint: Option<String>,
    model_solution: bool,
    permitted: Option<Vec<Class>>,
    required: Option<Vec<Class>>,
    score: Option<[f64; 2]>,
    message: Option<String>,
    use_for_time_limit: Option<Option<Bound>>,
    /// By the glob of their tests.
    parts: Vec<(String, Entry)>,
}

pub fn read(tree: &Tree, data: &Data, programs: &mut Programs) -> io::Result<Vec<Solution>> {
    let file = tree.find("submissions/submissions.yaml")?;
    let given: BTreeMap<String, Option<Entry>> = match &file {
        Some(file) => {
            let (parsed, mut config) =
                (yaml::parse(file, &config::short_text(file)?)?, Config::new(&file.path));
            config.note_stray_keys(parsed.stray_keys, &KEYS);
            programs.notes.extend(config.notes);
            parsed.value
        }
        None => BTreeMap::new(),
    };
    let path = file.as_ref().map_or(&tree.path, |file| &file.path);
    let parts: usize = given.values().flatten().map(|entry| entry.parts.len()).sum();
    at_most(MOST_PATTERNS, "patterns", given.len() + parts).map_err(|cause| fault(path, cause))?;
    let glob = |text: &str| {
        Glob::new(text)
            .map_err(|cause| fault(path, format_args!("{}: {cause}", show::clip(text, 80))))
    };
    let is_legacy = data.has_legacy_grading && file.is_none();
    // A folder may be empty, but a pattern that matches nothing is likely a slip.
    let mut unmatched = Vec::new();
    for key in given.keys().filter(|key| key.trim_end_matches('/').contains(['/', '.'])) {
        unmatched.push((key.clone(), glob(key)?));
    }
    let mut entries = Vec::new();
    for (key, entry) in with_defaults(given, is_legacy) {
        let requirements = entry.requirements(&key, data, &glob, &mut programs.notes)?;
        for Requirement { origin, scope, .. } in
            requirements.iter().filter(|own| own.score.is_some())
        {
            let cause = match scope {
                _ if data.scoring.is_none() => "the problem is not scored",
                Scope::Part { tests, groups } if groups.is_empty() && !tests.is_empty() => {
                    "only a group has a score, and this matches none"
                }
                _ => continue,
            };
            return Err(fault(path, format_args!("{origin}: score: {cause}")));
        }
        entries.push((glob(&key)?, entry, requirements));
    }

    let (mut solutions, mut strays, mut unexpected) = (Vec::new(), Vec::new(), Vec::new());
    let folders = tree.list_at("submissions")?;
    note_misnamed(folders.iter(), &["submissions.yaml"], &mut programs.notes);
    for folder in folders {
        if !folder.is_folder() && programs.is_source(&folder.name) {
            strays.push(folder.within);
            continue;
        }
        for node in tree.list(&folder)? {
            let name = format!("{}/{}", folder.name, node.name);
            unmatched.retain(|(_, glob)| !glob.matches(&name));
            let mut expectation =
                if is_legacy { legacy_expectation(&folder) } else { Expectation::default() };
            let (mut declared, mut is_model, mut is_covered) =
                (Declared::default(), false, expectation.verdict.is_some());
            for (_, entry, requirements) in entries.iter().filter(|(glob, ..)| glob.matches(&name))
            {
                declared.language = entry.language.clone().or(declared.language);
                declared.entry = entry.entrypoint.clone().or(declared.entry);
                (is_model, is_covered) = (is_model || entry.model_solution, true);
                expectation.requirements.extend(requirements.iter().cloned());
            }
            match programs.solution(&node, declared)? {
                Some(code) => solutions.push(Solution { code, expectation, is_model }),
                None => strays.push(node.within.clone()),
            }
            if !is_covered && strays.last() != Some(&node.within) {
                unexpected.push(node.within);
            }
        }
    }
    programs.notes.extend(
        unmatched.iter().map(|(key, _)| format!("submissions.yaml: {key} matches no solution.")),
    );
    let strays = show::listing("stray file", strays.into_iter());
    programs.notes.extend(strays.map(|listed| format!("No solution is made of {listed}.")));
    let unexpected = show::listing("solution", unexpected.into_iter());
    programs.notes.extend(unexpected.map(|listed| {
        format!("Neither its folder nor submissions.yaml expects anything of {listed}.")
    }));
    Ok(solutions)
}

/// As the format's own tool has it, a folder names the verdict on the whole problem.
fn legacy_expectation(folder: &Node) -> Expectation {
    let any = Requirement::any(&folder.name);
    let (verdict, requirement) = match folder.name.as_str() {
        "accepted" => (
            Class::Accepted,
            Requirement { permitted: vec![Class::Accepted], bound: Some(Bound::Lower), ..any },
        ),
        "partially_accepted" => (Class::Accepted, any),
        "wrong_answer" => (Class::WrongAnswer, any),
        "time_limit_exceeded" => {
            (Class::TimeLimit, Requirement { bound: Some(Bound::Upper), ..any })
        }
        "run_time_error" => (Class::RuntimeError, any),
        _ => return Expectation::default(),
    };
    Expectation {
        verdict: Some(verdict),
        is_partial: folder.name == "partially_accepted",
        requirements: vec![requirement],
    }
}

/// Adds what the usual folders expect, as far as the file does not say otherwise.
fn with_defaults(
    given: BTreeMap<String, Option<Entry>>,
    is_legacy: bool,
) -> BTreeMap<String, Entry> {
    use Class::{Accepted, RuntimeError, TimeLimit, WrongAnswer};
    let defaults: [(&str, &[Class], &[Class]); 6] = [
        ("accepted", &[Accepted], &Class::ALL),
        ("rejected", &Class::ALL, &[WrongAnswer, TimeLimit, RuntimeError]),
        ("wrong_answer", &[Accepted, WrongAnswer], &[WrongAnswer]),
        ("time_limit_exceeded", &[Accepted, TimeLimit], &[TimeLimit]),
        ("run_time_error", &[Accepted, RuntimeError], &[RuntimeError]),
        ("brute_force", &[Accepted, TimeLimit, RuntimeError], &[TimeLimit, RuntimeError]),
    ];
    let mut entries: BTreeMap<_, _> =
        given.into_iter().map(|(key, entry)| (key, entry.unwrap_or_default())).collect();
    let legacy_folders = ["accepted", "wrong_answer", "time_limit_exceeded", "run_time_error"];
    for (folder, permitted, required) in defaults {
        if !(is_legacy && legacy_folders.contains(&folder)) {
            let entry: &mut Entry = entries.entry(folder.into()).or_default();
            entry.permitted.get_or_insert(permitted.into());
            entry.required.get_or_insert(required.into());
        }
    }
    entries
}

impl Entry {
    fn requirements(
        &self,
        key: &str,
        data: &Data,
        glob: &impl Fn(&str) -> io::Result<Glob>,
        notes: &mut Vec<String>,
    ) -> io::Result<Vec<Requirement>> {
        let mut requirements = vec![self.requirement(key, Scope::Whole)];
        for (tests_key, part) in &self.parts {
            let (glob, origin) = (glob(tests_key)?, format!("{key}, {tests_key}"));
            let tests: Vec<usize> =
                (0..data.names.len()).filter(|&at| glob.matches(&data.names[at])).collect();
            let groups = (1..data.groups.len())
                .filter(|&at| glob.matches_itself(&data.groups[at].name))
                .collect();
            if tests.is_empty() {
                notes.push(format!("submissions.yaml: {origin} matches no test."));
            }
            requirements.push(part.requirement(&origin, Scope::Part { tests, groups }));
        }
        Ok(requirements)
    }

    fn requirement(&self, origin: &str, scope: Scope) -> Requirement {
        let [mut permitted, mut required] = [&self.permitted, &self.required]
            .map(|given| given.clone().unwrap_or(Class::ALL.into()));
        match self.use_for_time_limit {
            Some(Some(Bound::Lower)) => permitted.retain(|class| *class != Class::TimeLimit),
            Some(Some(Bound::Upper)) => required = vec![Class::TimeLimit],
            _ => {}
        }
        let usual = if !permitted.contains(&Class::TimeLimit) {
            Some(Bound::Lower)
        } else {
            (required == [Class::TimeLimit]).then_some(Bound::Upper)
        };
        let bound = self.use_for_time_limit.unwrap_or(usual);
        Requirement {
            origin: origin.into(),
            scope,
            permitted,
            required,
            score: self.score,
            message: self.message.clone(),
            bound,
        }
    }
}

/// Written out, since a derived one with a flattened field would lose the lines of its errors.
impl<'de> Deserialize<'de> for Entry {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Entry, D::Error> {
        deserializer.deserialize_map(EntryVisitor)
    }
}

struct EntryVisitor;

impl<'de> serde::de::Visitor<'de> for EntryVisitor {
    type Value = Entry;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("a map with keys such as permitted and required")
    }

    fn visit_map<A: serde::de::MapAccess<'de>>(self, mut map: A) -> Result<Entry, A::Error> {
        let mut entry = Entry::default();
        while let Some(key) = map.next_key::<String>()? {
            let refuse = |cause: &str| serde::de::Error::custom(format!("{key}: expected {cause}"));
            match key.as_str() {
                "language" => entry.language = map.next_value()?,
                "entrypoint" => entry.entrypoint = map.next_value()?,
                "model_solution" => entry.model_solution = map.next_value()?,
                "message" => entry.message = map.next_value()?,
                "permitted" | "required" => {
                    let classes = classes(map.next_value()?)
                        .filter(|classes| !classes.is_empty())
                        .ok_or_else(|| refuse("a list of AC, WA, TLE and RTE"))?;
                    *(if key == "permitted" {
                        &mut entry.permitted
                    } else {
                        &mut entry.required
                    }) = Some(classes);
                }
                "score" => {
                    entry.score =
                        Some(range(map.next_value()?).ok_or_else(|| {
                            refuse("a number, or a list of two with the lower first")
                        })?)
                }
                "use_for_time_limit" => {
                    entry.use_for_time_limit = match map.next_value()? {
                        Loose::Text(text) if text == "true" => None,
                        Loose::Text(text) if text == "false" => Some(None),
                        Loose::Text(text) if text == "lower" => Some(Some(Bound::Lower)),
                        Loose::Text(text) if text == "upper" => Some(Some(Bound::Upper)),
                        _ => return Err(refuse("true, false, lower or upper")),
                    }
                }
                _ if ["sample", "secret", "*", "{"].iter().any(|start| key.starts_with(start)) => {
                    entry.parts.push((key, map.next_value::<Option<Entry>>()?.unwrap_or_default()));
                }
                _ => _ = map.next_value::<IgnoredAny>()?,
            }
        }
        Ok(entry)
    }
}

fn classes(Words(codes): Words) -> Option<Vec<Class>> {
    codes.iter().map(|code| Class::ALL.into_iter().find(|class| class.code() == code)).collect()
}

fn range(Words(numbers): Words) -> Option<[f64; 2]> {
    let [low, high] = match &numbers[..] {
        [only] => [only.parse().ok()?; 2],
        [low, high] => [low.parse().ok()?, high.parse().ok()?],
        _ => return None,
    };
    (low <= high).then_some([low, high])
}
