//! Hydro's `config.yaml`, judged as Hydro's own flow does.

use crate::judges::*;
use crate::problem::*;
use crate::sandbox::*;

/// An item of `subtasks`, with these keys and the tests of these numbers.
pub fn subtask(keys: &str, tests: &[u32]) -> String {
    let case = |number: &u32| format!("{{input: {number}.in, output: {number}.out}}");
    format!("\n  - {{{keys}, cases: [{}]}}", tests.iter().map(case).collect::<Vec<_>>().join(", "))
}

pub fn subtasks(listed: &[(&str, &[u32])]) -> String {
    listed.iter().fold("subtasks:".into(), |yaml, (keys, tests)| yaml + &subtask(keys, tests))
}

#[test]
fn unlisted_tests_share_100_points_with_the_odd_ones_last() {
    let sandbox = Sandbox::empty();
    let p = sandbox.hydro("p", 3, "");
    assert_eq!(["1", "3"].map(|test| p.score(&wrong_on(test))), ["67 of 100", "66 of 100"]);
}

#[test]
fn the_names_of_unlisted_tests_give_their_subtasks() {
    let sandbox = Sandbox::empty();
    let p = sandbox.hydro("p", 0, "").numbered([1, 2], "a1-#.in", "a1-#.ans");
    p.numbered([3], "a2-#.in", "a2-#.out").check(RIGHT, "").exits(0).judges(&[AC; 3]);
    assert_eq!(p.score(&wrong_on("2")), "50 of 100");
}

#[test]
fn a_subtask_takes_its_least_its_sum_or_its_best() {
    let sandbox = Sandbox::empty();
    let listed = subtasks(&[
        ("score: 20", &[1, 2]),
        ("score: 31, type: sum", &[3, 4]),
        ("type: max", &[5, 6]),
    ]);
    let p = sandbox.hydro("p", 6, &listed);
    for (wrong, score) in [("2", 80), ("3", 85), ("4", 84), ("5", 100), ("5|6", 51)] {
        assert_eq!(p.score(&wrong_on(wrong)), format!("{score} of 100"), "{wrong}");
    }
}

#[test]
fn dependencies_go_by_ids_and_are_transitive() {
    let sandbox = Sandbox::empty();
    let listed = subtasks(&[
        ("id: 30, score: 40, if: [20]", &[3]),
        ("id: 10, score: 10", &[1]),
        ("id: 20, score: 20, if: [10]", &[2]),
        ("id: 40, score: 30", &[4, 2]),
    ]);
    let p = sandbox.hydro("p", 4, &listed);
    assert_eq!(
        ["1", "2", "3"].map(|test| p.score(&wrong_on(test))),
        ["30 of 100", "10 of 100", "60 of 100"]
    );
}

/// Hydro cancels the tests of a `min` subtask once its score is 0, which this one's is at the start.
#[test]
fn a_minimum_that_is_worth_nothing_holds_back_no_other_subtask() {
    let sandbox = Sandbox::empty();
    let with =
        |first| subtasks(&[("score: 10", &[1]), (first, &[2]), ("score: 90, if: [2]", &[3])]);
    let p = sandbox.hydro("p", 3, &with("score: 0, if: [1]"));
    assert_eq!(["2", "1"].map(|test| p.score(&wrong_on(test))), ["100 of 100", "0 of 100"]);
    p.check(RIGHT, "").notes(&["Hydro never runs", "subtask 2"]);
    assert_eq!(
        sandbox.hydro("p", 3, &with("score: 0, type: sum")).score(&wrong_on("2")),
        "10 of 100"
    );
}

#[test]
fn the_limit_of_a_case_comes_before_that_of_its_subtask() {
    if !has_tool("python3") {
        return;
    }
    let sandbox = Sandbox::empty();
    let yaml = "subtasks:\n  - type: sum\n    time: 100\n    cases:
      - {input: 1.in, output: 1.out}\n      - {input: 2.in, output: 2.out, time: 60s}";
    sandbox.hydro("p", 2, yaml).check(&taking(0.2), "").judges(&["time-limit", AC]);
}

#[cfg(target_os = "linux")]
#[test]
fn each_subtask_has_its_own_memory_limit() {
    if !has_tool("python3") {
        return;
    }
    let sandbox = Sandbox::empty();
    let p = sandbox.hydro("p", 2, &subtasks(&[("memory: 65536k", &[1]), ("memory: 1g", &[2])]));
    let hungry = r#"exec python3 -c 'held = b"x" * (100 << 20); print(input())'"#;
    p.check(hungry, "").judges(&["memory-limit", AC]);
}

#[test]
fn a_filename_makes_a_solution_use_files() {
    let sandbox = Sandbox::empty();
    let p = sandbox.hydro("p", 1, "filename: echo");
    p.check("cat echo.in > echo.out", "").exits(0).judges(&[AC]);
    p.check("cat echo.in", "").exits(1).judges(&[WA]);
}

#[test]
fn outputs_are_compared_as_the_checker_type_says() {
    let sandbox = Sandbox::empty();
    let outputs = [r"1 2\r\n", "1 2", r"1 2 \n\n", r"1\n2\n", r"1 2.0000001\n"];
    for (yaml, taken) in [
        ("", 3),
        ("checker_type: strict", 2),
        ("checker_type: testlib\nchecker: wcmp", 4),
        ("checker_type: testlib\nchecker: rcmp6", 5),
    ] {
        let p = sandbox.hydro("p", 1, yaml).file("1.out", "1 2\n");
        assert_eq!(p.taken(&outputs), outputs[..taken], "{yaml}");
    }
}

#[test]
fn partial_credit_is_rounded_down_and_meets_no_dependency() {
    let sandbox = Sandbox::empty();
    let listed = subtasks(&[("score: 25", &[1]), ("score: 75, if: [1]", &[2])]);
    let yaml = format!("checker_type: testlib\nchecker: {{file: chk.sh, lang: auto}}\n{listed}");
    let p = sandbox.hydro("p", 2, &yaml).file("chk.sh", HALVING);
    assert_eq!(["2", "1"].map(|test| p.score(&half_on(test))), ["62 of 100", "12 of 100"]);
}

#[test]
fn checkers_are_called_in_the_style_of_their_type() {
    let sandbox = Sandbox::empty();
    for (kind, checker) in [
        ("hustoj", r#"[ "+$(cat $2)" = "$(cat $3)" ]"#),
        ("lemon", r#"[ "+$(cat $3)" = "$(cat $2)" ] && echo $4 > $5 || echo 0 > $5"#),
        ("kattis", r#"[ "+$(cat $2)" = "$(cat)" ] && exit 42; exit 43"#),
    ] {
        let p = sandbox.hydro("p", 2, &format!("checker_type: {kind}\nchecker: chk.sh"));
        p.file("chk.sh", checker).check(&half_on("1"), "").judges(&[AC, WA]);
    }
}

#[test]
fn an_interactor_judges_and_needs_no_answers() {
    let sandbox = Sandbox::empty();
    let yaml = "type: interactive\ninteractor: talk.sh\ncases: [{input: 1.in}, {input: 2.in}]";
    let p = sandbox.hydro("p", 2, yaml).file("talk.sh", INTERACTOR);
    p.check(&wrong_on("2"), "").judges(&[AC, WA]).says("Score 50 of 100");
}

#[test]
fn its_validator_and_its_standard_solution_are_used() {
    let sandbox = Sandbox::empty();
    let p =
        sandbox.hydro("p", 2, "validator: val.sh").file("val.sh", BELOW_TEN).file("std.sh", RIGHT);
    p.verify("").exits(0).grades(&["std accepted 100 met"]);
    p.file("2.in", "12\n");
    sandbox.run("validate p").exits(1).says("2.in").says("too great").never_says("1.in");
}

#[test]
fn what_is_not_followed_gives_no_verdict() {
    let sandbox = Sandbox::empty();
    for (yaml, key) in [
        ("type: submit_answer", "type"),
        ("multi_pass: 2", "multi_pass"),
        ("time_limit_rate: {py: 2}", "time_limit_rate"),
        ("checker_type: syzoj\nchecker: chk.sh", "checker_type"),
        ("checker_type: testlib\nchecker: uncmp", "uncmp"),
        ("user_extra_files: [compile.sh]", "user_extra_files"),
    ] {
        sandbox.hydro("p", 1, yaml).file("compile.sh", "").is_not_run(key);
    }
    sandbox.hydro("p", 1, "langs: [cc]\ndetail: false\nnew_key: 1").check(RIGHT, "").exits(0);
}

#[test]
fn a_bad_configuration_is_refused_by_its_key() {
    let sandbox = Sandbox::empty();
    for (yaml, word) in [
        ("memory: plenty".into(), "memory"),
        ("memory: 0m".into(), "memory"),
        ("filename: ../up".into(), "filename"),
        ("subtasks: 7".into(), "line 2"),
        ("type: interactive".into(), "interactor"),
        ("checker_type: testlib\nchecker: gone.cpp".into(), "gone.cpp"),
        (subtasks(&[("score: 100", &[9])]), "9.in"),
        (subtasks(&[("score: -5", &[1])]), "points"),
        (subtasks(&[("type: median", &[1])]), "median"),
        (subtasks(&[("if: [7]", &[1])]), "no subtask 7"),
        (subtasks(&[("if: [2]", &[1]), ("if: [1]", &[2])]), "cycle"),
        (subtasks(&[("score: 50", &[1]), ("score: 50", &[])]), "no tests"),
    ] {
        sandbox.hydro("p", 2, &yaml).is_refused(&[word]);
    }
}

#[test]
fn the_configuration_of_another_tool_leaves_tests_loose() {
    for name in
        ["config.yaml", "config.yml", "info.toml", "problem.xml", "problem.conf", "task.yaml"]
    {
        let sandbox = Sandbox::with_road(&[(&format!("t/{name}"), "theme: dark\ntype: website\n")]);
        sandbox.run("check t").exits(0).judges(&[AC]).never_says("Score");
    }
}

#[test]
fn a_configuration_that_cannot_be_read_does_not_leave_tests_loose() {
    let too_long = "\n".repeat(5 << 20);
    for name in ["config.yaml", "config.yml", "info.toml", "problem.xml", "problem.conf"] {
        let sandbox = Sandbox::with_road(&[(&format!("t/{name}"), &too_long)]);
        sandbox.run("check t").exits(2).says(name).says("may have at most");
    }
}

#[test]
fn a_zip_is_read_as_its_folder_is() {
    let sandbox = Sandbox::with(&[("mine.sh", &wrong_on("1"))]);
    let config = format!("time: 60s\n{}", subtasks(&[("score: 30", &[1]), ("score: 70", &[2])]));
    for top in ["", "inner/"] {
        let names =
            ["config.yaml", "1.in", "1.out", "2.in", "2.out"].map(|own| format!("{top}{own}"));
        let texts = [&*config, "1\n", "1\n", "2\n", "2\n"];
        sandbox.zip("p.zip", &names.iter().map(String::as_bytes).zip(texts).collect::<Vec<_>>());
        sandbox.run("check p.zip --exec mine.sh").judges(&[WA, AC]).says("Score 70 of 100");
    }
}
