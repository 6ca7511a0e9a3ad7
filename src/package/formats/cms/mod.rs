//! The batch tasks of CMS and task-maker: `task.yaml`, with `gen/GEN` or with finished tests.

mod plan;
mod programs;

use std::io;

use regex_lite::Regex;
use serde::Deserialize;

use self::plan::{Line, Plan, Section};
use crate::package::draft::Draft;
use crate::package::scheme::{Points, Scheme, Subtask};
use crate::package::tree::Node;
use crate::package::{Io, Making, Package, yaml};
use crate::text::pieces::Spacing;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Task {
    #[serde(alias = "nome_breve")]
    name: Option<String>,
    /// In seconds.
    #[serde(alias = "timeout", deserialize_with = "yaml::number")]
    time_limit: Option<f64>,
    /// In MiB.
    #[serde(alias = "memlimit", deserialize_with = "yaml::number")]
    memory_limit: Option<f64>,
    #[serde(deserialize_with = "present")]
    infile: Option<String>,
    #[serde(deserialize_with = "present")]
    outfile: Option<String>,
    output_only: Option<yaml::Loose>,
    output_only_testcases: Option<String>,
    n_input: Option<usize>,
    total_value: Option<f64>,
    score_type: Option<String>,
    score_type_parameters: Option<serde_json::Value>,
}

/// A key with no value is not the same as no key.
fn present<'de, D: serde::Deserializer<'de>>(value: D) -> Result<Option<String>, D::Error> {
    Ok(Some(Option::deserialize(value)?.unwrap_or_default()))
}

pub fn read(mut draft: Draft, file: &Node) -> io::Result<Package> {
    let text = yaml::text(file)?;
    let task: Task = yaml::parse(file, &text)?;
    draft.note_misspelt(
        yaml::top_keys(&text),
        &["time_limit", "memory_limit", "infile", "outfile", "score_type", "n_input"],
    );
    if let Some(seconds) = task.time_limit {
        draft.rules.time_limit = draft.time_limit("time_limit", seconds)?;
    }
    if let Some(mebibytes) = task.memory_limit {
        draft.rules.memory_limit = draft.size_limit("memory_limit", mebibytes)?;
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
    for number in 0..count {
        let making = match plan.tests.get(number) {
            Some(Line::Copy(path)) => match draft.finder().find(path)? {
                None if draft.finder().find(&input(number))?.is_some() => None,
                _ => Some(Making::Copy(draft.finder().require(path)?.existing_source()?)),
            },
            Some(Line::Generate(arguments)) if !draft.definition.generators.is_empty() => {
                Some(Making::Run { generator: 0, arguments: arguments.clone(), files: Vec::new() })
            }
            _ => None,
        };
        let subtask = plan.subtasks.iter().position(|own| own.tests.binary_search(&number).is_ok());
        let test = draft.add_test(&input(number), &format!("output/output{number}.txt"))?;
        test.making = making;
        test.validator_arguments.fill(vec![(subtask.unwrap_or(0) + 1).to_string()]);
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
    let mut subtasks = Vec::new();
    for (position, section) in sections.iter().enumerate() {
        let name = section.name.clone().unwrap_or_else(|| (position + 1).to_string());
        subtasks.push(if is_sum {
            let each = vec![section.points / section.tests.len() as f64; section.tests.len()];
            Subtask::new(name, section.tests.clone(), Points::Each(each))
        } else {
            Subtask::new(
                name,
                with_included(draft, &sections, position)?,
                Points::Least(section.points),
            )
        });
    }
    Ok(subtasks)
}

/// Each group is its points, and then either a number of tests or a pattern for their names.
fn listed_sections(draft: &Draft, groups: &[serde_json::Value]) -> io::Result<Vec<Section>> {
    let (mut sections, mut next, count) = (Vec::new(), 0, draft.test_count());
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
fn with_included(draft: &Draft, sections: &[Section], position: usize) -> io::Result<Vec<usize>> {
    let (mut reached, mut next) = (vec![position], 0);
    while let Some(&at) = reached.get(next) {
        for name in &sections[at].includes {
            let is_named =
                |other: &usize| name == "*" || sections[*other].name.as_ref() == Some(name);
            let named: Vec<usize> = (0..sections.len()).filter(is_named).collect();
            if named.is_empty() {
                return Err(draft
                    .refuse("gen/GEN", format_args!("#STDEP: there is no subtask called {name}")));
            }
            let new: Vec<usize> =
                named.into_iter().filter(|other| !reached.contains(other)).collect();
            reached.extend(new);
        }
        next += 1;
    }
    Ok(reached.iter().flat_map(|&at| sections[at].tests.clone()).collect())
}
