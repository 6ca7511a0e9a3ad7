//! A package that is converted without a loss is judged as before, whatever a solution does.
//!
//! Each test's input is its number, by which it is known again wherever a conversion puts it.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;
use std::io::read_to_string;
use std::path::Path;
use std::sync::Mutex;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use serde_json::{Value, json};

use crate::exec::Languages;
use crate::judge::grading::walk;
use crate::judge::{Ruling, Verdict};
use crate::package::convert::{Conversion, TARGETS, convert};
use crate::package::{Definition, Location, PackageFormat, Worth};
use crate::support::lock;

const CASES: u32 = 100;
const MOST_TESTS: usize = 12;
/// It is never built. Its text shows that it gives partial credit.
const CHECKER: &str = "int main() { quitp(0.5); }";

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    AllOrNothing,
    Least,
    Sum,
    Best,
}

#[derive(Clone, Debug)]
struct Part {
    kind: Kind,
    /// Of each of its tests.
    points: Vec<u32>,
    tests: Vec<usize>,
    requires: Vec<usize>,
}

/// Each format says as much of it as it can.
#[derive(Clone, Debug)]
struct Model {
    parts: Vec<Part>,
    /// The milliseconds and the MiB of each test.
    limits: Vec<(u32, u32)>,
    samples: usize,
    /// Picks one of the format's comparisons.
    comparison: usize,
    has_checker: bool,
    /// Whether a part also has the tests of those that it requires.
    shares_tests: bool,
}

type Files = Vec<(String, String)>;

fn models() -> impl Strategy<Value = Model> {
    use Kind::*;
    let kind = select(vec![AllOrNothing, AllOrNothing, Least, Least, Sum, Sum, Best]);
    let points = vec(select(vec![0, 1, 3, 5, 5, 8]), 1..=3);
    let part = (kind, points, vec(prop::bool::weighted(0.25), 3));
    let limit = (select(vec![1000, 1000, 2000, 3000, 1500, 300]), select(vec![64, 256, 1000]));
    let flags = [0.75, 0.3, 0.3, 0.3].map(prop::bool::weighted);
    (vec(part, 1..=4), vec(limit, MOST_TESTS), 0..3_usize, 0..12_usize, flags).prop_map(
        |(drawn, mut limits, samples, comparison, flags)| {
            let [makes_100, limits_vary, has_checker, shares_tests] = flags;
            let (mut parts, mut count) = (Vec::new(), 0);
            for (position, (kind, points, required)) in drawn.into_iter().enumerate() {
                let tests = (count..count + points.len()).collect();
                count += points.len();
                let requires = (0..position).filter(|&other| required[other]).collect();
                parts.push(Part { kind, points, tests, requires });
            }
            if makes_100 {
                let left = 100 - parts.iter().map(Part::total).sum::<u32>();
                parts.last_mut().unwrap().points[0] += left;
            }
            if !limits_vary {
                limits = vec![limits[0]; count];
            }
            limits.truncate(count);
            let samples = samples.min(count);
            Model { parts, limits, samples, comparison, has_checker, shares_tests }
        },
    )
}

impl Part {
    fn total(&self) -> u32 {
        self.points.iter().sum()
    }

    fn each(&self) -> impl Iterator<Item = (usize, u32)> {
        self.tests.iter().copied().zip(self.points.iter().copied())
    }
}

impl Model {
    fn pick<'a>(&self, choices: &[&'a str]) -> &'a str {
        choices[self.comparison % choices.len()]
    }

    fn with_tests(&self, mut files: Files, names: impl Fn(usize) -> [String; 2]) -> Files {
        for test in 0..self.limits.len() {
            files.extend(names(test).map(|name| (name, test.to_string())));
        }
        files
    }

    fn hydro(&self) -> Files {
        let case = |(test, score): (usize, u32)| {
            let (time, memory) = self.limits[test];
            let (input, output) = (format!("{test}.in"), format!("{test}.out"));
            json!({"input": input, "output": output, "time": time, "memory": memory, "score": score})
        };
        let mut text = match self.pick(&["default", "strict", "wcmp", "rcmp6", "yesno", "lcmp"]) {
            _ if self.has_checker => "checker_type: testlib\nchecker: chk.cpp".into(),
            own @ ("default" | "strict") => format!("checker_type: {own}"),
            name => format!("checker_type: testlib\nchecker: {name}"),
        };
        text += "\nsubtasks:";
        for (part, id) in self.parts.iter().zip(1..) {
            let shared = part.requires.iter().filter(|_| self.shares_tests);
            let all = part.tests.iter().chain(shared.flat_map(|&other| &self.parts[other].tests));
            let (kind, cases): (_, Vec<Value>) = match part.kind {
                Kind::Sum => ("sum", part.each().map(case).collect()),
                Kind::Best => ("max", part.each().map(case).collect()),
                _ => ("min", all.map(|&test| case((test, 0))).collect()),
            };
            let requires: Vec<usize> = part.requires.iter().map(|other| other + 1).collect();
            let subtask = json!({"id": id, "type": kind, "score": part.total(), "if": requires, "cases": cases});
            text += &format!("\n  - {subtask}");
        }
        let files = vec![("config.yaml".into(), text), ("chk.cpp".into(), CHECKER.into())];
        self.with_tests(files, |test| [format!("{test}.in"), format!("{test}.out")])
    }

    fn uoj(&self) -> Files {
        let mut text = format!("use_builtin_judger on\nn_tests {}\n", self.limits.len());
        if !self.has_checker {
            text +=
                &format!("use_builtin_checker {}\n", self.pick(&["ncmp", "fcmp", "bcmp", "rcmp"]));
        }
        for ((time, memory), number) in self.limits.iter().zip(1..) {
            let time = time.div_ceil(1000);
            text += &format!("time_limit_{number} {time}\nmemory_limit_{number} {memory}\n");
        }
        if self.parts[0].kind != Kind::Sum {
            text += &format!("n_subtasks {}\n", self.parts.len());
        }
        for (part, id) in self.parts.iter().zip(1..) {
            let kind = if part.kind == Kind::Least { "min" } else { "packed" };
            let (end, score) = (part.tests.last().unwrap() + 1, part.total());
            text += &format!("subtask_end_{id} {end}\nsubtask_score_{id} {score}\n");
            text += &format!("subtask_type_{id} {kind}\nsubtask_dependence_{id} many\n");
            for (other, at) in part.requires.iter().zip(1..) {
                text += &format!("subtask_dependence_{id}_{at} {}\n", other + 1);
            }
            for (test, points) in part.each() {
                text += &format!("point_score_{} {points}\n", test + 1);
            }
        }
        let files = vec![("problem.conf".into(), text), ("chk.cpp".into(), CHECKER.into())];
        self.with_tests(files, |test| {
            ["input", "output"].map(|own| format!("{own}{}.txt", test + 1))
        })
    }

    fn luogu(&self) -> Files {
        let is_sum = self.parts[0].kind == Kind::Sum;
        let mut text = format!("# subtasks: {}\n", if is_sum { "sum" } else { "min" });
        for (id, part) in self.parts.iter().enumerate() {
            for (test, points) in part.each() {
                let ((time, memory), score) =
                    (self.limits[test], if is_sum { points } else { part.total() });
                let entry = json!({"timeLimit": time, "memoryLimit": memory << 10, "score": score, "subtaskId": id});
                text += &format!("{test}.in: {entry}\n");
            }
        }
        let mut files = vec![("config.yml".into(), text)];
        files.extend(self.has_checker.then(|| ("checker.cpp".into(), CHECKER.into())));
        self.with_tests(files, |test| [format!("{test}.in"), format!("{test}.out")])
    }

    fn cms(&self) -> Files {
        let (seconds, memory) = (f64::from(self.limits[0].0) / 1e3, self.limits[0].1);
        let mut text =
            format!("time_limit: {seconds}\nmemory_limit: {memory}\ninfile: ''\noutfile: ''\n");
        if self.parts[0].kind == Kind::Sum {
            text += "score_type: sum\n";
        }
        let mut plan = String::new();
        for (id, part) in self.parts.iter().enumerate() {
            plan += &format!("#ST: {}\n#STNAME: s{id}\n", part.total());
            part.requires.iter().for_each(|other| plan += &format!("#STDEP: s{other}\n"));
            plan += &"arguments\n".repeat(part.tests.len());
        }
        let mut files = vec![("task.yaml".into(), text), ("gen/GEN".into(), plan)];
        files.extend(self.has_checker.then(|| ("check/checker.cpp".into(), CHECKER.into())));
        self.with_tests(files, |test| {
            ["input", "output"].map(|own| format!("{own}/{own}{test}.txt"))
        })
    }

    fn polygon(&self) -> Files {
        let (mut tests, mut groups) = (String::new(), String::new());
        for (id, part) in self.parts.iter().enumerate() {
            for (test, points) in part.each() {
                let is_sample = test < self.samples;
                tests += &format!(r#"<test group="{id}" points="{points}" sample="{is_sample}"/>"#);
            }
            let policy = if part.kind == Kind::Sum { "each-test" } else { "complete-group" };
            groups += &format!(r#"<group name="{id}" points-policy="{policy}"><dependencies>"#);
            part.requires
                .iter()
                .for_each(|own| groups += &format!(r#"<dependency group="{own}"/>"#));
            groups += "</dependencies></group>";
        }
        let (time, memory) = (self.limits[0].0, self.limits[0].1 << 20);
        let checker = if self.has_checker { "own" } else { self.pick(&["wcmp", "lcmp", "rcmp4"]) };
        let text = format!(
            r#"<problem><judging treat-points-from-checker-as-percent="true"><testset name="tests">
            <time-limit>{time}</time-limit><memory-limit>{memory}</memory-limit>
            <tests>{tests}</tests><groups>{groups}</groups></testset></judging><assets>
            <checker name="std::{checker}.cpp"><source path="check.cpp"/></checker></assets></problem>"#
        );
        let files = vec![("problem.xml".into(), text), ("check.cpp".into(), CHECKER.into())];
        self.with_tests(files, |test| ["", ".a"].map(|own| format!("tests/{:02}{own}", test + 1)))
    }

    fn icpc(&self, is_legacy: bool) -> Files {
        let (seconds, memory) = (f64::from(self.limits[0].0) / 1e3, self.limits[0].1);
        let version = if is_legacy { "legacy" } else { "2025-09" };
        let kind = if self.has_checker { "pass-fail" } else { "scoring" };
        let text = format!(
            "problem_format_version: {version}\ntype: {kind}\nlimits: {{memory: {memory}}}"
        );
        let mut files: Files = vec![
            ("problem.yaml".into(), text),
            ("domjudge-problem.ini".into(), format!("timelimit = {seconds}")),
        ];
        let total: u32 = self.parts.iter().map(Part::total).sum();
        files.push(if is_legacy {
            let on_reject = if self.shares_tests { "break" } else { "continue" };
            let flags = self.pick(&["", "case_sensitive", "space_change_sensitive", "float_tolerance 0.1"]);
            let text = format!("on_reject: {on_reject}\ngrader_flags: ignore_sample\noutput_validator_flags: '{flags}'");
            ("data/testdata.yaml".into(), text)
        } else {
            ("data/secret/test_group.yaml".into(), format!("max_score: {total}"))
        });
        for (id, part) in self.parts.iter().enumerate() {
            let (kind, points) = (part.kind as usize, part.total());
            files.push(if is_legacy {
                let on_reject = if kind < 2 || part.points[0] == 1 { "break" } else { "continue" };
                let mode = ["min", "min", self.pick(&["sum", "avg"]), "max"][kind];
                let text =
                    format!("on_reject: {on_reject}\ngrader_flags: {mode}\naccept_score: {points}");
                (format!("data/secret/{id}/testdata.yaml"), text)
            } else {
                let mode = ["pass-fail", "min", "sum", "sum"][kind];
                let names: Vec<_> =
                    part.requires.iter().map(|own| format!("secret/{own}")).collect();
                let text = format!(
                    "max_score: {points}\nscore_aggregation: {mode}\nrequire_pass: {names:?}"
                );
                (format!("data/secret/{id}/test_group.yaml"), text)
            });
        }
        for test in 0..self.samples {
            files.extend(
                ["in", "ans"].map(|own| (format!("data/sample/{test}.{own}"), test.to_string())),
            );
        }
        self.with_tests(files, |test| {
            let id = self.parts.iter().position(|part| part.tests.contains(&test)).unwrap();
            ["in", "ans"].map(|own| format!("data/secret/{id}/{test:02}.{own}"))
        })
    }
}

struct Written {
    definition: Definition,
    /// The number in the input of each test.
    numbers: Vec<usize>,
}

impl Written {
    fn new(folder: &Path, files: &Files, languages: &Languages) -> Written {
        for (name, text) in files {
            let path = folder.join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        let package = Location::find(folder, false).unwrap()[0].read(languages).unwrap();
        let texts =
            package.files.inputs.iter().map(|own| read_to_string(own.source.open().unwrap()));
        let numbers = texts.map(|text| text.unwrap().parse().unwrap()).collect();
        Written { definition: package.definition.unwrap(), numbers }
    }

    fn files_of(&self, conversion: &Conversion) -> Files {
        let others = conversion.files.iter();
        let mut files: Files = others
            .map(|(name, own)| (name.clone(), read_to_string(own.reader()).unwrap()))
            .collect();
        for (places, number) in conversion.places.iter().zip(&self.numbers) {
            files.extend(places.iter().flatten().map(|name| (name.clone(), number.to_string())));
        }
        files
    }

    /// Whether a solution with this credit on each test passes them all, and its score.
    fn grade(&self, credits: &[f64], rounds_down: bool) -> (bool, f64) {
        let result = |test: usize| {
            let (rules, credit) = (&self.definition.tests[test].rules, credits[self.numbers[test]]);
            let verdict = match credit {
                0.0 => Verdict::WrongAnswer,
                1.0 => Verdict::Accepted,
                _ => Verdict::Partial,
            };
            if let Some(flags) = self.flags_for_adapter(test) {
                let points = flags[0].parse::<f64>().unwrap() * credit;
                return Some(match credit == 0.0 || (credit < 1.0 && flags.len() > 1) {
                    true => (Verdict::WrongAnswer, Some(0.0)),
                    false if rounds_down && credit < 1.0 => (verdict, Some(points.floor())),
                    false => (verdict, Some(points)),
                });
            }
            let share = Some(credit).filter(|_| verdict == Verdict::Partial);
            let ruling = Ruling { score: share, ..Ruling::new(verdict, "") }.scored(rules.worth);
            Some((ruling.verdict, ruling.score))
        };
        let walk = walk(&self.definition, None, &result);
        let passes = |&test: &usize| result(test).unwrap().0 == Verdict::Accepted;
        let grade = walk.groups[0].unwrap();
        (grade.all_passed && walk.reached.iter().all(passes), grade.score)
    }

    /// In an ICPC package, the adapter of a checker works out the points from these.
    fn flags_for_adapter(&self, test: usize) -> Option<&[String]> {
        let rules = &self.definition.tests[test].rules;
        matches!(rules.worth, Worth::Points { accepted: None, .. })
            .then_some(&rules.checker_arguments)
    }

    fn limits(&self) -> BTreeSet<(usize, u128, u64)> {
        let tests = self.definition.tests.iter().map(|test| &test.rules).zip(&self.numbers);
        tests.map(|(own, &number)| (number, own.time_limit.as_micros(), own.memory_limit)).collect()
    }

    fn samples(&self) -> BTreeSet<usize> {
        let tests = self.definition.tests.iter().zip(&self.numbers);
        tests.filter(|(test, _)| test.is_sample).map(|(_, &number)| number).collect()
    }
}

fn assert_same_comparison(before: &Written, after: &Written, files: &Files) {
    let has = |text: &str| files.iter().any(|(_, own)| own.contains(text));
    let comparison = before.definition.tests[0].rules.comparison;
    match [before, after].map(|own| own.definition.judging.checker.is_some()) {
        [true, has_checker] => assert!(has_checker && has(CHECKER)),
        [false, false] => after
            .definition
            .tests
            .iter()
            .for_each(|own| assert_eq!(own.rules.comparison, comparison)),
        [false, true] => {
            assert!(has(&format!("SPACING = {:?};", comparison.spacing)));
            assert!(has(&format!("IGNORES_CASE = {};", comparison.ignores_case)));
            assert!(has(&format!("HAS_TOLERANCE = {};", comparison.tolerance.is_some())));
        }
    }
}

/// Converts packages that `write` makes of random models to each of the other formats.
fn assert_round_trips(write: fn(&Model) -> Files) {
    let no_changes = tempfile::NamedTempFile::new().unwrap();
    let languages = Languages::load(Some(no_changes.path())).unwrap();
    let lossless = Mutex::new(BTreeMap::<&str, u32>::new());
    let credits = vec(select(vec![1.0, 1.0, 1.0, 1.0, 0.0, 0.5, 0.25]), MOST_TESTS);
    let config = Config {
        cases: CASES,
        max_shrink_iters: 300,
        failure_persistence: None,
        ..Config::default()
    };
    let mut runner =
        TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let outcome = runner.run(&(models(), vec(credits, 8)), |(model, mut solutions)| {
        let folder = tempfile::tempdir().unwrap();
        let before = Written::new(&folder.path().join("source"), &write(&model), &languages);
        let source = &before.definition;
        solutions.push(vec![1.0; MOST_TESTS]);
        for failed in 0..model.limits.len() {
            solutions.push((0..MOST_TESTS).map(|test| f64::from(test != failed)).collect());
        }
        if source.judging.checker.is_none() || source.scoring.is_none() {
            solutions.iter_mut().flatten().for_each(|credit| *credit = credit.floor());
        }
        let rounds_down = matches!(
            source.format,
            PackageFormat::Hydro | PackageFormat::Uoj | PackageFormat::Luogu
        );
        for target in TARGETS.into_iter().filter(|&own| own != source.format) {
            let conversion = convert(source, target, &HashMap::new()).unwrap();
            let (files, name) = (before.files_of(&conversion), target.name());
            // Even with a loss, what is written must be a package with all the tests.
            let after = Written::new(&folder.path().join(name), &files, &languages);
            prop_assert_eq!(after.definition.format, target);
            prop_assert_eq!(
                BTreeSet::from_iter(&after.numbers),
                BTreeSet::from_iter(&before.numbers)
            );
            let has_samples = matches!(target, PackageFormat::Icpc | PackageFormat::Uoj);
            prop_assert_eq!(
                after.samples(),
                if has_samples { before.samples() } else { BTreeSet::new() }
            );
            *lock(&lossless).entry(name).or_default() += u32::from(conversion.losses.is_empty());
            if !conversion.losses.is_empty() {
                continue;
            }
            prop_assert_eq!(after.limits(), before.limits(), "{}", name);
            assert_same_comparison(&before, &after, &files);
            for credits in &solutions {
                let [old, new] = [&before, &after].map(|own| own.grade(credits, rounds_down));
                let is_same_score = source.scoring.is_none() || (old.1 - new.1).abs() < 1e-4;
                prop_assert!(
                    old.0 == new.0 && is_same_score,
                    "{name}: {old:?}, then {new:?}, for {credits:?}"
                );
            }
        }
        Ok(())
    });
    outcome.unwrap_or_else(|error| panic!("{error}"));
    let lossless = lock(&lossless);
    assert!(lossless.values().all(|&count| count >= CASES / 10), "{lossless:?}");
    assert!(lossless.values().sum::<u32>() >= CASES * lossless.len() as u32 / 3, "{lossless:?}");
}

#[test]
fn from_hydro() {
    assert_round_trips(Model::hydro);
}

#[test]
fn from_uoj() {
    assert_round_trips(Model::uoj);
}

#[test]
fn from_luogu() {
    assert_round_trips(Model::luogu);
}

#[test]
fn from_cms() {
    assert_round_trips(Model::cms);
}

#[test]
fn from_polygon() {
    assert_round_trips(Model::polygon);
}

#[test]
fn from_legacy_icpc() {
    assert_round_trips(|model| model.icpc(true));
}

#[test]
fn from_modern_icpc() {
    assert_round_trips(|model| model.icpc(false));
}
