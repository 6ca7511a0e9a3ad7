//! The programs of a CMS task, which are known by their names.

use std::io;

use crate::exec::{BuildMethod, Bundle};
use crate::package::draft::Draft;
use crate::package::finder::stem;
use crate::package::loader::HEADER_EXTENSIONS;
use crate::package::scheme::Subtask;
use crate::package::tree::{Node, fault};
use crate::package::{Class, Code, Expectation, Glob, Requirement, Scope, Style};
use crate::support::path::has_extension;

const GRADER: &str = "grader";
/// task-maker puts these where the generator and the validator run.
const CONSTRAINTS: [&str; 2] = ["limiti.yaml", "constraints.yaml"];

/// `task` is the name by which a grader knows the solution.
pub fn add_jury(draft: &mut Draft, task: Option<&str>) -> io::Result<()> {
    for folder in ["check", "cor"] {
        let is_manager = |name: &&String| ["manager", "controller"].contains(&stem(name));
        if let Some(name) = draft.finder().list(folder)?.keys().find(is_manager) {
            draft.unsupported(&format!("{folder}/{name}"), "communication tasks are");
        }
        if draft.definition.judging.checker.is_none() {
            draft.definition.judging.checker = program(draft, folder, &["checker", "correttore"])?;
        }
    }
    draft.definition.judging.style = Style::Cms;
    let generator = program(draft, "gen", &["generator", "generatore"])?;
    draft.definition.generators.extend(generator);
    if let Some(validator) = draft.loader.find_source("gen", &["validator", "valida"])? {
        draft.add_validator(&validator)?;
        draft.definition.validators[0].input_file = Some("input.txt");
    }
    for name in CONSTRAINTS {
        let Some(node) = draft.finder().find(&format!("gen/{name}"))? else { continue };
        let validators = draft.definition.validators.iter_mut().map(|own| &mut own.code);
        for code in validators.chain(&mut draft.definition.generators) {
            code.bundle.files.push((name.into(), node.read()?));
        }
    }
    let sources = draft.finder().list("sol")?;
    let is_added =
        |node: &&Node| stem(&node.name) == GRADER || has_extension(&node.name, HEADER_EXTENSIONS);
    let files = sources.values().filter(is_added).map(|node| Ok((node.name.clone(), node.read()?)));
    let additions = &mut draft.definition.additions;
    additions.add_by_extension(files.collect::<io::Result<_>>()?, &draft.loader.languages);
    additions.module = Some(task.unwrap_or(&draft.definition.name).into());
    Ok(())
}

/// From its source, or else the executable file that CMS itself takes.
fn program(draft: &Draft, folder: &str, stems: &[&str]) -> io::Result<Option<Code>> {
    if let Some(source) = draft.loader.find_source(folder, stems)? {
        return draft.loader.load(&source).map(Some);
    }
    let nodes = draft.finder().list(folder)?;
    let Some(node) = stems.iter().find_map(|name| nodes.get(*name)) else { return Ok(None) };
    let code = draft.loader.load(node)?;
    let bundle = Bundle {
        files: vec![("run".into(), node.read()?)],
        method: BuildMethod::Scripts,
        ..code.bundle
    };
    Ok(Some(Code { bundle, ..code }))
}

pub fn add_solutions(draft: &mut Draft, subtasks: &[Subtask]) -> io::Result<()> {
    let main = draft.loader.find_source("sol", &["solution", "soluzione"])?.map(|node| node.name);
    let is_solution = |node: &Node| {
        let stem = stem(&node.name);
        ![GRADER, "stub"].contains(&stem) && !stem.starts_with("template") && !stem.ends_with("lib")
    };
    for node in draft.finder().list("sol")?.values().filter(|node| is_solution(node)) {
        if !draft.loader.is_source(node) {
            continue;
        }
        let is_main = main.as_ref() == Some(&node.name);
        let mut requirements = checks(draft, node, subtasks)?;
        requirements.extend(is_main.then(|| Requirement::right("the main solution")));
        draft.add_solution(
            node,
            Expectation { requirements, ..Expectation::default() },
            is_main,
        )?;
    }
    Ok(())
}

/// What comments such as `@check-wrong-answer: small big*` expect on each of those subtasks.
fn checks(draft: &Draft, solution: &Node, subtasks: &[Subtask]) -> io::Result<Vec<Requirement>> {
    use Class::{RuntimeError, TimeLimit, WrongAnswer};
    const ANY_FAILURE: &[Class] = &[WrongAnswer, TimeLimit, RuntimeError];
    let text = String::from_utf8_lossy(&solution.read()?.head(u64::MAX)?).into_owned();
    let mut requirements = Vec::new();
    for (kind, patterns) in
        text.lines().filter_map(|line| line.split_once("@check-")?.1.split_once(':'))
    {
        let origin = format!("@check-{kind}");
        let refuse = |cause: &str| fault(&solution.path, format_args!("{origin}: {cause}"));
        let (permitted, required): (&[Class], &[Class]) = match kind {
            "accepted" | "partial-score" => (&[], &[]),
            "wrong-answer" => (ANY_FAILURE, &[WrongAnswer]),
            "time-limit-exceeded" | "wall-time-limit-exceeded" => (ANY_FAILURE, &[TimeLimit]),
            "memory-limit-exceeded" | "runtime-error" => (ANY_FAILURE, &[RuntimeError]),
            "zero" => (ANY_FAILURE, ANY_FAILURE),
            _ => return Err(refuse("there is no such check")),
        };
        for pattern in patterns.split_whitespace().filter(|word| *word != "*/") {
            let glob = Glob::new(pattern).map_err(|cause| refuse(&cause.to_string()))?;
            let before = requirements.len();
            for subtask in subtasks.iter().filter(|subtask| glob.matches_itself(&subtask.name)) {
                draft.count_references(&solution.within, subtask.tests.len())?;
                let requirement = Requirement::failing(
                    &format!("{origin}: {}", subtask.name),
                    permitted,
                    required,
                );
                requirements.push(Requirement {
                    scope: Scope::Part { tests: subtask.tests.clone(), groups: Vec::new() },
                    ..requirement
                });
            }
            if requirements.len() == before {
                return Err(refuse(&format!("{pattern} matches no subtask")));
            }
        }
    }
    Ok(requirements)
}
