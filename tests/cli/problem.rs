//! Small ICPC packages of one problem: print the number that is read. Programs are shell scripts.

use std::os::unix::fs::PermissionsExt;

use crate::sandbox::*;

pub const RIGHT: &str = "read n; echo $n";
pub const LOOPS: &str = "while :; do :; done";
pub const CRASHES: &str = "exit 1";
/// Takes a number, with no carriage return after it.
pub const VALIDATOR: &str = r#"read n; [[ $n =~ ^[0-9]+$ ]] && exit 42; echo "no number"; exit 43"#;
/// Takes the answer, and the answer with a plus sign.
pub const CHECKER: &str = r#"read answer < "$2"; read said
[ "${said#+}" = "$answer" ] && exit 42
echo "$said is not $answer" > "$3judgemessage.txt"; exit 43"#;

/// A solution that runs `script` on the inputs that match `pattern`, and is otherwise right.
pub fn on(pattern: &str, script: &str) -> String {
    format!("read n; case $n in {pattern}) {script};; *) echo $n;; esac")
}

pub fn wrong_on(pattern: &str) -> String {
    on(pattern, "echo wrong")
}

#[derive(Clone, Copy)]
pub struct Problem<'a> {
    sandbox: &'a Sandbox,
    folder: &'a str,
}

impl Sandbox {
    pub fn empty() -> Sandbox {
        Sandbox::with(&[])
    }

    /// A package in any format, with no files yet.
    pub fn package<'a>(&'a self, folder: &'a str) -> Problem<'a> {
        Problem { sandbox: self, folder }
    }

    /// A legacy package with a validator, and a time limit that no load on the machine reaches.
    pub fn legacy<'a>(&'a self, folder: &'a str, yaml: &str) -> Problem<'a> {
        self.package(folder)
            .file("problem.yaml", yaml)
            .file("domjudge-problem.ini", "timelimit = 60\n")
            .file("input_validators/number.sh", VALIDATOR)
    }

    /// The same in version 2025-09.
    pub fn modern<'a>(&'a self, folder: &'a str, yaml: &str) -> Problem<'a> {
        self.legacy(folder, &format!("problem_format_version: 2025-09\n{yaml}"))
    }

    /// The start of a script that notes each of its runs for [`Sandbox::logged`], if it is unconfined.
    pub fn logging(&self, words: &str) -> String {
        format!("echo \"{words}\" >> '{}'", self.path("log").display())
    }

    /// The lines of the log in sorted order. It starts afresh.
    pub fn logged(&self) -> Vec<String> {
        let log = std::fs::read_to_string(self.path("log")).unwrap_or_default();
        self.write("log", "");
        let mut lines: Vec<String> = log.lines().map(str::to_owned).collect();
        lines.sort();
        lines
    }
}

impl Problem<'_> {
    fn path(self, name: &str) -> String {
        format!("{}/{name}", self.folder)
    }

    pub fn file(self, name: &str, text: &str) -> Self {
        self.sandbox.write(self.path(name), text);
        self
    }

    pub fn executable(self, name: &str, script: &str) -> Self {
        self.file(name, &format!("#!/bin/sh\n{script}\n"));
        let permissions = std::fs::Permissions::from_mode(0o755);
        std::fs::set_permissions(self.sandbox.path(self.path(name)), permissions).unwrap();
        self
    }

    pub fn without(self, name: &str) -> Self {
        self.sandbox.remove(&self.path(name));
        self
    }

    pub fn link(self, name: &str, target: &str) -> Self {
        self.sandbox.link(&self.path(name), target);
        self
    }

    pub fn case(self, name: &str, input: &str, answer: &str) -> Self {
        self.file(&format!("data/{name}.in"), input).file(&format!("data/{name}.ans"), answer)
    }

    /// Each is named for its number, as `secret/a/1` is.
    pub fn tests(self, names: &str) -> Self {
        names.split(' ').fold(self, |problem, name| {
            let number = format!("{}\n", name.rsplit('/').next().unwrap());
            problem.case(name, &number, &number)
        })
    }

    /// Gives the group `secret/to` the test `secret/from` too, by links.
    pub fn share(self, from: &str, to: &str) -> Self {
        let test = from.rsplit('/').next().unwrap();
        ["in", "ans"].iter().fold(self, |problem, end| {
            problem.link(&format!("data/secret/{to}/{test}.{end}"), &format!("../{from}.{end}"))
        })
    }

    pub fn group(self, name: &str, yaml: &str) -> Self {
        self.file(&format!("data/{name}/test_group.yaml"), yaml)
    }

    pub fn legacy_group(self, name: &str, yaml: &str) -> Self {
        self.file(&format!("data/{name}/testdata.yaml"), yaml)
    }

    pub fn solution(self, name: &str, script: &str) -> Self {
        self.file(&format!("submissions/{name}.sh"), script)
    }

    pub fn solved(self) -> Self {
        self.solution("accepted/right", RIGHT)
    }

    pub fn expecting(self, yaml: &str) -> Self {
        self.file("submissions/submissions.yaml", yaml)
    }

    pub fn checker(self, script: &str) -> Self {
        self.file("output_validator/check.sh", script)
    }

    pub fn legacy_checker(self, script: &str) -> Self {
        self.file("output_validators/check/check.sh", script)
    }

    /// The groups `a`, with the tests 1 and 2, for 30 points, and `b`, with 3 and 4, for 70.
    pub fn two_groups(self) -> Self {
        self.tests("sample/0 secret/a/1 secret/a/2 secret/b/3 secret/b/4")
            .group("secret/a", "max_score: 30")
            .group("secret/b", "max_score: 70")
    }

    #[track_caller]
    pub fn verify(self, options: &str) -> Ran {
        self.sandbox.run(&format!("verify {} {options}", self.folder))
    }

    pub fn regen(self, options: &str) -> Ran {
        self.sandbox.run(&format!("regen {} {options}", self.folder))
    }

    /// What `check` says that the solution `script` scores, as in `30 of 100`.
    #[track_caller]
    pub fn score(self, script: &str) -> String {
        let ran = self.check(script, "");
        let score = ran.err.lines().find_map(|line| line.strip_prefix("Score "));
        score.unwrap_or_else(|| panic!("no score in {ran:#?}")).to_owned()
    }

    /// Runs `check` with the solution `script`.
    pub fn check(self, script: &str, options: &str) -> Ran {
        self.sandbox.write("mine.sh", script);
        self.sandbox.run(&format!("check {} --exec mine.sh {options}", self.folder))
    }
}

impl Ran {
    /// For each line of `verify`: the solution's stem, its verdict, any score, and the expectation.
    pub fn rows(&self) -> Vec<String> {
        let row = |line: &str| {
            let mut fields: Vec<&str> = line.split('\t').skip(1).take(4).collect();
            fields[0] = fields[0].rsplit('/').next().unwrap().split('.').next().unwrap();
            fields.retain(|field| !field.is_empty());
            fields.join(" ")
        };
        let mut rows: Vec<String> = self.out.lines().map(row).collect();
        rows.sort();
        rows
    }

    /// The [`Ran::rows`], in any order.
    #[track_caller]
    pub fn grades(self, rows: &[&str]) -> Ran {
        let mut rows = rows.to_vec();
        rows.sort_unstable();
        assert_eq!(self.rows(), rows, "{}{}", self.out, self.err);
        self
    }

    /// An error whose line has all the `words`.
    #[track_caller]
    pub fn blames(self, words: &[&str]) -> Ran {
        self.remarks("error", words)
    }

    #[track_caller]
    pub fn notes(self, words: &[&str]) -> Ran {
        self.remarks("note", words)
    }

    #[track_caller]
    fn remarks(self, kind: &str, words: &[&str]) -> Ran {
        let is_it = |line: &str| line.starts_with(kind) && words.iter().all(|w| line.contains(w));
        assert!(self.err.lines().any(is_it), "no {kind} with {words:?} in\n{}", self.err);
        self
    }
}
