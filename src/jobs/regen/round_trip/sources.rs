//! A model as the files of a package in each format, written without the code under test.

use serde_json::{Value, json};

use super::Files;
use super::model::{Kind, Model, Part};

/// It is never built. Its text shows that it gives partial credit.
pub const CHECKER: &str = "int main() { quitp(0.5); }";

#[derive(PartialEq)]
pub enum IcpcVersion {
    Legacy,
    Modern,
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

    pub fn hydro(&self) -> Files {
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

    pub fn uoj(&self) -> Files {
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

    pub fn luogu(&self) -> Files {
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

    pub fn cms(&self) -> Files {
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

    pub fn polygon(&self) -> Files {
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

    pub fn icpc(&self, version: IcpcVersion) -> Files {
        let is_legacy = version == IcpcVersion::Legacy;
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
