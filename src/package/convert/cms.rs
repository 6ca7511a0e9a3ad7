//! Writing a batch task for CMS: finished tests, with `task.yaml`.

use std::io;

use super::adapters;
use super::writer::{PartialCredit, Writer, number, quoted, unsummed};
use crate::package::Code;
use crate::package::finder::split;
use crate::package::scheme::Points;
use crate::text::compare::Comparison;
use crate::text::pieces::Spacing;

pub fn write(writer: &mut Writer) -> io::Result<()> {
    writer.need_no_best();
    writer.definition.judging.checker.iter().try_for_each(|code| writer.need_testlib(code))?;
    writer
        .need_same_partial_credit(PartialCredit { rounds_down: false, has_all_or_nothing: false });
    let (name, (seconds, memory)) = (quoted(&writer.definition.name), writer.common_limits());
    let io = &writer.rules(0).io;
    let [input, output] =
        [&io.input, &io.output].map(|name| quoted(name.as_deref().unwrap_or_default()));
    let (kind, parameters) = add_tests(writer);
    let count: usize = writer.out.places.iter().map(Vec::len).sum();
    let lines = [
        format!("name: {name}"),
        format!("title: {name}"),
        format!("time_limit: {seconds}"),
        format!("memory_limit: {memory}"),
        format!("infile: {input}"),
        format!("outfile: {output}"),
        format!("n_input: {count}"),
        format!("score_type: {kind}"),
        format!("score_type_parameters: {parameters}"),
    ];
    writer.add_text("task.yaml", &lines);
    add_checker(writer);
    add_solutions(writer);
    Ok(())
}

/// Returns the type of score, and its parameters.
fn add_tests(writer: &mut Writer) -> (&'static str, String) {
    let scheme = writer.scheme.clone();
    let mut numbers = 0..;
    let mut place = |writer: &mut Writer, test: usize| {
        let number = numbers.next().expect("it is endless");
        writer.out.places[test]
            .push(["input", "output"].map(|kind| format!("{kind}/{kind}{number}.txt")));
    };
    if let [only] = &scheme.subtasks[..]
        && let Points::Each(points) = &only.points
        && points.iter().all(|own| *own == points[0])
    {
        only.tests.iter().for_each(|&test| place(writer, test));
        return ("Sum", format!("{:?}", points[0]));
    }
    let mut groups = Vec::new();
    for (position, subtask) in scheme.subtasks.iter().enumerate() {
        // CMS has no dependencies, so a subtask also gets the tests that it requires.
        let required = scheme
            .all_required(position)
            .into_iter()
            .flat_map(|other| &scheme.subtasks[other].tests);
        if writer.has_partial_credit && !subtask.requires.is_empty() {
            writer.lose(format!(
                "the dependencies of the subtask {}, which partial credit does not meet",
                subtask.name
            ));
        }
        let parts = unsummed(subtask);
        for (own, points) in parts {
            let tests: Vec<usize> = own.iter().chain(required.clone()).copied().collect();
            tests.iter().for_each(|&test| place(writer, test));
            groups.push(format!("[{}, {}]", number(points), tests.len()));
        }
    }
    ("GroupMin", format!("[{}]", groups.join(", ")))
}

fn add_checker(writer: &mut Writer) {
    let judging = &writer.definition.judging;
    if judging.is_interactive {
        return writer.lose("an interactor");
    }
    let usual = Comparison { spacing: Spacing::TokensByLine, ..Comparison::default() };
    let Some(checker) = writer.testlib_checker(|comparison| comparison == usual, 1) else { return };
    if checker.language().is_none_or(|language| language.key != "cpp") {
        return writer.lose(format!("{}, which is not in C++", checker.name));
    }
    writer.add_files("check/", &adapters::checker_for_cms(&checker, judging.scale));
    writer.out.notes.push(
        "CMS takes its checker compiled: g++ -O2 -static check/checker.cpp -o check/checker".into(),
    );
}

fn add_solutions(writer: &mut Writer) {
    let definition = writer.definition;
    let is_source = |name: &str| definition.languages.of_file(name.as_ref()).is_some();
    for files in definition.additions.by_language.values().chain([&definition.additions.for_others])
    {
        if files.iter().filter(|(name, _)| is_source(name)).count() > 1 {
            writer.lose("a grader of several source files");
        }
        for (name, contents) in files {
            let extension = name.rsplit('.').next().unwrap_or_default();
            let name = if is_source(name) { format!("grader.{extension}") } else { name.clone() };
            writer.add(format!("sol/{name}"), contents.clone());
        }
    }
    let (main, mut written) =
        (definition.main_solution().map(|own| &own.code.name), Vec::<&Code>::new());
    for code in definition.solutions.iter().map(|solution| &solution.code) {
        let (Some(language), [(_, source)]) =
            (code.language(), &definition.additions.without(code)[..])
        else {
            continue;
        };
        // Its folder is part of its name, since two may have the same file name.
        let name = match split(&code.name) {
            _ if main == Some(&code.name) => format!("solution.{}", language.extensions[0]),
            (folder, name) => format!("{}_{name}", split(folder).1),
        };
        writer.add(format!("sol/{name}"), source.clone());
        written.push(code);
    }
    writer.note_left_out(&written);
}
