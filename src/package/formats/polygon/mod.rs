//! Polygon: `problem.xml`, with a command line for each test that is not written by hand.

mod programs;
mod xml;

use std::collections::HashMap;
use std::io;

use self::xml::{Policy, Test, Testset};
use crate::package::config::{BYTES, MILLISECONDS, Parsed};
use crate::package::draft::Draft;
use crate::package::finder::LONGEST_NAME;
use crate::package::scheme::{Points, Scheme, Subtask};
use crate::package::tree::Node;
use crate::package::{Io, Package, Probe, ProbeKind, Tidying, tidy};

const JUDGED_SET: &str = "tests";

pub fn read(mut draft: Draft, config: &Node) -> io::Result<Package> {
    let Parsed { value: problem, stray_keys } = xml::parse(config)?;
    draft.config.note_stray_keys(stray_keys, &xml::KEYS);
    let (judging, assets) = (&problem.judging, &problem.assets);
    let set =
        judging.testsets.iter().find(|set| set.name == JUDGED_SET).or(judging.testsets.first());
    let set = set.ok_or_else(|| draft.refuse("judging", "it has no testset"))?;
    if set.name.len() > LONGEST_NAME {
        let cause = format_args!("its name may have at most {LONGEST_NAME} bytes");
        return Err(draft.refuse("testset", cause));
    }
    for other in judging.testsets.iter().filter(|other| other.name != set.name) {
        draft.note(format_args!("only the testset {} is used, and not {}.", set.name, other.name));
    }
    if judging.run_count.is_some_and(|count| count > 1) {
        draft.unsupported("run-count", "running a solution twice is");
    }
    draft.rules.time_limit = draft.config.time("time-limit", &set.time_limit, MILLISECONDS)?;
    draft.rules.memory_limit = draft.config.size("memory-limit", &set.memory_limit, BYTES)?;
    // Its tests are kept with CRLF, which its judge converts.
    draft.rules.tidying = Tidying::On;
    let named = |name: &String, standard| {
        Some(name.clone()).filter(|name| !name.is_empty() && name != standard)
    };
    draft.rules.io =
        Io::new(named(&judging.input_file, "stdin"), named(&judging.output_file, "stdout"))
            .map_err(|cause| draft.refuse("judging", cause))?;

    programs::add_all(&mut draft, &problem)?;
    let count = draft.count("test-count", set.test_count.unwrap_or(set.tests.items.len()))?;
    let mut tests = set.tests.items.clone();
    if tests.is_empty() {
        tests.resize(count, Test::default());
    } else if count != tests.len() {
        let cause = format_args!("found {count}, and {} tests are listed", tests.len());
        return Err(draft.refuse("test-count", cause));
    }
    for (test, number) in tests.iter().zip(1..) {
        let generation = programs::generation(&mut draft, &problem.files, test, number)?;
        let input = path(set.input_path_pattern.as_deref().unwrap_or("tests/%02d"), number);
        if let Some(command) = test.command.as_ref().filter(|_| generation.is_none())
            && draft.finder().find(&input)?.is_none()
        {
            return Err(draft.refuse(
                "cmd",
                format_args!("{input} is missing, and so is the generator of {command:?}"),
            ));
        }
        let answer =
            set.answer_path_pattern.as_ref().map_or(format!("{input}.a"), |own| path(own, number));
        let added = draft.add_test(&input, &answer)?;
        (added.generation, added.is_sample) = (generation, test.is_sample);
        added.validator_arguments.fill(validator_arguments(Some(&set.name), test));
    }
    for validator in assets.validator.iter().chain(&assets.validators.items) {
        add_probes(&mut draft, &validator.testset)?;
    }
    if let Some(checker) =
        assets.checker.as_ref().filter(|_| draft.definition.judging.checker.is_some())
    {
        add_probes(&mut draft, &checker.testset)?;
    }
    let scheme = scheme(&draft, set, &tests)?;
    draft.finish(scheme)
}

/// Fills in a pattern such as `tests/%02d`.
fn path(pattern: &str, number: usize) -> String {
    let (before, rest) = pattern.split_once('%').unwrap_or((pattern, "d"));
    let (width, after) = rest.split_once('d').unwrap_or(("", rest));
    format!("{before}{number:0width$}{after}", width = width.parse::<u8>().unwrap_or(0).into())
}

fn validator_arguments(set: Option<&String>, test: &Test) -> Vec<String> {
    let options = [("--testset", set), ("--group", test.group.as_ref())];
    let given =
        options.into_iter().filter_map(|(option, value)| Some([option.into(), value?.clone()]));
    given.filter(|[_, value]| !value.is_empty()).flatten().collect()
}

/// The tests of the checker, or of a validator.
fn add_probes(draft: &mut Draft, set: &Testset) -> io::Result<()> {
    for (test, number) in set.tests.items.iter().zip(1..) {
        let file = |pattern: &Option<String>| {
            let node =
                draft.finder().require(&path(pattern.as_deref().unwrap_or_default(), number))?;
            let raw = node.read()?;
            io::Result::Ok((node.path, tidy::tidied(&raw, None)?.unwrap_or(raw)))
        };
        let (mut path, input) = file(&set.input_path_pattern)?;
        let kind = match test.verdict.as_str() {
            "valid" => ProbeKind::ValidInput,
            "invalid" => ProbeKind::InvalidInput,
            verdict @ ("ok" | "wrong-answer" | "presentation-error") => {
                let (output, answer);
                ((path, output), (_, answer)) =
                    (file(&set.output_path_pattern)?, file(&set.answer_path_pattern)?);
                ProbeKind::Output { output, answer, is_right: verdict == "ok" }
            }
            _ => continue,
        };
        // The input of a checker's test need not be a valid one.
        let validators = if matches!(kind, ProbeKind::Output { .. }) {
            0
        } else {
            draft.definition.validators.len()
        };
        let validator_arguments =
            vec![validator_arguments(test.testset.as_ref(), test); validators];
        draft.definition.probes.push(Probe {
            path,
            input,
            rules: draft.rules.clone(),
            validator_arguments,
            kind,
        });
    }
    Ok(())
}

fn scheme(draft: &Draft, set: &Testset, tests: &[Test]) -> io::Result<Scheme> {
    let groups = &set.groups.items;
    let mut all_points =
        tests.iter().map(|test| test.points).chain(groups.iter().filter_map(|own| own.points));
    if all_points.all(|points| points == 0.0) {
        return Ok(Scheme::pass_fail(tests.len()));
    }
    let groups: HashMap<&str, _> = groups.iter().rev().map(|own| (&*own.name, own)).collect();
    let (mut subtasks, mut places) = (Vec::<Subtask>::new(), HashMap::new());
    for (position, test) in tests.iter().enumerate() {
        let name = test.group.as_deref().filter(|name| !name.is_empty()).unwrap_or("tests");
        let place = *places.entry(name).or_insert(subtasks.len());
        if place == subtasks.len() {
            draft.count_subtasks("group", place + 1)?;
            subtasks.push(Subtask::new(name, Vec::new(), Points::Least(0.0)));
        }
        subtasks[place].tests.push(position);
    }
    for subtask in &mut subtasks {
        let each: Vec<f64> = subtask.tests.iter().map(|&test| tests[test].points).collect();
        let group = groups.get(&*subtask.name);
        subtask.points = match group.map(|group| (group.policy, group.points)) {
            Some((Policy::CompleteGroup, points)) => {
                Points::Least(points.unwrap_or(each.iter().sum()))
            }
            _ => Points::Each(each),
        };
        for dependency in group.iter().flat_map(|group| &group.dependencies.items) {
            match places.get(&*dependency.group) {
                Some(&required) => subtask.requires.push(required),
                // A group with no tests has none to fail.
                None if groups.contains_key(&*dependency.group) => {}
                None => {
                    let cause = format_args!("there is no group called {}", dependency.group);
                    return Err(draft.refuse("dependency", cause));
                }
            }
        }
    }
    Ok(Scheme::scored(subtasks))
}
