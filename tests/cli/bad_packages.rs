//! A package at fault gives its file and its key or line, and never a guessed verdict.

use crate::problem::*;
use crate::sandbox::*;

fn scored(sandbox: &Sandbox) -> Problem<'_> {
    sandbox.modern("p", "type: scoring").two_groups().solved()
}

#[track_caller]
fn assert_refused(file: &str, text: &str, words: &[&str]) {
    let sandbox = Sandbox::empty();
    let ran = scored(&sandbox).file(file, text).verify("").exits(2).prints("");
    ran.blames(&[&[&*format!("p/{file}")], words].concat());
}

#[test]
fn broken_yaml_gives_its_line() {
    for file in [
        "problem.yaml",
        "data/secret/a/test_group.yaml",
        "data/secret/a/1.yaml",
        "submissions/submissions.yaml",
    ] {
        assert_refused(file, "a: {}\nb: c: d\n", &["line 2"]);
        assert_refused(file, "- a\n- b\n", &["line 1"]);
    }
}

#[test]
fn a_wrong_type_or_value_in_the_metadata_gives_its_key() {
    for (text, key) in [
        ("limits:\n  time_limit: fast", "time_limit"),
        ("limits:\n  time_limit: -1", "time_limit"),
        ("limits:\n  time_limit: .inf", "time_limit"),
        ("limits:\n  memory: [1]", "memory"),
        ("limits: 5", "limits"),
        ("type: guessing", "type"),
        ("type: [pass-fail, scoring]", "type"),
        ("type: interactive", "type"),
        ("validation: custom", "validation"),
        ("validator_flags: float_tolerance", "validator_flags"),
        ("problem_format_version: 1999", "problem_format_version"),
    ] {
        assert_refused("problem.yaml", text, &[key]);
    }
}

#[test]
fn a_wrong_type_or_value_in_a_group_gives_its_key() {
    for (text, key) in [
        ("max_score: lots", "max_score"),
        ("max_score: -5", "max_score"),
        ("max_score: [5]", "max_score"),
        ("", "max_score"),
        ("max_score: 5\nscore_aggregation: mean", "score_aggregation"),
        ("max_score: 5\nargs: {a: b}", "args"),
        ("max_score: 5\noutput_validator_args: {a: b}", "output_validator_args"),
        (
            "max_score: 5\noutput_validator_args: [float_tolerance, 1, float_absolute_tolerance, 2]",
            "twice",
        ),
        ("max_score: 5\nrequire_pass: secret/z", "require_pass"),
        ("max_score: 5\noutput_validator_args: [sloppy]", "output_validator_args"),
    ] {
        assert_refused("data/secret/a/test_group.yaml", text, &[key]);
    }
}

#[test]
fn a_wrong_setting_is_blamed_on_the_file_that_has_it() {
    assert_refused("data/secret/test_group.yaml", "output_validator_args: [sloppy]", &["sloppy"]);
}

#[test]
fn a_wrong_type_or_value_in_an_expectation_gives_its_key() {
    for (text, key) in [
        ("accepted:\n  permitted: [OK]", "permitted"),
        ("accepted:\n  required: []", "required"),
        ("accepted:\n  secret/a/1:\n    score: 5", "secret/a/1: score"),
        ("accepted:\n  score: high", "score"),
        ("accepted:\n  score: [9, 1]", "score"),
        ("accepted:\n  score: nan", "score"),
        ("accepted:\n  use_for_time_limit: sideways", "use_for_time_limit"),
        ("accepted:\n  model_solution: perhaps", "model_solution"),
        ("accepted: 5", "accepted"),
        ("accepted/{a:\n  score: 1", "accepted/{a"),
    ] {
        assert_refused("submissions/submissions.yaml", text, &[key]);
    }
}

#[test]
fn a_key_that_is_given_twice_is_named_in_plain_words() {
    let sandbox = Sandbox::empty();
    let ran = scored(&sandbox).group("secret/a", "max_score: 3\nmax_score: 30").verify("");
    ran.exits(2).blames(&["a/test_group.yaml", "max_score", "line 2"]).never_says("Policy");
}

#[test]
fn only_a_scored_problem_has_a_score_to_expect() {
    let sandbox = Sandbox::empty();
    let p = sandbox.modern("p", "").tests("secret/1").solved().expecting("accepted:\n  score: 0");
    p.verify("").exits(2).blames(&["submissions.yaml: accepted: score"]);
}

#[test]
fn a_group_with_no_tests_is_mentioned() {
    let sandbox = Sandbox::empty();
    scored(&sandbox).group("secret/c", "max_score: 5").verify("").notes(&["secret/c", "no tests"]);
}

#[test]
fn a_cycle_of_dependencies_is_named() {
    let file = "data/secret/a/test_group.yaml";
    assert_refused(file, "max_score: 30\nrequire_pass: secret/a", &["require_pass", "cycle"]);
    assert_refused(file, "max_score: 30\nrequire_pass: secret", &["require_pass", "cycle"]);
    let sandbox = Sandbox::empty();
    let p = scored(&sandbox).group("secret/a", "max_score: 30\nrequire_pass: secret/b");
    p.verify("").exits(2).blames(&[file, "before"]);
    p.group("secret/b", "max_score: 70\nrequire_pass: secret/a");
    p.verify("").exits(2).blames(&[file, "secret/b", "cycle"]);
}

#[test]
fn a_missing_answer_leaves_the_solutions_unrun() {
    let sandbox = Sandbox::empty();
    let ran = scored(&sandbox).without("data/secret/b/3.ans").verify("").exits(1);
    ran.blames(&["p/data/secret/b/3.ans", "regen"]).grades(&["right not-run not-run"]);
}

#[test]
fn a_checker_that_does_not_build_leaves_the_solutions_unrun() {
    let sandbox = Sandbox::empty();
    let p = scored(&sandbox).checker("\n\nfi");
    let ran = p.verify("").exits(1).grades(&["right not-run not-run"]);
    ran.blames(&["p/output_validator", "check.sh", "line 3"]);
    assert_ne!(p.check(RIGHT, "").says("check.sh").never_says("\taccepted").code, 0);
}

#[test]
fn a_link_may_not_leave_the_package() {
    for (link, target) in [
        ("data/secret/a/9.in", "../../../../outside/1.in"),
        ("data/secret/a/9.ans", "../../../../outside/1.in"),
        ("data/secret/c", "../../../outside"),
        ("submissions/accepted/far.sh", "../../../outside/s.sh"),
        ("output_validator", "../outside"),
        ("include/default/s.sh", "../../../outside/s.sh"),
    ] {
        let sandbox = Sandbox::with(&[("outside/1.in", "9\n"), ("outside/s.sh", RIGHT)]);
        let p = scored(&sandbox).tests("secret/a/9");
        if link.contains('9') {
            p.without(link);
        }
        p.link(link, target).verify("").exits(2).prints("").blames(&[link, "link"]);
    }
}

#[test]
fn a_link_to_nowhere_or_in_a_circle_is_named() {
    for (link, target) in [("data/secret/a/9.in", "gone.in"), ("data/secret/a/up", "..")] {
        let sandbox = Sandbox::empty();
        scored(&sandbox).link(link, target).verify("").exits(2).prints("").blames(&[link]);
    }
}

#[test]
fn what_cannot_be_followed_is_not_run() {
    let sandbox = Sandbox::empty();
    let p = sandbox.modern("p", "type: submit-answer").tests("secret/1").solved();
    p.verify("").exits(1).grades(&["right not-run not-run"]).blames(&["problem.yaml: type"]);
    assert_ne!(p.check(RIGHT, "").never_says("\taccepted").code, 0);
    let p = sandbox.modern("p", "unheard_of: [1]\nname: {en: Echo}\nlimits: {compilation_time: 5}");
    p.verify("").exits(0);
}

#[test]
fn other_packages_go_on() {
    let sandbox = Sandbox::empty();
    sandbox.legacy("c/a", "limits: [").tests("secret/1").solved();
    sandbox.legacy("c/b", "").solved();
    sandbox.legacy("c/c", "").tests("secret/1").solved();
    let ran = sandbox.run("verify c").exits(1).grades(&["right accepted met"]);
    ran.blames(&["c/a/problem.yaml"]).blames(&["c/b", "data"]);
    sandbox
        .run("check c --exec cat")
        .exits(1)
        .says("c/a/problem.yaml")
        .says("c/c/data/secret/1.in");
    for command in ["verify c/a", "check c/a --exec cat", "validate c/a", "regen c/a"] {
        sandbox.run(command).exits(2).says("c/a/problem.yaml");
    }
}

#[test]
fn verify_points_loose_tests_to_check() {
    let sandbox = Sandbox::with_road(&[]);
    sandbox.run("verify t").exits(2).says("use check");
    sandbox.run("verify missing").exits(2).says("missing");
}
