//! The programs that `problem.xml` lists. Their `.exe` files are never used.

use std::io;

use super::xml::{File, Files, Problem, Program, Test};
use crate::exec::Language;
use crate::package::draft::Draft;
use crate::package::finder::stem;
use crate::package::loader::TESTLIB;
use crate::package::{
    Class, Code, Expectation, Generation, Requirement, Scale, Solution, ValidatorDefinition,
    standard,
};

pub fn add_all(draft: &mut Draft, problem: &Problem) -> io::Result<()> {
    let assets = &problem.assets;
    draft.loader.include_folders = vec!["files".into(), String::new()];
    let checker =
        assets.checker.as_ref().map(|checker| self::checker(draft, checker)).transpose()?.flatten();
    let interactor = assets.interactor.as_ref().map(|own| load(draft, &own.source)).transpose()?;
    let judging = &mut draft.definition.judging;
    judging.scale = if problem.judging.points_are_percent { Scale::Percent } else { Scale::Points };
    judging.is_interactive = interactor.is_some();
    (judging.checker, judging.final_checker) =
        if interactor.is_some() { (interactor, checker) } else { (checker, None) };

    for validator in assets.validator.iter().chain(&assets.validators.items) {
        let code = load(draft, &validator.source)?;
        draft.definition.validators.push(ValidatorDefinition {
            code,
            valid_codes: &[0],
            input_file: None,
        });
    }
    let is_for_solutions =
        |file: &&File| file.assets.items.iter().any(|asset| asset.name == "solution");
    for resource in problem.files.resources.items.iter().filter(is_for_solutions) {
        let node = draft.finder().require(&resource.path)?;
        for language in resource.for_languages.split(';').map(key_of) {
            let added = draft.definition.additions.by_language.entry(language.into()).or_default();
            added.push((node.name.clone(), node.read()?));
        }
    }
    assets.solutions.items.iter().try_for_each(|solution| add_solution(draft, solution))
}

/// A standard checker that cannot be built is replaced by the comparison that it makes.
fn checker(draft: &mut Draft, checker: &Program) -> io::Result<Option<Code>> {
    let name = checker.name.strip_prefix("std::").map(stem);
    let code = load(draft, &checker.source);
    let has_testlib = |code: &Code| code.bundle.files.iter().any(|(name, _)| name == TESTLIB);
    match name.and_then(standard::comparison) {
        Some(comparison) if !code.as_ref().is_ok_and(has_testlib) => {
            draft.rules.comparison = comparison;
            Ok(None)
        }
        _ => code.map(Some),
    }
}

fn add_solution(draft: &mut Draft, solution: &Program) -> io::Result<()> {
    use Class::{RuntimeError, TimeLimit, WrongAnswer};
    let (tag, path) = (solution.tag.as_str(), &solution.source.path);
    let (permitted, is_required): (&[Class], bool) = match tag {
        "main" | "accepted" => (&[], false),
        "wrong-answer" | "presentation-error" => (&[WrongAnswer], true),
        "time-limit-exceeded" => (&[TimeLimit], true),
        "time-limit-exceeded-or-accepted" => (&[TimeLimit], false),
        "time-limit-exceeded-or-memory-limit-exceeded" => (&[TimeLimit, RuntimeError], true),
        "memory-limit-exceeded" | "runtime-error" => (&[RuntimeError], true),
        "rejected" | "failed" => (&[WrongAnswer, TimeLimit, RuntimeError], true),
        "do-not-run" => return Ok(()),
        _ => return Err(draft.refuse("tag", format_args!("{path} has the unknown tag {tag:?}"))),
    };
    let required = if is_required { permitted } else { &[] };
    let expectation =
        Expectation::of(Requirement::failing(&format!("the tag {tag}"), permitted, required));
    let code = match draft.finder().find(path)? {
        Some(_) => draft.definition.additions.complete_code(load(draft, &solution.source)?)?,
        None => Code::missing(path, &draft.definition.path),
    };
    draft.definition.solutions.push(Solution { code, expectation, is_model: tag == "main" });
    Ok(())
}

/// How test `number` is made, unless it is written by hand.
pub fn generation(
    draft: &mut Draft,
    files: &Files,
    test: &Test,
    number: usize,
) -> io::Result<Option<Generation>> {
    let Some(command) = &test.command else { return Ok(None) };
    let mut words = shlex::split(command)
        .unwrap_or_else(|| command.split_whitespace().map(String::from).collect());
    let name = if words.is_empty() { String::new() } else { words.remove(0) };
    let generators = &draft.definition.generators;
    let generator = match generators.iter().position(|own| stem(&own.name) == name) {
        Some(known) => known,
        None => {
            let listed = files.executables.items.iter().find(|own| stem(&own.source.path) == name);
            // A package that holds all its tests is whole without the generator.
            let code = match listed {
                Some(own) if draft.finder().find(&own.source.path)?.is_some() => {
                    load(draft, &own.source)?
                }
                _ => return Ok(None),
            };
            draft.definition.generators.push(code);
            draft.definition.generators.len() - 1
        }
    };
    let numbered = ["", "0", "00"].map(|zeros| format!("{zeros}{number}"));
    let files =
        test.from_file.iter().flat_map(|named| [named].into_iter().chain(&numbered)).cloned();
    Ok(Some(Generation::Run { generator, arguments: words, files: files.collect() }))
}

fn load(draft: &Draft, source: &File) -> io::Result<Code> {
    let node = draft.finder().require(&source.path)?;
    let language = language(draft, &source.language)
        .or_else(|| draft.loader.languages.of_file(&node.path).cloned());
    draft.loader.load_in(language, &node, &[])
}

/// Our key for a type such as `cpp.g++17`, `java11` or `python.pypy3`.
fn key_of(kind: &str) -> &str {
    match kind.split('.').next().unwrap_or_default().trim_end_matches(|c: char| c.is_ascii_digit())
    {
        "python" if kind.ends_with('2') => "python2",
        "pas" | "pascal" | "delphi" => "pascal",
        key => key,
    }
}

fn language(draft: &Draft, kind: &str) -> Option<Language> {
    let mut languages = draft.loader.languages.clone();
    if kind.contains("pypy") {
        languages.prefer("pypy3", "python3");
    }
    // Later standards are near enough to ours, and not every compiler has them.
    if let Some(year) = ["11", "14", "17"].iter().find(|year| kind.ends_with(&format!("++{year}")))
    {
        languages.use_cpp_standard(&format!("gnu++{year}"));
    }
    languages.with_key(key_of(kind)).cloned()
}
