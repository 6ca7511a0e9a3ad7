//! The batch tasks of CMS and task-maker: `task.yaml`, with `gen/GEN` or with finished tests.

mod plan;
mod programs;

use std::collections::{HashMap, HashSet};
use std::io;

use regex_lite::Regex;
use serde::Deserialize;

use self::plan::{Line, Plan, Section};
use crate::package::config::{self, Keys, MIB, Parsed, SECONDS};
use crate::package::draft::Draft;
use crate::package::scheme::{Points, Scheme, Subtask};
use crate::package::tree::Node;
use crate::package::{Generation, Io, Package, yaml};
use crate::text::pieces::Spacing;

const KEYS: Keys = Keys {
    read: "time_limit timeout memory_limit memlimit infile outfile output_only n_input total_value \
        score_type score_type_parameters",
    harmless: "title nome version primary_language difficulty syllabuslevel score_precision \
        score_mode feedback_level public_testcases risultati num_processes user_io \
        interactive_concurrent controller_* token_* max_* min_*",
};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Task {
    #[serde(alias = "nome_breve")]
    name: Option<String>,
    #[serde(alias = "timeout")]
    time_limit: Option<String>,
    #[serde(alias = "memlimit")]
    memory_limit: Option<String>,
    #[serde(deserialize_with = "present")]
    infile: Option<String>,
    #[serde(deserialize_with = "present")]
    outfile: Option<String>,
    output_only: Option<yaml::Loose>,
    output_only_testcases: Option<String>,
    #[serde(deserialize_with = "yaml::number")]
    n_input: Option<usize>,
    #[serde(deserialize_with = "yaml::number")]
    total_value: Option<f64>,
    score_type: Option<String>,
    score_type_parameters: Option<serde_json::Value>,
}

/// A key with no value is not the same as no key.
fn present<'de, D: serde::Deserializer<'de>>(value: D) -> Result<Option<String>, D::Error> {
    Ok(Some(Option::deserialize(value)?.unwrap_or_default()))
}

pub fn read(mut draft: Draft, file: &Node) -> io::Result<Package> {
    let Parsed { value: task, stray_keys } = yaml::parse::<Task>(file, &config::text(file)?)?;
    draft.config.note_stray_keys(stray_keys, &KEYS);
    if let Some(time) = &task.time_limit {
        draft.rules.time_limit = draft.config.time("time_limit", time, SECONDS)?;
    }
    if let Some(memory) = &task.memory_limit {
        draft.rules.memory_limit = draft.config.size("memory_limit", memory, MIB)?;
    }
    // Only the older file has a solution use files unless it says otherwise.
    let has_files = file.name == "task.yaml";
    let named = |name: &Option<String>, usual: &str| {
        name.clone().or(has_files.then(|| usual.into())).filter(|name| !name.is_empty())
    };
    draft.rules.io = Io::new(named(&task.infile, "input.txt"), named(&task.outfile, "output.txt"))
        .map_err(|cause| draft.refuse("infile", cause))?;
    draft.rules.comparison.spacing = Spacing::TokensByLine;
    if task
        .output_only
        .as_ref()
        .and_then(yaml::Loose::words)
        .is_some_and(|words| words.concat().eq_ignore_ascii_case("true"))
    {
        draft.unsupported("output_only", "output-only tasks are");
    }
    if task.output_only_testcases.as_ref().is_some_and(|tests| !tests.is_empty()) {
        draft.unsupported("output_only_testcases", "output-only tests are");
    }
    programs::add_jury(&mut draft, task.name.as_deref())?;

    let plan =
        draft.finder().find("gen/GEN")?.as_ref().map(plan::parse).transpose()?.unwrap_or_default();
    if plan.tests.is_empty() && draft.finder().find("gen/GEN.txt")?.is_some() {
        draft.note("gen/GEN.txt is not read. Is gen/GEN meant?");
    }
    if plan.tests.is_empty()
        && task.score_type_parameters.is_none()
        && draft.finder().find("gen/cases.gen")?.is_some()
    {
        draft.unsupported("gen/cases.gen", "this form of gen/GEN is");
    }
    add_tests(&mut draft, &task, &plan)?;
    let subtasks = subtasks(&mut draft, &task, plan)?;
    programs::add_solutions(&mut draft, &subtasks)?;
    draft.finish(Scheme::scored(subtasks))
}

fn add_tests(draft: &mut Draft, task: &Task, plan: &Plan) -> io::Result<()> {
    let input = |number: usize| format!("input/input{number}.txt");
    let there = || {
        (0..)
            .take_while(|&number| matches!(draft.finder().find(&input(number)), Ok(Some(_))))
            .count()
    };
    let count = if plan.tests.is_empty() {
        draft.count("n_input", task.n_input.unwrap_or_else(there))?
    } else {
        plan.tests.len()
    };
    let mut subtask_of = vec![0; count];
    for (position, subtask) in plan.subtasks.iter().enumerate() {
        subtask.tests.iter().for_each(|&test| subtask_of[test] = position);
    }
    for (number, subtask) in subtask_of.into_iter().enumerate() {
        let generation = match plan.tests.get(number) {
            Some(Line::Copy(path)) => match draft.finder().find(path)? {
                None if draft.finder().find(&input(number))?.is_some() => None,
                _ => Some(Generation::Copy(draft.finder().require(path)?.existing_source()?)),
            },
            Some(Line::Generate(arguments)) if !draft.definition.generators.is_empty() => {
                Some(Generation::Run {
                    generator: 0,
                    arguments: arguments.clone(),
                    files: Vec::new(),
                })
            }
            _ => None,
        };
        let test = draft.add_test(&input(number), &format!("output/output{number}.txt"))?;
        test.generation = generation;
        test.validator_arguments.fill(vec![(subtask + 1).to_string()]);
        // task-maker counts these from 0, unlike the argument.
        let variables = &mut test.rules.validator_variables;
        variables.push(("TM_SUBTASK".into(), subtask.to_string()));
        variables.push(("TM_TESTCASE".into(), number.to_string()));
        if let Some(name) = plan.subtasks.get(subtask).and_then(|own| own.name.clone()) {
            variables.push(("TM_SUBTASK_NAME".into(), name));
        }
    }
    Ok(())
}

fn subtasks(draft: &mut Draft, task: &Task, plan: Plan) -> io::Result<Vec<Subtask>> {
    let (count, parameters) = (draft.test_count(), task.score_type_parameters.as_ref());
    let all = |each: f64| {
        vec![Subtask::new("tests", (0..count).collect(), Points::Each(vec![each; count]))]
    };
    let kind = task.score_type.as_deref().unwrap_or_default();
    let is_sum = match kind {
        "Sum" | "sum" => true,
        "" | "GroupMin" | "min" => false,
        // Without partial credit, a product of credits is their minimum.
        "GroupMul" if draft.definition.judging.checker.is_none() => false,
        other => {
            draft.unsupported("score_type", &format!("{other} is"));
            return Ok(all(0.0));
        }
    };
    let sections = match parameters.filter(|_| !kind.is_empty()) {
        Some(serde_json::Value::Number(each)) => return Ok(all(each.as_f64().unwrap_or_default())),
        // task-maker writes down what gen/GEN says, without the names.
        Some(serde_json::Value::Array(groups))
            if groups.len() != plan.subtasks.len() || task.n_input.is_some() =>
        {
            let mut sections = listed_sections(draft, groups)?;
            if sections.len() == plan.subtasks.len() {
                sections
                    .iter_mut()
                    .zip(plan.subtasks)
                    .for_each(|(own, planned)| own.name = planned.name);
            }
            sections
        }
        _ if plan.subtasks.is_empty() => {
            let total = task.total_value.unwrap_or(100.0);
            if kind.is_empty() || is_sum {
                return Ok(all(total / count as f64));
            }
            vec![Section { points: total, tests: (0..count).collect(), ..Section::default() }]
        }
        _ => plan.subtasks,
    };
    let mut by_name = HashMap::from([("*", (0..sections.len()).collect::<Vec<_>>())]);
    for (position, section) in sections.iter().enumerate() {
        section.name.iter().for_each(|name| by_name.entry(name).or_default().push(position));
    }
    let mut subtasks = Vec::new();
    for (position, section) in sections.iter().enumerate() {
        let name = section.name.clone().unwrap_or_else(|| (position + 1).to_string());
        subtasks.push(if is_sum {
            let each = vec![section.points / section.tests.len() as f64; section.tests.len()];
            Subtask::new(name, section.tests.clone(), Points::Each(each))
        } else {
            Subtask::new(
                name,
                with_included(draft, &sections, &by_name, position)?,
                Points::Least(section.points),
            )
        });
    }
    Ok(subtasks)
}

/// Each group is its points, and then either a number of tests or a pattern for their names.
fn listed_sections(draft: &Draft, groups: &[serde_json::Value]) -> io::Result<Vec<Section>> {
    let (mut sections, mut next, count) = (Vec::new(), 0, draft.test_count());
    draft.count_subtasks("score_type_parameters", groups.len())?;
    for group in groups {
        let refuse = || {
            draft.refuse(
                "score_type_parameters",
                format_args!("found {group}, expected points and some of the {count} tests"),
            )
        };
        let tests =
            if let Some(size) = group[1].as_u64().filter(|&size| size as usize <= count - next) {
                next += size as usize;
                (next - size as usize..next).collect()
            } else {
                let pattern = group[1]
                    .as_str()
                    .and_then(|pattern| Regex::new(&format!("^(?:{pattern})")).ok())
                    .ok_or_else(refuse)?;
                draft.count_references("score_type_parameters", count)?;
                (0..count).filter(|test| pattern.is_match(&format!("{test:03}"))).collect()
            };
        sections.push(Section {
            points: group[0].as_f64().ok_or_else(refuse)?,
            tests,
            ..Section::default()
        });
    }
    Ok(sections)
}

/// Its own tests, and then those of all the subtasks that it includes, directly or not.
fn with_included(
    draft: &Draft,
    sections: &[Section],
    by_name: &HashMap<&str, Vec<usize>>,
    position: usize,
) -> io::Result<Vec<usize>> {
    let (mut reached, mut seen, mut next) = (vec![position], HashSet::from([position]), 0);
    while let Some(&at) = reached.get(next) {
        for name in &sections[at].includes {
            let named = by_name.get(&**name).ok_or_else(|| {
                draft.refuse("gen/GEN", format_args!("#STDEP: there is no subtask called {name}"))
            })?;
            draft.count_references("gen/GEN: #STDEP", named.len())?;
            reached.extend(named.iter().filter(|&&other| seen.insert(other)));
        }
        next += 1;
    }
    let shared = reached[1..].iter().map(|&at| sections[at].tests.len()).sum();
    draft.count_references("gen/GEN: #STDEP", shared)?;
    Ok(reached.iter().flat_map(|&at| sections[at].tests.clone()).collect())
}
