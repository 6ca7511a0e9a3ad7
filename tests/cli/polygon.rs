//! Polygon's `problem.xml`.

use crate::judges::*;
use crate::problem::*;
use crate::sandbox::*;

pub const TWO_TESTS: &str = r#"<tests><test cmd="gen 1"/><test cmd="gen 2"/></tests>"#;

fn changed<'a>(sandbox: &'a Sandbox, from: &str, to: &str) -> Problem<'a> {
    let p = sandbox.polygon("p", TWO_TESTS, "");
    p.file("problem.xml", &sandbox.read("p/problem.xml").replace(from, to))
}

#[test]
fn groups_score_by_their_policy_after_their_dependencies() {
    let sandbox = Sandbox::empty();
    let p = sandbox.polygon("p", POLYGON_GROUPS, "");
    for (wrong, score) in [("1", 100), ("3", 0), ("4", 80), ("5", 50)] {
        assert_eq!(p.score(&wrong_on(wrong)), format!("{score} of 100"), "{wrong}");
    }
    sandbox.polygon("p", TWO_TESTS, "").check(RIGHT, "").exits(0).never_says("Score");
}

#[test]
fn tests_by_hand_reach_programs_without_their_carriage_returns() {
    let sandbox = Sandbox::empty();
    let p = sandbox.polygon("p", r#"<tests><test method="manual"/></tests>"#, "");
    p.file("tests/01", "7\r\n").verify("").exits(0).grades(&["right accepted met"]);
    p.check("read n; echo $((n + 0))", "").exits(0).judges(&[AC]);
}

#[test]
fn each_tag_says_what_a_solution_must_get() {
    let sandbox = Sandbox::empty();
    let with = |tag| {
        let solutions = tagged(&[("main", "right.sh"), (tag, "other.sh")]);
        sandbox.polygon("p", TWO_TESTS, &solutions).file("solutions/other.sh", &wrong_on("2"))
    };
    for tag in ["wrong-answer", "rejected", "presentation-error"] {
        with(tag).verify("").exits(0).grades(&["right accepted met", "other wrong-answer met"]);
    }
    for tag in ["accepted", "time-limit-exceeded-or-accepted", "memory-limit-exceeded"] {
        with(tag).verify("").exits(1).says(&format!("the tag {tag}"));
    }
    with("do-not-run").verify("").exits(0).grades(&["right accepted met"]);
    with("splendid").is_refused(&["problem.xml", "splendid"]);
}

#[test]
fn a_checkers_points_are_the_score_or_a_percentage() {
    let sandbox = Sandbox::empty();
    let tests = r#"<tests><test cmd="gen 1" points="40"/><test cmd="gen 2" points="60"/></tests>"#;
    let p = sandbox.polygon("p", tests, &asset("checker", "check.sh"));
    p.file("check.sh", &HALVING.replace("0.5", "10"));
    assert_eq!(p.score(&half_on("1")), "70 of 100");
    let in_percent = r#"<judging treat-points-from-checker-as-percent="true""#;
    p.file("problem.xml", &sandbox.read("p/problem.xml").replace("<judging", in_percent));
    assert_eq!(p.score(&half_on("1")), "64 of 100");
}

#[test]
fn a_standard_checker_needs_no_testlib() {
    let sandbox = Sandbox::empty();
    let checker = r#"<checker name="std::yesno.cpp"><source path="files/check.cpp"/></checker>"#;
    let p = sandbox.polygon("p", r#"<tests><test cmd="gen 1"/></tests>"#, checker);
    p.file("files/check.cpp", "#include \"testlib.h\"").file("solutions/right.sh", "echo YES");
    assert_eq!(p.taken(&["yEs", "no"]), ["yEs"]);
}

#[test]
fn the_checker_judges_what_the_interactor_leaves() {
    let sandbox = Sandbox::empty();
    let assets = asset("checker", "check.sh") + &asset("interactor", "talk.sh");
    let p = sandbox.polygon("p", TWO_TESTS, &assets).file("check.sh", HALVING);
    p.file("talk.sh", r#"cat "$1"; read said; echo "$said" > "$2""#);
    p.check(&wrong_on("2"), "").judges(&[AC, WA]);
    p.regen("").exits(0);
    assert_eq!(sandbox.read("p/tests/02.a"), "2\n");
}

#[test]
fn solutions_may_use_files() {
    let sandbox = Sandbox::empty();
    let p = changed(
        &sandbox,
        r#"input-file="" output-file="""#,
        r#"input-file="a.in" output-file="stdout""#,
    );
    p.file("solutions/right.sh", "cat a.in").check("cat a.in", "").exits(0).judges(&[AC, AC]);
}

#[test]
fn validators_are_told_the_group_and_held_to_their_own_tests() {
    let sandbox = Sandbox::empty();
    let p = sandbox.polygon("p", r#"<tests><test cmd="gen 1" group="g"/></tests>"#, "");
    p.file("files/val.sh", &sandbox.logging("$*"));
    sandbox.run("validate p --unconfined").exits(0);
    assert_eq!(sandbox.logged(), ["--testset tests --group g"]);

    let own_tests = r#"<testset><input-path-pattern>files/v/%02d</input-path-pattern>
        <tests><test verdict="valid"/><test verdict="invalid"/></tests></testset></validator>"#;
    let p = changed(&sandbox, "</validator>", own_tests).file("files/v/01", "3\r\n");
    p.file("files/v/02", "30\r\n").verify("--unconfined").exits(0);
    p.file("files/v/02", "4\r\n").verify("--unconfined").exits(1).blames(&["files/v/02"]);
}

#[test]
fn a_resource_for_solutions_is_built_into_them() {
    if !has_tool("g++") {
        return;
    }
    let sandbox = Sandbox::with(&[("mine.cpp", SAME_CPP)]);
    let resource = |name| {
        format!(
            r#"<file path="files/{name}" for-types="cpp.*"><assets><asset name="solution"/></assets></file>"#
        )
    };
    let resources =
        format!("<files><resources>{}{}</resources>", resource("grader.cpp"), resource("same.h"));
    changed(&sandbox, "<files>", &resources)
        .file("files/grader.cpp", GRADER_CPP)
        .file("files/same.h", SAME_H);
    sandbox.run("check p --exec mine.cpp").exits(0).judges(&[AC, AC]);
}

#[test]
fn a_bad_or_unsupported_configuration_gives_no_verdict() {
    let sandbox = Sandbox::empty();
    changed(&sandbox, "<judging", r#"<judging run-count="2""#).is_not_run("run-count");
    for (from, to, word) in [
        ("</judging>", "", "line"),
        ("60000", "soon", "time-limit: found \"soon\""),
        ("60000", "0", "time-limit"),
        ("<tests>", "<test-count>3</test-count><tests>", "test-count"),
        ("gen 2", "other 2", "tests/02"),
        ("files/val.sh", "files/gone.sh", "gone.sh"),
    ] {
        changed(&sandbox, from, to).is_refused(&[word]);
    }
    let groups = POLYGON_GROUPS.replace(r#"dependency group="a""#, r#"dependency group="z""#);
    sandbox.polygon("p", &groups, "").is_refused(&["no group called z"]);
}
