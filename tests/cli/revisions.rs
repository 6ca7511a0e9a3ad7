//! `bench --vs-git`. What the old side prints shows what it was built from.

use std::process::Command;

use crate::problem::*;
use crate::sandbox::*;

/// With so high a threshold, only the answers decide.
const AGAINST_HEAD: &str = "--vs-git HEAD --runs 3 --threshold 100000%";
const PRINTS_N: &str = "#include <assert.h>\n#include <stdio.h>\n#include \"n.h\"\n\
    int main(int count, char **words) { assert(count); printf(\"%d\\n\", N); }\n";

fn git(sandbox: &Sandbox, arguments: &str) {
    let mut command = Command::new("git");
    command.args(["-c", "user.name=a", "-c", "user.email=a@example.com"]);
    command.env_clear().envs(std::env::var("PATH").map(|path| ("PATH", path)));
    let output = command.args(arguments.split(' ')).current_dir(sandbox.path("")).output().unwrap();
    assert!(output.status.success(), "{output:?}");
}

fn commit(sandbox: &Sandbox, folder: &str) {
    for arguments in ["init", "add .", "commit -m old"] {
        git(sandbox, &format!("-C {folder} {arguments}"));
    }
}

#[test]
fn the_old_side_has_its_own_headers_and_the_repository_is_left_alone() {
    if !has_tool("git") || !has_tool("gcc") {
        return;
    }
    let sandbox = Sandbox::with(&[("t/1.in", "1"), ("a.c", PRINTS_N), ("n.h", "#define N 1")]);
    commit(&sandbox, ".");
    let bench = format!("bench t --exec a.c {AGAINST_HEAD}");
    sandbox.run(&bench).exits(0).says("Both sides build to the same program");

    sandbox.write("n.h", "#define N 2");
    git(&sandbox, "add n.h");
    sandbox.write("n.h", "#define N 3");
    let before = sandbox.files(".");
    sandbox.run(&bench).exits(1).says("changed from 1 to 3").never_says("same program");
    assert!(sandbox.files(".") == before);
}

#[test]
fn a_header_that_is_named_by_its_absolute_path_is_that_of_the_revision() {
    if !has_tool("git") || !has_tool("gcc") {
        return;
    }
    let sandbox = Sandbox::with(&[("t/1.in", "1"), ("lib/n.h", "#define N 1")]);
    let header = sandbox.path("lib/n.h").canonicalize().unwrap();
    sandbox.write("a.c", PRINTS_N.replace("n.h", header.to_str().unwrap()));
    commit(&sandbox, ".");
    sandbox.write("lib/n.h", "#define N 2");
    sandbox.run(&format!("bench t --exec a.c {AGAINST_HEAD}")).exits(1).says("changed from 1 to 2");
}

#[test]
fn include_folders_and_submodules_are_those_of_the_revision() {
    if !has_tool("git") || !has_tool("gcc") {
        return;
    }
    let sandbox = Sandbox::with(&[("t/1.in", "1"), ("a.c", PRINTS_N), ("lib/n.h", "#define N 1")]);
    commit(&sandbox, "lib");
    commit(&sandbox, ".");
    sandbox.write("lib/n.h", "#define N 2");
    commit(&sandbox, "lib");
    let absolute = format!("-I {}", sandbox.path("lib").display());
    for variable in [("CFLAGS", "-Ilib"), ("CFLAGS", &absolute), ("CPATH", "lib")] {
        let ran = sandbox.run_with(variable, &format!("bench t --exec a.c {AGAINST_HEAD}"));
        ran.exits(1).says("changed from 1 to 2");
    }
}

#[test]
fn the_files_of_a_command_are_those_of_the_revision() {
    if !has_tool("git") {
        return;
    }
    let sandbox = Sandbox::with(&[("t/1.in", "1"), ("s.sh", "cat $1"), ("n.txt", "1")]);
    commit(&sandbox, ".");
    sandbox.write("n.txt", "2");
    let ran = sandbox.run(&format!("bench t --exec 'sh s.sh n.txt' {AGAINST_HEAD}"));
    ran.exits(1).says("changed from 1 to 2").never_says("same program");
}

#[test]
fn a_package_has_its_old_solutions_judged_on_todays_tests() {
    if !has_tool("git") {
        return;
    }
    let sandbox = Sandbox::empty();
    let p = sandbox.modern("lib/p", "").tests("secret/1").solution("accepted/a", &wrong_on("2"));
    commit(&sandbox, ".");
    p.solution("accepted/a", RIGHT).solution("accepted/b", RIGHT);
    sandbox.modern("lib/q", "").tests("secret/1").solved();
    let bench = format!("bench lib {AGAINST_HEAD}");
    let ran = sandbox.run(&bench).exits(0).says("2 added inputs");
    assert_eq!(ran.column(6)[1..3], ["added", "added"]);
    p.tests("secret/2");
    sandbox.run(&bench).exits(1).says("the old program: line 1: found \"wrong\", expected 2");
}

#[test]
fn the_tests_of_a_package_need_not_be_in_git() {
    if !has_tool("git") {
        return;
    }
    let sandbox = Sandbox::with(&[(".gitignore", "data")]);
    let p = sandbox.modern("p", "").tests("secret/1").solution("accepted/a", "echo 7");
    commit(&sandbox, ".");
    p.solution("accepted/a", RIGHT);
    sandbox
        .run(&format!("bench p {AGAINST_HEAD}"))
        .exits(1)
        .says("the old program: line 1: found 7");
}

#[test]
fn a_file_that_the_clone_lacks_is_noted() {
    if !has_tool("git") {
        return;
    }
    let sandbox = Sandbox::with_road(&[("s.sh", "echo 34"), ("empty", "")]);
    commit(&sandbox, ".");
    sandbox.remove(".git/objects/e6/9de29bb2d1d6434b8b29ae775ad8c2e48c5391");
    let ran = sandbox.run(&format!("bench t --exec s.sh {AGAINST_HEAD}"));
    ran.exits(0).says("built without 1 path: empty");
}

#[test]
fn what_has_no_old_side_is_refused() {
    if !has_tool("git") {
        return;
    }
    let sandbox = Sandbox::with_road(&[("s.sh", "echo 34")]);
    commit(&sandbox, ".");
    sandbox.write("new.sh", "echo 34");
    for (arguments, said) in [
        ("--exec s.sh --vs-git v9", "has no revision v9"),
        ("--exec s.sh --vs-git=--all", "has no revision --all"),
        ("--exec new.sh --vs-git HEAD", "new.sh is not in HEAD"),
        ("--exec cat --vs-git HEAD", "cat names no file"),
        ("--vs-git HEAD", "for the built-in solvers, use --baseline"),
    ] {
        sandbox.run(&format!("bench t {arguments}")).exits(2).says(said);
    }
}
