//! Writing Hydro's test data: one flat folder with `config.yaml`.

use std::io;

use super::writer::{PartialCredit, Writer, number, quoted};
use crate::package::finder::stem;
use crate::package::scheme::Points;
use crate::package::{Code, Io, Style, standard};
use crate::text::compare::Comparison;
use crate::text::pieces::Spacing;

pub fn write(writer: &mut Writer) -> io::Result<()> {
    writer.need_same_partial_credit(PartialCredit { rounds_down: true, has_all_or_nothing: false });
    let is_interactive = writer.definition.judging.is_interactive;
    let mut lines =
        vec![format!("type: {}", if is_interactive { "interactive" } else { "default" })];
    lines.extend(limits(writer, 0));
    match &writer.rules(0).io {
        Io { input: Some(input), output: Some(output) }
            if [input, output]
                == ["in", "out"].map(|own| format!("{}.{own}", stem(input))).each_ref() =>
        {
            lines.push(format!("filename: {}", quoted(stem(input))));
        }
        _ => writer.need_standard_io(),
    }
    lines.extend(add_programs(writer));
    lines.push("subtasks:".into());
    for position in 0..writer.scheme.subtasks.len() {
        lines.extend(subtask(writer, position));
    }
    for (places, number) in writer.out.places.iter_mut().zip(1..) {
        places.push([format!("{number}.in"), format!("{number}.out")]);
    }
    writer.add_text("config.yaml", &lines);
    Ok(())
}

fn limits(writer: &mut Writer, test: usize) -> [String; 2] {
    let rules = writer.rules(test);
    [
        format!("time: {}ms", rules.time_limit.as_millis()),
        format!("memory: {}m", writer.mebibytes(rules.memory_limit)),
    ]
}

fn subtask(writer: &mut Writer, position: usize) -> Vec<String> {
    let subtask = writer.scheme.subtasks[position].clone();
    let most = subtask.points.most();
    // Hydro takes a score of 0 for none, and fills it in.
    if most == 0.0 && writer.scheme.total() < 100.0 {
        writer.lose(format!(
            "the subtask {}, which is worth nothing while all add up to less than 100",
            subtask.name
        ));
    }
    let (kind, each) = match &subtask.points {
        // Under another type, Hydro would not run its tests.
        _ if most == 0.0 => ("sum", &[][..]),
        Points::Each(points) => ("sum", &points[..]),
        Points::Best(points) => {
            if points.contains(&0.0) {
                writer.lose(format!(
                    "the tests of the subtask {} that are worth nothing",
                    subtask.name
                ));
            }
            ("max", &points[..])
        }
        _ => ("min", &[][..]),
    };
    let mut lines = vec![
        format!("  - id: {}", position + 1),
        format!("    score: {}", number(most)),
        format!("    type: {kind}"),
    ];
    if !subtask.requires.is_empty() {
        let ids: Vec<usize> =
            writer.scheme.all_required(position).iter().map(|other| other + 1).collect();
        lines.push(format!("    if: {ids:?}"));
    }
    lines.push("    cases:".into());
    let usual = limits(writer, 0);
    for (at, &test) in subtask.tests.iter().enumerate() {
        lines.extend([
            format!("      - input: {}.in", test + 1),
            format!("        output: {}.out", test + 1),
        ]);
        lines.extend(each.get(at).map(|&points| format!("        score: {}", number(points))));
        lines.extend(
            limits(writer, test)
                .iter()
                .filter(|own| !usual.contains(own))
                .map(|own| format!("        {own}")),
        );
    }
    lines
}

/// The lines under which Hydro compares so by itself.
fn built_in(comparison: Comparison) -> Option<Vec<String>> {
    let is = |spacing| comparison == Comparison { spacing, ..Comparison::default() };
    if is(Spacing::Lines) || is(Spacing::LineEnds) {
        return Some(vec![format!(
            "checker_type: {}",
            if is(Spacing::Lines) { "default" } else { "strict" }
        )]);
    }
    standard::name(comparison)
        .map(|name| vec!["checker_type: testlib".into(), format!("checker: {name}")])
}

/// Returns the lines for `config.yaml`.
fn add_programs(writer: &mut Writer) -> Vec<String> {
    let (definition, mut lines, mut extra) = (writer.definition, Vec::new(), Vec::new());
    let judging = &definition.judging;
    let is_native = !judging.is_interactive
        && matches!(judging.style, Style::Kattis | Style::Hustoj | Style::Lemon);
    let (style, checker) = match &judging.checker {
        Some(checker) if is_native => (judging.style, Some(checker.clone())),
        _ => {
            (Style::Testlib, writer.testlib_checker(|comparison| built_in(comparison).is_some(), 1))
        }
    };
    if let Some(checker) = checker {
        let role = if judging.is_interactive { "interactor" } else { "checker" };
        match add_program(writer, role, &checker, &mut extra) {
            Some(line) if judging.is_interactive => lines.push(line),
            Some(line) => lines.extend([format!("checker_type: {}", style.name()), line]),
            None => writer
                .lose(format!("{}, which is not one source file with its headers", checker.name)),
        }
    } else {
        lines.extend(built_in(writer.rules(0).comparison).unwrap_or_default());
    }
    let mut written = Vec::new();
    if let Some(validator) = writer.testlib_validator()
        && let Some(line) = add_program(writer, "validator", validator, &mut extra)
    {
        lines.push(line);
        written.push(validator);
    }
    if !extra.is_empty() {
        lines.push(format!("judge_extra_files: [{}]", extra.join(", ")));
    }
    if let Some(main) = definition.main_solution().map(|own| &own.code)
        && add_program(writer, "std", main, &mut Vec::new()).is_some()
    {
        written.push(main);
    }
    if !definition.additions.by_language.is_empty() {
        writer.lose("the graders that are built into each solution");
    }
    let for_users = &definition.additions.for_others;
    if !for_users.is_empty() {
        writer.add_files("", for_users);
        let names: Vec<String> = for_users.iter().map(|(name, _)| quoted(name)).collect();
        lines.push(format!("user_extra_files: [{}]", names.join(", ")));
    }
    writer.note_left_out(&written);
    lines
}

/// Adds its source as `ROLE.*` and its other files to `extra`, and returns the line that names it.
fn add_program(
    writer: &mut Writer,
    role: &str,
    code: &Code,
    extra: &mut Vec<String>,
) -> Option<String> {
    let (language, files) = (code.language()?, writer.definition.additions.without(code));
    let (sources, others): (Vec<_>, Vec<_>) =
        files.into_iter().partition(|(name, _)| language.has_extension_of(name.as_ref()));
    let [(_, source)] = &sources[..] else { return None };
    if others.iter().any(|(name, _)| name.contains('/')) {
        return None;
    }
    let name = format!("{role}.{}", language.extensions[0]);
    writer.add(&name, source.clone());
    writer.add_files("", &others);
    let new: Vec<String> =
        others.iter().map(|(name, _)| quoted(name)).filter(|name| !extra.contains(name)).collect();
    extra.extend(new);
    Some(format!("{role}: {name}"))
}
