//! `check`, `regen` and `bench` do as a package says, and its programs get what it adds to them.

use crate::problem::*;
use crate::sandbox::*;

#[test]
fn check_gives_the_score_of_a_scored_problem() {
    let sandbox = Sandbox::empty();
    let p = sandbox.modern("p", "type: scoring").two_groups();
    p.check(&wrong_on("4"), "").exits(1).says("Score 30 of 100");
    p.check(RIGHT, "").exits(0).says("Score 100 of 100");
    sandbox.write("small.sh", wrong_on("3|4"));
    let ran = p.check(RIGHT, "--exec small.sh").exits(1);
    ran.says("Score 100 of 100 for mine.sh").says("Score 30 of 100 for small.sh");
    // Some of the tests give no score.
    p.check(RIGHT, "--shard 1/2").exits(0).never_says("Score");
    sandbox.modern("q", "").tests("secret/1").check(RIGHT, "").exits(0).never_says("Score");
}

#[test]
fn options_override_the_package() {
    let sandbox = Sandbox::empty();
    let p = sandbox.modern("p", "limits:\n  time_limit: 0.1").tests("secret/1");
    p.check(LOOPS, "").judges(&["time-limit"]);
    p.check("echo 1.01", "--time-limit 60s").judges(&["wrong-answer"]);
    p.check("echo 1.01", "--time-limit 60s --tolerance 0.1").judges(&["accepted"]);
    sandbox.write("c.sh", CHECKER);
    p.checker("exit 43").check("echo +1", "--time-limit 60s --checker c.sh").judges(&["accepted"]);
}

#[test]
fn constants_are_filled_into_programs_and_settings_but_not_tests() {
    let sandbox = Sandbox::empty();
    let p = sandbox.modern("p", "constants:\n  ok: 42\n  word:\n    value: a\n    long: abc");
    p.case("secret/1", "1\n", "a abc a {{other}} 42\n")
        .case("secret/2", "2\n", "{{ok}}\n")
        .group("secret", "args: ['{{ok}}']")
        .file("input_validators/number.sh", "exit {{ok}}")
        .checker(r#"cmp -s - "$2" && exit {{ok}}; exit 43"#)
        .solution(
            "accepted/s",
            "read n; [ $n = 2 ] && echo '{''{ok}}' || echo {{word}} {{word.long}} {{word.value}} {{other}} $1",
        );
    p.verify("").exits(0);
}

#[test]
fn included_files_join_each_solution_and_replace_its_own() {
    let sandbox = Sandbox::empty();
    let uses = r#". "$(dirname "$0")/lib.inc"; answer"#;
    let p = sandbox.modern("p", "").tests("secret/1").solution("accepted/alone", uses);
    p.solution("accepted/own/main", uses).file("submissions/accepted/own/lib.inc", CRASHES);
    p.file("include/default/lib.inc", "answer() { cat; }").verify("").exits(0);
    p.check(uses, "").exits(0);
    p.file("include/bash/lib.inc", "answer() { echo 2; }")
        .check(uses, "")
        .judges(&["wrong-answer"]);
}

#[test]
fn an_included_driver_is_the_main_file() {
    if !has_tool("python3") {
        return;
    }
    let sandbox = Sandbox::empty();
    let p = sandbox.modern("p", "").tests("secret/1");
    p.file("include/python3/__main__.py", "import sol\nprint(sol.same(input()))\n");
    p.file("submissions/accepted/sol.py", "def same(n): return n\n").verify("").exits(0);
    sandbox.run("check p --exec p/submissions/accepted/sol.py").exits(0);
}

#[test]
fn an_included_library_is_not_the_main_file() {
    let sandbox = Sandbox::empty();
    let uses = r#". "$(dirname "$0")/a_library.sh"; answer"#;
    let p = sandbox.modern("p", "").tests("secret/1").solution("accepted/z", uses);
    p.file("include/bash/a_library.sh", "answer() { cat; }").verify("").exits(0);
}

#[test]
fn a_test_may_have_files_and_arguments() {
    let sandbox = Sandbox::empty();
    let script = "echo $(cat extra/note 2> /dev/null) $# $1";
    let p = sandbox.modern("p", "").solution("accepted/s", script);
    p.group("secret", "args: [usual]")
        .case("secret/1", "0\n", "1 usual")
        .case("secret/2", "0\n", "first 1 usual")
        .file("data/secret/2.files/extra/note", "first")
        .case("secret/3", "0\n", "second 1 usual")
        .file("data/secret/3.files/extra/note", "second")
        .case("secret/4", "0\n", "2 a b")
        .file("data/secret/4.yaml", "args: [a b, c]")
        .case("secret/5", "0\n", "1 usual");
    p.file(
        "input_validators/number.sh",
        &format!("{}; exit 42", sandbox.logging(&format!("$({script})"))),
    );
    p.verify("-j 1 --unconfined").exits(0);
    assert_eq!(sandbox.logged(), ["1 usual", "2 a b", "first 1 usual", "second 1 usual"]);
    p.check(script, "-j 1 --unconfined").exits(0);
}

#[test]
fn regen_answers_with_the_model_solution_or_else_the_first_accepted() {
    let sandbox = Sandbox::empty();
    let p = sandbox.modern("p", "").file("data/secret/1.in", "1\n");
    p.solution("accepted/a", "echo a").solution("accepted/b", "echo b");
    sandbox.run("regen p").exits(0);
    assert_eq!(sandbox.read("p/data/secret/1.ans"), "a\n");
    p.expecting("accepted/b.sh:\n  model_solution: true");
    sandbox.run("regen p").exits(1);
    sandbox.run("regen p --overwrite").exits(0);
    assert_eq!(sandbox.read("p/data/secret/1.ans"), "b\n");
    sandbox.run("regen p --overwrite --exec 'echo c'").exits(0);
    assert_eq!(sandbox.read("p/data/secret/1.ans"), "c\n");
}

#[test]
fn regen_keeps_an_answer_that_the_checker_takes_for_the_same() {
    let sandbox = Sandbox::empty();
    let p = sandbox.modern("p", "").tests("secret/1").checker(CHECKER);
    p.solution("accepted/plus", "echo +1");
    sandbox.run("regen p").exits(0);
    assert_eq!(sandbox.read("p/data/secret/1.ans"), "1\n");
}

#[test]
fn regen_writes_a_shared_answer_through_its_link() {
    let sandbox = Sandbox::empty();
    let p = sandbox.legacy("p", "").tests("secret/a/1").share("a/1", "b").solved();
    p.without("data/secret/a/1.ans");
    sandbox.run("regen p").exits(0);
    assert!(sandbox.path("p/data/secret/b/1.ans").is_symlink());
    p.verify("").exits(0);
}

#[test]
fn a_package_with_no_solutions_gets_the_built_in_solvers() {
    let sandbox = Sandbox::empty();
    sandbox.legacy("p", "").file("data/secret/1.in", ROAD);
    sandbox.run("regen p").exits(0);
    assert_eq!(sandbox.read("p/data/secret/1.ans"), "34\n");
    sandbox.run("check p").exits(0).judges(&["accepted"]);
}

#[test]
fn bench_follows_the_checker_the_arguments_and_the_interactor() {
    let sandbox = Sandbox::with(&[("plus.sh", "echo +$1"), ("right.sh", RIGHT)]);
    let p = sandbox.modern("p", "").tests("secret/1").checker(CHECKER);
    p.group("secret", "args: ['1']");
    sandbox.run("bench p --exec plus.sh --runs 2").exits(0);
    sandbox.run("bench p --exec 'echo 2' --runs 2").exits(1).says("wrong-answer");
    let talk = sandbox.modern("talk", "type: interactive").case("secret/1", "1\n", "5\n");
    talk.checker(&format!("echo 5; {CHECKER}"));
    sandbox.run("bench talk --exec right.sh --runs 2").exits(0);
}

#[test]
fn each_package_of_a_contest_is_checked_by_its_own_rules() {
    let sandbox = Sandbox::empty();
    sandbox.legacy("c/a", "").case("secret/1", "1\n", "YES\n");
    sandbox.legacy("c/b", "validator_flags: case_sensitive").case("secret/1", "1\n", "YES\n");
    sandbox.run("check c --exec 'echo yes'").exits(1).judges(&["accepted", "wrong-answer"]);
    sandbox.run("check c/a/data/secret --exec 'echo yes'").judges(&["wrong-answer"]);
}
