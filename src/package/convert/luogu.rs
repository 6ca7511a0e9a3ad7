//! Writing Luogu's test data: numbered tests, with `config.yml`.

use std::io;

use super::writer::{PartialCredit, Writer};
use crate::package::formats::luogu::{BY_MINIMUM, BY_SUM};
use crate::package::scheme::Points;
use crate::text::compare::Comparison;
use crate::text::pieces::Spacing;

pub fn write(writer: &mut Writer) -> io::Result<()> {
    writer.need_standard_io();
    writer.need_no_best();
    writer.need_same_partial_credit(PartialCredit { rounds_down: true, has_all_or_nothing: false });
    add_programs(writer);
    let scheme = writer.scheme.clone();
    for subtask in scheme.subtasks.iter().filter(|subtask| !subtask.requires.is_empty()) {
        let names: Vec<&str> =
            subtask.requires.iter().map(|&other| &*scheme.subtasks[other].name).collect();
        writer.lose(format!(
            "the dependency of the subtask {} on {}",
            subtask.name,
            names.join(", ")
        ));
    }
    let is_bundle = |points: &Points, tests: usize| {
        !matches!(points, Points::Each(_)) && points.most() > 0.0 && tests > 1
    };
    let has_bundles = scheme.subtasks.iter().any(|own| is_bundle(&own.points, own.tests.len()));
    if has_bundles {
        writer.out.notes.push("On Luogu's site, set each subtask to score by its minimum. config.yml has no key for that.".into());
    }

    let (mut lines, mut number, mut id) =
        (vec![if has_bundles { BY_MINIMUM } else { BY_SUM }.to_owned()], 0, 0);
    for subtask in &scheme.subtasks {
        for (at, &test) in subtask.tests.iter().enumerate() {
            // Among subtasks that take their minimum, a test that counts by itself is one of its own.
            let (points, is_new) = match &subtask.points {
                Points::Each(points) => (points[at], at == 0 || has_bundles),
                other => (other.most(), at == 0),
            };
            number += 1;
            id += usize::from(is_new && number > 1);
            let rules = writer.rules(test);
            writer.out.places[test].push([format!("{number}.in"), format!("{number}.out")]);
            lines.extend([
                format!("{number}.in:"),
                format!("  timeLimit: {}", rules.time_limit.as_millis()),
                format!("  memoryLimit: {}", rules.memory_limit.div_ceil(1 << 10)),
                format!("  score: {}", writer.whole(points)),
                format!("  subtaskId: {id}"),
            ]);
        }
    }
    writer.add_text("config.yml", &lines);
    Ok(())
}

fn add_programs(writer: &mut Writer) {
    let usual = Comparison { spacing: Spacing::Lines, ..Comparison::default() };
    let mut tags = Vec::new();
    if let Some(checker) = writer.testlib_checker(|comparison| comparison == usual, 1) {
        writer.add_single_cpp("checker.cpp", &checker);
        tags.push("Special Judge");
    }
    let library = match writer.cpp_additions() {
        [] => writer.definition.judging.is_interactive.then(Default::default),
        [(name, grader)] if name.ends_with(".cpp") => Some(grader.clone()),
        _ => {
            writer.lose("the files that are added to each solution, other than one grader in C++");
            None
        }
    };
    if let Some(library) = library {
        writer.add("interactive_lib.cpp", library);
        tags.push("交互题");
    }
    if !tags.is_empty() {
        writer
            .out
            .notes
            .push(format!("On Luogu's site, tag the problem with {}.", tags.join(" and ")));
    }
    writer.note_left_out(&[]);
}
