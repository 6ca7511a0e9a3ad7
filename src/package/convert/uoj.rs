//! Writing UOJ's test data: numbered tests, with `problem.conf`.

use std::io;

use super::writer::{PartialCredit, Writer, unsummed};
use crate::package::loader::TESTLIB;
use crate::package::scheme::Points;
use crate::package::{Code, standard};
use crate::text::compare::Comparison;
use crate::text::pieces::Spacing;

pub fn write(writer: &mut Writer) -> io::Result<()> {
    writer.need_standard_io();
    writer.need_no_best();
    writer.need_same_partial_credit(PartialCredit { rounds_down: true, has_all_or_nothing: true });
    if writer.has_partial_credit {
        let note =
            "UOJ takes a checker's points as a share from 0 to 1, and never as a percentage.";
        writer.out.notes.push(note.into());
    }
    if writer.scheme.total() != 100.0 {
        writer.lose(format!(
            "a full score of {}, since passing all tests always gives 100",
            writer.scheme.total()
        ));
    }
    let (tests, scoring) = subtasks(writer);
    let samples = writer.samples();
    let mut lines = vec!["use_builtin_judger on".to_owned()];
    lines.extend(add_programs(writer));
    lines.extend([
        format!("n_tests {}", tests.len()),
        format!("n_ex_tests {}", samples.len()),
        format!("n_sample_tests {}", samples.len()),
    ]);
    lines.extend(
        ["input_pre input", "input_suf txt", "output_pre output", "output_suf txt"]
            .map(String::from),
    );
    let usual = limits(writer, 0);
    lines.extend(usual.iter().map(|(key, value)| format!("{key} {value}")));
    // Samples are the first of the extra tests, which go by negative numbers.
    for (list, lead, sign) in [(tests, "", ""), (samples, "ex_", "-")] {
        for (test, number) in list.into_iter().zip(1..) {
            writer.out.places[test]
                .push(["input", "output"].map(|kind| format!("{lead}{kind}{number}.txt")));
            let own = limits(writer, test).into_iter().filter(|own| !usual.contains(own));
            lines.extend(own.map(|(key, value)| format!("{key}_{sign}{number} {value}")));
        }
    }
    writer.add_text("problem.conf", &[lines, scoring].concat());
    Ok(())
}

fn limits(writer: &mut Writer, test: usize) -> [(&'static str, u64); 3] {
    let rules = writer.rules(test);
    if rules.time_limit.subsec_nanos() > 0 {
        writer.lose("a time limit that is not a whole number of seconds");
    }
    [
        ("time_limit", rules.time_limit.as_secs_f64().ceil() as u64),
        ("memory_limit", writer.mebibytes(rules.memory_limit)),
        ("output_limit", rules.output_limit.div_ceil(1 << 20)),
    ]
}

/// The tests in the order of their numbers, and the lines that score them.
fn subtasks(writer: &mut Writer) -> (Vec<usize>, Vec<String>) {
    let (scheme, mut tests, mut lines) = (writer.scheme.clone(), Vec::new(), Vec::new());
    if let [only] = &scheme.subtasks[..]
        && let Points::Each(points) = &only.points
    {
        let line = |(&points, number)| format!("point_score_{number} {}", writer.whole(points));
        return (only.tests.clone(), points.iter().zip(1..).map(line).collect());
    }
    // The numbers of the subtasks that each has become.
    let mut numbers: Vec<Vec<usize>> = Vec::new();
    let mut count = 0;
    for (position, subtask) in scheme.subtasks.iter().enumerate() {
        let parts = unsummed(subtask);
        let required: Vec<usize> = scheme
            .all_required(position)
            .iter()
            .flat_map(|&other| numbers[other].clone())
            .collect();
        let is_min =
            writer.has_partial_credit && !matches!(subtask.points, Points::AllOrNothing(_));
        if is_min && !required.is_empty() {
            writer.lose(format!(
                "the dependencies of the subtask {}, which also gives partial credit",
                subtask.name
            ));
        }
        numbers.push((count + 1..=count + parts.len()).collect());
        for (own, points) in parts {
            count += 1;
            tests.extend(own);
            lines.push(format!("subtask_end_{count} {}", tests.len()));
            lines.push(format!("subtask_score_{count} {}", writer.whole(points)));
            lines.extend(is_min.then(|| format!("subtask_type_{count} min")));
            lines
                .extend((!required.is_empty()).then(|| format!("subtask_dependence_{count} many")));
            lines.extend(
                required
                    .iter()
                    .zip(1..)
                    .map(|(other, at)| format!("subtask_dependence_{count}_{at} {other}")),
            );
        }
    }
    lines.insert(0, format!("n_subtasks {count}"));
    (tests, lines)
}

fn built_in(comparison: Comparison) -> Option<&'static str> {
    let is_exact = comparison == Comparison { spacing: Spacing::Exact, ..Comparison::default() };
    standard::name(comparison).or(is_exact.then_some("bcmp"))
}

/// Returns the lines for `problem.conf`.
fn add_programs(writer: &mut Writer) -> Vec<String> {
    let (definition, mut lines) = (writer.definition, Vec::new());
    // UOJ takes any other exit code of a checker for a crash, and goes by its first word.
    match writer.testlib_checker(|comparison| built_in(comparison).is_some(), 0) {
        Some(interactor) if definition.judging.is_interactive => {
            writer.add_single_cpp("interactor.cpp", &interactor);
            lines.push("interaction_mode on".into());
        }
        Some(checker) => writer.add_single_cpp("chk.cpp", &checker),
        None => lines.push(format!(
            "use_builtin_checker {}",
            built_in(writer.rules(0).comparison).unwrap_or("wcmp")
        )),
    }
    let mut written: Vec<&Code> = Vec::new();
    for (name, code) in [
        ("val.cpp", writer.testlib_validator()),
        ("std.cpp", definition.main_solution().map(|own| &own.code)),
    ] {
        if let Some((code, source)) = code.and_then(|code| Some((code, writer.single_cpp(code)?))) {
            writer.add(name, source);
            written.push(code);
        }
    }
    // UOJ builds with its own testlib. This one lets the package be checked elsewhere.
    let files = definition
        .judging
        .checker
        .iter()
        .chain(written.iter().copied())
        .flat_map(|code| &code.bundle.files);
    files
        .filter(|(name, _)| name == TESTLIB)
        .for_each(|(name, contents)| writer.add(name, contents.clone()));

    for (name, contents) in writer.cpp_additions() {
        let is_source = definition.languages.of_file(name.as_ref()).is_some();
        if is_source && lines.iter().any(|line| line.starts_with("with_implementer")) {
            writer.lose("a grader of several source files");
        }
        lines.extend(is_source.then(|| "with_implementer on".into()));
        writer.add(
            format!("require/{}", if is_source { "implementer.cpp" } else { name }),
            contents.clone(),
        );
    }
    writer.note_left_out(&written);
    lines
}
