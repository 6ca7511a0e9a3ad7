//! Luogu's `config.yml`.

use crate::judges::*;
use crate::problem::*;
use crate::sandbox::*;

#[test]
fn subtasks_add_up_unless_only_their_minima_make_100() {
    let sandbox = Sandbox::empty();
    let p = sandbox.luogu("p", "", &[(0, 10), (0, 20), (1, 70)]);
    p.check(&wrong_on("1"), "").says("Score 90 of 100").notes(&["sum", "# subtasks: min"]);
    let p = sandbox.luogu("p", "", &[(0, 30), (0, 30), (1, 70)]);
    p.check(&wrong_on("1"), "").says("Score 70 of 100").notes(&["minimum", "# subtasks: sum"]);
    let p = sandbox.luogu("p", "# subtasks: sum", &[(0, 30), (0, 30), (1, 70)]);
    p.check(&wrong_on("1"), "").says("Score 100 of 130").never_says("does not say");
}

#[test]
fn an_entry_may_go_by_the_answer_and_has_its_own_limit() {
    if !has_tool("python3") {
        return;
    }
    let sandbox = Sandbox::empty();
    let config = "10.ans: {timeLimit: 100, score: 40}\n2.in: {timeLimit: 60000}";
    let p = sandbox.package("p").file("config.yml", config).numbered([2, 10], "#.in", "#.ans");
    p.check(&taking(0.2), "").judges(&[AC, "time-limit"]).says("Score 60 of 100");
}

#[test]
fn only_white_space_at_the_ends_is_ignored() {
    let sandbox = Sandbox::empty();
    let p = sandbox.luogu("p", "", &[(0, 100)]).file("1.out", "1 2\n");
    assert_eq!(p.taken(&[r"1 2 \r\n\n", r"1  2\n", r"1\n2\n"]), [r"1 2 \r\n\n"]);
}

#[test]
fn its_checker_gives_partial_credit_and_its_library_joins_solutions() {
    if !has_tool("g++") {
        return;
    }
    let sandbox = Sandbox::with(&[("mine.cpp", "int same(int n) { return n; }")]);
    let p = sandbox.luogu("p", "", &[(0, 25), (0, 75)]).file("checker.cpp", HALVING_CPP);
    assert_eq!(p.score(&half_on("1")), "87 of 100");
    p.file("interactive_lib.cpp", &GRADER_CPP.replace("#include \"same.h\"", SAME_H));
    sandbox.run("check p --exec mine.cpp").exits(0).judges(&[AC, AC]);
}

#[test]
fn a_bad_configuration_is_refused() {
    let sandbox = Sandbox::empty();
    for (config, word) in [
        ("7.in: {score: 1}", "7.in"),
        ("1.in: {timeLimit: 0}", "timeLimit"),
        ("1.in: {memoryLimit: -1}", "memoryLimit"),
        ("1.in: {score: -1}", "points"),
        ("1.in: {score: high}", "line 1"),
    ] {
        let p = sandbox.luogu("p", "", &[(0, 100)]).file("config.yml", config);
        p.is_refused(&["config.yml", word]);
    }
}
