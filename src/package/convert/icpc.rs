//! Writing the `legacy` version of the ICPC's format, which every judge of that kind reads.

use std::collections::HashMap;
use std::io;

use super::writer::{Writer, number, quoted};
use super::{Observed, adapters};
use crate::package::finder::{split, stem};
use crate::package::scheme::{Points, Subtask};
use crate::package::{Class, Definition, Scope, Solution, Style};
use crate::text::compare::Comparison;
use crate::text::pieces::Spacing;

/// The grader's flags for a group that adds up its parts. It is accepted if any of them is.
const ADDS_UP: &str = "first_error accept_if_any_accepted";

pub fn write(writer: &mut Writer, observed: &HashMap<String, Observed>) -> io::Result<()> {
    let definition = writer.definition;
    writer.need_standard_io();
    let judges = definition.judging.checker.iter().chain(&definition.judging.final_checker);
    for code in judges.chain(definition.validators.iter().map(|own| &own.code)) {
        writer.need_testlib(code)?;
    }
    let (seconds, memory) = writer.common_limits();
    let mut lines = vec![format!("name: {}", quoted(&definition.name))];
    if writer.scheme.is_scored {
        lines.push("type: scoring".into());
    }
    lines.extend(add_checker(writer));
    let output =
        writer.all_rules().map(|rules| rules.output_limit.div_ceil(1 << 20)).max().unwrap_or(1);
    lines.extend(["limits:".into(), format!("  memory: {memory}"), format!("  output: {output}")]);
    writer.add_text("problem.yaml", &lines);
    writer.add_text("domjudge-problem.ini", &[format!("timelimit = {seconds}")]);
    writer.out.notes.push(format!(
        "The time limit of {seconds} s is in domjudge-problem.ini. Kattis sets its own from the solutions."
    ));

    for validator in &definition.validators {
        let files = writer.validator_for_icpc(validator);
        let name = plain(stem(&validator.code.name));
        writer.add_files(&format!("input_validators/{name}/"), &files);
    }
    add_graders(writer);
    if writer.scheme.is_scored {
        add_scored_tests(writer)
    } else {
        add_pass_fail_tests(writer)
    }
    add_solutions(writer, observed);
    Ok(())
}

/// With only the characters that the format allows in a name.
fn plain(name: &str) -> String {
    let allowed = |c: char| if c.is_ascii_alphanumeric() || "_.-".contains(c) { c } else { '_' };
    name.chars().map(allowed).collect()
}

/// Returns the lines for `problem.yaml`.
fn add_checker(writer: &mut Writer) -> Vec<String> {
    let (judging, comparison) = (&writer.definition.judging, writer.rules(0).comparison);
    let checker = match (&judging.checker, default_flags(comparison)) {
        (Some(checker), _) => checker.clone(),
        (None, Some(flags)) => return vec![format!("validator_flags: {}", quoted(&flags))],
        (None, None) => adapters::comparing(comparison, 1, writer.definition),
    };
    let files = match judging.style {
        Style::Kattis => checker.bundle.files.clone(),
        _ => writer.checker_for_icpc(&checker),
    };
    writer.add_files("output_validators/checker/", &files);
    let kinds = [
        (true, "custom"),
        (writer.has_partial_credit, "score"),
        (judging.is_interactive, "interactive"),
    ];
    let kinds: Vec<&str> =
        kinds.into_iter().filter(|(is_so, _)| *is_so).map(|(_, kind)| kind).collect();
    vec![format!("validation: {}", kinds.join(" "))]
}

/// The flags under which the default output validator judges so, if there are any.
fn default_flags(comparison: Comparison) -> Option<String> {
    let mut flags = Vec::from_iter((!comparison.ignores_case).then(|| "case_sensitive".to_owned()));
    match comparison.spacing {
        Spacing::Tokens => {}
        Spacing::Exact => flags.push("space_change_sensitive".into()),
        _ => return None,
    }
    if let Some(tolerance) = comparison.tolerance {
        flags.push(format!("float_absolute_tolerance {:e}", tolerance.absolute));
        flags.extend(
            (tolerance.relative > 0.0)
                .then(|| format!("float_relative_tolerance {:e}", tolerance.relative)),
        );
    }
    Some(flags.join(" "))
}

fn add_graders(writer: &mut Writer) {
    let (additions, languages) = (&writer.definition.additions, &writer.definition.languages);
    for (key, files) in &additions.by_language {
        if languages.with_key(key).is_some_and(|language| language.uses("{main}")) {
            writer
                .lose(format!("the grader for {key}, which imports a solution by the task's name"));
        } else {
            writer.add_files(&format!("include/{key}/"), files);
        }
    }
    for key in ["c", "cpp"].into_iter().filter(|key| !additions.by_language.contains_key(*key)) {
        writer.add_files(&format!("include/{key}/"), &additions.for_others);
    }
}

fn add_pass_fail_tests(writer: &mut Writer) {
    let (samples, all) = (writer.samples(), 0..writer.definition.tests.len());
    let has_secret = samples.len() < all.len();
    let secret: Vec<usize> = all.filter(|test| !has_secret || !samples.contains(test)).collect();
    add_folder(writer, "data/sample", &samples, Vec::new());
    let arguments = |test: &usize| &writer.definition.tests[*test].validator_arguments;
    let parts: Vec<&[usize]> =
        secret.chunk_by(|one, other| arguments(one) == arguments(other)).collect();
    for (part, name) in parts.iter().zip(names_within("data/secret", parts.len())) {
        add_folder(writer, &name, part, Vec::new());
    }
}

/// `folder` itself if it has one part, and otherwise a folder in it for each.
fn names_within(folder: &str, parts: usize) -> Vec<String> {
    let width = parts.to_string().len();
    (1..=parts)
        .map(|at| if parts == 1 { folder.into() } else { format!("{folder}/{at:0width$}") })
        .collect()
}

/// Puts `tests` in `folder`, with these lines of its `testdata.yaml` and the validators' flags.
fn add_folder(writer: &mut Writer, folder: &str, tests: &[usize], mut lines: Vec<String>) {
    let Some(&first) = tests.first() else { return };
    let (definition, width) = (writer.definition, tests.len().to_string().len().max(3));
    for (&test, number) in tests.iter().zip(1..) {
        writer.out.places[test]
            .push(["in", "ans"].map(|extension| format!("{folder}/{number:0width$}.{extension}")));
    }
    // A folder has one set of flags, so it takes those of its first test. The tests that a subtask
    // shares with others meet its constraints too. Samples may be of several subtasks, and then get none.
    let arguments = |test: usize| definition.tests[test].validator_arguments.first();
    let is_common = !folder.ends_with("sample")
        || tests.iter().all(|&test| arguments(test) == arguments(first));
    if let Some(arguments) = arguments(first).filter(|own| is_common && !own.is_empty()) {
        lines.push(format!("input_validator_flags: {}", quoted(&arguments.join(" "))));
    }
    if !lines.is_empty() {
        writer.add_text(format!("{folder}/testdata.yaml"), &lines);
    }
}

fn grading(on_reject: &str, flags: &str, most: f64) -> Vec<String> {
    vec![
        format!("on_reject: {on_reject}"),
        format!("grader_flags: {flags}"),
        format!("range: 0 {}", number(most)),
    ]
}

/// What becomes of a checker's partial credit on a test.
#[derive(Clone, Copy, PartialEq)]
enum Credit {
    Partial,
    AllOrNothing,
}

/// The lines for a folder whose tests are each worth `points`. The checker's adapter reads the flags.
fn worth(writer: &Writer, points: f64, credit: Credit) -> Vec<String> {
    let (points, whole) =
        (number(points), if credit == Credit::AllOrNothing { " whole" } else { "" });
    let for_checker =
        writer.has_partial_credit.then(|| format!("output_validator_flags: \"{points}{whole}\""));
    [format!("accept_score: {points}")].into_iter().chain(for_checker).collect()
}

/// Samples that give no points need no place among the secret tests.
fn is_secret(writer: &Writer, subtask: &Subtask) -> bool {
    subtask.points.most() > 0.0
        || subtask.tests.iter().any(|&test| !writer.definition.tests[test].is_sample)
}

fn add_scored_tests(writer: &mut Writer) {
    let (scheme, total) = (writer.scheme.clone(), writer.scheme.total());
    writer.add_text("data/testdata.yaml", &grading("continue", "ignore_sample", total));
    writer.add_text("data/secret/testdata.yaml", &grading("continue", ADDS_UP, total));
    let lines =
        [grading("continue", "first_error", 0.0), worth(writer, 0.0, Credit::Partial)].concat();
    add_folder(writer, "data/sample", &writer.samples(), lines);

    let width = scheme.subtasks.len().to_string().len();
    for (position, subtask) in scheme.subtasks.iter().enumerate() {
        if !is_secret(writer, subtask) && total > 0.0 {
            continue;
        }
        let folder = format!(
            "data/secret/{:0width$}-{}",
            position + 1,
            plain(&subtask.name).trim_end_matches(['_', '.', '-'])
        );
        let folder = folder.trim_end_matches('-');
        // The format has no dependencies, so the tests that are required come first, for no points.
        let required = scheme.all_required(position);
        let mut names = names_within(folder, required.len() + 1);
        if !required.is_empty() {
            writer.add_text(
                format!("{folder}/testdata.yaml"),
                &grading("break", "first_error sum", subtask.points.most()),
            );
        }
        let own = names.pop().expect("there is one for the subtask itself");
        for (other, name) in required.into_iter().zip(names) {
            let lines = [
                grading("break", "first_error min", 0.0),
                worth(writer, 0.0, Credit::AllOrNothing),
            ]
            .concat();
            add_folder(writer, &name, &scheme.subtasks[other].tests, lines);
        }
        add_subtask(writer, &own, subtask);
    }
}

fn add_subtask(writer: &mut Writer, folder: &str, subtask: &Subtask) {
    let most = subtask.points.most();
    let (points, mode) = match &subtask.points {
        Points::Each(points) => (points, "sum"),
        Points::Best(points) => (points, "max"),
        other => {
            let credit = match other {
                Points::AllOrNothing(_) => Credit::AllOrNothing,
                _ => Credit::Partial,
            };
            let lines =
                [grading("break", "first_error min", most), worth(writer, most, credit)].concat();
            return add_folder(writer, folder, &subtask.tests, lines);
        }
    };
    // All the tests of one folder are worth the same.
    let (flags, parts) = (format!("{ADDS_UP} {mode}"), points.chunk_by(|one, other| one == other));
    if parts.clone().count() > 1 {
        writer.add_text(format!("{folder}/testdata.yaml"), &grading("continue", &flags, most));
    }
    let mut tests = &subtask.tests[..];
    for (part, name) in parts.clone().zip(names_within(folder, parts.count())) {
        let own = tests.split_off(..part.len()).expect("each test has its points");
        // A grader rounds to six decimals, which may be upwards.
        let lines = [
            grading("continue", &flags, (most * 1e6).ceil() / 1e6),
            worth(writer, part[0], Credit::Partial),
        ]
        .concat();
        add_folder(writer, &name, own, lines);
    }
}

fn folder_of(class: Class) -> &'static str {
    ["accepted", "wrong_answer", "time_limit_exceeded", "run_time_error"][class as usize]
}

/// The folder that says what is expected of `solution`, if that is known without running it.
pub fn expected_folder(definition: &Definition, solution: &Solution) -> Option<&'static str> {
    match &solution.expectation.requirements[..] {
        _ if solution.expectation.must_be_right() => Some(folder_of(Class::Accepted)),
        [only]
            if definition.scoring.is_none()
                && matches!(only.scope, Scope::Whole)
                && only.permitted.len() == 2 =>
        {
            (only.required.len() == 1).then(|| folder_of(only.required[0]))
        }
        _ => None,
    }
}

fn add_solutions(writer: &mut Writer, observed: &HashMap<String, Observed>) {
    let definition = writer.definition;
    let mut written: Vec<_> = definition.validators.iter().map(|own| &own.code).collect();
    for solution in definition.solutions.iter().filter(|own| own.code.language().is_some()) {
        let seen = observed.get(&solution.code.name).map(|seen| {
            let mut secret =
                writer.scheme.subtasks.iter().filter(|subtask| is_secret(writer, subtask));
            let has_part =
                seen.score > 0.0 || secret.any(|subtask| seen.passed.contains(&subtask.name));
            if writer.scheme.is_scored && has_part && !seen.is_perfect {
                "partially_accepted"
            } else {
                folder_of(seen.class)
            }
        });
        let Some(folder) = expected_folder(definition, solution).or(seen) else { continue };
        let (name, files) =
            (plain(split(&solution.code.name).1), definition.additions.without(&solution.code));
        match &files[..] {
            [(_, only)] => writer.add(format!("submissions/{folder}/{name}"), only.clone()),
            several => writer
                .add_files(&format!("submissions/{folder}/{}/", name.replace('.', "_")), several),
        }
        written.push(&solution.code);
    }
    writer.note_left_out(&written);
}
